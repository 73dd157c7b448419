//! Builds the syntax tree from the parser's events, and enforces limits on depth and size.

use super::{
    Document, Entry, Kind, MAX_DEPTH, Mapping, Node, Scalar, Style, SyntaxError, Tag, go_yaml,
};
use crate::parallel;
use crate::text::{Span, Text, shorten};
use foldhash::HashMap;
use granit_parser::{Event, Options, Parser, ScalarStyle, ScanError, StrInput, StructureStyle};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

const MAX_NODES: usize = 4_000_000;
/// The total number of nodes that aliases may expand to. Every 16 bytes of text count as a node.
const MAX_EXPANSION: usize = 1_000_000;

/// Converts a file's size to the unit of work that `parallel` uses: parsing this many bytes costs
/// about as much as tracing one reference.
const BYTES_PER_REFERENCE: usize = 100;

/// Loads the first document. `json` is set for files that Pulumi reads with a JSON parser.
pub(crate) fn load(text: &str, json: bool) -> Result<Document, SyntaxError> {
    load_with(text, json, None)
}

/// Tells whether `<<` is an ordinary key in the top-level section of this name, and not a merge.
pub(crate) type IsUnmerged = fn(&str) -> bool;

/// Like `load`, for a file with sections in which `<<` merges nothing.
pub(crate) fn load_with(
    text: &str,
    json: bool,
    is_unmerged: Option<IsUnmerged>,
) -> Result<Document, SyntaxError> {
    let loaded = load_document(text, json, is_unmerged);
    // A merge conflict inside brackets or quotes can be valid YAML.
    let conflict = match &loaded {
        Ok(document) => SyntaxError::whole_conflict(Span::new(0, document.end).slice(text)),
        Err(_) => SyntaxError::conflict_marker(text),
    };
    conflict.map_or(loaded, Err)
}

#[inline(never)]
fn load_document(
    text: &str,
    json: bool,
    is_unmerged: Option<IsUnmerged>,
) -> Result<Document, SyntaxError> {
    if !json {
        go_yaml::check_characters(text)?;
    }
    let parse = || {
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        options.block_scalar_indent_at_least_one = true;
        let mut parser = Parser::new_from_str_with_options(text, options);
        std::iter::from_fn(move || next_event(&mut parser))
    };
    let mut loader = Loader { text, json, is_unmerged, ..Loader::default() };
    let end = parallel::pipeline(parse, text.len() / BYTES_PER_REFERENCE, |event| match event {
        Err(error) => Break(Err(SyntaxError::from_parser(&error, text))),
        Ok((Event::DocumentEnd { .. }, range)) => Break(Ok(range.start)),
        Ok((event, range)) => match loader.handle_event(event, Span::new(range.start, range.end)) {
            Ok(()) => Continue(()),
            Err(error) => Break(Err(error)),
        },
    });
    let end = end.unwrap_or(Ok(text.len()))?;
    loader.read_gap(end)?;
    let root = loader.finished.pop().unwrap_or_else(|| scalar_node(Span::at(0), "", Style::Plain));
    Ok(Document { root, comments: loader.comments.into(), first_alias: loader.first_alias, end })
}

type Parsed<'a> = Result<(Event<'a>, Range<usize>), Box<ScanError>>;

/// Returns the parser's next event and its byte range. If this and its caller were inlined, an
/// optimised build would copy the whole parser into each caller, and grow by a megabyte.
#[inline(never)]
fn next_event<'a>(parser: &mut Parser<'a, StrInput<'a>>) -> Option<Parsed<'a>> {
    Some(match parser.next()? {
        Ok((event, span)) => Ok((event, span.byte_range().unwrap_or_default())),
        Err(error) => Err(Box::new(error)),
    })
}

fn scalar_node(span: Span, text: &str, style: Style) -> Node {
    let kind = Kind::Scalar(Scalar { text: Text::new(text), style, tag: Tag::None });
    Node { span, kind, flow: false }
}

/// The size of a node once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    /// The number of nodes, counted as for `MAX_EXPANSION`.
    weight: usize,
    height: usize,
}

/// A sequence or mapping whose end has not been read yet.
struct OpenCollection {
    start: usize,
    flow: bool,
    anchor: usize,
    /// The index of the collection's first child in `Loader::finished`.
    first_child: usize,
    size: ExpandedSize,
}

#[derive(Default)]
struct Loader<'a> {
    text: &'a str,
    json: bool,
    is_unmerged: Option<IsUnmerged>,
    open: Vec<OpenCollection>,
    /// Complete nodes whose parent is still open.
    finished: Vec<Node>,
    anchors: HashMap<usize, (Node, ExpandedSize)>,
    comments: Vec<Span>,
    first_alias: Option<Span>,
    /// The end of the last token that was read.
    cursor: usize,
    nodes: usize,
    expanded: usize,
}

