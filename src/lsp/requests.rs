//! Answers to the editor's requests.

use super::convert::{self, Positions};
use super::documents::{Documents, Open};
use crate::config::Files;
use crate::diagnostic::Safety;
use crate::engine;
use crate::report;
use crate::text::{Span, shorten};
use crate::workspace::{self, Loaded};
use serde_json::{Map, Value as Json, json};

pub(super) const FIX_ALL: &str = "source.fixAll.pyamlfix";

/// `None` for a method that we do not serve.
pub(super) fn answer(documents: &Documents, method: &str, params: &Json) -> Option<Json> {
    let handler: fn(&Request) -> Option<Json> = match method {
        "textDocument/formatting" => |request| request.safe_edits(&request.load().whole().ok()?),
        "textDocument/codeAction" => |request| request.code_actions(),
        "textDocument/hover" => |request| request.hover(),
        "textDocument/definition" => |request| request.definitions(),
        "textDocument/completion" => |request| request.completions(),
        _ => return None,
    };
    let request = params["textDocument"]["uri"].as_str().and_then(|uri| {
        let open = documents.open.get(uri)?;
        Some(Request {
            documents,
            uri,
            open,
            buffer: documents.positions(documents.buffers.get(&open.path)?),
            params,
        })
    });
    Some(request.as_ref().and_then(handler).unwrap_or_default())
}

struct Request<'a> {
    documents: &'a Documents,
    uri: &'a str,
    open: &'a Open,
    buffer: Positions<'a>,
    params: &'a Json,
}

impl Request<'_> {
    fn load(&self) -> Loaded {
        workspace::load(&self.open.anchor, &self.documents.buffers)
    }

    fn cursor(&self) -> usize {
        self.buffer.offset(&self.params["position"])
    }

    fn safe_edits(&self, files: &Files) -> Option<Json> {
        Some(self.buffer.edits(&*engine::fix_one(files, &self.open.path, Safety::Safe)?))
    }

    fn code_actions(&self) -> Option<Json> {
        let files = self.load().whole().ok()?;
        let asked = |kind: &str| {
            let covers = |it: &str| {
                kind.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            self.params["context"]["only"]
                .as_array()
                .is_none_or(|only| only.iter().filter_map(Json::as_str).any(covers))
        };
        let [start, end] =
            ["start", "end"].map(|side| self.buffer.offset(&self.params["range"][side]));
        let fixes = asked("quickfix")
            .then(|| engine::quick_fixes(&files, &self.open.path, Span::new(start, end)));
        let mut actions = Vec::new();
        for engine::QuickFix { finding, edited } in fixes.into_iter().flatten() {
            let changes = edited.iter().filter_map(|new| {
                let old = self.documents.positions(&files.find(&new.path)?.source);
                Some((self.documents.uri(&new.path), old.edits(new)))
            });
            let safe = finding.fix == Some(Safety::Safe);
            let subject = finding
                .key
                .as_deref()
                .map_or("this value".to_owned(), |key| format!("`{}`", shorten(key)));
            actions.push(json!({
                "title": format!("Fix {subject} ({}{})", finding.rule, if safe { "" } else { ", unsafe: treats it as written" }),
                "kind": "quickfix",
                "isPreferred": safe,
                "diagnostics": [convert::diagnostic(&finding, &|place| self.documents.location(place))],
                "edit": {"changes": changes.collect::<Map<_, _>>()},
            }));
        }
        let edits = asked(FIX_ALL)
            .then(|| self.safe_edits(&files))
            .flatten()
            .filter(|edits| *edits != json!([]));
        actions.extend(edits.map(|edits| json!({"title": "Apply pyamlfix's safe fixes", "kind": FIX_ALL, "edit": {"changes": {self.uri: edits}}})));
        Some(actions.into())
    }

    fn hover(&self) -> Option<Json> {
        let (span, explained) =
            engine::explain_at(&self.load().files?, &self.open.path, self.cursor())?;
        Some(
            json!({"contents": {"kind": "markdown", "value": report::explain_markdown(&explained)}, "range": self.buffer.range(span)}),
        )
    }

    fn definitions(&self) -> Option<Json> {
        let places = engine::definitions(&self.load().files?, &self.open.path, self.cursor())
            .unwrap_or_default();
        Some(places.iter().map(|place| self.documents.location(place)).collect())
    }

    fn completions(&self) -> Option<Json> {
        // A half-typed buffer may not parse; the keys of the saved file do as well.
        let saved = || {
            let mut buffers = self.documents.buffers.clone();
            buffers.remove(&self.open.path);
            workspace::load(&self.open.anchor, &buffers).files
        };
        let found = engine::completions(
            &self.load().files.or_else(saved)?,
            self.buffer.source,
            self.cursor(),
        )?;
        let (range, kind) = (self.buffer.range(found.replace), if found.is_type { 25 } else { 6 });
        Some(found.choices.iter().map(|it| json!({"label": it, "kind": kind, "textEdit": {"range": range, "newText": it}})).collect())
    }
}
