//! Where a provider's type information comes from, and how far it can be trusted.

use super::StringCoercion;
use super::built_in::BuiltIn;
use super::majors::Majors;

/// The source of a type, which messages name and which limits what a check may conclude.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SchemaSource {
    pub kind: SchemaSourceKind,
    /// True if the source lists every name, required input and allowed value, so that anything it
    /// does not list can be reported.
    pub is_complete: bool,
    pub at_strings: StringCoercion,
    /// Set for the type of a field whose name says that it holds a document.
    pub(super) document: Option<Document>,
}

/// A JSON document that an aws input takes either as text or as a structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Document {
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
}

impl SchemaSource {
    /// The source to use for a value that no provider schema describes.
    pub const NONE: Self = Self {
        kind: SchemaSourceKind::Saved,
        is_complete: false,
        at_strings: StringCoercion::Refuses,
        document: None,
    };

    pub(super) fn built_in(provider: &'static BuiltIn, majors: Majors) -> Self {
        Self {
            kind: SchemaSourceKind::BuiltIn(provider, majors),
            is_complete: true,
            at_strings: provider.at_strings,
            document: None,
        }
    }

    /// Returns the source's name for messages, such as `aws 7` or `the provider's schema`.
    pub fn name(self) -> String {
        match self.kind {
            SchemaSourceKind::Saved => "the provider's schema".to_owned(),
            SchemaSourceKind::BuiltIn(provider, majors) => {
                format!("{} {}", provider.name, provider.major(majors))
            }
            SchemaSourceKind::Component => "the component".to_owned(),
            SchemaSourceKind::Pulumi => "Pulumi".to_owned(),
        }
    }

    /// Returns the start of a message, such as `aws 7 takes`, to be followed by a type.
    pub fn expectation_prefix(self) -> String {
        let verb = match self.kind {
            SchemaSourceKind::Saved | SchemaSourceKind::Pulumi => "needs",
            SchemaSourceKind::BuiltIn(..) | SchemaSourceKind::Component => "takes",
        };
        format!("{} {verb}", self.name())
    }

    /// True for a built-in table, which may be older or newer than the plugin that Pulumi runs.
    pub fn is_built_in(self) -> bool {
        matches!(self.kind, SchemaSourceKind::BuiltIn(..))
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
        const DOCUMENTS: [(&str, Document); 5] = [
            ("olicy", Document::Policy),
            ("olicies", Document::Policy),
            ("olicyDocument", Document::Policy),
            ("olicyText", Document::Policy),
            ("outingRules", Document::RoutingRules),
        ];
        let is_aws =
            matches!(self.kind, SchemaSourceKind::BuiltIn(provider, _) if provider.name == "aws");
        // The endings lack their first letter, which may be of either case.
        let found = DOCUMENTS.iter().find(|(ending, _)| is_aws && name.ends_with(ending));
        Self { document: found.map(|(_, document)| *document), ..self }
    }

    /// True for the type of a field that is named as a policy.
    pub fn is_policy(self) -> bool {
        self.document == Some(Document::Policy)
    }

    /// True if an input that this source lists as a string may also accept a map. The aws SDK lists
    /// many IAM policies as strings, where the provider's schema has a union.
    pub fn string_may_accept_map(self) -> bool {
        self.document.is_some()
    }

    /// True if an input that this source lists as a string may also accept a list. No policy does.
    pub fn string_may_accept_list(self) -> bool {
        self.document == Some(Document::RoutingRules)
    }
}
