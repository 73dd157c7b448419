//! Describes what a reference gives, and names the holes in the value of a key.

use super::describe::{Describer, output_hole, structure};
use super::description::Described;
use crate::config::{HiddenReason, KeyPath, MASK, Step, is_secret, part_or_secret};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin};
use crate::program::{Function, Item, Reference, Target};
use crate::secrecy::Sink;
use crate::text::digest;
use crate::yaml::{EmitStyle, Node, flow};

impl<'a> Describer<'_, 'a> {
    pub(super) fn reference(
        &mut self,
        reference: &'a Reference<'a>,
        path: Vec<Step>,
        sink: Sink<'a>,
    ) -> Described {
        let Evaluation { program, config, .. } = self.evaluation;
        if program.is_part_of_a_secret(reference) {
            return Described::hole(MASK);
        }
        let target = config.target(program, reference);
        let value = self.evaluation.value_of(reference, &path, &mut self.functions);
        let key = match (target, program.alias(reference)) {
            (Some(Target::Key(key)), _) => key.clone(),
            (Some(Target::Item(Item::Resource(_))), _) => {
                return output_hole(Step::Field(reference.name.clone()), &path, sink);
            }
            (Some(Target::Pulumi), _) if value.holds(Marks::UNKNOWN) => {
                return output_hole(Step::Field("pulumi".into()), &path, sink);
            }
            (_, Some(alias)) => alias.key,
            // A default that the host computes.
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
                None => return self.known(&value, sink),
            },
            _ => return self.known(&value, sink),
        };
        self.of_key(&value, KeyPath { key, path }, sink)
    }

    /// `value` is what the program gets for the address. What is secret only for standing beside a secret is shown.
    pub fn of_key(
        &mut self,
        value: &DeliveredValue,
        key_path: KeyPath,
        sink: Sink<'a>,
    ) -> Described {
        let Evaluation { program, config, .. } = self.evaluation;
        let name = || key_path.text(program.project.name);
        match value.content() {
            _ if self.is_over_budget() || value.is(Marks::FAILED) => Described::hole("[error]"),
            Content::List(_) | Content::Map(_) if value.is(Marks::MASKED) => {
                self.secret_hole(&key_path)
            }
            Content::List(_) | Content::Map(_) => {
                let parts = value.steps().map(|(step, part)| {
                    let sink = sink.at(&step, &program.schema);
                    let described =
                        self.of_key(part, key_path.join(std::slice::from_ref(&step)), sink);
                    (step, described)
                });
                structure(value, parts.collect())
            }
            Content::Unknown(_) => match config.lookup(&key_path).hidden() {
                // An alias gives a structure with a secret inside as JSON text.
                _ if key_path.path.is_empty() && config.stored(&key_path.key).is_structure() => {
                    let stored =
                        self.of_key(&config.stored(&key_path.key), key_path, sink.ingredient());
                    Described::Call(Function::ToJson.name(), Box::new(stored))
                }
                Some(HiddenReason::Secret) => self.secret_hole(&key_path),
                Some(HiddenReason::Environment) => Described::hole(format!("[ESC {}]", name())),
                _ => Described::hole(format!("[config {}]", name())),
            },
            Content::Null => self.known(value, sink),
            _ if value.is(Marks::MASKED) => self.secret_hole(&key_path),
            _ if value.is(Marks::TENTATIVE) => {
                let default = self.known(value, sink).value();
                Described::hole(format!(
                    "[ESC {}, else {}]",
                    name(),
                    flow(&default, EmitStyle::Yaml)
                ))
            }
            _ => self.known(value, sink),
        }
    }

    /// With a digest of the ciphertext, if there is one, so that a rotation shows.
    fn secret_hole(&self, key_path: &KeyPath) -> Described {
        let config = &self.evaluation.config;
        let setting = config.stack.settings.get(&key_path.key);
        let node = setting.and_then(|setting| part_or_secret(&setting.entry.value, &key_path.path));
        let mut sealed = String::new();
        node.inspect(|node| add_ciphertexts(node, &mut sealed));
        let mark =
            if sealed.is_empty() { String::new() } else { format!(" {}", digest(&sealed, 4)) };
        Described::hole(format!("[secret {}{mark}]", key_path.text(config.project.name)))
    }
}

fn add_ciphertexts(node: &Node, all: &mut String) {
    match node.get("secure").and_then(Node::text).filter(|_| is_secret(node)) {
        Some(ciphertext) => all.push_str(ciphertext),
        None => node.children().for_each(|child| add_ciphertexts(child, all)),
    }
}
