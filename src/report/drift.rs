//! `drift` as text and as JSON.

use super::{Paths, pretty};
use crate::config::path_text;
use crate::drift::Kind;
use crate::engine::Advised;
use crate::text::{count, shorten};
use serde_json::{Value as Json, json};

pub(crate) fn drift_text(changes: &[Advised], paths: &Paths) -> String {
    let mut out = String::new();
    for resource in changes.chunk_by(|a, b| a.change.resource == b.change.resource) {
        out.extend(
            resource
                .first()
                .map(|it| format!("{}\n", it.change.resource.replace(char::is_control, " "))),
        );
        for Advised { change, place, key, advice, .. } in resource {
            let [old, new] = [&change.old, &change.new].map(|json| shorten(&json.to_string()));
            let values = format!(
                "{}: {old} -> {new}",
                path_text(&change.path).replace(char::is_control, " ")
            );
            let key = key
                .as_ref()
                .map(|key| format!(", config key `{}`", shorten(key)))
                .unwrap_or_default();
            let lines = [
                Some(values).filter(|_| !change.path.is_empty()),
                change.note.clone(),
                place.as_ref().map(|place| format!("at {}{key}", paths.place(place))),
                advice.as_ref().map(|advice| format!("to settle it, {advice}")),
            ];
            for (index, line) in lines.into_iter().flatten().enumerate() {
                out.push_str(&format!(
                    "  {:8}  {line}\n",
                    if index == 0 { change.kind.name() } else { "" }
                ));
            }
        }
        out.push('\n');
    }
    let real = changes.iter().filter(|it| it.change.kind == Kind::Real).count();
    out + &match changes.len() {
        0 => "No changes.\n".to_owned(),
        all => format!(
            "{}: {real} real, {} likely to come back for ever.\n",
            count(all, "change"),
            all - real
        ),
    }
}

pub(crate) fn drift_json(changes: &[Advised], paths: &Paths) -> String {
    let entry = |Advised { change, place, key, edit, advice }: &Advised| {
        json!({
            "resource": change.resource,
            "path": path_text(&change.path),
            "old": change.old,
            "new": change.new,
            "kind": change.kind.name(),
            "note": change.note,
            "file": place.as_ref().map(|place| paths.show(&place.source.path)),
            "line": place.as_ref().map(|place| place.position().0),
            "column": place.as_ref().map(|place| place.position().1),
            "key": key,
            "edit": edit,
            "advice": advice,
        })
    };
    pretty(&json!({"version": 1, "changes": changes.iter().map(entry).collect::<Json>()}))
}
