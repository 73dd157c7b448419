//! A config value that Pulumi cannot read, or refuses for its declared type.

use super::parts::with_values;
use super::{Context, Lint, Rule};
use crate::deliver::Cause;
use crate::text::on_stacks;

pub(super) const RULE: Rule = Rule {
    name: "refused-value",
    summary: "Pulumi refuses a value for its declared type.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let lints = context.stops(&[Cause::Value, Cause::Unparsable]).into_iter().map(|stopped| {
        let finding = stopped.finding(RULE.name, stopped.stop.reason.clone(), project);
        let finding = finding
            .label(format!("Pulumi stops here{}", on_stacks(&stopped.stacks)))
            .worded_for_secrets();
        let declarations = stopped.stop.key.iter().flat_map(|key| project.declared(key));
        let types = declarations.filter_map(|declaration| {
            Some((
                declaration.file.at(declaration.attribute("type")?.span),
                "declared here".to_owned(),
            ))
        });
        with_values(finding, types).into()
    });
    lints.collect()
}
