//! A program in the project file that Pulumi never runs, because another file comes first.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;

pub(super) const RULE: Rule = Rule {
    name: "hidden-program",
    summary: "Main.yaml hides the program in the project file.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let files = context.project.files;
    let Some(main) = &files.main else { return };
    let sections = ["resources", "variables", "outputs"];
    let Some(hidden) = sections.iter().find_map(|name| files.project.root().field_entry(name))
    else {
        return;
    };
    let name = main.source.name();
    let finding = Finding::error(
        RULE.name,
        files.project.at(hidden.key.span),
        format!("Pulumi runs {name}, and never this program"),
    );
    flags.push(finding.help(format!("move this part into {name}, or delete {name}")).into());
}
