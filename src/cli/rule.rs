//! `pyamlfix rule`: lists the rules, or prints one rule's documentation.

use super::terminal::{Status, Stream};
use crate::{lint, report};
use anyhow::Result;

pub(super) fn run(name: Option<&str>) -> Result<Status> {
    Stream::Out.write(match name {
        None => report::rule_list(),
        Some(name) => report::rule_page(
            lint::find_rule(name)
                .map_err(|(message, help)| anyhow::anyhow!("{message}; {help}"))?,
        ),
    })?;
    Ok(Status::Clean)
}
