//! Detects whether the input comes from Pulumi or Terraform, and passes it to the matching parser.

use super::change::{Drift, sort_replacements_first};
use super::json::{InputError, parse_documents};
use super::{pulumi, terraform};

/// The tool that printed the input. `Terraform` includes OpenTofu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Pulumi,
    Terraform,
}

/// Parses a Pulumi preview or event stream, or a Terraform plan, and returns its changes.
pub(crate) fn read_changes(text: &str) -> Result<(Tool, Vec<Drift>), InputError> {
    let text = text.trim_start_matches('\u{feff}');
    let mut plans = parse_documents::<terraform::TerraformPlan>(text);
    let plan = plans.next().transpose()?;
    let (tool, mut changes) = match plan.filter(terraform::TerraformPlan::is_plan) {
        Some(_) if plans.next().is_some() => {
            return Err(
                "the input has more data after the plan; pass one plan at a time".to_owned()
            );
        }
        Some(plan) => (Tool::Terraform, plan.changes()?),
        None => (Tool::Pulumi, pulumi::read_changes(parse_documents(text))?),
    };
    sort_replacements_first(&mut changes);
    Ok((tool, changes))
}
