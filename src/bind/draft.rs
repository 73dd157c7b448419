//! Collects text edits to one file, and verifies that they change only what they were meant to.
//!
//! Each method records both a text edit and its expected effect on the YAML tree. [`Draft::finish`]
//! applies the edits, parses the result, and fails if the tree differs in any other way.

use crate::config::{File, literal_value};
use crate::diagnostic::{FatalError, Finding};
use crate::text::{Edit, Span, splice};
use crate::yaml::{self, EmitStyle, Entry, Kind, MoveTarget, NewEntry, Node, Patch, Style, Value};
use foldhash::{HashMap, HashSet};

/// A file with pending edits.
pub(crate) struct Draft<'a> {
    pub file: &'a File,
    edits: Vec<Edit>,
    /// The expected new value of each replaced scalar or flow collection, by its old span.
    replaced: HashMap<Span, Value>,
    /// The expected new entries of each mapping, by its old span.
    added: HashMap<Span, Vec<NewEntry>>,
    /// The spans of the keys whose entries are expected to be gone.
    removed: HashSet<Span>,
    /// New top-level blocks, which `finish` adds together after all other edits.
    blocks: Vec<NewEntry>,
}

impl<'a> Draft<'a> {
    pub fn new(file: &'a File) -> Self {
        let (edits, replaced, added, removed, blocks) = Default::default();
        Self { file, edits, replaced, added, removed, blocks }
    }

    /// Replaces `node` with `value`, written in flow style.
    pub fn replace(&mut self, node: &Node, value: Value) {
        let style = if self.file.root().flow { EmitStyle::Json } else { EmitStyle::Yaml };
        let edit = yaml::replace_scalar(&self.file.source, node, yaml::to_flow_yaml(&value, style));
        // A scalar with a YAML anchor can be reached twice, but must be edited only once.
        if self.replaced.insert(node.span, value).is_none() {
            self.edits.push(edit);
        }
    }

    /// Replaces `node` with an unquoted string. `word` must be a string that needs no quotes.
    pub fn replace_unquoted(&mut self, node: &Node, word: &str) {
        self.edits.push(yaml::replace_scalar(&self.file.source, node, word.to_owned()));
        self.replaced.insert(node.span, Value::string(word));
    }

    /// Renames a mapping key, and keeps its quoting style.
    pub fn rename(&mut self, key: &Node, name: &str) {
        match key.scalar() {
            Some(scalar) if scalar.is_bare() => self.replace_unquoted(key, name),
            Some(scalar) if scalar.style == Style::Single => {
                let quoted = format!("'{}'", name.replace('\'', "''"));
                self.edits.push(yaml::replace_scalar(&self.file.source, key, quoted));
                self.replaced.insert(key.span, Value::string(name));
            }
            _ => self.replace(key, Value::string(name)),
        }
    }

    /// Moves `entries` out of the mapping `from`. If the move cannot be written as text edits,
    /// `finish` fails, because the entries are not where they are expected.
    pub fn relocate(&mut self, from: &Node, entries: &[&Entry], to: MoveTarget<'_>) {
        let source = &self.file.source;
        let step = yaml::indent_step(source, self.file.root());
        self.edits.extend(yaml::relocate(source, step, from, entries, to).unwrap_or_default());
        self.removed.extend(entries.iter().map(|entry| entry.key.span));
        let moved = entries.iter().map(|entry| (entry.key_text(), literal_value(&entry.value)));
        match to {
            MoveTarget::In(mapping) => self
                .added
                .entry(mapping.span)
                .or_default()
                .extend(moved.map(|(name, value)| NewEntry::new(name, value))),
            MoveTarget::UnderEmpty(entry) => {
                _ = self.replaced.insert(entry.value.span, Value::map(moved))
            }
            MoveTarget::UnderNew(name) => self
                .added
                .entry(from.span)
                .or_default()
                .push(NewEntry::new(name, Value::map(moved))),
        }
    }

    /// Replaces parts of a string scalar. `text` is the whole string as it should read afterwards.
    pub fn replace_pieces(&mut self, node: &Node, pieces: &[Patch], text: String) {
        self.edits.extend(yaml::patch_scalar(&self.file.source, node, pieces, &text));
        self.replaced.insert(node.span, Value::string(text));
    }

