//! Mismatches: names and values that are written for a provider, and that its types do not have.

use crate::config::{File, MASK};
use crate::eval::Fingerprint;
use crate::grammar::PulumiReaction;
use crate::program::{Input, Reference};
use crate::schema::{Choices, SchemaSource, TypedMember, TypedRecord};
use crate::secrecy::Secrets;
use crate::text::{Location, Span, list, shorten};
use crate::yaml::Node;

#[derive(Clone)]
pub(crate) struct Mismatch<'a> {
    pub kind: MismatchKind<'a>,
    pub file: &'a File,
    pub span: Span,
    /// Whether the host's type check stops at it, or lets it through.
    pub reaction: PulumiReaction,
    /// The map or the value that it is in, where that goes to one receiver.
    pub input: Option<Input>,
}

#[derive(Clone)]
pub(crate) enum MismatchKind<'a> {
    Property(UnknownProperty<'a>),
    Output(UnknownOutput<'a>),
    /// A map lacks these required fields.
    Missing {
        names: Vec<&'a str>,
        record: TypedRecord<'a>,
    },
    /// A scalar is not among the values of an enum.
    Choice {
        node: &'a Node,
        choices: &'a Choices,
        schema_source: SchemaSource,
    },
}

/// A key of a map that is no field of the record which the map fills.
#[derive(Clone)]
pub(crate) struct UnknownProperty<'a> {
    pub key: &'a Node,
    pub map: &'a Node,
    pub record: TypedRecord<'a>,
    /// The record around that one.
    pub outer: Option<TypedRecord<'a>>,
}

/// A name that is read from a resource or a result, and is none of its outputs.
#[derive(Clone)]
pub(crate) struct UnknownOutput<'a> {
    pub name: &'a str,
    pub outputs: TypedRecord<'a>,
    /// Set where it is read from a resource itself.
    pub resource: Option<TypedMember<'a>>,
    pub reader: OutputReader<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum OutputReader<'a> {
    /// With the index of the step in its path.
    Reference(&'a Reference<'a>, usize),
    /// The `return` of a call.
    Return(&'a Node),
}

/// A property with no known schema, at which the check sees several types. Whether Pulumi
/// accepts them we cannot tell, so an edit must not change them.
#[derive(Clone, Debug)]
pub(crate) struct Ambiguity {
    pub input: Input,
    pub types: Fingerprint,
}

impl Mismatch<'_> {
    pub fn place(&self) -> Location {
        self.file.at(self.span)
    }

    pub fn schema_source(&self) -> SchemaSource {
        match &self.kind {
            MismatchKind::Property(UnknownProperty { record, .. })
            | MismatchKind::Output(UnknownOutput { outputs: record, .. })
            | MismatchKind::Missing { record, .. } => record.schema_source,
            MismatchKind::Choice { schema_source, .. } => *schema_source,
        }
    }

    /// `subject` names the map or the value, as `Program::describe` does.
    pub fn message(&self, subject: &str, secrets: &Secrets) -> String {
        match &self.kind {
            MismatchKind::Property(UnknownProperty { key, .. }) => {
                format!("{subject} takes no `{}`", shorten(key.text().unwrap_or_default()))
            }
            MismatchKind::Output(UnknownOutput {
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
            MismatchKind::Output(UnknownOutput { name, .. }) => {
                format!("the function returns no `{}`", shorten(name))
            }
            MismatchKind::Missing { names, .. } => {
                let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
                format!("{subject} lacks {}", list(&names))
            }
            MismatchKind::Choice { node, .. } => {
                let value =
                    node.text().filter(|_| !secrets.hides(self.file, node.span)).unwrap_or(MASK);
                format!("{subject} cannot be `{}`", shorten(value))
            }
        }
    }
}
