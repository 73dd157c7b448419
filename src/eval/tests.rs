//! Checks the model against the recorded behaviour of real Pulumi.

use super::{Config, print_scalar};
use crate::config::{KeyPath, Lookup, Release, parse_json};
use crate::program::Program;
use crate::yaml::Value;

/// Converts NaN and infinity to text, as the test provider's log does.
fn as_logged(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_nan() => Value::string("NaN"),
        Value::Number(f64::INFINITY) => Value::string("Infinity"),
        Value::Number(f64::NEG_INFINITY) => Value::string("-Infinity"),
        other => other,
    }
}

#[test]
fn the_model_agrees_with_every_recorded_spelling() {
    let table =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/scalars.tsv"))
            .unwrap();
    let mut disagreements = Vec::new();
    for line in table.lines().skip(1) {
        let cells: Vec<&str> = line.split('\t').collect();
        let spelling = serde_json::from_str::<String>(cells[0]).unwrap().replace('\n', "\n    ");
        let (key, entry) = if cells[1] == "top" { ("k", "k") } else { ("k.k", "k:\n    k") };
        let files = crate::Project::new("name: app")
            .stack("dev", format!("config:\n  {entry}: {spelling}\n"))
            .files()
            .unwrap();
        let program = Program::from_files(&files);
        let (project, key_path) = (&program.project, KeyPath::parse(key, "app").unwrap());
        let Lookup::Written(found) = project.lookup(&project.stacks[0], &key_path) else {
            panic!("{line}")
        };
        for (release, column) in [(Release::CURRENT, 2), (Release::OLDEST_TESTED, 4)] {
            let config = Config::new(&program, &project.stacks[0], release);
            let value =
                config.to_host_value(&found, &mut key_path.clone()).to_masked_value(&mut 100);
            let model = [Value::string(print_scalar(&value)), as_logged(value)];
            if model != [cells[column + 1], cells[column]].map(|cell| parse_json(cell).unwrap()) {
                disagreements.push(format!("{line}\n  {release} model: {model:?}"));
            }
        }
    }
    assert!(table.lines().count() > 300);
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
