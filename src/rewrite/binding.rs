//! Chooses a reference that delivers a use's value without holding it.

use crate::pulumi::host::{self, Era, Raw};
use crate::pulumi::{Found, Veil};
use crate::resolve::{Analysis, Slot, Type, Use, Verdict};
use crate::yaml::Value;

pub(crate) const OTHER_SHAPES: &str = "a hooked project (`compiler: pyamlfix compile`) or a \
    rendered one (Pulumi-src.yaml) can inline it when it is plain text in a stack file";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    /// A typed alias, which the host reads raw.
    Alias(Raw),
    /// `${key}` itself. Structures, and the values in them, are never guessed.
    Native,
    /// `${key}` with an empty string after it, which makes text of a nested number.
    AsText,
    /// A string alias that is always secret, for a structure in another namespace.
    SecretText,
}

/// The type that an untyped placeholder's values look like, if the stacks agree.
/// A secret is always a string.
pub(crate) fn looks_like(verdicts: &[Verdict<'_>]) -> Result<Option<Type>, String> {
    let mut types = verdicts.iter().filter_map(|verdict| match verdict {
        Verdict::Wanted(_, value) => Type::of(value),
        Verdict::Hidden(Veil::Secret) => Some(Type::String),
        _ => None,
    });
    types.try_fold(None, |so_far: Option<Type>, ty| match so_far {
        Some(other) if other.raw() != ty.raw() => Err(format!(
            "it is {} on one stack and {} on another",
            other.with_article(),
            ty.with_article()
        )),
        Some(Type::Number) => Ok(so_far),
        _ => Ok(Some(ty)),
    })
}

/// A binding that is right for every verdict, or why there is none.
/// With `quoted`, a scalar that the CLI would respell counts as quoted already.
pub(crate) fn choose(
    analysis: &Analysis<'_>,
    used: &Use<'_>,
    verdicts: &[Verdict<'_>],
    quoted: bool,
) -> Result<Binding, String> {
    if used.mention.slot != Slot::Expression {
        return Err("Pulumi takes no reference in this place".to_owned());
    }
    let ty = match used.target.ty() {
        Some(ty) => Some(ty),
        None if used.is_placeholder() => {
            let elsewhere = || looks_like(&analysis.verdicts(used)).ok().flatten();
            looks_like(verdicts)?.or_else(elsewhere).or(Some(Type::String))
        }
        None => None,
    };
    let raw = ty.and_then(Type::raw).map(|raw| if used.mention.whole { raw } else { Raw::String });
    let candidates: &[Binding] = match (ty, raw) {
        (Some(Type::Json), _) => return json(analysis, used, verdicts),
        (Some(ty), _) if ty.respells() => {
            return Err(format!("no alias can make {}", ty.with_article()));
        }
        (_, Some(raw)) if used.address.path.is_empty() => &[Binding::Alias(raw)],
        (_, Some(Raw::String)) if used.mention.whole => &[Binding::Native, Binding::AsText],
        _ => &[Binding::Native],
    };
    let fault = |binding: Binding| {
        verdicts.iter().find_map(|verdict| fault(binding, used, raw, verdict, quoted))
    };
    let working = candidates.iter().copied().find(|&binding| fault(binding).is_none());
    working.ok_or_else(|| candidates.last().copied().and_then(fault).unwrap_or_default())
}

/// The CLI's own text for a hidden structure is JSON. `fn::toJSON` will not do: older hosts give
/// a nested secret in clear through it, and do not make a witness of such a structure secret.
fn json(
    analysis: &Analysis<'_>,
    used: &Use<'_>,
    verdicts: &[Verdict<'_>],
) -> Result<Binding, String> {
    let is_text = |it: &Verdict| it.found().is_some_and(|found| found.node.scalar().is_some());
    let hidden = verdicts.iter().any(|verdict| verdict.veil().is_some());
    if !hidden || verdicts.iter().any(is_text) {
        Err("no alias can make JSON text of plain text".to_owned())
    } else if !used.address.path.is_empty() {
        Err("no alias can make JSON text of a part of a key".to_owned())
    } else if used.address.key.is_of(analysis.project.name) {
        Ok(Binding::Alias(Raw::String))
    } else {
        Ok(Binding::SecretText)
    }
}

fn fault(
    binding: Binding,
    used: &Use<'_>,
    raw: Option<Raw>,
    verdict: &Verdict<'_>,
    quoted: bool,
) -> Option<String> {
    match verdict {
        Verdict::Hidden(Veil::Secret)
            if binding == Binding::Native && raw.is_some_and(|it| it != Raw::String) =>
        {
            Some("a secret inside a structure is always a string".to_owned())
        }
        Verdict::Wanted(found, wanted) => {
            let as_quoted = || found.quoted(|found| deliver(binding, used, found));
            let delivered = if quoted && binding == Binding::Alias(Raw::String) {
                as_quoted()
            } else {
                deliver(binding, used, found)
            };
            let bare =
                found.node.scalar().is_some_and(|it| it.is_bare()) && raw == Some(Raw::String);
            let unquoted = if bare { ", until it is quoted" } else { "" };
            let says = |it: &Value| {
                format!("{} would arrive as {}{unquoted}", found.written(), it.describe())
            };
            (delivered.as_ref() != Some(wanted)).then(|| {
                delivered
                    .as_ref()
                    .map_or_else(|| format!("Pulumi cannot read {}", found.written()), says)
            })
        }
        _ => None,
    }
}

fn deliver(binding: Binding, used: &Use<'_>, found: &Found<'_>) -> Option<Value> {
    let value = match binding {
        Binding::Alias(raw) => found.aliased(raw)?,
        Binding::AsText => Value::string(host::interpolate(&found.guessed(Era::Current)?)),
        Binding::Native | Binding::SecretText => found.guessed(Era::Current)?,
    };
    Some(used.in_place(value))
}
