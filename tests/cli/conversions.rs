//! Every type, through the library: snapshots of the text, and `serde_yaml` reading it back.

use crate::support::{HEAD, stack, yaml};
use pyamlfix::Project;
use serde_json::{Value as Json, json};

fn render(body: &str, config: &str) -> Result<String, pyamlfix::Error> {
    Project::new(format!("{HEAD}{body}")).stack("dev", stack(config)).render("dev")
}

fn placeholder(ty: &str) -> String {
    format!("outputs:\n  it: $<config:k{}{ty}>\n", if ty.is_empty() { "" } else { "|" })
}

#[test]
fn values_convert() {
    let cases: &[(&str, &str, Json)] = &[
        ("1.10", "string", json!("1.10")),
        ("007", "string", json!("007")),
        ("True", "string", json!("True")),
        ("2024-01-15", "string", json!("2024-01-15")),
        ("1234567890123456789", "string", json!("1234567890123456789")),
        ("1,5", "string", json!("1,5")),
        ("'${x} $$'", "string", json!("$${x} $$$$")),
        ("\"8000\"", "integer", json!(8000)),
        ("\"010\"", "integer", json!(10)),
        ("-3.0", "integer", json!(-3)),
        ("9007199254740992", "integer", json!(9_007_199_254_740_992_u64)),
        ("\"0.01\"", "number", json!(0.01)),
        ("1e3", "number", json!(1000)),
        ("1e21", "number", json!(1e21)),
        ("\"tRuE\"", "boolean", json!(true)),
        ("FALSE", "boolean", json!(false)),
        ("{b: \"1\", a: [2, true, null]}", "object", json!({"b": "1", "a": [2, true, null]})),
        ("'{\"a\": 1.0, \"on\": \"x\"}'", "object", json!({"a": 1, "on": "x"})),
        ("'[1, \"1\"]'", "array", json!([1, "1"])),
        ("{b: 1, a: [\"x\"]}", "json", json!(r#"{"b":1,"a":["x"]}"#)),
        ("'{\"a\": 1}'", "json", json!(r#"{"a": 1}"#)),
        ("0", "decimal(1)", json!("0.0")),
        ("\"2.0\"", "decimal(0)", json!("2")),
        ("-.5", "decimal(3)", json!("-0.500")),
        ("12345678901234567890.1", "decimal(2)", json!("12345678901234567890.10")),
        ("0.1", "float32", json!(0.100_000_001_490_116_12)),
        ("\"0.01\"", "", json!("0.01")),
        ("!!str 3", "", json!("3")),
        ("|-\n  3", "", json!("3")),
        ("3", "", json!(3)),
        ("0.5", "", json!(0.5)),
        ("true", "", json!(true)),
        ("yes", "", json!("yes")),
        ("2024-01-15", "", json!("2024-01-15")),
    ];
    let mut table = String::new();
    for (written, ty, expected) in cases {
        let program = render(&placeholder(ty), &format!("k: {written}")).unwrap();
        assert_eq!(&yaml(&program)["outputs"]["it"], expected, "{written} as {ty}");
        table += &format!(
            "{:30} {ty:11} {}",
            written.replace('\n', "\\n"),
            program.split_once("  it: ").unwrap().1
        );
    }
    snapshot!("conversions", table);
}

#[test]
fn values_that_do_not_convert_say_why() {
    let cases = [
        ("007", ""),
        ("1.10", ""),
        ("1234e56", ""),
        ("12345678901234567890", ""),
        ("null", ""),
        ("{a: 010}", "object"),
        ("1234567890123456789", "integer"),
        ("1152921504606846976", "integer"),
        ("0.12345678901234567891", "number"),
        ("1e999", "number"),
        ("0.5", "integer"),
        ("010", "integer"),
        ("0x1F", "integer"),
        ("\"\"", "number"),
        ("nan", "number"),
        ("0,5", "number"),
        ("1,000", "integer"),
        ("1,000,000", "integer"),
        ("1.234,5", "number"),
        ("1,234.5", "number"),
        ("1 000", "integer"),
        ("1.000.000", "integer"),
        ("1_000", "integer"),
        ("1.2.3", "number"),
        ("\"yes\"", "boolean"),
        ("0.25", "decimal(1)"),
        ("1e2000000000", "decimal(1)"),
        ("1e39", "float32"),
        ("[1]", "object"),
        ("text", "array"),
        ("{a: 1}", "string"),
    ];
    let mut table = String::new();
    for (written, ty) in cases {
        let error = render(&placeholder(ty), &format!("k: {written}")).unwrap_err().to_string();
        let (message, help) = (error.lines().next().unwrap(), error.rsplit("= ").next().unwrap());
        table += &format!("{written} as {ty:?}\n  {message}\n  {help}\n");
    }
    snapshot!("conversion-errors", table);
}

#[test]
fn placeholders_resolve_in_every_style_and_lines_stay_put() {
    let body = r#"outputs:
  plain: v$<config:version> # $<config:comment>
  single: 'it''s $<config:quote> and $<config:version>'
  double: "\u00e9\t$<config:quote>"
  flow: [$<config:version>, {$<config:version>: '$<config:zones[1]>'}]
  literal: |
    one $<config:version>
    two $$<config:version> $< $(make)
  lines: | # kept
    before
    $<config:lines>
  folded: >-
    $<config:port|integer>
  wrapped: a
    $<config:app:db.host>
  tagged: !!str $<config:port|integer>
  number: "id-$<config:big|integer>"
  last: $<config:aws:config:region>
"#;
    let config = "version: \"1.10\"\nquote: \"a'\\\"b\"\nzones: [a, b]\nlines: \"x\\ny: z\"\nport: \"80\"\ndb: {host: h}\nbig: 1048576\naws:region: north";
    let program = render(body, config).unwrap();
    assert_eq!(program.lines().count(), HEAD.lines().count() + body.lines().count());
    let expected = json!({
        "plain": "v1.10", "single": "it's a'\"b and 1.10", "double": "é\ta'\"b", "flow": ["1.10", {"1.10": "b"}],
        "literal": "one 1.10\ntwo $$<config:version> $< $(make)\n", "lines": "before\nx\ny: z\n", "folded": 80,
        "wrapped": "a h", "tagged": "80", "number": "id-1048576", "last": "north",
    });
    assert_eq!(yaml(&program)["outputs"], expected);
    snapshot!("styles", program);
}

#[test]
fn all_problems_come_in_one_report() {
    let body = "config:\n  port: {type: integer}\noutputs:\n  a: $<config:prot>\n  b: $<config:port>\n  c: $<config:db.hots>\n  d: $<config:port\n  e: $<Config:port>\n  f: x$<config:db|object>\n  g: $<config:port|decimal(101)>\n";
    snapshot!("all-problems", render(body, "port: eighty\ndb: {host: h}").unwrap_err().to_string());
}

#[test]
fn an_empty_value_does_not_turn_text_into_a_whole_reference() {
    let program =
        render("variables: {n: 1}\noutputs:\n  it: $<config:k>${n}\n", "k: \"\"").unwrap();
    assert_eq!(yaml(&program)["outputs"]["it"], "${kText}${n}");
}

#[test]
fn portable_output_holds_no_value_and_is_stable() {
    let project = |text: &str| Project::new(text).stack("dev", stack("run:k: \"0.75\"\nn: 3"));
    let once = project(&format!("{HEAD}outputs:\n  tags: {{a: '${{run:k}}'}}\n  n: $<config:n>\n"))
        .render_portable()
        .unwrap();
    assert!(!once.contains("0.75"));
    assert_eq!(project(&once).render_portable().unwrap(), once);
    assert_eq!(project(&once).render("dev").unwrap(), once);
    snapshot!("portable", once);
}
