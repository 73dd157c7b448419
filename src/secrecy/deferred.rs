//! Secrets that only a search of the repository can find, and that are looked up on first need.

use super::secrets::{ScalarLocation, SecretScalar, Secrets};
use crate::memo::get_or_compute;
use crate::text::{Location, Source};
use foldhash::HashMap;
use std::sync::{Arc, OnceLock};

type Scalars = HashMap<ScalarLocation, SecretScalar>;

pub(crate) struct DeferredSecrets {
    /// The values that another project may hold secret, sorted by `position`.
    values: Vec<Location>,
    search: Box<dyn Fn() -> Secrets + Send + Sync>,
    /// The result of `search`, together with the project's own secrets.
    all: OnceLock<Scalars>,
}

fn position(place: &Location) -> (*const Source, usize) {
    (Arc::as_ptr(&place.source), place.span.start)
}

impl DeferredSecrets {
    pub fn new(
        mut values: Vec<Location>,
        search: impl Fn() -> Secrets + Send + Sync + 'static,
    ) -> Self {
        values.sort_by_key(position);
        Self { values, search: Box::new(search), all: OnceLock::new() }
    }

    pub(super) fn covers(&self, place: &Location) -> bool {
        let after = self.values.partition_point(|value| position(value) <= position(place));
        after.checked_sub(1).and_then(|index| self.values.get(index)).is_some_and(|value| {
            Arc::ptr_eq(&value.source, &place.source) && place.span.start < value.span.end
        })
    }

    fn all(&self, own: &Scalars) -> &Scalars {
        get_or_compute(&self.all, || {
            let mut all = (self.search)().scalars;
            for (place, scalar) in own {
                let merged = all.entry(place.clone()).or_default();
                merged.is_credential |= scalar.is_credential;
                merged.paths.extend(scalar.paths.iter().cloned());
            }
            all
        })
    }
}

impl Secrets {
    pub fn with_deferred(mut self, deferred: DeferredSecrets) -> Self {
        self.deferred = Some(deferred);
        self
    }

    /// True if no scalar is secret, and no search could find one.
    pub(super) fn is_empty(&self) -> bool {
        self.scalars.is_empty() && self.deferred.is_none()
    }

    /// Returns the secret at `place`, searching the repository if another project may hold it.
    pub(super) fn scalar_at(&self, place: Location) -> Option<&SecretScalar> {
        let deferred = self.deferred.as_ref().filter(|deferred| deferred.covers(&place));
        deferred
            .map_or(&self.scalars, |deferred| deferred.all(&self.scalars))
            .get(&ScalarLocation(place))
    }

    /// Returns the places that must be masked in `source` besides the project's own secrets. This
    /// searches the repository if the file has a value that another project may hold secret.
    pub(super) fn deferred_in(&self, source: &Arc<Source>) -> impl Iterator<Item = &Location> {
        let is_in_file = move |place: &&Location| Arc::ptr_eq(&place.source, source);
        let deferred =
            self.deferred.iter().filter(move |it| it.values.iter().any(|value| is_in_file(&value)));
        let places = deferred.flat_map(|deferred| deferred.all(&self.scalars).keys());
        places.map(|place| &place.0).filter(is_in_file)
    }
}
