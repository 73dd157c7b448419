//! Generates projects from a seed. It knows nothing of pyamlfix's model, and notes for each input
//! whether anything says which type it needs, and what its author meant.

use super::{Dir, HEAD};
use fastrand::Rng;

pub const STACKS: [&str; 2] = ["dev", "prod"];
/// The text of every secret. It is one that Pulumi would guess to be a number.
pub const SECRET: &str = "73190.10";

const WORDS: [&str; 5] = ["web", "\"a,b\"", "eu-west-1", "\"x y\"", "v1"];
const INTEGERS: [&str; 6] = ["3", "\"80\"", "\"1048576\"", "0", "\"1\"", "123456789012"];
const TRICKY: [&str; 14] = [
    "\"1.30\"",
    "1.10",
    "007",
    "\"0.01\"",
    "\"8812e47\"",
    "0.50",
    "True",
    "\"t\"",
    "10_000",
    "\"0400\"",
    "2024-01-15",
    "\"012345678912\"",
    "\"null\"",
    "\"\"",
];
/// Literals that lose their spelling, each with what Pulumi prints for it. No key's value holds one.
const RESPELLED: [(&str, &str); 2] = [("2.70", "2.7"), ("006", "6")];
const BOOLEANS: [&str; 3] = ["true", "\"false\"", "False"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    Integer,
    Boolean,
    /// Any other scalar, or one whose type differs between the stacks.
    Scalar,
    /// Of two scalars.
    List,
    /// With the scalars `a` and `b`.
    Map,
    /// A scalar on one stack, and a structure on the other.
    Mixed,
}

#[derive(Clone)]
struct Expr {
    yaml: String,
    kind: Kind,
    /// Whether a declaration, a longer string or a function says what a part of it needs.
    has_need: bool,
    /// The text that its author means on each stack, where that is known.
    meant: [Option<String>; 2],
}

impl Expr {
    fn new(yaml: String, kind: Kind, parts: &[&Expr]) -> Self {
        Self { yaml, kind, has_need: parts.iter().any(|it| it.has_need), meant: [None, None] }
    }

    fn needing(self) -> Self {
        Self { has_need: true, ..self }
    }

    /// What stands between `${` and `}`, for a reference.
    fn name(&self) -> &str {
        &self.yaml[3..self.yaml.len() - 2]
    }
}

/// A property of a resource that has no other, or an output.
pub struct Input {
    /// A JSON pointer into a stack of `pyamlfix values`.
    pub pointer: String,
    pub has_need: bool,
    /// For an input that needs a string: that string on each stack, where it is known.
    pub meant: [Option<String>; 2],
}

/// The text with the program's own literals as Pulumi prints them, and keys' values as they are.
pub fn with_literals_respelled(text: &str) -> String {
    let respell = |text: String, &(written, printed): &(&str, &str)| text.replace(written, printed);
    RESPELLED.iter().fold(text.to_owned(), respell)
}

pub struct Generated {
    pub program: String,
    /// The lines under `config:` of each stack, without the secrets.
    pub config: [String; 2],
    /// The keys that are secret on each stack.
    pub secrets: [Vec<String>; 2],
    pub has_schema: bool,
    /// Whether it may use what older hosts lack.
    pub is_modern: bool,
    pub inputs: Vec<Input>,
}

struct Generator {
    rng: Rng,
    /// References to keys and variables.
    names: Vec<Expr>,
    declarations: String,
    project: Generated,
}

pub fn generate(seed: u64) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let (config, secrets, inputs) = Default::default();
    let (has_schema, is_modern) = (rng.bool(), rng.u8(..4) == 0);
    let project =
        Generated { program: String::new(), config, secrets, has_schema, is_modern, inputs };
    let mut generator = Generator { rng, names: Vec::new(), declarations: String::new(), project };
    (0..8).for_each(|index| generator.key(index));
    let variables: String = (0..4).map(|index| generator.variable(index)).collect();
    let call = generator.function_call();
    let resources: String = (0..8).map(|index| generator.resource(index)).collect();
    let read = generator.read();
    let outputs: String = (0..2).map(|index| generator.output(index)).collect();
    let Generator { declarations, project, .. } = generator;
    let config =
        if declarations.is_empty() { String::new() } else { format!("config:\n{declarations}") };
    let program = format!(
        "{HEAD}{config}variables:\n{variables}{call}resources:\n{resources}{read}outputs:\n{outputs}"
    );
    Generated { program, ..project }
}

