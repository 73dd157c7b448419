//! Finds the values behind the paths that a provider reports as changed.
//!
//! A provider compares the new inputs with either the old inputs or the old outputs, so both are
//! tried. The outputs also hold ids and defaults that cause no diff. So a value that only they have
//! counts if the provider names it, or if nothing else explains the diff.

use super::step::{DiffBase, Step, StepValues};
use crate::config::Step as PathStep;
use crate::drift::align::is_zero_value;
use crate::drift::change::Drift;
use crate::drift::tree::{Tree, diff};
use crate::text::OrderedMap;
use foldhash::{HashMap, HashSet};

/// One update or replacement, with the paths that its provider reports.
pub(super) struct ReportedDiff<'a> {
    urn: &'a str,
    old: &'a StepValues,
    new: &'a Tree,
    /// The paths as the provider gives them.
    named_paths: HashSet<Vec<PathStep>>,
    /// The paths to compare, in which a list with shifted items stands for all paths inside it.
    compared_paths: OrderedMap<Vec<PathStep>, DiffBase>,
    replacement_paths: Vec<Vec<PathStep>>,
}

impl<'a> ReportedDiff<'a> {
    pub fn new(step: &'a Step<'_>, old: &'a StepValues, new: &'a Tree) -> Self {
        let mut is_shifted: HashMap<Vec<PathStep>, bool> = HashMap::default();
        let mut up_to_shifted_list = |mut path: Vec<PathStep>| {
            let list_depth = (0..path.len()).find(|&depth| {
                let (list, rest) = path.split_at(depth);
                let has_shifted_items = || old.outputs.at(list).shifted_items(new.at(list));
                matches!(rest.first(), Some(PathStep::Index(_)))
                    && *is_shifted
                        .entry(list.to_vec())
                        .or_insert_with(|| has_shifted_items().is_some())
            });
            path.truncate(list_depth.unwrap_or(path.len()));
            path
        };
        let reported = step.reported_paths();
        let named_paths = reported.iter().map(|(path, _)| path.clone()).collect();
        let compared_paths =
            reported.into_iter().map(|(path, base)| (up_to_shifted_list(path), base)).collect();
        let replacement_paths =
            step.replacement_paths().into_iter().map(up_to_shifted_list).collect();
        Self { urn: &step.urn, old, new, named_paths, compared_paths, replacement_paths }
    }

    pub fn changes(&self) -> Vec<Drift> {
        let changes = self.compared_paths.iter().flat_map(|(path, base)| self.diff_at(path, *base));
        let mut changes: Vec<Drift> = changes
            .map(|change| Drift {
                forces_replacement: change.overlaps(&self.replacement_paths),
                ..change
            })
            .collect();
        // An output such as `tagsAll` is reported whenever the input that it copies changes.
        if self.new.has_unknown() || !changes.iter().all(|change| self.is_in_output(change)) {
            changes.retain(|change| change.forces_replacement || !self.is_in_output(change));
        }
        changes
    }

    /// True if the change is in a top-level property that neither the old nor the new inputs have.
    fn is_in_output(&self, change: &Drift) -> bool {
        let property = change.path.get(..1).unwrap_or_default();
        self.new.at(property).is_absent() && self.old.inputs.at(property).is_absent()
    }

    fn diff_at(&self, path: &[PathStep], base: DiffBase) -> Vec<Drift> {
        let new_value = self.new.at(path);
        let from_inputs = diff(self.urn, path, self.old.inputs.at(path), new_value);
        let (one_sided, from_state): (Vec<Drift>, Vec<Drift>) =
            diff(self.urn, path, self.old.outputs.at(path), new_value).into_iter().partition(
                |change| change.is_only_in_state() || change.old.is_null() || change.new.is_null(),
            );
        // If the program removes something here, the inputs already show it.
        let adds_from_state = from_inputs.is_empty()
            || base == DiffBase::Outputs && !from_inputs.iter().any(Drift::is_only_in_state);
        let use_state =
            from_inputs.is_empty() || base == DiffBase::Outputs && !from_state.is_empty();
        let mut found = if use_state { from_state } else { from_inputs };
        let (named, unnamed): (Vec<Drift>, Vec<Drift>) =
            one_sided.into_iter().partition(|change| self.is_named(change, base));
        if adds_from_state {
            let known: HashSet<Vec<PathStep>> = found.iter().map(|it| it.path.clone()).collect();
            found.extend(named.into_iter().filter(|change| !known.contains(&change.path)));
        }
        if !found.is_empty() || new_value.has_unknown() {
            found
        } else if new_value.has_secret() {
            Vec::from_iter((!path.is_empty()).then(|| Drift::masked(self.urn, path)))
        } else {
            unnamed.into_iter().filter(is_addition_to_an_input).collect()
        }
    }

    /// True if the provider's report points at this value, which only one side has.
    fn is_named(&self, change: &Drift, base: DiffBase) -> bool {
        if change.path.is_empty() || self.old.outputs.is_absent() {
            false
        } else if change.old.is_null() {
            // Many providers leave inputs out of their outputs, and never compare the two.
            base == DiffBase::Outputs && self.named_paths.contains(&change.path)
        } else {
            self.named_paths.contains(&change.path) || change.list_with_extra_item().is_some()
        }
    }
}

/// True for a value that only the state has, inside a map or list that the program sends.
fn is_addition_to_an_input(change: &Drift) -> bool {
    change.is_only_in_state() && change.path.len() > 1 && !is_zero_value(&change.old)
}
