//! Findings: what is wrong, where it is, and how to fix it.

use crate::text::{Help, Location, join_names};
use std::path::PathBuf;

/// Ordered with the most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// The guess about the user's intent that makes a fix unsafe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assumption {
    /// The value is intended to have the type and spelling that it is written with.
    AsWritten,
    /// The name or location that the help suggests is the intended one.
    AsSuggested,
    /// Every reference to a name shared by a binding and a config key is intended for the binding.
    AllReadTheBinding,
}

impl Assumption {
    /// Returns the words that complete the note "`pyamlfix fix --unsafe-fixes` ...".
    pub fn describe(self) -> &'static str {
        match self {
            Self::AsWritten => "treats it as written",
            Self::AsSuggested => "makes that change",
            Self::AllReadTheBinding => "renames the binding and every reference to that name",
        }
    }
}

/// A fix is safe if it is proven, and unsafe if its proof relies on an [`Assumption`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Safety {
    Safe,
    Unsafe,
}

/// The rule name for a file that cannot be read or parsed.
pub(crate) const INVALID_FILE: &str = "invalid-file";

/// The rule name for a command that cannot do its work although the files are readable.
pub(crate) const CANNOT_RUN: &str = "cannot-run";

/// The rule name for a cycle. One among components keeps the program from being read.
pub(crate) const REFERENCE_CYCLE: &str = "reference-cycle";

/// How much of the source line may be printed with a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Excerpt {
    /// The whole line, because the file has no secrets or they have been masked.
    Whole,
    /// Only names and punctuation. This is the default, since any value may be a secret until
    /// `secrecy` has masked the file.
    NamesOnly,
    None,
}

/// One error or warning, with its location and advice.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub place: Location,
    /// A short note printed under the source at `place`.
    pub label: String,
    /// Other locations that explain the finding, each with its label.
    pub related: Vec<(Location, String)>,
    /// The locations of duplicate findings with the same cause, which were merged into this one.
    pub duplicates: Vec<Location>,
    pub help: Option<Help>,
    /// The config key that the finding is about.
    pub key: Option<String>,
    pub stacks: Vec<String>,
    /// The safety of the available fix, or `None` if there is no fix.
    pub fix: Option<Safety>,
    /// A note that explains why a proposed fix was rejected.
    pub withheld: Option<String>,
    pub assumption: Assumption,
    pub excerpt: Excerpt,
    /// True if the rule itself masks the value at `place` in its message when that is a secret.
    pub masks_own_secrets: bool,
    /// True if the next deployment is correct despite this finding, so the pre-deploy check passes.
    pub allows_deployment: bool,
    /// True if the finding is in a local component, and was made for a program that uses it.
    pub is_from_component: bool,
    /// The project's folder, where the commands in `help` must be run.
    pub folder: Option<PathBuf>,
}

/// A finding that keeps a file from loading or a command from continuing.
pub(crate) type FatalError = Box<Finding>;

impl Finding {
    pub fn error(rule: &'static str, place: Location, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: Severity::Error,
            message: message.into(),
            place,
            label: String::new(),
            related: Vec::new(),
            duplicates: Vec::new(),
            help: None,
            key: None,
            stacks: Vec::new(),
            fix: None,
            withheld: None,
            assumption: Assumption::AsWritten,
            excerpt: Excerpt::NamesOnly,
            masks_own_secrets: false,
            allows_deployment: false,
            is_from_component: false,
            folder: None,
        }
    }

    pub fn cannot_run(place: Location, message: impl Into<String>) -> Self {
        Self { excerpt: Excerpt::None, ..Self::error(CANNOT_RUN, place, message) }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub fn stacks(self, stacks: Vec<String>) -> Self {
        Self { stacks, ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn related(mut self, place: Location, label: impl Into<String>) -> Self {
        self.related.push((place, label.into()));
        self
    }

    pub fn help(self, help: impl Into<Help>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn masking_own_secrets(self) -> Self {
        Self { masks_own_secrets: true, ..self }
    }

    pub fn allowing_deployment_if(self, allows_deployment: bool) -> Self {
        Self { allows_deployment, ..self }
    }

    /// Records that the fix was rejected. `reason` completes "the fix is withheld, since ...".
    pub fn withhold_fix(&mut self, reason: &str) {
        self.withheld = Some(format!("the fix is withheld, since {reason}"));
    }

    pub fn with_fix_withheld(mut self, reason: &str) -> Self {
        self.withhold_fix(reason);
        self
    }

    /// Returns the name offered by the help's "did you mean", if any.
    pub fn suggestion(&self) -> Option<&str> {
        self.help.as_ref()?.suggestion()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Describes where the merged duplicates are, such as `the same at lines 7, 12`.
    pub fn duplicates_note(&self) -> Option<String> {
        let mut lines: Vec<String> =
            self.duplicates.iter().map(|place| place.position().0.to_string()).collect();
        lines.dedup();
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        (!lines.is_empty()).then(|| format!("the same at {noun} {}", join_names(&lines)))
    }

    /// Joins the message, label, notes and help into one line, for formats that show no source.
    pub fn to_plain_text(&self) -> String {
        let mut text = self.message.clone();
        let (label, elsewhere) =
            (Some(&self.label).filter(|label| !label.is_empty()), self.duplicates_note());
        let help = self.help.as_ref().map(Help::to_string);
        for part in label.into_iter().chain(&elsewhere).chain(&self.withheld).chain(&help) {
            text.push_str("; ");
            text.push_str(part);
        }
        text
    }
}
