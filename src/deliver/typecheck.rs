//! The host's type check, which runs before anything is deployed.
//!
//! It looks at expressions and not at values. So for an item of a list, or a choice of
//! `fn::select`, it asks that every other item would fit too.

use super::checked::{Checked, CheckedForm};
use super::{
    Cause, Content, Deliveries, Delivery, Fingerprint, Marks, PULUMI_FIELDS, Stop, Target,
};
use crate::config::{Block, Primitive, Step, Type};
use crate::ids::IdList;
use crate::program::{
    Expr, ExprKind, Gives, Input, Item, Owner, Parameter, ReceiverId, Reference, Variables,
};
use crate::schema::{Authority, InputType, TypedRecord};
use crate::text::{Span, Table, Text, shorten};
use crate::yaml::Value;
use foldhash::HashMap;
use std::sync::Arc;

/// A property with no known schema, at which the check sees several types. Whether Pulumi
/// accepts them we cannot tell, so an edit must not change them.
#[derive(Clone, Debug)]
pub(crate) struct Ambiguity {
    pub input: Input,
    pub types: Fingerprint,
}

struct Checker<'d, 'a> {
    deliveries: &'d Deliveries<'a>,
    /// Whether only the places with a known type are worth a look.
    needs_types: bool,
    variables: IdList<Variables, Option<Checked>>,
    /// Why a type does not fit a shape, or `None` when it does.
    misfits: HashMap<(Fingerprint, &'a InputType, Authority), Option<String>>,
    path: Vec<Step>,
    stops: Vec<Stop>,
    ambiguities: Vec<Ambiguity>,
}

pub(super) fn run(deliveries: &mut Deliveries<'_>, order: &[Item]) {
    let program = deliveries.program;
    // Where no type is known, the check can fault only a path, or see several types behind a function.
    let needs_types = program.functions.is_empty()
        && program.references.iter().all(|reference| reference.path.is_empty());
    if needs_types && program.tokens.iter().all(|token| program.schema.inputs(token).is_none()) {
        return;
    }
    let (misfits, path, stops, ambiguities) = Default::default();
    let variables = program.variables.map(|_| None);
    let mut checker =
        Checker { deliveries, needs_types, variables, misfits, path, stops, ambiguities };
    for item in order {
        match *item {
            Item::Variable(id) => {
                checker.variables[id] = Some(checker.type_of(&program.variables[id].value))
            }
            Item::Resource(id) => {
                program.resources[id].receivers.iter().for_each(|id| checker.receiver(id))
            }
        }
    }
    for (id, receiver) in program.receivers.with_ids() {
        if !matches!(receiver.owner, Owner::Resource(_)) {
            checker.receiver(id);
        }
    }
    let Checker { mut stops, ambiguities, .. } = checker;
    // Evaluation has found most faults of a path too.
    let known: foldhash::HashSet<Span> =
        deliveries.stops.iter().map(|stop| stop.place.span).collect();
    stops.retain(|stop| !known.contains(&stop.place.span));
    deliveries.stops.extend(stops);
    deliveries.ambiguities = ambiguities;
}

/// What the schema says of a place.
#[derive(Clone, Copy)]
enum Expected<'a> {
    /// No provider's schema applies, or the host does not check it.
    Anything,
    /// The host checks it against a type that we do not know.
    Unknown,
    Fields(TypedRecord<'a>),
    InputType(&'a InputType, Authority),
}

impl Expected<'_> {
    /// Whether we know of a type that does not fit here.
    fn may_refuse(self) -> bool {
        match self {
            Self::Anything | Self::Unknown => false,
            Self::InputType(InputType::String, authority) => !authority.omits_structures(),
            Self::Fields(_) | Self::InputType(..) => true,
        }
    }
}

impl<'a> Checker<'_, 'a> {
    fn receiver(&mut self, id: ReceiverId) {
        let program = self.deliveries.program;
        if self.deliveries.of(id).is_none() {
            return;
        }
        let receiver = &program.receivers[id];
        let expected = match receiver.owner {
            Owner::Resource(_) if receiver.goes_to_provider() => {
                program.fields(receiver).map_or(Expected::Unknown, Expected::Fields)
            }
            _ => Expected::Anything,
        };
        self.check(id, &receiver.expr, expected);
    }

