//! Reads the fixtures under `tests/fixtures`: small projects, each with its expected results.
//!
//! ```text
//! === a quoted version at a label
//! --- Pulumi.yaml
//! outputs:
//!   labels: {version: "${version}"}
//! #^ error[retyped-reference] 1.3
//! --- Pulumi.dev.yaml
//! config: {version: "1.30"}
//! --- after fix on dev
//! outputs: {labels: {version: "1.30"}}
//! --- pyamlfix render
//! exits 0
//! at outputs.labels: {version: "1.30"}
//! ```
//!
//! A `#^` marker expects a finding of `check` on the line above. Any text after the rule must occur
//! in the finding; quote a name or a value there, not prose. A missing finding fails the test, and
//! so does a finding without a marker. Every fixture is also fixed, first safely and then with
//! `--unsafe-fixes`; each time the result must load, and a second run must change nothing.
//!
//! A program that does not start with `name:` gets `name: app` and `runtime: yaml`.
//! `PYAMLFIX_FIXTURES=WORD` runs only the fixtures with WORD in their path or title.
//!
//! | Section | Meaning |
//! |---|---|
//! | `values on STACK`, `after fix on STACK`, `after unsafe fix on STACK` | `pyamlfix values` shows at least these values, and no failure |
//! | `after fix in FILE`, `after unsafe fix in FILE` | The file has exactly this text. The body `unchanged` means its original text |
//! | `pyamlfix ARGUMENTS` | Runs the command. These sections run in order, on one fresh copy of the project |
//! | `pulumi fails` | `values` shows a failure on `dev`, and real Pulumi fails there with this text |
//! | `pulumi sends` | Real Pulumi deploys `dev`, and sends these resources and no others |
//! | `pulumi on PAIR fails`, `pulumi on PAIR sends` | The same, but only on the pair `current` or `newest` |
//! | `probe schema` | Saves the types of the test provider first |
//! | `setup` | Runs this shell script first. A marker in it expects a finding in any file |
//!
//! Each line of a `pyamlfix` section is one assertion:
//!
//! | Line | Asserts |
//! |---|---|
//! | `exits CODE` | The exit code |
//! | `says TEXT`, `never says TEXT` | Whether stdout or stderr contains the text |
//! | `prints nothing` | Stdout is empty |
//! | `at a.b.0: YAML` | Stdout is YAML or JSON, and has exactly this value at the path |
//!
//! Every rule has a file `rules/RULE.txt`. A title there starts with `reports` if the case has a
//! finding of that rule, or with `accepts` if the case is a valid near miss with no finding at all.

use super::{Dir, HEAD, probe_schema, repo, yaml};
use serde_json::Value as Json;
use std::path::{Path, PathBuf};

/// How the heading of a section starts, unless the section is a file.
const SECTIONS: [&str; 9] = [
    "values on ",
    "after fix on ",
    "after unsafe fix on ",
    "after fix in ",
    "after unsafe fix in ",
    "pyamlfix",
    "pulumi ",
    "probe schema",
    "setup",
];

/// A finding that a `#^` line expects.
#[derive(Debug)]
pub struct Marker {
    /// The file and the line number, or `None` for a marker in `setup`.
    pub place: Option<(String, usize)>,
    /// Such as `error[unknown-key]`.
    pub heading: String,
    /// A part of the finding's text.
    pub says: String,
}

impl Marker {
    fn parse(line: &str, place: Option<(String, usize)>) -> Option<Self> {
        let marker = line.strip_prefix("#^ ")?;
        let (heading, says) = marker.split_once(' ').unwrap_or((marker, ""));
        Some(Self { place, heading: heading.into(), says: says.into() })
    }
}

