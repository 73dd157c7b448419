//! Represents a resource's properties independently of the tool, and diffs two sets of them.

use super::align::Alignment;
use super::change::{Drift, DriftCause, Pattern};
use super::equivalence::Equivalence;
use super::kind::Classification;
use super::{kind, possibly_equal};
use crate::config::{MASK, Step};
use crate::eval::{Comparison, Nested, find_differences};
use crate::text::OrderedMap;
use foldhash::HashMap;
use serde_json::Value as Json;

/// A JSON value with its secret and unknown parts marked. An absent value is `Leaf(Null)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tree {
    /// A value that is not known until deployment.
    Unknown,
    /// A secret. Its content is compared, and never shown.
    Secret(Json),
    Leaf(Json),
    List(Vec<Tree>),
    Map(OrderedMap<String, Tree>),
}

static ABSENT: Tree = Tree::Leaf(Json::Null);

impl Default for Tree {
    fn default() -> Self {
        ABSENT.clone()
    }
}

impl Nested for Tree {
    fn child_steps(&self) -> Vec<Step> {
        match self {
            Self::List(items) => (0..items.len()).map(Step::Index).collect(),
            Self::Map(entries) => entries.keys().map(|name| Step::Field(name.into())).collect(),
            _ => Vec::new(),
        }
    }

    /// Every part of a secret or unknown value is itself secret or unknown.
    fn child(&self, step: &Step) -> Option<&Self> {
        match (self, step) {
            (Self::Unknown | Self::Secret(_), _) => Some(self),
            (Self::List(items), Step::Index(index)) => items.get(*index),
            (Self::Map(entries), Step::Field(name)) => entries.get(name.as_str()),
            _ => None,
        }
    }
}

impl Tree {
    /// Returns the subtree at `path`, or null if there is none.
    pub fn at(&self, path: &[Step]) -> &Self {
        path.iter().try_fold(self, Self::child).unwrap_or(&ABSENT)
    }

    pub fn leaf_paths(&self) -> Vec<Vec<Step>> {
        let below = |step: Step| {
            let paths = self.child(&step).unwrap_or(&ABSENT).leaf_paths().into_iter();
            paths.map(move |path| [vec![step.clone()], path].concat())
        };
        match self.child_steps() {
            steps if steps.is_empty() => vec![Vec::new()],
            steps => steps.into_iter().flat_map(below).collect(),
        }
    }

    fn any_leaf(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.any_leaf(test)),
            Self::Map(entries) => entries.values().any(|value| value.any_leaf(test)),
            leaf => test(leaf),
        }
    }

    pub fn has_secret(&self) -> bool {
        self.any_leaf(&|leaf| matches!(leaf, Self::Secret(_)))
    }

    pub fn has_unknown(&self) -> bool {
        self.any_leaf(&|leaf| matches!(leaf, Self::Unknown))
    }

    pub fn is_absent(&self) -> bool {
        *self == ABSENT
    }

    /// Returns how the items of two lists correspond, if `self` has more than `new` and its extra
    /// items are not simply the last ones.
    pub fn shifted_items(&self, new: &Self) -> Option<Alignment> {
        match (self, new) {
            (Self::List(old), Self::List(new)) if old.len() > new.len() && !new.is_empty() => {
                let [old, new] =
                    [old, new].map(|items| Vec::from_iter(items.iter().map(Self::to_masked_json)));
                Some(Alignment::new(&old, &new)).filter(Alignment::is_shifted)
            }
            _ => None,
        }
    }

    /// Returns the content of a string, even a secret one.
    fn text(&self) -> Option<&str> {
        match self {
            Self::Secret(json) | Self::Leaf(json) => json.as_str(),
            _ => None,
        }
    }

    fn to_masked_json(&self) -> Json {
        match self {
            Self::Unknown => "[unknown]".into(),
            Self::Secret(_) => MASK.into(),
            Self::Leaf(json) => json.clone(),
            Self::List(items) => items.iter().map(Self::to_masked_json).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(name, tree)| (name, tree.to_masked_json())).collect()
            }
        }
    }
}

