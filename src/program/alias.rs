//! Aliases: parameters that make the host read a key's text without guessing its type.

use super::binding_name::{Choice, choice_in};
use super::{Expr, ExprKind, Function, Item, Program, Reference};
use crate::config::{Declaration, Key, Primitive};
use crate::yaml::Value;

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
    /// Who chose its type. `None` unless it stands among the bindings that we keep.
    pub fn choice(&self) -> Option<Choice> {
        let named = || choice_in(self.declaration.spelling, &self.key, self.primitive?);
        self.declaration.is_kept.then(|| named().unwrap_or(Choice::ByNeed))
    }

    /// Whether we chose its type for a need, and so choose again when the need changes.
    pub fn follows_need(&self) -> bool {
        self.choice() == Some(Choice::ByNeed)
    }
}

impl<'a> Program<'a> {
    /// The alias that a reference reads, directly or through a variable that restores its secrecy.
    pub fn alias(&self, reference: &Reference<'_>) -> Option<Alias<'a>> {
        match (reference.parameter, reference.item) {
            (Some(index), _) => self.parameter_alias(index),
            (None, Some(Item::Variable(index))) => self.variable_alias(index),
            _ => None,
        }
    }

    /// A parameter with a `name`, or one that is declared with the project's own prefix.
    pub fn parameter_alias(&self, index: usize) -> Option<Alias<'a>> {
        let declaration = self.parameters.get(index)?.declaration;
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
    pub fn variable_alias(&self, index: usize) -> Option<Alias<'a>> {
        let (chosen, witnessed) = self.witnessed(&self.variables.get(index)?.value)?;
        let ExprKind::Reference(id) = chosen.kind else { return None };
        let reference = self.references.get(id).filter(|it| it.path.is_empty())?;
        let alias = self.parameter_alias(reference.parameter?)?;
        witnessed.contains(&&alias.key).then_some(Alias { strips_secrecy: false, ..alias })
    }

    /// For `fn::select: [0, [CHOSEN, WITNESS...]]`: what is chosen, and the keys that the
    /// witnesses read natively. The host makes the result secret when one of those is.
    pub fn witnessed<'e>(&self, expr: &'e Expr<'a>) -> Option<(&'e Expr<'a>, Vec<&Key>)> {
        let ExprKind::Call(Function::Select, arguments) = &expr.kind else { return None };
        let [index, Expr { kind: ExprKind::List(choices), .. }] = &arguments[..] else {
            return None;
        };
        let (chosen, witnesses) = choices.split_first()?;
        let is_first = matches!(&index.kind, ExprKind::Literal(it) if *it == Value::Number(0.0));
        is_first.then(|| (chosen, witnesses.iter().flat_map(|it| self.keys_in(it)).collect()))
    }

    fn keys_in(&self, witness: &Expr<'a>) -> Vec<&Key> {
        let native_key = |id: usize| {
            let reference = self.references.get(id)?;
            let is_alias = reference.parameter.and_then(|it| self.parameter_alias(it)).is_some();
            reference.key.as_ref().filter(|_| !is_alias && reference.item.is_none())
        };
        match &witness.kind {
            ExprKind::Call(Function::ToBase64 | Function::ToJson, arguments) => {
                arguments.iter().flat_map(|it| self.keys_in(it)).collect()
            }
            _ => witness.own_references().filter_map(native_key).collect(),
        }
    }

    /// The references to aliases that strip secrecy, where no witness restores it.
    pub fn stripping_references(&self) -> Vec<&Reference<'a>> {
        let strips = |index| self.parameter_alias(index).is_some_and(|it| it.strips_secrecy);
        let mut found = Vec::new();
        if (0..self.parameters.len()).any(strips) {
            let variables = self.variables.iter().map(|it| &it.value);
            for expr in variables.chain(self.receivers.iter().map(|it| &it.expr)) {
                self.collect_stripping(expr, &[], &mut found);
            }
        }
        found
    }

    fn collect_stripping<'p>(
        &'p self,
        expr: &Expr<'a>,
        witnessed: &[&Key],
        found: &mut Vec<&'p Reference<'a>>,
    ) {
        if let Some((chosen, more)) = self.witnessed(expr).filter(|(_, keys)| !keys.is_empty()) {
            return self.collect_stripping(chosen, &[witnessed, &more].concat(), found);
        } else if matches!(expr.kind, ExprKind::Call(Function::Secret, _)) {
            return;
        }
        for reference in expr.own_references().filter_map(|id| self.references.get(id)) {
            let alias = reference.parameter.and_then(|index| self.parameter_alias(index));
            if alias.is_some_and(|it| it.strips_secrecy && !witnessed.contains(&&it.key)) {
                found.push(reference);
            }
        }
        expr.children().for_each(|child| self.collect_stripping(child, witnessed, found));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespaced_alias_strips_secrecy_unless_something_restores_it() {
        let aliases =
            "configuration: {own: {name: k, type: String}, far: {name: 'x:k', type: String}}";
        for (output, stripping) in [
            ("'${own}'", 0),
            ("'${far}'", 1),
            ("{fn::secret: '${far}'}", 0),
            ("{fn::select: [0, ['${far}', '${x:k}']]}", 0),
            ("{fn::select: [0, ['${far}', '${k}']]}", 1),
        ] {
            let program = Program::sample(&format!("{aliases}\noutputs: {{it: {output}}}"), "");
            assert_eq!(program.stripping_references().len(), stripping, "{output}");
        }
    }
}
