//! Reports a value that `render` or `compile` must not inline and cannot bind.
//!
//! `render` creates these findings with the functions here, and `check` collects them by rendering.

use crate::bind::INLINING_HELP;
use crate::diagnostic::{Finding, Severity};
use crate::eval::Marks;
use crate::infer::{Analysis, StackUse, UseSite};
use crate::lint::finding_parts::{stack_names, stack_names_of_uses};
use crate::lint::{Check, Context, Lint, Pass, Renderer, Rule};
use crate::program::{Program, Slot};
use crate::proof::Violation;
use crate::text::{Command, OrderedMap, Span, help, on_stacks};
use foldhash::HashSet;

pub(crate) const RULE: Rule = Rule {
    name: "unbindable-value",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::ByRendering(check),
    summary: "A value can be neither inlined nor bound.",
    explanation: r#"
A value must not be inlined, because it is secret or ESC may override it, and no
[binding](how-it-works.md#inline-or-bind) can produce its type.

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

/// Renders the program for each stack and collects this rule's findings. Skips the rendering if
/// every reference can certainly be inlined.
fn check(analysis: &Analysis<'_>, renderer: &dyn Renderer) -> Vec<Finding> {
    let has_shared_literal = analysis.literals.iter().any(|used| used.is_in_variable);
    if !analysis.may_fail && !has_shared_literal && analysis.sites().all(can_always_be_inlined) {
        return Vec::new();
    }
    let mut by_place: OrderedMap<_, Finding> = OrderedMap::default();
    let program = analysis.program;
    let by_stack = crate::parallel::map(&analysis.stacks, program.references.len(), |stack| {
        let findings = renderer.findings_on(program, stack).into_iter();
        Vec::from_iter(findings.filter(|finding| finding.rule == RULE.name))
    });
    for finding in by_stack.into_iter().flatten() {
        match by_place.get_mut(&finding.place.span) {
            Some(known) => known.stacks.extend(finding.stacks),
            None => _ = by_place.insert(finding.place.span, finding),
        }
    }
    by_place.into_values().collect()
}

/// True for a visible, non-secret scalar that an input reads directly, not through a variable.
fn can_always_be_inlined(site: UseSite<'_, '_>) -> bool {
    let reference = site.first.key_reference;
    let is_plain = |stack_use: &StackUse| {
        stack_use.lookup.hidden_reason().is_none()
            && !stack_use.delivered.is_structure()
            && !stack_use.delivered.contains_mark(Marks::SECRET)
            && stack_use.intended_value().is_none_or(|value| {
                !value.is_structure() && (reference.is_whole_scalar || value.size() > 0)
            })
    };
    !reference.in_variable && reference.slot != Slot::Key && site.stack_uses().all(is_plain)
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
