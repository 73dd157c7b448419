//! One parsed file of a project, and its role in that project.

use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::text::{Location, Source, Span};
use crate::yaml::{self, Document, Entry, Node};
use std::sync::{Arc, OnceLock};

/// What a file is used for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// The project file, such as `Pulumi.yaml`.
    Project,
    /// A program that has a file of its own, such as `Main.yaml`.
    Main,
    /// The config file of the named stack.
    Stack(String),
    /// One component in a file of a plugin, by its index in that file.
    Component(usize),
    /// `.pyamlfix.yaml`
    Settings,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub role: Role,
    pub source: Arc<Source>,
    pub document: Document,
    /// True if Pulumi reads the file with a JSON parser. `Main.json` is read as YAML.
    pub is_json: bool,
    /// The files that a merged program is made of. Empty for any other file.
    pub members: Arc<[MergedFile]>,
    /// True for the config that Pulumi passes to the hook. Its secrets are decrypted and unmarked,
    /// so every value must be treated as secret.
    pub is_all_secret: bool,
    /// The cache of `secrecy` for the spans that look secret by their names alone. All the
    /// components or projects that read the file share it.
    pub spans_named_as_secrets: Arc<OnceLock<Vec<Span>>>,
}

/// One of the files on disk that make up a merged program.
#[derive(Clone, Debug)]
pub(crate) struct MergedFile {
    /// The offset of this file's text in the merged text.
    pub start: usize,
    pub file: File,
}

impl MergedFile {
    /// Converts a span in the merged text to a span in this file.
    pub fn local_span(&self, span: Span) -> Span {
        let local =
            |offset: usize| offset.saturating_sub(self.start).min(self.file.source.text.len());
        Span::new(local(span.start), local(span.end))
    }
}

impl File {
    /// Parses a file. Fails on invalid YAML, or on a top-level structure that Pulumi cannot load.
    pub fn parse(role: Role, source: Source) -> Result<Self, FatalError> {
        let json = role != Role::Main && source.path.extension().is_some_and(|name| name == "json");
        let source = Arc::new(source);
        let error_at = |offset: usize, cause: &str, help: &str| {
            let place = Location { source: source.clone(), span: Span::at(offset) };
            let excerpt = match role {
                Role::Stack(_) => Excerpt::None,
                Role::Settings => Excerpt::Whole,
                _ => Excerpt::NamesOnly,
            };
            let help = paste_artifact_help(&source, offset).unwrap_or_else(|| help.to_owned());
            Box::new(Finding { excerpt, ..Finding::error(INVALID_FILE, place, cause).help(help) })
        };
        // The CLI merges `<<`, and the language host does not.
        let is_unmerged: Option<yaml::IsUnmerged> = match role {
            Role::Project => Some(crate::grammar::is_program_section),
            Role::Main | Role::Component(_) => Some(|_| true),
            Role::Stack(_) | Role::Settings => None,
        };
        let document = yaml::load_with(&source.text, json, is_unmerged)
            .map_err(|error| error_at(error.offset, &error.message, error.help))?;
        let root = &document.root;
        let config = if matches!(role, Role::Stack(_)) { root.get("config") } else { None };
        for node in std::iter::once(root).chain(config) {
            if node.mapping().is_none() && super::literal_value(node) != yaml::Value::Null {
                let help = "write `key: value` lines, with a space after each colon";
                return Err(error_at(node.span.start, "Pulumi needs a mapping here", help));
            }
        }
        if role == Role::Project {
            let is_name_char =
                |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
            if root.mapping().is_none() {
                return Err(error_at(
                    0,
                    "the project file is empty",
                    "add the lines `name: my-project` and `runtime: yaml`",
                ));
            } else if let Some(node) = runtime(root)
                .filter(|node| !node.text().unwrap_or_default().chars().all(is_name_char))
            {
                let help =
                    "write `runtime: yaml` or another language, in ASCII with no punctuation";
                return Err(error_at(node.span.start, "invalid runtime name", help));
            }
        }
        Ok(Self {
            role,
            source,
            document,
            is_json: json,
            members: Arc::default(),
            is_all_secret: false,
            spans_named_as_secrets: Arc::default(),
        })
    }

