//! Which release of a built-in provider a project asks for.

use super::{Lock, Provider, Saved, Token};
use crate::config::local_providers;
use crate::yaml::Node;

/// All the places in which a project can name a provider's release.
pub(super) struct Pins<'a> {
    pub project_file: &'a Node,
    pub tokens: &'a [Token<'a>],
    pub locks: &'a [Lock],
    pub saved: &'a Saved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pin {
    Major(u16),
    /// Another package under the same name, or a version that we cannot read.
    Other,
}

impl Pin {
    fn of_version(version: &str) -> Self {
        let major =
            version.trim_start_matches('v').split('.').next().and_then(|text| text.parse().ok());
        major.map_or(Self::Other, Self::Major)
    }
}

impl Pins<'_> {
    /// The major release whose types apply. `None` if the project asks for one that we lack.
    pub fn major(&self, provider: Provider) -> Option<u16> {
        let [current, previous] = provider.table().majors()?;
        let pins = self.all(provider.name());
        let is_covered = |pin: &Pin| [current, previous].map(Pin::Major).contains(pin);
        let is_previous = !pins.is_empty() && !pins.contains(&Pin::Major(current));
        pins.iter().all(is_covered).then_some(if is_previous { previous } else { current })
    }

    fn all(&self, name: &str) -> Vec<Pin> {
        let tokens = self.tokens.iter().filter(|token| token.package() == name);
        let plugins = local_providers(self.project_file)
            .iter()
            .filter(|node| node.get("name").and_then(Node::text) == Some(name));
        let versions = (tokens.filter_map(|token| token.version))
            .chain(plugins.filter_map(|node| node.get("version")?.text()))
            .chain(self.saved.packages.get(name).and_then(Option::as_deref));
        let locked = self.locks.iter().filter(|lock| lock.package() == name).filter_map(locked_pin);
        let declared = self.project_file.get("packages").and_then(|node| node.get(name));
        let declared = declared.and_then(|package| declared_pin(name, package));
        versions.map(Pin::of_version).chain(locked).chain(declared).collect()
    }
}

fn locked_pin(lock: &Lock) -> Option<Pin> {
    if lock.name == lock.package() {
        lock.version.as_deref().map(Pin::of_version)
    } else {
        Some(Pin::Other)
    }
}

/// An entry under `packages:` is a source such as `aws@7.1.0`, or a record with one.
fn declared_pin(name: &str, package: &Node) -> Option<Pin> {
    let field = |name: &str| package.get(name).and_then(Node::text);
    let source = package.text().or(field("source")).unwrap_or(name);
    let (source, version) =
        source.split_once('@').map_or((source, field("version")), |(text, at)| (text, Some(at)));
    let is_pulumis = source.trim_start_matches("pulumi/") == name;
    if is_pulumis && package.get("parameters").is_none() {
        version.filter(|text| *text != "latest").map(Pin::of_version)
    } else {
        Some(Pin::Other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_outside_the_two_that_are_built_in_has_no_types() {
        for (text, major) in [
            ("name: app", Some(7)),
            ("packages: {aws: aws@7.2.0}", Some(7)),
            ("packages: {aws: {source: pulumi/aws, version: v6.0.1}}", Some(6)),
            ("packages: {gcp: gcp@1.0.0}", Some(7)),
            ("packages: {aws: aws@5.43.0}", None),
            ("packages: {aws: ./fork}", None),
            ("packages: {aws: {source: terraform-provider, parameters: [aws]}}", None),
            ("plugins: {providers: [{name: aws, path: bin}]}", Some(7)),
            ("plugins: {providers: [{name: aws, path: bin, version: 8.0.0}]}", None),
        ] {
            let project_file = &crate::yaml::load(text, false).unwrap().root;
            let pins = Pins { project_file, tokens: &[], locks: &[], saved: &Saved::default() };
            assert_eq!(pins.major(Provider::Aws), major, "{text}");
        }
    }
}
