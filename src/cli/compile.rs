//! `pyamlfix compile`

use super::child;
use super::terminal::{Status, Stream};
use crate::config::{File, Role};
use crate::engine;
use crate::render::Hook;
use crate::text::Source;
use crate::workspace::{self, Anchor, Buffers, MAX_FILE};
use anyhow::{Context, Result, anyhow, bail};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(super) fn run(command: &[OsString]) -> Result<Status> {
    let hook = hook()?;
    let root = env::var_os("PULUMI_ROOT_DIRECTORY").map(PathBuf::from).filter(|_| hook.is_some());
    // On the first call, a program folder outside its project has nothing to lead back to it.
    let alone = || {
        ["Main.json", "Main.yaml"]
            .iter()
            .find_map(|name| Path::new(name).canonicalize().ok())
            .map(Anchor)
    };
    let anchor = workspace::locate(root.as_deref())
        .or_else(|error| alone().filter(|_| hook.is_none()).ok_or(error))?;
    let loaded = workspace::load(&anchor, &Buffers::default());
    let Some(mut files) = loaded.files else {
        return Stream::Err.findings(&loaded.failures.into());
    };
    if let Some((program, arguments)) = command.split_first() {
        match File::parse(Role::Main, output_of(program, arguments)?) {
            Ok(main) => files.main = Some(main),
            Err(finding) => return Stream::Err.findings(&finding.into()),
        }
    }
    // The host panics on empty output.
    if files.main.as_ref().is_some_and(|main| main.root().mapping().is_none()) {
        bail!("the program is empty");
    }
    let mut compiled = engine::compile(&files, hook.as_ref());
    match compiled.output {
        Some(program) => {
            Stream::Out.write(program.text.trim_start_matches('\u{feff}')).map(|()| Status::Clean)
        }
        None => {
            compiled.outcome.findings.extend(loaded.failures);
            Stream::Err.findings(&compiled.outcome)
        }
    }
}

/// `PULUMI_CONFIG` marks the call that runs the program; `PULUMI_STACK` may be inherited by both.
fn hook() -> Result<Option<Hook>> {
    let Some(config) = env::var("PULUMI_CONFIG").ok().filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    // The parser's own message could quote a secret.
    let config: Option<_> = serde_json::from_str(&config)
        .map_err(|_| anyhow!("PULUMI_CONFIG is not a JSON object of strings"))?;
    let stack = env::var("PULUMI_STACK").ok().map(|name| workspace::bare_name(&name).to_owned());
    Ok(Some(Hook { stack, config: config.unwrap_or_default() }))
}

fn output_of(program: &OsString, arguments: &[OsString]) -> Result<Source> {
    let name = program.to_string_lossy();
    let (status, output) = child::output(Command::new(program).args(arguments), MAX_FILE)?;
    let output = output.with_context(|| format!("cannot read the output of `{name}`"))?;
    if !status.success() {
        bail!("`{name}` failed ({status})");
    }
    Ok(output)
}
