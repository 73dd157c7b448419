//! The order in which the host evaluates variables and resources.
//!
//! It takes the resources and then the variables as they are written, each after what it names.
//! It does not look everywhere for such names: see `Slot::Untracked`.

use super::{Cause, Deliveries, Stop, Target};
use crate::config::literal;
use crate::program::{Item, Program, Reference, Resource, Slot};
use crate::yaml::{Node, Value};
use foldhash::HashMap;

const PROVIDER_PREFIX: &str = "pulumi:providers:";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Open,
    Done,
}

/// An item whose dependencies are being visited.
struct Visit<'a> {
    item: Item,
    references: std::slice::Iter<'a, Reference<'a>>,
    default_provider: Option<Item>,
}

/// Leaves out the items whose names the stack's config has taken.
pub(super) fn sort(deliveries: &mut Deliveries<'_>) -> Vec<Item> {
    let program = deliveries.program;
    let resources = program.resources.iter().map(|it| it.name).zip((0..).map(Item::Resource));
    let variables = program.variables.iter().map(|it| it.name).zip((0..).map(Item::Variable));
    let mut progress = vec![Progress::Waiting; program.resources.len() + program.variables.len()];
    let (mut order, mut trail) = (Vec::with_capacity(progress.len()), Vec::<Visit>::new());
    let index = |item: Item| match item {
        Item::Resource(index) => index,
        Item::Variable(index) => program.resources.len() + index,
    };
    let providers = default_providers(program);
    for (name, root) in resources.chain(variables) {
        let mut next =
            Some(root).filter(|_| !deliveries.config.shadows(name.text().unwrap_or_default()));
        loop {
            if let Some(item) = next.take()
                && let Some(state @ Progress::Waiting) = progress.get_mut(index(item))
            {
                *state = Progress::Open;
                trail.push(visit(program, item, &providers));
            }
            let Some(current) = trail.last_mut() else { break };
            if let Some(reference) = current.references.next() {
                next = dependency(deliveries, reference);
                if next.is_some_and(|it| progress.get(index(it)) == Some(&Progress::Open)) {
                    deliveries.stops.push(cycle(program, reference));
                }
            } else if let Some(provider) = current.default_provider.take() {
                next = Some(provider);
            } else {
                progress
                    .get_mut(index(current.item))
                    .into_iter()
                    .for_each(|it| *it = Progress::Done);
                order.push(current.item);
                trail.pop();
            }
        }
    }
    order
}

fn visit<'a>(program: &'a Program<'a>, item: Item, providers: &HashMap<&str, Item>) -> Visit<'a> {
    let (references, package) = match item {
        Item::Variable(index) => (program.variables.get(index).map(|it| &it.references), None),
        Item::Resource(index) => {
            let resource = program.resources.get(index);
            let takes_default =
                resource.filter(|it| !providers.is_empty() && waits_for_default_provider(it));
            let token = takes_default.and_then(|it| it.token);
            (resource.map(|it| &it.references), token.map(|token| token.package()))
        }
    };
    let references = references.map_or(&[][..], |range| program.references_in(range)).iter();
    Visit { item, references, default_provider: package.and_then(|it| providers.get(it).copied()) }
}

fn waits_for_default_provider(resource: &Resource<'_>) -> bool {
    let is_provider = resource.token.is_some_and(|token| token.text.starts_with(PROVIDER_PREFIX));
    let own_provider = resource.node.field("options").and_then(|options| options.field("provider"));
    !is_provider && own_provider.is_none()
}

fn dependency(deliveries: &Deliveries<'_>, reference: &Reference<'_>) -> Option<Item> {
    reference.item.filter(|_| matches!(reference.slot, Slot::Expression | Slot::Key))?;
    match deliveries.config.target(deliveries.program, reference) {
        Target::Item(item) => Some(item),
        _ => None,
    }
}

/// The resources marked `defaultProvider: true`, by package.
fn default_providers<'a>(program: &'a Program<'a>) -> HashMap<&'a str, Item> {
    let is_true = |node: &Node| literal(node) == Value::Bool(true);
    let providers = program.resources.iter().enumerate().filter_map(|(index, resource)| {
        let token = resource.token.filter(|it| it.text.starts_with(PROVIDER_PREFIX))?;
        resource.node.field("defaultProvider").filter(|it| is_true(it))?;
        Some((token.package(), Item::Resource(index)))
    });
    providers.collect()
}

fn cycle(program: &Program<'_>, reference: &Reference<'_>) -> Stop {
    let of =
        if matches!(reference.item, Some(Item::Variable(_))) { "variables" } else { "resources" };
    let reason = format!("this reference closes a cycle of {of}");
    Stop::new(Cause::Cycle, program.place(reference.span), reason)
        .mend("define one of them without the others")
}

#[cfg(test)]
mod tests {
    use crate::deliver::{Deliveries, Release};

    #[test]
    fn only_a_resource_with_no_provider_of_its_own_waits_for_the_default_one() {
        for (options, has_cycle) in [("{provider: '${own}'}", false), ("{}", true)] {
            let body = format!(
                "resources:
  own: {{type: 'pulumi:providers:a'}}
  role: {{type: 'a:B', options: {options}}}
  main: {{type: 'pulumi:providers:a', defaultProvider: true, properties: {{a: '${{role.id}}'}}}}"
            );
            let outcome = Deliveries::sample(&body, "", Release::CURRENT).outcome();
            assert_eq!(outcome.contains("cycle"), has_cycle, "{options}");
        }
    }

    #[test]
    fn an_item_waits_for_what_it_names_where_the_host_looks() {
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
            assert_eq!(Deliveries::sample(&body, "", Release::CURRENT).outcome(), outcome);
        }
    }
}
