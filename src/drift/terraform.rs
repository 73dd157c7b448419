//! Finds the changes in the output of `terraform show -json` and `tofu show -json`.

use super::change::{Drift, DriftCause};
use super::equivalence::Equivalence;
use super::json::{InputError, RawJson, parse_raw, unknown_step_error};
use super::tree::{Tree, diff, mask_marked_secrets};
use crate::config::Step;
use crate::text::{OrderedMap, shorten};
use foldhash::HashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TerraformPlan<'a> {
    format_version: Option<IgnoredAny>,
    planned_values: Option<IgnoredAny>,
    errored: Option<bool>,
    #[serde(borrow)]
    resource_changes: Option<Vec<PlannedResource<'a>>>,
    /// The changes found by the refresh that precedes the plan.
    #[serde(borrow)]
    resource_drift: Option<Vec<PlannedResource<'a>>>,
}

#[derive(Deserialize)]
struct PlannedResource<'a> {
    address: String,
    previous_address: Option<String>,
    #[serde(borrow)]
    change: Box<PlannedChange<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlannedChange<'a> {
    actions: Vec<String>,
    importing: Option<IgnoredAny>,
    #[serde(borrow)]
    before: RawJson<'a>,
    #[serde(borrow)]
    after: RawJson<'a>,
    #[serde(borrow)]
    before_sensitive: RawJson<'a>,
    #[serde(borrow)]
    after_sensitive: RawJson<'a>,
    #[serde(borrow)]
    after_unknown: RawJson<'a>,
    #[serde(borrow)]
    replace_paths: RawJson<'a>,
}

/// A resource before and after its actions.
#[derive(Default)]
struct BeforeAndAfter {
    before: Tree,
    after: Tree,
}

const KNOWN_ACTIONS: [&str; 6] = ["no-op", "read", "create", "update", "delete", "forget"];

impl TerraformPlan<'_> {
    /// True if the document is a plan. Every field is optional, so other JSON deserializes too.
    pub fn is_plan(&self) -> bool {
        let has_body = self.planned_values.is_some() || self.errored.is_some();
        let has_changes = self.resource_changes.is_some() || self.resource_drift.is_some();
        self.format_version.is_some() && (has_body || has_changes)
    }

    pub fn changes(&self) -> Result<Vec<Drift>, InputError> {
        if self.errored == Some(true) {
            return Err("the plan failed, so its changes are incomplete; run it again to see why"
                .to_owned());
        }
        for resource in self.resource_changes.iter().chain(&self.resource_drift).flatten() {
            if let Some(action) = resource
                .change
                .actions
                .iter()
                .find(|action| !KNOWN_ACTIONS.contains(&action.as_str()))
            {
                return Err(unknown_step_error(action, &resource.address));
            }
        }
        let drift = self.resource_drift.iter().flatten();
        let mut drift: OrderedMap<&str, &PlannedResource> =
            drift.map(|resource| (&*resource.address, resource)).collect();
        let mut changes = Vec::new();
        for planned in self.resource_changes.iter().flatten() {
            changes.extend(planned.lifecycle_changes());
            let refreshed = drift.swap_remove(&*planned.address);
            if refreshed.is_some() || planned.change.updates() {
                changes.extend(diff_resource(&planned.address, &planned.change, refreshed)?);
            }
        }
        for (address, refreshed) in drift {
            changes.extend(diff_resource(address, &PlannedChange::default(), Some(refreshed))?);
        }
        Ok(changes)
    }
}

impl PlannedResource<'_> {
    /// Returns the changes to the resource as a whole: moved, imported, created or removed.
    fn lifecycle_changes(&self) -> impl Iterator<Item = Drift> {
        let moved = self
            .previous_address
            .as_ref()
            .map(|address| format!("moves here from {}", shorten(address)));
        let imported = self.change.importing.map(|_| "will be imported");
        let action = match self.change.actions.join(" ").as_str() {
            "create" => Some("will be created"),
            "delete" => Some("will be removed"),
            "forget" => Some("will leave the state, but will not be deleted"),
            _ => None,
        };
        let notes = moved.into_iter().chain(imported.into_iter().chain(action).map(str::to_owned));
        notes.map(|note| Drift::for_resource(&self.address, DriftCause::Edit, &note))
    }
}

