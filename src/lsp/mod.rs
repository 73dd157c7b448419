//! The language server: the protocol's loop.

mod convert;
mod documents;
mod requests;
mod transport;

use crate::workspace::Workspace;
use anyhow::Result;
use documents::Documents;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{Exit, Notification as _, PublishDiagnostics};
use lsp_types::request::{Initialize, Request as _, Shutdown};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, InitializeResult, OneOf,
    PositionEncodingKind, ServerCapabilities, ServerInfo, TextDocumentSyncKind,
    TextDocumentSyncOptions,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Starting,
    Serving,
    /// Only a server that ends in this phase exits with code 0.
    ShutDown,
}

/// Returns the phase that the server was in when it was told to exit, or its input ended.
pub(crate) fn serve(workspace: Workspace) -> Result<Phase> {
    let incoming = transport::listen()?;
    let (mut phase, mut documents) = (Phase::Starting, Documents::new(workspace));
    loop {
        // While edits are queued, diagnostics would be stale before they were sent.
        let waiting = incoming.try_recv().ok();
        if phase == Phase::Serving && !matches!(waiting, Some(Ok(Message::Notification(_)))) {
            publish(&mut documents)?;
        }
        match waiting.or_else(|| incoming.recv().ok()) {
            None => return Ok(phase),
            Some(Err(code)) => transport::refuse(code)?,
            Some(Ok(Message::Request(request))) => {
                transport::send(respond(&mut phase, &documents, request))?
            }
            Some(Ok(Message::Notification(note))) if note.method == Exit::METHOD => {
                return Ok(phase);
            }
            Some(Ok(Message::Notification(note))) if phase == Phase::Serving => {
                _ = documents.notice(note)
            }
            Some(Ok(_)) => {}
        }
    }
}

fn respond(phase: &mut Phase, documents: &Documents, request: Request) -> Response {
    let Request { id, method, params } = request;
    let answer = match (*phase, method.as_str()) {
        (Phase::Starting, Initialize::METHOD) => {
            *phase = Phase::Serving;
            return Response::new_ok(id, introduction());
        }
        (Phase::Starting, _) => Err(ErrorCode::ServerNotInitialized),
        (Phase::Serving, Shutdown::METHOD) => {
            *phase = Phase::ShutDown;
            Ok(serde_json::Value::Null)
        }
        (Phase::ShutDown, _) | (_, Initialize::METHOD) => Err(ErrorCode::InvalidRequest),
        (Phase::Serving, method) => requests::answer(documents, method, params),
    };
    match answer {
        Ok(result) => Response::new_ok(id, result),
        Err(code) => Response::new_err(id, code as i32, method),
    }
}

fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, requests::FIX_ALL]);
    let trigger_characters = Some([":", "|", "."].map(str::to_owned).to_vec());
    let capabilities = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(
            CodeActionOptions { code_action_kinds, ..Default::default() }.into(),
        ),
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

fn publish(documents: &mut Documents) -> Result<()> {
    for params in documents.diagnostics() {
        transport::send(Notification::new(PublishDiagnostics::METHOD.to_owned(), params))?;
    }
    Ok(())
}
