//! Walks every input of a program, and checks its type against the provider's schema.
//!
//! Like the host, the check looks at expressions rather than values. An item that is picked from a
//! list, by an index or by `fn::select`, is accepted only if every other item would be too:
//!
//! ```yaml
//! variables: {v: [{a: 1}, {b: 2}]}
//! outputs: {it: "${v[0].a}"}    # fails, because v[1] has no field `a`
//! ```

use super::assignability::{AssignabilityChecker, Expected, MissingFields, TypeErrors};
use super::expression_type::TypeInference;
use super::static_type::StaticTypeKind;
use crate::config::{Primitive, Step};
use crate::eval::{
    Ambiguity, DeliveredValue, Evaluation, Failure, FailureCause, Mismatch, MismatchKind,
};
use crate::grammar::PulumiReaction;
use crate::parallel;
use crate::program::{Expr, ExprKind, Input, InputGroupId, Item, Owner};
use crate::schema::{FieldType, TokenKind, Typed, TypedRecord};
use crate::text::Span;
use crate::yaml::Value;

struct Checker<'d, 'a> {
    evaluation: &'d Evaluation<'a>,
    inference: TypeInference<'d, 'a>,
    assignability: AssignabilityChecker<'a>,
    /// True if inputs with no known expected type can be skipped.
    typed_only: bool,
    /// The path from the input group to the expression being checked.
    path: Vec<Step>,
    ambiguities: Vec<Ambiguity>,
}

/// The context of the expression being checked.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    input_group: InputGroupId,
    expected: Expected<'a>,
    /// The nearest enclosing object type.
    outer: Option<TypedRecord<'a>>,
    /// The key that the expression is written under, where missing fields are reported.
    name: Span,
    /// What a type error does here. It fails a resource's properties, but not a function's
    /// arguments.
    reaction: PulumiReaction,
    /// True if the host checks enum values here. It does not inside a list or a map type.
    enforces_enum: bool,
}

/// The results of checking one part of the program.
struct CheckResults<'a> {
    failures: Vec<Failure>,
    mismatches: Vec<Mismatch<'a>>,
    ambiguities: Vec<Ambiguity>,
}

/// Type-checks the program, and adds the results to `evaluation`. The two halves of a large program
/// are checked in parallel. Returns true if there are no results, whatever the config's values are.
pub(crate) fn run<'a>(evaluation: &mut Evaluation<'a>, order: &[Item]) -> bool {
    let program = evaluation.program;
    // An input with no expected type matters only if it has a path or a function call.
    let typed_only = program.functions.is_empty()
        && program.tokens.iter().all(|token| token.kind == TokenKind::Resource)
        && program.references.iter().all(|reference| reference.path.is_empty());
    if typed_only
        && program.tokens.iter().all(|token| program.schema.member(token).is_none())
        && !program.resources.iter().any(|resource| resource.is_stack_reference())
    {
        return true;
    }
    let (early, late) = parallel::split_for_join(order);
    let (mut results, mut late_results) = parallel::join(
        order.len(),
        || Checker::starting_after(&[], evaluation, typed_only).check_items(early).finish(),
        || {
            Checker::starting_after(early, evaluation, typed_only)
                .check_items(late)
                .check_other_input_groups()
                .finish()
        },
    );
    results.failures.append(&mut late_results.failures);
    results.mismatches.append(&mut late_results.mismatches);
    results.ambiguities.append(&mut late_results.ambiguities);
    let CheckResults { mut failures, mismatches, mut ambiguities } = results;
    let is_clean = failures.is_empty() && mismatches.is_empty() && ambiguities.is_empty();
    // An input that accepts a string accepts any scalar, so it is not ambiguous.
    ambiguities.retain(|ambiguity| {
        let sent = evaluation.input_value(&ambiguity.input);
        sent.and_then(DeliveredValue::primitive) != Some(Primitive::String)
    });
    // The evaluator has already reported most invalid paths.
    let known: foldhash::HashSet<Span> =
        evaluation.failures.iter().map(|failure| failure.place.span).collect();
    failures.retain(|failure| !known.contains(&failure.place.span));
    failures.extend(mismatches.iter().filter_map(|mismatch| certain_failure(evaluation, mismatch)));
    evaluation.failures.extend(failures);
    (evaluation.ambiguities, evaluation.mismatches) = (ambiguities, mismatches);
    is_clean
}

