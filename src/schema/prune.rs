//! Prunes a provider's full schema down to the types that a program can reach, for saving.

use super::fields::{Fields, Member};
use super::saved::SavedCatalogue;
use super::spec::{FunctionSpec, ObjectSpec, PackageSpec, Properties, ResourceSpec, TypeSpec};
use super::{Choices, FieldType, SavedSchema, Token, TokenKind, token};
use crate::text::Source;
use crate::yaml::load;

/// A provider's full schema.
pub(crate) struct Package {
    spec: PackageSpec,
    catalogue: SavedCatalogue,
}

impl Package {
    /// Parses a schema from JSON or, if `yaml` is set, from YAML.
    pub fn read(source: &Source, yaml: bool) -> Result<Self, String> {
        let text = source.text.trim_start_matches('\u{feff}');
        let mut spec: PackageSpec = if yaml {
            // Our loader runs first to enforce limits: `serde_yaml` scans all the text before any.
            load(&source.text, false).map_err(|error| {
                format!("{} at line {}", error.message, source.position(error.offset).0)
            })?;
            serde_yaml::from_str(text).map_err(|error| error.to_string())?
        } else {
            serde_json::from_str(text).map_err(|error| error.to_string())?
        };
        let provider = spec.provider.take().unwrap_or_default();
        spec.resources.insert(token::provider_token(&spec.name), provider);
        let catalogue = SavedCatalogue {
            wraps_terraform: spec
                .attribution
                .as_ref()
                .is_some_and(|text| text.contains("Terraform")),
            module_format: spec.meta.module_format.clone(),
            resources: spec.resources.keys().cloned().collect(),
            functions: spec.functions.keys().cloned().collect(),
        };
        Ok(Self { spec, catalogue })
    }

    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// Copies the provider resource, `tokens` and every type that they refer to into `saved`.
    /// Returns the tokens that the schema lacks.
    pub fn prune_into<'t>(&self, saved: &mut SavedSchema, tokens: &[Token<'t>]) -> Vec<&'t str> {
        saved.packages.insert(self.spec.name.clone(), self.spec.version.clone());
        saved.catalogues.insert(self.spec.name.clone(), self.catalogue.clone());
        let mut pruner = Pruner {
            spec: &self.spec,
            pending: vec![SchemaItem::Resource(token::provider_token(self.name()))],
        };
        let mut missing = Vec::new();
        for token in tokens {
            match (self.catalogue.find(token.kind, token.text), token.kind) {
                (Some(found), TokenKind::Resource) => {
                    pruner.pending.push(SchemaItem::Resource(found.to_owned()))
                }
                (Some(found), TokenKind::Function) => {
                    pruner.pending.push(SchemaItem::Function(found.to_owned()))
                }
                (None, _) => missing.push(token.text),
            }
        }
        pruner.run(saved);
        missing
    }
}

/// A definition in the schema, identified by its token.
#[derive(Clone, PartialEq, Eq, Hash)]
enum SchemaItem {
    Resource(String),
    Function(String),
    Object(String),
    OpenEnum(String),
}

/// Converts schema definitions to the saved format, and queues each definition that they refer to.
struct Pruner<'s> {
    spec: &'s PackageSpec,
    pending: Vec<SchemaItem>,
}

