//! A project as Pulumi sees it: its name, shape, declarations and stacks.

use super::pinned::PinnedTypes;
use super::supported_releases::lower_bound;
use super::{
    Block, Declaration, File, Files, HiddenReason, Key, KeyPath, Layout, Release, Settings, Shape,
    Stack, SupportedReleases, has_secret_inside, is_in_our_style,
};
use crate::text::{OrderedMap, OrderedSet};
use crate::yaml::Node;
use std::sync::OnceLock;

pub(crate) struct Project<'a> {
    pub files: &'a Files,
    pub name: &'a str,
    pub shape: Shape,
    /// The file that holds the program.
    pub program: &'a File,
    /// Never empty: a project with no stack file has one nameless stack.
    pub stacks: Vec<Stack<'a>>,
    /// A stack that sets nothing, as the next one to be created will.
    pub defaults: Stack<'a>,
    /// Every declaration, in the order of the files.
    pub declarations: Vec<Declaration<'a>>,
    pub pinned: PinnedTypes<'a>,
    pub settings: Settings,
    pub releases: SupportedReleases,
    /// Every key that some file names.
    pub keys: OrderedSet<Key>,
    any_values: OnceLock<Stack<'static>>,
    /// Leaves out aliases and dotted defaults.
    by_key: OrderedMap<Key, Vec<Declaration<'a>>>,
    /// Declarations such as `db.port: 5432`, which the CLI sets inside another key.
    dotted_by_key: OrderedMap<Key, OrderedMap<KeyPath, Declaration<'a>>>,
    /// Keys that a declaration or an alias marks `secret: true`.
    secret_keys: OrderedSet<Key>,
}

impl<'a> Project<'a> {
    /// `stack` names a stack that may have no file.
    pub fn read(files: &'a Files, stack: Option<&'a str>) -> Self {
        let layout = Layout::read(&files.project);
        let shape = layout.shape(files);
        let main = if shape != Shape::Rendered { files.main.as_ref() } else { None };
        let mut stacks: Vec<_> =
            files.stacks.iter().map(|file| Stack::read(file, layout.name)).collect();
        if let Some(name) = files.remote_stack.as_deref() {
            // Remote config is an ESC environment.
            let at = stacks.partition_point(|stack| stack.name < Some(name));
            stacks.insert(at, Stack { name: Some(name), environment: true, ..Stack::default() });
        }
        if stacks.is_empty() || stack.is_some() && stacks.iter().all(|other| other.name != stack) {
            stacks.push(Stack { name: stack, ..Stack::default() });
        }
        let mut project = Self {
            files,
            name: layout.name,
            shape,
            program: main.unwrap_or(&files.project),
            keys: stacks.iter().flat_map(|stack| stack.settings.keys().cloned()).collect(),
            stacks,
            defaults: Stack::default(),
            declarations: Vec::new(),
            pinned: PinnedTypes::default(),
            settings: Settings::default(),
            releases: SupportedReleases::new(files.releases, None),
            any_values: OnceLock::new(),
            by_key: OrderedMap::default(),
            dotted_by_key: OrderedMap::default(),
            secret_keys: OrderedSet::default(),
        };
        project.declare_all(&files.project, "config", Block::ProjectConfig);
        if let Some(main) = main {
            project.declare_all(main, "config", Block::ProgramConfig);
        }
        project.declare_all(project.program, "configuration", Block::Configuration);
        if shape == Shape::Component {
            // The host evaluates an input that the caller leaves out as it does that block.
            project.declare_all(project.program, "inputs", Block::Configuration);
        }
        project.pinned =
            PinnedTypes::read(project.own_blocks(), |spelling| project.key_path(spelling));
        let block_settings =
            project.own_blocks().map(|(file, block)| Settings::read(file, block, &["types"]));
        project.settings = block_settings
            .fold(files.settings.clone(), Settings::overridden_by)
            .overridden_by(files.flags.clone());
        project.settings.no_deprecated |= layout.has_no_deprecated_flag();
        project.releases = SupportedReleases::new(files.releases, oldest_minor(&project));
        project
    }

    fn declare_all(&mut self, file: &'a File, name: &str, block: Block) {
        let Some(entries) = file.root().field_entry(name) else { return };
        let comment = file.kept_comments(entries).first().copied();
        for (spelling, entry) in entries.value.entries() {
            let is_kept = comment.is_some_and(|span| span.start < entry.key.span.start)
                && is_in_our_style(&entry.value);
            self.declare(Declaration { file, block, spelling, entry, is_kept });
        }
    }

    fn declare(&mut self, declaration: Declaration<'a>) {
        self.declarations.push(declaration);
        let Some(key_path) = self.key_path_of(&declaration) else { return };
        // An alias of a structure is marked for the secrets inside it, which says nothing of the rest.
        if declaration.is_secret()
            && !(declaration.alias_of().is_some() && self.is_set_with_secret_inside(&key_path.key))
        {
            self.secret_keys.insert(key_path.key.clone());
        }
        if declaration.alias_of().is_some() {
            return;
        }
        self.keys.insert(key_path.key.clone());
        if key_path.path.is_empty() {
            self.by_key.entry(key_path.key).or_default().push(declaration);
        } else {
            self.dotted_by_key
                .entry(key_path.key.clone())
                .or_default()
                .insert(key_path, declaration);
        }
    }

