//! The language server: the protocol's loop.

mod convert;
mod documents;
mod requests;

use anyhow::Result;
use documents::Documents;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::json;

pub(crate) fn serve() -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "documentFormattingProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix", requests::FIX_ALL]},
        "hoverProvider": true,
        "definitionProvider": true,
        "completionProvider": {"triggerCharacters": [":", "|", "."]},
    });
    let info = json!({"name": "pyamlfix", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": info}))?;
    let mut documents = Documents::default();
    for message in &connection.receiver {
        if matches!(message, Message::Request(_)) {
            publish(&connection, &mut documents)?;
        }
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                let response = match requests::answer(&documents, &request.method, &request.params)
                {
                    Some(result) => Response::new_ok(request.id, result),
                    None => Response::new_err(
                        request.id,
                        ErrorCode::MethodNotFound as i32,
                        request.method,
                    ),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(note) if note.method == "exit" => break,
            Message::Notification(note) => documents.notice(&note.method, &note.params),
            Message::Response(_) => {}
        }
        // While edits are queued, diagnostics would be stale before they were sent.
        if connection.receiver.is_empty() {
            publish(&connection, &mut documents)?;
        }
    }
    drop(connection);
    Ok(threads.join()?)
}

fn publish(connection: &Connection, documents: &mut Documents) -> Result<()> {
    for params in documents.diagnostics() {
        let note = Notification::new("textDocument/publishDiagnostics".to_owned(), params);
        connection.sender.send(note.into())?;
    }
    Ok(())
}
