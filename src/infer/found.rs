//! Where a walk over origins ends: at a key or a literal, whose use is noted.

use super::convert::Converter;
use super::origins::{OriginWalk, Route};
use super::{
    Arrival, Evidence, Leaf, LiteralUse, Need, OutputUse, Position, Use, UseId, Wanted,
    has_inner_quotes, loses_its_spelling,
};
use crate::config::{Address, Lookup, Sighting, Type};
use crate::deliver::{Access, Deliveries, Delivery, Fingerprint, Marks, Mismatch, OriginId, Stop};
use crate::program::{Item, Reference, ReferenceId, Syntax, Target};
use crate::yaml::Node;
use foldhash::HashSet;

/// Which uses a walk notes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Noting {
    /// It only computes what is meant.
    Nothing,
    Everything,
    /// What it walks reaches no input, but a placeholder with no use so far must still be resolved.
    LeftoverPlaceholders,
}

/// What a walk finds on one stack.
#[derive(Default)]
pub(super) struct Found<'a> {
    /// Each with one arrival.
    pub uses: Vec<Use<'a>>,
    pub literals: Vec<LiteralUse<'a>>,
    pub outputs: Vec<OutputUse<'a>>,
    pub stack_outputs: Vec<super::StackOutputUse<'a>>,
    pub mismatches: Vec<Mismatch<'a>>,
    pub stops: Vec<Stop>,
    pub leaves: Vec<Leaf<'a>>,
    /// The references inside text whose value is null.
    pub nulls: Vec<ReferenceId>,
    /// The deliveries that hold a use whose value is not what it needs.
    pub wrong: HashSet<OriginId>,
    pub wrong_count: usize,
    /// Whether Pulumi might stop even if every use had the value that it asks for.
    pub may_fail: bool,
    /// The references in variables that some use reads whole.
    read_whole: HashSet<ReferenceId>,
}

impl Found<'_> {
    pub fn is_leftover(&self, reference: &Reference<'_>) -> bool {
        reference.is_placeholder() && !self.read_whole.contains(&reference.id)
    }

    pub fn note_if_wrong(&mut self, origin: OriginId, earlier_count: usize) {
        if self.wrong_count > earlier_count {
            self.wrong.insert(origin);
        }
    }
}

