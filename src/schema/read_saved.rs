//! Parses `.pyamlfix/schema.json`, and migrates format version 1 to the current one.

use super::fields::{Fields, Member};
use super::saved::VERSION;
use super::{FieldType, SavedSchema};
use crate::diagnostic::{FatalError, Finding, INVALID_FILE};
use crate::text::{Command, Help, Location, OrderedMap, Source, Span, help, shorten};
use crate::yaml::SyntaxError;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Just the format version, which decides how the rest of the file is parsed.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl SavedSchema {
    /// Parses a saved schema. Fails if the file is malformed or comes from a newer pyamlfix.
    pub fn read(source: &Arc<Source>) -> Result<Self, FatalError> {
        let text = source.text.get(source.content_start()..).unwrap_or_default();
        let error_at = |line: usize, cause: String, help: Help| {
            let place = Location {
                source: source.clone(),
                span: Span::at(source.line_span(line.saturating_sub(1)).start),
            };
            Box::new(Finding::error(INVALID_FILE, place, cause).help(help))
        };
        let parsed = match serde_json::from_str(text) {
            Ok(Versioned { version: ..VERSION }) => {
                serde_json::from_str(text).map(SavedV1::migrate)
            }
            Ok(Versioned { version: VERSION }) => serde_json::from_str(text),
            Ok(_) => {
                return Err(error_at(
                    1,
                    "a newer pyamlfix saved this file".to_owned(),
                    "upgrade pyamlfix".into(),
                ));
            }
            Err(error) => Err(error),
        };
        parsed.map_err(|error| {
            if let Some(conflict) = SyntaxError::conflict_marker(&source.text) {
                let help = help!["keep either version of the file, and run ", Command::SCHEMA];
                return error_at(source.line_of(conflict.offset) + 1, conflict.message, help);
            }
            error_at(
                error.line(),
                format!("not a saved schema: {}", shorten(&error.to_string())),
                help!["run ", Command::SCHEMA],
            )
        })
    }
}

type Types = OrderedMap<String, FieldType>;

#[derive(Deserialize)]
struct ResourceV1 {
    inputs: Types,
    /// The arguments of `get`, which the host checks against the outputs.
    #[serde(default)]
    state: Types,
}

/// Format version 1. It has types but no catalogues, so it cannot show that a name does not exist.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedV1 {
    packages: BTreeMap<String, Option<String>>,
    resources: BTreeMap<String, ResourceV1>,
    functions: BTreeMap<String, Types>,
    types: BTreeMap<String, Types>,
}

fn migrate_fields(types: Types) -> Fields {
    Fields { types, ..Fields::default() }
}

fn migrate_member(inputs: Types, outputs: Types) -> Member {
    Member { inputs: migrate_fields(inputs), outputs: migrate_fields(outputs), ..Member::default() }
}

impl SavedV1 {
    fn migrate(self) -> SavedSchema {
        let (resources, functions) = (self.resources.into_iter(), self.functions.into_iter());
        let mut saved = SavedSchema::default();
        saved.packages = self.packages;
        saved.resources =
            resources.map(|(token, old)| (token, migrate_member(old.inputs, old.state))).collect();
        saved.functions = functions
            .map(|(token, inputs)| (token, migrate_member(inputs, Types::default())))
            .collect();
        saved.types =
            self.types.into_iter().map(|(token, types)| (token, migrate_fields(types))).collect();
        saved
    }
}
