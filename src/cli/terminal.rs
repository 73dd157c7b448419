//! Standard streams, colour and exit codes.

use super::args::GlobalOptions;
use crate::engine::Outcome;
use crate::report::{self, Paths};
use crate::text::{Source, shell_word};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// `--color` wins over `FORCE_COLOR`, and that over `NO_COLOR`.
pub(super) fn configure(global: &GlobalOptions) {
    IS_QUIET.store(global.quiet, Ordering::Relaxed);
    let is_forced = std::env::var_os("FORCE_COLOR").is_some_and(|value| !value.is_empty());
    ColorChoice::write_global(match global.color {
        clap::ColorChoice::Never => ColorChoice::Never,
        clap::ColorChoice::Auto if !is_forced => ColorChoice::Auto,
        _ => ColorChoice::Always,
    });
}

/// Shows the message and the time so far while the work runs, if standard error is a terminal.
pub(super) fn with_progress<T>(message: String, work: impl FnOnce() -> T) -> T {
    if IS_QUIET.load(Ordering::Relaxed) {
        return work();
    }
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let result = work();
    spinner.finish_and_clear();
    result
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Clean = 0,
    Errors = 1,
    CouldNotRun = 2,
}

impl Status {
    pub fn failing_if(failed: bool) -> Self {
        if failed { Self::Errors } else { Self::Clean }
    }

    pub fn from_outcome(outcome: &Outcome) -> Self {
        if outcome.could_not_run() {
            Self::CouldNotRun
        } else {
            Self::failing_if(outcome.has_errors())
        }
    }
}

pub(super) fn report_error(error: &anyhow::Error) -> Status {
    _ = Stream::Err.write(format!("error: {error:#}\n"));
    Status::CouldNotRun
}

pub(super) fn cwd_paths() -> Paths {
    Paths(std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default())
}

/// The outcome as a person at the terminal reads it: one finding a cause, with commands that work here.
pub(super) fn prepare_for_display(outcome: Outcome) -> Outcome {
    let (mut outcome, paths) = (outcome.by_cause(), cwd_paths());
    outcome.findings.iter_mut().for_each(|finding| paths.localise(finding));
    outcome
}

/// A command of ours for the paths that the user gave.
pub(super) fn command_with_paths<'p>(
    command: &str,
    paths: impl IntoIterator<Item = &'p PathBuf>,
) -> String {
    let words = paths.into_iter().map(|path| format!(" {}", shell_word(&path.to_string_lossy())));
    format!("pyamlfix {command}{}", words.collect::<String>())
}

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Out,
    Err,
}

impl Stream {
    /// A reader that has gone away, as `head` does, is no error.
    pub fn write(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let write_and_flush =
            |stream: &mut dyn Write| stream.write_all(bytes.as_ref()).and_then(|()| stream.flush());
        let result = match self {
            Self::Out => write_and_flush(&mut io::stdout().lock()),
            Self::Err => write_and_flush(&mut io::stderr().lock()),
        };
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the output"),
        }
    }

    /// For what `--quiet` leaves out.
    pub fn write_unless_quiet(self, text: impl AsRef<[u8]>) -> Result<()> {
        if IS_QUIET.load(Ordering::Relaxed) { Ok(()) } else { self.write(text) }
    }

    /// In the encoding that it was read in.
    pub fn write_source(self, source: &Source) -> Result<()> {
        self.write(source.encoding.encode(&source.text))
    }

    /// Shows findings with their source, in colour where the terminal and `NO_COLOR` allow.
    pub fn print_findings(self, outcome: &Outcome) -> Result<Status> {
        if !outcome.findings.is_empty() {
            let choice = match self {
                Self::Out => AutoStream::auto(io::stdout()).current_choice(),
                Self::Err => AutoStream::auto(io::stderr()).current_choice(),
            };
            self.write(report::full(
                &outcome.findings,
                &cwd_paths(),
                choice != ColorChoice::Never,
            ))?;
        }
        Ok(Status::from_outcome(outcome))
    }
}

/// GitHub resolves the paths of annotations and of SARIF from the root of the repository.
pub(super) fn repository_paths() -> Paths {
    let Paths(here) = cwd_paths();
    let workspace =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|path| Path::new(&path).canonicalize().ok());
    let checkout = crate::workspace::git_root(&here).map(Path::to_owned);
    Paths(checkout.or(workspace).unwrap_or(here))
}
