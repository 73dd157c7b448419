//! Reads version 1 of a saved schema. It has types, and no catalogue, so it says nothing of names.

use super::{FieldType, Fields, Member, Saved};
use crate::text::OrderedMap;
use serde::Deserialize;
use std::collections::BTreeMap;

type Types = OrderedMap<String, FieldType>;

#[derive(Deserialize)]
struct FirstResource {
    inputs: Types,
    /// What `get` takes, which the host checks against the outputs.
    #[serde(default)]
    state: Types,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FirstFormat {
    packages: BTreeMap<String, Option<String>>,
    resources: BTreeMap<String, FirstResource>,
    functions: BTreeMap<String, Types>,
    types: BTreeMap<String, Types>,
}

fn fields(types: Types) -> Fields {
    Fields { types, ..Fields::default() }
}

fn member(inputs: Types, outputs: Types) -> Member {
    Member { inputs: fields(inputs), outputs: fields(outputs), ..Member::default() }
}

impl FirstFormat {
    pub fn migrated(self) -> Saved {
        let (resources, functions) = (self.resources.into_iter(), self.functions.into_iter());
        let mut saved = Saved::default();
        saved.packages = self.packages;
        saved.resources =
            resources.map(|(token, old)| (token, member(old.inputs, old.state))).collect();
        saved.functions =
            functions.map(|(token, inputs)| (token, member(inputs, Types::default()))).collect();
        saved.types = self.types.into_iter().map(|(token, types)| (token, fields(types))).collect();
        saved
    }
}
