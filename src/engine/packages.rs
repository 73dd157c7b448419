//! For the `schema` command: lists the provider packages that a program uses, and their sources.

use crate::config::{Files, Project};
use crate::program::{Dialect, Program};
use crate::schema::{PackageLock, Token};
use crate::text::{group_by, shell_quote};
use crate::yaml::Node;
use foldhash::HashMap;
use std::borrow::Cow;

const OPAQUE_PARAMETERS: &str = "its lock file contains parameters that only its plugin can read; \
    list them under `packages:` in the project file";

pub(crate) struct UsedPackage<'a> {
    pub name: &'a str,
    /// Where to get the package's schema, or why it cannot be requested.
    pub source: Result<PackageSource, String>,
    /// The package's resource types and functions that the program uses.
    pub tokens: Vec<Token<'a>>,
}

/// The arguments for `pulumi package get-schema`.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct PackageSource {
    /// A name or path, with `@VERSION` if one is known.
    pub plugin: String,
    pub parameters: Vec<String>,
    /// For an extension package, the value of `--extension`: its parameters, quoted as for a shell.
    pub extension: Option<String>,
    pub download_url: Option<String>,
}

/// Returns one entry for each package and version. `parts` is the project, or a plugin's
/// components. A token with no version gets the first version that the program gives for its
/// package.
pub(crate) fn used_packages<'a>(parts: &'a [Cow<'a, Files>]) -> Vec<UsedPackage<'a>> {
    let Some(files) = parts.first() else { return Vec::new() };
    let locks = PackageLock::read_all(files);
    let program = |files: &'a Cow<'a, Files>| {
        Program::read(Project::read(files, None), Default::default(), Dialect::Native)
    };
    let all_tokens: Vec<Token> = parts.iter().flat_map(|files| program(files).tokens).collect();
    let mut first_versions: HashMap<&str, &str> = HashMap::default();
    for (package, version) in
        all_tokens.iter().filter_map(|token| Some((token.package(), token.version?)))
    {
        first_versions.entry(package).or_insert(version);
    }
    let by_version = group_by(all_tokens, |token| {
        (token.package(), token.version.or_else(|| first_versions.get(token.package()).copied()))
    });
    let used = by_version.into_iter().map(|((name, version), tokens)| {
        let declared = files.project.document.root.get("packages").and_then(|node| node.get(name));
        let facts = PackageFacts {
            name,
            version,
            declared,
            lock: locks.iter().find(|lock| lock.package() == name),
            download_url: tokens.iter().find_map(|token| token.download_url),
        };
        UsedPackage { name, source: facts.source(), tokens }
    });
    used.collect()
}

/// Everything that a project's files say about one package.
struct PackageFacts<'a> {
    name: &'a str,
    /// `version` and `download_url` come from the options of the package's resources.
    version: Option<&'a str>,
    download_url: Option<&'a str>,
    /// The package's entry under `packages:`, which is a source string or a mapping.
    declared: Option<&'a Node>,
    lock: Option<&'a PackageLock>,
}

impl PackageFacts<'_> {
    fn field(&self, name: &str) -> Option<&str> {
        self.declared?.get(name)?.text()
    }

    fn source(&self) -> Result<PackageSource, String> {
        let declared = self.declared.and_then(Node::text).or(self.field("source"));
        let plugin = declared.or(self.lock.map(|lock| lock.name.as_str())).unwrap_or(self.name);
        let version = self
            .lock
            .and_then(|lock| lock.version.as_deref())
            .or(self.field("version"))
            .or(self.version);
        let is_path = plugin.starts_with(['.', '/']);
        let version = if !plugin.contains('@') && !is_path { version } else { None };
        let download_url = self
            .field("pluginDownloadURL")
            .or(self.lock.and_then(|lock| lock.download_url.as_deref()))
            .or(self.download_url);
        Ok(PackageSource {
            plugin: version.map_or(plugin.to_owned(), |version| format!("{plugin}@{version}")),
            parameters: self.parameters()?,
            extension: self.extension()?,
            download_url: download_url.map(str::to_owned),
        })
    }

    /// Returns the strings of a list in the package's entry under `packages:`.
    fn list(&self, name: &str) -> Option<impl Iterator<Item = &str>> {
        Some(self.declared?.get(name)?.items().iter().filter_map(Node::text))
    }

    fn parameters(&self) -> Result<Vec<String>, String> {
        match (self.list("parameters"), self.lock) {
            (Some(declared), _) => Ok(declared.map(str::to_owned).collect()),
            (None, Some(lock)) => lock.parameters().ok_or_else(|| OPAQUE_PARAMETERS.to_owned()),
            (None, None) => Ok(Vec::new()),
        }
    }

    fn extension(&self) -> Result<Option<String>, String> {
        let words = Vec::from_iter(self.list("extensions").into_iter().flatten().map(shell_quote));
        let is_locked_extension = self.lock.is_some_and(PackageLock::is_extension);
        if is_locked_extension && self.declared.is_none() {
            return Err(OPAQUE_PARAMETERS.to_owned());
        }
        // For an extension without parameters, `pulumi package add` writes no `extensions`.
        Ok((is_locked_extension || !words.is_empty()).then(|| words.join(" ")))
    }
}
