//! The open Pulumi files, and the diagnostics of their projects.

use super::cache::{Cache, Loaded};
use super::client::Client;
use super::positions::{Positions, WideCharacters};
use super::recover::catch_panic;
use super::repositories::Repositories;
use crate::diagnostic::Finding;
use crate::text::{Location, Source};
use crate::workspace::{LoadedProject, ProjectPath, Workspace};
use lsp_server::Notification;
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Notification as _,
};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DidCloseTextDocumentParams,
    NumberOrString, PublishDiagnosticsParams, Range, TextDocumentContentChangeEvent,
};
use serde::Deserialize;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use url::Url;

/// How long results are kept if the client does not report changes on disk, and if it does.
const MAX_AGE: Duration = Duration::from_secs(2);
const MAX_AGE_WHEN_WATCHED: Duration = Duration::from_secs(30);

/// The fields of `didOpen` and `didChange` that we use. Some clients omit the others.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenOrChangeParams {
    text_document: TextDocument,
    #[serde(default)]
    content_changes: Vec<TextDocumentContentChangeEvent>,
}

#[derive(Deserialize)]
struct TextDocument {
    uri: Url,
    version: Option<i32>,
    text: Option<String>,
}

pub(super) struct OpenFile {
    pub path: PathBuf,
    /// Identifies the project that the file belongs to.
    pub anchor: ProjectPath,
    version: Option<i32>,
}

#[derive(Default)]
pub(super) struct Documents {
    /// Keyed by the URI as the client spelled it, since the client expects that spelling back.
    pub open: BTreeMap<Url, OpenFile>,
    pub workspace: Workspace,
    pub client: Client,
    pub repositories: RefCell<Repositories>,
    /// By the address of the source, which each entry keeps alive.
    wide_characters: RefCell<BTreeMap<*const Source, (Arc<Source>, WideCharacters)>>,
    /// The projects that no other project's buffer affects, as of their last diagnostics.
    self_contained: BTreeSet<ProjectPath>,
    /// The projects whose diagnostics must be recomputed.
    stale: BTreeSet<ProjectPath>,
    /// The diagnostics that each project shows now. Several projects may report on one file.
    published: BTreeMap<ProjectPath, BTreeMap<Url, Vec<Diagnostic>>>,
}

