//! Files as people really save and type them give the clean file's result, and keep their form.

use crate::support::{Dir, HEAD, stack, yaml};

const PROGRAM: &str =
    "name: app\nruntime: yaml\nvariables:\n  note: é\noutputs:\n  tags:\n    größe: ${run:größe}\n";
const STACK: &str = "config:\n  run:größe: 1.10\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn fix_and_render_commute_with_the_way_a_file_is_saved() {
    let forms: [fn(&str) -> Vec<u8>; 9] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| text.trim_end().into(),
        |text| format!("---\n{text}...\n").into(),
        |text| format!("%YAML 1.1\n---\n{text}---\nsecond: [\n").into(),
        |text| text.replace("  ", "    ").into(),
    ];
    let clean = Dir::new(&[("Pulumi.yaml", PROGRAM), ("Pulumi.dev.yaml", STACK)]);
    let rendered = clean.run("render").ok().out;
    clean.run("fix").ok();
    for (index, form) in forms.iter().enumerate() {
        let dir = Dir::new(&[]);
        dir.write("Pulumi.yaml", form(PROGRAM));
        dir.write("Pulumi.dev.yaml", form(STACK));
        assert_eq!(dir.run("render").ok().bytes, form(&rendered), "form {index}");
        dir.run("render -o out.yaml").ok();
        dir.run("render -o out.yaml").ok().says("up to date");
        dir.run("fix").ok();
        for name in ["Pulumi.yaml", "Pulumi.dev.yaml"] {
            assert_eq!(
                std::fs::read(dir.path(name)).unwrap(),
                form(&clean.read(name)),
                "form {index}, {name}"
            );
        }
    }
}

#[test]
fn blocks_are_added_to_every_layout_without_changing_a_value() {
    let layouts = [
        "name: app\r\nvariables:\n  a: b\r\noutputs:\n  tags: {v: '${run:v}'}\n",
        "name: app\noutputs:\n  tags: {v: '${run:v}'}\n  last: |\n    no final newline",
        "name: app\nvariables:\n  kept: |+\n    x\n\n\n# comment\noutputs:\n  tags: {v: '${run:v}'}\n  last: |+\n    y\n\n",
        "name: app\nvariables:\nconfiguration: # none yet\noutputs:\n  tags: {v: '${run:v}'}\n",
        "name: app\nvariables: {}\nconfiguration: ~\noutputs:\n  tags: {v: '${run:v}'}\n# end",
        "name: app\noutputs:\n  tags: {v: '${run:v}'}\nvariables:\n  list:\n  - a\n  -\n",
        "  name: app\n  outputs:\n    tags: {v: '${run:v}'}\n",
        "{name: app, variables: {a: b,}, outputs: {tags: {v: '${run:v}'}}}",
        "{\n\t\"name\": \"app\",\n\t\"outputs\": {\"tags\": {\"v\": \"${run:v}\"}}\n}\n",
    ];
    for layout in layouts {
        let dir =
            Dir::new(&[("Pulumi.yaml", layout), ("Pulumi.dev.yaml", &stack("run:v: \"1.10\""))]);
        dir.run("render -o out.yaml").ok();
        dir.run("fix").ok();
        let text = dir.read("Pulumi.yaml");
        let (before, after) = (yaml(layout), yaml(&text));
        assert_eq!(after["configuration"]["vTextRaw"]["name"], "run:v", "{text}");
        assert_eq!(
            (&before["outputs"]["last"], &before["variables"]["kept"]),
            (&after["outputs"]["last"], &after["variables"]["kept"])
        );
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(layout).is_ok(),
            serde_json::from_str::<serde_json::Value>(&text).is_ok()
        );
    }
}

#[test]
fn what_pulumi_refuses_or_misreads_is_refused_with_place_cause_and_help() {
    let lines = [
        "a: [${x}]",
        "a: [$<config:z[0]>]",
        "a: \"x\\/y\"",
        "a: [x?y]",
        "a: {x:}",
        "a: b\n\t# c",
        "a: \"b\"#c",
        "a: x\u{2028}y",
        "a: x\0",
        "a: 1\na: 2",
        "a: &x.y 1",
        "a: *x",
        "a: {{ x }}",
        "a: \"open",
        "a: b: c",
    ];
    let mut report = String::new();
    for line in lines {
        let dir = Dir::new(&[("Pulumi.yaml", &format!("{HEAD}{line}\n"))]);
        report += &format!(
            "{line:?}\n  {}\n",
            dir.run("check --output-format concise").exits(2).out.lines().next().unwrap()
        );
    }
    snapshot!("syntax-errors", report);
}

#[test]
fn pasting_and_typing_mistakes_are_named() {
    for (file, text, cause) in [
        ("Pulumi.yaml", "name:\u{a0}app\nruntime: yaml\n", "line 1 has a no-break space"),
        ("Pulumi.dev.yaml", "config:\n  k:\u{a0}v\n", "line 2 has a no-break space"),
        ("Pulumi.dev.yaml", "```yaml\nconfig: {}\n```\n", "fence on line 1"),
        ("Pulumi.yaml", "", "the project file is empty"),
        ("Pulumi.yaml", "name: app\nruntime: yaml.\n", "invalid runtime name"),
        ("Pulumi.yaml", "name: app\nruntime: {name: ｙａｍｌ}\n", "invalid runtime name"),
    ] {
        let dir = Dir::project("", "k: v");
        dir.write(file, text);
        dir.run("check").exits(2).says(cause);
    }
}

#[test]
fn a_runtime_in_capitals_is_still_checked() {
    let dir = Dir::sample("cloud-run");
    dir.edit("Pulumi.yaml", "runtime: yaml", "runtime: YAML");
    assert_eq!(dir.rules(), ["retyped-reference", "retyped-reference"]);
}
