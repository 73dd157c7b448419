//! Reads the types of a local Helm chart's values, from its `values.schema.json` or else from the
//! defaults in its `values.yaml`. What does not parse, or says nothing certain, stays free-form.

use super::kind::ROOT;
use crate::config::{Files, literal_value};
use crate::schema::fields::Fields;
use crate::schema::{Choices, FieldType, Token};
use crate::yaml::{Node, Value, load};
use foldhash::HashMap;

/// The most `$ref` and `items` that are followed in a row, which ends a cycle of them.
const MAX_INDIRECTIONS: usize = 32;

/// A chart's object types, by name.
type ObjectTypes = HashMap<String, Fields>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChartId {
    index: u16,
    /// True if the types are from a schema, which Helm enforces. Defaults only suggest types.
    pub has_schema: bool,
}

/// The local charts that a program uses.
#[derive(Debug, Default)]
pub(in crate::schema) struct Charts {
    /// By the path as it is written. `None` if no chart is there.
    ids: HashMap<String, Option<ChartId>>,
    types: Vec<ObjectTypes>,
}

impl Charts {
    pub fn read(files: &Files, tokens: &[Token<'_>]) -> Self {
        let mut charts = Self::default();
        for path in tokens.iter().filter_map(|token| token.chart) {
            if !charts.ids.contains_key(path) {
                let id = charts.read_one(files, path);
                charts.ids.insert(path.to_owned(), id);
            }
        }
        charts
    }

    fn read_one(&mut self, files: &Files, path: &str) -> Option<ChartId> {
        let program = files.main.as_ref().unwrap_or(&files.project);
        let folder = program.source.path.parent()?.join(path);
        let read = |name: &str| files.disk.read_text(&folder.join(name));
        read("Chart.yaml")?;
        let (types, has_schema) = match read("values.schema.json") {
            Some(schema) => (types_from_schema(&load(&schema, true).ok()?.root), true),
            None => (types_from_defaults(&load(&read("values.yaml")?, false).ok()?.root), false),
        };
        let index = self.types.len().try_into().ok()?;
        self.types.push(types);
        Some(ChartId { index, has_schema })
    }

    pub fn find(&self, path: &str) -> Option<ChartId> {
        *self.ids.get(path)?
    }

    pub fn object(&self, chart: ChartId, name: &str) -> Option<&Fields> {
        self.types.get(usize::from(chart.index))?.get(name)
    }
}

/// Builds the object types below `root`. `describe` gives the fields of one, and calls its second
/// argument for the type of each object inside it.
fn collect_objects<'n>(
    root: &'n Node,
    describe: impl Fn(&'n Node, &mut dyn FnMut(&'n Node) -> FieldType) -> Fields,
) -> ObjectTypes {
    let (mut types, mut pending) = (ObjectTypes::default(), vec![(ROOT.to_owned(), root)]);
    while let Some((name, node)) = pending.pop() {
        types.entry(name).or_insert_with(|| {
            describe(node, &mut |inner| {
                let name = inner.span.start.to_string();
                pending.push((name.clone(), inner));
                FieldType::Ref(name)
            })
        });
    }
    types
}

fn types_from_schema(root: &Node) -> ObjectTypes {
    collect_objects(follow_refs(root, root).unwrap_or(root), |schema, object_type| {
        let properties = schema.get("properties").into_iter().flat_map(Node::entries);
        let types = properties.map(|(name, entry)| {
            (name.to_owned(), schema_type(&entry.value, root, object_type, MAX_INDIRECTIONS))
        });
        Fields { types: types.collect(), is_open: !is_closed(schema), ..Fields::default() }
    })
}

/// True if a JSON schema forbids the names that it does not list.
fn is_closed(schema: &Node) -> bool {
    schema.get("additionalProperties").and_then(Node::text) == Some("false")
        && schema.get("patternProperties").is_none()
}

/// Returns the schema that a `$ref` such as `#/$defs/image` leads to. Other files are not read.
fn follow_refs<'n>(mut schema: &'n Node, root: &'n Node) -> Option<&'n Node> {
    for _ in 0..MAX_INDIRECTIONS {
        let Some(pointer) = schema.get("$ref") else { return Some(schema) };
        let mut names = pointer.text()?.strip_prefix('#')?.split('/').skip(1);
        schema = names.try_fold(root, Node::get)?;
    }
    None
}

