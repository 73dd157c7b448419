//! Classifies two differing values as really different, or equal but for spelling or type.

use super::equivalence::Equivalence;
use super::json_text::JsonDifference;
use super::{json_text, possibly_equal, provably_equal};
use crate::infer::Decimal;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DriftKind {
    /// Equal values of one type: `"6h"` and `"360m"`.
    Spelling,
    /// Equal as 32-bit floats: `0.10000000149011612` and `0.1`.
    Float32,
    /// Equal values of different types: `"80"` and `80`.
    Type,
    /// The values cannot be proven equal.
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

/// The result of comparing the two values of a change.
#[derive(Clone, Debug)]
pub(crate) struct Classification {
    pub kind: DriftKind,
    pub equivalence: Equivalence,
    /// An explanation for the user, such as "equal as durations".
    pub note: Option<String>,
    /// The differences in content, if the values are JSON strings.
    pub json_differences: Vec<JsonDifference>,
}

impl Classification {
    fn new(kind: DriftKind, equivalence: Equivalence) -> Self {
        let note = equivalence.name_and_note().map(|(_, note)| note.to_owned());
        Self { kind, equivalence, note, json_differences: Vec::new() }
    }

    pub(super) fn real(equivalence: Equivalence) -> Self {
        Self::new(DriftKind::Real, equivalence)
    }

    pub(super) fn with_note(self, note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..self }
    }
}

/// True if `short` is the shortest spelling of a fractional `f32`, and `wide` is that `f32` printed
/// as an `f64` or in full. For example, `0.1` widens to `0.10000000149011612`.
fn is_widened_float32(wide: &str, short: &str) -> bool {
    let (Some(wide), Ok(single)) = (Decimal::parse(wide), short.parse::<f32>()) else {
        return false;
    };
    let exact = || Decimal::parse(&format!("{:.160e}", f64::from(single)));
    Decimal::parse(&format!("{single:e}")) == Decimal::parse(short)
        && single.fract() != 0.0
        && (Decimal::from_f64(single.into()).as_ref() == Some(&wide) || exact() == Some(wide))
}

/// Classifies the change from `old` to `new`. Returns `None` for two spellings of one JSON number,
/// such as `1` and `1.0`, which is not a change at all.
/// The values may differ only in spelling, in type or by float32 rounding. Any change that is not
/// provably one of those is `Real`.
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
                Classification { json_differences: differences, ..classification }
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