impl PlannedChange<'_> {
    /// True for a replacement, which a plan lists as two actions: `delete` and `create`.
    fn replaces(&self) -> bool {
        self.actions.len() > 1
    }

    fn updates(&self) -> bool {
        self.replaces() || self.actions == ["update"]
    }

    fn parse_values(&self) -> Result<BeforeAndAfter, InputError> {
        Ok(BeforeAndAfter {
            before: build_tree(
                parse_raw(self.before)?,
                &parse_raw(self.before_sensitive)?,
                &Json::Null,
            ),
            after: build_tree(
                parse_raw(self.after)?,
                &parse_raw(self.after_sensitive)?,
                &parse_raw(self.after_unknown)?,
            ),
        })
    }

    fn replacement_paths(&self) -> Result<Vec<Vec<Step>>, InputError> {
        let step = |step: &Json| match step.as_u64().and_then(|number| usize::try_from(number).ok())
        {
            Some(index) => Step::Index(index),
            None => Step::Field(step.as_str().unwrap_or_default().into()),
        };
        let paths = parse_raw(self.replace_paths)?;
        let paths = paths.as_array().into_iter().flatten().filter_map(Json::as_array);
        Ok(paths.map(|path| path.iter().map(step).collect()).collect())
    }
}

/// Returns one resource's property changes, from its planned change and from its entry in
/// `resource_drift` (`refreshed`), if it has one.
fn diff_resource(
    address: &str,
    planned: &PlannedChange<'_>,
    refreshed: Option<&PlannedResource<'_>>,
) -> Result<Vec<Drift>, InputError> {
    if refreshed.is_some_and(|resource| resource.change.actions == ["delete"]) {
        return Ok(vec![Drift::missing_after_refresh(address)]);
    }
    let plan = planned.parse_values()?;
    let refresh =
        refreshed.map(|resource| resource.change.parse_values()).transpose()?.unwrap_or_default();
    let mut changes =
        if planned.updates() { diff(address, &[], &plan.before, &plan.after) } else { Vec::new() };
    let replacement_paths = planned.replacement_paths()?;
    for change in &mut changes {
        change.forces_replacement = change.overlaps(&replacement_paths);
        // Terraform's state records only what the provider read, and not the old inputs. So a
        // change counts as read back if its values are equal, or if it undoes the refresh.
        let was_in_state = refresh.before.at(&change.path) == plan.after.at(&change.path);
        if !change.is_real() || refreshed.is_some() && was_in_state {
            change.cause = DriftCause::ReadBack;
            change.outlasts_deployment = change.is_typical_of_providers();
        }
    }
    // A replacement starts from scratch, so every empty attribute becomes absent. Skip those.
    changes.retain(|drift| {
        !planned.replaces()
            || drift.forces_replacement
            || drift.classification.equivalence != Equivalence::Empty
    });
    if planned.replaces() && !changes.iter().any(|drift| drift.forces_replacement) {
        changes.push(Drift::unexplained_replacement(address));
    }
    changes.extend(refresh_only_changes(address, &refresh, &changes));
    let trees = [&plan.before, &plan.after, &refresh.before, &refresh.after];
    Ok(mask_marked_secrets(changes, &trees))
}

/// Returns the changes that the refresh found at paths with no planned change. Skips absent
/// attributes that became empty, since the first refresh does that to most of them.
fn refresh_only_changes(address: &str, refresh: &BeforeAndAfter, planned: &[Drift]) -> Vec<Drift> {
    let known: HashSet<&[Step]> = planned.iter().map(|drift| &drift.path[..]).collect();
    let found = diff(address, &[], &refresh.after, &refresh.before).into_iter();
    (found.filter(|drift| {
        drift.classification.equivalence != Equivalence::Empty && !known.contains(&drift.path[..])
    }))
    .map(Drift::mark_found_by_refresh)
    .collect()
}

/// Converts a value from the plan to a `Tree`. `sensitive` and `unknown` mirror the structure of
/// `value`, with `true` at each part that is sensitive or unknown.
fn build_tree(value: Json, sensitive: &Json, unknown: &Json) -> Tree {
    match value {
        _ if *unknown == true => Tree::Unknown,
        _ if *sensitive == true => Tree::Secret(value),
        Json::Array(items) => Tree::List(
            (items.into_iter().enumerate())
                .map(|(index, value)| build_tree(value, &sensitive[index], &unknown[index]))
                .collect(),
        ),
        Json::Object(entries) => {
            // The plan omits unknown attributes from the value, so add them back.
            let omitted =
                unknown.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
            let entries =
                entries.into_iter().chain(omitted.map(|(name, _)| (name.clone(), Json::Null)));
            let field = |(name, value): (String, Json)| {
                let value = build_tree(value, &sensitive[&name], &unknown[&name]);
                (name, value)
            };
            Tree::Map(entries.map(field).collect())
        }
        _ => Tree::Leaf(value),
    }
}
