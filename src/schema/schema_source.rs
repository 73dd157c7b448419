//! Who says that a field has a type, and how far that can be relied on.

use super::AtStrings;
use super::built_in::BuiltIn;
use super::majors::Majors;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SchemaSource {
    pub kind: SchemaSourceKind,
    /// Whether it has every name, and says what is required and which values are allowed.
    pub is_complete: bool,
    pub at_strings: AtStrings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum SchemaSourceKind {
    #[default]
    Saved,
    BuiltIn(&'static BuiltIn, Majors),
    Component,
    /// For one of Pulumi's own resources.
    Pulumi,
}

impl SchemaSource {
    /// For a place that no provider's types speak of.
    pub const NONE: Self =
        Self { kind: SchemaSourceKind::Saved, is_complete: false, at_strings: AtStrings::Refuses };

    pub(super) fn built_in(provider: &'static BuiltIn, majors: Majors) -> Self {
        Self {
            kind: SchemaSourceKind::BuiltIn(provider, majors),
            is_complete: true,
            at_strings: provider.at_strings,
        }
    }

    /// Such as `aws 7`, or `the provider's schema`.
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

    /// Such as `aws 7 takes`, to be followed by a type.
    pub fn takes(self) -> String {
        let verb = match self.kind {
            SchemaSourceKind::Saved | SchemaSourceKind::Pulumi => "needs",
            SchemaSourceKind::BuiltIn(..) | SchemaSourceKind::Component => "takes",
        };
        format!("{} {verb}", self.name())
    }

    /// A table may be older or newer than the plugin that Pulumi runs.
    pub fn is_built_in(self) -> bool {
        matches!(self.kind, SchemaSourceKind::BuiltIn(..))
    }

    /// The release that a built-in table was made from, such as `aws 7.51.1`.
    pub fn release(self) -> Option<String> {
        let SchemaSourceKind::BuiltIn(provider, majors) = self.kind else { return None };
        Some(format!("{} {}", provider.name, provider.version(majors)))
    }

    /// The same provider in the major release that this one is not.
    pub fn other_major(self) -> Self {
        self.narrowed_to(match self.kind {
            SchemaSourceKind::BuiltIn(_, Majors::Previous) => Majors::Current,
            _ => Majors::Previous,
        })
    }

    pub(super) fn narrowed_to(self, majors: Majors) -> Self {
        match self.kind {
            SchemaSourceKind::BuiltIn(_, Majors::Dated) => self,
            SchemaSourceKind::BuiltIn(provider, _) => {
                Self { kind: SchemaSourceKind::BuiltIn(provider, majors), ..self }
            }
            _ => self,
        }
    }

    /// Whether a place that it calls a string may take a map too. The SDK of aws shows many an IAM
    /// policy as a string, where the provider's schema has a union.
    pub fn omits_structures(self) -> bool {
        matches!(self.kind, SchemaSourceKind::BuiltIn(provider, _) if provider.name == "aws")
    }
}
