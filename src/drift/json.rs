//! Parses the JSON that Pulumi or Terraform prints. Values stay text until a changed resource
//! needs them, so memory follows the size of the input.

use crate::text::shorten;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

const USAGE_HINT: &str = "run `pulumi preview --json | pyamlfix drift`, or `terraform show -json PLANFILE | pyamlfix drift` (`tofu` alike)";

/// For one resource. Each of these may begin a value, which costs up to 400 bytes once it is parsed.
const MAX_DELIMITERS: usize = 2_000_000;

/// A sentence for the user, which holds nothing of the input.
pub(super) type InputError = String;

/// Streamed events are one document each.
pub(super) fn parse_documents<'a, T: Deserialize<'a>>(
    text: &'a str,
) -> impl Iterator<Item = Result<T, InputError>> {
    serde_json::Deserializer::from_str(text)
        .into_iter()
        .map(|result| result.map_err(|error| describe_error(&error)))
}

pub(super) fn unknown_step_error(step: &str, resource: &str) -> InputError {
    format!(
        "the step `{}` of {} is unknown to this pyamlfix, so it cannot tell what changes",
        shorten(step),
        shorten(resource)
    )
}

pub(super) fn wrong_format_error() -> InputError {
    format!("the input is neither a preview nor a plan; {USAGE_HINT}")
}

fn describe_error(error: &serde_json::Error) -> InputError {
    if error.to_string().starts_with("recursion limit") {
        "the input is nested deeper than the limit of 128".to_owned()
    } else if error.is_data() {
        wrong_format_error()
    } else {
        format!("the input is not whole JSON (line {}); {USAGE_HINT}", error.line())
    }
}

/// A value that has been left as text so far.
pub(super) type RawJson<'a> = Option<&'a RawValue>;

pub(super) fn parse_raw(value: RawJson<'_>) -> Result<Json, InputError> {
    let Some(text) = value.map(RawValue::get) else { return Ok(Json::Null) };
    if exceeds_size_limit(text) {
        return Err(format!(
            "a resource has more than the limit of {MAX_DELIMITERS} commas and opening brackets"
        ));
    }
    serde_json::from_str(text).map_err(|error| describe_error(&error))
}

pub(super) fn exceeds_size_limit(text: &str) -> bool {
    memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).nth(MAX_DELIMITERS).is_some()
}
