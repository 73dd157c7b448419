//! Sends every recorded spelling through real Pulumi, alone and with pyamlfix.
//!
//! The unit tests compare the model with `tests/data/scalars.tsv`. This compares that with Pulumi.
//! To add a spelling, append its first two columns and run with `PYAMLFIX_RECORD=1`.

use crate::pulumi::{Pulumi, RECORDED_PAIRS, on_each_pair};
use crate::support::{Dir, HEAD, repo, thing};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::{Value as Json, json};

fn table() -> String {
    std::fs::read_to_string(repo("tests/data/scalars.tsv")).unwrap()
}

/// Each row's YAML spelling, and whether it stands at the top or inside an object.
fn rows(table: &str) -> Vec<(String, bool)> {
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        (serde_json::from_str(cells[0]).unwrap(), cells[1] == "top")
    };
    table.lines().skip(1).map(row).collect()
}

fn stack_file(rows: &[(String, bool)]) -> String {
    let entry = |(index, (spelling, top)): (usize, &(String, bool))| match top {
        true => format!("  k{index}: {}\n", spelling.replace('\n', "\n  ")),
        false => format!("  k{index}:\n    k: {}\n", spelling.replace('\n', "\n    ")),
    };
    format!("config:\n{}", rows.iter().enumerate().map(entry).collect::<String>())
}

fn program(rows: &[(String, bool)], item: impl Fn(String) -> String) -> String {
    let key = |(index, (_, top)): (usize, &(String, bool))| {
        format!("k{index}{}", if *top { "" } else { ".k" })
    };
    let items: String =
        rows.iter().enumerate().map(key).map(|key| format!("\n  - {}", item(key))).collect();
    format!("{HEAD}{}", thing(&format!("anything:{items}")))
}

#[test]
fn the_recorded_table_is_what_pulumi_does() {
    let recorded = table();
    let rows = rows(&recorded);
    assert!(rows.iter().filter(|(_, top)| *top).count() >= 300);
    let program = program(&rows, |key| format!("{{whole: '${{{key}}}', text: '=${{{key}}}'}}"));
    let [current, older] = RECORDED_PAIRS.map(|pair| {
        let pulumi = Pulumi::new(
            pair,
            Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", &stack_file(&rows))]),
        );
        pulumi.run("preview").ok();
        pulumi.received()["it"]["anything"].clone()
    });
    let line = |(index, (spelling, top)): (usize, &(String, bool))| {
        let cells = |pair: &Json| {
            format!(
                "{}\t{}",
                pair[index]["whole"],
                json!(pair[index]["text"].as_str().unwrap()[1..])
            )
        };
        format!(
            "{}\t{}\t{}\t{}\n",
            json!(spelling),
            if *top { "top" } else { "nested" },
            cells(&current),
            cells(&older)
        )
    };
    let header = "spelling\tposition\tcurrent\tcurrent_in_text\tolder\tolder_in_text\n";
    let measured: String =
        std::iter::once(header.to_owned()).chain(rows.iter().enumerate().map(line)).collect();
    if std::env::var_os("PYAMLFIX_RECORD").is_some() {
        std::fs::write(repo("tests/data/scalars.tsv"), &measured).unwrap();
    }
    for (measured, recorded) in measured.lines().zip(table().lines()) {
        assert_eq!(measured, recorded);
    }
}

/// A scalar's text according to `yaml-rust2`, which shares no code with our loader.
fn written(spelling: &str) -> Option<String> {
    let text = format!("k: {spelling}\n");
    let mut parser = yaml_rust2::parser::Parser::new_from_str(&text);
    match (0..5).map(|_| parser.next_token().unwrap().0).last()? {
        yaml_rust2::Event::Scalar(..) if spelling.starts_with("!!binary") => None,
        yaml_rust2::Event::Scalar(text, ..) => {
            Some(if spelling.is_empty() { String::new() } else { text })
        }
        _ => None,
    }
}