    /// Goes down what is written, so that a fault is reported at its own place.
    fn check(&mut self, id: ReceiverId, expr: &Expr<'a>, expected: Expected<'a>) {
        let is_typed = matches!(expected, Expected::InputType(..) | Expected::Fields(_));
        match &expr.kind {
            _ if self.needs_types && !expected.may_refuse() => {}
            ExprKind::List(items)
                if !is_typed || matches!(expected, Expected::InputType(InputType::Array(_), _)) =>
            {
                for (index, item) in items.iter().enumerate() {
                    self.check_part(id, item, expected, Step::Index(index));
                }
            }
            ExprKind::Map(entries)
                if !is_typed
                    || matches!(
                        expected,
                        Expected::Fields(_)
                            | Expected::InputType(InputType::Map(_) | InputType::Ref(_), _)
                    ) =>
            {
                // The check gives up on a map with a computed key.
                let is_checked =
                    entries.iter().all(|(key, _)| matches!(key.kind, ExprKind::Literal(_)));
                let expected = if is_checked { expected } else { Expected::Anything };
                for (key, item) in entries {
                    let name = key.literal_text().or_else(|| Some(&key.node.scalar()?.text));
                    let step = Step::Field(name.cloned().unwrap_or_default());
                    self.check_part(id, item, expected, step);
                }
            }
            ExprKind::Literal(_) | ExprKind::Text(_)
                if !is_typed || matches!(expected, Expected::InputType(InputType::String, _)) => {}
            _ => self.check_leaf(id, expr, expected),
        }
    }

    fn check_part(&mut self, id: ReceiverId, expr: &Expr<'a>, whole: Expected<'a>, step: Step) {
        let expected = self.expected_at(whole, &step);
        self.path.push(step);
        self.check(id, expr, expected);
        self.path.pop();
    }

