//! Holds `check`, `values` and `fix` to the fixtures. `tests/real` holds the fixtures to Pulumi.

use crate::support::Dir;
use crate::support::fixtures::{Fixture, Marker, all, has_at_least, run_each};
use serde_json::{Value as Json, json};

#[test]
fn every_fixture_has_its_findings_and_values_and_its_fixes_settle_and_load() {
    run_each(&all(), |fixture| {
        let dir = fixture.dir();
        assert_findings(fixture, &dir);
        assert_values(&dir, fixture.values("values on "));
        if fixture.sections("pulumi stops").next().is_some() {
            assert_ne!(dir.values("dev")["stops"], json!([]));
        }
        for (flag, heading) in [("", "after fix on "), ("--unsafe-fixes", "after unsafe fix on ")] {
            assert!(dir.run(&format!("fix {flag}")).code < 2);
            dir.run(&format!("fix --diff {flag}")).never_says("@@").never_says("invalid-file");
            assert_values(&dir, fixture.values(heading));
        }
    });
}

fn is_announced_by(finding: &Json, marker: &Marker) -> bool {
    let heading =
        format!("{}[{}]", finding["severity"].as_str().unwrap(), finding["rule"].as_str().unwrap());
    let says = |field: &Json| field.as_str().is_some_and(|text| text.contains(&marker.says));
    finding["file"] == marker.file
        && finding["line"] == marker.line
        && heading == marker.heading
        && finding.as_object().unwrap().values().any(says)
}

/// A finding that is missing fails the test, and so does one that is not announced.
fn assert_findings(fixture: &Fixture, dir: &Dir) {
    let report = dir.run("check --output-format json").json();
    let mut extra: Vec<&Json> = report["findings"].as_array().unwrap().iter().collect();
    let mut missing = Vec::new();
    for marker in &fixture.markers {
        match extra.iter().position(|finding| is_announced_by(finding, marker)) {
            Some(index) => _ = extra.remove(index),
            None => missing.push(marker),
        }
    }
    assert!(
        missing.is_empty() && extra.is_empty(),
        "missing: {missing:?}\n{}",
        dir.run("check --output-format concise").out
    );
}

fn assert_values(dir: &Dir, expected: Vec<(&str, Json)>) {
    for (stack, expected) in expected {
        let values = dir.values(stack);
        let has_no_other_stop = expected.get("stops").is_some() || values["stops"] == json!([]);
        assert!(
            has_at_least(&values, &expected) && has_no_other_stop,
            "{values}\nlacks {expected}"
        );
    }
}
