//! A mistake in the `pyamlfix:` block.

use super::{Context, Lint, Rule};
use crate::config::{Release, SettingMistake, Settings, Stated, check_pattern};
use crate::diagnostic::Finding;
use crate::text::Location;

pub(super) const RULE: Rule = Rule {
    name: "invalid-declaration",
    summary: "The `pyamlfix` block has a mistake.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let finding = |(place, why): (Location, String)| Finding::error(RULE.name, place, why);
    let of_types = project.pinned.mistakes.iter().cloned().map(finding);
    let of_types = of_types
        .map(|finding| finding.help("write `KEY: TYPE` lines under `pyamlfix:` and `types:`"));
    of_types
        .chain(
            mistakes_in(&project.settings)
                .into_iter()
                .map(|mistake| mistake.into_finding(RULE.name)),
        )
        .map(Lint::from)
        .collect()
}

/// Those of form, and the names of rules and releases that do not exist.
pub(crate) fn mistakes_in(settings: &Settings) -> Vec<SettingMistake> {
    let rules = settings.rule_names().filter_map(|stated| {
        let (message, help) = super::named(&stated.text).err()?;
        Some(SettingMistake { place: stated.place.clone()?, message, help: Some(help) })
    });
    let mistake = |stated: &Stated, message: Option<String>| {
        Some(SettingMistake::new(stated.place.clone()?, message?))
    };
    let release = settings
        .pulumi
        .iter()
        .filter_map(|stated| mistake(stated, Release::parse(&stated.text).err()));
    let patterns = settings.exclude.iter().flatten();
    let patterns = patterns.filter_map(|stated| mistake(stated, check_pattern(&stated.text).err()));
    settings.mistakes.iter().cloned().chain(rules).chain(release).chain(patterns).collect()
}
