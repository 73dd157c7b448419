//! Describes the value of a `${...}` reference, with markers for the hidden parts of config keys.

use super::describe::{Describer, collection, output_marker};
use super::description::Description;
use crate::config::{HiddenReason, Key, KeyPath, MASK, Step, descend_until_secret, is_secret};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin};
use crate::program::{Function, Item, ParameterId, Reference, Target};
use crate::secrecy::Sink;
use crate::text::short_sha1;
use crate::yaml::{EmitStyle, Node, to_flow_yaml};

impl<'a> Describer<'_, 'a> {
    /// Describes the value at `path` inside the key, resource or built-in that `reference` names.
    pub(super) fn describe_reference(
        &mut self,
        reference: &'a Reference<'a>,
        path: Vec<Step>,
        sink: Sink<'a>,
    ) -> Description {
        let Evaluation { program, config, .. } = self.evaluation;
        if program.may_be_secret_text(reference) {
            return Description::marker(MASK);
        }
        let target = config.resolve_reference(program, reference);
        let value = self.evaluation.read_reference(reference, &path, &mut self.functions);
        let key = match (target, program.alias(reference)) {
            (Some(Target::Key(key)), _) => key.clone(),
            (Some(Target::Item(Item::Resource(id))), _) => {
                return output_marker(Step::Field(self.resource_name(id)), &path, sink);
            }
            // A variable that has no value yet, as in a cycle. Following it would never end.
            (Some(Target::Item(Item::Variable(_))), None) => return Description::marker("[error]"),
            (Some(Target::Parameter(id)), _) if self.caller().is_some() => {
                return self.describe_component_input(id, &value, path, sink);
            }
            (Some(Target::Pulumi), _) if value.contains_mark(Marks::UNKNOWN) => {
                return output_marker(Step::Field("pulumi".into()), &path, sink);
            }
            (_, Some(alias)) => alias.key,
            // The value is a default that the language host computes from an expression.
            (Some(Target::Parameter(_)), None)
                if !matches!(
                    self.evaluation.origin_of(&value),
                    None | Some(Origin::Literal(_))
                ) =>
            {
                return self.describe(&value, &[], sink);
            }
            (Some(Target::Parameter(_)), None) => match reference.candidates.key() {
                Some(key) => key.clone(),
                None => return self.describe_content(&value, sink),
            },
            _ => return self.describe_content(&value, sink),
        };
        self.describe_config_value(&value, KeyPath { key, path }, sink)
    }

    /// Describes `value`, the part at `path` of a component's input, by where the caller got it.
    fn describe_component_input(
        &mut self,
        id: ParameterId,
        value: &DeliveredValue,
        path: Vec<Step>,
        sink: Sink<'a>,
    ) -> Description {
        let declaration = &self.evaluation.program.parameters[id].declaration;
        let sink = if declaration.is_secret() { sink.inside_fn_secret() } else { sink };
        let was_given = self.evaluation.parameters[id].as_ref();
        let was_given = was_given.is_some_and(|input| input.has_mark(Marks::DEFERRED));
        let described = match self.caller().filter(|_| was_given) {
            Some((scope, resource)) => self.in_scope(scope, |caller| {
                let path = [&[Step::Field(declaration.spelling.into())][..], &path].concat();
                caller.describe(
                    caller.evaluation.properties_of(resource).unwrap_or(value),
                    &path,
                    sink,
                )
            }),
            // The input is the stack's key of that name, or else the input's default.
            None => self.in_scope(0, |program| {
                match Key::parse(declaration.spelling, program.evaluation.program.project.name) {
                    Some(key) => program.describe_config_value(value, KeyPath { key, path }, sink),
                    None => Description::marker(DeliveredValue::UNKNOWN_TEXT),
                }
            }),
        };
        if declaration.is_secret() { described.into_secret() } else { described }
    }

    /// Describes `value`, which the program reads from the config at `key_path`. A plain part is
    /// shown even if Pulumi treats it as secret because the same key contains a secret.
    pub fn describe_config_value(
        &mut self,
        value: &DeliveredValue,
        key_path: KeyPath,
        sink: Sink<'a>,
    ) -> Description {
        let Evaluation { program, config, .. } = self.evaluation;
        let name = || key_path.text(program.project.name);
        match value.content() {
            _ if self.is_over_budget() || value.has_mark(Marks::FAILED) => {
                Description::marker("[error]")
            }
            Content::List(_) | Content::Map(_) if value.has_mark(Marks::MASKED) => {
                self.secret_marker(&key_path)
            }
            Content::List(_) | Content::Map(_) => {
                let parts = value.parts_with_steps().map(|(step, part)| {
                    let sink = sink.at_step(&step, &program.schema);
                    let described = self.describe_config_value(
                        part,
                        key_path.join(std::slice::from_ref(&step)),
                        sink,
                    );
                    (step, described)
                });
                collection(value, parts.collect())
            }
            Content::Unknown(_) => match config.lookup(&key_path).hidden_reason() {
                // Through an alias, a structure that contains a secret arrives as JSON text.
                _ if key_path.path.is_empty()
                    && config.host_value(&key_path.key).is_structure() =>
                {
                    let stored = self.describe_config_value(
                        &config.host_value(&key_path.key),
                        key_path,
                        sink.for_operand(),
                    );
                    Description::Call(Function::ToJson.name(), Box::new(stored))
                }
                Some(HiddenReason::Secret) => self.secret_marker(&key_path),
                Some(HiddenReason::Environment) => Description::marker(format!("[ESC {}]", name())),
                _ => Description::marker(format!("[config {}]", name())),
            },
            Content::Null => self.describe_content(value, sink),
            _ if value.has_mark(Marks::MASKED) => self.secret_marker(&key_path),
            _ if value.has_mark(Marks::OVERRIDABLE) => {
                let default = self.describe_content(value, sink).to_value();
                Description::marker(format!(
                    "[ESC {}, else {}]",
                    name(),
                    to_flow_yaml(&default, EmitStyle::Yaml)
                ))
            }
            _ => self.describe_content(value, sink),
        }
    }

    /// Returns a marker such as `[secret pin 3f2a]`. The suffix is a digest of the ciphertext, if
    /// there is one, so that rotating the secret changes the snapshot.
    fn secret_marker(&self, key_path: &KeyPath) -> Description {
        let config = &self.evaluation.config;
        let setting = config.stack.entries.get(&key_path.key);
        let node =
            setting.and_then(|setting| descend_until_secret(&setting.entry.value, &key_path.path));
        let mut ciphertexts = String::new();
        node.inspect(|node| add_ciphertexts(node, &mut ciphertexts));
        let suffix = if ciphertexts.is_empty() {
            String::new()
        } else {
            format!(" {}", short_sha1(&ciphertexts, 4))
        };
        Description::marker(format!("[secret {}{suffix}]", key_path.text(config.project.name)))
    }
}

fn add_ciphertexts(node: &Node, all: &mut String) {
    match node.get("secure").and_then(Node::text).filter(|_| is_secret(node)) {
        Some(ciphertext) => all.push_str(ciphertext),
        None => node.children().for_each(|child| add_ciphertexts(child, all)),
    }
}
