//! Reads a preview or a plan, and tells changes of spelling from real ones.

mod kind;
mod preview;
mod terraform;
mod tree;

pub(crate) use kind::Kind;

use crate::config::Step;
use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// A URN, or a Terraform address.
    pub resource: String,
    /// Empty when the change is to the resource as a whole.
    pub path: Vec<Step>,
    /// Secrets are masked in both.
    pub old: Json,
    pub new: Json,
    pub kind: Kind,
    pub note: Option<String>,
}

impl Change {
    fn whole(resource: &str, note: &str) -> Self {
        let (resource, note) = (resource.to_owned(), Some(note.to_owned()));
        Self {
            resource,
            path: Vec::new(),
            old: Json::Null,
            new: Json::Null,
            kind: Kind::Real,
            note,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Pulumi,
    Terraform,
}

const COMMANDS: &str = "run `pulumi preview --json | pyamlfix drift`, or `terraform show -json PLANFILE | pyamlfix drift` (`tofu` alike)";

/// Each of these may begin a value, which costs up to 400 bytes once it is parsed.
const MAX_MARKS: usize = 2_000_000;

/// The error is a sentence for the user, and holds nothing of the input.
pub(crate) fn read(text: &str) -> Result<(Tool, Vec<Change>), String> {
    if memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).nth(MAX_MARKS).is_some() {
        return Err(format!(
            "the input has more than the limit of {MAX_MARKS} commas and opening brackets"
        ));
    }
    let json: Json =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            match error.to_string().starts_with("recursion limit") {
                true => "the input is nested deeper than the limit of 128".to_owned(),
                false => format!(
                    "the input is not one JSON document (line {}); {COMMANDS}",
                    error.line()
                ),
            }
        })?;
    let has = |key: &str| json.get(key).is_some();
    if has("format_version") && (has("resource_changes") || has("planned_values")) {
        Ok((Tool::Terraform, terraform::changes(&json)))
    } else if preview::failed(&json) {
        Err("the preview failed, so its changes are incomplete; run `pulumi preview` to see why"
            .to_owned())
    } else if json.get("steps").is_some_and(Json::is_array) || has("changeSummary") {
        Ok((Tool::Pulumi, preview::changes(&json)))
    } else {
        Err(format!("the input is neither a preview nor a plan; {COMMANDS}"))
    }
}

fn items<'a>(json: &'a Json, key: &str) -> &'a [Json] {
    json.get(key).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

fn text<'a>(json: &'a Json, key: &str) -> &'a str {
    json.get(key).and_then(Json::as_str).unwrap_or_default()
}
