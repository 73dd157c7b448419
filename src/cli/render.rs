//! `pyamlfix render`: prints or writes the program with one stack's values resolved.

use super::args::RenderArgs;
use super::projects::StackFilter;
use super::terminal::{Status, Stream, cwd_paths, prepare_for_display, report_error};
use crate::config::{Files, Layout, RENDER_SOURCE_NAME, Scope, Stamp, has_same_lines};
use crate::engine::{self, Outcome};
use crate::render::Destination;
use crate::report;
use crate::text::{Command, Source, pluralize, shell_quote};
use crate::workspace::{
    self, Discovered, LoadedProject, MAX_FILE_BYTES, ProjectPath, Target, Update, Workspace,
};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the `Pulumi.yaml` of a rendered project should contain.
pub(super) struct Output {
    pub files: Files,
    pub program: Arc<Source>,
    pub scope: Scope,
}

impl Output {
    fn path(&self) -> PathBuf {
        self.files.project.source.path.with_file_name("Pulumi.yaml")
    }

    pub fn write(&self) -> Result<()> {
        write_output(&self.files, &self.path(), &self.program, &self.scope, false)
    }

    fn check(&self) -> Result<Status> {
        check_up_to_date(&self.files, &self.path(), &self.program, &self.scope)
    }
}

pub(super) fn run(args: &RenderArgs, workspace: &Workspace) -> Result<Status> {
    let path = args.target.path.as_deref();
    if !args.check || args.output.is_some() {
        return run_one(&workspace::locate(path)?, args, workspace);
    }
    match workspace::resolve_target(path)? {
        Target::One(project_path) => run_one(&project_path, args, workspace),
        Target::Many(found) => check_many(found, args, workspace),
    }
}

fn run_one(project_path: &ProjectPath, args: &RenderArgs, workspace: &Workspace) -> Result<Status> {
    let mut loaded = workspace.load_for_stack(project_path, args.target.stack.as_deref());
    let Some(files) = &mut loaded.files else {
        return Stream::Err.print_findings(&loaded.failures.into());
    };
    if !Layout::read(&files.project).is_yaml {
        bail!(
            "this project's runtime is not yaml, so it has no program to render; `pyamlfix check` reads its stack files"
        );
    }
    let named_stack_file =
        args.target.path.as_deref().and_then(|path| {
            files.stacks.iter().find(|file| path.ends_with(file.source.file_name()))
        });
    let flag = args.target.stack.as_deref().or_else(|| named_stack_file?.stack_name());
    let flag = flag.map(str::to_owned);
    let Some(scope) = select_scope(files, &loaded.broken_stacks, flag.as_deref(), args.portable)?
    else {
        return Stream::Err.print_findings(&loaded.failures.into());
    };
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
    Stream::Err.write_unless_quiet(report::not_checked_summary(
        &rendered.outcome,
        1,
        &cwd_paths(),
    ))?;
    let status = match output {
        None => Stream::Out.write_source(&program).map(|()| status)?,
        Some(path) if args.check => check_up_to_date(files, &path, &program, &scope)?,
        Some(path) => write_output(files, &path, &program, &scope, args.force).map(|()| status)?,
    };
    // Skip the destructor: the process is about to exit, and freeing a large tree takes longer than
    // writing it out.
    std::mem::forget(loaded);
    Ok(status)
}

/// Returns what to render for, and lifts the exclusion of that stack. `None` if the file of a stack
/// in that scope is `broken`. Pulumi reads only the selected stack's file, so others do not matter.
fn select_scope(
    files: &mut Files,
    broken: &[String],
    flag: Option<&str>,
    is_portable: bool,
) -> Result<Option<Scope>> {
    if is_portable {
        return Ok(broken.is_empty().then_some(Scope::Portable));
    }
    let Some(stack) = workspace::select_stack(files, broken, flag)? else {
        return Ok(Some(Scope::Defaults));
    };
    files.include_stack(Some(&stack));
    Ok((!broken.contains(&stack)).then_some(Scope::Stack(stack)))
}

