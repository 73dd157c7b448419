//! Names bindings, reuses those that exist, and collects the entries that new ones need.

use super::Binding;
use crate::pulumi::host::Raw;
use crate::pulumi::{Address, Key, Step, literal};
use crate::resolve::{Analysis, Part, parts};
use crate::text::Text;
use crate::yaml::{Node, Value};
use foldhash::{HashMap, HashSet};

pub(super) fn call(function: &str, argument: Value) -> Value {
    Value::map([(format!("fn::{function}"), argument)])
}

pub(super) fn select(index: u8, choices: Value) -> Value {
    call("select", Value::List(vec![Value::Number(index.into()), choices]))
}

/// The first choice, which the host makes secret when any witness is.
pub(super) fn with_secrecy(chosen: Value, witnesses: Vec<Value>) -> Value {
    select(0, Value::List(std::iter::once(chosen).chain(witnesses).collect()))
}

pub(super) struct Reference {
    /// `${...}`
    pub text: String,
    /// Must stand beside the reference in a `fn::select`, to keep the key's secrecy.
    pub witness: Option<Value>,
}

pub(super) struct Binder<'a> {
    analysis: &'a Analysis<'a>,
    /// Adding to `variables:` would move lines, so witnesses go to the place of use.
    keep_lines: bool,
    taken: Option<HashSet<Text>>,
    /// The last number tried after each wish.
    numbers: HashMap<Text, usize>,
    known: HashMap<(Address, Binding), Text>,
    empty: Option<Text>,
    pub configuration: Vec<(Text, Value)>,
    pub variables: Vec<(Text, Value)>,
}

const EMPTY: &str = "emptyText";

impl<'a> Binder<'a> {
    pub fn new(analysis: &'a Analysis<'a>, keep_lines: bool) -> Self {
        let project = analysis.project;
        let mut known = HashMap::default();
        for (name, alias) in analysis.aliases.iter().rev() {
            let fits = !alias.strips_secrecy
                && alias.declaration.is_secret() == project.is_declared_secret(&alias.key)
                && alias.declaration.default().is_some()
                    == host_default(analysis, &alias.key).is_some();
            if let (Some(raw), true) = (alias.raw, fits) {
                let address = Address::whole(&alias.key);
                known.insert((address, Binding::Alias(raw)), Text::new(name));
            }
        }
        Self {
            analysis,
            keep_lines,
            taken: None,
            numbers: HashMap::default(),
            known,
            empty: None,
            configuration: Vec::new(),
            variables: Vec::new(),
        }
    }

    pub fn reference(&mut self, address: &Address, binding: Binding) -> Reference {
        let project = self.analysis.project;
        let native = format!("${{{}}}", address.text(project.name));
        let guarded = !address.key.is_of(project.name) && !project.is_declared_secret(&address.key);
        let witness = match binding {
            Binding::Native => return Reference { text: native, witness: None },
            Binding::AsText => {
                return Reference { text: format!("{native}${{{}}}", self.empty()), witness: None };
            }
            Binding::Alias(raw) if guarded => Some(witness(&native, raw)),
            Binding::Alias(_) | Binding::SecretText => None,
        };
        let slot = (address.clone(), binding);
        let name = match self.known.get(&slot) {
            Some(name) => name.clone(),
            None => self.alias(address, binding, witness.clone()),
        };
        self.known.insert(slot, name.clone());
        Reference { text: format!("${{{name}}}"), witness: witness.filter(|_| self.keep_lines) }
    }

