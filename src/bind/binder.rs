//! Reuses the bindings that a program has, and collects the entries that new ones need.

use super::expression::{beside_witnesses, text_witness, untyped_witness};
use super::names::{Names, stem};
use crate::config::{Address, Block, Key, Primitive, is_secret, literal};
use crate::deliver::{Access, parse_primitive};
use crate::program::{Alias, Program, escape};
use crate::text::Text;
use crate::yaml::{Node, Value};
use foldhash::HashMap;

const EMPTY: &str = "emptyText";

/// Where the witness goes that keeps an alias as secret as its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Witness {
    InVariable,
    /// In the scalar that reads the alias. This needs no variable, and moves no line.
    InPlace,
}

/// What is written where a key is read.
pub(super) struct Binding {
    /// `${...}`
    pub text: String,
    /// Must stand beside it in a `fn::select`, to keep the key's secrecy.
    pub witness: Option<Value>,
}

pub(crate) struct Binder<'a> {
    program: &'a Program<'a>,
    names: Option<Names>,
    /// The parameters that are aliases, and the variables that add a witness to one.
    aliases: HashMap<(Key, Primitive), Text>,
    witnessed: HashMap<(Key, Primitive), Text>,
    empty: Option<Text>,
    pub(super) configuration: Vec<(Text, Value)>,
    pub(super) variables: Vec<(Text, Value)>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(program: &'a Program<'a>) -> Self {
        let (aliases, witnessed, configuration, variables) = Default::default();
        let mut binder = Self {
            program,
            names: None,
            aliases,
            witnessed,
            empty: None,
            configuration,
            variables,
        };
        for alias in (0..program.parameters.len()).filter_map(|it| program.parameter_alias(it)) {
            let is_usual =
                alias.declaration.alias_of() == Some(alias.key.short(program.project.name));
            if let Some(slot) = binder.reusable(&alias).filter(|_| is_usual) {
                binder.aliases.entry(slot).or_insert(alias.declaration.spelling.into());
            }
        }
        for (index, variable) in program.variables.iter().enumerate() {
            if let Some(slot) = program.variable_alias(index).and_then(|it| binder.reusable(&it)) {
                binder
                    .witnessed
                    .entry(slot)
                    .or_insert(variable.name.text().unwrap_or_default().into());
            }
        }
        binder
    }

    /// An alias serves another reader only if it is the one that we would write.
    fn reusable(&self, alias: &Alias<'_>) -> Option<(Key, Primitive)> {
        let Alias { key, declaration, .. } = alias;
        let is_alike = declaration.block == Block::Configuration
            && declaration.is_secret() == self.is_always_secret(key)
            && declaration.default().is_some() == self.host_default(key).is_some();
        Some((key.clone(), alias.primitive.filter(|_| is_alike)?))
    }

    pub(super) fn bind(&mut self, address: &Address, access: Access, place: Witness) -> Binding {
        let project = &self.program.project;
        let native = format!("${{{}}}", address.text(project.name));
        let primitive = match access {
            Access::Native => return Binding { text: native, witness: None },
            Access::AsText => return Binding { text: self.as_text(&native), witness: None },
            Access::Alias(primitive) => primitive,
        };
        let key = &address.key;
        let wish =
            stem(key) + if primitive == Primitive::String { "Text" } else { type_name(primitive) };
        let strips_secrecy = !key.is_of(project.name) && !self.is_always_secret(key);
        let witness = strips_secrecy.then(|| match primitive {
            Primitive::String => text_witness(&native),
            _ => untyped_witness(&native),
        });
        let (name, witness) = match witness {
            Some(witness) if place == Witness::InVariable => {
                (self.witnessed(key, primitive, &wish, witness), None)
            }
            witness => (self.alias(key, primitive, &wish), witness),
        };
        Binding { text: format!("${{{name}}}"), witness }
    }

    /// A reference that gives a key's text, as the CLI keeps it.
    pub fn exact_text(&mut self, key: &Key) -> String {
        self.bind(&Address::whole(key), Access::Alias(Primitive::String), Witness::InVariable).text
    }

    fn witnessed(&mut self, key: &Key, primitive: Primitive, wish: &str, witness: Value) -> Text {
        if let Some(name) = self.witnessed.get(&(key.clone(), primitive)) {
            return name.clone();
        }
        let alias = self.alias(key, primitive, &format!("{wish}Raw"));
        let name = self.variable(
            wish,
            beside_witnesses(Value::string(format!("${{{alias}}}")), vec![witness]),
        );
        self.witnessed.insert((key.clone(), primitive), name.clone());
        name
    }

    fn alias(&mut self, key: &Key, primitive: Primitive, wish: &str) -> Text {
        if let Some(name) = self.aliases.get(&(key.clone(), primitive)) {
            return name.clone();
        }
        let mut fields = vec![
            ("name", Value::string(escape(key.short(self.program.project.name)))),
            ("type", Value::string(type_name(primitive))),
        ];
        if let Some(default) = self.host_default(key) {
            let typed = default.text().and_then(|text| parse_primitive(text, primitive));
            fields.push(("default", typed.unwrap_or_else(|| literal(default))));
        }
        if self.is_always_secret(key) {
            fields.push(("secret", Value::Bool(true)));
        }
        let name = self.claim(wish);
        self.configuration.push((name.clone(), Value::map(fields)));
        self.aliases.insert((key.clone(), primitive), name.clone());
        name
    }

    /// Older hosts make no secret of a witness that reads a structure with a secret inside.
    fn is_always_secret(&self, key: &Key) -> bool {
        let project = &self.program.project;
        let mut values =
            project.stacks.iter().filter_map(|it| Some(&it.settings.get(key)?.entry.value));
        project.is_declared_secret(key)
            || !key.is_of(project.name) && values.any(|it| !is_secret(it) && it.holds(&is_secret))
    }

    /// A default that only the host applies does not reach an alias, which needs its own copy.
    fn host_default(&self, key: &Key) -> Option<&'a Node> {
        let first = self.program.project.declared(key).find(|it| it.default().is_some());
        first.filter(|it| !it.is_read_by_cli())?.default()
    }

    /// A reference with empty text after it, which the host prints into a string.
    pub(super) fn as_text(&mut self, reference: &str) -> String {
        let existing = || {
            let mut variables = self.program.project.section("variables")?.entries();
            let is_empty = |node: &Node| literal(node) == Value::string("");
            let (name, _) =
                variables.find(|(name, it)| name.starts_with(EMPTY) && is_empty(&it.value))?;
            Some(Text::new(name))
        };
        let known = self.empty.clone().or_else(existing);
        let name = known.unwrap_or_else(|| self.variable(EMPTY, Value::string("")));
        format!("{reference}${{{}}}", self.empty.insert(name))
    }

    /// Adds a variable, and gives the name that it got.
    pub fn variable(&mut self, wish: &str, value: Value) -> Text {
        let name = self.claim(wish);
        self.variables.push((name.clone(), value));
        name
    }

    fn claim(&mut self, wish: &str) -> Text {
        self.names.get_or_insert_with(|| Names::of(self.program)).claim(wish)
    }
}

fn type_name(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::String => "String",
        Primitive::Number => "Number",
        Primitive::Boolean => "Boolean",
    }
}
