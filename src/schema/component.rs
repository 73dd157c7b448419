//! The types that components written in YAML declare for their inputs.

use super::FieldType;
use super::fields::{Fields, Member};
use crate::config::{
    Files, component_name, components, literal_value, local_providers, package_sources,
};
use crate::text::Named;
use crate::yaml::{Node, Value};
use std::collections::BTreeMap;

/// Returns the folders of the local plugins that a project file names, relative to that file.
pub(crate) fn component_paths(project_file: &Node) -> impl Iterator<Item = &str> {
    let paths = local_providers(project_file).iter().filter_map(|node| node.get("path")?.text());
    package_sources(project_file).filter(|text| text.starts_with(['.', '/'])).chain(paths)
}

/// The components of every local plugin, by package and then by name in lower case.
#[derive(Debug, Default)]
pub(super) struct ComponentTypes(BTreeMap<String, BTreeMap<String, (String, Member)>>);

impl ComponentTypes {
    pub fn read<'f>(plugins: impl Iterator<Item = &'f Files>) -> Self {
        let mut packages: BTreeMap<String, BTreeMap<_, _>> = BTreeMap::new();
        for plugin in plugins {
            let package = plugin.plugin_name();
            for entry in plugin.plugin_files.iter().flat_map(|file| components(&file.document.root))
            {
                let token = format!("{package}:index:{}", entry.name());
                let by_name = packages.entry(package.to_owned()).or_default();
                let slot = by_name.entry(entry.name().to_ascii_lowercase());
                slot.or_insert_with(|| (token, read_component(&entry.value)));
            }
        }
        Self(packages)
    }

    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn tokens_of(&self, package: &str) -> impl Iterator<Item = &str> {
        self.0.get(package).into_iter().flat_map(BTreeMap::values).map(|(token, _)| token.as_str())
    }

    /// Returns the full token and the type of the component that a spelling names.
    pub fn find(&self, spelling: &str) -> Option<(&str, &Member)> {
        let (package, name) = component_name(spelling)?;
        let (token, member) = self.0.get(package)?.get(&name.to_ascii_lowercase())?;
        Some((token, member))
    }
}

/// Reads a component's inputs and outputs. As in the host, an input without a default is required,
/// and outputs are untyped.
fn read_component(component: &Node) -> Member {
    let entries = |block| component.field(block).into_iter().flat_map(Node::entries);
    let mut inputs = Fields::default();
    for (name, input) in entries("inputs") {
        inputs.types.insert(name.to_owned(), input_type(&input.value));
        if input.value.field("default").is_none() {
            inputs.required.push(name.to_owned());
        }
        if input.value.field("secret").map(literal_value) == Some(Value::Bool(true)) {
            inputs.secret.push(name.to_owned());
        }
    }
    let types = entries("outputs").map(|(name, _)| (name.to_owned(), FieldType::Unknown)).collect();
    Member {
        inputs,
        outputs: Fields { types, ..Fields::default() },
        is_component: true,
        ..Member::default()
    }
}

/// Reads an input's declared type. The language host accepts only the four types matched here.
fn input_type(input: &Node) -> FieldType {
    match (input.field("type").and_then(Node::text), input.field("items")) {
        (Some("string"), _) => FieldType::String,
        (Some("integer"), _) => FieldType::Integer,
        (Some("boolean"), _) => FieldType::Boolean,
        (Some("array"), Some(items)) => FieldType::Array(Box::new(input_type(items))),
        _ => FieldType::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::load;

    #[test]
    fn only_local_sources_are_paths() {
        let text = "packages: {a: ./a, b: {source: ../b}, c: github.com/c}\nplugins: {providers: [{path: d}]}";
        let root = load(text, false).unwrap().root;
        assert_eq!(component_paths(&root).collect::<Vec<_>>(), ["./a", "../b", "d"]);
    }

    #[test]
    fn inputs_have_their_declared_types() {
        let text = "inputs: {a: {type: array, items: {type: string}}}";
        let site = read_component(&load(text, false).unwrap().root);
        assert_eq!(site.inputs.types["a"], FieldType::Array(Box::new(FieldType::String)));
    }
}