impl Loader<'_> {
    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|open| open.flow)
    }

    fn handle_event(&mut self, event: Event<'_>, span: Span) -> Result<(), SyntaxError> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let mut node = self.read_scalar(&value, style, span)?;
                if let (Kind::Scalar(scalar), Some(tag)) = (&mut node.kind, tag) {
                    scalar.tag = convert_tag(&tag);
                }
                node.flow = self.in_flow();
                go_yaml::check_scalar(self.text, &node, self.json)?;
                self.push(node, ExpandedSize { weight: 1 + value.len() / 16, height: 0 }, anchor_id)
            }
            Event::SequenceStart { style, anchor_id, .. }
            | Event::MappingStart { style, anchor_id, .. } => {
                if self.open.len() == MAX_DEPTH {
                    return Err(SyntaxError::too_deep(span.start));
                }
                self.consume_token(span)?;
                let (flow, first_child) = (style == StructureStyle::Flow, self.finished.len());
                let size = ExpandedSize::default();
                self.open.push(OpenCollection {
                    start: span.start,
                    flow,
                    anchor: anchor_id,
                    first_child,
                    size,
                });
                Ok(())
            }
            Event::SequenceEnd { .. } => self.close_collection(span, false),
            Event::MappingEnd { .. } => self.close_collection(span, true),
            Event::Alias { anchor_id, .. } => self.expand_alias(anchor_id, span),
            Event::DocumentStart { version: Some(version), .. } if version.minor != 1 => {
                Err(SyntaxError::new(0, "Pulumi reads only YAML 1.1", "delete the `%YAML` line"))
            }
            _ => Ok(()),
        }
    }

    /// Scans the gap before a token, and moves the cursor past the token. Does nothing for an empty
    /// span, which has no text in the source.
    fn consume_token(&mut self, span: Span) -> Result<(), SyntaxError> {
        if span.start < span.end {
            self.read_gap(span.start)?;
            self.cursor = span.end;
        }
        Ok(())
    }

    /// Scans the text from the cursor to `end`, recording comments and checking tabs and anchors.
    /// Only those, tags and indicators occur between tokens. If it meets a block scalar's header
    /// (`|` or `>`), it stops and returns the header's offset.
    fn read_gap(&mut self, end: usize) -> Result<Option<usize>, SyntaxError> {
        let text = self.text;
        let is_marker = |byte: &u8| matches!(byte, b'#' | b'\t' | b'&' | b'!' | b'|' | b'>');
        let (gap, mut from) = (Span::new(self.cursor, end), self.cursor);
        while let Some(skipped) =
            text.as_bytes().get(from..end).and_then(|items| items.iter().position(is_marker))
        {
            if from == gap.start {
                go_yaml::check_tabs(text, gap, self.in_flow())?;
            }
            let at = from + skipped;
            let token = Span::new(at, end)
                .slice(text)
                .split([' ', '\t', '\r', '\n'])
                .next()
                .unwrap_or_default();
            match token.as_bytes().first() {
                Some(b'|' | b'>') => return Ok(Some(at)),
                Some(b'#') => self.record_comment(at),
                Some(b'&') => go_yaml::check_anchor(token, at)?,
                _ => {}
            }
            from = self.cursor.max(at + token.len().max(1));
        }
        Ok(None)
    }

    fn record_comment(&mut self, start: usize) {
        let rest = self.text.get(start..).unwrap_or_default();
        self.cursor = start + rest.find(['\n', '\r']).unwrap_or(rest.len());
        self.comments.push(Span::new(start, self.cursor));
    }

    fn read_scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        span: Span,
    ) -> Result<Node, SyntaxError> {
        let style = match style {
            ScalarStyle::SingleQuoted { .. } => Style::Single,
            ScalarStyle::DoubleQuoted { .. } => Style::Double,
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => {
                return self.block_scalar(value, span);
            }
            _ if span.start == span.end => return self.omitted_scalar(span.start),
            _ => Style::Plain,
        };
        self.consume_token(span)?;
        Ok(scalar_node(span, value, style))
    }

    /// Builds the node for an omitted value, as in `key:`. Its empty span follows the `:` or `-`.
    fn omitted_scalar(&mut self, mark: usize) -> Result<Node, SyntaxError> {
        let on_colon = self.text.get(mark..).is_some_and(|rest| rest.starts_with(':'));
        let at = mark + usize::from(on_colon);
        self.read_gap(at)?;
        self.cursor = self.cursor.max(at);
        Ok(scalar_node(Span::at(at), "", Style::Plain))
    }

    /// Builds the node for a block scalar. The parser's span covers only the content, but the
    /// node's span runs from the header to the last word.
    fn block_scalar(&mut self, value: &str, content: Span) -> Result<Node, SyntaxError> {
        let text = self.text;
        let header = self.read_gap(content.end)?.unwrap_or(content.start);
        let line = text.get(header..).unwrap_or_default().split(['\n', '\r']).next();
        if let Some(at) = line.and_then(|line| line.find('#')) {
            self.record_comment(header + at);
        }
        let written = Span::new(header, content.end).slice(text);
        self.cursor = header + written.trim_end_matches([' ', '\r', '\n']).len();
        Ok(scalar_node(Span::new(header, self.cursor), value, Style::Block))
    }

    fn expand_alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        self.consume_token(span)?;
        self.first_alias.get_or_insert(span);
        let Some((node, size)) = self.anchors.get(&anchor).cloned() else {
            let cause = "this alias is inside its own anchor";
            return Err(SyntaxError::new(span.start, cause, "write the value out"));
        };
        self.expanded += size.weight;
        if self.expanded > MAX_EXPANSION {
            let cause = format!("aliases expand past the limit of {MAX_EXPANSION} values");
            return Err(SyntaxError::new(span.start, cause, "use fewer aliases of aliases"));
        }
        if self.open.len() + size.height > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span.start));
        }
        self.push(node, size, 0)
    }

    fn close_collection(&mut self, span: Span, mapping: bool) -> Result<(), SyntaxError> {
        self.consume_token(span)?;
        let section = self.open.get(1).and_then(|open| open.first_child.checked_sub(1));
        let section = section.and_then(|key| self.finished.get(key)?.scalar());
        let (section, test) = (section.map(|key| key.text.clone()), self.is_unmerged);
        let is_unmerged =
            |name: &str| test.is_some_and(|test| test(section.as_deref().unwrap_or(name)));
        let Some(open) = self.open.pop() else { return Ok(()) };
        let children = self.finished.drain(open.first_child..);
        let kind = if mapping {
            Kind::Mapping(build_mapping(children, self.text, self.json, is_unmerged)?.into())
        } else {
            Kind::Sequence(children.collect())
        };
        let span = Span::new(open.start, self.cursor.max(open.start));
        let size = ExpandedSize { weight: open.size.weight + 1, height: open.size.height + 1 };
        self.push(Node { span, kind, flow: open.flow }, size, open.anchor)
    }

    /// Adds a complete node to the open collection. `anchor` is 0 if the node has no anchor.
    fn push(&mut self, node: Node, size: ExpandedSize, anchor: usize) -> Result<(), SyntaxError> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            let cause = format!("the file has more than the limit of {MAX_NODES} values");
            return Err(SyntaxError::new(node.span.start, cause, "split the project"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.size.weight += size.weight;
            parent.size.height = parent.size.height.max(size.height);
        }
        self.finished.push(node);
        Ok(())
    }
}

