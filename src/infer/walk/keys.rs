//! The end points of the origin walk at config keys and literals, where uses are recorded.

use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::config::{HiddenValueHint, KeyPath, Lookup, Type};
use crate::eval::{Access, DeliveredValue, Evaluation, Fingerprint, Marks};
use crate::infer::convert::Converter;
use crate::infer::{
    Evidence, ExpectedType, IntendedValue, LiteralUse, StackUse, TypeContext, Use, UseId,
    has_inner_quotes, is_respelled_literal,
};
use crate::program::{Item, Reference, Syntax, Target};
use crate::yaml::Node;

impl<'a> OriginWalk<'_, 'a> {
    /// Returns the intended value of a reference that does not name a variable, and records a use
    /// if it reads a config key. The other possible targets, such as resources, have no `Use`.
    pub(super) fn walk_reference(
        &mut self,
        origin: &'a Reference<'a>,
        context: TypeContext<'a>,
        route: Route<'a>,
    ) -> DeliveredValue {
        let Evaluation { program, config, .. } = self.evaluation;
        let target = config.resolve_reference(program, origin);
        let sent = self.evaluation.read_reference(origin, &route.rest, &mut self.functions);
        if let Some(Target::Item(Item::Resource(resource))) = target {
            return self.walk_resource_output(resource, origin, sent, context, &route);
        }
        let alias = match target {
            Some(Target::Key(key)) if key.short_name(config.project.name) == origin.name => None,
            _ => program.alias(origin).map(Box::new),
        };
        let key = match (&alias, target, origin.candidates.key()) {
            _ if self.recording == Recording::UnusedPlaceholders
                && !self.found.is_unused_placeholder(origin) =>
            {
                return sent;
            }
            (Some(alias), ..) => alias.key.clone(),
            (None, Some(Target::Item(_) | Target::Pulumi), _) | (None, _, None) => return sent,
            (None, _, Some(key)) => key.clone(),
        };
        let Route { reader, rest, passes_secret } = route;
        let id = UseId(Fingerprint::of((
            origin.id,
            reader.map(|reader| reader.reference.id),
            &rest,
            context,
        )));
        self.found.may_fail |= placeholder_type_conflicts(origin, context);
        let (key_path, input) = (KeyPath { key, path: rest }, None);
        let mut used = Use {
            id,
            key_reference: origin,
            reader,
            site: origin,
            key_path,
            is_checked: alias.as_ref().is_some_and(|alias| alias.is_checked),
            alias: alias.filter(|alias| !alias.is_checked),
            type_context: context,
            input,
            stack_uses: Vec::new(),
        };
        used.type_context = self.context_with_key_type(&used);
        let default = self.computed_default(target, &used);
        let stack_use = StackUse {
            reads_computed_default: default.is_some(),
            ..self.build_stack_use(&used, sent, passes_secret)
        };
        let intended = match default {
            Some(default) => self.walk_default(default, &used, passes_secret),
            None => self.choose_intended(&used, &stack_use),
        };
        self.record_use(used, stack_use);
        intended
    }

    /// Returns the value of the target's default, if the host computes it and the key is unset.
    fn computed_default(
        &self,
        target: Option<Target<'_>>,
        used: &Use<'a>,
    ) -> Option<DeliveredValue> {
        let Evaluation { program, config, parameters, .. } = self.evaluation;
        let (Target::Parameter(id), key) = (target?, &used.key_path.key) else { return None };
        let applies = program.parameters[id].declaration.has_computed_default()
            && !config.has_value(key)
            && !config.project.is_hidden_secret(config.stack, key);
        parameters[id].clone().filter(|_| applies)
    }

    /// Walks a computed default like a variable, but with no reader. An edit at the reader would
    /// bypass the key, which another stack may set.
    fn walk_default(
        &mut self,
        default: DeliveredValue,
        used: &Use<'a>,
        passes_secret: bool,
    ) -> DeliveredValue {
        let route = Route { reader: None, rest: used.key_path.path.clone(), passes_secret };
        let was_in_default = std::mem::replace(&mut self.is_in_default, true);
        let intended = self.enter_variable(&default, used.type_context, route);
        self.is_in_default = was_in_default;
        self.intended.depends_on_release = true;
        intended
    }

    /// Returns the use's context, with the key's declared or assumed type added.
    fn context_with_key_type(&self, used: &Use<'a>) -> TypeContext<'a> {
        let context = self.resolver.resolve_context(
            &used.key_path,
            used.key_reference.syntax,
            used.alias.as_deref(),
            used.type_context,
        );
        match (
            self.assumptions.uses.get(&used.id).and_then(|access| access.alias_type()),
            context.expected_type(),
        ) {
            (Some(primitive), None) => context
                .with_key_type(ExpectedType { ty: primitive.into(), evidence: Evidence::Alias }),
            _ => context,
        }
    }

    /// Looks up and converts the key's value on this stack.
    fn build_stack_use(
        &mut self,
        used: &Use<'a>,
        sent: DeliveredValue,
        passes_secret: bool,
    ) -> StackUse<'a> {
        let (Use { key_reference: origin, key_path, type_context: context, .. }, config) =
            (used, &self.evaluation.config);
        let (lookup, first_leaf) = (config.lookup(key_path), self.found.leaves.len());
        let is_repeat = !self.converted.is_empty()
            && self.converted.contains_key(&(key_path.clone(), *context, origin.syntax));
        let has_inner_quotes = self.strips_inner_quotes(used, &lookup);
        let intended = if has_inner_quotes {
            IntendedValue::AsSent
        } else {
            self.convert_cached(used, &lookup)
        };
        let sent = match lookup.written_value() {
            // Only a parameter has a default that the CLI does not see, and a placeholder never
            // refers to a parameter.
            Some(written) if origin.is_placeholder() && !config.has_value(&key_path.key) => {
                config.to_host_value(written, &mut key_path.clone())
            }
            _ => sent,
        };
        let sent =
            if context.is_interpolated() { self.functions.interpolate(&[sent]) } else { sent };
        let leaves = (!is_repeat).then_some(first_leaf..self.found.leaves.len());
        StackUse {
            stack: config.stack,
            lookup,
            delivered: sent,
            intended,
            has_inner_quotes,
            passes_secret,
            reads_computed_default: false,
            leaves,
        }
    }

    /// True if Pulumi's guess strips inner quotes from this use's value, as in `'"0.01"'`. Plain
    /// aliases and placeholders bypass the guess, and so keep the quotes.
    fn strips_inner_quotes(&self, used: &Use<'a>, lookup: &Lookup<'_>) -> bool {
        let is_guessed = used.alias.as_ref().is_none_or(|alias| alias.preserves_text)
            && !used.key_reference.is_placeholder();
        let accepts_string = used
            .type_context
            .expected_type()
            .is_none_or(|expected_type| expected_type.ty == Type::String);
        is_guessed
            && accepts_string
            && match self.evaluation.config.stack.hidden_hints.get(&used.key_path.key) {
                Some(hint) => *hint == HiddenValueHint::InnerQuotes,
                None => lookup.written_value().is_some_and(has_inner_quotes),
            }
    }

    /// Converts the key's value to the use's expected type. Structures and long texts are cached.
    fn convert_cached(&mut self, used: &Use<'a>, lookup: &Lookup<'a>) -> IntendedValue {
        let Some(written) = lookup.written_value() else { return IntendedValue::AsSent };
        let is_large = written.node.text().is_none_or(|text| text.len() > 64);
        let key =
            is_large.then(|| (used.key_path.clone(), used.type_context, used.key_reference.syntax));
        if let Some(cached) = key.as_ref().and_then(|key| self.converted.get(key)) {
            return cached.clone();
        }
        let Evaluation { program, config, .. } = self.evaluation;
        let converter = Converter::new(
            config,
            &program.schema,
            self.assumptions,
            used.key_path.clone(),
            &mut self.found.leaves,
        );
        let intended = converter.read_by(used.key_reference).convert(written, used.type_context);
        self.converted.extend(key.map(|key| (key, intended.clone())));
        intended
    }

    /// Returns the value that the use contributes to its input. An uncertain or hidden value stays
    /// as Pulumi sends it, unless the assumptions say how to read it. A placeholder takes an
    /// uncertain value too.
    fn choose_intended(&mut self, used: &Use<'a>, stack_use: &StackUse<'a>) -> DeliveredValue {
        let (expected_type, is_placeholder) =
            (used.type_context.expected_type(), used.key_reference.is_placeholder());
        let is_left_as_sent = self.assumptions.left_as_sent.contains(&used.id);
        let is_hidden = stack_use.lookup.written_value().is_none()
            || stack_use.lookup.hidden_reason().is_some()
                && expected_type.is_some_and(|expected_type| expected_type.ty == Type::Json);
        let is_release_independent = matches!(&stack_use.intended, IntendedValue::Value(value) if !value.is_structure())
            && stack_use.lookup.hidden_reason().is_none()
            && !is_left_as_sent;
        self.intended.depends_on_release |= !is_release_independent;
        let value = match (&stack_use.intended, self.assumptions.uses.get(&used.id)) {
            _ if is_left_as_sent => stack_use.delivered.clone(),
            (_, Some(&access)) if is_hidden => self.read_as(&used.key_path, access),
            (IntendedValue::Value(value), _) | (IntendedValue::Uncertain(value, _), Some(_)) => {
                value.clone()
            }
            (IntendedValue::Uncertain(value, _), None) if is_placeholder => value.clone(),
            _ => stack_use.delivered.clone(),
        };
        if is_placeholder { value } else { value.with_secrecy_of(&stack_use.delivered) }
    }

    /// Returns the value that the program would get by reading `key_path` with `access`.
    fn read_as(&mut self, key_path: &KeyPath, access: Access) -> DeliveredValue {
        let config = &self.evaluation.config;
        let value = match access {
            Access::Alias(primitive) => config.read_through_alias(&key_path.key, primitive),
            Access::PreservedText => config.read_preserving_text(&key_path.key),
            Access::Native | Access::Checked | Access::AsText => {
                config.read_natively(&key_path.key, &key_path.path, &mut self.functions).ok()
            }
        };
        let value = value.unwrap_or_else(|| DeliveredValue::failed((key_path, access)));
        if access == Access::AsText { self.functions.interpolate(&[value]) } else { value }
    }

    fn record_use(&mut self, used: Use<'a>, stack_use: StackUse<'a>) {
        if self.recording == Recording::Nothing {
            return;
        }
        let is_wrong = stack_use.is_wrong() || stack_use.conversion_error().is_some();
        // The host evaluates defaults before most bindings, so a correct use there is left alone.
        if self.is_in_default && !is_wrong {
            return;
        }
        self.found.wrong_count += usize::from(is_wrong);
        if used.key_reference.in_variable && !used.reads_nested_path() {
            self.found.read_whole.insert(used.key_reference.id);
        }
        self.found.uses.push(Use {
            input: self.input.clone(),
            stack_uses: vec![stack_use],
            ..used
        });
    }

    /// Returns the intended value of an unquoted number or boolean in the program: its text if the
    /// assumptions say so, and otherwise `sent`. Records a `LiteralUse` if a string is expected,
    /// the literal is in a variable, or Pulumi respells it.
    pub(super) fn walk_literal(
        &mut self,
        node: &Node,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
        route: &Route<'a>,
    ) -> DeliveredValue {
        let needs_string = context.expected_string().is_some();
        if !needs_string && !self.is_in_variable && !is_respelled_literal(node) {
            return sent.clone();
        }
        let reader = route.reader;
        let id = UseId(Fingerprint::of((
            "literal",
            node.span,
            reader.map(|reader| reader.reference.id),
            context,
        )));
        if self.recording == Recording::Everything {
            self.found.wrong_count += usize::from(needs_string);
            let (node, input, is_in_variable) =
                (node.clone(), self.input.clone(), self.is_in_variable);
            self.found.literals.push(LiteralUse {
                id,
                node,
                reader,
                is_in_variable,
                type_context: context,
                input,
            });
        }
        if self.assumptions.uses.contains_key(&id) {
            DeliveredValue::string(node.text().unwrap_or_default())
                .masked_if(sent.has_mark(Marks::MASKED))
        } else {
            sent.clone()
        }
    }
}

/// True if a placeholder's explicit type differs from the type that its place expects, as with
/// `$<config:n|string>` at a number input. Pulumi's type check may reject that.
fn placeholder_type_conflicts(origin: &Reference<'_>, context: TypeContext<'_>) -> bool {
    match (origin.syntax, context.own_expected_type()) {
        (Syntax::Placeholder(Some(pinned)), Some(own)) => {
            !context.is_interpolated() && pinned.primitive() != own.ty.primitive()
        }
        _ => false,
    }
}
