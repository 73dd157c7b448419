//! Traces an input of a deployed resource back to the program and the stack file.

use crate::config::{KeyPath, Shape, Stack, Step, Type};
use crate::eval::{Evaluation, Marks, evaluate};
use crate::infer::{Analysis, TypeContext, Use};
use crate::program::{
    Expr, ExprKind, Function, Input, InputGroupId, InputGroupPart, Item, Program, Resource,
};
use crate::text::Location;
use crate::yaml::{MAX_DEPTH, Node, Style};
use foldhash::{HashMap, HashSet};

/// Where an input's value comes from.
pub(crate) struct Provenance {
    /// The expression in the program.
    pub place: Location,
    /// The config key that the expression reads, if any.
    pub key: Option<String>,
    /// Where the stack file sets `key`, or else where the key's default is declared.
    pub config_place: Option<Location>,
    /// True if the key or literal is the whole input, as in `${size}` but not `${size}Gi`.
    pub(super) is_whole_input: bool,
    /// True if the expression could be replaced by a placeholder for `key`.
    pub(super) accepts_placeholder: bool,
    pub(super) expected_type: Option<Type>,
    /// True if, on any stack, the input receives a secret that is written in plain text.
    pub(super) is_secret: bool,
}

/// Indexes a program so that inputs can be looked up by URN and property path.
pub(super) struct Locator<'s, 'a> {
    program: &'a Program<'a>,
    /// The resources, by the name in their URN.
    resources: HashMap<&'a str, Vec<&'a Resource<'a>>>,
    /// The first use of a config key in each scalar of the program, by the scalar's start offset.
    uses: HashMap<usize, &'s Use<'a>>,
    /// The program's evaluation on each stack.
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
        let uses =
            analysis.uses.iter().rev().map(|used| (used.key_reference.node.span.start, used));
        let evaluations = analysis
            .stacks
            .iter()
            .map(|stack| evaluate(analysis.program, stack, analysis.release))
            .collect();
        Self { program: analysis.program, resources, uses: uses.collect(), evaluations }
    }

    /// Finds the origin of the input at `path` in the resource
    /// `urn:pulumi:STACK::PROJECT::TYPE::NAME`. Returns `None` if the program has no such resource.
    pub fn locate(&self, urn: &str, path: &[Step]) -> Option<Provenance> {
        let (stack, resource) = self.find_by_urn(urn)?;
        let place = self.program.place(resource.node.span);
        let provenance = Provenance {
            place,
            key: None,
            config_place: None,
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
            TypeContext::at_input(self.program, &Input { input_group, path: path.to_vec() })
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
            Some(used) => self.with_key(provenance, used, &rest, stack),
            None => Provenance {
                is_whole_input: rest.is_empty() && matches!(expr.kind, ExprKind::Literal(_)),
                ..provenance
            },
        })
    }

    /// Finds a block scalar that ends in a newline, and is the input at `path` or a part of it. It
    /// may be in the program or in the config.
    pub fn find_block_with_newline(&self, urn: &str, path: &[Step]) -> Option<Location> {
        let (stack, resource) = self.find_by_urn(urn)?;
        let mut input_groups =
            resource.input_groups.iter().map(|id| &self.program.input_groups[id]);
        let properties = input_groups.find(|input_group| input_group.is_properties())?;
        let mut pending = vec![self.follow_path(&properties.expr, path)];
        let mut seen = HashSet::default();
        while let Some((expr, rest)) = pending.pop() {
            match (&expr.kind, self.uses.get(&expr.node.span.start)) {
                _ if !seen.insert(std::ptr::from_ref(expr)) => {}
                (ExprKind::Reference(_), Some(used)) => {
                    let lookup = self.program.project.lookup(stack, &key_path_of(used, &rest));
                    if let Some(written) = lookup.written_value()
                        && let Some(block) = block_with_newline_in(&written.node)
                    {
                        return Some(written.file.locate(block.span));
                    }
                }
                _ if !rest.is_empty() => {}
                (ExprKind::List(_) | ExprKind::Map(_), _) => {
                    pending.extend(expr.children().map(|child| self.follow_path(child, &[])));
                }
                _ if is_block_with_newline(expr.node) => {
                    return Some(self.program.place(expr.node.span));
                }
                _ => {}
            }
        }
        None
    }

    /// Returns the stack and the resource that a URN names, if they belong to this project.
    fn find_by_urn(&self, urn: &str) -> Option<(&'a Stack<'a>, &'a Resource<'a>)> {
        let [stack, project_name, token, name] = urn.splitn(4, "::").collect::<Vec<_>>()[..] else {
            return None;
        };
        let project = &self.program.project;
        let resource = self.find_resource(token, name).filter(|_| project_name == project.name)?;
        let stack = project.select_stacks(Some(stack.trim_start_matches("urn:pulumi:"))).pop();
        Some((stack.unwrap_or(&project.defaults), resource))
    }

    /// True if, on any stack, the value at `path` contains a secret or lies inside one, as a field
    /// of a secret JSON string does.
    fn is_secret(&self, input_group: InputGroupId, path: &[Step]) -> bool {
        self.evaluations.iter().filter_map(|evaluation| evaluation.group_value(input_group)).any(
            |mut sent| {
                for step in path {
                    match sent.part(step) {
                        Some(part) if !sent.has_mark(Marks::MASKED) => sent = part,
                        _ => return sent.has_mark(Marks::MASKED),
                    }
                }
                sent.contains_mark(Marks::MASKED)
            },
        )
    }

    /// Finds a resource by name and type. Only the last segment of the type is compared, because a
    /// program may shorten `docker:index/service:Service` to `docker:Service`.
    fn find_resource(&self, token: &str, name: &str) -> Option<&'a Resource<'a>> {
        let type_name = |token: &str| token.rsplit(':').next().map(str::to_lowercase);
        let mut named = self.resources.get(name)?.iter().copied();
        named.find(|resource| {
            resource.token.is_some_and(|other| type_name(other.text) == type_name(token))
        })
    }

    /// Adds the config key of `used`, and the place where `stack` sets it. `rest` is the path from
    /// the key's reference down to the changed property.
    fn with_key(
        &self,
        provenance: Provenance,
        used: &Use<'a>,
        rest: &[Step],
        stack: &Stack<'a>,
    ) -> Provenance {
        let project = &self.program.project;
        let key_path = key_path_of(used, rest);
        Provenance {
            key: Some(key_path.text(project.name)),
            config_place: project
                .lookup(stack, &key_path)
                .written_value()
                .map(|written| written.place()),
            is_whole_input: used.key_reference.is_whole_scalar,
            accepts_placeholder: used.key_reference.is_whole_scalar
                && rest.is_empty()
                && project.shape != Shape::Plain,
            expected_type: provenance
                .expected_type
                .or(used.trusted_type().filter(|_| rest.is_empty()).map(|expected| expected.ty)),
            ..provenance
        }
    }

    /// Descends along `path` as far as the program spells it out, looking through variables and
    /// `fn::secret`. Returns the expression reached and the remaining steps.
    fn follow_path(&self, mut expr: &'a Expr<'a>, path: &[Step]) -> (&'a Expr<'a>, Vec<Step>) {
        let mut rest = path.to_vec();
        for _ in 0..MAX_DEPTH * 2 {
            if let Some(part) = rest.first().and_then(|step| expr.child_at(step)) {
                rest.remove(0);
                expr = part;
            } else if let ExprKind::Reference(id) = expr.kind
                && !self.uses.contains_key(&expr.node.span.start)
                && let reference = &self.program.references[id]
                && let Some(Item::Variable(variable)) = reference.candidates.item()
            {
                rest.splice(..0, reference.path.iter().cloned());
                expr = &self.program.variables[variable].value;
            } else if let ExprKind::Call(Function::Secret, arguments) = &expr.kind
                && let [argument] = &arguments[..]
            {
                expr = argument;
            } else {
                break;
            }
        }
        (expr, rest)
    }
}

/// Returns the part of the config that is `rest` below what `used` reads.
fn key_path_of(used: &Use<'_>, rest: &[Step]) -> KeyPath {
    KeyPath::whole(&used.key_path.key).join(&used.key_reference.path).join(rest)
}

fn is_block_with_newline(node: &Node) -> bool {
    node.scalar().is_some_and(|scalar| scalar.style == Style::Block && scalar.text.ends_with('\n'))
}

fn block_with_newline_in(node: &Node) -> Option<&Node> {
    Some(node)
        .filter(|node| is_block_with_newline(node))
        .or_else(|| node.children().find_map(block_with_newline_in))
}
