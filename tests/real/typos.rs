//! Makes one typo at a time in a project that works, and asks Pulumi what becomes of it.
//! Wherever Pulumi then fails or deploys something else, `check --strict` must have failed.
//!
//! In the project, `# own name` marks a name that the user chooses, so no other spelling of it is
//! tried. `# keeps its value` marks a line whose value may be empty in a valid program. The
//! provider's schema is saved.

use crate::pulumi::Pulumi;
use crate::support::{Dir, probe_schema, repo};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value as Json, json};

const FILES: [&str; 2] = ["Pulumi.yaml", "Pulumi.dev.yaml"];

/// `PYAMLFIX_TYPOS` sets another count, and a large one makes them all.
const USUAL_COUNT: usize = 120;

struct Typo {
    file: &'static str,
    what: String,
    text: String,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The text with two neighbouring letters swapped, from this offset on.
fn swapped(line: &str, at: usize) -> String {
    let mut bytes = line.as_bytes().to_vec();
    bytes.swap(at, at + 1);
    String::from_utf8(bytes).unwrap()
}

/// Each typo in the first line of a block, or in the whole of it, with the lines that it leaves.
fn typos_in(block: &[&str]) -> Vec<(&'static str, Vec<String>)> {
    let (line, rest) = (block[0], &block[1..]);
    let with_first = |first: String| {
        [first].into_iter().chain(rest.iter().map(|line| line.to_string())).collect()
    };
    let mut typos: Vec<(&str, Vec<String>)> = Vec::new();
    if let Some(reference) = line.find("${") {
        typos.push(("a letter in a reference", with_first(swapped(line, reference + 3))));
    }
    if let Some(end) = line.find('}').filter(|end| line[..*end].contains('.')) {
        typos.push(("a letter in an output", with_first(swapped(line, end - 2))));
    }
    if let Some(end) = line.find(" # a provider's name") {
        typos.push(("a letter in a value", with_first(swapped(line, end - 2))));
    }
    if line.contains("# required") {
        typos.push(("a lost line", Vec::new()));
    }
    let start = indent(line);
    typos.push(("more indent", block.iter().map(|line| format!("  {line}")).collect()));
    if start > 0 {
        typos.push(("less indent", block.iter().map(|line| line[2..].to_owned()).collect()));
        typos.push(("less indent on one line", with_first(line[2..].to_owned())));
    }
    let colon = line.find(": ").or(line.strip_suffix(':').map(str::len));
    let Some(colon) = colon.filter(|_| !line.ends_with("# own name")) else { return typos };
    let last_word = line[..colon].rfind(':').map_or(start, |separator| separator + 1);
    typos.push(("swapped letters", with_first(swapped(line, colon - 3))));
    typos.push(("a lost letter", with_first(format!("{}{}", &line[..colon - 1], &line[colon..]))));
    let capital = line[last_word..=last_word].to_uppercase();
    typos.push((
        "a capital",
        with_first(format!("{}{capital}{}", &line[..last_word], &line[last_word + 1..])),
    ));
    if !line.ends_with("keeps its value") {
        typos.push(("an empty value", vec![line[..=colon].to_owned()]));
    }
    if let Some(item) = rest.first().and_then(|first| first.trim().strip_prefix("- ")) {
        typos.push(("a scalar for a list", vec![format!("{} {item}", &line[..=colon])]));
    }
    typos
}

fn all_typos() -> Vec<Typo> {
    let mut typos = Vec::new();
    for file in FILES {
        let original = std::fs::read_to_string(repo("tests/data/slips").join(file)).unwrap();
        let lines: Vec<&str> = original.lines().collect();
        for (first, line) in lines.iter().enumerate() {
            let end = first
                + 1
                + lines[first + 1..].iter().take_while(|next| indent(next) > indent(line)).count();
            for (kind, block) in typos_in(&lines[first..end]) {
                let block: Vec<&str> = block.iter().map(String::as_str).collect();
                let text = [&lines[..first], &block, &lines[end..]].concat().join("\n") + "\n";
                if text != original && typos.iter().all(|other: &Typo| other.text != text) {
                    typos.push(Typo {
                        file,
                        what: format!(
                            "{file}:{}: {kind}: {}",
                            first + 1,
                            block.first().unwrap_or(line)
                        ),
                        text,
                    });
                }
            }
        }
    }
    typos
}

fn seeded_choice(mut typos: Vec<Typo>) -> Vec<Typo> {
    let count = std::env::var("PYAMLFIX_TYPOS").map_or(USUAL_COUNT, |count| count.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[20; 32]);
    typos.sort_by_cached_key(|_| random.next_u32());
    typos.truncate(count);
    typos
}

/// All that a deployment sends and records, or null if it fails.
fn deployment(pulumi: &Pulumi) -> Json {
    if pulumi.run("up --yes --skip-preview -s dev").code != 0 {
        return Json::Null;
    }
    let state: Json = serde_json::from_str(&pulumi.state_file("dev")).unwrap();
    let kept = [
        "urn",
        "protect",
        "retainOnDelete",
        "ignoreChanges",
        "customTimeouts",
        "dependencies",
        "additionalSecretOutputs",
    ];
    let resources = &state["checkpoint"]["latest"]["resources"];
    let mut recorded: Vec<String> = resources
        .as_array()
        .into_iter()
        .flatten()
        .map(|resource| {
            let provider = resource["provider"]
                .as_str()
                .and_then(|provider| Some(provider.rsplit_once("::")?.0));
            json!([kept.map(|field| &resource[field]), provider]).to_string()
        })
        .collect();
    recorded.sort();
    json!([pulumi.received(), pulumi.calls(), resources[0]["outputs"], recorded])
}

/// The stack is created before the typo is made, as it is in life.
fn project_with(typo: Option<&Typo>) -> Pulumi {
    let pulumi = Pulumi::new("current", Dir::copy_of(&repo("tests/data/slips")));
    pulumi.dir.run(&format!("schema --from {}", probe_schema())).ok();
    if let Some(typo) = typo {
        let original = std::fs::read_to_string(repo("tests/data/slips").join(typo.file)).unwrap();
        pulumi.dir.edit(typo.file, &original, &typo.text);
    }
    pulumi
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Harmless,
    Reported,
    Missed,
}

fn outcome(typo: &Typo, intended: &Json) -> Outcome {
    let pulumi = project_with(Some(typo));
    let check = pulumi.dir.run("check --strict");
    assert!(check.code <= 2 && !check.all().contains("panicked"), "{}", check.all());
    if deployment(&pulumi) == *intended {
        Outcome::Harmless
    } else if check.code == 0 {
        Outcome::Missed
    } else {
        Outcome::Reported
    }
}

#[test]
fn check_reports_each_typo_that_changes_the_deployment() {
    let clean = project_with(None);
    clean.dir.run("check --strict").ok();
    let intended = deployment(&clean);
    assert!(!intended.is_null() && intended == deployment(&project_with(None)), "{intended}");
    let typos = seeded_choice(all_typos());
    let outcomes: Vec<Outcome> = std::thread::scope(|scope| {
        let halves = typos.chunks(typos.len().div_ceil(2));
        let threads: Vec<_> = halves
            .map(|half| {
                scope.spawn(|| half.iter().map(|typo| outcome(typo, &intended)).collect::<Vec<_>>())
            })
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let with = |expected: Outcome| -> Vec<&str> {
        let matching = typos.iter().zip(&outcomes).filter(|(_, outcome)| **outcome == expected);
        matching.map(|(typo, _)| typo.what.as_str()).collect()
    };
    println!(
        "{} typos were reported, and these changed nothing: {:#?}",
        with(Outcome::Reported).len(),
        with(Outcome::Harmless)
    );
    assert!(with(Outcome::Missed).is_empty(), "{:#?}", with(Outcome::Missed));
    assert!(with(Outcome::Reported).len() * 2 > typos.len());
}
