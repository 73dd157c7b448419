//! Gathers, for each scalar in the config files, the types that are asked of it.

use super::need::Need;
use super::target::Target;
use super::{Analysis, Reason, Route, Type};
use crate::pulumi::host::Raw;
use crate::pulumi::{Address, File, Found, Lookup, Origin, is_secret};
use crate::text::{OrderedMap, Span};
use crate::yaml::Node;

pub(crate) struct Demand<'a> {
    pub found: Found<'a>,
    /// The key that holds the scalar.
    pub address: Address,
    pub stacks: Vec<&'a str>,
    /// Each kind that is asked of it, once. `None` is a use whose type is unknown.
    pub kinds: Vec<Option<Raw>>,
    /// A string's reason, and the use that has it.
    pub string: Option<(Reason, Option<usize>)>,
}

#[derive(Default)]
pub(crate) struct Demands<'a>(OrderedMap<(usize, Span), Demand<'a>>);

fn identity(file: &File, node: &Node) -> (usize, Span) {
    (std::ptr::from_ref(file).addr(), node.span)
}

impl<'a> Demands<'a> {
    /// Uses speak first. A declaration speaks for a scalar that no use reaches.
    pub fn gather(analysis: &Analysis<'a>) -> Self {
        let mut demands = Self::default();
        let relayed: foldhash::HashSet<usize> =
            analysis.uses.iter().filter_map(|it| it.follows).collect();
        for (index, used) in analysis.uses.iter().enumerate() {
            if !relayed.contains(&index) || used.target.ty.is_some() {
                demands.ask(analysis, &used.address, used.target, Some(index));
            }
        }
        let whole = analysis.project.keys.iter().map(Address::whole);
        let inner = analysis.declarations.addresses().chain(analysis.project.inner_addresses());
        for address in inner.cloned().chain(whole) {
            let target =
                Target::choose(Route::Native, Need::default(), analysis.declared(&address));
            demands.ask(analysis, &address, target, None);
        }
        demands
    }

    pub fn iter(&self) -> impl Iterator<Item = &Demand<'a>> {
        self.0.values()
    }

    pub fn of(&self, file: &File, node: &Node) -> Option<&Demand<'a>> {
        self.0.get(&identity(file, node))
    }

    fn ask(
        &mut self,
        analysis: &Analysis<'a>,
        address: &Address,
        target: Target<'a>,
        by: Option<usize>,
    ) {
        let project = analysis.project;
        // A default that every stack overrides still applies to the next stack.
        let no_stack = crate::pulumi::Stack::default();
        for stack in project.stacks.iter().chain([&no_stack]) {
            let Lookup::Found(found) = project.lookup(stack, address) else { continue };
            let mut pending = vec![(found, target.ty, target.need)];
            while let Some((found, ty, need)) = pending.pop() {
                let node = found.node;
                if node.scalar().is_some() {
                    self.note(found, address, stack.name, ty, by);
                } else if !is_secret(node) {
                    let origin =
                        if found.origin == Origin::Host { Origin::Host } else { Origin::Nested };
                    let items = node.items().iter().map(|item| (item, need.item()));
                    let fields = node
                        .entries()
                        .map(|(name, it)| (&it.value, need.field(name, node, analysis.schema)));
                    let part = |(node, need): (_, Need<'a>)| {
                        (Found { node, origin, ..found }, need.ty(), need)
                    };
                    pending.extend(items.chain(fields).map(part));
                }
            }
        }
    }

    fn note(
        &mut self,
        found: Found<'a>,
        address: &Address,
        stack: Option<&'a str>,
        ty: Option<(Type, Reason)>,
        by: Option<usize>,
    ) {
        let fresh = || Demand {
            found,
            address: address.clone(),
            stacks: Vec::new(),
            kinds: Vec::new(),
            string: None,
        };
        let demand = self.0.entry(identity(found.file, found.node)).or_insert_with(fresh);
        let is_new = demand.kinds.is_empty();
        // Stacks come in order, so a name that does not sort last has been seen.
        demand
            .stacks
            .extend(stack.filter(|name| demand.stacks.last().is_none_or(|last| last < name)));
        if by.is_none() && !is_new {
            return;
        }
        // `decimal(N)` reads a number, however the result is spelled.
        let kind =
            ty.and_then(
                |(ty, _)| if matches!(ty, Type::Decimal(_)) { Some(Raw::Number) } else { ty.raw() },
            );
        if !demand.kinds.contains(&kind) {
            demand.kinds.push(kind);
        }
        if let (Some((_, reason)), Some(Raw::String)) = (ty, kind) {
            demand.string.get_or_insert((reason, by));
        }
    }
}
