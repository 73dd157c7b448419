//! Reports config that nothing reads: a key in a stack file, a declaration, or a misspelt field of
//! a structured value.
//!
//! An unread key is usually just left over, and gets a warning. It is an error if it looks like a
//! typo of a key that the program reads and the stack does not set:
//!
//! ```yaml
//! config:
//!   multiAZ: true # the program reads ${multiAz}, and gets its default
//! ```

use crate::bind::Change;
use crate::config::{ConfigEntry, Declaration, Key, KeyPath, Lookup, Project, Shape, Stack, Step};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Content;
use crate::infer::{StackUse, Use};
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::{Program, Repair};
use crate::text::{Help, is_typo_of, on_stacks, pluralize, shorten};
use crate::yaml::Node;
use foldhash::HashSet;
use std::cell::LazyCell;
use std::sync::Arc;

pub(crate) const RULE: Rule = Rule {
    name: "unread-key",
    severity: Severity::Warning,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "Nothing reads a config key.",
    explanation: r#"
Nothing reads a config key. It is an error if the program reads a key with a similar name that the
stack does not set. In this example, production would get the default. The unsafe fix renames the
key.

The rule also finds a misspelt field of a structured value, and a key that still has the project's
former name as its prefix. Provider settings and programs in other languages are not checked.

```yaml Pulumi.yaml
config:
  multiAz: {type: boolean, default: false}
outputs:
  multiAz: ${multiAz}
```
```yaml Pulumi.prod.yaml
config:
  multiAZ: true
```
"#,
};

/// The most unread keys that are reported one by one for a stack. One more finding counts the rest.
const MAX_LISTED_KEYS: usize = 20;

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    if !context.sees_all_readers() {
        return Vec::new();
    }
    let (project, read) = (context.project, context.program.keys_read());
    let read_by_others = LazyCell::new(|| keys_read_by_other_projects(project));
    let program = context.program;
    // `shadowed-variable` and `shadowed-resource` report a key that is named like either.
    let is_unread = |key: &Key| {
        !read.contains(key)
            && !program.is_provider_setting(key)
            && !names_variable_or_resource(program, key)
    };
    let mut lints = check_fields(context);
    for &stack in &context.analysis.stacks {
        let unread =
            stack.entries.iter().filter(|(key, _)| is_unread(key) && !is_declared(project, key));
        let unread = unread.filter(|(key, _)| {
            key.is_in_project(project.name) || has_old_project_prefix(context, stack, key, &read)
        });
        let mut unread = unread
            .filter(|(key, _)| read_by_others.as_ref().is_some_and(|keys| !keys.contains(*key)));
        lints.extend(
            unread
                .by_ref()
                .take(MAX_LISTED_KEYS)
                .filter_map(|(key, setting)| check_setting(context, stack, key, setting, &read)),
        );
        if let Some((_, setting)) = unread.next()
            && !context.is_producing_output
        {
            let message = format!(
                "nothing reads this key, or {} after it",
                pluralize(unread.count(), "more key")
            );
            lints.push(
                RULE.finding(setting.place_of_key(), message)
                    .help("delete them")
                    .stacks(stack_names([stack]))
                    .into(),
            );
        }
    }
    if !context.is_producing_output && !project.has_custom_plugins() {
        let declared = project.declarations.iter().filter(|declaration| !declaration.is_generated);
        lints.extend(
            declared.filter_map(|declaration| check_declaration(context, declaration, &read)),
        );
    }
    lints
}

/// Returns the keys read by other projects that share this project's stack files, or `None` if one
/// of those has a program that we cannot see.
fn keys_read_by_other_projects(project: &Project<'_>) -> Option<HashSet<Key>> {
    let mut keys = HashSet::default();
    for files in
        project.files.other_readers().filter(|other| other.shares_a_stack_file_with(project.files))
    {
        let program = Program::from_project(Project::read(&files, None), Arc::default());
        if program.project.shape == Shape::Foreign {
            return None;
        }
        // A key without a prefix belongs to every project that reads the file.
        let in_our_namespace =
            |key: &Key| Key::parse(key.short_name(program.project.name), project.name);
        let read = program.keys_read();
        keys.extend(read.iter().filter_map(in_our_namespace).chain(read.iter().cloned()));
    }
    Some(keys)
}

