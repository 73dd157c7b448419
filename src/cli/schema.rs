//! `pyamlfix schema`, the only command that runs Pulumi.

use super::child;
use super::terminal::{Status, Stream, paths, with_progress};
use crate::engine::{self, PackageSource, UsedPackage};
use crate::schema::{Package, SAVED_PATH, Saved, TokenKind};
use crate::text::{Source, count, list, shorten};
use crate::workspace::{self, Update, Workspace};
use anyhow::{Context, Result, anyhow, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

const MAX_SCHEMA: u64 = 256 << 20;

pub(super) fn run(
    project: Option<&Path>,
    from: &[PathBuf],
    workspace: &Workspace,
) -> Result<Status> {
    let anchor = workspace::locate(project)?;
    let loaded = workspace.load(&anchor);
    let Some(files) = &loaded.files else { return Stream::Err.findings(&loaded.failures.into()) };
    let parts = files.parts();
    let wanted = engine::packages(&parts);
    let (mut schema, mut unknown) = (Saved::default(), Vec::new());
    let mut copy = |package: &Package, wanted: &UsedPackage| {
        unknown.extend(package.copy_to(&mut schema, &wanted.tokens).into_iter().map(str::to_owned));
    };
    for path in from {
        let package = with_progress(format!("Reading {}", path.display()), || read(path))
            .with_context(|| format!("cannot read the schema {}", path.display()))?;
        wanted
            .iter()
            .filter(|used_package| used_package.name == package.name())
            .for_each(|used_package| copy(&package, used_package));
    }
    for wanted in wanted.iter().filter(|_| from.is_empty()) {
        let name = shorten(wanted.name);
        let failed = || {
            format!(
                "cannot get the schema of `{name}`; install its plugin, or pass a file with `--from`"
            )
        };
        copy(&fetch(anchor.folder(), wanted).with_context(failed)?, wanted);
    }
    if let Some(old) = files.schema.as_ref().and_then(|old| Saved::read(old).ok()) {
        schema.keep_others(old, |name| wanted.iter().any(|package| package.name == name));
    }
    let absent = wanted.iter().filter(|package| !schema.packages.contains_key(package.name));
    unknown.extend(absent.flat_map(|package| &package.tokens).map(|token| token.text.to_owned()));
    let saved = format!(
        "{} and {}",
        count(schema.count(TokenKind::Resource), "resource type"),
        count(schema.count(TokenKind::Function), "function")
    );
    let path = anchor.folder().join(SAVED_PATH);
    let new = Source::new(&path, schema.into_text()?);
    if files.schema.as_ref().is_none_or(|old| old.text != new.text) {
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .with_context(|| format!("cannot write {}", path.display()))?;
        workspace::write(
            anchor.folder(),
            &[Update { path: &path, old: files.schema.as_deref(), new: Some(&new) }],
        )?;
    }
    Stream::Out.remark(format!("Saved {saved} to {}. Commit it.\n", paths().show(&path)))?;
    unknown.sort();
    unknown.dedup();
    if !unknown.is_empty() {
        Stream::Err.write(format!("warning: no schema that was read has {}\n", list(&unknown)))?;
    }
    Ok(Status::Clean)
}

fn parse(source: &Source, yaml: bool) -> Result<Package> {
    Package::read(source, yaml)
        .map_err(|why| anyhow::anyhow!("it is no Pulumi package schema: {}", shorten(&why)))
}

fn read(path: &Path) -> Result<Package> {
    let yaml = path.extension().is_some_and(|name| name == "yaml" || name == "yml");
    let limit = if yaml { workspace::MAX_FILE } else { MAX_SCHEMA };
    parse(&workspace::read_named(path, limit)?, yaml)
}

fn fetch(folder: &Path, wanted: &UsedPackage<'_>) -> Result<Package> {
    let PackageSource { plugin, parameters, download_url } =
        wanted.source.as_ref().map_err(|why| anyhow!("{why}"))?;
    Stream::Err.write(format!(
        "Asking Pulumi for the schema of {}. It may use the network to download the plugin.\n",
        shorten(plugin)
    ))?;
    let mut command = Command::new("pulumi");
    command
        .args(["package", "get-schema"])
        .args(download_url.iter().map(|url| format!("--server={url}")));
    command.args(["--", plugin]).args(parameters).current_dir(folder);
    let waiting = format!("Waiting for the schema of {}", shorten(plugin));
    let (status, output) = with_progress(waiting, || child::output(&mut command, MAX_SCHEMA))?;
    let output = output?;
    if !status.success() {
        bail!("`pulumi package get-schema` failed ({status})");
    }
    parse(&output, false)
}
