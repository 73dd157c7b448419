//! Tracing through references to variables.

use super::call::is_passing;
use super::{Purpose, Route, Tracer};
use crate::deliver::{Deliveries, Delivery, Marks, Target};
use crate::infer::{Position, Reader, Relay};
use crate::program::{Expr, ExprKind, Function, Item, Reference, ReferenceId, Takes};
use crate::yaml::MAX_DEPTH;

impl<'a> Tracer<'_, 'a> {
    /// The variable that a reference reads on this stack, if it can be followed.
    pub(super) fn variable(&self, reference: &Reference<'a>) -> Option<usize> {
        let Some(Item::Variable(index)) = reference.item else { return None };
        let Deliveries { program, config, .. } = self.deliveries;
        let is_followed = !self.has_cycle
            && self.depth < 2 * MAX_DEPTH
            && program.variable_alias(index).is_none();
        (is_followed && config.target(program, reference) == Target::Item(Item::Variable(index)))
            .then_some(index)
    }

    pub(super) fn reference(
        &mut self,
        id: ReferenceId,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        let Some(reference) = self.deliveries.program.references.get(id) else {
            return Delivery::failed();
        };
        route.rest.splice(..0, reference.path.iter().cloned());
        let Some(index) = self.variable(reference) else {
            return self.end(reference, position, route);
        };
        let is_relay = self.hops == 0
            && self.purpose == Purpose::Uses
            && route.rest.len() == reference.path.len();
        route.reader.get_or_insert(Reader {
            reference,
            is_direct: true,
            is_chosen_by_value: false,
        });
        let wanted = self.enter(index, position, route);
        if is_relay {
            let sent = self.deliveries.read(
                Target::Item(Item::Variable(index)),
                &reference.path,
                &mut self.functions,
            );
            let sent = sent.and_then(Result::ok).unwrap_or_else(Delivery::failed);
            self.found.relays.push(Relay {
                reference: id,
                input: self.input.clone(),
                sent,
                wanted: wanted.clone(),
            });
        }
        wanted
    }

    pub(super) fn enter(
        &mut self,
        index: usize,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        let index = self.skip_renamings(index);
        let (Some(variable), Some(Some(sent))) =
            (self.deliveries.program.variables.get(index), self.deliveries.variables.get(index))
        else {
            return Delivery::failed();
        };

        route.passes_secret |= sent.holds(Marks::SECRET);
        self.hops += 1;
        let wanted = self.expr(&variable.value, position, route);
        self.hops -= 1;
        wanted.with_secrecy_of(sent)
    }

    fn skip_renamings(&mut self, first: usize) -> usize {
        let program = self.deliveries.program;
        let (mut chain, mut last) = (Vec::new(), first);
        while let Some(Expr { kind: ExprKind::Reference(id), .. }) =
            program.variables.get(last).map(|it| &it.value)
        {
            let renames =
                || self.variable(program.references.get(*id).filter(|it| it.path.is_empty())?);
            let Some(next) = self.renamed.get(&last).copied().or_else(renames) else { break };
            chain.push(std::mem::replace(&mut last, next));
        }
        self.renamed.extend(chain.into_iter().map(|index| (index, last)));
        last
    }

    /// A variable that no input reads can still stop Pulumi, or hold a placeholder.
    pub(super) fn idle_variables(&mut self) {
        let program = self.deliveries.program;
        (self.input.receiver, self.hops) = (program.receivers.len(), 1);
        for (variable, value) in program.variables.iter().zip(&self.deliveries.variables) {
            self.purpose = Purpose::Uses;
            match value {
                Some(value) if value.holds(Marks::FAILED) => self.failing_calls(&variable.value),
                Some(_) if program.functions.is_empty() => {}
                Some(_) => self.calls_that_may_fail(&variable.value),
                None => {}
            }
            let mut references = program.references_in(&variable.references).iter();
            if references.any(|it| it.is_placeholder() && !self.resolved.contains(&it.id)) {
                self.purpose = Purpose::LeftoverPlaceholders;
                self.expr(&variable.value, Position::default(), Route::default());
            }
        }
    }

    /// A call fails when a secret, a placeholder or a later value gives it another type than it takes.
    fn calls_that_may_fail(&mut self, expr: &'a Expr<'a>) {
        let is_reference = |expr: &Expr| matches!(expr.kind, ExprKind::Reference(_));
        if let ExprKind::Call(function, arguments) = &expr.kind {
            for (index, (argument, takes)) in
                arguments.iter().zip(function.signature().takes).enumerate()
            {
                let position = Position::default().argument(*function, index);
                let (parts, position): (Vec<&Expr>, _) = match (takes, &argument.kind) {
                    (Takes::Texts, ExprKind::List(items)) => {
                        (items.iter().collect(), position.item())
                    }
                    (Takes::Text | Takes::Texts | Takes::Integer, _) => (vec![argument], position),
                    _ => continue,
                };
                for part in parts.into_iter().filter(|part| is_reference(part)) {
                    self.expr(part, position, Route::default());
                }
            }
        }
        expr.children().for_each(|child| self.calls_that_may_fail(child));
    }

    fn failing_calls(&mut self, expr: &'a Expr<'a>) {
        match &expr.kind {
            ExprKind::Call(Function::Select, arguments) => {
                arguments.first().inspect(|index| _ = self.index(index));
                arguments.iter().skip(1).for_each(|it| self.failing_calls(it));
            }
            ExprKind::Call(function, _) if !is_passing(*function) => {
                self.expr(expr, Position::default(), Route::default());
            }
            _ => expr.children().for_each(|child| self.failing_calls(child)),
        }
    }
}
