//! A value that is known in part, and how it is written so that no text can be taken for a hole.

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

    /// Pulumi encrypts the names in a secret structure too. So it is one text, which has only
    /// its holes and its public values.
    fn sealed(self) -> Self {
        if !matches!(self, Self::List(_) | Self::Map(_)) {
            return self;
        }
        let mut holes = BTreeSet::from([MASK.to_owned()]);
        self.collect_holes(&mut holes);
        Self::joined(holes.into_iter().map(Stretch::Hole))
    }

    /// The value of an `fn::secret`. If no hole shows that it is secret, the call itself does.
    pub fn kept_secret(self) -> Self {
        match self.sealed() {
            Self::Plain(Value::Null) => Self::Plain(Value::Null),
            sealed if sealed.has_hole() || sealed.value() == Value::string("") => sealed,
            public => Self::Call("secret", Box::new(public)),
        }
    }

    fn collect_holes(&self, holes: &mut BTreeSet<String>) {
        match self {
            Self::Text(stretches)
                if stretches.iter().all(
                    |stretch| !matches!(stretch, Stretch::Literal(text) if !text.is_empty()),
                ) =>
            {
                holes.extend(stretches.iter().filter_map(|stretch| match stretch {
                    Stretch::Hole(name) => Some(name.clone()),
                    Stretch::Literal(_) => None,
                }))
            }
            Self::Plain(Value::Null) => {}
            Self::Plain(_) | Self::Text(_) => _ = holes.insert(self.spelled_as_hole(&[])),
            Self::List(items) => items.iter().for_each(|item| item.collect_holes(holes)),
            Self::Map(entries) => entries.iter().for_each(|(_, value)| value.collect_holes(holes)),
            Self::Call(_, argument) => argument.collect_holes(holes),
        }
    }

    /// A structure or a call, or a path into one, as a hole that can stand inside a text.
    pub fn as_hole(&self, path: &[Step]) -> Stretch {
        Stretch::Hole(self.spelled_as_hole(path))
    }

    fn spelled_as_hole(&self, path: &[Step]) -> String {
        let path = if path.is_empty() { String::new() } else { format!(" at {}", path_text(path)) };
        format!("${{{}{path}}}", flow(&sorted(self.value()), EmitStyle::Yaml))
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Plain(value) => value.clone(),
            Self::Text(stretches) => Value::string(spelled(stretches)),
            Self::List(items) => Value::List(items.iter().map(|item| item.value()).collect()),
            Self::Map(entries) => Value::map(entries.iter().map(|(key, value)| {
                let name = match key {
                    Self::Text(stretches) => spelled(stretches),
                    other => spelled(&[other.as_hole(&[])]),
                };
                (name, value.value())
            })),
            Self::Call(function, argument) => {
                Value::map([(format!("fn::{function}"), argument.value())])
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

fn spelled(stretches: &[Stretch]) -> String {
    let mut text = String::new();
    for (index, stretch) in stretches.iter().enumerate() {
        match stretch {
            Stretch::Hole(name) => text.push_str(name),
            Stretch::Literal(literal) => {
                text.push_str(&escaped(
                    literal,
                    if index + 1 == stretches.len() { "" } else { "secret" },
                ));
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
