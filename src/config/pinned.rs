//! The types that a project pins for its config keys.
//!
//! ```yaml
//! pyamlfix:
//!   types:
//!     version: string
//! ```

use super::{File, KeyPath, Type};
use crate::text::{Location, OrderedMap, shorten};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) struct PinnedType<'a> {
    pub ty: Type,
    pub file: &'a File,
    /// The key as the entry spells it.
    pub key: &'a Node,
    /// The name of the type.
    pub node: &'a Node,
}

#[derive(Default)]
pub(crate) struct PinnedTypes<'a> {
    pub types: OrderedMap<KeyPath, PinnedType<'a>>,
    /// The location and message of each invalid entry.
    pub errors: Vec<(Location, String)>,
}

impl<'a> PinnedTypes<'a> {
    /// Reads `types:` from each `pyamlfix:` block. A later block overrides an earlier one.
    pub(super) fn read(
        blocks: impl Iterator<Item = (&'a File, &'a Node)>,
        parse_key: impl Fn(&str) -> Option<KeyPath>,
    ) -> Self {
        let mut pinned = Self::default();
        for (file, block) in blocks {
            pinned.read_block(file, block, &parse_key);
        }
        pinned
    }

    fn read_block(
        &mut self,
        file: &'a File,
        block: &'a Node,
        parse_key: impl Fn(&str) -> Option<KeyPath>,
    ) {
        let mut report =
            |node: &Node, message: String| self.errors.push((file.locate(node.span), message));
        let types = block.get("types");
        for node in types.into_iter().chain([block]) {
            if node.mapping().is_none() && node.text() != Some("") {
                let example = "pyamlfix: {types: {version: string}}";
                report(node, format!("`pyamlfix.types` must map keys to types, as in `{example}`"));
            }
        }
        for (spelling, entry) in types.into_iter().flat_map(Node::entries) {
            let node = &entry.value;
            match (parse_key(spelling), Type::parse(node.text().unwrap_or_default())) {
                (Some(key_path), Ok(ty)) => {
                    _ = self.types.insert(key_path, PinnedType { ty, file, key: &entry.key, node })
                }
                (None, _) => {
                    report(&entry.key, format!("`{}` is not a valid config key", shorten(spelling)))
                }
                (_, Err(message)) => report(node, message),
            }
        }
    }
}
