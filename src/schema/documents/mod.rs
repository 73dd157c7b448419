//! Types inside documents, which a provider's schema calls free-form or a string.
//!
//! `inputs` lists the inputs that hold a document. From such an input, a [`TypeCursor`] continues
//! into the document's own types, so every rule and the editor treat its parts like other inputs.

mod chart;
mod inputs;
mod policy;

pub(super) use chart::{ChartId, Charts};
pub(super) use inputs::DocumentPath;

use super::built_in::BuiltIn;
use super::fields::Fields;
use super::majors::Majors;
use super::{
    FieldType, SchemaSource, SchemaSourceKind, StringCoercion, TokenKind, TypeCursor, Typed,
    TypedRecord,
};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Document {
    /// The `objs` of a Kubernetes `ConfigGroup`.
    KubernetesObjects,
    /// The `containerDefinitions` of an ECS task.
    Containers,
    /// An IAM policy.
    Policy,
    /// The `values` of a Helm chart.
    ChartValues,
}

/// The name of a document's outermost object type.
const ROOT: &str = "#";
static ROOT_OBJECT: LazyLock<FieldType> = LazyLock::new(|| FieldType::Ref(ROOT.to_owned()));
static ROOT_OBJECTS: LazyLock<FieldType> =
    LazyLock::new(|| FieldType::Array(Box::new(ROOT_OBJECT.clone())));

/// What a Kubernetes object of any kind has.
static ANY_KUBERNETES_OBJECT: LazyLock<Fields> = LazyLock::new(|| {
    let config_map = built_in_inputs("kubernetes", "kubernetes:core/v1:ConfigMap");
    let shared = ["apiVersion", "kind", "metadata"].into_iter();
    let types =
        shared.filter_map(|name| Some((name.to_owned(), config_map?.field(name)?.ty.clone())));
    Fields { types: types.collect(), is_open: true, ..Fields::default() }
});

fn built_in_inputs(package: &str, token: &str) -> Option<TypedRecord<'static>> {
    let provider = BuiltIn::named(package)?;
    let fields = &provider.member(TokenKind::Resource, token, Majors::Current)?.member.inputs;
    Some(TypedRecord { fields, schema_source: SchemaSource::built_in(provider, Majors::Current) })
}

/// Resolves a `FieldType::Ref` to an object type that no provider's schema has.
pub(super) fn object<'a>(
    name: &str,
    source: SchemaSource,
    charts: &'a Charts,
) -> Option<&'a Fields> {
    match (source.kind, source.inside?) {
        (SchemaSourceKind::Chart(chart), _) => charts.object(chart, name),
        (_, Document::Policy) => policy::object(name),
        (_, Document::KubernetesObjects) if name == ROOT => Some(&ANY_KUBERNETES_OBJECT),
        _ => None,
    }
}

impl Document {
    /// True if the provider takes the document as JSON text.
    pub fn may_be_text(self) -> bool {
        matches!(self, Self::Containers | Self::Policy)
    }

    /// Returns the document's type. `input` is the source of the input that holds it.
    fn root(self, input: SchemaSource) -> Option<Typed<'static>> {
        let complete = |kind| SchemaSource { kind, is_complete: true, ..SchemaSource::NONE };
        let (ty, source) = match (self, input.chart) {
            (Self::KubernetesObjects, _) => (
                &*ROOT_OBJECTS,
                SchemaSource::built_in(BuiltIn::named("kubernetes")?, Majors::Current),
            ),
            (Self::Containers, _) => {
                let task = built_in_inputs("aws-native", "aws-native:ecs:TaskDefinition")?;
                let Typed { ty, schema_source } = task.field("containerDefinitions")?;
                (ty, SchemaSource { at_strings: StringCoercion::Refuses, ..schema_source })
            }
            (Self::Policy, _) => {
                let grammar = complete(SchemaSourceKind::PolicyGrammar);
                (&*ROOT_OBJECT, SchemaSource { at_strings: StringCoercion::PassesOn, ..grammar })
            }
            (Self::ChartValues, Some(chart)) => {
                let at_strings = if chart.has_schema {
                    StringCoercion::Refuses
                } else {
                    StringCoercion::PassesOn
                };
                (
                    &*ROOT_OBJECT,
                    SchemaSource { at_strings, ..complete(SchemaSourceKind::Chart(chart)) },
                )
            }
            (Self::ChartValues, None) => (&FieldType::Unknown, SchemaSource::NONE),
        };
        Some(Typed { ty, schema_source: SchemaSource { inside: Some(self), ..source } })
    }
}

impl<'a> TypeCursor<'a> {
    /// Returns the type of a list or map in this place, if the input takes a document that way.
    pub fn for_structure(self) -> Option<Typed<'a>> {
        let source = self.schema_source();
        source.document().filter(|document| *document != Document::Containers)?.root(source)
    }

    /// Returns the type of the data in JSON text that is sent to this place, if that is known.
    pub fn for_json_text(self) -> Option<Typed<'a>> {
        let source = self.schema_source();
        source.document().filter(|document| document.may_be_text())?.root(source)
    }

    /// Chooses the type of a Kubernetes object by its `apiVersion` and `kind`, which `text_of`
    /// looks up in the map. Returns `None` in any other place, and for a kind that the table lacks.
    pub fn for_kind<'t>(
        self,
        text_of: impl Fn(&str) -> Option<&'t str>,
    ) -> Option<TypedRecord<'a>> {
        let Typed { ty, schema_source } = self.typed()?;
        if schema_source.inside != Some(Document::KubernetesObjects) || *ty != *ROOT_OBJECT {
            return None;
        }
        // Pulumi renames the fields of a definition's schema, such as `x-kubernetes-list-type`.
        let kind = text_of("kind").filter(|kind| *kind != "CustomResourceDefinition")?;
        let version = text_of("apiVersion")?;
        let group = if version.contains('/') { "" } else { "core/" };
        let inputs = built_in_inputs("kubernetes", &format!("kubernetes:{group}{version}:{kind}"))?;
        Some(TypedRecord { schema_source, ..inputs })
            .filter(|record| record.fields.constants.contains_key("apiVersion"))
    }
}

/// Looks up a field as the receiver of a document reads it, which may differ from Pulumi's types.
pub(super) fn field_type<'a>(
    document: Document,
    fields: &'a Fields,
    name: &str,
) -> Option<&'a FieldType> {
    let exact = fields.types.get(name);
    match document {
        // The provider reads the names in container definitions in any letter case.
        Document::Containers => exact.or_else(|| {
            let mut types = fields.types.iter();
            types.find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, ty)| ty)
        }),
        Document::KubernetesObjects if name == "status" || is_quantity(fields, name) => {
            Some(&FieldType::Unknown)
        }
        _ => exact,
    }
}

/// True for a field of Kubernetes quantities, such as `cpu: 1`. Pulumi types them as strings, but
/// the API server takes numbers too.
fn is_quantity(fields: &Fields, name: &str) -> bool {
    const MAPS: [&str; 10] = [
        "limits",
        "requests",
        "hard",
        "capacity",
        "overhead",
        "podFixed",
        "min",
        "max",
        "default",
        "defaultRequest",
    ];
    match fields.types.get(name) {
        Some(FieldType::Map(_)) => MAPS.contains(&name) || name == "maxLimitRequestRatio",
        Some(FieldType::String) => {
            matches!(name, "sizeLimit" | "divisor" | "averageValue")
                || name == "value" && fields.types.contains_key("averageValue")
        }
        _ => false,
    }
}
