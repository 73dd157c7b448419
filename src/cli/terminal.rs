//! Output to the standard streams, colour, progress and exit codes.

use super::args::GlobalOptions;
use crate::engine::Outcome;
use crate::report::{self, Paths};
use crate::text::{Source, shell_quote};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Applies `--quiet` and `--color` to the whole process. `--color` overrides `FORCE_COLOR`, which
/// overrides `NO_COLOR`.
pub(super) fn configure(global: &GlobalOptions) {
    IS_QUIET.store(global.quiet, Ordering::Relaxed);
    let is_forced = std::env::var_os("FORCE_COLOR").is_some_and(|value| !value.is_empty());
    ColorChoice::write_global(match global.color {
        clap::ColorChoice::Never => ColorChoice::Never,
        clap::ColorChoice::Auto if !is_forced => ColorChoice::Auto,
        _ => ColorChoice::Always,
    });
}

/// Shows a spinner with `message` while `work` runs, if standard error is a terminal.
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

/// The exit code. Variants are ordered by severity, so `max` combines two of them.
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

/// Prints an error that kept a command from running, and returns the exit code for it.
pub(super) fn report_error(error: &anyhow::Error) -> Status {
    _ = Stream::Err.write(format!("error: {error:#}\n"));
    Status::CouldNotRun
}

/// Returns a formatter that shows paths relative to the current folder.
pub(super) fn cwd_paths() -> Paths {
    Paths(std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default())
}

/// Merges findings that have the same cause, and rewrites the commands in their help so that they
/// work from the current folder.
pub(super) fn prepare_for_display(outcome: Outcome) -> Outcome {
    let (mut outcome, paths) = (outcome.merged_by_cause(), cwd_paths());
    outcome.findings.iter_mut().for_each(|finding| paths.adjust_help(finding));
    outcome
}

/// Formats a command for the user to run next, such as `pyamlfix fix 'my app'`.
pub(super) fn command_with_paths<'p>(
    command: &str,
    paths: impl IntoIterator<Item = &'p PathBuf>,
) -> String {
    let words = paths.into_iter().map(|path| format!(" {}", shell_quote(&path.to_string_lossy())));
    format!("pyamlfix {command}{}", words.collect::<String>())
}

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Out,
    Err,
}

impl Stream {
    /// Writes and flushes. A broken pipe, as in `pyamlfix check | head`, is not an error.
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

    /// Writes a summary or a progress note, which `--quiet` suppresses.
    pub fn write_unless_quiet(self, text: impl AsRef<[u8]>) -> Result<()> {
        if IS_QUIET.load(Ordering::Relaxed) { Ok(()) } else { self.write(text) }
    }

    /// Writes a file's text in its original encoding.
    pub fn write_source(self, source: &Source) -> Result<()> {
        self.write(source.encoding.encode(&source.text))
    }

    /// Prints findings with source excerpts, in colour if enabled, and returns their exit code.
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

/// Returns a formatter that shows paths relative to the repository's root, which is how GitHub
/// resolves the paths in annotations and SARIF.
pub(super) fn repository_paths() -> Paths {
    let Paths(here) = cwd_paths();
    let workspace =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|path| Path::new(&path).canonicalize().ok());
    let checkout = crate::workspace::git_root(&here).map(Path::to_owned);
    Paths(checkout.or(workspace).unwrap_or(here))
}
