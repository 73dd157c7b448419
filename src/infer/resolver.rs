//! Decides a use's expected type when the place, the placeholder, an alias and the key's
//! declaration each have something to say.

use super::names::names_a_revision;
use super::{
    Evidence, ExpectedType, NumberMeaning, TypeContext, Use, find_declared_type,
    is_respelled_by_reference,
};
use crate::config::{
    HiddenReason, HiddenValueHint, KeyPath, Lookup, Project, Stack, Type, TypeGuessing,
};
use crate::eval::{Access, read_scalar};
use crate::memo::Memo;
use crate::program::{Alias, Syntax};
use crate::yaml::Value;

/// What a key's value on one stack says about whether the program relies on Pulumi's guess. The
/// greatest over all stacks decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ValueKind {
    /// Unset or empty.
    Absent,
    /// More digits than a port or a count has, as in a commit id.
    LongDigits,
    /// Text that the guess leaves as it is.
    Text,
    /// Anything else that the guess retypes, or a hidden value.
    MayNeedGuess,
}

impl ValueKind {
    fn of(lookup: &Lookup<'_>) -> Self {
        let written = match lookup {
            Lookup::Missing | Lookup::Hidden(HiddenReason::NoStack) => return Self::Absent,
            Lookup::Written(written) if written.hidden.is_none() => written,
            _ => return Self::MayNeedGuess,
        };
        let guessed = read_scalar(written, Access::Native, TypeGuessing::ByHost);
        match written.node.text() {
            Some("") => Self::Absent,
            Some(text) if guessed == Some(Value::string(text)) => Self::Text,
            Some(text) if text.len() > 5 && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Self::LongDigits
            }
            _ => Self::MayNeedGuess,
        }
    }
}

/// Resolves the expected type of each use of a key. One resolver serves all stacks of a project.
pub(crate) struct TypeResolver<'a> {
    project: &'a Project<'a>,
    /// The stack that the hook is running for. It has values that the project's files lack.
    hook_stack: Option<&'a Stack<'a>>,
    /// Cache for `is_respelled_on_any_stack`.
    respelled: Memo<KeyPath, bool>,
    /// Cache for `is_meant_as_text`.
    values: Memo<KeyPath, ValueKind>,
}

