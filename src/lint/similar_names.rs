//! Guesses which name a misspelt or outdated reference was intended for.

use crate::config::Step;
use crate::program::Reference;
use crate::text::{is_typo_of, letters_of, other_number, split_words};
use foldhash::{HashMap, HashSet};

/// The most findings that get a suggestion, since each search compares every known name.
pub(super) const MAX_SUGGESTIONS: usize = 20;

/// Prefixes that other languages put before a name, as in `${var.size}`.
const PREFIXES: [&str; 8] =
    ["config", "configuration", "variables", "resources", "var", "vars", "local", "inputs"];

/// Returns `size` for `${config.size}` or `${ size }`, and `None` if there is nothing to strip.
pub(super) fn name_without_prefix<'r>(reference: &'r Reference<'_>) -> Option<&'r str> {
    match reference.path.first() {
        Some(Step::Field(name)) if PREFIXES.contains(&reference.name.as_str()) => {
            Some(name.trim_end())
        }
        _ => Some(reference.name.trim()).filter(|name| *name != reference.name),
    }
}

/// True if two names differ by a typo or by one word, as `siteUrl` and `siteBaseUrl` do. It pairs an
/// unknown reference with an unused name, so that one warning is given for the two.
pub(super) fn is_typo_or_rename(one: &str, other: &str) -> bool {
    let (mut shorter, mut longer) = (split_words(one), split_words(other));
    if shorter.len() > longer.len() {
        std::mem::swap(&mut shorter, &mut longer);
    }
    let mut rest = longer.iter();
    let has_one_word_more = shorter.len() >= 2
        && longer.len() == shorter.len() + 1
        && shorter.iter().all(|word| rest.any(|other| other == word));
    has_one_word_more || is_typo_of(one, other)
}

/// A set of names, each with a value, that finds the name behind a typo without comparing them all.
/// It is a prefix tree, and a search leaves a branch as soon as that needs too many edits.
pub(super) struct NameIndex<T> {
    /// The root node for each sequence of digits, since a typo never changes a name's digits.
    roots: HashMap<String, usize>,
    nodes: Vec<IndexNode<T>>,
}

struct IndexNode<T> {
    children: Vec<(char, usize)>,
    /// The names that end at this node.
    names: Vec<(String, T)>,
}

/// Returns a name's digits, and the characters that `is_typo_of` compares.
fn digits_and_letters(name: &str) -> (String, Vec<char>) {
    let letters = letters_of(name);
    (letters.matches(char::is_numeric).collect(), letters.chars().collect())
}

impl<T: Clone> NameIndex<T> {
    pub fn new<'n>(names: impl IntoIterator<Item = (&'n str, T)>) -> Self {
        let mut index = Self { roots: HashMap::default(), nodes: Vec::new() };
        for (name, value) in names {
            let (digits, letters) = digits_and_letters(name);
            let mut node = index.roots.get(&digits).copied().unwrap_or_else(|| index.add_node());
            index.roots.insert(digits, node);
            for letter in letters {
                node = index.child(node, letter).unwrap_or_else(|| index.add_child(node, letter));
            }
            if let Some(node) = index.nodes.get_mut(node) {
                node.names.push((name.to_owned(), value));
            }
        }
        index
    }

    fn add_node(&mut self) -> usize {
        self.nodes.push(IndexNode { children: Vec::new(), names: Vec::new() });
        self.nodes.len() - 1
    }

    fn add_child(&mut self, parent: usize, letter: char) -> usize {
        let child = self.add_node();
        if let Some(parent) = self.nodes.get_mut(parent) {
            parent.children.push((letter, child));
        }
        child
    }

    fn child(&self, parent: usize, letter: char) -> Option<usize> {
        let mut children = self.nodes.get(parent)?.children.iter();
        children.find(|(other, _)| *other == letter).map(|(_, child)| *child)
    }

    /// Returns the value of the closest name of which `name` is a typo, as `is_typo_of` decides.
    pub fn find(&self, name: &str) -> Option<T> {
        let (digits, letters) = digits_and_letters(name);
        let accepts = |other: &str| is_typo_of(name, other);
        let root = *self.roots.get(&digits)?;
        // Only a name of twelve bytes may have two typos, and the other is at most two shorter.
        let max_edits = if name.len() < 10 { 1 } else { 2 };
        // A state is a node and the number of letters used. Each round allows one more edit.
        let (mut pending, mut seen) = (vec![(root, 0)], HashSet::default());
        for edits in 0..=max_edits {
            let mut edited = Vec::new();
            while let Some((id, used)) = pending.pop() {
                let (node, rest) = (self.nodes.get(id)?, letters.get(used..)?);
                if !seen.insert((id, used)) {
                    continue;
                }
                if let Some(&letter) = rest.first() {
                    pending.extend(self.child(id, letter).map(|child| (child, used + 1)));
                } else if let Some((_, value)) = node.names.iter().find(|(other, _)| accepts(other))
                {
                    return Some(value.clone());
                }
                if edits == max_edits {
                    continue;
                }
                // A letter is missing, wrong or extra, or two are swapped.
                edited.extend(node.children.iter().map(|&(_, child)| (child, used)));
                if !rest.is_empty() {
                    edited.extend(node.children.iter().map(|&(_, child)| (child, used + 1)));
                    edited.push((id, used + 1));
                }
                if let [first, second, ..] = *rest {
                    let swapped = self.child(id, second).and_then(|id| self.child(id, first));
                    edited.extend(swapped.map(|child| (child, used + 2)));
                }
            }
            pending = edited;
        }
        // A plural such as `policies` is more edits away than the search above allows.
        let node = other_number(&letters_of(name))?
            .chars()
            .try_fold(root, |node, letter| self.child(node, letter))?;
        let mut names = self.nodes.get(node)?.names.iter();
        names.find(|(other, _)| accepts(other)).map(|(_, value)| value.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_exactly_what_is_typo_of_accepts() {
        let names = "a db DB host hots hosts hos ghost region regoin re_gion subnet1 subnet2 \
            subent1 minSize maxSize instanceCount instnaceCuont instanceCnt nstanceCoun \
            instanceAmount xinstanceCountx größe gröse policy policies box boxes aws asw hostId";
        for name in names.split(' ') {
            for other in names.split(' ') {
                let found = NameIndex::new([(other, ())]).find(name);
                assert_eq!(found.is_some(), is_typo_of(name, other), "{name} {other}");
            }
        }
        let index = NameIndex::new(names.split(' ').map(|name| (name, name)));
        assert_eq!(index.find("instance-count"), Some("instanceCount"));
    }

    #[test]
    fn a_similar_name_differs_by_a_typo_or_one_word() {
        for (one, other, is_similar) in [
            ("digest-shop-web", "digest-web", true),
            ("siteUrl", "siteBaseUrl", true),
            ("regoin", "region", true),
            ("url", "siteUrl", false),
            ("a", "b", false),
        ] {
            assert_eq!(is_typo_or_rename(one, other), is_similar, "{one}");
        }
    }
}
