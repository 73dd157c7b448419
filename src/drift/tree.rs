//! Represents a resource's properties independently of the tool, and diffs two sets of them.

use super::change::{Drift, DriftCause};
use super::equivalence::Equivalence;
use super::kind::Classification;
use super::{kind, possibly_equal};
use crate::config::{MASK, Step};
use crate::eval::{Comparison, Nested, find_differences};
use crate::text::OrderedMap;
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

impl Drift {
    /// Masks both values if any of `trees` has a secret at this path. A value can be marked secret
    /// in one tree (say, the outputs) and be in plain text in another.
    pub(super) fn mask_if_marked_secret(self, trees: &[&Tree]) -> Self {
        if self.path.is_empty() || !trees.iter().any(|tree| tree.at(&self.path).has_secret()) {
            return self;
        }
        self.into_masked()
    }

    pub(super) fn mark_found_by_refresh(mut self) -> Self {
        let note = "a refresh reads back the value on the left";
        self.classification.note = Some(
            self.classification.note.map_or(note.to_owned(), |text| format!("{note}; {text}")),
        );
        Self { cause: DriftCause::ReadBack, ..self }
    }
}

/// Returns a change for each place where `old` and `new` differ. `path` is the position of the two
/// trees within the resource.
pub(super) fn diff(resource: &str, path: &[Step], old: &Tree, new: &Tree) -> Vec<Drift> {
    find_differences([Some(old), Some(new)], |inner_path, sides| {
        let [old, new] = sides.map(|side| side.unwrap_or(&ABSENT));
        compare(resource, &[path, inner_path].concat(), old, new)
    })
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
    fn a_list_in_another_order_is_one_change() {
        let [a, b] = ["a", "b"].map(|text| Tree::Leaf(text.into()));
        let changes = diff("it", &[], &list(&[a.clone(), b.clone()]), &list(&[b, a]));
        assert!(
            changes.iter().map(|drift| drift.classification.equivalence).eq([Equivalence::Order])
        );
    }
}