/// Masks each change where any of `trees` has a secret. A value can be marked secret in one tree
/// (say, the outputs) and be in plain text in another. Where the trees may have a list's items at
/// different indexes, a secret anywhere in that list counts.
pub(super) fn mask_marked_secrets(changes: Vec<Drift>, trees: &[&Tree]) -> Vec<Drift> {
    let mut has_secret: HashMap<Vec<Step>, bool> = HashMap::default();
    let mask = |change: Drift| {
        let shifted_list = change.shifted_list_depth.and_then(|depth| change.path.get(..depth));
        let scope = shifted_list.or(change.list_with_extra_item()).unwrap_or(&change.path);
        let is_secret = !change.path.is_empty()
            && *has_secret
                .entry(scope.to_vec())
                .or_insert_with(|| trees.iter().any(|tree| tree.at(scope).has_secret()));
        if is_secret { change.into_masked() } else { change }
    };
    changes.into_iter().map(mask).collect()
}

impl Drift {
    pub(super) fn mark_found_by_refresh(mut self) -> Self {
        let note = "a refresh reads back the value on the left";
        self.classification.note = Some(
            self.classification.note.map_or(note.to_owned(), |text| format!("{note}; {text}")),
        );
        // No deployment is planned, so nothing shows that one would remove what the provider added.
        let outlasts_deployment = self.is_typical_of_providers()
            && !self.is_only_in_state()
            && self.classification.equivalence != Equivalence::Empty;
        Self { cause: DriftCause::ReadBack, outlasts_deployment, ..self }
    }
}

/// Returns a change for each place where `old` and `new` differ. `path` is the position of the two
/// trees within the resource.
pub(super) fn diff(resource: &str, path: &[Step], old: &Tree, new: &Tree) -> Vec<Drift> {
    let found = find_differences([Some(old), Some(new)], |inner_path, sides| {
        let [old, new] = sides.map(|side| side.unwrap_or(&ABSENT));
        let path = [path, inner_path].concat();
        if let Some(alignment) = old.shifted_items(new) {
            return Comparison::Differs(diff_shifted_items(
                resource,
                &path,
                [old, new],
                &alignment,
            ));
        }
        match compare(resource, &path, old, new) {
            Comparison::Same => Comparison::Same,
            Comparison::CompareChildren => Comparison::CompareChildren,
            Comparison::Differs(change) => {
                let pattern = detect_pattern(old, new)
                    .filter(|_| change.classification.equivalence != Equivalence::Empty);
                Comparison::Differs(vec![Drift { pattern, ..change }])
            }
        }
    });
    found.into_iter().flatten().collect()
}

/// Diffs two lists by the items that correspond. An item that only `old` has is reported at its
/// index there, and any other change at its index in `new`.
fn diff_shifted_items(
    resource: &str,
    path: &[Step],
    [old, new]: [&Tree; 2],
    alignment: &Alignment,
) -> Vec<Drift> {
    let changes = alignment.new_indexes().flat_map(|(old_index, new_index)| {
        let item_path = [path, &[Step::Index(new_index.unwrap_or(old_index))]].concat();
        let new_item = new_index.map_or(&ABSENT, |index| new.at(&[Step::Index(index)]));
        diff(resource, &item_path, old.at(&[Step::Index(old_index)]), new_item)
    });
    changes.map(|change| Drift { shifted_list_depth: Some(path.len()), ..change }).collect()
}

/// Returns the pattern that two differing values fit, if any.
fn detect_pattern(old: &Tree, new: &Tree) -> Option<Pattern> {
    if new.is_absent() {
        return Some(Pattern::OnlyInState);
    }
    let ending = new.text()?.strip_prefix(old.text()?)?;
    let is_newlines = ending.ends_with('\n') && ending.trim_matches(['\r', '\n']).is_empty();
    is_newlines.then_some(Pattern::DroppedNewline)
}

