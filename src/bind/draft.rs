//! Edits to one file, and the check that they did what was meant and nothing else.

use crate::config::{File, literal};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::text::{Edit, Span, Text, splice};
use crate::yaml::{self, EmitStyle, Kind, Node, Piece, Value};
use foldhash::HashMap;

type Entries = Vec<(Text, Value)>;

pub(crate) struct Draft<'a> {
    pub file: &'a File,
    edits: Vec<Edit>,
    /// What each replaced scalar or empty collection must read as.
    replaced: HashMap<Span, Value>,
    /// What each mapping must gain.
    added: HashMap<Span, Entries>,
    /// New top-level blocks, which are written last and together.
    blocks: Entries,
}

impl<'a> Draft<'a> {
    pub fn new(file: &'a File) -> Self {
        Self {
            file,
            edits: Vec::new(),
            replaced: HashMap::default(),
            added: HashMap::default(),
            blocks: Vec::new(),
        }
    }

    pub fn replace(&mut self, node: &Node, value: Value) {
        let style = if self.file.root().flow { EmitStyle::Json } else { EmitStyle::Yaml };
        let edit = yaml::replace(&self.file.source, node, yaml::flow(&value, style));
        // An anchored scalar can be reached twice.
        if self.replaced.insert(node.span, value).is_none() {
            self.edits.push(edit);
        }
    }

    pub fn replace_pieces(&mut self, node: &Node, pieces: &[Piece], text: String) {
        self.edits.extend(yaml::replace_pieces(&self.file.source, node, pieces, &text));
        self.replaced.insert(node.span, Value::string(text));
    }

    /// Adds entries to `parent`'s mapping `name`, which need not exist yet.
    pub fn add_under(&mut self, parent: &Node, name: &str, entries: Entries) {
        let (source, root) = (&self.file.source, self.file.root());
        match parent.field_entry(name) {
            _ if entries.is_empty() => {}
            Some(entry) if entry.value.mapping().is_some() => self.add(&entry.value, entries),
            Some(entry) => {
                if literal(&entry.value) == Value::Null {
                    self.edits.push(yaml::fill_empty(
                        source,
                        yaml::indent_step(source, root),
                        entry,
                        &entries,
                    ));
                }
                self.replaced.insert(entry.value.span, Value::map(entries));
            }
            None if parent.span == root.span => self.add_to_root(name, Value::map(entries)),
            None => self.add(parent, vec![(name.into(), Value::map(entries))]),
        }
    }

    pub fn add_to_root(&mut self, name: &str, value: Value) {
        self.blocks.push((name.into(), value));
    }

    fn add(&mut self, mapping: &Node, entries: Entries) {
        self.edits.push(yaml::add_entries(
            &self.file.source,
            &self.file.document,
            mapping,
            &entries,
        ));
        self.added.insert(mapping.span, entries);
    }

    /// Splices, loads the result, and compares it with the original node by node.
    pub fn finish(mut self) -> Result<File, Box<Finding>> {
        let file = self.file;
        let blocks = std::mem::take(&mut self.blocks);
        if !blocks.is_empty() {
            self.add(file.root(), blocks);
        }
        if self.edits.is_empty() && self.replaced.is_empty() {
            return Ok(file.clone());
        }
        let first = self.edits.first().map_or(Span::at(0), |edit| edit.span);
        let refuse = |span: Span, why: &str| {
            let message = format!("the edited file would not read back as intended: {why}");
            let mend = "nothing was written; write this part in plain block style";
            Box::new(Finding {
                hide_source: true,
                ..Finding::error(INVALID_FILE, file.at(span), message).help(mend)
            })
        };
        let text = splice(&file.source.text, std::mem::take(&mut self.edits));
        let text = text.ok_or_else(|| refuse(first, "two edits overlap"))?;
        let edited = File::parse(file.role.clone(), file.source.with_text(text));
        let edited = edited.map_err(|error| refuse(first, &error.message))?;
        match self.difference(file.root(), edited.root()) {
            Some(span) => Err(refuse(span, "this value would change")),
            None => Ok(edited),
        }
    }

    fn difference(&self, old: &Node, new: &Node) -> Option<Span> {
        let same = match (&old.kind, &new.kind) {
            _ if old.children().next().is_none() && self.replaced.contains_key(&old.span) => {
                self.replaced.get(&old.span) == Some(&literal(new))
            }
            (Kind::Scalar(scalar), _) => new.scalar() == Some(scalar),
            (Kind::Sequence(before), Kind::Sequence(after)) if before.len() == after.len() => {
                return before
                    .iter()
                    .zip(after.iter())
                    .find_map(|(old, new)| self.difference(old, new));
            }
            (Kind::Mapping(before), Kind::Mapping(after)) => {
                let added = self.added.get(&old.span).map_or(&[][..], Vec::as_slice);
                let gained = |(name, value): &(Text, Value)| {
                    new.get(name).is_some_and(|it| literal(it) == *value)
                };
                if after.len() != before.len() + added.len() || !added.iter().all(gained) {
                    return Some(old.span);
                }
                // Added entries stand together, at the end or just before it.
                let start =
                    added.first().and_then(|(name, _)| after.position(name)).unwrap_or(after.len());
                let kept = after.iter().take(start).chain(after.iter().skip(start + added.len()));
                return before.iter().zip(kept).find_map(|(old, new)| {
                    self.difference(&old.key, &new.key)
                        .or_else(|| self.difference(&old.value, &new.value))
                });
            }
            _ => false,
        };
        (!same).then_some(old.span)
    }
}
