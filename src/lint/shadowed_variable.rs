//! A variable that has the name of a config key, which wins over it.

use super::{Context, Lint, Rule};
use crate::diagnostic::Finding;
use crate::program::Target;
use crate::text::shorten;

pub(super) const RULE: Rule = Rule {
    name: "shadowed-variable",
    summary: "A config key hides a variable of the same name.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.program.variables.iter().filter_map(|variable| {
        let name = variable.name.text()?;
        let candidates = context.program.resolve(name);
        context
            .program
            .targets(&candidates)
            .next()
            .filter(|first| matches!(first, Target::Key(_)))?;
        let message = format!(
            "`${{{}}}` reads the config key of that name, and not this variable",
            shorten(name)
        );
        let finding =
            Finding::warning(RULE.name, context.program.place(variable.name.span), message);
        Some(finding.help("rename the variable").key(name).into())
    });
    lints.collect()
}
