//! Reports a number or boolean output of a resource or function, such as `${db.port}`, where a
//! string is expected. Pulumi does not convert it.

use crate::bind::{Change, Replacement};
use crate::config::Type;
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::{Evidence, OutputUse};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::schema::StringCoercion;
use crate::text::{Command, OrderedMap, Span, help, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "retyped-output",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A number or boolean output is used where a string is expected.",
    explanation: r#"
An output such as `${db.port}` is a number or boolean, but is used where a string is expected. The
fix wraps it in `fn::toJSON`. String interpolation would not do, because Pulumi prints a million
there as `1e+06`. For an optional output the fix is unsafe, because a null would become `"null"`.

```yaml Pulumi.yaml
resources:
  db: {type: "aws:rds:Instance", properties: {instanceClass: db.t4g.micro}}
  settings:
    type: kubernetes:core/v1:ConfigMap
    properties:
      data:
        DB_PORT: ${db.port}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut by_place: OrderedMap<Span, Vec<&OutputUse>> = OrderedMap::default();
    for used in &context.analysis.outputs {
        by_place.entry(used.span).or_default().push(used);
    }
    by_place.values().filter_map(|uses| check_output(context, uses)).collect()
}

/// Returns the severity of one use. An output has no spelling to lose, so the result is `None` if
/// the provider converts numbers to strings itself.
fn severity_for(used: &OutputUse<'_>) -> Option<Severity> {
    match used.expected_type.evidence {
        Evidence::Schema(schema_source) => match schema_source.at_strings {
            StringCoercion::Converts => None,
            StringCoercion::PassesOn => Some(Severity::Warning),
            StringCoercion::Refuses => Some(Severity::Error),
        },
        Evidence::Name(_) => Some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}

/// Reports one reference or call, with the highest severity among its `uses`.
fn check_output<'a>(context: &Context<'_, 'a>, uses: &[&OutputUse<'a>]) -> Option<Lint<'a>> {
    let severities = uses.iter().filter_map(|used| Some((severity_for(used)?, *used)));
    let (severity, used) = severities.min_by_key(|(severity, _)| *severity != Severity::Error)?;
    let ty = Type::from(used.primitive).with_article();
    let subject =
        used.site.map_or("this call".to_owned(), |site| format!("`{}`", shorten(site.text())));
    let (verb, help) = match used.site {
        _ if !used.output.is_scalar() => {
            ("contains", "list the items one by one, each inside `fn::toJSON`")
        }
        Some(_) => ("is", "put it inside `fn::toJSON` where a string is needed"),
        None => ("returns", "put the call inside `fn::toJSON`"),
    };
    let message = format!("{subject} {verb} {ty}, and Pulumi does not convert it to a string");
    // An optional output may be absent, and then nothing wrong is sent, so deployment is allowed.
    let finding = RULE
        .finding(context.program.place(used.span), message)
        .with_severity(severity)
        .label(used.expected_type.explain())
        .help(help)
        .allowing_deployment_if(used.output.is_optional);
    let Some(site) = used
        .site
        .filter(|site| used.output.is_scalar() && site.is_whole_scalar && site.slot.is_evaluated())
    else {
        return Some(finding.into());
    };
    let proposal = Proposal {
        changes: vec![Change::Replace(site, Replacement::AsJson)],
        fixed_uses: uses.iter().map(|used| (used.id, Access::AsText)).collect(),
        ..Proposal::default()
    };
    if used.output.is_optional {
        let advice = format!(
            "if it always has a value, write `fn::toJSON: {}`; a null would become the string \"null\"",
            shorten(site.text())
        );
        return Some(
            Lint::at_reference(site, finding)
                .with_proposals([proposal.with_advice(advice).into_guess()]),
        );
    }
    let proposal = proposal.with_advice(help![
        Command::FIX,
        " puts it inside `fn::toJSON`, which converts it to a string"
    ]);
    Some(
        Lint::at_reference(site, finding)
            .with_proposals([proposal.clone()])
            .with_output_fix(context, Some(proposal)),
    )
}
