//! Finds a row in a table of built-in types, decompressing only the block that contains it.
//!
//! `scripts/provider_types` writes the tables. Its `table.py` documents the file format, and its
//! `rows.py` the format of a row.

use std::sync::OnceLock;

pub(super) struct ProviderTable {
    /// The provider versions that the table was made from, current first.
    pub versions: Vec<&'static str>,
    blocks: Vec<PackedRows>,
}

/// A compressed block of rows.
struct PackedRows {
    /// The key of the block's first row, in lower case.
    first_key: &'static str,
    packed: &'static [u8],
    text: OnceLock<String>,
}

#[derive(Clone, Copy)]
pub(super) struct TableRow<'t> {
    /// A letter for the kind of row, a space, and a token or the number of an object type.
    pub key: &'t str,
    pub text: &'t str,
}

impl ProviderTable {
    /// Parses the table's index without decompressing any rows.
    pub fn open(bytes: &'static [u8]) -> Option<Self> {
        let (index, packed) = bytes.split_at_checked(memchr::memmem::find(bytes, b"\n\n")? + 2)?;
        let mut lines =
            str::from_utf8(index).ok()?.lines().filter_map(|line| line.split_once('\t'));
        let versions = lines.next()?.0.split(' ').skip(2).collect();
        let (mut blocks, mut start) = (Vec::new(), 0);
        for (first_key, end) in lines {
            let end = end.parse().ok()?;
            blocks.push(PackedRows {
                first_key,
                packed: packed.get(start..end)?,
                text: OnceLock::new(),
            });
            start = end;
        }
        Some(Self { versions, blocks })
    }

    /// Returns the row with exactly this key, or else one whose key differs only in letter case.
    pub fn find(&self, key: &str) -> Option<TableRow<'_>> {
        self.find_all(key).into_iter().next()
    }

    /// Returns the rows whose keys differ from `key` at most in letter case, the exact one first.
    pub fn find_all(&self, key: &str) -> Vec<TableRow<'_>> {
        let lower = key.to_ascii_lowercase();
        let after = self.blocks.partition_point(|block| *block.first_key <= *lower);
        let block = after.checked_sub(1).and_then(|index| self.blocks.get(index));
        let rows = block.into_iter().flat_map(PackedRows::rows);
        let mut found = Vec::from_iter(rows.filter(|row| row.key.eq_ignore_ascii_case(key)));
        found.sort_by_key(|row| row.key != key);
        found
    }

    #[cfg(test)]
    pub fn rows(&self) -> impl Iterator<Item = TableRow<'_>> {
        self.blocks.iter().flat_map(PackedRows::rows)
    }
}

impl PackedRows {
    fn rows(&self) -> impl Iterator<Item = TableRow<'_>> {
        let text = self.text.get_or_init(|| {
            let bytes = miniz_oxide::inflate::decompress_to_vec(self.packed).unwrap_or_default();
            String::from_utf8(bytes).unwrap_or_default()
        });
        text.lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(key, text)| TableRow { key, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> ProviderTable {
        let [first, second] = ["r p:m:AB\tone\nr p:m:Ab\ttwo\n", "t 0\tthree\n"]
            .map(|rows| miniz_oxide::deflate::compress_to_vec(rows.as_bytes(), 9));
        let ends = (first.len(), first.len() + second.len());
        let index = format!("# 2 7.1.0 6.2.0\tcredit\nr p:m:ab\t{}\nt 0\t{}\n\n", ends.0, ends.1);
        ProviderTable::open([index.into_bytes(), first, second].concat().leak()).unwrap()
    }

    #[test]
    fn an_exact_key_wins_over_one_in_another_case() {
        let table = table();
        let found = |key| table.find(key).map(|row| row.text);
        assert_eq!(
            ["r p:m:Ab", "r p:m:ab", "t 0"].map(found),
            [Some("two"), Some("one"), Some("three")]
        );
        assert_eq!(["", "r p:m:A", "z", "é"].map(found), [None; 4]);
        assert_eq!(table.versions, ["7.1.0", "6.2.0"]);
    }

    #[test]
    fn only_the_block_of_a_row_is_unpacked() {
        let table = table();
        table.find("t 0");
        assert_eq!(
            Vec::from_iter(table.blocks.iter().map(|block| block.text.get().is_some())),
            [false, true]
        );
    }
}
