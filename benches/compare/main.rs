//! Benchmarks pyamlfix against similar tools on generated projects, and prints time ratios and peak
//! memory. `docs/performance.md` describes the method.

mod generate;
mod measure;
mod pulumi;
mod server;

use anyhow::{Context, Result, ensure};
use generate::{Conflict, Large, Size};
use measure::{Job, Measured, compare};
use server::Server;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const PYAMLFIX: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/pyamlfix");
const FROM_CARGO: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/bin/pyamlfix");
/// The yq expression. It names the exact path, which is faster than visiting every string.
const ENVSUBST: &str = ".resources[].properties.environment.variables[] |= envsubst";

fn print_row(work: &str, peer: &str, ours: Measured, theirs: Measured) {
    let ratio = ours.seconds / theirs.seconds;
    let comparison = if ratio < 1.0 {
        format!("{:.1} times faster", 1.0 / ratio)
    } else {
        format!("{ratio:.2} times its time")
    };
    println!("| {work} | {ours} | {peer} | {theirs} | {comparison} |");
}

fn bench_render(root: &Path, work: &str, values: usize, rounds: usize) -> Result<()> {
    let folder = root.join(format!("render-{values}"));
    let variables = generate::project(
        &folder,
        Size { values, keys: values.min(100), stacks: 1, hooked: true },
    )?;
    let job = |words: &[&str]| Job::new(&folder, words);
    let [ours, cat, envsubst, yq] = compare(
        [
            job(&[PYAMLFIX, "render"]),
            job(&["cat", "Pulumi.yaml"]),
            job(&["envsubst"]).input("peer.yaml").variables(&variables),
            job(&["yq", ENVSUBST, "peer.yaml"]).variables(&variables),
        ],
        rounds,
    )?;
    [("cat", cat), ("envsubst", envsubst), ("yq", yq)]
        .into_iter()
        .for_each(|(name, peer)| print_row(work, name, ours, peer));
    if values > 1000 {
        let texts = [
            std::fs::read_to_string(folder.join("Pulumi.yaml"))?,
            std::fs::read_to_string(folder.join("Pulumi.s0.yaml"))?,
        ];
        let parse = |_| {
            let start = Instant::now();
            std::hint::black_box(
                texts.each_ref().map(|text| granit_parser::Parser::new_from_str(text).count()),
            );
            start.elapsed().as_secs_f64()
        };
        print_row(
            work,
            "a bare parse",
            ours,
            Measured::median((0..rounds).map(parse).collect(), None),
        );
    }
    Ok(())
}

fn bench_check(root: &Path) -> Result<()> {
    let folder = root.join("many");
    for index in 0..1000 {
        generate::project(
            &folder.join(format!("p{index}")),
            Size { values: 10, keys: 10, stacks: 3, hooked: true },
        )?;
        std::fs::remove_file(folder.join(format!("p{index}/peer.yaml")))?;
    }
    let [ours, from_cargo, yamllint] = compare(
        [
            Job::new(&folder, &[PYAMLFIX, "check"]),
            Job::new(&folder, &[FROM_CARGO, "check"]),
            Job::new(&folder, &["yamllint", "-d", "relaxed", "-f", "parsable", "."]),
        ],
        5,
    )?;
    print_row("`check`, 1,000 projects of 3 stacks", "yamllint", ours, yamllint);
    print_row("The same, from `cargo install`", "yamllint", from_cargo, yamllint);
    Ok(())
}

fn bench_values(root: &Path) -> Result<()> {
    let folder = root.join("values");
    generate::things(&folder, 50)?;
    let job = |command| Job::new(&folder, &[PYAMLFIX, command]);
    let [values, check, preview] =
        compare([job("values"), job("check"), pulumi::preview(&folder)?], 9)?;
    print_row("`values`, 50 resources", "`pulumi preview --json`", values, preview);
    print_row("`check`, 50 resources", "`pulumi preview --json`", check, preview);
    Ok(())
}

fn bench_server(root: &Path) -> Result<()> {
    let folder = root.join("server");
    generate::project(&folder, Size { values: 100, keys: 100, stacks: 3, hooked: true })?;
    let [process] = compare([Job::new(&folder, &[PYAMLFIX, "check"])], 200)?;
    let mut server = Server::start(PYAMLFIX, &folder.join("Pulumi.yaml"))?;
    print_row(
        "Server, edit to diagnostics, 20 KB",
        "one `check`",
        server.diagnostics(200)?,
        process,
    );
    for (what, typed) in [
        ("a property", "  new:\n    type: aws:lambda:Function\n    properties:\n      "),
        ("a reference", "outputs:\n  it: ${"),
        ("a type of aws", "  new:\n    type: aws:"),
    ] {
        print_row(
            &format!("Server, completion of {what}"),
            "one `check`",
            server.completion(typed, 200)?,
            process,
        );
    }
    server.stop()
}

fn bench_schema(root: &Path) -> Result<()> {
    let folder = root.join("schema");
    generate::schema(&folder, 60_000_000)?;
    let jobs = [
        Job::new(&folder, &[PYAMLFIX, "schema", "--from", "big.json"]),
        Job::new(&folder, &["yq", ".name", "big.json"]),
    ];
    let [ours, yq] = compare(jobs, 3)?;
    print_row("`schema`, 60 MB", "yq, one field", ours, yq);
    Ok(())
}

