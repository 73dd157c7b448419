//! The files of one project, parsed.

use super::plugin::components;
use super::{MergedFile, Settings};
use crate::diagnostic::{Failure, Finding, INVALID_FILE};
use crate::text::{Location, Source, Span};
use crate::yaml::{self, Document, Node};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The project file of a rendered project.
pub(crate) const SOURCE_NAME: &str = "Pulumi-src.yaml";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Project,
    /// A program that has a file of its own, such as `Main.yaml`.
    Main,
    Stack(String),
    /// One component of a `PulumiPlugin.yaml`, by its place in that file.
    Component(usize),
    /// `.pyamlfix.yaml`
    Settings,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub role: Role,
    pub source: Arc<Source>,
    pub document: Document,
    /// Whether Pulumi reads it with a JSON parser. `Main.json` is read as YAML.
    pub json: bool,
    /// The real files of a merged program. Any other file has none.
    pub members: Arc<[MergedFile]>,
}

impl File {
    pub fn parse(role: Role, source: Source) -> Result<Self, Failure> {
        let json = role != Role::Main && source.path.extension().is_some_and(|name| name == "json");
        let source = Arc::new(source);
        let refuse = |offset: usize, cause: &str, mend: &str| {
            let place = Location { source: source.clone(), span: Span::at(offset) };
            let hide_source = matches!(role, Role::Stack(_)) || source.text.contains("secret");
            let mend = pasting_mend(&source, offset).unwrap_or_else(|| mend.to_owned());
            Box::new(Finding {
                hide_source,
                ..Finding::error(INVALID_FILE, place, cause).help(mend)
            })
        };
        let document = yaml::load(&source.text, json)
            .map_err(|error| refuse(error.offset, &error.cause, error.mend))?;
        let root = &document.root;
        let config = if matches!(role, Role::Stack(_)) { root.get("config") } else { None };
        for node in std::iter::once(root).chain(config) {
            if node.mapping().is_none() && super::literal(node) != yaml::Value::Null {
                let mend = "write `key: value` lines, with a space after each colon";
                return Err(refuse(node.span.start, "Pulumi needs a mapping here", mend));
            }
        }
        if role == Role::Project {
            let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
            if root.mapping().is_none() {
                return Err(refuse(
                    0,
                    "the project file is empty",
                    "give it a `name` and a `runtime`",
                ));
            } else if let Some(node) =
                runtime(root).filter(|node| !node.text().unwrap_or_default().chars().all(is_name))
            {
                let mend = "write `yaml` or another language, in ASCII letters with no punctuation";
                return Err(refuse(node.span.start, "no runtime has such a name", mend));
            }
        }
        Ok(Self { role, source, document, json, members: Arc::default() })
    }

    pub fn is_read_by_the_host_alone(&self) -> bool {
        matches!(self.role, Role::Main | Role::Component(_))
    }

    pub fn stack_name(&self) -> Option<&str> {
        match &self.role {
            Role::Stack(name) => Some(name),
            _ => None,
        }
    }

    /// The root of the part that the file's role is about.
    pub fn root(&self) -> &Node {
        let whole = &self.document.root;
        match self.role {
            Role::Component(index) => {
                components(whole).nth(index).map_or(whole, |entry| &entry.value)
            }
            _ => whole,
        }
    }

    /// The place of a span, in the real file that holds it.
    pub fn at(&self, span: Span) -> Location {
        match self.member_at(span.start) {
            Some(member) => member.file.at(member.own_span(span)),
            None => Location { source: self.source.clone(), span },
        }
    }

    pub fn is(&self, other: &File) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }
}

/// The scalar that names a project's language.
pub(super) fn runtime(root: &Node) -> Option<&Node> {
    let runtime = root.get("runtime")?;
    runtime.get("name").or(Some(runtime)).filter(|node| node.scalar().is_some())
}

