//! Imports point one way, as the design says.

use crate::support::repo;

#[test]
fn the_files_of_drift_import_each_other_in_one_direction() {
    let order = [
        "likeness",
        "json",
        "reading",
        "alike",
        "json_text",
        "kind",
        "change",
        "secrets",
        "tree",
        "terraform",
        "pulumi",
        "input",
        "locate",
        "advise",
    ];
    for entry in ignore::Walk::new(repo("src/drift")) {
        let path = entry.unwrap().into_path();
        let inside = path.strip_prefix(repo("src/drift")).unwrap().to_str().unwrap();
        if path.is_dir() || inside == "mod.rs" {
            continue;
        }
        let own = order
            .iter()
            .position(|name| inside.split(['/', '.']).next() == Some(name))
            .expect(inside);
        let text = std::fs::read_to_string(&path).unwrap();
        let imports = text
            .lines()
            .filter(|line| line.starts_with("use super") || line.starts_with("use crate::drift"));
        for word in imports.flat_map(|line| line.split([':', '{', '}', ',', ' ', ';'])) {
            assert!(!order[own + 1..].contains(&word), "{inside} imports {word}");
        }
    }
}

#[test]
fn imports_point_down_the_table_of_layers() {
    let page = std::fs::read_to_string(repo("docs/design.md")).unwrap();
    let table = page.split("\n\n").find(|it| it.starts_with("| Module")).unwrap();
    let cells = table.lines().skip(2).map(|row| row.split('|').nth(1).unwrap());
    let layers: Vec<Vec<&str>> =
        cells.map(|it| it.split('`').skip(1).step_by(2).collect()).collect();
    let layer = |name: &str| layers.iter().position(|row| row.contains(&name)).expect(name);
    for entry in ignore::Walk::new(repo("src")) {
        let path = entry.unwrap().into_path();
        let inside = path.strip_prefix(repo("src")).unwrap().to_str().unwrap();
        let module = inside.split(['/', '.']).next().unwrap();
        if path.is_dir() || ["lib", "main"].contains(&module) || path.ends_with("tests.rs") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(module == "yaml" || !text.contains("granit_parser"), "{inside}");
        for rest in text.split("crate::").skip(1) {
            let others: Vec<&str> = match rest.strip_prefix('{') {
                Some(group) => group.split('}').next().unwrap().split(", ").collect(),
                None => rest.split(|letter: char| !letter.is_alphabetic()).take(1).collect(),
            };
            for other in others {
                assert!(
                    other == module || layer(other) > layer(module),
                    "{inside} imports {other}"
                );
            }
        }
    }
}
