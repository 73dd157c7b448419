//! What the author of a generated program intends each input to receive. It shares nothing with
//! pyamlfix's model: it works from the generator's own tree, and from `docs/types.md`.

use super::expr::{Expr, FIELDS, OfText, Step, Syntax};
use super::values::{INNER_QUOTES, LONG_INTEGER, Spelling, Value};
use super::{Config, Generated, Input};
use base64::Engine;
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;

/// How an error names the null that makes a function fail.
const NULL_IN_A_FUNCTION: &str = "not null";
/// The same for a secret in a map's key, where neither inlined text nor a placeholder's binding can
/// stand.
const SECRET_IN_A_KEY: [&str; 2] = ["would no longer be secret", "does not allow a reference here"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExpectedType {
    Text,
    /// A list or map of texts.
    Texts,
    Integer,
    Boolean,
    /// Any value will do, so a key's declared type decides.
    Free,
    /// The provider has a type, and no file says which.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intended {
    Exactly(Json),
    /// Any scalar that reads as one of these texts.
    ReadsAs(Vec<&'static str>),
    List(Vec<Intended>),
    Map(Vec<Intended>),
    /// Text that is the JSON of this.
    JsonOf(Box<Intended>),
    /// No value is right, as for a null inside text.
    Nothing,
}

/// All that the generator knows of one input on one stack.
#[derive(Debug, Default)]
pub struct Notes {
    /// Whether anything says which type a part of it needs.
    pub has_expected_type: bool,
    pub is_secret: bool,
    pub has_placeholder: bool,
    /// The keys and literals that it is made of.
    pub ingredients: BTreeSet<String>,
    /// Those for which pyamlfix may block the run, since no file says what was intended.
    pub hazards: BTreeSet<String>,
    /// The keys that reach it where no type is known.
    pub untyped: BTreeSet<String>,
    /// The keys that reach it through a variable.
    pub relayed: BTreeSet<String>,
    /// The secrets in it that Pulumi's guess changes, where only the hook can tell.
    pub has_secret_of_unknown_type: bool,
    pub has_secret_with_inner_quotes: bool,
}

pub struct Expectation {
    pub intended: Intended,
    pub notes: Notes,
}

struct Reader<'a> {
    project: &'a Generated,
    config: &'a Config,
    notes: Notes,
    open_variables: usize,
    /// Whether the value is a part of a list or map that `fn::toJSON` writes.
    is_in_json: bool,
}

impl Generated {
    pub fn expectation(&self, input: &Input, config: &Config) -> Expectation {
        let mut reader = Reader::new(self, config);
        let intended = reader.expr(&input.value, input.expected_type, &[]);
        Expectation { intended, notes: reader.notes }
    }

    /// The keys and literals for which pyamlfix may block a run of this stack.
    pub fn hazards(&self, stack: usize) -> BTreeSet<String> {
        let config = &self.configs[stack];
        let of_inputs =
            self.inputs.iter().flat_map(|it| self.expectation(it, config).notes.hazards);
        // A variable that nothing reads can still fail, and its placeholders still need a value.
        let of_variables = self.variables.iter().flat_map(|variable| {
            let mut reader = Reader::new(self, config);
            reader.expr(variable, ExpectedType::Unknown, &[]);
            let Notes { hazards, has_placeholder, .. } = reader.notes;
            hazards.into_iter().filter(move |it| has_placeholder || it == NULL_IN_A_FUNCTION)
        });
        of_inputs.chain(of_variables).chain(self.contested_secrets(config)).collect()
    }

    /// Whether a variable carries the key to an input of unknown type, which no binding in it may
    /// change.
    pub fn relays_untyped(&self, key: &str, stack: usize) -> bool {
        let mut notes =
            self.inputs.iter().map(|it| self.expectation(it, &self.configs[stack]).notes);
        notes.any(|notes| notes.relayed.contains(key) && notes.untyped.contains(key))
    }

    /// A secret that variables carry both to a known and to an unknown expected type can be neither
    /// bound in the variable nor copied. Returns those keys, and the inputs that they reach.
    fn contested_secrets(&self, config: &Config) -> Vec<String> {
        let all: Vec<(&Input, Notes)> =
            self.inputs.iter().map(|it| (it, self.expectation(it, config).notes)).collect();
        let is_untyped = |key: &String| {
            all.iter().any(|(_, notes)| notes.relayed.contains(key) && notes.untyped.contains(key))
        };
        let mut names = Vec::new();
        let is_needed = |key: &String| {
            all.iter().any(|(_, notes)| notes.relayed.contains(key) && notes.has_expected_type)
        };
        let is_contested =
            |key: &&String| config[*key].holds_secret() && is_untyped(key) && is_needed(key);
        for (input, notes) in &all {
            for key in notes.relayed.iter().filter(is_contested) {
                names.extend([key.clone(), input.owner()]);
            }
        }
        names
    }
}

/// A key's value on its way to an input.
#[derive(Clone, Copy)]
struct Read<'a> {
    name: &'a str,
    syntax: Syntax,
    is_nested: bool,
}

