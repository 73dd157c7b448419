//! Decides what kind of change two differing values are.

use super::equivalence::Equivalence;
use super::json_text::Inner;
use super::{json_text, possibly_equal, provably_equal};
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
pub(crate) struct Classification {
    pub kind: DriftKind,
    pub likeness: Equivalence,
    pub note: Option<String>,
    /// Where two JSON texts really differ.
    pub inside: Vec<Inner>,
}

impl Classification {
    fn new(kind: DriftKind, equivalence: Equivalence) -> Self {
        let note = equivalence.name_and_note().map(|(_, note)| note.to_owned());
        Self { kind, likeness: equivalence, note, inside: Vec::new() }
    }

    pub(super) fn real(equivalence: Equivalence) -> Self {
        Self::new(DriftKind::Real, equivalence)
    }

    pub(super) fn with_note(self, note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..self }
    }
}

/// Whether `wide` is what a float32 makes of `short`, and `short` is how that float32 is written.
fn is_widened_float32(wide: &str, short: &str) -> bool {
    let (Some(wide), Ok(single)) = (Decimal::parse(wide), short.parse::<f32>()) else {
        return false;
    };
    let exact = || Decimal::parse(&format!("{:.160e}", f64::from(single)));
    Decimal::parse(&format!("{single:e}")) == Decimal::parse(short)
        && single.fract() != 0.0
        && (Decimal::of(single.into()).as_ref() == Some(&wide) || exact() == Some(wide))
}

/// `None` for two spellings of one JSON number.
pub(super) fn classify(old: &Json, new: &Json) -> Option<Classification> {
    let same_type = std::mem::discriminant(old) == std::mem::discriminant(new);
    let kind_if_equal = if same_type { DriftKind::Spelling } else { DriftKind::Type };
    if (old.is_string() || new.is_string())
        && let (Some(before), Some(after)) =
            (json_text::as_collection(old), json_text::as_collection(new))
    {
        return Some(match json_text::diff(&before, &after) {
            differences if differences.is_empty() => {
                Classification::new(kind_if_equal, Equivalence::Json)
            }
            differences => {
                let classification =
                    Classification::real(json_text::overall_equivalence(&differences));
                Classification { inside: differences, ..classification }
            }
        });
    }
    let (Some(before), Some(after)) =
        (possibly_equal::scalar_text(old), possibly_equal::scalar_text(new))
    else {
        return Some(Classification::real(possibly_equal::detect(old, new)));
    };
    Some(match provably_equal::detect(before, after) {
        Some(Equivalence::Number) if same_type && old.is_number() => return None,
        equivalence if before == after => {
            Classification::new(kind_if_equal, equivalence.unwrap_or(Equivalence::None))
                .with_note("the same text in another type")
        }
        Some(equivalence) => Classification::new(kind_if_equal, equivalence),
        None if is_widened_float32(before, after) || is_widened_float32(after, before) => {
            Classification::new(DriftKind::Float32, Equivalence::None)
                .with_note("equal as 32-bit floats")
        }
        None => Classification::real(possibly_equal::detect(old, new)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn each_kind_of_change_is_recognised() {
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
