//! Reads needs off deliveries. It follows the origins of each input back to its keys and literals,
//! carries the input's position along, and puts together what is meant on the way out.

use super::found::{Found, Noting};
use super::{Assumptions, Meant, Needs, Position, Reader, Wanted};
use crate::config::{Address, Step};
use crate::deliver::{
    Content, Deliveries, Delivery, Functions, Identity, Marks, Origin, OriginId, with_computed_keys,
};
use crate::program::{Function, Input, ReferenceId, Syntax, Takes};
use crate::text::Text;
use crate::yaml::MAX_DEPTH;
use foldhash::{HashMap, HashSet};

/// The way from an input to the delivery at hand, since the last structure or text.
#[derive(Clone, Default)]
pub(super) struct Route<'a> {
    pub reader: Option<Reader<'a>>,
    /// The path that is still to be taken into the delivery.
    pub rest: Vec<Step>,
    pub passes_secret: bool,
}

impl Route<'_> {
    fn through_function(mut self) -> Self {
        self.reader.iter_mut().for_each(|reader| reader.is_direct = false);
        self
    }
}

/// Tells one text, structure or result from every other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Composite {
    Computed(OriginId),
    Written(Identity),
}

/// What was learned of a composite inside a variable, at one position.
#[derive(Clone)]
struct Walked {
    meant: Delivery,
    is_wrong: bool,
}

