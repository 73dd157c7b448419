//! Output formats. Each is a pure function that returns text. Styled text contains ANSI codes.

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

pub(crate) use diff::{promotion_json, promotion_text};
pub(crate) use drift::{drift_json, drift_text};
pub(crate) use explain::{explain_json, explain_table};
pub(crate) use fixes::{Changes, after_fixes, applied, diff};
pub(crate) use full::full;
pub(crate) use hover::{Markup, hover_text};
pub(crate) use init::next_steps;
pub(crate) use json::{json, pretty, projects_json};
pub(crate) use one_line::{concise, github};
pub(crate) use paths::Paths;
pub(crate) use rules::{rule_list, rule_page};
pub(crate) use sarif::sarif;
pub(crate) use snapshots::snapshot_failure;
pub(crate) use summary::{MOST_IN_FULL, not_checked, summary};
pub(crate) use values::{values_json, values_yaml, values_yaml_of_many};
