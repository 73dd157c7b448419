//! Reports a generated binding that is unused, or whose form no longer suits the project's oldest
//! Pulumi version. Those are warnings. `stale_binding` reports the errors: bindings that have
//! become wrong.

mod stale_binding;

pub(crate) use stale_binding::suppress_consequences;

use crate::bind::{
    AliasForm, Change, FormSelector, GeneratedEntry, Purpose, Replacement, generated_entries,
    reference_beside_empty_text, references_by_name,
};
use crate::config::KeyPath;
use crate::diagnostic::{Finding, Severity};
use crate::eval::{Access, Marks};
use crate::infer::{StackUse, UseId};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::{Reference, ReferenceId};
use crate::text::{Command, OrderedMap, help, shorten};
use foldhash::{HashMap, HashSet};
use std::cell::LazyCell;

pub(crate) const RULE: Rule = Rule {
    name: "outdated-binding",
    severity: Severity::Warning,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A binding that pyamlfix wrote is out of date or unused, or has a better form.",
    explanation: r#"
A binding that pyamlfix wrote is out of date. The safe fix rewrites or removes it.

It is a warning if nothing reads the binding, as here, or if its form no longer suits the `pulumi`
setting. It is an error if the key's default or secrecy has changed, if the project was renamed, or
if a new config key has the binding's name. In that last case the fix points existing references at
the renamed binding, so run it before you add references to the new key.

A binding that checks a secret's digits must exempt each stack whose plain value, such as `0.50`,
would fail the check. It is an error if such a stack is missing, and a warning if another is listed.

```yaml Pulumi.yaml
configuration:
  # pyamlfix keeps these bindings, which stop Pulumi from guessing a key's type.
  # To read more, run `pyamlfix rule retyped-reference`.
  versionText: {name: "version", type: "String"}
outputs:
  version: ${version}
```
```yaml Pulumi.dev.yaml
config:
  version: latest
```
"#,
};

/// The YAML entries of one binding: an alias and, if needed, the variable that keeps it secret.
struct GeneratedBinding<'k, 'a> {
    entries: Vec<&'k GeneratedEntry<'a>>,
    /// The references to those entries from outside the binding.
    readers: Vec<&'a Reference<'a>>,
}

impl GeneratedBinding<'_, '_> {
    /// True for the `emptyText` variable, which turns a value into a string:
    /// `${emptyText}${db.port}`.
    fn is_empty_text(&self) -> bool {
        self.entries.iter().all(|entry| entry.alias.is_none())
    }
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let generated = generated_entries(context.program);
    let mut lints = stale_binding::check(context, &RULE, &generated);
    if !context.is_producing_output && !generated.is_empty() {
        lints.extend(check_improvements(context, &generated));
    }
    lints
}

/// Groups the generated entries into bindings, and reports each that can be removed or improved.
fn check_improvements<'a>(
    context: &Context<'_, 'a>,
    generated: &[GeneratedEntry<'a>],
) -> Vec<Lint<'a>> {
    let (readers, mut bindings) =
        (references_by_name(context.program), OrderedMap::<&str, GeneratedBinding>::default());
    for entry in generated {
        let name = entry.alias.as_ref().map_or(entry.name, |alias| alias.declaration.spelling);
        let binding = bindings
            .entry(name)
            .or_insert(GeneratedBinding { entries: Vec::new(), readers: Vec::new() });
        let is_own = |reference: &&&Reference| {
            binding.entries.iter().any(|entry| entry.references.contains(reference.id))
        };
        let outside: Vec<_> = readers
            .get(entry.name)
            .into_iter()
            .flatten()
            .filter(|reference| !is_own(reference))
            .collect();
        binding.readers.extend(outside);
        binding.entries.push(entry);
    }
    let mut uses_by_reference: HashMap<ReferenceId, Vec<UseId>> = HashMap::default();
    context
        .analysis
        .uses
        .iter()
        .for_each(|used| uses_by_reference.entry(used.key_reference.id).or_default().push(used.id));
    let lint = |binding: &GeneratedBinding<'_, 'a>| {
        if binding.readers.is_empty() {
            report_unused(context, binding)
        } else if let Some(unread) = unread_variables(binding, &readers) {
            report_unused(context, &unread)
        } else if binding.is_empty_text() {
            check_empty_text_order(context, binding)
        } else {
            check_form(context, binding, &uses_by_reference)
        }
    };
    bindings.values().filter_map(lint).collect()
}

/// Returns the binding's variables that nothing reads, if there are any. A text-preserving and a
/// checked binding share their key's alias, so one can be unused while the alias is not.
fn unread_variables<'g, 'a>(
    binding: &GeneratedBinding<'g, 'a>,
    readers: &HashMap<&str, Vec<&Reference<'_>>>,
) -> Option<GeneratedBinding<'g, 'a>> {
    let is_unread = |entry: &&GeneratedEntry| {
        entry.alias.as_ref().is_some_and(|alias| alias.is_checked || alias.preserves_text)
            && !readers.contains_key(entry.name)
    };
    let entries: Vec<_> = binding.entries.iter().copied().filter(is_unread).collect();
    (!entries.is_empty()).then(|| GeneratedBinding { entries, readers: Vec::new() })
}