#[test]
fn every_spelling_arrives_as_written_after_render() {
    let rows: Vec<_> =
        rows(&table()).into_iter().filter(|(spelling, _)| written(spelling).is_some()).collect();
    let program = program(&rows, |key| format!("['$<config:{key}|string>', '=$<config:{key}>']"));
    on_each_pair(
        || Dir::new(&[("Pulumi-src.yaml", &program), ("Pulumi.dev.yaml", &stack_file(&rows))]),
        |pulumi| {
            pulumi.dir.run("render").ok();
            let arrived = pulumi.up("dev");
            for (index, (spelling, _)) in rows.iter().enumerate() {
                let text = written(spelling).unwrap();
                assert_eq!(
                    arrived["anything"][index],
                    json!([text, format!("={text}")]),
                    "{spelling}"
                );
            }
        },
    );
}

#[test]
fn every_spelling_arrives_as_written_after_fix() {
    // Nulls stay empty, a tag overrides quotes, and the CLI drops a leading newline whatever we do.
    let fixable = |(spelling, _): &(String, bool)| {
        written(spelling).is_some_and(|it| !it.starts_with('\n'))
            && !spelling.starts_with('!')
            && !["null", "~", ""].contains(&&*spelling.to_lowercase())
    };
    let rows: Vec<_> = rows(&table()).into_iter().filter(fixable).collect();
    let program =
        program(&rows, |key| format!("{{labels: {{whole: '${{{key}}}'}}, text: '=${{{key}}}'}}"));
    on_each_pair(
        || Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", &stack_file(&rows))]),
        |pulumi| {
            pulumi.dir.run("").ok();
            let arrived = pulumi.up("dev");
            for (index, (spelling, _)) in rows.iter().enumerate() {
                let text = written(spelling).unwrap().to_string();
                // Inner quotes are left to the current host, which takes them off.
                let unquoted = serde_json::from_str::<String>(&text).ok();
                let text = unquoted.filter(|_| pulumi.pair == "current").unwrap_or(text);
                assert_eq!(
                    arrived["anything"][index],
                    json!({"labels": {"whole": text}, "text": format!("={text}")}),
                    "{spelling}"
                );
            }
        },
    );
}

#[test]
fn generated_strings_arrive_exactly() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    // The CLI itself cannot load a value that starts with white space and has several lines.
    let strategy = crate::support::strings::tricky().prop_filter("", |it| {
        !(it.starts_with([' ', '\t', '\n', '\u{2028}']) && it.contains('\n'))
    });
    let strings: Vec<String> =
        (0..300).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();
    let rows: Vec<_> =
        strings.iter().map(|text| (crate::support::strings::quoted(text), true)).collect();
    let program = program(&rows, |key| {
        format!("- $<config:{key}>\n    - '<$<config:{key}>>'\n    - |-\n      ($<config:{key}>)")
    });
    on_each_pair(
        || Dir::new(&[("Pulumi-src.yaml", &program), ("Pulumi.dev.yaml", &stack_file(&rows))]),
        |pulumi| {
            pulumi.dir.run("render").ok();
            let expected: Json = strings
                .iter()
                .map(|text| json!([text, format!("<{text}>"), format!("({text})")]))
                .collect();
            assert_eq!(pulumi.up("dev")["anything"], expected);
        },
    );
}

#[test]
fn the_model_agrees_with_pairs_that_shipped_together() {
    // JSON has no NaN or infinity, and the two sides spell them differently.
    let is_finite = |(spelling, _): &(String, bool)| {
        !["inf", "nan"].iter().any(|it| spelling.to_lowercase().contains(it))
    };
    let rows: Vec<_> = rows(&table()).into_iter().filter(is_finite).collect();
    let program = program(&rows, |key| format!("{{whole: '${{{key}}}', text: '=${{{key}}}'}}"));
    for pair in crate::pulumi::pairs()
        .into_iter()
        .chain(["earliest"])
        .filter(|it| !RECORDED_PAIRS.contains(it))
    {
        let pulumi = Pulumi::new(
            pair,
            Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", &stack_file(&rows))]),
        );
        let (predicted, sent) =
            (pulumi.predicted("dev")["resources"]["it"].clone(), pulumi.up("dev"));
        let differs =
            |(index, _): &(usize, _)| predicted["anything"][index] != sent["anything"][index];
        let wrong = rows.iter().enumerate().filter(differs);
        let wrong: Vec<_> =
            wrong.map(|(index, row)| format!("{row:?}: {}", sent["anything"][index])).collect();
        assert!(wrong.is_empty(), "on the {pair} pair:\n{}", wrong.join("\n"));
    }
}
