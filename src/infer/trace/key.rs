//! Where a trace ends: at a key, whose value is converted and whose use is recorded.

use super::{Purpose, Route, Tracer};
use crate::config::{Address, Lookup, Type, Written};
use crate::deliver::{Access, Content, Deliveries, Delivery, Fingerprint, Target};
use crate::infer::convert::Converter;
use crate::infer::{Arrival, Evidence, Need, Position, Problem, Use, UseId, Wanted};
use crate::program::{Alias, Reference, Syntax};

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
        match key.cloned() {
            Some(key) => self.key(
                reference,
                alias,
                Address { key, path: route.rest.clone() },
                sent,
                position,
                route,
            ),
            None => sent,
        }
    }

    fn key(
        &mut self,
        origin: &'a Reference<'a>,
        alias: Option<Alias<'a>>,
        address: Address,
        sent: Delivery,
        position: Position<'a>,
        route: Route<'a>,
    ) -> Delivery {
        let is_recorded = match self.purpose {
            Purpose::Values => false,
            Purpose::Uses => true,
            Purpose::Placeholders => origin.is_placeholder(),
            Purpose::LeftoverPlaceholders => {
                origin.is_placeholder() && !self.resolved.contains(&origin.id)
            }
        };
        if !is_recorded && self.purpose != Purpose::Values {
            return sent;
        }
        let config = &self.deliveries.config;
        let id = UseId(Fingerprint::of((
            origin.id,
            route.reader.map(|it| it.reference.id),
            &route.rest,
            position,
        )));
        let assumed = self.assumptions.uses.get(&id).copied();
        if let (Syntax::Placeholder(Some(pinned)), Some(own)) = (origin.syntax, position.own_need())
        {
            self.found.may_fail |=
                !position.is_in_text() && pinned.primitive() != own.ty.primitive();
        }
        let mut position =
            self.needs.position_for(&address, origin.syntax, alias.as_ref(), position);
        if let (Some(Access::Alias(primitive)), None) = (assumed, position.need()) {
            position = position.stating(Need { ty: primitive.into(), evidence: Evidence::Alias });
        }
        let (lookup, first_leaf) = (config.lookup(&address), self.found.leaves.len());
        let is_repeat = !self.structures.is_empty()
            && self.structures.contains_key(&(address.clone(), position, origin.syntax));
        let wanted = self.convert(origin, &address, &lookup, position);
        let sent = match lookup.written() {
            // Only a parameter has a default that the CLI does not see, and a placeholder names none.
            Some(written) if origin.is_placeholder() && !config.has(&address.key) => {
                config.convert(written, &mut address.clone())
            }
            _ => sent,
        };
        let sent = if position.is_in_text() { self.functions.text(&[sent]) } else { sent };
        let is_unseen = lookup.written().is_none()
            || lookup.hidden().is_some() && position.need().is_some_and(|it| it.ty == Type::Json);
        let value = match (&wanted, assumed) {
            (_, Some(access)) if is_unseen => self.read_as(&address, access),
            (Wanted::Value(value), _) | (Wanted::Doubtful(value, _), Some(_)) => value.clone(),
            (Wanted::Doubtful(value, _), None) if origin.is_placeholder() => value.clone(),
            _ => sent.clone(),
        };
        let value = if origin.is_placeholder() { value } else { value.as_secret_as(&sent) };
        if is_recorded {
            let Route { reader, passes_secret, .. } = route;
            let leaves = (!is_repeat).then_some(first_leaf..self.found.leaves.len());
            let arrival =
                Arrival { stack: config.stack, lookup, sent, wanted, passes_secret, leaves };
            self.wrong_uses += usize::from(arrival.is_wrong() || arrival.problem().is_some());
            let (input, alias) = (self.input.clone(), alias.map(Box::new));
            let used = Use {
                id,
                origin,
                reader,
                site: origin,
                address,
                alias,
                position,
                input,
                arrivals: vec![arrival],
            };
            if origin.in_variable && !used.goes_deeper() {
                self.resolved.insert(origin.id);
            }
            self.found.uses.push(used);
        }
        value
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