fn compare(resource: &str, path: &[Step], old: &Tree, new: &Tree) -> Comparison<Drift> {
    let differs = |old, new, classification| {
        Comparison::Differs(Drift::new(resource, path, old, new, classification))
    };
    match (old, new) {
        _ if old == new => Comparison::Same,
        (_, Tree::Unknown) | (Tree::Unknown, _) => Comparison::Same,
        (Tree::Secret(a) | Tree::Leaf(a), Tree::Secret(b) | Tree::Leaf(b)) if a == b => {
            Comparison::Same
        }
        (Tree::List(a), Tree::List(b))
            if a.len() > 1 && a.len() == b.len() && is_reordered(old, new) =>
        {
            differs(
                old.to_masked_json(),
                new.to_masked_json(),
                Classification::real(Equivalence::Order),
            )
        }
        (Tree::List(_), Tree::List(_)) | (Tree::Map(_), Tree::Map(_)) => {
            Comparison::CompareChildren
        }
        _ if old.has_secret() || new.has_secret() => {
            Comparison::Differs(Drift::masked(resource, path))
        }
        _ => {
            let (old, new) = (old.to_masked_json(), new.to_masked_json());
            match kind::classify(&old, &new) {
                Some(classification)
                    if classification.equivalence == Equivalence::None
                        && new.is_null()
                        && is_field_in_a_list(path) =>
                {
                    differs(old, new, Classification::real(Equivalence::AddedByProvider))
                }
                Some(classification) => differs(old, new, classification),
                None => Comparison::Same,
            }
        }
    }
}

/// True for a path such as `ingress[0].description`. Providers fill in defaults for the fields of a
/// list's items, and then compare whole items.
fn is_field_in_a_list(path: &[Step]) -> bool {
    matches!(path.last(), Some(Step::Field(_)))
        && path.iter().any(|step| matches!(step, Step::Index(_)))
}

/// True if two lists have the same items in a different order, and none is secret or unknown.
fn is_reordered(old: &Tree, new: &Tree) -> bool {
    let is_visible = |tree: &Tree| !tree.has_secret() && !tree.has_unknown();
    is_visible(old)
        && is_visible(new)
        && possibly_equal::is_reordered(&old.to_masked_json(), &new.to_masked_json())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(items: &[Tree]) -> Tree {
        Tree::List(items.to_vec())
    }

    #[test]
    fn unknown_values_are_skipped_and_secret_changes_are_masked() {
        let (one, two) = (Tree::Leaf(1.into()), Tree::Leaf(2.into()));
        assert!(diff("it", &[], &one, &Tree::Unknown).is_empty());
        assert!(diff("it", &[], &one, &Tree::Secret(1.into())).is_empty());
        let changes =
            diff("it", &[], &list(&[one.clone(), two]), &list(&[one, Tree::Secret(3.into())]));
        let [change] = &changes[..] else { panic!("{}", changes.len()) };
        assert_eq!(change.path, [Step::Index(1)]);
        assert_eq!([&change.old, &change.new], [MASK; 2]);
    }

    #[test]
    fn only_newlines_at_the_end_count_as_dropped() {
        let pattern = |old: &str, new: &str| {
            detect_pattern(&Tree::Secret(old.into()), &Tree::Leaf(new.into()))
        };
        assert_eq!(pattern("a\nb", "a\nb\n\n"), Some(Pattern::DroppedNewline));
        for (old, new) in [("a\n", "a"), ("a", "ab\n"), ("a", "b\n")] {
            assert_eq!(pattern(old, new), None, "{old:?} and {new:?}");
        }
    }

    #[test]
    fn a_list_in_another_order_is_one_change() {
        let [a, b] = ["a", "b"].map(|text| Tree::Leaf(text.into()));
        let changes = diff("it", &[], &list(&[a.clone(), b.clone()]), &list(&[b, a]));
        assert!(
            changes.iter().map(|drift| drift.classification.equivalence).eq([Equivalence::Order])
        );
    }
}
