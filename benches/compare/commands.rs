//! Measures every command as a multiple of a clean `check` of the same project.

use crate::generate::{self, Shop};
use crate::measure::{Job, compare, compare_all};
use crate::{Bench, print_columns, print_header};
use anyhow::Result;

/// Each row's name and arguments. All must succeed on a clean project.
const COMMANDS: [(&str, &str); 11] = [
    ("`check`, clean", "check"),
    ("The default command, with nothing to do", "-s s0"),
    ("`fix`, with nothing to do", "fix"),
    ("`test`", "test"),
    ("`test --update`", "test --update"),
    ("`values`", "values"),
    ("`explain`", "explain"),
    ("`render`", "render -s s0"),
    ("`compile`, Pulumi's first call", "compile"),
    ("`rule`", "rule"),
    ("`completions`", "completions bash"),
];

fn measure(bench: &Bench, name: &str, shop: Shop) -> Result<Vec<(&'static str, String)>> {
    let [clean, fixable, typed] =
        ["clean", "fixable", "typed"].map(|kind| bench.root.join(name).join(kind));
    shop.write(&clean, &bench.program)?;
    shop.write(&typed, &bench.program)?;
    Shop { fixable: true, ..shop }.write(&fixable, &bench.program)?;
    generate::plan(&typed, shop.resources * 1000)?;
    for provider in ["aws", "kubernetes"] {
        let schema = format!(r#"{{"name": "{provider}", "resources": {{}}}}"#);
        std::fs::write(typed.join(format!("{provider}.json")), schema)?;
    }
    bench.job(&clean, "test --update").run(&[])?;
    let config = serde_json::Value::from_iter(shop.config(0)).to_string();
    let of_run = [("PULUMI_CONFIG".to_owned(), config), ("PULUMI_STACK".to_owned(), "s0".into())];
    let with_findings = |folder, arguments| bench.job(folder, arguments).allowing_findings();
    let mut rows = Vec::from(COMMANDS.map(|(row, arguments)| (row, bench.job(&clean, arguments))));
    rows.extend([
        ("`compile`, for a stack", bench.job(&clean, "compile").variables(&of_run)),
        ("`diff`", with_findings(&clean, "diff s0 s1")),
        ("`init --diff`", with_findings(&clean, "init --diff")),
        (
            "`schema`, from empty schemas",
            bench.job(&typed, "schema --from aws.json --from kubernetes.json"),
        ),
        ("`drift`, 1 KB a resource", with_findings(&typed, "drift plan.json")),
        ("`check` with fixable findings", with_findings(&fixable, "check")),
        ("`fix --diff` with fixable findings", with_findings(&fixable, "fix --diff")),
    ]);
    if let Some(older) = &bench.older {
        // It gets a copy of its own, since it may not know the bindings that are written today.
        let folder = bench.root.join(name).join("older");
        shop.write(&folder, older)?;
        rows.push(("`check`, clean, of the older binary", Job::new(&folder, &[older, "check"])));
    }
    // Pulumi calls `compile` only in a hooked project.
    rows.retain(|(row, _)| shop.hooked || !row.starts_with("`compile`"));
    let (rows, jobs): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let measured = compare_all(&jobs, bench.rounds(if shop.resources < 100 { 25 } else { 5 }))?;
    Ok(rows.into_iter().zip(measured.iter().map(|it| it.as_multiple_of(measured[0]))).collect())
}

/// Measures a small project in a repository with 5,000 other folders, against the same alone.
fn among_other_folders(bench: &Bench) -> Result<()> {
    let repositories = ["alone", "crowded"].map(|name| bench.root.join(name));
    for (repository, others) in repositories.iter().zip([0, 5000]) {
        generate::repository(repository, others)?;
    }
    print_header(&["A small project", "Alone", "Among 5,000 folders"]);
    for (name, hooked, fixable) in [
        ("plain", false, false),
        ("hooked", true, false),
        ("plain with fixable findings", false, true),
        ("hooked with fixable findings", true, true),
    ] {
        let folders = repositories.each_ref().map(|repository| repository.join("shop"));
        folders
            .iter()
            .try_for_each(|it| Shop { hooked, fixable, ..Shop::SMALL }.write(it, &bench.program))?;
        for command in ["render -s s0", "check"] {
            let jobs = folders.each_ref().map(|it| bench.job(it, command).allowing_findings());
            let [alone, crowded] = compare(jobs, bench.rounds(50))?;
            println!("| `{command}`, {name} | {alone} | {} |", crowded.as_multiple_of(alone));
        }
    }
    Ok(())
}

pub fn run(bench: &Bench) -> Result<()> {
    let projects = [
        ("Small, plain", Shop::SMALL),
        ("Small, hooked", Shop { hooked: true, ..Shop::SMALL }),
        ("Large, plain", Shop::LARGE),
        ("Large, hooked", Shop { hooked: true, ..Shop::LARGE }),
        ("Large, with placeholders", Shop { hooked: true, placeholders: true, ..Shop::LARGE }),
    ];
    let columns = projects.iter().map(|&(name, shop)| Ok((name, measure(bench, name, shop)?)));
    print_columns("Command", &columns.collect::<Result<Vec<_>>>()?);
    among_other_folders(bench)
}
