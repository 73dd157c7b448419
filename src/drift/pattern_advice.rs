//! Words the advice for a dropped newline, for a value that only the state has, and for ignoring an
//! input.

use super::change::{Drift, DriftCause};
use super::input::Tool;
use crate::config::{Step, path_text};
use crate::text::shorten;
use serde_json::Value as Json;

/// The maps whose values are base64, by resource type. The server decodes each value and encodes it
/// again, which always drops a newline.
const BASE64_MAPS: [(&str, &str); 3] = [
    ("kubernetes:core/v1:Secret", "data"),
    ("kubernetes:core/v1:SecretPatch", "data"),
    ("kubernetes:core/v1:ConfigMap", "binaryData"),
];

/// The option that makes the tool ignore changes to one input.
pub(super) struct IgnoreOption {
    /// The line to paste into the resource.
    pub line: String,
    /// A clause that gives the line and its drawback.
    pub advice: String,
}

impl IgnoreOption {
    pub fn new(path: &[Step], tool: Tool) -> Self {
        let path = path_text(path);
        let line = match tool {
            Tool::Pulumi => format!("options: {{ignoreChanges: [{}]}}", Json::from(path.as_str())),
            Tool::Terraform => format!("lifecycle {{ ignore_changes = [{path}] }}"),
        };
        let advice = format!(
            "add `{line}`, which hides this diff and every later change to `{}`, so none is deployed",
            shorten(&path)
        );
        Self { line, advice }
    }
}

/// True if the input at `path` of the resource `urn` is in one of the `BASE64_MAPS`.
pub(super) fn takes_base64(urn: &str, path: &[Step]) -> bool {
    let token = urn.split("::").nth(2).and_then(|types| types.rsplit('$').next());
    let (Some(token), Some(Step::Field(name))) = (token, path.first()) else { return false };
    BASE64_MAPS.contains(&(token, name.as_str()))
}

pub(super) fn newline_note(change: &Drift, is_block_scalar: bool) -> &'static str {
    let is_dropped = change.pattern.is_some() || change.cause == DriftCause::ReadBack;
    match (is_block_scalar, is_dropped) {
        (true, true) => "the block scalar ends in a newline, which the provider does not have",
        (true, false) => {
            "a secret, so it is not compared; its block scalar ends in a newline, which the provider may drop"
        }
        (false, _) => "the text ends in a newline, which the provider does not have",
    }
}

pub(super) fn newline_edit(is_block_scalar: bool, tool: Tool) -> &'static str {
    match tool {
        _ if is_block_scalar => "start the block with `|-` or `>-`, which leaves the newline out",
        Tool::Pulumi => "send the text without the newline",
        Tool::Terraform => "wrap the value in `chomp()`, which removes the newline",
    }
}

/// Says how to make the program send a field or item that only the state has. `literal` is its
/// value, unless that is a secret.
pub(super) fn addition_edit(change: &Drift, literal: Option<&str>) -> String {
    let condition = match change.cause {
        DriftCause::ReadBack => "",
        _ => "if you removed it, it happens once; ",
    };
    if change.list_with_extra_item().is_some() {
        format!(
            "{condition}if a separate resource adds it, declare all items in the list or all as resources; otherwise add the item to the list"
        )
    } else {
        let value = literal.map_or("the provider's value".to_owned(), shorten);
        format!("{condition}if the service adds it, write {value} there too")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_listed_maps_take_base64() {
        let urn = "urn:pulumi:dev::app::my:index:App$kubernetes:core/v1:Secret::login";
        assert!(takes_base64(urn, &[Step::Field("data".into()), Step::Field("token".into())]));
        assert!(!takes_base64(urn, &[Step::Field("stringData".into())]));
        assert!(!takes_base64("a.b", &[Step::Field("data".into())]));
    }
}
