//! A project as Pulumi sees it: its name, shape, config declarations and stacks.

use super::pinned::PinnedTypes;
use super::supported_releases::{lower_bound, upper_bound};
use super::{
    Block, Declaration, File, Files, HiddenReason, Key, KeyPath, Layout, Release, Settings, Shape,
    Stack, SupportedReleases, has_generated_style, has_secret_inside,
};
use crate::text::{OrderedMap, OrderedSet};
use crate::yaml::Node;
use std::sync::OnceLock;

/// The config and settings of one project, indexed for lookup.
pub(crate) struct Project<'a> {
    pub files: &'a Files,
    pub name: &'a str,
    pub shape: Shape,
    /// The file that contains the program.
    pub program: &'a File,
    /// Never empty: a project with no stack file has one nameless stack.
    pub stacks: Vec<Stack<'a>>,
    /// A stack that sets no keys, like a newly created one.
    pub defaults: Stack<'a>,
    /// Every declaration, in the order of the files.
    pub declarations: Vec<Declaration<'a>>,
    pub pinned: PinnedTypes<'a>,
    pub settings: Settings,
    pub releases: SupportedReleases,
    /// Every key that a stack sets or a declaration names.
    pub keys: OrderedSet<Key>,
    symbolic_stack: OnceLock<Stack<'static>>,
    /// The declarations of each key, excluding aliases and dotted defaults.
    by_key: OrderedMap<Key, Vec<Declaration<'a>>>,
    /// Dotted defaults such as `db.port: 5432`, which the CLI sets inside the key `db`.
    dotted_by_key: OrderedMap<Key, OrderedMap<KeyPath, Declaration<'a>>>,
    /// Keys that a declaration or an alias marks `secret: true`.
    secret_keys: OrderedSet<Key>,
}

impl<'a> Project<'a> {
    /// Builds the project from its parsed files. If `stack` names a stack that has no file, an
    /// empty stack of that name is added.
    pub fn read(files: &'a Files, stack: Option<&'a str>) -> Self {
        let layout = Layout::read(&files.project);
        let shape = match layout.shape(files) {
            // Only the hook sees the output of a compiler that is chained with it.
            Shape::Hooked if !layout.has_program_file() && files.main.is_none() => Shape::Foreign,
            shape => shape,
        };
        let main = if shape != Shape::Rendered { files.main.as_ref() } else { None };
        let mut stacks = files.read_stacks(&layout);
        if let Some(name) = files.remote_stack.as_deref() {
            // Remote config is an ESC environment.
            let at = stacks.partition_point(|stack| stack.name < Some(name));
            stacks.insert(
                at,
                Stack { name: Some(name), may_have_esc_values: true, ..Stack::default() },
            );
        }
        if stacks.is_empty() || stack.is_some() && stacks.iter().all(|other| other.name != stack) {
            stacks.push(Stack { name: stack, ..Stack::default() });
        }
        let mut project = Self {
            files,
            name: layout.name,
            shape,
            program: main.unwrap_or(&files.project),
            keys: stacks.iter().flat_map(|stack| stack.entries.keys().cloned()).collect(),
            stacks,
            defaults: Stack::default(),
            declarations: Vec::new(),
            pinned: PinnedTypes::default(),
            settings: Settings::default(),
            releases: SupportedReleases::new(files.releases, None),
            symbolic_stack: OnceLock::new(),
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
            // The host evaluates an input that the caller omits like a `configuration:` entry.
            project.declare_all(project.program, "inputs", Block::Configuration);
        }
        project.pinned = PinnedTypes::read(project.pyamlfix_blocks(), |spelling| {
            project.parse_key_path(spelling)
        });
        let block_settings =
            project.pyamlfix_blocks().map(|(file, block)| Settings::read(file, block, &["types"]));
        project.settings = block_settings
            .fold(files.settings.clone(), Settings::overridden_by)
            .overridden_by(files.flags.clone());
        project.settings.no_deprecated |= layout.has_no_deprecated_flag();
        project.releases = SupportedReleases::new(files.releases, oldest_minor(&project))
            .up_to(required_ranges(&project).filter_map(upper_bound).min());
        project
    }

    /// Records every declaration in the file's top-level block `name`.
    fn declare_all(&mut self, file: &'a File, name: &str, block: Block) {
        let Some(entries) = file.root().field_entry(name) else { return };
        let comment = file.marker_comments(entries).first().copied();
        for (spelling, entry) in entries.value.entries() {
            let is_kept = comment.is_some_and(|span| span.start < entry.key.span.start)
                && has_generated_style(&entry.value);
            self.declare(Declaration { file, block, spelling, entry, is_generated: is_kept });
        }
    }

