//! Tells a change that the user made from one that the provider reads back.

use crate::drift::change::Culprit;
use crate::drift::tree::Tree;

/// All that is known of one input.
pub(super) struct InputHistory<'a> {
    /// In the state, before any refresh of this run.
    pub old_input: &'a Tree,
    /// In the state's outputs, after any refresh. `None` if the input shows no outputs at all.
    pub read_back: Option<&'a Tree>,
    pub new_input: &'a Tree,
    /// Whether what is read back is only another spelling of the new input.
    pub differs_only_in_spelling: bool,
}

impl InputHistory<'_> {
    /// A refresh overwrites the old inputs with what it reads. So where those two agree, an edit
    /// and an earlier refresh look alike. The times in the state do not tell them apart.
    pub fn cause(&self) -> Culprit {
        match self.read_back {
            _ if self.old_input == self.new_input => Culprit::ReadBack,
            Some(read_back) if read_back != self.old_input && self.differs_only_in_spelling => {
                Culprit::ReadBack
            }
            Some(read_back) if read_back != self.old_input => Culprit::Edit,
            _ => Culprit::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_distinguished_from_a_read_back_value() {
        for (values, differs_only_in_spelling, cause) in [
            ([Some("0"), Some("0.0"), Some("0")], true, Culprit::ReadBack),
            ([Some("0"), Some("0.0"), Some("0.00")], true, Culprit::ReadBack),
            ([Some("0"), Some("0.0"), Some("1")], false, Culprit::Edit),
            ([Some("0"), Some("0.0"), Some("0.0")], false, Culprit::Edit),
            ([Some("0.0"), None, Some("0")], false, Culprit::Edit),
            ([Some("0.0"), Some("0.0"), Some("0")], true, Culprit::Unknown),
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
