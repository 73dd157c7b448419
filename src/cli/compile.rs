//! `pyamlfix compile`: the compiler hook. Pulumi runs it and deploys the program that it prints.

use super::terminal::{Status, Stream};
use super::{hook_environment, subprocess};
use crate::config::{File, Role};
use crate::engine;
use crate::engine::HookCall;
use crate::text::Source;
use crate::workspace::{self, MAX_FILE_BYTES, Workspace};
use anyhow::{Context, Result, bail};
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

const INHERITED_CONFIG_NOTE: &str = "PULUMI_CONFIG was set before Pulumi started, so pyamlfix cannot tell which \
    stack this run is for, and inlines no value. Unset PULUMI_CONFIG when you run `pulumi`.\n\n";

pub(super) fn run(command: &[OsString], workspace: &Workspace) -> Result<Status> {
    let call = hook_environment::detect_call()?;
    let root = env::var_os("PULUMI_ROOT_DIRECTORY").map(PathBuf::from);
    let project_path = workspace::locate_for_hook(root.as_deref())?;
    let loaded = workspace.load(&project_path);
    let Some(mut files) = loaded.files else {
        return Stream::Err.print_findings(&loaded.failures.into());
    };
    if let Some((program, arguments)) = command.split_first() {
        match File::parse(Role::Main, run_compiler(program, arguments)?) {
            Ok(main) => files.main = Some(main),
            Err(finding) => return Stream::Err.print_findings(&finding.into()),
        }
    }
    // Pulumi's language host panics if the compiler prints an empty program.
    if files.main.as_ref().is_some_and(|main| main.root().mapping().is_none()) {
        bail!("the program is empty");
    }
    files.repository.keeps_keys_of_others = true;
    if matches!(call, HookCall::Run(_)) {
        // The hook checks only the stack that it deploys, which may be an excluded one.
        files.include_stack(None);
    }
    let mut compiled = engine::compile(&files, &call);
    match compiled.output {
        Some(program) => {
            Stream::Out.write(program.text.trim_start_matches('\u{feff}')).map(|()| Status::Clean)
        }
        None => {
            compiled.outcome.findings.extend(loaded.failures);
            if matches!(call, HookCall::Unknown) {
                Stream::Err.write(INHERITED_CONFIG_NOTE)?;
            }
            Stream::Err.print_findings(&compiled.outcome)
        }
    }
}

/// Runs the user's own compiler (`pyamlfix compile -- PROGRAM ...`) and returns its output.
fn run_compiler(program: &OsString, arguments: &[OsString]) -> Result<Source> {
    let name = program.to_string_lossy();
    let (status, output) =
        subprocess::capture_output(Command::new(program).args(arguments), MAX_FILE_BYTES)?;
    let output = output.with_context(|| format!("cannot read the output of `{name}`"))?;
    if !status.success() {
        bail!("`{name}` failed ({status})");
    }
    Ok(output)
}
