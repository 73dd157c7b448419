//! `drift` as text and as JSON.

use super::json::{Place, VERSION};
use super::{Paths, pretty};
use crate::config::path_text;
use crate::drift::{Advised, Cause, Change, Inner};

use crate::text::{count, shorten};
use serde::Serialize;
use serde_json::Value as Json;

/// Of the differences inside one JSON text, the text output shows this many.
const MOST_INSIDE: usize = 5;

pub(crate) fn drift_text(changes: &[Advised], paths: &Paths) -> String {
    let mut out = String::new();
    for of_resource in changes.chunk_by(|a, b| a.change.resource == b.change.resource) {
        out.extend(of_resource.first().map(|it| one_line(&it.change.resource) + "\n"));
        for advised in of_resource {
            for (index, line) in lines(advised, paths).iter().enumerate() {
                let kind = if index == 0 { advised.change.verdict.kind.name() } else { "" };
                out.push_str(&format!("  {kind:8}  {}\n", one_line(line)));
            }
        }
        out.push('\n');
    }
    out + &summary(changes)
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn lines(Advised { change, origin, advice, .. }: &Advised, paths: &Paths) -> Vec<String> {
    let mut lines = values(change);
    lines.extend(change.verdict.note.clone());
    if change.forces_replacement && !change.path.is_empty() {
        lines.push("this forces a replacement".to_owned());
    }
    lines.extend(origin.as_ref().map(|origin| {
        let key = origin.key.as_ref().map(|key| format!(", config key `{}`", shorten(key)));
        let source = origin.source.as_ref().map(|it| format!(", set at {}", paths.place(it)));
        format!(
            "at {}{}{}",
            paths.place(&origin.place),
            key.unwrap_or_default(),
            source.unwrap_or_default()
        )
    }));
    lines.extend(match (change.is_real(), change.cause) {
        (true, _) => advice.clone(),
        (false, Cause::Edit) => Some("you changed this input, so it happens once".to_owned()),
        (false, Cause::ReadBack) => advice.as_ref().map(|it| format!("to settle it, {it}")),
        (false, Cause::Unknown) => advice
            .as_ref()
            .map(|it| format!("if you changed this input, it happens once; if not, {it}")),
    });
    lines
}

fn values(change: &Change) -> Vec<String> {
    let show =
        |json: Option<&Json>| json.map_or("absent".to_owned(), |it| shorten(&it.to_string()));
    let (path, inside) = (path_text(&change.path), &change.verdict.inside);
    if change.path.is_empty() {
        return Vec::new();
    } else if inside.is_empty() {
        return vec![format!("{path}: {} -> {}", show(Some(&change.old)), show(Some(&change.new)))];
    }
    let line = |it: &Inner| {
        let at =
            if it.path.is_empty() { String::new() } else { format!(" at {}", path_text(&it.path)) };
        format!("{path}, in its JSON{at}: {} -> {}", show(it.old.as_ref()), show(it.new.as_ref()))
    };
    let more = inside.len().checked_sub(MOST_INSIDE).filter(|it| *it > 0);
    let more = more.map(|it| format!("and {}", count(it, "more difference")));
    inside.iter().take(MOST_INSIDE).map(line).chain(more).collect()
}

fn summary(changes: &[Advised]) -> String {
    if changes.is_empty() {
        return "No changes.\n".to_owned();
    }
    let real = changes.iter().filter(|it| it.change.is_real()).count();
    let equal = |cause| {
        changes.iter().filter(|it| !it.change.is_real() && it.change.cause == cause).count()
    };
    let mut text = format!(
        "{}: {real} real, {} likely to come back for ever",
        count(changes.len(), "change"),
        equal(Cause::ReadBack)
    );
    for (number, what) in
        [(equal(Cause::Unknown), "that may come back"), (equal(Cause::Edit), "that will not")]
    {
        text.extend((number > 0).then(|| format!(", {number} {what}")));
    }
    text + ".\n"
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    changes: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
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
    cause: Cause,
    forces_replacement: bool,
    inside: Vec<InnerEntry<'a>>,
    source: Option<Place>,
    write: Option<&'a str>,
    ignore: Option<&'a str>,
}

#[derive(Serialize)]
struct InnerEntry<'a> {
    path: String,
    old: Option<&'a Json>,
    new: Option<&'a Json>,
}

impl<'a> Entry<'a> {
    fn new(advised: &'a Advised, paths: &Paths) -> Self {
        let (change, origin) = (&advised.change, advised.origin.as_ref());
        let inner = |it: &'a Inner| InnerEntry {
            path: path_text(&it.path),
            old: it.old.as_ref(),
            new: it.new.as_ref(),
        };
        Self {
            resource: &change.resource,
            path: path_text(&change.path),
            old: &change.old,
            new: &change.new,
            kind: change.verdict.kind.name(),
            note: change.verdict.note.as_deref(),
            place: origin.map(|it| Place::new(&it.place, paths)).unwrap_or_default(),
            key: origin.and_then(|it| it.key.as_deref()),
            edit: advised.edit.as_deref(),
            advice: advised.advice.as_deref(),
            equal_as: change.verdict.likeness.name(),
            cause: change.cause,
            forces_replacement: change.forces_replacement,
            inside: change.verdict.inside.iter().map(inner).collect(),
            source: origin.and_then(|it| it.source.as_ref()).map(|it| Place::new(it, paths)),
            write: advised.write.as_deref(),
            ignore: advised.ignore.as_deref(),
        }
    }
}

pub(crate) fn drift_json(changes: &[Advised], paths: &Paths) -> String {
    pretty(&Report {
        version: VERSION,
        changes: changes.iter().map(|it| Entry::new(it, paths)).collect(),
    })
}
