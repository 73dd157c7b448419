//! The releases of the Pulumi CLI and of its YAML language host, and how their behaviour differs.

/// How the type of a top-level config value is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TypeGuessing {
    /// The CLI guesses. It recognises only booleans and integers, and never inspects a secret.
    ByCli,
    /// No guessing: the value keeps the type that it has in the stack file.
    AsInYaml,
    /// The language host guesses. It parses any text that is a number, a boolean or JSON.
    ByHost,
    /// No guessing: the value stays a string. No release does this yet.
    AsText,
}

/// Version 1.`N` of the YAML language host. From CLI 3.280 the host is installed apart, so the CLI's
/// version gives only a lower bound for it. What changed before 1.38 is recorded in `Release`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Host(u32);

impl Host {
    /// The newest host that the tests run.
    pub const NEWEST: Self = Self(41);
    /// The first host that finds a program in `Pulumi.yml`.
    pub const READS_PULUMI_YML: Self = Self(39);
    /// The first host that refuses a reference in a declaration's `description`.
    pub const PARSES_DESCRIPTIONS: Self = Self(39);
    /// The first host that has the runtime option `merge`. Earlier ones ignore it.
    pub const MERGES_FILES: Self = Self(40);
}

impl std::fmt::Display for Host {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "1.{}", self.0)
    }
}

/// A release of the CLI, with the YAML host that it ships or downloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release {
    /// The CLI's version is 3.`minor`.
    pub minor: u32,
    pub type_guessing: TypeGuessing,
    /// Enables the quirks of the oldest tested host that the newest lacks. When each one ended is
    /// unknown, so releases in between get the newer behaviour, to avoid reporting false failures.
    pub has_early_host: bool,
    /// The host sends an empty map for a secret inside a config structure.
    pub loses_nested_secrets: bool,
    /// Pulumi accepts config integers above `i64::MAX`.
    pub reads_unsigned_integers: bool,
    /// The host accepts `type: object` in a declaration.
    pub has_object_type: bool,
    /// The host reads `config:` too. Earlier hosts read only `configuration:`.
    pub host_reads_config_block: bool,
    /// The host that comes with this CLI. 1.38 stands for all earlier ones too.
    pub host: Host,
    /// The CLI has no host of its own. It takes any that is installed, or else downloads `host`.
    pub installs_host_apart: bool,
}

const V92: Release = Release {
    minor: 92,
    type_guessing: TypeGuessing::ByCli,
    has_early_host: true,
    loses_nested_secrets: true,
    reads_unsigned_integers: false,
    has_object_type: false,
    host_reads_config_block: false,
    host: Host(38),
    installs_host_apart: false,
};
const V141: Release = Release { minor: 141, has_early_host: false, ..V92 };
const V151: Release = Release { minor: 151, reads_unsigned_integers: true, ..V141 };
const V170: Release = Release { minor: 170, type_guessing: TypeGuessing::AsInYaml, ..V151 };
const V174: Release = Release {
    minor: 174,
    type_guessing: TypeGuessing::ByHost,
    loses_nested_secrets: false,
    ..V170
};
const V187: Release = Release { minor: 187, has_object_type: true, ..V174 };
const V198: Release = Release { minor: 198, host_reads_config_block: true, ..V187 };
/// The tests run neither of these two CLIs, but they run `Host::NEWEST` under the current one.
const V278: Release = Release { minor: 278, host: Host(39), ..V198 };
const V280: Release = Release { minor: 280, installs_host_apart: true, ..V278 };

/// One row for each release that changed behaviour, oldest first. The release that introduced a
/// built-in function is recorded in that function's signature instead.
pub(crate) type ReleaseTable = &'static [Release];
pub(crate) const RELEASES: ReleaseTable = &[V92, V141, V151, V170, V174, V187, V198, V278, V280];

impl Release {
    /// The newest release that the tests run.
    pub const CURRENT: Self = Self { minor: 277, ..V198 };
    /// The oldest release that the tests run.
    pub const OLDEST_TESTED: Self = Self { minor: 125, ..V92 };

    /// Returns release 3.`minor`, with the behaviour of the latest row at or before it.
    pub fn from_table(table: ReleaseTable, minor: u32) -> Self {
        let row = table.iter().filter(|row| row.minor <= minor).max().unwrap_or(&V92);
        Self { minor, ..*row }
    }

    /// Parses `3.198`, `3.198.0` or `v3.198.0`. The error is a message for the user.
    pub fn parse(version: &str) -> Result<Self, String> {
        let minor = version.trim().trim_start_matches('v').strip_prefix("3.");
        match minor.and_then(|rest| rest.split('.').next()?.parse().ok()) {
            Some(minor) if minor >= V92.minor => Ok(Self::from_table(RELEASES, minor)),
            Some(_) => Err(format!("the oldest Pulumi that pyamlfix knows is {V92}")),
            None => Err("write a version of the Pulumi CLI, such as 3.198".to_owned()),
        }
    }

    /// True if the language host guesses a value's type from its text.
    pub fn host_guesses_types(self) -> bool {
        self.type_guessing == TypeGuessing::ByHost
    }

    /// True if the two releases differ only in their version number.
    pub fn behaves_like(self, other: Self) -> bool {
        Self { minor: other.minor, ..self } == other
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "3.{}", self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_parse() {
        for version in ["3.125", "3.125.0", "v3.125.9"] {
            assert_eq!(Release::parse(version), Ok(Release::OLDEST_TESTED));
        }
        assert_eq!(Release::parse("3.277"), Ok(Release::CURRENT));
        for version in ["3.91", "3", "4.1", "latest", ""] {
            assert!(Release::parse(version).is_err(), "{version}");
        }
    }
}
