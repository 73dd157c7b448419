//! What `test` says of an edit: that Pulumi does what it predicts, and that it is short.

use crate::pulumi::{Pulumi, pairs};
use crate::support::{Dir, HEAD, repo};
use serde_json::Value as Json;

/// What becomes of a deployed resource.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Kept,
    Deleted,
    /// It leaves the state, and the provider is not asked to delete it.
    Retained,
}

/// Each is a resource's name, its entry before and after an edit, and its fate. `T` and `S` are types.
const EDITS: [(&str, &str, &str, Fate); 13] = [
    ("p", "p: {T}", "p: {T}", Fate::Kept),
    ("q", "q: {T}", "q: {T}", Fate::Kept),
    ("renamed", "renamed: {T}", "other: {T}", Fate::Deleted),
    ("key", "key: {T}", "key2: {T, name: key}", Fate::Kept),
    ("named", "named: {T}", "named: {T, name: named2}", Fate::Deleted),
    ("retyped", "retyped: {T}", "retyped: {S}", Fate::Deleted),
    ("adopted", "adopted: {T}", "adopted: {T, options: {parent: '${p}'}}", Fate::Deleted),
    (
        "moved",
        "moved: {T, options: {parent: '${p}'}}",
        "moved: {T, options: {parent: '${q}'}}",
        Fate::Kept,
    ),
    ("kept", "kept: {T, options: {retainOnDelete: true}}", "", Fate::Retained),
    (
        "urn",
        "urn: {T}",
        "urn2: {S, options: {aliases: ['urn:pulumi:dev::app::probe:index:Thing::urn']}}",
        Fate::Kept,
    ),
    (
        "urn-child",
        "urn-child: {T, options: {parent: '${urn}'}}",
        "urn2-child: {T, options: {parent: '${urn2}'}}",
        Fate::Kept,
    ),
    (
        "short",
        "short: {T}",
        "short2: {T, options: {aliases: ['urn:pulumi:dev::app::probe:Thing::short']}}",
        Fate::Deleted,
    ),
    (
        "prod",
        "prod: {T}",
        "prod2: {T, options: {aliases: ['urn:pulumi:prod::app::probe:index:Thing::prod']}}",
        Fate::Deleted,
    ),
];

/// Only the current language host takes an alias that is a map.
const EDITS_WITH_ALIAS_MAPS: [(&str, &str, &str, Fate); 5] = [
    ("a", "a: {T}", "a2: {T, options: {aliases: [{name: a}]}}", Fate::Kept),
    ("b", "b: {T}", "b: {S, options: {aliases: [{type: 'probe:index:Thing'}]}}", Fate::Kept),
    ("c", "c: {T}", "c: {T, options: {parent: '${p}', aliases: [{noParent: true}]}}", Fate::Kept),
    (
        "d",
        "d: {T, options: {parent: '${p}'}}",
        "d: {T, options: {aliases: [{parent: '${p}'}]}}",
        Fate::Kept,
    ),
    ("e", "e: {T}", "e2: {T, options: {parent: '${p}', aliases: [{name: e}]}}", Fate::Deleted),
];

fn write_program<'e>(dir: &Dir, entries: impl IntoIterator<Item = &'e str>) {
    let entries: String = entries.into_iter().map(|entry| format!("  {entry}\n")).collect();
    let entries =
        entries.replace("{T", "{type: 'probe:Thing'").replace("{S", "{type: 'probe:Service'");
    dir.write("Pulumi.yaml", format!("{HEAD}resources:\n{entries}"));
}

fn deployed<'e>(pair: &'static str, entries: impl IntoIterator<Item = &'e str>) -> Pulumi {
    let pulumi = Pulumi::new(pair, Dir::project("", ""));
    write_program(&pulumi.dir, entries);
    pulumi.up("dev");
    pulumi.dir.run("test --update").ok();
    pulumi
}

/// The effect that `test` reports at a path.
fn effect(report: &Json, path: &str) -> Option<String> {
    let changes = report["changes"].as_array().unwrap();
    Some(changes.iter().find(|it| it["path"] == path)?["effect"].as_str()?.to_owned())
}

#[test]
fn pulumi_deletes_just_the_resources_that_test_says_it_will() {
    for pair in pairs() {
        let with_maps = EDITS_WITH_ALIAS_MAPS.iter().filter(|_| pair == "current");
        let edits = Vec::from_iter(EDITS.iter().chain(with_maps));
        let pulumi = deployed(pair, edits.iter().map(|edit| edit.1));
        write_program(&pulumi.dir, edits.iter().map(|edit| edit.2));
        let report = pulumi.dir.run("test --output-format json").exits(1).json();
        let preview = pulumi.run("preview --json -s dev").ok().json();
        for (name, _, _, fate) in edits {
            let predicted = match effect(&report, &format!("resources.{name}")).as_deref() {
                Some("delete") => Fate::Deleted,
                Some("forget") => Fate::Retained,
                _ => Fate::Kept,
            };
            let deletion = preview["steps"].as_array().unwrap().iter().find(|step| {
                step["op"] == "delete"
                    && step["urn"].as_str().unwrap().ends_with(&format!("::{name}"))
            });
            let actual = match deletion {
                Some(step) if step["oldState"]["retainOnDelete"] == true => Fate::Retained,
                Some(_) => Fate::Deleted,
                None => Fate::Kept,
            };
            assert_eq!([predicted, actual], [*fate; 2], "{name} on {pair}");
        }
    }
}

