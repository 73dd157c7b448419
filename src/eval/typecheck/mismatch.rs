//! The type check's results other than failures: schema mismatches, such as a misspelt property,
//! and inputs whose type is ambiguous.

use crate::config::{File, MASK, Type};
use crate::eval::Fingerprint;
use crate::grammar::PulumiReaction;
use crate::program::{Input, Reference};
use crate::schema::{Choices, SchemaSource, TypedMember, TypedRecord};
use crate::secrecy::Secrets;
use crate::text::{Location, Span, join_names, shorten};
use crate::yaml::Node;

/// A name or value in the program that does not match the provider's schema.
#[derive(Clone)]
pub(crate) struct Mismatch<'a> {
    pub kind: MismatchKind<'a>,
    pub file: &'a File,
    pub span: Span,
    /// Whether Pulumi fails on the mismatch or ignores it.
    pub reaction: PulumiReaction,
    /// The input that contains the mismatch. `None` for an unknown output.
    pub input: Option<Input>,
    /// True for a part of JSON text. `span` is then that of the whole text, so it has no fix.
    pub is_in_text: bool,
}

#[derive(Clone)]
pub(crate) enum MismatchKind<'a> {
    UnknownProperty(UnknownProperty<'a>),
    UnknownOutput(UnknownOutput<'a>),
    /// A map lacks these required fields.
    MissingFields {
        names: Vec<&'a str>,
        record: TypedRecord<'a>,
    },
    /// A scalar is not among the values of an enum.
    InvalidChoice {
        node: &'a Node,
        choices: &'a Choices,
        schema_source: SchemaSource,
    },
    /// The text of a document does not parse, for this reason.
    InvalidJson(String),
    /// A value in a document is of the wrong kind, such as text where a number is needed.
    WrongKind {
        actual: Type,
        expected: Type,
        schema_source: SchemaSource,
    },
    /// This key in a chart's values is null.
    DroppedNull(&'a Node),
}

/// A map key that is not a field of the expected object type.
#[derive(Clone)]
pub(crate) struct UnknownProperty<'a> {
    pub key: &'a Node,
    pub map: &'a Node,
    pub record: TypedRecord<'a>,
    /// The object type that encloses `record`.
    pub outer: Option<TypedRecord<'a>>,
}

/// An output that the program reads, but that the resource or function result does not have.
#[derive(Clone)]
pub(crate) struct UnknownOutput<'a> {
    pub name: &'a str,
    pub outputs: TypedRecord<'a>,
    /// The resource's type, if the name is read directly from a resource.
    pub resource: Option<TypedMember<'a>>,
    pub reader: OutputReader<'a>,
}

/// The syntax that reads an output.
#[derive(Clone, Copy)]
pub(crate) enum OutputReader<'a> {
    /// A reference, with the index of the path step that names the output.
    Reference(&'a Reference<'a>, usize),
    /// The `return` of a call.
    Return(&'a Node),
}

/// A property with no known schema whose expression has several possible types, such as
/// `fn::select` over `[1, a]`. Pulumi may or may not accept it, so an edit must keep those types.
#[derive(Clone, Debug)]
pub(crate) struct Ambiguity {
    pub input: Input,
    pub types: Fingerprint,
}

impl Mismatch<'_> {
    pub fn place(&self) -> Location {
        self.file.locate(self.span)
    }

    pub fn schema_source(&self) -> SchemaSource {
        match &self.kind {
            MismatchKind::UnknownProperty(UnknownProperty { record, .. })
            | MismatchKind::UnknownOutput(UnknownOutput { outputs: record, .. })
            | MismatchKind::MissingFields { record, .. } => record.schema_source,
            MismatchKind::InvalidChoice { schema_source, .. }
            | MismatchKind::WrongKind { schema_source, .. } => *schema_source,
            MismatchKind::InvalidJson(_) | MismatchKind::DroppedNull(_) => SchemaSource::NONE,
        }
    }

    /// Describes the mismatch. `subject` names the input, as `Program::describe` does. Snapshots
    /// can store this text, so it must not change: see `Failure`.
    pub fn message(&self, subject: &str, secrets: &Secrets) -> String {
        match &self.kind {
            MismatchKind::UnknownProperty(UnknownProperty { key, .. }) => {
                format!("{subject} takes no `{}`", shorten(key.text().unwrap_or_default()))
            }
            MismatchKind::UnknownOutput(UnknownOutput {
                name,
                reader: OutputReader::Reference(reference, _),
                ..
            }) => {
                format!(
                    "`{}` reads `{}`, and there is no such output",
                    shorten(reference.text()),
                    shorten(name)
                )
            }
            MismatchKind::UnknownOutput(UnknownOutput { name, .. }) => {
                format!("the function returns no `{}`", shorten(name))
            }
            MismatchKind::MissingFields { names, .. } => {
                let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
                format!("{subject} lacks {}", join_names(&names))
            }
            MismatchKind::InvalidChoice { node, .. } => {
                let value = node
                    .text()
                    .filter(|_| !secrets.is_secret_at(self.file, node.span))
                    .unwrap_or(MASK);
                format!("{subject} cannot be `{}`", shorten(value))
            }
            MismatchKind::InvalidJson(reason) => format!("{subject} is not JSON: {reason}"),
            MismatchKind::WrongKind { actual, expected, .. } => {
                format!("{subject} is {}, not {}", actual.with_article(), expected.with_article())
            }
            MismatchKind::DroppedNull(key) => {
                let name = shorten(key.text().unwrap_or_default());
                format!("`{name}` is null in {subject}, and Pulumi does not send it")
            }
        }
    }
}
