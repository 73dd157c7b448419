//! Tells whether a snapshot masks something that its earlier version may hold in clear.

use super::SECRET_HOLE;
use crate::config::MASK;
use crate::text::Text;
use crate::yaml::Value;
use foldhash::HashMap;

/// Whether `new` has a secret at a place where `old` did not have it. A rotated secret is not new.
pub(crate) fn masks_more<'v>(new: &'v Value, old: Option<&'v Value>) -> bool {
    match (new, old) {
        _ if old == Some(new) => false,
        (Value::Map(new), Some(Value::Map(old))) => {
            // A call is labelled by a digest of its arguments, so it has a new name whenever they change.
            let function = |label: &'v Text| label.split_once('#').map(|(function, _)| function);
            let gone = old.iter().filter(|(name, _)| !new.contains_key(*name));
            let former_calls: HashMap<&str, &Value> =
                gone.filter_map(|(label, call)| Some((function(label)?, call))).collect();
            new.iter().any(|(name, value)| {
                let old = old.get(name).or_else(|| former_calls.get(function(name)?).copied());
                name.contains(SECRET_HOLE) && old.is_none() || masks_more(value, old)
            })
        }
        (Value::Map(new), _) => {
            new.iter().any(|(name, value)| name.contains(SECRET_HOLE) || masks_more(value, None))
        }
        (Value::List(items), _) => items.iter().enumerate().any(|(index, item)| {
            masks_more(item, if let Some(Value::List(old)) = old { old.get(index) } else { None })
        }),
        // A bare mask does not say what it stands for, so it may have grown over the text beside it.
        (Value::String(new), Some(Value::String(old)))
            if !new.contains(MASK) || new.len() >= old.len() =>
        {
            let mut known = Vec::from_iter(secret_names(old));
            secret_names(new).any(|name| {
                known.iter().position(|old| *old == name).map(|at| known.swap_remove(at)).is_none()
            })
        }
        (Value::String(new), _) => new.contains(SECRET_HOLE),
        _ => false,
    }
}

/// The `pin` of each `[secret pin 3f2a]` in a text. An output was never in clear, so all outputs count as one.
fn secret_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .split(SECRET_HOLE)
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
            assert_eq!(masks_more(&Value::string(new), Some(&Value::string(old))), is_new, "{new}");
        }
    }
}