#[derive(Default)]
pub struct Fixture {
    /// The path under `tests/fixtures` and the title, as in `rules/unread-key.txt: reports a typo`.
    pub name: String,
    pub files: Vec<(String, String)>,
    pub markers: Vec<Marker>,
    /// The heading and body of each section that is not a file.
    sections: Vec<(String, String)>,
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

pub fn all() -> Vec<Fixture> {
    let root = repo("tests/fixtures");
    let mut paths = files_under(&root);
    paths.sort();
    let mut fixtures = Vec::new();
    for path in paths {
        let text = format!("\n{}", std::fs::read_to_string(&path).unwrap());
        let topic = path.strip_prefix(&root).unwrap().display().to_string();
        fixtures.extend(text.split("\n=== ").skip(1).map(|case| Fixture::parse(&topic, case)));
    }
    fixtures
}

/// Returns the fixtures that `PYAMLFIX_FIXTURES` selects, or all of them if it is not set.
pub fn selected() -> Vec<Fixture> {
    let mut fixtures = all();
    let only = std::env::var("PYAMLFIX_FIXTURES").unwrap_or_default();
    fixtures.retain(|fixture| fixture.name.contains(&only));
    assert!(!fixtures.is_empty(), "no fixture has {only:?} in its name");
    fixtures
}

/// Runs `test` on every fixture, and then fails with the names of all that failed.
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
        let halves = fixtures.chunks(fixtures.len().div_ceil(2).max(1));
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
                let is_known = SECTIONS.iter().any(|start| heading.starts_with(start));
                assert!(is_known, "{}: {heading}", fixture.name);
                if heading == "setup" {
                    fixture.markers.extend(body.lines().filter_map(|it| Marker::parse(it, None)));
                }
                fixture.sections.push((heading.to_owned(), body.to_owned()));
            }
        }
        fixture
    }

    fn add_file(&mut self, file: &str, body: &str) {
        let mut text = implied_head(file, body).to_owned();
        for line in body.lines() {
            match Marker::parse(line, Some((file.to_owned(), text.lines().count()))) {
                Some(marker) => self.markers.push(marker),
                None => text += &format!("{line}\n"),
            }
        }
        self.files.push((file.to_owned(), text));
    }

    /// Writes the project to a scratch folder. `Pulumi.dev.yaml` is empty by default, and is left
    /// out if the title contains "with no stack file".
    pub fn dir(&self) -> Dir {
        let dir = Dir::new(&[]);
        if !self.name.contains("with no stack file") {
            dir.write("Pulumi.dev.yaml", "");
        }
        self.files.iter().for_each(|(name, text)| dir.write(name, text));
        if self.has("probe schema") {
            dir.run(&format!("schema --from {}", probe_schema())).ok();
        }
        for (_, script) in self.sections("setup") {
            dir.shell(&format!("set -e\n{script}")).ok();
        }
        dir
    }

    pub fn has(&self, heading: &str) -> bool {
        self.sections.iter().any(|(own, _)| own == heading)
    }

    /// Returns the rest of the heading, and the body, of each section that starts with `start`.
    pub fn sections(&self, start: &str) -> impl Iterator<Item = (&str, &str)> {
        self.sections
            .iter()
            .filter_map(move |(heading, body)| Some((heading.strip_prefix(start)?, body.as_str())))
    }

    /// Returns each stack with its expected values, from the sections that start with `start`.
    pub fn values(&self, start: &str) -> Vec<(&str, Json)> {
        self.sections(start).map(|(stack, body)| (stack, yaml(body))).collect()
    }

    /// Returns each file with its expected text, from the sections that start with `start`.
    pub fn texts(&self, start: &str) -> Vec<(&str, String)> {
        let text = |file: &str, body: &str| match body {
            "unchanged" => self.files.iter().find(|(name, _)| name == file).unwrap().1.clone(),
            _ => format!("{}{body}\n", implied_head(file, body)),
        };
        self.sections(start).map(|(file, body)| (file, text(file, body))).collect()
    }
}

/// Returns the `name` and `runtime` lines that a fixture may leave out of a program.
fn implied_head(file: &str, body: &str) -> &'static str {
    let is_program = ["Pulumi.yaml", "Pulumi-src.yaml"].contains(&file);
    if is_program && !body.starts_with("name:") { HEAD } else { "" }
}

/// True if `actual` equals `expected`, except that the maps of `actual` may have more entries.
pub fn has_at_least(actual: &Json, expected: &Json) -> bool {
    match expected.as_object() {
        Some(entries) if !entries.is_empty() => {
            entries.iter().all(|(name, part)| has_at_least(&actual[name], part))
        }
        _ => actual == expected,
    }
}