    fn expected_at(&self, expected: Expected<'a>, step: &Step) -> Expected<'a> {
        let field = match (expected, step) {
            (Expected::Anything, _) => return expected,
            (Expected::InputType(InputType::Array(item) | InputType::Map(item), authority), _) => {
                Some((&**item, authority))
            }
            (Expected::Fields(record), Step::Field(name)) => record.field(name),
            (Expected::InputType(InputType::Ref(token), authority), Step::Field(name)) => self
                .deliveries
                .program
                .schema
                .object(token, authority)
                .and_then(|record| record.field(name)),
            _ => None,
        };
        match field {
            None | Some((InputType::Unknown, _)) => Expected::Unknown,
            Some((shape, authority)) => Expected::InputType(shape, authority),
        }
    }

    fn check_leaf(&mut self, id: ReceiverId, expr: &Expr<'a>, expected: Expected<'a>) {
        let checked = self.type_of(expr);
        let is_ambiguous = matches!(expected, Expected::Unknown) && checked.is_mixed;
        let misfit = self.misfit(&checked, expected);
        if !is_ambiguous && misfit.is_none() {
            return;
        }
        let (program, input) =
            (self.deliveries.program, Input { receiver: id, path: self.path.clone() });
        let sent = self.deliveries.at(&input);
        if let Some(why) = misfit {
            let reason = format!("Pulumi's type check refuses {}: {why}", program.describe(&input));
            let stop = Stop::new(Cause::Expression, program.place(expr.node.span), reason);
            self.stops.push(Stop {
                input: Some(input),
                origin: sent.and_then(Delivery::origin),
                ..stop
            });
        } else if sent.and_then(Delivery::primitive) != Some(Primitive::String) {
            // A place that takes a string takes any scalar.
            self.ambiguities.push(Ambiguity { input, types: checked.fingerprint });
        }
    }

    fn misfit(&mut self, checked: &Checked, expected: Expected<'a>) -> Option<String> {
        let (shape, authority) = match expected {
            Expected::InputType(shape, authority) if expected.may_refuse() => (shape, authority),
            Expected::Fields(_) => return self.misfit_in_fields(checked, expected),
            _ => return None,
        };
        if let Some(known) = self.misfits.get(&(checked.fingerprint, shape, authority)) {
            return known.clone();
        }
        let misfit = match (&checked.form, shape) {
            (CheckedForm::Either(types), _) => {
                let misfit = types.iter().find_map(|checked| self.misfit(checked, expected));
                misfit.map(|why| format!("{why}, which it sees among the items of the list"))
            }
            (CheckedForm::Any, _)
            | (CheckedForm::Scalar(_), InputType::String)
            | (CheckedForm::Scalar(Primitive::Number), InputType::Number | InputType::Integer)
            | (CheckedForm::Scalar(Primitive::Boolean), InputType::Boolean)
            | (CheckedForm::ConfigObject, InputType::Map(_) | InputType::Ref(_)) => None,
            (CheckedForm::List(item), InputType::Array(_)) => {
                self.misfit(item, self.expected_at(expected, &Step::Index(0)))
            }
            (CheckedForm::Object(_), InputType::Map(_) | InputType::Ref(_)) => {
                self.misfit_in_fields(checked, expected)
            }
            _ => shape.ty().map(|ty| {
                format!("{} {}, not {}", authority.takes(), ty.with_article(), checked.describe())
            }),
        };
        self.misfits.insert((checked.fingerprint, shape, authority), misfit.clone());
        misfit
    }

    fn misfit_in_fields(&mut self, checked: &Checked, expected: Expected<'a>) -> Option<String> {
        let CheckedForm::Object(fields) = &checked.form else { return None };
        fields.iter().find_map(|(name, field)| {
            let why = self.misfit(field, self.expected_at(expected, &Step::Field(name.clone())))?;
            Some(format!("at `{}` {why}", shorten(name)))
        })
    }

    fn type_of(&mut self, expr: &Expr<'_>) -> Checked {
        match &expr.kind {
            ExprKind::Literal(value) => Checked::scalar(Primitive::of(value)),
            ExprKind::Text(_) => Checked::scalar(Some(Primitive::String)),
            ExprKind::Invoke(_) => Checked::any(),
            ExprKind::Reference(id) => {
                self.type_of_reference(&self.deliveries.program.references[*id])
            }
            ExprKind::List(items) => {
                let items: Vec<Checked> = items.iter().map(|expr| self.type_of(expr)).collect();
                Checked::list(Checked::either(items))
            }
            ExprKind::Map(entries) => {
                let fields = entries.iter().map(|(key, value)| {
                    let checked = self.type_of(value);
                    let ExprKind::Literal(Value::String(name)) = &key.kind else {
                        return None;
                    };
                    Some((name.clone(), checked))
                });
                let fields: Option<Table<(Text, Checked)>> = fields.collect();
                fields.map_or_else(Checked::any, |table| {
                    Checked::new(CheckedForm::Object(Arc::new(table)))
                })
            }
            ExprKind::Call(function, arguments) => {
                let last = arguments.iter().map(|expr| self.type_of(expr)).reduce(|_, next| next);
                let string = Checked::scalar(Some(Primitive::String));
                if !function.is_in(self.deliveries.config.release) {
                    return Checked::new(CheckedForm::ConfigObject);
                }
                match (function.signature().gives, last.unwrap_or_else(Checked::any)) {
                    (Gives::Text, _) => string,
                    (Gives::Texts, _) => Checked::list(string),
                    (Gives::Argument, argument) => argument,
                    (Gives::Item, Checked { form: CheckedForm::List(item), .. }) => {
                        Checked::clone(&item)
                    }
                    (Gives::Item | Gives::Asset | Gives::Unchecked, _) => Checked::any(),
                }
            }
        }
    }

    fn type_of_reference(&mut self, reference: &Reference<'_>) -> Checked {
        if reference.is_placeholder() {
            return Checked::any();
        }
        let mut checked = self.type_of_root(reference);
        for (step, number) in reference.path.iter().zip(1..) {
            checked =
                checked.step(step, reference.bracketed.contains(&number)).unwrap_or_else(|why| {
                    let reason = format!(
                        "Pulumi's type check refuses `{}`: {why}",
                        shorten(reference.text())
                    );
                    let place = self.deliveries.program.place(reference.span);
                    self.stops.push(Stop::new(Cause::Expression, place, reason));
                    Checked::any()
                });
        }
        checked
    }

    fn type_of_root(&self, reference: &Reference<'_>) -> Checked {
        let Deliveries { program, config, .. } = self.deliveries;
        let parameter = reference.parameter.map(|id| &program.parameters[id]);
        let declared = |parameter: &Parameter<'_>| {
            let of_default = parameter.default.as_ref().and_then(|expr| match &expr.kind {
                ExprKind::Literal(value) => Primitive::of(value),
                _ => None,
            });
            Checked::scalar(of_default.or(parameter.declaration.ty().and_then(Type::primitive)))
        };
        let is_still_checked =
            |block| block == Block::Configuration && config.release.has_early_host;
        match (config.target(program, reference), parameter) {
            (Target::Parameter(_), Some(parameter)) => declared(parameter),
            (Target::Key(_), Some(parameter)) if is_still_checked(parameter.declaration.block) => {
                declared(parameter)
            }
            (Target::Key(key), _) if key.short(config.project.name) == reference.name => {
                let value = config.stored(key);
                match value.content() {
                    _ if value.holds(Marks::SECRET | Marks::TENTATIVE) => Checked::any(),
                    Content::Map(_) if config.release.has_object_type => {
                        Checked::new(CheckedForm::ConfigObject)
                    }
                    _ => Checked::scalar(value.primitive()),
                }
            }
            (Target::Pulumi, _) => {
                let fields = PULUMI_FIELDS
                    .map(|name| (name.into(), Checked::scalar(Some(Primitive::String))));
                Checked::new(CheckedForm::Object(Arc::new(fields.into_iter().collect())))
            }
            (Target::Item(Item::Variable(id)), _) => {
                self.variables[id].clone().unwrap_or_else(Checked::any)
            }
            _ => Checked::any(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::deliver::Deliveries;

    #[test]
    fn a_path_must_fit_every_item_of_a_list() {
        let body = "variables: {v: [{a: 1}, {b: 2}]}\noutputs: {it: '${v[0].a}'}";
        let outcome = Deliveries::sample(body, "", Release::CURRENT).outcome();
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
                Deliveries::sample(&body, "", Release::CURRENT).ambiguities.len(),
                ambiguities,
                "{choices}"
            );
        }
    }
}
