//! Follows each input back through variables and functions to the keys and literals that it is
//! made of, and computes what it would receive if each of those met its need.

mod call;
mod key;
mod variable;

use super::{
    Leaf, LiteralUse, Needs, NullInText, Position, Reader, Relay, ScalarId, Use, UseId, Wanted,
    loses_its_spelling,
};
use crate::config::{Address, Step, Type};
use crate::deliver::{
    Access, Cause, Content, Deliveries, Delivery, Fingerprint, Functions, MapBuilder, Marks,
};
use crate::program::{Expr, ExprKind, Input, Piece, Reference, ReferenceId, Syntax};
use crate::text::Span;
use crate::yaml::Value;
use foldhash::{HashMap, HashSet};

/// What a set of edits takes for granted, beyond the needs that are certain.
#[derive(Clone, Default)]
pub(crate) struct Assumptions {
    /// Uses for which this way of reading is right: those of hidden values, of doubtful ones,
    /// of literals, and those with no known need.
    pub uses: HashMap<UseId, Access>,
    /// Scalars of the config that are text wherever nothing else is needed.
    pub quoted: HashSet<ScalarId>,
}

/// What a trace finds on its way.
#[derive(Default)]
pub(super) struct Found<'a> {
    /// Each with one arrival.
    pub uses: Vec<Use<'a>>,
    pub literals: Vec<LiteralUse<'a>>,
    pub leaves: Vec<Leaf<'a>>,
    pub relays: Vec<Relay>,
    pub nulls: Vec<NullInText<'a>>,
    /// The expressions that hold a use whose value is not what it needs.
    pub wrong: HashSet<Span>,
    pub may_fail: bool,
    /// What each receiver should get, by `ReceiverId`.
    pub wanted: Vec<Option<Fingerprint>>,
}

/// What each receiver should get, by `ReceiverId`.
pub(crate) fn wanted<'a>(
    deliveries: &Deliveries<'a>,
    needs: &Needs<'a>,
    assumptions: &Assumptions,
) -> Vec<Option<Delivery>> {
    let mut found = Found::default();
    let mut wanted = Vec::with_capacity(deliveries.received.len());
    Tracer::new(deliveries, needs, assumptions, &mut found, Purpose::Values)
        .receivers(|it| wanted.push(it));
    wanted
}

/// The uses of one stack.
pub(super) fn find_uses<'a>(
    deliveries: &Deliveries<'a>,
    needs: &Needs<'a>,
    assumptions: &Assumptions,
) -> Found<'a> {
    let mut found = Found::default();
    found.uses.reserve(deliveries.program.references.len());
    let mut tracer = Tracer::new(deliveries, needs, assumptions, &mut found, Purpose::Uses);
    let mut wanted = Vec::with_capacity(deliveries.received.len());
    tracer.receivers(|value| wanted.push(value.map(|it| it.fingerprint())));
    tracer.idle_variables();
    Found { wanted, ..found }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Values,
    Uses,
    /// Nothing that is traced now reaches an input, but its placeholders must still be resolved.
    Placeholders,
    /// The same, for those that have had no use so far.
    LeftoverPlaceholders,
}

/// The way from an input to the expression at hand, since the last structure or text.
#[derive(Clone, Default)]
struct Route<'a> {
    reader: Option<Reader<'a>>,
    /// The path that is still to be taken into the expression's value.
    rest: Vec<Step>,
    passes_secret: bool,
}

impl Route<'_> {
    fn through_function(mut self) -> Self {
        self.reader.iter_mut().for_each(|reader| reader.is_direct = false);
        self
    }
}

struct Traced {
    value: Delivery,
    is_wrong: bool,
}

struct Tracer<'t, 'a> {
    deliveries: &'t Deliveries<'a>,
    needs: &'t Needs<'a>,
    assumptions: &'t Assumptions,
    found: &'t mut Found<'a>,
    purpose: Purpose,
    functions: Functions,
    input: Input,
    /// How many expressions are open, and how many of them are references to variables.
    depth: usize,
    hops: usize,
    has_cycle: bool,
    has_placeholders: bool,
    wrong_uses: usize,
    resolved: HashSet<ReferenceId>,

