//! What completion offers.

use crate::schema::TypedRecord;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChoiceKind {
    /// Of a record or of a provider's type.
    Field,
    Key,
    Variable,
    Resource,
    Package,
    Type,
    Function,
    Value,
}

pub(crate) struct Choice {
    pub kind: ChoiceKind,
    pub label: String,
    /// What is written, where that is not the label.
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

    /// One of a provider's names, with its type.
    pub(super) fn provider_field(record: TypedRecord<'_>, name: &str) -> Self {
        let detail = record.field(name).map(|typed| typed.ty.describe());
        Self { detail, ..Self::new(ChoiceKind::Field, name) }
    }
}

pub(crate) struct Completion {
    /// What has been typed so far.
    pub replace: Span,
    /// In the order in which they are to be shown.
    pub choices: Vec<Choice>,
    /// Whether typing on may bring choices that are not among these.
    pub is_incomplete: bool,
}
