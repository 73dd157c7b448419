//! The open Pulumi files, and the diagnostics of their projects.

use super::convert::{self, Positions};
use crate::engine::{self, Outcome};
use crate::text::{Location, Source};
use crate::workspace::{self, Anchor, Buffers};
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) struct Open {
    pub path: PathBuf,
    pub anchor: Anchor,
    version: Json,
}

#[derive(Default)]
pub(super) struct Documents {
    /// By the client's own spelling of the URI.
    pub open: BTreeMap<String, Open>,
    pub buffers: Buffers,
    stale: BTreeSet<Anchor>,
    /// The files of each project that show diagnostics now.
    marked: BTreeMap<Anchor, BTreeSet<String>>,
}

impl Documents {
    pub fn notice(&mut self, method: &str, params: &Json) {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        match method {
            "textDocument/didOpen" => _ = self.store(uri, &document["version"], &document["text"]),
            "textDocument/didChange" => {
                let last = params["contentChanges"].as_array().and_then(|changes| changes.last());
                _ = last.and_then(|change| self.store(uri, &document["version"], &change["text"]));
            }
            "textDocument/didClose" => {
                if let Some(closed) = self.open.remove(uri) {
                    self.buffers.remove(&closed.path);
                    self.marked.entry(closed.anchor.clone()).or_default().insert(uri.to_owned());
                    self.stale.insert(closed.anchor);
                }
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.stale.extend(self.open.values().map(|open| open.anchor.clone()));
            }
            _ => {}
        }
    }

    /// Other YAML files are never stored, so every request about them gets an empty answer.
    fn store(&mut self, uri: &str, version: &Json, text: &Json) -> Option<()> {
        let (path, anchor) =
            Anchor::of_buffer(&convert::path(uri)?, |path| self.buffers.contains_key(path))?;
        self.buffers.insert(path.clone(), Arc::new(Source::new(&path, text.as_str()?)));
        self.stale.insert(anchor.clone());
        let previous =
            self.open.insert(uri.to_owned(), Open { path, anchor, version: version.clone() });
        self.stale.extend(previous.map(|it| it.anchor));
        Some(())
    }

    pub fn uri(&self, path: &Path) -> String {
        self.open
            .iter()
            .find(|(_, open)| open.path == path)
            .map_or_else(|| convert::uri(path), |(uri, _)| uri.clone())
    }

    pub fn positions<'a>(&self, source: &'a Source) -> Positions<'a> {
        Positions { source, is_buffer: self.buffers.contains_key(&source.path) }
    }

    pub fn location(&self, place: &Location) -> Json {
        json!({"uri": self.uri(&place.source.path), "range": self.positions(&place.source).range(place.span)})
    }

    /// The notifications that bring every changed project's diagnostics up to date.
    pub fn diagnostics(&mut self) -> Vec<Json> {
        let mut notifications = Vec::new();
        for anchor in std::mem::take(&mut self.stale) {
            let open = self
                .open
                .iter()
                .filter(|(_, open)| open.anchor == anchor)
                .map(|(uri, _)| uri.clone());
            let mut by_file: BTreeMap<String, Vec<Json>> =
                open.map(|uri| (uri, Vec::new())).collect();
            if !by_file.is_empty() {
                let files = workspace::load(&anchor, &self.buffers).whole();
                for finding in
                    files.map_or_else(Outcome::from, |files| engine::check(&files, None)).findings
                {
                    let diagnostic = convert::diagnostic(&finding, &|place| self.location(place));
                    by_file
                        .entry(self.uri(&finding.place.source.path))
                        .or_default()
                        .push(diagnostic);
                }
            }
            let marked =
                by_file.iter().filter(|(_, found)| !found.is_empty()).map(|(uri, _)| uri.clone());
            for uri in self.marked.insert(anchor, marked.collect()).unwrap_or_default() {
                by_file.entry(uri).or_default();
            }
            for (uri, diagnostics) in by_file {
                let mut params = json!({"uri": uri});
                params["diagnostics"] = diagnostics.into();
                if let Some(open) = self.open.get(&uri).filter(|open| open.version.is_number()) {
                    params["version"] = open.version.clone();
                }
                notifications.push(params);
            }
        }
        notifications
    }
}