impl Generated {
    /// With made-up ciphertexts, which only real Pulumi would refuse.
    pub fn dir(&self) -> Dir {
        let dir = Dir::new(&[("Pulumi.yaml", &self.program)]);
        for ((stack, config), secrets) in STACKS.iter().zip(&self.config).zip(&self.secrets) {
            let secrets: String =
                secrets.iter().map(|key| format!("  {key}: {{secure: S3CR3T}}\n")).collect();
            dir.write(format!("Pulumi.{stack}.yaml"), format!("config:\n{secrets}{config}"));
        }
        if self.has_schema {
            dir.run(&format!("schema --from {}", super::probe_schema())).ok();
        }
        dir
    }
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn spelling(&mut self, kind: Kind, stack: usize) -> String {
        let scalar = |this: &mut Self| this.spelling(Kind::Scalar, stack);
        match kind {
            Kind::Word => self.pick(&WORDS).to_owned(),
            Kind::Integer => self.pick(&INTEGERS).to_owned(),
            Kind::Boolean => self.pick(&BOOLEANS).to_owned(),
            Kind::Scalar => {
                let pool = self.pick(&[&TRICKY[..], &TRICKY, &INTEGERS, &WORDS, &BOOLEANS]);
                self.pick(pool).to_owned()
            }
            Kind::List => format!("[{}, {}]", scalar(self), scalar(self)),
            Kind::Map if self.project.is_modern && self.one_in(3) => {
                r#"'{"a": 123456789012, "b": "1.10"}'"#.to_owned()
            }
            Kind::Map => format!("{{a: {}, b: {}}}", scalar(self), scalar(self)),
            Kind::Mixed => self.spelling([Kind::Scalar, Kind::List][stack], stack),
        }
    }

    fn key(&mut self, index: usize) {
        let last = self.pick(&[Kind::Scalar, Kind::Mixed, Kind::Integer]);
        let kind = [
            Kind::Word,
            Kind::Integer,
            Kind::Boolean,
            Kind::List,
            Kind::Map,
            Kind::Scalar,
            Kind::Scalar,
            last,
        ][index];
        let is_own = !self.one_in(4);
        let name = if is_own { format!("k{index}") } else { format!("run:k{index}") };
        let spellings = [0, 1].map(|stack| self.spelling(kind, stack));
        let mut key = Expr::new(format!("\"${{{name}}}\""), kind, &[]);
        let ty = match kind {
            Kind::Integer => self.pick(&["integer", "string"]),
            Kind::Boolean => self.pick(&["boolean", "string"]),
            _ => "string",
        };
        let is_scalar = !matches!(kind, Kind::List | Kind::Map | Kind::Mixed);
        key.has_need = is_own && is_scalar && self.one_in(3);
        let has_default = is_own
            && self.one_in(4)
            && (!key.has_need || ty != "string" || spellings[0].starts_with('"'));
        let attributes = [
            key.has_need.then(|| format!("type: {ty}")),
            has_default.then(|| format!("default: {}", spellings[0])),
        ];
        if key.has_need || has_default {
            let attributes: Vec<String> = attributes.into_iter().flatten().collect();
            self.declarations += &format!("  {name}: {{{}}}\n", attributes.join(", "));
        }
        for (stack, spelling) in spellings.iter().enumerate() {
            if kind == Kind::Scalar && self.one_in(6) {
                self.project.secrets[stack].push(name.clone());
                continue;
            } else if stack > 0 || !has_default {
                self.project.config[stack] += &format!("  {name}: {spelling}\n");
            }
            key.meant[stack] = is_scalar.then(|| spelling.trim_matches('"').to_owned());
        }
        self.names.push(key);
    }

