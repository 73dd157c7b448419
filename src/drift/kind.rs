//! Decides what kind of change two differing values are.

use super::json_text::Inner;
use super::likeness::Likeness;
use super::{alike, json_text, reading};
use crate::infer::Decimal;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DriftKind {
    Spelling,
    Float32,
    Type,
    Real,
}

impl DriftKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Spelling => "spelling",
            Self::Float32 => "float32",
            Self::Type => "type",
            Self::Real => "real",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub kind: DriftKind,
    pub likeness: Likeness,
    pub note: Option<String>,
    /// Where two JSON texts really differ.
    pub inside: Vec<Inner>,
}

impl Ruling {
    fn new(kind: DriftKind, likeness: Likeness) -> Self {
        let note = likeness.words().map(|(_, note)| note.to_owned());
        Self { kind, likeness, note, inside: Vec::new() }
    }

    pub(super) fn real(likeness: Likeness) -> Self {
        Self::new(DriftKind::Real, likeness)
    }

    pub(super) fn noting(self, note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..self }
    }
}

/// Whether `wide` is what a float32 makes of `short`, and `short` is how that float32 is written.
fn is_widened(wide: &str, short: &str) -> bool {
    let (Some(wide), Ok(single)) = (Decimal::parse(wide), short.parse::<f32>()) else {
        return false;
    };
    let exact = || Decimal::parse(&format!("{:.160e}", f64::from(single)));
    Decimal::parse(&format!("{single:e}")) == Decimal::parse(short)
        && single.fract() != 0.0
        && (Decimal::of(single.into()).as_ref() == Some(&wide) || exact() == Some(wide))
}

/// `None` for two spellings of one JSON number.
pub(super) fn classify(old: &Json, new: &Json) -> Option<Ruling> {
    let same_type = std::mem::discriminant(old) == std::mem::discriminant(new);
    let equal = if same_type { DriftKind::Spelling } else { DriftKind::Type };
    if (old.is_string() || new.is_string())
        && let (Some(before), Some(after)) = (json_text::structure(old), json_text::structure(new))
    {
        return Some(match json_text::differences(&before, &after) {
            inside if inside.is_empty() => Ruling::new(equal, Likeness::Json),
            inside => {
                let ruling = Ruling::real(json_text::likeness(&inside));
                Ruling { inside, ..ruling }
            }
        });
    }
    let (Some(before), Some(after)) = (alike::spelling(old), alike::spelling(new)) else {
        return Some(Ruling::real(alike::likeness(old, new)));
    };
    Some(match reading::equal_as(before, after) {
        Some(Likeness::Number) if same_type && old.is_number() => return None,
        likeness if before == after => Ruling::new(equal, likeness.unwrap_or(Likeness::None))
            .noting("the same text in another type"),
        Some(likeness) => Ruling::new(equal, likeness),
        None if is_widened(before, after) || is_widened(after, before) => {
            Ruling::new(DriftKind::Float32, Likeness::None).noting("equal as 32-bit floats")
        }
        None => Ruling::real(alike::likeness(old, new)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn two_values_differ_in_spelling_type_width_or_for_real() {
        for (old, new, kind) in [
            (json!("6h"), json!("360m"), DriftKind::Spelling),
            (json!("{\"a\": 1}"), json!({"a": 1}), DriftKind::Type),
            (json!("80"), json!(80), DriftKind::Type),
            (json!(0.10000000149011612), json!(0.1), DriftKind::Float32),
            (json!(16777216), json!(16777217), DriftKind::Real),
            (json!("eu-west-1"), json!("EU-WEST-1"), DriftKind::Real),
        ] {
            assert_eq!(classify(&old, &new).unwrap().kind, kind, "{old} {new}");
        }
        assert!(classify(&json!(1), &json!(1.0)).is_none());
    }
}
