//! The releases of Pulumi, and what sets them apart.

use crate::config::Project;
use crate::program::Function;

/// A release of the CLI, by its minor version, with the YAML host that shipped in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(u32);

/// Who finds the type of a top-level config value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Typing {
    /// The CLI, which sees only booleans and integers, and never looks at a secret.
    ByCli,
    /// Nobody: the value keeps the type that it has in the stack file.
    AsInYaml,
    /// The language host, which takes any number, boolean or JSON that the text spells.
    ByHost,
}

/// What the releases do from one minor version on.
#[derive(Clone, Copy)]
struct Behaviour {
    since: u32,
    typing: Typing,
    /// Differences that are known only from the two ends: the oldest and the newest tested host.
    /// Between them the model assumes the newer behaviour, so that it reports no false stop.
    has_early_host: bool,
    reads_unsigned_integers: bool,
    has_object_type: bool,
    /// Before, the host read `configuration:` alone.
    host_reads_config_block: bool,
}

const V92: Behaviour = Behaviour {
    since: 92,
    typing: Typing::ByCli,
    has_early_host: true,
    reads_unsigned_integers: false,
    has_object_type: false,
    host_reads_config_block: false,
};
const V141: Behaviour = Behaviour { since: 141, has_early_host: false, ..V92 };
const V151: Behaviour = Behaviour { since: 151, reads_unsigned_integers: true, ..V141 };
const V170: Behaviour = Behaviour { since: 170, typing: Typing::AsInYaml, ..V151 };
const V174: Behaviour = Behaviour { since: 174, typing: Typing::ByHost, ..V170 };
const V187: Behaviour = Behaviour { since: 187, has_object_type: true, ..V174 };
const V198: Behaviour = Behaviour { since: 198, host_reads_config_block: true, ..V187 };

/// The newest first. The release that brought a function stands in that function's signature.
const BEHAVIOURS: [Behaviour; 7] = [V198, V187, V174, V170, V151, V141, V92];

impl Release {
    /// `check` judges by this one.
    pub const CURRENT: Self = Self(277);
    pub const OLDER: Self = Self(125);
    const TYPED: Self = Self(171);
    /// One of each era: 3.174 on, before 3.170, and the releases between.
    pub const ERAS: [Self; 3] = [Self::CURRENT, Self::OLDER, Self::TYPED];
    const OLDEST: Self = Self(V92.since);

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

    /// The same, if it types the config otherwise than the current release does.
    pub fn stated_and_older(project: &Project<'_>) -> Option<Self> {
        Self::stated(project)
            .filter(|release| !release.host_guesses())
            .map(|_| Self::oldest_for(project))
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

    fn behaviour(self) -> Behaviour {
        BEHAVIOURS.into_iter().find(|row| row.since <= self.0).unwrap_or(V92)
    }

    pub fn host_guesses(self) -> bool {
        self.behaviour().typing == Typing::ByHost
    }

    pub fn keeps_yaml_types(self) -> bool {
        self.behaviour().typing == Typing::AsInYaml
    }

    pub fn host_reads_config_block(self) -> bool {
        self.behaviour().host_reads_config_block
    }

    pub(super) fn has_object_type(self) -> bool {
        self.behaviour().has_object_type
    }

    pub(super) fn reads_unsigned_integers(self) -> bool {
        self.behaviour().reads_unsigned_integers
    }

    pub fn has_early_host(self) -> bool {
        self.behaviour().has_early_host
    }

    pub fn keeps_null_items(self) -> bool {
        !self.has_early_host()
    }

    /// A host that lacks a function takes its call for an ordinary map.
    pub fn has(self, function: Function) -> bool {
        self.0 >= function.signature().since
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
