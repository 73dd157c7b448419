//! Output formats. Each is a pure function that returns text. Styled text contains ANSI codes.

mod changes;
mod diff;
mod drift;
mod explain;
mod fixes;
mod full;
mod hover;
mod init;
mod json;
mod one_line;
mod paths;
mod rules;
mod sarif;
mod snapshots;
mod summary;
mod values;

pub(crate) use changes::project_heading;
pub(crate) use diff::{stack_diff_json, stack_diff_text};
pub(crate) use drift::{drift_json, drift_text};
pub(crate) use explain::{explain_json, explain_table};
pub(crate) use fixes::{FixTotals, applied_fixes, fix_summary, unified_diff};
pub(crate) use full::full;
pub(crate) use hover::{Markup, hover_text};
pub(crate) use init::{next_steps, other_compiler_note};
pub(crate) use json::{json, pretty_json, projects_json};
pub(crate) use one_line::{concise, github};
pub(crate) use paths::Paths;
pub(crate) use rules::{rule_list, rule_page};
pub(crate) use sarif::sarif;
pub(crate) use snapshots::{TestReport, TestedProject};
pub(crate) use summary::{MAX_FULL_FINDINGS, not_checked_summary, skipped_summary, summary};
pub(crate) use values::{projects_values_yaml, values_json, values_yaml};
