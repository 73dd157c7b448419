//! The layout of `src`: imports point one way, and no folder is too large to take in.

use crate::support::repo;
use std::collections::{BTreeMap, BTreeSet};
use syn::visit::{self, Visit};

/// A path of names, such as `["config", "file"]` for the module in `src/config/file.rs`.
type Names = Vec<String>;

/// The paths that one file mentions outside its tests.
#[derive(Default)]
struct Imports {
    used: Vec<Names>,
    /// A `pub use` makes no dependency of its own. Whoever uses the name depends on its source.
    reexported: Vec<Names>,
}

fn flatten(tree: &syn::UseTree, prefix: &[String], paths: &mut Vec<Names>) {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => flatten(&path.tree, &with(&path.ident), paths),
        syn::UseTree::Name(name) => paths.push(with(&name.ident)),
        syn::UseTree::Rename(rename) => paths.push(with(&rename.ident)),
        syn::UseTree::Glob(_) => paths.push(prefix.to_vec()),
        syn::UseTree::Group(group) => group.items.iter().for_each(|it| flatten(it, prefix, paths)),
    }
}

fn is_conditional(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

impl Visit<'_> for Imports {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Mod(module) if is_conditional(&module.attrs) => {}
            syn::Item::Impl(block) if is_conditional(&block.attrs) => {}
            syn::Item::Use(import) if matches!(import.vis, syn::Visibility::Inherited) => {
                flatten(&import.tree, &[], &mut self.used)
            }
            syn::Item::Use(import) => flatten(&import.tree, &[], &mut self.reexported),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

fn modules() -> BTreeMap<Names, Imports> {
    let mut modules = BTreeMap::new();
    for entry in ignore::Walk::new(repo("src")) {
        let path = entry.unwrap().into_path();
        if path.is_dir() || path.ends_with("tests.rs") || path.ends_with("main.rs") {
            continue;
        }
        let inside = path.strip_prefix(repo("src")).unwrap().with_extension("");
        let names = inside.iter().map(|name| name.to_str().unwrap().to_owned());
        let mut imports = Imports::default();
        imports.visit_file(&syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap());
        modules.insert(names.filter(|name| name != "mod" && name != "lib").collect(), imports);
    }
    modules
}

/// The module that defines what `path` names in the module `from`, or `None` if it is not ours.
fn resolve(modules: &BTreeMap<Names, Imports>, from: &Names, path: &[String]) -> Option<Names> {
    let mut module = from.clone();
    for (index, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let source = modules[&module].reexported.iter().find(|it| it.last() == Some(name));
                return source.map_or(Some(module.clone()), |it| resolve(modules, &module, it));
            }
        }
    }
    Some(module)
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let mut graph: BTreeMap<&Names, BTreeSet<Names>> = BTreeMap::new();
    for (module, imports) in &modules {
        let targets = imports.used.iter().filter_map(|path| resolve(&modules, module, path));
        graph.insert(module, targets.filter(|target| target != module).collect());
    }
    assert!(graph.values().map(BTreeSet::len).sum::<usize>() > modules.len());
    // A file that imports nothing, or that nothing imports, is in no circle.
    loop {
        let before = graph.clone();
        graph.retain(|module, targets| {
            targets.iter().any(|target| before.contains_key(target))
                && before.values().any(|others| others.contains(*module))
        });
        if graph.len() == before.len() {
            break;
        }
    }
    assert_eq!(Vec::from_iter(graph.keys().map(|module| module.join("::"))), [""; 0]);
}

#[test]
fn no_folder_has_more_than_25_files() {
    for entry in ignore::Walk::new(repo("src")) {
        let folder = entry.unwrap().into_path();
        let entries = std::fs::read_dir(&folder).into_iter().flatten();
        let files = entries.filter(|entry| entry.as_ref().unwrap().path().is_file()).count();
        assert!(files <= 25, "{} has {files} files", folder.display());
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