impl<'a> OriginWalk<'_, 'a> {
    /// What is meant for a reference that leads no further.
    pub(super) fn end(
        &mut self,
        origin: &'a Reference<'a>,
        position: Position<'a>,
        route: Route<'a>,
    ) -> Delivery {
        let Deliveries { program, config, .. } = self.deliveries;
        let target = config.target(program, origin);
        let sent = self.deliveries.value_of(origin, &route.rest, &mut self.functions);
        if let Some(Target::Item(Item::Resource(resource))) = target {
            return self.resource_output(resource, origin, sent, position, &route);
        }
        let alias = match target {
            Some(Target::Key(key)) if key.short(config.project.name) == origin.name => None,
            _ => program.alias(origin).map(Box::new),
        };
        let key = match (&alias, target, origin.candidates.key()) {
            _ if self.noting == Noting::LeftoverPlaceholders && !self.found.is_leftover(origin) => {
                return sent;
            }
            (Some(alias), ..) => alias.key.clone(),
            (None, Some(Target::Item(_) | Target::Pulumi), _) | (None, _, None) => return sent,
            (None, _, Some(key)) => key.clone(),
        };
        let Route { reader, rest, passes_secret } = route;
        let id = UseId(Fingerprint::of((
            origin.id,
            reader.map(|reader| reader.reference.id),
            &rest,
            position,
        )));
        self.found.may_fail |= is_pinned_against_its_place(origin, position);
        let (address, input) = (Address { key, path: rest }, None);
        let mut used = Use {
            id,
            origin,
            reader,
            site: origin,
            address,
            alias,
            position,
            input,
            arrivals: Vec::new(),
        };
        used.position = self.stated_position(&used);
        let arrival = self.arrival(&used, sent, passes_secret);
        let meant = self.meant_for(&used, &arrival);
        self.note(used, arrival);
        meant
    }

    /// The position with what is declared or assumed of the key.
    fn stated_position(&self, used: &Use<'a>) -> Position<'a> {
        let position = self.needs.position_for(
            &used.address,
            used.origin.syntax,
            used.alias.as_deref(),
            used.position,
        );
        match (
            self.assumptions.uses.get(&used.id).and_then(|access| access.alias_type()),
            position.need(),
        ) {
            (Some(primitive), None) => {
                position.stating(Need { ty: primitive.into(), evidence: Evidence::Alias })
            }
            _ => position,
        }
    }

    fn arrival(&mut self, used: &Use<'a>, sent: Delivery, passes_secret: bool) -> Arrival<'a> {
        let (Use { origin, address, position, .. }, config) = (used, &self.deliveries.config);
        let (lookup, first_leaf) = (config.lookup(address), self.found.leaves.len());
        let is_repeat = !self.converted.is_empty()
            && self.converted.contains_key(&(address.clone(), *position, origin.syntax));
        let has_inner_quotes = self.takes_off_inner_quotes(used, &lookup);
        let wanted = if has_inner_quotes { Wanted::AsSent } else { self.convert(used, &lookup) };
        let sent = match lookup.written() {
            // Only a parameter has a default that the CLI does not see, and a placeholder names none.
            Some(written) if origin.is_placeholder() && !config.has(&address.key) => {
                config.convert(written, &mut address.clone())
            }
            _ => sent,
        };
        let sent = if position.is_in_text() { self.functions.text(&[sent]) } else { sent };
        let leaves = (!is_repeat).then_some(first_leaf..self.found.leaves.len());
        Arrival {
            stack: config.stack,
            lookup,
            sent,
            wanted,
            has_inner_quotes,
            passes_secret,
            leaves,
        }
    }

    /// An alias and a placeholder give a key's text as it is, with any quotes in it.
    fn takes_off_inner_quotes(&self, used: &Use<'a>, lookup: &Lookup<'_>) -> bool {
        let is_guessed = used.alias.as_ref().is_none_or(|alias| alias.preserves_text)
            && !used.origin.is_placeholder();
        let takes_text = used.position.need().is_none_or(|need| need.ty == Type::String);
        is_guessed
            && takes_text
            && match self.deliveries.config.stack.sightings.get(&used.address.key) {
                Some(sighting) => *sighting == Sighting::InnerQuotes,
                None => lookup.written().is_some_and(has_inner_quotes),
            }
    }

    fn convert(&mut self, used: &Use<'a>, lookup: &Lookup<'a>) -> Wanted {
        let Some(written) = lookup.written() else { return Wanted::AsSent };
        let is_large = written.node.text().is_none_or(|text| text.len() > 64);
        let key = is_large.then(|| (used.address.clone(), used.position, used.origin.syntax));
        if let Some(known) = key.as_ref().and_then(|key| self.converted.get(key)) {
            return known.clone();
        }
        let Deliveries { program, config, .. } = self.deliveries;
        let converter = Converter::new(
            config,
            &program.schema,
            self.assumptions,
            used.address.clone(),
            &mut self.found.leaves,
        );
        let wanted = converter.read_by(used.origin).run(written, used.position);
        self.converted.extend(key.map(|key| (key, wanted.clone())));
        wanted
    }

    /// A doubtful or hidden value stays as it is sent, unless a proposal assumes otherwise.
    fn meant_for(&mut self, used: &Use<'a>, arrival: &Arrival<'a>) -> Delivery {
        let (need, is_placeholder) = (used.position.need(), used.origin.is_placeholder());
        let is_left = self.assumptions.left.contains(&used.id);
        let is_hidden = arrival.lookup.written().is_none()
            || arrival.lookup.hidden().is_some() && need.is_some_and(|need| need.ty == Type::Json);
        let is_settled = matches!(&arrival.wanted, Wanted::Value(value) if !value.is_structure())
            && arrival.lookup.hidden().is_none()
            && !is_left;
        self.meant.depends_on_release |= !is_settled;
        let value = match (&arrival.wanted, self.assumptions.uses.get(&used.id)) {
            _ if is_left => arrival.sent.clone(),
            (_, Some(&access)) if is_hidden => self.read_as(&used.address, access),
            (Wanted::Value(value), _) | (Wanted::Doubtful(value, _), Some(_)) => value.clone(),
            (Wanted::Doubtful(value, _), None) if is_placeholder => value.clone(),
            _ => arrival.sent.clone(),
        };
        if is_placeholder { value } else { value.with_secrecy_of(&arrival.sent) }
    }

    fn read_as(&mut self, address: &Address, access: Access) -> Delivery {
        let config = &self.deliveries.config;
        let value = match access {
            Access::Alias(primitive) => config.aliased(&address.key, primitive),
            Access::PreservedText => config.preserved_text(&address.key),
            Access::Native | Access::AsText => {
                config.native(&address.key, &address.path, &mut self.functions).ok()
            }
        };
        let value = value.unwrap_or_else(|| Delivery::failure((address, access)));
        if access == Access::AsText { self.functions.text(&[value]) } else { value }
    }

    fn note(&mut self, used: Use<'a>, arrival: Arrival<'a>) {
        if self.noting == Noting::Nothing {
            return;
        }
        self.found.wrong_count += usize::from(arrival.is_wrong() || arrival.problem().is_some());
        if used.origin.in_variable && !used.goes_deeper() {
            self.found.read_whole.insert(used.origin.id);
        }
        self.found.uses.push(Use { input: self.input.clone(), arrivals: vec![arrival], ..used });
    }

    /// What is meant for a number or boolean that is written with no quotes.
    pub(super) fn literal(
        &mut self,
        node: &Node,
        sent: &Delivery,
        position: Position<'a>,
        route: &Route<'a>,
    ) -> Delivery {
        let needs_string = position.need().is_some_and(|need| need.ty == Type::String);
        if !needs_string && !self.is_in_variable && !loses_its_spelling(node) {
            return sent.clone();
        }
        let reader = route.reader;
        let id = UseId(Fingerprint::of((
            "literal",
            node.span,
            reader.map(|reader| reader.reference.id),
            position,
        )));
        if self.noting == Noting::Everything {
            self.found.wrong_count += usize::from(needs_string);
            let (node, input, is_in_variable) =
                (node.clone(), self.input.clone(), self.is_in_variable);
            self.found.literals.push(LiteralUse {
                id,
                node,
                reader,
                is_in_variable,
                position,
                input,
            });
        }
        if self.assumptions.uses.contains_key(&id) {
            Delivery::string(node.text().unwrap_or_default()).masked_if(sent.is(Marks::MASKED))
        } else {
            sent.clone()
        }
    }
}

/// A placeholder such as `$<config:n|string>` at a number, which Pulumi's type check may refuse.
fn is_pinned_against_its_place(origin: &Reference<'_>, position: Position<'_>) -> bool {
    match (origin.syntax, position.own_need()) {
        (Syntax::Placeholder(Some(pinned)), Some(own)) => {
            !position.is_in_text() && pinned.primitive() != own.ty.primitive()
        }
        _ => false,
    }
}
