//! The part of `outdated-binding` that reports a generated binding which a later edit has broken: a
//! new config key has the binding's name, the key's default changed, the project was renamed, or a
//! checked binding exempts the wrong stacks.

use crate::bind::{
    AliasForm, Change, GeneratedEntry, NameAllocator, Replacement, is_secrecy_reference,
    references_by_name, stacks_to_exempt,
};
use crate::config::{Declaration, Key, KeyPath, Primitive};
use crate::diagnostic::{Assumption, Excerpt, Finding, Severity};
use crate::infer::find_declared_type;
use crate::lint::{Context, Lint, Rule};
use crate::plan::{Proposal, Stage};
use crate::program::{Alias, Binding, Reference, Variable, checked_expression, exempt_stacks_of};
use crate::text::{Command, Location, help, on_stacks, shorten};
use crate::yaml::{Entry, Node, Value};
use foldhash::{HashMap, HashSet};
use std::cell::LazyCell;

/// The program's references, by the name that they read.
type Readers<'a> = HashMap<&'a str, Vec<&'a Reference<'a>>>;

pub(super) fn check<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    entries: &[GeneratedEntry<'a>],
) -> Vec<Lint<'a>> {
    let readers = LazyCell::new(|| references_by_name(context.program));
    let mut names = None;
    let mut lints = Vec::new();
    for generated in entries {
        if is_shadowed_by_key(context, generated) {
            let names = names
                .get_or_insert_with(|| NameAllocator::new(context.program, &HashSet::default()));
            let new_name = names
                .claim(generated.name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
            lints.push(report_name_clash(context, rule, generated, &new_name, &readers));
        } else if let Some(alias) =
            generated.alias.as_ref().filter(|alias| alias.declaration.spelling == generated.name)
        {
            lints.extend(check_default(context, rule, alias));
        }
    }
    lints.extend(context.program.variables.with_ids().filter_map(|(id, variable)| {
        let alias = context.program.variable_alias(id).filter(|alias| alias.is_checked)?;
        check_exempt_stacks(context, rule, variable, &alias.key)
    }));
    for declaration in
        context.project.declarations.iter().filter(|declaration| declaration.is_read_by_cli())
    {
        if let Some(key) = key_after_project_rename(context, declaration, &readers) {
            lints.push(report_old_prefix(context, rule, declaration, &key, &readers));
        }
    }
    lints
}

/// Drops other rules' findings on a stale binding and on the references to it, since the stale
/// binding is their cause.
pub(crate) fn suppress_consequences<'a>(
    context: &Context<'_, 'a>,
    mut lints: Vec<Lint<'a>>,
) -> Vec<Lint<'a>> {
    let is_stale =
        |lint: &Lint| lint.proposals.iter().any(|proposal| proposal.stage == Stage::BindingUpdates);
    let entries: HashSet<Location> =
        lints.iter().filter(|lint| is_stale(lint)).map(|lint| lint.finding.place.clone()).collect();
    if entries.is_empty() {
        return lints;
    }
    let (program, mut places) = (context.program, entries.clone());
    for reference in &program.references {
        if program
            .alias(reference)
            .is_some_and(|alias| entries.contains(&program.place(alias.declaration.entry.key.span)))
        {
            places.insert(program.place(reference.span));
        }
    }
    let variables = program.variables.iter();
    let stale = variables.filter(|variable| entries.contains(&program.place(variable.name.span)));
    let mut nodes: Vec<&Node> = stale.map(|variable| variable.value.node).collect();
    while let Some(node) = nodes.pop() {
        places.insert(program.place(node.span));
        nodes.extend(node.children());
    }
    lints.retain(|lint| is_stale(lint) || !places.contains(&lint.finding.place));
    lints
}

/// True if a config key has the generated entry's name, so that Pulumi reads the key instead.
fn is_shadowed_by_key(context: &Context<'_, '_>, generated: &GeneratedEntry<'_>) -> bool {
    let is_prefixed = generated.alias.as_ref().is_some_and(|alias| {
        alias.declaration.spelling == generated.name
            && AliasForm::of_alias(alias) == AliasForm::Prefixed
    });
    !is_prefixed
        && Key::parse(generated.name, context.project.name)
            .is_some_and(|key| context.is_known_key(&key))
}

