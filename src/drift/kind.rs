//! Decides what kind of change two differing scalars are.

use crate::infer::Decimal;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Spelling,
    Float32,
    Type,
    Real,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Spelling => "spelling",
            Self::Float32 => "float32",
            Self::Type => "type",
            Self::Real => "real",
        }
    }
}

fn spelling(json: &Json) -> Option<&str> {
    match json {
        Json::String(text) => Some(text),
        Json::Number(number) => Some(number.as_str()),
        Json::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        _ => None,
    }
}

fn switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Whether `wide` is what a float32 makes of `short`, and `short` is how that float32 is written.
fn is_widened(wide: &Decimal, short: &str) -> bool {
    let Ok(single) = short.parse::<f32>() else { return false };
    let exact = || Decimal::parse(&format!("{:.160e}", f64::from(single)));
    Decimal::parse(&format!("{single:e}")) == Decimal::parse(short)
        && single.fract() != 0.0
        && (Decimal::of(single.into()).as_ref() == Some(wide) || exact().as_ref() == Some(wide))
}

/// Whether `old` could be `new`, cut or rounded to fewer decimals.
fn is_rounded(old: &str, new: &str, exact: &Decimal) -> bool {
    let places = old.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let step = 10f64.powi(-i32::try_from(places).unwrap_or(i32::MAX));
    let gap = old.parse::<f64>().and_then(|old| Ok((old - new.parse::<f64>()?).abs()));
    usize::try_from(exact.places()).is_ok_and(|it| it > places) && gap.is_ok_and(|gap| gap < step)
}

/// The kind and a note, or `None` for two spellings of one JSON number.
pub(super) fn classify(old: &Json, new: &Json) -> Option<(Kind, Option<String>)> {
    let (Some(before), Some(after)) = (spelling(old), spelling(new)) else {
        return Some((Kind::Real, None));
    };
    let same_type = std::mem::discriminant(old) == std::mem::discriminant(new);
    let equal = if same_type { Kind::Spelling } else { Kind::Type };
    let noted = |kind, note: &str| Some((kind, Some(note.to_owned())));
    match (Decimal::parse(before), Decimal::parse(after)) {
        _ if before == after => noted(Kind::Type, "the same text in another type"),
        (Some(a), Some(b)) if a == b && same_type && old.is_number() => None,
        (Some(a), Some(b)) if a == b => {
            noted(equal, "equal as numbers; as versions or ids they would differ, so you decide")
        }
        (Some(a), Some(b)) if is_widened(&a, after) || is_widened(&b, before) => {
            noted(Kind::Float32, "equal as 32-bit floats")
        }
        (Some(_), Some(b)) if is_rounded(before, after, &b) => noted(
            Kind::Real,
            "the provider may be rounding, and no spelling cures that; ignoring changes to it \
             (`ignoreChanges`, or `ignore_changes`) would hide this diff and every later change, and not deploy the value",
        ),
        _ if switch(before).is_some() && switch(before) == switch(after) => {
            noted(equal, "likely equal: both mean the same as a switch")
        }
        _ => Some((Kind::Real, None)),
    }
}
