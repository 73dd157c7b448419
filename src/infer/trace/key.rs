//! Where a trace ends: at a key, whose value is converted and whose use is recorded.

use super::{Purpose, Route, Tracer};
use crate::config::{Address, Lookup, Sighting, Stack, Type, Written};
use crate::deliver::{Access, Content, Deliveries, Delivery, Fingerprint, Target};
use crate::infer::convert::Converter;
use crate::infer::{
    Arrival, Evidence, Need, Position, Problem, Use, UseId, Wanted, has_inner_quotes,
};
use crate::program::{Alias, Reference, Syntax};

/// A reference that reads a key, with what Pulumi delivers for it.
struct KeyRead<'a> {
    origin: &'a Reference<'a>,
    alias: Option<Alias<'a>>,
    address: Address,
    sent: Delivery,
}

impl KeyRead<'_> {
    /// An alias and a placeholder give a key's text as it is, with any quotes in it.
    fn takes_off_inner_quotes(
        &self,
        lookup: &Lookup<'_>,
        stack: &Stack<'_>,
        position: Position<'_>,
    ) -> bool {
        let is_guessed = self.alias.is_none() && !self.origin.is_placeholder();
        let takes_text = position.need().is_none_or(|need| need.ty == Type::String);
        let has_them = || match stack.sightings.get(&self.address.key) {
            Some(sighting) => *sighting == Sighting::InnerQuotes,
            None => lookup.written().is_some_and(has_inner_quotes),
        };
        is_guessed && takes_text && has_them()
    }
}

