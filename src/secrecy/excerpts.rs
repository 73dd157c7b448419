//! Masks secrets in the source lines that findings and diffs print. Each secret byte becomes `*`,
//! so spans stay valid in the masked copy.

use super::names::{
    is_credential_entry, is_credential_name, is_secret_marker, is_single_reference,
};
use super::secrets::{ScalarLocation, Secrets};
use crate::config::{File, Project, is_secret, literal_value};
use crate::diagnostic::{Excerpt, Finding};
use crate::grammar;
use crate::text::{Location, Source, Span};
use crate::yaml::{Node, Value};
use foldhash::HashMap;
use std::sync::Arc;

/// One file's secret spans, sorted and disjoint, and a copy of the file with those spans masked.
struct MaskedFile {
    spans: Vec<Span>,
    copy: Arc<Source>,
}

/// Provides masked copies of a project's files. Each copy is made on first use.
pub(crate) struct Excerpts<'a> {
    secrets: &'a Secrets,
    files: HashMap<*const Source, &'a File>,
    masked_files: HashMap<(*const Source, bool), MaskedFile>,
    /// The spans of the secret scalars, grouped by source.
    scalars: HashMap<*const Source, Vec<Span>>,
}

impl<'a> Excerpts<'a> {
    pub fn new(project: &'a Project<'a>, secrets: &'a Secrets) -> Self {
        let files = project.files.iter().chain(project.program.real_files());
        let files = files.map(|file| (Arc::as_ptr(&file.source), file)).collect();
        let mut scalars: HashMap<_, Vec<Span>> = HashMap::default();
        for ScalarLocation(place) in secrets.scalars.keys() {
            scalars.entry(Arc::as_ptr(&place.source)).or_default().push(place.span);
        }
        Self { secrets, files, masked_files: HashMap::default(), scalars }
    }

    /// Returns the masked form of `source`, or `None` if it is not one of the project's files.
    /// Without `with_deferred`, it is right only outside the values that need a search.
    fn masked_file(&mut self, source: &Arc<Source>, with_deferred: bool) -> Option<&MaskedFile> {
        let id = Arc::as_ptr(source);
        let file = self.files.get(&id)?;
        let with_deferred = with_deferred && self.secrets.deferred.is_some();
        Some(self.masked_files.entry((id, with_deferred)).or_insert_with(|| {
            let in_file = |places: &[Location]| -> Vec<Span> {
                let own = places.iter().filter(|place| Arc::ptr_eq(&place.source, source));
                own.map(|place| place.span).collect()
            };
            let mut spans = self.scalars.get(&id).cloned().unwrap_or_default();
            if with_deferred {
                spans.extend(self.secrets.deferred_in(source).map(|place| place.span));
            }
            spans.extend(in_file(&self.secrets.unanalysed));
            spans.extend(file.spans_named_as_secrets.get_or_init(|| heuristic_secret_spans(file)));
            spans.extend(Vec::from_iter(
                spans.iter().filter_map(|span| comment_after(&source.text, span.end)),
            ));
            let spans = subtract(merge(spans), &merge(in_file(&self.secrets.visible_references)));
            let copy =
                if spans.is_empty() { source.clone() } else { Arc::new(source.masked(&spans)) };
            MaskedFile { spans, copy }
        }))
    }

    /// Returns the spans of `source` that must not be shown.
    /// `source` must be the very `Arc` of one of the project's files. Any other gives no spans.
    pub fn secret_spans(&mut self, source: &Arc<Source>) -> &[Span] {
        self.masked_file(source, true).map_or(&[], |masked| &masked.spans)
    }

    /// Returns `place` in the masked copy of its file, or `None` if the file is not in the project.
    pub fn masked_location(&mut self, place: &Location) -> Option<Location> {
        Some(Location {
            source: self.masked_file(&place.source, true)?.copy.clone(),
            span: place.span,
        })
    }

    /// True if `place` starts inside a secret, which a message about `place` might then quote.
    pub fn is_in_secret(&mut self, place: &Location) -> bool {
        let is_deferred = self.secrets.deferred.as_ref().is_some_and(|it| it.covers(place));
        let spans = self.masked_file(&place.source, is_deferred).map_or(&[][..], |it| &it.spans);
        let before = spans.partition_point(|secret| secret.start <= place.span.start);
        let last = before.checked_sub(1).and_then(|index| spans.get(index));
        last.is_some_and(|span| place.span.start < span.end)
    }

    /// Makes a finding safe to print, by pointing its locations at masked copies of their files.
    ///
    /// Values in the message are already masked. But a finding located inside a secret may quote
    /// source text, such as the unknown name `cd` in `password: ab${cd}`. Its message is then
    /// replaced by `summary`, unless the rule has set `masks_own_secrets`.
    pub fn redact(&mut self, finding: &mut Finding, summary: &str) {
        if !finding.masks_own_secrets && self.is_in_secret(&finding.place) {
            finding.message = format!(
                "{} (inside a secret, whose text is not shown)",
                summary.trim_end_matches('.')
            );
            finding.key = None;
            finding.help = finding.help.take().filter(|help| !help.may_quote_source());
        }
        if finding.excerpt == Excerpt::NamesOnly
            && let Some(place) = self.masked_location(&finding.place)
        {
            (finding.place, finding.excerpt) = (place, Excerpt::Whole);
        }
        for (place, _) in &mut finding.related {
            *place = self.masked_location(place).unwrap_or_else(|| place.clone());
        }
    }
}