/// Starts a finding at the binding's name. `problem` completes "the binding `x` ...".
fn binding_finding(
    context: &Context<'_, '_>,
    binding: &GeneratedBinding<'_, '_>,
    problem: &str,
) -> Option<Finding> {
    let first = binding.entries.first()?;
    let message = format!("the binding `{}` {problem}", shorten(first.name));
    Some(RULE.finding(context.program.place(first.entry.key.span), message))
}

/// Reports a binding, with a fix that removes its entries and also makes the changes in `proposal`.
fn report_with_removal<'a>(
    context: &Context<'_, 'a>,
    binding: &GeneratedBinding<'_, 'a>,
    problem: &str,
    proposal: Proposal<'a>,
) -> Option<Lint<'a>> {
    let (first, finding) = (binding.entries.first()?, binding_finding(context, binding, problem)?);
    let key = first.alias.as_ref().map(|alias| alias.key.clone());
    let finding = Finding {
        key: key.as_ref().map(|key| key.short_name(context.project.name).to_owned()),
        ..finding
    };
    let removals = binding.entries.iter().map(|generated| Change::Remove(generated.entry));
    Some(Lint::from(finding).with_proposals([Proposal {
        changes: removals.chain(proposal.changes).collect(),
        key,
        ..proposal
    }]))
}

fn report_unused<'a>(
    context: &Context<'_, 'a>,
    binding: &GeneratedBinding<'_, 'a>,
) -> Option<Lint<'a>> {
    report_with_removal(
        context,
        binding,
        "is no longer used",
        Proposal::default().with_advice(help![Command::FIX, " removes it"]),
    )
}

/// Reports `${secret}${emptyText}`, which can crash Pulumi, and proposes swapping the two. Earlier
/// versions of pyamlfix wrote this order, which is harmless unless the value is a secret.
fn check_empty_text_order<'a>(
    context: &Context<'_, 'a>,
    binding: &GeneratedBinding<'_, 'a>,
) -> Option<Lint<'a>> {
    let secrets = LazyCell::new(|| secret_names(context));
    let mut changes = Vec::new();
    for &empty in &binding.readers {
        let before = reference_beside_empty_text(context.program, empty)
            .filter(|reference| reference.id < empty.id);
        if let Some(secret) = before.filter(|reference| secrets.contains(&*reference.name)) {
            changes.push(Change::Replace(secret, Replacement::Text(empty.text().to_owned())));
            changes.push(Change::Replace(empty, Replacement::Text(secret.text().to_owned())));
        }
    }
    if changes.is_empty() {
        return None;
    }
    let finding = binding_finding(context, binding, "follows a secret, which can crash Pulumi")?;
    let proposal = Proposal { changes, ..Proposal::default() };
    Some(Lint::from(finding).with_proposals([
        proposal.with_advice(help![Command::FIX, " moves it in front of the secret"]),
    ]))
}

/// Returns the names of the keys and variables whose value is secret on some stack.
fn secret_names<'a>(context: &Context<'_, 'a>) -> HashSet<&'a str> {
    let is_secret = |stack_use: &StackUse<'_>| {
        stack_use.passes_secret || stack_use.delivered.has_mark(Marks::SECRET)
    };
    let uses = context.analysis.uses.iter().filter(|used| used.stack_uses.iter().any(is_secret));
    let references = uses
        .flat_map(|used| [Some(used.key_reference), used.reader.map(|reader| reader.reference)]);
    references.flatten().map(|reference| reference.name.as_str()).collect()
}

/// Reports a binding whose form is not the one that we would generate now, such as one that can
/// move from `configuration:` to `config:`. The fix removes it and binds its readers again.
fn check_form<'a>(
    context: &Context<'_, 'a>,
    binding: &GeneratedBinding<'_, 'a>,
    uses_by_reference: &HashMap<ReferenceId, Vec<UseId>>,
) -> Option<Lint<'a>> {
    let alias =
        binding.entries.first()?.alias.as_ref().filter(|alias| alias.declaration.is_generated)?;
    let primitive = alias.declaration.primitive()?;
    let form = FormSelector::new(context.project, Purpose::Source).best_form(&alias.key, primitive);
    if form == AliasForm::of_alias(alias)
        || !alias.follows_expected_type()
        || binding.readers.iter().any(|reference| !reference.path.is_empty())
    {
        return None;
    }
    let access = |reader: &Reference<'a>| {
        context.program.alias(reader).as_ref().map_or(Access::Alias(primitive), Access::of_alias)
    };
    let rebind = |reader: &&'a Reference<'a>| {
        Change::Replace(reader, Replacement::Bind(KeyPath::whole(&alias.key), access(reader)))
    };
    let uses = binding.readers.iter().flat_map(|reader| {
        uses_by_reference.get(&reader.id).into_iter().flatten().map(|id| (*id, access(reader)))
    });
    let proposal = Proposal {
        changes: binding.readers.iter().map(rebind).collect(),
        fixed_uses: uses.collect(),
        ..Proposal::default().with_advice(help![Command::FIX, " rewrites it"])
    };
    let problem = match form {
        AliasForm::Deprecated => {
            "must move to `configuration:` to work on every Pulumi version that the project supports"
        }
        _ if AliasForm::of_alias(alias) != AliasForm::Deprecated => {
            "has a form that no longer suits this project"
        }
        AliasForm::Named | AliasForm::Prefixed => {
            "can move to `config:`, which avoids Pulumi's deprecation warning"
        }
    };
    report_with_removal(context, binding, problem, proposal)
}
