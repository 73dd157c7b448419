//! Reads a provider's schema, keeping only types, and copies out what a program can reach.

use super::saved::Resource;
use super::{Fields, Schema, Shape, Token, TokenKind, token};
use crate::text::Source;
use crate::yaml::load;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypeSpec {
    r#type: Option<String>,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    items: Option<Box<Property>>,
    additional_properties: Option<Box<Property>>,
    one_of: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(from = "TypeSpec")]
struct Property(Shape);

impl From<TypeSpec> for Property {
    fn from(spec: TypeSpec) -> Self {
        let inner = |spec: Option<Box<Property>>, or| Box::new(spec.map_or(or, |it| it.0));
        Self(match (spec.reference, spec.r#type.as_deref()) {
            _ if spec.one_of.is_some() => Shape::Unknown,
            (Some(reference), _) => {
                reference.strip_prefix("#/types/").map_or(Shape::Unknown, |it| {
                    Shape::Ref(
                        percent_encoding::percent_decode_str(it).decode_utf8_lossy().into_owned(),
                    )
                })
            }
            (None, Some("array")) => Shape::Array(inner(spec.items, Shape::Unknown)),
            (None, Some("object")) => Shape::Map(inner(spec.additional_properties, Shape::String)),
            (None, name) => primitive(name),
        })
    }
}

fn primitive(name: Option<&str>) -> Shape {
    match name {
        Some("string") => Shape::String,
        Some("number") => Shape::Number,
        Some("integer") => Shape::Integer,
        Some("boolean") => Shape::Boolean,
        _ => Shape::Unknown,
    }
}

type Properties = BTreeMap<Box<str>, Property>;

/// An object type, or an enum, which has its values' `type`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    r#type: Option<String>,
    r#enum: Option<IgnoredAny>,
    properties: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    input_properties: Properties,
    state_inputs: Option<Object>,
    inputs: Option<Object>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    /// A regular expression whose first group is the module that a token's middle part stands for.
    module_format: Option<String>,
}

/// A provider's schema. Descriptions and outputs are skipped while it is read.
#[derive(Deserialize)]
pub(crate) struct Package {
    pub name: String,
    version: Option<String>,
    #[serde(default)]
    meta: Meta,
    provider: Option<Member>,
    #[serde(default)]
    types: BTreeMap<String, Object>,
    #[serde(default)]
    resources: BTreeMap<String, Member>,
    #[serde(default)]
    functions: BTreeMap<String, Member>,
}

impl Package {
    pub fn read(source: &Source, yaml: bool) -> Result<Self, String> {
        let text = source.text.trim_start_matches('\u{feff}');
        let mut package: Self = if yaml {
            // `serde_yaml` applies no limit until it has scanned the whole text.
            load(&source.text, false).map_err(|error| {
                format!("{} at line {}", error.cause, source.position(error.offset).0)
            })?;
            serde_yaml::from_str(text).map_err(|error| error.to_string())?
        } else {
            serde_json::from_str(text).map_err(|error| error.to_string())?
        };
        let provider = package.provider.take().unwrap_or_default();
        package.resources.insert(format!("pulumi:providers:{}", package.name), provider);
        Ok(package)
    }

    /// Copies a resource or function, and every type it reaches. False when there is no such one.
    pub fn copy_to(&self, schema: &mut Schema, wanted: &Token<'_>) -> bool {
        schema.packages.insert(self.name.clone(), self.version.clone());
        let is_resource = wanted.kind == TokenKind::Resource;
        let table = if is_resource { &self.resources } else { &self.functions };
        let Some((token, member)) = self.find(table, wanted.text) else { return false };
        let mut pending = Vec::new();
        let mut object = |object: &Option<Object>| {
            object.as_ref().map(|it| self.fields(&it.properties, &mut pending)).unwrap_or_default()
        };
        if is_resource {
            let state = object(&member.state_inputs);
            let inputs = self.fields(&member.input_properties, &mut pending);
            schema.resources.insert(token, Resource { inputs, state });
        } else {
            schema.functions.insert(token, object(&member.inputs));
        }
        while let Some((token, object)) = pending.pop() {
            if !schema.types.contains_key(token) {
                schema.types.insert(token.clone(), self.fields(&object.properties, &mut pending));
            }
        }
        true
    }

    /// Also gives the token to save it under, which needs no `moduleFormat` to be found again.
    fn find<'a>(
        &self,
        table: &'a BTreeMap<String, Member>,
        spelling: &str,
    ) -> Option<(String, &'a Member)> {
        if let Some((token, member)) = token::find(table, spelling) {
            return Some((token.clone(), member));
        }
        let format = regex_lite::Regex::new(self.meta.module_format.as_deref()?).ok()?;
        Some((token::parts(spelling)?.join(":"), token::find_by_module(table, spelling, &format)?))
    }

    fn fields<'a>(
        &'a self,
        properties: &Properties,
        pending: &mut Vec<(&'a String, &'a Object)>,
    ) -> Fields {
        properties.iter().map(|(name, it)| (name.to_string(), self.shape(&it.0, pending))).collect()
    }

    fn shape<'a>(&'a self, shape: &Shape, pending: &mut Vec<(&'a String, &'a Object)>) -> Shape {
        match shape {
            Shape::Array(item) => Shape::Array(Box::new(self.shape(item, pending))),
            Shape::Map(value) => Shape::Map(Box::new(self.shape(value, pending))),
            Shape::Ref(token) => match self.types.get_key_value(token) {
                Some((_, object)) if object.r#enum.is_some() => primitive(object.r#type.as_deref()),
                Some(found) => {
                    pending.push(found);
                    shape.clone()
                }
                None => Shape::Unknown,
            },
            _ => shape.clone(),
        }
    }
}
