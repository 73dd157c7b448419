//! Walks a program, and lists its placeholders, references and bare literals with their positions.

use super::need::Need;
use super::{Part, Reason, Type, parts};
use crate::pulumi::{Call, File, Reading, Token, TokenKind, call, read};
use crate::schema::Schema;
use crate::text::Span;
use crate::yaml::{Node, Offsets, Tag};

/// What the host does with a string in this place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Slot {
    #[default]
    Expression,
    /// It must be a literal, such as a resource's `type`.
    Literal,
    /// A key inside a value. Older hosts panic when it holds a reference.
    Key,
    /// A name that is taken as it stands: `$$` stays `$$`.
    Name,
    /// A project setting, which the CLI reads before any compiler runs.
    Setting,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place<'a> {
    pub need: Need<'a>,
    pub slot: Slot,
    /// In a variable, where the need comes from the places that use the variable.
    pub inherits: bool,
}

impl<'a> Place<'a> {
    fn needing(need: Need<'a>) -> Self {
        Self { need, ..Self::default() }
    }

    fn slot(slot: Slot) -> Self {
        Self { slot, need: Need::scalar(Type::String, Reason::Argument), inherits: false }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Mention<'a> {
    /// The scalar that holds it.
    pub node: &'a Node,
    /// Its place in the scalar's decoded text.
    pub decoded: Span,
    pub span: Span,
    /// Whether it is all of the scalar.
    pub whole: bool,
    pub slot: Slot,
    pub part: Part<'a>,
    pub(super) place: Place<'a>,
}

/// Calls `visit` on the values directly inside an expression.
pub(super) fn descend<'a>(
    node: &'a Node,
    place: Place<'a>,
    schema: &'a Schema,
    visit: &mut dyn FnMut(&'a Node, Place<'a>),
) {
    let inner = |need| Place { need, ..place };
    let Some((call, argument)) = call(node) else {
        node.items().iter().for_each(|item| visit(item, inner(place.need.item())));
        for (name, entry) in node.entries() {
            visit(&entry.value, inner(place.need.field(name, node, schema)));
        }
        return;
    };
    let string = Need::scalar(Type::String, Reason::Argument);
    let index = Place::needing(Need::scalar(Type::Integer, Reason::Argument));
    let mut pair = |places: [Place<'a>; 2]| {
        let places = places.into_iter().chain(std::iter::repeat(Place::default()));
        argument.children().zip(places).for_each(|(node, place)| visit(node, place));
    };
    match call {
        Call::Join if argument.scalar().is_none() => {
            pair([string, string.listed()].map(Place::needing))
        }
        Call::Split if argument.scalar().is_none() => pair([string, string].map(Place::needing)),
        Call::Select if argument.scalar().is_none() => pair([index, inner(place.need.listed())]),
        Call::Secret => visit(argument, place),
        Call::ToJson => visit(argument, Place::needing(Need::UNTOUCHED)),
        Call::OfText => visit(argument, Place::needing(string)),
        Call::Invoke { function, arguments, options } => {
            let token = function.and_then(|it| Token::new(TokenKind::Function, it, options));
            let inputs = Place::needing(Need::fields(token.and_then(|it| schema.inputs(&it))));
            if arguments.is_some_and(|it| std::ptr::eq(it, argument)) {
                return visit(argument, inputs);
            }
            for (name, entry) in argument.entries() {
                match name.to_ascii_lowercase().as_str() {
                    "arguments" => visit(&entry.value, inputs),
                    "options" => each_option(&entry.value, visit),
                    _ => visit(&entry.value, Place::slot(Slot::Literal)),
                }
            }
        }
        _ => visit(argument, Place::default()),
    }
}

fn each_option<'a>(options: &'a Node, visit: &mut dyn FnMut(&'a Node, Place<'a>)) {
    let flag = Need::scalar(Type::Boolean, Reason::Argument);
    let literal = |need| Place { need, ..Place::slot(Slot::Literal) };
    for (name, entry) in options.entries() {
        let place = match name.to_ascii_lowercase().as_str() {
            "protect" => Place::needing(flag),
            "deletebeforereplace" | "retainondelete" => literal(flag),
            "version" | "import" | "plugindownloadurl" => Place::slot(Slot::Literal),
            "additionalsecretoutputs" | "ignorechanges" | "replaceonchanges" | "hidediffs" => {
                literal(Place::slot(Slot::Literal).need.listed())
            }
            "customtimeouts" => literal(Need::default()),
            _ => Place::default(),
        };
        visit(&entry.value, place);
    }
}

