//! The Pulumi releases that a project supports: its configured oldest version and all later ones.

use super::{Host, Release, ReleaseTable};

#[derive(Clone, Copy)]
pub(crate) struct SupportedReleases {
    table: ReleaseTable,
    /// The oldest supported release, if the project specifies one.
    pub configured: Option<Release>,
    /// The release that findings describe: the newest supported one whose host guesses types, or
    /// else the current one.
    pub primary: Release,
    /// The oldest release on which edits are proven.
    pub oldest: Release,
    /// The newest language host that may run the project.
    pub newest_host: Host,
}

impl SupportedReleases {
    pub(super) fn new(table: ReleaseTable, oldest_minor: Option<u32>) -> Self {
        let release = |minor: u32| Release::from_table(table, minor);
        let first = oldest_minor.unwrap_or(Release::CURRENT.minor);
        let last = first.max(Release::CURRENT.minor);
        let guessing =
            (first..=last).rev().map(release).find(|release| release.host_guesses_types());
        Self {
            table,
            configured: oldest_minor.map(release),
            primary: guessing.unwrap_or(release(last)),
            oldest: release(oldest_minor.unwrap_or_default().max(Release::OLDEST_TESTED.minor)),
            newest_host: Host::NEWEST,
        }
    }

    /// Excludes the CLIs after 3.`newest_minor`. That limits the host only if it is bundled.
    pub(super) fn up_to(self, newest_minor: Option<u32>) -> Self {
        let newest = newest_minor.map(|minor| Release::from_table(self.table, minor));
        let bundled = newest.filter(|release| !release.installs_host_apart);
        Self { newest_host: bundled.map_or(self.newest_host, |release| release.host), ..self }
    }

    /// Returns the oldest release, if the project specifies one and it behaves differently from the
    /// primary release.
    pub fn oldest_if_different(self) -> Option<Release> {
        (self.configured.is_some() && !self.oldest.behaves_like(self.primary))
            .then_some(self.oldest)
    }

    /// Returns the releases on which every edit must be proven: the primary, the oldest, and one
    /// for each other kind of type guessing introduced after the oldest.
    pub fn proof_releases(self) -> Vec<Release> {
        let mut releases = vec![self.primary, self.oldest];
        releases.dedup();
        for row in self.table.iter().filter(|row| row.minor > self.oldest.minor) {
            if releases.iter().all(|known| known.type_guessing != row.type_guessing) {
                releases.push(*row);
            }
        }
        releases
    }

    /// Returns the release to print values for. That is the configured oldest release, raised to
    /// the `required_minor` that the program needs, or else the primary release.
    pub fn display_release(self, required_minor: u32) -> Release {
        match self.configured {
            Some(stated) => Release::from_table(self.table, stated.minor.max(required_minor)),
            None => self.primary,
        }
    }
}

/// Returns the lowest minor version in a range such as `>=3.198.0 <4.0.0 || 3.190.x`. Returns
/// `None` if the range has no lower bound among the known releases.
pub(super) fn lower_bound(range: &str) -> Option<u32> {
    range.split("||").map(lower_bound_of_alternative).min().flatten()
}

/// Returns the highest minor version in such a range, or `None` if it has no upper bound.
pub(super) fn upper_bound(range: &str) -> Option<u32> {
    let bounds: Option<Vec<u32>> = range.split("||").map(upper_bound_of_alternative).collect();
    bounds?.into_iter().max()
}

fn comparisons(alternative: &str) -> Vec<String> {
    let mut joined = alternative.to_owned();
    for sign in [">= ", "> ", "<= ", "< ", "!= ", "= "] {
        joined = joined.replace(sign, sign.trim());
    }
    joined.split([' ', ',']).map(str::to_owned).collect()
}

fn minor_after(signs: &[char], comparison: &str) -> Option<u32> {
    Some(Release::parse(comparison.trim_start_matches(signs)).ok()?.minor)
}

fn lower_bound_of_alternative(alternative: &str) -> Option<u32> {
    let bound = |comparison: &String| minor_after(&['>', '=', '^', '~'], comparison);
    comparisons(alternative).iter().filter_map(bound).max()
}

fn upper_bound_of_alternative(alternative: &str) -> Option<u32> {
    let bound = |comparison: &String| {
        let minor = minor_after(&['<', '=', '~'], comparison)?;
        let is_strict = comparison.starts_with('<') && !comparison.starts_with("<=");
        let is_first_patch = matches!(comparison.split('.').nth(2), None | Some("0" | "x"));
        Some(minor - u32::from(is_strict && is_first_patch))
    };
    comparisons(alternative).iter().filter_map(bound).min()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::RELEASES;

    #[test]
    fn a_range_has_the_lower_bound_of_its_oldest_alternative() {
        for (range, bound) in [
            (">=3.198.0", Some(198)),
            (">= 3.200.0 < 3.250.0", Some(200)),
            (">3.197.0", Some(197)),
            ("3.210.x || >=3.190.0", Some(190)),
            ("<3.250.0", None),
            ("!=3.200.0", None),
            (">=3.200.0 || <3.100.0", None),
            (">=3.0.0", None),
        ] {
            assert_eq!(lower_bound(range), bound, "{range}");
        }
    }

    #[test]
    fn only_a_range_that_ends_at_a_bundled_host_excludes_the_newest_host() {
        for (range, host) in [
            (">=3.198.0", "1.41"),
            (">=3.198.0 <4.0.0", "1.41"),
            (">= 3.200.0 < 3.278.0", "1.38"),
            ("<3.278.1", "1.39"),
            ("<=3.278.0", "1.39"),
            ("3.210.x", "1.38"),
            ("3.210.x || >=3.250.0", "1.41"),
            ("=3.280.0", "1.41"),
            ("!=3.200.0", "1.41"),
        ] {
            let releases = SupportedReleases::new(RELEASES, None).up_to(upper_bound(range));
            assert_eq!(releases.newest_host.to_string(), host, "{range}");
        }
    }

    #[test]
    fn edits_are_proven_under_each_kind_of_type_guessing_since_the_oldest_release() {
        for (stated, proven) in [
            (None, vec![277, 125, 170]),
            (Some(171), vec![277, 171]),
            (Some(198), vec![277, 198]),
            (Some(277), vec![277]),
        ] {
            let releases = SupportedReleases::new(RELEASES, stated).proof_releases();
            assert_eq!(releases.iter().map(|release| release.minor).collect::<Vec<_>>(), proven);
        }
    }
}
