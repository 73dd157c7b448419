//! Builds the Pulumi YAML expressions that pyamlfix writes into programs.

use crate::config::{Step, has_secret_inside, path_text};
use crate::eval::{Content, DeliveredValue, Marks};
use crate::program::{
    ExprKind, Function, Item, Program, Reference, call, escape, function_name, piece, select,
};
use crate::text::{OrderedSet, Text};
use crate::yaml::{Node, Value};

/// The start of a reference to a key with a dot in its name, as in `${["a.b"]}`.
pub(super) const BRACKETED_PREFIX: &str = "${[";

/// Builds `fn::select: [0, [chosen, ...secrecy_references]]`. It evaluates to `chosen`, but the
/// host makes it secret if any other item is secret, and fails if any other item fails.
pub(super) fn with_secrecy_references(chosen: Value, secrecy_references: Vec<Value>) -> Value {
    select(0, Value::List(std::iter::once(chosen).chain(secrecy_references).collect()))
}

/// Builds a string expression that is secret whenever `reference` is.
pub(super) fn text_secrecy_reference(reference: &str) -> Value {
    // The host crashes on a bracketed reference inside a longer string.
    if reference.starts_with(BRACKETED_PREFIX) {
        return call("toJSON", Value::string(reference));
    }
    Value::string(format!("secret if {reference} is"))
}

/// Builds a secrecy reference that can share a list with a value of any type. The host's type check
/// rejects a string beside a number or boolean, but treats `fn::toBase64` as untyped.
pub(super) fn untyped_secrecy_reference(reference: &str) -> Value {
    call("toBase64", text_secrecy_reference(reference))
}

/// Builds an item for [`with_secrecy_references`] that fails whenever the guard `variable` fails.
pub(super) fn guard_dependency(variable: &str) -> Value {
    call("toBase64", Value::string(format!("only if ${{{variable}}}")))
}

/// Wraps `value` so that the host's type check cannot see its type. The inner list has items of two
/// types, and the check gives up when it selects from a union.
pub(crate) fn hide_from_type_check(value: Value) -> Value {
    select(0, select(0, Value::List(vec![Value::List(vec![value]), Value::List(Vec::new())])))
}

/// Wraps `expression` so that it fails whenever the guard `variable` fails.
pub(crate) fn with_guard(expression: Value, variable: &str) -> Value {
    with_secrecy_references(expression, vec![guard_dependency(variable)])
}

/// Returns the text to interpolate for `reference`: every digit of a number, or a string unchanged.
/// `fn::toJSON` alone would quote and escape a string. `define` adds a variable whose name has the
/// given suffix, and returns that name.
///
/// `digits` is the JSON up to its first quote: all of a number, and nothing of a string. `string` is
/// the opposite, because the digits start with a number's JSON, and no string contains its own.
/// An older host cannot join the result of a split, so only the first part of each is used.
pub(super) fn with_all_digits(
    reference: &str,
    mut define: impl FnMut(&str, Value) -> Text,
) -> String {
    let mut define = |suffix, value| format!("${{{}}}", define(suffix, value));

    let json = define("Json", call("toJSON", Value::string(reference)));
    let digits = define("Digits", piece(0, "\"", Value::string(&json)));
    let string = define("String", piece(0, &json, Value::string(format!("{digits}{reference}"))));
    digits + &string
}

/// Returns a form of `reference` that can be moved out of text, where the host does not type-check
/// it. An older host accepts a stack's output only as `outputs["name"]`, and no path into it, so the
/// last `inner_steps` are applied to a new variable whose type the check cannot see.
pub(super) fn type_checked_output(
    program: &Program<'_>,
    reference: &Reference<'_>,
    inner_steps: usize,
    mut define: impl FnMut(&str, Value) -> Text,
) -> String {
    let is_outputs = |path: &[Step]| matches!(path, [Step::Field(name)] if name == "outputs");
    let reads_outputs = |reference: &Reference<'_>, path: &[Step]| {
        is_outputs(path)
            && matches!(reference.candidates.item(),
            Some(Item::Resource(id)) if program.resources[id].is_stack_reference())
    };
    let is_outputs_variable = matches!(reference.candidates.item(), Some(Item::Variable(id))
        if matches!(program.variables[id].value.kind, ExprKind::Reference(id)
            if reads_outputs(&program.references[id], &program.references[id].path)));
    let mut steps = reference.path.iter().enumerate().map(|(index, step)| {
        let is_output_name =
            index == 0 && is_outputs_variable || reads_outputs(reference, &reference.path[..index]);
        match step {
            Step::Field(name) if is_output_name || reference.bracketed.contains(&(index + 1)) => {
                format!("[\"{}\"]", name.replace('"', "\\\""))
            }
            Step::Field(name) => format!(".{name}"),
            Step::Index(index) => format!("[{index}]"),
        }
    });
    let outer =
        String::from_iter(steps.by_ref().take(reference.path.len().saturating_sub(inner_steps)));
    let output = format!("${{{}{outer}}}", path_text([&Step::Field(reference.name.clone())]));
    match String::from_iter(steps) {
        inner if inner.is_empty() => output,
        inner => {
            format!("${{{}{inner}}}", define("Source", hide_from_type_check(Value::string(output))))
        }
    }
}

