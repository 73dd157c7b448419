//! The open Pulumi files, and the diagnostics of their projects.

use super::client::Client;
use super::positions::Positions;
use super::recover::catch_panic;
use crate::diagnostic::Finding;
use crate::engine;
use crate::text::{Location, Source};
use crate::workspace::{LoadedProject, ProjectPath, RepositoryIndexes, Workspace};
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
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;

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
    /// Repository indexes, cached between keystrokes for diagnostics only. A request that edits
    /// files always builds fresh ones.
    indexes: Arc<RepositoryIndexes>,
    /// The projects whose diagnostics must be recomputed.
    stale: BTreeSet<ProjectPath>,
    /// For each project, the files that show diagnostics now and may need them cleared.
    published: BTreeMap<ProjectPath, BTreeSet<Url>>,
}

impl Documents {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, ..Self::default() }
    }

    /// Updates the state for a notification. Returns `None` if it is malformed or is about a file
    /// that is not a Pulumi file.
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
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => self.mark_all_stale(),
            _ => {}
        }
        Some(())
    }

    fn mark_all_stale(&mut self) {
        self.indexes = Arc::default();
        self.stale.extend(self.open.values().map(|open| open.anchor.clone()));
    }

    /// Schedules new diagnostics for a project, or for all projects if `anchor` is a settings file.
    fn mark_stale(&mut self, anchor: ProjectPath) {
        if anchor.is_settings_file() {
            self.mark_all_stale();
        }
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
        self.workspace.buffers.insert(path.clone(), Arc::new(Source::new(&path, text)));
        self.mark_stale(anchor.clone());
        let previous = self.open.insert(uri, OpenFile { path, anchor, version });
        match previous {
            Some(file) => _ = self.stale.insert(file.anchor),
            None => self.indexes = Arc::default(),
        }
        Some(())
    }

    fn close(&mut self, uri: Url) -> Option<()> {
        let closed = self.open.remove(&uri)?;
        self.workspace.buffers.remove(&closed.path);
        self.published.entry(closed.anchor.clone()).or_default().insert(uri);
        self.mark_stale(closed.anchor);
        Some(())
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        let open = self.open.iter().find(|(_, open)| open.path == path);
        open.map(|(uri, _)| uri.clone()).or_else(|| Url::from_file_path(path).ok())
    }

    pub fn positions<'a>(&self, source: &'a Source) -> Positions<'a> {
        Positions { source, is_buffer: self.workspace.buffers.contains_key(&source.path) }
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
    pub fn refresh_diagnostics(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut notifications = Vec::new();
        for anchor in std::mem::take(&mut self.stale) {
            let mut by_file = self.diagnostics_by_file(&anchor);
            let published =
                by_file.iter().filter(|(_, found)| !found.is_empty()).map(|(uri, _)| uri.clone());
            for uri in self.published.insert(anchor, published.collect()).unwrap_or_default() {
                by_file.entry(uri).or_default();
            }
            for (uri, diagnostics) in by_file {
                let version = self.open.get(&uri).and_then(|open| open.version);
                notifications.push(PublishDiagnosticsParams { uri, diagnostics, version });
            }
        }
        notifications
    }

    fn findings(&self, anchor: &ProjectPath) -> Vec<Finding> {
        if anchor.is_settings_file() {
            return Vec::from_iter(self.workspace.settings_error(anchor.folder()));
        }
        match self
            .workspace
            .batch_with_indexes(self.indexes.clone())
            .load(anchor)
            .unless_skipped()
            .map(LoadedProject::into_complete_files)
        {
            None => Vec::new(),
            Some(Ok(files)) => engine::check(&files, None).findings,
            Some(Err(failures)) => failures,
        }
    }

    /// Returns a project's diagnostics, grouped by file. A project with no open file has none.
    fn diagnostics_by_file(&self, anchor: &ProjectPath) -> BTreeMap<Url, Vec<Diagnostic>> {
        let open = self.open.iter().filter(|(_, open)| open.anchor == *anchor);
        let mut by_file: BTreeMap<_, Vec<_>> =
            open.map(|(uri, _)| (uri.clone(), Vec::new())).collect();
        if by_file.is_empty() {
            return by_file;
        }
        catch_panic(|| {
            for finding in self.findings(anchor) {
                if let Some(uri) = self.uri(&finding.place.source.path) {
                    by_file.entry(uri).or_default().push(self.to_diagnostic(&finding));
                }
            }
        });
        by_file
    }
}
