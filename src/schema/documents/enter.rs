//! Moves a [`TypeCursor`] from an input into the document that it holds.

use super::Document;
use super::kind::ROOT;
use super::objects::built_in_inputs;
use crate::schema::built_in::BuiltIn;
use crate::schema::majors::Majors;
use crate::schema::{
    FieldType, SchemaSource, SchemaSourceKind, StringCoercion, TypeCursor, Typed, TypedRecord,
};
use std::sync::LazyLock;

static ROOT_OBJECT: LazyLock<FieldType> = LazyLock::new(|| FieldType::Ref(ROOT.to_owned()));
static ROOT_OBJECTS: LazyLock<FieldType> =
    LazyLock::new(|| FieldType::Array(Box::new(ROOT_OBJECT.clone())));

impl Document {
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
                let ty = task.types.get("containerDefinitions")?;
                let schema_source =
                    SchemaSource::built_in(BuiltIn::named("aws-native")?, Majors::Current);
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
        let fields = built_in_inputs("kubernetes", &format!("kubernetes:{group}{version}:{kind}"))?;
        fields.constants.contains_key("apiVersion").then_some(TypedRecord { fields, schema_source })
    }
}
