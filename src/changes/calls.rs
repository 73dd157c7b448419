//! Matches the provider function calls of two snapshots, and finds what reads a call or a file.
//!
//! A call's label ends in a digest of its arguments, as in `aws:ec2:getAmi#21646b1b`. An edit of one
//! argument therefore changes the label, and every input that reads the result. Once both snapshots
//! use the same label for the call, only the argument differs.

use super::references::{
    entries_of, referenced_names, rename_references, set_entries, visit_strings,
};
use super::values::differences_over_time;
use crate::config::{Step, path_text};
use crate::text::{OrderedMap, OrderedSet, Text};
use crate::yaml::Value;
use foldhash::{HashMap, HashSet};

const FUNCTIONS: &str = "functions";
/// The most readers that are looked up for one call or file. A message lists fewer.
const MAX_READERS: usize = 100;

fn function_of(label: &str) -> &str {
    label.rsplit_once('#').map_or(label, |(function, _)| function)
}

/// Returns both snapshots with labels that do not depend on arguments, and so are also the same on
/// every stack: `aws:ec2:getAmi`, or `aws:ec2:getAmi#2` if the function is called more than once.
pub(super) fn with_stable_labels(old: &Value, new: &Value) -> [Value; 2] {
    let former = former_labels(old, new);
    let replaced: HashSet<&str> = former.values().copied().collect();
    let mut labels = OrderedSet::default();
    for section in ["resources", "outputs", FUNCTIONS] {
        entries_of(new, section).for_each(|(_, it)| labels.extend(calls_read_by(it, new)));
    }
    labels.extend(entries_of(new, FUNCTIONS).map(|(label, _)| label.as_str()));
    let old_labels = entries_of(old, FUNCTIONS).map(|(label, _)| label.as_str());
    labels.extend(old_labels.filter(|label| !replaced.contains(label)));

    let mut by_function: HashMap<&str, Vec<&str>> = HashMap::default();
    labels.iter().for_each(|label| by_function.entry(function_of(label)).or_default().push(label));
    let mut renames: HashMap<Text, Text> = HashMap::default();
    for (function, labels) in by_function {
        for (index, label) in labels.iter().enumerate() {
            let number = if labels.len() == 1 { String::new() } else { format!("#{}", index + 1) };
            let stable = Text::from(format!("{function}{number}"));
            renames.extend(former.get(label).map(|old| (Text::new(old), stable.clone())));
            renames.insert(Text::new(label), stable);
        }
    }
    [old, new].map(|snapshot| {
        let mut snapshot = rename_references(snapshot, &renames);
        let calls = entries_of(&snapshot, FUNCTIONS)
            .map(|(label, call)| (renames.get(label).unwrap_or(label).clone(), call.clone()));
        let mut calls = Vec::from_iter(calls);
        calls.sort_by(|(one, _), (other, _)| one.cmp(other));
        set_entries(&mut snapshot, FUNCTIONS, calls);
        snapshot
    })
}

fn find_call<'v>(snapshot: &'v Value, label: &str) -> Option<(&'v str, &'v Value)> {
    let Value::Map(calls) = snapshot.get(FUNCTIONS)? else { return None };
    calls.get_key_value(label).map(|(label, call)| (label.as_str(), call))
}

/// Returns the labels of the calls in `snapshot` that `value` refers to, in order.
fn calls_read_by<'v>(value: &Value, snapshot: &'v Value) -> Vec<&'v str> {
    let mut labels = Vec::new();
    visit_strings(value, &mut |text| {
        let names = referenced_names(text).into_iter();
        labels.extend(names.filter_map(|(name, _)| Some(find_call(snapshot, name)?.0)));
    });
    labels
}

