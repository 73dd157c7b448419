//! `pyamlfix render`

use super::args::Render;
use super::terminal::{Status, Stream, for_reader, paths};
use crate::config::{Files, Layout, Scope, Stamp};
use crate::engine;
use crate::render::Destination;
use crate::report;
use crate::text::{Source, shell_word};
use crate::workspace::{self, MAX_FILE, Update, Workspace};
use anyhow::{Context, Result, bail};
use std::path::Path;

pub(super) fn run(args: &Render, workspace: &Workspace) -> Result<Status> {
    let anchor = workspace::locate(args.target.path.as_deref())?;
    let loaded = workspace.load_for_stack(&anchor, args.target.stack.as_deref());
    let Some(files) = &loaded.files else { return Stream::Err.findings(&loaded.failures.into()) };
    if !Layout::read(&files.project).is_yaml {
        bail!(
            "this project's runtime is not yaml, so it has no program to render; `pyamlfix check` reads its stack files"
        );
    }
    let named = args
        .target
        .path
        .as_deref()
        .and_then(|path| files.stacks.iter().find(|it| path.ends_with(it.source.name())));
    let flag = args.target.stack.as_deref().or_else(|| named?.stack_name());
    let scope = match args.portable {
        true => Scope::Portable,
        false => workspace::select_stack(files, &loaded.broken_stacks, flag)?
            .map_or(Scope::Defaults, Scope::Stack),
    };
    // Pulumi reads only the chosen stack's file, so a broken one beside it is no obstacle.
    if loaded.broken_stacks.iter().any(|name| args.portable || scope == Scope::Stack(name.clone()))
    {
        return Stream::Err.findings(&loaded.failures.into());
    }
    let beside = files.is_rendered().then(|| anchor.folder().join("Pulumi.yaml"));
    let output = args.output.clone().or(beside).filter(|path| path != Path::new("-"));
    if args.check && output.is_none() {
        bail!("`--check` needs an output file: a Pulumi-src.yaml, or `-o FILE`");
    }
    let destination = if output.is_some() { Destination::File } else { Destination::Printed };
    let mut rendered = engine::render(files, &scope, destination);
    rendered.outcome = for_reader(rendered.outcome);
    let status = Stream::Err.findings(&rendered.outcome)?;
    let Some(program) = rendered.output else { return Ok(status) };
    Stream::Err.remark(report::not_checked(&rendered.outcome))?;
    let status = match output {
        None => Stream::Out.write_source(&program).map(|()| status)?,
        Some(path) if args.check => check(files, &path, &program, &scope)?,
        Some(path) => save(files, &path, &program, &scope, args.force).map(|()| status)?,
    };
    // The process ends here, and freeing a large tree takes longer than writing it.
    std::mem::forget(loaded);
    Ok(status)
}

fn existing(path: &Path) -> Result<Option<Source>> {
    workspace::read_file(path, MAX_FILE)
        .with_context(|| format!("cannot read {}", paths().show(path)))
}

fn check(files: &Files, path: &Path, program: &Source, scope: &Scope) -> Result<Status> {
    let fresh =
        existing(path)?.is_some_and(|old| engine::is_up_to_date(files, scope, &old, program));
    let verdict = if fresh {
        "is up to date".to_owned()
    } else {
        format!("is stale; run {}", render_command(files, path, scope, ""))
    };
    Stream::Err.write(format!("{} for {scope} {verdict}\n", paths().show(path)))?;
    Ok(Status::failing_if(!fresh))
}

/// The command that writes the file again, from the folder that the user is in.
fn render_command(files: &Files, output: &Path, scope: &Scope, flag: &str) -> String {
    let source = &files.project.source.path;
    let mut command = format!("`pyamlfix render{flag}{}", scope.flag());
    if !files.is_rendered() || output != source.with_file_name("Pulumi.yaml") {
        command += &format!(" -o {}", shell_word(&output.to_string_lossy()));
    }
    paths().advice(&(command + "`"), source.parent().unwrap_or(source))
}

/// Never replaces a project's own file, nor work done by hand unless `force` is set.
pub(super) fn save(
    files: &Files,
    path: &Path,
    program: &Source,
    scope: &Scope,
    force: bool,
) -> Result<()> {
    let (name, real) = (paths().show(path), path.canonicalize().ok());
    if real.is_some() && files.iter().any(|file| file.source.path.canonicalize().ok() == real) {
        bail!(
            "{name} is one of the files being read; write somewhere else, or rename the program to Pulumi-src.yaml"
        );
    }
    let old = existing(path)?;
    if let Some(objection) = old.as_ref().filter(|_| !force).and_then(objection_to_replacing) {
        bail!(
            "{name} {objection}; move what you want to keep to the source, then run {}",
            render_command(files, path, scope, " --force")
        );
    }
    if old.as_ref().is_some_and(|old| old.text == program.text) {
        return Stream::Err.remark(format!("{name} for {scope} is up to date\n"));
    }
    let folder = files.project.source.path.parent().unwrap_or(path);
    workspace::write(folder, &[Update { path, old: old.as_ref(), new: Some(program) }])?;
    Stream::Err.remark(format!("Wrote {name} for {scope}\n"))
}

/// Why a file may hold work that was done by hand.
fn objection_to_replacing(old: &Source) -> Option<&'static str> {
    match Stamp::read(&old.text) {
        _ if old.text.is_empty() => None,
        Stamp::Absent => Some("was not generated by pyamlfix"),
        Stamp::Edited => Some("was edited after pyamlfix generated it"),
        Stamp::Intact(_) => None,
    }
}
