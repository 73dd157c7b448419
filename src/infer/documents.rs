//! Finds the mistakes in documents that the program writes, such as `Efect` in an IAM policy.
//! Pulumi's type check does not look inside a document, so it misses these.
//!
//! The search starts at each input that holds a document. It follows variables, `fn::toJSON` and
//! `fn::secret`, and parses JSON text. `schema_check` checks each part that it reaches.

use super::TypeContext;
use super::schema_check::{Checker, WrittenAs};
use crate::config::{Step, json_node, json_syntax_error};
use crate::eval::Mismatch;
use crate::program::{Expr, ExprKind, Function, Input, Piece, Program, Reference};
use crate::schema::TypedRecord;
use crate::text::Span;
use crate::yaml::MAX_DEPTH;
use foldhash::HashSet;

/// A place that is still to be checked.
struct Place<'a> {
    expr: &'a Expr<'a>,
    context: TypeContext<'a>,
    /// The nearest enclosing object type in the document.
    outer: Option<TypedRecord<'a>>,
    input: Input,
}

pub(super) fn find_mismatches<'a>(program: &'a Program<'a>) -> Vec<Mismatch<'a>> {
    let groups = program.input_groups.with_ids().filter(|(_, group)| group.is_properties());
    let mut pending = Vec::from_iter(groups.map(|(input_group, group)| Place {
        expr: &group.expr,
        context: TypeContext::for_input_group(program, group),
        outer: None,
        input: Input { input_group, path: Vec::new() },
    }));
    pending.reverse();
    let mut checker = Checker::new(&program.schema, program.project.program, WrittenAs::Program);
    let (mut seen, mut texts) = (HashSet::<(Span, TypeContext<'a>)>::default(), Vec::new());
    while let Some(place) = pending.pop() {
        if !place.context.involves_document() || !seen.insert((place.expr.node.span, place.context))
        {
            continue;
        }
        match (json_text(place.expr), place.context.for_json_text()) {
            (Some(text), Some(context)) => texts.push((text, Place { context, ..place })),
            _ => pending.extend(check_place(program, &mut checker, place).into_iter().rev()),
        }
    }
    let parse = |(text, place): &(String, Place<'_>)| {
        json_syntax_error(text).map_or_else(|| Ok(json_node(text, place.expr.node.span)), Err)
    };
    let parsed = program.parsed_documents.get_or_init(|| texts.iter().map(parse).collect());
    checker.written_as = WrittenAs::JsonText;
    for ((_, place), parsed) in texts.into_iter().zip(parsed) {
        checker.input = Some(place.input);
        match parsed {
            Ok(root) => root.iter().for_each(|root| checker.check(root, place.context, None)),
            Err(reason) => checker.report_invalid_json(place.expr.node, reason),
        }
    }
    checker.found
}

/// Checks one expression, and returns the places inside it or behind it.
fn check_place<'a>(
    program: &'a Program<'a>,
    checker: &mut Checker<'a>,
    Place { expr, context, outer, input }: Place<'a>,
) -> Vec<Place<'a>> {
    let same_input = |expr, context| Place { expr, context, outer, input: input.clone() };
    let context = match &expr.kind {
        ExprKind::Reference(id) => {
            let value = value_of_variable(program, &program.references[*id]);
            return Vec::from_iter(value.map(|value| same_input(value, context)));
        }
        ExprKind::Call(function @ (Function::ToJson | Function::Secret), arguments) => {
            let context = context.argument(*function, 0);
            return arguments.iter().map(|argument| same_input(argument, context)).collect();
        }
        ExprKind::Call(..) | ExprKind::Invoke(_) => return Vec::new(),
        ExprKind::Literal(_) | ExprKind::Text(_) => context,
        ExprKind::List(_) | ExprKind::Map(_) => context.for_map(expr.node),
    };
    let mut outer = outer;
    if context.document().is_some() {
        checker.input = Some(input.clone());
        outer = checker.check_own_part(expr.node, context, outer).or(outer);
    }
    let child = |step: Step, expr, context| {
        let path = [&input.path[..], &[step]].concat();
        Place { expr, context, outer, input: Input { path, ..input } }
    };
    match &expr.kind {
        ExprKind::List(items) => {
            let items = items.iter().enumerate();
            items.map(|(index, item)| child(Step::Index(index), item, context.item())).collect()
        }
        ExprKind::Map(entries) => entries
            .iter()
            .filter_map(|(key, value)| {
                let name = key.literal_text()?;
                Some(child(Step::Field(name.clone()), value, context.field(name, &program.schema)))
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Returns the expression that a reference reads, if that is a variable or a written part of one.
fn value_of_variable<'a>(
    program: &'a Program<'a>,
    reference: &Reference<'a>,
) -> Option<&'a Expr<'a>> {
    let forwarded = |expr: &&'a Expr<'a>| match expr.kind {
        ExprKind::Reference(id) if program.references[id].path.is_empty() => {
            program.variable_named_by(&program.references[id])
        }
        _ => None,
    };
    reference.path.iter().try_fold(program.variable_named_by(reference)?, |expr, step| {
        std::iter::successors(Some(expr), forwarded).take(MAX_DEPTH).last()?.child_at(step)
    })
}

/// Returns the text of a string, with `$` in place of each reference. Returns `None` for a blank
/// string, and if a reference stands outside JSON's quotes, where it could supply any syntax.
fn json_text(expr: &Expr<'_>) -> Option<String> {
    let mut text = expr.literal_text().map(ToString::to_string).unwrap_or_default();
    if let ExprKind::Text(pieces) = &expr.kind {
        let (mut is_in_quotes, mut is_escaped) = (false, false);
        for piece in pieces {
            let part = match piece {
                Piece::Text(part) => part.as_str(),
                Piece::Reference(_) => Some("$").filter(|_| is_in_quotes && !is_escaped)?,
            };
            for letter in part.chars() {
                is_in_quotes ^= letter == '"' && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
            }
            text += part;
        }
    }
    (!text.trim().is_empty()).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_replaced_only_inside_quotes() {
        for (written, text) in [
            (r#"{"a": "${k}/*"}"#, Some(r#"{"a": "$/*"}"#)),
            (r#"{"a\"": "\"${k}"}"#, Some(r#"{"a\"": "\"$"}"#)),
            (r#"{"a": ${k}}"#, None),
            (" ", None),
        ] {
            let program = Program::sample(&format!("outputs: {{it: '{written}'}}"), "");
            assert_eq!(json_text(program.expressions().last().unwrap()).as_deref(), text);
        }
    }
}
