//! What the host refuses as the value of an option, an id or `properties`.

use super::{Cause, Content, Deliveries, Delivery, Marks, Origin, OriginId, Stop};
use crate::config::{Primitive, Type};
use crate::grammar::Holds;
use crate::program::{
    ExprKind, Input, Item, Owner, Receiver, ReceiverId, ReceiverPart, Reference, SlipKind, Slot,
    Target,
};
use crate::text::{Help, nearest, shorten};

/// Why a value will not do.
struct Misfit {
    kind: SlipKind,
    /// Completes a sentence about the input.
    why: String,
    mend: Help,
    origin: Option<OriginId>,
}

impl Misfit {
    fn new(
        kind: SlipKind,
        value: &Delivery,
        why: impl Into<String>,
        mend: impl Into<Help>,
    ) -> Self {
        Self { kind, why: why.into(), mend: mend.into(), origin: value.origin() }
    }
}

impl Deliveries<'_> {
    pub(super) fn refusal(&self, id: ReceiverId, value: &Delivery) -> Option<Stop> {
        let receiver = &self.program.receivers[id];
        let Misfit { kind, why, mend, origin } = match (&receiver.part, receiver.holds()) {
            _ if value.holds(Marks::FAILED) => None,
            (ReceiverPart::Value, _) if matches!(receiver.owner, Owner::Resource(_)) => {
                self.as_properties(receiver, value)
            }
            (ReceiverPart::Id | ReceiverPart::Label(Slot::Literal | Slot::Expression), _) => {
                as_scalar(value, Primitive::String)
            }
            (_, Some(Holds::Resource | Holds::Provider)) => self.as_resource(receiver, value),
            (_, Some(Holds::Resources | Holds::Providers)) => self.as_resources(receiver, value),
            (_, Some(Holds::Text | Holds::Version)) => as_scalar(value, Primitive::String),
            (_, Some(Holds::Boolean | Holds::ComputedBoolean)) => {
                as_scalar(value, Primitive::Boolean)
            }
            (_, Some(Holds::Texts | Holds::ComputedTextMap | Holds::Record(_))) => {
                value.parts().find_map(|part| as_scalar(part, Primitive::String))
            }
            _ => None,
        }?;
        let reference = origin.and_then(|origin| self.reference_at(origin));
        let place = self
            .program
            .place(reference.map_or(receiver.expr.node.span, |reference| reference.span));
        let stop = Stop::new(Cause::Slip(kind), place, format!("{} {why}", receiver.describe(&[])))
            .mend(mend);
        let key = reference
            .filter(|reference| reference.candidates.item().is_none())
            .and_then(|reference| reference.candidates.key().cloned());
        Some(Stop { origin, key, input: Some(Input { receiver: id, path: Vec::new() }), ..stop })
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
    fn as_properties(&self, receiver: &Receiver<'_>, value: &Delivery) -> Option<Misfit> {
        if !matches!(receiver.expr.kind, ExprKind::Reference(_))
            || value.is(Marks::UNKNOWN | Marks::TENTATIVE)
        {
            return None;
        }
        let mend = "write the properties out, or give the value a map";
        match value.content() {
            _ if self.config.release.has_early_host => Some(Misfit::new(
                SlipKind::MalformedField,
                value,
                "must have its `properties` written as a map",
                mend,
            )),
            Content::Map(_) => None,
            _ => Some(Misfit::new(
                SlipKind::DroppedResource,
                value,
                format!("is left out by Pulumi, since its `properties` are {}", value.describe()),
                mend,
            )),
        }
    }

    fn as_resources(&self, receiver: &Receiver<'_>, value: &Delivery) -> Option<Misfit> {
        match value.content() {
            Content::List(items) => items.iter().find_map(|item| self.as_resource(receiver, item)),
            Content::Unknown(_) => self.as_resource(receiver, value),
            _ => Some(Misfit::new(
                SlipKind::NotAResource,
                value,
                format!("must be a list of resources, not {}", value.describe()),
                "write it as `[\"${NAME}\"]`",
            )),
        }
    }

    /// Each search reads every name, so only the first few stops get one.
    fn near_resource(&self, name: &str) -> Option<&str> {
        const MOST_SEARCHES: usize = 20;
        if self.stops.len() >= MOST_SEARCHES {
            return None;
        }
        let names = self.program.resources.iter().filter_map(|resource| resource.name.text());
        nearest(name, names.map(|name| (name, name)))
    }

    fn as_resource(&self, receiver: &Receiver<'_>, value: &Delivery) -> Option<Misfit> {
        let reference = value.origin().and_then(|origin| self.reference_at(origin));
        let misfit = |what: String, name: &str| {
            let mend = match self.near_resource(name) {
                Some(near) => Help::did_you_mean(&format!("${{{near}}}")),
                None => "name a resource of this program, as `${NAME}`".into(),
            };
            Some(Misfit::new(
                SlipKind::NotAResource,
                value,
                format!("takes a resource, not {what}"),
                mend,
            ))
        };
        match (value.content(), reference.filter(|reference| !reference.is_placeholder())) {
            (Content::Resource(id), _) => {
                let needs_provider =
                    matches!(receiver.holds(), Some(Holds::Provider | Holds::Providers));
                let other = self.program.resources[*id].token.filter(|token| {
                    needs_provider && !token.is_a_provider() && !token.text.contains('$')
                })?;
                Some(Misfit::new(
                    SlipKind::NotAResource,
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

fn as_scalar(value: &Delivery, needed: Primitive) -> Option<Misfit> {
    let misfit = |why: String| {
        Some(Misfit::new(
            SlipKind::MalformedField,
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
