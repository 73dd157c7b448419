//! Tests the loader, and compares it with two other parsers: yaml-rust2 and go-yaml.

use super::{Node, Style, Tag, load};
use crate::text::Source;
use serde_json::{Value as Json, json};

/// Converts a tree to JSON for comparison. A scalar becomes its text, and a collection becomes
/// `[is_mapping, children...]`.
fn outline(node: &Node) -> Json {
    let pairs = node.entries().flat_map(|(_, entry)| [&entry.key, &entry.value]);
    let children = node.items().iter().chain(pairs).map(outline);
    node.text().map_or_else(
        || std::iter::once(json!(node.mapping().is_some())).chain(children).collect(),
        Json::from,
    )
}

#[test]
fn scalars_keep_their_span_style_and_tag_and_comments_are_found() {
    let text = "\u{feff}é: !!str &x 1.10 # one\r\nb: |- # two\n  #no\n\n# three\nc: ['#no', \"\\u00e9\"]\nd: *x\ne:\n";
    let document = load(text, false).unwrap();
    let root = &document.root;
    let nodes = [
        root.get("é"),
        root.get("b"),
        root.get("c").unwrap().items().last(),
        root.get("d"),
        root.get("e"),
    ];
    let facts = nodes.map(|node| {
        let scalar = node.unwrap().scalar().unwrap();
        (node.unwrap().span.slice(text), scalar.text.as_str(), scalar.style, scalar.tag)
    });
    let first = ("1.10", "1.10", Style::Plain, Tag::Str);
    let block = ("|- # two\n  #no", "#no", Style::Block, Tag::None);
    assert_eq!(
        facts,
        [
            first,
            block,
            ("\"\\u00e9\"", "é", Style::Double, Tag::None),
            first,
            ("", "", Style::Plain, Tag::None)
        ]
    );
    assert_eq!(
        document.comments.iter().map(|span| span.slice(text)).collect::<Vec<_>>(),
        ["# one", "# two", "# three"]
    );
}

#[test]
fn tags_and_anchors_are_not_taken_for_comments_or_block_headers() {
    let text = "a: !<tag:x.example,2000:t> &b | # c\n  x\n";
    let document = load(text, false).unwrap();
    assert_eq!(document.root.get("a").unwrap().span.slice(text), "| # c\n  x");
    for anchor in ["&#", "&a>b", "&|"] {
        assert!(
            load(&format!("a: {anchor} |\n  x\n"), false).unwrap_err().message.contains("anchor")
        );
    }
}

#[test]
fn yaml_rust2_reads_every_sample_alike() {
    use yaml_rust2::Event;
    let files = ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/samples"))
        .map(|result| result.unwrap().into_path());
    let texts: Vec<String> = files
        .filter(|path| path.is_file())
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    assert!(texts.len() > 10);
    for text in texts {
        let mut parser = yaml_rust2::parser::Parser::new_from_str(&text);
        let mut open = vec![Vec::new()];
        loop {
            let node = match parser.next_token().unwrap().0 {
                Event::StreamEnd => break,
                Event::Scalar(text, ..) => Some(json!(text)),
                Event::MappingEnd | Event::SequenceEnd => open.pop().map(Json::Array),
                start @ (Event::MappingStart(..) | Event::SequenceStart(..)) => {
                    open.push(vec![json!(matches!(start, Event::MappingStart(..)))]);
                    None
                }
                _ => None,
            };
            open.last_mut().unwrap().extend(node);
        }
        assert_eq!(outline(&load(&text, false).unwrap().root), open[0][0]);
    }
}

#[test]
#[ignore = "needs ../shared and tests/pulumi/install; .ci/run runs it where that is present"]
fn every_shared_form_is_read_as_go_yaml_reads_it_or_refused() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = root.join("../shared/yaml-forms");
    let table = std::fs::read_to_string(folder.join("README.md")).unwrap();
    let rows: Vec<Vec<&str>> = table
        .lines()
        .filter(|text| text.starts_with("| "))
        .skip(1)
        .map(|text| text.split('|').map(str::trim).collect())
        .collect();
    assert!(rows.iter().filter(|cells| cells[2] == "yes").count() >= 44);
    let mut wrong = Vec::new();
    for cells in rows {
        let path = folder.join(format!("{}.yaml", cells[1]));
        let go_yaml = std::process::Command::new(root.join("target/pulumi/goyaml"))
            .arg(&path)
            .output()
            .unwrap();
        let source = Source::decode(&path, &std::fs::read(&path).unwrap()).unwrap();
        let agrees = match load(&source.text, false) {
            Ok(document) => {
                outline(&document.root) == serde_json::from_slice::<Json>(&go_yaml.stdout).unwrap()
            }
            Err(error) => {
                cells[2] != "yes" && error.offset <= source.text.len() && !error.message.is_empty()
            }
        };
        wrong.extend((!agrees).then_some(cells[1]));
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_merge_conflict_is_named_unless_it_is_indented_text() {
    for (text, offset) in [
        ("a:\n<<<<<<< HEAD\n  b: 1\n=======\n  b: 2\n>>>>>>> other\n", Some(3)),
        ("a: 1\r\n=======\r\nb: 2\r\n", Some(6)),
        ("[\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> other\n]", Some(2)),
        ("a: |\n  <<<<<<< HEAD\n  =======\n  >>>>>>> other\n", None),
    ] {
        let conflict = load(text, false).err().filter(|error| error.message.contains("conflict"));
        assert_eq!(conflict.map(|error| error.offset), offset, "{text}");
    }
}
