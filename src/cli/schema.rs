//! `pyamlfix schema`: saves the provider types that a project uses to `.pyamlfix/schema.json`. This
//! is the only command that runs Pulumi.

use super::subprocess;
use super::terminal::{Status, Stream, cwd_paths, with_progress};
use crate::engine::{self, PackageSource, UsedPackage};
use crate::schema::{Package, SAVED_PATH, SavedSchema, TokenKind};
use crate::text::{Source, join_names, pluralize, shorten};
use crate::workspace::{self, Update, Workspace};
use anyhow::{Context, Result, anyhow, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

const MAX_SCHEMA_BYTES: u64 = 256 << 20;

pub(super) fn run(
    project: Option<&Path>,
    from: &[PathBuf],
    workspace: &Workspace,
) -> Result<Status> {
    let project_path = workspace::locate(project)?;
    let loaded = workspace.load(&project_path);
    let Some(files) = &loaded.files else {
        return Stream::Err.print_findings(&loaded.failures.into());
    };
    let parts = files.split_by_component();
    let used_packages = engine::used_packages(&parts);
    let (mut schema, mut unknown) = (SavedSchema::default(), Vec::new());
    let mut copy = |package: &Package, used: &UsedPackage| {
        unknown
            .extend(package.prune_into(&mut schema, &used.tokens).into_iter().map(str::to_owned));
    };
    for path in from {
        let package = with_progress(format!("Reading {}", path.display()), || read_schema(path))
            .with_context(|| format!("cannot read the schema {}", path.display()))?;
        used_packages
            .iter()
            .filter(|used| used.name == package.name())
            .for_each(|used| copy(&package, used));
    }
    for used in used_packages.iter().filter(|_| from.is_empty()) {
        let name = shorten(used.name);
        let failure_message = || {
            format!(
                "cannot get the schema of `{name}`; install its plugin, or pass a file with `--from`"
            )
        };
        copy(&fetch_schema(project_path.folder(), used).with_context(failure_message)?, used);
    }
    if let Some(old) = files.schema.as_ref().and_then(|old| SavedSchema::read(old).ok()) {
        schema.keep_other_packages(old, |name| {
            used_packages.iter().any(|package| package.name == name)
        });
    }
    let absent = used_packages.iter().filter(|package| !schema.packages.contains_key(package.name));
    unknown.extend(absent.flat_map(|package| &package.tokens).map(|token| token.text.to_owned()));
    let saved = format!(
        "{} and {}",
        pluralize(schema.count(TokenKind::Resource), "resource type"),
        pluralize(schema.count(TokenKind::Function), "function")
    );
    let path = project_path.folder().join(SAVED_PATH);
    let new = Source::new(&path, schema.into_text()?);
    if files.schema.as_ref().is_none_or(|old| old.text != new.text) {
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .with_context(|| format!("cannot write {}", path.display()))?;
        workspace::write(
            project_path.folder(),
            &[Update { path: &path, old: files.schema.as_deref(), new: Some(&new) }],
        )?;
    }
    Stream::Out.write_unless_quiet(format!(
        "Saved {saved} to {}. Commit it.\n",
        cwd_paths().display(&path)
    ))?;
    unknown.sort();
    unknown.dedup();
    if !unknown.is_empty() {
        Stream::Err.write(format!(
            "warning: not found in any of the schemas: {}\n",
            join_names(&unknown)
        ))?;
    }
    Ok(Status::Clean)
}

fn parse_schema(source: &Source, is_yaml: bool) -> Result<Package> {
    Package::read(source, is_yaml).map_err(|reason| {
        anyhow::anyhow!("it is not a Pulumi package schema: {}", shorten(&reason))
    })
}

fn read_schema(path: &Path) -> Result<Package> {
    let is_yaml = path.extension().is_some_and(|name| name == "yaml" || name == "yml");
    let limit = if is_yaml { workspace::MAX_FILE_BYTES } else { MAX_SCHEMA_BYTES };
    parse_schema(&workspace::read_user_path(path, limit)?, is_yaml)
}

/// Gets a package's schema by running `pulumi package get-schema` in `folder`.
fn fetch_schema(folder: &Path, used: &UsedPackage<'_>) -> Result<Package> {
    let PackageSource { plugin, parameters, extension, download_url } =
        used.source.as_ref().map_err(|reason| anyhow!("{reason}"))?;
    Stream::Err.write(format!(
        "Asking Pulumi for the schema of {}. It may use the network to download the plugin.\n",
        shorten(plugin)
    ))?;
    let mut command = Command::new("pulumi");
    command
        .args(["package", "get-schema"])
        .args(download_url.iter().map(|url| format!("--server={url}")))
        .args(extension.iter().map(|parameters| format!("--extension={parameters}")));
    command.args(["--", plugin]).args(parameters).current_dir(folder);
    let waiting = format!("Waiting for the schema of {}", shorten(plugin));
    let (status, output) =
        with_progress(waiting, || subprocess::capture_output(&mut command, MAX_SCHEMA_BYTES))?;
    let output = output?;
    if !status.success() {
        bail!("`pulumi package get-schema` failed ({status})");
    }
    parse_schema(&output, false)
}