/// Text copied from a page brings marks that the parser trips over, on their line or the next.
fn pasting_mend(source: &Source, offset: usize) -> Option<String> {
    let last = source.line_of(offset);
    (last.saturating_sub(1)..=last).find_map(|line| {
        let text = source.line(line).of(&source.text).trim_start_matches([' ', '-']);
        if text.starts_with("```") {
            Some(format!("delete the Markdown fence on line {}", line + 1))
        } else if text.starts_with('\u{a0}') || text.contains(":\u{a0}") {
            Some(format!("line {} has a no-break space (U+00A0); type an ordinary one", line + 1))
        } else {
            None
        }
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Files {
    pub project: File,
    pub main: Option<File>,
    /// Sorted by name.
    pub stacks: Vec<File>,
    /// The `Pulumi.yaml` beside a `Pulumi-src.yaml`.
    pub generated: Option<Arc<Source>>,
    /// `.pyamlfix/schema.json`
    pub schema: Option<Arc<Source>>,
    /// The YAML files under `sdks/`, among which are the packages' lock files.
    pub locks: Vec<Arc<Source>>,
    /// The `PulumiPlugin.yaml` of each local plugin that the project uses.
    pub plugins: Vec<File>,
    /// For a plugin, each `.yaml` file in its folder, in the order in which the host merges them.
    pub plugin_files: Vec<File>,
    /// A stack that has no file, and whose config Pulumi Cloud may hold.
    pub remote_stack: Option<String>,
    /// From the nearest settings file, and from the command line.
    pub settings: Settings,
    pub flags: Settings,
    /// Those of its files that the settings exclude. They are read, but never reported on or edited.
    pub excluded: Vec<PathBuf>,
    pub repository: super::Repository,
    pub disk: super::Disk,
    /// What each release of Pulumi does.
    pub releases: super::ReleaseTable,
}

impl Files {
    /// A project with no other file.
    pub fn new(project: File) -> Self {
        Self {
            project,
            main: None,
            stacks: Vec::new(),
            generated: None,
            schema: None,
            locks: Vec::new(),
            plugins: Vec::new(),
            plugin_files: Vec::new(),
            remote_stack: None,
            settings: Settings::default(),
            flags: Settings::default(),
            excluded: Vec::new(),
            repository: super::Repository::default(),
            disk: super::Disk::default(),
            releases: super::RELEASES,
        }
    }

    /// Programs come first: their fixes hold whether or not those of stack files follow.
    pub fn iter(&self) -> impl Iterator<Item = &File> {
        let program =
            self.main.iter().flat_map(File::real_files).filter(|file| file.role != Role::Project);
        program.chain([&self.project]).chain(&self.stacks)
    }

    /// A copy in which these files stand for those of the same path.
    pub fn with_edited(&self, edited: Vec<File>) -> Self {
        let edited: HashMap<&Path, &File> = edited
            .iter()
            .flat_map(File::real_files)
            .map(|file| (file.source.path.as_path(), file))
            .collect();
        let newest = |file: &File| {
            edited.get(file.source.path.as_path()).map_or(file, |newer| newer).clone()
        };
        let main = self.main.as_ref().map(|main| match main.source.path.parent() {
            Some(folder) if main.is_merged() => {
                File::merged(folder, main.real_files().map(newest).collect())
            }
            _ => newest(main),
        });
        Self {
            main,
            project: newest(&self.project),
            stacks: self.stacks.iter().map(newest).collect(),
            ..self.clone()
        }
    }

    /// The file that Pulumi runs in place of a program in the project file.
    pub fn other_program(&self) -> Option<&File> {
        self.main.as_ref().filter(|main| main.real_files().all(|file| file.role != Role::Project))
    }

    pub fn is_merged(&self) -> bool {
        self.main.as_ref().is_some_and(File::is_merged)
    }

    /// A copy in which a compiler's output is the program. The CLI never sees that.
    pub fn with_compiled(&self, output: File) -> Self {
        Self { main: Some(File { role: Role::Main, ..output }), ..self.clone() }
    }

    pub fn find(&self, path: &Path) -> Option<&File> {
        self.iter().find(|file| file.source.path == path)
    }

    pub fn is_rendered(&self) -> bool {
        self.project.source.path.ends_with(SOURCE_NAME)
    }

    pub fn stack_names(&self) -> Vec<&str> {
        self.stacks.iter().filter_map(File::stack_name).collect()
    }
}

#[cfg(test)]
impl Files {
    /// A project named `app` with this body, and a `dev` stack with these entries under `config:`.
    pub fn sample(body: &str, config: &str) -> Self {
        let project = Source::new("Pulumi.yaml", format!("name: app\nruntime: yaml\n{body}\n"));
        let stack = Source::new("Pulumi.dev.yaml", format!("config: {{{config}}}\n"));
        Self {
            stacks: vec![File::parse(Role::Stack("dev".to_owned()), stack).unwrap()],
            ..Self::new(File::parse(Role::Project, project).unwrap())
        }
    }
}
