//! Adds the errors inside a program's local components to the program's own, since it deploys them.

use super::registry::find_rule;
use super::rules::failures::failing_component;
use super::silence::silence;
use super::{Context, Lint};
use crate::diagnostic::Finding;
use crate::infer::Analysis;
use crate::program::Program;
use crate::text::{Command, Location, help};
use foldhash::HashSet;
use std::path::Path;

/// Runs every rule on one program.
pub(super) type CheckProgram = for<'a> fn(&Context<'_, 'a>) -> Vec<Lint<'a>>;

/// Returns the errors that each component of `program` has whatever its inputs are, and those
/// that keep its plugin from loading. They have no fixes, since a plugin is a project of its own.
pub(super) fn find(program: &Program<'_>, check: CheckProgram) -> Vec<Finding> {
    let components = program.used_components();
    let names: HashSet<&str> = components.iter().map(|it| it.project.files.plugin_name()).collect();
    let plugins = program.project.files.plugins.iter().map(|plugin| &plugin.files);
    let in_plugins = plugins
        .filter(|files| names.contains(files.plugin_name()))
        .flat_map(|files| errors_of(&Program::untyped(files), check));
    in_plugins.chain(components.iter().flat_map(|it| errors_of(it, check))).collect()
}

fn errors_of<'a>(component: &'a Program<'a>, check: CheckProgram) -> Vec<Finding> {
    let analysis = Analysis::for_named_or_all_stacks(component, None);
    let mut lints = silence(&component.project, check(&Context::new(&analysis)));
    // The caller reports a nested component's failures, with the values that it really gets.
    lints.retain(|it| it.finding.is_error() && it.finding.rule != failing_component::RULE.name);
    let mut excerpts = None;
    let to_finding = |Lint { mut finding, proposals, .. }: Lint<'a>| {
        let summary = find_rule(finding.rule).map_or("", |rule| rule.summary);
        excerpts.get_or_insert_with(|| component.excerpts()).redact(&mut finding, summary);
        if !proposals.is_empty() {
            finding.help = Some(help![Command::CHECK, " says how to fix it in the plugin"]);
        }
        let folder = component.project.program.source.path.parent().map(Path::to_owned);
        Finding { is_from_component: true, folder, ..finding }
    };
    lints.into_iter().map(to_finding).collect()
}

/// Adds `errors` to a caller's lints, in place of those that report the same mistakes at the caller.
pub(super) fn add_to<'a>(mut lints: Vec<Lint<'a>>, errors: &[Finding]) -> Vec<Lint<'a>> {
    let places: HashSet<&Location> = errors.iter().map(|error| &error.place).collect();
    lints.retain(|Lint { finding, .. }| {
        finding.rule != failing_component::RULE.name
            || !finding.related.iter().any(|(place, _)| places.contains(place))
    });
    lints.extend(errors.iter().cloned().map(Lint::from));
    lints
}
