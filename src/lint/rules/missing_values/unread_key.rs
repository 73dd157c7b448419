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

use crate::config::{ConfigEntry, Declaration, Key, KeyPath, Lookup, Project, Shape, Stack, Step};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Content;
use crate::infer::{StackUse, Use};
use crate::lint::finding_parts::stack_names;
use crate::lint::similar_names::NameIndex;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Program, Repair};
use crate::text::{Help, Location, Span, on_stacks, pluralize, shorten};
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};
use std::cell::LazyCell;
use std::collections::BTreeSet;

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

The rule also finds a misspelt field of a structured value, a key that still has the project's
former name as its prefix, and a misspelt provider, as in `asw:region`. The names of a provider's
settings, and programs in other languages, are not checked.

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

/// The most warnings that are listed for a stack. One more counts the rest. Every error is listed.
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
    let is_unread_by_others =
        |key: &Key| read_by_others.as_ref().is_some_and(|keys| !keys.contains(key));
    let namespaces = LazyCell::new(|| Namespaces::new(program, &read));
    let mut lints = check_fields(context);
    for &stack in &context.analysis.stacks {
        let unset = LazyCell::new(|| unset_keys(program, stack, &read));
        let unread =
            stack.entries.iter().filter(|(key, _)| is_unread(key) && !is_declared(project, key));
        let found = unread.filter_map(|(key, setting)| {
            let lint = if key.is_in_project(project.name)
                || namespaces.is_unknown(key) && has_old_project_prefix(project, stack, key, &read)
            {
                check_setting(context, stack, key, setting, unset.find(key.name()))
            } else {
                let is_set =
                    |key: &Key| stack.entries.contains_key(key) || is_declared(project, key);
                let written = (setting.place_of_key(), stack_names([stack]));
                check_namespace(context, &namespaces, key, written, is_set)
            };
            lint.filter(|_| is_unread_by_others(key))
        });
        let (errors, warnings): (Vec<_>, Vec<_>) = found.partition(|lint| lint.finding.is_error());
        let mut warnings = warnings.into_iter();
        lints.extend(errors.into_iter().chain(warnings.by_ref().take(MAX_LISTED_KEYS)));
        if let Some(Lint { finding, .. }) = warnings.next() {
            let more = pluralize(warnings.len(), "more key");
            let message = format!("nothing reads this key, or {more} after it");
            let summary = RULE.finding(finding.place, message).help("delete them");
            lints.push(summary.stacks(finding.stacks).into());
        }
    }
    lints.extend(project.declarations.iter().filter_map(|declaration| {
        let key = project.key_path_of(declaration)?.key;
        if key.is_in_project(project.name) || !is_unread(&key) {
            return None;
        }
        let is_set = |key: &Key| is_declared(project, key);
        check_namespace(
            context,
            &namespaces,
            &key,
            (declaration.place_of_key(), Vec::new()),
            is_set,
        )
    }));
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
        let program = Program::untyped(&files);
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

/// Names that other tools use for a provider, each with Pulumi's name for it.
const PROVIDER_NICKNAMES: [(&str, &str); 3] =
    [("k8s", "kubernetes"), ("google", "gcp"), ("azurerm", "azure")];
/// Components, each with the provider that creates its resources.
const COMPONENT_PROVIDERS: [(&str, &str); 2] = [("awsx", "aws"), ("eks", "aws")];
/// The keys that the CLI reads in the namespace `pulumi`.
const PULUMI_SETTINGS: [&str; 2] = ["tags", "disable-default-providers"];

/// The config namespaces that mean something in a project.
struct Namespaces<'k> {
    /// The providers that the program uses, and `pulumi`.
    providers: BTreeSet<&'k str>,
    provider_index: NameIndex<&'k str>,
    /// The namespaces of the keys that the program reads, and the names of its packages.
    others: HashSet<&'k str>,
}

