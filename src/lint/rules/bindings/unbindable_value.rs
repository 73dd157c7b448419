//! Reports a value that `render` or `compile` must not inline and cannot bind.
//!
//! `render` creates these findings with the functions here, and `check` collects them by rendering.

use crate::bind::INLINING_HELP;
use crate::config::{HiddenReason, Stack};
use crate::diagnostic::{Finding, Severity};
use crate::eval::{DeliveredValue, Fingerprint, Marks};
use crate::infer::{Analysis, StackUse, UseSite};
use crate::lint::finding_parts::{stack_names, stack_names_of_uses};
use crate::lint::{Check, Context, Lint, Pass, Renderer, Rule};
use crate::parallel;
use crate::program::{Program, ReferenceId, Slot};
use crate::proof::Violation;
use crate::text::{Command, OrderedMap, Span, help, on_stacks};
use foldhash::{HashMap, HashSet};

pub(crate) const RULE: Rule = Rule {
    name: "unbindable-value",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::ByRendering(check),
    summary: "A value can be neither inlined nor bound.",
    explanation: r#"
A value must not be inlined, because it is secret or ESC may override it, and no
[binding](docs/how-it-works.md#inline-or-bind) can produce its type.

```yaml Pulumi-src.yaml
outputs:
  ratio: $<config:ratio|decimal(1)>
```

```yaml Pulumi.dev.yaml
config:
  ratio: {secure: v1:c2FtcGxl}
```
"#,
};

/// Renders the program and collects this rule's findings. Rendering is slow, so stacks that have
/// the same values at every doubtful reference are skipped if the first of them has no finding.
fn check<'a>(analysis: &Analysis<'a>, renderer: &dyn Renderer) -> Vec<Finding> {
    let mut use_counts = HashMap::default();
    analysis
        .uses
        .iter()
        .for_each(|used| *use_counts.entry(used.key_reference.id).or_default() += 1);
    let doubtful =
        Vec::from_iter(analysis.sites().filter(|site| !certainly_resolves(*site, &use_counts)));
    let has_shared_literal = analysis.literals.iter().any(|used| used.is_in_variable);
    if !analysis.may_fail && !has_shared_literal && doubtful.is_empty() {
        return Vec::new();
    }
    let program = analysis.program;
    let render = |stacks: &[&'a Stack<'a>]| {
        parallel::map(stacks, program.references.len(), |stack| {
            let findings = renderer.findings_on(program, stack).into_iter();
            Vec::from_iter(findings.filter(|finding| finding.rule == RULE.name))
        })
    };
    let mut seen = HashSet::default();
    let mut samples = analysis.stacks.clone();
    samples.retain(|stack| analysis.may_fail || seen.insert(values_at(&doubtful, stack)));
    let mut by_stack = render(&samples);
    if samples.len() < analysis.stacks.len() && by_stack.iter().any(|found| !found.is_empty()) {
        by_stack = render(&analysis.stacks);
    }
    let mut by_place: OrderedMap<_, Finding> = OrderedMap::default();
    for finding in by_stack.into_iter().flatten() {
        match by_place.get_mut(&finding.place.span) {
            Some(known) => known.stacks.extend(finding.stacks),
            None => _ = by_place.insert(finding.place.span, finding),
        }
    }
    by_place.into_values().collect()
}

/// Summarises the values that a stack has at `sites`. All secrets of one key look alike.
fn values_at(sites: &[UseSite<'_, '_>], stack: &Stack<'_>) -> Fingerprint {
    let summary = |stack_use: &StackUse<'_>| {
        let intended = stack_use.intended_value().map(DeliveredValue::fingerprint);
        let hidden = stack_use.lookup.hidden_reason().map(HiddenReason::name);
        let is_secret = stack_use.delivered.contains_mark(Marks::SECRET);
        (hidden, is_secret, stack_use.delivered.fingerprint(), intended)
    };
    let uses = sites.iter().flat_map(|site| site.uses);
    Fingerprint::of(Vec::from_iter(uses.map(|used| used.stack_use_on(stack).map(summary))))
}

/// True for a visible, non-secret scalar whose readers all expect one type, so it can be inlined.
/// `use_counts` has the number of uses of each reference.
fn certainly_resolves(site: UseSite<'_, '_>, use_counts: &HashMap<ReferenceId, usize>) -> bool {
    let reference = site.first.key_reference;
    let has_one_type = !reference.in_variable
        || site.reference().id == reference.id
            && site.first.trusted_type().is_some()
            && use_counts.get(&reference.id) == Some(&site.uses.len())
            && site.uses.iter().all(|used| used.reader.is_none_or(|reader| reader.is_direct));
    let is_plain = |stack_use: &StackUse| {
        stack_use.lookup.hidden_reason().is_none()
            && !stack_use.delivered.is_structure()
            && !stack_use.delivered.contains_mark(Marks::SECRET)
            && stack_use.intended_value().is_none_or(|value| {
                !value.is_structure() && (reference.is_whole_scalar || value.size() > 0)
            })
    };
    has_one_type && reference.slot != Slot::Key && site.stack_uses().all(is_plain)
}

/// Reports a use site that cannot be bound. `why` completes "cannot be bound, since ...".
pub(crate) fn report_site<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    why: &str,
) -> Lint<'a> {
    let label = match site.stack_uses().find_map(|stack_use| stack_use.lookup.hidden_reason()) {
        Some(hidden) => {
            format!("a hidden value ({}) is never inlined", hidden.name())
        }
        None => "this value is not inlined".to_owned(),
    };
    let stacks = stack_names_of_uses(&site.stack_uses_where(|_| true));
    let message =
        format!("`{}`{} cannot be bound, since {why}", context.key_text(site), on_stacks(&stacks));
    let is_secret = site.has_masked_value();
    let help = if is_secret {
        help!["put it in quotes if it is text, as ", Command::FIX, " does"]
    } else {
        format!("set the value exactly as it should be sent, in quotes if it is text, and read it as a string, integer, number or boolean; {INLINING_HELP}").into()
    };
    context.lint_at(
        site,
        context.finding_at(&RULE, site, message).label(label).help(help).stacks(stacks),
    )
}

/// Reports rendered output that fails the proof, with one finding for each place in the program.
/// `why` describes what would go wrong there.
pub(crate) fn report_violations<'a>(
    program: &Program<'_>,
    violations: &[Violation<'a>],
    why: impl Fn(&Violation<'a>) -> String,
) -> Vec<Finding> {
    let (mut findings, mut places) = (Vec::new(), HashSet::default());
    for violation in violations {
        let place = span_of_input(program, violation);
        if places.insert(place) {
            let message = format!("the program cannot be resolved, since {}", why(violation));
            findings.push(
                RULE.finding(program.place(place), message)
                    .help("read the key directly at this input, in the type that the input takes")
                    .stacks(stack_names([violation.stack])),
            );
        }
    }
    findings
}

/// Returns the span of the innermost program node on the path to the violation's input, or the
/// start of the program if the violation has no input.
fn span_of_input(program: &Program<'_>, violation: &Violation<'_>) -> Span {
    let Some(input) = violation.input() else {
        return Span::at(program.project.program.root().span.start);
    };
    let mut node = program.input_groups[input.input_group].expr.node;
    for step in &input.path {
        let Some(child) = step.select_node(node) else { break };
        node = child;
    }
    node.span
}
