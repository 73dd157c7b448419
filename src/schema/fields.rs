//! The descriptions of resource types, functions and object types. Saved schemas and the built-in
//! tables store them as JSON.

use super::FieldType;
use super::majors::Majors;
use crate::text::OrderedMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The properties of an object type, or the inputs or outputs of a resource or function.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Fields {
    #[serde(rename = "fields", skip_serializing_if = "OrderedMap::is_empty")]
    pub types: OrderedMap<String, FieldType>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret: Vec<String>,
    /// Inputs that the host always sets to these values, whatever the program says.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, serde_json::Value>,
    /// Maps a field to the name of its open enum: a list of suggested values that allows others.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub open_enums: BTreeMap<String, String>,
    /// The fields that have another type in one of Azure's dated API versions.
    #[serde(skip_serializing)]
    pub undated_only: Vec<String>,
    /// The fields that only one major version of a built-in provider has.
    #[serde(skip)]
    pub only_in: BTreeMap<String, Majors>,
    /// True if other names are allowed too, as they are in most charts' values.
    #[serde(skip)]
    pub is_open: bool,
}

/// A member of a package: a resource type or a function.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Member {
    pub inputs: Fields,
    pub outputs: Fields,
    /// True for a component resource, which has no `id`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_component: bool,
    /// The result type of a function that returns a single value instead of named outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returns: Option<FieldType>,
    /// For a provider, the config keys that it reads in addition to its inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_settings: Vec<String>,
}