impl<'k> Namespaces<'k> {
    fn new(program: &'k Program<'_>, read: &'k HashSet<Key>) -> Self {
        let mut providers: BTreeSet<&str> =
            program.tokens.iter().map(|token| token.package()).chain(["pulumi"]).collect();
        for (component, provider) in COMPONENT_PROVIDERS {
            if providers.contains(component) {
                providers.insert(provider);
            }
        }
        let packages = program.project.files.project.root().get("packages");
        let packages = packages.into_iter().flat_map(Node::entries).map(|(name, _)| name);
        Self {
            provider_index: NameIndex::new(providers.iter().map(|&name| (name, name))),
            providers,
            others: read.iter().map(Key::namespace).chain(packages).collect(),
        }
    }

    fn is_unknown(&self, key: &Key) -> bool {
        !self.providers.contains(key.namespace()) && !self.others.contains(key.namespace())
    }

    /// Returns the provider that a namespace misspells, or is another tool's name for.
    fn intended_provider(&self, namespace: &str) -> Option<&'k str> {
        let by_nickname = PROVIDER_NICKNAMES.iter().find(|(nickname, _)| *nickname == namespace);
        by_nickname
            .and_then(|(_, provider)| self.providers.get(provider).copied())
            .or_else(|| self.provider_index.find(namespace))
    }
}

/// Reports a key whose namespace misspells a provider, such as `asw:region`. It is an error if the
/// provider has that setting and so goes without it.
fn check_namespace<'a>(
    context: &Context<'_, 'a>,
    namespaces: &Namespaces<'_>,
    key: &Key,
    (place, stacks): (Location, Vec<String>),
    is_set: impl Fn(&Key) -> bool,
) -> Option<Lint<'a>> {
    let provider =
        namespaces.intended_provider(key.namespace()).filter(|_| namespaces.is_unknown(key))?;
    let intended = Key::parse(&format!("{provider}:{}", key.name()), context.project.name)?;
    let is_setting = match context.program.schema.provider(provider) {
        Some(schema) => {
            schema.inputs().field(key.name()).is_some() || schema.reads_extra_config_key(key.name())
        }
        None => provider == "pulumi" && PULUMI_SETTINGS.contains(&key.name()),
    };
    let is_lost = is_setting && !is_set(&intended);
    if !is_lost && context.is_producing_output {
        return None;
    }
    let message = format!("nothing reads `{}`{}", shorten(key.full_name()), on_stacks(&stacks));
    let finding = RULE
        .finding(place, message)
        .with_severity(if is_lost { Severity::Error } else { Severity::Warning })
        .label(format!("`{}` never gets this setting", shorten(provider)))
        .help(Help::did_you_mean(intended.full_name()));
    Some(finding.key(key.full_name()).stacks(stacks).into())
}

/// True if a key in an unknown namespace seems to have the project's former name as its prefix: the
/// stack sets `old:size` and not `size`, and the program reads `size`.
fn has_old_project_prefix(
    project: &Project<'_>,
    stack: &Stack<'_>,
    key: &Key,
    read: &HashSet<Key>,
) -> bool {
    let own = Key::parse(key.name(), project.name);
    own.is_some_and(|own| read.contains(&own) && !stack.entries.contains_key(&own))
}

/// Returns the project's keys that the program reads and the stack does not set.
fn unset_keys<'k>(
    program: &Program<'_>,
    stack: &Stack<'_>,
    read: &'k HashSet<Key>,
) -> NameIndex<&'k Key> {
    let unset = read.iter().filter(|key| {
        key.is_in_project(program.project.name)
            && !stack.entries.contains_key(*key)
            && !names_variable_or_resource(program, key)
    });
    NameIndex::new(BTreeSet::from_iter(unset).into_iter().map(|key| (key.name(), key)))
}

