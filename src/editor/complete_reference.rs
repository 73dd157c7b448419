//! Completes names and paths inside a reference (`${`) or a placeholder (`$<config:`).

use super::choice::{Choice, ChoiceKind, Completion};
use super::key_choice::key_choice;
use crate::config::{KeyPath, Project, Step, TYPE_NAMES, parse_path, path_text};
use crate::eval::{PULUMI_FIELDS, evaluate};
use crate::infer::ReferencedStack;
use crate::program::{Expr, ExprKind, Item, PLACEHOLDER_PREFIX, Program, Resource, Target};
use crate::schema::{TypeCursor, TypedRecord};
use crate::text::{OrderedSet, Source, Span};

/// Limits how many variable references are followed, since variables may form a cycle.
const MAX_REFERENCE_DEPTH: usize = 16;

/// An unclosed reference or placeholder, with the text typed after its opening delimiter.
#[derive(Debug, PartialEq)]
enum Unclosed<'a> {
    Reference(&'a str),
    Placeholder(&'a str),
}

/// Returns the reference or placeholder that is still open at the end of `line`.
fn find_unclosed(line: &str) -> Option<Unclosed<'_>> {
    let (before, rest) = line.split_at(line.rfind('$')?);
    let is_escaped = (before.len() - before.trim_end_matches('$').len()) % 2 == 1;
    match (rest.strip_prefix("${"), rest.strip_prefix(PLACEHOLDER_PREFIX)) {
        _ if is_escaped => None,
        (Some(typed), _) if !typed.contains('}') => Some(Unclosed::Reference(typed)),
        (_, Some(typed)) if !typed.contains('>') => Some(Unclosed::Placeholder(typed)),
        _ => None,
    }
}

/// Returns the completions at `offset`, or `None` outside a reference or placeholder.
pub(super) fn completions(
    program: &Program<'_>,
    buffer: &Source,
    offset: usize,
) -> Option<Completion> {
    let (word, choices) = match find_unclosed(buffer.line_prefix(offset))? {
        Unclosed::Reference(typed) => match (typed.rsplit_once("[\""), typed.rsplit_once('.')) {
            (Some((parent, word)), _) if !word.contains('"') => {
                (word, fields_in_brackets(program, parent))
            }
            (_, Some((parent, word))) => (word, fields_after_a_dot(program, parent)),
            (_, None) => (typed, root_name_choices(program)),
        },
        Unclosed::Placeholder(typed) => match typed.split_once('|') {
            Some((_, word)) => {
                (word, TYPE_NAMES.map(|name| Choice::new(ChoiceKind::Type, name)).into())
            }
            None => (typed, key_path_choices(program, typed)),
        },
    };
    Some(Completion {
        replace: Span::new(offset - word.len(), offset),
        choices,
        is_incomplete: false,
    })
}

fn key_choices(program: &Program<'_>) -> Vec<Choice> {
    let project = &program.project;
    let choice = |key| key_choice(program, key, &KeyPath::whole(key).text(project.name));
    project.keys.iter().map(choice).collect()
}

/// Returns all config keys. If `typed` has a dot, as in `db.`, adds the fields of that config
/// value.
fn key_path_choices(program: &Program<'_>, typed: &str) -> Vec<Choice> {
    let mut choices = key_choices(program);
    if let Some((parent, _)) = typed.rsplit_once('.')
        && let Some(key_path) = program.project.parse_key_path(parent)
    {
        let fields = fields_in_config(&program.project, &key_path).into_iter();
        choices.extend(
            fields.map(|field| Choice { label: format!("{parent}.{}", field.label), ..field }),
        );
    }
    choices
}

/// Returns the names that a reference can start with. Omits bindings, which only `fix` writes.
fn root_name_choices(program: &Program<'_>) -> Vec<Choice> {
    let named = |kind, name: &str| Choice::new(kind, path_text([&Step::Field(name.into())]));
    let variables =
        program.variables.with_ids().filter(|(id, _)| program.variable_alias(*id).is_none());
    let variables = variables.filter_map(|(_, variable)| variable.name.text());
    let aliases = program.aliases().map(|alias| alias.declaration);
    let aliases = aliases
        .filter(|alias| !alias.is_generated && alias.aliased_key().is_some())
        .map(|alias| alias.spelling);
    let resources = program.resources.iter().filter_map(|resource| {
        let choice = named(ChoiceKind::Resource, resource.name.text()?);
        Some(Choice { detail: resource.token.map(|token| token.text.to_owned()), ..choice })
    });
    let variables =
        variables.chain(aliases).chain(["pulumi"]).map(|name| named(ChoiceKind::Variable, name));
    key_choices(program).into_iter().chain(variables).chain(resources).collect()
}

/// Returns the fields to offer after `parent["`. Pulumi accepts that syntax on a config key and on
/// a stack reference's outputs, but rejects it on a resource.
fn fields_in_brackets(program: &Program<'_>, parent: &str) -> Vec<Choice> {
    match parse_path(parent) {
        Some((path, _)) if !program.has_item_named(&path.root) || parent.ends_with(".outputs") => {
            fields_of_name(program, &path.root, &path.steps, MAX_REFERENCE_DEPTH)
        }
        _ => Vec::new(),
    }
}

fn fields_after_a_dot(program: &Program<'_>, parent: &str) -> Vec<Choice> {
    let Some((path, _)) = parse_path(parent) else { return Vec::new() };
    let mut fields = fields_of_name(program, &path.root, &path.steps, MAX_REFERENCE_DEPTH);
    // Dot syntax cannot express a name with these characters.
    fields.retain(|field| !field.label.contains(['.', '[', '}']));
    fields
}

