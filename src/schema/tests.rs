//! The built-in tables, which come from SDKs, against the providers' own schemas.

use super::{Fields, InputType, Member, Package, Provider, Saved, Token, TokenKind, built_in};
use crate::text::Source;
use std::collections::BTreeSet;

#[derive(Default)]
struct Agreement {
    saved: Saved,
    seen: BTreeSet<(String, String)>,
    agreed: usize,
    disagreed: Vec<String>,
}

impl Agreement {
    fn fields(&mut self, place: &str, table: &Fields, schema: &Fields) {
        for (name, shape) in table {
            if let Some(real) = schema.get(name.trim_start_matches('-')) {
                self.shape(&format!("{place}.{name}"), shape, real);
            }
        }
    }

    fn shape(&mut self, place: &str, table: &InputType, schema: &InputType) {
        match (table, schema) {
            (InputType::Unknown, _) | (InputType::Ref(_), InputType::Unknown) => {}
            (InputType::Array(a), InputType::Array(b)) | (InputType::Map(a), InputType::Map(b)) => {
                self.shape(place, a, b)
            }
            (InputType::Ref(a), InputType::Ref(b)) => {
                if self.seen.insert((a.clone(), b.clone())) {
                    self.fields(b, built_in::object(a).unwrap(), &self.saved.types[b].clone());
                }
            }
            _ if table == schema => self.agreed += 1,
            _ => self.disagreed.push(format!("{place}: {table:?}, but {schema:?}")),
        }
    }
}

/// Gives the number of scalar types that were compared.
fn agrees_with(path: &str) -> usize {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let text = std::fs::read_to_string(&path).unwrap();
    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    let package = Package::read(&Source::new(&path, text), false).unwrap();
    let provider = Provider::named(&package.name).unwrap();
    let names =
        |table: &str| json[table].as_object().into_iter().flatten().map(|(name, _)| name.clone());
    let resources = names("resources").chain([format!("pulumi:providers:{}", package.name)]);
    let tokens = (resources.map(|text| (TokenKind::Resource, text)))
        .chain(names("functions").map(|text| (TokenKind::Function, text)));
    let mut comparison = Agreement::default();
    for (kind, text) in tokens {
        let node = crate::yaml::load(&text, false).unwrap().root;
        assert!(package.copy_to(&mut comparison.saved, &Token::new(kind, &node, None).unwrap()));
        let saved = &comparison.saved;
        let members = match saved.resources.get(&text) {
            Some(resource) => {
                vec![
                    (Member::Inputs, resource.inputs.clone()),
                    (Member::State, resource.state.clone()),
                ]
            }
            None => vec![(Member::Arguments, saved.functions[&text].clone())],
        };
        for (member, fields) in members {
            if let Some(decoded) = provider.member(member, &text) {
                comparison.fields(&text, &decoded.fields, &fields);
            }
        }
    }
    assert_eq!(comparison.disagreed, [""; 0]);
    println!("{}: {} types agree", package.name, comparison.agreed);
    comparison.agreed
}

#[test]
#[ignore = "needs tests/pulumi/install; .ci/run runs it"]
fn the_kubernetes_table_agrees_with_the_providers_schema() {
    assert!(agrees_with("target/pulumi/kubernetes/schema.json") > 2000);
}

#[test]
#[ignore = "needs ../shared; .ci/run runs it where that is present"]
fn the_tables_agree_with_the_shared_schemas() {
    assert!(agrees_with("../shared/schemas/docker.json") > 300);
    assert!(agrees_with("../shared/schemas/random.json") > 50);
}
