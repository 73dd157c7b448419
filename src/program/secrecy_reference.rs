//! Secrecy references: native references placed next to an alias only to keep its value secret.
//!
//! An alias of a namespaced key loses the key's secrecy. The host makes the result of `fn::select`
//! secret if any item is, so an unselected reference to the key restores it:
//!
//! ```yaml
//! fn::select: [0, ["${pinTextRaw}", "${db:pin}"]]
//! ```

use super::{Expr, ExprKind, Function, Program, Reference};
use crate::config::Key;
use crate::yaml::Value;

impl<'a> Program<'a> {
    /// Matches `fn::select: [0, [CHOSEN, SECRECY_REFERENCE...]]`. Returns `CHOSEN`, and the keys
    /// that the secrecy references read. The result of the call is secret if any of those keys is.
    pub fn split_secrecy_references<'e>(
        &self,
        expr: &'e Expr<'a>,
    ) -> Option<(&'e Expr<'a>, Vec<&Key>)> {
        let ExprKind::Call(Function::Select, arguments) = &expr.kind else { return None };
        let [index, Expr { kind: ExprKind::List(choices), .. }] = &arguments[..] else {
            return None;
        };
        let (chosen, secrecy_references) = choices.split_first()?;
        let is_first =
            matches!(&index.kind, ExprKind::Literal(value) if *value == Value::Number(0.0));
        is_first.then(|| {
            (chosen, secrecy_references.iter().flat_map(|expr| self.native_keys_in(expr)).collect())
        })
    }

    /// Returns the keys that one secrecy reference reads, looking through `fn::toBase64` and
    /// `fn::toJSON`.
    fn native_keys_in(&self, secrecy_reference: &Expr<'a>) -> Vec<&Key> {
        match &secrecy_reference.kind {
            ExprKind::Call(Function::ToBase64 | Function::ToJson, arguments) => {
                arguments.iter().flat_map(|expr| self.native_keys_in(expr)).collect()
            }
            _ => self
                .references_in(secrecy_reference)
                .filter(|reference| self.is_native(reference))
                .filter_map(|reference| reference.candidates.key())
                .collect(),
        }
    }

    /// True if the reference reads its key directly, and not an alias, a variable or a resource.
    pub(super) fn is_native(&self, reference: &Reference<'_>) -> bool {
        reference.candidates.item().is_none()
            && reference.candidates.parameter().and_then(|id| self.parameter_alias(id)).is_none()
    }

    /// Returns the references that would expose a secret: each reads an alias that strips secrecy,
    /// with no secrecy reference or `fn::secret` to restore it.
    pub fn secrecy_stripping_references(&self) -> Vec<&Reference<'a>> {
        let mut found = Vec::new();
        if self.aliases().any(|alias| alias.strips_secrecy) {
            // A text-preserving binding reads the key itself too, which keeps it secret.
            let variables =
                self.variables.iter().filter(|variable| variable.preserved_alias.is_none());
            let input_groups = self.input_groups.iter().map(|input_group| &input_group.expr);
            for expr in variables.map(|variable| &variable.value).chain(input_groups) {
                self.collect_stripping(expr, &[], &mut found);
            }
        }
        found
    }

    /// Adds the secrecy-stripping references in `expr` to `found`. `protected_keys` are the keys
    /// whose secrecy an enclosing `fn::select` restores.
    fn collect_stripping<'p>(
        &'p self,
        expr: &Expr<'a>,
        protected_keys: &[&Key],
        found: &mut Vec<&'p Reference<'a>>,
    ) {
        if let Some((chosen, more)) =
            self.split_secrecy_references(expr).filter(|(_, keys)| !keys.is_empty())
        {
            return self.collect_stripping(chosen, &[protected_keys, &more].concat(), found);
        } else if matches!(expr.kind, ExprKind::Call(Function::Secret, _)) {
            return;
        }
        for reference in self.references_in(expr) {
            let alias = reference.candidates.parameter().and_then(|id| self.parameter_alias(id));
            if alias
                .is_some_and(|alias| alias.strips_secrecy && !protected_keys.contains(&&alias.key))
            {
                found.push(reference);
            }
        }
        expr.children().for_each(|child| self.collect_stripping(child, protected_keys, found));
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
            assert_eq!(program.secrecy_stripping_references().len(), stripping, "{output}");
        }
    }
}
