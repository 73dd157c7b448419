//! Adds and removes the compiler hook (`runtime.options.compiler`) in a project file.

use super::draft::Draft;
use crate::config::{File, HOOK_COMMAND, NO_DEPRECATED_FLAG, Project};
use crate::diagnostic::FatalError;
use crate::yaml::{NewEntry, Value};
use foldhash::HashSet;

/// Returns the hook's command line. It omits `--no-deprecated` if the project sets its oldest
/// Pulumi version, since that version already decides which alias forms can be used.
pub(crate) fn hook_command(project: &Project<'_>) -> String {
    match project.releases.configured {
        Some(_) => HOOK_COMMAND.to_owned(),
        None => format!("{HOOK_COMMAND} {NO_DEPRECATED_FLAG}"),
    }
}

/// Returns the project file with `command` as its compiler.
pub(crate) fn with_hook(project: &File, command: &str) -> Result<File, FatalError> {
    let (mut draft, compiler) = (Draft::new(project), Value::string(command));
    let runtime = Value::map([
        ("name", Value::string("yaml")),
        ("options", Value::map([("compiler", compiler.clone())])),
    ]);
    match project.root().get("runtime") {
        Some(node) if node.mapping().is_some() => {
            draft.add_under(node, "options", vec![NewEntry::new("compiler", compiler)])
        }
        Some(node) => draft.replace(node, runtime),
        None => draft.add_to_root(NewEntry::new("runtime", runtime)),
    }
    draft.finish()
}

/// Returns the project file without its compiler. A flow-style `runtime` that had no other options
/// or comments becomes `runtime: yaml` again.
pub(crate) fn without_hook(project: &File) -> Result<File, FatalError> {
    let mut draft = Draft::new(project);
    if let Some(runtime) = project.root().get("runtime")
        && let Some(options) = runtime.field_entry("options")
        && let Some(compiler) = options.value.field_entry("compiler")
    {
        let is_only_the_hook =
            runtime.children().count() == 2 && options.value.only_entry().is_some();
        match is_only_the_hook
            && runtime.flow
            && !runtime.span.slice(&project.source.text).contains('#')
        {
            true if project.root().flow => draft.replace(runtime, Value::string("yaml")),
            true => draft.replace_unquoted(runtime, "yaml"),
            false => draft.remove_under(runtime, options, &HashSet::from_iter([compiler.key.span])),
        }
    }
    draft.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_then_removing_the_hook_restores_the_file() {
        for text in [
            "name: a\nruntime: yaml # why\n",
            "runtime:\n  name: yaml\n# note\nname: a\n",
            "runtime:\r\n  name: yaml\r\n  options:\r\n    other: 1\r\n",
            "{\"name\": \"a\", \"runtime\": \"yaml\"}",
        ] {
            let file = File::parse(
                crate::config::Role::Project,
                crate::text::Source::new("Pulumi.yaml", text),
            )
            .unwrap();
            let hooked = with_hook(&file, HOOK_COMMAND).unwrap();
            assert_eq!(crate::config::Layout::read(&hooked).compiler, Some(HOOK_COMMAND));
            assert_eq!(without_hook(&hooked).unwrap().source.text, text);
        }
    }
}
