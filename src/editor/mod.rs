//! Editor features: completion, hover, navigation, rename and quick fixes.
//!
//! Each feature is a pure function of a project's files and a cursor, and uses the same grammar,
//! provider schemas and evaluation as `check`. The protocol is in `lsp`.

mod allowed;
mod analysed;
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
mod other_files;
mod quick_fix;
mod rename;
mod rename_checks;
mod suggestion;

pub(crate) use analysed::{Analysed, AnalysedProject};
pub(crate) use choice::{Choice, ChoiceKind};
pub(crate) use complete::completions;
pub(crate) use half_typed::make_parseable;
pub(crate) use hover::{HoverInfo, InputInfo, TypeInfo, hover};
pub(crate) use navigate::{OutlineItem, OutlineKind, definitions, name_at, outline, references};
pub(crate) use quick_fix::{
    Candidate, QuickFix, fix_candidates, may_have_safe_fixes, quick_fix_for_load_error,
};
pub(crate) use rename::rename;
