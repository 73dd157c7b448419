//! Reports mistakes in the `pyamlfix:` block, both in its types and in its settings.

use crate::config::{Release, SettingError, SettingValue, Settings, check_pattern};
use crate::diagnostic::Severity;
use crate::lint::rule::no_such_rule;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::Location;

pub(crate) const RULE: Rule = Rule {
    name: "invalid-declaration",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::WithRuleNames(check),
    summary: "The `pyamlfix` block has a mistake.",
    explanation: r#"
The `pyamlfix:` block has a mistake, such as an unknown type, setting or rule name. Here `float`
should be `number`.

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
        .chain(
            mistakes_in(&project.settings, rule_names)
                .into_iter()
                .map(|mistake| mistake.into_finding(RULE.name)),
        )
        .map(Lint::from)
        .collect()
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
