//! A config key that nothing reads, so that its value reaches no provider.

use super::parts::names;
use super::{Context, Lint, Rule, structure_error, unread_field};
use crate::bind::Change;
use crate::config::{Declaration, Key, Project, Setting, Shape, Stack};
use crate::diagnostic::{Finding, Severity};
use crate::program::{Program, Repair};
use crate::text::{Help, count, is_typo_of, on_stacks, shorten};
use crate::yaml::Node;
use foldhash::HashSet;
use std::cell::LazyCell;
use std::sync::Arc;

pub(super) const RULE: Rule =
    Rule { name: "unread-key", summary: "Nothing reads a config key.", check: Some(check) };

/// Past this many in one stack, the rest are counted in one finding, and compared with no other key.
const MOST_LISTED: usize = 20;

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    if !context.sees_all_readers() {
        return Vec::new();
    }
    let (project, read) = (context.project, context.program.keys_read());
    let read_by_sharers = LazyCell::new(|| keys_read_by_sharers(project));
    let program = context.program;
    // The rules on shadowed names speak for a key that has the name of an item.
    let is_unread = |key: &Key| {
        !read.contains(key) && !program.is_providers_setting(key) && !is_an_item(program, key)
    };
    let mut lints = unread_field::lints(context);
    for &stack in &context.analysis.stacks {
        let unread =
            stack.settings.iter().filter(|(key, _)| is_unread(key) && !is_declared(project, key));
        let unread = unread.filter(|(key, _)| {
            key.is_of(project.name) || is_under_an_old_name(context, stack, key, &read)
        });
        let mut unread = unread
            .filter(|(key, _)| read_by_sharers.as_ref().is_some_and(|keys| !keys.contains(*key)));
        lints.extend(
            unread
                .by_ref()
                .take(MOST_LISTED)
                .filter_map(|(key, setting)| of_setting(context, stack, key, setting, &read)),
        );
        if let Some((_, setting)) = unread.next()
            && !context.is_resolving
        {
            let message = format!(
                "nothing reads this key, or {} after it",
                count(unread.count(), "more key")
            );
            lints.push(
                Finding::warning(RULE.name, setting.place_of_key(), message)
                    .help("delete them")
                    .stacks(names([stack]))
                    .into(),
            );
        }
    }
    if !context.is_resolving && !project.has_own_plugins() {
        let declared = project.declarations.iter().filter(|declaration| !declaration.is_kept);
        lints
            .extend(declared.filter_map(|declaration| of_declaration(context, declaration, &read)));
    }
    lints
}

/// `None` if a project that shares the stack files has a program that we cannot see.
fn keys_read_by_sharers(project: &Project<'_>) -> Option<HashSet<Key>> {
    let mut keys = HashSet::default();
    for files in
        project.files.other_readers().filter(|other| other.shares_a_stack_file_with(project.files))
    {
        let program = Program::of(Project::read(&files, None), Arc::default());
        if program.project.shape == Shape::Foreign {
            return None;
        }
        // A key with no prefix is a key of each project that reads the file.
        let as_ours = |key: &Key| Key::parse(key.short(program.project.name), project.name);
        let read = program.keys_read();
        keys.extend(read.iter().filter_map(as_ours).chain(read.iter().cloned()));
    }
    Some(keys)
}

fn is_declared(project: &Project<'_>, key: &Key) -> bool {
    project.declared(key).next().is_some() || project.dotted(key).next().is_some()
}

/// Whether a key of another namespace has the name of one that the program reads and the stack lacks.
fn is_under_an_old_name(
    context: &Context<'_, '_>,
    stack: &Stack<'_>,
    key: &Key,
    read: &HashSet<Key>,
) -> bool {
    let project = context.project;
    let is_a_package = project
        .files
        .project
        .root()
        .get("packages")
        .is_some_and(|packages| packages.get(key.namespace()).is_some());
    let is_read = read.iter().any(|other| other.namespace() == key.namespace());
    let own = Key::parse(key.name(), project.name);
    key.namespace() != "pulumi"
        && !is_a_package
        && own.is_some_and(|own| read.contains(&own) && !stack.settings.contains_key(&own))
        && !is_read
}

fn of_setting<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    key: &Key,
    setting: &Setting<'a>,
    read: &HashSet<Key>,
) -> Option<Lint<'a>> {
    let project = context.project;
    let lacking = read.iter().filter(|other| {
        other.is_of(project.name)
            && !stack.settings.contains_key(*other)
            && !is_an_item(context.program, other)
    });
    let near = lacking.filter(|other| is_typo_of(key.name(), other.name())).min();
    let (spelling, stacks) = (setting.entry.key.text()?, names([stack]));
    let message = format!("nothing reads `{}`{}", shorten(spelling), on_stacks(&stacks));
    let finding = Finding::warning(RULE.name, setting.place_of_key(), message)
        .key(key.short(project.name))
        .stacks(stacks);
    if is_an_environment(key, &setting.entry.value) {
        let finding = finding
            .with_severity(Severity::Error)
            .label("under `config` this is a key, and imports nothing");
        return Some(finding.help("it belongs at the top level, with no indent").into());
    }
    let Some(near) = near else {
        let is_told =
            !context.is_resolving && !project.has_own_plugins() && !context.is_misread(key.name());
        return is_told.then(|| finding.help("delete it, or read it in the program").into());
    };
    // With no file that has the other name, `unknown-key` speaks for both.
    if key.is_of(project.name) && !project.keys.contains(near) && !stack.environment {
        return None;
    }
    let has_default = project.declared(near).any(|declaration| declaration.default().is_some());
    let label = match (stack.environment, has_default) {
        (true, _) => format!(
            "`{}` has no value here, unless an ESC environment gives it one",
            shorten(near.name())
        ),
        (false, true) => format!("`{}` gets its default instead", shorten(near.name())),
        (false, false) => format!("`{}` has no value, so Pulumi stops", shorten(near.name())),
    };
    let intended = if spelling.contains(':') { near.full() } else { near.name() };
    let severity = if stack.environment { Severity::Warning } else { Severity::Error };
    let finding = finding.with_severity(severity).label(label).help(Help::did_you_mean(intended));
    let rename =
        Change::Repair(setting.file, Repair::Rename(&setting.entry.key, intended.to_owned()));
    Some(
        Lint { explains: Some(near.name().to_owned()), ..finding.into() }
            .proposing([structure_error::proposal(rename)]),
    )
}

/// A word, as in `environment: prod`, is an ordinary key.
fn is_an_environment(key: &Key, value: &Node) -> bool {
    let names_imports = !value.items().is_empty() || value.get("imports").is_some();
    key.name() == "environment" && names_imports
}

fn is_an_item(program: &Program<'_>, key: &Key) -> bool {
    key.is_of(program.project.name) && program.has_item_named(key.name())
}

fn of_declaration<'a>(
    context: &Context<'_, 'a>,
    declaration: &Declaration<'a>,
    read: &HashSet<Key>,
) -> Option<Lint<'a>> {
    let project = context.project;
    let key = project.key_path_of(declaration)?.key;
    if read.contains(&key)
        || !key.is_of(project.name)
        || declaration.alias_of().is_some()
        || context.is_misread(key.name())
    {
        return None;
    }
    let message = format!("`{}` is declared, and nothing reads it", shorten(declaration.spelling));
    let finding = Finding::warning(RULE.name, declaration.place_of_key(), message);
    Some(
        finding
            .label("a value for it reaches no provider")
            .help("read it in the program, or delete it")
            .key(key.name())
            .into(),
    )
}
