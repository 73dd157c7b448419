//! Finds the resources, assets, lists and maps that end up where text is wanted. Pulumi accepts
//! them there, and sends something that nobody wrote, such as `map[cpu:1]`.

use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::config::Type;
use crate::eval::{DeliveredValue, Origin};
use crate::infer::{
    Evidence, Structure, StructureInText, TextPlace, TypeContext, Use, find_declared_type,
};
use crate::program::{Function, InputGroup, Owner, Reference};
use crate::text::Span;

impl<'a> OriginWalk<'_, 'a> {
    pub(super) fn record_structure(
        &mut self,
        span: Span,
        reference: Option<&'a Reference<'a>>,
        structure: Structure,
        place: TextPlace,
    ) {
        if self.recording == Recording::Everything {
            let stack = self.evaluation.config.stack;
            let found = StructureInText { span, reference, structure, place, stack };
            self.found.structures.push(found);
        }
    }

    /// Records the piece of a string that `reference` gives, if it is a structure. Walking it has
    /// just given `intended`, and recorded the uses from `first_use` on.
    pub(super) fn check_text_piece(
        &mut self,
        reference: &'a Reference<'a>,
        sent: &DeliveredValue,
        intended: &DeliveredValue,
        first_use: usize,
    ) {
        let key_use = self.found.uses[first_use..].last().filter(|used| {
            used.type_context.is_interpolated()
                && used.reader.map_or(used.key_reference, |reader| reader.reference).id
                    == reference.id
        });
        let structure = match key_use {
            Some(used) => self.structure_of_key(used, sent),
            None => Structure::of_value(intended),
        };
        if let Some(structure) = structure {
            let place = TextPlace::Interpolation;
            self.record_structure(reference.span, Some(reference), structure, place);
        }
    }

    /// Goes by how a key is written or declared. Text that Pulumi merely guesses to be a list or
    /// map is not one, and neither is a key of the type `json`: a binding makes both arrive as text.
    fn structure_of_key(&self, used: &Use<'a>, sent: &DeliveredValue) -> Option<Structure> {
        if used.type_context.expected_type().is_some_and(|expected| expected.ty == Type::Json) {
            return None;
        }
        // A value that cannot be converted, as for a placeholder, is reported as that.
        let stack_use = used.stack_uses.first().filter(|it| it.conversion_error().is_none())?;
        let by_value = match stack_use.lookup.written_value() {
            Some(written) if written.node.mapping().is_some() => Some(Structure::Map),
            Some(written) => written.node.scalar().is_none().then_some(Structure::List),
            None => Structure::of_value(sent),
        };
        let is_hidden = stack_use.lookup.hidden_reason().is_some();
        by_value.filter(|_| !is_hidden || sent.is_structure()).or_else(|| {
            let declared = find_declared_type(&self.evaluation.program.project, &used.key_path)?;
            Structure::of_type(declared.expected_type.ty)
        })
    }

    /// Records a call of `fn::split` whose list is interpolated, even if its items are unknown.
    pub(super) fn check_call_result(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
        route: &Route<'a>,
    ) {
        if context.is_interpolated()
            && let Some(Origin::Call(Function::Split, _)) = self.evaluation.origin_of(sent)
            && let Some(reader) = route.reader
        {
            let (reference, place) = (reader.reference, TextPlace::Interpolation);
            self.record_structure(reference.span, Some(reference), Structure::List, place);
        }
    }

    /// Records an asset that a provider gets in a collection of strings. Where a schema gives the
    /// type, the host's own type check refuses it.
    pub(super) fn check_collection_value(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
    ) {
        let evidence = context.own_expected_type().map(|expected| expected.evidence);
        let (Some(Evidence::Name(name)), Some(input)) = (evidence, &self.input) else { return };
        let group = &self.evaluation.program.input_groups[input.input_group];
        if group.goes_to_provider() && Structure::of_value(sent) == Some(Structure::Asset) {
            let steps = input.path.iter();
            let nearest = steps.fold(&group.expr, |expr, step| expr.child_at(step).unwrap_or(expr));
            let place = TextPlace::Collection(name);
            self.record_structure(nearest.node.span, None, Structure::Asset, place);
        }
    }

    /// Records an asset that is given as the stack's `readme`.
    pub(super) fn check_readme(&mut self, group: &InputGroup<'a>, sent: &DeliveredValue) {
        if matches!(group.owner, Owner::Output(_))
            && group.name == "readme"
            && Structure::of_value(sent) == Some(Structure::Asset)
        {
            self.record_structure(group.expr.node.span, None, Structure::Asset, TextPlace::Readme);
        }
    }
}
