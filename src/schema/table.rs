//! Reads a table of built-in types without parsing it: its rows are sorted, so one is found by
//! bisection. `scripts/provider_types` writes the tables, and `docs/schemas.md` has their format.

use super::{Fields, InputType};
use std::cmp::Ordering;

/// Starts the name of a field that only the previous major release has.
pub(super) const PREVIOUS_ONLY: &str = "-";

#[derive(Clone, Copy)]
pub(super) struct ProviderTable {
    pub provider: &'static str,
    pub text: &'static str,
}

pub(super) struct TableRow {
    /// A letter for the kind of row, a space, and a token or the number of an object type.
    pub key: &'static str,
    fields: &'static str,
}

impl ProviderTable {
    /// The current major release and the one before, from the first line.
    pub fn majors(self) -> Option<[u16; 2]> {
        let mut majors =
            self.text.split(' ').skip(2).map(|text| text.split('.').next()?.parse().ok());
        Some([majors.next()??, majors.next()??])
    }

    /// The row with exactly this key, or else one whose key differs only in letter case.
    pub fn find(self, key: &str) -> Option<TableRow> {
        let rows = self.text.get(self.first_row_from(key)..)?.lines().filter_map(TableRow::read);
        let alike = rows.take_while(|row| row.key.eq_ignore_ascii_case(key));
        alike.min_by_key(|row| row.key != key)
    }

    /// The offset of the first row that does not sort before the key.
    fn first_row_from(self, key: &str) -> usize {
        let (mut low, mut high) = (0, self.text.len());
        while low < high {
            let before = self.text.get(..low + (high - low) / 2).unwrap_or_default();
            let start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let rest = self.text.get(start..).unwrap_or_default();
            match compare(rest.split('\t').next().unwrap_or_default(), key) {
                Ordering::Less => low = start + rest.find('\n').unwrap_or(rest.len()) + 1,
                _ => high = start,
            }
        }
        low
    }

    pub fn decode(self, row: &TableRow) -> Fields {
        let fields = row.fields.split(' ').filter_map(|field| field.rsplit_once('='));
        fields.map(|(name, shape)| (name.to_owned(), self.shape(shape))).collect()
    }

    fn shape(self, text: &str) -> InputType {
        match text.split_at_checked(1) {
            Some(("s", _)) => InputType::String,
            Some(("n", _)) => InputType::Number,
            Some(("i", _)) => InputType::Integer,
            Some(("b", _)) => InputType::Boolean,
            Some(("[", item)) => InputType::Array(Box::new(self.shape(item))),
            Some(("{", value)) => InputType::Map(Box::new(self.shape(value))),
            Some(("#", number)) => InputType::Ref(format!("{}#{number}", self.provider)),
            _ => InputType::Unknown,
        }
    }
}

impl TableRow {
    fn read(line: &'static str) -> Option<Self> {
        line.split_once('\t').map(|(key, fields)| Self { key, fields })
    }
}

fn compare(left: &str, right: &str) -> Ordering {
    let lower = |byte: u8| byte.to_ascii_lowercase();
    left.bytes().map(lower).cmp(right.bytes().map(lower))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: ProviderTable = ProviderTable {
        provider: "p",
        text: "# 1 7.1.0 6.2.0\tcredit\nr p:m:AB\ta=s\nr p:m:Ab\tb=[{#0 -c=?\nt 0\t\n",
    };

    #[test]
    fn an_exact_key_wins_over_one_in_another_case() {
        let found = |key| TABLE.find(key).map(|row| row.key);
        assert_eq!(found("r p:m:Ab"), Some("r p:m:Ab"));
        assert_eq!(found("r p:m:ab"), Some("r p:m:AB"));
        assert_eq!(found("t 0"), Some("t 0"));
        assert_eq!(["", "r p:m:A", "z", "é"].map(found), [None; 4]);
        assert_eq!(TABLE.majors(), Some([7, 6]));
    }

    #[test]
    fn a_row_decodes_to_its_shapes() {
        let fields = TABLE.decode(&TABLE.find("r p:m:Ab").unwrap());
        let map = InputType::Map(Box::new(InputType::Ref("p#0".to_owned())));
        assert_eq!(fields["b"], InputType::Array(Box::new(map)));
        assert_eq!(fields["-c"], InputType::Unknown);
    }
}
