//! A file's text, its encoding, and its lines.

use super::Span;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn encode(self, text: &str) -> std::borrow::Cow<'_, [u8]> {
        match self {
            Self::Utf8 => text.as_bytes().into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// A decoded file. A byte-order mark stays in `text`, so that encoding restores the original bytes.
#[derive(Debug)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
    pub encoding: Encoding,
    /// The canonical target of `path`, if it is a symbolic link.
    pub link_target: Option<PathBuf>,
    lines: OnceLock<Lines>,
}

#[derive(Debug)]
struct Lines {
    starts: Vec<usize>,
    /// The number of characters before each block of the text. Empty if all of it is ASCII.
    characters_before: Vec<usize>,
}

/// The length of a block, and so the most bytes that are scanned to count characters.
const BLOCK_BYTES: usize = 128;

/// Counts the characters that start in `bytes`, which may be cut inside one.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let (path, text) = (path.into(), text.into());
        Self { path, text, encoding: Encoding::Utf8, link_target: None, lines: OnceLock::new() }
    }

    /// Decodes UTF-8, or UTF-16 with a byte-order mark: the encodings that Pulumi accepts.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Option<Self> {
        let (codec, encoding) = match bytes {
            [0xFF, 0xFE, ..] => (encoding_rs::UTF_16LE, Encoding::Utf16Le),
            [0xFE, 0xFF, ..] => (encoding_rs::UTF_16BE, Encoding::Utf16Be),
            _ => (encoding_rs::UTF_8, Encoding::Utf8),
        };
        let text = codec.decode_without_bom_handling_and_without_replacement(bytes)?;
        Some(Self { encoding, ..Self::new(path, text) })
    }

    pub fn with_text(&self, text: String) -> Self {
        let (encoding, link_target) = (self.encoding, self.link_target.clone());
        Self { encoding, link_target, ..Self::new(self.path.clone(), text) }
    }

    /// Returns a copy under another name in the same folder. The copy has no `link_target`.
    pub fn with_file_name(&self, name: &str) -> Self {
        Self {
            encoding: self.encoding,
            ..Self::new(self.path.with_file_name(name), self.text.clone())
        }
    }

    /// Returns the canonical path, which is the same for every project that reads this file.
    pub fn real_path(&self) -> &Path {
        self.link_target.as_ref().unwrap_or(&self.path)
    }

    /// Returns a copy with each byte in `spans` replaced by `*`. Offsets and lines are preserved.
    pub fn masked(&self, spans: &[Span]) -> Self {
        let mut bytes = self.text.clone().into_bytes();
        for span in spans {
            let secret = bytes.get_mut(span.start..span.end).unwrap_or_default();
            secret
                .iter_mut()
                .filter(|byte| !matches!(byte, b'\n' | b'\r'))
                .for_each(|byte| *byte = b'*');
        }
        self.with_text(String::from_utf8(bytes).unwrap_or_default())
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns the offset after any byte-order mark.
    pub fn content_start(&self) -> usize {
        if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
    }

    /// Returns the line ending of the line at `offset`, or of the previous line if it has none.
    pub fn newline_at(&self, offset: usize) -> &'static str {
        let line = self.line_of(offset);
        let ending = |line| self.text.get(self.line_span(line).end..).unwrap_or_default();
        let here = Some(ending(line)).filter(|text| !text.is_empty());
        match here.unwrap_or_else(|| ending(line.saturating_sub(1))).as_bytes() {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes.get(at..at + 2) != Some(b"\r\n"));
            let starts =
                std::iter::once(self.content_start()).chain(ends.map(|at| at + 1)).collect();
            let mut characters_before = Vec::new();
            if !bytes.is_ascii() {
                let mut total = 0;
                characters_before.push(total);
                characters_before.extend(bytes.chunks(BLOCK_BYTES).map(|block| {
                    total += count_characters(block);
                    total
                }));
            }
            Lines { starts, characters_before }
        })
    }

    /// Returns the zero-based number of the line that contains `offset`.
    pub fn line_of(&self, offset: usize) -> usize {
        self.lines().starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// Returns the span of a line without its ending. Past the last line, the span is empty.
    pub fn line_span(&self, line: usize) -> Span {
        let start_of = |line| self.lines().starts.get(line).copied().unwrap_or(self.text.len());
        let whole = Span::new(start_of(line), start_of(line.saturating_add(1)));
        let length = whole.slice(&self.text).trim_end_matches(['\n', '\r']).len();
        Span::new(whole.start, whole.start + length)
    }

    /// Returns the text from the start of the line up to `offset`.
    pub fn line_prefix(&self, offset: usize) -> &str {
        Span::new(self.line_span(self.line_of(offset)).start, offset).slice(&self.text)
    }

    /// Returns the zero-based column of `offset`, in characters.
    pub fn column(&self, offset: usize) -> usize {
        let start = self.line_span(self.line_of(offset)).start;
        let end = start + Span::new(start, offset).slice(&self.text).len();
        self.characters_before(end) - self.characters_before(start)
    }

    fn characters_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        let rest = self.text.as_bytes().get(block * BLOCK_BYTES..offset).unwrap_or_default();
        let counted = self.lines().characters_before.get(block);
        counted.map_or(offset, |counted| counted + count_characters(rest))
    }

    /// Returns the one-based line and column of `offset`, with the column in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        (self.line_of(offset) + 1, self.column(offset) + 1)
    }
}

/// A span in a particular file.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

/// Locations are equal if they have the same path and span, even if the texts differ.
impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span && self.source.path == other.source.path
    }
}

impl Eq for Location {}

impl std::hash::Hash for Location {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.span, &self.source.path).hash(state);
    }
}

impl Location {
    /// Returns a key that sorts by file, then by position.
    pub fn sort_key(&self) -> (&std::ffi::OsStr, Span) {
        (self.source.path.as_os_str(), self.span)
    }

    pub fn position(&self) -> (usize, usize) {
        self.source.position(self.span.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_after_any_kind_of_line_ending() {
        let source = Source::new("f", "\u{feff}a\r\néb\rc\nd");
        let position = |letter| source.position(source.text.find(letter).unwrap());
        assert_eq!(['a', 'b', 'c', 'd'].map(position), [(1, 1), (2, 2), (3, 1), (4, 1)]);
        assert_eq!([0, 6, source.text.len()].map(|at| source.newline_at(at)), ["\r\n", "\r", "\n"]);
    }

    #[test]
    fn columns_are_right_on_lines_longer_than_a_block() {
        let line = "aé€😀".repeat(BLOCK_BYTES);
        let source = Source::new("f", format!("{line}\n{line}"));
        for offset in (0..=source.text.len()).filter(|&at| source.text.is_char_boundary(at)) {
            assert_eq!(source.column(offset), source.line_prefix(offset).chars().count());
        }
    }

    #[test]
    fn decoding_then_encoding_restores_the_bytes() {
        for bytes in [&b"\xEF\xBB\xBFa"[..], b"\xFF\xFEa\0", b"\xFE\xFF\0a"] {
            let source = Source::decode("f", bytes).unwrap();
            assert_eq!(source.text, "\u{feff}a");
            assert_eq!(source.encoding.encode(&source.text), bytes);
        }
        assert!(Source::decode("f", b"caf\xE9").is_none());
    }

    #[test]
    fn a_masked_copy_keeps_offsets_and_lines() {
        assert_eq!(Source::new("f", "a: é\n  b!").masked(&[Span::new(3, 9)]).text, "a: **\n***!");
    }
}
