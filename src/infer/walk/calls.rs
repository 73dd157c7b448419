//! The origin walk through built-in functions.
//!
//! Some functions compute a new result, as `fn::join` does. Others forward an argument, as
//! `fn::secret` does, so the input's expected type applies to that argument.

use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::config::Step;
use crate::eval::{Content, DeliveredValue, Origin, failed_call};
use crate::infer::TypeContext;
use crate::program::{ArgumentType, Function, ReferenceId};

impl<'w, 'a> OriginWalk<'w, 'a> {
    pub(super) fn mark_call_walked(&mut self, result: &DeliveredValue) {
        if self.recording == Recording::Everything {
            self.walked_calls.extend(result.origin());
        }
    }

    /// Walks each argument in the context that `function` gives it, and calls the function again on
    /// the intended arguments.
    pub(super) fn walk_computing_call(
        &mut self,
        function: Function,
        arguments: &[DeliveredValue],
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        let was_in_json = std::mem::replace(&mut self.is_in_json, function == Function::ToJson);
        let intended: Vec<DeliveredValue> = match arguments {
            // One placeholder may supply both arguments.
            [both] if function.takes_pair() => vec![self.walk_whole(both, TypeContext::default())],
            [index, choices] if function == Function::Select => {
                let list =
                    context.argument(function, 1).with_selected_index(self.literal_index(index));
                vec![
                    self.walk_whole(index, context.argument(function, 0)),
                    self.walk_whole(choices, list),
                ]
            }
            _ => arguments
                .iter()
                .enumerate()
                .map(|(index, argument)| {
                    self.walk_whole(argument, context.argument(function, index))
                })
                .collect(),
        };
        self.is_in_json = was_in_json;
        let result = self.evaluation.call_function(function, &intended, &mut self.functions);
        result.unwrap_or_else(|_| failed_call(function, &intended))
    }

    /// Returns the index of an `fn::select` if it is a literal, which no config can change.
    fn literal_index(&self, index: &DeliveredValue) -> Option<u16> {
        let Origin::Literal(node) = self.evaluation.origin_of(index)? else { return None };
        node.text()?.parse().ok()
    }

    /// True if the call's result is its argument, or one item of a list literal.
    pub(super) fn forwards_argument(
        &self,
        function: Function,
        arguments: &[DeliveredValue],
    ) -> bool {
        function.is_available_in(self.evaluation.config.release)
            && match (function.signature().argument_types, arguments) {
                ([ArgumentType::Result], [_]) => true,
                ([ArgumentType::Results], [list]) => {
                    is_list_literal(list) && list.items().len() == 1
                }
                ([ArgumentType::Integer, ArgumentType::Results], [_, choices]) => {
                    is_list_literal(choices) || self.list_in_variable(choices).is_some()
                }
                _ => false,
            }
    }

    /// If `choices` reads a whole variable that is a list literal, returns the reference and list.
    fn list_in_variable(
        &self,
        choices: &DeliveredValue,
    ) -> Option<(ReferenceId, &'w DeliveredValue)> {
        let Origin::Variable { reference, whole } = self.evaluation.origin_of(choices)? else {
            return None;
        };
        let is_whole = self.evaluation.program.references[*reference].path.is_empty();
        (is_whole && is_list_literal(whole)).then_some((*reference, whole))
    }

    /// Continues the walk into the argument that the call forwards.
    pub(super) fn walk_forwarding_call(
        &mut self,
        function: Function,
        arguments: &[DeliveredValue],
        context: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        match arguments {
            [index, choices] => self.walk_select(index, choices, context, route),
            [list] if function.signature().argument_types == [ArgumentType::Results] => {
                route.rest.insert(0, Step::Index(0));
                self.walk(list, context, route)
            }
            [argument] => {
                route.passes_secret = function == Function::Secret;
                let intended = self.walk(argument, context, route);
                self.functions.call_or_failed(function, &[intended])
            }
            _ => failed_call(function, arguments),
        }
    }

    /// Walks the item that `fn::select` chooses, which is the only one that reaches the input.
    /// Placeholders in the other items are resolved in the same context.
    fn walk_select(
        &mut self,
        index: &DeliveredValue,
        choices: &DeliveredValue,
        context: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        if let Some(reader) = &mut route.reader {
            reader.has_computed_index |= self.literal_index(index).is_none();
        }
        let index = self.walk_whole(index, TypeContext::default().argument(Function::Select, 0));
        let list_context =
            if route.rest.is_empty() { context.list_of() } else { TypeContext::default() };
        let Some(position) = selected_position(choices, &index) else {
            let choices = self.walk_whole(choices, list_context);
            let chosen = self.functions.call_or_failed(Function::Select, &[index, choices]);
            return self.functions.follow_path_or_failed(&chosen, &route.rest);
        };
        let is_whole_value = route.rest.is_empty();
        route.rest.insert(0, Step::Index(position));
        let chosen = match self.list_in_variable(choices) {
            // This reference yields the whole list, so it is not a reader of the item.
            Some((reference, list)) => {
                let chosen = self.enter_variable(list, context, route);
                if is_whole_value && self.records_variable_reads() {
                    self.intended
                        .through_variables
                        .insert(reference, with_item(choices, position, &chosen));
                }
                chosen
            }
            None => self.walk(choices, context, route),
        };
        if self.has_placeholders {
            let recording = std::mem::replace(&mut self.recording, Recording::UnusedPlaceholders);
            self.walk_whole(choices, list_context);
            self.recording = recording;
        }
        chosen.with_secrecy_of(&index)
    }
}

pub(super) fn is_list_literal(delivered: &DeliveredValue) -> bool {
    delivered.origin().is_none() && matches!(delivered.content(), Content::List(_))
}

/// Returns `list` with the item at `position` replaced by `item`.
fn with_item(list: &DeliveredValue, position: usize, item: &DeliveredValue) -> DeliveredValue {
    if list.items().get(position).is_none_or(|sent| sent == item) {
        return list.clone();
    }
    let items = list.items().iter().enumerate();
    DeliveredValue::list(
        items.map(|(index, sent)| if index == position { item } else { sent }).cloned().collect(),
    )
}

/// Returns the position that `index` selects in `list`. `None` if the index is unknown or invalid.
fn selected_position(list: &DeliveredValue, index: &DeliveredValue) -> Option<usize> {
    let Content::Number(number) = *index.content() else { return None };
    Some(number as usize)
        .filter(|position| *position as f64 == number && *position < list.items().len())
}
