//! Checks that the built-in tables are intact, and that they agree with the providers' own schemas.

use super::built_in::{BuiltIn, PROVIDERS};
use super::fields::{Fields, Member};
use super::majors::Majors;
use super::{FieldType, Package, SavedSchema, Token, TokenKind};
use crate::text::Source;
use std::collections::BTreeSet;

fn objects_in(ty: &FieldType) -> Vec<&str> {
    match ty {
        FieldType::Ref(number) => vec![number],
        FieldType::Array(inner) | FieldType::Map(inner) => objects_in(inner),
        FieldType::Union(members) => members.iter().flat_map(objects_in).collect(),
        _ => Vec::new(),
    }
}

#[test]
#[ignore = "decodes every table, which is slow in a debug build; .ci/run runs it"]
fn every_row_of_every_table_decodes_and_its_references_resolve() {
    for provider in PROVIDERS.iter() {
        let table = provider.table().unwrap();
        let keys: BTreeSet<&str> = table.rows().map(|row| row.key).collect();
        for row in table.rows() {
            let records: Vec<Fields> = match row.key.split_once(' ').unwrap().0 {
                "t" => serde_json::from_str(row.text).unwrap(),
                "r" | "f" => {
                    assert_eq!(table.find(row.key).map(|found| found.key), Some(row.key));
                    let members: Vec<Option<Member>> = serde_json::from_str(row.text).unwrap();
                    members
                        .into_iter()
                        .flatten()
                        .flat_map(|member| [member.inputs, member.outputs])
                        .collect()
                }
                _ => continue,
            };
            for number in records.iter().flat_map(|record| record.open_enums.values()) {
                assert!(keys.contains(format!("e {number}").as_str()), "{}", row.key);
            }
            for number in
                records.iter().flat_map(|record| record.types.values()).flat_map(objects_in)
            {
                assert!(
                    keys.contains(format!("t {number}").as_str()),
                    "{}: {}",
                    provider.name,
                    row.key
                );
            }
        }
    }
}

