//! Measures every request of the editor, also as a multiple of a clean `check` of the same project.

use crate::generate::{self, Shop};
use crate::measure::{Measured, compare};
use crate::server::{Query, Server};
use crate::{Bench, print_columns};
use anyhow::Result;
use std::path::Path;

/// The text after which the cursor is: in a reference to a key, and in one to a resource.
const AT_KEY: &str = "release: ${rel";
const AT_RESOURCE: &str = "value: ${buc";

const QUERIES: [(&str, Query); 14] = [
    ("Hover", Query::at("hover", AT_KEY)),
    ("Definition", Query::at("definition", AT_KEY)),
    ("References", Query::at("references", AT_KEY)),
    ("Prepare a rename", Query::at("prepareRename", AT_KEY)),
    ("Rename a key", Query::at("rename", AT_KEY)),
    ("Rename a resource", Query::at("rename", AT_RESOURCE)),
    ("Symbols of the file", Query::at("documentSymbol", "")),
    ("Symbols of the workspace", Query::at("workspace/symbol", "")),
    ("Code actions", Query::at("codeAction", AT_KEY)),
    ("Formatting", Query::at("formatting", "")),
    (
        "Completion of a property",
        Query::typing("  new:\n    type: aws:lambda:Function\n    properties:\n      "),
    ),
    ("Completion of a reference", Query::typing("  new:\n    type: aws:s3:Bucket\n    name: ${")),
    ("Completion of a type of aws", Query::typing("  new:\n    type: aws:")),
    ("Completion of a setting", Query::typing("pyamlfix:\n  ")),
];

fn measure(bench: &Bench, folder: &Path, shop: Shop) -> Result<Vec<(&'static str, String)>> {
    let rounds = bench.rounds(if shop.resources < 100 { 7 } else { 3 });
    Shop { fixable: false, ..shop }.write(folder, &bench.program)?;
    let [check] = compare([bench.job(folder, "check")], rounds)?;
    shop.write(folder, &bench.program)?;
    let mut server = Server::start(&bench.program, &folder.join("Pulumi.yaml"))?;
    let mut rows: Vec<(&str, Measured)> = vec![
        ("`check`, clean", check),
        ("From an edit to diagnostics", server.diagnostics(rounds)?),
    ];
    for (row, query) in QUERIES {
        rows.push((row, server.measure(query, rounds)?));
    }
    let resolved = server.resolve_code_action(AT_KEY, rounds)?;
    rows.extend(resolved.map(|measured| ("Resolve a code action", measured)));
    server.stop()?;
    Ok(rows.into_iter().map(|(row, measured)| (row, measured.as_multiple_of(check))).collect())
}

pub fn run(bench: &Bench) -> Result<()> {
    let [alone, crowded] = ["editor-alone", "editor-crowded"].map(|name| bench.root.join(name));
    generate::repository(&alone, 0)?;
    generate::repository(&crowded, 5000)?;
    let small = Shop { resources: 70, stacks: 3, ..Shop::SMALL };
    for (corner, fixable) in [("Request", false), ("Request, with fixable findings", true)] {
        let projects = [
            ("20 KB, plain", &alone, small, false),
            ("20 KB, hooked", &alone, small, true),
            ("20 KB, plain, among 5,000 folders", &crowded, small, false),
            ("20 KB, hooked, among 5,000 folders", &crowded, small, true),
            ("Large, plain", &alone, Shop::LARGE, false),
            ("Large, hooked", &alone, Shop::LARGE, true),
        ];
        let columns = projects.iter().map(|&(name, repository, shop, hooked)| {
            let folder = repository.join("shop");
            let cells = measure(bench, &folder, Shop { hooked, fixable, ..shop })?;
            std::fs::remove_dir_all(folder)?;
            Ok((name, cells))
        });
        print_columns(corner, &columns.collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}
