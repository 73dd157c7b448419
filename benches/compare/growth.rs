//! Measures what ten times the work costs, in every shape of `shapes.txt`.

use crate::measure::{Measured, compare};
use crate::server::{Query, Server};
use crate::shape::{self, Shape};
use crate::{Bench, generate, print_header};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

const ROUNDS: usize = 3;
/// The most that ten times the work may cost. A higher figure is printed in bold.
const LIMIT: f64 = 13.0;

/// Measures a command in two folders, which have been filled with `files`.
fn measure(
    bench: &Bench,
    command: &str,
    folders: &[PathBuf; 2],
    files: &[Vec<(PathBuf, String)>; 2],
) -> Result<[Measured; 2]> {
    let rounds = bench.rounds(ROUNDS);
    if let Some(method) = command.strip_prefix("lsp ") {
        let [small, large] = folders.each_ref().map(|folder| {
            let mut server = Server::start(&bench.program, &folder.join("Pulumi.yaml"))?;
            let measured = if method == "diagnostics" {
                server.diagnostics(rounds)?
            } else {
                server.measure(Query::at(method, "${"), rounds)?
            };
            server.stop().map(|()| measured)
        });
        return Ok([small?, large?]);
    }
    if command == "test" {
        for folder in folders {
            bench.job(folder, "test --update").allowing_findings().run(&[])?;
        }
    }
    let job = |step: usize| {
        let restored = if command.starts_with('-') { files[step].clone() } else { Vec::new() };
        bench.job(&folders[step], command).allowing_findings().restoring(restored)
    };
    compare([job(0), job(1)], rounds)
}

/// Prints the command that grows most, and then the growth of the others.
fn print_row(name: &str, count: usize, mut results: Vec<(&str, [Measured; 2])>) -> Result<()> {
    let growth = |[small, large]: &[Measured; 2]| large.seconds / small.seconds;
    results.sort_by(|one, other| growth(&other.1).total_cmp(&growth(&one.1)));
    let time = |(command, pair): &(&str, [Measured; 2])| {
        let bold = if growth(pair) > LIMIT { "**" } else { "" };
        format!("`{command}` {bold}{:.1}×{bold}", growth(pair))
    };
    let (worst @ (_, [small, large]), others) = results.split_first().context("no command")?;
    let memory =
        results.iter().filter_map(|(_, [small, large])| Some(large.megabytes? / small.megabytes?));
    let memory = memory.reduce(f64::max).map(|most| format!("{most:.1}×")).unwrap_or_default();
    let (worst, others) = (time(worst), Vec::from_iter(others.iter().map(time)).join(", "));
    println!("| {name} | {count} | {worst} | {small} | {large} | {memory} | {others} |");
    Ok(())
}

fn bench_shape(bench: &Bench, shape: &Shape, count: usize) -> Result<()> {
    let root = tempfile::tempdir_in(&bench.root)?;
    let folders = ["small", "large"].map(|name| root.path().join(name));
    let files = [shape.files(&folders[0], count), shape.files(&folders[1], count * 10)];
    folders.iter().try_for_each(|folder| generate::repository(folder, 0))?;
    for (path, text) in files.iter().flatten() {
        std::fs::create_dir_all(path.parent().context("no folder")?)?;
        std::fs::write(path, text)?;
    }
    let results = (shape.commands.iter())
        .map(|&command| Ok((command, measure(bench, command, &folders, &files)?)));
    print_row(shape.name, count, results.collect::<Result<_>>()?)
}

pub fn run(bench: &Bench, filter: &str, scale: f64) -> Result<()> {
    let scaled = |count: usize| (count as f64 * scale).ceil() as usize;
    print_header(&["Ten times the", "From", "Worst time", "Before", "After", "Memory", "Others"]);
    let mut failures = Vec::new();
    for shape in shape::all()?.iter().filter(|shape| shape.name.contains(filter)) {
        // One shape that fails should not cost the figures of the rest.
        let failure = bench_shape(bench, shape, scaled(shape.count)).err();
        failures.extend(failure.map(|error| format!("{}: {error}", shape.name)));
    }
    let (name, bytes) = ("bytes of a plan", scaled(10_000_000));
    if name.contains(filter) {
        let folders = ["small-plan", "large-plan"].map(|name| bench.root.join(name));
        generate::plan(&folders[0], bytes)?;
        generate::plan(&folders[1], bytes * 10)?;
        let measured = measure(bench, "drift plan.json", &folders, &Default::default())?;
        print_row(name, bytes, vec![("drift", measured)])?;
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