impl<'a> TypeResolver<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self { project, hook_stack: None, respelled: Memo::default(), values: Memo::default() }
    }

    /// Like `new`, but also considers the hook's stack if it is among `stacks`.
    pub fn for_stacks(
        project: &'a Project<'a>,
        stacks: impl IntoIterator<Item = &'a Stack<'a>>,
    ) -> Self {
        Self {
            hook_stack: stacks.into_iter().find(|stack| stack.is_inferred),
            ..Self::new(project)
        }
    }

    /// Adds the type of the key that is read to `context`. The source nearest to the use wins:
    /// first the placeholder's `|TYPE`, then the place itself, then the alias or the declaration.
    pub(super) fn resolve_context(
        &self,
        key_path: &KeyPath,
        syntax: Syntax,
        alias: Option<&Alias<'_>>,
        context: TypeContext<'a>,
    ) -> TypeContext<'a> {
        let own = context.own_expected_type();
        if let Syntax::Placeholder(Some(ty)) = syntax {
            // The placeholder's type overrides the place's. Keep the rest of the context only for a
            // scalar, an interpolation, or a structure whose parts have types of their own.
            let is_scalar = own.is_some_and(|expected_type| expected_type.ty.primitive().is_some())
                && ty.primitive().is_some();
            let is_same_type = own.is_some_and(|expected_type| expected_type.ty == ty);
            let base = if context.is_interpolated() || is_scalar || is_same_type {
                context
            } else {
                TypeContext::default()
            };
            return base.with_key_type(ExpectedType { ty, evidence: Evidence::Placeholder });
        } else if let Some(alias) = alias.filter(|alias| self.alias_decides(alias, key_path, own)) {
            let expected_type = alias
                .primitive
                .map(|primitive| ExpectedType { ty: primitive.into(), evidence: Evidence::Alias });
            return expected_type.map_or(TypeContext::default(), |expected_type| {
                context.with_key_type(expected_type)
            });
        }
        let Some(declared) = find_declared_type(self.project, key_path) else { return context };
        let is_native = syntax == Syntax::Native;
        let mut expected_type = declared.expected_type;
        match own {
            Some(own) if refines(expected_type.ty, own.ty) => {
                return context.with_key_type(expected_type);
            }
            Some(own) if own.ty != Type::Array || context.is_known() => return context,
            _ if is_native && context.is_to_json_argument() => return context,
            _ => {}
        }
        if is_native
            && context.may_rely_on_the_guess()
            && expected_type.evidence == Evidence::Declared
            && !self.is_respelled_on_any_stack(key_path)
            && !(expected_type.ty == Type::String && self.is_meant_as_text(key_path, context))
        {
            expected_type.evidence = Evidence::DeclaredOnly;
        }
        match declared.item_type {
            Some(ty) if !context.is_known() && !context.refuses_list() => {
                TypeContext::expecting(ExpectedType { ty, ..expected_type })
                    .list_of()
                    .with_key_type(expected_type)
            }
            _ => context.with_key_type(expected_type),
        }
    }

    /// True if the alias's type overrides `own`, the type that the place expects. A user's alias
    /// states their intent, so it beats a guess from a field name. An alias that pyamlfix chose for
    /// an expected type may be out of date, so any such evidence, or `pyamlfix.types`, beats it.
    fn alias_decides(
        &self,
        alias: &Alias<'_>,
        key_path: &KeyPath,
        own: Option<ExpectedType>,
    ) -> bool {
        match own {
            Some(expected_type) => {
                matches!(expected_type.evidence, Evidence::Name(_))
                    && !alias.follows_expected_type()
            }
            None => {
                !(alias.follows_expected_type() && self.project.pinned.types.contains_key(key_path))
            }
        }
    }

    /// Returns the expected type that `used` would have as a plain `${key}`.
    pub fn expected_type_without_binding(&self, used: &Use<'a>) -> Option<ExpectedType> {
        self.resolve_context(
            &used.key_path,
            Syntax::Native,
            None,
            used.type_context.without_key_type(),
        )
        .trusted_type()
    }

    /// True if a key that is declared as a string shows no sign of relying on Pulumi's guess.
    /// `pulumi up --config` saves its value before the hook runs, so the text that it replaced is
    /// gone, and then only a name tells a commit id of digits from a number.
    fn is_meant_as_text(&self, key_path: &KeyPath, context: TypeContext<'_>) -> bool {
        let values = self.values.get_or_compute(key_path, || {
            let stacks = self.project.stacks.iter().chain([&self.project.defaults]);
            let kinds = stacks.map(|stack| ValueKind::of(&self.project.lookup(stack, key_path)));
            kinds.max().unwrap_or(ValueKind::Absent)
        });
        match values {
            ValueKind::Text => true,
            ValueKind::LongDigits => {
                context.meaning() == NumberMeaning::Version || names_a_revision(key_path.key.name())
            }
            ValueKind::Absent | ValueKind::MayNeedGuess => false,
        }
    }

    /// True if `${key}` loses the value's spelling on any stack.
    fn is_respelled_on_any_stack(&self, key_path: &KeyPath) -> bool {
        self.respelled.get_or_compute(key_path, || {
            let mut stacks = self.project.stacks.iter().chain(self.hook_stack);
            stacks.any(|stack| match self.project.lookup(stack, key_path) {
                _ if stack.hidden_hints.get(&key_path.key) == Some(&HiddenValueHint::Damaged) => {
                    true
                }
                Lookup::Written(written) => is_respelled_by_reference(&written),
                _ => false,
            })
        })
    }
}

/// True if `declared` is a formatting type (`decimal(N)`, `json` or `float32`) that produces the
/// `required` type, and so still applies.
fn refines(declared: Type, required: Type) -> bool {
    declared.changes_spelling()
        && declared.primitive() == required.primitive()
        && required != Type::Integer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formatting_type_refines_only_the_primitive_that_it_produces() {
        for (declared, required, expected) in [
            (Type::Decimal(1), Type::String, true),
            (Type::Float32, Type::Number, true),
            (Type::Float32, Type::Integer, false),
            (Type::Float32, Type::String, false),
            (Type::Integer, Type::Number, false),
        ] {
            assert_eq!(refines(declared, required), expected, "{declared} at {required}");
        }
    }
}
