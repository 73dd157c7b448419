//! Aliases: declarations that make the host read a config key in a stated type, without guessing.
//!
//! ```yaml
//! configuration:
//!   versionText: {name: version, type: String}  # `${versionText}` is "1.30", not 1.3
//! ```

use super::{Candidates, ExprKind, Item, ParameterId, Program, Reference, VariableId};
use crate::config::{Declaration, Key, Primitive};

#[derive(Clone)]
pub(crate) struct Alias<'a> {
    /// The config key that the alias reads.
    pub key: Key,
    /// The declared type, or `None` if it is not one that a binding can have.
    pub primitive: Option<Primitive>,
    /// True if a secret read through this alias would lose its secrecy. The host sees that a key is
    /// secret only when the alias names it without a namespace.
    pub strips_secrecy: bool,
    /// True if the alias is read through a text-preserving binding (see `preserved_text`).
    pub preserves_text: bool,
    /// True if the alias only serves to check the guessed value (see `checked_value`).
    pub is_checked: bool,
    pub declaration: Declaration<'a>,
}

impl<'a> Program<'a> {
    /// Returns the alias that a reference reads, directly or through a binding's variable.
    pub fn alias(&self, reference: &Reference<'_>) -> Option<Alias<'a>> {
        self.alias_for_candidates(&reference.candidates)
    }

    /// Like `alias`, for a name that has been resolved to `candidates`.
    pub(super) fn alias_for_candidates(&self, candidates: &Candidates) -> Option<Alias<'a>> {
        match (candidates.parameter(), candidates.item()) {
            (Some(id), _) => self.parameter_alias(id),
            (None, Some(Item::Variable(id))) => self.variable_alias(id),
            _ => None,
        }
    }

    pub fn aliases(&self) -> impl Iterator<Item = Alias<'a>> {
        self.parameters.all().iter().filter_map(|id| self.parameter_alias(id))
    }

    /// Returns the parameter as an alias, if it is one: either it has a `name` field, or it is
    /// declared with the project's own prefix, as `shop:size` is in the project `shop`.
    pub fn parameter_alias(&self, id: ParameterId) -> Option<Alias<'a>> {
        let declaration = self.parameters[id].declaration;
        let name = declaration.aliased_key().unwrap_or(declaration.spelling);
        let project = self.project.name;
        let key = Key::parse(name, project)?;
        if declaration.aliased_key().is_none() && key.short_name(project) == name {
            return None;
        }
        Some(Alias {
            key,
            primitive: declaration.primitive(),
            strips_secrecy: name.contains(':') && !declaration.is_secret(),
            preserves_text: false,
            is_checked: false,
            declaration,
        })
    }

    /// Sets `preserved_alias` on each variable that is a text-preserving or checked binding. This
    /// is done once, because `variable_alias` is called often.
    pub(super) fn find_preserving_bindings(&mut self) {
        for id in self.variables.all().iter() {
            let variable = &self.variables[id];
            let references = self
                .match_preserving_binding(variable)
                .or_else(|| self.match_checked_binding(variable));
            let alias = references.and_then(|[stored, guessed]| {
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

    /// Returns the alias that a variable wraps, if it is a text-preserving or checked binding,
    /// or has the form `fn::select: [0, [ALIAS, SECRECY_REFERENCE]]`.
    pub fn variable_alias(&self, id: VariableId) -> Option<Alias<'a>> {
        if let Some(parameter) = self.variables[id].preserved_alias {
            let alias = self.parameter_alias(parameter)?;
            let alias = Alias { strips_secrecy: false, ..alias };
            // Only a checked binding starts with a reference to the key itself.
            let first = self.references[self.variables[id].references].first()?;
            return Some(if self.is_native(first) {
                Alias { is_checked: true, primitive: None, ..alias }
            } else {
                Alias { preserves_text: true, ..alias }
            });
        }
        let (chosen, secrecy_keys) = self.split_secrecy_references(&self.variables[id].value)?;
        let ExprKind::Reference(chosen) = chosen.kind else { return None };
        let reference =
            Some(&self.references[chosen]).filter(|reference| reference.path.is_empty())?;
        let alias = self.parameter_alias(reference.candidates.parameter()?)?;
        secrecy_keys.contains(&&alias.key).then_some(Alias { strips_secrecy: false, ..alias })
    }
}
