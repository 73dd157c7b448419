//! Evaluates a program as the language host does: parameters, then items in order, then outputs.

use super::{
    Cause, Content, Deliveries, Delivery, Functions, MapBuilder, Marks, Release, Stop, Target,
    Unknown, parameter,
};
use crate::config::{Primitive, Type, literal};
use crate::program::{
    Expr, ExprKind, Function, Item, Owner, Piece, Receiver, ReceiverId, ReceiverPart, Reference,
    ReferenceId, Slot, option_type,
};
use crate::text::{Span, shorten};
use std::ops::Range;

struct Host<'d, 'a> {
    deliveries: &'d mut Deliveries<'a>,
    functions: Functions,
    registered: Vec<bool>,
}

pub(super) fn run(deliveries: &mut Deliveries<'_>, order: &[Item]) {
    let program = deliveries.program;
    let functions = Functions::new(deliveries.config.release);
    let mut host = Host { deliveries, functions, registered: vec![false; program.resources.len()] };
    (0..program.parameters.len()).for_each(|index| host.parameter(index));
    order.iter().for_each(|item| host.item(*item));
    for (id, receiver) in program.receivers.iter().enumerate() {
        if matches!(receiver.owner, Owner::Output(_) | Owner::Project) {
            host.receivers(id..id + 1);
        }
    }
}

fn store<T>(slots: &mut [T], index: usize, value: T) {
    if let Some(slot) = slots.get_mut(index) {
        *slot = value;
    }
}

impl Host<'_, '_> {
    fn parameter(&mut self, index: usize) {
        let program = self.deliveries.program;
        let Some(parameter) = program.parameters.get(index) else { return };
        if !self.deliveries.config.evaluates(program, index) {
            return;
        }
        let default = parameter.default.as_ref().map(|expr| self.expr(expr));
        let value = parameter::evaluate(&self.deliveries.config, &parameter.declaration, default);
        let value = value.unwrap_or_else(|stop| self.stop(*stop));
        store(&mut self.deliveries.parameters, index, Some(value));
    }

    fn item(&mut self, item: Item) {
        let program = self.deliveries.program;
        match item {
            Item::Variable(index) => {
                let value = program.variables.get(index).map(|it| self.expr(&it.value));
                store(&mut self.deliveries.variables, index, value);
            }
            Item::Resource(index) => {
                program.resources.get(index).inspect(|it| self.receivers(it.receivers.clone()));
                store(&mut self.registered, index, true);
            }
        }
    }

    fn receivers(&mut self, ids: Range<ReceiverId>) {
        let program = self.deliveries.program;
        for (id, receiver) in ids.filter_map(|id| Some((id, program.receivers.get(id)?))) {
            let mut value = self.expr(&receiver.expr);
            if matches!(receiver.owner, Owner::Output(_)) && value.holds(Marks::ENCRYPTED) {
                value = value.marked(Marks::SECRECY);
            }
            if let Some(reason) = refusal(receiver, &value, self.deliveries.config.release) {
                self.fail(receiver.expr.node.span, reason);
            }
            store(&mut self.deliveries.received, id, Some(value));
        }
    }

    fn stop(&mut self, stop: Stop) -> Delivery {
        self.deliveries.stops.push(stop);
        Delivery::failed()
    }

    fn fail(&mut self, span: Span, reason: String) -> Delivery {
        self.stop(Stop::new(Cause::Expression, self.deliveries.program.place(span), reason))
    }

    fn expr(&mut self, expr: &Expr<'_>) -> Delivery {
        match &expr.kind {
            ExprKind::Literal(value) => Delivery::from(value),
            ExprKind::Reference(id) => self.reference(*id),
            ExprKind::Text(pieces) => {
                let values: Vec<Delivery> = pieces.iter().map(|piece| self.piece(piece)).collect();
                self.functions.text(&values)
            }
            ExprKind::List(items) => Delivery::list(items.iter().map(|it| self.expr(it)).collect()),
            ExprKind::Map(entries) => self.map(entries),
            ExprKind::Call(function, arguments) => self.call(expr, *function, arguments),
            ExprKind::Invoke(receivers) => {
                self.receivers(receivers.clone());
                self.deliveries.result_of_invoke(receivers.start)
            }
        }
    }

    fn piece(&mut self, piece: &Piece) -> Delivery {
        match piece {
            Piece::Text(text) => Delivery::string(text.clone()),
            Piece::Reference(id) => self.reference(*id),
        }
    }

    fn map(&mut self, entries: &[(Expr<'_>, Expr<'_>)]) -> Delivery {
        let mut map = MapBuilder::new(entries.len());
        for (key, value) in entries {
            match key.literal_text() {
                Some(name) => map.insert_named(name, self.expr(value)),
                None => map.insert(self.key(key), self.expr(value)),
            }
        }
        map.finish()
    }

    fn key(&mut self, key: &Expr<'_>) -> Delivery {
        let name = self.expr(key);
        match name.content() {
            Content::String(_) | Content::Unknown(None | Some(Primitive::String)) => name,
            _ if name.holds(Marks::TENTATIVE) => name,
            _ => {
                let reason = format!("a map's key must be a string, not {}", name.describe());
                self.fail(key.node.span, reason)
            }
        }
    }

