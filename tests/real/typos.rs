//! Makes one typo at a time in a project that works, and asks Pulumi what becomes of it.
//! Wherever Pulumi then fails or deploys something else, `check --strict` must have failed.
//!
//! In the project, `# own name` marks a name that the user chooses, so no other spelling of it is
//! tried. `# keeps its value` marks a line whose value may be empty in a valid program. The
//! provider's schema is saved.
//!
//! The last test needs no Pulumi. It misspells the providers' properties in the public corpus.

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

const MISSPELLINGS: [&str; 7] =
    ["swap", "drop", "double", "neighbouring key", "case", "separator", "plural"];

/// Misspells a camelCase name. Most kinds of misspelling do so at the letter `at`.
fn misspell(name: &str, kind: &str, at: usize) -> String {
    let (start, letter, rest) = (&name[..at], &name[at..=at], &name[at + 1..]);
    let is_capital = letter != letter.to_lowercase();
    match kind {
        "swap" => swapped(name, at.min(name.len() - 2)),
        "drop" => format!("{start}{rest}"),
        "double" => format!("{start}{letter}{letter}{rest}"),
        "neighbouring key" => {
            // The key to the right, or to the left at the end of a row.
            let keys = "qwertyuiopo asdfghjklk zxcvbnmn 12345678909";
            let next = &keys[keys.find(&letter.to_lowercase()).unwrap() + 1..][..1];
            format!("{start}{}{rest}", if is_capital { next.to_uppercase() } else { next.into() })
        }
        "case" if is_capital => format!("{start}{}{rest}", letter.to_lowercase()),
        "case" => format!("{start}{}{rest}", letter.to_uppercase()),
        "separator" => {
            let separator = |it: char| it.is_uppercase().then_some(['_', '-'][at % 2]);
            name.chars().flat_map(|it| separator(it).into_iter().chain(it.to_lowercase())).collect()
        }
        _ => {
            let endings = [
                ("ies", "y"),
                ("sses", "ss"),
                ("ss", "sses"),
                ("s", ""),
                ("ey", "eys"),
                ("y", "ies"),
            ];
            let changed = |(old, new)| Some(format!("{}{new}", name.strip_suffix(old)?));
            endings.into_iter().find_map(changed).unwrap_or(format!("{name}s"))
        }
    }
}

/// The index and the key of each line at any depth below `properties:` or `arguments:`.
fn input_keys(program: &str) -> Vec<(usize, &str)> {
    let (mut keys, mut block_indent) = (Vec::new(), None);
    for (index, line) in program.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        block_indent = block_indent.filter(|outer| indent(line) > *outer);
        if block_indent.is_none() {
            block_indent =
                ["properties:", "arguments:"].contains(&line.trim()).then(|| indent(line));
        } else if let Some((key, _)) = line.trim_start_matches([' ', '-']).split_once(':')
            && key != "fn"
            && key.len() > 1
            && key.chars().all(|letter| letter.is_ascii_alphanumeric())
        {
            keys.push((index, key));
        }
    }
    keys
}

/// Each typo gets its own copy of the program. A second copy has nonsense in its place, which shows
/// whether the key is a provider's property, since a label or a tag may have any name.
#[test]
fn at_least_95_in_100_misspelt_properties_in_the_shared_corpus_are_errors_with_the_right_name() {
    let corpus = Dir::copy_of(&repo("../shared/corpus"));
    let files = corpus.shell("find . -name Pulumi.yaml | sort").out;
    let programs = Vec::from_iter(files.lines().map(|file| corpus.read(file)));
    let mut places = Vec::new();
    for program in &programs {
        places.extend(input_keys(program).into_iter().map(|(line, name)| (program, line, name)));
    }
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[32; 32]);
    places.sort_by_cached_key(|_| random.next_u32());
    let (dir, mut typos) = (Dir::new(&[]), Vec::new());
    for ((program, line, name), kind) in
        places.into_iter().zip(MISSPELLINGS.iter().cycle()).take(490)
    {
        let typo = misspell(name, kind, random.next_u32() as usize % name.len());
        if typo == name {
            continue;
        }
        for (folder, written) in [("typo", typo.as_str()), ("nonsense", "qqqqzzzz")] {
            let mut lines = Vec::from_iter(program.lines().map(str::to_owned));
            lines[line] = lines[line].replacen(name, written, 1);
            dir.write(format!("{folder}{}/Pulumi.yaml", typos.len()), lines.join("\n") + "\n");
        }
        typos.push((line + 1, name, format!("{kind}: {typo} for {name}")));
    }
    let report = dir.run("check --output-format json").json();
    let findings = report["findings"].as_array().unwrap();
    let (mut properties, mut missed) = (0, Vec::new());
    for (index, (line, name, what)) in typos.iter().enumerate() {
        let found_in = |folder: &str| {
            let file = format!("{folder}{index}/Pulumi.yaml");
            findings.iter().find(|it| {
                it["file"] == file && it["line"] == *line && it["rule"] == "unknown-property"
            })
        };
        let is_right = |it: &Json| {
            it["severity"] == "error" && it["help"] == format!("did you mean `{name}`?")
        };
        if found_in("nonsense").is_some() {
            properties += 1;
            missed.extend((!found_in("typo").is_some_and(is_right)).then_some(what));
        }
    }
    println!("{} of {properties} are missed: {missed:#?}", missed.len());
    assert!(properties > 300 && missed.len() * 20 <= properties);
}
