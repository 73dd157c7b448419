//! The fields that the receiver of a document reads differently from Pulumi's types.

use super::Document;
use crate::schema::FieldType;
use crate::schema::fields::Fields;

/// Looks up a field as the receiver of a document reads it, which may differ from Pulumi's types.
pub(in crate::schema) fn field_type<'a>(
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
