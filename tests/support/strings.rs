//! Strings made of the pieces that YAML and Pulumi give a meaning to.

use proptest::prelude::*;

const PIECES: &[&str] = &[
    "$",
    "$$",
    "${x}",
    "$<config:y>",
    "{",
    "}",
    "[",
    "]",
    ",",
    ": ",
    " #",
    "#",
    "- ",
    "---",
    "...",
    "? ",
    "'",
    "\"",
    "\\",
    "\n",
    "\r\n",
    "\t",
    " ",
    "  ",
    "|",
    ">",
    "&a",
    "*a",
    "!",
    "%",
    "@",
    "`",
    "0",
    "1.10",
    "1e3",
    "true",
    "null",
    "~",
    "fn::",
    "é",
    "😀",
    "\u{a0}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "\u{7f}",
    "\u{1b}",
    "a",
    "word",
];

pub fn tricky() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => prop::sample::select(PIECES).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..6).prop_map(|pieces| pieces.concat())
}

/// Double-quoted, with everything but plain ASCII escaped.
pub fn quoted(text: &str) -> String {
    let letter = |it: char| match it {
        '"' | '\\' => format!("\\{it}"),
        ' '..='~' => it.to_string(),
        _ => format!("\\U{:08x}", u32::from(it)),
    };
    format!("\"{}\"", text.chars().map(letter).collect::<String>())
}
