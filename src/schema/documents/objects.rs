//! Finds the object types of documents.

use super::kind::ROOT;
use super::{Charts, Document, policy};
use crate::schema::built_in::BuiltIn;
use crate::schema::fields::Fields;
use crate::schema::majors::Majors;
use crate::schema::{SchemaSource, SchemaSourceKind, TokenKind};
use std::sync::LazyLock;

/// What a Kubernetes object of any kind has.
static ANY_KUBERNETES_OBJECT: LazyLock<Fields> = LazyLock::new(|| {
    let config_map = built_in_inputs("kubernetes", "kubernetes:core/v1:ConfigMap");
    let mut types = config_map.map(|fields| fields.types.clone()).unwrap_or_default();
    types.retain(|name, _| ["apiVersion", "kind", "metadata"].contains(&name.as_str()));
    Fields { types, is_open: true, ..Fields::default() }
});

pub(super) fn built_in_inputs(package: &str, token: &str) -> Option<&'static Fields> {
    let provider = BuiltIn::named(package)?;
    Some(&provider.member(TokenKind::Resource, token, Majors::Current)?.member.inputs)
}

/// Resolves a `FieldType::Ref` to an object type that no provider's schema has.
pub(in crate::schema) fn object<'a>(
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
