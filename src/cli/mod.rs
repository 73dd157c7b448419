//! The command line: parses the arguments, runs one command and returns its exit code.

mod args;
mod check;
mod compile;
mod default_command;
mod diff;
mod drift;
mod explain;
mod fix;
mod hook_environment;
mod init;
mod projects;
mod render;
mod rule;
mod schema;
mod subprocess;
mod terminal;
mod test;
mod values;

use crate::lsp::{Phase, serve};
use crate::text::{best_guess, shorten};
use crate::workspace::Workspace;
use anyhow::{Result, bail};
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use std::path::Path;
use std::process::ExitCode;
use terminal::{Status, Stream, report_error};

/// Runs the command in this process's arguments.
pub fn run() -> ExitCode {
    let status = parse_args().and_then(dispatch).unwrap_or_else(|error| report_error(&error));
    ExitCode::from(status as u8)
}

/// Parses the arguments, and suggests a command for a typo such as `pyamlfix chekc`. Clap cannot do
/// that, because the first argument may also be a path.
fn parse_args() -> Result<Cli> {
    let parsed = Cli::try_parse();
    let has_command = parsed.as_ref().is_ok_and(|cli| cli.command.is_some());
    let word = std::env::args_os().nth(1).filter(|word| !has_command && !Path::new(word).exists());
    if let Some(word) =
        word.as_ref().and_then(|word| word.to_str()).filter(|text| !text.starts_with('-'))
    {
        let definition = Cli::command();
        let suggestion = best_guess(
            word,
            definition.get_subcommands().map(|command| (command.get_name(), command.get_name())),
        );
        if let Some(suggestion) =
            suggestion.filter(|suggestion| *suggestion != word && word != "help")
        {
            bail!("there is no command or path `{}`; did you mean `{suggestion}`?", shorten(word));
        }
    }
    let cli = parsed.unwrap_or_else(|error| error.exit());
    if has_command && (cli.target.path.is_some() || cli.target.stack.is_some()) {
        bail!("put the path and `--stack` after the command");
    }
    Ok(cli)
}

fn dispatch(cli: Cli) -> Result<Status> {
    terminal::configure(&cli.global);
    let workspace = &Workspace {
        flags: cli.global.into_settings(cli.command.as_ref()),
        ..Workspace::default()
    };
    match cli.command {
        None => default_command::run(&cli.target, workspace),
        Some(Command::Render(args)) => render::run(&args, workspace),
        Some(Command::Compile { command, .. }) => compile::run(&command, workspace),
        Some(Command::Check(args)) => check::run(&args, workspace),
        Some(Command::Init(args)) => init::run(&args, workspace),
        Some(Command::Fix(args)) => fix::run(&args, workspace),
        Some(Command::Explain(args)) => explain::run(&args, workspace),
        Some(Command::Diff(args)) => diff::run(&args, workspace),
        Some(Command::Values(args)) => values::run(&args, workspace),
        Some(Command::Test(args)) => test::run(&args, workspace),
        Some(Command::Schema { path, from }) => schema::run(path.as_deref(), &from, workspace),
        Some(Command::Drift { file, format }) => {
            drift::run(file.as_deref(), format.is_json(), workspace)
        }
        Some(Command::Rule { name }) => rule::run(name.as_deref()),
        Some(Command::Lsp { .. }) => {
            serve(workspace.clone()).map(|phase| Status::failing_if(phase != Phase::ShutDown))
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pyamlfix", &mut script);
            Stream::Out.write(script).map(|()| Status::Clean)
        }
    }
}
