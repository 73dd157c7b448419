//! The commands, as pure functions from parsed files to text and findings.

mod check;
mod compile;
mod explain;
mod fix;
mod navigate;
mod packages;
mod render;
mod session;
mod trace;

pub(crate) use check::check;
pub(crate) use compile::{Hook, compile};
pub(crate) use explain::{Delivery, Explained, explain};
pub(crate) use fix::{Applied, FixOptions, Fixed, fix, fix_one, quick_fixes, secret_spans};
pub(crate) use navigate::{completions, definitions, explain_at};
pub(crate) use packages::{Wanted, packages};
pub(crate) use render::{Rendered, Request, render};
pub(crate) use session::{Failure, Outcome};
pub(crate) use trace::{Advised, advise};
