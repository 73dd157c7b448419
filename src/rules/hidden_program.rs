//! A program in the project file that Pulumi never runs, because another file comes first.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;
use crate::pulumi::program_block;

pub(super) const RULE: Rule = Rule {
    name: "hidden-program",
    summary: "Main.yaml hides the program in the project file.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let files = context.project.files;
    let Some(main) = &files.main else { return };
    let Some(hidden) = program_block(files.project.root()) else { return };
    let name = main.source.name();
    let finding = Finding::error(
        RULE.name,
        files.project.at(hidden.key.span),
        format!("Pulumi runs {name}, and never this program"),
    );
    flags.push(finding.help(format!("move this part into {name}, or delete {name}")).into());
}