/// Builds the lint for an unread key in a stack file, with a rename if it is a typo of `near`.
fn check_setting<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    key: &Key,
    setting: &ConfigEntry<'a>,
    near: Option<&Key>,
) -> Option<Lint<'a>> {
    let project = context.project;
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
    let rename = Repair::Rename(&setting.entry.key, intended.to_owned());
    let lint = Lint { explains_missing_key: Some(near.name().to_owned()), ..finding.into() };
    Some(lint.with_repair(setting.file, Some(rename)))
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
    let mut maps = UnreadFields::default();
    let findings = nulls.filter_map(|(used, stack_use)| {
        find_misspelt_field(context, used, stack_use, &read, &mut maps)
    });
    findings.filter(|finding| places.insert(finding.place.clone())).map(Lint::from).collect()
}

/// The unread fields of each map that has been searched, by the stack's name and the map's path.
type UnreadFields<'a> = HashMap<(Option<&'a str>, KeyPath), NameIndex<(String, Span)>>;

/// Reports an unread field whose name is a typo of the missing field that `used` reads.
fn find_misspelt_field<'a>(
    context: &Context<'_, 'a>,
    used: &Use<'a>,
    stack_use: &StackUse<'a>,
    read: &HashSet<&KeyPath>,
    maps: &mut UnreadFields<'a>,
) -> Option<Finding> {
    let (Step::Field(missing), path) = used.key_path.path.split_last()? else { return None };
    let map = KeyPath { key: used.key_path.key.clone(), path: path.to_vec() };
    let Lookup::Written(written) = context.project.lookup(stack_use.stack, &map) else {
        return None;
    };
    let is_read = |name: &str| {
        read.contains(&map) || read.contains(&map.clone().join(&[Step::Field(name.into())]))
    };
    let fields = maps.entry((stack_use.stack.name, map.clone())).or_insert_with(|| {
        let unread = written.node.entries().filter(|(name, _)| !is_read(name));
        NameIndex::new(unread.map(|(name, entry)| (name, (name.to_owned(), entry.key.span))))
    });
    let (name, span) = fields.find(missing)?;
    let stacks = stack_names([stack_use.stack]);
    let message = format!("nothing reads the field `{}`{}", shorten(&name), on_stacks(&stacks));
    let finding = RULE
        .finding(written.file.locate(span), message)
        .with_severity(Severity::Error)
        .label(format!("so `{}` is null", shorten(used.key_reference.text())))
        .help(Help::did_you_mean(missing));
    Some(finding.key(map.text(context.project.name)).stacks(stacks))
}

#[cfg(test)]
mod tests {
    use super::{MAX_LISTED_KEYS, RULE};

    const COUNT: usize = 2000;

    /// Returns `COUNT` copies of `entry` for a flow map, each with its number in place of `#`.
    fn numbered(entry: &str) -> String {
        Vec::from_iter((0..COUNT).map(|n| entry.replace('#', &n.to_string()))).join(", ")
    }

    fn errors_and_warnings(body: &str, config: &str) -> (usize, usize) {
        let findings = RULE.sample(body, config);
        let errors = findings.iter().filter(|finding| finding.starts_with("error")).count();
        (errors, findings.len() - errors)
    }

    #[test]
    fn every_misspelt_key_is_an_error_among_thousands_of_unread_ones() {
        let (declared, read) = (numbered("size#: {default: a}"), numbered("o#: '${size#}'"));
        let body = format!("config: {{{declared}}}\noutputs: {{{read}}}");
        let config = format!("{}, {}", numbered("old#: a"), numbered("szie#: a"));
        assert_eq!(errors_and_warnings(&body, &config), (COUNT, MAX_LISTED_KEYS + 1));
    }

    #[test]
    fn every_misspelt_field_is_an_error_among_thousands() {
        let body = format!("outputs: {{{}}}", numbered("o#: '${db.host#}'"));
        let config = format!("db: {{{}}}", numbered("hots#: a"));
        assert_eq!(errors_and_warnings(&body, &config), (COUNT, 0));
    }
}