    /// What a declaration is about. Only the CLI takes a dot for a path.
    pub fn key_path_of(&self, declaration: &Declaration<'_>) -> Option<KeyPath> {
        let spelling = declaration.alias_of().unwrap_or(declaration.spelling);
        let with_path = declaration.is_read_by_cli().then(|| KeyPath::parse(spelling, self.name));
        with_path.flatten().or_else(|| Some(KeyPath::whole(&Key::parse(spelling, self.name)?)))
    }

    /// Reads a key with an optional path, as a placeholder spells it. A key that has a dot in its
    /// name wins over a path.
    pub fn key_path(&self, spelling: &str) -> Option<KeyPath> {
        let known_key = || Key::parse(spelling, self.name).filter(|key| self.keys.contains(key));
        match KeyPath::parse(spelling, self.name) {
            Some(key_path) if key_path.path.is_empty() => Some(key_path),
            parsed => known_key().map(|key| KeyPath::whole(&key)).or(parsed),
        }
    }

    /// The `pyamlfix:` blocks: that of the project file, and then that of a separate program.
    pub fn own_blocks(&self) -> impl Iterator<Item = (&'a File, &'a Node)> + use<'a> {
        let project_file = Some(&self.files.project).filter(|file| !file.is(self.program));
        project_file
            .into_iter()
            .chain([self.program])
            .filter_map(|file| Some((file, file.document.root.get("pyamlfix")?)))
    }

    /// A stack that sets every key to a value that we do not know. What holds there holds for any values.
    pub fn any_values(&self) -> &Stack<'a> {
        let hidden = || self.keys.iter().map(|key| (key.clone(), HiddenReason::Computed)).collect();
        self.any_values.get_or_init(|| Stack { hidden: hidden(), ..Stack::default() })
    }

    /// The name that a key had before the rename that these files are being tried with.
    pub fn former_key<'k>(&'k self, key: &'k Key) -> &'k Key {
        match &self.files.renamed_key {
            Some([old, new]) if new == key => old,
            _ => key,
        }
    }

    /// One stack, or all.
    pub fn selected(&self, only: Option<&str>) -> Vec<&Stack<'a>> {
        self.stacks.iter().filter(|stack| only.is_none() || stack.name == only).collect()
    }

    pub fn declared(&self, key: &Key) -> impl Iterator<Item = &Declaration<'a>> {
        self.by_key.get(key).into_iter().flatten()
    }

    /// The declarations of exactly this key or path.
    pub fn declared_at(&self, key_path: &KeyPath) -> impl Iterator<Item = &Declaration<'a>> {
        let whole = if key_path.path.is_empty() { self.by_key.get(&key_path.key) } else { None };
        let dotted = self.dotted_by_key.get(&key_path.key).and_then(|inner| inner.get(key_path));
        whole.into_iter().flatten().chain(dotted)
    }

    /// The declarations of paths inside a key.
    pub fn dotted(&self, key: &Key) -> impl Iterator<Item = (&KeyPath, &Declaration<'a>)> {
        self.dotted_by_key.get(key).into_iter().flatten()
    }

    pub fn is_declared_secret(&self, key: &Key) -> bool {
        self.secret_keys.contains(key)
    }

    /// Whether some stack sets the key to a structure with a secret inside.
    pub fn is_set_with_secret_inside(&self, key: &Key) -> bool {
        let mut values =
            self.stacks.iter().filter_map(|stack| Some(&stack.settings.get(key)?.entry.value));
        values.any(has_secret_inside)
    }

    /// Whether a declaration of the key has a default that only the host applies.
    pub fn has_host_default(&self, key: &Key) -> bool {
        self.declared(key)
            .any(|declaration| !declaration.is_read_by_cli() && declaration.default().is_some())
    }

    /// Whether it uses a plugin from a path or a repository. Such a one can read the project's keys
    /// without any reference in the program.
    pub fn has_own_plugins(&self) -> bool {
        let root = self.files.project.root();
        !super::local_providers(root).is_empty()
            || super::package_sources(root).any(|source| source.contains('/'))
    }

    /// A top-level block of the program.
    pub fn section(&self, name: &str) -> Option<&'a Node> {
        self.program.root().field(name)
    }
}

/// The minor version of the oldest release that is in use. A project that merges its files has no
/// program on one that cannot.
fn oldest_minor(project: &Project<'_>) -> Option<u32> {
    let first_merging = project
        .files
        .releases
        .iter()
        .find(|release| release.merges_files && project.files.is_merged());
    configured_minor(project).max(first_merging.map(|release| release.minor))
}

/// The one that the project itself names.
fn configured_minor(project: &Project<'_>) -> Option<u32> {
    if let Some(setting) = &project.settings.pulumi {
        return Some(Release::parse(&setting.text).ok()?.minor);
    }
    required_minor(project)
}

/// The oldest that the ranges in the project's files allow.
pub(crate) fn required_minor(project: &Project<'_>) -> Option<u32> {
    let in_program = project.section("pulumi").and_then(|block| block.field("requiredVersion"));
    let in_project = project.files.project.root().get("requiredPulumiVersion");
    in_project.into_iter().chain(in_program).filter_map(|range| lower_bound(range.text()?)).max()
}
