//! The `init` command: converts a project to another shape (plain, hooked or rendered), in memory.

use super::chain::{chain, unchain};
use super::fix::{FixResult, fix};
use super::reshape_proof::{
    failure_after_conversion, plain_shape_changes_values, preserves_values,
    secret_changed_by_render, violation_for_other_readers,
};
use super::{FixOptions, Outcome, read};
use crate::bind::{Purpose, Rewrite, hook_command, unbind, with_hook, without_hook};
use crate::config::{
    File, Files, Layout, Project, RENDER_SOURCE_NAME, Role, Shape, Stamp, has_same_lines,
};
use crate::diagnostic::{FatalError, Finding, Safety, Severity};
use crate::infer::Analysis;
use crate::lint::{BindingPolicy, unbound_value};
use crate::program::{PLACEHOLDER_PREFIX, Program};
use crate::text::{Command, Location, Source, Span, help, shorten};
use std::sync::Arc;

/// Converts the project to the `target` shape. The result does not include the generated
/// `Pulumi.yaml` of a rendered project. On failure, returns the findings that prevent the
/// conversion.
pub(crate) fn init(files: &Files, target: Shape) -> Result<FixResult, Outcome> {
    let source = Files { generated: None, ..files.clone() };
    let converted = convert_to(&source, target)?;
    // A Pulumi.yaml with no intact stamp may hold the user's edits. Accept it only if it converts
    // to the same text as the source does, as it will after an interrupted `init`.
    if let Some(other) = files
        .generated
        .as_ref()
        .filter(|source| !matches!(Stamp::read(&source.text), Stamp::Intact(_)))
    {
        let as_project = File::parse(Role::Project, other.with_text(other.text.clone()));
        let other_converted = as_project
            .ok()
            .and_then(|project| convert_to(&Files { project, ..source }, target).ok());
        if !other_converted.is_some_and(|fixed| {
            has_same_lines(&fixed.files.project.source.text, &converted.files.project.source.text)
        }) {
            let Outcome { mut findings, .. } = super::check(files, None);
            findings.retain(|finding| finding.place.source.path == other.path);
            return Err(findings.into());
        }
    }
    Ok(converted)
}

/// Changes the shape, applies the safe fixes, and refuses if errors remain or if the result would
/// break a stack or another project.
fn convert_to(files: &Files, target: Shape) -> Result<FixResult, Outcome> {
    let shape = Layout::read(&files.project).shape(files);
    refuse_impossible(files, target)?;
    let mut reshaped = reshape(files, shape, target)?;
    refuse_shared_project_file(files, &reshaped)?;
    if target != Shape::Plain
        && Layout::read(&files.project).has_program_file()
        && let Some(unbound) = without_bindings(files, &reshaped)
    {
        reshaped = unbound;
    }
    let becomes_plain = target == Shape::Plain && shape != Shape::Plain;
    let binding_policy =
        if becomes_plain { BindingPolicy::ForDeployment } else { BindingPolicy::HiddenValues };
    let fixed = fix(&reshaped, FixOptions { binding_policy, ..FixOptions::new(Safety::Safe) })?;
    let mut errors: Vec<Finding> =
        fixed.outcome.findings.iter().filter(|finding| finding.is_error()).cloned().collect();
    if becomes_plain {
        errors.extend(lost_binding_errors(files, &fixed)?);
    }
    if !errors.is_empty() {
        return Err(point_at_original_file(files, errors).into());
    }
    let before = read::program(files, None)?;
    let after = before.with_files(&fixed.files);
    let becomes_rendered = target == Shape::Rendered && shape != Shape::Rendered;
    let violation = failure_after_conversion(&before, &after)
        .or_else(|| becomes_rendered.then(|| secret_changed_by_render(&after))?)
        .or_else(|| violation_for_other_readers(&before, &fixed.files));
    match violation {
        Some(reason) => Err(refusal_error(
            files,
            format!("the project cannot be converted to this shape, since {reason}"),
        )
        .into()),
        None => Ok(fixed),
    }
}

