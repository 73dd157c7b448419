//! Decides whether a change is the user's edit, or comes from what the provider reads back.

use crate::drift::change::DriftCause;
use crate::drift::tree::Tree;

/// The values that one input has had, as far as a Pulumi run shows them.
pub(super) struct InputHistory<'a> {
    /// The input recorded in the state, before any refresh in this run.
    pub old_input: &'a Tree,
    /// The output at the same path, after any refresh. `None` if the step shows no outputs at all.
    pub read_back: Option<&'a Tree>,
    pub new_input: &'a Tree,
    /// True if `read_back` and `new_input` are provably equal but written differently.
    pub differs_only_in_spelling: bool,
}

impl InputHistory<'_> {
    /// Returns the cause of the change. A refresh overwrites the old input with the value it reads,
    /// so if those two are equal, an edit cannot be distinguished from an earlier refresh. The
    /// timestamps in the state do not help.
    pub fn cause(&self) -> DriftCause {
        match self.read_back {
            _ if self.old_input == self.new_input => DriftCause::ReadBack,
            Some(read_back) if read_back != self.old_input && self.differs_only_in_spelling => {
                DriftCause::ReadBack
            }
            Some(read_back) if read_back != self.old_input => DriftCause::Edit,
            _ => DriftCause::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_distinguished_from_a_read_back_value() {
        for (values, differs_only_in_spelling, cause) in [
            ([Some("0"), Some("0.0"), Some("0")], true, DriftCause::ReadBack),
            ([Some("0"), Some("0.0"), Some("0.00")], true, DriftCause::ReadBack),
            ([Some("0"), Some("0.0"), Some("1")], false, DriftCause::Edit),
            ([Some("0"), Some("0.0"), Some("0.0")], false, DriftCause::Edit),
            ([Some("0.0"), None, Some("0")], false, DriftCause::Edit),
            ([Some("0.0"), Some("0.0"), Some("0")], true, DriftCause::Unknown),
        ] {
            let [old_input, read_back, new_input] = &values.map(|value| Tree::Leaf(value.into()));
            let history = InputHistory {
                old_input,
                read_back: Some(read_back),
                new_input,
                differs_only_in_spelling,
            };
            assert_eq!(history.cause(), cause, "{values:?}");
        }
    }
}
