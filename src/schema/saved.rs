//! The stored format of `.pyamlfix/schema.json`: sorted JSON with the types that the program can
//! reach. Version 1 is still read, and a file from a newer pyamlfix is refused.
//!
//! | Field | Content |
//! |---|---|
//! | `version` | `2` |
//! | `packages` | Each package's version, or null |
//! | `resources`, `functions` | By token, a `Member` |
//! | `types` | By token, the `Fields` of an object type |
//! | `enums` | By token, the values of an open enum |
//! | `catalogues` | By package, all its tokens |
//!
//! A type is `"string"`, `"number"`, `"integer"`, `"boolean"`, `"asset"`, `"archive"`, `"json"`,
//! `"unknown"`, `{"array": TYPE}`, `{"map": TYPE}`, `{"ref": TOKEN}`, `{"resource": TOKEN}`,
//! `{"union": [TYPE]}` or `{"enum": {"type": TYPE, "values": [TEXT]}}`.

use super::built_in::BuiltIn;
use super::fields::{Fields, Member};
use super::token::{self, package_of};
use super::{SchemaSource, SchemaSourceKind, StringCoercion, TokenKind, TypedMember};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(crate) const SAVED_PATH: &str = ".pyamlfix/schema.json";
pub(super) const VERSION: u32 = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedSchema {
    version: u32,
    /// Each package's version, if its schema has one.
    pub packages: BTreeMap<String, Option<String>>,
    pub(super) resources: BTreeMap<String, Member>,
    pub(super) functions: BTreeMap<String, Member>,
    pub(super) types: BTreeMap<String, Fields>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) enums: BTreeMap<String, Vec<String>>,
    /// The catalogue of each package. A package that was saved in format version 1 has none.
    pub(super) catalogues: BTreeMap<String, SavedCatalogue>,
}

/// All the tokens of a package, including those that were pruned, and its package-wide properties.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SavedCatalogue {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wraps_terraform: bool,
    /// A regular expression whose first group extracts the module from a token's middle part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module_format: Option<String>,
    pub resources: Vec<String>,
    pub functions: Vec<String>,
}

impl SavedCatalogue {
    pub fn tokens(&self, kind: TokenKind) -> &[String] {
        match kind {
            TokenKind::Resource => &self.resources,
            TokenKind::Function => &self.functions,
        }
    }

    /// Returns the token that the host resolves a spelling to.
    pub fn find(&self, kind: TokenKind, spelling: &str) -> Option<&str> {
        token::find_among(self.tokens(kind), spelling, self.module_format.as_deref())
    }
}

impl SavedSchema {
    /// Serialises the schema in the current format.
    pub fn into_text(self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(&Self { version: VERSION, ..self }).map(|text| text + "\n")
    }

    /// Counts the saved resource types or functions, excluding the provider resources.
    pub fn count(&self, kind: TokenKind) -> usize {
        self.members(kind)
            .keys()
            .filter(|name| **name != token::provider_token(token::package_of(name)))
            .count()
    }

    fn members(&self, kind: TokenKind) -> &BTreeMap<String, Member> {
        match kind {
            TokenKind::Resource => &self.resources,
            TokenKind::Function => &self.functions,
        }
    }

    pub(super) fn member(&self, kind: TokenKind, spelling: &str) -> Option<TypedMember<'_>> {
        let members = Some(self.members(kind)).filter(|members| !members.is_empty())?;
        let package = package_of(spelling);
        let by_module = || {
            let format = self.catalogues.get(package)?.module_format.as_deref()?;
            members.get_key_value(token::find_by_module(members.keys(), spelling, format)?)
        };
        let (token, member) = token::find(members, spelling).or_else(by_module)?;
        Some(TypedMember { token, member, schema_source: self.schema_source(package) })
    }

    pub(super) fn schema_source(&self, package: &str) -> SchemaSource {
        let catalogue = self.catalogues.get(package);
        let at_strings = match BuiltIn::named(package) {
            _ if catalogue.is_some_and(|catalogue| catalogue.wraps_terraform) => {
                StringCoercion::Converts
            }
            Some(provider) => provider.at_strings,
            None => StringCoercion::Refuses,
        };
        SchemaSource {
            kind: SchemaSourceKind::Saved,
            is_complete: catalogue.is_some(),
            at_strings,
            ..SchemaSource::NONE
        }
    }

    /// Carries over from `old` the packages that are still used and that this schema lacks.
    pub fn keep_other_packages(&mut self, mut old: Self, is_used: impl Fn(&str) -> bool) {
        old.packages.retain(|name, _| is_used(name) && !self.packages.contains_key(name));
        let is_retained = |token: &String| old.packages.contains_key(package_of(token));
        self.resources.extend(old.resources.into_iter().filter(|(token, _)| is_retained(token)));
        self.functions.extend(old.functions.into_iter().filter(|(token, _)| is_retained(token)));
        self.types.extend(old.types.into_iter().filter(|(token, _)| is_retained(token)));
        self.enums.extend(old.enums.into_iter().filter(|(token, _)| is_retained(token)));
        self.catalogues.extend(old.catalogues.into_iter().filter(|(name, _)| is_retained(name)));
        self.packages.append(&mut old.packages);
    }
}
