//! A resource's properties with their secret and unknown parts marked, and the diff of two.

use super::{Change, Kind, kind};
use crate::config::{MASK, Step};
use crate::text::OrderedMap;
use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub(super) enum Tree<'a> {
    Unknown,
    /// Only ever compared.
    Secret(&'a Json),
    Leaf(&'a Json),
    List(Vec<Tree<'a>>),
    Map(OrderedMap<&'a str, Tree<'a>>),
}

pub(super) const ABSENT: &Tree = &Tree::Leaf(&Json::Null);

impl<'a> Tree<'a> {
    pub fn child(&self, step: &Step) -> &Self {
        match (self, step) {
            (Self::Unknown | Self::Secret(_), _) => Some(self),
            (Self::List(items), Step::Index(index)) => items.get(*index),
            (Self::Map(entries), Step::Field(name)) => entries.get(name.as_str()),
            _ => None,
        }
        .unwrap_or(ABSENT)
    }

    pub fn at(&self, path: &[Step]) -> &Self {
        path.iter().fold(self, Self::child)
    }

    fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.any(test)),
            Self::Map(entries) => entries.values().any(|value| value.any(test)),
            leaf => test(leaf),
        }
    }

    pub fn has_secret(&self) -> bool {
        self.any(&|leaf| matches!(leaf, Self::Secret(_)))
    }

    pub fn has_unknown(&self) -> bool {
        self.any(&|leaf| matches!(leaf, Self::Unknown))
    }

    fn shown(&self) -> Json {
        match self {
            Self::Unknown => "[unknown]".into(),
            Self::Secret(_) => MASK.into(),
            Self::Leaf(json) => (*json).clone(),
            Self::List(items) => items.iter().map(Self::shown).collect(),
            Self::Map(entries) => entries.iter().map(|(name, it)| (*name, it.shown())).collect(),
        }
    }
}

impl Change {
    pub(super) fn secret(resource: &str, path: &[Step]) -> Self {
        let hidden = Self::whole(resource, "a secret, so it is not compared");
        Self { path: path.to_vec(), old: MASK.into(), new: MASK.into(), ..hidden }
    }
}

/// Appends a change for each place below `path` where the trees differ.
pub(super) fn diff(
    resource: &str,
    path: &mut Vec<Step>,
    old: &Tree<'_>,
    new: &Tree<'_>,
    out: &mut Vec<Change>,
) {
    let steps: Vec<Step> = match (old, new) {
        (_, Tree::Unknown) | (Tree::Unknown, _) => return,
        (Tree::Secret(a) | Tree::Leaf(a), Tree::Secret(b) | Tree::Leaf(b)) if a == b => return,
        (Tree::List(a), Tree::List(b)) => (0..a.len().max(b.len())).map(Step::Index).collect(),
        (Tree::Map(a), Tree::Map(b)) => {
            let added = b.keys().filter(|name| !a.contains_key(*name));
            a.keys().chain(added).map(|name| Step::Field((*name).into())).collect()
        }
        // One side may hold in clear what the other marks.
        _ if old.has_secret() || new.has_secret() => {
            return out.push(Change::secret(resource, path));
        }
        _ => {
            let (old, new) = (old.shown(), new.shown());
            let found: Option<(Kind, _)> = kind::classify(&old, &new);
            let change = |(kind, note)| Change {
                resource: resource.to_owned(),
                path: path.clone(),
                old,
                new,
                kind,
                note,
            };
            return out.extend(found.map(change));
        }
    };
    for step in steps {
        let (old, new) = (old.child(&step), new.child(&step));
        path.push(step);
        diff(resource, path, old, new, out);
        path.pop();
    }
}
