//! Aliases: parameters that make the host read a key's text without guessing its type.

use super::{Binding, ExprKind, Item, ParameterId, Program, Reference, TypeChoice, VariableId};
use crate::config::{Declaration, Key, Primitive};

#[derive(Clone)]
pub(crate) struct Alias<'a> {
    pub key: Key,
    /// `None` for the types that no binding has.
    pub primitive: Option<Primitive>,
    /// The host sees that a key is secret only when the alias names it without a namespace.
    pub strips_secrecy: bool,
    pub declaration: Declaration<'a>,
}

impl Alias<'_> {
    /// Whether we chose its type for a need, and so choose again when the need changes.
    pub fn follows_need(&self) -> bool {
        self.declaration.is_kept
            && Binding::of(self).is_none_or(|binding| binding.choice == TypeChoice::ByNeed)
    }
}

impl<'a> Program<'a> {
    /// The alias that a reference reads, directly or through a variable that restores its secrecy.
    pub fn alias(&self, reference: &Reference<'_>) -> Option<Alias<'a>> {
        match (reference.candidates.parameter(), reference.candidates.item()) {
            (Some(id), _) => self.parameter_alias(id),
            (None, Some(Item::Variable(id))) => self.variable_alias(id),
            _ => None,
        }
    }

    /// The parameters that are aliases.
    pub fn aliases(&self) -> impl Iterator<Item = Alias<'a>> {
        self.parameters.all().iter().filter_map(|id| self.parameter_alias(id))
    }

    /// A parameter with a `name`, or one that is declared with the project's own prefix.
    pub fn parameter_alias(&self, id: ParameterId) -> Option<Alias<'a>> {
        let declaration = self.parameters[id].declaration;
        let name = declaration.alias_of().unwrap_or(declaration.spelling);
        let project = self.project.name;
        let key = Key::parse(name, project)?;
        if declaration.alias_of().is_none() && key.short(project) == name {
            return None;
        }
        Some(Alias {
            key,
            primitive: declaration.primitive(),
            strips_secrecy: name.contains(':') && !declaration.is_secret(),
            declaration,
        })
    }

    /// A variable that is `fn::select: [0, [ALIAS, WITNESS]]`.
    pub fn variable_alias(&self, id: VariableId) -> Option<Alias<'a>> {
        let (chosen, witnessed) = self.witnessed(&self.variables[id].value)?;
        let ExprKind::Reference(chosen) = chosen.kind else { return None };
        let reference =
            Some(&self.references[chosen]).filter(|reference| reference.path.is_empty())?;
        let alias = self.parameter_alias(reference.candidates.parameter()?)?;
        witnessed.contains(&&alias.key).then_some(Alias { strips_secrecy: false, ..alias })
    }
}