    /// A reference whose value is of one of these kinds.
    fn reference(&mut self, kinds: &[Kind]) -> Expr {
        let mut choices: Vec<Expr> =
            self.names.iter().filter(|it| kinds.contains(&it.kind)).cloned().collect();
        for whole in self.names.iter().filter(|_| kinds.contains(&Kind::Scalar)) {
            let step = match whole.kind {
                Kind::List => "[1]",
                Kind::Map => ".a",
                _ => continue,
            };
            choices.push(Expr::new(
                format!("\"${{{}{step}}}\"", whole.name()),
                Kind::Scalar,
                &[whole],
            ));
        }
        self.pick(&choices)
    }

    fn scalar_reference(&mut self) -> Expr {
        self.reference(&[Kind::Word, Kind::Integer, Kind::Boolean, Kind::Scalar])
    }

    fn text(&mut self) -> Expr {
        let (one, other) = (self.scalar_reference(), self.scalar_reference());
        let meant = [0, 1]
            .map(|it| Some(format!("v{}-{}", one.meant[it].as_ref()?, other.meant[it].as_ref()?)));
        let yaml = format!("\"v${{{}}}-${{{}}}\"", one.name(), other.name());
        Expr { meant, ..Expr::new(yaml, Kind::Word, &[]).needing() }
    }

    /// Mostly a string. What is not may stop Pulumi.
    fn string(&mut self) -> Expr {
        match self.rng.u8(..30) {
            0 => self.scalar_reference(),
            1..15 => self.reference(&[Kind::Word]),
            _ => self.text(),
        }
    }

    fn scalar(&mut self) -> Expr {
        match self.rng.u8(..20) {
            0..10 => self.scalar_reference(),
            10..12 => self.text(),
            12 => {
                let literal = self.pick(&["9000", RESPELLED[0].0, "true", RESPELLED[1].0, "word"]);
                let meant = [0, 1].map(|_| Some(literal.to_owned()));
                Expr { meant, ..Expr::new(literal.to_owned(), Kind::Scalar, &[]) }
            }
            13 => {
                let inner = self.scalar_reference();
                Expr { yaml: format!("{{fn::secret: {}}}", inner.yaml), ..inner }
            }
            14 | 15 => {
                let (index, choices) =
                    (self.rng.usize(..2), [self.scalar_reference(), self.scalar_reference()]);
                let yaml = format!(
                    "{{fn::select: [{index}, [{}, {}]]}}",
                    choices[0].yaml, choices[1].yaml
                );
                Expr { yaml, kind: Kind::Scalar, ..choices[index].clone() }
            }
            16 => {
                let list = self.reference(&[Kind::List]);
                Expr::new(format!("{{fn::select: [0, {}]}}", list.yaml), Kind::Scalar, &[&list])
            }
            _ => self.call(),
        }
    }

    fn call(&mut self) -> Expr {
        let (text, any) = (self.string().yaml, self.any());
        let of_text = |yaml: String| Expr::new(yaml, Kind::Word, &[]).needing();
        match self.rng.u8(..if self.project.is_modern { 11 } else { 5 }) {
            0 => of_text(format!("{{fn::join: [\"/\", [a, {text}]]}}")),
            1 => of_text(format!("{{fn::select: [0, {{fn::split: [\"-\", {text}]}}]}}")),
            2 => of_text(format!("{{fn::toBase64: {text}}}")),
            3 => of_text(format!("{{fn::fromBase64: {{fn::toBase64: {text}}}}}")),
            4 => Expr::new(format!("{{fn::toJSON: {}}}", any.yaml), Kind::Word, &[&any]),
            5 => of_text(format!("{{fn::sha1: {text}}}")),
            6 => Expr { kind: Kind::Scalar, ..of_text(format!("{{fn::length: {text}}}")) },
            7 => of_text(format!("{{fn::join: [\"\", {{fn::split: [\"-\", {text}]}}]}}")),
            8 => Expr { yaml: format!("{{fn::singleOrNone: [{}]}}", any.yaml), ..any },
            9 => Expr { yaml: format!("{{fn::unsecret: {}}}", any.yaml), ..any },
            _ => of_text(format!("{{fn::toJSON: {{{text}: 1}}}}")),
        }
    }

