//! Dispatches each request to its handler.

use super::cache::Cache;
use super::documents::Documents;
use super::request::{Params, Request};
use super::{fixes, navigation};
use lsp_server::ErrorCode;
use lsp_types::request::{
    CodeActionRequest, CodeActionResolveRequest, Completion, DocumentSymbolRequest, Formatting,
    GotoDefinition, HoverRequest, PrepareRenameRequest, References, Rename, Request as _,
    WorkspaceSymbolRequest,
};
use serde::Serialize;
use serde_json::Value as Json;
use serde_json::value::{RawValue, to_raw_value};

/// Why a request has no result.
pub(super) enum RequestError {
    Protocol(ErrorCode),
    /// A message for the editor to show to the user.
    Message(String),
}

/// Serialises a result directly to text. Building a JSON tree first is slow for a completion list
/// with thousands of resource types.
pub(super) fn to_json(result: impl Serialize) -> Box<RawValue> {
    to_raw_value(&result).unwrap_or_default()
}

/// Runs the handler for `method`. The result is `null` for a file that is not an open Pulumi file.
pub(super) fn dispatch<'a>(
    documents: &Documents,
    cache: &'a Cache<'a>,
    method: &str,
    params: Json,
) -> Result<Box<RawValue>, RequestError> {
    let handler: fn(&Request) -> Result<Box<RawValue>, String> = match method {
        Formatting::METHOD => |request| Ok(to_json(request.formatting())),
        CodeActionRequest::METHOD => |request| Ok(to_json(request.code_actions())),
        HoverRequest::METHOD => |request| Ok(to_json(request.hover())),
        Completion::METHOD => |request| Ok(to_json(request.completions())),
        GotoDefinition::METHOD => |request| Ok(to_json(request.definitions())),
        References::METHOD => |request| Ok(to_json(request.references())),
        DocumentSymbolRequest::METHOD => |request| Ok(to_json(request.symbols())),
        PrepareRenameRequest::METHOD => |request| Ok(to_json(request.prepare_rename())),
        Rename::METHOD => |request| Ok(to_json(request.rename()?)),
        CodeActionResolveRequest::METHOD => {
            let action = serde_json::from_value(params)
                .or(Err(RequestError::Protocol(ErrorCode::InvalidParams)))?;
            let resolved = fixes::resolve(documents, cache, action);
            return resolved
                .map(to_json)
                .map_err(|why| RequestError::Message(format!("Nothing was changed: {why}.")));
        }
        WorkspaceSymbolRequest::METHOD => {
            let query = params.get("query").and_then(Json::as_str).unwrap_or_default();
            return Ok(to_json(navigation::symbols_of_open_projects(documents, cache, query)));
        }
        _ => return Err(RequestError::Protocol(ErrorCode::MethodNotFound)),
    };
    let params: Params =
        serde_json::from_value(params).or(Err(RequestError::Protocol(ErrorCode::InvalidParams)))?;
    Request::new(documents, cache, params)
        .map_or(Ok(to_json(())), |request| handler(&request).map_err(RequestError::Message))
}
