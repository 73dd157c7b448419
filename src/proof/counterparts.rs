//! Matches the receivers of an edited program with those that it had before.

use crate::ids::IdList;
use crate::program::{Input, Owner, Program, ReceiverId, ReceiverPart, Receivers};
use foldhash::{HashMap, HashSet};
use std::hash::Hash;

/// For each receiver of the edited program, the one that it was before. `None` for a new one.
pub(super) struct Counterparts(IdList<Receivers, Option<ReceiverId>>);

impl Counterparts {
    /// For an edit that keeps the order of resources, calls and outputs, and may change their names.
    pub fn by_position(before: &Program<'_>, after: &Program<'_>) -> Self {
        Self::by(before, after, |program| program.receivers.map(|receiver| receiver.owner))
    }

    /// For an edit that keeps their names, and may add or move some.
    pub fn by_name(before: &Program<'_>, after: &Program<'_>) -> Self {
        Self::by(before, after, |program| {
            // Calls of one function are told apart by their order.
            let mut calls: HashMap<&str, HashSet<Owner>> = HashMap::default();
            program.receivers.map(|receiver| {
                let mut number = 0;
                if let Owner::Function(_) = receiver.owner {
                    let earlier = calls.entry(receiver.name).or_default();
                    earlier.insert(receiver.owner);
                    number = earlier.len();
                }
                (std::mem::discriminant(&receiver.owner), receiver.name.to_owned(), number)
            })
        })
    }

    fn by<K: Eq + Hash>(
        before: &Program<'_>,
        after: &Program<'_>,
        owners: impl Fn(&Program<'_>) -> IdList<Receivers, K>,
    ) -> Self {
        let (old_owners, new_owners) = (owners(before), owners(after));
        let old = before
            .receivers
            .with_ids()
            .filter(|(_, receiver)| !matches!(receiver.part, ReceiverPart::Label(_)));
        let old: HashMap<_, ReceiverId> =
            old.map(|(id, receiver)| ((&old_owners[id], &receiver.part), id)).collect();
        let mut counterparts = after.receivers.map(|_| None);
        for (id, receiver) in after.receivers.with_ids() {
            counterparts[id] = old.get(&(&new_owners[id], &receiver.part)).copied();
        }
        Self(counterparts)
    }

    /// Each receiver of the edited program, with the one that it was.
    pub fn pairs(&self) -> impl Iterator<Item = (ReceiverId, Option<ReceiverId>)> {
        self.0.with_ids().map(|(new, old)| (new, *old))
    }

    /// The input that an input of the edited program was.
    pub fn old_input(&self, input: &Input) -> Option<Input> {
        Some(Input { receiver: self.0[input.receiver]?, path: input.path.clone() })
    }

    /// The receivers of the old program that the edited one lacks.
    pub fn lost(&self, before: &Program<'_>) -> Vec<ReceiverId> {
        let kept: HashSet<&ReceiverId> = self.0.iter().flatten().collect();
        let receivers = before.receivers.with_ids();
        let lost = receivers.filter(|(id, receiver)| {
            !matches!(receiver.part, ReceiverPart::Label(_)) && !kept.contains(id)
        });
        lost.map(|(id, _)| id).collect()
    }
}
