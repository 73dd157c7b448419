//! Generates projects from a seed, and knows what each of their inputs is intended to receive.

mod expr;
mod generator;
mod intended;
mod values;

#[allow(unused_imports, reason = "each test binary uses a part")]
pub use self::{
    generator::generate,
    intended::{Expectation, Notes},
    values::{SECRETS, Value},
};

use super::{Dir, HEAD};
use expr::Expr;
use intended::ExpectedType;
use std::collections::{BTreeMap, BTreeSet};

pub const STACKS: [&str; 2] = ["dev", "prod"];

/// The value of each key on one stack.
pub type Config = BTreeMap<String, Value>;

/// The release of Pulumi that a project is written for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    Current,
    /// The project states it in its settings.
    Older(&'static str),
}

impl Release {
    pub fn is_current(self) -> bool {
        self == Self::Current
    }

    /// Whether it keeps the types of the stack file, and rounds a long integer there.
    fn is_typed(self) -> bool {
        self == Self::Older("3.171")
    }
}

/// A property of a resource that has no other, an argument, or an output.
#[derive(Clone)]
pub struct Input {
    /// A JSON pointer into a stack of `pyamlfix values`.
    pub pointer: String,
    /// Its line in the program.
    pub line: String,
    value: Expr,
    expected_type: ExpectedType,
}

impl Input {
    /// How an error names its resource, function or output.
    fn owner(&self) -> String {
        match self.pointer.split('/').nth(2) {
            Some("0") | None => "`probe:index:echo`".to_owned(),
            Some(name) => format!("`{name}`"),
        }
    }
}

#[derive(Clone)]
struct Declaration {
    name: String,
    ty: Option<&'static str>,
    /// Where it has one, `dev` sets nothing.
    default: Option<Value>,
}

/// What a user does to a project that has been fixed.
#[derive(Clone)]
pub struct Edits {
    /// A key of `dev` gets this value, which may be a secret.
    pub setting: (String, Value),
    /// A new resource, which reads keys with no thought of their bindings.
    pub added: Input,
    /// The name of the resource that is deleted.
    pub removed: &'static str,
}

#[derive(Clone)]
pub struct Generated {
    pub release: Release,
    pub has_schema: bool,
    pub configs: [Config; 2],
    pub inputs: Vec<Input>,
    /// A key and a value for `pulumi up --config`.
    pub later: (String, Value),
    pub edits: Edits,
    /// The keys whose values have inner quotes on some stack, or had them before an edit.
    pub had_inner_quotes: BTreeSet<String>,
    declarations: Vec<Declaration>,
    variables: Vec<Expr>,
}

/// Whether an error names one of these keys or literals.
pub fn names_one_of(error: &str, names: &BTreeSet<String>) -> bool {
    names.iter().any(|name| error.contains(name.as_str()))
}

impl Generated {
    fn declared_type(&self, name: &str) -> Option<&'static str> {
        self.declarations.iter().find(|it| it.name == name)?.ty
    }

    pub fn program(&self) -> String {
        let mut text = HEAD.to_owned();
        if !self.declarations.is_empty() {
            text += "config:\n";
        }
        for Declaration { name, ty, default } in &self.declarations {
            let default =
                default.as_ref().map(|it| format!("default: {}", it.yaml(&str::to_owned)));
            let attributes: Vec<String> =
                ty.map(|ty| format!("type: {ty}")).into_iter().chain(default).collect();
            text += &format!("  {name}: {{{}}}\n", attributes.join(", "));
        }
        text += "variables:\n";
        for (index, variable) in self.variables.iter().enumerate() {
            text += &format!("  v{index}: {}\n", variable.yaml());
        }
        let lines = |part: &str| -> String {
            self.inputs
                .iter()
                .filter(|it| it.pointer.starts_with(part))
                .map(|it| it.line.as_str())
                .collect()
        };
        format!(
            "{text}  called:\n    fn::probe:index:echo:\n{}resources:\n{}outputs:\n{}",
            lines("/functions"),
            lines("/resources"),
            lines("/outputs")
        )
    }

    /// The `config:` block of a stack. `encrypt` returns the ciphertext of a secret.
    pub fn stack_file(&self, stack: usize, encrypt: &dyn Fn(&str) -> String) -> String {
        let is_default = |name: &str| {
            stack == 0 && self.declarations.iter().any(|it| it.name == name && it.default.is_some())
        };
        let settings = self.configs[stack].iter().filter(|(name, _)| !is_default(name));
        settings.fold("config:\n".to_owned(), |text, (name, value)| {
            format!("{text}  {name}: {}\n", value.yaml(encrypt))
        })
    }

    /// With made-up ciphertexts, which only real Pulumi would refuse.
    pub fn dir(&self) -> Dir {
        let dir = Dir::new(&[("Pulumi.yaml", &self.program())]);
        for (index, stack) in STACKS.iter().enumerate() {
            dir.write(
                format!("Pulumi.{stack}.yaml"),
                self.stack_file(index, &|_| "S3CR3T".to_owned()),
            );
        }
        if let Release::Older(version) = self.release {
            dir.write(".pyamlfix.yaml", format!("pulumi: \"{version}\"\n"));
        }
        if self.has_schema {
            dir.run(&format!("schema --from {}", super::probe_schema())).ok();
        }
        dir
    }

    /// The project as the generator sees it once `dev` has this value for a key.
    pub fn with_setting(&self, (name, value): &(String, Value)) -> Self {
        let mut project = self.clone();
        project.set(0, name, value.clone());
        project
    }

    fn set(&mut self, stack: usize, name: &str, value: Value) {
        if value == Value::Scalar(values::INNER_QUOTES) {
            self.had_inner_quotes.insert(name.to_owned());
        }
        self.configs[stack].insert(name.to_owned(), value);
    }

    /// The same, after the user's edits.
    pub fn edited(&self) -> Self {
        let mut project = self.with_setting(&self.edits.setting);
        project
            .inputs
            .retain(|it| !it.pointer.starts_with(&format!("/resources/{}/", self.edits.removed)));
        project.inputs.push(self.edits.added.clone());
        project
    }
}
