//! Benchmarks pyamlfix on generated projects, and prints time ratios and peak memory as Markdown
//! tables. `docs/performance.md` describes the method.

mod commands;
mod editor;
mod generate;
mod growth;
mod measure;
mod peers;
mod pulumi;
mod server;
mod shape;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TUNED: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/pyamlfix");
const FROM_CARGO: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/bin/pyamlfix");

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Against similar tools
    Peers,
    /// Every command, against a clean `check`
    Commands,
    /// Every request of the editor
    Editor,
    /// The cost of ten times the work
    Growth,
}

#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// The sections to run [default: all]
    sections: Vec<Section>,
    /// Measure this binary, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Compare a clean `check` with that of this binary
    #[arg(long, value_name = "FILE")]
    older: Option<PathBuf>,
    /// Run each command at most this many times
    #[arg(long, value_name = "COUNT")]
    rounds: Option<NonZeroUsize>,
    /// Measure only the growth of the shapes whose names contain this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    shape: String,
    /// Multiply the size of every shape by this factor
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    scale: f64,
    /// Cargo passes this flag to every benchmark.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// What the sections share.
struct Bench {
    /// A scratch folder for the generated projects.
    root: PathBuf,
    program: String,
    from_cargo: Option<String>,
    older: Option<String>,
    max_rounds: usize,
}

impl Bench {
    fn rounds(&self, wanted: usize) -> usize {
        wanted.min(self.max_rounds)
    }

    /// Returns a job that runs pyamlfix with `arguments`, which are separated by spaces.
    fn job(&self, folder: &Path, arguments: &str) -> measure::Job {
        let words = [self.program.as_str()].into_iter().chain(arguments.split_whitespace());
        measure::Job::new(folder, &Vec::from_iter(words))
    }
}

fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a table that has the same rows in each of its named columns.
fn print_columns(corner: &str, columns: &[(&str, Vec<(&str, String)>)]) {
    print_header(&Vec::from_iter(
        [corner].into_iter().chain(columns.iter().map(|(name, _)| *name)),
    ));
    let mut rows = indexmap::IndexMap::new();
    for (index, (_, cells)) in columns.iter().enumerate() {
        for (row, cell) in cells {
            rows.entry(row).or_insert_with(|| vec![""; columns.len()])[index] = cell;
        }
    }
    for (row, cells) in rows {
        println!("| {row} | {} |", cells.join(" | "));
    }
}

/// Builds the binary as `cargo install` does. The binary that `cargo bench` builds differs, because
/// it has the features that the dev-dependencies enable.
fn install_with_cargo() -> Result<String> {
    let status = Command::new(env!("CARGO"))
        .args(["install", "--quiet", "--locked", "--path", env!("CARGO_MANIFEST_DIR")])
        .args(["--root", env!("CARGO_TARGET_TMPDIR")])
        .status()?;
    ensure!(status.success(), "cargo install failed");
    Ok(FROM_CARGO.to_owned())
}

fn install_tuned() -> Result<String> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let built = Command::new(repository.join("scripts/release"))
        .arg("--tuned")
        .env("LLVM_PROFDATA", repository.join("target/llvm/bin/llvm-profdata"))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(built.status.success(), "scripts/release failed");
    std::fs::copy(String::from_utf8(built.stdout)?.trim_end(), TUNED)?;
    Ok(TUNED.to_owned())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let runs = |section| arguments.sections.is_empty() || arguments.sections.contains(&section);
    let absolute = |path: &Path| anyhow::Ok(path.canonicalize()?.display().to_string());
    let root = tempfile::tempdir()?;
    let builds_both = arguments.binary.is_none() && runs(Section::Peers);
    let bench = Bench {
        root: root.path().canonicalize()?,
        from_cargo: builds_both.then(install_with_cargo).transpose()?,
        program: arguments.binary.as_deref().map_or_else(install_tuned, absolute)?,
        older: arguments.older.as_deref().map(absolute).transpose()?,
        max_rounds: arguments.rounds.map_or(usize::MAX, NonZeroUsize::get),
    };
    if runs(Section::Peers) {
        peers::run(&bench)?;
    }
    if runs(Section::Commands) {
        commands::run(&bench)?;
    }
    if runs(Section::Editor) {
        editor::run(&bench)?;
    }
    if runs(Section::Growth) {
        growth::run(&bench, &arguments.shape, arguments.scale)?;
    }
    Ok(())
}
