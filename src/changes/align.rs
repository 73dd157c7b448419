//! Matches the items of two lists, or the lines of two strings, so that an insertion does not make
//! everything after it differ.

use super::change::Hunk;
use crate::yaml::Value;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::quality::FixedState;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

/// An item's index in the old list and in the new one. `None` where that list lacks it.
pub(super) type Pair = [Option<usize>; 2];

/// The fields that name an item of a list, as `name` does for an environment variable.
const NAME_FIELDS: [&str; 6] = ["name", "Name", "key", "Key", "id", "Sid"];
/// How many inserted items are skipped, at most, in search of an edited item's counterpart.
const LOOKAHEAD: usize = 8;

/// Pairs equal items, then items with the same name, then items that resemble each other.
pub(super) fn align_items(old: &[Value], new: &[Value]) -> Vec<Pair> {
    let [old_hashes, new_hashes] = [old, new].map(|it| Vec::from_iter(it.iter().map(hash_value)));
    let mut pairs = Vec::new();
    let mut unequal = 0;
    for (is_equal, ranges) in runs(&old_hashes, &new_hashes) {
        if is_equal {
            pairs.extend(in_order(ranges));
        } else {
            unequal += ranges[0].len().max(ranges[1].len());
            align_by_name([old, new], ranges, &mut pairs);
        }
    }
    // From `[a, a, b]` to `[a, b, b]` is one edit, and not a removal and an insertion.
    let in_place = old_hashes.iter().zip(&new_hashes).filter(|(old, new)| old != new).count();
    let has_names = old.first().and_then(item_name).is_some();
    if old.len() == new.len() && in_place <= unequal && !has_names {
        return in_order([0..old.len(), 0..new.len()]).collect();
    }
    pairs
}

fn align_by_name(lists: [&[Value]; 2], ranges: [Range<usize>; 2], pairs: &mut Vec<Pair>) {
    // An item with no name gets a key that equals no other.
    let [old_names, new_names] = [0, 1].map(|side| {
        let name = |index: usize| item_name(&lists[side][index]).ok_or((side, index));
        Vec::from_iter(ranges[side].clone().map(name))
    });
    for (is_equal, run) in runs(&old_names, &new_names) {
        let run = [0, 1].map(|side| {
            let offset = ranges[side].start;
            offset + run[side].start..offset + run[side].end
        });
        if is_equal { pairs.extend(in_order(run)) } else { align_by_likeness(lists, run, pairs) }
    }
}

/// Pairs each item of the shorter range with the most similar of the next items of the longer one.
fn align_by_likeness(lists: [&[Value]; 2], ranges: [Range<usize>; 2], pairs: &mut Vec<Pair>) {
    let (short, long) = if ranges[0].len() <= ranges[1].len() { (0, 1) } else { (1, 0) };
    let pair = |in_short: Option<usize>, in_long| {
        if short == 0 { [in_short, Some(in_long)] } else { [Some(in_long), in_short] }
    };
    let (mut next, end) = (ranges[long].start, ranges[long].end);
    for index in ranges[short].clone() {
        let surplus = (end - next) - (ranges[short].end - index);
        let candidates = (next..=next + surplus.min(LOOKAHEAD)).rev();
        let best = candidates
            .max_by_key(|other| likeness(&lists[short][index], &lists[long][*other]))
            .unwrap_or(next);
        pairs.extend((next..best).map(|skipped| pair(None, skipped)));
        pairs.push(pair(Some(index), best));
        next = best + 1;
    }
    pairs.extend((next..end).map(|rest| pair(None, rest)));
}

/// Counts the equal fields of two maps, or the bytes that two strings start and end with.
fn likeness(one: &Value, other: &Value) -> usize {
    match (one, other) {
        (Value::Map(fields), _) => {
            fields.iter().filter(|(name, value)| other.get(name) == Some(value)).count()
        }
        (Value::String(one), Value::String(other)) => {
            let is_equal = |(one, other): &(u8, u8)| one == other;
            one.bytes().zip(other.bytes()).take_while(is_equal).count()
                + one.bytes().rev().zip(other.bytes().rev()).take_while(is_equal).count()
        }
        _ => 0,
    }
}

fn item_name(item: &Value) -> Option<u64> {
    NAME_FIELDS.iter().find_map(|field| item.get(field)).map(hash_value)
}

