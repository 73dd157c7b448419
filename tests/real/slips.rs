//! Makes one slip at a time in a project that works, and asks Pulumi what becomes of it.
//! Wherever Pulumi then stops or deploys something else, `check --strict` must have failed.
//!
//! In the project, `# own name` marks a name that the user chooses, so no other spelling of it is tried.
//! `# keeps its value` marks a line whose value may be empty in a valid program. The provider's schema is saved.

use crate::pulumi::Pulumi;
use crate::support::{Dir, probe_schema, repo};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value as Json, json};

const FILES: [&str; 2] = ["Pulumi.yaml", "Pulumi.dev.yaml"];

/// `PYAMLFIX_SLIPS` sets another count, and a large one makes them all.
const USUAL_COUNT: usize = 120;

struct Slip {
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

/// Each slip in the first line of a block, or in the whole of it, with the lines that it leaves.
fn slips_in(block: &[&str]) -> Vec<(&'static str, Vec<String>)> {
    let (line, rest) = (block[0], &block[1..]);
    let with_first = |first: String| {
        [first].into_iter().chain(rest.iter().map(|line| line.to_string())).collect()
    };
    let mut slips: Vec<(&str, Vec<String>)> = Vec::new();
    if let Some(reference) = line.find("${") {
        slips.push(("a letter in a reference", with_first(swapped(line, reference + 3))));
    }
    if let Some(end) = line.find('}').filter(|end| line[..*end].contains('.')) {
        slips.push(("a letter in an output", with_first(swapped(line, end - 2))));
    }
    if let Some(end) = line.find(" # a provider's name") {
        slips.push(("a letter in a value", with_first(swapped(line, end - 2))));
    }
    if line.contains("# required") {
        slips.push(("a lost line", Vec::new()));
    }
    let start = indent(line);
    slips.push(("more indent", block.iter().map(|line| format!("  {line}")).collect()));
    if start > 0 {
        slips.push(("less indent", block.iter().map(|line| line[2..].to_owned()).collect()));
        slips.push(("less indent on one line", with_first(line[2..].to_owned())));
    }
    let colon = line.find(": ").or(line.strip_suffix(':').map(str::len));
    let Some(colon) = colon.filter(|_| !line.ends_with("# own name")) else { return slips };
    let last_word = line[..colon].rfind(':').map_or(start, |separator| separator + 1);
    slips.push(("swapped letters", with_first(swapped(line, colon - 3))));
    slips.push(("a lost letter", with_first(format!("{}{}", &line[..colon - 1], &line[colon..]))));
    let capital = line[last_word..=last_word].to_uppercase();
    slips.push((
        "a capital",
        with_first(format!("{}{capital}{}", &line[..last_word], &line[last_word + 1..])),
    ));
    if !line.ends_with("keeps its value") {
        slips.push(("an empty value", vec![line[..=colon].to_owned()]));
    }
    if let Some(item) = rest.first().and_then(|first| first.trim().strip_prefix("- ")) {
        slips.push(("a scalar for a list", vec![format!("{} {item}", &line[..=colon])]));
    }
    slips
}

fn all_slips() -> Vec<Slip> {
    let mut slips = Vec::new();
    for file in FILES {
        let original = std::fs::read_to_string(repo("tests/data/slips").join(file)).unwrap();
        let lines: Vec<&str> = original.lines().collect();
        for (first, line) in lines.iter().enumerate() {
            let end = first
                + 1
                + lines[first + 1..].iter().take_while(|next| indent(next) > indent(line)).count();
            for (kind, block) in slips_in(&lines[first..end]) {
                let block: Vec<&str> = block.iter().map(String::as_str).collect();
                let text = [&lines[..first], &block, &lines[end..]].concat().join("\n") + "\n";
                if text != original && slips.iter().all(|other: &Slip| other.text != text) {
                    slips.push(Slip {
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
    slips
}

fn seeded_choice(mut slips: Vec<Slip>) -> Vec<Slip> {
    let count = std::env::var("PYAMLFIX_SLIPS").map_or(USUAL_COUNT, |count| count.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[20; 32]);
    slips.sort_by_cached_key(|_| random.next_u32());
    slips.truncate(count);
    slips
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

/// The stack is created before the slip is made, as it is in life.
fn project_with(slip: Option<&Slip>) -> Pulumi {
    let pulumi = Pulumi::new("current", Dir::copy_of(&repo("tests/data/slips")));
    pulumi.dir.run(&format!("schema --from {}", probe_schema())).ok();
    if let Some(slip) = slip {
        let original = std::fs::read_to_string(repo("tests/data/slips").join(slip.file)).unwrap();
        pulumi.dir.edit(slip.file, &original, &slip.text);
    }
    pulumi
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Harmless,
    Foretold,
    Missed,
}

fn outcome(slip: &Slip, meant: &Json) -> Outcome {
    let pulumi = project_with(Some(slip));
    let check = pulumi.dir.run("check --strict");
    assert!(check.code <= 2 && !check.all().contains("panicked"), "{}", check.all());
    if deployment(&pulumi) == *meant {
        Outcome::Harmless
    } else if check.code == 0 {
        Outcome::Missed
    } else {
        Outcome::Foretold
    }
}

#[test]
fn check_foretells_each_slip_that_changes_the_deployment() {
    let clean = project_with(None);
    clean.dir.run("check --strict").ok();
    let meant = deployment(&clean);
    assert!(!meant.is_null() && meant == deployment(&project_with(None)), "{meant}");
    let slips = seeded_choice(all_slips());
    let outcomes: Vec<Outcome> = std::thread::scope(|scope| {
        let halves = slips.chunks(slips.len().div_ceil(2));
        let threads: Vec<_> = halves
            .map(|half| {
                scope.spawn(|| half.iter().map(|slip| outcome(slip, &meant)).collect::<Vec<_>>())
            })
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let with = |wanted: Outcome| -> Vec<&str> {
        let matching = slips.iter().zip(&outcomes).filter(|(_, outcome)| **outcome == wanted);
        matching.map(|(slip, _)| slip.what.as_str()).collect()
    };
    println!(
        "{} slips were foretold, and these did no harm: {:#?}",
        with(Outcome::Foretold).len(),
        with(Outcome::Harmless)
    );
    assert!(with(Outcome::Missed).is_empty(), "{:#?}", with(Outcome::Missed));
    assert!(with(Outcome::Foretold).len() * 2 > slips.len());
}