impl Documents {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, ..Self::default() }
    }

    /// Updates the state for a notification. Returns `None` if it changes nothing, as when it is
    /// malformed or is about a file that is not a Pulumi file.
    pub fn handle_notification(
        &mut self,
        Notification { method, params }: Notification,
    ) -> Option<()> {
        match method.as_str() {
            DidOpenTextDocument::METHOD | DidChangeTextDocument::METHOD => {
                self.store_buffer(serde_json::from_value(params).ok()?)?
            }
            DidCloseTextDocument::METHOD => {
                let params: DidCloseTextDocumentParams = serde_json::from_value(params).ok()?;
                self.close(params.text_document.uri)?;
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {
                self.check_repositories();
                self.mark_all_stale();
            }
            _ => return None,
        }
        Some(())
    }

    /// Starts an empty cache for the open projects.
    pub fn new_cache<'a>(&mut self) -> Cache<'a> {
        self.wide_characters.get_mut().clear();
        Cache::new(self.open.values().map(|open| open.anchor.clone()))
    }

    /// True if the disk may have changed since `cache` was filled, with no notification.
    pub fn has_outgrown(&mut self, cache: &Cache<'_>) -> bool {
        let age = if self.client.supports_file_watching { MAX_AGE_WHEN_WATCHED } else { MAX_AGE };
        // Checking a large repository costs more than analysing a project, so do it less often.
        if !self.repositories.get_mut().is_checked_within(5 * age) {
            self.check_repositories();
            return true;
        }
        let has_changed = cache.has_changed_on_disk();
        if has_changed {
            self.mark_all_stale();
        }
        has_changed || cache.is_older_than(age)
    }

    pub fn check_repositories(&self) {
        self.repositories.borrow_mut().check_disk(&self.workspace.buffers);
    }

    /// Loads a project, including unsaved changes.
    pub fn load(&self, anchor: &ProjectPath) -> LoadedProject {
        self.repositories.borrow_mut().load(&self.workspace, anchor)
    }

    pub fn cached<'a>(&self, cache: &'a Cache<'a>, anchor: &ProjectPath) -> Option<&'a Loaded<'a>> {
        cache.get(anchor, || self.load(anchor))
    }

    fn mark_all_stale(&mut self) {
        self.stale.extend(self.open.values().map(|open| open.anchor.clone()));
    }

    /// Schedules new diagnostics for a project, and for the open projects that may read its files.
    fn mark_stale(&mut self, anchor: ProjectPath) {
        let open = self.open.values().map(|open| &open.anchor);
        let affected =
            open.filter(|other| anchor.is_settings_file() || !self.self_contained.contains(other));
        self.stale.extend(affected.cloned());
        self.stale.insert(anchor);
    }

    /// Stores the text of an opened or changed Pulumi file. Other YAML files are not stored, so
    /// every request about them gets an empty response.
    fn store_buffer(
        &mut self,
        OpenOrChangeParams { text_document, mut content_changes }: OpenOrChangeParams,
    ) -> Option<()> {
        let TextDocument { uri, version, text } = text_document;
        let text = content_changes.pop().map(|change| change.text).or(text)?;
        if uri.scheme() != "file" {
            return None;
        }
        let path = uri.to_file_path().ok()?;
        let (path, anchor) =
            ProjectPath::for_buffer(&path, |path| self.workspace.buffers.contains_key(path))?;
        let (buffer, was_open) = (Source::new(&path, text), self.open.contains_key(&uri));
        if !was_open {
            self.check_repositories();
        }
        self.repositories.get_mut().note_buffer(&path, Some(&buffer), was_open);
        self.workspace.buffers.insert(path.clone(), Arc::new(buffer));
        self.mark_stale(anchor.clone());
        let previous = self.open.insert(uri, OpenFile { path, anchor, version });
        self.stale.extend(previous.map(|file| file.anchor));
        Some(())
    }

    fn close(&mut self, uri: Url) -> Option<()> {
        let closed = self.open.remove(&uri)?;
        self.workspace.buffers.remove(&closed.path);
        self.repositories.get_mut().note_buffer(&closed.path, None, true);
        self.published.entry(closed.anchor.clone()).or_default().entry(uri).or_default();
        self.mark_stale(closed.anchor);
        Some(())
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        let open = self.open.iter().find(|(_, open)| open.path == path);
        open.map(|(uri, _)| uri.clone()).or_else(|| {
            // Parsing removes the `..` segments.
            Url::parse(Url::from_file_path(path).ok()?.as_str()).ok()
        })
    }

    pub fn positions<'a>(&self, source: &'a Arc<Source>) -> Positions<'a> {
        let mut known = self.wide_characters.borrow_mut();
        let (_, wide) = known
            .entry(Arc::as_ptr(source))
            .or_insert_with(|| (source.clone(), WideCharacters::of(&source.text)));
        let is_buffer = self.workspace.buffers.contains_key(&source.path);
        Positions { source, is_buffer, wide: wide.clone() }
    }

    /// Converts a location to a range, using the open buffer if there is one. The location's own
    /// source may have secrets masked, which keeps byte offsets but can change UTF-16 columns.
    pub fn range(&self, place: &Location) -> Range {
        self.positions(self.workspace.buffers.get(&place.source.path).unwrap_or(&place.source))
            .range(place.span)
    }

    pub fn location(&self, place: &Location) -> Option<lsp_types::Location> {
        Some(lsp_types::Location::new(self.uri(&place.source.path)?, self.range(place)))
    }

    pub fn to_diagnostic(&self, finding: &Finding) -> Diagnostic {
        let related = finding.related.iter().filter_map(|(place, label)| {
            Some(DiagnosticRelatedInformation {
                location: self.location(place)?,
                message: label.clone(),
            })
        });
        Diagnostic {
            range: self.range(&finding.place),
            severity: Some(if finding.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(finding.rule.to_owned())),
            source: Some("pyamlfix".to_owned()),
            message: finding.to_plain_text(),
            related_information: (!self.client.lacks_related_information)
                .then(|| related.collect()),
            ..Diagnostic::default()
        }
    }

    /// Recomputes the diagnostics of every stale project, and returns the notifications to send.
    pub fn refresh_diagnostics<'a>(
        &mut self,
        cache: &'a Cache<'a>,
    ) -> Vec<PublishDiagnosticsParams> {
        let mut changed = BTreeSet::new();
        for anchor in std::mem::take(&mut self.stale) {
            let mut by_file = self.diagnostics_by_file(cache, &anchor);
            changed.extend(by_file.keys().cloned());
            by_file.retain(|_, found| !found.is_empty());
            let is_self_contained =
                catch_panic(|| Some(self.cached(cache, &anchor)?.checked()?.is_self_contained()));
            if is_self_contained == Some(Some(true)) {
                self.self_contained.insert(anchor.clone());
            } else {
                self.self_contained.remove(&anchor);
            }
            changed.extend(self.published.insert(anchor, by_file).unwrap_or_default().into_keys());
        }
        let notification = |uri: Url| {
            let version = self.open.get(&uri).and_then(|open| open.version);
            PublishDiagnosticsParams { diagnostics: self.diagnostics_of_file(&uri), uri, version }
        };
        changed.into_iter().map(notification).collect()
    }

    /// Returns what all projects report on a file. What several report alike is listed once.
    fn diagnostics_of_file(&self, uri: &Url) -> Vec<Diagnostic> {
        let all = self.published.values().filter_map(|by_file| by_file.get(uri)).flatten();
        let mut seen = BTreeSet::new();
        all.filter(|it| seen.insert((it.range.start, it.range.end, &it.message))).cloned().collect()
    }

    fn findings<'a>(&self, cache: &'a Cache<'a>, anchor: &ProjectPath) -> Vec<Finding> {
        if anchor.is_settings_file() {
            return Vec::from_iter(self.workspace.settings_error(anchor.folder()));
        }
        let Some(loaded) = self.cached(cache, anchor).filter(|loaded| !loaded.is_skipped) else {
            return Vec::new();
        };
        loaded.checked().map_or_else(|| loaded.failures.clone(), |project| project.findings())
    }

    /// Returns a project's diagnostics, grouped by file. A project with no open file has none.
    fn diagnostics_by_file<'a>(
        &self,
        cache: &'a Cache<'a>,
        anchor: &ProjectPath,
    ) -> BTreeMap<Url, Vec<Diagnostic>> {
        let open = self.open.iter().filter(|(_, open)| open.anchor == *anchor);
        let mut by_file: BTreeMap<_, Vec<_>> =
            open.map(|(uri, _)| (uri.clone(), Vec::new())).collect();
        if by_file.is_empty() {
            return by_file;
        }
        catch_panic(|| {
            for finding in self.findings(cache, anchor) {
                if let Some(uri) = self.uri(&finding.place.source.path) {
                    by_file.entry(uri).or_default().push(self.to_diagnostic(&finding));
                }
            }
        });
        by_file
    }
}