/// Returns the failure for a mismatch that is certain to make Pulumi fail. A mismatch with a
/// built-in table is not certain, since the plugin that Pulumi runs may be newer.
fn certain_failure(evaluation: &Evaluation<'_>, mismatch: &Mismatch<'_>) -> Option<Failure> {
    if mismatch.reaction != PulumiReaction::Fails || mismatch.schema_source().is_built_in() {
        return None;
    }
    let subject = mismatch.input.as_ref().map(|input| evaluation.program.describe(input));
    let failure = Failure::new(
        FailureCause::SchemaMismatch,
        mismatch.place(),
        mismatch.message(&subject.unwrap_or_default(), evaluation.config.secrets),
    );
    Some(Failure { input: mismatch.input.clone(), ..failure })
}

impl<'d, 'a> Checker<'d, 'a> {
    /// Creates a checker that knows the types of the variables in `earlier`. Their errors are
    /// discarded, because the checker for the first half reports them.
    fn starting_after(earlier: &[Item], evaluation: &'d Evaluation<'a>, typed_only: bool) -> Self {
        let mut inference = TypeInference::new(evaluation);
        for item in earlier {
            if let Item::Variable(id) = *item {
                inference.infer_variable(id);
            }
        }
        inference.failures.clear();
        inference.mismatches.clear();
        let assignability = AssignabilityChecker::new(&evaluation.program.schema);
        Self {
            evaluation,
            inference,
            assignability,
            typed_only,
            path: Vec::new(),
            ambiguities: Vec::new(),
        }
    }

    fn check_items(mut self, items: &[Item]) -> Self {
        let resources = &self.evaluation.program.resources;
        for item in items {
            match *item {
                Item::Variable(id) => self.inference.infer_variable(id),
                Item::Resource(id) => {
                    resources[id].input_groups.iter().for_each(|id| self.check_input_group(id))
                }
            }
        }
        self
    }

    /// Checks function calls, outputs and project settings. They may read any item, so they are
    /// last.
    fn check_other_input_groups(mut self) -> Self {
        for (id, input_group) in self.evaluation.program.input_groups.with_ids() {
            if !matches!(input_group.owner, Owner::Resource(_)) {
                self.check_input_group(id);
            }
        }
        self
    }