/// Maps each label that only `new` has to the label of the same call in `old`. Two calls are the
/// same if one input reads them, or if they are the only unmatched calls of their function.
fn former_labels<'v>(old: &'v Value, new: &'v Value) -> HashMap<&'v str, &'v str> {
    let only_in = |one: &'v Value, other| {
        let labels = entries_of(one, FUNCTIONS).map(|(label, _)| label.as_str());
        OrderedSet::from_iter(labels.filter(|label| find_call(other, label).is_none()))
    };
    let (mut removed, mut added) = (only_in(old, new), only_in(new, old));
    let mut former = HashMap::default();
    let mut readers = Vec::from_iter(
        ["outputs", "resources"].iter().filter_map(|it| Some([old.get(it)?, new.get(it)?])),
    );
    while !removed.is_empty()
        && !added.is_empty()
        && let Some(reader) = readers.pop()
    {
        for difference in differences_over_time(reader) {
            let [Some(before), Some(after)] = &difference.change.values else { continue };
            let before = calls_read_by(before, old).into_iter().filter(|it| removed.contains(it));
            let after = calls_read_by(after, new).into_iter().filter(|it| added.contains(it));
            for (before, after) in Vec::from_iter(before.zip(after)) {
                if function_of(before) == function_of(after)
                    && added.contains(after)
                    && removed.swap_remove(before)
                {
                    added.swap_remove(after);
                    former.insert(after, before);
                    let calls = find_call(old, before).zip(find_call(new, after));
                    readers.extend(calls.map(|((_, old), (_, new))| [old, new]));
                }
            }
        }
    }
    let mut rest: HashMap<&str, [Vec<&str>; 2]> = HashMap::default();
    for (side, labels) in [removed, added].into_iter().enumerate() {
        labels.into_iter().for_each(|it| rest.entry(function_of(it)).or_default()[side].push(it));
    }
    for [removed, added] in rest.values() {
        if let ([before], [after]) = (&removed[..], &added[..]) {
            former.insert(after, before);
        }
    }
    former
}

/// An entry of a section, such as `["resources", "web"]`.
type Entry<'v> = [&'v str; 2];

/// For each function call and file of a snapshot, the entries that read it directly.
pub(super) struct Readers<'v>(OrderedMap<Entry<'v>, OrderedSet<Entry<'v>>>);

impl<'v> Readers<'v> {
    pub fn new(snapshot: &'v Value) -> Self {
        let mut readers: OrderedMap<Entry, OrderedSet<Entry>> = OrderedMap::default();
        let is_file = |text: &str| snapshot.get("files").is_some_and(|it| it.get(text).is_some());
        for section in ["resources", "outputs", FUNCTIONS] {
            for (name, value) in entries_of(snapshot, section) {
                let mut add = |read| _ = readers.entry(read).or_default().insert([section, name]);
                calls_read_by(value, snapshot).into_iter().for_each(|it| add([FUNCTIONS, it]));
                visit_strings(value, &mut |text| {
                    if is_file(text) {
                        add(["files", text]);
                    }
                });
            }
        }
        Self(readers)
    }

    /// Returns the resources and outputs that depend on the call or file at `path`, directly or
    /// through other calls.
    pub fn of(&self, path: &[Step]) -> Vec<String> {
        let [Step::Field(section), Step::Field(name), ..] = path else { return Vec::new() };
        let mut reached = OrderedSet::from_iter([[section.as_str(), name.as_str()]]);
        let mut next = 0;
        while let Some(entry) = reached.get_index(next).filter(|_| reached.len() <= MAX_READERS) {
            let readers = self.0.get(entry).into_iter().flatten();
            reached.extend(readers.take(MAX_READERS));
            next += 1;
        }
        let readers = reached.iter().skip(1).filter(|[section, _]| *section != FUNCTIONS);
        readers.map(|entry| path_text(&entry.map(|name| Step::Field(name.into())))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::parse;

    #[test]
    fn calls_of_one_function_are_told_apart_by_their_readers() {
        let old = parse(
            "functions: {'f#a': {x: 1}, 'f#b': {x: '${f#a.id}'}, 'f#c': {x: 3}}
outputs: {one: '${f#b.id}', two: '${f#c.id}'}",
        );
        let new = parse(
            "functions: {'f#p': {x: 4}, 'f#q': {x: '${f#r.id}'}, 'f#r': {x: 2}}
outputs: {one: '${f#q.id}', two: '${f#p.id}'}",
        );
        let [old, new] = with_stable_labels(&old, &new);
        let readers = Readers::new(&new);
        let changes = differences_over_time([&old, &new]).into_iter().map(|it| it.change.path);
        let lines = changes.map(|path| format!("{} {:?}", path_text(&path), readers.of(&path)));
        assert_eq!(
            Vec::from_iter(lines),
            [r#"functions.f#2.x ["outputs.two"]"#, r#"functions.f#3.x ["outputs.one"]"#]
        );
    }
}