#[test]
#[ignore = "looks up every token, which is slow in a debug build; .ci/run runs it"]
fn every_token_resolves_in_its_long_and_short_form_in_each_major_that_has_it() {
    let mut failures = Vec::new();
    for provider in PROVIDERS.iter() {
        for row in provider.table().unwrap().rows() {
            let (kind, token) = match row.key.split_once(' ').unwrap() {
                ("r", token) => (TokenKind::Resource, token),
                ("f", token) => (TokenKind::Function, token),
                _ => continue,
            };
            let both: Vec<Option<serde::de::IgnoredAny>> = serde_json::from_str(row.text).unwrap();
            let by_major = [(Majors::Current, both.first()), (Majors::Previous, both.last())];
            for (majors, _) in by_major.into_iter().filter(|(_, member)| member.unwrap().is_some())
            {
                for spelling in [token.to_owned(), super::short_spelling(token)] {
                    let found = provider.member(kind, &spelling, majors);
                    let is_found = found.is_some_and(|found| {
                        found.only_in.is_none_or(|only| only == majors) && found.token == token
                    });
                    failures.extend((!is_found).then(|| format!("{spelling} in {majors:?}")));
                }
            }
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn each_table_has_its_provider_and_the_releases_of_its_index() {
    assert_eq!(PROVIDERS.len(), 27);
    for provider in PROVIDERS.iter() {
        let token = format!("pulumi:providers:{}", provider.name);
        assert!(provider.member(TokenKind::Resource, &token, Majors::Either).is_some(), "{token}");
        for majors in [Majors::Current, Majors::Previous] {
            assert!(provider.version(majors).starts_with(&format!("{}.", provider.major(majors))));
        }
    }
}

#[test]
fn no_name_is_lost_where_releases_differ_or_an_input_is_called_args() {
    for (token, input) in [
        ("aws:iam:Role", "assumeRolePolicy"),
        ("gcp:cloudrunv2:Job", "template"),
        ("docker:Plugin", "envs"),
        ("vault:Plugin", "args"),
    ] {
        let schema = super::Schema::default();
        assert!(schema.resource(token).unwrap().inputs().field(input).is_some(), "{token}");
    }
}

/// Compares a built-in table with a provider's schema, and collects the differences.
struct Comparison<'s> {
    provider: &'static BuiltIn,

    saved: &'s SavedSchema,
    seen: BTreeSet<(String, String)>,
    agreed: usize,
    disagreed: Vec<String>,
}

impl Comparison<'_> {
    /// Checks that the table has each of the schema's fields. The schemas are older than the
    /// tables, so a table may have more names and values.
    fn compare_fields(&mut self, place: &str, table: &Fields, schema: &Fields) {
        for (name, real) in &schema.types {
            match table.types.get(name) {
                Some(built_in) => self.compare_types(&format!("{place}.{name}"), built_in, real),
                None => self.disagreed.push(format!("{place}.{name} is missing")),
            }
        }
    }

    fn compare_inputs(&mut self, place: &str, table: &Fields, schema: &Fields) {
        self.compare_fields(place, table, schema);
        let stricter = table.required.iter().filter(|name| !schema.required.contains(name));
        self.disagreed.extend(stricter.map(|name| format!("{place}.{name} is not required")));
        let exposed = schema.secret.iter().filter(|name| !table.secret.contains(name));
        self.disagreed.extend(exposed.map(|name| format!("{place}.{name} is secret")));
    }

    fn compare_types(&mut self, place: &str, table: &FieldType, schema: &FieldType) {
        match (table, schema) {
            (FieldType::Unknown, _) | (_, FieldType::Unknown) => {}
            (FieldType::Array(built_in), FieldType::Array(real))
            | (FieldType::Map(built_in), FieldType::Map(real)) => {
                self.compare_types(place, built_in, real)
            }
            (FieldType::Ref(built_in), FieldType::Ref(real)) => {
                if self.seen.insert((built_in.clone(), real.clone())) {
                    self.compare_fields(
                        real,
                        self.provider.object(built_in, Majors::Current).unwrap(),
                        &self.saved.types[real],
                    );
                }
            }
            (FieldType::Enum(built_in), FieldType::Enum(real))
                if real.values.iter().all(|value| built_in.allows(value)) =>
            {
                self.agreed += 1
            }
            (FieldType::Union(built_in), FieldType::Union(real))
                if built_in.len() == real.len() =>
            {
                self.agreed += 1
            }
            _ if table == schema => self.agreed += 1,
            _ => self.disagreed.push(format!("{place}: {table:?}, but {schema:?}")),
        }
    }
}

/// Compares the schema at `path` with its table. Returns the number of matching types, and the
/// differences.
fn compare_with_schema(path: &str) -> (usize, Vec<String>) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let package =
        Package::read(&Source::new(&path, std::fs::read_to_string(&path).unwrap()), false).unwrap();
    let (provider, mut saved) = (BuiltIn::named(package.name()).unwrap(), SavedSchema::default());
    package.prune_into(&mut saved, &[]);
    let (catalogue, node) =
        (saved.catalogues[provider.name].clone(), crate::yaml::load("a", false).unwrap().root);
    let tokens = [TokenKind::Resource, TokenKind::Function].into_iter().flat_map(|kind| {
        let token = Token::new(kind, &node, None).unwrap();
        catalogue.tokens(kind).iter().map(move |text| Token { text, ..token })
    });
    // A resource's methods are functions too, which Pulumi YAML cannot call.
    let tokens: Vec<Token> =
        tokens.filter(|token| !token.text.rsplit(':').next().unwrap().contains('/')).collect();
    assert_eq!(package.prune_into(&mut saved, &tokens), [""; 0]);
    let mut comparison = Comparison {
        provider,
        saved: &saved,
        seen: BTreeSet::new(),
        agreed: 0,
        disagreed: Vec::new(),
    };
    for token in tokens {
        let real = saved.member(token.kind, token.text).unwrap().member;
        let Some(built_in) = provider.member(token.kind, token.text, Majors::Current) else {
            comparison.disagreed.push(format!("{} is missing", token.text));
            continue;
        };
        comparison.compare_inputs(token.text, &built_in.member.inputs, &real.inputs);
        comparison.compare_fields(token.text, &built_in.member.outputs, &real.outputs);
        assert_eq!(
            (built_in.member.is_component, &built_in.member.inputs.constants),
            (real.is_component, &real.inputs.constants),
            "{}",
            token.text
        );
    }
    println!("{}: {} types agree", provider.name, comparison.agreed);
    (comparison.agreed, comparison.disagreed)
}

/// True for a difference that is expected, since the tests build an older provider than the
/// table's.
fn is_a_known_difference(difference: &str) -> bool {
    let is_refused_by_the_host = [
        "apiextensions.k8s.io:CustomResource",
        "helm.sh/v3:Chart",
        "kustomize:Directory",
        "yaml:Config",
    ]
    .iter()
    .any(|token| {
        difference.starts_with(&format!("kubernetes:{token}")) && difference.ends_with("is missing")
    });
    let left_an_alpha_api =
        difference.contains("resource.k8s.io/v1alpha3") && difference.ends_with("is missing");
    let became_required = difference.ends_with(".spec is not required")
        || difference.ends_with("ControllerRevision.data is not required");
    let got_another_type = difference.starts_with("kubernetes:kustomize/v2:Directory.resources:");
    is_refused_by_the_host || left_an_alpha_api || became_required || got_another_type
}

#[test]
#[ignore = "needs tests/pulumi/install; .ci/run runs it"]
fn the_kubernetes_table_agrees_with_the_providers_schema() {
    let (agreed, mut disagreed) = compare_with_schema("target/pulumi/kubernetes/schema.json");
    let count = disagreed.len();
    disagreed.retain(|difference| !is_a_known_difference(difference));
    assert_eq!((disagreed, count), (Vec::new(), 51));
    assert!(agreed > 2000);
}

#[test]
#[ignore = "needs ../shared; .ci/run runs it where that is present"]
fn the_tables_agree_with_the_shared_schemas() {
    for (name, min_agreed) in [("docker", 300), ("random", 50)] {
        let (agreed, disagreed) = compare_with_schema(&format!("../shared/schemas/{name}.json"));
        assert_eq!(disagreed, [""; 0]);
        assert!(agreed > min_agreed);
    }
}
