//! Heuristics that recognise credentials by the name of their key, field or output.

use crate::schema::TypedMember;
use crate::text::{is_typo_of, letters_of};
use crate::yaml::Node;

/// Suffixes that always indicate a credential, even if the provider does not mark the input secret.
const DEFINITE_SUFFIXES: [&str; 7] = [
    "password",
    "passwd",
    "passphrase",
    "privatekey",
    "secretkey",
    "secretaccesskey",
    "clientsecret",
];

/// Suffixes that usually indicate a credential. A provider's schema overrides them: a file system's
/// `creationToken`, for example, is not secret.
const LIKELY_SUFFIXES: [&str; 10] = [
    "token",
    "secret",
    "apikey",
    "accesskey",
    "accountkey",
    "credential",
    "credentials",
    "connectionstring",
    "kubeconfig",
    "privatekeypem",
];

/// Suffixes that count only as a separate word: `rootPass` is a credential, and `bypass` is not.
const SHORT_WORDS: [&str; 2] = ["pass", "pwd"];

/// Suffixes of fields that only name a secret stored elsewhere, as is common in Helm charts.
const REFERENCE_SUFFIXES: [&str; 3] = ["existingsecret", "pullsecret", "tlssecret"];

/// True if `name` ends with one of `suffixes`, ignoring case, `_` and `-`. This runs for every name
/// in a program, so the last letter is compared first for speed.
fn ends_with_any(name: &str, suffixes: &[&str]) -> bool {
    let backwards = name
        .bytes()
        .rev()
        .filter(|byte| !matches!(byte, b'_' | b'-'))
        .map(|byte| byte.to_ascii_lowercase());
    let last = backwards.clone().next();
    let mut candidates = suffixes.iter().filter(|suffix| suffix.bytes().last() == last);
    candidates.any(|suffix| backwards.clone().take(suffix.len()).eq(suffix.bytes().rev()))
}

/// True if `word` is the last word of `name`, in camel case or after a non-letter.
fn ends_with_word(name: &str, word: &str) -> bool {
    let split = name.len().checked_sub(word.len()).and_then(|at| name.split_at_checked(at));
    split.is_some_and(|(before, last)| {
        let starts_in_camel_case =
            last.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
        last.eq_ignore_ascii_case(word)
            && (starts_in_camel_case || !before.ends_with(char::is_alphabetic))
    })
}

/// True for a name that almost certainly denotes a credential, such as `adminPassword`.
pub(super) fn is_definite_credential_name(name: &str) -> bool {
    ends_with_any(name, &DEFINITE_SUFFIXES)
}

/// True if `name` alone is reason to mask a value when no provider schema applies. `DB_PASSWORD`
/// and `token` qualify; `passwordFile` and `sharedCredentialsFiles` do not.
pub(crate) fn is_credential_name(name: &str) -> bool {
    is_definite_credential_name(name)
        || ends_with_any(name, &LIKELY_SUFFIXES) && !ends_with_any(name, &REFERENCE_SUFFIXES)
        || SHORT_WORDS.iter().any(|word| ends_with_word(name, word))
}

/// True if the entry `name` of a YAML map is a credential, going by its own name or a sibling
/// entry. An example of the latter is `value` in `{name: DB_PASSWORD, value: x}`.
pub(super) fn is_credential_entry(map: &Node, name: &str) -> bool {
    is_credential_field(name, |other| map.get(other).map(|node| node.text().unwrap_or_default()))
}

/// Like `is_credential_entry`, for any kind of map. `sibling` looks up another entry of the map,
/// and returns its text, or `""` if it is a list or map.
pub(crate) fn is_credential_field<'m>(
    name: &str,
    sibling: impl Fn(&str) -> Option<&'m str>,
) -> bool {
    match name {
        "value" => sibling("name").or_else(|| sibling("key")).is_some_and(is_credential_name),
        // `{secret: db-login, version: latest}` only names a secret.
        "secret" => !["version", "versions", "items"].iter().any(|other| sibling(other).is_some()),
        _ => is_credential_name(name),
    }
}

/// True if the name of an input that is marked secret says that it is a credential, as `passwordWo`
/// does. A generic name such as `value` or `secretString` could hold anything.
pub(super) fn describes_credential(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let words = ["password", "passphrase", "token", "privatekey", "credential", "connectionstring"];
    is_credential_name(name)
        || lower.ends_with("key")
        || words.iter().any(|word| lower.contains(word))
}

/// True if `name` may be a typo of a name that marks a secret. Each is compared as a single word, so
/// that a letter or two more, as in `masterPasswordDb`, does not unmask a value.
pub(super) fn may_misspell(name: &str, secret_name: &str) -> bool {
    is_typo_of(&letters_of(name), &letters_of(secret_name))
}

/// True if a map key is `fn::secret`, `secure` or a typo of either, and so marks a secret.
pub(super) fn is_secret_marker(name: &str) -> bool {
    match name.split_at_checked(3) {
        Some((start, function)) if start.eq_ignore_ascii_case("fn:") => {
            may_misspell(function.trim_start_matches(':'), "secret")
        }
        Some((start, _)) => start.eq_ignore_ascii_case("sec") && may_misspell(name, "secure"),
        None => false,
    }
}

/// True if `output` of the resource type `token` is secret. The built-in schemas mark only inputs,
/// so names are checked too.
pub(crate) fn is_secret_output(token: &str, types: Option<TypedMember<'_>>, output: &str) -> bool {
    types.is_some_and(|types| types.outputs().is_secret(output) || types.inputs().is_secret(output))
        || is_credential_name(output)
        || output == "result" && is_credential_name(token)
}

/// True if `text` is exactly one `${...}`, so that it reveals only a name.
pub(super) fn is_single_reference(text: &str) -> bool {
    text.starts_with("${") && text.find('}') == Some(text.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_credential_by_its_last_word() {
        for name in ["password", "DB_PASSWORD", "api-key", "rootPass", "SMTP_PASS", "authToken"] {
            assert!(is_credential_name(name), "{name}");
        }
        for name in ["bypass", "BYPASS", "passwordFile", "tokenUrl", "existingSecret", "key", ""] {
            assert!(!is_credential_name(name), "{name}");
        }
    }

    #[test]
    fn a_marked_input_is_a_credential_unless_its_name_is_generic() {
        assert!(["passwordWo", "primaryKey", "token"].into_iter().all(describes_credential));
        assert!(
            !["value", "secretString", "data", "username"].into_iter().any(describes_credential)
        );
    }

    #[test]
    fn sibling_entries_decide_for_value_and_secret() {
        let is_credential = |map: &str, name| {
            is_credential_entry(&crate::yaml::load(map, false).unwrap().root, name)
        };
        assert!(is_credential("{name: DB_PASSWORD, value: x}", "value"));
        assert!(!is_credential("{name: DB_HOST, value: x}", "value"));
        assert!(is_credential("{url: x, secret: y}", "secret"));
        assert!(!is_credential("{secret: db-login, version: latest}", "secret"));
    }

    #[test]
    fn a_misspelt_secret_marker_is_recognised() {
        assert!(
            ["fn::secret", "fn:secret", "Fn::Secrt", "secur"].into_iter().all(is_secret_marker)
        );
        assert!(!["fn::select", "second", "secret"].into_iter().any(is_secret_marker));
    }
}
