//! The compiler hook, which Pulumi calls once to look for plugins and again to run the program.
//!
//! On the second call the hook must work out which stack is being deployed. `PULUMI_STACK` is only
//! a hint: it may be inherited from another run, and `--config-file` may name a file that we never
//! see. `PULUMI_CONFIG` has the real values, but does not mark secrets. So its values are compared
//! with the stack files, and are never shown or inlined.

use super::Destination;
use super::audit::check_nested_secrets;
use super::output::{OutputTarget, finish_program};
use super::resolve::{Intent, Resolved, resolve_audited};
use super::reveal::{SentConfig, reveal, revealed_values_file};
use super::tasks::OutputTasks;
use crate::bind::{Change, Purpose, Replacement, Rewrite};
use crate::config::{
    File, HiddenReason, Key, KeyPath, Lookup, Placement, Primitive, Project, Stack, parse_json,
};
use crate::diagnostic::Finding;
use crate::eval::{Config, Content, DeliveredValue, Marks};
use crate::infer::{Analysis, Assumptions, StackUse, UseSite, is_integer_too_long};
use crate::plan::{Plan, Planner, Priority, Proposal, Task};
use crate::program::Program;
use crate::proof::ProofGoal;
use crate::secrecy::Secrets;
use crate::text::Span;
use crate::yaml::Node;
use foldhash::HashMap;
use std::sync::LazyLock;

/// `PULUMI_STACK` and `PULUMI_CONFIG`, as set on the call that runs the program.
pub(crate) struct HookEnvironment {
    pub stack: Option<String>,
    pub config: HashMap<String, String>,
}

/// Returns the program for Pulumi's first call, which has no stack, only looks for plugins, and
/// must succeed. References are bound unless that would make the language host fail.
pub(crate) fn compile_for_plugin_lookup<'a>(program: &'a Program<'a>) -> File {
    let analysis = Analysis::for_named_or_all_stacks(program, None);
    let mut tasks = OutputTasks::collect(&Planner::new(&analysis, Purpose::Compiled)).tasks;
    tasks.iter_mut().for_each(|task| task.priority = Priority::Precaution);
    let literals: Vec<Change> = analysis.sites().filter_map(any_value_as_literal).collect();
    let proposal = Proposal { changes: literals.clone(), ..Proposal::default() };
    tasks.push(Task { proposals: vec![proposal], priority: Priority::Required });
    let stacks = vec![program.project.symbolic_stack()];
    let output = OutputTarget {
        program,
        destination: Destination::Hook,
        goal: ProofGoal::NoNewFailure,
        stacks,
        inlined_stack: None,
    };
    if let Ok(proven) = Plan::new(&analysis, &(&output, None), Assumptions::default()).run(&tasks) {
        return proven.file;
    }
    // Pulumi will fail whatever the output is, so let it report the failure in its own words.
    let mut rewrite = Rewrite::new(program, Purpose::Compiled);
    rewrite.apply(&literals);
    finish_program(rewrite).unwrap_or_else(|_| program.project.program.clone())
}

/// Replaces a placeholder with its value on an arbitrary stack, where Pulumi accepts no reference,
/// as in a resource's `type`. This keeps the program loadable on the first call.
fn any_value_as_literal<'a>(site: UseSite<'_, 'a>) -> Option<Change<'a>> {
    if !site.is_placeholder() || site.reference().slot.is_evaluated() {
        return None;
    }
    let value = site
        .stack_uses()
        .filter(|stack_use| stack_use.lookup.hidden_reason().is_none())
        .find_map(StackUse::intended_value)?;
    Some(Change::Replace(
        site.reference(),
        Replacement::Inline(value.to_masked_value(&mut { usize::MAX })),
    ))
}

