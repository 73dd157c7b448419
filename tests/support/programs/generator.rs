//! The random choices that make a project.

use super::expr::{Expr, OfText, Step, Syntax};
use super::intended::ExpectedType;
use super::values::{
    BOOLEANS, INDEXES, INNER_QUOTES, INTEGER_SECRET, INTEGERS, LATER, LITERALS, SECRETS, Spelling,
    TRICKY, Value, WORDS,
};
use super::{Declaration, Edits, Generated, Input, Release};
use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    Integer,
    /// 0 or 1.
    Index,
    Boolean,
    /// Any other scalar, or one whose type differs between the stacks.
    Scalar,
    /// Of two scalars.
    List,
    /// With the scalars `a` and `b`.
    Map,
    /// Anything else, such as a scalar on one stack and a structure on the other.
    Mixed,
}

const SCALARS: [Kind; 4] = [Kind::Word, Kind::Integer, Kind::Boolean, Kind::Scalar];
const KEYS: [Kind; 9] = [
    Kind::Word,
    Kind::Integer,
    Kind::Boolean,
    Kind::List,
    Kind::Map,
    Kind::Scalar,
    Kind::Scalar,
    Kind::Index,
    Kind::Mixed,
];

#[derive(Clone)]
struct Typed {
    expr: Expr,
    kind: Kind,
}

struct Generator {
    rng: Rng,
    /// Keys, and then variables.
    names: Vec<Typed>,
    project: Generated,
    has_placeholders: bool,
    /// Whether it may use what older hosts lack.
    is_modern: bool,
    /// Whether it may send a value to a place where nothing can tell what was intended.
    is_reckless: bool,
}

pub fn generate(seed: u64, release: Release) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let nothing = Input {
        pointer: String::new(),
        line: String::new(),
        value: Expr::Literal(WORDS[0]),
        expected_type: ExpectedType::Free,
    };
    let project = Generated {
        release,
        // With no schema, such a release refuses nearly every project for a number in quotes.
        has_schema: rng.bool() || release.is_typed(),
        configs: Default::default(),
        inputs: Vec::new(),
        later: (String::new(), Value::Null),
        edits: Edits { setting: (String::new(), Value::Null), added: nothing, removed: "r0" },
        had_inner_quotes: Default::default(),
        declarations: Vec::new(),
        variables: Vec::new(),
    };
    let (has_placeholders, is_modern, is_reckless) =
        (rng.u8(..3) == 0, rng.u8(..3) == 0, rng.u8(..4) == 0);
    let is_modern = is_modern && release.is_current();
    Generator { rng, names: Vec::new(), project, has_placeholders, is_modern, is_reckless }.run()
}