#[test]
fn pulumi_refuses_to_delete_a_resource_until_it_loses_its_protection() {
    for pair in pairs() {
        let pulumi = deployed(pair, ["p: {T, options: {protect: true, retainOnDelete: true}}"]);
        let report = || pulumi.dir.run("test --output-format json").exits(1).json();
        write_program(&pulumi.dir, ["other: {T}"]);
        assert_eq!(effect(&report(), "resources.p").unwrap(), "delete-refused");
        assert_ne!(pulumi.run("up --yes -s dev").says("protect").code, 0);

        write_program(&pulumi.dir, ["p: {T}"]);
        assert_eq!(effect(&report(), "resources.p.options.protect").unwrap(), "unprotect");
        pulumi.up("dev");
        write_program(&pulumi.dir, ["other: {T}"]);
        pulumi.up("dev");
    }
}

#[test]
fn a_child_inherits_protect_and_retain_on_delete_except_on_old_releases() {
    let parent = "p: {T, options: {protect: true, retainOnDelete: true}}";
    for (pair, inherits) in [("current", true), ("older", false)] {
        let pulumi = deployed(pair, [parent, "c: {T, options: {parent: '${p}'}}"]);
        let state: Json = serde_json::from_str(&pulumi.state("dev")).unwrap();
        let child = state["deployment"]["resources"].as_array().unwrap().last().unwrap();
        assert_eq!([child["protect"] == true, child["retainOnDelete"] == true], [inherits; 2]);

        write_program(&pulumi.dir, [parent]);
        pulumi
            .dir
            .run("test")
            .says("inherits `protect`")
            .says("old releases such as 3.125 delete it");
        write_program(&pulumi.dir, ["p: {T}", "c: {T, options: {parent: '${p}'}}"]);
        pulumi.dir.run("test").says("resources.c (dev) loses its parent's `protect`");
    }
}

/// Returns each line of a program that sets an input to a literal, with the name of its resource.
fn literal_inputs(program: &str) -> Vec<(usize, &str)> {
    let (mut inputs, mut section, mut resource) = (Vec::new(), "", "");
    let (mut resource_indent, mut field_indent, mut field) = (None, None, "");
    for (index, line) in program.lines().enumerate() {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if text.is_empty() || text.starts_with('#') {
            continue;
        } else if indent == 0 {
            section = text;
        } else if section != "resources:" {
            continue;
        } else if indent == *resource_indent.get_or_insert(indent) {
            (resource, field_indent) = (text.trim_end_matches(':'), None);
        } else if indent == *field_indent.get_or_insert(indent) {
            field = text;
        } else if field == "properties:"
            && !text.contains(['#', '$', '[', '{'])
            && !["fn::", "function:", "return:"]
                .iter()
                .any(|word| text.to_lowercase().contains(word))
            && text.trim_end_matches(['"', '\'']).ends_with(char::is_alphanumeric)
        {
            inputs.push((index, resource));
        }
    }
    inputs
}

/// Changes the literal at the end of a line, and keeps its type.
fn edit_literal(line: &str) -> String {
    let line = line.trim_end();
    let (value, quotes) = line.split_at(line.trim_end_matches(['"', '\'']).len());
    match (value.strip_suffix(" true"), value.strip_suffix(" false")) {
        (Some(start), _) => format!("{start} false{quotes}"),
        (_, Some(start)) => format!("{start} true{quotes}"),
        _ => format!("{value}7{quotes}"),
    }
}

#[test]
fn one_edit_in_the_shared_corpus_is_seen_and_names_its_resource_in_a_few_lines() {
    const EDITS_PER_PROJECT: usize = 5;
    let corpus = Dir::copy_of(&repo("../shared/corpus"));
    let projects = corpus.shell("find . -name Pulumi.yaml | cut -c3- | sort").out;
    let mut random = fastrand::Rng::with_seed(0);
    let (mut lengths, mut unseen) = (Vec::new(), Vec::new());
    for project in projects.lines() {
        let program = corpus.read(project).replace("${PROJECT}", "app");
        let mut inputs = literal_inputs(&program);
        if inputs.is_empty() {
            continue;
        }
        let dir = Dir::copy_of(corpus.path(project).parent().unwrap());
        dir.write("Pulumi.yaml", &program);
        for stack in ["dev", "staging", "prod"] {
            dir.write(format!("Pulumi.{stack}.yaml"), "");
        }
        dir.run("test --update").ok();
        random.shuffle(&mut inputs);
        for (index, resource) in inputs.into_iter().take(EDITS_PER_PROJECT) {
            let mut lines = Vec::from_iter(program.lines().map(str::to_owned));
            lines[index] = edit_literal(&lines[index]);
            dir.write("Pulumi.yaml", lines.join("\n") + "\n");
            let run = dir.run("test");
            if run.code == 0 {
                unseen.push(format!("{project}:{}", index + 1));
            } else {
                let is_quoted = resource.contains('.');
                let name =
                    if is_quoted { format!("[\"{resource}\"]") } else { format!(".{resource}") };
                lengths.push(run.exits(1).says(&format!("resources{name}")).out.lines().count());
            }
        }
    }
    lengths.sort_unstable();
    let (seen, median) = (lengths.len(), lengths[lengths.len() / 2]);
    let total = seen + unseen.len();
    println!("{seen} of {total} edits seen; median {median} lines, most {}", lengths[seen - 1]);
    assert!(total >= 150 && seen * 100 >= total * 98, "{seen} of {total}; unseen: {unseen:?}");
    assert!(median <= 8);
}
