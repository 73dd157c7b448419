//! Reports an unquoted config value that the Pulumi CLI respells, in a project of any language.
//!
//! The CLI parses `version: 1.10` as a number and passes on the text `1.1`, so the zero is gone
//! before any program or binding reads it. The fix adds quotes. The submodules cover map keys, and
//! two cases in which a number needs quotes although its spelling survives.

mod rounded_integer;
mod unguarded_number;
mod unquoted_key;

use crate::config::{
    KeyPath, Layout, Placement, Primitive, ResolvedScalar, Type, literal_value, resolve_scalar,
};
use crate::diagnostic::{Finding, Severity};
use crate::eval::cli;
use crate::infer::spelling::{self, Loss, converted_digits, is_scientific};
use crate::infer::{
    Analysis, ConfigLeaf, ExpectedType, ScalarId, contains_respelled_by_cli,
    is_common_bool_or_ratio, is_respelled_by_cli,
};
use crate::lint::finding_parts::string_declaration_help;
use crate::lint::finding_parts::{QUOTE_SECRET_HELP, stack_names};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::secrecy::Secrets;
use crate::text::{OrderedMap, Text, on_stacks, shorten};
use crate::yaml::{Scalar, Value};

pub(crate) const RULE: Rule = Rule {
    name: "unquoted-scalar",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "The Pulumi CLI changes the spelling of an unquoted value.",
    explanation: r#"
The Pulumi CLI changes the spelling of an unquoted value or map key in a stack file or a default,
whatever the project's language. Here `1.10` would become `1.1`, and `007` would become `7`. The fix
adds quotes. It is safe for a map key, and wherever a string is expected.

- pyamlfix cannot read a program in a language other than YAML, so there it fixes only providers'
  settings.
- Exponent form, as in `1.2e+11`, has no fix if the provider expands it to digits.
- A null is only a warning. So are `True` and `0.50`, if their expected type is unknown.
- Pulumi 3.170 to 3.173 round an integer of more than 15 digits. If the `pulumi` setting names one
  of those versions, such an integer needs quotes too.

```yaml Pulumi.yaml
config:
  version: {type: string}
outputs:
  release: ["${version}", "${build}", "${owners}"]
```

```yaml Pulumi.dev.yaml
config:
  version: 1.10
  aws:allowedAccountIds: [012345678912]
  build: 007
  owners: {012345670123: billing}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    // Check a default even if every stack overrides it, because a new stack would get it.
    let mut defaults = project
        .declarations
        .iter()
        .filter_map(|declaration| Some((declaration.file, declaration.default()?)));
    let has_respelled_default = !context.omits_some_stacks()
        && defaults.any(|(file, node)| contains_respelled_by_cli(file, node));
    let on_defaults = has_respelled_default
        .then(|| Analysis::for_stacks(context.program, vec![&project.defaults]));
    let analyses = || std::iter::once(context.analysis).chain(&on_defaults);
    let declared: Vec<ConfigLeaf> = analyses().flat_map(Analysis::declared_leaves).collect();
    let mut by_scalar: OrderedMap<ScalarId, Vec<&ConfigLeaf>> = OrderedMap::default();
    for leaf in analyses()
        .flat_map(|analysis| &analysis.leaves)
        .chain(&declared)
        .filter(|leaf| is_respelled_by_cli(&leaf.written))
    {
        let leaves = by_scalar.entry(ScalarId::from_written(&leaf.written)).or_default();
        // Uses come first in this loop. A declaration counts only for a scalar that has no use.
        if leaves.first().is_none_or(|first| first.reference.is_some() == leaf.reference.is_some())
        {
            leaves.push(leaf);
        }
    }
    let respelled = by_scalar.values().filter_map(|leaves| check_scalar(context, leaves));
    respelled
        .chain(unquoted_key::check(context, &RULE))
        .chain(unguarded_number::check(context, &RULE))
        .chain(rounded_integer::check(context, &RULE))
        .collect()
}

/// Returns the primitive type in which the config value is read. `decimal(N)` reads a number,
/// although its result is a string.
fn expected_primitive(expected_type: ExpectedType) -> Option<Primitive> {
    if matches!(expected_type.ty, Type::Decimal(_)) {
        Some(Primitive::Number)
    } else {
        expected_type.ty.primitive()
    }
}

fn needs_string(leaf: &ConfigLeaf<'_>) -> bool {
    leaf.trusted_type().and_then(expected_primitive) == Some(Primitive::String)
}

/// True for an octal such as `0644` that has no expected type, under a name such as `mode`.
fn is_file_mode(leaf: &ConfigLeaf<'_>) -> bool {
    let text = leaf.written.node.text().unwrap_or_default();
    leaf.trusted_type().is_none() && leaf.type_context.meaning().parse_file_mode(text).is_some()
}

/// True if the respelling makes no difference to any use of the scalar, as when `1.10` is only read
/// as a number. `resolved` is the value that YAML reads from the scalar.
fn is_harmless(
    leaves: &[&ConfigLeaf<'_>],
    resolved: &ResolvedScalar,
    placement: Placement,
) -> bool {
    let is_typed = |leaf: &&ConfigLeaf| {
        leaf.trusted_type()
            .and_then(expected_primitive)
            .is_some_and(|primitive| primitive != Primitive::String)
    };
    match resolved {
        ResolvedScalar::Null => placement != Placement::Top,
        ResolvedScalar::Timestamp(_) => placement == Placement::Host,
        ResolvedScalar::Text => true,
        ResolvedScalar::Float(number) if !number.is_finite() => false,
        _ => leaves.iter().all(|leaf| is_typed(leaf) || is_file_mode(leaf)),
    }
}

/// A scalar that the CLI respells, with all of its uses.
struct Respelled<'l, 'a> {
    first: &'l ConfigLeaf<'a>,
    leaves: &'l [&'l ConfigLeaf<'a>],
    scalar: &'l Scalar,
    /// The text that the CLI passes on. `None` if the CLI rejects the value.
    cli_text: Option<Text>,
    is_secret: bool,
    stacks: Vec<String>,
}

impl<'l, 'a> Respelled<'l, 'a> {
    /// `leaves` are the uses of one scalar that is already known to be respelled. Returns `None` if
    /// there are none, or if the value is not a scalar.
    fn new(leaves: &'l [&'l ConfigLeaf<'a>], secrets: &Secrets) -> Option<Self> {
        let first = *leaves.first()?;
        let scalar = first.written.node.scalar()?;
        let mut stacks = stack_names(leaves.iter().map(|leaf| leaf.stack));
        stacks.sort();
        stacks.dedup();
        Some(Self {
            first,
            leaves,
            scalar,
            cli_text: cli::normalized_text(scalar, first.written.file),
            is_secret: secrets.contains_secret(&first.written),
            stacks,
        })
    }

    fn is_null(&self) -> bool {
        resolve_scalar(self.scalar) == ResolvedScalar::Null
    }

    /// Returns the first use that expects a string. Always `None` for a null.
    fn first_string_use(&self) -> Option<&'l ConfigLeaf<'a>> {
        self.leaves.iter().copied().find(|leaf| needs_string(leaf) && !self.is_null())
    }

    /// True if some provider expands this exponent form to digits, so that adding quotes would
    /// change the value it gets.
    fn is_converted_by_provider(&self) -> bool {
        self.leaves.iter().any(|leaf| converted_digits(self.scalar, leaf.trusted_type()).is_some())
    }

    /// Describes what the CLI turns the scalar into, without revealing a secret.
    fn describe_result(&self) -> String {
        match self.cli_text.as_deref() {
            None => "an error".to_owned(),
            Some("") => "an empty string".to_owned(),
            Some(_) if self.is_secret => "a different value".to_owned(),
            Some(text) => shorten(text),
        }
    }

    fn quoted(&self) -> Value {
        Value::String(self.scalar.text.clone())
    }

    fn severity(&self) -> Severity {
        let is_mild = self.is_null()
            || self.is_converted_by_provider() && is_scientific(&self.scalar.text)
            || self.first_string_use().is_none()
                && self.leaves.iter().all(|leaf| self.is_ordinary_spelling_at(leaf));
        if is_mild { Severity::Warning } else { Severity::Error }
    }

    /// True if this is a normal way to write a number or boolean for this use. `0.50` usually is,
    /// but `1.0` under the name `version` is not.
    fn is_ordinary_spelling_at(&self, leaf: &ConfigLeaf<'_>) -> bool {
        let meaning = leaf.type_context.meaning().or_from_key(&leaf.key_path);
        match literal_value(&leaf.written.node) {
            Value::Number(number) => {
                leaf.trusted_type().is_some()
                    || spelling::classify_loss(&self.scalar.text, number, meaning) <= Loss::Form
            }
            _ => is_common_bool_or_ratio(&self.scalar.text),
        }
    }

    /// True if the respelling cannot affect this deployment: every use is unread, is inlined from
    /// the original text, or accepts the new spelling.
    fn allows_deployment(&self, context: &Context<'_, '_>) -> bool {
        let has_string_use = self.first_string_use().is_some();
        let is_sent = |leaf: &&ConfigLeaf| {
            let is_deployed_stack = !std::ptr::eq(leaf.stack, &context.project.defaults);
            let reference = leaf.reference.map(|id| &context.program.references[id]);
            let is_converted = leaf.intended.is_some()
                || reference.is_some_and(|reference| reference.is_placeholder());
            let is_inlined = context.is_preprocessed() && is_converted;
            let is_indifferent =
                has_string_use && !needs_string(leaf) && self.is_ordinary_spelling_at(leaf);
            let is_read = leaf.reference.is_some() && !is_inlined && !is_indifferent;
            is_deployed_stack && (is_read || context.is_read_without_reference(&leaf.key_path.key))
        };
        self.cli_text.is_some() && !self.leaves.iter().any(is_sent)
    }

    /// Returns the help to show when adding quotes could break some input.
    fn help_without_fix(&self, context: &Context<'_, '_>) -> String {
        let result = self.describe_result();
        match self.first_string_use() {
            _ if self.is_null() => "write \"\" for an empty string".to_owned(),
            _ if self.is_secret => {
                "put it in quotes if it is text, or else write it as a plain number".to_owned()
            }
            _ if self.cli_text.is_none() => format!("write {}", self.quoted().to_short_text()),
            Some(_) if self.is_converted_by_provider() => {
                format!(
                    "write {result} if you want these digits, or else {}",
                    self.quoted().to_short_text()
                )
            }
            Some(_) => {
                format!(
                    "write {result} if that is acceptable, or use a separate, quoted key where a string is needed"
                )
            }
            None => format!(
                "write {result}; or, if it is a string, {}",
                string_declaration_help(context.project, &self.first.key_path)
            ),
        }
    }

    /// Returns the help to show when adding quotes breaks nothing.
    fn help_with_fix(&self) -> String {
        let quoted = self.quoted().to_short_text();
        match self.first_string_use() {
            _ if self.is_secret => QUOTE_SECRET_HELP.to_owned(),
            _ if self.is_null() => {
                format!("write \"\" for an empty string, or {quoted} to keep it as written")
            }
            None if self.cli_text.is_some() => {
                format!("write {quoted} if it is text, or else {}", self.describe_result())
            }
            _ => format!("write {quoted}"),
        }
    }

    fn propose_quotes(&self) -> Proposal<'a> {
        let ConfigLeaf { written, key_path, .. } = self.first;

        let quotes = Proposal::quote(written.file, &written.node);
        quotes.with_key(&key_path.key).with_advice(self.help_with_fix())
    }

    /// Returns the fixes, best first: quotes for a use that expects a string, then quotes as an
    /// unsafe fix that assumes the value is a string.
    fn proposals(&self) -> Vec<Proposal<'a>> {
        if self.is_converted_by_provider() {
            return Vec::new();
        }
        let mut proposals = Vec::from_iter(self.first_string_use().map(|_| self.propose_quotes()));
        // Without the provider's schema, `0.50` or `True` may really be a number or boolean.
        let guess_may_be_intended = is_common_bool_or_ratio(&self.scalar.text)
            && self.leaves.iter().any(|leaf| {
                leaf.trusted_type().is_none() && leaf.type_context.may_rely_on_the_guess()
            });
        if !guess_may_be_intended {
            let takes_for_text = Some(ScalarId::from_written(&self.first.written));
            proposals.push(Proposal {
                assumed_string: takes_for_text,
                ..self.propose_quotes().into_guess()
            });
        }
        proposals
    }
}

/// Reports one respelled scalar, unless that is harmless. `leaves` are all of its uses.
fn check_scalar<'a>(context: &Context<'_, 'a>, leaves: &[&ConfigLeaf<'a>]) -> Option<Lint<'a>> {
    let respelled = Respelled::new(leaves, context.program.secrets())?;
    let ConfigLeaf { written, key_path, reference, .. } = respelled.first;
    if is_harmless(leaves, &resolve_scalar(respelled.scalar), written.placement) {
        return None;
    }
    let message = format!(
        "unquoted {} in `{}` becomes {}{}",
        context.program.secrets().display_as_written(written),
        shorten(&key_path.text(context.project.name)),
        respelled.describe_result(),
        on_stacks(&respelled.stacks)
    );
    let path = reference.map(|id| &context.program.references[id].path[..]);
    // We cannot read a program in another language, so we know no input that quotes would break.
    let files = context.project.files;
    let is_unseen = Layout::read(&files.project).has_opaque_program(files);
    let help = if is_unseen && !respelled.is_converted_by_provider() {
        respelled.help_with_fix()
    } else {
        respelled.help_without_fix(context)
    };
    let finding = RULE
        .finding(written.place(), message)
        .with_severity(respelled.severity())
        .allowing_deployment_if(respelled.allows_deployment(context))
        .help(help)
        .masking_own_secrets()
        .key(
            KeyPath::whole(&key_path.key).join(path.unwrap_or_default()).text(context.project.name),
        )
        .stacks(respelled.stacks.clone());
    Some(
        Lint::from(with_expected_type(context, finding, respelled.first_string_use()))
            .with_proposals(respelled.proposals()),
    )
}

/// Adds the reason why `leaf` expects a string, pointing at its reference if it has one.
fn with_expected_type(
    context: &Context<'_, '_>,
    finding: Finding,
    leaf: Option<&ConfigLeaf<'_>>,
) -> Finding {
    let Some((leaf, expected_type)) = leaf.and_then(|leaf| Some((leaf, leaf.trusted_type()?)))
    else {
        return finding;
    };
    let why = ExpectedType { ty: Type::String, ..expected_type }.explain();
    match leaf.reference.map(|id| &context.program.references[id]) {
        Some(reference) => finding.related(context.program.place(reference.span), why),
        None => finding.label(why),
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_respelling_is_an_error_unless_it_is_ordinary_or_harmless() {
        for (body, config, finding) in [
            ("", "k: 1.10", Some("error: unquoted 1.10 in `k` becomes 1.1 on dev")),
            ("", "k: 0.50", Some("warning: unquoted 0.50 in `k` becomes 0.5 on dev")),
            (
                "outputs: {tags: {a: '${k}'}}",
                "k: 0.50",
                Some("error: unquoted 0.50 in `k` becomes 0.5 on dev"),
            ),
            ("pyamlfix: {types: {k: number}}", "k: 1.10", None),
            ("", "k: {mode: 0644}", None),
            ("", "k: '1.10'", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
