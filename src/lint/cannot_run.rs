//! A command that cannot do its work, although it can read the files. The command makes these findings.

use super::Rule;
use crate::diagnostic::CANNOT_RUN;

pub(super) const RULE: Rule = Rule {
    name: CANNOT_RUN,
    summary: "A command cannot do its work on this project.",
    check: None,
};
