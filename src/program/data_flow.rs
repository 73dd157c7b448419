//! Static data-flow analysis: traces each input back to the config keys and literals that its value
//! is made from. The results decide which values are secret, and whether Pulumi keeps them secret.
//!
//! ```yaml
//! variables:
//!   v: {a: "${one}", b: "${two}"}
//! outputs:
//!   password: {fn::toBase64: "${v.a}"}  # `one` flows into a password, and `two` does not
//! ```
//!
//! The result must hold for every stack, so the walk follows every target that a name may have, and
//! every item of an `fn::select` whose index is computed. It carries a [`Sink`], which describes
//! the kind of input that the current expression flows into.

use super::encrypted::SecretFinder;
use super::{
    Candidates, Expr, ExprKind, Function, InputGroup, InputGroups, Item, Owner, Program, Reference,
    Target,
};
use crate::config::{Key, KeyPath, Step};
use crate::ids::IdRange;
use crate::schema::Token;
use crate::secrecy::Sink;
use crate::text::Span;
use crate::yaml::{MAX_DEPTH, Value};
use foldhash::{HashMap, HashSet};

/// Whether the language host keeps a value secret on its way to an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Protection {
    /// Nothing on the way makes the value secret.
    Clear,
    /// Like `Clear`, and `fn::toJSON` serialises the value.
    Json,
    /// The value passes through `fn::secret`.
    Secret,
    /// The value reaches no input, or `fn::unsecret` reveals it on purpose.
    Irrelevant,
}

/// One route by which a config key flows through a reference into an input.
pub(crate) struct KeyFlow<'a> {
    pub reference: &'a Reference<'a>,
    /// The part of the key that is read. With the variable `v: ${db}`, `${v.port}` reads `db.port`.
    pub key_path: KeyPath,
    pub protection: Protection,
    pub sink: Sink<'a>,
}

/// The config keys and literals that flow into the traced inputs.
#[derive(Default)]
pub(crate) struct DataFlow<'a> {
    pub keys: Vec<KeyFlow<'a>>,
    /// The scalars that contain literal text, each with a sink that it reaches. A scalar written
    /// directly at a non-secret input is omitted.
    pub literals: Vec<(&'a Expr<'a>, Sink<'a>)>,
}

/// An expression to visit, with the state of the walk on the route from the input.
#[derive(Clone)]
struct Visit<'a> {
    expr: &'a Expr<'a>,
    /// The part of the expression's value that flows into the input. Empty for the whole value.
    remaining_path: Vec<Step>,
    cover: Protection,
    sink: Sink<'a>,
    /// True inside a variable or a default, which many inputs may read.
    is_shared: bool,
    /// True if the expression is nested in an `fn::secret` directly, and not through a reference.
    is_inside_secret: bool,
}

impl<'a> Visit<'a> {
    fn for_input(input_group: &'a InputGroup<'a>, program: &'a Program<'a>) -> Self {
        let (expr, sink) = (&input_group.expr, program.sink(input_group));
        Self {
            expr,
            remaining_path: Vec::new(),
            cover: Protection::Clear,
            sink,
            is_shared: false,
            is_inside_secret: false,
        }
    }

    /// Starts at a variable's value or a parameter's default, and not at an input.
    fn for_definition(expr: &'a Expr<'a>, sink: Sink<'a>) -> Self {
        Self {
            expr,
            remaining_path: Vec::new(),
            cover: Protection::Irrelevant,
            sink,
            is_shared: true,
            is_inside_secret: false,
        }
    }

    /// Returns a visit to the whole value of the subexpression `expr`.
    fn inner(&self, expr: &'a Expr<'a>, sink: Sink<'a>) -> Self {
        Self { expr, remaining_path: Vec::new(), sink, ..*self }
    }
}

