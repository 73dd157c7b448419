//! The help text of a finding, in which commands and suggested names stay structured until printed.
//!
//! Reports rewrite the commands to work from the user's current folder. Editors offer the suggested
//! name as a quick fix.

use super::shorten;
use std::borrow::Cow;
use std::fmt;

/// Builds a [`Help`] from text, commands and other help, as in `help!["run ", Command::FIX]`.
macro_rules! help {
    ($($part:expr),+ $(,)?) => { $crate::text::Help::default()$(.followed_by($part))+ };
}
pub(crate) use help;

/// A command line that acts on one project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Command {
    /// The arguments of `pyamlfix`, which are empty for the default command.
    Pyamlfix(Cow<'static, str>),
    /// The arguments of `pulumi`.
    Pulumi(Cow<'static, str>),
}

impl Command {
    pub const DEFAULT: Self = Self::Pyamlfix(Cow::Borrowed(""));
    pub const CHECK: Self = Self::Pyamlfix(Cow::Borrowed("check"));
    pub const FIX: Self = Self::Pyamlfix(Cow::Borrowed("fix"));
    pub const INIT: Self = Self::Pyamlfix(Cow::Borrowed("init"));
    pub const SCHEMA: Self = Self::Pyamlfix(Cow::Borrowed("schema"));
    pub const PREVIEW: Self = Self::Pulumi(Cow::Borrowed("preview"));

    pub fn pyamlfix(arguments: impl Into<Cow<'static, str>>) -> Self {
        Self::Pyamlfix(arguments.into())
    }

    pub fn pulumi(arguments: impl Into<Cow<'static, str>>) -> Self {
        Self::Pulumi(arguments.into())
    }

    /// Returns this command for a project in `folder`, which must already be shell-quoted.
    fn in_folder(&self, folder: &str) -> Self {
        match self {
            Self::Pyamlfix(arguments) => {
                Self::pyamlfix(format!("{arguments} {folder}").trim_start().to_owned())
            }
            Self::Pulumi(arguments) => Self::pulumi(format!("{arguments} --cwd {folder}")),
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pyamlfix(arguments) if arguments.is_empty() => out.write_str("pyamlfix"),
            Self::Pyamlfix(arguments) => write!(out, "pyamlfix {arguments}"),
            Self::Pulumi(arguments) => write!(out, "pulumi {arguments}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Part {
    /// A string literal, which therefore cannot quote a user's file.
    Static(&'static str),
    /// Text built at run time, which may quote a user's file.
    Computed(String),
    Command(Command),
    /// The likely correct spelling of a name, printed as "did you mean ...?".
    Suggestion(String),
}

/// Advice on how to resolve a problem.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Help(Vec<Part>);

impl Help {
    pub fn did_you_mean(name: &str) -> Self {
        Self(vec![Part::Suggestion(name.to_owned())])
    }

    pub fn followed_by(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Returns the name offered by "did you mean", if any.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.iter().find_map(|part| match part {
            Part::Suggestion(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Returns the first command that the user is advised to run.
    pub fn command(&self) -> Option<&Command> {
        self.0.iter().find_map(|part| match part {
            Part::Command(command) => Some(command),
            _ => None,
        })
    }

    /// True if any part was built at run time, and so may repeat text from a user's file.
    pub fn may_quote_source(&self) -> bool {
        self.0.iter().any(|part| match part {
            Part::Static(_) => false,
            Part::Computed(_) | Part::Suggestion(_) => true,
            Part::Command(Command::Pyamlfix(arguments) | Command::Pulumi(arguments)) => {
                matches!(arguments, Cow::Owned(_))
            }
        })
    }

    /// Returns this help with each command rewritten for a project in `folder`.
    pub fn in_folder(&self, folder: &str) -> Self {
        let folder = super::shell_quote(folder);
        let parts = self.0.iter().map(|part| match part {
            Part::Command(command) => Part::Command(command.in_folder(&folder)),
            other => other.clone(),
        });
        Self(parts.collect())
    }
}

impl From<&'static str> for Help {
    fn from(text: &'static str) -> Self {
        Self(vec![Part::Static(text)])
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Self(vec![Part::Computed(text)])
    }
}

impl From<Command> for Help {
    fn from(command: Command) -> Self {
        Self(vec![Part::Command(command)])
    }
}

impl fmt::Display for Help {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Static(text) => out.write_str(text),
            Part::Computed(text) => out.write_str(text),
            Part::Command(command) => write!(out, "`{command}`"),
            Part::Suggestion(name) => write!(out, "did you mean `{}`?", shorten(name)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_are_pointed_at_another_folder() {
        let advice = help![
            Help::did_you_mean("pyamlfix"),
            " Run ",
            Command::DEFAULT,
            ", ",
            Command::PREVIEW
        ];
        assert_eq!(
            advice.in_folder("my app").to_string(),
            "did you mean `pyamlfix`? Run `pyamlfix 'my app'`, `pulumi preview --cwd 'my app'`"
        );
    }

    #[test]
    fn a_suggestion_is_kept_whole_although_its_text_is_shortened() {
        let name = "a".repeat(100);
        assert_eq!(Help::did_you_mean(&name).suggestion(), Some(name.as_str()));
        assert_eq!(Help::from("did you mean `this`?").suggestion(), None);
    }
}
