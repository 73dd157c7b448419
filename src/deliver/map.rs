//! Maps whose keys are computed.

use super::{Content, Delivery, Marks, Unknown};
use crate::text::{Table, Text};

/// Builds a map whose keys may be computed. With an unknown key, the whole map is unknown.
pub(crate) struct MapBuilder {
    entries: Table<(Text, Delivery)>,
    computed_keys: Vec<Delivery>,
    unknown: Vec<Delivery>,
}

impl MapBuilder {
    pub fn new(size: usize) -> Self {
        let (computed_keys, unknown) = Default::default();
        Self { entries: Table::with_capacity(size), computed_keys, unknown }
    }

    pub fn insert_named(&mut self, name: &Text, value: Delivery) {
        self.entries.insert((name.clone(), value));
    }

    pub fn insert(&mut self, key: Delivery, value: Delivery) {
        match key.content() {
            Content::String(name) => _ = self.entries.insert((name.clone(), value)),
            _ => self.unknown.extend([key.clone(), value]),
        }
        if key.is(Marks::SECRET | Marks::TENTATIVE | Marks::FAILED) {
            self.computed_keys.push(key);
        }
    }

    pub fn finish(mut self) -> Delivery {
        let known = Delivery::map(self.entries).computed_from(&self.computed_keys);
        if self.unknown.is_empty() {
            return known;
        }
        self.unknown.push(known);
        let all = Delivery::list(self.unknown.into());
        Delivery::unknown(Unknown::Map(all.fingerprint()), None).computed_from(&[all])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_key(key: Delivery) -> Delivery {
        let mut map = MapBuilder::new(1);
        map.insert(key, Delivery::number(1.0));
        map.finish()
    }

    #[test]
    fn a_key_makes_the_whole_map_secret_or_unknown() {
        assert_eq!(with_key(Delivery::string("a")).show(), "{a: 1}");
        assert!(with_key(Delivery::string("a").marked(Marks::SECRET)).is(Marks::SECRET));
        assert!(with_key(Delivery::unknown(Unknown::Builtin("cwd"), None)).is(Marks::UNKNOWN));
    }
}
