//! Looks up types for one project. A saved schema takes precedence over local components, and both
//! over the built-in tables.

use super::built_in::{BuiltIn, PROVIDERS};
use super::component::ComponentTypes;
use super::documents::{self, Charts};
use super::fields::{Fields, Member};
use super::majors::Majors;
use super::pin::Pins;
use super::token::STACK_REFERENCE;
use super::{
    FieldType, PackageLock, SavedSchema, SchemaSource, SchemaSourceKind, Token, TokenKind, Typed,
    TypedMember, TypedRecord, token,
};
use crate::config::Files;
use crate::diagnostic::FatalError;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

static STACK_REFERENCE_MEMBER: LazyLock<Member> = LazyLock::new(|| {
    let fields = |types: &[(&str, FieldType)]| Fields {
        types: types.iter().map(|(name, ty)| ((*name).to_owned(), ty.clone())).collect(),
        ..Fields::default()
    };
    let outputs = fields(&[
        ("name", FieldType::String),
        ("outputs", FieldType::Unknown),
        ("secretOutputNames", FieldType::Array(Box::new(FieldType::String))),
    ]);
    Member { inputs: fields(&[("name", FieldType::String)]), outputs, ..Member::default() }
});

const COMPONENT_SOURCE: SchemaSource =
    SchemaSource { kind: SchemaSourceKind::Component, is_complete: true, ..SchemaSource::NONE };

/// All the provider types that are available to one project.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    saved: Arc<SavedSchema>,
    components: Arc<ComponentTypes>,
    charts: Charts,
    pins: Pins,
}

/// The list of all resource types, or all functions, in a package that lacks a requested token.
pub(crate) struct Catalogue<'a> {
    pub schema_source: SchemaSource,
    kind: TokenKind,
    package: &'a str,
    schema: &'a Schema,
    /// True if the missing token exists in the major version that the project does not pin.
    pub is_in_other_major: bool,
}

impl<'a> Catalogue<'a> {
    pub fn tokens(&self) -> Vec<&'a str> {
        self.schema.tokens_of_package(self.kind, self.package)
    }
}

impl Schema {
    /// Loads the project's types. `tokens` are the program's tokens, which may pin provider
    /// versions.
    pub fn read(files: &Files, tokens: &[Token<'_>]) -> Result<Self, FatalError> {
        let saved = files.schema.as_ref().map(SavedSchema::read).transpose()?.unwrap_or_default();
        let pins =
            Pins::read(&files.project.document.root, tokens, &PackageLock::read_all(files), &saved);
        let plugins = files.plugins.iter().map(|plugin| &plugin.files).chain([files]);
        let components = Arc::new(ComponentTypes::read(plugins));
        Ok(Self { saved: Arc::new(saved), components, charts: Charts::read(files, tokens), pins })
    }

    /// Returns the types for a component that has these tokens, and otherwise shares this project's.
    pub fn for_component(&self, tokens: &[Token<'_>]) -> Self {
        let pins = self.pins.clone().with_options_of(tokens);
        let (saved, components) = (self.saved.clone(), self.components.clone());
        Self { saved, components, charts: Charts::default(), pins }
    }

    /// Returns the resource type or function that a token names.
    pub fn member(&self, token: &Token<'_>) -> Option<TypedMember<'_>> {
        let mut member = self.find(token.kind, token.text, token.version)?;
        member.schema_source.chart = token.chart.and_then(|path| self.charts.find(path));
        Some(member)
    }

    /// Returns the resource type with this token, such as the one in a `FieldType::Resource`.
    pub fn resource(&self, token: &str) -> Option<TypedMember<'_>> {
        self.find(TokenKind::Resource, token, None)
    }

    pub fn function(&self, token: &str) -> Option<TypedMember<'_>> {
        self.find(TokenKind::Function, token, None)
    }

    /// Returns the name of every package in any source, and `pulumi`.
    pub fn packages(&self) -> BTreeSet<&str> {
        let saved = self.saved.packages.keys().map(String::as_str);
        let component_packages = self.components.packages();
        saved
            .chain(component_packages)
            .chain(PROVIDERS.iter().map(|provider| provider.name))
            .chain(["pulumi"])
            .collect()
    }

    /// Returns all tokens of one kind in a package. The resources of `pulumi` are the providers and
    /// the stack reference.
    pub fn tokens(&self, kind: TokenKind, package: &str) -> Vec<String> {
        if (kind, package) == (TokenKind::Resource, "pulumi") {
            let providers = self
                .packages()
                .into_iter()
                .filter(|name| *name != "pulumi")
                .map(token::provider_token);
            return providers.chain([STACK_REFERENCE.to_owned()]).collect();
        }
        self.tokens_of_package(kind, package).into_iter().map(str::to_owned).collect()
    }

    fn tokens_of_package(&self, kind: TokenKind, package: &str) -> Vec<&str> {
        if let Some(catalogue) = self.saved.catalogues.get(package) {
            return catalogue.tokens(kind).iter().map(String::as_str).collect();
        }
        let components: Vec<&str> = self.components.tokens_of(package).collect();
        match BuiltIn::named(package) {
            Some(provider) if components.is_empty() => provider.tokens(kind),
            _ if kind == TokenKind::Resource => components,
            _ => Vec::new(),
        }
    }

    /// Returns a package's provider resource. Its inputs are also the keys that it reads from its
    /// own config namespace, such as `aws:region`.
    pub fn provider(&self, package: &str) -> Option<TypedMember<'_>> {
        self.resource(&token::provider_token(package))
    }

