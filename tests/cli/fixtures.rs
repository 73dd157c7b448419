//! Runs pyamlfix on every fixture. `tests/support/fixtures.rs` describes their format, and
//! `tests/real` checks them against real Pulumi.

use crate::support::fixtures::{Fixture, Marker, all, has_at_least, run_each, selected};
use crate::support::{Dir, Run, yaml};
use serde_json::{Value as Json, json};

#[test]
fn every_fixture_has_its_findings_and_values_and_its_fixes_settle_and_load() {
    run_each(&selected(), |fixture| {
        let dir = fixture.dir();
        assert_findings(fixture, &dir);
        assert_values(&dir, fixture.values("values on "));
        if fixture.sections("pulumi fails").next().is_some() {
            assert_ne!(dir.values("dev")["stops"], json!([]));
        }
        assert_fixes(fixture, &dir);
        assert_commands(fixture);
    });
}

#[test]
fn every_rule_has_a_fixture_that_it_reports_and_one_that_it_accepts() {
    let (fixtures, list) = (all(), Dir::new(&[]).run("rule").ok().out);
    let rules = Vec::from_iter(list.lines().filter_map(|line| line.split_whitespace().next()));
    let cases = Vec::from_iter(fixtures.iter().filter_map(|fixture| {
        let (rule, title) = fixture.name.strip_prefix("rules/")?.split_once(".txt: ")?;
        Some((rule, title.split(' ').next()?, fixture))
    }));
    for &(rule, verb, fixture) in &cases {
        let name = &fixture.name;
        assert!(rules.contains(&rule), "{name}: there is no such rule");
        match verb {
            "reports" => assert!(expects_rule(fixture, rule), "{name}: {rule} is not expected"),
            "accepts" => {
                let has_finding = !fixture.markers.is_empty() || expects_rule(fixture, rule);
                assert!(!has_finding, "{name}: a finding is expected");
                assert!(!fixture.files.is_empty(), "{name}: the project is empty");
            }
            _ => panic!("{name}: the title must start with `reports` or `accepts`"),
        }
    }
    for rule in rules {
        for verb in ["reports", "accepts"] {
            let exists = cases.iter().any(|case| (case.0, case.1) == (rule, verb));
            assert!(exists, "tests/fixtures/rules/{rule}.txt needs a case `=== {verb} ...`");
        }
    }
}

/// True if a marker, or the output of a `pyamlfix` section, expects a finding of `rule`.
fn expects_rule(fixture: &Fixture, rule: &str) -> bool {
    let assertions = fixture.sections("pyamlfix").flat_map(|(_, body)| body.lines());
    let printed = assertions.filter_map(|line| line.strip_prefix("says "));
    let marked = fixture.markers.iter().map(|marker| marker.heading.as_str());
    marked.chain(printed).any(|text| text.contains(&format!("[{rule}]")))
}

fn assert_fixes(fixture: &Fixture, dir: &Dir) {
    let is_unreadable = expects_rule(fixture, "invalid-file");
    for (flag, heading) in [("", "after fix"), ("--unsafe-fixes", "after unsafe fix")] {
        let run = dir.run(&format!("fix {flag}"));
        if is_unreadable {
            run.exits(2);
        } else {
            assert!(run.code < 2, "{}", run.all());
            dir.run(&format!("fix --diff {flag}")).never_says("@@").never_says("invalid-file");
        }
        assert_values(dir, fixture.values(&format!("{heading} on ")));
        for (file, expected) in fixture.texts(&format!("{heading} in ")) {
            assert_eq!(dir.read(file), expected, "{heading} in {file}");
        }
    }
}

fn assert_commands(fixture: &Fixture) {
    let dir = std::cell::LazyCell::new(|| fixture.dir());
    for (arguments, assertions) in fixture.sections("pyamlfix") {
        assertions.lines().fold(dir.run(arguments), assert_line);
    }
}

/// Checks one line of a `pyamlfix` section, such as `exits 1`.
fn assert_line(run: Run, line: &str) -> Run {
    if let Some(code) = line.strip_prefix("exits ") {
        run.exits(code.parse().unwrap())
    } else if let Some(text) = line.strip_prefix("says ") {
        run.says(text)
    } else if let Some(text) = line.strip_prefix("never says ") {
        run.never_says(text)
    } else if let Some((path, value)) = line.strip_prefix("at ").and_then(|it| it.split_once(": "))
    {
        let pointer = format!("/{}", path.replace('.', "/"));
        assert_eq!(run.yaml().pointer(&pointer), Some(&yaml(value)), "at {path}");
        run
    } else {
        assert_eq!(line, "prints nothing", "unknown assertion");
        assert_eq!(run.out, "");
        run
    }
}

fn matches_marker(finding: &Json, marker: &Marker) -> bool {
    let heading =
        format!("{}[{}]", finding["severity"].as_str().unwrap(), finding["rule"].as_str().unwrap());
    let says = |field: &Json| field.as_str().is_some_and(|text| text.contains(&marker.says));
    let is_at =
        |(file, line): &(String, usize)| finding["file"] == *file && finding["line"] == *line;
    marker.place.as_ref().is_none_or(is_at)
        && heading == marker.heading
        && finding.as_object().unwrap().values().any(says)
}

/// Fails unless the findings of `check` and the markers match one to one.
fn assert_findings(fixture: &Fixture, dir: &Dir) {
    let report = dir.run("check --output-format json").json();
    let mut extra: Vec<&Json> = report["findings"].as_array().unwrap().iter().collect();
    let mut missing = Vec::new();
    for marker in &fixture.markers {
        match extra.iter().position(|finding| matches_marker(finding, marker)) {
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
        let has_no_other_failure = expected.get("stops").is_some() || values["stops"] == json!([]);
        assert!(
            has_at_least(&values, &expected) && has_no_other_failure,
            "{values}\nlacks {expected}"
        );
    }
}
