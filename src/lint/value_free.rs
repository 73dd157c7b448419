//! Words a finding so that it holds nothing of any value.

use super::named;
use crate::diagnostic::Finding;
use crate::text::{on_stacks, shorten};

/// Its rule says what kind of fault it is.
pub(crate) fn leave_values_out(finding: &mut Finding, why: &str) {
    let summary = named(finding.rule).map_or("", |rule| rule.summary).trim_end_matches('.');
    finding.message = match &finding.key {
        Some(key) => {
            format!("`{}`{}: {}", shorten(key), on_stacks(&finding.stacks), lowercased(summary))
        }
        None => summary.to_owned(),
    };
    finding.label = why.to_owned();
    finding.help = Some(format!("`pyamlfix rule {}` says how to mend it", finding.rule).into());
    if finding.withheld.is_some() {
        finding.withheld =
            Some("the fix is withheld, since it would harm another input".to_owned());
    }
    finding.related.iter_mut().for_each(|(_, label)| label.clear());
}

/// A sentence that goes on after a colon. `Pulumi` keeps its capital.
fn lowercased(sentence: &str) -> String {
    match sentence.split_once(' ') {
        Some((first, rest)) if first != "Pulumi" => format!("{} {rest}", first.to_lowercase()),
        _ => sentence.to_owned(),
    }
}
