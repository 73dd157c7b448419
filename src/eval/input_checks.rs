//! The host's checks on the evaluated value of a resource option, an id or `properties`. For
//! example, `protect` must be a boolean, and `dependsOn` must be a list of resources.

use super::{Content, DeliveredValue, Evaluation, Failure, FailureCause, Marks, OriginId};
use crate::config::{Primitive, Shape, Type};
use crate::grammar::FieldContent;
use crate::program::{
    ExprKind, Input, InputGroup, InputGroupId, InputGroupPart, Item, Owner, Slot,
    StructureErrorKind, Target,
};
use crate::text::{Help, best_guess, shorten};

/// Why the host rejects the value of an input group.
struct InputError {
    kind: StructureErrorKind,
    /// The words that follow the input's name in the message, such as "must not be a secret".
    reason: String,
    help: Help,
    origin: Option<OriginId>,
}

impl InputError {
    fn new(
        kind: StructureErrorKind,
        value: &DeliveredValue,
        reason: impl Into<String>,
        help: impl Into<Help>,
    ) -> Self {
        Self { kind, reason: reason.into(), help: help.into(), origin: value.origin() }
    }
}

impl Evaluation<'_> {
    /// Returns the failure if the host rejects `value` for this input group.
    pub(super) fn check_input_group(
        &self,
        id: InputGroupId,
        value: &DeliveredValue,
    ) -> Option<Failure> {
        let input_group = &self.program.input_groups[id];
        let InputError { kind, reason, help, origin } =
            match (&input_group.part, input_group.option_content()) {
                _ if value.contains_mark(Marks::FAILED) => None,
                (InputGroupPart::Option(name), _)
                    if value.contains_mark(Marks::DEFERRED) && refuses_outputs(name) =>
                {
                    Some(self.deferred_value_error(value))
                }
                (InputGroupPart::Value, _) if matches!(input_group.owner, Owner::Resource(_)) => {
                    self.check_properties(input_group, value)
                }
                (
                    InputGroupPart::Id | InputGroupPart::Label(Slot::Literal | Slot::Expression),
                    _,
                ) => check_scalar(value, Primitive::String),
                (_, Some(FieldContent::Resource | FieldContent::Provider)) => {
                    self.check_resource(input_group, value)
                }
                (_, Some(FieldContent::Resources | FieldContent::Providers)) => {
                    self.check_resource_list(input_group, value)
                }
                (_, Some(FieldContent::Text | FieldContent::Version)) => {
                    check_scalar(value, Primitive::String)
                }
                (_, Some(FieldContent::Boolean | FieldContent::ComputedBoolean)) => {
                    check_scalar(value, Primitive::Boolean)
                }
                (
                    _,
                    Some(
                        FieldContent::TextList
                        | FieldContent::ComputedTextMap
                        | FieldContent::Record(_),
                    ),
                ) => value.parts().find_map(|part| check_scalar(part, Primitive::String)),
                _ => None,
            }?;
        let reference = origin.and_then(|origin| self.reference_at(origin));
        let place = self
            .program
            .place(reference.map_or(input_group.expr.node.span, |reference| reference.span));
        let failure = Failure::new(
            FailureCause::StructureError(kind),
            place,
            format!("{} {reason}", input_group.describe(&[])),
        )
        .with_help(help);
        let key = reference
            .filter(|reference| reference.candidates.item().is_none())
            .and_then(|reference| reference.candidates.key().cloned());
        Some(Failure {
            origin,
            key,
            input: Some(Input { input_group: id, path: Vec::new() }),
            ..failure
        })
    }

    fn deferred_value_error(&self, value: &DeliveredValue) -> InputError {
        let deferred = value.parts().find(|part| part.has_mark(Marks::DEFERRED)).unwrap_or(value);
        let (reason, help) = if self.program.project.shape == Shape::Component {
            (
                "cannot come from a component's input or a resource's output",
                "write the value here, or set the option where the component is used",
            )
        } else {
            ("cannot come from a resource's output", "write the value here, or read a config key")
        };
        InputError::new(StructureErrorKind::MalformedField, deferred, reason, help)
    }

    /// Checks `properties: ${reference}`, which must evaluate to a map. Other forms are covered by
    /// `Program::structure_errors`.
    fn check_properties(
        &self,
        input_group: &InputGroup<'_>,
        value: &DeliveredValue,
    ) -> Option<InputError> {
        if !matches!(input_group.expr.kind, ExprKind::Reference(_))
            || value.has_mark(Marks::UNKNOWN | Marks::OVERRIDABLE)
        {
            return None;
        }
        let help = "write the properties here, or make the referenced value a map";
        match value.content() {
            _ if self.config.release.has_early_host => Some(InputError::new(
                StructureErrorKind::MalformedField,
                value,
                "must have its `properties` written as a map",
                help,
            )),
            Content::Map(_) => None,
            _ => Some(InputError::new(
                StructureErrorKind::DroppedResource,
                value,
                format!("is left out by Pulumi, since its `properties` are {}", value.describe()),
                help,
            )),
        }
    }

    fn check_resource_list(
        &self,
        input_group: &InputGroup<'_>,
        value: &DeliveredValue,
    ) -> Option<InputError> {
        match value.content() {
            Content::List(items) => {
                items.iter().find_map(|item| self.check_resource(input_group, item))
            }
            Content::Unknown(_) => self.check_resource(input_group, value),
            _ => Some(InputError::new(
                StructureErrorKind::NotAResource,
                value,
                format!("must be a list of resources, not {}", value.describe()),
                "write it as `[\"${NAME}\"]`",
            )),
        }
    }

    /// Finds a resource that `name` may be a typo of. A search reads every resource name, so it is
    /// done only for the first few failures.
    fn similar_resource_name(&self, name: &str) -> Option<&str> {
        const MAX_SEARCHES: usize = 20;
        if self.failures.len() >= MAX_SEARCHES {
            return None;
        }
        let names = self.program.resources.iter().filter_map(|resource| resource.name.text());
        best_guess(name, names.map(|name| (name, name)))
    }

    /// Checks that `value` is a resource, and a provider if the option requires one.
    fn check_resource(
        &self,
        input_group: &InputGroup<'_>,
        value: &DeliveredValue,
    ) -> Option<InputError> {
        let reference = value.origin().and_then(|origin| self.reference_at(origin));
        let error = |actual: String, name: &str| {
            let help = match self.similar_resource_name(name) {
                Some(near) => Help::did_you_mean(&format!("${{{near}}}")),
                None => "name a resource of this program, as `${NAME}`".into(),
            };
            Some(InputError::new(
                StructureErrorKind::NotAResource,
                value,
                format!("takes a resource, not {actual}"),
                help,
            ))
        };
        match (value.content(), reference.filter(|reference| !reference.is_placeholder())) {
            (Content::Resource(id), _) => {
                let needs_provider = matches!(
                    input_group.option_content(),
                    Some(FieldContent::Provider | FieldContent::Providers)
                );
                let other = self.program.resources[*id].token.filter(|token| {
                    needs_provider && !token.is_provider() && !token.text.contains('$')
                })?;
                Some(InputError::new(
                    StructureErrorKind::NotAResource,
                    value,
                    format!("takes a provider, not a `{}`", shorten(other.text)),
                    "name a resource of the type `pulumi:providers:NAME`",
                ))
            }
            (_, Some(reference))
                if matches!(
                    self.config.resolve_reference(self.program, reference),
                    Some(Target::Key(_))
                ) =>
            {
                error(
                    format!(
                        "a config key, and no resource is named `{}`",
                        shorten(&reference.name)
                    ),
                    &reference.name,
                )
            }
            (_, Some(reference))
                if matches!(reference.candidates.item(), Some(Item::Resource(_))) =>
            {
                error(format!("an output of `{}`", shorten(&reference.name)), &reference.name)
            }
            // A function's result may be a resource.
            (Content::Unknown(None), _) => None,
            _ => error(
                value.describe(),
                value.text().filter(|_| !value.is_never_shown()).unwrap_or_default(),
            ),
        }
    }
}

/// True for an option whose value the host needs before it registers the resource.
fn refuses_outputs(option: &str) -> bool {
    ["protect", "customTimeouts", "envVarMappings"].iter().any(|it| it.eq_ignore_ascii_case(option))
}

/// Checks that `value` has the expected type. A boolean must also not be secret.
fn check_scalar(value: &DeliveredValue, expected: Primitive) -> Option<InputError> {
    let error = |reason: String| {
        Some(InputError::new(
            StructureErrorKind::MalformedField,
            value,
            reason,
            "correct it, or the value that it reads",
        ))
    };
    let may_differ =
        matches!(value.content(), Content::Unknown(None)) || value.has_mark(Marks::OVERRIDABLE);
    if value.has_mark(Marks::SECRET) && expected == Primitive::Boolean {
        error("must not be a secret".to_owned())
    } else if !may_differ && value.primitive() != Some(expected) {
        error(format!("must be {}, not {}", Type::from(expected).with_article(), value.describe()))
    } else {
        None
    }
}