    /// Records a declaration and adds it to the indexes.
    fn declare(&mut self, declaration: Declaration<'a>) {
        self.declarations.push(declaration);
        let Some(key_path) = self.key_path_of(&declaration) else { return };
        // An alias of a structure is marked secret because of the secrets nested inside. That does
        // not make the whole key secret.
        if declaration.is_secret()
            && !(declaration.aliased_key().is_some()
                && self.is_set_with_secret_inside(&key_path.key))
        {
            self.secret_keys.insert(key_path.key.clone());
        }
        if declaration.aliased_key().is_some() {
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

    /// Returns the key path that a declaration declares or aliases. Only the CLI treats a dot in
    /// the name as a path separator.
    pub fn key_path_of(&self, declaration: &Declaration<'_>) -> Option<KeyPath> {
        let spelling = declaration.aliased_key().unwrap_or(declaration.spelling);
        let with_path = declaration.is_read_by_cli().then(|| KeyPath::parse(spelling, self.name));
        with_path.flatten().or_else(|| Some(KeyPath::whole(&Key::parse(spelling, self.name)?)))
    }

    /// Parses a key with an optional path, as written in a placeholder. An existing key named `a.b`
    /// takes precedence over the field `b` of key `a`.
    pub fn parse_key_path(&self, spelling: &str) -> Option<KeyPath> {
        let known_key = || Key::parse(spelling, self.name).filter(|key| self.keys.contains(key));
        match KeyPath::parse(spelling, self.name) {
            Some(key_path) if key_path.path.is_empty() => Some(key_path),
            parsed => known_key().map(|key| KeyPath::whole(&key)).or(parsed),
        }
    }

    /// Returns the `pyamlfix:` blocks: first the project file's, then that of a separate program.
    pub fn pyamlfix_blocks(&self) -> impl Iterator<Item = (&'a File, &'a Node)> + use<'a> {
        let project_file =
            Some(&self.files.project).filter(|file| !file.is_same_file(self.program));
        project_file
            .into_iter()
            .chain([self.program])
            .filter_map(|file| Some((file, file.document.root.get("pyamlfix")?)))
    }

    /// Returns a stack that sets every key to an unknown value. Anything proven on this stack is
    /// true for all config values.
    pub fn symbolic_stack(&self) -> &Stack<'a> {
        let hidden = || self.keys.iter().map(|key| (key.clone(), HiddenReason::Computed)).collect();
        self.symbolic_stack.get_or_init(|| Stack { hidden: hidden(), ..Stack::default() })
    }

    /// Returns the key's old name if these files are a trial of renaming it, or else the key
    /// itself.
    pub fn key_before_rename<'k>(&'k self, key: &'k Key) -> &'k Key {
        match &self.files.renamed_key {
            Some([old, new]) if new == key => old,
            _ => key,
        }
    }

    /// Returns the stack named `only`, or all stacks if `only` is `None`.
    pub fn select_stacks(&self, only: Option<&str>) -> Vec<&Stack<'a>> {
        self.stacks.iter().filter(|stack| only.is_none() || stack.name == only).collect()
    }

    /// Returns the declarations of a key, excluding aliases and dotted defaults.
    pub fn declarations_of(&self, key: &Key) -> impl Iterator<Item = &Declaration<'a>> {
        self.by_key.get(key).into_iter().flatten()
    }

    /// Returns the keys that are declared or have a dotted default. A key with both comes twice.
    pub fn declared_keys(&self) -> impl Iterator<Item = &Key> {
        self.by_key.keys().chain(self.dotted_by_key.keys())
    }

    /// Returns the declarations of exactly this key path.
    pub fn declarations_at(&self, key_path: &KeyPath) -> impl Iterator<Item = &Declaration<'a>> {
        let whole = if key_path.path.is_empty() { self.by_key.get(&key_path.key) } else { None };
        let dotted = self.dotted_by_key.get(&key_path.key).and_then(|inner| inner.get(key_path));
        whole.into_iter().flatten().chain(dotted)
    }

    /// Returns the declarations of paths inside a key, such as `db.port` for `db`.
    pub fn dotted_declarations(
        &self,
        key: &Key,
    ) -> impl Iterator<Item = (&KeyPath, &Declaration<'a>)> {
        self.dotted_by_key.get(key).into_iter().flatten()
    }

    pub fn is_declared_secret(&self, key: &Key) -> bool {
        self.secret_keys.contains(key)
    }

    /// True if some stack sets the key to a structure that contains a secret.
    pub fn is_set_with_secret_inside(&self, key: &Key) -> bool {
        let mut values =
            self.stacks.iter().filter_map(|stack| Some(&stack.entries.get(key)?.entry.value));
        values.any(has_secret_inside)
    }

    /// True if the key has a default that the language host applies and the CLI never sees.
    pub fn has_host_default(&self, key: &Key) -> bool {
        self.declarations_of(key)
            .any(|declaration| !declaration.is_read_by_cli() && declaration.default().is_some())
    }

    /// True if the project uses a plugin from a local path or a repository. These plugins can read
    /// the project's keys without any reference in the program.
    pub fn has_custom_plugins(&self) -> bool {
        let root = self.files.project.root();
        !super::local_providers(root).is_empty()
            || super::package_sources(root).any(|source| source.contains('/'))
    }

    /// Returns a top-level block of the program, such as `resources`.
    pub fn section(&self, name: &str) -> Option<&'a Node> {
        self.program.root().field(name)
    }
}

/// Returns the minor version of the oldest Pulumi that the project supports, if known. A merged
/// program raises it to the first release that can be given a host with the `merge` option.
fn oldest_minor(project: &Project<'_>) -> Option<u32> {
    let first_merging = project
        .files
        .releases
        .iter()
        .find(|release| release.installs_host_apart && project.files.is_merged());
    configured_minor(project).max(first_merging.map(|release| release.minor))
}

/// Returns the minor version from the `pulumi:` setting, or else from the required version ranges.
fn configured_minor(project: &Project<'_>) -> Option<u32> {
    if let Some(setting) = &project.settings.pulumi {
        return Some(Release::parse(&setting.text).ok()?.minor);
    }
    required_minor(project)
}

/// Returns the lowest minor version that `requiredPulumiVersion` and `pulumi.requiredVersion`
/// allow.
pub(crate) fn required_minor(project: &Project<'_>) -> Option<u32> {
    required_ranges(project).filter_map(lower_bound).max()
}

fn required_ranges<'a>(project: &Project<'a>) -> impl Iterator<Item = &'a str> {
    let in_program = project.section("pulumi").and_then(|block| block.field("requiredVersion"));
    let in_project = project.files.project.root().get("requiredPulumiVersion");
    in_project.into_iter().chain(in_program).filter_map(|range| range.text())
}
