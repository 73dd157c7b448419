//! A file that cannot be read at all. The loader makes these findings.

use super::Rule;
use crate::diagnostic::INVALID_FILE;

pub(super) const RULE: Rule =
    Rule { name: INVALID_FILE, summary: "A file cannot be read.", check: None };
