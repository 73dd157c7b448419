//! One entry under `resources:`.

use super::{InputGroupId, InputGroupPart, InputGroups, Program, References, ResourceId};
use crate::config::literal_value;
use crate::ids::IdRange;
use crate::schema::Token;
use crate::yaml::{Node, Value};
use foldhash::HashMap;

pub(crate) struct Resource<'a> {
    /// The key under `resources:`, which is the name that references use.
    pub name: &'a Node,
    pub node: &'a Node,
    /// The resource's `type`, such as `aws:s3:Bucket`.
    pub token: Option<Token<'a>>,
    pub references: IdRange<References>,
    pub input_groups: IdRange<InputGroups>,
}

impl<'a> Resource<'a> {
    /// Returns the name in the resource's URN: its `name` field, or its key if that is missing or
    /// empty.
    pub fn urn_name(&self) -> &'a Node {
        self.node.field("name").filter(|name| name.text() != Some("")).unwrap_or(self.name)
    }

    /// Returns the package of a resource that is a provider.
    pub fn provider_package(&self) -> Option<&'a str> {
        self.token.filter(|token| token.is_provider()).map(|token| token.package())
    }

    /// Returns the provider's package, if this is a provider with `defaultProvider: true`.
    pub fn default_provider_package(&self) -> Option<&'a str> {
        let is_default = |node: &Node| literal_value(node) == Value::Bool(true);
        self.provider_package()
            .filter(|_| self.node.field("defaultProvider").is_some_and(is_default))
    }

    pub fn is_stack_reference(&self) -> bool {
        self.token.is_some_and(|token| token.is_stack_reference())
    }
}

impl<'a> Program<'a> {
    /// Returns the providers with `defaultProvider: true`, by package. The last of several wins.
    pub fn default_providers(&self) -> HashMap<&'a str, ResourceId> {
        let resources = self.resources.with_ids();
        resources
            .filter_map(|(id, resource)| Some((resource.default_provider_package()?, id)))
            .collect()
    }

    /// Finds an option among the input groups of a resource or a call.
    pub fn option(&self, input_groups: IdRange<InputGroups>, name: &str) -> Option<InputGroupId> {
        input_groups.iter().find(|id| {
            matches!(&self.input_groups[*id].part, InputGroupPart::Option(option) if option.eq_ignore_ascii_case(name))
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::program::Program;

    #[test]
    fn an_empty_name_field_falls_back_to_the_entry_name() {
        let program = Program::sample("resources: {a: {name: own}, b: {name: ''}, c: {}}", "");
        let names = program.resources.iter().map(|resource| resource.urn_name().text());
        assert_eq!(Vec::from_iter(names.flatten()), ["own", "b", "c"]);
    }
}