struct Walk<'a> {
    program: &'a Program<'a>,
    found: DataFlow<'a>,
    /// The variables and defaults still to visit. A long chain of variables would overflow the
    /// stack if they were visited recursively.
    queue: Vec<Visit<'a>>,
    seen: HashSet<(Span, Vec<Step>, Protection, Sink<'a>)>,
    secret_finder: SecretFinder<'a>,
    /// For each key, the default expressions that the host evaluates if an alias finds the key
    /// unset.
    computed_defaults: HashMap<Key, Vec<&'a Expr<'a>>>,
}

impl<'a> DataFlow<'a> {
    /// Traces every input, and also every variable and default, even those that nothing reads.
    pub fn trace_program(program: &'a Program<'a>) -> Self {
        let mut walk = Walk::new(program);
        // The arguments of a call are reached through the call.
        for input_group in program
            .input_groups
            .iter()
            .filter(|input_group| !matches!(input_group.owner, Owner::Function(_)))
        {
            walk.visit(Visit::for_input(input_group, program));
        }
        for (resource, component) in &program.components {
            let Some(properties) = program.properties_of(*resource) else { continue };
            for (KeyPath { key, path }, sink) in &component.secrets().credential_reads {
                let remaining_path = [&[Step::Field(key.name().into())][..], path].concat();
                let visit = Visit::for_definition(&properties.expr, *sink);
                walk.visit(Visit { remaining_path, ..visit });
            }
        }
        for variable in &program.variables {
            let sink = Sink::for_definition(variable.name.text().unwrap_or_default());
            walk.enqueue(Visit::for_definition(&variable.value, sink));
        }
        for default in program.parameters.iter().filter_map(|parameter| parameter.default.as_ref())
        {
            walk.enqueue(Visit::for_definition(default, Sink::default()));
        }
        walk.finish()
    }

    /// Traces the one input, or structure of inputs, at `path` in an input group.
    pub fn trace_input(
        program: &'a Program<'a>,
        input_group: &'a InputGroup<'a>,
        path: &[Step],
    ) -> Self {
        let mut walk = Walk::new(program);
        walk.visit(Visit {
            remaining_path: path.to_vec(),
            is_shared: true,
            ..Visit::for_input(input_group, program)
        });
        walk.finish()
    }

    /// Traces the given variable values and defaults, each of which is known to reach its sink.
    pub(super) fn trace_definitions(
        program: &'a Program<'a>,
        definitions: Vec<(&'a Expr<'a>, Sink<'a>)>,
    ) -> Self {
        let mut walk = Walk::new(program);
        definitions
            .into_iter()
            .for_each(|(expr, sink)| walk.enqueue(Visit::for_definition(expr, sink)));
        walk.finish()
    }
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        let (found, queue, seen) = Default::default();
        let mut computed_defaults: HashMap<Key, Vec<&Expr>> = HashMap::default();
        for parameter in &program.parameters {
            if let Some(default) = parameter
                .default
                .as_ref()
                .filter(|default| !matches!(default.kind, ExprKind::Literal(_)))
                && let Some(key_path) = program.project.key_path_of(&parameter.declaration)
            {
                computed_defaults.entry(key_path.key).or_default().push(default);
            }
        }
        Self {
            program,
            found,
            queue,
            seen,
            secret_finder: SecretFinder::new(program),
            computed_defaults,
        }
    }