impl Pruner<'_> {
    /// Converts and saves the pending definitions until none are left.
    fn run(&mut self, saved: &mut SavedSchema) {
        let (spec, mut seen) = (self.spec, foldhash::HashSet::default());
        while let Some(item) = self.pending.pop() {
            if !seen.insert(item.clone()) {
                continue;
            }
            match item {
                SchemaItem::Resource(token) => {
                    let member =
                        spec.resources.get(&token).map(|resource| self.resource(&token, resource));
                    saved.resources.extend(member.map(|member| (token, member)));
                }
                SchemaItem::Function(token) => {
                    let member = spec.functions.get(&token).map(|function| self.function(function));
                    saved.functions.extend(member.map(|member| (token, member)));
                }
                SchemaItem::Object(token) => {
                    let fields = spec.types.get(&token).map(|object| self.object(object));
                    saved.types.extend(fields.map(|fields| (token, fields)));
                }
                SchemaItem::OpenEnum(token) => {
                    let values = spec.types.get(&token).and_then(enum_values);
                    saved.enums.extend(values.map(|values| (token, values)));
                }
            }
        }
    }

    /// Converts a resource type. As in the host, constant inputs are taken from the outputs. An
    /// input is also secret if the output or provider config key of the same name is secret.
    fn resource(&mut self, token: &str, resource: &ResourceSpec) -> Member {
        let mut inputs = self.fields(&resource.input_properties, &resource.required_inputs);
        let is_provider = token == token::provider_token(&self.spec.name);
        let settings = self.spec.config.variables.iter().filter(|_| is_provider);
        for (name, same_named) in resource.properties.iter().chain(settings.clone()) {
            let name = name.to_string();
            if same_named.secret
                && inputs.types.contains_key(&name)
                && !inputs.secret.contains(&name)
            {
                inputs.secret.push(name.clone());
            }
            inputs
                .constants
                .extend(same_named.r#const.as_deref().map(|value| (name, value.clone())));
        }
        let other_settings = settings.map(|(name, _)| name.to_string());
        Member {
            other_settings: other_settings
                .filter(|name| !inputs.types.contains_key(name))
                .collect(),
            inputs,
            outputs: self.fields(&resource.properties, &resource.required),
            is_component: resource.is_component,
            returns: None,
        }
    }

    fn function(&mut self, function: &FunctionSpec) -> Member {
        let mut member = Member { inputs: self.object(&function.inputs), ..Member::default() };
        match &function.outputs {
            Some(outputs) if outputs.properties.is_some() => member.outputs = self.object(outputs),
            Some(result) => member.returns = Some(self.return_type(result)),
            None => member.returns = Some(FieldType::Unknown),
        }
        member
    }

    /// Converts the result of a function that returns a single value.
    fn return_type(&mut self, result: &ObjectSpec) -> FieldType {
        match (&result.reference, &result.items, &result.additional_properties) {
            _ if result.one_of.is_some() => FieldType::Unknown,
            (Some(reference), ..) => self.resolve_reference(reference, result.r#type.as_deref()),
            (_, Some(item), _) => FieldType::Array(Box::new(self.field_type(item))),
            (.., Some(value)) => FieldType::Map(Box::new(self.field_type(value))),
            _ => primitive(result.r#type.as_deref()),
        }
    }

    fn object(&mut self, object: &ObjectSpec) -> Fields {
        object
            .properties
            .as_ref()
            .map(|properties| self.fields(properties, &object.required))
            .unwrap_or_default()
    }

    fn fields(&mut self, properties: &Properties, required: &[String]) -> Fields {
        let secret = properties.iter().filter(|(_, property)| property.secret);
        Fields {
            types: properties
                .iter()
                .map(|(name, property)| (name.to_string(), self.field_type(property)))
                .collect(),
            open_enums: properties
                .iter()
                .filter_map(|(name, property)| Some((name.to_string(), self.open_enum(property)?)))
                .collect(),
            required: required.to_vec(),
            secret: secret.map(|(name, _)| name.to_string()).collect(),
            ..Fields::default()
        }
    }

    /// Returns the token of an enum in the `oneOf` of a property or its items, and queues the enum.
    fn open_enum(&mut self, spec: &TypeSpec) -> Option<String> {
        if let Some(inner) = spec.items.as_ref().or(spec.additional_properties.as_ref()) {
            return self.open_enum(inner);
        }
        let references =
            spec.one_of.iter().flatten().filter_map(|member| member.reference.as_ref());
        let token = references
            .filter_map(|reference| reference.strip_prefix("#/types/"))
            .map(percent_decode)
            .find(|token| {
                self.spec.types.get(token).is_some_and(|definition| definition.r#enum.is_some())
            })?;
        self.pending.push(SchemaItem::OpenEnum(token.clone()));
        Some(token)
    }

    fn field_type(&mut self, spec: &TypeSpec) -> FieldType {
        match (&spec.one_of, &spec.reference, spec.r#type.as_deref()) {
            (Some(members), ..) => {
                simplify_union(members.iter().map(|member| self.field_type(member)).collect())
            }
            (_, Some(reference), name) => self.resolve_reference(reference, name),
            (.., Some("array")) => FieldType::Array(Box::new(
                spec.items.as_ref().map_or(FieldType::Unknown, |item| self.field_type(item)),
            )),
            (.., Some("object")) => {
                let value = spec.additional_properties.as_ref();
                FieldType::Map(Box::new(
                    value.map_or(FieldType::String, |value| self.field_type(value)),
                ))
            }
            (.., name) => primitive(name),
        }
    }

    /// Converts a `$ref`, and queues its target. `fallback_type` is the `type` next to the `$ref`,
    /// which is used if the schema does not define the target.
    fn resolve_reference(&mut self, reference: &str, fallback_type: Option<&str>) -> FieldType {
        let reference = percent_decode(reference);
        match reference.split_once("#/").unwrap_or_default() {
            ("pulumi.json", "Asset") => FieldType::Asset,
            ("pulumi.json", "Archive") => FieldType::Archive,
            ("pulumi.json", "Json") => FieldType::Json,
            (file, path) => match path.split_once('/').unwrap_or_default() {
                ("resources", token) if token::token_parts(token).is_some() => {
                    self.pending
                        .extend(file.is_empty().then(|| SchemaItem::Resource(token.to_owned())));
                    FieldType::Resource(token.to_owned())
                }
                ("types", token) if file.is_empty() => self.named_type(token, fallback_type),
                _ => FieldType::Unknown,
            },
        }
    }

    /// Converts a reference into `#/types`. An enum is inlined, and an object type is queued.
    fn named_type(&mut self, token: &str, fallback_type: Option<&str>) -> FieldType {
        let Some(definition) = self.spec.types.get(token) else { return primitive(fallback_type) };
        if let Some(values) = enum_values(definition) {
            let base = primitive(definition.r#type.as_deref());
            return FieldType::Enum(Box::new(Choices { base, values }));
        }
        self.pending.push(SchemaItem::Object(token.to_owned()));
        FieldType::Ref(token.to_owned())
    }
}

/// Decodes escapes such as `%2F`, since a `$ref` is a URI.
fn percent_decode(reference: &str) -> String {
    percent_encoding::percent_decode_str(reference).decode_utf8_lossy().into_owned()
}

fn enum_values(definition: &ObjectSpec) -> Option<Vec<String>> {
    let text =
        |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Some(definition.r#enum.as_ref()?.iter().map(|choice| text(&choice.value)).collect())
}

fn primitive(name: Option<&str>) -> FieldType {
    match name {
        Some("string") => FieldType::String,
        Some("number") => FieldType::Number,
        Some("integer") => FieldType::Integer,
        Some("boolean") => FieldType::Boolean,
        _ => FieldType::Unknown,
    }
}

/// Builds a union without duplicates. Providers write an open enum as a union of the enum and its
/// base type, which reduces to the base type.
fn simplify_union(all: Vec<FieldType>) -> FieldType {
    let mut members: Vec<FieldType> = Vec::new();
    for member in &all {
        let member = if all.contains(member.base()) { member.base() } else { member };
        if !members.contains(member) {
            members.push(member.clone());
        }
    }
    match &members[..] {
        [only] => only.clone(),
        _ if members.is_empty() || members.contains(&FieldType::Unknown) => FieldType::Unknown,
        _ => FieldType::Union(members),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn each_kind_of_property_has_its_type() {
        let schema = r#"{"name": "p", "types": {"p:m:Size": {"type": "string", "enum": [{"value": "S"}]}, "p:m/n:Rule": {}}}"#;
        let package = Package::read(&Source::new("p.json", schema), false).unwrap();
        let size = json!({"$ref": "#/types/p:m:Size"});
        for (property, saved) in [
            (size.clone(), json!({"enum": {"type": "string", "values": ["S"]}})),
            (json!({"oneOf": [{"type": "string"}, size]}), json!("string")),
            (
                json!({"oneOf": [{"type": "string"}, {"type": "integer"}]}),
                json!({"union": ["string", "integer"]}),
            ),
            (json!({"$ref": "#/types/p:m%2Fn:Rule"}), json!({"ref": "p:m/n:Rule"})),
            (json!({"$ref": "/q/v1.0.0/schema.json#/types/q:m:Rule"}), json!("unknown")),
            (
                json!({"$ref": "/q/v1.0.0/schema.json#/resources/q:m%2Fn:Role"}),
                json!({"resource": "q:m/n:Role"}),
            ),
            (json!({"$ref": "pulumi.json#/Any"}), json!("unknown")),
            (json!({"$ref": "pulumi.json#/Asset"}), json!("asset")),
            (json!({"type": "object"}), json!({"map": "string"})),
        ] {
            let mut pruner = Pruner { spec: &package.spec, pending: Vec::new() };
            assert_eq!(json!(pruner.field_type(&serde_json::from_value(property).unwrap())), saved);
        }
    }
}
