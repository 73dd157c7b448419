//! Finds the config keys behind one field of a JSON document, for `diff`.
//!
//! To `DataFlow`, JSON text is one value that every key in it flows into. Here the path continues
//! into the argument of `fn::toJSON`, and into a string such as `'{"image": "web:${tag}"}'`.

use crate::config::{KeyPath, Step, parse_json};
use crate::program::{
    Expr, ExprKind, Function, InputGroup, Item, Piece, Program, ReferenceId, Target,
};
use crate::yaml::{EmitStyle, MAX_DEPTH, to_flow_yaml};
use foldhash::HashSet;

/// The most visits that keep their path. Variables can double the number of paths at each step.
const MAX_NARROW_VISITS: usize = 10_000;

/// Returns the keys that reach `path` in an input group, where the path leads into JSON text.
pub(super) fn keys_in_json<'a>(
    program: &'a Program<'a>,
    input_group: &'a InputGroup<'a>,
    path: &[Step],
) -> Vec<KeyPath> {
    let (mut keys, mut seen) = (Vec::new(), HashSet::default());
    let mut queue = vec![(&input_group.expr, path.to_vec())];
    while let Some((expr, mut path)) = queue.pop() {
        if path.len() > MAX_DEPTH || seen.len() > MAX_NARROW_VISITS {
            path.clear();
        }
        if !seen.insert((std::ptr::from_ref(expr), path.clone())) {
            continue;
        }
        queue.extend(parts_at(program, expr, &path).into_iter().rev());
        for (id, rest) in references_at(expr, &path) {
            let reference = &program.references[id];
            let path = [&reference.path[..], rest].concat();
            let mut key = None;
            for target in program.targets(&reference.candidates) {
                let definition = match target {
                    Target::Item(Item::Variable(id)) => Some(&program.variables[id].value),
                    Target::Parameter(id) => program.parameters[id].default.as_ref(),
                    _ => None,
                };
                queue.extend(definition.map(|expr| (expr, path.clone())));
                if matches!(target, Target::Key(_) | Target::Parameter(_)) {
                    key = reference.candidates.key().cloned();
                }
            }
            let key = program.alias(reference).map(|alias| alias.key).or(key);
            keys.extend(key.map(|key| KeyPath { key, path }));
        }
    }
    keys
}

/// Returns the subexpressions that make the value at `path`, each with the path inside it.
fn parts_at<'a>(
    program: &'a Program<'a>,
    expr: &'a Expr<'a>,
    path: &[Step],
) -> Vec<(&'a Expr<'a>, Vec<Step>)> {
    let whole = |part| (part, Vec::new());
    match (&expr.kind, path.split_first()) {
        (ExprKind::Invoke(groups), _) => {
            program.input_groups[*groups].iter().map(|group| whole(&group.expr)).collect()
        }
        (ExprKind::Call(function, arguments), first) => {
            // A snapshot shows a call whose result is unknown, as in `{fn::toBase64: ARGUMENT}`.
            let call = Step::Field(format!("fn::{}", function.name()).into());
            let inside = first.filter(|(step, _)| **step == call).map_or(path, |(_, rest)| rest);
            let passes_path = inside.len() < path.len()
                || matches!(function, Function::ToJson | Function::Secret | Function::Unsecret);
            match (function, &arguments[..]) {
                (_, [argument]) if passes_path => vec![(argument, inside.to_vec())],
                (Function::Select, [index, Expr { kind: ExprKind::List(items), .. }]) => {
                    items.iter().map(|it| (it, path.to_vec())).chain([whole(index)]).collect()
                }
                _ => arguments.iter().map(whole).collect(),
            }
        }
        (kind, Some((step, rest))) => match (expr.child_at(step), kind) {
            (Some(child), _) => vec![(child, rest.to_vec())],
            // Any computed key may be the one that `step` selects.
            (None, ExprKind::Map(entries)) => {
                let computed = entries.iter().filter(|(key, _)| key.literal_text().is_none());
                computed.flat_map(|(key, value)| [whole(key), (value, rest.to_vec())]).collect()
            }
            (None, _) => Vec::new(),
        },
        (_, None) => expr.children().map(whole).collect(),
    }
}

/// Returns the references of a scalar that make the value at `path`, each with the path inside it.
fn references_at<'p>(expr: &Expr<'_>, path: &'p [Step]) -> Vec<(ReferenceId, &'p [Step])> {
    match &expr.kind {
        ExprKind::Reference(id) => vec![(*id, path)],
        ExprKind::Text(pieces) => {
            let field = field_of_template(pieces, path);
            let references = pieces.iter().enumerate().filter_map(|(index, piece)| match piece {
                Piece::Reference(id) => Some((index, *id)),
                Piece::Text(_) => None,
            });
            let is_read = |index| field.as_ref().is_none_or(|it| it.contains(&stand_in(index)));
            references.filter(|(index, _)| is_read(*index)).map(|(_, id)| (id, &[][..])).collect()
        }
        _ => Vec::new(),
    }
}

/// Parses an interpolated string as JSON, with a stand-in for each reference, and returns the text
/// of the field at `path`. Returns `None` if it is not JSON or has no such field.
fn field_of_template(pieces: &[Piece], path: &[Step]) -> Option<String> {
    let text = pieces.iter().enumerate().map(|(index, piece)| match piece {
        Piece::Text(text) => text.to_string(),
        Piece::Reference(_) => stand_in(index),
    });
    let document = parse_json(&text.collect::<String>())?;
    let field = path.iter().try_fold(&document, |value, step| {
        if value.is_structure() { step.select_value(value) } else { Some(value) }
    });
    Some(to_flow_yaml(field?, EmitStyle::Compact))
}

/// A number is valid JSON both inside a string and in place of a value.
fn stand_in(index: usize) -> String {
    format!("7319{index:08}")
}
