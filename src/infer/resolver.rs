//! x

use super::{Evidence, ExpectedType, TypeContext, Use, declared, is_damaged};
use crate::config::{HiddenValueHint, KeyPath, Lookup, Project, Stack, Type};
use crate::memo::Memo;
use crate::program::{Alias, Syntax};

/// Decides the need of each use of a key. One of these serves all the stacks of a project.
pub(crate) struct TypeResolver<'a> {
    project: &'a Project<'a>,
    /// The stack of the hook's run, which holds more than the project's files do.
    run: Option<&'a Stack<'a>>,
    damaged: Memo<KeyPath, bool>,
}

impl<'a> TypeResolver<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self { project, run: None, damaged: Memo::default() }
    }

    /// For these stacks, one of which may be that of the hook's run.
    pub fn on(project: &'a Project<'a>, stacks: impl IntoIterator<Item = &'a Stack<'a>>) -> Self {
        Self { run: stacks.into_iter().find(|stack| stack.is_inferred), ..Self::new(project) }
    }

    /// A position with what is stated of the key that is read in it. The nearest statement wins:
    /// the placeholder, then the position, then the alias or the declaration.
    pub(super) fn position_for(
        &self,
        key_path: &KeyPath,
        syntax: Syntax,
        alias: Option<&Alias<'_>>,
        position: TypeContext<'a>,
    ) -> TypeContext<'a> {
        let own = position.own_expected_type();
        if let Syntax::Placeholder(Some(ty)) = syntax {
            // The position keeps its need for a scalar only, which a placeholder's own type overrides.
            let is_scalar = own.is_some_and(|expected_type| expected_type.ty.primitive().is_some())
                && ty.primitive().is_some();
            let bare =
                if position.is_in_text() || is_scalar { position } else { TypeContext::default() };
            return bare.stating(ExpectedType { ty, evidence: Evidence::Placeholder });
        } else if let Some(alias) = alias.filter(|alias| self.alias_decides(alias, key_path, own)) {
            let expected_type = alias
                .primitive
                .map(|primitive| ExpectedType { ty: primitive.into(), evidence: Evidence::Alias });
            return expected_type
                .map_or(TypeContext::default(), |expected_type| position.stating(expected_type));
        }
        let Some(declared) = declared(self.project, key_path) else { return position };
        let is_native = syntax == Syntax::Native;
        let mut expected_type = declared.expected_type;
        match own {
            Some(own) if refines(expected_type.ty, own.ty) => {
                return position.stating(expected_type);
            }
            Some(own) if own.ty != Type::Array || position.is_known() => return position,
            _ if is_native && position.is_untouched() => return position,
            _ => {}
        }
        if is_native
            && position.may_rely_on_the_guess()
            && expected_type.evidence == Evidence::Declared
            && !self.is_damaged(key_path)
        {
            expected_type.evidence = Evidence::DeclaredOnly;
        }
        match declared.items {
            Some(ty) if !position.is_known() => {
                TypeContext::needing(ExpectedType { ty, ..expected_type })
                    .listed()
                    .stating(expected_type)
            }
            _ => position.stating(expected_type),
        }
    }

    /// An alias says which type its author wants. One of ours only answered a need, which may change.
    fn alias_decides(
        &self,
        alias: &Alias<'_>,
        key_path: &KeyPath,
        own: Option<ExpectedType>,
    ) -> bool {
        match own {
            Some(expected_type) => {
                matches!(expected_type.evidence, Evidence::Name(_)) && !alias.follows_need()
            }
            None => !(alias.follows_need() && self.project.pinned.types.contains_key(key_path)),
        }
    }

    /// The need that a use would have as a plain `${key}`.
    pub fn unbound(&self, used: &Use<'a>) -> Option<ExpectedType> {
        self.position_for(&used.key_path, Syntax::Native, None, used.type_context.unstated())
            .firm_need()
    }

    /// Whether Pulumi changes the spelling of the value on any stack.
    fn is_damaged(&self, key_path: &KeyPath) -> bool {
        self.damaged.get_or(key_path, || {
            let mut stacks = self.project.stacks.iter().chain(self.run);
            stacks.any(|stack| match self.project.lookup(stack, key_path) {
                _ if stack.sightings.get(&key_path.key) == Some(&HiddenValueHint::Damaged) => true,
                Lookup::Written(written) => is_damaged(&written),
                _ => false,
            })
        })
    }
}

/// `decimal(N)`, `json` and `float32` still apply where they give the type that is needed.
fn refines(declared: Type, needed: Type) -> bool {
    declared.respells() && declared.primitive() == needed.primitive() && needed != Type::Integer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_respelling_type_refines_only_the_kind_of_scalar_that_it_gives() {
        for (declared, needed, expected) in [
            (Type::Decimal(1), Type::String, true),
            (Type::Float32, Type::Number, true),
            (Type::Float32, Type::Integer, false),
            (Type::Float32, Type::String, false),
            (Type::Integer, Type::Number, false),
        ] {
            assert_eq!(refines(declared, needed), expected, "{declared} at {needed}");
        }
    }
}