/// True if the references to a shadowed name are certainly intended for the binding, not the key.
///
/// A binding is generated for at least one reference, so a single reference that expects the
/// binding's type must be the original. If there are several, any could have come with the key.
fn all_references_mean_the_binding(
    context: &Context<'_, '_>,
    generated: &GeneratedEntry<'_>,
    readers: &Readers<'_>,
) -> bool {
    let without_path =
        readers.get(generated.name).into_iter().flatten().filter(|reader| reader.path.is_empty());
    let reader = match Vec::from_iter(without_path)[..] {
        [] => return true,
        [only] => only,
        _ => return false,
    };
    let binding_type =
        generated.alias.as_ref().map_or(Some(Primitive::String), |alias| alias.primitive);
    let mut uses = context.analysis.uses.iter().filter(|used| used.key_reference.id == reader.id);
    uses.all(|used| {
        used.type_context
            .own_expected_type()
            .or_else(|| {
                Some(
                    find_declared_type(
                        context.project,
                        &KeyPath::whole(&generated.alias.as_ref()?.key),
                    )?
                    .expected_type,
                )
            })
            .is_some_and(|expected_type| used.required_primitive(expected_type.ty) == binding_type)
    })
}

/// Reports a binding that a config key shadows, and proposes renaming it to `new_name`. The fix is
/// unsafe if some references could be intended for the key.
fn report_name_clash<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    generated: &GeneratedEntry<'a>,
    new_name: &str,
    readers: &Readers<'a>,
) -> Lint<'a> {
    let name = shorten(generated.name);
    let message = format!(
        "the binding `{name}` has the name of a config key, whose value Pulumi would send instead"
    );
    let proposal = propose_rename(context, generated.entry, new_name, readers);
    if all_references_mean_the_binding(context, generated, readers) {
        return report_stale(
            context,
            rule,
            &generated.entry.key,
            message,
            proposal.with_advice(help![Command::FIX, " renames the binding"]),
        );
    }
    let mut lint =
        report_stale(context, rule, &generated.entry.key, message, proposal.into_guess());
    lint.finding = lint
        .finding
        .label("some references to this name may be meant for the key")
        .help("rename the binding, together with those references that are meant for it");
    lint.finding.assumption = Assumption::AllReadTheBinding;
    lint
}

/// Reports a binding whose copy of the key's default no longer matches the key's declaration.
fn check_default<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    alias: &Alias<'a>,
) -> Option<Lint<'a>> {
    let (project, Declaration { entry, spelling, .. }) = (context.project, alias.declaration);
    let binding = Binding::from_alias(alias)?;
    if AliasForm::of_alias(alias) == AliasForm::Prefixed
        || binding.default_matches(&alias.declaration, project)
    {
        return None;
    }
    let key = shorten(alias.key.short_name(project.name));
    let message = format!(
        "the binding `{}` no longer has the default that `{key}` is declared with",
        shorten(spelling)
    );
    let proposal =
        Proposal::replace_node(project.program, &entry.value, binding.alias_entry(project))
            .with_advice(help![Command::FIX, " rewrites the binding"]);
    let mut lint = report_stale(context, rule, &entry.key, message, proposal);
    let is_set_everywhere =
        context.analysis.stacks.iter().all(|stack| stack.entries.contains_key(&alias.key));
    // Hide the source line, because the old default may since have become a secret.
    lint.finding = Finding {
        excerpt: Excerpt::None,
        ..lint.finding.allowing_deployment_if(is_set_everywhere)
    };
    Some(lint)
}

