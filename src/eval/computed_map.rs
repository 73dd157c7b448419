//! Builds maps whose keys are expressions, such as `{"${name}": 1}`.

use super::delivered::UnknownSource;
use super::{Content, DeliveredValue};
use crate::text::Table;

/// Builds a map from evaluated keys and values. An unknown key makes the whole map unknown, and a
/// secret key makes it secret.
pub(crate) fn map_with_computed_keys(
    entries: &[(DeliveredValue, DeliveredValue)],
) -> DeliveredValue {
    let (mut known, mut unknown) = (Table::with_capacity(entries.len()), Vec::new());
    for (key, value) in entries {
        match key.content() {
            Content::String(name) => _ = known.insert((name.clone(), value.clone())),
            _ => unknown.extend([key.clone(), value.clone()]),
        }
    }
    let keys: Vec<DeliveredValue> = entries.iter().map(|(key, _)| key.clone()).collect();
    let known = DeliveredValue::map(known).computed_from(&keys);
    if unknown.is_empty() {
        return known;
    }
    unknown.push(known);
    let all = DeliveredValue::list(unknown.into());
    DeliveredValue::unknown(UnknownSource::Structure(all.fingerprint()), None).computed_from(&[all])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Marks;

    fn with_key(key: DeliveredValue) -> DeliveredValue {
        map_with_computed_keys(&[(key, DeliveredValue::number(1.0))])
    }

    #[test]
    fn a_key_makes_the_whole_map_secret_or_unknown() {
        assert_eq!(with_key(DeliveredValue::string("a")).to_short_text(), "{a: 1}");
        assert!(
            with_key(DeliveredValue::string("a").with_marks(Marks::SECRET)).has_mark(Marks::SECRET)
        );
        assert!(
            with_key(DeliveredValue::unknown(UnknownSource::Builtin("cwd"), None))
                .has_mark(Marks::UNKNOWN)
        );
    }
}
