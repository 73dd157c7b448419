//! Adds the guard, which makes a rendered file fail on another stack or after the config changes.
//!
//! When a variable fails, the language host skips only what reads that variable. So the guard is a
//! variable that is an empty list if all checks pass, and every resource reads it in an option
//! where an empty list has no effect:
//!
//! ```yaml
//! options: {dependsOn: "${pyamlfix-rendered-for-dev}"}
//! ```
//!
//! Outputs and function calls have no such option, so each value inlined there reads the guard.

use super::guard_checks::{ConfigCheck, stack_check};
use crate::bind::{Binder, Change, Replacement, Rewrite, reference_to, with_guard};
use crate::config::{Stack, Step, literal_value};
use crate::eval::{Config, Marks};
use crate::plan::Inlined;
use crate::program::{
    Expr, ExprKind, Owner, PLACEHOLDER_PREFIX, Program, ReferenceId, Slot, select,
};
use crate::text::Text;
use crate::yaml::{NewEntry, Value};
use foldhash::HashMap;

/// The prefix of the names of the guard's variables.
const PREFIX: &str = "pyamlfix-rendered-for-";

/// The stack and the inlined values that a rendered file is valid for.
pub(super) struct Guard<'g, 'a> {
    pub stack: &'a Stack<'a>,
    pub inlined: &'g [Inlined],
}

impl<'a> Guard<'_, 'a> {
    /// Applies `changes`, adds the guard's variables, and makes the program depend on them.
    pub fn apply(&self, rewrite: &mut Rewrite<'a>, changes: &[Change<'a>]) {
        let program = rewrite.program;
        let config = Config::on_primary_release(program, self.stack);
        let (beside_secret, plain): (Vec<&Inlined>, Vec<&Inlined>) =
            self.inlined.iter().partition(|inlined| is_beside_a_secret(inlined, &config));
        let mut guarded = GuardedChanges::new(program, changes);
        if let Some(check) = config_check(&config, &beside_secret, &mut rewrite.binder) {
            let check =
                self.declare(&mut rewrite.binder, "-secrets", vec![(self.stale_message(), check)]);
            beside_secret
                .iter()
                .for_each(|inlined| guarded.guard_reference(inlined.reference, &check));
        }
        let mut checks = Vec::from_iter(
            self.stack.name.map(|name| (wrong_stack_message(name), stack_check(name))),
        );
        checks.extend(
            config_check(&config, &plain, &mut rewrite.binder)
                .map(|value| (self.stale_message(), value)),
        );
        if !checks.is_empty() {
            let guard = self.declare(&mut rewrite.binder, "", checks);
            guarded.guard_resources(rewrite, &guard);
            guarded.guard_variables_outputs_and_calls(&guard);
        }
        rewrite.apply(&guarded.changes);
    }

    /// Applies `changes` without a guard, but makes secret each value that the guard would make
    /// secret, so that inspected output matches the rendered file.
    pub fn apply_secrecy_only(&self, rewrite: &mut Rewrite<'a>, changes: &[Change<'a>]) {
        let config = Config::on_primary_release(rewrite.program, self.stack);
        let mut guarded = GuardedChanges::new(rewrite.program, changes);
        for inlined in self.inlined.iter().filter(|inlined| is_beside_a_secret(inlined, &config)) {
            let read_natively = Text::from(inlined.key_path.text(config.project.name));
            guarded.guard_reference(inlined.reference, &read_natively);
        }
        rewrite.apply(&guarded.changes);
    }

    fn stale_message(&self) -> String {
        match self.stack.name {
            Some(name) => format!("the config has changed since this file was rendered for stack {name}, so run `pyamlfix -s {name}`"),
            None => "this file was rendered for the project's defaults, so run `pyamlfix -s STACK` for your stack".to_owned(),
        }
    }

    /// Declares a variable for each check, and a guard variable that is an empty list if all pass.
    /// Returns the guard's name. Each check reads the previous one, so only the first failure is
    /// reported.
    fn declare(&self, binder: &mut Binder<'_>, suffix: &str, checks: Vec<(String, Value)>) -> Text {
        let name = format!(
            "{PREFIX}{}{suffix}",
            self.stack.label().replace(|letter: char| !letter.is_alphanumeric(), "-")
        );
        let mut last = Vec::new();
        for (message, check) in checks {
            let check = if last.is_empty() {
                check
            } else {
                select(1, Value::List([last, vec![check]].concat()))
            };
            last = vec![reference_to(&[Step::Field(
                binder.add_variable(&format!("{name} - {message}"), check),
            )])];
        }
        binder.add_variable(
            &name,
            select(0, Value::List([vec![Value::List(Vec::new())], last].concat())),
        )
    }
}

