//! Bindings: how pyamlfix names and writes the alias that reads a key in a given type, and how it
//! recognises one later. For example, `port` read as a string is named `portText`.
//!
//! A [`Binding`] stores nothing from its key's declaration. It looks up the default and the secrecy
//! on each use, so it cannot go stale.

use super::{Alias, escape};
use crate::config::{Declaration, Key, Primitive, Project, literal_value};
use crate::yaml::Value;

/// Who chose the type of a binding. The binding's name records this: `portNumber` or
/// `portAsNumber`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeChoice {
    /// pyamlfix chose the input's expected type, and chooses again if the expected type changes.
    ByExpectedType,
    /// The user named the type in a placeholder, overriding the input's expected type.
    Explicit,
}

/// The suffix of an alias that is read through a variable, as in `portTextRaw`.
pub(crate) const RAW_SUFFIX: &str = "Raw";

/// A config key together with the type in which an alias reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub key: Key,
    pub primitive: Primitive,
    pub choice: TypeChoice,
}

impl Binding {
    pub fn by_expected_type(key: &Key, primitive: Primitive) -> Self {
        Self { key: key.clone(), primitive, choice: TypeChoice::ByExpectedType }
    }

    /// Returns the binding that an alias implements, or `None` if no binding can have the alias's
    /// type.
    pub fn from_alias(alias: &Alias<'_>) -> Option<Self> {
        let named = if alias.declaration.is_generated {
            Self::from_generated_name(alias.declaration.spelling, alias)
        } else {
            None
        };
        named.or_else(|| Some(Self::by_expected_type(&alias.key, alias.primitive?)))
    }

    /// Returns the binding of the alias's key and type for which pyamlfix would generate `name`, if
    /// any.
    pub fn from_generated_name(name: &str, alias: &Alias<'_>) -> Option<Self> {
        Self::parse_name(name, &alias.key, alias.primitive?)
    }

    fn parse_name(name: &str, key: &Key, primitive: Primitive) -> Option<Self> {
        let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let name = name.strip_suffix(RAW_SUFFIX).unwrap_or(name);
        let bindings = [TypeChoice::ByExpectedType, TypeChoice::Explicit].map(|choice| Self {
            key: key.clone(),
            primitive,
            choice,
        });
        bindings.into_iter().find(|binding| {
            binding.name(key.name()) == name || binding.name(key.full_name()) == name
        })
    }

    /// Returns the binding's name, such as `portText` or `portAsNumber` for the key spelling
    /// `port`.
    pub fn name(&self, spelling: &str) -> String {
        let marker = if self.choice == TypeChoice::Explicit { "As" } else { "" };
        let ty = match self.primitive {
            Primitive::String => "Text",
            Primitive::Number => "Number",
            Primitive::Boolean => "Boolean",
        };
        format!("{}{marker}{ty}", camel_case(spelling))
    }

    /// Returns the name of a checked binding, such as `pinChecked` for the key spelling `pin`.
    pub fn checked_name(spelling: &str) -> String {
        camel_case(spelling) + "Checked"
    }

    /// Returns the alias declaration to write, such as `{name: port, type: String}`.
    pub fn alias_entry(&self, project: &Project<'_>) -> Value {
        let ty = match self.primitive {
            Primitive::String => "String",
            Primitive::Number => "Number",
            Primitive::Boolean => "Boolean",
        };
        let name = escape(self.key.short_name(project.name));
        let mut fields = vec![("name", Value::string(name)), ("type", Value::string(ty))];
        fields.extend(self.copied_default(project).map(|default| ("default", default)));
        if self.is_always_secret(project) {
            fields.push(("secret", Value::Bool(true)));
        }
        Value::map(fields)
    }

    /// True if the existing alias `entry` behaves like the key's own declaration on a stack that
    /// does not set the key: it has the same default, and keeps that default secret if the key is
    /// secret.
    pub fn default_matches(&self, entry: &Declaration<'_>, project: &Project<'_>) -> bool {
        let default = self.copied_default(project);
        let strips_secrecy =
            default.is_some() && project.is_declared_secret(&self.key) && !entry.is_secret();
        entry.default().map(literal_value) == default && !strips_secrecy
    }

