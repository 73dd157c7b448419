//! Builds the guard's checks: expressions that fail if the stack or its config differs from what
//! the file was rendered for.
//!
//! Pulumi YAML has no assertions, so a check splits one string by another. Equal strings give two
//! pieces. Otherwise there is only one, and selecting the second fails:
//!
//! ```yaml
//! fn::select: [1, {fn::split: ["/dev/", "/${pulumi.stack}/"]}]
//! ```
//!
//! Pulumi then prints the name of the failing variable, which is why those names are sentences.

use crate::bind::{Binder, expression_for_value, reference_to};
use crate::config::{KeyPath, Primitive, RELEASES, Step, WrittenValue, is_secret};
use crate::eval::{Access, Config, Marks, print_scalar, read_scalar};
use crate::plan::Inlined;
use crate::program::{call, escape, select, split};
use crate::text::OrderedMap;
use crate::yaml::Value;

fn fails_unless_equal(expected: Value, actual: Value) -> Value {
    select(1, split(expected, actual))
}

/// Returns an expression that fails unless the stack being deployed is called `name`.
pub(super) fn stack_check(name: &str) -> Value {
    let delimited = |name: &str| Value::string(format!("/{name}/"));
    fails_unless_equal(delimited(&escape(name)), delimited("${pulumi.stack}"))
}

/// Builds an expression that fails if the config at deployment differs from the inlined values.
pub(super) struct ConfigCheck<'c, 'a> {
    config: &'c Config<'a>,
    /// The values at render time, by key path. `actual` has the references that read them again.
    expected: OrderedMap<String, Value>,
    actual: OrderedMap<String, Value>,
}

impl<'c, 'a> ConfigCheck<'c, 'a> {
    pub fn new(config: &'c Config<'a>) -> Self {
        Self { config, expected: OrderedMap::default(), actual: OrderedMap::default() }
    }

    /// Adds the config value behind `inlined` to the comparison.
    pub fn add(&mut self, inlined: &Inlined, binder: &mut Binder<'_>) {
        // Secrets are never compared, so JSON text that contains one is compared part by part.
        let key = &inlined.key_path.key;
        match self.config.project.lookup_key(self.config.stack, key).written_value() {
            Some(whole)
                if whole.node.scalar().is_some() && !self.config.secrets.contains_secret(whole) =>
            {
                self.add_scalar(inlined, whole, binder)
            }
            _ => {
                if let Some(written) = self.config.lookup(&inlined.key_path).written_value() {
                    self.add_structure(&inlined.key_path, written);
                }
            }
        }
    }

    /// Adds a scalar key. It is read through an alias if type guessing could hide a change, as from
    /// `1.10` to `1.1`, or if its name has to be written in brackets.
    fn add_scalar(
        &mut self,
        inlined: &Inlined,
        written: &WrittenValue<'_>,
        binder: &mut Binder<'_>,
    ) {
        let key = &inlined.key_path.key;
        let name = KeyPath::whole(key).text(self.config.project.name);
        let exact = read_scalar(
            written,
            Access::Alias(Primitive::String),
            self.config.release.type_guessing,
        );
        let Some(Value::String(text)) = exact else { return };
        let needs_alias = name.starts_with('[') || guess_can_hide_a_change(written, &text, inlined);
        if !needs_alias && self.actual.contains_key(&name) {
            return;
        }
        let reference =
            if needs_alias { binder.exact_text_reference(key) } else { format!("${{{name}}}") };
        self.expected.insert(name.clone(), Value::string(format!("={}", escape(&text))));
        self.actual.insert(name, Value::string(format!("={reference}")));
    }

    /// Adds a structured value or a part of one, without its secrets. No alias is needed, since
    /// Pulumi does not guess types inside a structure.
    fn add_structure(&mut self, key_path: &KeyPath, written: &WrittenValue<'a>) {
        let project = self.config.project.name;
        let mut path = vec![Step::Field(key_path.key.short_name(project).into())];
        path.extend(key_path.path.iter().cloned());
        let value = self.config.to_host_value(written, &mut key_path.clone());
        if !value.contains_mark(Marks::SECRET) {
            self.actual.insert(key_path.text(project), reference_to(&path));
            self.expected.insert(
                key_path.text(project),
                expression_for_value(&value, &mut path).unwrap_or_else(|| reference_to(&path)),
            );
        } else if !is_secret(&written.node) {
            for (step, _) in value.parts_with_steps() {
                if let Some(part) = written.clone().descend(&step) {
                    self.add_structure(&key_path.join(&[step]), &part);
                }
            }
        }
    }

    /// Returns the check, or `None` if there is nothing to compare.
    pub fn finish(self) -> Option<Value> {
        let as_json = |values: OrderedMap<String, Value>| {
            call("toJSON", Value::List(values.into_values().collect()))
        };
        (!self.expected.is_empty())
            .then(|| fails_unless_equal(as_json(self.expected), as_json(self.actual)))
    }
}

/// True if, on some release, a plain `${key}` does not preserve enough of `text` to detect every
/// change that matters to the inlined value.
fn guess_can_hide_a_change(written: &WrittenValue<'_>, text: &str, inlined: &Inlined) -> bool {
    RELEASES.iter().any(|release| {
        match read_scalar(written, Access::Native, release.type_guessing) {
            Some(Value::String(guessed)) => guessed != text,
            Some(guessed) => {
                inlined.is_text || guessed.is_structure() || print_scalar(&guessed) != text
            }
            None => true,
        }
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
            let key_path = project.parse_key_path("k").unwrap();
            let written =
                project.lookup(&project.stacks[0], &key_path).written_value().cloned().unwrap();
            let inlined = Inlined { reference, key_path, is_text };
            assert_eq!(
                guess_can_hide_a_change(&written, value.trim_matches('\''), &inlined),
                needs_alias,
                "{value}"
            );
        }
    }
}
