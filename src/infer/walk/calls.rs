//! The walk over origins, through the built-in functions. Some compute their result, and others
//! pass an argument on, so that the input's position applies to it.

use super::found::Noting;
use super::origins::{OriginWalk, Route};
use crate::config::Step;
use crate::eval::{Content, DeliveredValue, Origin, failed_call};
use crate::infer::TypeContext;
use crate::program::{Function, ReferenceId, Takes};

impl<'w, 'a> OriginWalk<'w, 'a> {
    pub(super) fn note_call(&mut self, result: &DeliveredValue) {
        if self.noting == Noting::Everything {
            self.walked_calls.extend(result.origin());
        }
    }

    pub(super) fn computing_call(
        &mut self,
        function: Function,
        arguments: &[DeliveredValue],
        position: TypeContext<'a>,
    ) -> DeliveredValue {
        let intended: Vec<DeliveredValue> = match arguments {
            // One placeholder may stand for both arguments.
            [both] if function.takes_pair() => vec![self.whole(both, TypeContext::default())],
            [index, choices] if function == Function::Select => {
                let list = position.argument(function, 1).selecting(self.literal_index(index));
                vec![self.whole(index, position.argument(function, 0)), self.whole(choices, list)]
            }
            _ => arguments
                .iter()
                .enumerate()
                .map(|(index, argument)| self.whole(argument, position.argument(function, index)))
                .collect(),
        };
        let result = self.evaluation.call(function, &intended, &mut self.functions);
        result.unwrap_or_else(|_| failed_call(function, &intended))
    }

    /// The index of an `fn::select`, where no key can change it.
    fn literal_index(&self, index: &DeliveredValue) -> Option<u16> {
        let Origin::Literal(node) = self.evaluation.origin_of(index)? else { return None };
        node.text()?.parse().ok()
    }

    /// Whether the result is an argument, or an item of a list that is written in the program.
    pub(super) fn passes_on(&self, function: Function, arguments: &[DeliveredValue]) -> bool {
        function.is_in(self.evaluation.config.release)
            && match (function.signature().takes, arguments) {
                ([Takes::Result], [_]) => true,
                ([Takes::Results], [list]) => is_written_list(list) && list.items().len() == 1,
                ([Takes::Integer, Takes::Results], [_, choices]) => {
                    is_written_list(choices) || self.list_in_variable(choices).is_some()
                }
                _ => false,
            }
    }

    /// For a reference to a variable that is a written list.
    fn list_in_variable(
        &self,
        choices: &DeliveredValue,
    ) -> Option<(ReferenceId, &'w DeliveredValue)> {
        let Origin::Variable { reference, whole } = self.evaluation.origin_of(choices)? else {
            return None;
        };
        let is_whole = self.evaluation.program.references[*reference].path.is_empty();
        (is_whole && is_written_list(whole)).then_some((*reference, whole))
    }

    pub(super) fn passing_call(
        &mut self,
        function: Function,
        arguments: &[DeliveredValue],
        position: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        match arguments {
            [index, choices] => self.select(index, choices, position, route),
            [list] if function.signature().takes == [Takes::Results] => {
                route.rest.insert(0, Step::Index(0));
                self.walk(list, position, route)
            }
            [argument] => {
                route.passes_secret = function == Function::Secret;
                let intended = self.walk(argument, position, route);
                self.functions.result(function, &[intended])
            }
            _ => failed_call(function, arguments),
        }
    }

    /// Only the item that is chosen reaches the input. The placeholders in the others get its position too.
    fn select(
        &mut self,
        index: &DeliveredValue,
        choices: &DeliveredValue,
        position: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        if let Some(reader) = &mut route.reader {
            reader.is_chosen_by_value |= self.literal_index(index).is_none();
        }
        let index = self.whole(index, TypeContext::default().argument(Function::Select, 0));
        let all = if route.rest.is_empty() { position.listed() } else { TypeContext::default() };
        let Some(place) = place_in(choices, &index) else {
            let choices = self.whole(choices, all);
            let chosen = self.functions.result(Function::Select, &[index, choices]);
            return self.functions.part_at(&chosen, &route.rest);
        };
        let gives_it_whole = route.rest.is_empty();
        route.rest.insert(0, Step::Index(place));
        let chosen = match self.list_in_variable(choices) {
            // This reference gives the list, and so is no reader of the item.
            Some((reference, list)) => {
                let chosen = self.enter_variable(list, position, route);
                if gives_it_whole && self.is_computing_an_input_group() {
                    self.intended
                        .through_variables
                        .insert(reference, with_item(choices, place, &chosen));
                }
                chosen
            }
            None => self.walk(choices, position, route),
        };
        if self.has_placeholders {
            let noting = std::mem::replace(&mut self.noting, Noting::LeftoverPlaceholders);
            self.whole(choices, all);
            self.noting = noting;
        }
        chosen.with_secrecy_of(&index)
    }
}

pub(super) fn is_written_list(delivered: &DeliveredValue) -> bool {
    delivered.origin().is_none() && matches!(delivered.content(), Content::List(_))
}

fn with_item(list: &DeliveredValue, place: usize, item: &DeliveredValue) -> DeliveredValue {
    if list.items().get(place).is_none_or(|sent| sent == item) {
        return list.clone();
    }
    let items = list.items().iter().enumerate();
    DeliveredValue::list(
        items.map(|(index, sent)| if index == place { item } else { sent }).cloned().collect(),
    )
}

/// The place that an index chooses in a list. `None` if it is unknown, or `fn::select` fails on it.
fn place_in(list: &DeliveredValue, index: &DeliveredValue) -> Option<usize> {
    let Content::Number(number) = *index.content() else { return None };
    Some(number as usize).filter(|place| *place as f64 == number && *place < list.items().len())
}
