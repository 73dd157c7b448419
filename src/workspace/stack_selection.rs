//! Chooses the stack as Pulumi does: by flag, by environment, or by what `pulumi stack select` saved.

use crate::config::{Files, Layout};
use crate::text::{list, shorten};
use anyhow::{Result, bail};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// `org/project/dev` is the stack `dev`.
pub(crate) fn short_stack_name(stack: &str) -> &str {
    stack.rsplit('/').next().unwrap_or(stack)
}

/// `PULUMI_OPTION_STACK` stands for Pulumi's own `--stack`, so it wins over `PULUMI_STACK`.
fn stack_from_environment() -> Option<String> {
    ["PULUMI_OPTION_STACK", "PULUMI_STACK"]
        .iter()
        .find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()))
}

/// `None` when the project has no stack, so that only its defaults apply.
pub(crate) fn select_stack(
    files: &Files,
    broken: &[String],
    flag: Option<&str>,
) -> Result<Option<String>> {
    let mut names = files.stack_names();
    names.extend(broken.iter().map(String::as_str));
    if let Some(name) = flag.or(stack_from_environment().as_deref()).map(short_stack_name) {
        let extension = files.project.source.path.extension().unwrap_or_default().to_string_lossy();
        let is_valid_name = !name.is_empty()
            && name
                .chars()
                .all(|character| character.is_alphanumeric() || "-_.".contains(character));
        let is_known = names.contains(&name)
            || is_valid_name && (names.is_empty() || files.remote_stack.as_deref() == Some(name));
        if !is_known {
            let (name, names) = (shorten(name), list(&names));
            bail!(
                "there is no Pulumi.{name}.{extension}; the stacks are: {names}. A stack with no config needs an empty file"
            );
        }
        return Ok(Some(name.to_owned()));
    }
    match (saved_selection(files), &names[..]) {
        (Some(name), _) => Ok(Some(name)),
        (None, []) => Ok(None),
        (None, [only]) => Ok(Some((*only).to_owned())),
        (None, _) => bail!("choose a stack with `-s`: {}", list(&names)),
    }
}

/// The chosen stack, if it has no file and the backend is one that can hold a stack's config.
pub(super) fn remote_stack(files: &Files, flag: Option<&str>) -> Option<String> {
    backend_url(files).filter(|url| url.starts_with("http"))?;
    let chosen = flag
        .map(str::to_owned)
        .or_else(stack_from_environment)
        .or_else(|| saved_selection(files))?;
    let name = short_stack_name(&chosen);
    let is_remote = !name.is_empty() && !files.stack_names().contains(&name);
    is_remote.then(|| name.to_owned())
}

fn pulumi_home() -> Option<PathBuf> {
    let named = env::var_os("PULUMI_HOME").filter(|value| !value.is_empty());
    named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".pulumi")))
}

/// Of Pulumi's credentials we read only which backend is logged in to.
#[derive(Deserialize)]
struct Login {
    current: String,
}

/// A command asks for this once for each project.
static LOGGED_IN_BACKEND: LazyLock<Option<String>> = LazyLock::new(|| {
    let folder = env::var_os("PULUMI_CREDENTIALS_PATH").map(PathBuf::from).or_else(pulumi_home)?;
    let login: Login =
        serde_json::from_slice(&std::fs::read(folder.join("credentials.json")).ok()?).ok()?;
    Some(login.current)
});

fn backend_url(files: &Files) -> Option<String> {
    let in_project = || Some(files.project.root().get("backend")?.get("url")?.text()?.to_owned());
    env::var("PULUMI_BACKEND_URL")
        .ok()
        .filter(|value| !value.is_empty())
        .or_else(in_project)
        .or_else(|| LOGGED_IN_BACKEND.clone())
}

/// What `pulumi stack select` saves. Newer CLIs keep one selection for each backend.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Selections {
    stack: String,
    stacks: BTreeMap<String, String>,
}

impl Selections {
    /// With no known backend, the selections count only if they agree.
    fn for_backend(&self, backend: Option<&str>) -> Option<&str> {
        let mut all = self.stacks.values().map(|name| short_stack_name(name));
        let name = match backend {
            Some(url) => self.stacks.get(url).unwrap_or(&self.stack),
            None => all.next().map_or(self.stack.as_str(), |first| {
                if all.all(|value| value == first) { first } else { "" }
            }),
        };
        Some(short_stack_name(name)).filter(|name| !name.is_empty())
    }
}

fn saved_selection(files: &Files) -> Option<String> {
    let (home, project) = (pulumi_home()?, &files.project.source.path);
    let project =
        if files.is_rendered() { project.with_file_name("Pulumi.yaml") } else { project.clone() };
    let name = Layout::read(&files.project).name;
    let read = |path: &Path| {
        let hash = sha1_smol::Sha1::from(path.to_str()?.trim_start_matches(r"\\?\")).digest();
        std::fs::read(home.join("workspaces").join(format!("{name}-{hash}-workspace.json"))).ok()
    };
    let linked = logical_path(&project).filter(|path| *path != project);
    let bytes = linked.and_then(|path| read(&path)).or_else(|| read(&project))?;
    let selections: Selections = serde_json::from_slice(&bytes).ok()?;
    selections.for_backend(backend_url(files).as_deref()).map(str::to_owned)
}

/// Pulumi hashes the path as the shell spells it, which may pass through a symbolic link.
fn logical_path(path: &Path) -> Option<PathBuf> {
    let shell = PathBuf::from(env::var_os("PWD")?);
    shell
        .ancestors()
        .find_map(|folder| Some(folder.join(path.strip_prefix(folder.canonicalize().ok()?).ok()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selection_counts_only_for_its_own_backend() {
        let two = r#"{"stacks": {"file://a": "org/app/dev", "file://b": "prod"}}"#;
        for (saved, backend, selected) in [
            (two, Some("file://a"), Some("dev")),
            (two, Some("file://c"), None),
            (two, None, None),
            (r#"{"stacks": {"file://a": "dev"}}"#, None, Some("dev")),
            (r#"{"stack": "old", "stacks": {"file://a": "dev"}}"#, Some("file://c"), Some("old")),
        ] {
            assert_eq!(
                serde_json::from_str::<Selections>(saved).unwrap().for_backend(backend),
                selected
            );
        }
    }
}
