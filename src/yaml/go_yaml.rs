//! Rejects YAML that our parser accepts, but that Pulumi's parser, go-yaml, refuses or reads
//! differently.

use super::error::{QUOTE_HELP, TAB_HELP};
use super::{Node, Style, SyntaxError};
use crate::text::Span;

type CheckResult = Result<(), SyntaxError>;

fn refuse(offset: usize, cause: &str, help: &'static str) -> CheckResult {
    Err(SyntaxError::new(offset, cause, help))
}

/// Rejects control characters, which go-yaml refuses, and the three Unicode characters that it
/// treats as line breaks.
pub(super) fn check_characters(text: &str) -> CheckResult {
    let is_suspect = |byte: u8| {
        (byte < b' ') & (byte != b'\n') & (byte != b'\r') & (byte != b'\t') | (byte >= 0x7F)
    };
    // No early exit, so that the common case is vectorised.
    if !text.bytes().fold(false, |found, byte| found | is_suspect(byte)) {
        return Ok(());
    }
    let is_forbidden =
        |letter: char| !super::emit::is_printable(letter) && !"\n\r\t\u{feff}".contains(letter);
    match text.char_indices().find(|(_, letter)| is_forbidden(*letter)) {
        None => Ok(()),
        Some((at, '\0')) => refuse(
            at,
            "the file contains a NUL byte",
            "save it as UTF-8; UTF-16 needs a byte-order mark",
        ),
        Some((at, letter)) => refuse(
            at,
            &format!("the file contains the invisible character U+{:04X}", u32::from(letter)),
            "delete it, or write it as a `\\u` escape in double quotes",
        ),
    }
}

/// Rejects anchor names that go-yaml cannot read. `token` runs from the `&` to the next white
/// space.
pub(super) fn check_anchor(token: &str, at: usize) -> CheckResult {
    let name = token.split([',', ']', '}']).next().unwrap_or_default();
    if name
        .chars()
        .skip(1)
        .all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'))
    {
        return Ok(());
    }
    refuse(at, "Pulumi cannot read this anchor's name", "use only letters, digits, `_` and `-`")
}

/// Rejects tabs used as indentation in the gap between two tokens, up to its first comment.
pub(super) fn check_tabs(text: &str, gap: Span, flow: bool) -> CheckResult {
    if flow || !gap.slice(text).contains('\t') {
        return Ok(());
    }
    let between = gap.slice(text).split(['#', '|', '>']).next().unwrap_or_default();
    match between.find("\n\t").or_else(|| between.find("-\t").filter(|_| !between.contains("--"))) {
        Some(at) => refuse(gap.start + at + 1, "a tab is used as indentation", TAB_HELP),
        None => Ok(()),
    }
}

/// Rejects a misplaced `?` or `:` in flow style, unsupported escapes, and a block scalar that
/// starts with a tab. `json` is set for files that Pulumi reads with a JSON parser.
pub(super) fn check_scalar(text: &str, node: &Node, json: bool) -> CheckResult {
    let (written, start) = (node.span.slice(text), node.span.start);
    match node.scalar().map(|scalar| scalar.style) {
        Some(Style::Plain) if node.flow && !written.is_empty() => {
            let after = text.get(node.span.end..).unwrap_or_default().as_bytes();
            if written.contains('?') || written.starts_with(':') {
                refuse(start, "inside [ ] or { }, Pulumi reads `?` and `:` as syntax", QUOTE_HELP)
            } else if matches!(after, [b':', b',' | b']' | b'}', ..]) {
                let help = "put a space after the `:`, or quote the value";
                refuse(node.span.end, "Pulumi reads this `:` as part of the value", help)
            } else {
                Ok(())
            }
        }
        Some(Style::Double) if !json && written.contains('\\') => check_escapes(written, start),
        Some(Style::Block) => {
            let (header, body) = written.split_once('\n').unwrap_or_default();
            let has_indent_indicator =
                header.split('#').next().is_some_and(|text| text.contains(char::is_numeric));
            if !has_indent_indicator && body.trim_start_matches([' ', '\r', '\n']).starts_with('\t')
            {
                return refuse(start, "the block's first line starts with a tab", TAB_HELP);
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn check_escapes(written: &str, start: usize) -> CheckResult {
    let mut rest = written;
    while let Some((_, escape)) = rest.split_once('\\') {
        let at = start + written.len() - escape.len() - 1;
        match escape.as_bytes() {
            [b'/', ..] => return refuse(at, "Pulumi refuses the escape `\\/`", "write `/` alone"),
            [b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => {
                return refuse(
                    at,
                    "Pulumi refuses surrogate escapes",
                    "write the character itself",
                );
            }
            _ => rest = escape.get(1..).unwrap_or_default(),
        }
    }
    Ok(())
}

/// Rejects a flow-style key whose `:` is on a later line.
pub(super) fn check_flow_key(text: &str, key: &Node, json: bool) -> CheckResult {
    let after = text.get(key.span.end..).unwrap_or_default().trim_start_matches([' ', '\t']);
    if !json && after.starts_with(['\r', '\n']) && after.trim_start().starts_with(':') {
        return refuse(key.span.end, "the `:` is not on its key's line", "join the two lines");
    }
    Ok(())
}