impl<'a> Tracer<'_, 'a> {
    /// A reference that leads no further: to a key, an alias, a resource or nothing.
    pub(super) fn end(
        &mut self,
        reference: &'a Reference<'a>,
        position: Position<'a>,
        route: Route<'a>,
    ) -> Delivery {
        let Deliveries { program, config, .. } = self.deliveries;
        let target = match &reference.key {
            Some(key) if reference.is_placeholder() => Target::Key(key),
            _ => config.target(program, reference),
        };
        let sent = self.deliveries.read(target, &route.rest, &mut self.functions);
        let sent = sent.and_then(Result::ok).unwrap_or_else(Delivery::failed);
        let is_own_key =
            matches!(target, Target::Key(key) if key.short(config.project.name) == reference.name);
        let alias = program.alias(reference).filter(|_| !is_own_key);
        let key = match (&alias, target) {
            (Some(alias), _) => Some(&alias.key),
            (None, Target::Item(_) | Target::Pulumi) => None,
            (None, _) => reference.key.as_ref(),
        };
        let Some(key) = key.cloned().filter(|_| self.is_followed(reference)) else { return sent };
        let address = Address { key, path: route.rest.clone() };
        self.key(KeyRead { origin: reference, alias, address, sent }, position, route)
    }

    fn is_followed(&self, origin: &Reference<'_>) -> bool {
        match self.purpose {
            Purpose::Values | Purpose::Uses => true,
            Purpose::Placeholders => origin.is_placeholder(),
            Purpose::LeftoverPlaceholders => {
                origin.is_placeholder() && !self.resolved.contains(&origin.id)
            }
        }
    }

    /// Records the use, and gives the value that the input should receive.
    fn key(&mut self, read: KeyRead<'a>, position: Position<'a>, route: Route<'a>) -> Delivery {
        let (origin, reader) = (read.origin, route.reader);
        let id = UseId(Fingerprint::of((
            origin.id,
            reader.map(|it| it.reference.id),
            &route.rest,
            position,
        )));
        let assumed = self.assumptions.uses.get(&id).copied();
        self.found.may_fail |= is_pinned_against_its_place(origin, position);
        let position = self.position_of(&read, position, assumed);
        let arrival = self.arrival(&read, position, route.passes_secret);
        let value = self.intended(&read, &arrival, position, assumed);
        if self.purpose != Purpose::Values {
            let KeyRead { address, alias, .. } = read;
            let (alias, input) = (alias.map(Box::new), self.input.clone());
            self.record(Use {
                id,
                origin,
                reader,
                site: origin,
                address,
                alias,
                position,
                input,
                arrivals: vec![arrival],
            });
        }
        value
    }

    /// The position with what is declared or assumed of the key.
    fn position_of(
        &self,
        read: &KeyRead<'a>,
        position: Position<'a>,
        assumed: Option<Access>,
    ) -> Position<'a> {
        let position = self.needs.position_for(
            &read.address,
            read.origin.syntax,
            read.alias.as_ref(),
            position,
        );
        match (assumed, position.need()) {
            (Some(Access::Alias(primitive)), None) => {
                position.stating(Need { ty: primitive.into(), evidence: Evidence::Alias })
            }
            _ => position,
        }
    }

    fn arrival(
        &mut self,
        read: &KeyRead<'a>,
        position: Position<'a>,
        passes_secret: bool,
    ) -> Arrival<'a> {
        let (KeyRead { origin, address, .. }, config) = (read, &self.deliveries.config);
        let (lookup, first_leaf) = (config.lookup(address), self.found.leaves.len());
        let is_repeat = !self.structures.is_empty()
            && self.structures.contains_key(&(address.clone(), position, origin.syntax));
        let has_inner_quotes = read.takes_off_inner_quotes(&lookup, config.stack, position);
        let wanted = if has_inner_quotes {
            Wanted::AsSent
        } else {
            self.convert(origin, address, &lookup, position)
        };
        let sent = match lookup.written() {
            // Only a parameter has a default that the CLI does not see, and a placeholder names none.
            Some(written) if origin.is_placeholder() && !config.has(&address.key) => {
                config.convert(written, &mut address.clone())
            }
            _ => read.sent.clone(),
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

    /// A doubtful or hidden value stays as it is sent, unless a proposal assumes otherwise.
    fn intended(
        &mut self,
        read: &KeyRead<'a>,
        arrival: &Arrival<'a>,
        position: Position<'a>,
        assumed: Option<Access>,
    ) -> Delivery {
        let is_hidden = arrival.lookup.written().is_none()
            || arrival.lookup.hidden().is_some()
                && position.need().is_some_and(|it| it.ty == Type::Json);
        let is_placeholder = read.origin.is_placeholder();
        let value = match (&arrival.wanted, assumed) {
            (_, Some(access)) if is_hidden => self.read_as(&read.address, access),
            (Wanted::Value(value), _) | (Wanted::Doubtful(value, _), Some(_)) => value.clone(),
            (Wanted::Doubtful(value, _), None) if is_placeholder => value.clone(),
            _ => arrival.sent.clone(),
        };
        if is_placeholder { value } else { value.with_secrecy_of(&arrival.sent) }
    }

    fn record(&mut self, used: Use<'a>) {
        let is_wrong = used.arrivals.iter().any(|it| it.is_wrong() || it.problem().is_some());
        self.wrong_uses += usize::from(is_wrong);
        if used.origin.in_variable && !used.goes_deeper() {
            self.resolved.insert(used.origin.id);
        }
        self.found.uses.push(used);
    }

    fn read_as(&mut self, address: &Address, access: Access) -> Delivery {
        let config = &self.deliveries.config;
        let value = match access {
            Access::Alias(primitive) => config.aliased(&address.key, primitive),
            _ => config.native(&address.key, &address.path, &mut self.functions).ok(),
        };
        let value = value.unwrap_or_else(Delivery::failed);
        if access == Access::AsText { self.functions.text(&[value]) } else { value }
    }

    fn convert(
        &mut self,
        origin: &Reference<'a>,
        address: &Address,
        lookup: &Lookup<'a>,
        position: Position<'a>,
    ) -> Wanted {
        let Some(written) = lookup.written() else { return Wanted::AsSent };
        let is_large = written.node.text().is_none_or(|text| text.len() > 64);
        let key = is_large.then(|| (address.clone(), position, origin.syntax));
        if let Some(known) = key.as_ref().and_then(|key| self.structures.get(key)) {
            return known.clone();
        }
        let converter = Converter {
            config: &self.deliveries.config,
            schema: &self.deliveries.program.schema,
            assumptions: self.assumptions,
            syntax: origin.syntax,
            reference: Some(origin.id),
            address: address.clone(),
            leaves: &mut self.found.leaves,
            problem: None,
            doubt: None,
        };
        let wanted = match converter.run(written, position) {
            Wanted::Value(value) if position.is_in_text() => in_text(&value, written),
            Wanted::Doubtful(value, doubt) if position.is_in_text() => {
                match in_text(&value, written) {
                    Wanted::Value(text) => Wanted::Doubtful(text, doubt),
                    other => other,
                }
            }
            other => other,
        };
        self.structures.extend(key.map(|key| (key, wanted.clone())));
        wanted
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

/// A converted value as it should read inside a longer string: a number has no exponent there.
fn in_text(value: &Delivery, written: &Written<'_>) -> Wanted {
    let text = match value.content() {
        Content::Number(number) => number.to_string(),
        Content::Bool(flag) => flag.to_string(),
        Content::List(_) | Content::Map(_) => {
            return Wanted::Impossible(Box::new(Problem {
                span: written.node.span,
                message: format!("{} is a structure, and cannot stand inside text", written.show()),
                mend: "use the type `json`, or name one value in it".to_owned(),
            }));
        }
        _ => return Wanted::Value(value.clone()),
    };
    Wanted::Value(Delivery::string(text))
}
