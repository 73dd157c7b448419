//! The types that a project declares for its keys.

use super::Type;
use crate::pulumi::{Address, File, Key, Project, Step};
use crate::text::{Location, OrderedMap, shorten};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub ty: Type,
    pub items: Option<Type>,
    pub file: &'a File,
    pub node: &'a Node,
}

#[derive(Default)]
pub(crate) struct Declarations<'a> {
    /// From `pyamlfix.types`.
    own: OrderedMap<Address, Declared<'a>>,
    /// Parts of a `pyamlfix:` block that make no sense, and why.
    pub faults: Vec<(Location, String)>,
}

/// Reads a key with an optional path. A key that has a dot in its name wins over a path.
pub(super) fn address(project: &Project<'_>, spelling: &str) -> Option<Address> {
    let dotted = || Key::parse(spelling, project.name).filter(|key| project.keys.contains(key));
    match Address::parse(spelling, project.name) {
        Some(address) if address.path.is_empty() => Some(address),
        parsed => dotted().map(|key| Address::whole(&key)).or(parsed),
    }
}

impl<'a> Declarations<'a> {
    pub fn read(project: &Project<'a>) -> Self {
        let mut declarations = Self::default();
        let project_file = Some(&project.files.project).filter(|file| !file.is(project.program));
        for file in project_file.into_iter().chain([project.program]) {
            if let Some(block) = file.root().get("pyamlfix") {
                declarations.read_block(project, file, block);
            }
        }
        declarations
    }

    fn read_block(&mut self, project: &Project<'a>, file: &'a File, block: &'a Node) {
        let mut fault = |node: &Node, why: String| self.faults.push((file.at(node.span), why));
        for (name, entry) in block.entries().filter(|(name, _)| *name != "types") {
            fault(
                &entry.key,
                format!("`pyamlfix` has no setting `{}`, only `types`", shorten(name)),
            );
        }
        let types = block.get("types");
        for node in types.into_iter().chain([block]) {
            if node.mapping().is_none() && node.text() != Some("") {
                fault(node, "`pyamlfix.types` must map keys to types".to_owned());
            }
        }
        for (spelling, entry) in types.into_iter().flat_map(Node::entries) {
            let node = &entry.value;
            match (address(project, spelling), Type::parse(node.text().unwrap_or_default())) {
                (Some(address), Ok(ty)) => {
                    _ = self.own.insert(address, Declared { ty, items: None, file, node })
                }
                (None, _) => fault(&entry.key, format!("`{}` is no config key", shorten(spelling))),
                (_, Err(why)) => fault(node, why),
            }
        }
    }

    /// The places that `pyamlfix.types` names.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.own.keys()
    }

    /// `pyamlfix.types` wins over `config:` and `configuration:`.
    pub fn get(&self, project: &Project<'a>, address: &Address) -> Option<Declared<'a>> {
        let native = |address: &Address| {
            project.declared_at(address).find_map(|declaration| {
                let node = declaration.attribute("type")?;
                let (ty, listed) = Type::of_pulumi(node.text()?)?;
                let item =
                    || Type::of_pulumi(declaration.attribute("items")?.field("type")?.text()?);
                Some(Declared {
                    ty,
                    items: listed.or_else(|| Some(item()?.0)),
                    file: declaration.file,
                    node,
                })
            })
        };
        let item_of_list = || {
            let [Step::Index(_)] = address.path[..] else { return None };
            let list = native(&Address::whole(&address.key))?;
            Some(Declared { ty: list.items?, items: None, ..list })
        };
        self.own.get(address).copied().or_else(|| native(address)).or_else(item_of_list)
    }
}
