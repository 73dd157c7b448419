//! `pyamlfix init`

use super::args::Init;
use super::terminal::{Status, Stream, paths, report_error};
use super::{fix, projects};
use crate::config::{Files, Layout, Role, Scope, Shape};
use crate::engine::{Fixed, Outcome};
use crate::render::Destination;
use crate::report::{self, Changes};
use crate::text::{Source, count};
use crate::workspace::{Anchor, Update, Workspace};
use crate::{engine, workspace};
use anyhow::Result;
use std::path::Path;
use std::sync::Arc;

/// One project, before and after its move.
struct Move {
    anchor: Anchor,
    files: Files,
    moved: Fixed,
    generated: Option<Arc<Source>>,
}

pub(super) fn run(args: &Init, workspace: &Workspace) -> Result<Status> {
    let target = Shape::from(args.shape);
    let is_one = matches!(workspace::extent(args.path.as_deref())?, workspace::Extent::One(_));
    let results = projects::for_each(args.path.as_deref(), &[], workspace, |anchor, files, _| {
        // Among many, a project in another language is none of this command's business.
        if !is_one && Layout::read(&files.project).shape(files) == Shape::Foreign {
            return Ok(Ok(None));
        }
        let moved =
            engine::init(files, target).and_then(|moved| Ok((generated(&moved.files)?, moved)));
        Ok(moved.map(|(generated, moved)| {
            Some(Move { anchor: anchor.clone(), files: files.clone(), moved, generated })
        }))
    })?;
    let moves: Vec<&Move> =
        results.by_project.iter().filter_map(|(_, planned)| planned.as_ref()).collect();
    let mut status = results.status;
    for planned in &moves {
        let done = if args.diff { planned.show() } else { planned.write() };
        status = status.max(done.unwrap_or_else(|error| report_error(&error)));
    }
    if let Some(last) = moves.last().filter(|_| !args.diff) {
        let next = report::next_steps(
            target,
            Layout::read(&last.moved.files.project).has_no_deprecated_flag(),
        );
        let many = if is_one {
            String::new()
        } else {
            format!("{} moved. This holds for each:\n", count(moves.len(), "project"))
        };
        let folder = if is_one { last.anchor.folder().to_owned() } else { paths().0 };
        Stream::Out.remark(many + &paths().advice(next, &folder).to_string())?;
    }
    if results.status != Status::Clean {
        Stream::Err.write(if is_one {
            "The project cannot take this shape as it is, so nothing was written.\n"
        } else {
            "The projects with these errors cannot take this shape as they are, so nothing was written to them.\n"
        })?;
    }
    Ok(status)
}

impl Move {
    fn show(&self) -> Result<Status> {
        fix::show(&self.files, &self.moved)?;
        Ok(Status::failing_if(self.files.changed_in(&self.moved.files).next().is_some()))
    }

    fn write(&self) -> Result<Status> {
        let (updates, folder) =
            (updates(&self.files, &self.moved, self.generated.as_deref()), self.anchor.folder());
        let changed = self.moved.changed_values(&self.files);
        workspace::write(folder, &updates)?;
        let mut out = report::applied(&self.moved.applied, &changed, &paths());
        for update in &updates {
            out += &format!(
                "{} {}\n",
                if update.new.is_some() { "Wrote" } else { "Removed" },
                paths().show(update.path)
            );
        }
        Stream::Out.remark(
            out + &report::after_fixes(&Changes::of(&self.moved, &changed, folder), &paths()),
        )?;
        Ok(Status::Clean)
    }
}

/// The `Pulumi.yaml` of a rendered project: for the chosen stack, or else for the first.
fn generated(files: &Files) -> Result<Option<Arc<Source>>, Outcome> {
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

/// The program is in its new file before its old one is replaced or removed, so a kill loses nothing.
fn updates<'a>(
    files: &'a Files,
    moved: &'a Fixed,
    generated: Option<&'a Source>,
) -> Vec<Update<'a>> {
    let (old, new) = (&*files.project.source, &*moved.files.project.source);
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
    if files.is_rendered() && !moved.files.is_rendered() {
        updates.push(Update { path: &old.path, old: Some(old), new: None });
    }
    let others = files.changed_in(&moved.files).filter(|(_, new)| new.role != Role::Project);
    updates.extend(others.map(|(_, new)| write(&new.source)));
    // Taking the hook out must wait for the bindings of a separate program, and adding it must not.
    if files.main.is_some() && Layout::read(&moved.files.project).compiler.is_none() {
        updates.rotate_left(1);
    }
    updates.retain(|update| update.old.map(|old| &old.text) != update.new.map(|new| &new.text));
    updates
}
