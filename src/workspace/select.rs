//! Chooses the stack: the flag, `PULUMI_STACK`, Pulumi's workspace file, or the only stack file.

use crate::config::{Files, Layout};
use crate::text::{list, shorten};
use anyhow::{Result, bail};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

/// `org/project/dev` is the stack `dev`.
pub(crate) fn bare_name(stack: &str) -> &str {
    stack.rsplit('/').next().unwrap_or(stack)
}

/// `None` when the project has no stack, so that only its defaults apply.
pub(crate) fn select_stack(
    files: &Files,
    broken: &[String],
    flag: Option<&str>,
) -> Result<Option<String>> {
    let mut names = files.stack_names();
    names.extend(broken.iter().map(String::as_str));
    let variable = env::var("PULUMI_STACK").ok().filter(|name| !name.is_empty());
    if let Some(name) = flag.or(variable.as_deref()).map(bare_name) {
        let extension = files.project.source.path.extension().unwrap_or_default().to_string_lossy();
        let is_name =
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
        let possible = if names.is_empty() { is_name } else { names.contains(&name) };
        if !possible {
            let (name, names) = (shorten(name), list(&names));
            bail!(
                "there is no Pulumi.{name}.{extension}; the stacks are: {names}. A stack with no config needs an empty file"
            );
        }
        return Ok(Some(name.to_owned()));
    }
    match (selected_in_pulumi(files), &names[..]) {
        (Some(name), _) => Ok(Some(name)),
        (None, []) => Ok(None),
        (None, [only]) => Ok(Some((*only).to_owned())),
        (None, _) => bail!("choose a stack with `-s`: {}", list(&names)),
    }
}

/// Newer CLIs keep one selection for each backend.
#[derive(Deserialize)]
struct Settings {
    stack: Option<String>,
    #[serde(default)]
    stacks: BTreeMap<String, String>,
}

fn selected_in_pulumi(files: &Files) -> Option<String> {
    let home = env::var_os("PULUMI_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".pulumi")))?;
    let project = &files.project.source.path;
    let project =
        if files.is_rendered() { project.with_file_name("Pulumi.yaml") } else { project.clone() };
    let name = Layout::read(&files.project).name;
    let read = |path: &Path| {
        let hash = sha1_smol::Sha1::from(path.to_str()?.trim_start_matches(r"\\?\")).digest();
        std::fs::read(home.join("workspaces").join(format!("{name}-{hash}-workspace.json"))).ok()
    };
    let bytes = through_links(&project).and_then(|path| read(&path)).or_else(|| read(&project))?;
    let settings: Settings = serde_json::from_slice(&bytes).ok()?;
    let in_project = || Some(files.project.root().get("backend")?.get("url")?.text()?.to_owned());
    let backend = env::var("PULUMI_BACKEND_URL").ok().or_else(in_project);
    let mut names: Vec<&str> = match backend.and_then(|url| settings.stacks.get(&url)) {
        Some(name) => vec![bare_name(name)],
        None if settings.stacks.is_empty() => {
            settings.stack.iter().map(|name| bare_name(name)).collect()
        }
        None => settings.stacks.values().map(|name| bare_name(name)).collect(),
    };
    names.dedup();
    if let [name] = names[..] { Some(name.to_owned()).filter(|it| !it.is_empty()) } else { None }
}

/// Pulumi hashes the path as the shell spells it, which may pass through a symbolic link.
fn through_links(path: &Path) -> Option<PathBuf> {
    let shell = PathBuf::from(env::var_os("PWD")?);
    shell
        .ancestors()
        .find_map(|folder| Some(folder.join(path.strip_prefix(folder.canonicalize().ok()?).ok()?)))
}