    fn finish(mut self) -> DataFlow<'a> {
        while let Some(visit) = self.queue.pop() {
            self.visit(visit);
        }
        self.found
    }

    /// Queues a visit unless an identical one was queued before. Variables that choose among paths
    /// can double the number of paths at each step, so past a budget the path is dropped, and the
    /// whole value counts as secret if any part of it does.
    fn enqueue(&mut self, mut visit: Visit<'a>) {
        let budget = 10_000 + 16 * self.program.references.len();
        if visit.remaining_path.len() > MAX_DEPTH
            || !visit.remaining_path.is_empty() && self.seen.len() > budget
        {
            (visit.remaining_path, visit.sink) = (Vec::new(), visit.sink.for_unrevealed_operand());
        }
        if self.seen.insert((
            visit.expr.node.span,
            visit.remaining_path.clone(),
            visit.cover,
            visit.sink,
        )) {
            self.queue.push(visit);
        }
    }

    fn visit(&mut self, visit: Visit<'a>) {
        let schema = &self.program.schema;
        match (&visit.expr.kind, visit.remaining_path.split_first()) {
            (ExprKind::Literal(_), _) => self.visit_literal(&visit),
            (ExprKind::Reference(id), _) => {
                self.visit_reference(&self.program.references[*id], visit)
            }
            (ExprKind::Text(_), _) => self.visit_text(visit),
            (ExprKind::Call(function, arguments), _) => {
                self.visit_call(*function, arguments, visit)
            }
            (ExprKind::Invoke(input_groups), _) => self.visit_invoke(*input_groups, &visit),
            (ExprKind::List(_) | ExprKind::Map(_), Some((step, remaining_path))) => {
                self.step_into(&visit, step, remaining_path)
            }
            (ExprKind::List(items), None) => {
                items.iter().for_each(|item| self.visit(visit.inner(item, visit.sink.at_item())));
            }
            (ExprKind::Map(entries), None) => {
                for (key, value) in entries {
                    let name = key.node.text().unwrap_or_default();
                    self.visit(
                        visit.inner(value, visit.sink.at_entry(visit.expr.node, name, schema)),
                    );
                    if !matches!(key.kind, ExprKind::Literal(_)) {
                        self.visit(visit.inner(key, visit.sink.for_operand()));
                    }
                }
            }
        }
    }

    fn visit_literal(&mut self, visit: &Visit<'a>) {
        if visit.is_shared || visit.sink.masks_scalar() {
            self.found.literals.push((visit.expr, visit.sink));
        }
    }

    /// Visits only the item or entry of a list or map literal that `step` selects.
    fn step_into(&mut self, visit: &Visit<'a>, step: &Step, remaining_path: &[Step]) {
        let further = |expr| Visit {
            remaining_path: remaining_path.to_vec(),
            ..visit.inner(expr, visit.sink)
        };
        match (visit.expr.child_at(step), &visit.expr.kind) {
            (Some(part), _) => self.visit(further(part)),
            // Any computed map key may turn out to be the one that `step` selects.
            (None, ExprKind::Map(entries)) => {
                let computed = entries
                    .iter()
                    .filter(|(key, _)| key.node.text().is_some_and(|name| name.contains('$')));
                computed.for_each(|(_, value)| self.visit(further(value)));
            }
            (None, _) => {}
        }
    }

    /// Visits an interpolated string: its literal text, and then each reference in it.
    fn visit_text(&mut self, visit: Visit<'a>) {
        let program = self.program;
        // An enclosing `fn::toJSON` receives the finished string, and not the referenced value.
        let cover = if visit.cover == Protection::Json { Protection::Clear } else { visit.cover };
        let inner = if visit.sink.masks_scalar() && self.secret_finder.contains_secret(visit.expr) {
            let sink = visit.sink.for_operand_next_to_secret();
            self.visit_literal(&visit.inner(visit.expr, sink));
            sink
        } else {
            self.visit_literal(&visit);
            if program.is_single_value_as_text(visit.expr) {
                visit.sink
            } else {
                visit.sink.for_operand()
            }
        };
        for reference in program.references_in(visit.expr) {
            self.visit_reference(reference, Visit { cover, ..visit.inner(visit.expr, inner) });
        }
    }

    /// Records the keys that a reference may read, and queues the definitions that it may resolve
    /// to.
    fn visit_reference(&mut self, reference: &'a Reference<'a>, from: Visit<'a>) {
        let path = [&reference.path[..], &from.remaining_path].concat();
        let alias = self.program.alias(reference);
        let keys = alias
            .iter()
            .map(|alias| &alias.key)
            .chain(self.program.key_read_by(&reference.candidates, alias.is_some()));
        for key in keys {
            let key_path = KeyPath { key: key.clone(), path: path.clone() };
            self.found.keys.push(KeyFlow {
                reference,
                key_path,
                protection: from.cover,
                sink: from.sink,
            });
        }
        let (definitions, cover) = match &alias {
            Some(alias) => (
                self.computed_defaults.get(&alias.key).cloned().unwrap_or_default(),
                Protection::Irrelevant,
            ),
            None => (self.program.definitions(&reference.candidates).collect(), from.cover),
        };
        for expr in definitions {
            self.enqueue(Visit {
                expr,
                remaining_path: path.clone(),
                cover,
                is_shared: true,
                is_inside_secret: false,
                ..from
            });
        }
    }

    fn visit_call(&mut self, function: Function, arguments: &'a [Expr<'a>], visit: Visit<'a>) {
        let cover = match (function, visit.cover) {
            (Function::Secret, _) => Protection::Secret,
            (Function::Unsecret, Protection::Clear | Protection::Json) => Protection::Irrelevant,
            (Function::ToJson, Protection::Clear) => Protection::Json,
            (_, cover) => cover,
        };
        let visit = Visit { cover, ..visit };
        let sink = match (function, arguments) {
            (Function::Secret, [argument]) => {
                let sink = visit.sink.inside_fn_secret();
                return self.visit(Visit { expr: argument, sink, is_inside_secret: true, ..visit });
            }
            (Function::Unsecret, [argument]) => {
                return self.visit(Visit { expr: argument, ..visit });
            }
            (Function::Select, [index, choices]) => {
                return self.visit_select(Some(index), choices, visit);
            }
            (Function::SingleOrNone, [choices]) => return self.visit_select(None, choices, visit),
            (Function::Join, _)
                if visit.sink.masks_scalar() && self.secret_finder.contains_secret(visit.expr) =>
            {
                visit.sink.for_operand_next_to_secret()
            }
            (Function::Sha1 | Function::Length, _) => visit.sink.for_unrevealed_operand(),
            (Function::Split, _) if !visit.remaining_path.is_empty() => {
                visit.sink.for_unrevealed_operand()
            }
            _ => visit.sink.for_operand(),
        };
        arguments.iter().for_each(|argument| self.visit(visit.inner(argument, sink)));
    }

    /// Visits an `fn::select`, or an `fn::singleOrNone`, which has no `index` and picks the first
    /// item.
    fn visit_select(
        &mut self,
        index: Option<&'a Expr<'a>>,
        choices: &'a Expr<'a>,
        visit: Visit<'a>,
    ) {
        let chosen = match index.map(|index| (index, &index.kind)) {
            None => Some(0),
            Some((_, ExprKind::Literal(Value::Number(number)))) => Some(*number as usize),
            Some((index, _)) => {
                self.visit(visit.inner(index, visit.sink.for_operand()));
                None
            }
        };
        match (&choices.kind, chosen) {
            (ExprKind::List(items), _) => {
                for (position, item) in items.iter().enumerate() {
                    let is_skipped = chosen.is_some_and(|chosen| chosen != position);
                    self.visit(if is_skipped {
                        visit.inner(item, visit.sink.for_unrevealed_operand())
                    } else {
                        Visit { expr: item, ..visit.clone() }
                    });
                }
            }
            (_, Some(chosen)) => {
                self.visit(visit.inner(choices, visit.sink.for_unrevealed_operand()));
                let remaining_path = [&[Step::Index(chosen)][..], &visit.remaining_path].concat();
                self.visit(Visit { expr: choices, remaining_path, ..visit });
            }
            // It is unknown which item is read, so no part of the list may be marked public.
            (_, None) if !visit.remaining_path.is_empty() => {
                self.visit(visit.inner(choices, visit.sink.for_unrevealed_operand()))
            }
            (_, None) => self.visit(visit.inner(choices, visit.sink)),
        }
    }

    /// Visits the arguments and options of a provider function. A function such as `std:trimspace`
    /// passes its arguments on to its result, so they inherit the result's sink. The arguments of a
    /// data source such as `getSecretVersion` only say what to look up, so they do not.
    fn visit_invoke(&mut self, input_groups: IdRange<InputGroups>, visit: &Visit<'a>) {
        let program = self.program;
        for input_group in &program.input_groups[input_groups] {
            let is_lookup =
                input_group.token.is_some_and(is_data_source) && !visit.is_inside_secret;
            let sink = if is_lookup || !input_group.goes_to_provider() {
                program.sink(input_group)
            } else {
                visit.sink.for_invoke_arguments(input_group.token.as_ref(), &program.schema)
            };
            self.visit(Visit { cover: Protection::Clear, ..visit.inner(&input_group.expr, sink) });
        }
    }
}

