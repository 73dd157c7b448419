//! Compares pyamlfix with similar tools.

use crate::generate::{self, Size};
use crate::measure::{Job, Measured, compare, compare_all};
use crate::{Bench, print_header, pulumi};
use anyhow::Result;
use std::time::Instant;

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

fn bench_render(bench: &Bench, work: &str, values: usize, rounds: usize) -> Result<()> {
    let folder = bench.root.join(format!("render-{values}"));
    let variables = generate::project(
        &folder,
        Size { values, keys: values.min(100), stacks: 1, hooked: true },
    )?;
    let job = |words: &[&str]| Job::new(&folder, words);
    let [ours, cat, envsubst, yq] = compare(
        [
            job(&[&bench.program, "render"]),
            job(&["cat", "Pulumi.yaml"]),
            job(&["envsubst"]).input("peer.yaml").variables(&variables),
            job(&["yq", ENVSUBST, "peer.yaml"]).variables(&variables),
        ],
        bench.rounds(rounds),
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
            Measured::median((0..bench.rounds(rounds)).map(parse).collect(), None),
        );
    }
    Ok(())
}

fn bench_check(bench: &Bench) -> Result<()> {
    let folder = bench.root.join("many");
    for index in 0..1000 {
        generate::project(
            &folder.join(format!("p{index}")),
            Size { values: 10, keys: 10, stacks: 3, hooked: true },
        )?;
        std::fs::remove_file(folder.join(format!("p{index}/peer.yaml")))?;
    }
    let check = |program| Job::new(&folder, &[program, "check"]).allowing_findings();
    let yamllint = Job::new(&folder, &["yamllint", "-d", "relaxed", "-f", "parsable", "."]);
    let jobs = [check(&bench.program), yamllint].into_iter();
    let jobs = Vec::from_iter(jobs.chain(bench.from_cargo.as_deref().map(check)));
    let measured = compare_all(&jobs, bench.rounds(5))?;
    print_row("`check`, 1,000 projects of 3 stacks", "yamllint", measured[0], measured[1]);
    if let Some(&from_cargo) = measured.get(2) {
        print_row("The same, from `cargo install`", "yamllint", from_cargo, measured[1]);
    }
    Ok(())
}

fn bench_values(bench: &Bench) -> Result<()> {
    let folder = bench.root.join("values");
    generate::things(&folder, 50)?;
    let job = |command| Job::new(&folder, &[&bench.program, command]).allowing_findings();
    let [values, check, preview] =
        compare([job("values"), job("check"), pulumi::preview(&folder)?], bench.rounds(9))?;
    print_row("`values`, 50 resources", "`pulumi preview --json`", values, preview);
    print_row("`check`, 50 resources", "`pulumi preview --json`", check, preview);
    Ok(())
}

fn bench_schema(bench: &Bench) -> Result<()> {
    let folder = bench.root.join("schema");
    generate::schema(&folder, 60_000_000)?;
    let jobs = [
        Job::new(&folder, &[&bench.program, "schema", "--from", "big.json"]),
        Job::new(&folder, &["yq", ".name", "big.json"]),
    ];
    let [ours, yq] = compare(jobs, bench.rounds(3))?;
    print_row("`schema`, 60 MB", "yq, one field", ours, yq);
    Ok(())
}

fn bench_drift(bench: &Bench) -> Result<()> {
    const CHANGED: &str =
        r#".resource_changes[] | select(.change.actions != ["no-op"]) | .address"#;
    let folder = bench.root.join("plan");
    generate::plan(&folder, 100_000_000)?;
    let jobs = [
        Job::new(&folder, &[&bench.program, "drift", "plan.json"]).allowing_findings(),
        Job::new(&folder, &["jq", CHANGED, "plan.json"]),
    ];
    let [ours, jq] = compare(jobs, bench.rounds(3))?;
    print_row("`drift`, 100 MB", "jq, changed addresses", ours, jq);
    Ok(())
}

pub fn run(bench: &Bench) -> Result<()> {
    print_header(&["Work", "pyamlfix", "Peer", "Peer's cost", "pyamlfix is"]);
    bench_render(bench, "`render`, 2 KB, 10 values", 10, 500)?;
    bench_render(bench, "`render`, 2 MB, 100 keys in 10,000 places", 10_000, 9)?;
    bench_check(bench)?;
    bench_values(bench)?;
    bench_schema(bench)?;
    bench_drift(bench)
}
