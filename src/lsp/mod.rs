//! The language server: its message loop, lifecycle and capabilities.
//!
//! `documents` tracks open files and their diagnostics, and `route` dispatches requests. The
//! features themselves are in `crate::editor`; this module converts to and from the protocol.

mod cache;
mod client;
mod completion;
mod documents;
mod fixes;
mod navigation;
mod positions;
mod recover;
mod repositories;
mod request;
mod route;
mod stamp;
mod transport;

use crate::workspace::Workspace;
use anyhow::Result;
use cache::Cache;
use client::Client;
use documents::Documents;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeWatchedFiles, Exit, Initialized, Notification as _, PublishDiagnostics,
};
use lsp_types::request::{Initialize, RegisterCapability, Request as _, Shutdown};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, InitializeResult, OneOf,
    PositionEncodingKind, RenameOptions, ServerCapabilities, ServerInfo, TextDocumentSyncKind,
    TextDocumentSyncOptions,
};
use recover::catch_panic;
use route::RequestError;
use serde_json::json;

/// The server's lifecycle state, advanced by the `initialize` and `shutdown` requests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Starting,
    Serving,
    /// Only a server that ends in this phase exits with code 0.
    ShutDown,
}

/// Serves on stdin and stdout until `exit` or the end of the input, and returns the final phase.
pub(crate) fn serve(workspace: Workspace) -> Result<Phase> {
    let incoming = transport::listen()?;
    crate::parallel::start_threads();
    let (mut phase, mut documents) = (Phase::Starting, Documents::new(workspace));
    let mut postponed = None;
    // Each round of this loop serves one state of the files.
    loop {
        let cache = documents.new_cache();
        if let Some(request) = postponed.take() {
            publish_diagnostics(&mut documents, &cache)?;
            respond(&mut phase, &mut documents, &cache, request)?;
        }
        loop {
            // Skip diagnostics while more edits are queued, since they would be stale at once.
            let queued = incoming.try_recv().ok();
            if phase == Phase::Serving && !matches!(queued, Some(Ok(Message::Notification(_)))) {
                publish_diagnostics(&mut documents, &cache)?;
            }
            match queued.or_else(|| incoming.recv().ok()) {
                None => return Ok(phase),
                Some(Err(code)) => transport::send_error_without_id(code)?,
                Some(Ok(Message::Request(request))) => {
                    if phase == Phase::Serving && documents.has_outgrown(&cache) {
                        postponed = Some(request);
                        break;
                    }
                    respond(&mut phase, &mut documents, &cache, request)?
                }
                Some(Ok(Message::Notification(notification))) => match &*notification.method {
                    Exit::METHOD => return Ok(phase),
                    Initialized::METHOD if documents.client.supports_file_watching => {
                        transport::send(request_to_watch_files())?
                    }
                    _ if phase == Phase::Serving => {
                        let outcome = catch_panic(|| documents.handle_notification(notification));
                        if outcome != Some(None) {
                            break;
                        }
                    }
                    _ => {}
                },
                Some(Ok(Message::Response(_))) => {}
            }
        }
    }
}

/// Sends the response to one request, and advances `phase` on `initialize` and `shutdown`.
fn respond<'a>(
    phase: &mut Phase,
    documents: &mut Documents,
    cache: &'a Cache<'a>,
    request: Request,
) -> std::io::Result<()> {
    let Request { id, method, params } = request;
    let result = match (*phase, method.as_str()) {
        (Phase::Starting, Initialize::METHOD) => {
            *phase = Phase::Serving;
            let capabilities = params.get("capabilities").cloned().unwrap_or_default();
            documents.client =
                Client::new(serde_json::from_value(capabilities).unwrap_or_default());
            Ok(route::to_json(initialize_result(documents.client)))
        }
        (Phase::Starting, _) => Err(RequestError::Protocol(ErrorCode::ServerNotInitialized)),
        (Phase::Serving, Shutdown::METHOD) => {
            *phase = Phase::ShutDown;
            Ok(route::to_json(()))
        }
        (Phase::ShutDown, _) | (_, Initialize::METHOD) => {
            Err(RequestError::Protocol(ErrorCode::InvalidRequest))
        }
        (Phase::Serving, method) => {
            catch_panic(|| route::dispatch(documents, cache, method, params))
                .unwrap_or(Err(RequestError::Protocol(ErrorCode::InternalError)))
        }
    };
    match result {
        Ok(result) => transport::send_result(&id, &result),
        Err(RequestError::Protocol(code)) => {
            transport::send(Response::new_err(id, code as i32, method))
        }
        Err(RequestError::Message(why)) => {
            transport::send(Response::new_err(id, ErrorCode::RequestFailed as i32, why))
        }
    }
}

fn initialize_result(client: Client) -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, fixes::FIX_ALL]);
    let code_actions = if client.lacks_edits_in_actions {
        false.into()
    } else {
        CodeActionOptions { code_action_kinds, resolve_provider: Some(true), ..Default::default() }
            .into()
    };
    let rename = if client.supports_prepare_rename {
        OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })
    } else {
        OneOf::Left(true)
    };
    let trigger_characters = Some([":", "|", ".", "{"].map(str::to_owned).to_vec());
    let capabilities = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(code_actions),
        rename_provider: Some(rename),
        references_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        ..Default::default()
    };
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    InitializeResult {
        capabilities,
        server_info: Some(ServerInfo { name: "pyamlfix".to_owned(), version }),
    }
}

/// Asks the client to report changes on disk, since `pulumi config set` and `pyamlfix schema`
/// change files that may not be open.
fn request_to_watch_files() -> Request {
    // A file of a plugin or of a merged program can have any name.
    let patterns = [
        "**/{Pulumi*,Main,.pyamlfix}.{yaml,yml,json}",
        "**/*.{yaml,yml}",
        "**/.pyamlfix/schema.json",
    ];
    let watchers = patterns.map(|pattern| json!({"globPattern": pattern}));
    let registration = json!({"id": "files", "method": DidChangeWatchedFiles::METHOD, "registerOptions": {"watchers": watchers}});
    Request::new(
        "watch".to_owned().into(),
        RegisterCapability::METHOD.to_owned(),
        json!({"registrations": [registration]}),
    )
}

fn publish_diagnostics<'a>(documents: &mut Documents, cache: &'a Cache<'a>) -> Result<()> {
    for params in documents.refresh_diagnostics(cache) {
        transport::send(Notification::new(PublishDiagnostics::METHOD.to_owned(), params))?;
    }
    Ok(())
}