    fn any(&mut self) -> Expr {
        let choice = self.rng.u8(..10);
        if choice < 5 {
            return if choice < 4 {
                self.scalar()
            } else {
                self.reference(&[Kind::List, Kind::Map, Kind::Mixed])
            };
        }
        let (one, other) = (self.scalar_reference(), self.scalar());
        match choice {
            5 | 6 => {
                Expr::new(format!("[{}, {}]", one.yaml, other.yaml), Kind::List, &[&one, &other])
            }
            7 | 8 => Expr::new(
                format!("{{a: {}, b: {}}}", one.yaml, other.yaml),
                Kind::Map,
                &[&one, &other],
            ),
            _ => Expr::new(
                format!("{{deep: [{{a: {}}}, {}]}}", one.yaml, other.yaml),
                Kind::Mixed,
                &[&one, &other],
            ),
        }
    }

    /// A variable is named three times, so that it often has several readers.
    fn variable(&mut self, index: usize) -> String {
        let value = self.any();
        let line = format!("  v{index}: {}\n", value.yaml);
        self.names.extend(vec![Expr { yaml: format!("\"${{v{index}}}\""), ..value }; 3]);
        line
    }

    fn note(&mut self, pointer: String, value: &Expr, needs_string: bool) {
        let meant = if needs_string { value.meant.clone() } else { [None, None] };
        self.project.inputs.push(Input {
            pointer,
            has_need: value.has_need || needs_string,
            meant,
        });
    }

    fn resource(&mut self, index: usize) -> String {
        let has_schema = self.project.has_schema;
        let (template, pointer, value, needs_string) = match self.rng.u8(..12) {
            0..3 => ("labels: {a: @}", "labels/a", self.scalar(), true),
            3 => ("labels: @", "labels", self.reference(&[Kind::Map]), true),
            4 => ("envs: [{name: A, value: @}]", "envs/0/value", self.scalar(), true),
            5 => ("text: @", "text", self.scalar(), has_schema),
            6 => ("texts: @", "texts", self.reference(&[Kind::List]), has_schema),
            7 | 8 => ("count: @", "count", self.reference(&[Kind::Integer]), false),
            9 => ("flag: @", "flag", self.reference(&[Kind::Boolean]), false),
            _ => ("anything: @", "anything", self.any(), false),
        };
        self.note(format!("/resources/r{index}/{pointer}"), &value, needs_string);
        let options = if self.one_in(12) { ", options: {dependsOn: []}" } else { "" };
        format!(
            "  r{index}: {{type: \"probe:Thing\", properties: {{{}}}{options}}}\n",
            template.replace('@', &value.yaml)
        )
    }

    fn function_call(&mut self) -> String {
        let (text, any) = (self.text(), self.any());
        self.note("/functions/0/arguments/text".to_owned(), &text, true);
        self.note("/functions/0/arguments/anything".to_owned(), &any, false);
        format!(
            "  called: {{fn::probe:index:echo: {{text: {}, anything: {}}}}}\n",
            text.yaml, any.yaml
        )
    }

    /// The host does not wait for a variable here, so only keys are read, and seldom a variable.
    fn read(&mut self) -> String {
        let variables =
            self.names.split_off(if self.rng.u8(..10) == 0 { self.names.len() } else { 8 });
        let text = self.text();
        self.names.extend(variables);
        self.note("/resources/found/text".to_owned(), &text, true);
        format!(
            "  found: {{type: \"probe:Thing\", get: {{id: one, state: {{text: {}}}}}}}\n",
            text.yaml
        )
    }

    fn output(&mut self, index: usize) -> String {
        let value = self.any();
        self.note(format!("/outputs/o{index}"), &value, false);
        format!("  o{index}: {}\n", value.yaml)
    }
}
