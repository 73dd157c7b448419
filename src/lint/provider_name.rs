//! Helpers for the rules that check names against a provider's types: choosing the severity and
//! the help.

use crate::diagnostic::{Finding, Severity};
use crate::schema::{SchemaSource, SchemaSourceKind};
use crate::text::{Command, Help, help};

/// What we can say about a name that is not in a provider's types.
pub(super) enum Diagnosis {
    /// We know what was intended, and this help says so.
    Explained(Help),
    /// The project pins a major release, and only the other one has the name.
    InOtherMajor,
    Unexplained,
}

impl Diagnosis {
    /// True if the name may be valid in a plugin that is newer than our built-in types.
    pub fn may_be_new_name(&self, schema_source: SchemaSource) -> bool {
        matches!(self, Self::Unexplained) && schema_source.is_built_in()
    }
}

/// Like `with_help`, and lowers the finding to a warning if the name may just be new.
pub(super) fn with_severity_and_help(
    mut finding: Finding,
    schema_source: SchemaSource,
    diagnosis: Diagnosis,
) -> Finding {
    if diagnosis.may_be_new_name(schema_source) {
        finding.severity = Severity::Warning;
    }
    with_help(finding, schema_source, diagnosis)
}

/// Adds the help for an unknown name. A finding that rests on built-in types never blocks a
/// deployment, because those types may be older than the user's plugin.
pub(super) fn with_help(
    finding: Finding,
    schema_source: SchemaSource,
    diagnosis: Diagnosis,
) -> Finding {
    let help = match (diagnosis, schema_source.table_version()) {
        (Diagnosis::Explained(help), _) => help,
        (Diagnosis::InOtherMajor, _) => help![format!(
            "{} has it, but the project asks for {}",
            schema_source.other_major().name(),
            schema_source.name()
        )],
        (Diagnosis::Unexplained, Some(release)) => help![
            format!("pyamlfix checked against {release}; if your version has this name, run "),
            Command::SCHEMA
        ],
        (Diagnosis::Unexplained, None) if schema_source.kind == SchemaSourceKind::Saved => {
            help![
                "correct the name, or run ",
                Command::SCHEMA,
                " if the provider has added it since"
            ]
        }
        (Diagnosis::Unexplained, None) => "correct the name".into(),
    };
    finding.help(help).allowing_deployment_if(schema_source.is_built_in())
}