impl<'a> Reader<'a> {
    fn new(project: &'a Generated, config: &'a Config) -> Self {
        Self { project, config, notes: Notes::default(), open_variables: 0, is_in_json: false }
    }

    /// `path` is what the readers of a variable still take from the expression's value.
    fn expr(&mut self, expr: &Expr, expected_type: ExpectedType, path: &[Step]) -> Intended {
        let further = |step: &Option<Step>| [step.as_slice(), path].concat();
        match (expr, path) {
            (Expr::Literal(spelling), _) => self.literal(spelling, expected_type),
            (Expr::Key { name, step, syntax }, _) => {
                self.key(name, *syntax, expected_type, &further(step))
            }
            (Expr::Variable { index, step }, _) => {
                self.notes.ingredients.insert(format!("${{v{index}"));
                self.open_variables += 1;
                let intended =
                    self.expr(&self.project.variables[*index], expected_type, &further(step));
                self.open_variables -= 1;
                intended
            }
            (Expr::List(parts) | Expr::Map(parts), [step, rest @ ..]) => {
                self.expr(&parts[step.index()], expected_type, rest)
            }
            (Expr::List(parts), []) => Intended::List(self.parts(parts, expected_type)),
            (Expr::Map(parts), []) => Intended::Map(self.parts(parts, expected_type)),
            (Expr::Select { index, list }, _) => {
                if !matches!(**index, Expr::Literal(_)) {
                    self.note_hazards_of_each_item(list, expected_type);
                }
                let index = self.index(index);
                self.expr(list, expected_type, &[&[Step::Item(index)], path].concat())
            }
            (Expr::Secret(inner), _) => {
                let intended = self.expr(inner, expected_type, path);
                self.notes.is_secret |= !intended.may_be_null();
                intended
            }
            (Expr::Unsecret(inner), _) => {
                let was_secret = self.notes.is_secret;
                let intended = self.expr(inner, expected_type, path);
                self.notes.is_secret = was_secret;
                intended
            }
            (Expr::SingleOrNone(inner), _) => self.expr(inner, expected_type, path),
            (Expr::ToJson(inner), _) => self.json(inner),
            (Expr::Text(parts), _) => match [self.text(&parts[0]), self.text(&parts[1])] {
                [Some(one), Some(other)] => Intended::Exactly(json!(format!("v{one}-{other}"))),
                _ => Intended::Nothing,
            },
            (Expr::OfText(function, text), _) => {
                if matches!(function, OfText::KeyOfJson)
                    && (self.config.values().any(Value::holds_secret)
                        || self.project.program().contains("fn::secret"))
                {
                    self.notes.hazards.extend(SECRET_IN_A_KEY.map(str::to_owned));
                }
                self.text(text).map_or(Intended::Nothing, |it| function.of(&it))
            }
        }
    }

    fn parts(&mut self, parts: &[Expr; 2], expected_type: ExpectedType) -> Vec<Intended> {
        parts.iter().map(|part| self.expr(part, expected_type.of_parts(), &[])).collect()
    }

    /// An index from a key may choose any item of a list from a key.
    fn note_hazards_of_each_item(&mut self, list: &Expr, expected_type: ExpectedType) {
        if matches!(list, Expr::Key { .. } | Expr::Variable { .. }) {
            let mut reader = Reader { notes: Notes::default(), ..*self };
            reader.expr(list, expected_type, &[]);
            self.notes.hazards.extend(reader.notes.hazards);
        }
    }