/// Returns the spans that look secret from names and layout alone. This covers the parts of a file
/// that the analysis does not reach, such as another component of a plugin, or a second YAML
/// document.
fn heuristic_secret_spans(file: &File) -> Vec<Span> {
    let (root, text) = (&file.document.root, &file.source.text);
    let mut spans = Vec::new();
    collect_secrets_by_name(root, &mut spans);
    if file.stack_name().is_some() {
        // An unknown top-level field may be a misindented config key, and so may hold a secret.
        let unknown_fields =
            root.entries().filter(|(name, _)| grammar::STACK_FILE.field(name).is_none());
        unknown_fields.for_each(|(_, entry)| collect_value_spans(&entry.value, &mut spans));
    }
    let unparsed = Span::new(file.document.end, text.len());
    spans.extend(
        super::unparsed::value_spans(unparsed.slice(text))
            .into_iter()
            .map(|span| span.shifted(unparsed.start)),
    );
    spans
}

/// Collects the values under `secure`, `fn::secret` or a credential's name, and the defaults of
/// declarations with `secret: true`.
fn collect_secrets_by_name(node: &Node, spans: &mut Vec<Span>) {
    let is_declared_secret = node.get("secret").map(literal_value) == Some(Value::Bool(true));
    for (name, entry) in node.entries() {
        let value = &entry.value;
        let is_non_boolean_scalar =
            value.scalar().is_some() && !matches!(literal_value(value), Value::Bool(_));
        if is_secret(node)
            || is_secret_marker(name) && !matches!(literal_value(value), Value::Bool(_))
            || is_declared_secret && matches!(name, "default" | "value")
            || is_non_boolean_scalar && is_credential_entry(node, name)
        {
            collect_value_spans(value, spans);
            if is_secret_marker(name) {
                collect_key_spans(value, spans);
            }
        } else {
            spans.extend(value_after_unspaced_colon(&entry.key));
            collect_secrets_by_name(value, spans);
        }
    }
    spans.extend(value_after_unspaced_colon(node));
    node.items().iter().for_each(|item| collect_secrets_by_name(item, spans));
}

/// Returns the span of `hunter2` in `password:hunter2`. With no space after the colon, YAML reads
/// the key and the value as one scalar.
fn value_after_unspaced_colon(node: &Node) -> Option<Span> {
    let text = node.scalar().filter(|scalar| scalar.is_bare())?.text.as_str();
    let mut colons = text.match_indices(':').map(|(at, _)| text.split_at(at));
    let (name, rest) = colons.find(|(name, _)| {
        is_secret_marker(name) || is_credential_name(name) && !name.contains(':')
    })?;
    (!rest.starts_with("::")).then(|| Span::new(node.span.start + name.len() + 1, node.span.end))
}

/// Collects the span of every scalar value under `node`. Skips a scalar that is a single reference
/// or placeholder, since it shows only a name.
pub(super) fn collect_value_spans(node: &Node, spans: &mut Vec<Span>) {
    let is_reference_or_placeholder = |text: &str| {
        is_single_reference(text)
            || text.starts_with("$<config:") && text.find('>') == Some(text.len() - 1)
    };
    spans.extend(node.text().filter(|text| !is_reference_or_placeholder(text)).map(|_| node.span));
    node.children().for_each(|child| collect_value_spans(child, spans));
}

/// Sorts spans, and joins those that overlap.
fn merge(mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain(|span| span.start < span.end);
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

/// Returns the parts of `spans` that lie outside all `gaps`. Both lists must be sorted.
fn subtract(spans: Vec<Span>, gaps: &[Span]) -> Vec<Span> {
    let mut parts = Vec::with_capacity(spans.len());
    for Span { mut start, end } in spans {
        let later = gaps.iter().skip(gaps.partition_point(|gap| gap.end <= start));
        for gap in later.take_while(|gap| gap.start < end) {
            parts.push(Span::new(start, gap.start));
            start = gap.end;
        }
        parts.push(Span::new(start, end));
    }
    parts.retain(|span| span.start < span.end);
    parts
}

/// Collects the spans of the map keys in a secret structure, since Pulumi encrypts those too. Skips
/// `fn::` calls, whose keys are syntax and not data.
fn collect_key_spans(node: &Node, spans: &mut Vec<Span>) {
    if !node.entries().any(|(name, _)| name.starts_with("fn::")) {
        spans.extend(node.entries().map(|(_, entry)| entry.key.span));
        node.children().for_each(|child| collect_key_spans(child, spans));
    }
}

/// Returns the span of a comment right after the value that ends at `end`, unless it is a
/// `pyamlfix:` directive. In `word: ab #cd`, the comment may really be the rest of the password.
fn comment_after(text: &str, end: usize) -> Option<Span> {
    let comment = text.get(end..)?.trim_start_matches([' ', '\t']).strip_prefix('#')?;
    let start = text.len() - comment.len();
    let length = comment.find(['\r', '\n']).unwrap_or(comment.len());
    (!comment.trim_start().starts_with("pyamlfix:")).then(|| Span::new(start, start + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trailing_comment_may_be_part_of_the_secret() {
        let comment = |text: &'static str| comment_after(text, 2).map(|span| span.slice(text));
        assert_eq!(comment("ab #cd\nef"), Some("cd"));
        assert_eq!([comment("ab\n#cd"), comment("ab # pyamlfix: ignore[a]")], [None, None]);
    }

    #[test]
    fn gaps_are_cut_out_of_merged_spans() {
        let spans = |pairs: &[(usize, usize)]| {
            Vec::from_iter(pairs.iter().map(|(start, end)| Span::new(*start, *end)))
        };
        let merged = merge(spans(&[(20, 30), (0, 6), (4, 10), (5, 7)]));
        assert_eq!(merged, spans(&[(0, 10), (20, 30)]));
        assert_eq!(subtract(merged, &spans(&[(2, 4), (18, 30)])), spans(&[(0, 2), (4, 10)]));
    }
}
