//! Builders for the messages, labels and help texts that several rules share.

use super::{Context, Lint, Rule};
use crate::bind::INLINING_HELP;
use crate::config::{KeyPath, Project, Stack, WrittenValue};
use crate::diagnostic::Finding;
use crate::eval::{Access, DeliveredValue, read_delivered_scalar};
use crate::infer::{Evidence, StackUse, UseSite, find_declared_type};
use crate::text::{Command, Help, Location, help, shorten};
use crate::yaml::{Node, Value, nest_under, yaml_snippet};

impl<'a> Context<'_, 'a> {
    /// Returns the key path that a use site reads, shortened for a message.
    pub(super) fn key_text(&self, site: UseSite<'_, 'a>) -> String {
        shorten(&site.first.key_path.text(self.project.name))
    }

    /// Returns a stack's value as it is written in its file, with secrets masked.
    pub(super) fn show_written_value(&self, stack_use: &StackUse<'_>) -> String {
        stack_use
            .lookup
            .written_value()
            .map(|written| self.program.secrets().display_as_written(written))
            .unwrap_or_default()
    }

    /// Returns the value that Pulumi's type guess makes of a scalar, masked if the scalar is
    /// secret.
    pub(super) fn guessed_value(&self, written: &WrittenValue<'_>) -> Option<DeliveredValue> {
        read_delivered_scalar(written, Access::Native, self.type_guessing(), self.program.secrets())
    }

    /// True if a scalar in the program is secret.
    pub(super) fn is_secret_literal(&self, node: &Node) -> bool {
        self.program.secrets().is_secret_at(self.project.program, node.span)
    }

    /// Returns the message for an unquoted literal that Pulumi sends as another value.
    pub(super) fn unquoted_literal_message(&self, node: &Node, sent: &Value) -> String {
        let sent = DeliveredValue::from(sent).masked_if(self.is_secret_literal(node));
        format!(
            "unquoted {} is sent as {}",
            self.program.secrets().display_node_as_written(self.project.program, node),
            sent.describe()
        )
    }

    /// Starts a finding of `rule` at the reference of a use site.
    pub(super) fn finding_at(
        &self,
        rule: &Rule,
        site: UseSite<'_, 'a>,
        message: String,
    ) -> Finding {
        let place = self.program.place(site.reference().span);
        rule.finding(place, message).key(site.first.key_path.text(self.project.name))
    }

    /// Creates the lint for a finding at a use site. An error at a placeholder blocks the output.
    pub(super) fn lint_at(&self, site: UseSite<'_, 'a>, finding: Finding) -> Lint<'a> {
        let blocks_output = site.is_placeholder() && finding.is_error();
        Lint { blocks_output, ..Lint::at_reference(site.reference(), finding) }
    }

    /// Labels a finding with the reason for the expected type, and points at the declaration if the
    /// type comes from one.
    pub(super) fn with_evidence(&self, site: UseSite<'_, 'a>, finding: Finding) -> Finding {
        let Some(expected_type) = site.first.type_context.expected_type() else { return finding };
        let finding = finding.label(expected_type.explain());
        let is_declared = matches!(
            expected_type.evidence,
            Evidence::Declared | Evidence::DeclaredOnly | Evidence::Pinned
        );
        match find_declared_type(self.project, &site.first.key_path) {
            Some(declared) if is_declared => {
                finding.related(declared.file.locate(declared.node.span), "declared here")
            }
            _ => finding,
        }
    }
}

/// Returns the names of the stacks that have one.
pub(super) fn stack_names<'s, 'a: 's>(
    stacks: impl IntoIterator<Item = &'s Stack<'a>>,
) -> Vec<String> {
    stacks.into_iter().filter_map(|stack| stack.name).map(str::to_owned).collect()
}

/// Returns the name of the stack of each use.
pub(super) fn stack_names_of_uses(stack_uses: &[&StackUse<'_>]) -> Vec<String> {
    stack_names(stack_uses.iter().map(|stack_use| stack_use.stack))
}

/// Adds up to three labelled places to a finding, skipping any that it has already.
pub(super) fn with_related_places(
    finding: Finding,
    values: impl Iterator<Item = (Location, String)>,
) -> Finding {
    values.take(3).fold(finding, |finding, (place, label)| {
        let is_known =
            finding.related.iter().any(|(other, _)| other.sort_key() == place.sort_key());
        if is_known { finding } else { finding.related(place, label) }
    })
}

/// Points a finding at each stack's value, labelled with what Pulumi would send without pyamlfix.
/// Those become the finding's stacks.
pub(super) fn with_delivered_values(finding: Finding, stack_uses: &[&StackUse<'_>]) -> Finding {
    let values = stack_uses.iter().filter_map(|stack_use| {
        Some((
            stack_use.lookup.written_value()?.place(),
            format!("arrives as {}", stack_use.delivered.describe()),
        ))
    });
    with_related_places(finding, values).stacks(stack_names_of_uses(stack_uses))
}

/// Returns the advice for a value with inner quotes, such as `'"0.01"'`.
pub(super) fn remove_inner_quotes_help() -> Help {
    help!["remove the inner quotes from this key's value on every stack, then run ", Command::FIX]
}

/// Returns the advice for a reference that no binding can fix. `why` follows the word "since".
pub(super) fn cannot_bind_help(why: &str) -> Help {
    help![format!("it cannot be bound, since {why}; "), INLINING_HELP]
}

/// The advice to quote a secret value, which the help must not show.
pub(super) const QUOTE_SECRET_HELP: &str = "put it in quotes";

/// Returns the end of a help text, with the YAML lines that declare a key as a string:
///
/// ```text
/// add this to Pulumi.yaml:
/// pyamlfix:
///   types:
///     version: string
/// ```
pub(super) fn string_declaration_help(project: &Project<'_>, key_path: &KeyPath) -> String {
    let lines = nest_under(&["pyamlfix", "types", &key_path.text(project.name)], Value::Null);
    format!(
        "add this to {}:{}",
        project.files.project.source.file_name(),
        yaml_snippet(&lines, "string")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Program;

    #[test]
    fn the_suggested_lines_declare_the_key_whatever_its_spelling() {
        let project = &Program::sample("", "").project;
        for spelling in ["version", "on", "aws:region", "zones[0]", r#"tags["a.b"]"#] {
            let key_path = project.parse_key_path(spelling).unwrap();
            let help = string_declaration_help(project, &key_path);
            let (_, lines) = help.split_once('\n').unwrap();
            let declared = &Program::sample(lines, "").project.pinned.types;
            assert!(declared.contains_key(&key_path), "{help}");
        }
    }
}
