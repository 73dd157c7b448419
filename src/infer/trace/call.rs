//! Tracing through the functions that pass a value on, such as `fn::select` and `fn::secret`.

use super::{Purpose, Route, Tracer};
use crate::config::Step;
use crate::deliver::{Content, Delivery};
use crate::infer::{Position, Relay};
use crate::program::{Expr, ExprKind, Function, ReferenceId};

impl<'a> Tracer<'_, 'a> {
    /// Whether the result is an argument, or an item of a list that is written out.
    pub(super) fn passes_on(&self, function: Function, arguments: &[Expr<'a>]) -> bool {
        let is_list = |expr: &Expr<'_>| matches!(expr.kind, ExprKind::List(_));
        match (function, arguments) {
            (Function::Select, [_, Expr { kind: ExprKind::Reference(id), .. }]) => {
                let reference =
                    self.deliveries.program.references.get(*id).filter(|it| it.path.is_empty());
                let variable = reference.and_then(|it| self.variable(it));
                variable
                    .and_then(|it| self.deliveries.program.variables.get(it))
                    .is_some_and(|it| is_list(&it.value))
            }
            (Function::Select, [_, choices]) => is_list(choices),
            (Function::SingleOrNone, [Expr { kind: ExprKind::List(items), .. }]) => {
                items.len() == 1 && self.deliveries.config.release.has(function)
            }
            (_, [_]) => is_passing(function) && self.deliveries.config.release.has(function),
            _ => false,
        }
    }

    pub(super) fn passing_call(
        &mut self,
        function: Function,
        arguments: &'a [Expr<'a>],
        position: Position<'a>,
        route: Route<'a>,
    ) -> Delivery {
        let mut route = route.through_function();
        match arguments {
            [index, choices] => self.select(index, choices, position, route),
            [list] if function == Function::SingleOrNone => {
                route.rest.insert(0, Step::Index(0));
                self.expr(list, position, route)
            }
            [argument] => {
                route.passes_secret = function == Function::Secret;
                let value = self.expr(argument, position, route);
                self.functions.call(function, &[value]).unwrap_or_else(|_| Delivery::failed())
            }
            _ => Delivery::failed(),
        }
    }

    pub(super) fn index(&mut self, index: &'a Expr<'a>) -> Delivery {
        self.once(index, Position::default().argument(Function::Select, 0), Self::composite)
    }

    /// Only the item that is chosen reaches the input.
    fn select(
        &mut self,
        index: &'a Expr<'a>,
        choices: &'a Expr<'a>,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        if let Some(reader) = &mut route.reader {
            reader.is_chosen_by_value |= !matches!(index.kind, ExprKind::Literal(_));
        }
        let index = self.index(index);
        let all = if route.rest.is_empty() { position.listed() } else { Position::default() };
        let Content::Number(number) = *index.content() else {
            let choices = self.expr(choices, all, Route::default());
            let chosen = self.functions.call(Function::Select, &[index, choices]);
            return chosen
                .and_then(|it| self.functions.follow(&it, &route.rest))
                .unwrap_or_else(|_| Delivery::failed());
        };
        route.rest.insert(0, Step::Index(number as usize));
        let chosen = match &choices.kind {
            // This reference gives the list, and so is no reader of the item.
            ExprKind::Reference(id) => self.through_list(*id, position, route),
            _ => self.expr(choices, position, route),
        };
        if self.has_placeholders && self.purpose != Purpose::Values {
            let purpose = std::mem::replace(&mut self.purpose, Purpose::LeftoverPlaceholders);
            self.expr(choices, all, Route::default());
            self.purpose = purpose;
        }
        chosen.with_secrecy_of(&index)
    }

    fn through_list(
        &mut self,
        id: ReferenceId,
        position: Position<'a>,
        route: Route<'a>,
    ) -> Delivery {
        let variable = self.deliveries.program.references.get(id).and_then(|it| self.variable(it));
        let Some(index) = variable else { return Delivery::failed() };
        let path = route.rest.clone();
        let chosen = self.enter(index, position, route);
        if let ([Step::Index(item)], Some(Some(sent))) =
            (&path[..], self.deliveries.variables.get(index))
            && self.hops == 0
            && self.purpose == Purpose::Uses
            && sent.items().get(*item).is_some_and(|it| *it != chosen)
        {
            let items = sent.items().iter().enumerate();
            let wanted = Delivery::list(
                items.map(|(at, it)| if at == *item { &chosen } else { it }).cloned().collect(),
            );
            self.found.relays.push(Relay {
                reference: id,
                input: self.input.clone(),
                sent: sent.clone(),
                wanted,
            });
        }
        chosen
    }
}

/// The index of an `fn::select`, where no key can change it.
pub(super) fn literal_index(function: Function, arguments: &[Expr<'_>]) -> Option<u16> {
    let index = arguments.first().filter(|_| function == Function::Select)?;
    index.node.text()?.parse().ok()
}

pub(super) fn is_passing(function: Function) -> bool {
    matches!(function, Function::Secret | Function::Unsecret)
}