    fn alias(&mut self, address: &Address, binding: Binding, witness: Option<Value>) -> Text {
        let raw = if let Binding::Alias(raw) = binding { raw } else { Raw::String };
        let project = self.analysis.project;
        let key = &address.key;
        let mut fields = vec![
            ("name", Value::string(crate::resolve::escape(key.short(project.name)))),
            ("type", Value::string(raw.name())),
        ];
        if let Some(default) = host_default(self.analysis, key) {
            let typed = default.text().and_then(|text| raw.parse(text));
            fields.push(("default", typed.unwrap_or_else(|| literal(default))));
        }
        if project.is_declared_secret(key) || binding == Binding::SecretText {
            fields.push(("secret", Value::Bool(true)));
        }
        let wish = stem(address) + if raw == Raw::String { "Text" } else { raw.name() };
        let witness = witness.filter(|_| !self.keep_lines);
        let alias = self.name(&if witness.is_some() { format!("{wish}Raw") } else { wish.clone() });
        self.configuration.push((alias.clone(), Value::map(fields)));
        match witness {
            Some(witness) => self.variable(
                &wish,
                with_secrecy(Value::string(format!("${{{alias}}}")), vec![witness]),
            ),
            None => alias,
        }
    }

    fn empty(&mut self) -> Text {
        let existing = || {
            let variables = self.analysis.project.section("variables");
            let (name, _) = variables?.entries().find(|(name, it)| {
                name.starts_with(EMPTY) && literal(&it.value) == Value::string("")
            })?;
            Some(Text::new(name))
        };
        let known = self.empty.clone().or_else(existing);
        let name = known.unwrap_or_else(|| self.variable(EMPTY, Value::string("")));
        self.empty.insert(name).clone()
    }

    pub fn variable(&mut self, wish: &str, value: Value) -> Text {
        let name = self.name(wish);
        self.variables.push((name.clone(), value));
        name
    }

    /// The wish, or the wish with a number after it.
    fn name(&mut self, wish: &str) -> Text {
        let taken = self.taken.get_or_insert_with(|| names_in_use(self.analysis));
        let mut name = Text::new(wish);
        while !taken.insert(name.clone()) {
            let number = self.numbers.entry(Text::new(wish)).or_insert(1);
            *number += 1;
            name = format!("{wish}{number}").into();
        }
        name
    }
}

/// The checker refuses a string beside a number or boolean, but gives `fn::toBase64` no type.
fn witness(native: &str, raw: Raw) -> Value {
    let text = Value::string(format!("secret if {native} is"));
    if raw == Raw::String { text } else { call("toBase64", text) }
}

/// A default that only the host applies does not reach an alias, which needs its own copy.
fn host_default<'a>(analysis: &Analysis<'a>, key: &Key) -> Option<&'a Node> {
    let first = analysis.project.declared(key).find(|it| it.default().is_some());
    first.filter(|it| it.host_only)?.default()
}

fn names_in_use(analysis: &Analysis<'_>) -> HashSet<Text> {
    let project = analysis.project;
    let sections = ["resources", "variables", "config", "configuration"];
    let entries = sections.iter().filter_map(|name| project.section(name)).flat_map(Node::entries);
    let mut names: HashSet<Text> = entries.map(|(name, _)| name.into()).collect();
    names.extend(project.keys.iter().map(|key| Text::new(key.short(project.name))));
    names.extend(parts(&project.program.source.text).filter_map(|(_, part)| match part {
        Part::Reference { root, .. } => Some(root),
        _ => None,
    }));
    names
}

/// `cloud_run:APP_USE_PPROF` gives `appUsePprof`.
fn stem(address: &Address) -> String {
    let fields = address.path.iter().filter_map(|step| match step {
        Step::Field(name) => Some(name.as_str()),
        Step::Index(_) => None,
    });
    let names = std::iter::once(address.key.name()).chain(fields);
    let mut stem = String::new();
    for word in names.flat_map(|name| name.split(|it: char| !it.is_alphanumeric())) {
        let word =
            if word.contains(char::is_lowercase) { word.to_owned() } else { word.to_lowercase() };
        let mut letters = word.chars();
        match letters.next() {
            Some(first) if stem.is_empty() => stem.extend(first.to_lowercase()),
            first => stem.extend(first.into_iter().flat_map(char::to_uppercase)),
        }
        stem.extend(letters);
    }
    if stem.starts_with(char::is_alphabetic) { stem } else { format!("key{stem}") }
}