/// Implements `--check` for a folder of projects. Only the rendered ones have a file to check.
fn check_many(found: Discovered, args: &RenderArgs, workspace: &Workspace) -> Result<Status> {
    let filter = StackFilter::new(args.target.stack.as_deref());
    let chosen = filter.map(&found.project_paths, &workspace.batch(), |path, loaded, stack| {
        path.0.ends_with(RENDER_SOURCE_NAME).then(|| render_again(loaded, stack, args.portable))
    })?;
    let mut status = Stream::Err.print_findings(&found.failures.into())?;
    let (mut projects, mut fresh) = (0, 0);
    for (project_path, result) in chosen.results {
        let Some(result) = result else { continue };
        let checked = result.and_then(|(outcome, output)| {
            let status = Stream::Err.print_findings(&prepare_for_display(outcome))?;
            output.map_or(Ok(status), |output| output.check())
        });
        let checked = checked.unwrap_or_else(|error| {
            report_error(&error.context(cwd_paths().display(&project_path.0)))
        });
        projects += 1;
        fresh += usize::from(checked == Status::Clean);
        status = status.max(checked);
    }
    let projects = pluralize(projects, "rendered project");
    Stream::Err.write_unless_quiet(format!(
        "{}{fresh} of {projects} up to date.\n",
        chosen.skipped_note
    ))?;
    Ok(status)
}

/// Renders a project for the scope that the flags name, or else the one in its stamp, or else the
/// selected stack. There is no output if the outcome has errors.
fn render_again(
    loaded: LoadedProject,
    stack: Option<&str>,
    is_portable: bool,
) -> Result<(Outcome, Option<Output>)> {
    let Some(mut files) = loaded.files else { return Ok((loaded.failures.into(), None)) };
    let stamped = match files.generated.as_ref().map(|generated| Stamp::read(&generated.text)) {
        Some(Stamp::Intact(scope)) if stack.is_none() => Some(scope),
        _ => None,
    };
    let stack = stack.or(stamped.as_ref().and_then(Scope::stack));
    let is_portable = is_portable || stamped == Some(Scope::Portable);
    let Some(scope) = select_scope(&mut files, &loaded.broken_stacks, stack, is_portable)? else {
        return Ok((loaded.failures.into(), None));
    };
    let rendered = engine::render(&files, &scope, Destination::File);
    Ok((rendered.outcome, rendered.output.map(|program| Output { files, program, scope })))
}

fn read_existing(path: &Path) -> Result<Option<Source>> {
    workspace::read_file(path, MAX_FILE_BYTES)
        .with_context(|| format!("cannot read {}", cwd_paths().display(path)))
}

/// Implements `--check`: reports whether the file at `path` already contains `program`.
fn check_up_to_date(files: &Files, path: &Path, program: &Source, scope: &Scope) -> Result<Status> {
    let is_fresh = read_existing(path)?.is_some_and(|old| has_same_lines(&old.text, &program.text));
    let state = if is_fresh {
        "is up to date".to_owned()
    } else {
        format!("is stale; run {}", render_command(files, path, scope, ""))
    };
    Stream::Err.write(format!("{} for {scope} {state}\n", cwd_paths().display(path)))?;
    Ok(Status::failing_if(!is_fresh))
}

/// Returns the `pyamlfix render` command that regenerates `output` from the current folder. `flag`
/// is empty, or an extra flag with a leading space.
fn render_command(files: &Files, output: &Path, scope: &Scope, flag: &str) -> String {
    let source = &files.project.source.path;
    let mut command = format!("render{flag}{}", scope.render_flag());
    if !files.is_rendered() || output != source.with_file_name("Pulumi.yaml") {
        command += &format!(" -o {}", shell_quote(&output.to_string_lossy()));
    }
    cwd_paths()
        .adjust_commands(Command::pyamlfix(command).into(), source.parent().unwrap_or(source))
        .to_string()
}

/// Writes the rendered program to `path`. Refuses to overwrite one of the project's input files.
/// Without `force`, it also refuses a file that was written or edited by hand, or generated by a
/// newer pyamlfix.
fn write_output(
    files: &Files,
    path: &Path,
    program: &Source,
    scope: &Scope,
    force: bool,
) -> Result<()> {
    let (name, real_path) = (cwd_paths().display(path), path.canonicalize().ok());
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