/// Builds an error, located at the project's `runtime` key, that says why `init` refuses.
fn refusal_error(files: &Files, reason: impl Into<String>) -> FatalError {
    Box::new(Finding::cannot_run(files.project.locate_field("runtime"), reason))
}

/// Fails if the conversion edits a project file that another project also reads, since that would
/// change the other project's shape too.
fn refuse_shared_project_file(files: &Files, reshaped: &Files) -> Result<(), FatalError> {
    let (old, new) = (&files.project.source, &reshaped.project.source);
    if old.path == new.path && old.text == new.text {
        return Ok(());
    }
    let reads_project_file =
        |other: &Files| other.iter().any(|file| file.source.real_path() == old.real_path());
    let Some(other) = files.other_readers().find(reads_project_file) else { return Ok(()) };
    let name = shorten(Layout::read(&other.project).name);
    let finding = refusal_error(
        files,
        format!("the project `{name}` reads this file too, so its shape would change as well"),
    );
    Err(Box::new(finding.help(
        "give each project a project file of its own, and share only the program, with `main`",
    )))
}

/// Promotes the `unbound-value` warnings to errors if converting to the plain shape would leave a
/// value to Pulumi's type guessing that the old shape delivered exactly.
fn lost_binding_errors(original: &Files, plain: &FixResult) -> Result<Vec<Finding>, FatalError> {
    let unbound = plain
        .outcome
        .findings
        .iter()
        .filter(|finding| finding.rule == unbound_value::RULE.name && !finding.is_error());
    let errors: Vec<Finding> = unbound
        .map(|finding| {
            finding.clone().with_severity(Severity::Error).label("a plain project cannot bind it")
        })
        .collect();
    let is_lost = !errors.is_empty()
        && plain_shape_changes_values(
            &read::program(original, None)?,
            &read::program(&plain.files, None)?,
        );
    Ok(if is_lost { errors } else { Vec::new() })
}

/// Points findings at the project file as it is on disk. They were found in the converted copy,
/// whose name and line numbers may differ.
fn point_at_original_file(files: &Files, mut findings: Vec<Finding>) -> Vec<Finding> {
    let (program, path) = (Program::from_files(files), &files.project.source.path);
    let start = files.project.locate(Span::at(0));
    let on_disk = program.excerpts().masked_location(&start).unwrap_or(start).source;
    for finding in &mut findings {
        for place in finding.related.iter_mut().map(|(place, _)| place).chain([&mut finding.place])
        {
            if place.source.path.ends_with(RENDER_SOURCE_NAME)
                || place.source.path == path.with_file_name("Pulumi.yaml")
            {
                *place = find_same_line(&on_disk, place).unwrap_or(place.clone());
            }
        }
    }
    findings
}

/// Maps a location to the nearest line of `other` that has the same text.
fn find_same_line(other: &Arc<Source>, Location { source, span }: &Location) -> Option<Location> {
    let number = source.line_of(span.start);
    let line = source.line_span(number);
    let matching_lines = (0..=other.line_of(other.text.len()))
        .filter(|index| other.line_span(*index).slice(&other.text) == line.slice(&source.text));
    let start = other.line_span(matching_lines.min_by_key(|index| index.abs_diff(number))?).start
        + span.start.saturating_sub(line.start);
    Some(Location { source: other.clone(), span: Span::new(start, start + span.end - span.start) })
}

