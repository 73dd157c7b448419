//! The output of `drift`, as text and as JSON.

use super::json::{Place, VERSION};
use super::{Paths, pretty_json};
use crate::config::path_text;
use crate::drift::{AdvisedChange, Drift, DriftCause, JsonDifference};
use crate::text::{pluralize, shorten};
use serde::Serialize;
use serde_json::Value as Json;

/// How many differences the text output lists inside one string that contains JSON.
const MAX_JSON_DIFFERENCES: usize = 5;

pub(crate) fn drift_text(changes: &[AdvisedChange], paths: &Paths) -> String {
    let mut out = String::new();
    for resource_changes in changes.chunk_by(|a, b| a.change.resource == b.change.resource) {
        out.extend(
            resource_changes
                .first()
                .map(|advised| blank_control_characters(&advised.change.resource) + "\n"),
        );
        for advised in resource_changes {
            for (index, line) in change_lines(advised, paths).iter().enumerate() {
                let kind = if index == 0 { advised.change.classification.kind.name() } else { "" };
                out.push_str(&format!("  {kind:8}  {}\n", blank_control_characters(line)));
            }
        }
        out.push('\n');
    }
    out + &summary(changes)
}

fn blank_control_characters(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Describes one change: its old and new values, where the input is set, and what to do.
fn change_lines(
    AdvisedChange { change, provenance, block_scalar, advice, .. }: &AdvisedChange,
    paths: &Paths,
) -> Vec<String> {
    let mut lines = value_lines(change);
    lines.extend(change.classification.note.clone());
    if change.forces_replacement && !change.path.is_empty() {
        lines.push("this forces a replacement".to_owned());
    }
    lines.extend(provenance.as_ref().map(|provenance| {
        let key = provenance.key.as_ref().map(|key| format!(", config key `{}`", shorten(key)));
        let source = provenance
            .config_place
            .as_ref()
            .map(|place| format!(", set at {}", paths.place(place)));
        format!(
            "at {}{}{}",
            paths.place(&provenance.place),
            key.unwrap_or_default(),
            source.unwrap_or_default()
        )
    }));
    if let Some(block) = block_scalar
        && provenance.as_ref().is_none_or(|provenance| {
            provenance.place != *block && provenance.config_place.as_ref() != Some(block)
        })
    {
        lines.push(format!("the block scalar is at {}", paths.place(block)));
    }
    lines.extend(match (change.is_real(), change.cause) {
        (true, _) => advice.clone(),
        (false, DriftCause::Edit) => Some("you changed this input, so it happens once".to_owned()),
        (false, DriftCause::ReadBack) => {
            advice.as_ref().map(|text| format!("to settle it, {text}"))
        }
        (false, DriftCause::Unknown) => advice
            .as_ref()
            .map(|text| format!("if you changed this input, it happens once; if not, {text}")),
    });
    lines
}

/// Returns the `path: old -> new` line, or one line for each difference inside a JSON string.
fn value_lines(change: &Drift) -> Vec<String> {
    let show =
        |json: Option<&Json>| json.map_or("absent".to_owned(), |value| shorten(&value.to_string()));
    let (path, inside) = (path_text(&change.path), &change.classification.json_differences);
    if change.path.is_empty() {
        return Vec::new();
    } else if inside.is_empty() {
        return vec![format!("{path}: {} -> {}", show(Some(&change.old)), show(Some(&change.new)))];
    }
    let line = |inner: &JsonDifference| {
        let at = if inner.path.is_empty() {
            String::new()
        } else {
            format!(" at {}", path_text(&inner.path))
        };
        format!(
            "{path}, in its JSON{at}: {} -> {}",
            show(inner.old.as_ref()),
            show(inner.new.as_ref())
        )
    };
    let more = inside.len().checked_sub(MAX_JSON_DIFFERENCES).filter(|extra| *extra > 0);
    let more = more.map(|extra| format!("and {}", pluralize(extra, "more difference")));
    inside.iter().take(MAX_JSON_DIFFERENCES).map(line).chain(more).collect()
}

fn summary(changes: &[AdvisedChange]) -> String {
    if changes.is_empty() {
        return "No changes.\n".to_owned();
    }
    let count = |test: fn(&AdvisedChange) -> bool| changes.iter().filter(|it| test(it)).count();
    let mut text = format!(
        "{}: {} real, {} likely to come back for ever",
        pluralize(changes.len(), "change"),
        count(|advised| advised.change.is_real()),
        count(|advised| advised.change.comes_back())
    );
    for (number, what) in [
        (count(AdvisedChange::may_come_back), "that may come back"),
        (
            count(|advised| !advised.change.is_real() && advised.change.cause == DriftCause::Edit),
            "that will not",
        ),
    ] {
        text.extend((number > 0).then(|| format!(", {number} {what}")));
    }
    text + ".\n"
}

#[derive(Serialize)]
struct DriftReport<'a> {
    version: u32,
    changes: Vec<DriftEntry<'a>>,
}

#[derive(Serialize)]
struct DriftEntry<'a> {
    resource: &'a str,
    path: String,
    old: &'a Json,
    new: &'a Json,
    kind: &'static str,
    note: Option<&'a str>,
    #[serde(flatten)]
    place: Place,
    key: Option<&'a str>,
    edit: Option<&'a str>,
    advice: Option<&'a str>,
    equal_as: Option<&'static str>,
    cause: DriftCause,
    comes_back: bool,
    forces_replacement: bool,
    inside: Vec<InnerEntry<'a>>,
    source: Option<Place>,
    block_scalar: Option<Place>,
    write: Option<&'a str>,
    ignore: Option<&'a str>,
}

#[derive(Serialize)]
struct InnerEntry<'a> {
    path: String,
    old: Option<&'a Json>,
    new: Option<&'a Json>,
}

impl<'a> DriftEntry<'a> {
    fn new(advised: &'a AdvisedChange, paths: &Paths) -> Self {
        let (change, provenance) = (&advised.change, advised.provenance.as_ref());
        let inner = |inner: &'a JsonDifference| InnerEntry {
            path: path_text(&inner.path),
            old: inner.old.as_ref(),
            new: inner.new.as_ref(),
        };
        Self {
            resource: &change.resource,
            path: path_text(&change.path),
            old: &change.old,
            new: &change.new,
            kind: change.classification.kind.name(),
            note: change.classification.note.as_deref(),
            place: provenance
                .map(|provenance| Place::new(&provenance.place, paths))
                .unwrap_or_default(),
            key: provenance.and_then(|provenance| provenance.key.as_deref()),
            edit: advised.replacement.as_deref(),
            advice: advised.advice.as_deref(),
            equal_as: change.classification.equivalence.name(),
            cause: change.cause,
            comes_back: change.comes_back(),
            forces_replacement: change.forces_replacement,
            inside: change.classification.json_differences.iter().map(inner).collect(),
            source: provenance
                .and_then(|provenance| provenance.config_place.as_ref())
                .map(|place| Place::new(place, paths)),
            block_scalar: advised.block_scalar.as_ref().map(|place| Place::new(place, paths)),
            write: advised.value_to_write.as_deref(),
            ignore: advised.ignore_option.as_deref(),
        }
    }
}

pub(crate) fn drift_json(changes: &[AdvisedChange], paths: &Paths) -> String {
    pretty_json(&DriftReport {
        version: VERSION,
        changes: changes.iter().map(|advised| DriftEntry::new(advised, paths)).collect(),
    })
}
