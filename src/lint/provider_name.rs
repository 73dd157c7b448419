//! Helpers for the rules that check names against a provider's types: choosing the severity and
//! the help.

use super::{Context, Lint};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Mismatch;
use crate::program::{Input, Program};
use crate::schema::{SchemaSource, SchemaSourceKind, TypedRecord};
use crate::text::{Command, Help, help, shorten};
use crate::yaml::{Value, nest_under, yaml_snippet};

/// Where a mismatch is written.
#[derive(Clone, Copy)]
pub(super) enum Subject<'s, 'a> {
    Input(&'a Program<'a>, &'s Input),
    /// The value of the config key with this path.
    Config(&'s str),
}

impl Subject<'_, '_> {
    pub fn describe(self) -> String {
        match self {
            Self::Input(program, input) => program.describe(input),
            Self::Config(key) => format!("this value in `{}`", shorten(key)),
        }
    }
}

/// Returns the lints that `to_lint` makes of the mismatches in the program's inputs and in config.
pub(super) fn for_each_mismatch<'a>(
    context: &Context<'_, 'a>,
    to_lint: impl Fn(&Mismatch<'a>, Subject<'_, 'a>) -> Option<Lint<'a>>,
) -> Vec<Lint<'a>> {
    let in_program = context.analysis.mismatches.iter().filter_map(|mismatch| {
        let mut lint =
            to_lint(mismatch, Subject::Input(context.program, mismatch.input.as_ref()?))?;
        if mismatch.is_in_text {
            lint.proposals.clear();
        }
        Some(lint)
    });
    let in_config = context.config_mismatches().iter().filter_map(|found| {
        let key = found.key_path.text(context.project.name);
        let mut lint = to_lint(&found.mismatch, Subject::Config(&key))?;
        lint.finding = lint.finding.key(key).stacks(Vec::from_iter(found.stack.map(str::to_owned)));
        Some(lint)
    });
    in_program.chain(in_config).collect()
}

/// What we can say about a name that is not in a provider's types.
pub(super) enum Diagnosis {
    /// We know what was intended, and this help says so.
    Explained(Help),
    /// The project pins a major release, and only the other one has the name.
    InOtherMajor,
    /// The project pins no release, and only the previous major one has the name.
    NeedsPin,
    Unexplained,
}

impl Diagnosis {
    /// True if the user's plugin may have the name, being newer or older than our built-in types.
    pub fn may_be_valid(&self, schema_source: SchemaSource) -> bool {
        matches!(self, Self::Unexplained | Self::NeedsPin) && schema_source.is_built_in()
    }

    /// Returns the diagnosis for a field that only one major version has.
    pub fn for_major(record: TypedRecord<'_>, name: &str) -> Option<Self> {
        let diagnosis = if record.needs_pin(name) { Self::NeedsPin } else { Self::InOtherMajor };
        record.is_in_one_major(name).then_some(diagnosis)
    }
}

/// Like `with_help`, and lowers the finding to a warning if the name may be valid.
pub(super) fn with_severity_and_help(
    mut finding: Finding,
    schema_source: SchemaSource,
    diagnosis: Diagnosis,
) -> Finding {
    if diagnosis.may_be_valid(schema_source) {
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
        (Diagnosis::NeedsPin, _) => pin_help(schema_source).unwrap_or_default().into(),
        (Diagnosis::Unexplained, _)
            if schema_source.inside.is_some() && schema_source.is_built_in() =>
        {
            "correct the name, or ignore this finding if the name is new".into()
        }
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

fn pin_help(schema_source: SchemaSource) -> Option<String> {
    let (package, pin) = schema_source.pin_of_previous_major()?;
    let entry = yaml_snippet(&nest_under(&["packages", package], Value::Null), &pin);
    let previous = schema_source.other_major().name();
    Some(format!(
        "only {previous} has it, and a new machine gets the latest release; replace it, or add:{entry}"
    ))
}