/// Fails if the layout of the project's files does not allow the `target` shape.
fn refuse_impossible(files: &Files, target: Shape) -> Result<(), FatalError> {
    let (project, layout) = (&files.project, Layout::read(&files.project));
    let is_one_file = files.main.is_none()
        && project.source.path.extension().is_some_and(|name| name == "yaml")
        && layout.main.is_empty();
    let has_other_compiler =
        layout.is_yaml && !layout.has_program_file() && !files.is_plugin() && !files.is_rendered();
    let (reason, help) = if has_other_compiler && target == Shape::Rendered {
        (
            "another compiler generates this project's program, so it cannot be rendered",
            help!["run ", Command::INIT, ", which makes the hook run after that compiler"],
        )
    } else if layout.has_opaque_program(files) && !has_other_compiler {
        (
            "this project's program is not in a YAML file that pyamlfix can edit",
            help![Command::CHECK, " still checks its stack files"],
        )
    } else if layout.merges_files && target != Shape::Plain {
        (
            "this project uses `merge`, which Pulumi does not allow with the hook, and a rendered project must have its program in one file",
            help![
                "run ",
                Command::DEFAULT,
                " before each deployment, which adds bindings to the existing files"
            ],
        )
    } else if target == Shape::Rendered && !is_one_file {
        (
            "a rendered project must have its whole program in Pulumi-src.yaml",
            "move the program into Pulumi.yaml first, or choose the hooked shape".into(),
        )
    } else {
        return Ok(());
    };
    Err(Box::new(refusal_error(files, reason).help(help)))
}

/// Renames the project file and adds or removes the hook, leaving the program unchanged.
fn reshape(files: &Files, shape: Shape, target: Shape) -> Result<Files, FatalError> {
    let layout = Layout::read(&files.project);
    let has_hook = layout.compiler.is_some();
    let mut project = match target {
        _ if !layout.has_program_file() => reshape_other_compiler(files, shape, target)?,
        Shape::Hooked if has_hook => files.project.clone(),
        Shape::Hooked => with_hook(&files.project, &hook_command(&Project::read(files, None)))?,
        _ => without_hook(&files.project)?,
    };
    if (shape == Shape::Rendered) != (target == Shape::Rendered) {
        let name = if target == Shape::Rendered { RENDER_SOURCE_NAME } else { "Pulumi.yaml" };
        project.source = Arc::new(project.source.with_file_name(name));
    }
    Ok(Files { project, ..files.clone() })
}

/// Returns the project file with the hook added after, or removed from, the project's own compiler.
fn reshape_other_compiler(files: &Files, shape: Shape, target: Shape) -> Result<File, FatalError> {
    let project = &files.project;
    let refuse =
        |reason: &str, help: &'static str| Box::new(refusal_error(files, reason).help(help));
    match (shape == Shape::Hooked, target == Shape::Hooked) {
        (false, true) => {
            chain(project, &hook_command(&Project::read(files, None))).ok_or_else(|| {
                refuse(
                    "`compiler` does not start with a command",
                    "correct `compiler`, or delete it",
                )
            })
        }
        (true, false) if project.source.text.contains(PLACEHOLDER_PREFIX) => Err(refuse(
            "the project file has placeholders, which only the hook fills in behind another compiler",
            "replace each of them with a `${key}` reference first",
        )),
        (true, false) => unchain(project).ok_or_else(|| {
            refuse(
                "pyamlfix cannot tell which part of `compiler` is the other compiler's command",
                "remove the hook from `compiler` by hand",
            )
        }),
        _ => Ok(project.clone()),
    }
}

/// Removes the bindings that pyamlfix generated, which a hooked or rendered source does not need.
/// `None` if there are none, or if the removal cannot be proven harmless.
fn without_bindings(original: &Files, reshaped: &Files) -> Option<Files> {
    let program = read::program(reshaped, None).ok()?;
    let changes = unbind(&Analysis::for_named_or_all_stacks(&program, None));
    changes.first()?;
    let mut rewrite = Rewrite::new(&program, Purpose::Source);
    rewrite.apply(&changes);
    let unbound = reshaped.with_edited(rewrite.finish().ok()?);
    let before = read::program(original, None).ok()?;
    let is_proven = preserves_values(&before, &before.with_files(&unbound))
        && violation_for_other_readers(&before, &unbound).is_none();
    is_proven.then_some(unbound)
}
