//! The `render` and `compile` commands: emit the program with every config reference inlined or
//! bound.

use super::{Outcome, read};
use crate::config::{Files, Scope};
use crate::diagnostic::FatalError;
use crate::parallel;
use crate::render::{
    Destination, HookEnvironment, Intent, compile_for_plugin_lookup, compile_for_run,
    resolve_for_scope,
};
use crate::text::{Command, Source, help};
use std::sync::Arc;

pub(crate) struct Rendered {
    /// `None` when there are errors.
    pub output: Option<Arc<Source>>,
    pub outcome: Outcome,
}

impl From<FatalError> for Rendered {
    fn from(error: FatalError) -> Self {
        Self { output: None, outcome: error.into() }
    }
}

/// Renders the program for `scope`: one stack, or any stack.
pub(crate) fn render(files: &Files, scope: &Scope, destination: Destination) -> Rendered {
    let program = match read::program_to_render(files, scope.stack()) {
        Ok(program) => program,
        Err(error) => return error.into(),
    };
    if files.is_merged() && destination == Destination::File {
        let message =
            "Pulumi merges this program from several files, so it cannot be rendered to one";
        let help = help!["run ", Command::DEFAULT, ", which adds bindings to the existing files"];
        return files.cannot_run(message, help).into();
    }
    let resolved = resolve_for_scope(&program, scope, destination, Intent::Deploy);
    let output = resolved.output_source(scope, destination);
    parallel::drop_in_background(program.references.len(), resolved.output);
    Rendered { output, outcome: Outcome::new(&program, resolved.findings, resolved.not_checked) }
}

/// What the hook knows about the Pulumi run that called it.
pub(crate) enum HookCall {
    /// Pulumi's first call has no stack, and only looks for plugins.
    First,
    /// A normal run, with its stack and config.
    Run(HookEnvironment),
    /// The stack and config in the environment may be inherited from another run, so are not used.
    Unknown,
}

/// Produces the program that the hook hands to Pulumi.
pub(crate) fn compile(files: &Files, call: &HookCall) -> Rendered {
    let program = match read::program_to_render(files, None) {
        Ok(program) => program,
        Err(error) => return error.into(),
    };
    let resolved = match call {
        HookCall::First => {
            return Rendered {
                output: Some(compile_for_plugin_lookup(&program).source),
                outcome: Outcome::default(),
            };
        }
        HookCall::Run(hook) => compile_for_run(&program, hook),
        HookCall::Unknown => {
            resolve_for_scope(&program, &Scope::Portable, Destination::Hook, Intent::Deploy)
        }
    };
    let outcome = Outcome::new(&program, resolved.findings, resolved.not_checked);
    Rendered { output: resolved.output.map(|file| file.source), outcome }
}