/// Returns the program for the call that runs it. The output is built from the files alone, and
/// then audited against the hidden values in `PULUMI_CONFIG`.
pub(crate) fn compile_for_run<'a>(program: &'a Program<'a>, hook: &'a HookEnvironment) -> Resolved {
    let project = &program.project;
    let sent = parse_sent_config(project, hook);
    let mut stack = infer_stack(program, hook, &sent);
    let findings = check_nested_secrets(program, &stack, &sent);
    if !findings.is_empty() {
        return Resolved { output: None, findings, not_checked: Vec::new() };
    }
    let Some(file) = revealed_values_file(project, &stack, &sent) else {
        let place = project.files.project.locate(Span::at(0));
        let finding = Finding::cannot_run(place, "PULUMI_CONFIG holds a value that cannot be read");
        return Resolved { output: None, findings: vec![finding], not_checked: Vec::new() };
    };
    let revealed = reveal(project, &mut stack, &file);
    resolve_audited(
        program,
        &stack,
        Destination::Hook,
        Intent::Deploy,
        Some(&revealed).filter(|stack| !stack.revealed.is_empty()),
    )
}

fn parse_sent_config<'h>(project: &Project<'_>, hook: &'h HookEnvironment) -> SentConfig<'h> {
    let entries = hook.config.iter();
    entries
        .filter_map(|(key, text)| Some((Key::parse(key, project.name)?, text.as_str())))
        .collect()
}

/// Returns the stack whose files account for the config that Pulumi sent, and prefers the one named
/// by `PULUMI_STACK`. A key whose value is not certain to be the one in the files is marked hidden,
/// so that it is bound and not inlined.
fn infer_stack<'a>(
    program: &'a Program<'a>,
    hook: &'a HookEnvironment,
    sent: &SentConfig<'_>,
) -> Stack<'a> {
    let project = &program.project;
    let fileless = Stack { name: hook.stack.as_deref(), ..Stack::default() };
    let named =
        project.stacks.iter().find(|stack| stack.name == fileless.name).unwrap_or(&fileless);
    let others = project.stacks.iter().filter(|stack| stack.name != named.name);
    let candidates: Vec<&Stack> = std::iter::once(named)
        .chain(others)
        .filter(|stack| explains_sent_config(program, stack, sent))
        .collect();
    let chosen = candidates.first().copied().unwrap_or(named);
    let is_visible_in_files = |key: &Key, text: &str| match project.lookup_key(chosen, key) {
        Lookup::Hidden(_) => true,
        // Stacks that differ only in quoting or secrecy send the same config, so all must agree.
        own if !candidates.is_empty() => candidates
            .iter()
            .all(|other| is_written_identically(&own, &project.lookup_key(other, key))),
        Lookup::Written(written) => {
            let is_secret_there = |other| {
                project.lookup(other, &KeyPath::whole(key)).hidden_reason()
                    == Some(HiddenReason::Secret)
            };
            written.placement == Placement::Top
                && written.node.text() == Some(text)
                && !project.stacks.iter().any(is_secret_there)
        }
        Lookup::Missing => false,
    };
    let hidden = sent
        .iter()
        .filter(|(key, text)| !is_visible_in_files(key, text))
        .map(|(key, _)| (key.clone(), HiddenReason::Computed));
    let mut stack = Stack { hidden: hidden.collect(), is_inferred: true, ..chosen.clone() };
    stack.entries.retain(|key, _| sent.contains_key(key));
    stack
}

/// True if two stacks both lack a key, or write its value with the same text, quoting and entry
/// order. This compares source syntax, so `2` and `"2"` differ although Pulumi sends them alike.
fn is_written_identically(one: &Lookup<'_>, other: &Lookup<'_>) -> bool {
    fn is_same_node(a: &Node, b: &Node) -> bool {
        a.scalar() == b.scalar()
            && a.items().len() == b.items().len()
            && a.entries().map(|(name, _)| name).eq(b.entries().map(|(name, _)| name))
            && a.children().zip(b.children()).all(|(a, b)| is_same_node(a, b))
    }
    match (one, other) {
        (Lookup::Written(one), Lookup::Written(other)) => is_same_node(&one.node, &other.node),
        (Lookup::Missing, Lookup::Missing) => true,
        _ => false,
    }
}

