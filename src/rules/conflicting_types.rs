//! A structure in a variable whose part must have two types at once.

use super::{Context, Flag, Rule};

pub(super) const RULE: Rule = Rule {
    name: "conflicting-types",
    summary: "One place in a variable must have two types.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for used in &context.analysis.uses {
        let (Some(one), Some(other)) = (used.target.ty(), used.conflict) else { continue };
        let (one, other) = (one.with_article(), other.with_article());
        let message = format!(
            "`{}` must be {one} for one use of this variable and {other} for another",
            context.key(used)
        );
        let finding =
            context.error(RULE.name, used, message).help("give each use a variable of its own");
        flags.push(context.flag(used, Vec::new(), finding));
    }
}
