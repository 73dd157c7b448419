//! Keeps the index in `docs/rules.md` equal to the severities and summaries in the rules' files.

use super::{RULES, Rule};
use std::path::Path;

/// Each folder under `rules`, with its heading in the manual.
const GROUPS: [(&str, &str); 8] = [
    ("changed_values", "A value arrives changed"),
    ("missing_values", "A value is missing or never read"),
    ("secrets", "A secret is exposed or unreadable"),
    ("ignored", "Pulumi ignores or deletes something"),
    ("failures", "Pulumi fails"),
    ("provider_names", "The provider lacks a name or a value"),
    ("bindings", "A placeholder or a binding is wrong"),
    ("maintenance", "pyamlfix needs attention"),
];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Returns the rules of a folder, sorted by name. Panics for a file that is not in the registry.
fn rules_in(folder: &str) -> Vec<&'static Rule> {
    let entries = std::fs::read_dir(repository().join("src/lint/rules").join(folder)).unwrap();
    let stems = entries.map(|entry| entry.unwrap().path().file_stem().unwrap().to_owned());
    let mut names: Vec<_> = stems.map(|stem| stem.to_str().unwrap().replace('_', "-")).collect();
    names.retain(|name| name != "mod");
    names.sort();
    names.iter().map(|name| super::find_rule(name).expect(name)).collect()
}

#[test]
fn each_rule_has_a_file_of_its_name_and_is_registered_once() {
    let files: usize = GROUPS.iter().map(|(folder, _)| rules_in(folder).len()).sum();
    assert_eq!(files, RULES.len());
}

/// `INSTA_UPDATE=always cargo test` rewrites the page, as it does the snapshots.
#[test]
fn the_manual_lists_each_rule_as_its_file_does() {
    let path = repository().join("docs/rules.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let mut expected = page.split("\n## ").next().unwrap().to_owned();
    for (folder, title) in GROUPS {
        expected += &format!("\n## {title}\n");
        for rule in rules_in(folder) {
            let severity = rule.severity.name();
            expected += &format!("\n### {}\n\n{} ({severity})\n", rule.name, rule.summary);
        }
    }
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        std::fs::write(&path, &expected).unwrap();
    } else {
        assert!(page == expected, "docs/rules.md is out of date");
    }
}
