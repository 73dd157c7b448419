//! Works out which version of a built-in provider a project pins, and so which types apply.

use super::built_in::BuiltIn;
use super::majors::Majors;
use super::{PackageLock, SavedSchema, SchemaSource, Token};
use crate::config::local_providers;
use crate::yaml::Node;

/// Every version constraint that a project puts on a built-in provider.
#[derive(Clone, Debug, Default)]
pub(super) struct Pins(Vec<(&'static BuiltIn, Pin)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pin {
    /// A release for the whole project.
    Release(Version),
    /// The `version` option of one resource or call, which does not affect the others.
    SingleUse(u16),
    /// A build from a local path or another server, which may have extra types and properties.
    CustomBuild,
    /// A different package with the same name, or a version that cannot be parsed.
    Unsupported,
}

/// Parses the major version from a version such as `v7.1.0`.
pub(crate) fn parse_major(version: &str) -> Option<u16> {
    version.trim_start_matches('v').split('.').next()?.parse().ok()
}

/// The major, minor and patch numbers of a release.
type Version = [u16; 3];

/// Parses a version such as `v7.1.0`. A missing number counts as 0.
fn parse_version(version: &str) -> Option<Version> {
    let mut later =
        version.split(['.', '-', '+']).skip(1).map(|number| number.parse().unwrap_or(0));
    Some([parse_major(version)?, later.next().unwrap_or(0), later.next().unwrap_or(0)])
}

impl Pin {
    fn from_version(version: &str) -> Self {
        parse_version(version).map_or(Self::Unsupported, Self::Release)
    }
}

impl Pins {
    /// Collects the pins from resource options, `plugins`, the saved schema, locks and `packages`.
    pub fn read(
        project_file: &Node,
        tokens: &[Token<'_>],
        locks: &[PackageLock],
        saved: &SavedSchema,
    ) -> Self {
        let mut pins = Self::default().with_options_of(tokens);
        for plugin in local_providers(project_file) {
            let name = plugin.get("name").and_then(Node::text).unwrap_or_default();
            pins.add(name, Some(Pin::CustomBuild));
            pins.add(name, plugin.get("version").and_then(Node::text).map(Pin::from_version));
        }
        for (name, version) in &saved.packages {
            pins.add(name, version.as_deref().map(Pin::from_version));
        }
        for lock in locks {
            pins.add(lock.package(), locked_pin(lock));
        }
        for (name, package) in project_file.get("packages").into_iter().flat_map(Node::entries) {
            pins.add(name, declared_pin(name, &package.value));
        }
        pins
    }

    /// Adds the pins in the options of resources and calls.
    pub fn with_options_of(mut self, tokens: &[Token<'_>]) -> Self {
        for token in tokens {
            let single_use =
                |version| parse_major(version).map_or(Pin::Unsupported, Pin::SingleUse);
            self.add(token.package(), token.version.map(single_use));
            self.add(
                token.package(),
                token.download_url.filter(|url| !is_official_server(url)).map(|_| Pin::CustomBuild),
            );
        }
        self
    }

    /// Records a pin, unless it is a duplicate or the package is not built in.
    fn add(&mut self, package: &str, pin: Option<Pin>) {
        let Some(pin) = pin else { return };
        self.0.extend(
            BuiltIn::named(package)
                .map(|provider| (provider, pin))
                .filter(|new| !self.0.contains(new)),
        );
    }

    /// Returns the built-in types to use for a resource or call with this `version` option. Returns
    /// `None` if the project pins any version of the provider that is not built in.
    pub fn schema_source(
        &self,
        provider: &'static BuiltIn,
        version: Option<&str>,
    ) -> Option<SchemaSource> {
        let select_major = |major| {
            [Majors::Current, Majors::Previous]
                .into_iter()
                .find(|majors| provider.major(*majors) == major)
        };
        let (mut pinned, mut is_complete) = (None::<(Majors, Version)>, true);
        for (_, pin) in self.0.iter().filter(|(pinned_provider, _)| *pinned_provider == provider) {
            match *pin {
                Pin::Release(release @ [major, ..]) => {
                    let majors = select_major(major)?;
                    pinned = Some(match pinned {
                        None => (majors, release),
                        Some((other, earlier)) if other == majors => (majors, release.min(earlier)),
                        Some(_) => (Majors::Either, release),
                    });
                }
                Pin::SingleUse(major) => _ = select_major(major)?,
                Pin::CustomBuild => is_complete = false,
                Pin::Unsupported => return None,
            }
        }
        let own = version.and_then(parse_version);
        let pin =
            own.and_then(|release @ [major, ..]| Some((select_major(major)?, release))).or(pinned);
        let is_newer_than_pin = pin.is_some_and(|(majors, release)| {
            Some(release) < parse_version(provider.version(majors))
        });
        let majors = pin.map_or(Majors::Either, |(majors, _)| majors);
        Some(SchemaSource {
            is_complete,
            is_newer_than_pin,
            ..SchemaSource::built_in(provider, majors)
        })
    }
}

fn is_official_server(url: &str) -> bool {
    url.contains("github.com/pulumi/")
        || url.ends_with("github.com/pulumi")
        || url.contains("get.pulumi.com")
}

fn locked_pin(lock: &PackageLock) -> Option<Pin> {
    if lock.name == lock.package() {
        lock.version.as_deref().map(Pin::from_version)
    } else {
        Some(Pin::Unsupported)
    }
}

/// Reads the pin in a `packages:` entry, which is a source such as `aws@7.1.0` or a map with one.
fn declared_pin(name: &str, package: &Node) -> Option<Pin> {
    let field = |name: &str| package.get(name).and_then(Node::text);
    let source = package.text().or(field("source")).unwrap_or(name);
    let (source, version) =
        source.split_once('@').map_or((source, field("version")), |(text, at)| (text, Some(at)));
    let is_official = source.trim_start_matches("pulumi/") == name;
    if is_official && package.get("parameters").is_none() {
        version.filter(|text| *text != "latest").map(Pin::from_version)
    } else {
        Some(Pin::Unsupported)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::SchemaSourceKind;

    fn schema_source(project_file: &str, version: Option<&str>) -> Option<SchemaSource> {
        let project_file = &crate::yaml::load(project_file, false).unwrap().root;
        Pins::read(project_file, &[], &[], &SavedSchema::default())
            .schema_source(BuiltIn::named("aws").unwrap(), version)
    }

    #[test]
    fn a_release_outside_the_two_that_are_built_in_has_no_types() {
        for (text, version, majors) in [
            ("name: app", None, Some(Majors::Either)),
            ("name: app", Some("6.1.0"), Some(Majors::Previous)),
            ("packages: {aws: aws@7.2.0}", None, Some(Majors::Current)),
            (
                "packages: {aws: {source: pulumi/aws, version: v6.0.1}}",
                None,
                Some(Majors::Previous),
            ),
            ("packages: {gcp: gcp@1.0.0}", None, Some(Majors::Either)),
            ("packages: {aws: aws@5.43.0}", None, None),
            ("packages: {aws: ./fork}", None, None),
            ("packages: {aws: {source: terraform-provider, parameters: [aws]}}", None, None),
            ("plugins: {providers: [{name: aws, path: bin, version: 8.0.0}]}", None, None),
        ] {
            let expected = majors
                .map(|majors| SchemaSourceKind::BuiltIn(BuiltIn::named("aws").unwrap(), majors));
            assert_eq!(
                schema_source(text, version).map(|schema_source| schema_source.kind),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn a_local_build_has_the_types_and_may_have_other_names() {
        assert!(
            !schema_source("plugins: {providers: [{name: aws, path: bin}]}", None)
                .unwrap()
                .is_complete
        );
    }
}
