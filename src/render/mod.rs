//! Produces the program that Pulumi runs, for `render` and for the hook (`compile`).
//!
//! Each reference to a config key is left alone, inlined (replaced with its value) or bound (read
//! through a binding). The steps, which `resolve` runs, are:
//!
//! 1. `tasks` lists the references to change, each with its proposals in order of preference.
//! 2. `pre_deploy` runs the lint rules. An error that the output cannot fix ends the run.
//! 3. `plan::Plan` takes the first proposal of each task, and `output` writes and proves the
//!    result. Proposals that cause violations are replaced by their alternatives, and this step
//!    repeats until the proof passes or a required task has no proposal left.
//! 4. In the hook, `audit` proves the output again with the real values of secrets.
//!
//! For example, on a stack with `version: "1.30"` and a secret `pin`:
//!
//! ```text
//! source                          output
//! labels: {v: "${version}"}       labels: {v: "1.30"}           inlined
//! labels: {p: "${pin}"}           labels: {p: "${pinText}"}     bound: a secret is never inlined
//! ```
//!
//! If `${version}` is inside a variable that a number input also reads, inlining it there fails the
//! proof. Step 3 then tries again, with a copy of the value at the input that expects text.

mod audit;
mod guard;
mod guard_checks;
mod hook;
mod output;
mod pre_deploy;
mod renderer;
mod resolve;
mod reveal;
mod tasks;

pub(crate) use hook::{HookEnvironment, compile_for_plugin_lookup, compile_for_run};
pub(crate) use output::Destination;
pub(crate) use renderer::lint_by_rendering;
pub(crate) use resolve::{Intent, inspect_for_stack, resolve_for_scope, resolve_for_stack};
