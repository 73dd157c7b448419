//! Where a provider's type information comes from, and how far it can be trusted.

use super::built_in::BuiltIn;
use super::documents::{ChartId, Document, DocumentPath};
use super::majors::Majors;
use super::{StringCoercion, Token, TokenKind};
use crate::text::shorten;

/// The source of a type, which messages name and which limits what a check may conclude.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SchemaSource {
    pub kind: SchemaSourceKind,
    /// True if the source lists every name, required input and allowed value, so that anything it
    /// does not list can be reported.
    pub is_complete: bool,
    pub at_strings: StringCoercion,
    /// True if the members of a union, or two major versions, give this place different types.
    pub is_disputed: bool,
    /// True if the project pins an earlier release than the one that the built-in table is of.
    pub is_newer_than_pin: bool,
    /// True if only the previous major version has this name, and the project pins no version.
    pub needs_pin: bool,
    /// The document that this place is a part of.
    pub inside: Option<Document>,
    /// Set for an input that holds a document, and for the objects that enclose such an input.
    pub(super) path_to_document: Option<DocumentPath>,
    /// The local chart that the resource installs.
    pub(super) chart: Option<ChartId>,
    pub(super) structure_for_text: Option<StructureForText>,
}

/// JSON that an aws input takes either as text or as a structure, going by the input's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum StructureForText {
    Policy,
    /// The routing rules of a bucket's website, which are a list.
    RoutingRules,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum SchemaSourceKind {
    /// The project's `.pyamlfix/schema.json`.
    #[default]
    Saved,
    BuiltIn(&'static BuiltIn, Majors),
    /// The inputs that a local YAML component declares.
    Component,
    /// Pulumi itself, for its own resources such as `StackReference`.
    Pulumi,
    /// The grammar of IAM policies.
    PolicyGrammar,
    /// A local Helm chart.
    Chart(ChartId),
}

impl SchemaSource {
    /// The source to use for a value that no provider schema describes.
    pub const NONE: Self = Self {
        kind: SchemaSourceKind::Saved,
        is_complete: false,
        at_strings: StringCoercion::Refuses,
        is_disputed: false,
        is_newer_than_pin: false,
        needs_pin: false,
        inside: None,
        path_to_document: None,
        chart: None,
        structure_for_text: None,
    };

    pub(super) fn built_in(provider: &'static BuiltIn, majors: Majors) -> Self {
        Self {
            kind: SchemaSourceKind::BuiltIn(provider, majors),
            is_complete: true,
            at_strings: provider.at_strings,
            ..Self::NONE
        }
    }

    /// Returns the source's name for messages, such as `aws 7` or `the provider's schema`.
    pub fn name(self) -> String {
        match self.kind {
            _ if self.inside == Some(Document::Containers) => "ECS".to_owned(),
            SchemaSourceKind::PolicyGrammar => "IAM".to_owned(),
            SchemaSourceKind::Chart(_) => "the chart".to_owned(),
            SchemaSourceKind::Saved => "the provider's schema".to_owned(),
            SchemaSourceKind::BuiltIn(provider, majors) => {
                format!("{} {}", provider.name, provider.major(majors))
            }
            SchemaSourceKind::Component => "the component".to_owned(),
            SchemaSourceKind::Pulumi => "Pulumi".to_owned(),
        }
    }

    /// Returns the message for a token that this source lacks.
    pub fn missing_token_message(self, token: &Token<'_>) -> String {
        let noun = if token.kind == TokenKind::Resource { "resource type" } else { "function" };
        format!("{} has no {noun} `{}`", self.name(), shorten(token.text))
    }

    /// Returns the start of a message, such as `aws 7 takes`, to be followed by a type.
    pub fn expectation_prefix(self) -> String {
        let verb = match self.kind {
            SchemaSourceKind::Saved | SchemaSourceKind::Pulumi => "needs",
            _ => "takes",
        };
        format!("{} {verb}", self.name())
    }

    /// True for built-in types, which may be older or newer than the plugin that Pulumi runs.
    pub fn is_built_in(self) -> bool {
        matches!(self.kind, SchemaSourceKind::BuiltIn(..) | SchemaSourceKind::PolicyGrammar)
    }

    /// True for the types of a chart's defaults. The chart may well take other types too.
    pub fn is_suggestion(self) -> bool {
        matches!(self.kind, SchemaSourceKind::Chart(chart) if !chart.has_schema)
    }

    /// Returns the document that this input holds.
    pub fn document(self) -> Option<Document> {
        self.path_to_document?.document()
    }

    /// True if this place holds a document, encloses an input that does, or is part of one.
    pub fn involves_document(self) -> bool {
        self.path_to_document.is_some() || self.inside.is_some()
    }

    pub(super) fn disputed(self) -> Self {
        Self { is_disputed: true, is_complete: false, ..self }
    }

    /// Returns the package's name, and the `packages:` entry that pins the previous major version.
    pub fn pin_of_previous_major(self) -> Option<(&'static str, String)> {
        let SchemaSourceKind::BuiltIn(provider, _) = self.kind else { return None };
        Some((provider.name, format!("{}@{}", provider.name, provider.version(Majors::Previous))))
    }

    /// Returns the source of a name that only the previous major version has.
    pub(super) fn for_name_of_previous_major(self) -> Self {
        let is_unpinned = matches!(self.kind, SchemaSourceKind::BuiltIn(_, Majors::Either));
        Self { needs_pin: is_unpinned && self.is_complete, ..self.narrowed_to(Majors::Previous) }
    }

    /// Returns the provider version that a built-in table was made from, such as `aws 7.51.1`.
    pub fn table_version(self) -> Option<String> {
        let SchemaSourceKind::BuiltIn(provider, majors) = self.kind else { return None };
        Some(format!("{} {}", provider.name, provider.version(majors)))
    }

    /// Returns the source for the same built-in provider's other major version.
    pub fn other_major(self) -> Self {
        self.narrowed_to(match self.kind {
            SchemaSourceKind::BuiltIn(_, Majors::Previous) => Majors::Current,
            _ => Majors::Previous,
        })
    }

    /// Restricts a built-in source to `majors`. Other sources and dated Azure types are unchanged.
    pub(super) fn narrowed_to(self, majors: Majors) -> Self {
        match self.kind {
            SchemaSourceKind::BuiltIn(_, Majors::Dated) => self,
            SchemaSourceKind::BuiltIn(provider, _) => {
                Self { kind: SchemaSourceKind::BuiltIn(provider, majors), ..self }
            }
            _ => self,
        }
    }

    /// Returns the source of the type of the field `name`.
    pub(super) fn for_field(self, name: &str) -> Self {
        const ENDINGS: [(&str, StructureForText); 5] = [
            ("olicy", StructureForText::Policy),
            ("olicies", StructureForText::Policy),
            ("olicyDocument", StructureForText::Policy),
            ("olicyText", StructureForText::Policy),
            ("outingRules", StructureForText::RoutingRules),
        ];
        let is_aws =
            matches!(self.kind, SchemaSourceKind::BuiltIn(provider, _) if provider.name == "aws");
        // The endings lack their first letter, which may be of either case.
        let found = ENDINGS.iter().find(|(ending, _)| is_aws && name.ends_with(ending));
        Self {
            structure_for_text: found.map(|(_, structure)| *structure),
            path_to_document: self.path_to_document.and_then(|path| path.field(name)),
            needs_pin: false,
            ..self
        }
    }

    /// True for the type of a field that is named as a policy.
    pub fn is_policy(self) -> bool {
        self.structure_for_text == Some(StructureForText::Policy)
    }

    /// True if an input that this source lists as a string may also accept a map. The aws SDK lists
    /// many IAM policies as strings, where the provider's schema has a union.
    pub fn string_may_accept_map(self) -> bool {
        self.structure_for_text.is_some()
    }

    /// True if an input that this source lists as a string may also accept a list. No policy does.
    pub fn string_may_accept_list(self) -> bool {
        self.structure_for_text == Some(StructureForText::RoutingRules)
    }
}
