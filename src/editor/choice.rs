//! The result of a completion request.

use crate::schema::TypedRecord;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChoiceKind {
    /// A field of the language, or a property in a provider schema.
    Field,
    /// A config key.
    Key,
    Variable,
    Resource,
    Package,
    Type,
    Function,
    Value,
}

/// One item in a completion list.
pub(crate) struct Choice {
    pub kind: ChoiceKind,
    pub label: String,
    /// The text to insert, if it differs from the label.
    pub insert_text: Option<String>,
    pub detail: Option<String>,
}

impl Choice {
    pub(super) fn new(kind: ChoiceKind, label: impl Into<String>) -> Self {
        Self { kind, label: label.into(), insert_text: None, detail: None }
    }

    pub(super) fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// Creates the choice for a property of `record`, with the property's type as its detail.
    pub(super) fn provider_field(record: TypedRecord<'_>, name: &str) -> Self {
        let detail = record.field(name).map(|typed| typed.ty.describe());
        Self { detail, ..Self::new(ChoiceKind::Field, name) }
    }
}

pub(crate) struct Completion {
    /// The text typed so far, which the selected choice replaces.
    pub replace: Span,
    /// In display order.
    pub choices: Vec<Choice>,
    /// True if further typing may add choices, so the editor must ask again.
    pub is_incomplete: bool,
}