/// True if deploying `stack` could produce the config that Pulumi sent.
fn explains_sent_config<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    sent: &SentConfig<'_>,
) -> bool {
    // These values are only compared. Asking which are secret could search the repository.
    static NO_SECRETS: LazyLock<Secrets> = LazyLock::new(Secrets::default);
    let (project, mut config) = (&program.project, Config::on_primary_release(program, stack));
    config.secrets = &NO_SECRETS;
    let agrees = |(key, text): (&Key, &&str)| {
        let is_scalar = project.lookup_key(stack, key).is_written_scalar();
        match config.host_value(key) {
            _ if !config.has_value(key) => stack.may_have_esc_values,
            _ if is_scalar => {
                config.read_through_alias(key, Primitive::String).is_some_and(|value| {
                    agrees_with_sent(&value, &DeliveredValue::string(*text))
                        || is_rounded_to_float(&value, text)
                })
            }
            stored => agrees_with_sent(
                &stored,
                &parse_json(text)
                    .as_ref()
                    .map_or(DeliveredValue::string(*text), DeliveredValue::from),
            ),
        }
    };
    stack.entries.keys().all(|key| sent.contains_key(key)) && sent.iter().all(agrees)
}

/// True if `sent` is the long integer in `from_files` rounded to the nearest float, which is how
/// Pulumi 3.170 to 3.173 pass it on.
fn is_rounded_to_float(from_files: &DeliveredValue, sent: &str) -> bool {
    let long = from_files.text().filter(|text| is_integer_too_long(text));
    long.and_then(|text| text.parse::<f64>().ok()).is_some_and(|number| number.to_string() == sent)
}

/// True if the value computed from the files could be the one that Pulumi sent. This is a pattern
/// match, not equality: a hidden part matches anything, and an ESC environment may have overridden
/// a value or merged in more entries.
fn agrees_with_sent(from_files: &DeliveredValue, sent: &DeliveredValue) -> bool {
    match from_files.content() {
        Content::Unknown(_) => !from_files.has_mark(Marks::FAILED),
        Content::List(_) | Content::Map(_) => {
            (from_files.has_mark(Marks::OVERRIDABLE)
                || from_files.parts().count() == sent.parts().count())
                && from_files.type_name() == sent.type_name()
                && from_files.parts_with_steps().all(|(step, part)| {
                    sent.part(&step).is_some_and(|value| agrees_with_sent(part, value))
                })
        }
        _ => from_files == sent || from_files.has_mark(Marks::OVERRIDABLE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Files, Role};
    use crate::text::Source;

    /// Returns the name of the inferred stack, and its hidden keys.
    fn inferred(named: &str, sent: &[(&str, &str)]) -> (String, Vec<String>) {
        let stack = |(name, size): (&str, &str)| {
            let source = Source::new(name, format!("config: {{size: {size}, pin: '7'}}"));
            File::parse(Role::Stack(name.to_owned()), source).unwrap()
        };
        let stacks = [("dev", "'1'"), ("prod", "'2'"), ("twin", "2")].map(stack).into();
        let files = Files { stacks, ..Files::sample("", "") };
        let config = sent.iter().map(|(key, text)| ((*key).into(), (*text).into())).collect();
        let (program, hook) =
            (Program::from_files(&files), HookEnvironment { stack: Some(named.into()), config });
        let stack = infer_stack(&program, &hook, &parse_sent_config(&program.project, &hook));
        (stack.label().into(), stack.hidden.keys().map(|key| key.name().into()).collect())
    }

    #[test]
    fn the_config_that_was_sent_wins_over_an_inherited_stack_name() {
        assert_eq!(inferred("prod", &[("size", "1"), ("pin", "7")]), ("dev".into(), vec![]));
    }

    #[test]
    fn a_key_is_hidden_if_no_file_has_its_value_or_two_files_write_it_differently() {
        for (named, size) in [("dev", "9"), ("prod", "2")] {
            assert_eq!(
                inferred(named, &[("size", size), ("pin", "7")]),
                (named.into(), vec!["size".into()])
            );
        }
    }
}
