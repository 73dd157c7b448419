//! Encrypted config values, as `pulumi config set --secret` writes them.

use super::{ResolvedScalar, read};
use crate::config::Step;
use crate::yaml::{Node, Tag};
use std::path::PathBuf;

/// Stands for a secret wherever a value is shown, as it does in Pulumi's own output.
pub(crate) const MASK: &str = "[secret]";

/// A scalar in a file that is secret to some project. It is known by its path, which an edit does not move.
#[derive(Clone)]
pub(crate) struct SecretPlace {
    /// The file's canonical path.
    pub file: PathBuf,
    pub path: Vec<Step>,
    /// The paths to the secret parts of the JSON that it spells. An empty one stands for all of it.
    pub parts: Vec<Vec<Step>>,
    pub is_credential: bool,
}

/// `{secure: CIPHERTEXT}`, at any depth. With anything but a string, and inside JSON text, it is
/// ordinary data.
pub(crate) fn is_secret(node: &Node) -> bool {
    node.only_entry().is_some_and(|(key, entry)| {
        key == "secure"
            && entry.value.scalar().map(read) == Some(ResolvedScalar::Text)
            && entry.key.scalar().is_some_and(|scalar| scalar.tag != Tag::Json)
    })
}

/// The part of a value at a path, or else the secret on the way, whose text may hold the rest.
pub(crate) fn part_or_secret<'n>(value: &'n Node, path: &[Step]) -> Option<&'n Node> {
    path.iter()
        .try_fold(value, |node, step| if is_secret(node) { Some(node) } else { step.child(node) })
}

pub(crate) fn has_secret_inside(node: &Node) -> bool {
    !is_secret(node) && node.holds(&is_secret)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_one_entry_named_secure_that_holds_text() {
        for (yaml, expected) in [
            ("secure: v1:abc", true),
            ("secure: true", false),
            ("{secure: a, other: b}", false),
            ("inner: {secure: a}", false),
        ] {
            assert_eq!(
                is_secret(&crate::yaml::load(yaml, false).unwrap().root),
                expected,
                "{yaml}"
            );
        }
    }
}
