//! Rules about a wrong placeholder, binding or type declaration.

pub(crate) mod invalid_declaration;
pub(crate) mod malformed_placeholder;
pub(crate) mod outdated_binding;
pub(crate) mod unbindable_value;
pub(crate) mod unpinned_placeholder;
pub(crate) mod unresolved_placeholder;

use crate::config::{KeyPath, Project};
use crate::yaml::{Value, block};

/// Returns the end of a help text, with the YAML lines that declare a key as a string:
///
/// ```text
/// add this to Pulumi.yaml:
/// pyamlfix:
///   types:
///     version: string
/// ```
pub(super) fn string_declaration_help(project: &Project<'_>, key_path: &KeyPath) -> String {
    let entry = block(&Value::map([(key_path.text(project.name), Value::string("string"))]));
    // `block` quotes the key where YAML requires it. It also quotes the type, which is only noise.
    let entry = entry.replace("\"string\"\n", "string");
    format!(
        "add this to {}:\npyamlfix:\n  types:\n    {entry}",
        project.files.project.source.name()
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
            let key_path = project.key_path(spelling).unwrap();
            let help = string_declaration_help(project, &key_path);
            let (_, lines) = help.split_once('\n').unwrap();
            let declared = &Program::sample(lines, "").project.pinned.types;
            assert!(declared.contains_key(&key_path), "{help}");
        }
    }
}
