//! Masks credentials that a preview or plan contains in plain text, so that `drift` hides the same
//! values as the other commands.

use super::change::Drift;
use super::json_text::as_collection;
use crate::config::Step;
use crate::secrecy::{is_credential_field, is_credential_name};
use serde_json::Value as Json;

impl Drift {
    /// Masks both values if the program sends a secret to this input, or if the name of the
    /// property or of a field inside it suggests a credential.
    pub(super) fn mask_if_credential(self, is_secret_in_program: bool) -> Self {
        let name = self.path.iter().rev().find_map(|step| match step {
            Step::Field(name) => Some(name.as_str()),
            Step::Index(_) => None,
        });
        let has_credential_name = name.is_some_and(is_credential_name);
        let is_secret = is_secret_in_program
            || [&self.old, &self.new]
                .iter()
                .any(|value| contains_credential(has_credential_name, value, true));
        if self.path.is_empty() || !is_secret {
            return self;
        }
        self.into_masked()
    }
}

/// True if `value` contains a string or number under a credential's name. `has_credential_name`
/// applies to the name of `value` itself. `may_parse` allows looking inside JSON strings, which is
/// done one level deep.
fn contains_credential(has_credential_name: bool, value: &Json, may_parse: bool) -> bool {
    match value {
        Json::Null | Json::Bool(_) => false,
        Json::Array(items) => {
            items.iter().any(|item| contains_credential(has_credential_name, item, may_parse))
        }
        Json::Object(entries) => entries.iter().any(|(name, value)| {
            let sibling =
                |other: &str| entries.get(other).map(|value| value.as_str().unwrap_or_default());
            contains_credential(is_credential_field(name, sibling), value, may_parse)
        }),
        _ if has_credential_name => true,
        _ => {
            may_parse
                && as_collection(value)
                    .is_some_and(|parsed| contains_credential(false, &parsed, false))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_credential_is_found_by_its_name_at_any_depth() {
        assert!(contains_credential(true, &json!(4815), true));
        assert!(contains_credential(
            false,
            &json!(r#"[{"name": "API_TOKEN", "value": "x"}]"#),
            true
        ));
        assert!(!contains_credential(false, &json!({"user": "app", "usePassword": true}), true));
    }
}
