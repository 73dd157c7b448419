//! The types that components written in YAML declare for their inputs.

use super::saved::SavedResource;
use super::{Fields, InputType};
use crate::config::{components, local_providers};
use crate::text::Named;
use crate::yaml::Node;

/// The folders of local plugins that a project file names, from its own folder.
pub(crate) fn component_paths(project_file: &Node) -> impl Iterator<Item = &str> {
    let packages = project_file.get("packages").into_iter().flat_map(Node::children);
    let sources = packages.filter_map(|node| node.get("source").unwrap_or(node).text());
    let paths = local_providers(project_file).iter().filter_map(|node| node.get("path")?.text());
    sources.filter(|text| text.starts_with(['.', '/'])).chain(paths)
}

/// Each component of a `PulumiPlugin.yaml`, by its token.
pub(super) fn resources(plugin: &Node) -> impl Iterator<Item = (String, SavedResource)> {
    let package = plugin.field("name").and_then(Node::text).unwrap_or_default();
    components(plugin).map(move |component| {
        let name = component.name();
        let inputs = component.value.field("inputs").into_iter().flat_map(Node::entries);
        let inputs = inputs.map(|(name, input)| (name.to_owned(), shape(&input.value))).collect();
        (format!("{package}:index:{name}"), SavedResource { inputs, state: Fields::default() })
    })
}

/// These are all the types that the language host takes for an input.
fn shape(input: &Node) -> InputType {
    match (input.field("type").and_then(Node::text), input.field("items")) {
        (Some("string"), _) => InputType::String,
        (Some("integer"), _) => InputType::Integer,
        (Some("boolean"), _) => InputType::Boolean,
        (Some("array"), Some(items)) => InputType::Array(Box::new(shape(items))),
        _ => InputType::Unknown,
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
    fn inputs_have_their_declared_shapes() {
        let text =
            "name: web\ncomponents: {Site: {inputs: {a: {type: array, items: {type: string}}}}}";
        let (token, site) = resources(&load(text, false).unwrap().root).next().unwrap();
        assert_eq!(token, "web:index:Site");
        assert_eq!(site.inputs["a"], InputType::Array(Box::new(InputType::String)));
    }
}
