//! Reports mistakes in the `pyamlfix:` block, both in its types and in its settings.

use crate::config::{
    Key, KeyPath, Lookup, Release, SettingError, SettingValue, Settings, Shape, Step, check_pattern,
};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Config;
use crate::lint::rule::no_such_rule;
use crate::lint::similar_names::MAX_SUGGESTIONS;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{Help, Location, OrderedMap, OrderedSet, Text, best_guess, is_typo_of, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "invalid-declaration",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::WithRuleNames(check),
    summary: "The `pyamlfix` block has a mistake.",
    explanation: r#"
The `pyamlfix:` block has a mistake, such as an unknown type, setting or rule name. Here `float`
should be `number`.

An entry under `types` must name a key that a stack sets, the project declares or the program reads,
or else a provider's setting. A path that no value has is an error if it looks like a typo of
another field, and otherwise a warning, since the field may be optional.

```yaml Pulumi.yaml
pyamlfix:
  types:
    ratio: float
```
"#,
};

const TYPES_HELP: &str =
    "write one `KEY: TYPE` line for each key, as in:\npyamlfix:\n  types:\n    version: string";

fn check<'a>(context: &Context<'_, 'a>, rule_names: &[&str]) -> Vec<Lint<'a>> {
    let project = context.project;
    let finding = |(place, why): (Location, String)| RULE.finding(place, why);
    let in_types = project.pinned.errors.iter().cloned().map(finding);
    let in_types = in_types.map(|finding| finding.help(TYPES_HELP));
    in_types
        .chain(check_declared_names(context))
        .chain(
            mistakes_in(&project.settings, rule_names)
                .into_iter()
                .map(|mistake| mistake.into_finding(RULE.name)),
        )
        .map(Lint::from)
        .collect()
}

/// Reports the entries of `pyamlfix.types` that name no key, or no part of a key's value.
fn check_declared_names(context: &Context<'_, '_>) -> Vec<Finding> {
    let Context { program, project, .. } = context;
    let sees_all_keys = context.sees_all_readers() || project.shape == Shape::Component;
    if project.pinned.types.is_empty() || !sees_all_keys {
        return Vec::new();
    }
    let mut keys = Vec::from_iter(program.keys_read());
    // `${url}` may read a variable, and then only a use shows that there is such a key too.
    keys.retain(|key| !program.resolve(key.short_name(project.name)).is_defined_in_program());
    keys.extend(context.analysis.uses.iter().map(|used| used.key_path.key.clone()));
    keys.sort();
    let keys: OrderedSet<Key> = keys.into_iter().chain(project.keys.iter().cloned()).collect();
    let (parts, mut findings) = (KnownParts::new(context), Vec::new());
    for (key_path, pin) in &project.pinned.types {
        let (key, place) = (&key_path.key, pin.file.locate(pin.key.span));
        if keys.contains(key) || context.is_known_key(key) {
            findings.extend(parts.check(context, key_path, place));
            continue;
        }
        let is_providers = program.may_configure_provider(key);
        let is_not_a_setting = program
            .schema
            .provider(key.namespace())
            .is_some_and(|provider| provider.lacks_setting(key.name()));
        if is_providers && !is_not_a_setting {
            continue;
        }
        let near = (findings.len() < MAX_SUGGESTIONS)
            .then(|| best_guess(key.name(), keys.iter().map(|other| (other.name(), other))));
        let help = near.flatten().map_or("correct the name, or delete the entry".into(), |near| {
            Help::did_you_mean(&KeyPath::whole(near).join(&key_path.path).text(project.name))
        });
        let message = format!(
            "there is no config key `{}`: no stack sets it, and nothing reads it",
            shorten(key.short_name(project.name))
        );
        // The provider may be newer than its table, and have this setting.
        findings.push(RULE.finding(place, message).help(help).allowing_deployment_if(is_providers));
    }
    findings
}

/// What the stacks and the program show of the parts of config values.
struct KnownParts<'a> {
    /// One for every stack, so that the answer does not depend on which stacks are checked.
    configs: Vec<Config<'a>>,
    /// The steps that the program takes from each key path.
    read: OrderedMap<KeyPath, OrderedSet<Step>>,
}

