//! The walk over origins, for what no input reads. That can still stop Pulumi, or hold a placeholder.

use super::calls::is_list_literal;
use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::eval::{DeliveredValue, Origin};
use crate::infer::TypeContext;
use crate::program::{ReferenceId, Takes};
use foldhash::HashSet;

impl<'a> OriginWalk<'_, 'a> {
    /// A call fails when a secret, a placeholder or a later value gives it another type than it takes.
    pub(super) fn walk_unused_calls(&mut self) {
        let evaluation = self.evaluation;
        for (id, origin) in evaluation.origins.with_ids() {
            let Origin::Call(function, arguments) = origin else { continue };
            if self.walked_calls.contains(&id) {
                continue;
            }
            let wrong_before = self.found.wrong_count;
            for (index, (argument, takes)) in
                arguments.iter().zip(function.signature().takes).enumerate()
            {
                let context = TypeContext::default().argument(*function, index);
                match takes {
                    Takes::Texts if is_list_literal(argument) => {
                        argument
                            .items()
                            .iter()
                            .for_each(|item| self.walk_unused_argument(item, context.item()));
                    }
                    Takes::Text | Takes::Texts | Takes::Integer | Takes::Countable => {
                        self.walk_unused_argument(argument, context)
                    }
                    Takes::Result | Takes::Results | Takes::Data | Takes::Anything => {}
                }
            }
            self.found.record_if_wrong(id, wrong_before);
        }
    }

    /// Text is a string whatever it holds, and a call that computes its result has its own turn.
    fn walk_unused_argument(&mut self, argument: &DeliveredValue, context: TypeContext<'a>) {
        match self.evaluation.origin_of(argument) {
            Some(Origin::Text(_)) => {}
            Some(Origin::Call(function, arguments))
                if !self.forwards_argument(*function, arguments) => {}
            _ => _ = self.walk_whole(argument, context),
        }
    }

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
        // These stand where Pulumi never looks, such as in a resource whose name a key has taken.
        let used: HashSet<ReferenceId> =
            self.found.uses.iter().map(|used| used.origin.id).collect();
        for reference in &evaluation.program.references {
            if reference.is_placeholder() && !used.contains(&reference.id) {
                let context =
                    if reference.whole { TypeContext::default() } else { TypeContext::TEXT };
                self.walk_reference(
                    reference,
                    context,
                    Route { rest: reference.path.clone(), ..Route::default() },
                );
            }
        }
    }
}
