//! A program in the project file that Pulumi never runs: another file comes first, or the
//! language host does not read a file of that name.

use super::{Context, Lint, Rule};
use crate::config::Layout;
use crate::diagnostic::Finding;
use crate::eval::FailureCause;
use crate::program::program_block;

pub(super) const RULE: Rule = Rule {
    name: "hidden-program",
    summary: "Pulumi never runs the program in the project file.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let files = context.project.files;
    // Another compiler may well read the project file.
    let main =
        if Layout::read(&files.project).has_program_file() { files.other_program() } else { None };
    let (Some(main), Some(hidden)) = (main, program_block(files.project.root())) else {
        let failures = context.failures(&[FailureCause::NoProgram]).into_iter();
        return failures
            .map(|reported| {
                reported
                    .finding(RULE.name, reported.failure.message.clone(), context.project)
                    .into()
            })
            .collect();
    };
    let (name, place) = (main.source.name(), files.project.at(hidden.key.span));
    let finding =
        Finding::error(RULE.name, place, format!("Pulumi runs {name}, and never this program"));
    vec![finding.help(format!("move this part into {name}, or delete {name}")).into()]
}
