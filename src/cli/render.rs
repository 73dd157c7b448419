//! `pyamlfix render`

use super::args::RenderArgs;
use super::terminal::{Status, Stream, cwd_paths, prepare_for_display};
use crate::config::{Files, Layout, Scope, Stamp, same_text};
use crate::render::Destination;
use crate::text::{Command, Source, shell_word};
use crate::workspace::{self, MAX_FILE, Update, Workspace};
use crate::{engine, report};
use anyhow::{Context, Result, bail};
use std::path::Path;

pub(super) fn run(args: &RenderArgs, workspace: &Workspace) -> Result<Status> {
    let project_path = workspace::locate(args.target.path.as_deref())?;
    let loaded = workspace.load_for_stack(&project_path, args.target.stack.as_deref());
    let Some(files) = &loaded.files else {
        return Stream::Err.print_findings(&loaded.failures.into());
    };
    if !Layout::read(&files.project).is_yaml {
        bail!(
            "this project's runtime is not yaml, so it has no program to render; `pyamlfix check` reads its stack files"
        );
    }
    let named_stack_file = args
        .target
        .path
        .as_deref()
        .and_then(|path| files.stacks.iter().find(|file| path.ends_with(file.source.name())));
    let flag = args.target.stack.as_deref().or_else(|| named_stack_file?.stack_name());
    let scope = if args.portable {
        Scope::Portable
    } else {
        workspace::select_stack(files, &loaded.broken_stacks, flag)?
            .map_or(Scope::Defaults, Scope::Stack)
    };
    // Pulumi reads only the chosen stack's file, so a broken one beside it is no obstacle.
    if loaded.broken_stacks.iter().any(|name| args.portable || scope == Scope::Stack(name.clone()))
    {
        return Stream::Err.print_findings(&loaded.failures.into());
    }
    let default_output = files.is_rendered().then(|| project_path.folder().join("Pulumi.yaml"));
    let output = args.output.clone().or(default_output).filter(|path| path != Path::new("-"));
    if args.check && output.is_none() {
        bail!("`--check` needs an output file: a Pulumi-src.yaml, or `-o FILE`");
    }
    let destination = if output.is_some() { Destination::File } else { Destination::Printed };
    let mut rendered = engine::render(files, &scope, destination);
    rendered.outcome = prepare_for_display(rendered.outcome);
    let status = Stream::Err.print_findings(&rendered.outcome)?;
    let Some(program) = rendered.output else { return Ok(status) };
    Stream::Err.write_unless_quiet(report::not_checked(&rendered.outcome))?;
    let status = match output {
        None => Stream::Out.write_source(&program).map(|()| status)?,
        Some(path) if args.check => check_up_to_date(files, &path, &program, &scope)?,
        Some(path) => write_output(files, &path, &program, &scope, args.force).map(|()| status)?,
    };
    // The process ends here, and freeing a large tree takes longer than writing it.
    std::mem::forget(loaded);
    Ok(status)
}

fn read_existing(path: &Path) -> Result<Option<Source>> {
    workspace::read_file(path, MAX_FILE)
        .with_context(|| format!("cannot read {}", cwd_paths().show(path)))
}

fn check_up_to_date(files: &Files, path: &Path, program: &Source, scope: &Scope) -> Result<Status> {
    let is_fresh = read_existing(path)?.is_some_and(|old| same_text(&old.text, &program.text));
    let state = if is_fresh {
        "is up to date".to_owned()
    } else {
        format!("is stale; run {}", render_command(files, path, scope, ""))
    };
    Stream::Err.write(format!("{} for {scope} {state}\n", cwd_paths().show(path)))?;
    Ok(Status::failing_if(!is_fresh))
}

/// The command that writes the file again, from the folder that the user is in.
fn render_command(files: &Files, output: &Path, scope: &Scope, flag: &str) -> String {
    let source = &files.project.source.path;
    let mut command = format!("render{flag}{}", scope.flag());
    if !files.is_rendered() || output != source.with_file_name("Pulumi.yaml") {
        command += &format!(" -o {}", shell_word(&output.to_string_lossy()));
    }
    cwd_paths()
        .advice(Command::pyamlfix(command).into(), source.parent().unwrap_or(source))
        .to_string()
}

/// Never replaces a project's own file, nor work done by hand unless `force` is set.
pub(super) fn write_output(
    files: &Files,
    path: &Path,
    program: &Source,
    scope: &Scope,
    force: bool,
) -> Result<()> {
    let (name, real_path) = (cwd_paths().show(path), path.canonicalize().ok());
    if real_path.is_some()
        && files.iter().any(|file| file.source.path.canonicalize().ok() == real_path)
    {
        bail!(
            "{name} is one of the files being read; write somewhere else, or rename the program to Pulumi-src.yaml"
        );
    }
    let old = read_existing(path)?;
    if !force
        && let Some(old) = &old
        && !old.text.is_empty()
    {
        let advice = format!(
            "move what you want to keep to the source, then run {}",
            render_command(files, path, scope, " --force")
        );
        match Stamp::read(&old.text) {
            Stamp::Absent => bail!("{name} was not generated by pyamlfix; {advice}"),
            Stamp::Edited => bail!("{name} was edited after pyamlfix generated it; {advice}"),
            Stamp::Newer => {
                bail!("{name} was generated by a newer release of pyamlfix; upgrade pyamlfix")
            }
            Stamp::Intact(_) => {}
        }
    }
    if old.as_ref().is_some_and(|old| old.text == program.text) {
        return Stream::Err.write_unless_quiet(format!("{name} for {scope} is up to date\n"));
    }
    let folder = files.project.source.path.parent().unwrap_or(path);
    workspace::write(folder, &[Update { path, old: old.as_ref(), new: Some(program) }])?;
    Stream::Err.write_unless_quiet(format!("Wrote {name} for {scope}\n"))
}