/// Reports a checked binding that would fail a stack whose value is plain, or that exempts a stack
/// which it should now check.
fn check_exempt_stacks<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    variable: &Variable<'a>,
    key: &Key,
) -> Option<Lint<'a>> {
    let (project, node) = (context.project, variable.value.node);
    let (listed, wanted) = (exempt_stacks_of(node), stacks_to_exempt(project, key));
    let checked_stacks = context.analysis.stacks.iter().filter_map(|stack| stack.name);
    let (failing, unchecked): (Vec<&str>, Vec<&str>) = checked_stacks
        .filter(|name| listed.contains(name) != wanted.contains(name))
        .partition(|name| wanted.contains(name));
    let (name, key_name) = (shorten(variable.name.text()?), key.short_name(project.name));
    let (problem, stacks, severity) = match (failing, unchecked) {
        (failing, _) if !failing.is_empty() => {
            ("fails for the plain value", failing, Severity::Error)
        }
        (_, unchecked) if !unchecked.is_empty() => {
            ("skips the value", unchecked, Severity::Warning)
        }
        _ => return None,
    };
    let stacks: Vec<String> = stacks.into_iter().map(str::to_owned).collect();
    let message =
        format!("the binding `{name}` {problem} of `{}`{}", shorten(key_name), on_stacks(&stacks));
    let references = context.program.match_checked_binding(variable)?.map(Reference::text);
    let expression = checked_expression(references, key_name, &wanted);
    let proposal = Proposal::replace_node(project.program, node, expression)
        .with_advice(help![Command::FIX, " rewrites the binding"]);
    let mut lint = report_stale(context, rule, variable.name, message, proposal);
    lint.finding = lint.finding.with_severity(severity).stacks(stacks);
    Some(lint)
}

/// If we generated `declaration` as `old-project:key` and the project has since been renamed,
/// returns the key under the project's current name.
fn key_after_project_rename<'a>(
    context: &Context<'_, 'a>,
    declaration: &Declaration<'a>,
    readers: &LazyCell<Readers<'a>, impl FnOnce() -> Readers<'a>>,
) -> Option<Key> {
    let project = context.project;
    let old = Key::parse(declaration.spelling, project.name)
        .filter(|key| !key.is_in_project(project.name))?;
    // The CLI rejects `type` and `default` on another namespace's key, so a declaration with either
    // was not written for that namespace on purpose.
    declaration.attribute("type").or(declaration.attribute("default"))?;
    let key = Key::parse(old.name(), project.name)?;
    let has_secrecy_reference =
        || readers.get(old.name()).into_iter().flatten().any(|reader| is_secrecy_reference(reader));
    let is_generated = declaration.is_generated
        || readers.contains_key(declaration.spelling) && has_secrecy_reference();
    (is_generated && project.declarations_of(&key).next().is_none()).then_some(key)
}

fn report_old_prefix<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    declaration: &Declaration<'a>,
    key: &Key,
    readers: &Readers<'a>,
) -> Lint<'a> {
    let old = shorten(declaration.spelling);
    let message = format!("the binding `{old}` still has the project's old name");
    let proposal = propose_rename(context, declaration.entry, key.full_name(), readers);
    report_stale(
        context,
        rule,
        &declaration.entry.key,
        message,
        proposal.with_advice(help![Command::FIX, " updates it to the new name"]),
    )
}

/// Proposes renaming a generated entry, together with the references to it.
fn propose_rename<'a>(
    context: &Context<'_, 'a>,
    entry: &'a Entry,
    new_name: &str,
    readers: &Readers<'a>,
) -> Proposal<'a> {
    let mut proposal =
        Proposal::replace_node(context.project.program, &entry.key, Value::string(new_name));
    let readers = entry.key.text().and_then(|name| readers.get(name)).into_iter().flatten();
    // A binding is a scalar, so a reference with a path must be intended for the key.
    for reader in readers.filter(|reader| reader.path.is_empty()) {
        let renamed = Replacement::Text(format!("${{{new_name}}}"));
        proposal.changes.push(Change::Replace(reader, renamed));
    }
    proposal
}

/// Reports a stale binding as an error. `suppress_consequences` recognises it by `Stage::BindingUpdates`.
fn report_stale<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    name: &Node,
    message: String,
    proposal: Proposal<'a>,
) -> Lint<'a> {
    let finding = rule
        .finding(context.program.place(name.span), message)
        .with_severity(Severity::Error)
        .help(help!["delete the binding, read the key directly, and run ", Command::FIX]);
    Lint::from(finding).with_proposals([Proposal { stage: Stage::BindingUpdates, ..proposal }])
}
