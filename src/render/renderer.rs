//! Implements `lint::Renderer`, for the rules that must render a project in order to check it.

use super::{Destination, Intent, resolve_for_scope, resolve_for_stack};
use crate::config::{Scope, Shape, Stack};
use crate::diagnostic::Finding;
use crate::infer::Analysis;
use crate::lint::{self, Renderer};
use crate::program::Program;
use crate::text::Source;
use std::sync::Arc;

/// Returns the findings of the rules that render. Only hooked and rendered projects have any.
pub(crate) fn lint_by_rendering(analysis: &Analysis<'_>) -> Vec<Finding> {
    let destination = match analysis.program.project.shape {
        Shape::Hooked => Destination::Hook,
        Shape::Rendered => Destination::File,
        Shape::Plain | Shape::Component | Shape::Foreign => return Vec::new(),
    };
    lint::check_by_rendering(analysis, &destination)
}

impl Renderer for Destination {
    fn findings_on<'a>(&self, program: &'a Program<'a>, stack: &'a Stack<'a>) -> Vec<Finding> {
        resolve_for_stack(program, stack, *self).findings
    }

    fn file_for<'a>(&self, program: &'a Program<'a>, scope: &Scope) -> Option<Arc<Source>> {
        resolve_for_scope(program, scope, Self::File, Intent::Inspect)
            .output_source(scope, Self::File)
    }

    fn file_for_new_stack<'a>(
        &self,
        program: &'a Program<'a>,
        scope: &Scope,
    ) -> Option<Arc<Source>> {
        let stack = Stack { name: scope.stack(), ..Stack::default() };
        resolve_for_stack(program, &stack, Self::File).output_source(scope, Self::File)
    }
}