    /// Resolves a `FieldType::Ref` to its fields. Returns `None` for any other type.
    pub(super) fn object(&self, Typed { ty, schema_source }: Typed<'_>) -> Option<TypedRecord<'_>> {
        let FieldType::Ref(name) = ty else { return None };
        let in_schema = || match schema_source.kind {
            SchemaSourceKind::BuiltIn(provider, majors) => provider.object(name, majors),
            _ => self.saved.types.get(name),
        };
        let fields = documents::object(name, schema_source, &self.charts).or_else(in_schema);
        Some(TypedRecord { fields: fields?, schema_source })
    }

    /// Returns the suggested values of a field that is an open enum, and so accepts others too.
    pub fn open_enum_values(&self, record: TypedRecord<'_>, field: &str) -> Option<Vec<String>> {
        let name = record.fields.open_enums.get(field)?;
        match record.schema_source.kind {
            SchemaSourceKind::BuiltIn(provider, _) => provider.open_enum(name),
            _ => self.saved.enums.get(name).cloned(),
        }
    }

    /// Returns the inputs to use for deciding which ones are secret. If the usual source is missing
    /// or incomplete, falls back to the built-in table in any version: masking too much is
    /// harmless.
    pub fn inputs_for_secrecy(&self, kind: TokenKind, spelling: &str) -> Option<TypedRecord<'_>> {
        let complete =
            self.find(kind, spelling, None).filter(|member| member.schema_source.is_complete);
        let built_in = || {
            let provider = BuiltIn::named(token::package_of(spelling))?;
            built_in_member(kind, spelling, SchemaSource::built_in(provider, Majors::Either))
        };
        complete.or_else(built_in).map(TypedMember::inputs)
    }

    /// Returns the package's catalogue if the token is certain not to exist, because a source lists
    /// all tokens of the package and this one is not among them.
    pub fn catalogue_if_missing<'a>(&'a self, token: &Token<'a>) -> Option<Catalogue<'a>> {
        let (kind, package) = (token.kind, token.package());
        if self.member(token).is_some()
            || token.is_provider()
            || token::undated_token(token.text).is_some()
        {
            return None;
        }
        let catalogue = |schema_source| Catalogue {
            schema_source,
            kind,
            package,
            schema: self,
            is_in_other_major: false,
        };
        if self.saved.packages.contains_key(package) {
            let is_lacking = self.saved.catalogues.get(package)?.find(kind, token.text).is_none();
            return is_lacking.then(|| catalogue(self.saved.schema_source(package)));
        } else if self.components.tokens_of(package).next().is_some() {
            return Some(catalogue(COMPONENT_SOURCE));
        }
        let provider = BuiltIn::named(package)?;
        let schema_source = self
            .pins
            .schema_source(provider, token.version)
            .filter(|schema_source| schema_source.is_complete)?;
        let is_in_other_major = provider.member(kind, token.text, Majors::Either).is_some();
        Some(Catalogue { is_in_other_major, ..catalogue(schema_source) })
    }

    /// Looks up a token in each source, in order of precedence. `version` is the `version` option
    /// of the resource or call.
    fn find(
        &self,
        kind: TokenKind,
        spelling: &str,
        version: Option<&str>,
    ) -> Option<TypedMember<'_>> {
        if spelling == STACK_REFERENCE {
            let schema_source = SchemaSource {
                kind: SchemaSourceKind::Pulumi,
                is_complete: true,
                ..SchemaSource::default()
            };
            return Some(TypedMember {
                token: STACK_REFERENCE,
                member: &STACK_REFERENCE_MEMBER,
                schema_source,
            });
        }
        let component = || {
            let (token, member) =
                self.components.find(spelling).filter(|_| kind == TokenKind::Resource)?;
            Some(TypedMember { token, member, schema_source: COMPONENT_SOURCE })
        };
        let built_in = || {
            let provider = BuiltIn::named(token::package_of(spelling))?;
            built_in_member(kind, spelling, self.pins.schema_source(provider, version)?)
        };
        self.saved.member(kind, spelling).or_else(component).or_else(built_in)
    }
}

/// Looks up a token in a built-in table. Returns `None` if the pinned major version lacks it. A
/// dated Azure type that is not in the table falls back to its undated type.
fn built_in_member(
    kind: TokenKind,
    spelling: &str,
    schema_source: SchemaSource,
) -> Option<TypedMember<'static>> {
    let SchemaSourceKind::BuiltIn(provider, majors) = schema_source.kind else { return None };
    let Some(decoded) = provider.member(kind, spelling, majors) else {
        let undated = token::undated_token(spelling).filter(|_| kind == TokenKind::Resource)?;
        let decoded = provider.member(kind, &undated, Majors::Dated)?;
        let schema_source =
            SchemaSource { is_complete: false, ..schema_source.narrowed_to(Majors::Dated) };
        return Some(TypedMember { token: decoded.token, member: &decoded.member, schema_source });
    };
    let schema_source = match decoded.only_in {
        Some(only) if majors == Majors::Either && only == Majors::Previous => {
            schema_source.for_name_of_previous_major()
        }
        Some(only) if majors != Majors::Either && only != majors => return None,
        _ => schema_source,
    };
    Some(TypedMember { token: decoded.token, member: &decoded.member, schema_source })
}