    fn finish(self) -> CheckResults<'a> {
        let TypeInference { failures, mismatches, .. } = self.inference;
        CheckResults { failures, mismatches, ambiguities: self.ambiguities }
    }

    fn check_input_group(&mut self, id: InputGroupId) {
        let program = self.evaluation.program;
        if self.evaluation.group_value(id).is_none() {
            return;
        }
        let input_group = &program.input_groups[id];
        let (name, reaction) = match input_group.owner {
            Owner::Resource(resource) => {
                (program.resources[resource].name.span, PulumiReaction::Fails)
            }
            _ => (input_group.expr.node.span, PulumiReaction::Ignores),
        };
        let expected = match program.schema_fields(input_group) {
            Some(record) => Expected::Record(record),
            None if input_group.goes_to_provider() && reaction == PulumiReaction::Fails => {
                Expected::Unknown
            }
            None => Expected::Anything,
        };
        self.check(
            &input_group.expr,
            Cursor { input_group: id, expected, outer: None, name, reaction, enforces_enum: true },
        );
    }

    /// Checks an expression. Descends into list and map literals, so that each error is reported at
    /// its own location.
    fn check(&mut self, expr: &'a Expr<'a>, cursor: Cursor<'a>) {
        let is_untyped = !cursor.expected.is_known();
        match (&expr.kind, cursor.expected.field_type()) {
            _ if self.typed_only && is_untyped => {}
            (ExprKind::List(items), ty)
                if is_untyped || matches!(ty, Some(FieldType::Array(_))) =>
            {
                for (index, item) in items.iter().enumerate() {
                    let name = item.children().next().unwrap_or(item).node.span;
                    self.check_part(
                        item,
                        Step::Index(index),
                        Cursor { name, enforces_enum: false, ..cursor },
                    );
                }
            }
            (ExprKind::Map(entries), None | Some(FieldType::Map(_))) => {
                self.check_map(expr, entries, cursor)
            }
            (ExprKind::Text(_), ty) if is_untyped || ty == Some(&FieldType::String) => {
                self.inference.check_paths_in_text(expr)
            }
            (ExprKind::Literal(_), ty) if is_untyped || ty == Some(&FieldType::String) => {}
            _ => self.check_leaf(expr, cursor),
        }
    }

    fn check_map(
        &mut self,
        map: &'a Expr<'a>,
        entries: &'a [(Expr<'a>, Expr<'a>)],
        mut cursor: Cursor<'a>,
    ) {
        // The host does not check a map that has a computed key.
        if !entries.iter().all(|(key, _)| matches!(key.kind, ExprKind::Literal(_))) {
            cursor.expected = Expected::Anything;
        }
        if let Expected::Record(record) = cursor.expected {
            self.report_field_errors(
                TypeErrors::in_field_names(map.node, record, cursor.outer),
                map,
                cursor,
            );
            cursor.outer = Some(record);
        } else {
            cursor.enforces_enum = false;
        }
        for (key, item) in entries {
            let name = key.literal_text().or_else(|| Some(&key.node.scalar()?.text));
            let step = Step::Field(name.cloned().unwrap_or_default());
            self.check_part(item, step, Cursor { name: key.node.span, ..cursor });
        }
    }

    /// Checks an item or a field. `cursor` is still that of the enclosing list or map.
    fn check_part(&mut self, expr: &'a Expr<'a>, step: Step, cursor: Cursor<'a>) {
        let expected = cursor.expected.at(&step, &self.evaluation.program.schema);
        self.path.push(step);
        self.check(expr, Cursor { expected, ..cursor });
        self.path.pop();
    }

    /// Infers the type of a whole expression, and compares it with the expected type.
    fn check_leaf(&mut self, expr: &'a Expr<'a>, cursor: Cursor<'a>) {
        let (program, inferred) = (self.evaluation.program, self.inference.type_of(expr));
        // Other rules report `properties` that are not a map.
        let is_a_map =
            matches!(inferred.kind, StaticTypeKind::Object(..) | StaticTypeKind::Record(_));
        let mut errors = if self.path.is_empty() && !is_a_map {
            TypeErrors::default()
        } else {
            self.assignability.check(&inferred, cursor.expected)
        };
        let is_unsure = matches!(
            cursor.expected,
            Expected::Unknown | Expected::Type(Typed { ty: FieldType::PerMajor(_), .. })
        );
        match errors.wrong_type.take() {
            _ if cursor.reaction != PulumiReaction::Fails => self.check_choice(expr, cursor),
            Some(reason) => {
                let input = self.current_input(cursor);
                let reason =
                    format!("Pulumi's type check refuses {}: {reason}", program.describe(&input));
                let failure =
                    Failure::new(FailureCause::Expression, program.place(expr.node.span), reason);
                let origin = self.evaluation.input_value(&input).and_then(DeliveredValue::origin);
                self.inference.failures.push(Failure { input: Some(input), origin, ..failure });
            }
            None if is_unsure && inferred.is_mixed => {
                let input = self.current_input(cursor);
                self.ambiguities.push(Ambiguity { input, types: inferred.fingerprint });
            }
            None => self.check_choice(expr, cursor),
        }
        self.report_field_errors(errors, expr, cursor);
    }

    /// Reports a literal that is not one of an enum's values. The host itself ignores this for an
    /// integer enum, and for a number in a string enum.
    fn check_choice(&mut self, expr: &'a Expr<'a>, cursor: Cursor<'a>) {
        let Expected::Type(Typed { ty: FieldType::Enum(choices), schema_source }) = cursor.expected
        else {
            return;
        };
        let (value, is_of_its_type) = match &expr.kind {
            ExprKind::Literal(Value::String(text)) => {
                (text.to_string(), choices.base == FieldType::String)
            }
            ExprKind::Literal(Value::Number(_)) if choices.base == FieldType::String => {
                (expr.node.text().unwrap_or_default().to_owned(), false)
            }
            ExprKind::Literal(Value::Number(number)) => {
                (number.to_string(), choices.base == FieldType::Number)
            }
            _ => return,
        };
        if schema_source.is_complete && !choices.allows(&value) {
            let reaction = if cursor.enforces_enum && is_of_its_type {
                cursor.reaction
            } else {
                PulumiReaction::Ignores
            };
            let kind = MismatchKind::InvalidChoice { node: expr.node, choices, schema_source };
            self.report(kind, expr.node.span, Cursor { reaction, ..cursor });
        }
    }

    /// Reports unknown and missing fields. Missing fields count only in a resource's properties,
    /// not in a function's arguments or in `get.state`.
    fn report_field_errors(&mut self, errors: TypeErrors<'a>, expr: &Expr<'_>, cursor: Cursor<'a>) {
        for unknown in errors.unknown.into_values() {
            let span = unknown.key.span;
            self.report(MismatchKind::UnknownProperty(unknown), span, cursor);
        }
        let input_group = &self.evaluation.program.input_groups[cursor.input_group];
        for MissingFields { map, names, record } in
            errors.missing.into_values().filter(|_| input_group.is_properties())
        {
            let first_key = map.entries().next().filter(|_| map.span != expr.node.span);
            let span = first_key.map_or(cursor.name, |(_, entry)| entry.key.span);
            self.report(MismatchKind::MissingFields { names, record }, span, cursor);
        }
    }

    fn report(&mut self, kind: MismatchKind<'a>, span: Span, cursor: Cursor<'a>) {
        let (file, input) =
            (self.evaluation.program.project.program, Some(self.current_input(cursor)));
        self.inference.mismatches.push(Mismatch {
            kind,
            file,
            span,
            reaction: cursor.reaction,
            input,
            is_in_text: false,
        });
    }

    fn current_input(&self, cursor: Cursor<'a>) -> Input {
        Input { input_group: cursor.input_group, path: self.path.clone() }
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::eval::Evaluation;

    #[test]
    fn a_path_must_fit_every_item_of_a_list() {
        let body = "variables: {v: [{a: 1}, {b: 2}]}\noutputs: {it: '${v[0].a}'}";
        let outcome = Evaluation::sample(body, "", Release::CURRENT).outcome();
        assert!(
            outcome.ends_with("for another item of the list, the map has no field `a`"),
            "{outcome}"
        );
    }

    #[test]
    fn several_types_at_a_property_with_no_schema_are_ambiguous_unless_a_string_is_sent() {
        for (choices, ambiguities) in [("[1, a]", 1), ("[a, 1]", 0), ("[1, 2]", 0)] {
            let body = format!(
                "resources: {{it: {{type: 'a:B', properties: {{a: {{fn::select: [0, {choices}]}}}}}}}}"
            );
            assert_eq!(
                Evaluation::sample(&body, "", Release::CURRENT).ambiguities.len(),
                ambiguities,
                "{choices}"
            );
        }
    }

    #[test]
    fn checking_in_parallel_reports_each_error_once_and_in_order() {
        let errors = |fillers: usize| {
            let fillers: String =
                (0..fillers).map(|number| format!("  r{number}: {{type: 'a:B'}}\n")).collect();
            let body = format!(
                "variables: {{list: [a], lost: '${{pet.nmae}}'}}
resources:
  pet: {{type: 'random:RandomPet', properties: {{prefx: a}}}}
  early: {{type: 'a:B', properties: {{x: '${{list}}', y: '${{lost}}'}}}}
{fillers}  late: {{type: 'random:RandomPet', properties: {{length: '${{list}}', sep: a}}}}"
            );
            let evaluation = Evaluation::sample(&body, "", Release::CURRENT);
            let text = &evaluation.program.project.program.source.text;
            let spans = evaluation.mismatches.iter().map(|mismatch| mismatch.span);
            let spans = spans.chain(evaluation.failures.iter().map(|failure| failure.place.span));
            Vec::from_iter(spans.map(|span| span.slice(text)))
        };
        assert_eq!(errors(0), ["prefx", "${pet.nmae}", "sep", "'${list}'"]);
        assert_eq!(errors(3000), errors(0));
    }
}
