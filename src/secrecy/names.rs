//! What a name says about whether its value is a credential.

use crate::schema::TypedMember;
use crate::text::is_typo_of;
use crate::yaml::Node;

/// Endings that mean a credential wherever they appear, even if a provider has not marked the input.
const DEFINITE_SUFFIXES: [&str; 7] = [
    "password",
    "passwd",
    "passphrase",
    "privatekey",
    "secretkey",
    "secretaccesskey",
    "clientsecret",
];

/// Endings that usually mean one. They count only where no provider's marks say otherwise, since
/// the `creationToken` of a file system is an ordinary name.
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

/// These count only as a word of their own: `rootPass` is a credential, and `bypass` is not.
const SHORT_WORDS: [&str; 2] = ["pass", "pwd"];

/// Endings of fields that name a secret which is stored elsewhere, as Helm charts have them.
const REFERENCE_SUFFIXES: [&str; 3] = ["existingsecret", "pullsecret", "tlssecret"];

/// Case, `_` and `-` do not count. This is asked of every name in a program, so the last letter is tested first.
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

fn ends_with_word(name: &str, word: &str) -> bool {
    let split = name.len().checked_sub(word.len()).and_then(|at| name.split_at_checked(at));
    split.is_some_and(|(before, last)| {
        let starts_in_camel_case =
            last.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
        last.eq_ignore_ascii_case(word)
            && (starts_in_camel_case || !before.ends_with(char::is_alphabetic))
    })
}

/// Whether the name can hardly mean anything but a credential, as `adminPassword` does.
pub(super) fn is_definite_credential_name(name: &str) -> bool {
    ends_with_any(name, &DEFINITE_SUFFIXES)
}

/// Whether the name is enough to mask a value where no provider says which values are secret.
/// `DB_PASSWORD` and `token` are, and `passwordFile` and `sharedCredentialsFiles` are not.
pub(crate) fn is_credential_name(name: &str) -> bool {
    is_definite_credential_name(name)
        || ends_with_any(name, &LIKELY_SUFFIXES) && !ends_with_any(name, &REFERENCE_SUFFIXES)
        || SHORT_WORDS.iter().any(|word| ends_with_word(name, word))
}

/// Whether an entry of a map is a credential by its name, or by the name beside it, as the `value`
/// in `{name: DB_PASSWORD, value: x}` is.
pub(super) fn is_credential_entry(map: &Node, name: &str) -> bool {
    is_credential_field(name, |other| map.get(other).map(|node| node.text().unwrap_or_default()))
}

/// The same for any kind of map. `neighbour` gives the text of another entry, which is empty for a structure.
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

/// For an input that its provider marks secret: whether the name says what it holds, as `passwordWo`
/// does. A general carrier such as `value` or `secretString` may hold anything.
pub(super) fn describes_credential(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let words = ["password", "passphrase", "token", "privatekey", "credential", "connectionstring"];
    is_credential_name(name)
        || lower.ends_with("key")
        || words.iter().any(|word| lower.contains(word))
}

/// Whether a map's key is meant to make its value secret: `fn::secret`, `secure`, or a typo of one.
pub(super) fn is_secret_marker(name: &str) -> bool {
    match name.split_at_checked(3) {
        Some((start, function)) if start.eq_ignore_ascii_case("fn:") => {
            is_typo_of(function.trim_start_matches(':'), "secret")
        }
        Some((start, _)) => start.eq_ignore_ascii_case("sec") && is_typo_of(name, "secure"),
        None => false,
    }
}

/// Whether a resource's output is a secret. The built-in types mark only inputs, so names count too.
pub(crate) fn is_secret_output(token: &str, types: Option<TypedMember<'_>>, output: &str) -> bool {
    types.is_some_and(|types| types.outputs().is_secret(output) || types.inputs().is_secret(output))
        || is_credential_name(output)
        || output == "result" && is_credential_name(token)
}

/// Whether a text is one `${...}` and nothing else, so that it holds only a name.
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
