//! Handles hover, definition, references, symbol and rename requests.

use super::cache::Cache;
use super::documents::Documents;
use super::request::Request;
use crate::editor::{self, OutlineItem, OutlineKind};
use crate::report::{self, Markup};
use lsp_types::{
    Hover, HoverContents, Location, MarkupContent, MarkupKind, PrepareRenameResponse, SymbolKind,
    WorkspaceEdit,
};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;

impl Request<'_, '_> {
    pub fn hover(&self) -> Option<Hover> {
        let (span, hovered) =
            editor::hover(self.analysed_at_cursor()?, &self.open.path, self.cursor())?;
        let markup = self.documents.client.markup;
        let kind = match markup {
            Markup::Markdown => MarkupKind::Markdown,
            Markup::Plain => MarkupKind::PlainText,
        };
        let contents = HoverContents::Markup(MarkupContent {
            kind,
            value: report::hover_text(&hovered, markup),
        });
        Some(Hover { contents, range: Some(self.buffer.range(span)) })
    }

    pub fn definitions(&self) -> Option<Vec<Location>> {
        let places =
            editor::definitions(self.analysed_at_cursor()?, &self.open.path, self.cursor());
        Some(places.iter().flatten().filter_map(|place| self.documents.location(place)).collect())
    }

    pub fn references(&self) -> Option<Vec<Location>> {
        let mut found =
            editor::references(self.analysed_at_cursor()?, &self.open.path, self.cursor())?;
        if self.params.context.include_declaration == Some(false) {
            found.retain(|occurrence| !occurrence.is_definition);
        }
        Some(
            found
                .iter()
                .filter_map(|occurrence| self.documents.location(&occurrence.place))
                .collect(),
        )
    }

    pub fn symbols(&self) -> Option<Vec<Json>> {
        let outline = editor::outline(self.project()?);
        let in_this_file = outline.iter().filter(|item| item.place.source.path == self.open.path);
        let symbol = if self.documents.client.supports_nested_symbols {
            document_symbol
        } else {
            flat_symbol
        };
        Some(in_this_file.map(|item| symbol(item, self.documents)).collect())
    }

    pub fn prepare_rename(&self) -> Option<PrepareRenameResponse> {
        let (place, placeholder) =
            editor::name_at(self.analysed_at_cursor()?, &self.open.path, self.cursor())?;
        Some(PrepareRenameResponse::RangeWithPlaceholder {
            range: self.documents.range(&place),
            placeholder,
        })
    }

    pub fn rename(&self) -> Result<WorkspaceEdit, String> {
        let files = self
            .load_for_edit()
            .into_complete_files()
            .or(Err("Nothing is renamed while a file of the project does not parse."))?;
        let files = self.part_at_cursor(files);
        let edited = editor::rename(&files, &self.open.path, self.cursor(), &self.params.new_name)
            .map_err(|why| format!("Nothing was renamed: {why}."))?;
        Ok(self.workspace_edit(&files, &edited))
    }
}

/// Returns the symbols whose names contain `query`, from every project that has an open file.
pub(super) fn symbols_of_open_projects<'a>(
    documents: &Documents,
    cache: &'a Cache<'a>,
    query: &str,
) -> Vec<Json> {
    let anchors: BTreeSet<_> = documents.open.values().map(|open| &open.anchor).collect();
    let projects =
        anchors.into_iter().filter_map(|anchor| documents.cached(cache, anchor)?.project.as_ref());
    let all = projects.flat_map(editor::outline);
    let query = query.to_lowercase();
    all.filter(|item| item.name.to_lowercase().contains(&query))
        .map(|item| flat_symbol(&item, documents))
        .collect()
}

/// Uses only kinds from the first version of the protocol, which every client supports.
fn symbol_kind(item: &OutlineItem) -> SymbolKind {
    match item.kind {
        OutlineKind::Key => SymbolKind::CONSTANT,
        OutlineKind::Variable => SymbolKind::VARIABLE,
        OutlineKind::Resource => SymbolKind::CLASS,
        OutlineKind::Output => SymbolKind::PROPERTY,
    }
}

fn document_symbol(item: &OutlineItem, documents: &Documents) -> Json {
    let (range, detail) =
        (documents.range(&item.place), item.detail.as_deref().unwrap_or_default());
    json!({"name": item.name, "kind": symbol_kind(item), "detail": detail, "range": range, "selectionRange": range})
}

/// Builds a `SymbolInformation`, for workspace symbols and for clients without nested symbols.
fn flat_symbol(item: &OutlineItem, documents: &Documents) -> Json {
    json!({"name": item.name, "kind": symbol_kind(item), "location": documents.location(&item.place)})
}
