//! A mistake in the `pyamlfix:` block.

use super::{Context, Lint, Rule};
use crate::config::{Release, Settings, check_pattern};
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
        .chain(mistakes_in(&project.settings).into_iter().map(finding))
        .map(Lint::from)
        .collect()
}

/// Those of form, and the names of rules and releases that do not exist.
pub(crate) fn mistakes_in(settings: &Settings) -> Vec<(Location, String)> {
    let rules = settings
        .rule_names()
        .filter_map(|stated| Some((stated.place.clone()?, super::named(&stated.text).err()?)));
    let release = settings
        .pulumi
        .iter()
        .filter_map(|stated| Some((stated.place.clone()?, Release::parse(&stated.text).err()?)));
    let patterns = settings.exclude.iter().flatten();
    let patterns = patterns
        .filter_map(|stated| Some((stated.place.clone()?, check_pattern(&stated.text).err()?)));
    settings.mistakes.iter().cloned().chain(rules).chain(release).chain(patterns).collect()
}
