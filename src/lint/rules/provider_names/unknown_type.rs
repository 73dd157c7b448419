//! Reports a resource type or function that its provider does not have.

use crate::diagnostic::Severity;
use crate::lint::provider_name::{Diagnosis, with_severity_and_help};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Repair;
use crate::schema::{Catalogue, Token, TokenKind, short_spelling, token_parts};
use crate::text::{Help, closest_name, is_typo_of};
use crate::yaml::Value;
use foldhash::HashMap;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-type",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "The provider has no such resource type or function.",
    explanation: r#"
The provider has no resource type or function of this name. [Names](docs/schemas.md#names) explains when
this rule, `unknown-property`, `unknown-output` and `unknown-path` give an error, and when a
warning. Their unsafe fix writes the suggested name.

```yaml Pulumi.yaml
resources:
  robot: {type: "gcp:serviceaccounts:Account", properties: {accountId: robot}}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let program = context.program;
    let resource_tokens = program.resources.iter().filter_map(|resource| resource.token);
    let call_tokens = program
        .input_groups
        .iter()
        .filter(|input_group| input_group.goes_to_provider())
        .filter_map(|input_group| input_group.token);
    let tokens =
        resource_tokens.chain(call_tokens.filter(|token| token.kind == TokenKind::Function));
    let (mut lints, mut suggestions) = (Vec::new(), HashMap::default());
    for token in
        tokens.filter(|token| !token.text.contains('$') && token_parts(token.text).is_some())
    {
        if let Some(catalogue) = program.schema.catalogue_if_missing(&token) {
            let intended = suggestions
                .entry(token.text)
                .or_insert_with(|| intended_type(token.text, &catalogue.tokens()));
            lints.push(lint(context, &token, &catalogue, intended.as_deref()));
        } else if let Some(member) = program.schema.member(&token)
            && member.schema_source.needs_pin
        {
            let latest = member.schema_source.other_major();
            let finding = RULE
                .finding(program.place(token.node.span), latest.missing_token_message(&token))
                .label("this needs an older plugin");
            lints.push(with_severity_and_help(finding, latest, Diagnosis::NeedsPin).into());
        }
    }
    lints
}

fn lint<'a>(
    context: &Context<'_, 'a>,
    token: &Token<'a>,
    catalogue: &Catalogue<'_>,
    intended: Option<&str>,
) -> Lint<'a> {
    let finding = RULE
        .finding(
            context.program.place(token.node.span),
            catalogue.schema_source.missing_token_message(token),
        )
        .label("Pulumi fails here");
    let intended = intended.filter(|_| !catalogue.is_in_other_major);
    let diagnosis = match intended {
        Some(intended) if is_in_other_module(token.text, intended) => {
            Diagnosis::KnownElsewhere(Help::did_you_mean(intended))
        }
        Some(intended) => Diagnosis::Explained(Help::did_you_mean(intended)),
        None if catalogue.is_in_other_major => Diagnosis::InOtherMajor,
        None => Diagnosis::Unexplained,
    };
    let is_short_call = token.node.text().is_some_and(|text| text != token.text);
    let repair = intended.map(|intended| {
        if is_short_call {
            Repair::Rename(token.node, format!("fn::{intended}"))
        } else {
            Repair::Replace(token.node, Value::string(intended))
        }
    });
    let finding = with_severity_and_help(finding, catalogue.schema_source, diagnosis);
    Lint::from(finding).with_repair(context.project.program, repair)
}

/// True if two tokens have modules that are neither left out nor a typo of each other.
fn is_in_other_module(spelling: &str, intended: &str) -> bool {
    let (Some([_, written, _]), Some([_, module, _])) =
        (token_parts(spelling), token_parts(intended))
    else {
        return false;
    };
    let start = written.rsplit_once('/').map_or(written, |(start, _)| start);
    let is_alike = |written: &str| written == module || is_typo_of(written, module);
    written != "index" && !is_alike(written) && !is_alike(start) && !module.contains('/')
}

/// Returns the one of `tokens` that `spelling` was probably intended to be. In order, it tries:
///
/// - a similar name in the same module;
/// - the same name in a similar module;
/// - the only type with that name, unless the written module is unknown. An unknown module may be
///   new, and reuse a name from another module.
fn intended_type(spelling: &str, tokens: &[&str]) -> Option<String> {
    let short: Vec<String> = tokens.iter().map(|token| short_spelling(token)).collect();
    let all: Vec<[&str; 3]> = short.iter().filter_map(|token| token_parts(token)).collect();
    let [package, module, name] = token_parts(spelling)?;
    let has_module = |module: &str| all.iter().any(|[_, own, _]| own.eq_ignore_ascii_case(module));
    let module = match module.rsplit_once('/') {
        Some((start, _)) if has_module(start) => start,
        _ => module,
    };
    let names_in_module = all.iter().filter(|[_, own, _]| own.eq_ignore_ascii_case(module));
    let same_name: Vec<&[&str; 3]> =
        all.iter().filter(|[.., own]| own.eq_ignore_ascii_case(name)).collect();
    let by_name = || {
        let near = closest_name(name, names_in_module.clone().map(|[.., own]| *own))?;
        names_in_module.clone().find(|[.., own]| *own == near)
    };
    let by_module = || {
        let modules = same_name.iter().map(|[_, own, _]| *own);
        let near = closest_name(module, modules.clone())
            .or_else(|| closest_name(module.rsplit_once('/')?.0, modules))?;
        same_name.iter().copied().find(|[_, own, _]| *own == near)
    };
    let only_same_name = || match same_name[..] {
        [only] if module == "index" || has_module(module) => Some(only),
        _ => None,
    };
    let [_, module, name] = by_name().or_else(by_module).or_else(only_same_name)?;
    Some(short_spelling(&format!("{package}:{module}:{name}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_suggested_type_has_a_similar_name_or_module() {
        let tokens = [
            "p:s3/bucket:Bucket",
            "p:compute/disk:Disk",
            "p:index/key:Key",
            "p:apps/v1:Deployment",
        ];
        for (spelling, intended) in [
            ("p:s3:Bukcet", Some("p:s3:Bucket")),
            ("p:s3/bucket:Buckte", Some("p:s3:Bucket")),
            ("p:computes:Disk", Some("p:compute:Disk")),
            ("p:computes/disk:Disk", Some("p:compute:Disk")),
            ("p:Bucket", Some("p:s3:Bucket")),
            ("p:Kye", Some("p:Key")),
            ("p:app/v1:Deployment", Some("p:apps/v1:Deployment")),
            ("p:s3:BucketV2", None),
            ("p:quantum:Disk", None),
        ] {
            assert_eq!(intended_type(spelling, &tokens).as_deref(), intended, "{spelling}");
        }
    }
}
