//! Encrypted config values, as `pulumi config set --secret` writes them.

use super::{ResolvedScalar, resolve_scalar};
use crate::config::Step;
use crate::yaml::{Node, Tag};
use std::path::PathBuf;

/// Printed in place of a secret value, as in Pulumi's own output.
pub(crate) const MASK: &str = "[secret]";

/// A scalar that some project treats as secret. It is identified by its path in the file rather
/// than by its span, so that it can be found after an edit.
#[derive(Clone)]
pub(crate) struct SecretPlace {
    /// The file's canonical path.
    pub file: PathBuf,
    pub path: Vec<Step>,
    /// If the scalar contains JSON, the paths to the secret parts. An empty path means all of it.
    pub parts: Vec<Vec<Step>>,
    pub is_credential: bool,
}

/// True if the node is an encrypted value, `{secure: CIPHERTEXT}`, which may occur at any depth.
/// The map is ordinary data if its value is not a string, or if it is inside JSON text.
pub(crate) fn is_secret(node: &Node) -> bool {
    node.only_entry().is_some_and(|(key, entry)| {
        key == "secure"
            && entry.value.scalar().map(resolve_scalar) == Some(ResolvedScalar::Text)
            && entry.key.scalar().is_some_and(|scalar| scalar.tag != Tag::Json)
    })
}

/// Returns the node at `path`. Stops early at a secret and returns the secret, because the rest of
/// the path may be inside the encrypted text.
pub(crate) fn descend_until_secret<'n>(value: &'n Node, path: &[Step]) -> Option<&'n Node> {
    path.iter().try_fold(
        value,
        |node, step| if is_secret(node) { Some(node) } else { step.select_node(node) },
    )
}

/// True if the node contains a secret but is not itself one.
pub(crate) fn has_secret_inside(node: &Node) -> bool {
    !is_secret(node) && node.any_node(&is_secret)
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