fn is_declared(project: &Project<'_>, key: &Key) -> bool {
    project.declarations_of(key).next().is_some()
        || project.dotted_declarations(key).next().is_some()
}

/// True if the key seems to have the project's former name as its prefix: the stack sets `old:size`
/// and not `size`, the program reads `size`, and nothing else uses the namespace `old`.
fn has_old_project_prefix(
    context: &Context<'_, '_>,
    stack: &Stack<'_>,
    key: &Key,
    read: &HashSet<Key>,
) -> bool {
    let project = context.project;
    let is_package = project
        .files
        .project
        .root()
        .get("packages")
        .is_some_and(|packages| packages.get(key.namespace()).is_some());
    let is_read = read.iter().any(|other| other.namespace() == key.namespace());
    let own = Key::parse(key.name(), project.name);
    key.namespace() != "pulumi"
        && !is_package
        && own.is_some_and(|own| read.contains(&own) && !stack.entries.contains_key(&own))
        && !is_read
}

/// Builds the lint for an unread key in a stack file, with a rename if the key looks like a typo.
fn check_setting<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    key: &Key,
    setting: &ConfigEntry<'a>,
    read: &HashSet<Key>,
) -> Option<Lint<'a>> {
    let project = context.project;
    let unset = read.iter().filter(|other| {
        other.is_in_project(project.name)
            && !stack.entries.contains_key(*other)
            && !names_variable_or_resource(context.program, other)
    });
    let near = unset.filter(|other| is_typo_of(key.name(), other.name())).min();
    let (spelling, stacks) = (setting.entry.key.text()?, stack_names([stack]));
    let message = format!("nothing reads `{}`{}", shorten(spelling), on_stacks(&stacks));
    let finding = RULE
        .finding(setting.place_of_key(), message)
        .key(key.short_name(project.name))
        .stacks(stacks);
    if is_misplaced_environment(key, &setting.entry.value) {
        let finding = finding
            .with_severity(Severity::Error)
            .label("under `config` this is an ordinary key, and imports nothing");
        return Some(finding.help("it belongs at the top level, with no indent").into());
    }
    let Some(near) = near else {
        let should_report = !context.is_producing_output
            && !project.has_custom_plugins()
            && !context.has_misspelt_reference(key.name());
        return should_report.then(|| finding.help("delete it, or read it in the program").into());
    };
    // If no file has the key that the program reads, `unknown-key` reports the mismatch.
    if key.is_in_project(project.name) && !project.keys.contains(near) && !stack.may_have_esc_values
    {
        return None;
    }
    let has_default =
        project.declarations_of(near).any(|declaration| declaration.default().is_some());
    let label = match (stack.may_have_esc_values, has_default) {
        (true, _) => format!(
            "`{}` has no value here, unless an ESC environment gives it one",
            shorten(near.name())
        ),
        (false, true) => format!("`{}` gets its default instead", shorten(near.name())),
        (false, false) => format!("`{}` has no value, so Pulumi fails", shorten(near.name())),
    };
    let intended = if spelling.contains(':') { near.full_name() } else { near.name() };
    let severity = if stack.may_have_esc_values { Severity::Warning } else { Severity::Error };
    let finding = finding.with_severity(severity).label(label).help(Help::did_you_mean(intended));
    let rename =
        Change::Repair(setting.file, Repair::Rename(&setting.entry.key, intended.to_owned()));
    Some(
        Lint { explains_missing_key: Some(near.name().to_owned()), ..finding.into() }
            .with_proposals([structure_error::typo_fix(rename)]),
    )
}

