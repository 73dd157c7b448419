//! Seeded property tests.

use crate::support::strings::{quoted, tricky};
use crate::support::{Dir, HEAD, yaml};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A use of `@` in each style and context, and the text around its value.
const CONTEXTS: [(&str, &str, &str); 15] = [
    ("@", "", ""),
    ("a@b", "a", "b"),
    ("a\n    @ b", "a ", " b"),
    ("'@'", "", ""),
    ("'a''@\n    b'", "a'", " b"),
    ("'a\n@'", "a ", ""),
    ("\"@\"", "", ""),
    ("\"\\t\\u00e9@\\\n    b\"", "\té", "b"),
    ("\"a\n    @\n    b\"", "a ", " b"),
    ("|\n    @", "", "\n"),
    ("|-\n    @", "", ""),
    ("|+ # c\n    a\n     @\n", "a\n ", "\n\n"),
    (">\n    a\n    @\n    b", "a ", " b\n"),
    ("{fn::toBase64: @}", "", ""),
    ("{fn::toBase64: a\n    @}", "a ", ""),
];

const VALUES: [&str; 14] = [
    "1.10",
    "007",
    "\"1.10\"",
    "3",
    "\"true\"",
    "True",
    "word",
    "null",
    "2024-01-15",
    "1048576",
    "{a: 1.10}",
    "[1, 007]",
    "{secure: S3CR3T}",
    "{a: {secure: S3CR3T}, b: 010}",
];
const USES: [&str; 11] = [
    "${K}",
    "v${K}",
    "{tags: {t: '${K}'}}",
    "{labels: '${K}'}",
    "{tags: {t: '${K.a}'}}",
    "{fn::join: ['', ['${K}']]}",
    "$<config:K>",
    "$<config:K|integer>",
    "x$<config:K|string>",
    "{tags: {t: '${v}'}}",
    "${v}",
];

fn projects() -> impl Strategy<Value = Dir> {
    let key = prop::sample::select(&["a", "run:b"][..]);
    let uses = prop::collection::vec((prop::sample::select(&USES[..]), key), 1..5);
    let values = prop::collection::vec(prop::sample::select(&VALUES[..]), 4);
    (uses, values).prop_map(|(uses, values)| {
        let outputs: String = uses
            .iter()
            .enumerate()
            .map(|(n, (it, key))| format!("  o{n}: {} # c{n}\n", it.replace('K', key)))
            .collect();
        let dir = Dir::project(&format!("variables:\n  v: ${{a}}\noutputs:\n{outputs}"), "");
        for (name, pair) in ["dev", "prod"].iter().zip(values.chunks(2)) {
            dir.write(
                format!("Pulumi.{name}.yaml"),
                format!("config: {{a: {}, 'run:b': {}}}\n", pair[0], pair[1]),
            );
        }
        dir
    })
}

impl std::fmt::Debug for Dir {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        ["Pulumi.yaml", "Pulumi.dev.yaml", "Pulumi.prod.yaml"]
            .iter()
            .try_for_each(|name| out.write_str(&self.read(name)))
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_string_reads_back_exactly_and_other_bytes_stay(text in tricky(), (context, before, after) in prop::sample::select(&CONTEXTS[..]), crlf: bool) {
        let lines = |text: String| if crlf { text.replace('\n', "\r\n") } else { text };
        let (head, tail) = (lines(format!("{HEAD}# é\noutputs:\n  it: ")), lines("\n  next:   'x'  # é\n".to_owned()));
        let source = format!("{head}{}{tail}", lines(context.replace('@', "$<config:k>")));
        let program = pyamlfix::Project::new(&source).stack("dev", format!("config:\n  k: {}\n", quoted(&text))).render("dev").unwrap();
        let read = yaml(&program)["outputs"]["it"].clone();
        prop_assert_eq!(read.get("fn::toBase64").unwrap_or(&read).as_str().unwrap().replace("$$", "$"), format!("{before}{text}{after}"));
        prop_assert!(program.starts_with(&head) && program.ends_with(&tail));
        prop_assert_eq!(program.lines().count(), source.lines().count());
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn fix_settles_and_keeps_comments(dir in projects(), flag in prop::sample::select(&["", "--unsafe-fixes"][..])) {
        let comments = |dir: &Dir| dir.read("Pulumi.yaml").matches(" # c").count();
        let before = comments(&dir);
        let first = dir.run(&format!("fix {flag}"));
        prop_assert!(first.code < 2, "{}", first.all());
        prop_assert_eq!(dir.run(&format!("fix --diff {flag}")).exits(first.code).out, "");
        prop_assert_eq!(comments(&dir), before);
        prop_assert!(!dir.read("Pulumi.yaml").contains("1.1"));
    }

    #[test]
    fn no_output_shows_a_secret(dir in projects()) {
        let formats = ["full", "concise", "json", "github", "sarif"].map(|it| format!("check --output-format {it}"));
        let others = ["values", "explain", "explain --output-format json", "render -s dev", "render --portable", "compile", "fix --diff --unsafe-fixes", ""];
        for command in formats.iter().map(String::as_str).chain(others) {
            prop_assert!(dir.run(command).never_says("S3CR3T").code < 2, "{command}");
        }
    }
}
