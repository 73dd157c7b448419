//! Findings: what is wrong, where, and how to mend it.

use crate::text::{Help, Location, list};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What an unsafe fix assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assumption {
    /// A value is meant in the type and spelling that it is written in.
    AsWritten,
    /// The name or the place that the help suggests is the one that was meant.
    AsSuggested,
    /// Every reference to a name that a binding and a key share is meant for the binding.
    AllReadTheBinding,
}

impl Assumption {
    /// It follows the name of the fix.
    pub fn describe(self) -> &'static str {
        match self {
            Self::AsWritten => "treats it as written",
            Self::AsSuggested => "makes that change",
            Self::AllReadTheBinding => "points all of them at the renamed binding",
        }
    }
}

/// A fix is safe when it is proven, and unsafe when its proof rests on a guess about a need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Safety {
    Safe,
    Unsafe,
}

/// The rule of a finding that says a file could not be read at all.
pub(crate) const INVALID_FILE: &str = "invalid-file";

/// The rule of a finding that says why a command cannot do its work on files that it can read.
pub(crate) const CANNOT_RUN: &str = "cannot-run";

/// How much of its source line a finding may print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Excerpt {
    /// All of it, because its file has no secrets or is a copy in which they are masked.
    Whole,
    /// Names and punctuation. Every finding starts with this, since any value may be a secret
    /// until `secrecy` has masked the file.
    NamesOnly,
    None,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub place: Location,
    /// Said beside `place`.
    pub label: String,
    pub related: Vec<(Location, String)>,
    /// The other places that have the same finding, once those of one cause are merged.
    pub also: Vec<Location>,
    pub help: Option<Help>,
    pub key: Option<String>,
    pub stacks: Vec<String>,
    pub fix: Option<Safety>,
    /// Why a fix that was proposed is not safe.
    pub withheld: Option<String>,
    pub assumption: Assumption,
    pub excerpt: Excerpt,
    /// Set by a rule that points at a value, and masks that value in its words if it is secret.
    pub is_worded_for_secrets: bool,
    /// Set where the next deployment is right all the same, so that the gate lets it through.
    pub allows_deployment: bool,
    /// The project's folder, in which the commands of `help` work.
    pub folder: Option<PathBuf>,
}

/// Why a file cannot be read, or a command cannot go on.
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
            also: Vec::new(),
            help: None,
            key: None,
            stacks: Vec::new(),
            fix: None,
            withheld: None,
            assumption: Assumption::AsWritten,
            excerpt: Excerpt::NamesOnly,
            is_worded_for_secrets: false,
            allows_deployment: false,
            folder: None,
        }
    }

    pub fn warning(rule: &'static str, place: Location, message: impl Into<String>) -> Self {
        Self::error(rule, place, message).with_severity(Severity::Warning)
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

    pub fn worded_for_secrets(self) -> Self {
        Self { is_worded_for_secrets: true, ..self }
    }

    pub fn allowing_deployment_if(self, allows_deployment: bool) -> Self {
        Self { allows_deployment, ..self }
    }

    /// `why` completes the sentence that tells the user.
    pub fn withhold_fix(&mut self, reason: &str) {
        self.withheld = Some(format!("the fix is withheld, since {reason}"));
    }

    pub fn withheld_since(mut self, reason: &str) -> Self {
        self.withhold_fix(reason);
        self
    }

    /// The name in its "did you mean".
    pub fn suggestion(&self) -> Option<&str> {
        self.help.as_ref()?.suggestion()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Such as `the same at lines 7, 12`.
    pub fn elsewhere(&self) -> Option<String> {
        let mut lines: Vec<String> =
            self.also.iter().map(|place| place.position().0.to_string()).collect();
        lines.dedup();
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        (!lines.is_empty()).then(|| format!("the same at {noun} {}", list(&lines)))
    }

    /// The message with its reason and mend, for formats that show no source.
    pub fn sentence(&self) -> String {
        let mut text = self.message.clone();
        let (label, elsewhere) =
            (Some(&self.label).filter(|label| !label.is_empty()), self.elsewhere());
        let help = self.help.as_ref().map(Help::to_string);
        for part in label.into_iter().chain(&elsewhere).chain(&self.withheld).chain(&help) {
            text.push_str("; ");
            text.push_str(part);
        }
        text
    }
}
