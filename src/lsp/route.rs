//! Which code answers which request.

use super::documents::Documents;
use super::navigation;
use super::request::{Params, Request};
use lsp_server::ErrorCode;
use lsp_types::request::{
    CodeActionRequest, Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest,
    PrepareRenameRequest, References, Rename, Request as _, WorkspaceSymbolRequest,
};
use serde_json::{Value as Json, json};

/// Why a request has no result.
pub(super) enum Refusal {
    Protocol(ErrorCode),
    /// A sentence that the editor shows.
    Explained(String),
}

pub(super) fn answer(documents: &Documents, method: &str, params: Json) -> Result<Json, Refusal> {
    let handler: fn(&Request) -> Result<Json, String> = match method {
        Formatting::METHOD => |request| Ok(json!(request.formatting())),
        CodeActionRequest::METHOD => |request| Ok(json!(request.code_actions())),
        HoverRequest::METHOD => |request| Ok(json!(request.hover())),
        Completion::METHOD => |request| Ok(json!(request.completions())),
        GotoDefinition::METHOD => |request| Ok(json!(request.definitions())),
        References::METHOD => |request| Ok(json!(request.references())),
        DocumentSymbolRequest::METHOD => |request| Ok(json!(request.symbols())),
        PrepareRenameRequest::METHOD => |request| Ok(json!(request.prepare_rename())),
        Rename::METHOD => |request| Ok(json!(request.rename()?)),
        WorkspaceSymbolRequest::METHOD => {
            let query = params.get("query").and_then(Json::as_str).unwrap_or_default();
            return Ok(json!(navigation::symbols_of_open_projects(documents, query)));
        }
        _ => return Err(Refusal::Protocol(ErrorCode::MethodNotFound)),
    };
    let params: Params =
        serde_json::from_value(params).or(Err(Refusal::Protocol(ErrorCode::InvalidParams)))?;
    Request::new(documents, params)
        .map_or(Ok(Json::Null), |request| handler(&request).map_err(Refusal::Explained))
}