/// True if `reference` is the one that [`with_all_digits`] interpolates, where only a string counts.
pub(crate) fn keeps_all_digits(program: &Program<'_>, reference: &Reference<'_>) -> bool {
    let is_digits = || {
        let start = reference.node.text()?.strip_suffix(reference.text())?;
        let digits =
            program.references.neighbours(reference.id)[0].filter(|it| it.text() == start)?;

        let ExprKind::Call(Function::Select, arguments) = &program.variable_named_by(digits)?.kind
        else {
            return None;
        };
        let ExprKind::Call(Function::Split, arguments) = &arguments.last()?.kind else {
            return None;
        };
        Some(arguments.first()?.node.text()? == "\"")
    };
    reference.in_variable && is_digits() == Some(true)
}

/// Escapes every `$` in a value, so that the host reads it as a literal.
pub(crate) fn escape_value(value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains('$') => Value::string(escape(text)),
        Value::List(items) => Value::List(items.iter().map(escape_value).collect()),
        Value::Map(entries) => {
            Value::map(entries.iter().map(|(key, value)| (escape(key), escape_value(value))))
        }
        _ => value.clone(),
    }
}

/// Builds an expression for `value`, which the program can read at `path`. Known parts become
/// literals, and unknown or secret parts become references: `{host: "db1", pin: "${db.pin}"}`.
/// Returns `None` if a map key starts with `fn::`, since Pulumi would treat that map as a call.
pub(crate) fn expression_for_value(value: &DeliveredValue, path: &mut Vec<Step>) -> Option<Value> {
    let mut part = |step: Step, part: &DeliveredValue| {
        path.push(step);
        let assembled = expression_for_value(part, path);
        path.pop();
        assembled
    };
    Some(match value.content() {
        Content::Unknown(_) | Content::Resource(_) => reference_to(path),
        _ if value.has_mark(Marks::UNKNOWN | Marks::OVERRIDABLE | Marks::MASKED) => {
            reference_to(path)
        }
        Content::Null => Value::Null,
        Content::Bool(flag) => Value::Bool(*flag),
        Content::Number(number) => Value::Number(*number),
        Content::String(text) => Value::string(escape(text)),
        Content::List(_) => Value::List(
            value
                .parts_with_steps()
                .map(|(step, value)| part(step, value))
                .collect::<Option<_>>()?,
        ),
        Content::Map(entries) => {
            let entries = entries.iter().map(|(name, value)| {
                let assembled = part(Step::Field(name.clone()), value)?;
                function_name(name).is_none().then(|| (escape(name), assembled))
            });
            Value::map(entries.collect::<Option<Vec<_>>>()?)
        }
    })
}

/// Builds an expression for the config value at `path`, given its node on each stack. A list or map
/// that contains a secret is expanded into its parts, and all else is a reference, as in
/// `{host: "${db.host}", pin: "${db.pin}"}`. Returns `None` if a map key starts with `fn::`.
pub(crate) fn expand_around_secrets(nodes: &[&Node], path: &mut Vec<Step>) -> Option<Value> {
    let Some(with_secret) = nodes.iter().find(|node| has_secret_inside(node)) else {
        return Some(reference_to(path));
    };
    let mut part = |step: Step| {
        let parts: Vec<&Node> = nodes.iter().filter_map(|node| step.select_node(node)).collect();
        path.push(step);
        let expanded = expand_around_secrets(&parts, path);
        path.pop();
        expanded
    };
    if with_secret.mapping().is_none() {
        return (0..with_secret.items().len())
            .map(Step::Index)
            .map(part)
            .collect::<Option<_>>()
            .map(Value::List);
    }
    let names: OrderedSet<&str> =
        nodes.iter().flat_map(|node| node.entries()).map(|(name, _)| name).collect();
    let entries = names.into_iter().map(|name| {
        function_name(name).is_none().then_some((escape(name), part(Step::Field(name.into()))?))
    });
    entries.collect::<Option<Vec<_>>>().map(Value::map)
}

/// Builds the reference `${path}`.
pub(crate) fn reference_to(path: &[Step]) -> Value {
    Value::string(format!("${{{}}}", path_text(path)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Table;

    fn assembled(entries: [(&str, DeliveredValue); 2]) -> Option<String> {
        let map = DeliveredValue::map(Table::from_iter(
            entries.map(|(name, value)| (name.into(), value)),
        ));
        expression_for_value(&map, &mut vec![Step::Field("db".into())])
            .map(|value| value.to_short_text())
    }

    #[test]
    fn known_parts_are_written_and_the_others_are_read() {
        let entries =
            [("host", DeliveredValue::string("$h")), ("a.b", DeliveredValue::failed("missing"))];
        assert_eq!(assembled(entries).unwrap(), r#"{host: "$$h", "a.b": "${db[\"a.b\"]}"}"#);
        assert_eq!(
            assembled([("a", DeliveredValue::null()), ("fn::readFile", DeliveredValue::null())]),
            None
        );
    }
}