    fn index(&mut self, index: &Expr) -> usize {
        let had_need = self.notes.has_expected_type;
        let intended = self.expr(index, ExpectedType::Integer, &[]);
        self.notes.has_expected_type = had_need;
        usize::from(intended == Intended::Exactly(json!(1)))
    }

    fn text(&mut self, expr: &Expr) -> Option<String> {
        self.notes.has_expected_type = true;
        match self.expr(expr, ExpectedType::Text, &[]) {
            Intended::Exactly(Json::String(text)) => Some(text),
            _ => {
                self.notes.hazards.extend(self.notes.ingredients.clone());
                self.notes.hazards.insert(NULL_IN_A_FUNCTION.to_owned());
                None
            }
        }
    }

    /// A scalar alone gives text, in which even a ratio's last zero counts.
    fn json(&mut self, inner: &Expr) -> Intended {
        let is_structure = matches!(inner, Expr::List(_) | Expr::Map(_));
        let was_in_json = std::mem::replace(&mut self.is_in_json, is_structure);
        let intended = self.expr(inner, ExpectedType::Unknown, &[]);
        self.is_in_json = was_in_json;
        if matches!(&intended, Intended::ReadsAs(texts) if texts.len() > 1) {
            self.notes.hazards.extend(self.notes.ingredients.clone());
        }
        Intended::JsonOf(Box::new(intended))
    }

    fn literal(&mut self, spelling: &Spelling, expected_type: ExpectedType) -> Intended {
        self.notes.ingredients.insert(spelling.text.to_owned());
        if spelling.is_fragile && !expected_type.is_known() {
            self.notes.hazards.insert(spelling.text.to_owned());
        }
        self.scalar(spelling.text, spelling.also, expected_type)
    }

    fn key(
        &mut self,
        name: &str,
        syntax: Syntax,
        expected_type: ExpectedType,
        path: &[Step],
    ) -> Intended {
        self.notes.ingredients.insert(name.to_owned());
        if self.open_variables > 0 {
            self.notes.relayed.insert(name.to_owned());
        }
        self.notes.has_placeholder |= syntax != Syntax::Reference;
        let declared = self.project.declared_type(name);
        self.notes.has_expected_type |= declared.is_some();
        let expected_type = match (syntax, declared) {
            (Syntax::Pinned(ty), _) => ExpectedType::named(ty),
            (_, Some(ty)) if expected_type == ExpectedType::Free => ExpectedType::named(ty),
            // JSON tells `true` from `"true"`, so a declared boolean or integer must arrive as one.
            (_, Some(ty @ ("boolean" | "integer")))
                if self.is_in_json && !expected_type.is_known() =>
            {
                ExpectedType::named(ty)
            }
            _ => expected_type,
        };
        let whole = self.config[name].clone();
        let value = path.iter().fold(whole, |value, step| value.parts()[step.index()].clone());
        self.value(&value, Read { name, syntax, is_nested: !path.is_empty() }, expected_type)
    }

    fn value(&mut self, value: &Value, read: Read, expected_type: ExpectedType) -> Intended {
        let mut parts = || {
            let read = Read { is_nested: true, ..read };
            value
                .parts()
                .iter()
                .map(|part| self.value(part, read, expected_type.of_parts()))
                .collect()
        };
        match value {
            Value::List(_) => Intended::List(parts()),
            Value::Map(_) | Value::JsonText => Intended::Map(parts()),
            Value::Null => Intended::Exactly(Json::Null),
            Value::Scalar(spelling) => self.setting(spelling, read, expected_type),
            Value::Secret(spelling) => {
                self.notes.is_secret = true;
                if self.is_guessed(read) {
                    self.notes.has_secret_of_unknown_type |=
                        spelling.is_fragile && !expected_type.is_known();
                    self.notes.has_secret_with_inner_quotes |= spelling.text.starts_with('"');
                }
                self.setting(spelling, read, expected_type)
            }
        }
    }

    fn is_guessed(&self, read: Read) -> bool {
        read.syntax == Syntax::Reference && !read.is_nested && self.project.release.is_current()
    }