/// Returns the fields of `${name.path}`, whether `name` is a config key, resource or variable.
fn fields_of_name(
    program: &Program<'_>,
    name: &str,
    path: &[Step],
    depth_left: usize,
) -> Vec<Choice> {
    let candidates = program.resolve(name);
    let in_config = |key| fields_in_config(&program.project, &KeyPath::whole(key).join(path));
    match program.targets(&candidates).next() {
        Some(Target::Key(_) | Target::Parameter(_)) => {
            candidates.key().map(in_config).unwrap_or_default()
        }
        Some(Target::Item(Item::Resource(id))) => {
            fields_of_resource(program, &program.resources[id], path)
        }
        Some(Target::Item(Item::Variable(id))) => {
            fields_of_expression(program, &program.variables[id].value, path, depth_left)
        }
        Some(Target::Pulumi) if path.is_empty() => untyped_fields(PULUMI_FIELDS),
        Some(Target::Pulumi) | None => Vec::new(),
    }
}

/// Returns the fields at `path` in a resource's outputs. At the top, these include `id` and `urn`.
fn fields_of_resource<'a>(
    program: &'a Program<'a>,
    resource: &Resource<'_>,
    path: &[Step],
) -> Vec<Choice> {
    if resource.is_stack_reference() && path == [Step::Field("outputs".into())] {
        return stack_output_choices(program, resource).unwrap_or_default();
    }
    let member = resource.token.and_then(|token| program.schema.member(&token));
    let mut fields =
        member.map(|member| fields_in_outputs(program, member.outputs(), path)).unwrap_or_default();
    let built_in: &[&str] = match member {
        _ if !path.is_empty() => &[],
        Some(member) if member.is_component() => &["urn"],
        _ if resource.is_stack_reference() => &["outputs", "id", "urn"],
        _ => &["id", "urn"],
    };
    fields.retain(|field| !built_in.contains(&field.label.as_str()));
    untyped_fields(built_in.iter().copied()).into_iter().chain(fields).collect()
}

/// Returns the outputs of the project that a stack reference reads, if it is in this repository.
fn stack_output_choices<'a>(
    program: &'a Program<'a>,
    resource: &Resource<'_>,
) -> Option<Vec<Choice>> {
    let project = &program.project;
    let referenced = project.stacks.iter().find_map(|stack| {
        ReferencedStack::from_resource(
            &evaluate(program, stack, project.releases.primary),
            resource,
        )
    })?;
    let files = project.files.repository.project_named(&referenced.project)?;
    let outputs = Project::read(&files, None).section("outputs")?;
    Some(untyped_fields(outputs.entries().map(|(name, _)| name)))
}

/// Returns the fields at `path` in an expression's value, following up to `depth_left` references.
fn fields_of_expression(
    program: &Program<'_>,
    expr: &Expr<'_>,
    path: &[Step],
    depth_left: usize,
) -> Vec<Choice> {
    match (&expr.kind, path.split_first()) {
        (ExprKind::Reference(id), _) if depth_left > 0 => {
            let reference = &program.references[*id];
            fields_of_name(
                program,
                &reference.name,
                &[&reference.path, path].concat(),
                depth_left - 1,
            )
        }
        (ExprKind::Invoke(_), _) => {
            let path = expr.path_in_outputs(path);
            program
                .invoked_function(expr)
                .map(|member| fields_in_outputs(program, member.outputs(), &path))
                .unwrap_or_default()
        }
        (ExprKind::Map(_), None) => untyped_fields(expr.node.entries().map(|(name, _)| name)),
        (_, Some((step, rest))) => expr
            .child_at(step)
            .map(|part| fields_of_expression(program, part, rest, depth_left))
            .unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// Returns the fields that the schema defines at `path` in a resource's or function's outputs.
fn fields_in_outputs(
    program: &Program<'_>,
    outputs: TypedRecord<'_>,
    path: &[Step],
) -> Vec<Choice> {
    let schema = &program.schema;
    TypeCursor::from(outputs)
        .at_path(path, schema)
        .into_iter()
        .flat_map(|cursor| cursor.records(schema))
        .flat_map(|record| record.names().map(move |name| Choice::provider_field(record, name)))
        .collect()
}

/// Returns every field that the config value at `key_path` has on at least one stack.
fn fields_in_config(project: &Project<'_>, key_path: &KeyPath) -> Vec<Choice> {
    let mut names = OrderedSet::default();
    for stack in &project.stacks {
        if let Some(written) = project.lookup(stack, key_path).written_value() {
            names.extend(written.node.entries().map(|(name, _)| name.to_owned()));
        }
    }
    untyped_fields(names.iter().map(String::as_str))
}

fn untyped_fields<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Choice> {
    names.into_iter().map(|name| Choice::new(ChoiceKind::Field, name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_open_reference_is_completed() {
        assert_eq!(find_unclosed("a: ${x}-${db.po"), Some(Unclosed::Reference("db.po")));
        assert_eq!(find_unclosed("a: $$${"), Some(Unclosed::Reference("")));
        assert_eq!(find_unclosed("a: $<config:k|"), Some(Unclosed::Placeholder("k|")));
        assert_eq!(
            ["a: $${HO", "a: ${x} ", "a: $<config:k> "].map(find_unclosed),
            [None, None, None]
        );
    }
}