fn schema_type<'n>(
    schema: &'n Node,
    root: &'n Node,
    object_type: &mut dyn FnMut(&'n Node) -> FieldType,
    levels_left: usize,
) -> FieldType {
    let Some(schema) = follow_refs(schema, root).filter(|_| levels_left > 0) else {
        return FieldType::Unknown;
    };
    let written = schema.get("type").into_iter().flat_map(|ty| ty.items().iter().chain([ty]));
    let names = Vec::from_iter(written.filter_map(Node::text).filter(|name| *name != "null"));
    let choices = schema.get("enum").map_or(&[][..], Node::items).iter();
    let values = Vec::from_iter(choices.filter_map(Node::text).map(str::to_owned));
    let has_fields = schema.get("properties").is_some() || is_closed(schema);
    let mut inner = |name: &str| {
        let inner = schema.get(name).filter(|_| schema.get("patternProperties").is_none());
        Box::new(inner.map_or(FieldType::Unknown, |inner| {
            schema_type(inner, root, object_type, levels_left - 1)
        }))
    };
    match names[..] {
        ["string"] if values.is_empty() => FieldType::String,
        ["string"] => FieldType::Enum(Box::new(Choices { base: FieldType::String, values })),
        ["integer"] => FieldType::Integer,
        ["number"] => FieldType::Number,
        ["boolean"] => FieldType::Boolean,
        ["array"] => FieldType::Array(inner("items")),
        ["object"] | [] if has_fields => object_type(schema),
        ["object"] => FieldType::Map(inner("additionalProperties")),
        _ => FieldType::Unknown,
    }
}

fn types_from_defaults(root: &Node) -> ObjectTypes {
    collect_objects(root, |defaults, object_type| {
        let types = defaults.entries().map(|(name, entry)| {
            let has_fields = entry.value.entries().next().is_some();
            let ty = if has_fields {
                object_type(&entry.value)
            } else {
                default_type(name, &entry.value)
            };
            (name.to_owned(), ty)
        });
        Fields { types: types.collect(), is_open: true, ..Fields::default() }
    })
}

/// Returns the type that a default suggests. Kubernetes takes a string or a number in some places,
/// so `25%` or `nodePort: ""` suggests none, and neither does `version: 15`.
fn default_type(name: &str, default: &Node) -> FieldType {
    let name = name.to_ascii_lowercase();
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match default.scalar().map(|_| literal_value(default)) {
        Some(Value::Bool(_)) => FieldType::Boolean,
        Some(Value::Number(_)) if !ends_with_any(&["version", "tag", "id"]) => FieldType::Number,
        Some(Value::String(text))
            if !is_amount(&text)
                && !ends_with_any(&[
                    "port",
                    "available",
                    "surge",
                    "cpu",
                    "memory",
                    "replicas",
                    "count",
                ]) =>
        {
            FieldType::String
        }
        _ => FieldType::Unknown,
    }
}

/// True for a number with a unit, such as `100m`, `1Gi` or `25%`.
fn is_amount(text: &str) -> bool {
    let unit = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    unit.len() < text.len() && (1..=2).contains(&unit.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(types: &ObjectTypes) -> Vec<String> {
        types[ROOT].types.values().map(FieldType::describe).collect()
    }

    #[test]
    fn a_schema_gives_a_type_only_where_it_names_exactly_one() {
        let schema = r##"{"$defs": {"text": {"type": "string"}, "loop": {"$ref": "#/$defs/loop"},
            "lists": {"type": "array", "items": {"$ref": "#/$defs/lists"}}},
          "additionalProperties": false,
          "properties": {"a": {"$ref": "#/$defs/text"}, "b": {"type": ["integer", "null"]},
            "c": {"type": ["integer", "string"]}, "d": {"$ref": "#/$defs/loop"}, "e": {"$ref": "#"},
            "f": {"$ref": "other.json"}, "g": {"$ref": "#/$defs/lists"}}}"##;
        let types = types_from_schema(&load(schema, true).unwrap().root);
        assert_eq!(
            described(&types),
            [
                "a string",
                "an integer",
                "any value",
                "any value",
                "an object",
                "any value",
                "an array"
            ]
        );
        assert!(!types[ROOT].is_open);
    }

    #[test]
    fn a_default_suggests_a_type_unless_kubernetes_takes_several_there() {
        for (default, ty) in [
            ("build: ''", "a string"),
            ("build: '1.10'", "a string"),
            ("shards: 1", "a number"),
            ("debug: false", "a boolean"),
            ("image: {tag: a}", "an object"),
            ("size: 1Gi", "any value"),
            ("nodePort: ''", "any value"),
            ("version: 15", "any value"),
            ("extra: {}", "any value"),
            ("extra: null", "any value"),
        ] {
            assert_eq!(described(&types_from_defaults(&load(default, false).unwrap().root)), [ty]);
        }
    }
}
