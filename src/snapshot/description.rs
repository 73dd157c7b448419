//! A partly known value, and its form in a snapshot. Literal text is escaped so that it cannot be
//! mistaken for a marker: the string `[secret]` is written `[[secret]`.

use crate::config::{MASK, Step, path_text};
use crate::yaml::{EmitStyle, Value, to_flow_yaml};
use std::collections::BTreeSet;

/// The prefix of every marker for a secret.
pub(crate) const SECRET_MARKER_PREFIX: &str = "[secret";
/// The words that can follow a marker's opening bracket.
const MARKER_WORDS: [&str; 5] = ["secret", "ESC", "config", "error", "unknown"];

/// A value in which each unknown or secret part is a marker.
#[derive(Clone, Debug)]
pub(super) enum Description {
    /// A number, a boolean or null.
    Plain(Value),
    Text(Vec<Segment>),
    List(Vec<Description>),
    Map(Vec<(Description, Description)>),
    /// A call of a built-in function whose result is unknown or must not be shown, with its
    /// argument.
    Call(&'static str, Box<Description>),
}

/// A piece of a string.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Segment {
    Literal(String),
    /// The text that replaces an unknown or secret part, such as `[ESC region]` or `${db.address}`.
    Marker(String),
}

impl Description {
    pub fn literal(text: impl Into<String>) -> Self {
        Self::Text(vec![Segment::Literal(text.into())])
    }

    pub fn marker(name: impl Into<String>) -> Self {
        Self::Text(vec![Segment::Marker(name.into())])
    }

    /// Concatenates segments. Adjacent literals are merged, as are adjacent masks, so the result
    /// does not reveal how the string was split.
    pub fn join(segments: impl IntoIterator<Item = Segment>) -> Self {
        let mut joined: Vec<Segment> = Vec::new();
        for segment in segments {
            match (joined.last_mut(), segment) {
                (_, Segment::Literal(text)) if text.is_empty() => {}
                (Some(Segment::Literal(last)), Segment::Literal(text)) => last.push_str(&text),
                (Some(Segment::Marker(last)), Segment::Marker(name))
                    if last == MASK && name == MASK => {}
                (_, segment) => joined.push(segment),
            }
        }
        Self::Text(joined)
    }

    pub fn has_marker(&self) -> bool {
        match self {
            Self::Plain(_) => false,
            Self::Text(segments) => {
                segments.iter().any(|segment| matches!(segment, Segment::Marker(_)))
            }
            Self::List(items) => items.iter().any(Self::has_marker),
            Self::Map(entries) => {
                entries.iter().any(|(key, value)| key.has_marker() || value.has_marker())
            }
            Self::Call(..) => true,
        }
    }

    /// Collapses a secret list or map into one string of its markers and its public values. Map
    /// keys are dropped, since Pulumi encrypts them too.
    fn collapse_structure(self) -> Self {
        if !matches!(self, Self::List(_) | Self::Map(_)) {
            return self;
        }
        let mut markers = BTreeSet::from([MASK.to_owned()]);
        self.collect_markers(&mut markers);
        Self::join(markers.into_iter().map(Segment::Marker))
    }

    /// Describes this value wrapped in `fn::secret`. The call itself is shown only if the value has
    /// no marker, and is not null or empty.
    pub fn into_secret(self) -> Self {
        match self.collapse_structure() {
            Self::Plain(Value::Null) => Self::Plain(Value::Null),
            masked if masked.has_marker() || masked.to_value() == Value::string("") => masked,
            public => Self::Call("secret", Box::new(public)),
        }
    }

    /// Adds each marker in this value to `markers`, and each public value in the form of a marker.
    fn collect_markers(&self, markers: &mut BTreeSet<String>) {
        match self {
            Self::Text(segments)
                if segments.iter().all(
                    |segment| !matches!(segment, Segment::Literal(text) if !text.is_empty()),
                ) =>
            {
                markers.extend(segments.iter().filter_map(|segment| match segment {
                    Segment::Marker(name) => Some(name.clone()),
                    Segment::Literal(_) => None,
                }))
            }
            Self::Plain(Value::Null) => {}
            Self::Plain(_) | Self::Text(_) => _ = markers.insert(self.marker_text(&[])),
            Self::List(items) => items.iter().for_each(|item| item.collect_markers(markers)),
            Self::Map(entries) => {
                entries.iter().for_each(|(_, value)| value.collect_markers(markers))
            }
            Self::Call(_, argument) => argument.collect_markers(markers),
        }
    }