    fn setting(
        &mut self,
        spelling: &Spelling,
        read: Read,
        expected_type: ExpectedType,
    ) -> Intended {
        if self.project.release.is_typed() && *spelling == LONG_INTEGER && !read.is_nested {
            self.notes.hazards.insert(read.name.to_owned());
        }
        if !expected_type.is_known() {
            self.notes.untyped.insert(read.name.to_owned());
            let is_native = read.syntax == Syntax::Reference;
            let is_lost =
                spelling.is_fragile && (!spelling.is_quoted() || is_native && !read.is_nested);
            let has_two_readings = !is_native && !spelling.is_quoted() && spelling.also.is_some();
            if is_lost || has_two_readings {
                self.notes.hazards.insert(read.name.to_owned());
            }
        }
        // Inner quotes at a native reference go on meaning what they do to Pulumi alone.
        let is_wrapped =
            spelling.text.starts_with(&INNER_QUOTES.text[..1]) && self.is_guessed(read);
        self.scalar(
            if is_wrapped { spelling.text.trim_matches('"') } else { spelling.text },
            spelling.also,
            expected_type,
        )
    }

    fn scalar(
        &mut self,
        text: &'static str,
        also: Option<&'static str>,
        expected_type: ExpectedType,
    ) -> Intended {
        self.notes.has_expected_type |= expected_type.is_known();
        match expected_type {
            ExpectedType::Text | ExpectedType::Texts => Intended::Exactly(json!(text)),
            ExpectedType::Integer => Intended::Exactly(json!(text.parse::<i64>().unwrap())),
            ExpectedType::Boolean => Intended::Exactly(json!(text.eq_ignore_ascii_case("true"))),
            ExpectedType::Free | ExpectedType::Unknown => {
                Intended::ReadsAs([text].into_iter().chain(also).collect())
            }
        }
    }
}

impl ExpectedType {
    fn named(ty: &str) -> Self {
        match ty {
            "string" => Self::Text,
            "integer" => Self::Integer,
            _ => Self::Boolean,
        }
    }

    fn is_known(self) -> bool {
        !matches!(self, Self::Free | Self::Unknown)
    }

    fn of_parts(self) -> Self {
        if self == Self::Texts { Self::Text } else { self }
    }
}

impl OfText {
    fn of(self, text: &str) -> Intended {
        Intended::Exactly(match self {
            Self::Join => json!(format!("a/{text}")),
            Self::FirstPiece => json!(text.split('-').next()),
            Self::ToBase64 => json!(base64::engine::general_purpose::STANDARD.encode(text)),
            Self::Base64AndBack => json!(text),
            Self::Sha1 => json!(sha1_smol::Sha1::from(text).digest().to_string()),
            Self::Length => json!(text.len()),
            Self::WithoutDashes => json!(text.replace('-', "")),
            Self::KeyOfJson => json!(json!({text: 1}).to_string()),
        })
    }
}

impl Intended {
    fn may_be_null(&self) -> bool {
        self.is_met_by(&Json::Null)
    }

    /// `sent` is in clear. A null stands for an entry that is left out.
    pub fn is_met_by(&self, sent: &Json) -> bool {
        match (self, sent) {
            (Self::Exactly(Json::Number(intended)), Json::Number(sent)) => {
                intended.as_f64() == sent.as_f64()
            }
            (Self::Exactly(intended), _) => intended == sent,
            (Self::ReadsAs(texts), Json::String(text)) => texts.contains(&text.as_str()),
            (Self::ReadsAs(texts), Json::Number(number)) => {
                texts.contains(&&*number.as_f64().unwrap().to_string())
            }
            (Self::ReadsAs(texts), Json::Bool(_) | Json::Null) => {
                texts.contains(&&*sent.to_string())
            }
            (Self::List(intended), Json::Array(items)) => {
                // An older host leaves a null out of a list.
                let kept = intended.iter().filter(|it| {
                    items.len() == intended.len() || **it != Self::Exactly(Json::Null)
                });
                kept.clone().count() == items.len()
                    && kept.zip(items).all(|(intended, it)| intended.is_met_by(it))
            }
            (Self::Map(intended), Json::Object(fields)) => {
                fields.keys().all(|name| FIELDS.contains(&name.as_str()))
                    && intended
                        .iter()
                        .zip(FIELDS)
                        .all(|(intended, name)| intended.is_met_by(&sent[name]))
            }
            (Self::JsonOf(intended), Json::String(text)) => {
                serde_json::from_str(text).is_ok_and(|it| intended.is_met_by(&it))
            }
            _ => false,
        }
    }
}
