//! `check`: every rule, on one stack or all.

use super::Outcome;
use super::session::{Reach, analyse};
use crate::pulumi::Files;
use crate::rewrite::Survey;
use crate::rules::{self, Context};

pub(crate) fn check(files: &Files, stack: Option<&str>) -> Outcome {
    let outcome = analyse(files, stack, Reach::KnownPrograms, |analysis| {
        let context = Context::new(Survey::new(analysis, stack));
        let findings = rules::check(&context).into_iter().map(|flag| flag.finding).collect();
        Ok(Outcome::new(analysis.project, findings, rules::unchecked(&context, true)))
    });
    outcome.unwrap_or_else(Outcome::from)
}