impl<'a> KnownParts<'a> {
    fn new(context: &Context<'_, 'a>) -> Self {
        let mut read: OrderedMap<KeyPath, OrderedSet<Step>> = OrderedMap::default();
        for used in &context.analysis.uses {
            let mut parent = used.key_path.clone();
            while let Some(step) = parent.path.pop() {
                read.entry(parent.clone()).or_default().insert(step);
            }
        }
        let config_of = |stack| Config::on_primary_release(context.program, stack);
        Self { configs: context.project.stacks.iter().map(config_of).collect(), read }
    }

    /// Reports the first step of `key_path` that no stack has and the program does not read.
    fn check(
        &self,
        context: &Context<'_, 'a>,
        key_path: &KeyPath,
        place: Location,
    ) -> Option<Finding> {
        let (project, mut prefix) = (context.project, KeyPath::whole(&key_path.key));
        let (step, may_be_hidden) = key_path.path.iter().find_map(|step| {
            let is_read = self.read.get(&prefix).is_some_and(|steps| steps.contains(step));
            prefix.path.push(step.clone());
            let lookups = Vec::from_iter(self.configs.iter().map(|config| config.lookup(&prefix)));
            let is_set = lookups.iter().any(|lookup| lookup.written_value().is_some());
            let may_be_hidden = lookups.iter().any(|lookup| matches!(lookup, Lookup::Hidden(_)));
            (!is_read && !is_set).then_some((step, may_be_hidden))
        })?;
        prefix.path.pop();
        let near = match step {
            Step::Field(name) => {
                self.fields_of(&prefix).into_iter().find(|other| is_typo_of(name, other))
            }
            Step::Index(_) => None,
        };
        let message = format!(
            "`{}` has a type, but no stack file sets it and the program does not read it",
            shorten(&key_path.text(project.name))
        );
        let is_error = near.is_some() && !may_be_hidden;
        let finding = RULE.finding(place, message);
        let finding = if is_error { finding } else { finding.with_severity(Severity::Warning) };
        let Some(near) = near else {
            return (!may_be_hidden).then(|| finding.help("correct the path, or delete the entry"));
        };
        let mut intended = key_path.clone();
        *intended.path.get_mut(prefix.path.len())? = Step::Field(near);
        Some(finding.help(Help::did_you_mean(&intended.text(project.name))))
    }

    /// Returns the names of the fields that are read or set in the map at `key_path`.
    fn fields_of(&self, key_path: &KeyPath) -> Vec<Text> {
        let mut names = Vec::new();
        for step in self.read.get(key_path).into_iter().flatten() {
            if let Step::Field(name) = step {
                names.push(name.clone());
            }
        }
        for config in &self.configs {
            let lookup = config.lookup(key_path);
            let Some(written) = lookup.written_value() else { continue };
            // The names inside JSON text are part of the value, which may be a secret.
            let is_public = !config.secrets.contains_secret(written);
            let parsed = config.parse_json_text(key_path, written).filter(|_| is_public);
            let map = &parsed.as_ref().unwrap_or(written).node;
            names.extend(map.entries().map(|(name, _)| Text::new(name)));
        }
        names
    }
}

/// Returns the mistakes in `settings`: malformed entries, unknown rule names, and invalid Pulumi
/// versions and `exclude` patterns.
pub(crate) fn mistakes_in(settings: &Settings, rule_names: &[&str]) -> Vec<SettingError> {
    let rules = settings.rule_names().filter_map(|stated| {
        if rule_names.contains(&stated.text.as_str()) {
            return None;
        }
        let (message, help) = no_such_rule(&stated.text, rule_names);
        Some(SettingError { place: stated.place.clone()?, message, help: Some(help) })
    });
    let mistake = |stated: &SettingValue, message: Option<String>| {
        Some(SettingError::new(stated.place.clone()?, message?))
    };
    let release = settings
        .pulumi
        .iter()
        .filter_map(|stated| mistake(stated, Release::parse(&stated.text).err()));
    let patterns = settings.exclude.iter().flatten();
    let patterns = patterns.filter_map(|stated| mistake(stated, check_pattern(&stated.text).err()));
    settings.errors.iter().cloned().chain(rules).chain(release).chain(patterns).collect()
}
