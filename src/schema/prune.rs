//! Reads a provider's schema, keeping only types, and copies out what a program can reach.

use super::saved::SavedResource;
use super::{Fields, InputType, Saved, Token, TokenKind, token};
use crate::config::Type;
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
    one_of: Option<Vec<Property>>,
}

/// A property's type, before the names in it are looked up.
#[derive(Deserialize)]
#[serde(from = "TypeSpec")]
enum Property {
    Plain(InputType),
    Array(Box<Property>),
    Map(Box<Property>),
    /// An object type or an enum.
    Named(String),
    OneOf(Vec<Property>),
}

impl From<TypeSpec> for Property {
    fn from(spec: TypeSpec) -> Self {
        let or_plain =
            |inner: Option<Box<Self>>, shape| inner.unwrap_or(Box::new(Self::Plain(shape)));
        match (spec.one_of, spec.reference, spec.r#type.as_deref()) {
            (Some(members), ..) => Self::OneOf(members),
            (_, Some(reference), _) => match reference.strip_prefix("#/types/") {
                Some(token) => Self::Named(
                    percent_encoding::percent_decode_str(token).decode_utf8_lossy().into_owned(),
                ),
                None => Self::Plain(InputType::Unknown),
            },
            (.., Some("array")) => Self::Array(or_plain(spec.items, InputType::Unknown)),
            (.., Some("object")) => {
                Self::Map(or_plain(spec.additional_properties, InputType::String))
            }
            (.., name) => Self::Plain(primitive(name)),
        }
    }
}

fn primitive(name: Option<&str>) -> InputType {
    match name {
        Some("string") => InputType::String,
        Some("number") => InputType::Number,
        Some("integer") => InputType::Integer,
        Some("boolean") => InputType::Boolean,
        _ => InputType::Unknown,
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
struct RawMember {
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
    provider: Option<RawMember>,
    #[serde(default)]
    types: BTreeMap<String, Object>,
    #[serde(default)]
    resources: BTreeMap<String, RawMember>,
    #[serde(default)]
    functions: BTreeMap<String, RawMember>,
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
    pub fn copy_to(&self, schema: &mut Saved, wanted: &Token<'_>) -> bool {
        schema.packages.insert(self.name.clone(), self.version.clone());
        let is_resource = wanted.kind == TokenKind::Resource;
        let table = if is_resource { &self.resources } else { &self.functions };
        let Some((token, member)) = self.find(table, wanted.text) else { return false };
        let mut pending = Vec::new();
        let mut object = |object: &Option<Object>| {
            object
                .as_ref()
                .map(|object| self.fields(&object.properties, &mut pending))
                .unwrap_or_default()
        };
        if is_resource {
            let state = object(&member.state_inputs);
            let inputs = self.fields(&member.input_properties, &mut pending);
            schema.resources.insert(token, SavedResource { inputs, state });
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
        table: &'a BTreeMap<String, RawMember>,
        spelling: &str,
    ) -> Option<(String, &'a RawMember)> {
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
        properties
            .iter()
            .map(|(name, property)| (name.to_string(), self.shape(property, pending)))
            .collect()
    }

    fn shape<'a>(
        &'a self,
        property: &Property,
        pending: &mut Vec<(&'a String, &'a Object)>,
    ) -> InputType {
        match property {
            Property::Plain(shape) => shape.clone(),
            Property::Array(item) => InputType::Array(Box::new(self.shape(item, pending))),
            Property::Map(value) => InputType::Map(Box::new(self.shape(value, pending))),
            Property::Named(token) => match self.types.get_key_value(token) {
                Some((_, object)) if object.r#enum.is_some() => primitive(object.r#type.as_deref()),
                Some(found) => {
                    pending.push(found);
                    InputType::Ref(token.clone())
                }
                None => InputType::Unknown,
            },
            // Providers write an enum that is open to new values as a union of it and a string.
            Property::OneOf(members) => {
                let mut shapes =
                    members.iter().map(|property| self.shape(property, &mut Vec::new()));
                let first = shapes
                    .next()
                    .filter(|input_type| input_type.ty().and_then(Type::primitive).is_some());
                first
                    .filter(|first| shapes.all(|input_type| input_type == *first))
                    .unwrap_or(InputType::Unknown)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enums_and_unions_of_one_scalar_are_that_scalar() {
        let schema = r#"{"name": "p", "types": {"p:m:Size": {"type": "string", "enum": []}, "p:m/n:Rule": {}}}"#;
        let package = Package::read(&Source::new("p.json", schema), false).unwrap();
        for (property, shape) in [
            (r##"{"$ref": "#/types/p:m:Size"}"##, InputType::String),
            (
                r##"{"oneOf": [{"type": "string"}, {"$ref": "#/types/p:m:Size"}]}"##,
                InputType::String,
            ),
            (r#"{"oneOf": [{"type": "string"}, {"type": "integer"}]}"#, InputType::Unknown),
            (r##"{"$ref": "#/types/p:m%2Fn:Rule"}"##, InputType::Ref("p:m/n:Rule".to_owned())),
            (r#"{"$ref": "pulumi.json#/Any"}"#, InputType::Unknown),
            (r#"{"type": "object"}"#, InputType::Map(Box::new(InputType::String))),
        ] {
            assert_eq!(
                package.shape(&serde_json::from_str(property).unwrap(), &mut Vec::new()),
                shape,
                "{property}"
            );
        }
    }
}
