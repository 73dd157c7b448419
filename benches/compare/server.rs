//! Measures the language server's response times.

use crate::measure::Measured;
use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader, BufWriter};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

/// A request, and where in the buffer it is made.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// The method. `textDocument/` may be left out.
    method: &'a str,
    /// The cursor is after the first occurrence of this text.
    before_cursor: &'a str,
    /// True if that text is first typed on a new line, above the `outputs` section.
    is_typed: bool,
}

impl<'a> Query<'a> {
    pub const fn at(method: &'a str, before_cursor: &'a str) -> Self {
        Self { method, before_cursor, is_typed: false }
    }

    pub const fn typing(before_cursor: &'a str) -> Self {
        Self { method: "completion", before_cursor, is_typed: true }
    }
}

pub struct Server {
    child: Child,
    to: BufWriter<ChildStdin>,
    from: BufReader<ChildStdout>,
    uri: String,
    text: String,
    version: usize,
}

impl Server {
    pub fn start(program: &str, file: &Path) -> Result<Self> {
        let mut child = Command::new(program)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let to = BufWriter::new(child.stdin.take().context("no pipe")?);
        let from = BufReader::new(child.stdout.take().context("no pipe")?);
        let uri = url::Url::from_file_path(file).ok().context("not an absolute path")?.into();
        let text = std::fs::read_to_string(file)?;
        let mut server = Self { child, to, from, uri, text, version: 0 };
        let code_action = json!({"dataSupport": true, "resolveSupport": {"properties": ["edit"]}});
        let capabilities = json!({"textDocument": {"codeAction": code_action}});
        server.request("initialize", json!({"capabilities": capabilities}))?;
        let document =
            json!({"uri": server.uri, "languageId": "yaml", "version": 0, "text": server.text});
        server.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        Ok(server)
    }

    /// Measures the time from sending a changed buffer to receiving its diagnostics.
    pub fn diagnostics(&mut self, rounds: usize) -> Result<Measured> {
        let text = self.text.clone();
        let seconds = (0..rounds).map(|_| self.change(&text));
        Ok(Measured::median(seconds.collect::<Result<_>>()?, None))
    }

    pub fn measure(&mut self, query: Query, rounds: usize) -> Result<Measured> {
        let seconds = (0..rounds).map(|_| Ok(self.ask(query)?.0));
        Ok(Measured::median(seconds.collect::<Result<_>>()?, None))
    }

    /// Measures the choice of the first code action that has no edit yet, if there is one.
    pub fn resolve_code_action(&mut self, at: &str, rounds: usize) -> Result<Option<Measured>> {
        let mut seconds = Vec::new();
        for _ in 0..rounds {
            let (_, actions) = self.ask(Query::at("codeAction", at))?;
            let mut actions = actions.as_array().into_iter().flatten();
            let Some(action) = actions.find(|action| action["edit"].is_null()) else {
                return Ok(None);
            };
            seconds.push(self.request("codeAction/resolve", action.clone())?.0);
        }
        Ok(Some(Measured::median(seconds, None)))
    }

    pub fn stop(mut self) -> Result<()> {
        drop(self.to);
        self.child.wait()?;
        Ok(())
    }

    /// Makes a request after an edit and its diagnostics, so that no earlier answer can be reused.
    fn ask(&mut self, Query { method, before_cursor, is_typed }: Query) -> Result<(f64, Json)> {
        let typed = if is_typed { format!("{before_cursor}\n") } else { String::new() };
        let text = self.text.replacen("\noutputs:", &format!("\n{typed}outputs:"), 1);
        let start = text.find(before_cursor).context("no place for the cursor")?;
        let before = &text[..start + before_cursor.len()];
        let character = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        self.change(&text)?;
        let params = json!({
            "textDocument": {"uri": self.uri},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "includeDeclaration": true},
            "newName": "renamed",
            "query": "",
        });
        let prefix = if method.contains('/') { "" } else { "textDocument/" };
        let (elapsed, result) = self.request(&format!("{prefix}{method}"), params)?;
        let is_empty = result.is_null() || result.as_array().is_some_and(Vec::is_empty);
        let needs_findings = ["codeAction", "formatting"].contains(&method);
        if is_empty && !needs_findings {
            eprintln!("warning: `{method}` has no answer after {before_cursor:?}");
        }
        Ok((elapsed, result))
    }

    /// Replaces the buffer by `text` and a comment that no earlier version had.
    fn change(&mut self, text: &str) -> Result<f64> {
        self.version += 1;
        let params = json!({
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"text": format!("{text}# {}\n", self.version)}],
        });
        self.notify("textDocument/didChange", params)
    }

    /// Sends a notification, and returns the seconds until the buffer's diagnostics.
    fn notify(&mut self, method: &str, params: Json) -> Result<f64> {
        let (message, uri) = (Notification::new(method.to_owned(), params), self.uri.clone());
        Ok(self.exchange(message.into(), |reply| reply["params"]["uri"] == uri)?.0)
    }

    fn request(&mut self, method: &str, params: Json) -> Result<(f64, Json)> {
        let message = Request::new(1.into(), method.to_owned(), params);
        let (elapsed, mut reply) =
            self.exchange(message.into(), |reply| reply["method"].is_null())?;
        ensure!(reply["error"].is_null(), "`{method}` failed: {}", reply["error"]);
        Ok((elapsed, reply["result"].take()))
    }

    /// Sends a message, and returns the seconds until the reply, and the reply. The clock stops at
    /// the first byte, since the server writes a reply only once it is complete.
    fn exchange(
        &mut self,
        message: Message,
        is_reply: impl Fn(&Json) -> bool,
    ) -> Result<(f64, Json)> {
        let start = Instant::now();
        message.write(&mut self.to)?;
        loop {
            self.from.fill_buf()?;
            let elapsed = start.elapsed().as_secs_f64();
            let received = Message::read(&mut self.from)?.context("the server stopped")?;
            let received = serde_json::to_value(received)?;
            if is_reply(&received) {
                return Ok((elapsed, received));
            }
        }
    }
}
