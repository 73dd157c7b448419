//! A value that is known in part, and how it is written so that no text can be taken for a hole.

use super::SecretInputs;
use crate::config::{MASK, Step, path_text};
use crate::yaml::{EmitStyle, Value, flow};
use std::collections::BTreeSet;

/// How each hole for a secret starts.
pub(crate) const SECRET_HOLE: &str = "[secret";
/// What follows the bracket of a hole.
const HOLE_WORDS: [&str; 5] = ["secret", "ESC", "config", "error", "unknown"];

#[derive(Clone, Debug)]
pub(super) enum Described {
    /// A number, a boolean or null.
    Plain(Value),
    Text(Vec<Stretch>),
    List(Vec<Described>),
    Map(Vec<(Described, Described)>),
    /// A built-in function whose result is not known, or must not be shown, with its argument.
    Call(&'static str, Box<Described>),
}

/// A part of a text.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stretch {
    Literal(String),
    Hole(String),
}

impl Described {
    pub fn literal(text: impl Into<String>) -> Self {
        Self::Text(vec![Stretch::Literal(text.into())])
    }

    pub fn hole(name: impl Into<String>) -> Self {
        Self::Text(vec![Stretch::Hole(name.into())])
    }

    /// The text that these make. How it was cut into stretches does not show.
    pub fn joined(stretches: impl IntoIterator<Item = Stretch>) -> Self {
        let mut joined: Vec<Stretch> = Vec::new();
        for stretch in stretches {
            match (joined.last_mut(), stretch) {
                (_, Stretch::Literal(text)) if text.is_empty() => {}
                (Some(Stretch::Literal(last)), Stretch::Literal(text)) => last.push_str(&text),
                (Some(Stretch::Hole(last)), Stretch::Hole(name))
                    if last == MASK && name == MASK => {}
                (_, stretch) => joined.push(stretch),
            }
        }
        Self::Text(joined)
    }

    pub fn has_hole(&self) -> bool {
        match self {
            Self::Plain(_) => false,
            Self::Text(stretches) => {
                stretches.iter().any(|stretch| matches!(stretch, Stretch::Hole(_)))
            }
            Self::List(items) => items.iter().any(Self::has_hole),
            Self::Map(entries) => {
                entries.iter().any(|(key, value)| key.has_hole() || value.has_hole())
            }
            Self::Call(..) => true,
        }
    }

    /// Pulumi encrypts the names in a secret structure too. So it is one text, with only the holes that it holds.
    pub fn sealed(self) -> Self {
        if !matches!(self, Self::List(_) | Self::Map(_)) {
            return self;
        }
        let mut holes = BTreeSet::from([MASK]);
        self.collect_holes(&mut holes);
        Self::joined(holes.into_iter().map(|name| Stretch::Hole(name.to_owned())))
    }

    fn collect_holes<'s>(&'s self, holes: &mut BTreeSet<&'s str>) {
        match self {
            Self::Plain(_) => {}
            Self::Text(stretches) => {
                holes.extend(stretches.iter().filter_map(|stretch| match stretch {
                    Stretch::Hole(name) => Some(name.as_str()),
                    Stretch::Literal(_) => None,
                }))
            }
            Self::List(items) => items.iter().for_each(|item| item.collect_holes(holes)),
            Self::Map(entries) => entries.iter().for_each(|(_, value)| value.collect_holes(holes)),
            Self::Call(_, argument) => argument.collect_holes(holes),
        }
    }

    /// A structure or a call, or a path into one, as a hole that can stand inside a text.
    pub fn as_hole(&self, path: &[Step], secrets: &SecretInputs<'_>) -> Stretch {
        let path = if path.is_empty() { String::new() } else { format!(" at {}", path_text(path)) };
        Stretch::Hole(format!("${{{}{path}}}", flow(&sorted(self.value(secrets)), EmitStyle::Yaml)))
    }

    pub fn value(&self, secrets: &SecretInputs<'_>) -> Value {
        match self {
            Self::Plain(value) => secrets.number_masked(value.clone()),
            Self::Text(stretches) => Value::string(spelled(stretches, secrets)),
            Self::List(items) => {
                Value::List(items.iter().map(|item| item.value(secrets)).collect())
            }
            Self::Map(entries) => Value::map(entries.iter().map(|(key, value)| {
                let name = match key {
                    Self::Text(stretches) => spelled(stretches, secrets),
                    other => spelled(&[other.as_hole(&[], secrets)], secrets),
                };
                (name, value.value(secrets))
            })),
            Self::Call(function, argument) => {
                Value::map([(format!("fn::{function}"), argument.value(secrets))])
            }
        }
    }

    /// Pulumi leaves out an entry that is null, unless a function is given it.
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

/// The same value, with the entries of each map in the order of their names.
pub(super) fn sorted(value: Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.into_iter().map(sorted).collect()),
        Value::Map(mut entries) => {
            entries.sort_unstable_keys();
            Value::map(entries.into_iter().map(|(name, value)| (name, sorted(value))))
        }
        scalar => scalar,
    }
}

fn spelled(stretches: &[Stretch], secrets: &SecretInputs<'_>) -> String {
    let mut text = String::new();
    for (index, stretch) in stretches.iter().enumerate() {
        match stretch {
            Stretch::Hole(name) => text.push_str(name),
            Stretch::Literal(literal) => {
                let parts = secrets.around_passwords(literal);
                let escaped_parts = parts.iter().enumerate().map(|(place, part)| {
                    let is_last = place + 1 == parts.len() && index + 1 == stretches.len();
                    escaped(part, if is_last { "" } else { "secret" })
                });
                text.push_str(&escaped_parts.collect::<Vec<_>>().join(MASK));
            }
        }
    }
    text
}

/// Doubles each `$`, and each `[` that would seem to start a hole. `next` stands for what follows the text.
fn escaped(literal: &str, next: &str) -> String {
    let (mut text, mut rest) = (String::new(), literal);
    while let Some((before, _)) = rest.split_once('[') {
        let (_, run) = rest.split_at(before.len());
        rest = run.trim_start_matches('[');
        let following = if rest.is_empty() { next } else { rest };
        let times = if HOLE_WORDS.iter().any(|word| following.starts_with(word)) { 2 } else { 1 };
        text.push_str(before);
        text.push_str(&"[".repeat((run.len() - rest.len()) * times));
    }
    (text + rest).replace('$', "$$")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_text_cannot_be_taken_for_a_hole() {
        for (literal, next, written) in [
            ("${a.b} [secret]", "", "$${a.b} [[secret]"),
            ("[[ESC", "", "[[[[ESC"),
            ("[[1], [2]]", "", "[[1], [2]]"),
            ("a[", "", "a["),
            ("a[", "secret", "a[["),
        ] {
            assert_eq!(escaped(literal, next), written);
        }
    }

    #[test]
    fn how_a_text_was_cut_does_not_show() {
        let (literal, mask) =
            (|text: &str| Stretch::Literal(text.to_owned()), Stretch::Hole(MASK.to_owned()));
        let Described::Text(joined) = Described::joined([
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
