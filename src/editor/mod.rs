//! What an editor asks about a place in a file. Each answer is read off the grammar, the providers'
//! types and the deliveries that `check` reads.

mod allowed;
mod choice;
mod complete;
mod complete_reference;
mod cursor;
mod half_typed;
mod hover;
mod key_at;
mod key_choice;
mod mention;
mod navigate;
mod quick_fix;
mod rename;
mod rename_checks;
mod suggestion;

pub(crate) use choice::{Choice, ChoiceKind};
pub(crate) use complete::completions;
pub(crate) use half_typed::make_parseable;
pub(crate) use hover::{Hovered, InputFacts, hover};
pub(crate) use navigate::{OutlineItem, OutlineKind, definitions, name_at, outline, references};
pub(crate) use quick_fix::{quick_fix_for_load_error, quick_fixes};
pub(crate) use rename::rename;
