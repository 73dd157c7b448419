//! Reports a secret that Pulumi would store in the state in plain text.

use crate::bind::Replacement;
use crate::config::{HiddenReason, KeyPath};
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::{ExposedSecret, Exposure, Use, UseSite, find_exposed_secrets};
use crate::lint::finding_parts::{stack_names, stack_names_of_uses};
use crate::lint::set_command::set_command_help;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::Reference;
use crate::text::{Command, help, on_stacks, shorten};
use crate::yaml::quote;
use foldhash::HashMap;

pub(crate) const RULE: Rule = Rule {
    name: "stripped-secret",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A secret would be stored in the state in plain text.",
    explanation: r#"
Pulumi would store a secret in the state in plain text. This happens in three ways, and each has a
safe fix.

- A declaration has a namespace in its `name`, as here, so Pulumi forgets that the key is secret.
  The fix uses a binding that keeps it secret. This is only a warning as long as no stack has the
  key as a secret or uses an ESC environment.
- A list or map that contains a secret goes through `fn::toJSON`, whose result is not secret before
  Pulumi 3.174. The fix wraps the list or map in `fn::secret`. This is not reported if the [`pulumi`
  setting](docs/commands.md#settings) is 3.174 or later.
- A key is declared `secret: true` with no `type`, and a stack sets it in plain text. The fix wraps
  each reference in `fn::secret`.

```yaml Pulumi.yaml
configuration:
  pin: {name: "db:pin", type: String}
outputs:
  pin: ${pin}
```

```yaml Pulumi.dev.yaml
config:
  db:pin: {secure: v1:c2FtcGxl}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let references = context.program.secrecy_stripping_references();
    let mut uses: HashMap<_, Vec<&Use>> =
        references.iter().map(|reference| (reference.id, Vec::new())).collect();
    for used in context.analysis.uses.iter().filter(|used| used.alias.is_some()) {
        uses.entry(used.key_reference.id).and_modify(|all| all.push(used));
    }
    let aliases = references
        .into_iter()
        .filter_map(|reference| check_alias(context, reference, uses.get(&reference.id)?));
    aliases
        .chain(
            find_exposed_secrets(context.analysis)
                .iter()
                .filter_map(|exposed| report_exposure(context, exposed)),
        )
        .collect()
}

/// Reports a secret that `fn::toJSON` exposes, or a key that is declared `secret: true` but has a
/// plain-text value.
fn report_exposure<'a>(context: &Context<'_, 'a>, exposed: &ExposedSecret<'a>) -> Option<Lint<'a>> {
    let ExposedSecret { reference, key, exposure, .. } = exposed;
    let proposal = Proposal::wrap_in_secret(reference, key);
    let is_fixed_by_render =
        context.is_preprocessed() && !context.is_producing_output && proposal.is_some();
    // The hook cannot tell whether a hidden value is encrypted.
    let is_only_possible =
        proposal.is_none() && exposed.stacks.iter().all(|stack| stack.hidden.contains_key(key));
    if is_fixed_by_render || is_only_possible || context.has_refused_value(key) {
        return None;
    }
    let (short, stacks) =
        (key.short_name(context.project.name), stack_names(exposed.stacks.iter().copied()));
    let (name, on) = (shorten(short), on_stacks(&stacks));
    let (message, label, help) = match exposure {
        Exposure::NotEncrypted => (
            format!(
                "`{name}` is declared secret, but is not encrypted{on}, so Pulumi stores it in the state in plain text"
            ),
            "`secret: true` does not make this secret",
            set_command_help(context.program, &KeyPath::whole(key), &stacks),
        ),
        Exposure::ThroughJson => (
            format!(
                "`{name}` contains a secret{on}, which Pulumi before 3.174 stores in the state in plain text"
            ),
            "in those versions, `fn::toJSON` exposes a secret inside a list or map",
            help![
                "read each field by its own path; or, if everyone has Pulumi 3.174 or later, ",
                "set this in the project file:\npyamlfix:\n  pulumi: \"3.174\""
            ],
        ),
    };
    let finding = RULE.finding(context.program.place(reference.span), message);
    let finding = finding.label(label).help(help).key(short).stacks(stacks);
    // A placeholder is not wrapped in the source file: in a plain project it is bound first.
    let in_source = if !reference.is_placeholder() { proposal.clone() } else { None };
    let lint = Lint::at_reference(reference, finding);
    Some(lint.with_proposals(in_source).with_output_fix(context, proposal))
}

/// Reports a reference to an alias such as `pin: {name: "db:pin"}`. The namespace in the name makes
/// Pulumi forget that the key is secret.
/// It is an error if the key is secret or may come from ESC. Otherwise it is a warning, since the key
/// may become secret later.
fn check_alias<'a>(
    context: &Context<'_, 'a>,
    reference: &'a Reference<'a>,
    uses: &[&Use<'a>],
) -> Option<Lint<'a>> {
    let (project, first) = (context.project, *uses.first()?);
    let alias = first.alias.as_ref()?;
    let site = UseSite { first, uses: std::slice::from_ref(first) };
    let secret = site.stack_uses_where(|stack_use| {
        stack_use.lookup.hidden_reason() == Some(HiddenReason::Secret)
    });
    let unseen = site.stack_uses_where(|stack_use| {
        stack_use.lookup.hidden_reason() == Some(HiddenReason::Environment)
            || stack_use.stack.hidden.contains_key(&alias.key)
    });
    let key = alias.key.short_name(project.name);
    let (name, stacks) =
        (shorten(key), stack_names_of_uses(if secret.is_empty() { &unseen } else { &secret }));
    let (on, consequence) = (on_stacks(&stacks), "in the state in plain text");
    let (message, severity) = if !secret.is_empty() {
        (
            format!(
                "`{name}` is a secret{on}, but reading it through this declaration stores it {consequence}"
            ),
            Severity::Error,
        )
    } else if !unseen.is_empty() {
        (
            format!(
                "`{name}` may be a secret from ESC{on}, and reading it through this declaration would store it {consequence}"
            ),
            Severity::Error,
        )
    } else {
        (
            format!(
                "if `{name}` becomes a secret, reading it through this declaration will store it {consequence}"
            ),
            Severity::Warning,
        )
    };
    let label = match alias.declaration.aliased_key() {
        Some(_) => "Pulumi forgets that a key is secret if a declaration's `name` has a namespace",
        None => {
            "Pulumi forgets that a key is secret if it is declared and read with the project's prefix"
        }
    };
    let key_reference =
        format!("secret if ${{{}}} is", KeyPath::whole(&alias.key).text(project.name));
    let help = format!(
        "read it with `fn::select: [0, [{}, {}]]`, whose result is secret whenever the key is",
        quote(reference.text()),
        quote(&key_reference)
    );
    let finding = (RULE.finding(context.program.place(reference.span), message))
        .with_severity(severity)
        .label(label)
        .help(help)
        .key(key)
        .stacks(stacks);
    let binding = alias.primitive.filter(|_| reference.slot.is_evaluated()).map(|primitive| {
        let access = Access::Alias(primitive);
        Proposal::replace(reference, Replacement::Bind(KeyPath::whole(&alias.key), access))
            .with_key(&alias.key)
            .fixing(uses.iter().map(|used| used.id), access)
            .with_advice(help![Command::FIX, " uses a binding that keeps it secret"])
    });
    let wrap_in_secret = if severity == Severity::Error {
        Proposal::wrap_in_secret(reference, &alias.key)
    } else {
        None
    };
    let lint = Lint::at_reference(reference, finding);
    Some(
        lint.with_proposals(binding.into_iter().chain(wrap_in_secret.clone()))
            .with_output_fix(context, wrap_in_secret),
    )
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn an_alias_that_loses_secrecy_is_reported_when_its_key_is_secret() {
        for (body, config, finding) in [
            (
                "configuration: {far: {name: 'x:k', type: String}}\noutputs: {it: '${far}'}",
                "'x:k': {secure: abc}",
                Some(
                    "error: `x:k` is a secret on dev, but reading it through this declaration stores it in the state in plain text",
                ),
            ),
            (
                "configuration: {own: {name: k, type: String}}\noutputs: {it: '${own}'}",
                "k: {secure: abc}",
                None,
            ),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
