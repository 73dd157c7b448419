//! The default command's work on one project: the safe fixes, the pre-deploy check and rendering.

use super::check::{downgrade_for_deployment, pre_deploy_check};
use super::{FixOptions, FixResult, fix, render};
use crate::config::{Files, Scope};
use crate::diagnostic::{FatalError, Safety};
use crate::lint::BindingPolicy;
use crate::render::Destination;
use crate::text::Source;
use std::sync::Arc;

/// A project that is ready for `pulumi up`, unless `fixed.outcome` has errors.
pub(crate) struct Prepared {
    /// The fixes. Its outcome is that of the pre-deploy check, or of rendering if that fails.
    pub fixed: FixResult,
    /// The new `Pulumi.yaml` of a rendered project.
    pub rendered: Option<(Arc<Source>, Scope)>,
}

/// Fixes, checks and renders a project in memory. The fixes cover every stack. The check does too,
/// unless `stack` names one.
pub(crate) fn prepare(original: &Files, stack: Option<&str>) -> Result<Prepared, FatalError> {
    let binding_policy = BindingPolicy::ForDeployment;
    let mut fixed = fix(original, FixOptions { binding_policy, ..FixOptions::new(Safety::Safe) })?;
    // The generated file is about to be replaced, so do not report it as stale.
    let mut files = Files { generated: None, ..fixed.files.clone() };
    if stack.is_some() {
        files.include_stack(stack);
    }
    if stack.is_some() || original.generated.is_some() || original.is_plugin() {
        fixed.outcome = pre_deploy_check(&files, stack);
    } else {
        // The last round of fixing changed nothing, so it ran the same rules on the same files.
        downgrade_for_deployment(&mut fixed.outcome);
    }
    if files.is_rendered() && !fixed.outcome.has_errors() {
        let scope = stack.map_or(Scope::Defaults, |name| Scope::Stack(name.to_owned()));
        let rendered = render(&files, &scope, Destination::File);
        match rendered.output {
            Some(program) => return Ok(Prepared { fixed, rendered: Some((program, scope)) }),
            None => fixed.outcome = rendered.outcome,
        }
    }
    Ok(Prepared { fixed, rendered: None })
}
