//! What a reference names on one stack, and what the host has for it.

use super::{Config, Deliveries, Delivery, Functions, Marks, Unknown};
use crate::config::{Block, Key, Primitive, Step};
use crate::program::{Item, ParameterId, Program, Reference};

/// The fields of `${pulumi}`.
pub(crate) const PULUMI_FIELDS: [&str; 5] =
    ["project", "stack", "cwd", "organization", "rootDirectory"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target<'a> {
    /// A key that has a value, or may have one.
    Key(&'a Key),
    /// A parameter that the host evaluates: an alias, or a default that the CLI does not see.
    Parameter(ParameterId),
    Item(Item),
    /// `${pulumi.stack}` and its like.
    Pulumi,
    Nothing,
}

impl Config<'_> {
    /// Config wins over a parameter, a variable and a resource of the same name. A placeholder always names its key.
    pub fn target<'r>(&self, program: &Program<'_>, reference: &'r Reference<'_>) -> Target<'r> {
        let key = reference.key.as_ref();
        if let Some(key) = key
            && reference.is_placeholder()
        {
            return Target::Key(key);
        }
        let is_set = key.is_some_and(|key| self.has(key));
        let is_prefixed = key.is_some_and(|key| key.short(self.project.name) != reference.name);
        let parameter = reference.parameter.filter(|index| self.evaluates(program, *index));
        match (key, parameter, reference.item) {
            (Some(key), ..) if is_set && !is_prefixed => Target::Key(key),
            (_, Some(index), _) => Target::Parameter(index),
            (_, _, Some(item)) => Target::Item(item),
            _ if reference.name == "pulumi" => Target::Pulumi,
            (Some(key), ..) if is_set || self.stack.may_set_more().is_some() => Target::Key(key),
            (Some(key), ..) if is_prefixed => self.unprefixed(program, key),
            _ => Target::Nothing,
        }
    }

    /// `${project:name}` also finds the parameter `name`.
    fn unprefixed(&self, program: &Program<'_>, key: &Key) -> Target<'static> {
        let mut parameters = program.parameters.with_ids();
        match parameters.find(|(_, parameter)| parameter.declaration.spelling == key.name()) {
            Some((id, _)) if self.evaluates(program, id) => Target::Parameter(id),
            _ => Target::Nothing,
        }
    }

    /// Whether the stack's config has a value under exactly this name.
    pub fn shadows(&self, name: &str) -> bool {
        Key::with_short_name(name, self.project.name).is_some_and(|key| self.has(&key))
    }

    /// The host passes over a parameter when the config has a value of its name.
    pub(super) fn evaluates(&self, program: &Program<'_>, id: ParameterId) -> bool {
        let parameter = &program.parameters[id];
        let declaration = &parameter.declaration;
        let is_read =
            declaration.block == Block::Configuration || self.release.host_reads_config_block;
        let waits_for_value = self.stack.may_set_more().is_some()
            && parameter.default.is_none()
            && program.parameter_alias(id).is_none();
        is_read && !self.shadows(declaration.spelling) && !waits_for_value
    }

    /// The value of `${key.path}`.
    pub fn native(
        &self,
        key: &Key,
        path: &[Step],
        functions: &mut Functions,
    ) -> Result<Delivery, String> {
        let stored = self.stored(key);
        let value = functions.follow(&stored, path)?;
        Ok(if self.release.loses_nested_secrets {
            functions.with_secrets_lost(value)
        } else {
            value.with_secrecy_of(&stored)
        })
    }
}

impl Deliveries<'_> {
    /// What a target has at a path. `None` for one that has not been evaluated.
    pub fn read(
        &self,
        target: Target<'_>,
        path: &[Step],
        functions: &mut Functions,
    ) -> Option<Result<Delivery, String>> {
        let root = match target {
            Target::Key(key) => return Some(self.config.native(key, path, functions)),
            Target::Parameter(id) => self.parameters[id].clone()?,
            Target::Item(Item::Variable(id)) => self.variables[id].clone()?,
            Target::Item(Item::Resource(id)) => Delivery::resource(id),
            Target::Pulumi => self.builtin_variable(),
            Target::Nothing => return None,
        };
        Some(functions.follow(&root, path).map(|value| value.with_secrecy_of(&root)))
    }

    fn builtin_variable(&self) -> Delivery {
        let stack = self.config.stack;
        let entry = |name: &str| {
            let value = match (name, stack.name) {
                ("project", _) => Delivery::string(self.config.project.name),
                ("stack", Some(name)) if !stack.is_inferred => Delivery::string(name),
                _ => Delivery::unknown(Unknown::Builtin(name), Some(Primitive::String)),
            };
            (name.into(), value)
        };
        Delivery::map(PULUMI_FIELDS.into_iter().map(entry).collect()).marked(Marks::UNKNOWN)
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::deliver::Deliveries;

    #[test]
    fn config_wins_over_everything_else_of_its_name() {
        for (head, name, current, older) in [
            ("variables: {k: own}", "k", "1.5", "\"1.50\""),
            ("configuration: {k: {type: String}}", "k", "1.5", "\"1.50\""),
            ("configuration: {text: {name: k, type: String}}", "text", "\"1.50\"", "\"1.50\""),
            ("config: {'app:k': {type: string}}", "app:k", "\"1.50\"", "\"1.50\""),
            ("", "app:k", "1.5", "\"1.50\""),
            ("", "pulumi.stack", "\"dev\"", "\"dev\""),
            ("", "other", "`other` has no value", "`other` has no value"),
        ] {
            let body = format!("{head}\noutputs: {{it: '${{{name}}}'}}");
            let outcome = |release| Deliveries::sample(&body, "k: '1.50'", release).outcome();
            assert_eq!([Release::CURRENT, Release::OLDER].map(outcome), [current, older], "{body}");
        }
    }
}