    /// Returns a copy that has the content of `other`, but keeps its own path and role.
    pub(super) fn with_content_of(&self, other: &File) -> Self {
        let source = Arc::new(self.source.with_text(other.source.text.clone()));
        let (document, spans_named_as_secrets) = (other.document.clone(), Arc::default());
        Self { source, document, spans_named_as_secrets, ..self.clone() }
    }

    /// True if only the language host reads the file, and the CLI never does.
    pub fn is_host_only(&self) -> bool {
        matches!(self.role, Role::Main | Role::Component(_))
    }

    pub fn stack_name(&self) -> Option<&str> {
        match &self.role {
            Role::Stack(name) => Some(name),
            _ => None,
        }
    }

    /// Returns the document's root or, for a component, that component's node.
    pub fn root(&self) -> &Node {
        self.component_entry().map_or(&self.document.root, |entry| &entry.value)
    }

    /// Returns the entry under `components:` that this file stands for, if it is a component.
    pub fn component_entry(&self) -> Option<&Entry> {
        let Role::Component(index) = self.role else { return None };
        self.component_entries().get(index)
    }

    pub(super) fn component_entries(&self) -> &[Entry] {
        let block = self.document.root.field("components").and_then(Node::mapping);
        block.map_or(&[], |entries| entries.iter().as_slice())
    }

    /// Returns a copy of the file with another role.
    pub fn with_role(&self, role: Role) -> Self {
        Self { role, ..self.clone() }
    }

    /// Returns the location of a span. In a merged program, the location is in the member file.
    pub fn locate(&self, span: Span) -> Location {
        match self.member_at(span.start) {
            Some(member) => member.file.locate(member.local_span(span)),
            None => Location { source: self.source.clone(), span },
        }
    }

    /// Returns the place of a top-level key, or the start of the file if it has no such key.
    pub fn locate_field(&self, name: &str) -> Location {
        self.locate(self.root().field_entry(name).map_or(Span::at(0), |entry| entry.key.span))
    }

    /// Returns the member file that contains an offset, or `None` if this file is not merged.
    pub fn member_at(&self, offset: usize) -> Option<&MergedFile> {
        let after = self.members.partition_point(|member| member.start <= offset);
        self.members.get(after.saturating_sub(1))
    }

    /// True if both files share the same loaded source. Does not compare their text.
    pub fn is_same_file(&self, other: &File) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }
}

/// Returns the entries under `components:`, which only a plugin's file has.
pub(crate) fn components(root: &Node) -> impl Iterator<Item = &Entry> {
    root.field("components").into_iter().flat_map(Node::entries).map(|(_, entry)| entry)
}

/// Returns the scalar that names the project's language: `runtime` or `runtime.name`.
pub(super) fn runtime(root: &Node) -> Option<&Node> {
    let runtime = root.get("runtime")?;
    runtime.get("name").or(Some(runtime)).filter(|node| node.scalar().is_some())
}

/// Returns advice if a parse error may come from text pasted from a web page: a Markdown fence or a
/// no-break space, on the error's line or the line before.
fn paste_artifact_help(source: &Source, offset: usize) -> Option<String> {
    let last = source.line_of(offset);
    (last.saturating_sub(1)..=last).find_map(|line| {
        let text = source.line_span(line).slice(&source.text).trim_start_matches([' ', '-']);
        if text.starts_with("```") {
            Some(format!("delete the Markdown fence on line {}", line + 1))
        } else if text.starts_with('\u{a0}') || text.contains(":\u{a0}") {
            Some(format!("line {} has a no-break space (U+00A0); type an ordinary one", line + 1))
        } else {
            None
        }
    })
}
