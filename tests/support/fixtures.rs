//! Reads the fixtures under `tests/fixtures`: small projects, with what is expected of them.
//!
//! ```text
//! === a quoted version at a label
//! --- Pulumi.yaml
//! outputs:
//!   labels: {version: "${version}"}
//! #^ error[retyped-reference] would send the number 1.3
//! --- Pulumi.dev.yaml
//! config: {version: "1.30"}
//! --- after fix on dev
//! outputs: {labels: {version: "1.30"}}
//! ```
//!
//! A line that starts with `#^` announces a finding on the line above, with a part of its text. A
//! finding that is missing fails the test, and so does one that is not announced. The safe and the
//! unsafe fixes must settle and load. A program with no `name` gets `name: app` and `runtime: yaml`.
//! `PYAMLFIX_FIXTURES=WORD` runs only the fixtures with the word in their names.
//!
//! | Section | Expects |
//! |---|---|
//! | `values on STACK`, `after fix on STACK`, `after unsafe fix on STACK` | `pyamlfix values` shows at least this, and no stop |
//! | `pulumi stops` | `values` shows a stop on `dev`, and real Pulumi fails there with this text |
//! | `pulumi sends` | Real Pulumi deploys `dev`, and sends these resources and no others |
//! | `probe schema` | Nothing. It saves the types of the test provider first |

use super::{Dir, HEAD, probe_schema, repo, yaml};
use serde_json::Value as Json;

/// A finding that a `#^` line announces for the line above it.
#[derive(Debug)]
pub struct Marker {
    pub file: String,
    pub line: u64,
    /// Such as `error[unknown-key]`.
    pub heading: String,
    /// A part of the finding's text.
    pub says: String,
}

#[derive(Default)]
pub struct Fixture {
    pub name: String,
    pub files: Vec<(String, String)>,
    pub markers: Vec<Marker>,
    /// The sections that are no files, by their headings.
    sections: Vec<(String, String)>,
}

pub fn all() -> Vec<Fixture> {
    let folder = std::fs::read_dir(repo("tests/fixtures")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut fixtures = Vec::new();
    for path in paths {
        let text = format!("\n{}", std::fs::read_to_string(&path).unwrap());
        let topic = path.file_name().unwrap().display();
        fixtures.extend(
            text.split("\n=== ").skip(1).map(|case| Fixture::parse(&topic.to_string(), case)),
        );
    }
    let only = std::env::var("PYAMLFIX_FIXTURES").unwrap_or_default();
    fixtures.retain(|fixture| fixture.name.contains(&only));
    assert!(!fixtures.is_empty(), "no fixture has {only:?} in its name");
    fixtures
}

/// Tries every fixture, and fails at the end with the names of those that have failed.
pub fn run_each(fixtures: &[Fixture], test: impl Fn(&Fixture) + Sync) {
    let fails = |fixture: &&Fixture| {
        let has_failed =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(fixture))).is_err();
        if has_failed {
            println!("^^^ in {}", fixture.name);
        }
        has_failed
    };
    let failed: Vec<&str> = std::thread::scope(|scope| {
        let halves = fixtures.chunks(fixtures.len().div_ceil(2));
        let threads: Vec<_> = halves
            .map(|half| scope.spawn(|| half.iter().filter(fails).collect::<Vec<_>>()))
            .collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .map(|fixture| fixture.name.as_str())
            .collect()
    });
    assert!(failed.is_empty(), "{failed:#?}");
}

impl Fixture {
    fn parse(topic: &str, case: &str) -> Self {
        let mut parts = case.trim_end().split("\n--- ");
        let name = format!("{topic}: {}", parts.next().unwrap().lines().next().unwrap());
        let mut fixture = Self { name, ..Self::default() };
        for part in parts {
            let (heading, body) = part.split_once('\n').unwrap_or((part, ""));
            if heading.contains('.') && !heading.contains(' ') {
                fixture.add_file(heading, body);
            } else {
                let known = [
                    "probe schema",
                    "pulumi ",
                    "values on ",
                    "after fix on ",
                    "after unsafe fix on ",
                ];
                assert!(
                    known.iter().any(|start| heading.starts_with(start)),
                    "{}: {heading}",
                    fixture.name
                );
                fixture.sections.push((heading.to_owned(), body.to_owned()));
            }
        }
        fixture
    }

    fn add_file(&mut self, file: &str, body: &str) {
        let needs_head =
            ["Pulumi.yaml", "Pulumi-src.yaml"].contains(&file) && !body.starts_with("name:");
        let mut text = if needs_head { HEAD.to_owned() } else { String::new() };
        for line in body.lines() {
            let Some(marker) = line.strip_prefix("#^ ") else {
                text += &format!("{line}\n");
                continue;
            };
            let (heading, says) = marker.split_once(' ').unwrap_or((marker, ""));
            let line = text.lines().count() as u64;
            self.markers.push(Marker {
                file: file.into(),
                line,
                heading: heading.into(),
                says: says.into(),
            });
        }
        self.files.push((file.to_owned(), text));
    }

    /// A project with no stack file gets an empty one for `dev`, unless it is marked as having none.
    pub fn dir(&self) -> Dir {
        let dir = Dir::new(&[]);
        if !self.name.contains("with no stack file") {
            dir.write("Pulumi.dev.yaml", "");
        }
        self.files.iter().for_each(|(name, text)| dir.write(name, text));
        if self.has("probe schema") {
            dir.run(&format!("schema --from {}", probe_schema())).ok();
        }
        dir
    }

    pub fn has(&self, heading: &str) -> bool {
        self.sections.iter().any(|(own, _)| own == heading)
    }

    /// The sections whose headings start in this way, each with the rest of its heading.
    pub fn sections(&self, start: &str) -> impl Iterator<Item = (&str, &str)> {
        self.sections
            .iter()
            .filter_map(move |(heading, body)| Some((heading.strip_prefix(start)?, body.as_str())))
    }

    /// The values that are expected, by stack.
    pub fn values(&self, start: &str) -> Vec<(&str, Json)> {
        self.sections(start).map(|(stack, body)| (stack, yaml(body))).collect()
    }
}

/// Whether each map of `actual` has at least the entries of `expected`, and all else is equal.
pub fn has_at_least(actual: &Json, expected: &Json) -> bool {
    match expected.as_object() {
        Some(entries) if !entries.is_empty() => {
            entries.iter().all(|(name, part)| has_at_least(&actual[name], part))
        }
        _ => actual == expected,
    }
}