    // What a variable holds is traced once for each position, however often it is read.
    expressions: HashMap<(Span, Position<'a>, Purpose), Traced>,
    structures: HashMap<(Address, Position<'a>, Syntax), Wanted>,
    /// For a variable that only renames another, the last one of that chain.
    renamed: HashMap<usize, usize>,
}

impl<'t, 'a> Tracer<'t, 'a> {
    fn new(
        deliveries: &'t Deliveries<'a>,
        needs: &'t Needs<'a>,
        assumptions: &'t Assumptions,
        found: &'t mut Found<'a>,
        purpose: Purpose,
    ) -> Self {
        Self {
            deliveries,
            needs,
            assumptions,
            found,
            purpose,
            functions: Functions::new(deliveries.config.release),
            input: Input { receiver: 0, path: Vec::new() },
            depth: 0,
            hops: 0,
            has_cycle: deliveries.stops.iter().any(|stop| stop.cause == Cause::Cycle),
            has_placeholders: deliveries.program.references.iter().any(Reference::is_placeholder),
            wrong_uses: 0,
            resolved: HashSet::default(),

            expressions: HashMap::default(),
            structures: HashMap::default(),
            renamed: HashMap::default(),
        }
    }

    fn receivers(&mut self, mut keep: impl FnMut(Option<Delivery>)) {
        let (program, purpose) = (self.deliveries.program, self.purpose);
        for (id, receiver) in program.receivers.iter().enumerate() {
            let is_reached = self.deliveries.of(id).is_some();
            self.input.receiver = id;
            self.purpose = if is_reached { purpose } else { Purpose::Placeholders };
            let position = Position::of_receiver(program, receiver);
            let value = self.expr(&receiver.expr, position, Route::default());
            self.found.may_fail |= value.holds(Marks::FAILED);
            keep(Some(value).filter(|_| is_reached));
        }
    }

    fn expr(&mut self, expr: &'a Expr<'a>, position: Position<'a>, route: Route<'a>) -> Delivery {
        let wrong_before = self.wrong_uses;
        self.depth += 1;
        let value = match &expr.kind {
            ExprKind::Literal(value) if route.rest.is_empty() => {
                self.literal(expr, value, position, route)
            }
            ExprKind::Reference(id) => self.reference(*id, position, route),
            ExprKind::Call(function, arguments) if self.passes_on(*function, arguments) => {
                self.passing_call(*function, arguments, position, route)
            }
            _ if route.rest.is_empty() => self.once(expr, position, Self::composite),
            _ => self.part_of(expr, position, route),
        };
        self.depth -= 1;
        if self.wrong_uses > wrong_before && !self.deliveries.stops.is_empty() {
            self.found.wrong.insert(expr.node.span);
        }
        value
    }

    fn once(
        &mut self,
        expr: &'a Expr<'a>,
        position: Position<'a>,
        trace: fn(&mut Self, &'a Expr<'a>, Position<'a>) -> Delivery,
    ) -> Delivery {
        if self.hops == 0 {
            return trace(self, expr, position);
        }
        let key = (expr.node.span, position, self.purpose);
        if let Some(traced) = self.expressions.get(&key) {
            self.wrong_uses += usize::from(traced.is_wrong);
            return traced.value.clone();
        }
        let wrong_before = self.wrong_uses;
        let value = trace(self, expr, position);
        self.expressions
            .insert(key, Traced { value: value.clone(), is_wrong: self.wrong_uses > wrong_before });
        value
    }

    /// Text, a structure or a function's result, as a whole.
    fn composite(&mut self, expr: &'a Expr<'a>, position: Position<'a>) -> Delivery {
        match &expr.kind {
            ExprKind::Text(pieces) => {
                let values: Vec<Delivery> = pieces.iter().map(|piece| self.piece(piece)).collect();
                self.functions.text(&values)
            }
            ExprKind::List(items) => self.list(items, position),
            ExprKind::Map(entries) => self.map(expr, entries, position),
            ExprKind::Call(function, arguments) => {
                let selected = call::literal_index(*function, arguments);
                let values: Vec<Delivery> = (arguments.iter().enumerate())
                    .map(|(index, argument)| {
                        // One placeholder may stand for both arguments.
                        let is_both = function.takes_pair() && arguments.len() == 1;
                        let position = if is_both {
                            Position::default()
                        } else {
                            position.argument(*function, index).selecting(selected)
                        };
                        self.expr(argument, position, Route::default())
                    })
                    .collect();
                let result = self.deliveries.call(*function, &values, &mut self.functions);
                result.unwrap_or_else(|_| Delivery::failed())
            }
            ExprKind::Invoke(receivers) => self.deliveries.result_of_invoke(receivers.start),
            ExprKind::Literal(_) | ExprKind::Reference(_) => {
                self.expr(expr, position, Route::default())
            }
        }
    }

    fn piece(&mut self, piece: &Piece) -> Delivery {
        match piece {
            Piece::Text(text) => Delivery::string(text.clone()),
            Piece::Reference(id) => {
                let value = self.reference(*id, Position::TEXT, Route::default());
                if self.purpose == Purpose::Uses {
                    self.note_if_null(*id, &value);
                }
                value
            }
        }
    }

    /// `wanted` tells a null from the text `null`, which Pulumi takes for one and a binding mends.
    fn note_if_null(&mut self, id: ReferenceId, wanted: &Delivery) {
        let Deliveries { program, config, .. } = self.deliveries;
        let looks_null =
            matches!(wanted.content(), Content::Null) || wanted.text() == Some("<nil>");
        let Some(reference) = program.references.get(id).filter(|_| looks_null) else { return };
        let target = config.target(program, reference);
        if let Some(Ok(sent)) = self.deliveries.read(target, &reference.path, &mut self.functions)
            && matches!(sent.content(), Content::Null)
            && !sent.is(Marks::TENTATIVE)
            && !reference.is_placeholder()
        {
            self.found.nulls.push(NullInText { reference, stack: config.stack });
        }
    }

    fn list(&mut self, items: &'a [Expr<'a>], position: Position<'a>) -> Delivery {
        let traced = items
            .iter()
            .enumerate()
            .map(|(index, it)| self.inside(Step::Index(index), it, position.item()));
        Delivery::list(traced.collect())
    }

    fn map(
        &mut self,
        expr: &Expr<'a>,
        entries: &'a [(Expr<'a>, Expr<'a>)],
        position: Position<'a>,
    ) -> Delivery {
        let mut map = MapBuilder::new(entries.len());
        for (key, value) in entries {
            let computed = key
                .literal_text()
                .is_none()
                .then(|| self.expr(key, Position::STRING, Route::default()));
            let name = match (key.literal_text(), &computed) {
                (Some(name), _) => name.clone(),
                (None, computed) => {
                    computed.as_ref().and_then(Delivery::text).unwrap_or_default().into()
                }
            };
            let position = position.field(&name, expr.node, &self.deliveries.program.schema);
            let value = self.inside(Step::Field(name.clone()), value, position);
            match computed {
                Some(key) => map.insert(key, value),
                None => map.insert_named(&name, value),
            }
        }
        map.finish()
    }

    fn inside(&mut self, step: Step, expr: &'a Expr<'a>, position: Position<'a>) -> Delivery {
        self.input.path.push(step);
        let value = self.expr(expr, position, Route::default());
        self.input.path.pop();
        value
    }

    /// Takes the next step of a path into a structure that is written out.
    fn part_of(
        &mut self,
        expr: &'a Expr<'a>,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        let Some(part) = route.rest.first().and_then(|step| expr.part(step)) else {
            let whole = self.expr(expr, Position::default(), Route::default());
            return self
                .functions
                .follow(&whole, &route.rest)
                .unwrap_or_else(|_| Delivery::failed());
        };
        route.rest.remove(0);
        self.expr(part, position, route)
    }

    fn literal(
        &mut self,
        expr: &'a Expr<'a>,
        value: &Value,
        position: Position<'a>,
        route: Route<'a>,
    ) -> Delivery {
        let is_typed = matches!(value, Value::Number(_) | Value::Bool(_));
        let needs_string = position.need().is_some_and(|need| need.ty == Type::String);
        if !is_typed
            || !needs_string && self.hops == 0 && !loses_its_spelling(expr.node)
            || expr.node.scalar().is_none_or(|it| !it.is_bare())
        {
            return Delivery::from(value);
        }
        let (node, reader) = (expr.node, route.reader);
        let id = UseId(Fingerprint::of((
            "literal",
            node.span,
            reader.map(|it| it.reference.id),
            position,
        )));
        if self.purpose == Purpose::Uses {
            self.wrong_uses += usize::from(needs_string);
            self.found.literals.push(LiteralUse {
                id,
                node,
                reader,
                is_in_variable: self.hops > 0,
                position,
                input: self.input.clone(),
            });
        }
        match self.assumptions.uses.get(&id) {
            Some(_) => Delivery::string(node.text().unwrap_or_default()),
            None => Delivery::from(value),
        }
    }
}
