//! A project as Pulumi sees it: its name, shape, program, declarations and stacks.

use super::{Address, Declaration, File, Files, Key, Stack};
use crate::text::OrderedMap;
use crate::yaml::Node;
use foldhash::HashSet;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Plain,
    Hooked,
    Rendered,
    /// Another language, or the output of another compiler: we cannot see the program.
    Foreign,
}

/// What the project file says about where the other files are.
pub(crate) struct Layout<'a> {
    pub name: &'a str,
    pub is_yaml: bool,
    pub compiler: Option<&'a str>,
    pub main: &'a str,
    pub stack_folder: &'a str,
}

impl<'a> Layout<'a> {
    pub fn read(project: &'a File) -> Self {
        let root = project.root();
        let text = |key: &str| root.get(key).and_then(Node::text);
        let runtime = root.get("runtime");
        let language = super::files::runtime(root).and_then(Node::text);
        Self {
            name: text("name").unwrap_or_default(),
            is_yaml: language.is_none_or(|language| language.eq_ignore_ascii_case("yaml")),
            compiler: runtime.and_then(|it| it.get("options")?.get("compiler")?.text()),
            main: text("main").unwrap_or_default(),
            stack_folder: text("stackConfigDir")
                .or_else(|| text("config").filter(|it| !matches!(*it, "null" | "~")))
                .unwrap_or_default(),
        }
    }

    fn compiler_words(&self) -> impl Iterator<Item = &str> {
        self.compiler.unwrap_or_default().split([' ', '"', '\'', '\\'])
    }

    fn is_hooked(&self) -> bool {
        let is_ours = |word: &&str| Path::new(word).file_stem().is_some_and(|it| it == "pyamlfix");
        self.compiler_words().skip_while(|word| !is_ours(word)).any(|word| word == "compile")
    }

    /// Whether the program stands in a file that we can read.
    pub fn has_program_file(&self) -> bool {
        let chained = self.compiler_words().skip_while(|it| *it != "compile").any(|it| it == "--");
        self.is_yaml && (self.compiler.is_none() || self.is_hooked() && !chained)
    }
}

pub(crate) struct Project<'a> {
    pub files: &'a Files,
    pub name: &'a str,
    pub shape: Shape,
    pub program: &'a File,
    /// Never empty: a project with no stack file has one nameless stack.
    pub stacks: Vec<Stack<'a>>,
    pub declarations: OrderedMap<Key, Vec<Declaration<'a>>>,
    pub aliases: OrderedMap<&'a str, Declaration<'a>>,
    /// Defaults such as `db.port: 5432`, which the CLI sets inside another key.
    pub(super) inner_defaults: OrderedMap<Address, Declaration<'a>>,
    pub(super) assembled: HashSet<Key>,
    /// Keys that a declaration or an alias marks `secret: true`.
    pub(super) secret_keys: HashSet<Key>,
    /// Every key that some file names.
    pub keys: indexmap::IndexSet<Key, foldhash::fast::RandomState>,
}

impl<'a> Project<'a> {
    /// `stack` names a stack that may have no file.
    pub fn read(files: &'a Files, stack: Option<&'a str>) -> Self {
        let layout = Layout::read(&files.project);
        let shape = match layout.compiler {
            _ if !layout.is_yaml => Shape::Foreign,
            _ if files.is_rendered() => Shape::Rendered,
            Some(_) if layout.is_hooked() => Shape::Hooked,
            Some(_) => Shape::Foreign,
            None => Shape::Plain,
        };
        let main = files.main.as_ref().filter(|_| shape != Shape::Rendered);
        let mut stacks: Vec<_> =
            files.stacks.iter().map(|it| Stack::read(it, layout.name)).collect();
        if stacks.is_empty() || stack.is_some() && stacks.iter().all(|it| it.name != stack) {
            stacks.push(Stack { name: stack, ..Stack::default() });
        }
        let mut project = Self {
            files,
            name: layout.name,
            shape,
            program: main.unwrap_or(&files.project),
            keys: stacks.iter().flat_map(|stack| stack.settings.keys().cloned()).collect(),
            stacks,
            declarations: OrderedMap::default(),
            aliases: OrderedMap::default(),
            inner_defaults: OrderedMap::default(),
            assembled: HashSet::default(),
            secret_keys: HashSet::default(),
        };
        project.declare(&files.project, "config", false);
        if let Some(main) = main {
            project.declare(main, "config", true);
        }
        project.declare(project.program, "configuration", true);
        project
    }

    fn declare(&mut self, file: &'a File, block: &str, host_only: bool) {
        for (spelling, entry) in file.root().field(block).into_iter().flat_map(Node::entries) {
            let declaration = Declaration::read(file, spelling, entry, host_only);
            let inner = Address::parse(spelling, self.name).filter(|it| !it.path.is_empty());
            if declaration.is_secret() {
                let marked = inner.as_ref().filter(|_| !host_only).map(|it| it.key.clone());
                self.secret_keys.extend(
                    marked.or_else(|| {
                        Key::parse(declaration.alias_of().unwrap_or(spelling), self.name)
                    }),
                );
            }
            if declaration.alias_of().is_some() {
                self.aliases.insert(spelling, declaration);
            } else if let Some(address) = inner.filter(|_| !host_only) {
                self.keys.insert(address.key.clone());
                self.assembled.insert(address.key.clone());
                self.inner_defaults.insert(address, declaration);
            } else if let Some(key) = Key::parse(spelling, self.name) {
                self.keys.insert(key.clone());
                self.declarations.entry(key).or_default().push(declaration);
            }
        }
    }

    /// One stack, or all.
    pub fn selected(&self, only: Option<&str>) -> impl Iterator<Item = &Stack<'a>> {
        self.stacks.iter().filter(move |stack| only.is_none() || stack.name == only)
    }

    pub fn declared(&self, key: &Key) -> impl Iterator<Item = &Declaration<'a>> {
        self.declarations.get(key).into_iter().flatten()
    }

    /// The declarations of exactly this key or path.
    pub fn declared_at(&self, address: &Address) -> impl Iterator<Item = &Declaration<'a>> {
        let whole = address.path.is_empty();
        self.declared(&address.key).filter(move |_| whole).chain(self.inner_defaults.get(address))
    }

    pub fn inner_addresses(&self) -> impl Iterator<Item = &Address> {
        self.inner_defaults.keys()
    }

    pub fn is_declared_secret(&self, key: &Key) -> bool {
        self.secret_keys.contains(key)
    }

    /// A top-level block of the program.
    pub fn section(&self, name: &str) -> Option<&'a Node> {
        self.program.root().field(name)
    }
}
