//! The order in which the host evaluates variables and resources.
//!
//! This is a depth-first topological sort. It starts from each resource and then each variable, in
//! file order, and puts every item after the items that it references. The host overlooks
//! references in some places, such as `get.state`: see `Slot::Untracked`.

use super::{Evaluation, Failure, FailureCause};
use crate::ids::{IdList, IdRange};
use crate::program::{
    Expr, ExprKind, InputGroupPart, InputGroups, Item, Program, Reference, ReferenceId, Resource,
    ResourceId, Resources, Slot, StructureErrorKind, Target, Variables,
};
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum VisitState {
    Unvisited,
    InProgress,
    Done,
}

/// The state of each item in the depth-first search.
struct VisitStates {
    resources: IdList<Resources, VisitState>,
    variables: IdList<Variables, VisitState>,
}

impl VisitStates {
    fn get_mut(&mut self, item: Item) -> &mut VisitState {
        match item {
            Item::Resource(id) => &mut self.resources[id],
            Item::Variable(id) => &mut self.variables[id],
        }
    }
}

/// An item whose dependencies are being visited.
struct Visit {
    item: Item,
    /// The item's references that have not been visited yet.
    references: std::vec::IntoIter<ReferenceId>,
    /// The default provider that the item implicitly depends on, until it has been visited.
    default_provider: Option<Item>,
}

/// Returns the items in evaluation order, and records a failure for each cycle. An item that is
/// shadowed by a config key of the same name is omitted.
pub(super) fn sort(evaluation: &mut Evaluation<'_>) -> Vec<Item> {
    let program = evaluation.program;
    let resources =
        program.resources.with_ids().map(|(id, resource)| (resource.name, Item::Resource(id)));
    let variables =
        program.variables.with_ids().map(|(id, variable)| (variable.name, Item::Variable(id)));
    let mut states = VisitStates {
        resources: program.resources.map(|_| VisitState::Unvisited),
        variables: program.variables.map(|_| VisitState::Unvisited),
    };
    let (mut order, mut stack) = (Vec::new(), Vec::<Visit>::new());
    let providers = program.default_providers();
    for (name, root) in resources.chain(variables) {
        if name.text().is_some_and(|name| evaluation.config.shadows(name)) {
            continue;
        }
        let mut next = Some(root);
        loop {
            if let Some(item) = next.take()
                && *states.get_mut(item) == VisitState::Unvisited
            {
                *states.get_mut(item) = VisitState::InProgress;
                stack.push(start_visit(program, item, &providers));
            }
            let Some(current) = stack.last_mut() else { break };
            if let Some(reference) = current.references.next().map(|id| &program.references[id]) {
                evaluation.failures.extend(check_bracketed_name(program, reference));
                next = dependency(evaluation, reference);
                if next.is_some_and(|item| *states.get_mut(item) == VisitState::InProgress) {
                    evaluation.failures.push(cycle_failure(program, reference));
                }
            } else if let Some(provider) = current.default_provider.take() {
                if *states.get_mut(provider) == VisitState::InProgress {
                    evaluation.failures.extend(provider_cycle_failure(program, current.item));
                }
                next = Some(provider);
            } else {
                *states.get_mut(current.item) = VisitState::Done;
                order.push(current.item);
                stack.pop();
            }
        }
    }
    order
}

fn start_visit(program: &Program<'_>, item: Item, providers: &HashMap<&str, ResourceId>) -> Visit {
    let mut references = Vec::new();
    let token = match item {
        Item::Variable(id) => {
            collect_references(program, &program.variables[id].value, &mut references);
            None
        }
        Item::Resource(id) => {
            let resource = &program.resources[id];
            let options = ["dependsOn", "parent", "provider", "providers"];
            collect_from_groups(program, resource.input_groups, &options, &mut references);
            resource.token.filter(|_| !providers.is_empty() && waits_for_default_provider(resource))
        }
    };
    let default_provider = token.and_then(|token| providers.get(token.package()).copied());
    Visit {
        item,
        references: references.into_iter(),
        default_provider: default_provider.map(Item::Resource),
    }
}

/// Collects the references of a resource or call in the order that the host visits them, however
/// they are written: properties or arguments, then `options` as listed, then `get.id`, then the rest.
fn collect_from_groups(
    program: &Program<'_>,
    input_groups: IdRange<InputGroups>,
    options: &[&str],
    references: &mut Vec<ReferenceId>,
) {
    let mut input_groups = Vec::from_iter(&program.input_groups[input_groups]);
    input_groups.sort_by_key(|input_group| match &input_group.part {
        InputGroupPart::Value => 0,
        InputGroupPart::Option(name) => {
            let position = options.iter().position(|option| option.eq_ignore_ascii_case(name));
            position.map_or(usize::MAX, |position| position + 1)
        }
        _ => options.len() + 1,
    });
    for input_group in input_groups {
        collect_references(program, &input_group.expr, references);
    }
}

