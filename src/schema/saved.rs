//! The stored format of `.pyamlfix/schema.json`.

use super::Fields;
use super::token::package_of;
use crate::diagnostic::{Failure, Finding, INVALID_FILE};
use crate::text::{Location, Source, Span, shorten};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) const SAVED_PATH: &str = ".pyamlfix/schema.json";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedResource {
    pub inputs: Fields,
    /// The state that `get` takes.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub state: Fields,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Saved {
    version: u32,
    /// Each package's version, where its schema gave one.
    pub packages: BTreeMap<String, Option<String>>,
    pub resources: BTreeMap<String, SavedResource>,
    pub functions: BTreeMap<String, Fields>,
    pub types: BTreeMap<String, Fields>,
}

impl Saved {
    pub fn read(source: &Arc<Source>) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = source.text.get(source.start()..).unwrap_or_default();
        let (line, cause, mend) = match serde_json::from_str::<Self>(text) {
            Ok(schema) if schema.version == VERSION => return Ok(schema),
            _ if serde_json::from_str::<Versioned>(text)
                .is_ok_and(|versioned| versioned.version > VERSION) =>
            {
                (1, "a newer pyamlfix saved this file".to_owned(), "upgrade pyamlfix")
            }
            other => {
                let error = other.err();
                let cause = error.as_ref().map_or("no version".to_owned(), ToString::to_string);
                let line = error.map_or(1, |error| error.line());
                (line, format!("not a saved schema: {}", shorten(&cause)), "run `pyamlfix schema`")
            }
        };
        let span = Span::at(source.line(line.saturating_sub(1)).start);
        let place = Location { source: source.clone(), span };
        Err(Box::new(Finding::error(INVALID_FILE, place, cause).help(mend)))
    }

    pub fn into_text(self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(&Self { version: VERSION, ..self }).map(|text| text + "\n")
    }

    /// Takes over what `old` knew of packages that this one has not read.
    pub fn keep_others(&mut self, mut old: Self, in_use: impl Fn(&str) -> bool) {
        old.packages.retain(|name, _| in_use(name) && !self.packages.contains_key(name));
        let kept = |token: &String| old.packages.contains_key(package_of(token));
        self.resources.extend(old.resources.into_iter().filter(|(token, _)| kept(token)));
        self.functions.extend(old.functions.into_iter().filter(|(token, _)| kept(token)));
        self.types.extend(old.types.into_iter().filter(|(token, _)| kept(token)));
        self.packages.append(&mut old.packages);
    }
}
