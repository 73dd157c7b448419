//! The origin walk over expressions that reach no input. They can still make Pulumi fail, or
//! contain a placeholder that must be resolved.

use super::calls::is_list_literal;
use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::eval::{DeliveredValue, Origin};
use crate::infer::TypeContext;
use crate::program::{ArgumentType, ReferenceId};
use foldhash::HashSet;

impl<'a> OriginWalk<'_, 'a> {
    /// Walks the typed arguments of each call that no input reached. Such a call still fails if a
    /// secret, a placeholder or a future value gives it an argument of the wrong type.
    pub(super) fn walk_unused_calls(&mut self) {
        let evaluation = self.evaluation;
        for (id, origin) in evaluation.origins.with_ids() {
            let Origin::Call(function, arguments) = origin else { continue };
            if self.walked_calls.contains(&id) {
                continue;
            }
            let wrong_before = self.found.wrong_count;
            for (index, (argument, takes)) in
                arguments.iter().zip(function.signature().argument_types).enumerate()
            {
                let context = TypeContext::default().argument(*function, index);
                match takes {
                    ArgumentType::Texts if is_list_literal(argument) => {
                        argument
                            .items()
                            .iter()
                            .for_each(|item| self.walk_unused_argument(item, context.item()));
                    }
                    ArgumentType::Text
                    | ArgumentType::Texts
                    | ArgumentType::Integer
                    | ArgumentType::Countable => self.walk_unused_argument(argument, context),
                    ArgumentType::Result
                    | ArgumentType::Results
                    | ArgumentType::Data
                    | ArgumentType::Anything => {}
                }
            }
            self.found.record_if_wrong(id, wrong_before);
        }
    }

    /// Walks one argument. Skips an interpolated string, which is always a string, and a computing
    /// call, which `walk_unused_calls` visits separately.
    fn walk_unused_argument(&mut self, argument: &DeliveredValue, context: TypeContext<'a>) {
        match self.evaluation.origin_of(argument) {
            Some(Origin::Text(_)) => {}
            Some(Origin::Call(function, arguments))
                if !self.forwards_argument(*function, arguments) => {}
            _ => _ = self.walk_whole(argument, context),
        }
    }

    /// Records a use for each placeholder that has none yet, so that it is resolved too.
    pub(super) fn walk_unused_placeholders(&mut self) {
        let evaluation = self.evaluation;
        self.recording = Recording::UnusedPlaceholders;
        for (id, variable) in evaluation.program.variables.with_ids() {
            let mut references = evaluation.program.references[variable.references].iter();
            if let Some(value) = &evaluation.variables[id]
                && references.any(|reference| self.found.is_unused_placeholder(reference))
            {
                self.walk_whole(value, TypeContext::default());
            }
        }
        // The rest are in places that Pulumi never evaluates, such as a resource whose name is
        // shadowed by a key.
        let used: HashSet<ReferenceId> =
            self.found.uses.iter().map(|used| used.key_reference.id).collect();
        for reference in &evaluation.program.references {
            if reference.is_placeholder() && !used.contains(&reference.id) {
                let context = if reference.is_whole_scalar {
                    TypeContext::default()
                } else {
                    TypeContext::TEXT
                };
                self.walk_reference(
                    reference,
                    context,
                    Route { rest: reference.path.clone(), ..Route::default() },
                );
            }
        }
    }
}
