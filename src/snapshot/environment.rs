//! Describes a stack file's `environment` block: the ESC environments that it imports, and the
//! values that it defines inline.

use crate::config::{Key, MASK, inline_config, literal_value};
use crate::eval::Config;
use crate::text::short_sha1;
use crate::yaml::{Node, Value};

/// The section for the inline values that supply a config key, in whole or in part.
pub(super) const VALUES_IN_CONFIG: &str = "environmentValuesInConfig";

/// Returns the snapshot's sections about the environment, omitting empty ones.
pub(super) fn sections(config: &Config<'_>) -> Vec<(&'static str, Value)> {
    let stack = config.stack;
    let Some((file, block)) =
        stack.file.and_then(|file| Some((file, file.root().get("environment")?)))
    else {
        return Vec::new();
    };
    let is_secret = |node: &Node| config.secrets.is_secret_at(file, node.span);
    let imports = if block.mapping().is_some() { block.get("imports") } else { Some(block) };
    let mut sections =
        Vec::from_iter(imports.map(|imports| ("environment", literal_value(imports))));
    let values = block.get("values").into_iter().flat_map(Node::entries).map(|(name, entry)| {
        let value = if name == "pulumiConfig" {
            computed_config(config, block, &is_secret)
        } else {
            mask_secrets(name, &entry.value, &is_secret)
        };
        (name, value)
    });
    let is_source_of_a_key = |name: &str| {
        let span = block.get("values").and_then(|values| values.get(name)).map(|node| node.span);
        span.is_some_and(|span| {
            stack.entries.values().any(|setting| {
                span.start <= setting.entry.value.span.start
                    && setting.entry.value.span.end <= span.end
            })
        })
    };
    let (in_config, others): (Vec<_>, Vec<_>) = values
        .filter(|(_, value)| *value != Value::map::<&str>([]))
        .partition(|(name, _)| *name != "pulumiConfig" && is_source_of_a_key(name));
    sections.push(("environmentValues", Value::map(others)));
    sections.push((VALUES_IN_CONFIG, Value::map(in_config)));
    sections.retain(|(_, value)| {
        ![Value::Null, Value::List(Vec::new()), Value::map::<&str>([])].contains(value)
    });
    sections
}

/// Returns the `pulumiConfig` entries that are not used as written, because ESC computes them or
/// merges them into a key under `config`.
fn computed_config(config: &Config<'_>, block: &Node, is_secret: &impl Fn(&Node) -> bool) -> Value {
    let Config { project, stack, .. } = config;
    let entries = inline_config(block).filter_map(|(spelling, entry)| {
        let key = Key::parse(spelling, project.name)?;
        let is_taken_as_written = stack.entries.get(&key).is_some_and(|setting| {
            setting.entry.value.span == entry.value.span
                || setting.entry.value.mapping().is_none()
                || entry.value.scalar().is_some()
        });
        (!is_taken_as_written).then(|| (spelling, mask_secrets(spelling, &entry.value, is_secret)))
    });
    Value::map(entries)
}

/// Returns the value of the entry `name`, with its secrets masked.
fn mask_secrets(name: &str, node: &Node, is_secret: &impl Fn(&Node) -> bool) -> Value {
    match node.get("ciphertext").and_then(Node::text) {
        Some(ciphertext) if name == "fn::secret" => {
            Value::string(format!("[secret {}]", short_sha1(ciphertext, 4)))
        }
        _ if is_secret(node) => Value::string(MASK),
        _ if node.mapping().is_some() => Value::map(
            node.entries().map(|(name, entry)| (name, mask_secrets(name, &entry.value, is_secret))),
        ),
        _ if node.scalar().is_none() => Value::List(
            node.items().iter().map(|item| mask_secrets(name, item, is_secret)).collect(),
        ),
        _ => literal_value(node),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{File, Files};
    use crate::program::Program;
    use crate::yaml::{EmitStyle, to_flow_yaml};

    #[test]
    fn inline_secrets_and_credentials_are_masked() {
        let values =
            "{AWS_REGION: north, API_TOKEN: abc, PASSWORD: '${db.pin}', pin: {fn::secret: abc}}";
        let stack = format!("environment: {{values: {{environmentVariables: {values}}}}}");
        let mut files = Files::sample("", "");
        let file = &files.stacks[0];
        files.stacks[0] = File::parse(file.role.clone(), file.source.with_text(stack)).unwrap();
        let program = Program::from_files(&files);
        let (_, shown) =
            &sections(&Config::on_primary_release(&program, &program.project.stacks[0]))[0];
        assert_eq!(
            to_flow_yaml(shown, EmitStyle::Yaml),
            r#"{environmentVariables: {AWS_REGION: "north", API_TOKEN: "[secret]", PASSWORD: "${db.pin}", pin: {fn::secret: "[secret]"}}}"#
        );
    }
}
