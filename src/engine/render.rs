//! `render` and `compile`: the program with every use of config inlined or bound.

use super::{Failure, Outcome, read};
use crate::config::{Files, Scope};
use crate::render::{Destination, Hook, first_call, for_scope, resolve, stack_of_run};
use crate::text::Source;
use std::sync::Arc;

pub(crate) struct Rendered {
    /// `None` when there are errors.
    pub output: Option<Arc<Source>>,
    pub outcome: Outcome,
}

impl From<Failure> for Rendered {
    fn from(failure: Failure) -> Self {
        Self { output: None, outcome: failure.into() }
    }
}

pub(crate) fn render(files: &Files, scope: &Scope, destination: Destination) -> Rendered {
    let program = match read::any_program(files, scope.stack()) {
        Ok(program) => program,
        Err(failure) => return failure.into(),
    };
    let resolved = for_scope(&program, scope, destination);
    let output = resolved.source(scope, destination);
    Rendered {
        output,
        outcome: Outcome::new(&program.project, resolved.findings, resolved.not_checked),
    }
}

/// With no `hook`, this is Pulumi's first call, which only looks for plugins.
pub(crate) fn compile(files: &Files, hook: Option<&Hook>) -> Rendered {
    let program = match read::any_program(files, None) {
        Ok(program) => program,
        Err(failure) => return failure.into(),
    };
    let Some(hook) = hook else {
        return Rendered { output: Some(first_call(&program).source), outcome: Outcome::default() };
    };
    let resolved = resolve(&program, &stack_of_run(&program.project, hook), Destination::Hook);
    let outcome = Outcome::new(&program.project, resolved.findings, resolved.not_checked);
    Rendered { output: resolved.output.map(|file| file.source), outcome }
}