/// True if the inlined value comes from a key that also contains a secret. Anything read from that
/// key is secret, and a resource option must not be, so the value needs a separate guard.
fn is_beside_a_secret(inlined: &Inlined, config: &Config<'_>) -> bool {
    let (key, stored) = (&inlined.key_path.key, config.host_value(&inlined.key_path.key));
    // The guard reads JSON text through an alias, which is secret if the key contains a secret on
    // any stack.
    let is_text = config.project.lookup_key(config.stack, key).is_written_scalar();
    stored.contains_mark(Marks::SECRET) || is_text && config.project.is_set_with_secret_inside(key)
}

fn wrong_stack_message(name: &str) -> String {
    format!("this file was rendered for stack {name}, so run `pyamlfix -s STACK` for your stack")
}

/// Returns an expression that fails if any of the `inlined` values has changed in the config.
fn config_check(
    config: &Config<'_>,
    inlined: &[&Inlined],
    binder: &mut Binder<'_>,
) -> Option<Value> {
    let mut check = ConfigCheck::new(config);
    inlined.iter().for_each(|inlined| check.add(inlined, binder));
    check.finish()
}

/// The output's changes, while they are being rewritten to read the guard.
struct GuardedChanges<'a> {
    program: &'a Program<'a>,
    changes: Vec<Change<'a>>,
    /// The index in `changes` of the change to each reference.
    by_reference: HashMap<ReferenceId, usize>,
}