/// True for a list of ESC environments that is indented under `config:` by mistake. A scalar, as in
/// `environment: prod`, is an ordinary key.
fn is_misplaced_environment(key: &Key, value: &Node) -> bool {
    let names_imports = !value.items().is_empty() || value.get("imports").is_some();
    key.name() == "environment" && names_imports
}

fn names_variable_or_resource(program: &Program<'_>, key: &Key) -> bool {
    key.is_in_project(program.project.name) && program.has_item_named(key.name())
}

/// Reports a declaration of one of the project's own keys that nothing reads.
fn check_declaration<'a>(
    context: &Context<'_, 'a>,
    declaration: &Declaration<'a>,
    read: &HashSet<Key>,
) -> Option<Lint<'a>> {
    let project = context.project;
    let key = project.key_path_of(declaration)?.key;
    if read.contains(&key)
        || !key.is_in_project(project.name)
        || declaration.aliased_key().is_some()
        || context.has_misspelt_reference(key.name())
    {
        return None;
    }
    let message = format!("`{}` is declared, and nothing reads it", shorten(declaration.spelling));
    let finding = RULE.finding(declaration.place_of_key(), message);
    Some(
        finding
            .label("setting it has no effect")
            .help("read it in the program, or delete it")
            .key(key.name())
            .into(),
    )
}

/// The most missing fields that are examined, since each is compared with every field of its map.
const MAX_FIELD_SEARCHES: usize = 100;

/// Reports misspelt fields of structured values, such as `hots` where `${db.host}` is null.
fn check_fields<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let uses = &context.analysis.uses;
    let read = LazyCell::new(|| uses.iter().map(|used| &used.key_path).collect::<HashSet<_>>());
    // `null-in-text` reports a null that is part of a longer string.
    let with_path = uses
        .iter()
        .filter(|used| !used.key_path.path.is_empty() && !used.type_context.is_interpolated());
    let stack_uses =
        with_path.flat_map(|used| used.stack_uses.iter().map(move |stack_use| (used, stack_use)));
    let nulls = stack_uses.filter(|(_, stack_use)| {
        stack_use.lookup.written_value().is_none()
            && matches!(stack_use.delivered.content(), Content::Null)
    });
    let mut places = HashSet::default();
    let findings = nulls
        .take(MAX_FIELD_SEARCHES)
        .filter_map(|(used, stack_use)| find_misspelt_field(context, used, stack_use, &read));
    findings.filter(|finding| places.insert(finding.place.clone())).map(Lint::from).collect()
}

/// Reports an unread field whose name is a typo of the missing field that `used` reads.
fn find_misspelt_field(
    context: &Context<'_, '_>,
    used: &Use<'_>,
    stack_use: &StackUse<'_>,
    read: &HashSet<&KeyPath>,
) -> Option<Finding> {
    let (Step::Field(missing), path) = used.key_path.path.split_last()? else { return None };
    let map = KeyPath { key: used.key_path.key.clone(), path: path.to_vec() };
    let Lookup::Written(written) = context.project.lookup(stack_use.stack, &map) else {
        return None;
    };
    let is_read = |name: &str| {
        read.contains(&map) || read.contains(&map.clone().join(&[Step::Field(name.into())]))
    };
    let (name, entry) =
        written.node.entries().find(|(name, _)| is_typo_of(name, missing) && !is_read(name))?;
    let stacks = stack_names([stack_use.stack]);
    let message = format!("nothing reads the field `{}`{}", shorten(name), on_stacks(&stacks));
    let finding = RULE
        .finding(written.file.locate(entry.key.span), message)
        .with_severity(Severity::Error)
        .label(format!("so `{}` is null", shorten(used.key_reference.text())))
        .help(Help::did_you_mean(missing));
    Some(finding.key(map.text(context.project.name)).stacks(stacks))
}
