//! A variable that has the name of a config key, which wins over it.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;
use crate::text::shorten;
use crate::yaml::Node;

pub(super) const RULE: Rule = Rule {
    name: "shadowed-variable",
    summary: "A config key hides a variable of the same name.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let project = context.project;
    let variables = project.section("variables").into_iter().flat_map(Node::entries);
    for (name, entry) in variables.filter(|(name, _)| context.analysis.is_config(name)) {
        let message = format!(
            "`${{{}}}` reads the config key of that name, and not this variable",
            shorten(name)
        );
        let finding = Finding::warning(RULE.name, project.program.at(entry.key.span), message);
        flags.push(
            Finding { key: Some(name.to_owned()), ..finding.help("rename the variable") }.into(),
        );
    }
}
