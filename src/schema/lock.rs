//! The lock files that `pulumi package add` writes, one for each package.

use crate::config::Files;
use crate::text::Source;
use crate::yaml::{Node, load};
use base64::Engine;
use serde::Deserialize;

#[derive(Clone, Debug)]
pub(crate) struct PackageLock {
    /// The plugin's name.
    pub name: String,
    pub version: Option<String>,
    pub download_url: Option<String>,
    parameterization: Option<Parameterization>,
    extension: Option<Extension>,
}

/// A package of further types that a plugin serves beside its own, such as the custom resources of
/// one Kubernetes operator.
#[derive(Clone, Debug)]
struct Extension {
    name: String,
    version: Option<String>,
}

/// Selects one package of a plugin that can provide many, such as `terraform-provider`.
#[derive(Clone, Debug)]
struct Parameterization {
    name: String,
    /// Base64 data in a format that the plugin defines.
    value: String,
}

/// The `terraform-provider` plugin's format for `Parameterization::value`.
#[derive(Deserialize)]
struct TerraformParameters {
    remote: Remote,
}

#[derive(Deserialize)]
struct Remote {
    url: String,
    version: String,
}

impl PackageLock {
    pub fn read_all(files: &Files) -> Vec<Self> {
        files.locks.iter().filter_map(|source| Self::read(source)).collect()
    }

    /// Parses a lock file. Returns `None` for any other YAML file.
    fn read(source: &Source) -> Option<Self> {
        let root = load(&source.text, false).ok()?.root;
        let text = |node: &Node, name: &str| node.get(name).and_then(Node::text).map(str::to_owned);
        text(&root, "packageDeclarationVersion").filter(|version| version == "1")?;
        let parameterization = root.get("parameterization").and_then(|node| {
            Some(Parameterization {
                name: text(node, "name")?,
                value: text(node, "value").unwrap_or_default(),
            })
        });
        let extension = root.get("extension").and_then(|node| {
            Some(Extension { name: text(node, "name")?, version: text(node, "version") })
        });
        let download_url = text(&root, "downloadUrl").or_else(|| text(&root, "pluginDownloadURL"));
        Some(Self {
            name: text(&root, "name")?,
            version: text(&root, "version"),
            download_url,
            parameterization,
            extension,
        })
    }

    /// Returns the package name that the program's type tokens start with.
    pub fn package(&self) -> &str {
        match (&self.extension, &self.parameterization) {
            (Some(Extension { name, .. }), _) | (_, Some(Parameterization { name, .. })) => name,
            (None, None) => &self.name,
        }
    }

    /// True if the package extends the plugin `name`. Its `version` is then that plugin's.
    pub fn is_extension(&self) -> bool {
        self.extension.is_some()
    }

    /// Returns the extension's version or the plugin's decodable parameters, and then the plugin's
    /// version, separated by spaces.
    pub fn version_label(&self) -> Option<String> {
        let version = self.version.clone()?;
        let extension = self.extension.iter().filter_map(|extension| extension.version.clone());
        let parameters = self.parameters().into_iter().flatten();
        Some(extension.chain(parameters).chain([version]).collect::<Vec<_>>().join(" "))
    }

    /// Returns the plugin's parameters as command-line arguments, or `None` if their format is
    /// unknown.
    pub fn parameters(&self) -> Option<Vec<String>> {
        let Some(parameterization) = &self.parameterization else { return Some(Vec::new()) };
        let value =
            base64::engine::general_purpose::STANDARD.decode(&parameterization.value).ok()?;
        let TerraformParameters { remote } = serde_json::from_slice(&value).ok()?;
        Some(vec![remote.url, remote.version])
    }
}
