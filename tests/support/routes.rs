//! Makes projects in which one planted value travels to an input by a random route.

use super::{Dir, HEAD, HOOKED};
use fastrand::Rng;

/// A project that is being put together, from the planted value towards its input.
pub struct Route {
    rng: Rng,
    /// The expression that gives the value so far, in flow style.
    pub expression: String,
    /// Whether the value is written in the program, which `render` prints as it stands.
    pub is_in_program: bool,
    declarations: String,
    variables: Vec<String>,
    /// Entries under `config:` in the stack file.
    pub config: Vec<String>,
    environment: String,
}

impl Route {
    /// Plants a YAML scalar in one of the places where values are written.
    pub fn plant(seed: u64, value: &str) -> Self {
        let mut route = Self {
            rng: Rng::with_seed(seed),
            expression: "'${word}'".to_owned(),
            is_in_program: false,
            declarations: String::new(),
            variables: Vec::new(),
            config: vec!["pin: {secure: S3CR3T}".to_owned()],
            environment: String::new(),
        };
        match route.rng.u8(0..10) {
            0 => route.config.push(format!("word: {value}")),
            1 => {
                route.variables.push("word: changeme".to_owned());
                route.config.push(format!("word: {value}"));
            }
            2 => {
                route.config.push(format!("db: {{size: 1.10, logins: [{{word: {value}}}]}}"));
                route.expression = "'${db.logins[0].word}'".to_owned();
            }
            3 => {
                route.declarations = "configuration: {word: {default: '${other}'}}\n".to_owned();
                route.config.push(format!("other: {value}"));
            }
            4 => {
                route.config.push(format!("vendor:word: {value}"));
                route.expression = "'${vendor:word}'".to_owned();
            }
            5 => {
                route.environment = format!(
                    "environment: {{values: {{kept: {value}, pulumiConfig: {{word: '${{kept}}'}}}}}}\n"
                )
            }
            6 => {
                route.declarations =
                    "configuration: {word: {name: other, type: String}}\n".to_owned();
                route.config.push(format!("other: {value}"));
            }
            place => {
                route.is_in_program = true;
                match place {
                    7 => route.declarations = format!("config: {{word: {{default: {value}}}}}\n"),
                    8 => route.variables.push(format!("word: {value}")),
                    _ => route.expression = value.to_owned(),
                }
            }
        }
        route
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Puts an expression in a new variable, and returns its name.
    pub fn variable(&mut self, expression: &str) -> String {
        let name = format!("v{}", self.variables.len());
        self.variables.push(format!("{name}: {expression}"));
        name
    }

    /// Leads the value through up to three of the `steps`. In a step, `@` stands for the value so
    /// far. What stands before ` => ` goes into a variable, which the rest reads as `%`.
    pub fn lead_through(&mut self, steps: &[&str]) {
        for _ in 0..self.rng.u8(0..=3) {
            let step = self.choose(steps);
            self.expression = match step.split_once(" => ") {
                Some((held, read)) => {
                    let name = self.variable(&held.replace('@', &self.expression));
                    read.replace('%', &name)
                }
                None => step.replace('@', &self.expression),
            };
        }
    }

    /// The project in a random shape, and the name of its program's file. In `body`, `@` stands for
    /// the value.
    pub fn project(&mut self, body: &str) -> (Dir, &'static str) {
        let (head, file) = self.choose(&[
            (HEAD, "Pulumi.yaml"),
            (HOOKED, "Pulumi.yaml"),
            (HEAD, "Pulumi-src.yaml"),
        ]);
        let indented =
            |lines: &[String]| String::from_iter(lines.iter().map(|line| format!("  {line}\n")));
        let program = format!(
            "{head}{}variables:\n  size: 1\n{}{}\n",
            self.declarations,
            indented(&self.variables),
            body.replace('@', &self.expression)
        );
        let stack = format!("{}config:\n{}", self.environment, indented(&self.config));
        let other = stack.replace("S3CR3T", "0TH3R");
        (
            Dir::new(&[
                (file, &program),
                ("Pulumi.dev.yaml", &stack),
                ("Pulumi.prod.yaml", &other),
            ]),
            file,
        )
    }
}

/// Steps that pass the value on as it is.
pub const RELAYS: [&str; 5] = [
    "@ => '${%}'",
    "{name: app, kept: @} => '${%.kept}'",
    "[first, @] => '${%[1]}'",
    "{fn::select: [1, [first, @]]}",
    "{fn::secret: @}",
];

/// Steps that compute another value from it.
pub const COMPUTATIONS: [&str; 8] = [
    "@ => 'Bearer ${%}'",
    "{fn::join: ['', [a, @]]}",
    "{fn::toBase64: @}",
    "{fn::toJSON: {kept: @}}",
    "{fn::fromBase64: {fn::toBase64: @}}",
    "{fn::select: [0, {fn::split: [';', @]}]}",
    "{fn::invoke: {function: 'std:trimspace', arguments: {input: @}, return: result}}",
    "{fn::std:upper: {input: @}} => '${%.result}'",
];
