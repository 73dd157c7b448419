//! Finds every use of config in a program, the type each needs, and the value in that type.

mod alias;
mod analysis;
mod convert;
mod decimal;
mod declared;
mod demand;
mod flow;
mod need;
mod number;
mod target;
mod template;
mod types;
mod walk;

pub(crate) use alias::Alias;
pub(crate) use analysis::{Analysis, Literal, Route, Use, Verdict};
pub(crate) use convert::Problem;
pub(crate) use decimal::Decimal;
pub(crate) use demand::{Demand, Demands};
pub(crate) use need::Reason;
pub(crate) use template::{OPENER, Part, escape, parts};
pub(crate) use types::{TYPE_NAMES, Type};
pub(crate) use walk::{Mention, Slot};
