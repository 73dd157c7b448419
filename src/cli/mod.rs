//! The command line: arguments in, text and an exit code out.

mod args;
mod caller;
mod check;
mod child;
mod compile;
mod drift;
mod explain;
mod fix;
mod init;
mod prepare;
mod render;
mod rule;
mod schema;
mod terminal;
mod values;

use crate::lsp::{Phase, serve};
use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use std::process::ExitCode;
use terminal::{Status, Stream};

/// Runs the command that this process was given.
pub fn run() -> ExitCode {
    let status = dispatch(Cli::parse()).unwrap_or_else(|error| {
        _ = Stream::Err.write(format!("error: {error:#}\n"));
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn dispatch(cli: Cli) -> Result<Status> {
    match cli.command {
        None => prepare::run(&cli.target),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Compile { command }) => compile::run(&command),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Init(args)) => init::run(&args),
        Some(Command::Fix(args)) => fix::run(&args),
        Some(Command::Explain { key, stack, format }) => {
            explain::run(key.as_deref(), stack.as_deref(), format.is_json())
        }
        Some(Command::Values(args)) => values::run(&args),
        Some(Command::Schema { from }) => schema::run(&from),
        Some(Command::Drift { file, format }) => drift::run(file.as_deref(), format.is_json()),
        Some(Command::Rule { name }) => rule::run(name.as_deref()),
        Some(Command::Lsp { .. }) => {
            serve().map(|phase| Status::failing_if(phase != Phase::ShutDown))
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pyamlfix", &mut script);
            Stream::Out.write(script).map(|()| Status::Clean)
        }
    }
}