    /// Returns a marker that spells out this value and a `path` into it, for use inside a string.
    pub fn to_marker(&self, path: &[Step]) -> Segment {
        Segment::Marker(self.marker_text(path))
    }

    fn marker_text(&self, path: &[Step]) -> String {
        let path = if path.is_empty() { String::new() } else { format!(" at {}", path_text(path)) };
        format!("${{{}{path}}}", to_flow_yaml(&sort_keys(self.to_value()), EmitStyle::Yaml))
    }

    /// Returns the value as a snapshot stores it.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Plain(value) => value.clone(),
            Self::Text(segments) => Value::string(segments_to_string(segments)),
            Self::List(items) => Value::List(items.iter().map(|item| item.to_value()).collect()),
            Self::Map(entries) => Value::map(entries.iter().map(|(key, value)| {
                let name = match key {
                    Self::Text(segments) => segments_to_string(segments),
                    other => segments_to_string(&[other.to_marker(&[])]),
                };
                (name, value.to_value())
            })),
            Self::Call(function, argument) => {
                Value::map([(format!("fn::{function}"), argument.to_value())])
            }
        }
    }

    /// Removes null entries from maps, as Pulumi does. Nulls in a function's argument are kept.
    pub fn without_nulls(self) -> Self {
        match self {
            Self::List(items) => Self::List(items.into_iter().map(Self::without_nulls).collect()),
            Self::Map(entries) => {
                let kept = entries
                    .into_iter()
                    .filter(|(_, value)| !matches!(value, Self::Plain(Value::Null)));
                Self::Map(kept.map(|(key, value)| (key, value.without_nulls())).collect())
            }
            other => other,
        }
    }
}

/// Sorts the entries of every map in `value` by key.
pub(super) fn sort_keys(value: Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.into_iter().map(sort_keys).collect()),
        Value::Map(mut entries) => {
            entries.sort_unstable_keys();
            Value::map(entries.into_iter().map(|(name, value)| (name, sort_keys(value))))
        }
        scalar => scalar,
    }
}

/// Joins literal text and markers. In literal text it doubles `$`, and any `[` that would look like
/// the start of a marker.
fn segments_to_string(segments: &[Segment]) -> String {
    let mut text = String::new();
    for (index, segment) in segments.iter().enumerate() {
        match segment {
            Segment::Marker(name) => text.push_str(name),
            Segment::Literal(literal) => {
                text.push_str(&escape_literal(
                    literal,
                    if index + 1 == segments.len() { "" } else { "secret" },
                ));
            }
        }
    }
    text
}

/// Doubles each `$`, and each `[` that would look like the start of a marker. `next` is the text
/// assumed to follow `literal`, which matters if `literal` ends in `[`.
fn escape_literal(literal: &str, next: &str) -> String {
    let (mut text, mut rest) = (String::new(), literal);
    while let Some((before, _)) = rest.split_once('[') {
        let (_, run) = rest.split_at(before.len());
        rest = run.trim_start_matches('[');
        let following = if rest.is_empty() { next } else { rest };
        let times = if MARKER_WORDS.iter().any(|word| following.starts_with(word)) { 2 } else { 1 };
        text.push_str(before);
        text.push_str(&"[".repeat((run.len() - rest.len()) * times));
    }
    (text + rest).replace('$', "$$")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_text_cannot_be_mistaken_for_a_marker() {
        for (literal, next, written) in [
            ("${a.b} [secret]", "", "$${a.b} [[secret]"),
            ("[[ESC", "", "[[[[ESC"),
            ("[[1], [2]]", "", "[[1], [2]]"),
            ("a[", "", "a["),
            ("a[", "secret", "a[["),
        ] {
            assert_eq!(escape_literal(literal, next), written);
        }
    }

    #[test]
    fn joining_merges_adjacent_literals_and_masks() {
        let (literal, mask) =
            (|text: &str| Segment::Literal(text.to_owned()), Segment::Marker(MASK.to_owned()));
        let Description::Text(joined) = Description::join([
            literal("a"),
            literal("b"),
            mask.clone(),
            literal(""),
            mask.clone(),
        ]) else {
            unreachable!()
        };
        assert_eq!(joined, [literal("ab"), mask]);
    }
}
