//! Reads and writes JSON-RPC messages on stdin and stdout.
//!
//! `lsp-server`'s reader is not used, because it gives up at the first malformed message and quotes
//! that message in its error.

use crate::workspace::MAX_FILE_BYTES;
use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::json;
use serde_json::value::RawValue;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, channel};

/// A parsed message, or the error code to send back for a malformed one.
pub(super) type Incoming = Result<Message, ErrorCode>;

/// Starts a thread that reads messages, so that the server can see whether more are queued.
pub(super) fn listen() -> io::Result<Receiver<Incoming>> {
    let (sender, receiver) = channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_body(&mut input)
            && sender.send(parse(&body)).is_ok()
        {}
    })?;
    Ok(receiver)
}

/// Reads the body of the next message, or returns `None` at the end of the input. The body is empty
/// if the length is missing or too large.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = 0;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_FILE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        // If the previous length was too short, the rest of that body precedes this header.
        match String::from_utf8_lossy(&line).to_ascii_lowercase().trim() {
            "" => break,
            line => {
                length = line
                    .rsplit_once("content-length:")
                    .and_then(|(_, text)| text.trim().parse().ok())
                    .unwrap_or(length)
            }
        }
    }
    let mut body = Vec::new();
    if length <= 2 * MAX_FILE_BYTES {
        _ = input.take(length).read_to_end(&mut body)?
    } else {
        _ = io::copy(&mut input.take(length), &mut io::sink())?
    }
    Ok(Some(body))
}

fn parse(body: &[u8]) -> Incoming {
    let json: serde_json::Value = serde_json::from_slice(body).or(Err(ErrorCode::ParseError))?;
    serde_json::from_value(json).or(Err(ErrorCode::InvalidRequest))
}

pub(super) fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// Responds to a message whose id could not be read. `lsp-server` has no type for a null id.
pub(super) fn send_error_without_id(code: ErrorCode) -> io::Result<()> {
    let error = json!({"code": code as i32, "message": "this is not a valid JSON-RPC message"});
    write_body(&json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string())
}

pub(super) fn send_result(id: &RequestId, result: &RawValue) -> io::Result<()> {
    write_body(&format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, json!(id)))
}

fn write_body(body: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_continues_after_a_malformed_message() {
        let exit = "Content-Length: 17\r\n\r\n{\"method\":\"exit\"}";
        for (broken, code) in [
            ("Content-Length: 2\r\n\r\n{x", -32700),
            ("Content-Length: 2\r\n\r\n{\"too\": \"long\"}", -32700),
            ("Content-Length: many\r\n\r\n", -32700),
            ("content-length:2\r\n\r\n{}", -32600),
        ] {
            let mut input = io::Cursor::new(format!("{broken}{exit}"));
            let mut next = || {
                parse(&read_body(&mut input).unwrap().unwrap())
                    .map(drop)
                    .map_err(|code| code as i32)
            };
            assert_eq!([next(), next()], [Err(code), Ok(())], "{broken}");
        }
    }
}
