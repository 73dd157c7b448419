//! What a stack file says of ESC: the environments that it imports, and the values that it writes inline.

use crate::config::{Key, MASK, Project, Stack, inline_config, literal};
use crate::text::digest;
use crate::yaml::{Node, Value};

/// The parts of a name that mark a credential, where no schema says which values are secret.
const CREDENTIAL_WORDS: [&str; 9] = [
    "secret",
    "token",
    "pass",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
    "kubeconfig",
    "connectionstring",
];

pub(super) fn is_named_like_a_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-'], "");
    CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}

/// The fields `environment` and `environmentValues`, where they have anything.
pub(super) fn fields(project: &Project<'_>, stack: &Stack<'_>) -> Vec<(&'static str, Value)> {
    let Some(block) = stack.file.and_then(|file| file.root().get("environment")) else {
        return Vec::new();
    };
    let imports = if block.mapping().is_some() { block.get("imports") } else { Some(block) };
    let mut fields = Vec::from_iter(imports.map(|imports| ("environment", literal(imports))));
    let values = block.get("values").into_iter().flat_map(Node::entries).map(|(name, entry)| {
        let value = if name == "pulumiConfig" {
            computed_config(project, stack, block)
        } else {
            masked(name, &entry.value)
        };
        (name, value)
    });
    // What the program reads of plain values shows where it arrives.
    let is_source_of_a_key = |name: &str| {
        let span = block.get("values").and_then(|values| values.get(name)).map(|node| node.span);
        span.is_some_and(|span| {
            stack.settings.values().any(|setting| {
                span.start <= setting.entry.value.span.start
                    && setting.entry.value.span.end <= span.end
            })
        })
    };
    let values = values.filter(|(name, value)| {
        *value != Value::map::<&str>([]) && (*name == "pulumiConfig" || !is_source_of_a_key(name))
    });
    fields.push(("environmentValues", Value::map(values)));
    fields.retain(|(_, value)| {
        ![Value::Null, Value::List(Vec::new()), Value::map::<&str>([])].contains(value)
    });
    fields
}

/// The inline keys that ESC must compute, or that it merges into one under `config`.
fn computed_config(project: &Project<'_>, stack: &Stack<'_>, block: &Node) -> Value {
    let entries = inline_config(block).filter_map(|(spelling, entry)| {
        let key = Key::parse(spelling, project.name)?;
        let is_taken_as_written = stack.settings.get(&key).is_some_and(|setting| {
            setting.entry.value.span == entry.value.span
                || setting.entry.value.mapping().is_none()
                || entry.value.scalar().is_some()
        });
        let value = if project.is_declared_secret(&key) {
            Value::string(MASK)
        } else {
            masked(spelling, &entry.value)
        };
        (!is_taken_as_written).then_some((spelling, value))
    });
    Value::map(entries)
}

fn masked(name: &str, node: &Node) -> Value {
    let is_only_a_reference =
        |text: &str| text.starts_with("${") && text.find('}') == Some(text.len() - 1);
    match node.get("ciphertext").and_then(Node::text) {
        Some(ciphertext) if name == "fn::secret" => {
            Value::string(format!("[secret {}]", digest(ciphertext, 4)))
        }
        _ if name == "fn::secret" => Value::string(MASK),
        _ if node.mapping().is_some() => {
            Value::map(node.entries().map(|(name, entry)| (name, masked(name, &entry.value))))
        }
        _ if node.scalar().is_none() => {
            Value::List(node.items().iter().map(|item| masked(name, item)).collect())
        }
        _ if is_named_like_a_credential(name) && !node.text().is_some_and(is_only_a_reference) => {
            Value::string(MASK)
        }
        _ => literal(node),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{EmitStyle, flow, load};

    #[test]
    fn inline_secrets_and_credentials_are_masked() {
        let values =
            "{AWS_REGION: north, API_TOKEN: abc, PASSWORD: '${db.pin}', pin: {fn::secret: abc}}";
        let shown = masked("environmentVariables", &load(values, false).unwrap().root);
        assert_eq!(
            flow(&shown, EmitStyle::Yaml),
            r#"{AWS_REGION: "north", API_TOKEN: "[secret]", PASSWORD: "${db.pin}", pin: {fn::secret: "[secret]"}}"#
        );
    }
}
