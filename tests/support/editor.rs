//! A client of the language server, over its real protocol.

use super::{BINARY, Dir};
use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value as Json, json};
use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

const REQUEST_FAILED: i32 = -32803;

pub struct Editor<'a> {
    dir: &'a Dir,
    pub server: Child,
    replies: BufReader<ChildStdout>,
    pub diagnostics: HashMap<String, Json>,
    /// The methods that the server has asked to be told of.
    pub registered: Vec<Json>,
}

impl<'a> Editor<'a> {
    pub fn start(dir: &'a Dir) -> Self {
        Self::with_capabilities(dir, json!({}))
    }

    pub fn with_capabilities(dir: &'a Dir, capabilities: Json) -> Self {
        let mut server = dir
            .command(BINARY)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Self { dir, server, replies, diagnostics: HashMap::new(), registered: Vec::new() };
        assert_eq!(
            editor.request("initialize", json!({"capabilities": capabilities}))["capabilities"]["positionEncoding"],
            "utf-16"
        );
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.dir.path(name).display()).replace(' ', "%20")
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.to_owned(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    /// An error comes as its code, or as its message where that is for the user.
    pub fn request(&mut self, method: &str, params: Json) -> Json {
        Message::from(Request::new(1.into(), method.to_owned(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        loop {
            match Message::read(&mut self.replies).unwrap().unwrap() {
                Message::Response(response) => {
                    return response.response_result.unwrap_or_else(|error| {
                        if error.code == REQUEST_FAILED {
                            json!(error.message)
                        } else {
                            json!(error.code)
                        }
                    });
                }
                Message::Notification(it) => {
                    _ = self.diagnostics.insert(
                        it.params["uri"].as_str().unwrap().to_owned(),
                        it.params["diagnostics"].clone(),
                    )
                }
                Message::Request(request) => {
                    assert_eq!(request.method, "client/registerCapability");
                    self.registered.push(request.params["registrations"][0]["method"].clone());
                    let done = Message::from(Response::new_ok(request.id, Json::Null));
                    done.write(self.server.stdin.as_mut().unwrap()).unwrap();
                }
            }
        }
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(name), "version": 1, "text": text}}),
        );
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.notify("textDocument/didChange", json!({"textDocument": {"uri": self.uri(name), "version": 2}, "contentChanges": [{"text": text}]}));
    }

    pub fn ask(
        &mut self,
        method: &str,
        name: &str,
        (line, character): (u32, u32),
        only: Json,
    ) -> Json {
        let position = json!({"line": line, "character": character});
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position, "range": {"start": position, "end": position}, "context": {"only": only}});
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Opens a file with this text, and asks at its `‸`.
    pub fn ask_at_mark(&mut self, method: &str, name: &str, marked: &str, more: Json) -> Json {
        let before = marked.split_once('‸').unwrap().0;
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": column});
        self.open(name, &marked.replace('‸', ""));
        let mut params = json!({"textDocument": {"uri": self.uri(name)}, "position": position, "range": {"start": position, "end": position}});
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Asks at the start of the first `word` in a saved file.
    pub fn ask_at(&mut self, method: &str, name: &str, word: &str, more: Json) -> Json {
        let marked = self.dir.read(name).replacen(word, &format!("‸{word}"), 1);
        self.ask_at_mark(method, name, &marked, more)
    }

    /// Applies a workspace edit to the saved files, and closes them.
    pub fn save(&mut self, edit: &Json) {
        for (uri, edits) in edit["changes"].as_object().unwrap_or_else(|| panic!("{edit}")) {
            let name = uri.strip_prefix(&self.uri("")).unwrap();
            self.dir.write(name, apply(&self.dir.read(name), edits));
            self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
        }
    }

    pub fn codes(&mut self, name: &str) -> Vec<Json> {
        assert_eq!(self.request("no/such", Json::Null), -32601);
        self.diagnostics
            .get(&self.uri(name))
            .and_then(Json::as_array)
            .into_iter()
            .flatten()
            .map(|it| it["code"].clone())
            .collect()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.request("shutdown", Json::Null);
            self.notify("exit", Json::Null);
            assert!(self.server.wait().unwrap().success());
        }
    }
}

/// Applies edits as a client does, counting UTF-16 units.
pub fn apply(text: &str, edits: &Json) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |at: &Json| {
        let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
        lines.map(|line| line.encode_utf16().count()).sum::<usize>()
            + at["character"].as_u64().unwrap() as usize
    };
    for edit in edits.as_array().unwrap().iter().rev() {
        units.splice(
            offset(&edit["range"]["start"])..offset(&edit["range"]["end"]),
            edit["newText"].as_str().unwrap().encode_utf16(),
        );
    }
    String::from_utf16(&units).unwrap()
}