    /// Adds entries to the mapping under the key `name` of `parent`, and creates it if necessary.
    pub fn add_under(&mut self, parent: &Node, name: &str, entries: Vec<NewEntry>) {
        let (source, root) = (&self.file.source, self.file.root());
        let Some(comment) = entries.first().map(|addition| addition.comment) else { return };
        let as_map = |entries: Vec<NewEntry>| {
            Value::map(entries.into_iter().map(|addition| (addition.name, addition.value)))
        };
        match parent.field_entry(name) {
            Some(entry) if entry.value.mapping().is_some() => {
                self.add_entries(&entry.value, entries)
            }
            Some(entry) => {
                if literal_value(&entry.value) == Value::Null {
                    self.edits.push(yaml::fill_empty(
                        source,
                        yaml::indent_step(source, root),
                        entry,
                        &entries,
                    ));
                }
                self.replaced.insert(entry.value.span, as_map(entries));
            }
            None if parent.span == root.span => {
                self.add_to_root(NewEntry { comment, ..NewEntry::new(name, as_map(entries)) })
            }
            None => self.add_entries(parent, vec![NewEntry::new(name, as_map(entries))]),
        }
    }

    pub fn add_to_root(&mut self, block: NewEntry) {
        self.blocks.push(block);
    }

    pub fn add_entries(&mut self, mapping: &Node, entries: Vec<NewEntry>) {
        self.edits.push(yaml::add_entries(
            &self.file.source,
            &self.file.document,
            mapping,
            &entries,
        ));
        self.added.insert(mapping.span, entries);
    }

    /// Removes the entries with these `keys` from `block`, which is an entry of `parent`. Removes
    /// `block` too if it becomes empty. Comments on their own lines are kept.
    pub fn remove_under(&mut self, parent: &Node, block: &Entry, keys: &HashSet<Span>) {
        let source = &self.file.source;
        let is_removed = |entry: &Entry| keys.contains(&entry.key.span);
        let is_emptied = block.value.entries().all(|(_, entry)| is_removed(entry));
        let added = self.added.get(&block.value.span);
        if is_emptied && added.is_none() {
            self.removed.insert(block.key.span);
            if block.value.flow {
                return self.remove_entry(parent, block);
            }
            // Keep a comment that follows the block's key on the same line.
            let rest = Span::new(
                block.key.span.end,
                source.line_span(source.line_of(block.key.span.end)).end,
            );
            self.edits.push(match rest.slice(&source.text).find('#') {
                Some(comment) => {
                    Edit::new(Span::new(block.key.span.start, rest.start + comment), "")
                }
                None => yaml::remove_lines(source, block.key.span),
            });
        } else if let Some(added) = added
            && is_emptied
            && block.value.flow
        {
            let value = Value::map(
                added.iter().map(|addition| (addition.name.clone(), addition.value.clone())),
            );
            self.edits.retain(|edit| {
                !(block.value.span.start..block.value.span.end).contains(&edit.span.start)
            });
            return self.replace(&block.value, value);
        }
        self.removed.extend(
            block
                .value
                .entries()
                .map(|(_, entry)| entry.key.span)
                .filter(|span| keys.contains(span)),
        );
        self.edits.extend(yaml::remove_entries(source, &block.value, is_removed));
    }

    /// Removes a top-level entry, whose value must be a scalar.
    pub fn remove_from_root(&mut self, entry: &Entry) {
        self.removed.insert(entry.key.span);
        self.remove_entry(self.file.root(), entry);
    }

    fn remove_entry(&mut self, parent: &Node, block: &Entry) {
        self.edits.extend(yaml::remove_entries(&self.file.source, parent, |entry| {
            entry.key.span == block.key.span
        }));
    }

    pub fn remove_comment(&mut self, comment: Span) {
        self.edits.push(yaml::remove_lines(&self.file.source, comment));
    }

