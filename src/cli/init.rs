//! `pyamlfix init`

use super::args::Init;
use super::fix;
use super::terminal::{Status, Stream, for_reader, paths};
use crate::config::{Files, Layout, Role, Scope, Shape};
use crate::engine::{Fixed, Outcome};
use crate::render::Destination;
use crate::report::{self, Changes};
use crate::text::Source;
use crate::workspace::{Update, Workspace};
use crate::{engine, workspace};
use anyhow::Result;
use std::path::Path;
use std::sync::Arc;

pub(super) fn run(args: &Init, workspace: &Workspace) -> Result<Status> {
    let (anchor, target) = (workspace::locate(args.path.as_deref())?, Shape::from(args.shape));
    let files = match workspace.load(&anchor).whole() {
        Ok(files) => files,
        Err(failures) => return Stream::Err.findings(&failures.into()),
    };
    let moved =
        engine::init(&files, target).and_then(|moved| Ok((generated(&moved.files)?, moved)));
    let (generated, moved) = match moved {
        Ok(moved) => moved,
        Err(obstacles) => {
            let status = Stream::Err.findings(&for_reader(obstacles))?;
            return Stream::Err
                .write("The project cannot take this shape as it is, so nothing was written.\n")
                .map(|()| status);
        }
    };
    if args.diff {
        fix::show(&files, &moved)?;
        return Ok(Status::failing_if(moved.changed(&files).next().is_some()));
    }
    let updates = updates(&files, &moved, generated.as_deref());
    workspace::write(anchor.folder(), &updates)?;
    let mut out = report::applied(&moved.applied, &paths());
    for update in &updates {
        out += &format!(
            "{} {}\n",
            if update.new.is_some() { "Wrote" } else { "Removed" },
            paths().show(update.path)
        );
    }
    let next =
        report::next_steps(target, Layout::read(&moved.files.project).has_no_deprecated_flag());
    out += &report::after_fixes(&Changes::of(&moved, anchor.folder()), &paths());
    Stream::Out.remark(out + &paths().advice(next, anchor.folder()))?;
    Ok(Status::Clean)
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
    let mut source = program.with_text(program.text.clone());
    source.path.set_file_name("Pulumi.yaml");
    Ok(Some(Arc::new(source)))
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
    let others = moved.changed(files).filter(|(_, new)| new.role != Role::Project);
    updates.extend(others.map(|(_, new)| write(&new.source)));
    // Taking the hook out must wait for the bindings of a separate program, and adding it must not.
    if files.main.is_some() && Layout::read(&moved.files.project).compiler.is_none() {
        updates.rotate_left(1);
    }
    updates.retain(|update| update.old.map(|old| &old.text) != update.new.map(|new| &new.text));
    updates
}
