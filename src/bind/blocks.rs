//! Adds and removes bindings in the top-level blocks of one file, along with the comment that
//! introduces them.

use super::Purpose;
use super::binder::BindingEntry;
use super::draft::Draft;
use crate::config::{
    BINDINGS_COMMENT, Project, Role, Shape, VARIABLES_COMMENT, has_generated_style,
};
use crate::text::Span;
use crate::yaml::{Entry, NewEntry, Value};
use foldhash::HashSet;

/// The entries to add to and remove from one file's `config`, `configuration` and `variables`.
pub(super) struct BlockEdits<'e> {
    pub added: &'e [BindingEntry],
    /// The spans of the map keys of the entries to remove.
    pub removed: HashSet<Span>,
    pub purpose: Purpose,
}

impl BlockEdits<'_> {
    pub fn apply(&self, draft: &mut Draft<'_>, project: &Project<'_>) {
        let mut has_comment = false;
        for name in ["config", "configuration", "variables"] {
            let comment: &[&str] = if has_comment && name == "variables" {
                &VARIABLES_COMMENT
            } else {
                &BINDINGS_COMMENT
            };
            has_comment |= self.edit_block(draft, name, comment);
        }
        self.edit_project_name(draft, project);
    }

    /// Adds a top-level `name` if one is required, or removes a `name` that we added earlier.
    ///
    /// A compiler's output must have a `name`. Early hosts also crash without one if a variable
    /// reads a config key, as ours do. We write it last, and remove it with the last of our
    /// variables.
    fn edit_project_name(&self, draft: &mut Draft<'_>, project: &Project<'_>) {
        let root = draft.file.root();
        let Some(name) = root.field_entry("name") else {
            let may_crash = project.shape != Shape::Component
                && project.releases.oldest.has_early_host
                && self.added.iter().any(|entry| entry.block == "variables");
            if may_crash || self.purpose == Purpose::Compiled {
                draft.add_to_root(NewEntry::new("name", Value::string(project.name)));
            }
            return;
        };
        let [.., (before, variables), (last, _)] = root.entries().collect::<Vec<_>>()[..] else {
            return;
        };
        let is_ours = (before, last) == ("variables", "name")
            && draft.file.role == Role::Main
            && has_generated_style(&name.value);
        let is_removed = |(_, entry): (&str, &Entry)| self.removed.contains(&entry.key.span);
        if is_ours
            && !self.removed.is_empty()
            && self.added.is_empty()
            && variables.value.entries().all(is_removed)
        {
            draft.remove_from_root(name);
        }
    }

    /// Adds and removes the bindings in the block `name`. Adds `comment` with the first binding and
    /// removes it with the last. Returns true if the block has our comment afterwards.
    fn edit_block(
        &self,
        draft: &mut Draft<'_>,
        name: &str,
        comment: &'static [&'static str],
    ) -> bool {
        let (file, root) = (draft.file, draft.file.root());
        let block = root.field_entry(name);
        let comments = block.map(|block| file.marker_comments(block)).unwrap_or_default();
        let entries = self.added.iter().filter(|entry| entry.block == name);
        let mut added: Vec<NewEntry> =
            entries.map(|entry| NewEntry::new(entry.name.clone(), entry.value.clone())).collect();
        if let Some(first) = added.first_mut()
            && comments.is_empty()
            && self.purpose == Purpose::Source
        {
            first.comment = comment;
        }
        let has_additions = !added.is_empty();
        draft.add_under(root, name, added);
        let is_removed = |entry: &Entry| self.removed.contains(&entry.key.span);
        let Some(block) =
            block.filter(|block| block.value.entries().any(|(_, entry)| is_removed(entry)))
        else {
            return has_additions || !comments.is_empty();
        };
        let is_under_comment =
            |entry: &Entry| comments.first().is_some_and(|span| span.start < entry.key.span.start);
        let mut remaining =
            block.value.entries().map(|(_, entry)| entry).filter(|entry| !is_removed(entry));
        let keeps_comment = has_additions
            || remaining.any(|entry| is_under_comment(entry) && has_generated_style(&entry.value));
        draft.remove_under(root, block, &self.removed);
        if !keeps_comment {
            comments.iter().for_each(|comment| draft.remove_comment(*comment));
        }
        keeps_comment
    }
}
