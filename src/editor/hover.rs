//! Computes hovers: a config key's value on each stack, or an input's type and delivered values.

use super::allowed::{Allowed, listed_values};
use super::analysed::Analysed;
use super::cursor::Cursor;
use super::key_at::{KeyAt, key_at};
use crate::config::{File, Shape, path_text};
use crate::engine::{Explainer, KeyExplanation};
use crate::program::{InputGroup, InputGroupPart, Program};
use crate::schema::{FieldType, Typed, registry_page};
use crate::snapshot::value_in_snapshot;
use crate::text::{Span, join_names};
use crate::yaml::Value;
use std::path::Path;

pub(crate) enum HoverInfo {
    Key(KeyExplanation),
    Input(InputInfo),
    Type(TypeInfo),
}

/// What a hover shows for a resource's type.
pub(crate) struct TypeInfo {
    pub token: String,
    /// Where the facts come from, such as `aws 7`.
    pub source: String,
    /// Each required input, with its type.
    pub required: Vec<(String, String)>,
    /// The type's page in Pulumi's registry.
    pub link: Option<String>,
}

/// What a hover shows for an input, such as a resource property.
pub(crate) struct InputInfo {
    pub name: String,
    /// A sentence about the input's type, such as `aws 7 takes a string`.
    pub type_description: Option<String>,
    /// Each stack's name, with the value in its snapshot, or `None` if nothing is sent.
    pub received: Vec<(String, Option<Value>)>,
}

/// Returns the hover for `offset` in the file at `path`, with the span that it describes.
pub(crate) fn hover<'a>(
    part: &'a Analysed<'a>,
    path: &Path,
    offset: usize,
) -> Option<(Span, HoverInfo)> {
    let analysis = part.display_analysis()?;
    let program = analysis.program;
    if program.project.shape != Shape::Component
        && let Some(KeyAt { key_path, site, span }) = key_at(analysis, path, offset)
        && !site.is_some_and(|site| program.may_be_secret_text(site.first.key_reference))
    {
        let explainer = Explainer::new(analysis);
        return Some((span, HoverInfo::Key(explainer.explain(&key_path, site.as_slice()))));
    }
    let file = part.files.find(path)?;
    let cursor = Cursor::find(&file.document.root, offset)?;
    let place = file.locate(cursor.node.span);
    if cursor.is_on_map_key && program.excerpts().is_in_secret(&place) {
        return None;
    }
    let offset = program.project.program.offset_of(path, offset)?;
    if let Some(info) = type_info(program, offset) {
        return Some((place.span, HoverInfo::Type(info)));
    }
    let info = input_info(part, file, &cursor, offset)?;
    Some((place.span, HoverInfo::Input(info)))
}

fn type_info<'a>(program: &'a Program<'a>, offset: usize) -> Option<TypeInfo> {
    let mut tokens = program.resources.iter().filter_map(|resource| resource.token);
    let member = program.schema.member(&tokens.find(|token| token.node.span.touches(offset))?)?;
    let inputs = member.inputs();
    let with_type = |name: &String| Some((name.clone(), inputs.field(name)?.ty.describe()));
    Some(TypeInfo {
        token: member.token.to_owned(),
        source: member.schema_source.name(),
        required: inputs.required().iter().filter_map(with_type).collect(),
        link: registry_page(member.token),
    })
}

/// Describes the input under the cursor. `offset` is relative to the whole program, which may be
/// merged from several files.
fn input_info<'a>(
    part: &'a Analysed<'a>,
    file: &File,
    cursor: &Cursor<'_>,
    offset: usize,
) -> Option<InputInfo> {
    let program = part.program()?;
    // A part of a variable or of JSON text has a type, but is not an input of its own.
    let only_type = || {
        let Allowed::Typed(typed) = Allowed::at(program, file, &cursor.ancestors) else {
            return None;
        };
        let name = path_text(cursor.ancestors.last().map(|last| &last.step));
        Some(InputInfo { name, type_description: Some(describe_type(typed)), received: Vec::new() })
            .filter(|_| typed.schema_source.inside.is_some())
    };
    let Some(input_group) = innermost_input_group(program, offset) else { return only_type() };
    let group_span = program.place(input_group.expr.node.span).span;
    let group_depth = cursor
        .ancestors
        .iter()
        .position(|ancestor| ancestor.node.span == group_span)
        .unwrap_or(cursor.ancestors.len());
    // Stop at a function call: its result is the input, and its arguments are not.
    let (mut expr, mut path) = (&input_group.expr, Vec::new());
    for ancestor in cursor.ancestors.iter().skip(group_depth) {
        let Some(child) = expr.child_at(&ancestor.step) else { break };
        expr = child;
        path.push(ancestor.step.clone());
    }
    if let Some(info) =
        (group_depth + path.len() < cursor.ancestors.len()).then(only_type).flatten()
    {
        return Some(info);
    }
    let ty = match Allowed::at(program, file, cursor.ancestors.get(..group_depth + path.len())?) {
        Allowed::Typed(typed) => Some(describe_type(typed)),
        _ => None,
    };
    let received = part.snapshots().iter().map(|(stack, snapshot)| {
        (stack.clone(), value_in_snapshot(input_group, &path, snapshot).cloned())
    });
    let name =
        if path.is_empty() { input_group.describe(&[]).replace('`', "") } else { path_text(&path) };
    Some(InputInfo { name, type_description: ty, received: received.collect() })
}

/// Returns the innermost input group at `offset`. A cursor on a map key, such as the name of an
/// output or option, counts as being on that key's value.
fn innermost_input_group<'p, 'a>(
    program: &'p Program<'a>,
    offset: usize,
) -> Option<&'p InputGroup<'a>> {
    let cursor = Cursor::find(program.project.program.root(), offset)?;
    let value = cursor.ancestors.last().and_then(|last| last.step.select_node(last.node))?.span;
    let input_groups = program
        .input_groups
        .iter()
        .filter(|input_group| !matches!(input_group.part, InputGroupPart::Label(_)));
    input_groups
        .filter(|input_group| {
            [value.start, value.end].iter().all(|end| input_group.expr.node.span.touches(*end))
        })
        .max_by_key(|input_group| input_group.expr.node.span.start)
}

fn describe_type(typed: Typed<'_>) -> String {
    let sentence = format!("{} {}", typed.schema_source.expectation_prefix(), typed.ty.describe());
    match typed.ty {
        FieldType::Enum(_) => {
            format!("{sentence}, one of {}", join_names(&listed_values(typed.ty)))
        }
        _ => sentence,
    }
}
