//! Matches each input group of an edited program with the same group before the edit.

use crate::ids::IdList;
use crate::program::{Input, InputGroupId, InputGroupPart, InputGroups, Owner, Program};
use foldhash::{HashMap, HashSet};
use std::hash::Hash;

/// Maps each input group of the edited program to its old id, or to `None` if the group is new.
pub(super) struct Counterparts(IdList<InputGroups, Option<InputGroupId>>);

impl Counterparts {
    /// Matches resources, function calls and outputs by position, for an edit that may rename them.
    pub fn by_position(before: &Program<'_>, after: &Program<'_>) -> Self {
        Self::match_by(before, after, |program| {
            program.input_groups.map(|input_group| input_group.owner)
        })
    }

    /// Matches resources, function calls and outputs by name, for an edit that may add or move
    /// them.
    pub fn by_name(before: &Program<'_>, after: &Program<'_>) -> Self {
        Self::match_by(before, after, |program| {
            // Calls of the same function share a name, so they are numbered in order.
            let mut calls: HashMap<&str, HashSet<Owner>> = HashMap::default();
            program.input_groups.map(|input_group| {
                let mut number = 0;
                if let Owner::Function(_) = input_group.owner {
                    let earlier = calls.entry(input_group.name).or_default();
                    earlier.insert(input_group.owner);
                    number = earlier.len();
                }
                (std::mem::discriminant(&input_group.owner), input_group.name.to_owned(), number)
            })
        })
    }

    /// Matches groups that are the same part of the same owner. `owners` returns, for each group,
    /// the key that identifies its owner.
    fn match_by<K: Eq + Hash>(
        before: &Program<'_>,
        after: &Program<'_>,
        owners: impl Fn(&Program<'_>) -> IdList<InputGroups, K>,
    ) -> Self {
        let (old_owners, new_owners) = (owners(before), owners(after));
        let old = before
            .input_groups
            .with_ids()
            .filter(|(_, input_group)| !matches!(input_group.part, InputGroupPart::Label(_)));
        let old: HashMap<_, InputGroupId> =
            old.map(|(id, input_group)| ((&old_owners[id], &input_group.part), id)).collect();
        let mut counterparts = after.input_groups.map(|_| None);
        for (id, input_group) in after.input_groups.with_ids() {
            counterparts[id] = old.get(&(&new_owners[id], &input_group.part)).copied();
        }
        Self(counterparts)
    }

    /// Returns the new id and the old id of each input group of the edited program.
    pub fn pairs(&self) -> impl Iterator<Item = (InputGroupId, Option<InputGroupId>)> {
        self.0.with_ids().map(|(new, old)| (new, *old))
    }

    /// Translates an input of the edited program to the same input before the edit.
    pub fn old_input(&self, input: &Input) -> Option<Input> {
        Some(Input { input_group: self.0[input.input_group]?, path: input.path.clone() })
    }

    /// Returns the input groups that the edit removed.
    pub fn lost(&self, before: &Program<'_>) -> Vec<InputGroupId> {
        let kept: HashSet<&InputGroupId> = self.0.iter().flatten().collect();
        let input_groups = before.input_groups.with_ids();
        let lost = input_groups.filter(|(id, input_group)| {
            !matches!(input_group.part, InputGroupPart::Label(_)) && !kept.contains(id)
        });
        lost.map(|(id, _)| id).collect()
    }
}