pub(super) struct Walk<'a> {
    source: &'a str,
    schema: &'a Schema,
    pub mentions: Vec<Mention<'a>>,
    /// Unquoted numbers and booleans.
    pub literals: Vec<(&'a Node, Place<'a>)>,
}

impl<'a> Walk<'a> {
    /// `skip` names variables that are bindings, not uses.
    pub fn program(program: &'a File, schema: &'a Schema, skip: &dyn Fn(&str) -> bool) -> Self {
        let source = program.source.text.as_str();
        let mut walk = Self { source, schema, mentions: Vec::new(), literals: Vec::new() };
        for (section, entry) in program.root().entries() {
            let node = &entry.value;
            match section.to_ascii_lowercase().as_str() {
                "variables" => {
                    for (_, variable) in node.entries().filter(|(name, _)| !skip(name)) {
                        walk.scalar(&variable.key, Place::slot(Slot::Name));
                        walk.value(&variable.value, Place { inherits: true, ..Place::default() });
                    }
                }
                "resources" => {
                    for (_, resource) in node.entries() {
                        walk.scalar(&resource.key, Place::slot(Slot::Name));
                        walk.resource(&resource.value);
                    }
                }
                "outputs" => walk.properties(node, Need::default()),
                "config" | "configuration" | "pyamlfix" | "template" => {}
                _ => walk.value(node, Place { slot: Slot::Setting, ..Place::default() }),
            }
        }
        walk
    }

    fn resource(&mut self, resource: &'a Node) {
        let schema = self.schema;
        let token = resource.field("type").and_then(|it| Token::new(TokenKind::Resource, it, None));
        let token = token.as_ref();
        for (name, entry) in resource.entries() {
            let node = &entry.value;
            match name.to_ascii_lowercase().as_str() {
                "properties" => {
                    self.properties(node, Need::fields(token.and_then(|it| schema.inputs(it))))
                }
                "options" => each_option(node, &mut |node, place| self.value(node, place)),
                "get" => {
                    for (name, entry) in node.entries() {
                        if name.eq_ignore_ascii_case("state") {
                            self.properties(
                                &entry.value,
                                Need::fields(token.and_then(|it| schema.state(it))),
                            );
                        } else {
                            self.value(&entry.value, Place::slot(Slot::Expression));
                        }
                    }
                }
                "type" | "name" => self.value(node, Place::slot(Slot::Literal)),
                _ => self.value(node, Place { slot: Slot::Literal, ..Place::default() }),
            }
        }
    }

    fn properties(&mut self, node: &'a Node, need: Need<'a>) {
        if node.mapping().is_none() {
            return self.value(node, Place::needing(need));
        }
        for (name, entry) in node.entries() {
            self.scalar(&entry.key, Place::slot(Slot::Name));
            self.value(&entry.value, Place::needing(need.field(name, node, self.schema)));
        }
    }

    fn value(&mut self, node: &'a Node, place: Place<'a>) {
        let Some(scalar) = node.scalar() else {
            let keys = if place.slot == Slot::Setting { Slot::Setting } else { Slot::Key };
            node.entries().for_each(|(_, entry)| self.scalar(&entry.key, Place::slot(keys)));
            return descend(node, place, self.schema, &mut |node, place| self.value(node, place));
        };
        let matters = scalar.is_bare() && (place.inherits || place.need.is_known());
        if matters && matches!(read(scalar), Reading::Int(_) | Reading::Float(_) | Reading::Bool(_))
        {
            self.literals.push((node, place));
        }
        self.scalar(node, place);
    }

    fn scalar(&mut self, node: &'a Node, place: Place<'a>) {
        let Some(text) = node.text().filter(|text| text.as_bytes().contains(&b'$')) else { return };
        let mut offsets = Offsets::new(self.source, node);
        for (decoded, part) in parts(text) {
            let slot = place.slot;
            if matches!(part, Part::Reference { .. }) && matches!(slot, Slot::Name | Slot::Setting)
            {
                continue;
            }
            let tagged = node.scalar().is_some_and(|it| it.tag != Tag::None);
            let is_text = matches!(slot, Slot::Key | Slot::Name)
                || tagged && !matches!(part, Part::Reference { .. });
            let whole = decoded == Span::new(0, text.len()) && !is_text;
            let place = if whole { place } else { Place::needing(Need::TEXT) };
            let span = offsets.locate(decoded);
            self.mentions.push(Mention { node, decoded, span, whole, slot, part, place });
        }
    }
}
