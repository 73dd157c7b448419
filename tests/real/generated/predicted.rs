//! Matches a real failure of Pulumi with the failures that `pyamlfix values` has predicted.

use crate::support::Run;
use serde_json::Value as Json;

/// Pulumi's words for a failure, and ours for the same one.
const WORDINGS: [(&str, &str); 6] = [
    ("integer is not assignable from", "its index must be a whole number"),
    ("List<any> is not assignable from", "has no item"),
    ("argument to fn::toBase64", "`fn::toBase64` fails"),
    ("argument to fn::fromBase64", "`fn::fromBase64` fails"),
    ("argument to fn::join", "`fn::join` fails"),
    ("Must be a string, not", "`fn::split` fails"),
];

/// Whether Pulumi has failed for one of the predicted reasons. It reports only some of its errors
/// in one run, so the other predictions need not have come true.
pub fn is_predicted(run: &Run, failures: &Json) -> bool {
    let (real, failures) = (run.all(), failures.to_string());
    let mut refused_inputs =
        real.split("is not assignable from {").skip(1).filter_map(|rest| rest.split(':').next());
    WORDINGS.iter().any(|(theirs, ours)| real.contains(theirs) && failures.contains(ours))
        || refused_inputs.any(|input| failures.contains(&format!("type check refuses `{input}")))
}

#[test]
fn a_predicted_failure_excuses_no_other() {
    let failed =
        |err: &str| Run { code: 1, out: String::new(), err: err.to_owned(), bytes: Vec::new() };
    let failures = serde_json::json!(["Pulumi's type check refuses `count` of resource `r0`"]);
    assert!(is_predicted(&failed("Thing is not assignable from {count: string}"), &failures));
    assert!(!is_predicted(&failed("Thing is not assignable from {flag: string}"), &failures));
    assert!(!is_predicted(&failed("expected argument to fn::toBase64 to be a string"), &failures));
}
