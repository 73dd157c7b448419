//! What a provider says of a resource type, a function or an object type. Saved schemas and the
//! built-in tables hold these as JSON.

use super::FieldType;
use super::majors::Majors;
use crate::text::OrderedMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Fields {
    #[serde(rename = "fields", skip_serializing_if = "OrderedMap::is_empty")]
    pub types: OrderedMap<String, FieldType>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret: Vec<String>,
    /// The host sends these values, whatever is written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, serde_json::Value>,
    /// An open enum lists the usual values of a field, which takes any other too. These are their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub open_enums: BTreeMap<String, String>,
    /// The fields that have another type in one of Azure's dated API versions.
    #[serde(skip_serializing)]
    pub undated_only: Vec<String>,
    /// The fields that only one major release of a built-in provider has.
    #[serde(skip)]
    pub only_in: BTreeMap<String, Majors>,
}

/// A resource type or a function.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Member {
    pub inputs: Fields,
    pub outputs: Fields,
    /// A component has no `id`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_component: bool,
    /// For a function whose result is one value, and has no outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returns: Option<FieldType>,
    /// For a provider: the keys that it reads from the config, and that are no inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_settings: Vec<String>,
}
