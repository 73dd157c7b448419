//! Name resolution: what the `name` in `${name}` refers to.
//!
//! The answer can differ between stacks, because a config key wins over a variable of the same
//! name. Take `variables: {size: small}`, where only `prod` sets the key `size`. Then `${size}` has
//! two [`Candidates`], the key and the variable. The evaluator takes the first one that its stack
//! has. A static analysis, which must hold for every stack, follows both: see [`Program::targets`].

use super::scope::{Item, Scope};
use super::{ParameterId, Program};
use crate::config::Key;
use crate::yaml::Node;

/// Something that a reference can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target<'a> {
    Key(&'a Key),
    /// A declaration that the language host evaluates: an alias, or a default that the CLI does not see.
    Parameter(ParameterId),
    Item(Item),
    /// The built-in variable, as in `${pulumi.stack}`.
    Pulumi,
}

/// One step of Pulumi's search for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Candidate<'a> {
    /// A target that is taken if the stack has it.
    Defined(Target<'a>),
    /// The key that is read when nothing else has the name. No file needs to set it, because ESC
    /// or a stack that has no file yet may do so.
    FallbackKey(&'a Key),
}

/// Everything that one name could refer to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidates {
    key: Option<Key>,
    /// Whether the name starts with the project's own prefix, as in `${shop:size}`.
    has_project_prefix: bool,
    parameter: Option<ParameterId>,
    item: Option<Item>,
    is_pulumi: bool,
    /// For `${shop:size}`, the parameter that is declared as `size`.
    unprefixed_parameter: Option<ParameterId>,
}

impl Candidates {
    /// The candidates of a placeholder, which can only read its key.
    pub(super) fn of_placeholder(key: Key) -> Self {
        Self { key: Some(key), ..Self::default() }
    }

    /// The candidates in the order in which Pulumi tries them.
    pub fn iter(&self) -> impl Iterator<Item = Candidate<'_>> {
        let exact_key = self.key().filter(|_| !self.has_project_prefix);
        let defined = [
            exact_key.map(Target::Key),
            self.parameter.map(Target::Parameter),
            self.item.map(Target::Item),
            self.is_pulumi.then_some(Target::Pulumi),
        ];
        let last = self.unprefixed_parameter.map(Target::Parameter).map(Candidate::Defined);
        let defined = defined.into_iter().flatten().map(Candidate::Defined);
        defined.chain(self.key().map(Candidate::FallbackKey)).chain(last)
    }

    /// The config key that the name spells, whether or not any file has it.
    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// The declaration in the program that has exactly this name.
    pub fn parameter(&self) -> Option<ParameterId> {
        self.parameter
    }

    /// The variable or resource that has this name. A resource wins over a variable.
    pub fn item(&self) -> Option<Item> {
        self.item
    }

    /// Whether a parameter, a variable, a resource or the built-in `pulumi` has the name.
    pub fn is_defined_in_program(&self) -> bool {
        self.parameter.is_some() || self.item.is_some() || self.is_pulumi
    }
}

impl<'a> Program<'a> {
    /// Builds the scope, and gives each reference its candidates.
    pub(super) fn resolve_references(&mut self) {
        let name = |node: &'a Node| node.text().unwrap_or_default();
        let variables = self.variables.with_ids();
        let variables = variables.map(|(id, variable)| (name(variable.name), Item::Variable(id)));
        let resources = self.resources.with_ids();
        let resources = resources.map(|(id, resource)| (name(resource.name), Item::Resource(id)));
        let parameters = self.parameters.with_ids();
        let parameters = parameters.map(|(id, parameter)| (parameter.declaration.spelling, id));
        self.scope =
            Scope { parameters: parameters.collect(), items: variables.chain(resources).collect() };

        let mut references = std::mem::take(&mut self.references);
        for reference in references.iter_mut().filter(|reference| !reference.is_placeholder()) {
            reference.candidates = self.resolve(&reference.name);
        }
        self.references = references;
    }