fn convert_tag(tag: &granit_parser::Tag) -> Tag {
    match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("int") => Tag::Int,
        Some("float") => Tag::Float,
        Some("bool") => Tag::Bool,
        Some("null") => Tag::Null,
        Some("timestamp") => Tag::Timestamp,
        Some("binary") => Tag::Binary,
        None if tag.parts() == ("", "!") => Tag::None,
        _ => Tag::Str,
    }
}

/// Builds a mapping from alternating keys and values. Entries merged with `<<` come last, and never
/// replace explicit ones. If `is_unmerged` holds for one of their names, it stays under `<<`.
fn build_mapping(
    mut nodes: impl ExactSizeIterator<Item = Node>,
    text: &str,
    json: bool,
    is_unmerged: impl Fn(&str) -> bool,
) -> Result<Mapping, SyntaxError> {
    let mut mapping = Mapping::with_capacity(nodes.len() / 2);
    let mut merged = Vec::new();
    while let (Some(key), Some(value)) = (nodes.next(), nodes.next()) {
        let at = key.span.start;
        if key.scalar().is_none() {
            let help = "quote it; `{{` starts a map inside a map";
            return Err(SyntaxError::new(at, "a key must be text", help));
        }
        if key.flow {
            go_yaml::check_flow_key(text, &key, json)?;
        }
        let entry = Entry { key, value };
        if entry.has_merge_key() && entry.value.scalar().is_none() {
            let offered = || entry.entries_to_merge();
            merged
                .extend(offered().filter(|(name, _)| !is_unmerged(name)).map(|(_, it)| it.clone()));
            if !is_unmerged("<<") && !offered().any(|(name, _)| is_unmerged(name)) {
                continue;
            }
        }
        if let Some(first) = mapping.insert(entry) {
            let name = shorten(first.key.text().unwrap_or_default());
            let cause = format!("the key `{name}` appears twice");
            return Err(SyntaxError::new(at, cause, "delete one of the two"));
        }
    }
    for entry in merged {
        if mapping.get(entry.key.text().unwrap_or_default()).is_none() {
            mapping.insert(entry);
        }
    }
    Ok(mapping)
}
