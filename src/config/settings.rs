//! pyamlfix's own settings, from the nearest `.pyamlfix.yaml`, a `pyamlfix:` block and flags.

use super::{File, literal_value};
use crate::diagnostic::Finding;
use crate::text::{Help, Location, Text, best_guess, join_names, shorten};
use crate::yaml::{Entry, Kind, Node, Value};

pub(crate) const SETTINGS_NAME: &str = ".pyamlfix.yaml";

/// One value of a setting. `place` is `None` if the value came from a flag.
#[derive(Clone, Debug)]
pub(crate) struct SettingValue {
    pub text: Text,
    pub place: Option<Location>,
}

/// An invalid setting.
#[derive(Clone, Debug)]
pub(crate) struct SettingError {
    pub place: Location,
    pub message: String,
    pub help: Option<Help>,
}

impl SettingError {
    pub fn new(place: Location, message: String) -> Self {
        Self { place, message, help: None }
    }

    pub fn into_finding(self, rule: &'static str) -> Finding {
        Finding { help: self.help, ..Finding::error(rule, self.place, self.message) }
    }
}

/// The settings from one source, or from several combined. `None` means not set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// The oldest Pulumi version that the project supports.
    pub pulumi: Option<SettingValue>,
    pub exclude: Option<Vec<SettingValue>>,
    pub ignore: Option<Vec<SettingValue>>,
    pub select: Option<Vec<SettingValue>>,
    /// Whether every reference with a known expected type must have a binding.
    pub bind_all: Option<bool>,
    /// Whether `check` fails on warnings too.
    pub strict: Option<bool>,
    /// Set by the hook's `--no-deprecated` flag. No settings file can set it.
    pub no_deprecated: bool,
    pub errors: Vec<SettingError>,
}

impl Settings {
    pub const NAMES: [&str; 6] = ["pulumi", "exclude", "ignore", "select", "bind-all", "strict"];

    /// Reads the settings in `map`. Skips `other_keys`, which are valid there but read elsewhere.
    pub fn read(file: &File, map: &Node, other_keys: &[&'static str]) -> Self {
        let mut settings = Self::default();
        let read_value = |node: &Node| {
            Some(SettingValue {
                text: node.scalar()?.text.clone(),
                place: Some(file.locate(node.span)),
            })
        };
        for (name, Entry { key, value }) in
            map.entries().filter(|(name, _)| !other_keys.contains(name))
        {
            let read_list = || {
                value
                    .items()
                    .iter()
                    .map(read_value)
                    .collect::<Option<Vec<_>>>()
                    .filter(|_| matches!(value.kind, Kind::Sequence(_)))
            };
            let parsed = match name {
                "pulumi" => read_value(value).map(|version| settings.pulumi = Some(version)),
                "exclude" => read_list().map(|all| settings.exclude = Some(all)),
                "ignore" => read_list().map(|all| settings.ignore = Some(all)),
                "select" => read_list().map(|all| settings.select = Some(all)),
                "bind-all" => read_bool(value).map(|flag| settings.bind_all = Some(flag)),
                "strict" => read_bool(value).map(|flag| settings.strict = Some(flag)),
                _ => {
                    settings.errors.push(unknown_setting(file.locate(key.span), name, other_keys));
                    continue;
                }
            };
            if parsed.is_none() {
                let expected = match name {
                    "pulumi" => "a version, as in `pulumi: \"3.198\"`".to_owned(),
                    "bind-all" | "strict" => format!("true or false, as in `{name}: true`"),
                    "exclude" => "a list of paths, as in `exclude: [vendor]`".to_owned(),
                    _ => format!("a list of rules, as in `{name}: [guessed-type]`"),
                };
                settings.errors.push(SettingError::new(
                    file.locate(value.span),
                    format!("`{name}` takes {expected}"),
                ));
            }
        }
        settings
    }

    /// Combines two sources of settings. Each setting in `nearer` takes precedence.
    pub fn overridden_by(self, nearer: Self) -> Self {
        // A nearer `select` cancels a farther `ignore`, so that a rule selected by name runs.
        let farther_ignore = if nearer.select.is_none() { self.ignore } else { None };
        Self {
            pulumi: nearer.pulumi.or(self.pulumi),
            exclude: nearer.exclude.or(self.exclude),
            ignore: nearer.ignore.or(farther_ignore),
            select: nearer.select.or(self.select),
            bind_all: nearer.bind_all.or(self.bind_all),
            strict: nearer.strict.or(self.strict),
            no_deprecated: nearer.no_deprecated || self.no_deprecated,
            errors: [self.errors, nearer.errors].concat(),
        }
    }

    /// True if `select` and `ignore` allow the rule to run.
    pub fn enables(&self, rule: &str) -> bool {
        let has_rule = |list: &Vec<SettingValue>| list.iter().any(|name| name.text == rule);
        self.select.as_ref().is_none_or(has_rule) && !self.ignore.as_ref().is_some_and(has_rule)
    }

    /// Returns the rule names listed under `ignore` and `select`.
    pub fn rule_names(&self) -> impl Iterator<Item = &SettingValue> {
        self.ignore.iter().chain(&self.select).flatten()
    }
}

fn read_bool(node: &Node) -> Option<bool> {
    match literal_value(node) {
        Value::Bool(is_on) => Some(is_on),
        _ => None,
    }
}

/// Validates an `exclude` pattern. The error is a message for the user.
pub(crate) fn check_pattern(pattern: &str) -> Result<(), String> {
    let mut builder = ignore::gitignore::GitignoreBuilder::new("");
    match builder.allow_unclosed_class(false).add_line(None, pattern) {
        Ok(_) => Ok(()),
        Err(_) => Err(format!("`{}` is not a valid .gitignore pattern", shorten(pattern))),
    }
}

fn unknown_setting(place: Location, name: &str, other_keys: &[&'static str]) -> SettingError {
    let known = [&Settings::NAMES, other_keys].concat();
    let help = match best_guess(name, known.iter().map(|text| (*text, text))) {
        Some(near) => Help::did_you_mean(near),
        None => format!("the settings are {}", join_names(&known)).into(),
    };
    SettingError {
        place,
        message: format!("there is no setting `{}`", shorten(name)),
        help: Some(help),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Settings {
        let files = crate::config::Files::sample(&format!("pyamlfix: {text}"), "");
        Settings::read(&files.project, files.project.root().get("pyamlfix").unwrap(), &[])
    }

    #[test]
    fn the_nearer_setting_wins() {
        for (farther, nearer, enabled) in [
            ("{ignore: [a]}", "{}", [false, true]),
            ("{ignore: [a]}", "{ignore: [b]}", [true, false]),
            ("{ignore: [a]}", "{select: [a]}", [true, false]),
            ("{select: [a, b]}", "{ignore: [a]}", [false, true]),
        ] {
            let settings = read(farther).overridden_by(read(nearer));
            assert_eq!(
                ["a", "b"].map(|rule| settings.enables(rule)),
                enabled,
                "{farther} {nearer}"
            );
        }
    }

    #[test]
    fn an_error_says_what_to_write() {
        assert_eq!(read("{ignroe: []}").errors[0].help, Some(Help::did_you_mean("ignore")));
        assert!(read("{ignore: a}").errors[0].message.contains("takes a list"));
    }
}
