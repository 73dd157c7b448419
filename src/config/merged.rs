//! A program that the runtime option `merge` combines from several files, from language host 1.40.
//!
//! The files' texts are concatenated into one in-memory file, so that a span identifies a single
//! position in the whole program. `File::locate` maps a span back to the file on disk.

use super::file::MergedFile;
use super::{File, Role};
use crate::text::{OrderedMap, Source, Span};
use crate::yaml::{Document, Entry, Kind, Mapping, Node};
use std::path::Path;
use std::sync::Arc;

/// The sections whose entries the host merges. For any other section, the first file wins.
pub(crate) const MERGED_SECTIONS: [&str; 4] = ["config", "variables", "resources", "outputs"];

impl File {
    /// Merges `files`, which must be sorted by name, into one program. One may be the project file.
    pub fn merged(folder: &Path, files: Vec<File>) -> Self {
        let (mut text, mut members, mut comments) = (String::new(), Vec::new(), Vec::new());
        for file in files {
            text += &format!("--- # {}\n", file.source.file_name());
            let start = text.len();
            text += &file.source.text;
            if !text.ends_with('\n') {
                text.push('\n');
            }
            comments.extend(file.document.comments.iter().map(|comment| comment.shifted(start)));
            members.push(MergedFile { start, file });
        }
        let first_alias = members
            .iter()
            .find_map(|member| Some(member.file.document.first_alias?.shifted(member.start)));
        let root = map_node(Span::new(0, text.len()), merge_top_level(&members));
        let document = Document { root, comments: comments.into(), first_alias, end: text.len() };
        let source = Arc::new(Source::new(folder.join("*.yaml"), text));
        Self {
            role: Role::Main,
            source,
            document,
            is_json: false,
            members: members.into(),
            is_all_secret: false,
            spans_named_as_secrets: Arc::default(),
        }
    }

    pub fn is_merged(&self) -> bool {
        !self.members.is_empty()
    }

    /// Returns the members of a merged file, or else the file itself.
    pub fn real_files(&self) -> impl Iterator<Item = &File> {
        let itself = (!self.is_merged()).then_some(self);
        self.members.iter().map(|member| &member.file).chain(itself)
    }

    /// Converts an offset in the file at `path` to an offset in this file. Returns `None` unless
    /// `path` is this file or one of its members.
    pub fn offset_of(&self, path: &Path, offset: usize) -> Option<usize> {
        let member = self.members.iter().find(|member| member.file.source.path == path);
        member.map(|member| member.start + offset).or((self.source.path == path).then_some(offset))
    }
}

fn map_node(span: Span, entries: Mapping) -> Node {
    Node { span, kind: Kind::Mapping(Arc::new(entries)), flow: false }
}

/// Merges the top-level sections of all members into one mapping.
fn merge_top_level(members: &[MergedFile]) -> Mapping {
    let mut sections: OrderedMap<String, Vec<Entry>> = OrderedMap::default();
    for (index, MergedFile { start, file }) in members.iter().enumerate() {
        for (name, entry) in file.root().entries() {
            let name = name.to_ascii_lowercase();
            // `Project::read` reads these blocks directly from the project file.
            let is_read_already =
                file.role == Role::Project && ["config", "pyamlfix"].contains(&name.as_str());
            let is_dropped = index > 0 && ["configuration", "pulumi"].contains(&name.as_str());
            if !is_read_already && !is_dropped {
                sections.entry(name).or_default().push(entry.shifted(*start));
            }
        }
    }
    sections
        .iter()
        .filter_map(|(name, blocks)| {
            if MERGED_SECTIONS.contains(&name.as_str()) {
                merge_section(blocks)
            } else {
                blocks.first().cloned()
            }
        })
        .collect()
}

/// Merges one section's blocks from several files. Of two entries with the same name, the first is
/// kept. The host rejects duplicates, which is reported separately as a structure error.
fn merge_section(blocks: &[Entry]) -> Option<Entry> {
    let (first, last) = (blocks.first()?, blocks.last()?);
    let mut entries = Mapping::with_capacity(0);
    for (name, entry) in blocks.iter().flat_map(|block| block.value.entries()) {
        if entries.get(name).is_none() {
            entries.insert(entry.clone());
        }
    }
    Some(Entry {
        key: first.key.clone(),
        value: map_node(Span::new(first.value.span.start, last.value.span.end), entries),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_are_merged_and_each_span_maps_back_to_its_file() {
        let file = |(name, text)| File::parse(Role::Main, Source::new(name, text)).unwrap();
        let files = [("a.yaml", "variables: {a: 1}"), ("b.yaml", "# note\nvariables:\n  b: 2\n")];
        let merged = File::merged(Path::new(""), files.map(file).into());
        let places = merged.root().get("variables").unwrap().children().map(|value| {
            let place = merged.locate(value.span);
            format!(
                "{} {:?} {}",
                place.source.file_name(),
                place.position(),
                value.span.slice(&merged.source.text)
            )
        });
        assert_eq!(places.collect::<Vec<_>>(), ["a.yaml (1, 16) 1", "b.yaml (3, 6) 2"]);
    }
}
