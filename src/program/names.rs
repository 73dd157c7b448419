//! Name resolution: what the `name` in `${name}` refers to.
//!
//! The answer can differ between stacks, because a config key takes precedence over a variable of
//! the same name. Suppose that only the stack `prod` sets the key `size`:
//!
//! ```yaml
//! variables:
//!   size: small
//! outputs:
//!   chosen: ${size}
//! ```
//!
//! 1. [`Program::resolve`] looks up `size` without regard to any stack. [`Candidates::iter`] lists
//!    the results in Pulumi's order: the key `size`, the variable, and the key again as a fallback.
//! 2. The evaluator takes the first candidate that exists on its stack: the key on `prod`, and the
//!    variable everywhere else.
//! 3. A static analysis must hold for every stack, so [`Program::targets`] returns both the key and
//!    the variable. If no stack set `size`, it would return only the variable.

use super::scope::{Item, Scope};
use super::{ParameterId, Program};
use crate::config::Key;
use crate::yaml::Node;

/// Something that a reference can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target<'a> {
    Key(&'a Key),
    /// A declaration that the host evaluates: an alias, or one with a default that the CLI does not
    /// see.
    Parameter(ParameterId),
    Item(Item),
    /// The built-in variable, as in `${pulumi.stack}`.
    Pulumi,
}

/// One step of Pulumi's search for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Candidate<'a> {
    /// A target that is used if it exists on the stack.
    Defined(Target<'a>),
    /// The key that is read when nothing else has the name. It need not be in any file, because ESC
    /// or a stack that has no file yet may set it.
    FallbackKey(&'a Key),
}

/// Everything that one name could refer to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidates {
    key: Option<Key>,
    /// True if the name starts with the project's own prefix, as in `${shop:size}`.
    has_project_prefix: bool,
    parameter: Option<ParameterId>,
    item: Option<Item>,
    is_pulumi: bool,
    /// For `${shop:size}`, the parameter that is declared as `size`.
    unprefixed_parameter: Option<ParameterId>,
}

impl Candidates {
    /// Returns the candidates of a placeholder, which can only read its key.
    pub(super) fn of_placeholder(key: Key) -> Self {
        Self { key: Some(key), ..Self::default() }
    }

    /// Returns the candidates in the order in which Pulumi tries them.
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

    /// Returns the name as a config key, whether or not any file sets or declares that key.
    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// Returns the declaration in the program that has exactly this name.
    pub fn parameter(&self) -> Option<ParameterId> {
        self.parameter
    }

    /// Returns the variable or resource of this name. A resource takes precedence over a variable.
    pub fn item(&self) -> Option<Item> {
        self.item
    }

    /// True if the name is that of a parameter, variable or resource, or is the built-in `pulumi`.
    pub fn is_defined_in_program(&self) -> bool {
        self.parameter.is_some() || self.item.is_some() || self.is_pulumi
    }
}

impl<'a> Program<'a> {
    /// Builds the scope, then sets the candidates of every native reference.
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
        let (mut by_name, mut distinct) = (foldhash::HashMap::default(), Vec::new());
        for reference in references.iter_mut().filter(|reference| !reference.is_placeholder()) {
            let candidates = by_name.entry(reference.name.clone()).or_insert_with(|| {
                distinct.push(reference.id);
                self.resolve(&reference.name)
            });
            reference.candidates = candidates.clone();
        }
        self.distinct_references = distinct;
        self.references = references;
    }

    /// Returns everything that `${name}` could refer to in this program.
    pub fn resolve(&self, name: &str) -> Candidates {
        let project = self.project.name;
        // The language host does not know the old spelling `namespace:config:name`.
        let key = Key::parse(name, project).filter(|_| !name.contains(":config:"));
        let unprefixed =
            key.as_ref().map(|key| key.short_name(project)).filter(|short| *short != name);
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

    /// Returns every target that the name may resolve to on some stack, in Pulumi's order. The
    /// first is the one used by a stack that sets every key of the project.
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

    /// True if the name is defined in the program, or is a key in any file of the project.
    pub fn is_defined(&self, candidates: &Candidates) -> bool {
        candidates.is_defined_in_program()
            || candidates.key().is_some_and(|key| self.project.keys.contains(key))
    }

    /// True if a variable or a resource has this name.
    pub fn has_item_named(&self, name: &str) -> bool {
        self.scope.items.contains_key(name)
    }

    /// Returns the key that defines a variable or a resource.
    pub fn item_name(&self, item: Item) -> &'a Node {
        match item {
            Item::Variable(id) => self.variables[id].name,
            Item::Resource(id) => self.resources[id].name,
        }
    }

    /// Returns the names of the variables, and then of the resources.
    pub fn item_names(&self) -> impl Iterator<Item = &'a str> {
        let variables = self.variables.iter().map(|variable| variable.name);
        variables.chain(self.resources.iter().map(|resource| resource.name)).filter_map(Node::text)
    }

    /// Returns every config key that some reference may read, directly or through an alias, and
    /// those that components read.
    pub fn keys_read(&self) -> foldhash::HashSet<Key> {
        let keys = self.references.iter().flat_map(|reference| {
            let aliased = self.alias(reference).map(|alias| alias.key);
            reference.candidates.key().cloned().into_iter().chain(aliased)
        });
        keys.chain(self.omitted_inputs.keys().cloned()).collect()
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
