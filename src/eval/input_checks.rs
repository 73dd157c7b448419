//! What the host refuses as the value of an option, an id or `properties`.

use super::{Content, DeliveredValue, Evaluation, Failure, FailureCause, Marks, Origin, OriginId};
use crate::config::{Primitive, Type};
use crate::grammar::FieldContent;
use crate::program::{
    ExprKind, Input, InputGroup, InputGroupId, InputGroupPart, Item, Owner, Reference, Slot,
    StructureErrorKind, Target,
};
use crate::text::{Help, nearest, shorten};

/// Why a value will not do.
struct Misfit {
    kind: StructureErrorKind,
    /// Completes a sentence about the input.
    why: String,
    help: Help,
    origin: Option<OriginId>,
}

impl Misfit {
    fn new(
        kind: StructureErrorKind,
        value: &DeliveredValue,
        why: impl Into<String>,
        help: impl Into<Help>,
    ) -> Self {
        Self { kind, why: why.into(), help: help.into(), origin: value.origin() }
    }
}

impl Evaluation<'_> {
    pub(super) fn refusal(&self, id: InputGroupId, value: &DeliveredValue) -> Option<Failure> {
        let input_group = &self.program.input_groups[id];
        let Misfit { kind, why, help, origin } = match (&input_group.part, input_group.holds()) {
            _ if value.holds(Marks::FAILED) => None,
            (InputGroupPart::Value, _) if matches!(input_group.owner, Owner::Resource(_)) => {
                self.as_properties(input_group, value)
            }
            (InputGroupPart::Id | InputGroupPart::Label(Slot::Literal | Slot::Expression), _) => {
                as_scalar(value, Primitive::String)
            }
            (_, Some(FieldContent::Resource | FieldContent::Provider)) => {
                self.as_resource(input_group, value)
            }
            (_, Some(FieldContent::Resources | FieldContent::Providers)) => {
                self.as_resources(input_group, value)
            }
            (_, Some(FieldContent::Text | FieldContent::Version)) => {
                as_scalar(value, Primitive::String)
            }
            (_, Some(FieldContent::Boolean | FieldContent::ComputedBoolean)) => {
                as_scalar(value, Primitive::Boolean)
            }
            (
                _,
                Some(FieldContent::Texts | FieldContent::ComputedTextMap | FieldContent::Record(_)),
            ) => value.parts().find_map(|part| as_scalar(part, Primitive::String)),
            _ => None,
        }?;
        let reference = origin.and_then(|origin| self.reference_at(origin));
        let place = self
            .program
            .place(reference.map_or(input_group.expr.node.span, |reference| reference.span));
        let failure = Failure::new(
            FailureCause::StructureError(kind),
            place,
            format!("{} {why}", input_group.describe(&[])),
        )
        .help(help);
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

    fn reference_at(&self, origin: OriginId) -> Option<&Reference<'_>> {
        match &self.origins[origin] {
            Origin::Reference(id) | Origin::Variable { reference: id, .. } => {
                Some(&self.program.references[*id])
            }
            _ => None,
        }
    }

    /// What is written out is among the program's slips.
    fn as_properties(
        &self,
        input_group: &InputGroup<'_>,
        value: &DeliveredValue,
    ) -> Option<Misfit> {
        if !matches!(input_group.expr.kind, ExprKind::Reference(_))
            || value.is(Marks::UNKNOWN | Marks::TENTATIVE)
        {
            return None;
        }
        let help = "write the properties out, or give the value a map";
        match value.content() {
            _ if self.config.release.has_early_host => Some(Misfit::new(
                StructureErrorKind::MalformedField,
                value,
                "must have its `properties` written as a map",
                help,
            )),
            Content::Map(_) => None,
            _ => Some(Misfit::new(
                StructureErrorKind::DroppedResource,
                value,
                format!("is left out by Pulumi, since its `properties` are {}", value.describe()),
                help,
            )),
        }
    }

    fn as_resources(&self, input_group: &InputGroup<'_>, value: &DeliveredValue) -> Option<Misfit> {
        match value.content() {
            Content::List(items) => {
                items.iter().find_map(|item| self.as_resource(input_group, item))
            }
            Content::Unknown(_) => self.as_resource(input_group, value),
            _ => Some(Misfit::new(
                StructureErrorKind::NotAResource,
                value,
                format!("must be a list of resources, not {}", value.describe()),
                "write it as `[\"${NAME}\"]`",
            )),
        }
    }

    /// Each search reads every name, so only the first few stops get one.
    fn near_resource(&self, name: &str) -> Option<&str> {
        const MOST_SEARCHES: usize = 20;
        if self.failures.len() >= MOST_SEARCHES {
            return None;
        }
        let names = self.program.resources.iter().filter_map(|resource| resource.name.text());
        nearest(name, names.map(|name| (name, name)))
    }

    fn as_resource(&self, input_group: &InputGroup<'_>, value: &DeliveredValue) -> Option<Misfit> {
        let reference = value.origin().and_then(|origin| self.reference_at(origin));
        let misfit = |what: String, name: &str| {
            let help = match self.near_resource(name) {
                Some(near) => Help::did_you_mean(&format!("${{{near}}}")),
                None => "name a resource of this program, as `${NAME}`".into(),
            };
            Some(Misfit::new(
                StructureErrorKind::NotAResource,
                value,
                format!("takes a resource, not {what}"),
                help,
            ))
        };
        match (value.content(), reference.filter(|reference| !reference.is_placeholder())) {
            (Content::Resource(id), _) => {
                let needs_provider = matches!(
                    input_group.holds(),
                    Some(FieldContent::Provider | FieldContent::Providers)
                );
                let other = self.program.resources[*id].token.filter(|token| {
                    needs_provider && !token.is_a_provider() && !token.text.contains('$')
                })?;
                Some(Misfit::new(
                    StructureErrorKind::NotAResource,
                    value,
                    format!("takes a provider, not a `{}`", shorten(other.text)),
                    "name a resource of the type `pulumi:providers:NAME`",
                ))
            }
            (_, Some(reference))
                if matches!(self.config.target(self.program, reference), Some(Target::Key(_))) =>
            {
                misfit(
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
                misfit(format!("an output of `{}`", shorten(&reference.name)), &reference.name)
            }
            // A function's result may be a resource.
            (Content::Unknown(None), _) => None,
            _ => misfit(
                value.describe(),
                value
                    .text()
                    .filter(|_| !value.is(Marks::SECRET | Marks::MASKED))
                    .unwrap_or_default(),
            ),
        }
    }
}

fn as_scalar(value: &DeliveredValue, needed: Primitive) -> Option<Misfit> {
    let misfit = |why: String| {
        Some(Misfit::new(
            StructureErrorKind::MalformedField,
            value,
            why,
            "correct it, or the value that it reads",
        ))
    };
    let is_open = matches!(value.content(), Content::Unknown(None)) || value.is(Marks::TENTATIVE);
    if value.is(Marks::SECRET) && needed == Primitive::Boolean {
        misfit("must not be a secret".to_owned())
    } else if !is_open && value.primitive() != Some(needed) {
        misfit(format!("must be {}, not {}", Type::from(needed).with_article(), value.describe()))
    } else {
        None
    }
}
