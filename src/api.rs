//! The public library, which renders a project that is given as text.

use crate::config::{File, Files, Role, Scope};
use crate::diagnostic::{FatalError, Finding};
use crate::engine;
use crate::render::Destination;
use crate::report::{self, Paths};
use crate::schema::SAVED_PATH;
use crate::text::Source;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// A Pulumi YAML project, given as text. It reads no file and no environment variable.
#[derive(Clone, Debug)]
#[must_use]
pub struct Project {
    program: String,
    stacks: BTreeMap<String, String>,
    schema: Option<String>,
}

impl Project {
    /// Starts from the text of a `Pulumi.yaml`.
    pub fn new(program: impl Into<String>) -> Self {
        Self { program: program.into(), stacks: BTreeMap::new(), schema: None }
    }

    /// Adds a stack, with the text of its `Pulumi.<name>.yaml`.
    pub fn stack(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.stacks.insert(name.into(), text.into());
        self
    }

    /// Adds the text of a `.pyamlfix/schema.json`, as `pyamlfix schema` saves it.
    pub fn schema(self, text: impl Into<String>) -> Self {
        Self { schema: Some(text.into()), ..self }
    }

    /// Returns the program for one stack, as `pyamlfix render -o -` prints it. For a stack that was
    /// not added, only the project's defaults apply.
    ///
    /// # Errors
    ///
    /// Fails if a file does not parse, or a value is missing or cannot be given its expected type.
    pub fn render(&self, stack: &str) -> Result<String, Error> {
        self.render_for(&Scope::Stack(stack.to_owned()))
    }

    /// Returns a program that works on every stack and inlines no value, as `--portable` does.
    ///
    /// # Errors
    ///
    /// Fails if [`render`](Self::render) would fail on any stack, or if a value cannot be bound.
    pub fn render_portable(&self) -> Result<String, Error> {
        self.render_for(&Scope::Portable)
    }

    fn render_for(&self, scope: &Scope) -> Result<String, Error> {
        let files = self.files().map_err(|finding| Error::new(&[*finding]))?;
        let rendered = engine::render(&files, scope, Destination::Printed);
        rendered
            .output
            .map(|source| source.text.clone())
            .ok_or_else(|| Error::new(&rendered.outcome.findings))
    }

    /// Parses the texts into the form that the engine works on.
    pub(crate) fn files(&self) -> Result<Files, FatalError> {
        let stack = |(name, text): (&String, &String)| {
            File::parse(Role::Stack(name.clone()), Source::new(format!("Pulumi.{name}.yaml"), text))
        };
        let project = File::parse(Role::Project, Source::new("Pulumi.yaml", &self.program))?;
        Ok(Files {
            stacks: self.stacks.iter().map(stack).collect::<Result<_, _>>()?,
            schema: self.schema.as_ref().map(|text| Arc::new(Source::new(SAVED_PATH, text))),
            ..Files::new(project)
        })
    }
}

/// The findings that prevented rendering, displayed as on the command line but without colour.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    fn new(findings: &[Finding]) -> Self {
        Self(report::full(findings, &Paths::default(), false).trim_end().to_owned())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The same as `Display`, so that a failed `unwrap` in a test is readable.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