fn bench_drift(root: &Path) -> Result<()> {
    const CHANGED: &str =
        r#".resource_changes[] | select(.change.actions != ["no-op"]) | .address"#;
    let folder = root.join("plan");
    generate::plan(&folder, 100_000_000)?;
    let jobs = [
        Job::new(&folder, &[PYAMLFIX, "drift", "plan.json"]),
        Job::new(&folder, &["jq", CHANGED, "plan.json"]),
    ];
    let [ours, jq] = compare(jobs, 3)?;
    print_row("`drift`, 100 MB", "jq, changed addresses", ours, jq);
    Ok(())
}

/// Runs `command` in two folders, the second with ten times the input, and prints the ratios.
fn print_growth_row(what: &str, command: &str, folders: &[PathBuf; 2]) -> Result<()> {
    let words: Vec<&str> = [PYAMLFIX].into_iter().chain(command.split(' ')).collect();
    let [small, large] = compare(folders.each_ref().map(|folder| Job::new(folder, &words)), 9)?;
    let memory =
        large.megabytes.context("no peak memory")? / small.megabytes.context("no peak memory")?;
    let time = large.seconds / small.seconds;
    println!("| {what} | `{command}` | {small} | {large} | {time:.1} times | {memory:.1} times |");
    Ok(())
}

fn bench_growth(root: &Path) -> Result<()> {
    println!(
        "\n| Ten times the | Command | Before | After | Time | Memory |\n|---|---|---|---|---|---|"
    );
    let base = Size { values: 10_000, keys: 100, stacks: 1, hooked: true };
    let keys = Size { values: 100, keys: 10_000, ..base };
    let stacks = Size { values: 200, keys: 200, stacks: 50, ..base };
    let unfixed = Size { hooked: false, ..stacks };
    let findings = Size { values: 2000, keys: 2000, hooked: false, ..base };
    let more_findings = Size { values: 20_000, keys: 20_000, ..findings };
    let folders = |what: &str, command: &str| {
        [0, 1].map(|step| root.join(format!("{what}-{command}-{step}")))
    };
    for (what, command, sizes) in [
        ("file", "render", [base, Size { values: 100_000, ..base }]),
        ("keys", "check", [keys, Size { keys: 100_000, ..keys }]),
        ("stacks", "check", [stacks, Size { stacks: 500, ..stacks }]),
        ("stacks", "fix --diff", [unfixed, Size { stacks: 500, ..unfixed }]),
        ("findings", "check", [findings, more_findings]),
        ("findings", "fix --diff", [findings, more_findings]),
    ] {
        let folders = folders(what, command);
        for (folder, size) in folders.iter().zip(sizes) {
            generate::project(folder, size)?;
        }
        print_growth_row(what, command, &folders)?;
    }
    for (what, large) in
        [("shared structure", Large::Structure), ("shared JSON text", Large::JsonText)]
    {
        let folders = folders(what, "check");
        for (folder, entries) in folders.iter().zip([4000, 40_000]) {
            generate::shared(folder, large, entries)?;
        }
        print_growth_row(what, "check", &folders)?;
    }
    for (what, conflict) in [
        ("withheld fixes, a structure read by leaf and whole", Conflict::LeafAndWhole),
        ("withheld fixes, a variable with two readers", Conflict::TwoReaders),
        ("withheld fixes, a structure with a secret", Conflict::BesideASecret),
    ] {
        let folders = folders(what, "any");
        for (folder, count) in folders.iter().zip([200, 2000]) {
            generate::withheld(folder, conflict, count)?;
        }
        print_growth_row(what, "check", &folders)?;
        print_growth_row(what, "fix --diff", &folders)?;
    }
    let with_passwords = folders("passwords", "values");
    for (folder, count) in with_passwords.iter().zip([2000, 20_000]) {
        generate::passwords(folder, count)?;
    }
    print_growth_row("passwords", "values", &with_passwords)?;
    let folders = folders("plan", "drift");
    for (folder, bytes) in folders.iter().zip([10_000_000, 100_000_000]) {
        generate::plan(folder, bytes)?;
    }
    print_growth_row("plan", "drift plan.json", &folders)
}

/// Builds the binary as `cargo install` does. The binary that `cargo bench` builds differs, because
/// it has the features that the dev-dependencies enable.
fn install_with_cargo() -> Result<()> {
    let status = Command::new(env!("CARGO"))
        .args(["install", "--quiet", "--locked", "--path", env!("CARGO_MANIFEST_DIR")])
        .args(["--root", env!("CARGO_TARGET_TMPDIR")])
        .status()?;
    ensure!(status.success(), "cargo install failed");
    Ok(())
}

fn install_tuned() -> Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let built = Command::new(repository.join("scripts/release"))
        .arg("--tuned")
        .env("LLVM_PROFDATA", repository.join("target/llvm/bin/llvm-profdata"))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(built.status.success(), "scripts/release failed");
    std::fs::copy(String::from_utf8(built.stdout)?.trim_end(), PYAMLFIX)?;
    Ok(())
}

fn main() -> Result<()> {
    install_with_cargo()?;
    install_tuned()?;
    let root = tempfile::tempdir()?;
    println!("| Work | pyamlfix | Peer | Peer's cost | pyamlfix is |\n|---|---|---|---|---|");
    bench_render(root.path(), "`render`, 2 KB, 10 values", 10, 500)?;
    bench_render(root.path(), "`render`, 2 MB, 100 keys in 10,000 places", 10_000, 9)?;
    bench_check(root.path())?;
    bench_values(root.path())?;
    bench_server(root.path())?;
    bench_schema(root.path())?;
    bench_drift(root.path())?;
    bench_growth(root.path())
}
