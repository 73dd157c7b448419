//! Measures the language server's response times.

use crate::measure::Measured;
use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader, BufWriter};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

pub struct Server {
    child: Child,
    to: BufWriter<ChildStdin>,
    from: BufReader<ChildStdout>,
    uri: String,
    text: String,
}

impl Server {
    pub fn start(program: &str, file: &Path) -> Result<Self> {
        let mut child = Command::new(program)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut to = BufWriter::new(child.stdin.take().context("no pipe")?);
        let mut from = BufReader::new(child.stdout.take().context("no pipe")?);
        Message::from(Request::new(1.into(), "initialize".to_owned(), json!({}))).write(&mut to)?;
        Message::read(&mut from)?;
        let (uri, text) = (format!("file://{}", file.display()), std::fs::read_to_string(file)?);
        Ok(Self { child, to, from, uri, text })
    }

    /// Measures the time from sending a changed buffer to receiving its diagnostics.
    pub fn diagnostics(&mut self, rounds: usize) -> Result<Measured> {
        let seconds = (0..rounds).map(|round| self.change(&format!("# {round}\n")));
        Ok(Measured::median(seconds.collect::<Result<_>>()?, None))
    }

    /// Appends `added` to the buffer, and measures a completion request at its end.
    pub fn completion(&mut self, added: &str, rounds: usize) -> Result<Measured> {
        self.change(added)?;
        let position = json!({"line": self.text.lines().count() + added.matches('\n').count(), "character": 999});
        let params = json!({"textDocument": {"uri": self.uri}, "position": position});
        let mut seconds = Vec::new();
        for _ in 0..rounds {
            let request =
                Request::new(2.into(), "textDocument/completion".to_owned(), params.clone());
            let (elapsed, answer) = self.exchange(request.into())?;
            ensure!(answer.to_string().contains("\"label\""), "no choices after {added:?}");
            seconds.push(elapsed);
        }
        Ok(Measured::median(seconds, None))
    }

    pub fn stop(mut self) -> Result<()> {
        drop(self.to);
        self.child.wait()?;
        Ok(())
    }

    fn change(&mut self, added: &str) -> Result<f64> {
        let params = json!({"textDocument": {"uri": self.uri}, "contentChanges": [{"text": format!("{}{added}", self.text)}]});
        let (elapsed, answer) =
            self.exchange(Notification::new("textDocument/didChange".to_owned(), params).into())?;
        ensure!(answer["params"]["diagnostics"].is_array(), "no diagnostics");
        Ok(elapsed)
    }

    /// Sends a message, and returns the seconds until the reply, and the reply. The clock stops at
    /// the first byte, since the server writes a reply only once it is complete.
    fn exchange(&mut self, message: Message) -> Result<(f64, Json)> {
        let start = Instant::now();
        message.write(&mut self.to)?;
        self.from.fill_buf()?;
        let elapsed = start.elapsed().as_secs_f64();
        Ok((elapsed, serde_json::to_value(Message::read(&mut self.from)?)?))
    }
}