impl Generator {
    fn run(mut self) -> Generated {
        let keys: Vec<String> =
            KEYS.iter().enumerate().map(|(index, kind)| self.key(index, *kind)).collect();
        // The host does not wait for a variable in `get.state`, so this comes before them.
        self.add(Self::state);
        (0..4).for_each(|_| self.variable());
        self.add(|this| this.argument("text", ExpectedType::Text));
        self.add(|this| this.argument("anything", this.at_any_type()));
        (0..8).for_each(|index| self.add(|this| this.resource(&format!("r{index}"))));
        (0..2).for_each(|index| self.add(|this| this.output(index)));
        self.project.later = (keys[self.pick(&[0, 5, 6])].clone(), Value::Scalar(self.pick(LATER)));
        // Where a binding is there already, inner quotes arrive as they are written, and elsewhere
        // they do not.
        let value = match self.value(Kind::Scalar, 0) {
            Value::Scalar(INNER_QUOTES) => Value::Scalar(TRICKY[0]),
            other => other,
        };
        self.project.edits.setting = (keys[self.pick(&[5, 6])].clone(), value);
        self.project.edits.added = self.careful(|this| this.resource("added"));
        self.project
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn spelling(&mut self) -> Spelling {
        let pool = self.pick(&[TRICKY, TRICKY, INTEGERS, WORDS, BOOLEANS]);
        self.pick(pool)
    }

    fn leaf(&mut self) -> Value {
        if self.one_in(16) {
            Value::Secret(self.pick(SECRETS))
        } else {
            Value::Scalar(self.spelling())
        }
    }

    fn value(&mut self, kind: Kind, stack: usize) -> Value {
        match kind {
            Kind::Word => Value::Scalar(self.pick(WORDS)),
            Kind::Integer if self.one_in(6) => Value::Secret(INTEGER_SECRET),
            Kind::Integer => Value::Scalar(self.pick(INTEGERS)),
            Kind::Index => Value::Scalar(self.pick(INDEXES)),
            Kind::Boolean => Value::Scalar(self.pick(BOOLEANS)),
            Kind::Scalar if self.one_in(4) => Value::Secret(self.pick(SECRETS)),
            Kind::Scalar => Value::Scalar(self.spelling()),
            Kind::List => Value::List(vec![self.leaf(), self.leaf()]),
            Kind::Map if self.is_modern && !self.has_placeholders && self.one_in(3) => {
                Value::JsonText
            }
            Kind::Map if !self.has_placeholders && self.one_in(6) => {
                Value::Map(Box::new([Value::Null, self.leaf()]))
            }
            Kind::Map => Value::Map(Box::new([self.leaf(), self.leaf()])),
            Kind::Mixed => self.value([Kind::Scalar, Kind::List][stack], stack),
        }
    }

    fn key(&mut self, index: usize, kind: Kind) -> String {
        let is_own = !self.one_in(4);
        let name = if is_own { format!("k{index}") } else { format!("run:k{index}") };
        let values = [0, 1].map(|stack| self.value(kind, stack));
        let ty = match kind {
            Kind::Integer => Some(self.pick(&["integer", "string"])),
            Kind::Boolean => Some(self.pick(&["boolean", "string"])),
            Kind::Word | Kind::Scalar => Some("string"),
            _ => None,
        };
        let ty = ty.filter(|_| is_own && self.one_in(3));
        // The CLI refuses the default of a string unless it is in quotes.
        let can_be_default = match &values[0] {
            Value::Scalar(spelling) => ty != Some("string") || spelling.is_quoted(),
            other => !other.holds_secret(),
        };
        let default = (is_own && can_be_default && self.one_in(4)).then(|| values[0].clone());
        if ty.is_some() || default.is_some() {
            self.project.declarations.push(Declaration { name: name.clone(), ty, default });
        }
        for (stack, value) in values.into_iter().enumerate() {
            self.project.set(stack, &name, value);
        }
        self.names.push(Typed {
            expr: Expr::Key { name: name.clone(), step: None, syntax: Syntax::Reference },
            kind,
        });
        name
    }

    /// A key or variable, or a part of one, whose value is of one of these kinds.
    fn reference(&mut self, kinds: &[Kind]) -> Typed {
        let mut choices: Vec<Typed> =
            self.names.iter().filter(|it| kinds.contains(&it.kind)).cloned().collect();
        for mut whole in self.names.clone().into_iter().filter(|_| kinds.contains(&Kind::Scalar)) {
            if let Expr::Key { step, .. } | Expr::Variable { step, .. } = &mut whole.expr {
                *step = match whole.kind {
                    Kind::List => Some(Step::Item(1)),
                    Kind::Map => Some(Step::Field(0)),
                    _ => continue,
                };
            }
            choices.push(Typed { kind: Kind::Scalar, ..whole });
        }
        let mut chosen = self.pick(&choices);
        if let Expr::Key { syntax, .. } = &mut chosen.expr
            && self.has_placeholders
            && self.one_in(4)
        {
            *syntax = Syntax::Placeholder;
        }
        chosen
    }

    /// Only an input's own placeholder gets a type, since other readers of a variable may need
    /// another.
    fn pinned(&mut self, mut value: Expr, ty: &'static str) -> Expr {
        if let Expr::Key { syntax: syntax @ Syntax::Placeholder, .. } = &mut value
            && self.one_in(2)
        {
            *syntax = Syntax::Pinned(ty);
        }
        value
    }

    fn text(&mut self) -> Expr {
        Expr::Text(Box::new([self.reference(&SCALARS).expr, self.reference(&SCALARS).expr]))
    }

    fn scalar(&mut self) -> Typed {
        let (expr, kind) = match self.rng.u8(..20) {
            0..9 => return self.reference(&SCALARS),
            9..11 => (self.text(), Kind::Word),
            11..13 => (Expr::Literal(self.pick(LITERALS)), Kind::Scalar),
            13 => {
                let inner = self.reference(&SCALARS);
                (Expr::Secret(Box::new(inner.expr)), inner.kind)
            }
            14 | 15 => {
                let list = Expr::List(Box::new([
                    self.reference(&SCALARS).expr,
                    self.reference(&SCALARS).expr,
                ]));
                (self.select(list), Kind::Scalar)
            }
            16 => {
                let list = self.reference(&[Kind::List]).expr;
                (self.select(list), Kind::Scalar)
            }
            _ => return self.function_of_text(),
        };
        Typed { expr, kind }
    }

    fn select(&mut self, list: Expr) -> Expr {
        let index = if self.one_in(4) {
            self.reference(&[Kind::Index]).expr
        } else {
            Expr::Literal(INDEXES[0])
        };
        Expr::Select { index: Box::new(index), list: Box::new(list) }
    }

    fn function_of_text(&mut self) -> Typed {
        let everywhere =
            [OfText::Join, OfText::FirstPiece, OfText::ToBase64, OfText::Base64AndBack];
        let modern = [OfText::Sha1, OfText::WithoutDashes];
        let function = if self.is_modern && self.one_in(2) {
            self.pick(&modern)
        } else {
            self.pick(&everywhere)
        };
        let text = if self.one_in(2) { self.reference(&SCALARS).expr } else { self.text() };
        Typed { expr: Expr::OfText(function, Box::new(text)), kind: Kind::Word }
    }

    fn any(&mut self) -> Typed {
        let pair = |this: &mut Self| Box::new([this.reference(&SCALARS).expr, this.scalar().expr]);
        let (expr, kind) = match self.rng.u8(..if self.is_modern { 16 } else { 12 }) {
            0..4 => return self.scalar(),
            4 => return self.reference(&[Kind::List, Kind::Map, Kind::Mixed]),
            5 | 6 => (Expr::List(pair(self)), Kind::List),
            7 | 8 => (Expr::Map(pair(self)), Kind::Map),
            9 => (Expr::List(Box::new([Expr::Map(pair(self)), self.scalar().expr])), Kind::Mixed),
            10 | 11 => (Expr::ToJson(Box::new(self.any().expr)), Kind::Mixed),
            12 => (Expr::OfText(OfText::Length, Box::new(self.text())), Kind::Mixed),
            13 => (Expr::OfText(OfText::KeyOfJson, Box::new(self.text())), Kind::Mixed),
            choice => {
                let inner = self.any();
                let wrap = if choice == 14 { Expr::SingleOrNone } else { Expr::Unsecret };
                (wrap(Box::new(inner.expr)), inner.kind)
            }
        };
        Typed { expr, kind }
    }

    /// A variable is named three times, so that it often has several readers.
    fn variable(&mut self) {
        let (Typed { expr, kind }, index) = (self.any(), self.project.variables.len());
        self.project.variables.push(expr);
        self.names.extend(vec![Typed { expr: Expr::Variable { index, step: None }, kind }; 3]);
    }

    fn add(&mut self, make: impl Fn(&mut Self) -> Input) {
        let input = self.careful(make);
        self.project.inputs.push(input);
    }

    /// A careful author tries again until the files say what the input is intended to receive.
    fn careful(&mut self, make: impl Fn(&mut Self) -> Input) -> Input {
        loop {
            let input = make(self);
            let mut expectations =
                self.project.configs.iter().map(|it| self.project.expectation(&input, it));
            if self.is_reckless || expectations.all(|it| it.notes.hazards.is_empty()) {
                return input;
            }
        }
    }

    /// The expected type of a property that the provider gives this type.
    fn by_schema(&self, expected_type: ExpectedType) -> ExpectedType {
        if self.project.has_schema { expected_type } else { ExpectedType::Unknown }
    }

    fn at_any_type(&self) -> ExpectedType {
        self.by_schema(ExpectedType::Free)
    }

    fn scalar_for_text(&mut self) -> Expr {
        let scalar = self.scalar().expr;
        self.pinned(scalar, "string")
    }

    fn resource(&mut self, name: &str) -> Input {
        let (template, path, value, expected_type) = match self.rng.u8(..12) {
            0..3 => ("labels: {a: @}", "labels/a", self.scalar_for_text(), ExpectedType::Text),
            3 => ("labels: @", "labels", self.reference(&[Kind::Map]).expr, ExpectedType::Texts),
            4 => (
                "envs: [{name: A, value: @}]",
                "envs/0/value",
                self.scalar_for_text(),
                ExpectedType::Text,
            ),
            5 => ("text: @", "text", self.scalar_for_text(), self.by_schema(ExpectedType::Text)),
            6 => (
                "texts: @",
                "texts",
                self.reference(&[Kind::List]).expr,
                self.by_schema(ExpectedType::Texts),
            ),
            7 | 8 => {
                let integer = self.reference(&[Kind::Integer]).expr;
                (
                    "count: @",
                    "count",
                    self.pinned(integer, "integer"),
                    self.by_schema(ExpectedType::Integer),
                )
            }
            9 => {
                let boolean = self.reference(&[Kind::Boolean]).expr;
                (
                    "flag: @",
                    "flag",
                    self.pinned(boolean, "boolean"),
                    self.by_schema(ExpectedType::Boolean),
                )
            }
            _ => ("anything: @", "anything", self.any().expr, self.at_any_type()),
        };
        let options = if self.one_in(12) { ", options: {dependsOn: []}" } else { "" };
        let properties = template.replace('@', &value.yaml());
        let line =
            format!("  {name}: {{type: \"probe:Thing\", properties: {{{properties}}}{options}}}\n");
        Input { pointer: format!("/resources/{name}/{path}"), line, value, expected_type }
    }

    fn argument(&mut self, name: &str, expected_type: ExpectedType) -> Input {
        let value = if expected_type == ExpectedType::Text { self.text() } else { self.any().expr };
        let line = format!("      {name}: {}\n", value.yaml());
        Input { pointer: format!("/functions/0/arguments/{name}"), line, value, expected_type }
    }

    fn state(&mut self) -> Input {
        let value = self.text();
        let line = format!(
            "  found: {{type: \"probe:Thing\", get: {{id: one, state: {{text: {}}}}}}}\n",
            value.yaml()
        );
        Input {
            pointer: "/resources/found/text".to_owned(),
            line,
            value,
            expected_type: ExpectedType::Text,
        }
    }

    fn output(&mut self, index: usize) -> Input {
        let value = self.any().expr;
        let line = format!("  o{index}: {}\n", value.yaml());
        Input {
            pointer: format!("/outputs/o{index}"),
            line,
            value,
            expected_type: ExpectedType::Free,
        }
    }
}
