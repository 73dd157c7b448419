//! The rules, one file each, in folders by the user's problem. `docs/rules.md` has the same groups.

pub(super) mod bindings;
pub(super) mod changed_values;
pub(super) mod failures;
pub(super) mod ignored;
pub(super) mod maintenance;
pub(super) mod missing_values;
pub(super) mod provider_names;
pub(super) mod secrets;
