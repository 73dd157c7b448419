//! Reads the program from a project's loaded files.

use crate::config::{Files, Project, Shape};
use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::program::{Dialect, Program, check_nesting, find_program_section};
use crate::schema::Schema;
use crate::text::{Command, help};
use std::sync::Arc;

/// Reads the program and its providers' types. The program is empty if pyamlfix cannot see it, as
/// in a project in another language. `stack` may name a stack that has no file.
pub(crate) fn program<'a>(
    files: &'a Files,
    stack: Option<&'a str>,
) -> Result<Program<'a>, FatalError> {
    let project = Project::read(files, stack);
    if project.shape != Shape::Foreign {
        refuse_yaml_aliases(&project)?;
    }
    with_schema(Program::from_project(project, Arc::default()))
}

/// Like [`program`]. A component takes its types from `plugin_schema`, if that is given.
pub(super) fn program_sharing<'a>(
    files: &'a Files,
    stack: Option<&'a str>,
    plugin_schema: Option<&Schema>,
) -> Result<Program<'a>, FatalError> {
    let Some(schema) = plugin_schema.filter(|_| files.project.component_entry().is_some()) else {
        return program(files, stack);
    };
    let program = component(files, schema);
    refuse_yaml_aliases(&program.project)?;
    Ok(program)
}

/// Reads one component of a plugin, whose types are already loaded.
pub(super) fn component<'a>(files: &'a Files, plugin_schema: &Schema) -> Program<'a> {
    let program = Program::untyped(files);
    let schema = plugin_schema.for_component(&program.tokens);
    program.with_schema(schema)
}

/// Reads the program for `render` and `compile`. Unlike [`program`], this parses it even if the
/// project has another compiler that may change it before Pulumi reads it.
pub(super) fn program_to_render<'a>(
    files: &'a Files,
    stack: Option<&'a str>,
) -> Result<Program<'a>, FatalError> {
    refuse_plugin(files)?;
    let project = Project::read(files, stack);
    refuse_yaml_aliases(&project)?;
    with_schema(Program::read(project, Arc::default(), Dialect::WithPlaceholders))
}

/// Attaches the providers' types, chosen by the provider versions that the program asks for,
/// and its local components.
fn with_schema(program: Program<'_>) -> Result<Program<'_>, FatalError> {
    check_nesting(&program.project)?;
    let schema = Schema::read(program.project.files, &program.tokens)?;
    Ok(program.with_schema(schema))
}

/// Fails if the program uses a YAML alias (`*name`), as Pulumi does.
fn refuse_yaml_aliases(project: &Project<'_>) -> Result<(), FatalError> {
    let file = project.program;
    let (Some(alias), Some(_)) = (file.document.first_alias, find_program_section(file.root()))
    else {
        return Ok(());
    };
    let finding = Finding::error(
        INVALID_FILE,
        file.locate(alias),
        "Pulumi refuses YAML aliases in a program",
    )
    .help("put the value under `variables:` and write `${name}`");
    Err(Box::new(Finding { excerpt: Excerpt::None, ..finding }))
}

/// Fails for a component plugin, which has no stacks. Called by commands that need a stack's
/// values.
pub(super) fn refuse_plugin(files: &Files) -> Result<(), FatalError> {
    if !files.is_plugin() {
        return Ok(());
    }
    let help = help![Command::CHECK, " and ", Command::FIX, " read its components"];
    Err(files.cannot_run("a plugin has no stacks, and so no values", help))
}