fn collect_references(program: &Program<'_>, expr: &Expr<'_>, references: &mut Vec<ReferenceId>) {
    if let ExprKind::Invoke(input_groups) = expr.kind {
        collect_from_groups(
            program,
            input_groups,
            &["parent", "provider", "dependsOn"],
            references,
        );
    }
    references.extend(expr.direct_references());
    expr.children().for_each(|child| collect_references(program, child, references));
}

fn waits_for_default_provider(resource: &Resource<'_>) -> bool {
    let is_provider = resource.token.is_some_and(|token| token.is_provider());
    let own_provider = resource.node.field("options").and_then(|options| options.field("provider"));
    !is_provider && own_provider.is_none()
}

/// True if the host's sort treats the reference as a dependency.
fn is_tracked(reference: &Reference<'_>) -> bool {
    matches!(reference.slot, Slot::Expression | Slot::Key)
}

/// Returns the variable or resource that must be evaluated before this reference.
fn dependency(evaluation: &Evaluation<'_>, reference: &Reference<'_>) -> Option<Item> {
    if reference.candidates.item().is_none() || !is_tracked(reference) {
        return None;
    }
    match evaluation.config.resolve_reference(evaluation.program, reference)? {
        Target::Item(item) => Some(item),
        _ => None,
    }
}

fn cycle_failure(program: &Program<'_>, reference: &Reference<'_>) -> Failure {
    let item_kind = if matches!(reference.candidates.item(), Some(Item::Variable(_))) {
        "variables"
    } else {
        "resources"
    };
    let reason = format!("this reference closes a cycle of {item_kind}");
    Failure::new(FailureCause::Cycle, program.place(reference.span), reason)
        .with_help("remove one of the references in the cycle")
}

fn provider_cycle_failure(program: &Program<'_>, item: Item) -> Option<Failure> {
    let Item::Resource(id) = item else { return None };
    let reason = "this resource waits for its default provider, which waits for it";
    let failure =
        Failure::new(FailureCause::Cycle, program.place(program.resources[id].name.span), reason);
    Some(failure.with_help("give it another provider, under `options.provider`"))
}

/// Reports `${["name"]}` inside a longer string. The host's sort accepts a bracketed name only when
/// the reference is the whole value.
fn check_bracketed_name(program: &Program<'_>, reference: &Reference<'_>) -> Option<Failure> {
    let starts_with_a_bracket = reference.bracketed.first() == Some(&0);
    (is_tracked(reference) && !reference.is_whole_scalar && starts_with_a_bracket).then(|| {
        let reason = "the language host crashes on `${[\"...\"]}` inside a longer text";
        Failure::new(
            FailureCause::StructureError(StructureErrorKind::MalformedReference),
            program.place(reference.span),
            reason,
        )
        .with_help(
            "define a variable whose whole value is this reference, and use that variable here",
        )
    })
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::eval::Evaluation;

    #[test]
    fn only_a_resource_with_no_provider_of_its_own_waits_for_the_default_one() {
        for (options, has_cycle) in [("{provider: '${own}'}", false), ("{}", true)] {
            let body = format!(
                "resources:
  own: {{type: 'pulumi:providers:a'}}
  role: {{type: 'a:B', options: {options}}}
  main: {{type: 'pulumi:providers:a', defaultProvider: true, properties: {{a: '${{role.id}}'}}}}"
            );
            let outcome = Evaluation::sample(&body, "", Release::CURRENT).outcome();
            assert_eq!(outcome.contains("cycle"), has_cycle, "{options}");
        }
    }

    #[test]
    fn an_item_is_evaluated_after_the_dependencies_that_the_host_tracks() {
        let variable = "variables: {v: '${w}', w: true}";
        for (resource, outcome) in [
            ("properties: {a: '${v}'}", "{a: true}"),
            (
                "get: {id: a, state: {a: '${v}'}}",
                "`v` is not ready here, since the host does not wait for it",
            ),
            ("properties: {a: '${v}'}, options: {protect: '${v}'}", "true"),
            ("properties: {a: '${it.id}'}", "this reference closes a cycle of resources"),
        ] {
            let body = format!("{variable}\nresources: {{it: {{type: 'a:B', {resource}}}}}");
            assert_eq!(Evaluation::sample(&body, "", Release::CURRENT).outcome(), outcome);
        }
    }
}
