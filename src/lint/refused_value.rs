//! A config value that Pulumi cannot read, or refuses for its declared type.

use super::parts::with_values;
use super::{Context, Lint, Rule};
use crate::eval::FailureCause;
use crate::text::on_stacks;

pub(super) const RULE: Rule = Rule {
    name: "refused-value",
    summary: "Pulumi refuses a value for its declared type.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let lints = context.failures(&[FailureCause::Value, FailureCause::Unparsable]).into_iter().map(
        |reported| {
            let finding = reported.finding(RULE.name, reported.failure.message.clone(), project);
            let finding = finding
                .label(format!("Pulumi stops here{}", on_stacks(&reported.stacks)))
                .worded_for_secrets();
            let declarations = reported.failure.key.iter().flat_map(|key| project.declared(key));
            let types = declarations.filter_map(|declaration| {
                Some((
                    declaration.file.at(declaration.attribute("type")?.span),
                    "declared here".to_owned(),
                ))
            });
            with_values(finding, types).into()
        },
    );
    lints.collect()
}
