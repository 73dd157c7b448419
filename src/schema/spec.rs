//! The parts of Pulumi's package schema format that pyamlfix reads. Descriptions are skipped.

use serde::Deserialize;
use std::collections::BTreeMap;

/// A property, or the type of an array's items.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TypeSpec {
    pub r#type: Option<Box<str>>,
    #[serde(rename = "$ref")]
    pub reference: Option<Box<str>>,
    pub items: Option<Box<TypeSpec>>,
    pub additional_properties: Option<Box<TypeSpec>>,
    pub one_of: Option<Box<[TypeSpec]>>,
    pub secret: bool,
    pub r#const: Option<Box<serde_json::Value>>,
}

pub(super) type Properties = BTreeMap<Box<str>, TypeSpec>;

#[derive(Deserialize)]
pub(super) struct EnumValueSpec {
    pub value: serde_json::Value,
}

/// An object type, an enum, or a function's arguments or result. A single-value result has the
/// fields of a `TypeSpec` instead of properties.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ObjectSpec {
    pub r#type: Option<Box<str>>,
    #[serde(rename = "$ref")]
    pub reference: Option<Box<str>>,
    pub items: Option<Box<TypeSpec>>,
    pub additional_properties: Option<Box<TypeSpec>>,
    pub one_of: Option<Box<[TypeSpec]>>,
    pub r#enum: Option<Vec<EnumValueSpec>>,
    pub properties: Option<Properties>,
    pub required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ResourceSpec {
    pub input_properties: Properties,
    pub required_inputs: Vec<String>,
    /// The outputs.
    pub properties: Properties,
    pub required: Vec<String>,
    pub is_component: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct FunctionSpec {
    pub inputs: ObjectSpec,
    #[serde(alias = "returnType")]
    pub outputs: Option<ObjectSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MetaSpec {
    pub module_format: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ConfigSpec {
    pub variables: Properties,
}

#[derive(Deserialize)]
pub(super) struct PackageSpec {
    pub name: String,
    pub version: Option<String>,
    /// Pulumi's bridge names the Terraform provider here.
    pub attribution: Option<String>,
    #[serde(default)]
    pub meta: MetaSpec,
    #[serde(default)]
    pub config: ConfigSpec,
    pub provider: Option<ResourceSpec>,
    #[serde(default)]
    pub types: BTreeMap<String, ObjectSpec>,
    #[serde(default)]
    pub resources: BTreeMap<String, ResourceSpec>,
    #[serde(default)]
    pub functions: BTreeMap<String, FunctionSpec>,
}