    fn call(&mut self, call: &Expr<'_>, function: Function, arguments: &[Expr<'_>]) -> Delivery {
        let values: Vec<Delivery> = arguments.iter().map(|it| self.expr(it)).collect();
        let result = self.deliveries.call(function, &values, &mut self.functions);
        result.unwrap_or_else(|reason| self.fail(call.node.span, reason))
    }

    fn reference(&mut self, id: ReferenceId) -> Delivery {
        let program = self.deliveries.program;
        let Some(reference) = program.references.get(id) else { return Delivery::failed() };
        if reference.is_placeholder() {
            return Delivery::unknown(Unknown::Placeholder(&reference.name, &reference.path), None);
        } else if let Some(reason) = self.misplaced(reference) {
            self.fail(reference.span, reason.to_owned());
        }
        let target = self.deliveries.config.target(program, reference);
        let is_ready = match target {
            Target::Item(Item::Resource(index)) => self.registered.get(index) == Some(&true),
            _ => true,
        };
        match self.deliveries.read(target, &reference.path, &mut self.functions) {
            Some(Ok(value)) if is_ready => value,
            Some(Err(reason)) => self.fail(reference.span, reason),
            _ => self.not_found(reference, target),
        }
    }

    fn misplaced(&self, reference: &Reference<'_>) -> Option<&'static str> {
        match reference.slot {
            Slot::Literal => Some("Pulumi takes only a literal here, and no reference"),
            Slot::Structure => {
                Some("Pulumi takes only a map that is written out here, and no reference")
            }
            Slot::Key if self.deliveries.config.release.has_early_host() => {
                Some("the language host crashes on a reference in a map's key")
            }
            _ if reference.slot != Slot::Untracked
                && !reference.whole
                && reference.bracketed.first() == Some(&0) =>
            {
                Some("the language host crashes on `${[\"...\"]}` inside a longer string")
            }
            _ => None,
        }
    }

    fn not_found(&mut self, reference: &Reference<'_>, target: Target<'_>) -> Delivery {
        let (name, place) =
            (shorten(&reference.name), self.deliveries.program.place(reference.span));
        match (target, &reference.key) {
            (Target::Nothing, Some(key)) => self.stop(
                Stop::new(Cause::Missing, place, format!("`{name}` has no value")).about(key),
            ),
            (Target::Nothing, None) => {
                let stop =
                    Stop::new(Cause::Expression, place, format!("nothing is named `{name}`"));
                self.stop(
                    stop.mend("correct the name, or write `$${` if this is to arrive as it stands"),
                )
            }
            _ if reference.slot == Slot::Untracked => {
                let reason =
                    format!("`{name}` is not ready here, since the host does not wait for it");
                let mend = "write its value here, or use it in a resource that stands earlier";
                self.stop(Stop::new(Cause::Expression, place, reason).mend(mend))
            }
            // It is part of a cycle, or stands where no reference may. Both have their stop.
            _ => Delivery::failed(),
        }
    }
}

/// Why the host will not take this value for an option or an id.
fn refusal(receiver: &Receiver<'_>, value: &Delivery, release: Release) -> Option<String> {
    let needed = match &receiver.part {
        ReceiverPart::Id => Primitive::String,
        ReceiverPart::Option(name) => option_type(name)?.primitive()?,
        ReceiverPart::Value if matches!(receiver.owner, Owner::Resource(_)) => {
            let is_reference = matches!(receiver.expr.kind, ExprKind::Reference(_));
            return (is_reference && release.has_early_host() && !value.is(Marks::UNKNOWN))
                .then(|| "`properties` must be written as a map".to_owned());
        }
        _ => return None,
    };
    let input = receiver.describe(&[]);
    if value.is(Marks::SECRET) && needed == Primitive::Boolean {
        return Some(format!("{input} must not be a secret"));
    }
    let is_open = matches!(value.content(), Content::Unknown(None)) || value.is(Marks::TENTATIVE);
    let ty = Type::from(needed).with_article();
    (!is_open && value.primitive() != Some(needed))
        .then(|| format!("{input} must be {ty}, not {}", value.describe()))
}

impl Deliveries<'_> {
    /// A built-in function's result. The two that ask about a resource need the program.
    pub fn call(
        &self,
        function: Function,
        arguments: &[Delivery],
        functions: &mut Functions,
    ) -> Result<Delivery, String> {
        let is_about_resource = matches!(function, Function::ResourceName | Function::ResourceType);
        let resource = match arguments.first().map(Delivery::content) {
            _ if !is_about_resource || !self.config.release.has(function) => None,
            Some(Content::Resource(index)) => self.program.resources.get(*index),
            Some(Content::Unknown(_)) => None,
            _ => return Err(format!("`fn::{}` takes a resource", function.name())),
        };
        let known = resource.and_then(|resource| match function {
            Function::ResourceName => {
                let name = resource.node.field("name").unwrap_or(resource.name);
                Some(Delivery::from(&literal(name)))
                    .filter(|_| name.text().is_some_and(|it| !it.contains('$')))
            }
            _ => {
                let token = resource.token?;
                let is_full = token.text.contains('/') || token.package() == "pulumi";
                self.program
                    .schema
                    .full_token(&token)
                    .or(is_full.then_some(token.text))
                    .map(Delivery::string)
            }
        });
        known.map_or_else(|| functions.call(function, arguments), Ok)
    }

    /// A provider's answer is unknown, and is secret when its arguments are.
    pub fn result_of_invoke(&self, arguments: ReceiverId) -> Delivery {
        let owner = self.program.receivers.get(arguments).map(|it| it.owner);
        self.of(arguments)
            .into_iter()
            .fold(Delivery::unknown(Unknown::Invoke(owner), None), Delivery::with_secrecy_of)
    }
}
