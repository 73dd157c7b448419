//! The lock files that `pulumi package add` writes under `sdks/`, one for each package.

use crate::config::Files;
use crate::text::Source;
use crate::yaml::{Node, load};
use base64::Engine;
use serde::Deserialize;

#[derive(Clone, Debug)]
pub(crate) struct Lock {
    /// The plugin's name.
    pub name: String,
    pub version: Option<String>,
    pub download_url: Option<String>,
    parameterization: Option<Parameterization>,
}

/// Makes one package of a plugin that can serve many.
#[derive(Clone, Debug)]
struct Parameterization {
    name: String,
    /// In Base64. Its form is the plugin's own.
    value: String,
}

/// The form that the `terraform-provider` plugin gives that value.
#[derive(Deserialize)]
struct TerraformParameters {
    remote: Remote,
}

#[derive(Deserialize)]
struct Remote {
    url: String,
    version: String,
}

impl Lock {
    pub fn read_all(files: &Files) -> Vec<Self> {
        files.locks.iter().filter_map(|source| Self::read(source)).collect()
    }

    /// `None` for any other YAML file.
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
        let download_url = text(&root, "downloadUrl").or_else(|| text(&root, "pluginDownloadURL"));
        Some(Self {
            name: text(&root, "name")?,
            version: text(&root, "version"),
            download_url,
            parameterization,
        })
    }

    /// The name that a program's types start with.
    pub fn package(&self) -> &str {
        self.parameterization.as_ref().map_or(&self.name, |parameterization| &parameterization.name)
    }

    /// Its version, after those of its parameters that we can read.
    pub fn release(&self) -> Option<String> {
        let version = self.version.clone()?;
        Some(self.parameters().into_iter().flatten().chain([version]).collect::<Vec<_>>().join(" "))
    }

    /// As the command line takes them. `None` when we cannot read them.
    pub fn parameters(&self) -> Option<Vec<String>> {
        let Some(parameterization) = &self.parameterization else { return Some(Vec::new()) };
        let value =
            base64::engine::general_purpose::STANDARD.decode(&parameterization.value).ok()?;
        let TerraformParameters { remote } = serde_json::from_slice(&value).ok()?;
        Some(vec![remote.url, remote.version])
    }
}