    /// Applies the edits and returns the parsed result. Fails if edits overlap, or if the result
    /// does not parse or differs from the original in a way that was not recorded.
    pub fn finish(mut self) -> Result<File, FatalError> {
        let file = self.file;
        let blocks = std::mem::take(&mut self.blocks);
        if !blocks.is_empty() {
            self.add_entries(file.root(), blocks);
        }
        if self.edits.is_empty() && self.replaced.is_empty() && self.removed.is_empty() {
            return Ok(file.clone());
        }
        let first = self.edits.first().map_or(Span::at(0), |edit| edit.span);
        let refuse = |span: Span, why: &str| {
            let message = format!("the edited file would not read back as intended: {why}");
            let help = "nothing was written; write this part in plain block style";
            Box::new(Finding::cannot_run(file.locate(span), message).help(help))
        };
        let text = splice(&file.source.text, std::mem::take(&mut self.edits));
        let text = text.ok_or_else(|| refuse(first, "two edits overlap"))?;
        let edited = File::parse(file.role.clone(), file.source.with_text(text));
        let edited = edited.map_err(|error| refuse(first, &error.message))?;
        match self.find_unintended_change(file.root(), edited.root()) {
            Some(span) => Err(refuse(span, "this value would change")),
            None => Ok(edited),
        }
    }

    /// Returns the span of the first node in `old` whose counterpart in `new` is not what the
    /// recorded edits should produce. This compares syntax, not delivered values: an unedited
    /// scalar must keep even its quoting style.
    fn find_unintended_change(&self, old: &Node, new: &Node) -> Option<Span> {
        let same = match (&old.kind, &new.kind) {
            _ if (old.flow || old.scalar().is_some()) && self.replaced.contains_key(&old.span) => {
                self.replaced.get(&old.span) == Some(&literal_value(new))
            }
            (Kind::Scalar(scalar), _) => new.scalar() == Some(scalar),
            (Kind::Sequence(before), Kind::Sequence(after)) if before.len() == after.len() => {
                return before
                    .iter()
                    .zip(after.iter())
                    .find_map(|(old, new)| self.find_unintended_change(old, new));
            }
            (Kind::Mapping(_), Kind::Mapping(_)) => {
                return self.find_unintended_change_in_mapping(old, new);
            }
            _ => false,
        };
        (!same).then_some(old.span)
    }

    /// Like `find_unintended_change`, for two mappings. The added entries must be present, the
    /// removed ones gone, and the rest in their original order.
    fn find_unintended_change_in_mapping(&self, old: &Node, new: &Node) -> Option<Span> {
        let (before, after) = (old.mapping()?, new.mapping()?);
        let added = self.added.get(&old.span).map_or(&[][..], Vec::as_slice);
        let is_present = |addition: &NewEntry| {
            new.get(&addition.name).is_some_and(|node| literal_value(node) == addition.value)
        };
        let staying = || {
            before
                .iter()
                .filter(|entry| self.removed.is_empty() || !self.removed.contains(&entry.key.span))
        };
        if after.len() != staying().count() + added.len() || !added.iter().all(is_present) {
            return Some(old.span);
        }
        let new_names: HashSet<&str> =
            added.iter().map(|addition| addition.name.as_str()).collect();
        let kept = after
            .iter()
            .filter(|entry| new_names.is_empty() || !new_names.contains(entry.key_text()));
        staying().zip(kept).find_map(|(old, new)| {
            self.find_unintended_change(&old.key, &new.key)
                .or_else(|| self.find_unintended_change(&old.value, &new.value))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Files;

    fn edited(body: &str, edit: impl Fn(&mut Draft<'_>, &Node)) -> Result<String, String> {
        let files = Files::sample(body, "");
        let mut draft = Draft::new(&files.project);
        edit(&mut draft, files.project.root());
        let file = draft.finish().map_err(|finding| finding.message)?;
        Ok(file.source.text.trim_start_matches("name: app\nruntime: yaml\n").to_owned())
    }

    #[test]
    fn an_edit_leaves_comments_and_other_values_as_they_were() {
        let text = edited("a: 1.10 # why\nb: 1.10", |draft, root| {
            draft.replace(root.get("a").unwrap(), Value::string("1.10"))
        });
        assert_eq!(text.unwrap(), "a: \"1.10\" # why\nb: 1.10\n");
    }

    #[test]
    fn an_edit_that_reads_back_as_something_else_is_refused() {
        for word in ["1.10", "x\nc: added", "[unclosed"] {
            let text = edited("a: old", |draft, root| {
                draft.replace_unquoted(root.get("a").unwrap(), word)
            });
            assert!(text.unwrap_err().starts_with("the edited file would not read back"), "{word}");
        }
    }
}