impl<'a> GuardedChanges<'a> {
    fn new(program: &'a Program<'a>, changes: &[Change<'a>]) -> Self {
        let mut by_reference = HashMap::default();
        for (index, change) in changes.iter().enumerate() {
            if let Change::Replace(reference, _) = change {
                by_reference.entry(reference.id).or_insert(index);
            }
        }
        Self { program, changes: changes.to_vec(), by_reference }
    }

    /// True if the change to this reference writes a config value into the program.
    fn inlines_value(&self, id: ReferenceId) -> bool {
        let change = self.by_reference.get(&id).and_then(|index| self.changes.get(*index));
        matches!(change, Some(Change::Replace(_, replacement)) if replacement.inlines_value())
    }

    /// Returns the replacement for a reference, if its position allows a function call around it.
    fn replacement_of(&mut self, id: ReferenceId) -> Option<&mut Replacement> {
        match self.changes.get_mut(*self.by_reference.get(&id)?)? {
            Change::Replace(reference, replacement) if reference.slot.is_evaluated() => {
                Some(replacement)
            }
            _ => None,
        }
    }

    /// Makes the replacement for a reference fail whenever the variable `guard` fails.
    fn guard_reference(&mut self, id: ReferenceId, guard: &Text) {
        let change = self.by_reference.get(&id).and_then(|index| self.changes.get_mut(*index));
        if let Some(Change::Replace(reference, Replacement::Expression(structure))) = change
            && reference.slot == Slot::Structure
            && let Some(part) = first_child(structure)
        {
            *part = with_guard(part.clone(), guard);
        }
        if let Some(replacement) = self.replacement_of(id) {
            // In an expanded structure, guard a leaf that is already secret, so that a secret guard
            // does not make the whole structure secret.
            if let Replacement::Expression(structure) = replacement
                && let Some(leaf) = first_reference(structure)
            {
                *leaf = with_guard(leaf.clone(), guard);
            } else {
                *replacement = Replacement::Guarded(Box::new(replacement.clone()), guard.clone());
            }
        }
    }

    /// Makes `expr` depend on the guard. An expression fails if any leaf fails, so only its first
    /// leaf is guarded.
    fn guard_expr(&mut self, expr: &Expr<'a>, guard: &Text) {
        let first = match &expr.kind {
            ExprKind::Map(entries) => entries.first().map(|(_, value)| value),
            ExprKind::Invoke(input_groups) => {
                input_groups.first().map(|arguments| &self.program.input_groups[arguments].expr)
            }
            _ => expr.children().next(),
        };
        match (first, expr.direct_references().find(|id| self.by_reference.contains_key(id))) {
            (Some(first), _) => self.guard_expr(first, guard),
            (None, Some(changed)) => self.guard_reference(changed, guard),
            (None, None) => {
                let value = with_guard(literal_value(expr.node), guard);
                self.changes.push(Change::ReplaceNode(
                    self.program.project.program,
                    expr.node.clone(),
                    value,
                ));
            }
        }
    }

    /// Makes each resource read the guard through `dependsOn` or `providers`, whichever it does not
    /// set. If it sets both, its existing `dependsOn` is guarded.
    fn guard_resources(&mut self, rewrite: &mut Rewrite<'a>, guard: &Text) {
        let (program, reference) = (self.program, reference_to(&[Step::Field(guard.clone())]));
        for resource in
            program.resources.iter().filter(|resource| resource.node.mapping().is_some())
        {
            let option =
                |name| Some(&program.input_groups[program.option(resource.input_groups, name)?]);
            match ["dependsOn", "providers"].into_iter().find(|name| option(name).is_none()) {
                Some(free) => rewrite.bindings_draft().add_under(
                    resource.node,
                    "options",
                    vec![NewEntry::new(free, reference.clone())],
                ),
                None => option("dependsOn")
                    .into_iter()
                    .for_each(|input_group| self.guard_expr(&input_group.expr, guard)),
            }
        }
    }

    /// Guards the inlined values outside resources, including those in the names of outputs.
    fn guard_variables_outputs_and_calls(&mut self, guard: &Text) {
        let program = self.program;
        program.variables.iter().for_each(|variable| self.guard_values_in(&variable.value, guard));
        for input_group in &program.input_groups {
            match input_group.owner {
                Owner::Output(_) if input_group.name.contains(PLACEHOLDER_PREFIX) => {
                    self.guard_expr(&input_group.expr, guard)
                }
                Owner::Output(_) | Owner::Function(_) => {
                    self.guard_values_in(&input_group.expr, guard)
                }
                Owner::Resource(_) | Owner::Project => {}
            }
        }
    }

    /// Guards each value that is inlined in `expr`. A map key cannot be a function call, so for an
    /// inlined key the entry's value is guarded.
    fn guard_values_in(&mut self, expr: &Expr<'a>, guard: &Text) {
        if let Some(id) = expr.direct_references().find(|id| self.inlines_value(*id)) {
            self.guard_reference(id, guard);
        }
        if let ExprKind::Map(entries) = &expr.kind {
            for (key, value) in entries {
                if key.direct_references().any(|id| self.inlines_value(id)) {
                    self.guard_expr(value, guard);
                }
            }
        }
        expr.children().for_each(|child| self.guard_values_in(child, guard));
    }
}

fn first_child(structure: &mut Value) -> Option<&mut Value> {
    match structure {
        Value::List(items) => items.first_mut(),
        Value::Map(entries) => entries.values_mut().next(),
        _ => None,
    }
}

fn first_reference(expression: &mut Value) -> Option<&mut Value> {
    match expression {
        Value::String(text) if text.starts_with("${") => Some(expression),
        Value::List(items) => items.iter_mut().find_map(first_reference),
        Value::Map(entries) => entries.values_mut().find_map(first_reference),
        _ => None,
    }
}