    /// What `${name}` could refer to in this program.
    pub fn resolve(&self, name: &str) -> Candidates {
        let project = self.project.name;
        // The language host does not know the old spelling `namespace:config:name`.
        let key = Key::parse(name, project).filter(|_| !name.contains(":config:"));
        let unprefixed = key.as_ref().map(|key| key.short(project)).filter(|short| *short != name);
        let parameter = |name: &str| self.scope.parameters.get(name).copied();
        Candidates {
            has_project_prefix: unprefixed.is_some(),
            unprefixed_parameter: unprefixed.and_then(parameter),
            parameter: parameter(name),
            item: self.scope.items.get(name).copied(),
            is_pulumi: name == "pulumi",
            key,
        }
    }

    /// Every target that some stack may take for a name, in Pulumi's order. The first is the one
    /// that a stack takes if it sets every key of the project.
    pub fn targets<'c>(&self, candidates: &'c Candidates) -> impl Iterator<Item = Target<'c>> {
        let is_known_key = candidates.key().is_some_and(|key| self.project.keys.contains(key));
        let has_exact_key = is_known_key && !candidates.has_project_prefix;
        let is_always_found = candidates.item.is_some()
            || candidates.is_pulumi
            || candidates.parameter.is_some() && !is_known_key;
        candidates.iter().filter_map(move |candidate| match candidate {
            Candidate::Defined(Target::Key(key)) => has_exact_key.then_some(Target::Key(key)),
            Candidate::Defined(target) => Some(target),
            Candidate::FallbackKey(key) => {
                (!has_exact_key && !is_always_found).then_some(Target::Key(key))
            }
        })
    }

    /// Whether any file of the project defines the name, as a key or in the program.
    pub fn is_defined(&self, candidates: &Candidates) -> bool {
        candidates.is_defined_in_program()
            || candidates.key().is_some_and(|key| self.project.keys.contains(key))
    }

    /// Whether a variable or a resource has this name.
    pub fn has_item_named(&self, name: &str) -> bool {
        self.scope.items.contains_key(name)
    }

    /// Every config key that a reference may read, directly or through an alias.
    pub fn keys_read(&self) -> foldhash::HashSet<Key> {
        let keys = self.references.iter().flat_map(|reference| {
            let aliased = self.alias(reference).map(|alias| alias.key);
            reference.candidates.key().cloned().into_iter().chain(aliased)
        });
        keys.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(body: &str, config: &str, name: &str) -> Vec<&'static str> {
        let program = Program::sample(body, config);
        let candidates = program.resolve(name);
        let kinds = program.targets(&candidates).map(|target| match target {
            Target::Key(_) => "key",
            Target::Parameter(_) => "parameter",
            Target::Item(Item::Variable(_)) => "variable",
            Target::Item(Item::Resource(_)) => "resource",
            Target::Pulumi => "pulumi",
        });
        kinds.collect()
    }

    #[test]
    fn a_key_set_on_any_stack_comes_before_a_variable_of_the_same_name() {
        assert_eq!(targets("variables: {size: small}", "size: large", "size"), ["key", "variable"]);
        assert_eq!(targets("variables: {size: small}", "", "size"), ["variable"]);
    }

    #[test]
    fn a_name_that_nothing_defines_may_still_be_a_key() {
        assert_eq!(targets("", "", "size"), ["key"]);
        assert_eq!(targets("", "", "pulumi"), ["pulumi"]);
        assert!(targets("", "", "aws:config:region").is_empty());
    }

    #[test]
    fn the_projects_prefix_puts_a_declaration_before_the_key() {
        let prefixed = "config: {'app:size': {type: string}}";
        assert_eq!(targets(prefixed, "size: large", "app:size"), ["parameter", "key"]);
        let bare = "configuration: {size: {default: small}}";
        assert_eq!(targets(bare, "", "app:size"), ["key", "parameter"]);
    }
}