pub(super) struct OriginWalk<'w, 'a> {
    pub deliveries: &'w Deliveries<'a>,
    pub needs: &'w Needs<'a>,
    pub assumptions: &'w Assumptions,
    pub functions: Functions,
    pub noting: Noting,
    pub found: Found<'a>,
    pub meant: Meant,
    /// `None` in a variable that no input reads.
    pub input: Option<Input>,
    pub is_in_variable: bool,
    /// Each large config value is converted once for each position.
    pub converted: HashMap<(Address, Position<'a>, Syntax), Wanted>,
    /// What a variable holds is walked once for each position, however often it is read.
    walked: HashMap<(Composite, Position<'a>, Noting), Walked>,
    walked_calls: HashSet<OriginId>,
    has_placeholders: bool,
    depth: usize,
}

impl<'w, 'a> OriginWalk<'w, 'a> {
    pub fn new(
        deliveries: &'w Deliveries<'a>,
        needs: &'w Needs<'a>,
        assumptions: &'w Assumptions,
    ) -> Self {
        let received = deliveries.received.map(|_| None);
        Self {
            deliveries,
            needs,
            assumptions,
            functions: Functions::new(deliveries.config.release),
            noting: Noting::Nothing,
            found: Found::default(),
            meant: Meant {
                received,
                through_variables: HashMap::default(),
                depends_on_release: false,
            },
            input: None,
            is_in_variable: false,
            converted: HashMap::default(),
            walked: HashMap::default(),
            walked_calls: HashSet::default(),
            has_placeholders: false,
            depth: 0,
        }
    }

    pub fn meant(mut self) -> Meant {
        self.receivers();
        self.meant
    }

    /// The uses on this stack. What no input reads can still stop Pulumi, or hold a placeholder.
    pub fn uses(mut self) -> Found<'a> {
        let references = &self.deliveries.program.references;
        self.has_placeholders = references.iter().any(|reference| reference.is_placeholder());
        self.found.uses.reserve(references.len());
        self.noting = Noting::Everything;
        self.receivers();
        (self.input, self.is_in_variable) = (None, true);
        self.idle_calls();
        if self.has_placeholders {
            self.idle_placeholders();
        }
        self.found
    }

    fn receivers(&mut self) {
        let program = self.deliveries.program;
        for (id, receiver) in program.receivers.with_ids() {
            let Some(sent) = self.deliveries.of(id) else { continue };
            self.input = Some(Input { receiver: id, path: Vec::new() });
            let meant = self.whole(sent, Position::of_receiver(program, receiver));
            self.found.may_fail |= meant.holds(Marks::FAILED);
            if self.noting == Noting::Nothing {
                self.meant.received[id] = Some(meant);
            }
        }
    }

    /// A call fails when a secret, a placeholder or a later value gives it another type than it takes.
    fn idle_calls(&mut self) {
        let deliveries = self.deliveries;
        for (id, origin) in deliveries.origins.with_ids() {
            let Origin::Call(function, arguments) = origin else { continue };
            if self.walked_calls.contains(&id) {
                continue;
            }
            let wrong_before = self.found.wrong_count;
            for (index, (argument, takes)) in
                arguments.iter().zip(function.signature().takes).enumerate()
            {
                let position = Position::default().argument(*function, index);
                match takes {
                    Takes::Texts if is_written_list(argument) => {
                        argument
                            .items()
                            .iter()
                            .for_each(|item| self.idle_argument(item, position.item()));
                    }
                    Takes::Text | Takes::Texts | Takes::Integer | Takes::Countable => {
                        self.idle_argument(argument, position)
                    }
                    Takes::Result | Takes::Results | Takes::Data | Takes::Anything => {}
                }
            }
            self.found.note_if_wrong(id, wrong_before);
        }
    }

    /// Text is a string whatever it holds, and a call that computes its result has its own turn.
    fn idle_argument(&mut self, argument: &Delivery, position: Position<'a>) {
        match self.deliveries.origin_of(argument) {
            Some(Origin::Text(_)) => {}
            Some(Origin::Call(function, arguments)) if !self.passes_on(*function, arguments) => {}
            _ => _ = self.whole(argument, position),
        }
    }

    fn idle_placeholders(&mut self) {
        let deliveries = self.deliveries;
        self.noting = Noting::LeftoverPlaceholders;
        for (id, variable) in deliveries.program.variables.with_ids() {
            let mut references = deliveries.program.references[variable.references].iter();
            if let Some(value) = &deliveries.variables[id]
                && references.any(|reference| self.found.is_leftover(reference))
            {
                self.whole(value, Position::default());
            }
        }
        // These stand where Pulumi never looks, such as in a resource whose name a key has taken.
        let used: HashSet<ReferenceId> =
            self.found.uses.iter().map(|used| used.origin.id).collect();
        for reference in &deliveries.program.references {
            if reference.is_placeholder() && !used.contains(&reference.id) {
                let position = if reference.whole { Position::default() } else { Position::TEXT };
                self.end(
                    reference,
                    position,
                    Route { rest: reference.path.clone(), ..Route::default() },
                );
            }
        }
    }

    fn whole(&mut self, sent: &Delivery, position: Position<'a>) -> Delivery {
        self.walk(sent, position, Route::default())
    }

    /// What is meant at the end of the route's path into `sent`, which stands at `position` there.
    fn walk(&mut self, sent: &Delivery, position: Position<'a>, mut route: Route<'a>) -> Delivery {
        // Variables can nest without end, so what lies past this depth is left as it is.
        if !sent.holds(Marks::TRACED) || self.depth > 2 * MAX_DEPTH {
            self.meant.depends_on_release |= sent.holds(Marks::TRACED);
            return self.part_at(sent, &route.rest);
        }
        let (deliveries, wrong_before) = (self.deliveries, self.found.wrong_count);
        self.depth += 1;
        let meant = match deliveries.origin_of(sent) {
            Some(Origin::Literal(node)) if route.rest.is_empty() => {
                self.literal(node, sent, position, &route)
            }
            Some(Origin::Reference(id)) => {
                let reference = &deliveries.program.references[*id];
                route.rest.splice(..0, reference.path.iter().cloned());
                self.end(reference, position, route)
            }
            Some(Origin::Variable { reference, whole }) => {
                self.read_variable(*reference, whole, position, route)
            }
            Some(Origin::Invoke(call)) => {
                let part = self.part_at(sent, &route.rest);
                self.result(call, part, position, &route)
            }
            Some(Origin::Call(function, arguments)) if self.passes_on(*function, arguments) => {
                self.note_call(sent);
                self.passing_call(*function, arguments, position, route.through_function())
            }
            _ if route.rest.is_empty() => self.composite_once(sent, position),
            _ => self.step_into(sent, position, route),
        };
        self.depth -= 1;
        if let Some(origin) = sent.origin() {
            self.found.note_if_wrong(origin, wrong_before);
        }
        meant
    }

    fn part_at(&self, whole: &Delivery, path: &[Step]) -> Delivery {
        self.functions.follow(whole, path).unwrap_or_else(|_| Delivery::failed())
    }

    fn note_call(&mut self, result: &Delivery) {
        if self.noting == Noting::Everything {
            self.walked_calls.extend(result.origin());
        }
    }

    fn read_variable(
        &mut self,
        id: ReferenceId,
        whole: &Delivery,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        let reference = &self.deliveries.program.references[id];
        let gives_it_whole = route.rest.is_empty();
        route.rest.splice(..0, reference.path.iter().cloned());
        route.reader.get_or_insert(Reader {
            reference,
            is_direct: true,
            is_chosen_by_value: false,
        });
        let meant = self.enter_variable(whole, position, route);
        if gives_it_whole && self.is_computing_a_receiver() {
            self.meant.through_variables.insert(id, meant.clone());
        }
        meant
    }

    fn is_computing_a_receiver(&self) -> bool {
        !self.is_in_variable && self.noting == Noting::Nothing
    }

    fn enter_variable(
        &mut self,
        whole: &Delivery,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        route.passes_secret |= whole.holds(Marks::SECRET);
        let was_in_variable = std::mem::replace(&mut self.is_in_variable, true);
        let meant = self.walk(whole, position, route);
        self.is_in_variable = was_in_variable;
        meant.with_secrecy_of(whole)
    }

    /// Takes the next step of a path into a structure that is written in the program.
    fn step_into(
        &mut self,
        sent: &Delivery,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        let part = match (self.deliveries.origin_of(sent), route.rest.first()) {
            (None, Some(step)) => sent.part(step),
            (Some(Origin::Entries(entries)), Some(Step::Field(name))) => {
                entries.iter().rfind(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
            }
            _ => None,
        };
        let Some(part) = part else {
            let whole = self.whole(sent, Position::default());
            return self.part_at(&whole, &route.rest);
        };
        route.rest.remove(0);
        self.walk(part, position, route)
    }

    fn composite_once(&mut self, sent: &Delivery, position: Position<'a>) -> Delivery {
        if !self.is_in_variable {
            return self.composite(sent, position);
        }
        let composite =
            sent.origin().map_or(Composite::Written(sent.identity()), Composite::Computed);
        let key = (composite, position, self.noting);
        if let Some(Walked { meant, is_wrong }) = self.walked.get(&key).cloned() {
            self.found.wrong_count += usize::from(is_wrong);
            return meant;
        }
        let wrong_before = self.found.wrong_count;
        let meant = self.composite(sent, position);
        let is_wrong = self.found.wrong_count > wrong_before;
        self.walked.insert(key, Walked { meant: meant.clone(), is_wrong });
        meant
    }

    /// Text, a structure or a function's result, as a whole.
    fn composite(&mut self, sent: &Delivery, position: Position<'a>) -> Delivery {
        match (self.deliveries.origin_of(sent), sent.content()) {
            (Some(Origin::Text(pieces)), _) => {
                let pieces: Vec<Delivery> = pieces.iter().map(|piece| self.piece(piece)).collect();
                self.functions.text(&pieces)
            }
            (Some(Origin::Entries(entries)), _) => self.computed_map(entries, position),
            (Some(Origin::Call(function, arguments)), _) => {
                self.note_call(sent);
                self.computing_call(*function, arguments, position)
            }
            (_, Content::List(items)) => {
                let items = items.iter().enumerate();
                Delivery::list(
                    items
                        .map(|(index, item)| self.part(Step::Index(index), item, position.item()))
                        .collect(),
                )
            }
            (_, Content::Map(entries)) => {
                let position = position.of_map_with(|name| entries.get(name).is_some());
                Delivery::map(
                    entries
                        .iter()
                        .map(|(name, value)| (name.clone(), self.entry(name, value, position)))
                        .collect(),
                )
            }
            _ => sent.clone(),
        }
    }

    fn computed_map(
        &mut self,
        entries: &[(Delivery, Delivery)],
        position: Position<'a>,
    ) -> Delivery {
        let position =
            position.of_map_with(|name| entries.iter().any(|(key, _)| key.text() == Some(name)));
        let mut meant = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let key = self.whole(key, Position::STRING);
            let value = self.entry(&key.text().unwrap_or_default().into(), value, position);
            meant.push((key, value));
        }
        with_computed_keys(&meant)
    }

    fn entry(&mut self, name: &Text, value: &Delivery, map: Position<'a>) -> Delivery {
        if !value.holds(Marks::TRACED) {
            return value.clone();
        }
        let position = map.field(name, &self.deliveries.program.schema);
        self.part(Step::Field(name.clone()), value, position)
    }

    fn part(&mut self, step: Step, sent: &Delivery, position: Position<'a>) -> Delivery {
        if let Some(input) = &mut self.input {
            input.path.push(step);
        }
        let meant = self.whole(sent, position);
        if let Some(input) = &mut self.input {
            input.path.pop();
        }
        meant
    }

    /// What is meant tells a null from the text `null`, which Pulumi takes for one and a binding mends.
    fn piece(&mut self, sent: &Delivery) -> Delivery {
        let meant = self.whole(sent, Position::TEXT);
        let is_null = |value: &Delivery| matches!(value.content(), Content::Null);
        if let Some(Origin::Reference(id) | Origin::Variable { reference: id, .. }) =
            self.deliveries.origin_of(sent)
            && self.noting == Noting::Everything
            && is_null(sent)
            && !sent.is(Marks::TENTATIVE)
            && (is_null(&meant) || meant.text() == Some("<nil>"))
        {
            self.found.nulls.push(*id);
        }
        meant
    }

    fn computing_call(
        &mut self,
        function: Function,
        arguments: &[Delivery],
        position: Position<'a>,
    ) -> Delivery {
        let meant: Vec<Delivery> = match arguments {
            // One placeholder may stand for both arguments.
            [both] if function.takes_pair() => vec![self.whole(both, Position::default())],
            [index, choices] if function == Function::Select => {
                let list = position.argument(function, 1).selecting(self.literal_index(index));
                vec![self.whole(index, position.argument(function, 0)), self.whole(choices, list)]
            }
            _ => arguments
                .iter()
                .enumerate()
                .map(|(index, argument)| self.whole(argument, position.argument(function, index)))
                .collect(),
        };
        let result = self.deliveries.call(function, &meant, &mut self.functions);
        result.unwrap_or_else(|_| Delivery::failed())
    }

    /// The index of an `fn::select`, where no key can change it.
    fn literal_index(&self, index: &Delivery) -> Option<u16> {
        let Origin::Literal(node) = self.deliveries.origin_of(index)? else { return None };
        node.text()?.parse().ok()
    }

    /// Whether the result is an argument, or an item of a list that is written in the program.
    fn passes_on(&self, function: Function, arguments: &[Delivery]) -> bool {
        function.is_in(self.deliveries.config.release)
            && match (function.signature().takes, arguments) {
                ([Takes::Result], [_]) => true,
                ([Takes::Results], [list]) => is_written_list(list) && list.items().len() == 1,
                ([Takes::Integer, Takes::Results], [_, choices]) => {
                    is_written_list(choices) || self.list_in_variable(choices).is_some()
                }
                _ => false,
            }
    }

    /// For a reference to a variable that is a written list.
    fn list_in_variable(&self, choices: &Delivery) -> Option<(ReferenceId, &'w Delivery)> {
        let Origin::Variable { reference, whole } = self.deliveries.origin_of(choices)? else {
            return None;
        };
        let is_whole = self.deliveries.program.references[*reference].path.is_empty();
        (is_whole && is_written_list(whole)).then_some((*reference, whole))
    }

    fn passing_call(
        &mut self,
        function: Function,
        arguments: &[Delivery],
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        match arguments {
            [index, choices] => self.select(index, choices, position, route),
            [list] if function.signature().takes == [Takes::Results] => {
                route.rest.insert(0, Step::Index(0));
                self.walk(list, position, route)
            }
            [argument] => {
                route.passes_secret = function == Function::Secret;
                let meant = self.walk(argument, position, route);
                self.functions.call(function, &[meant]).unwrap_or_else(|_| Delivery::failed())
            }
            _ => Delivery::failed(),
        }
    }

    /// Only the item that is chosen reaches the input. The placeholders in the others get its position too.
    fn select(
        &mut self,
        index: &Delivery,
        choices: &Delivery,
        position: Position<'a>,
        mut route: Route<'a>,
    ) -> Delivery {
        if let Some(reader) = &mut route.reader {
            reader.is_chosen_by_value |= self.literal_index(index).is_none();
        }
        let index = self.whole(index, Position::default().argument(Function::Select, 0));
        let all = if route.rest.is_empty() { position.listed() } else { Position::default() };
        let Content::Number(number) = *index.content() else {
            let choices = self.whole(choices, all);
            let chosen = self.functions.call(Function::Select, &[index, choices]);
            return self.part_at(&chosen.unwrap_or_else(|_| Delivery::failed()), &route.rest);
        };
        let (place, gives_it_whole) = (number as usize, route.rest.is_empty());
        route.rest.insert(0, Step::Index(place));
        let chosen = match self.list_in_variable(choices) {
            // This reference gives the list, and so is no reader of the item.
            Some((reference, list)) => {
                let chosen = self.enter_variable(list, position, route);
                if gives_it_whole && self.is_computing_a_receiver() {
                    self.meant
                        .through_variables
                        .insert(reference, with_item(choices, place, &chosen));
                }
                chosen
            }
            None => self.walk(choices, position, route),
        };
        if self.has_placeholders {
            let noting = std::mem::replace(&mut self.noting, Noting::LeftoverPlaceholders);
            self.whole(choices, all);
            self.noting = noting;
        }
        chosen.with_secrecy_of(&index)
    }
}

fn is_written_list(delivery: &Delivery) -> bool {
    delivery.origin().is_none() && matches!(delivery.content(), Content::List(_))
}

fn with_item(list: &Delivery, place: usize, item: &Delivery) -> Delivery {
    if list.items().get(place).is_none_or(|sent| sent == item) {
        return list.clone();
    }
    let items = list.items().iter().enumerate();
    Delivery::list(
        items.map(|(index, sent)| if index == place { item } else { sent }).cloned().collect(),
    )
}
