//! The variables of a guard: each fails unless something is as it was when the file was rendered.
//!
//! Pulumi YAML has no assertion. Splitting a text at another gives two pieces when the two are equal,
//! and else one, so selecting the second piece fails. Pulumi then prints the variable's name, which
//! is why the names are sentences.

use crate::bind::{Binder, assemble, call, reference_to, select};
use crate::config::{KeyPath, Primitive, RELEASES, Step, WrittenValue, is_secret};
use crate::eval::{Access, Config, Marks, print_scalar, read_scalar};
use crate::plan::Inlined;
use crate::program::escape;
use crate::text::OrderedMap;
use crate::yaml::Value;

fn fails_unless_equal(expected: Value, actual: Value) -> Value {
    select(1, call("split", Value::List(vec![expected, actual])))
}

pub(super) fn stack_check(name: &str) -> Value {
    let delimited = |name: &str| Value::string(format!("/{name}/"));
    fails_unless_equal(delimited(&escape(name)), delimited("${pulumi.stack}"))
}

/// Compares the config that Pulumi has at deployment with the values that were inlined.
pub(super) struct ConfigCheck<'c, 'a> {
    config: &'c Config<'a>,
    expected: OrderedMap<String, Value>,
    actual: OrderedMap<String, Value>,
}

impl<'c, 'a> ConfigCheck<'c, 'a> {
    pub fn new(config: &'c Config<'a>) -> Self {
        Self { config, expected: OrderedMap::default(), actual: OrderedMap::default() }
    }

    pub fn add(&mut self, inlined: &Inlined, binder: &mut Binder<'_>) {
        // A secret is left out, so of JSON text with a secret inside only the other parts are compared.
        let key = &inlined.key_path.key;
        match self.config.project.whole_value(self.config.stack, key).written() {
            Some(whole)
                if whole.node.scalar().is_some() && !self.config.secrets.hides_part_of(whole) =>
            {
                self.add_scalar(inlined, whole, binder)
            }
            _ => {
                if let Some(written) = self.config.lookup(&inlined.key_path).written() {
                    self.add_structure(&inlined.key_path, written);
                }
            }
        }
    }

    /// An alias is used only where Pulumi's guess could hide a change, as from `1.10` to `1.1`.
    fn add_scalar(
        &mut self,
        inlined: &Inlined,
        written: &WrittenValue<'_>,
        binder: &mut Binder<'_>,
    ) {
        let key = &inlined.key_path.key;
        let name = KeyPath::whole(key).text(self.config.project.name);
        let exact =
            read_scalar(written, Access::Alias(Primitive::String), self.config.release.typing);
        let Some(Value::String(text)) = exact else { return };
        let needs_alias = name.starts_with('[') || guess_can_hide_a_change(written, &text, inlined);
        if !needs_alias && self.actual.contains_key(&name) {
            return;
        }
        let reference = if needs_alias { binder.exact_text(key) } else { format!("${{{name}}}") };
        self.expected.insert(name.clone(), Value::string(format!("={}", escape(&text))));
        self.actual.insert(name, Value::string(format!("={reference}")));
    }

    /// Inside a structure Pulumi guesses nothing. The secrets in it are left out.
    fn add_structure(&mut self, key_path: &KeyPath, written: &WrittenValue<'a>) {
        let project = self.config.project.name;
        let mut path = vec![Step::Field(key_path.key.short(project).into())];
        path.extend(key_path.path.iter().cloned());
        let value = self.config.convert(written, &mut key_path.clone());
        if !value.holds(Marks::SECRET) {
            self.actual.insert(key_path.text(project), reference_to(&path));
            self.expected.insert(
                key_path.text(project),
                assemble(&value, &mut path).unwrap_or_else(|| reference_to(&path)),
            );
        } else if !is_secret(&written.node) {
            for (step, _) in value.steps() {
                if let Some(part) = written.clone().step(&step) {
                    self.add_structure(&key_path.join(&[step]), &part);
                }
            }
        }
    }

    /// `None` when there is nothing to compare.
    pub fn finish(self) -> Option<Value> {
        let as_json = |values: OrderedMap<String, Value>| {
            call("toJSON", Value::List(values.into_values().collect()))
        };
        (!self.expected.is_empty())
            .then(|| fails_unless_equal(as_json(self.expected), as_json(self.actual)))
    }
}

fn guess_can_hide_a_change(written: &WrittenValue<'_>, text: &str, inlined: &Inlined) -> bool {
    RELEASES.iter().any(|release| match read_scalar(written, Access::Native, release.typing) {
        Some(Value::String(guessed)) => guessed != text,
        Some(guessed) => {
            inlined.is_text || guessed.is_structure() || print_scalar(&guessed) != text
        }
        None => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_is_needed_only_where_type_guessing_can_hide_a_change() {
        for (value, is_text, needs_alias) in [
            ("word", true, false),
            ("'8000'", false, false),
            ("'8000'", true, true),
            ("'0.50'", false, true),
            ("'[1]'", false, true),
        ] {
            let program =
                crate::program::Program::sample("outputs: {it: '${k}'}", &format!("k: {value}"));
            let (project, reference) =
                (&program.project, program.references.all().first().unwrap());
            let key_path = project.key_path("k").unwrap();
            let written = project.lookup(&project.stacks[0], &key_path).written().cloned().unwrap();
            let inlined = Inlined { reference, key_path, is_text };
            assert_eq!(
                guess_can_hide_a_change(&written, value.trim_matches('\''), &inlined),
                needs_alias,
                "{value}"
            );
        }
    }
}
