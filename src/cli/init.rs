//! `pyamlfix init`: converts projects to the plain, hooked or rendered shape.

use super::args::InitArgs;
use super::terminal::{Status, Stream, cwd_paths, report_error};
use super::{fix, projects};
use crate::config::{Files, Layout, Role, Scope, Shape};
use crate::engine::{FixResult, Outcome};
use crate::render::Destination;
use crate::report::{self, FixTotals};
use crate::text::{Source, pluralize};
use crate::workspace::{ProjectPath, Update, Workspace};
use crate::{engine, workspace};
use anyhow::Result;
use std::path::Path;
use std::sync::Arc;

/// One project's files before and after its change of shape.
struct Conversion {
    project_path: ProjectPath,
    files: Files,
    converted: FixResult,
    /// The `Pulumi.yaml` to generate, if the new shape is rendered.
    generated: Option<Arc<Source>>,
}

pub(super) fn run(args: &InitArgs, workspace: &Workspace) -> Result<Status> {
    let target = Shape::from(args.shape);
    let is_single =
        matches!(workspace::resolve_target(args.path.as_deref())?, workspace::Target::One(_));
    let results =
        projects::for_each(args.path.as_deref(), &[], workspace, |project_path, files, _| {
            // In a folder of projects, silently skip those that are written in another language. A
            // project with another compiler can only gain the hook.
            let layout = Layout::read(&files.project);
            let gains_hook = layout.is_yaml && target == Shape::Hooked;
            if !is_single && layout.shape(files) == Shape::Foreign && !gains_hook {
                return Ok(Ok(None));
            }
            let converted = engine::init(files, target)
                .and_then(|converted| Ok((render_first_output(&converted.files)?, converted)));
            Ok(converted.map(|(generated, converted)| {
                Some(Conversion {
                    project_path: project_path.clone(),
                    files: files.clone(),
                    converted,
                    generated,
                })
            }))
        })?;
    let conversions: Vec<&Conversion> =
        results.by_project.iter().filter_map(|(_, conversion)| conversion.as_ref()).collect();
    let mut status = results.status;
    for conversion in &conversions {
        let result = if args.diff { conversion.print_diff() } else { conversion.write() };
        status = status.max(result.unwrap_or_else(|error| report_error(&error)));
    }
    if let Some(last) = conversions.last().filter(|_| !args.diff) {
        for conversion in &conversions {
            conversion.print_other_compiler_note(target)?;
        }
        let next = report::next_steps(
            target,
            Layout::read(&last.converted.files.project).has_no_deprecated_flag(),
        );
        let heading = if is_single {
            String::new()
        } else {
            format!("{} converted. In each of them:\n", pluralize(conversions.len(), "project"))
        };
        let folder = if is_single { last.project_path.folder().to_owned() } else { cwd_paths().0 };
        Stream::Out.write_unless_quiet(
            heading + &cwd_paths().adjust_commands(next, &folder).to_string(),
        )?;
    }
    if results.status != Status::Clean {
        Stream::Err.write(if is_single {
            "These errors prevent converting the project to this shape, so nothing was written.\n"
        } else {
            "The projects with these errors cannot be converted to this shape, so they were left unchanged.\n"
        })?;
    }
    Ok(status)
}

impl Conversion {
    /// Says that the program was not checked, if the conversion edited another compiler's command.
    fn print_other_compiler_note(&self, target: Shape) -> Result<()> {
        let (old, new) =
            (Layout::read(&self.files.project), Layout::read(&self.converted.files.project));
        if old.has_program_file() || old.compiler == new.compiler {
            return Ok(());
        }
        let file = cwd_paths().display(&self.files.project.source.path);
        Stream::Err.write(report::other_compiler_note(&file, target))
    }

    fn print_diff(&self) -> Result<Status> {
        fix::print_diff(&self.files, &self.converted)?;
        Ok(Status::failing_if(self.files.changed_files(&self.converted.files).next().is_some()))
    }

    fn write(&self) -> Result<Status> {
        let (updates, folder) = (
            ordered_updates(&self.files, &self.converted, self.generated.as_deref()),
            self.project_path.folder(),
        );
        let changed = self.converted.changed_values(&self.files);
        workspace::write(folder, &updates)?;
        let mut out = report::applied_fixes(&self.converted.applied, &changed, &cwd_paths());
        for update in &updates {
            out += &format!(
                "{} {}\n",
                if update.new.is_some() { "Wrote" } else { "Removed" },
                cwd_paths().display(update.path)
            );
        }
        Stream::Out.write_unless_quiet(
            out + &report::fix_summary(
                &FixTotals::for_project(&self.converted, &changed, folder),
                &cwd_paths(),
            ),
        )?;
        Ok(Status::Clean)
    }
}

/// Renders the `Pulumi.yaml` of a rendered project for the selected stack, or else for the first
/// stack. Returns `None` for the other shapes.
fn render_first_output(files: &Files) -> Result<Option<Arc<Source>>, Outcome> {
    if !files.is_rendered() {
        return Ok(None);
    }
    let chosen = workspace::select_stack(files, &[], None).ok().flatten();
    let scope = chosen
        .or_else(|| Some((*files.stack_names().first()?).to_owned()))
        .map_or(Scope::Defaults, Scope::Stack);
    let mut rendered = engine::render(files, &scope, Destination::File);
    let program = rendered.output.take().ok_or(rendered.outcome)?;
    Ok(Some(Arc::new(program.with_file_name("Pulumi.yaml"))))
}

/// Lists the writes and deletions for a conversion in a crash-safe order: the program is written to
/// its new file before the old file is replaced or removed.
fn ordered_updates<'a>(
    files: &'a Files,
    converted: &'a FixResult,
    generated: Option<&'a Source>,
) -> Vec<Update<'a>> {
    let (old, new) = (&*files.project.source, &*converted.files.project.source);
    let on_disk = |path: &Path| {
        files
            .iter()
            .map(|file| &file.source)
            .chain(&files.generated)
            .find(|source| source.path == path)
            .map(|source| &**source)
    };
    let write =
        |new: &'a Source| Update { path: &new.path, old: on_disk(&new.path), new: Some(new) };
    let mut updates = vec![write(new)];
    updates.extend(generated.map(write));
    if files.is_rendered() && !converted.files.is_rendered() {
        updates.push(Update { path: &old.path, old: Some(old), new: None });
    }
    let others = files.changed_files(&converted.files).filter(|(_, new)| new.role != Role::Project);
    updates.extend(others.map(|(_, new)| write(&new.source)));
    // When the program has its own file, the project file is written first to add the hook, but
    // last to remove it, so that the hook stays until the program has its bindings.
    if files.main.is_some() && Layout::read(&converted.files.project).compiler.is_none() {
        updates.rotate_left(1);
    }
    updates.retain(|update| update.old.map(|old| &old.text) != update.new.map(|new| &new.text));
    updates
}