    /// True if the alias needs `secret: true`. That is so for a key declared secret, and for a
    /// structure with a secret inside, which some hosts do not recognise as secret.
    pub fn is_always_secret(&self, project: &Project<'_>) -> bool {
        project.is_declared_secret(&self.key) || project.is_set_with_secret_inside(&self.key)
    }

    /// Returns the default that the alias must repeat. A default that only the host applies, and
    /// not the CLI, does not reach an alias.
    fn copied_default(&self, project: &Project<'_>) -> Option<Value> {
        let declaration = project
            .declarations_of(&self.key)
            .find(|declaration| declaration.default().is_some())?;
        if declaration.is_read_by_cli() {
            return None;
        }
        let default = declaration.default()?;
        let typed = default.text().and_then(|text| self.primitive.parse(text));
        Some(typed.unwrap_or_else(|| literal_value(default)))
    }
}

impl Alias<'_> {
    /// True if pyamlfix generated this alias with an input's expected type, and so may change the
    /// alias when the expected type changes.
    pub fn follows_expected_type(&self) -> bool {
        self.declaration.is_generated
            && Binding::from_alias(self)
                .is_none_or(|binding| binding.choice == TypeChoice::ByExpectedType)
    }
}

/// Converts a key's name to a camel-case identifier: `db.port` to `dbPort`, `2fa` to `key2fa`.
fn camel_case(name: &str) -> String {
    let mut stem = String::new();
    for word in name.split(|letter: char| !letter.is_alphanumeric()) {
        let word =
            if word.contains(char::is_lowercase) { word.to_owned() } else { word.to_lowercase() };
        let mut letters = word.chars();
        match letters.next() {
            Some(first) if stem.is_empty() => stem.extend(first.to_lowercase()),
            first => stem.extend(first.into_iter().flat_map(char::to_uppercase)),
        }
        stem.extend(letters);
    }
    if stem.starts_with(char::is_alphabetic) { stem } else { format!("key{stem}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_suffix_after_the_key_shows_who_chose_the_type() {
        for (name, key, choice) in [
            ("portNumber", "port", Some(TypeChoice::ByExpectedType)),
            ("portAsNumberRaw2", "port", Some(TypeChoice::Explicit)),
            ("peerAsNumberNumber", "peerAsNumber", Some(TypeChoice::ByExpectedType)),
            ("peerAsNumber", "peerAs", Some(TypeChoice::ByExpectedType)),
            ("myPortAsNumber", "port", None),
        ] {
            let key = Key::parse(key, "app").unwrap();
            assert_eq!(
                Binding::parse_name(name, &key, Primitive::Number).map(|binding| binding.choice),
                choice,
                "{name}"
            );
        }
    }

    #[test]
    fn an_alias_follows_its_key_only_with_the_same_default_and_secrecy() {
        for (declaration, follows) in [
            ("{type: String, default: '1.10'}", true),
            ("{type: String, default: '2.10'}", false),
            ("{type: String, default: '1.10', secret: true}", false),
            ("{type: String}", false),
        ] {
            let alias = "kText: {name: k, type: String, default: '1.10'}";
            let program = crate::program::Program::sample(
                &format!("configuration: {{k: {declaration}, {alias}}}"),
                "",
            );
            let alias = program.aliases().next().unwrap();
            assert_eq!(
                Binding::from_alias(&alias)
                    .unwrap()
                    .default_matches(&alias.declaration, &program.project),
                follows,
                "{declaration}"
            );
        }
    }

    #[test]
    fn camel_case_names_are_valid_in_a_reference() {
        for (key, expected) in [
            ("run:APP_USE_PPROF", "runAppUsePprof"),
            ("db.port", "dbPort"),
            ("2fa", "key2fa"),
            ("maxConn", "maxConn"),
        ] {
            assert_eq!(camel_case(key), expected);
        }
    }
}
