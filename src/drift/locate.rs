//! Traces an input of a deployed resource back to the program and the stack file.

use crate::config::{KeyPath, Shape, Step, Type};
use crate::eval::{Evaluation, Marks, evaluate};
use crate::infer::{Analysis, TypeContext, Use};
use crate::program::{
    Expr, ExprKind, Input, InputGroupId, InputGroupPart, Item, Program, Resource,
};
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
    pub(super) is_whole_input: bool,
    /// Whether a placeholder for the key could stand at the place.
    pub(super) accepts_placeholder: bool,
    pub(super) expected_type: Option<Type>,
    /// Whether the program sends a secret there that is written in clear, on any stack.
    pub(super) is_secret: bool,
}

pub(super) struct Locator<'s, 'a> {
    program: &'a Program<'a>,
    resources: HashMap<&'a str, Vec<&'a Resource<'a>>>,
    /// By the offset of the scalar that their origin stands in.
    uses: HashMap<usize, &'s Use<'a>>,
    /// What each stack sends.
    evaluations: Vec<Evaluation<'a>>,
}

impl<'s, 'a> Locator<'s, 'a> {
    pub fn new(analysis: &'s Analysis<'a>) -> Self {
        let mut resources: HashMap<_, Vec<_>> = HashMap::default();
        for resource in &analysis.program.resources {
            resources
                .entry(resource.urn_name().text().unwrap_or_default())
                .or_default()
                .push(resource);
        }
        let uses = analysis.uses.iter().rev().map(|used| (used.origin.node.span.start, used));
        let evaluations = analysis
            .stacks
            .iter()
            .map(|stack| evaluate(analysis.program, stack, analysis.release))
            .collect();
        Self { program: analysis.program, resources, uses: uses.collect(), evaluations }
    }

    /// `urn` is `urn:pulumi:STACK::PROJECT::TYPE::NAME`.
    pub fn locate(&self, urn: &str, path: &[Step]) -> Option<Provenance> {
        let [stack, project, token, name] = urn.splitn(4, "::").collect::<Vec<_>>()[..] else {
            return None;
        };
        if project != self.program.project.name {
            return None;
        }
        let resource = self.find_resource(token, name)?;
        let place = self.program.place(resource.node.span);
        let provenance = Provenance {
            place,
            key: None,
            source: None,
            is_whole_input: false,
            accepts_placeholder: false,
            expected_type: None,
            is_secret: false,
        };
        let mut input_groups =
            resource.input_groups.iter().map(|id| (id, &self.program.input_groups[id]));
        let Some((input_group, properties)) =
            input_groups.find(|(_, input_group)| input_group.part == InputGroupPart::Value)
        else {
            return Some(provenance);
        };
        let expected_type =
            TypeContext::at(self.program, &Input { input_group, path: path.to_vec() })
                .expected_type()
                .map(|expected| expected.ty);
        let (expr, rest) = self.follow_path(&properties.expr, path);
        let provenance = Provenance {
            place: self.program.place(expr.node.span),
            expected_type,
            is_secret: self.is_secret(input_group, path),
            ..provenance
        };
        Some(match self.uses.get(&expr.node.span.start) {
            Some(used) => {
                self.with_key(provenance, used, &rest, stack.trim_start_matches("urn:pulumi:"))
            }
            None => Provenance {
                is_whole_input: rest.is_empty() && matches!(expr.kind, ExprKind::Literal(_)),
                ..provenance
            },
        })
    }

    /// A path that leads on into a secret, as into JSON text, is secret too.
    fn is_secret(&self, input_group: InputGroupId, path: &[Step]) -> bool {
        self.evaluations.iter().filter_map(|evaluation| evaluation.of(input_group)).any(
            |mut sent| {
                for step in path {
                    match sent.part(step) {
                        Some(part) if !sent.is(Marks::MASKED) => sent = part,
                        _ => return sent.is(Marks::MASKED),
                    }
                }
                sent.holds(Marks::MASKED)
            },
        )
    }

    fn find_resource(&self, token: &str, name: &str) -> Option<&'a Resource<'a>> {
        let type_name = |token: &str| token.rsplit(':').next().map(str::to_lowercase);
        let mut named = self.resources.get(name)?.iter().copied();
        named.find(|resource| {
            resource.token.is_some_and(|other| type_name(other.text) == type_name(token))
        })
    }

    fn with_key(
        &self,
        provenance: Provenance,
        used: &Use<'a>,
        rest: &[Step],
        stack: &str,
    ) -> Provenance {
        let project = &self.program.project;
        let key_path = KeyPath::whole(&used.key_path.key).join(&used.origin.path).join(rest);
        let stack = project.selected(Some(stack)).pop().unwrap_or(&project.defaults);
        Provenance {
            key: Some(key_path.text(project.name)),
            source: project.lookup(stack, &key_path).written().map(|written| written.place()),
            is_whole_input: used.origin.whole,
            accepts_placeholder: used.origin.whole
                && rest.is_empty()
                && project.shape != Shape::Plain,
            expected_type: provenance
                .expected_type
                .or(used.expected_type().filter(|_| rest.is_empty()).map(|expected| expected.ty)),
            ..provenance
        }
    }

    /// The deepest expression on the path, through variables, and the steps that are left.
    fn follow_path(&self, mut expr: &'a Expr<'a>, path: &[Step]) -> (&'a Expr<'a>, Vec<Step>) {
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
