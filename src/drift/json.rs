//! Parses the JSON that Pulumi or Terraform prints. Property values stay unparsed unless their
//! resource has changed, which keeps memory use proportional to the size of the input.

use crate::text::shorten;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

const USAGE_HINT: &str = "run `pulumi preview --json | pyamlfix drift`, or `terraform show -json PLANFILE | pyamlfix drift` (or the same with `tofu`)";

/// The limit on `,`, `[` and `{` in one resource's properties. Each may begin a value, and a parsed
/// value costs up to 400 bytes.
const MAX_DELIMITERS: usize = 2_000_000;

/// An error message for the user. It never quotes a property value, which could be a secret.
pub(super) type InputError = String;

/// Parses consecutive JSON documents: one for a preview or plan, or one per streamed event.
pub(super) fn parse_documents<'a, T: Deserialize<'a>>(
    text: &'a str,
) -> impl Iterator<Item = Result<T, InputError>> {
    serde_json::Deserializer::from_str(text)
        .into_iter()
        .map(|result| result.map_err(|error| describe_error(&error)))
}

pub(super) fn unknown_step_error(step: &str, resource: &str) -> InputError {
    format!(
        "the step `{}` of {} is unknown to this version of pyamlfix, so it cannot tell what changes",
        shorten(step),
        shorten(resource)
    )
}

pub(super) fn wrong_format_error() -> InputError {
    format!("the input is neither a preview nor a plan; {USAGE_HINT}")
}

/// Words a parse error without serde's own message, which may quote the input.
fn describe_error(error: &serde_json::Error) -> InputError {
    if error.to_string().starts_with("recursion limit") {
        "the input is nested deeper than the limit of 128".to_owned()
    } else if error.is_data() {
        wrong_format_error()
    } else {
        format!("the input is incomplete or invalid JSON (line {}); {USAGE_HINT}", error.line())
    }
}

/// A JSON value that has not been parsed yet. `None` if it is absent.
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
