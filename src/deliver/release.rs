//! The releases of Pulumi, and what sets them apart.

use crate::config::Project;
use crate::program::Function;

/// A release of the CLI, by its minor version, with the YAML host that shipped in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(u32);

impl Release {
    /// `check` judges by this one.
    pub const CURRENT: Self = Self(277);
    pub const OLDER: Self = Self(125);
    const TYPED: Self = Self(171);
    /// One of each era: 3.174 on, before 3.170, and the releases between.
    pub const ERAS: [Self; 3] = [Self::CURRENT, Self::OLDER, Self::TYPED];
    const OLDEST: Self = Self(92);

    /// Reads `3.198`, `3.198.0` or `v3.198.0`. The error is a sentence for the user.
    pub fn parse(version: &str) -> Result<Self, String> {
        let minor = version.trim().trim_start_matches('v').strip_prefix("3.");
        match minor.and_then(|rest| rest.split('.').next()?.parse().ok()).map(Self) {
            Some(release) if release >= Self::OLDEST => Ok(release),
            Some(_) => Err(format!("the oldest Pulumi that pyamlfix knows is {}", Self::OLDEST)),
            None => Err("write a version of the Pulumi CLI, such as 3.198".to_owned()),
        }
    }

    /// The oldest release that a project says is in use.
    pub fn stated(project: &Project<'_>) -> Option<Self> {
        if let Some(setting) = &project.settings.pulumi {
            return Self::parse(&setting.text).ok();
        }
        let in_program = project.section("pulumi").and_then(|it| it.field("requiredVersion"));
        let ranges =
            project.files.project.root().get("requiredPulumiVersion").into_iter().chain(in_program);
        ranges.filter_map(|range| Self::lower_bound(range.text()?)).max()
    }

    /// Of a range such as `>=3.198.0 <4.0.0 || 3.190.x`.
    fn lower_bound(range: &str) -> Option<Self> {
        let of_alternative = |alternative: &str| {
            let joined = [">= ", "> ", "<= ", "< ", "!= ", "= "]
                .iter()
                .fold(alternative.to_owned(), |text, sign| text.replace(sign, sign.trim()));
            let bounds =
                joined.split([' ', ',']).map(|it| it.trim_start_matches(['>', '=', '^', '~']));
            bounds.filter_map(|it| Self::parse(it).ok()).max()
        };
        range.split("||").map(of_alternative).min().flatten()
    }

    /// The oldest release on which a project's edits are proven.
    pub fn oldest_for(project: &Project<'_>) -> Self {
        Self::stated(project).unwrap_or(Self::OLDER).clamp(Self::OLDER, Self::CURRENT)
    }

    /// No edit may do harm on any of these: one of each era from the oldest in use, the current one first.
    pub fn supported_by(project: &Project<'_>) -> Vec<Self> {
        let oldest = Self::oldest_for(project);
        let mut releases = vec![Self::CURRENT, oldest];
        releases.extend(
            Some(Self::TYPED).filter(|typed| oldest < *typed && !oldest.keeps_yaml_types()),
        );
        releases.dedup();
        releases
    }

    /// Before, the CLI typed the config: only booleans and integers, and never a secret.
    pub fn host_guesses(self) -> bool {
        self.0 >= 174
    }

    /// For four releases, a stack's value kept the type that it has in the YAML file.
    pub(super) fn keeps_yaml_types(self) -> bool {
        (170..174).contains(&self.0)
    }

    /// Before, the host read `configuration:` alone.
    pub fn host_reads_config_block(self) -> bool {
        self.0 >= 198
    }

    pub(super) fn has_object_type(self) -> bool {
        self.0 >= 187
    }

    pub(super) fn reads_unsigned_integers(self) -> bool {
        self.0 >= 151
    }

    /// Differences that are known only from the two ends: the oldest and the newest tested host.
    /// Between them the model assumes the newer behaviour, so that it reports no false stop.
    pub fn has_early_host(self) -> bool {
        self.0 < 141
    }

    pub fn keeps_null_items(self) -> bool {
        !self.has_early_host()
    }

    /// A host that lacks a function takes its call for an ordinary map.
    pub fn has(self, function: Function) -> bool {
        match function {
            Function::Unsecret => self.0 >= 238,
            Function::Sha1
            | Function::Length
            | Function::SingleOrNone
            | Function::ResourceName
            | Function::ResourceType
            | Function::File("filebase64" | "filebase64sha256") => self.0 >= 235,
            _ => true,
        }
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "3.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_parse() {
        for version in ["3.125", "3.125.0", "v3.125.9"] {
            assert_eq!(Release::parse(version), Ok(Release::OLDER));
        }
        for version in ["3.91", "3", "4.1", "latest", ""] {
            assert!(Release::parse(version).is_err(), "{version}");
        }
    }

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
            assert_eq!(Release::lower_bound(range), bound.map(Release), "{range}");
        }
    }
}
