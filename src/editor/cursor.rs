//! Finds the scalar under the cursor in a YAML tree, and the path to it.

use crate::config::Step;
use crate::yaml::Node;

/// A list or map that contains the cursor, and the step from it towards the cursor.
pub(super) struct Ancestor<'a> {
    pub node: &'a Node,
    pub step: Step,
}

pub(super) struct Cursor<'a> {
    /// Ordered from the root down. On a map key, the last step leads to that key's value.
    pub ancestors: Vec<Ancestor<'a>>,
    pub node: &'a Node,
    pub is_on_map_key: bool,
}

impl<'a> Cursor<'a> {
    /// Returns the cursor at `offset`, or `None` if no scalar is there, as in a comment.
    pub fn find(root: &'a Node, offset: usize) -> Option<Self> {
        let (mut ancestors, mut node) = (Vec::new(), root);
        while node.scalar().is_none() {
            let has_cursor = |node: &Node| node.span.touches(offset);
            let mut entries = node.entries();
            if let Some((name, entry)) =
                entries.find(|(_, entry)| has_cursor(&entry.key) || has_cursor(&entry.value))
            {
                ancestors.push(Ancestor { node, step: Step::Field(name.into()) });
                if has_cursor(&entry.key) {
                    return Some(Self { ancestors, node: &entry.key, is_on_map_key: true });
                }
                node = &entry.value;
            } else {
                let (index, item) =
                    node.items().iter().enumerate().find(|(_, item)| has_cursor(item))?;
                ancestors.push(Ancestor { node, step: Step::Index(index) });
                node = item;
            }
        }
        Some(Self { ancestors, node, is_on_map_key: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::path_text;

    #[test]
    fn finds_map_keys_and_values_but_not_comments() {
        let text = "a:\n  - {name: value}  # note\n";
        let root = crate::yaml::load(text, false).unwrap().root;
        let at = |word: &str| {
            let cursor = Cursor::find(&root, text.find(word).unwrap())?;
            Some((
                path_text(cursor.ancestors.iter().map(|ancestor| &ancestor.step)),
                cursor.is_on_map_key,
            ))
        };
        assert_eq!(at("name"), Some(("a[0].name".to_owned(), true)));
        assert_eq!(at("value"), Some(("a[0].name".to_owned(), false)));
        assert_eq!(at("note"), None);
    }
}
