//! The grammar of an IAM policy, as object types. Actions and resources are left free-form, since
//! no valid one looks like a number, and so are conditions, which take any scalar.

use super::ROOT;
use crate::schema::fields::Fields;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::LazyLock;

static GRAMMAR: LazyLock<BTreeMap<String, Fields>> = LazyLock::new(|| {
    let one_of = |values: [&str; 2]| json!({"enum": {"type": "string", "values": values}});
    let one_or_many = |one| json!({"union": [one, {"array": one}]});
    let (strings, principal) =
        (one_or_many(json!("string")), json!({"union": ["string", {"ref": "principal"}]}));
    let types = json!({
        ROOT: {"fields": {
            "Version": one_of(["2012-10-17", "2008-10-17"]),
            "Id": "string",
            "Statement": one_or_many(json!({"ref": "statement"})),
        }},
        "statement": {"fields": {
            "Sid": "string",
            "Effect": one_of(["Allow", "Deny"]),
            "Principal": principal,
            "NotPrincipal": principal,
            "Action": "unknown",
            "NotAction": "unknown",
            "Resource": "unknown",
            "NotResource": "unknown",
            "Condition": "unknown",
        }},
        "principal": {"fields": {
            "AWS": strings,
            "Service": strings,
            "Federated": strings,
            "CanonicalUser": strings,
            "*": strings,
        }},
    });
    serde_json::from_value(types).unwrap_or_default()
});

pub(super) fn object(name: &str) -> Option<&'static Fields> {
    GRAMMAR.get(name)
}