/// True if the function is named `getSomething`, as Pulumi names every data source.
fn is_data_source(token: Token<'_>) -> bool {
    let name = token.text.rsplit(':').next().unwrap_or_default();
    name.strip_prefix("get").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

impl<'a> Program<'a> {
    /// Returns the expressions that a name may resolve to: a variable's value or a parameter's
    /// default.
    pub(super) fn definitions<'p>(
        &'p self,
        candidates: &Candidates,
    ) -> impl Iterator<Item = &'p Expr<'a>> {
        self.targets(candidates).filter_map(|target| match target {
            Target::Item(Item::Variable(id)) => Some(&self.variables[id].value),
            Target::Parameter(id) => self.parameters[id].default.as_ref(),
            _ => None,
        })
    }

    /// Returns the key that a name reads on some stack, directly or through the key's declaration.
    /// An alias does not count as such a declaration, because the caller handles the aliased key.
    fn key_read_by<'c>(&self, candidates: &'c Candidates, is_alias: bool) -> Option<&'c Key> {
        let reads_key = |target| {
            matches!(target, Target::Key(_)) || !is_alias && matches!(target, Target::Parameter(_))
        };
        candidates.key().filter(|_| self.targets(candidates).any(reads_key))
    }

    /// True if an interpolated string only converts one value to text, because everything else in
    /// it is empty, as in `${emptyText}${db.pin}`.
    fn is_single_value_as_text(&self, text: &Expr<'a>) -> bool {
        let is_empty = |reference: &&Reference<'_>| {
            self.definitions(&reference.candidates)
                .any(|expr| expr.literal_text().is_some_and(|text| text.is_empty()))
        };
        let length: usize = self.references_in(text).map(|reference| reference.text().len()).sum();
        text.node.text().is_some_and(|all| all.len() == length)
            && self.references_in(text).filter(|reference| !is_empty(reference)).count() == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn protections(body: &str) -> Vec<String> {
        let keys = DataFlow::trace_program(Program::sample(body, "")).keys.into_iter();
        let relevant = keys.filter(|reached| reached.protection != Protection::Irrelevant);
        let mut lines: Vec<String> = relevant
            .map(|reached| format!("{} {:?}", reached.key_path.text("app"), reached.protection))
            .collect();
        lines.sort();
        lines
    }

    #[test]
    fn a_path_into_a_variable_reaches_only_that_part() {
        let body = "variables: {v: {a: '${one}', b: '${two}'}}
outputs: {x: {fn::secret: '${v.a.id}'}, y: {fn::toJSON: '${v.b}'}}";
        assert_eq!(protections(body), ["one.id Secret", "two Json"]);
    }

    #[test]
    fn text_inside_json_is_no_longer_the_value() {
        assert_eq!(protections("outputs: {x: {fn::toJSON: ['v${k}']}}"), ["k Clear"]);
    }

    #[test]
    fn a_cycle_of_variables_terminates() {
        assert_eq!(protections("variables: {a: '${a.x}'}\noutputs: {x: '${a}'}"), [""; 0]);
    }
}
