//! Detects that a new snapshot masks a value which the old snapshot may contain in plain text.

use super::SECRET_MARKER_PREFIX;
use crate::config::MASK;
use crate::text::Text;
use crate::yaml::Value;
use foldhash::HashMap;

/// True if `new` has a secret in a place where `old` did not. Rotating a secret does not count.
pub(crate) fn masks_new_secret<'v>(new: &'v Value, old: Option<&'v Value>) -> bool {
    match (new, old) {
        _ if old == Some(new) => false,
        (Value::Map(new), Some(Value::Map(old))) => {
            // A call's label changes with its arguments, so match a new label to a removed call of
            // the same function.
            let function = |label: &'v Text| label.split_once('#').map(|(function, _)| function);
            let gone = old.iter().filter(|(name, _)| !new.contains_key(*name));
            let former_calls: HashMap<&str, &Value> =
                gone.filter_map(|(label, call)| Some((function(label)?, call))).collect();
            new.iter().any(|(name, value)| {
                let old = old.get(name).or_else(|| former_calls.get(function(name)?).copied());
                name.contains(SECRET_MARKER_PREFIX) && old.is_none() || masks_new_secret(value, old)
            })
        }
        (Value::Map(new), _) => new.iter().any(|(name, value)| {
            name.contains(SECRET_MARKER_PREFIX) || masks_new_secret(value, None)
        }),
        (Value::List(items), _) => items.iter().enumerate().any(|(index, item)| {
            masks_new_secret(
                item,
                if let Some(Value::List(old)) = old { old.get(index) } else { None },
            )
        }),
        // A bare `[secret]` has no name to compare. If the string got shorter, the mask may now
        // cover text that was visible, so the next arm treats it as new.
        (Value::String(new), Some(Value::String(old)))
            if !new.contains(MASK) || new.len() >= old.len() =>
        {
            let mut known = Vec::from_iter(secret_names(old));
            secret_names(new).any(|name| {
                known.iter().position(|old| *old == name).map(|at| known.swap_remove(at)).is_none()
            })
        }
        (Value::String(new), _) => new.contains(SECRET_MARKER_PREFIX),
        _ => false,
    }
}

/// Returns the names in a string's secret markers: `pin` for `[secret pin 3f2a]`. All outputs share
/// one name, since a snapshot never contained their values.
fn secret_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .split(SECRET_MARKER_PREFIX)
        .skip(1)
        .filter_map(|rest| rest.trim_start().split([' ', ']']).next());
    names.map(|name| if name.starts_with("${") { "an output" } else { name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_is_no_new_secret_and_a_newly_masked_value_is() {
        for (old, new, is_new) in [
            ("db://[secret pin 1111]@a", "db://[secret pin 2222]@b", false),
            ("db://1234@a", "db://[secret pin]@a", true),
            ("[secret a]:1234", "x:[secret b]", true),
            ("[secret a]:1234", "[secret a]:[secret a]", true),
            ("[secret]:1234", "[secret]", true),
            ("1234", "5678", false),
        ] {
            assert_eq!(
                masks_new_secret(&Value::string(new), Some(&Value::string(old))),
                is_new,
                "{new}"
            );
        }
    }
}
