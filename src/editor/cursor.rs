//! Where a cursor stands in a file's tree.

use crate::config::Step;
use crate::yaml::Node;

/// One step down from a list or a map.
pub(super) struct Descent<'a> {
    pub from: &'a Node,
    pub step: Step,
}

pub(super) struct Cursor<'a> {
    /// From the root to the value under the cursor, or to the value of the name under it.
    pub trail: Vec<Descent<'a>>,
    pub node: &'a Node,
    pub is_on_a_name: bool,
}

impl<'a> Cursor<'a> {
    /// `None` where there is no scalar, as in a comment.
    pub fn find(root: &'a Node, offset: usize) -> Option<Self> {
        let (mut trail, mut from) = (Vec::new(), root);
        while from.scalar().is_none() {
            let is_here = |node: &Node| node.span.touches(offset);
            let mut entries = from.entries();
            if let Some((name, entry)) =
                entries.find(|(_, entry)| is_here(&entry.key) || is_here(&entry.value))
            {
                trail.push(Descent { from, step: Step::Field(name.into()) });
                if is_here(&entry.key) {
                    return Some(Self { trail, node: &entry.key, is_on_a_name: true });
                }
                from = &entry.value;
            } else {
                let (index, item) =
                    from.items().iter().enumerate().find(|(_, item)| is_here(item))?;
                trail.push(Descent { from, step: Step::Index(index) });
                from = item;
            }
        }
        Some(Self { trail, node: from, is_on_a_name: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::path_text;

    #[test]
    fn a_cursor_is_on_a_name_on_a_value_or_on_nothing() {
        let text = "a:\n  - {name: value}  # note\n";
        let root = crate::yaml::load(text, false).unwrap().root;
        let at = |word: &str| {
            let cursor = Cursor::find(&root, text.find(word).unwrap())?;
            Some((path_text(cursor.trail.iter().map(|descent| &descent.step)), cursor.is_on_a_name))
        };
        assert_eq!(at("name"), Some(("a[0].name".to_owned(), true)));
        assert_eq!(at("value"), Some(("a[0].name".to_owned(), false)));
        assert_eq!(at("note"), None);
    }
}
