//! Detects strings that are built from an encrypted key or a secret output, such as
//! `db://app:${password}@host`. In such a string only that value is secret, and not the rest.

use super::{Expr, ExprKind, Function, Item, Program, Reference, ResourceId};
use crate::config::{Key, Step, descend_until_secret, is_secret};
use crate::secrecy::is_secret_output;
use crate::text::Span;
use crate::yaml::{MAX_DEPTH, Node};
use foldhash::HashMap;

pub(super) struct SecretFinder<'a> {
    program: &'a Program<'a>,
    /// The result for each variable or default that has been visited.
    cache: HashMap<Span, bool>,
    depth: usize,
}

impl<'a> SecretFinder<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self { program, cache: HashMap::default(), depth: 0 }
    }

    /// True if a string or `fn::join` includes an encrypted key or a secret output on some stack.
    pub fn contains_secret(&mut self, expr: &'a Expr<'a>) -> bool {
        let program = self.program;
        match &expr.kind {
            ExprKind::Reference(_) | ExprKind::Text(_) => {
                program.references_in(expr).any(|reference| self.reads_secret(reference))
            }
            ExprKind::List(_) | ExprKind::Call(Function::Join | Function::Secret, _) => {
                expr.children().any(|child| self.contains_secret(child))
            }
            // An inline binding with a secrecy reference.
            _ => program
                .split_secrecy_references(expr)
                .is_some_and(|(chosen, _)| self.contains_secret(chosen)),
        }
    }

    fn reads_secret(&mut self, reference: &'a Reference<'a>) -> bool {
        let (program, candidates) = (self.program, &reference.candidates);
        if let Some(alias) = program.alias(reference) {
            return self.is_encrypted(&alias.key, &[]);
        } else if let Some(Item::Resource(id)) = candidates.item() {
            return self.is_secret_output(id, &reference.path);
        }
        candidates.key().is_some_and(|key| self.is_encrypted(key, &reference.path))
            || program.definitions(candidates).any(|whole| {
                let part = reference.path.iter().try_fold(whole, Expr::child_at);
                part.is_some_and(|part| self.definition_contains_secret(part))
            })
    }

    /// Like `contains_secret` for a variable's value or a default, with caching and a depth limit.
    fn definition_contains_secret(&mut self, expr: &'a Expr<'a>) -> bool {
        if let Some(cached) = self.cache.get(&expr.node.span) {
            return *cached;
        } else if self.depth > MAX_DEPTH {
            return false;
        }
        // This provisional result stops the recursion if variables form a cycle.
        self.cache.insert(expr.node.span, false);
        self.depth += 1;
        let answer = self.contains_secret(expr);
        self.depth -= 1;
        self.cache.insert(expr.node.span, answer);
        answer
    }

    /// True if the key is declared secret, or any stack encrypts its value at `path`.
    fn is_encrypted(&self, key: &Key, path: &[Step]) -> bool {
        let project = &self.program.project;
        let mut values = project.stacks.iter().filter_map(|stack| stack.entries.get(key));
        project.is_declared_secret(key)
            || values.any(|setting| {
                descend_until_secret(&setting.entry.value, path).is_some_and(is_secret)
            })
    }

    /// True if the resource's output at `path` is secret, by its type or by
    /// `additionalSecretOutputs`.
    fn is_secret_output(&self, id: ResourceId, path: &[Step]) -> bool {
        let resource = &self.program.resources[id];
        let (Some(token), Some(Step::Field(first))) = (resource.token, path.first()) else {
            return false;
        };
        let listed = resource
            .node
            .field("options")
            .and_then(|options| options.field("additionalSecretOutputs"));
        let types = self.program.schema.member(&token);
        listed.map_or(&[][..], Node::items).iter().any(|name| name.text() == Some(first))
            || path.iter().any(|step| matches!(step, Step::Field(name) if is_secret_output(token.text, types, name)))
    }
}
