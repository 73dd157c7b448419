//! Selects the stack as Pulumi does: by flag, then by environment variable, then by the choice that
//! `pulumi stack select` saved.

use crate::config::{Files, Layout};
use crate::text::{join_names, shorten};
use anyhow::{Result, bail};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Returns `dev` for `org/project/dev`.
pub(crate) fn short_stack_name(stack: &str) -> &str {
    stack.rsplit('/').next().unwrap_or(stack)
}

/// Returns the stack that the environment names. `PULUMI_OPTION_STACK` is equivalent to Pulumi's
/// own `--stack`, so it overrides `PULUMI_STACK`.
fn stack_from_environment() -> Option<String> {
    ["PULUMI_OPTION_STACK", "PULUMI_STACK"]
        .iter()
        .find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()))
}

/// Returns the stack to work on: the selected one, or else the only one. `None` if the project has
/// no stacks, so that only its defaults apply. Fails if the named stack does not exist or the
/// choice is ambiguous. `broken` names the stacks whose files failed to load.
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
            let (name, names) = (shorten(name), join_names(&names));
            bail!(
                "there is no Pulumi.{name}.{extension}; the stacks are: {names}. A stack with no config needs an empty file"
            );
        }
        return Ok(Some(name.to_owned()));
    }
    // An excluded template, such as `Pulumi.example.yaml`, does not make the choice ambiguous.
    if !names.iter().all(|name| files.excludes_stack(name)) {
        names.retain(|name| !files.excludes_stack(name));
    }
    match (saved_selection(files), &names[..]) {
        (Some(name), _) => Ok(Some(name)),
        (None, []) => Ok(None),
        (None, [only]) => Ok(Some((*only).to_owned())),
        (None, _) => bail!("choose a stack with `-s`: {}", join_names(&names)),
    }
}

/// Returns the selected stack if it has no file and the backend is an HTTP one, which can store a
/// stack's config remotely.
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

/// The only field that is read from Pulumi's `credentials.json`: the current backend's URL.
#[derive(Deserialize)]
struct Login {
    current: String,
}

/// The backend of `pulumi login`. It is cached because every project needs it.
static LOGGED_IN_BACKEND: LazyLock<Option<String>> = LazyLock::new(|| {
    let folder = env::var_os("PULUMI_CREDENTIALS_PATH").map(PathBuf::from).or_else(pulumi_home)?;
    let login: Login =
        serde_json::from_slice(&std::fs::read(folder.join("credentials.json")).ok()?).ok()?;
    Some(login.current)
});

/// Returns the backend from the environment, or else the project file, or else the login.
fn backend_url(files: &Files) -> Option<String> {
    let in_project = || Some(files.project.root().get("backend")?.get("url")?.text()?.to_owned());
    env::var("PULUMI_BACKEND_URL")
        .ok()
        .filter(|value| !value.is_empty())
        .or_else(in_project)
        .or_else(|| LOGGED_IN_BACKEND.clone())
}

/// The file that `pulumi stack select` writes. Older CLIs set `stack`. Newer ones set `stacks`,
/// with one selection per backend URL.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Selections {
    stack: String,
    stacks: BTreeMap<String, String>,
}

impl Selections {
    /// Returns the stack selected for `backend`. If the backend is unknown, all saved selections
    /// must agree.
    /// The name is returned without its organisation and project. Older CLIs save one selection for
    /// all backends, which is the fallback.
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

/// Returns the stack that `pulumi stack select` saved for this project. Pulumi names that file
/// after the project's name and a hash of the project file's path.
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

/// Rewrites a canonical path in terms of `$PWD`, which may pass through symbolic links. Pulumi
/// hashes that form of the path.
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
