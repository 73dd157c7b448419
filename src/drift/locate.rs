//! Traces an input of a deployed resource back to the program and the stack file.

use crate::config::{Address, Shape, Step, Type};
use crate::deliver::{Deliveries, Marks, deliver};
use crate::infer::{Position, Survey, Use};
use crate::program::{Expr, ExprKind, Input, Item, Program, ReceiverId, ReceiverPart, Resource};
use crate::text::Location;
use crate::yaml::MAX_DEPTH;
use foldhash::HashMap;

/// Where an input's value comes from.
pub(crate) struct Provenance {
    /// The expression in the program.
    pub place: Location,
    pub key: Option<String>,
    /// Where the stack sets that key, or else where its default stands.
    pub source: Option<Location>,
    /// Whether the key or literal is all of the input, and no part of a longer text.
    pub(super) is_whole: bool,
    /// Whether a placeholder for the key could stand at the place.
    pub(super) takes_placeholder: bool,
    pub(super) need: Option<Type>,
    /// Whether the program sends a secret there that is written in clear, on any stack.
    pub(super) is_secret: bool,
}

pub(super) struct Locator<'s, 'a> {
    program: &'a Program<'a>,
    resources: HashMap<&'a str, Vec<&'a Resource<'a>>>,
    /// By the offset of the scalar that their origin stands in.
    uses: HashMap<usize, &'s Use<'a>>,
    /// What each stack sends.
    deliveries: Vec<Deliveries<'a>>,
}

impl<'s, 'a> Locator<'s, 'a> {
    pub fn new(survey: &'s Survey<'a>) -> Self {
        let mut resources: HashMap<_, Vec<_>> = HashMap::default();
        for resource in &survey.program.resources {
            resources
                .entry(resource.urn_name().text().unwrap_or_default())
                .or_default()
                .push(resource);
        }
        let uses = survey.uses.iter().rev().map(|used| (used.origin.node.span.start, used));
        let deliveries = survey
            .stacks
            .iter()
            .map(|stack| deliver(survey.program, stack, survey.release))
            .collect();
        Self { program: survey.program, resources, uses: uses.collect(), deliveries }
    }

    /// `urn` is `urn:pulumi:STACK::PROJECT::TYPE::NAME`.
    pub fn provenance(&self, urn: &str, path: &[Step]) -> Option<Provenance> {
        let [stack, project, token, name] = urn.splitn(4, "::").collect::<Vec<_>>()[..] else {
            return None;
        };
        if project != self.program.project.name {
            return None;
        }
        let resource = self.resource(token, name)?;
        let place = self.program.place(resource.node.span);
        let provenance = Provenance {
            place,
            key: None,
            source: None,
            is_whole: false,
            takes_placeholder: false,
            need: None,
            is_secret: false,
        };
        let mut receivers = resource.receivers.iter().map(|id| (id, &self.program.receivers[id]));
        let Some((receiver, properties)) =
            receivers.find(|(_, receiver)| receiver.part == ReceiverPart::Value)
        else {
            return Some(provenance);
        };
        let need = Position::at(self.program, &Input { receiver, path: path.to_vec() })
            .need()
            .map(|need| need.ty);
        let (expr, rest) = self.follow(&properties.expr, path);
        let provenance = Provenance {
            place: self.program.place(expr.node.span),
            need,
            is_secret: self.is_secret(receiver, path),
            ..provenance
        };
        Some(match self.uses.get(&expr.node.span.start) {
            Some(used) => {
                self.with_key(provenance, used, &rest, stack.trim_start_matches("urn:pulumi:"))
            }
            None => Provenance {
                is_whole: rest.is_empty() && matches!(expr.kind, ExprKind::Literal(_)),
                ..provenance
            },
        })
    }

    /// A path that leads on into a secret, as into JSON text, is secret too.
    fn is_secret(&self, receiver: ReceiverId, path: &[Step]) -> bool {
        self.deliveries.iter().filter_map(|deliveries| deliveries.of(receiver)).any(|mut sent| {
            for step in path {
                match sent.part(step) {
                    Some(part) if !sent.is(Marks::MASKED) => sent = part,
                    _ => return sent.is(Marks::MASKED),
                }
            }
            sent.holds(Marks::MASKED)
        })
    }

    fn resource(&self, token: &str, name: &str) -> Option<&'a Resource<'a>> {
        let last = |token: &str| token.rsplit(':').next().map(str::to_lowercase);
        let mut named = self.resources.get(name)?.iter().copied();
        named.find(|resource| resource.token.is_some_and(|other| last(other.text) == last(token)))
    }

    fn with_key(
        &self,
        provenance: Provenance,
        used: &Use<'a>,
        rest: &[Step],
        stack: &str,
    ) -> Provenance {
        let project = &self.program.project;
        let address = Address::whole(&used.address.key).join(&used.origin.path).join(rest);
        let stack = project.selected(Some(stack)).pop().unwrap_or(&project.defaults);
        Provenance {
            key: Some(address.text(project.name)),
            source: project.lookup(stack, &address).written().map(|written| written.place()),
            is_whole: used.origin.whole,
            takes_placeholder: used.origin.whole
                && rest.is_empty()
                && project.shape != Shape::Plain,
            need: provenance.need.or(used.need().filter(|_| rest.is_empty()).map(|need| need.ty)),
            ..provenance
        }
    }

    /// The deepest expression on the path, through variables, and the steps that are left.
    fn follow(&self, mut expr: &'a Expr<'a>, path: &[Step]) -> (&'a Expr<'a>, Vec<Step>) {
        let mut rest = path.to_vec();
        for _ in 0..MAX_DEPTH * 2 {
            if let Some(part) = rest.first().and_then(|step| expr.part(step)) {
                rest.remove(0);
                expr = part;
            } else if let ExprKind::Reference(id) = expr.kind
                && !self.uses.contains_key(&expr.node.span.start)
                && let reference = &self.program.references[id]
                && let Some(Item::Variable(variable)) = reference.candidates.item()
            {
                rest.splice(..0, reference.path.iter().cloned());
                expr = &self.program.variables[variable].value;
            } else {
                break;
            }
        }
        (expr, rest)
    }
}
