//! Builds the `pulumi config set` advice, which must be safe to paste into a shell.

use crate::config::{HiddenReason, KeyPath, Lookup, Project, Storage};
use crate::program::Program;
use crate::text::{Help, help};

/// True if the key is declared secret, or its value is or contains a secret on any stack.
pub(super) fn is_secret_anywhere(project: &Project<'_>, key_path: &KeyPath) -> bool {
    let is_secret =
        |stack| matches!(project.lookup(stack, key_path), Lookup::Hidden(HiddenReason::Secret));
    project.is_declared_secret(&key_path.key)
        || key_path.path.is_empty() && project.is_set_with_secret_inside(&key_path.key)
        || project.stacks.iter().any(is_secret)
}

/// Returns the advice to set a key on `stacks`. The command has `--secret` if the value is secret
/// on any stack, and names its stack, since Pulumi would otherwise write to the selected one.
pub(super) fn set_command_help(
    program: &Program<'_>,
    key_path: &KeyPath,
    stacks: &[String],
) -> Help {
    let project = &program.project;
    let is_masked = |stack| {
        project.lookup(stack, key_path).written_value().is_some_and(|written| {
            program.secrets().contains_credential(written) && written.node.scalar().is_some()
        })
    };
    let storage = if is_secret_anywhere(project, key_path) || project.stacks.iter().any(is_masked) {
        Storage::Encrypted
    } else {
        Storage::Plain
    };
    let command = key_path.set_command(project.name, stacks.first().map(String::as_str), storage);
    let others = if stacks.len() > 1 { " and likewise on the other stacks" } else { "" };
    help!["set it with ", command, others]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_stays_one_and_a_path_is_quoted() {
        let program = Program::sample("", "db: {pins: [{secure: x}], host: h}");
        let advice = |spelling| {
            set_command_help(
                program,
                &program.project.parse_key_path(spelling).unwrap(),
                &["qa".to_owned()],
            )
            .to_string()
        };
        assert_eq!(
            advice("db.pins[0]"),
            "set it with `pulumi config set 'db.pins[0]' VALUE --path --secret --stack qa`"
        );
        assert_eq!(
            advice("db.host"),
            "set it with `pulumi config set db.host VALUE --path --stack qa`"
        );
    }
}
