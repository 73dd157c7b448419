//! The releases of Pulumi, and what sets them apart.

use crate::program::Function;

/// A release of the CLI, by its minor version, with the YAML host that shipped in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(u32);

impl Release {
    /// `check` judges by this one.
    pub const CURRENT: Self = Self(277);
    pub const OLDER: Self = Self(125);
    const TYPED: Self = Self(171);
    /// One of each era: 3.174 on, 3.170 to 3.173, and before. No edit may do harm on any of them.
    pub const SUPPORTED: [Self; 3] = [Self::CURRENT, Self::OLDER, Self::TYPED];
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
    pub(super) fn has_early_host(self) -> bool {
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
}
