//! Aliases: parameters that make the host read a key's text without guessing its type.

use super::{Candidates, ExprKind, Item, ParameterId, Program, Reference, VariableId};
use crate::config::{Declaration, Key, Primitive};

#[derive(Clone)]
pub(crate) struct Alias<'a> {
    pub key: Key,
    /// `None` for the types that no binding has.
    pub primitive: Option<Primitive>,
    /// The host sees that a key is secret only when the alias names it without a namespace.
    pub strips_secrecy: bool,
    /// Whether it is read through a binding that keeps Pulumi's own value if that is a string.
    pub preserves_text: bool,
    pub declaration: Declaration<'a>,
}

impl<'a> Program<'a> {
    /// The alias that a reference reads, directly or through a variable that restores its secrecy.
    pub fn alias(&self, reference: &Reference<'_>) -> Option<Alias<'a>> {
        self.alias_for_candidates(&reference.candidates)
    }

    /// The alias that a name reads, directly or through its binding's variable.
    pub(super) fn alias_for_candidates(&self, candidates: &Candidates) -> Option<Alias<'a>> {
        match (candidates.parameter(), candidates.item()) {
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
            preserves_text: false,
            declaration,
        })
    }

    /// Notes the alias of each variable that is a text-preserving binding, since `variable_alias` is asked often.
    pub(super) fn find_preserving_bindings(&mut self) {
        for id in self.variables.all().iter() {
            let alias =
                self.match_preserving_binding(&self.variables[id]).and_then(|[stored, guessed]| {
                    let parameter = stored.candidates.parameter()?;
                    let alias = self.parameter_alias(parameter)?;
                    let reads_its_key =
                        self.is_native(guessed) && guessed.candidates.key() == Some(&alias.key);
                    let is_whole_text = stored.path.is_empty()
                        && guessed.path.is_empty()
                        && alias.primitive == Some(Primitive::String);
                    (reads_its_key && is_whole_text).then_some(parameter)
                });
            self.variables[id].preserved_alias = alias;
        }
    }

    /// The alias behind a variable that is a text-preserving binding, or `fn::select: [0, [ALIAS, SECRECY_REFERENCE]]`.
    pub fn variable_alias(&self, id: VariableId) -> Option<Alias<'a>> {
        if let Some(parameter) = self.variables[id].preserved_alias {
            let alias = self.parameter_alias(parameter)?;
            return Some(Alias { strips_secrecy: false, preserves_text: true, ..alias });
        }
        let (chosen, secrecy_keys) = self.witnessed(&self.variables[id].value)?;
        let ExprKind::Reference(chosen) = chosen.kind else { return None };
        let reference =
            Some(&self.references[chosen]).filter(|reference| reference.path.is_empty())?;
        let alias = self.parameter_alias(reference.candidates.parameter()?)?;
        secrecy_keys.contains(&&alias.key).then_some(Alias { strips_secrecy: false, ..alias })
    }
}