fn in_order([old, new]: [Range<usize>; 2]) -> impl Iterator<Item = Pair> {
    old.zip(new).map(|(old, new)| [Some(old), Some(new)])
}

/// Splits two sequences into runs that are equal (`true`) and runs that are not. The search is
/// bounded, so sequences that differ throughout do not take quadratic time.
fn runs<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<(bool, [Range<usize>; 2])> {
    let mut runs: Vec<(bool, [Range<usize>; 2])> = Vec::new();
    let mut ends = [0, 0];
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, old, new) = operation.as_tag_tuple();
        let (is_equal, starts) = (tag == DiffTag::Equal, ends);
        ends = [starts[0] + old.len(), starts[1] + new.len()];
        match runs.last_mut() {
            Some((last, [old, new])) if *last == is_equal => [old.end, new.end] = ends,
            _ => runs.push((is_equal, [starts[0]..ends[0], starts[1]..ends[1]])),
        }
    }
    runs
}

/// Hashes a value so that the order of a map's entries does not matter.
pub(super) fn hash_value(value: &Value) -> u64 {
    let state = FixedState::default();
    match value {
        Value::Null => 0,
        Value::Bool(flag) => state.hash_one(("boolean", flag)),
        Value::Number(number) => state.hash_one(("number", number.to_bits())),
        Value::String(text) => state.hash_one(text),
        Value::List(items) => {
            items.iter().fold(1, |so_far, item| state.hash_one((so_far, hash_value(item))))
        }
        Value::Map(entries) => entries.iter().fold(2, |so_far: u64, (name, value)| {
            so_far.wrapping_add(state.hash_one((name, hash_value(value))))
        }),
    }
}

/// Returns the lines that differ, or nothing if neither string has several lines. Two base64
/// strings, such as a machine's user data, are compared by the text that they encode.
pub(super) fn changed_lines(old: &str, new: &str) -> Vec<Hunk> {
    let decode = |text: &str| String::from_utf8(STANDARD.decode(text).ok()?).ok();
    let decoded = decode(old).zip(decode(new));
    let texts = decoded.as_ref().map_or([old, new], |(old, new)| [old, new]);
    if !texts.iter().any(|text| text.trim_end().contains('\n')) {
        return Vec::new();
    }
    // Text that ends in a newline has an empty last line.
    let texts = texts.map(|text| Vec::from_iter(text.split('\n')));
    let changed = runs(&texts[0], &texts[1]).into_iter().filter(|(is_equal, _)| !is_equal);
    let hunks = changed.map(|(_, ranges)| Hunk {
        line: ranges[1].start + 1,
        lines: [0, 1].map(|side| ranges[side].clone().map(|at| texts[side][at].into()).collect()),
        is_decoded: decoded.is_some(),
    });
    hunks.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aligned(old: &str, new: &str) -> String {
        let [Value::List(old), Value::List(new)] = [old, new].map(crate::changes::parse) else {
            unreachable!()
        };
        let index = |index: Option<usize>| index.map_or("_".into(), |it| it.to_string());
        let pairs = align_items(&old, &new).into_iter().map(|pair| pair.map(index).concat());
        Vec::from_iter(pairs).join(" ")
    }

    #[test]
    fn an_edited_item_keeps_its_counterpart_beside_an_insertion() {
        for (old, new, expected) in [
            ("[a, b]", "[x, a, b]", "_0 01 12"),
            ("[a, b, c]", "[a, c]", "00 1_ 21"),
            ("[a, a, b]", "[a, b, b]", "00 11 22"),
            ("[web-1]", "[db, web-2]", "_0 01"),
            ("[{a: 1, b: 1}]", "[{a: 2, b: 2}, {a: 1, b: 3}]", "_0 01"),
            ("[{name: a}, {name: b, v: 1}]", "[{name: b, v: 2}, {name: c}]", "0_ 10 _1"),
        ] {
            assert_eq!(aligned(old, new), expected, "{old} to {new}");
        }
    }

    #[test]
    fn a_lost_last_newline_is_a_removed_empty_line() {
        let expected = Hunk { line: 3, lines: [vec![String::new()], vec![]], is_decoded: false };
        assert_eq!(changed_lines("a\nb\n", "a\nb"), [expected]);
    }
}
