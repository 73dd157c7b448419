//! Turns changes into verified files.

use super::binder::{Binder, with_secrecy};
use super::draft::Draft;
use super::{Binding, guard};
use crate::diagnostic::Finding;
use crate::pulumi::File;
use crate::resolve::{Analysis, Slot, Type, Use, escape};
use crate::text::{Edit, OrderedMap, Span, splice};
use crate::yaml::{Node, Piece, Value};

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Inline(Value),
    /// A structure as an expression: plain parts inline, and a reference for each secret.
    Assemble(Value),
    Bind(Binding),
    /// Adds `|TYPE` to a placeholder.
    Pin(Type),
}

#[derive(Clone)]
pub(crate) enum Change<'a> {
    Use(&'a Use<'a>, Action),
    /// Writes a scalar of any file again, as this value.
    Respell(&'a File, &'a Node, Value),
}

impl<'a> Change<'a> {
    pub fn file(&self, analysis: &Analysis<'a>) -> &'a File {
        match self {
            Self::Use(..) => analysis.project.program,
            Self::Respell(file, ..) => file,
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Use(used, _) => used.mention.span,
            Self::Respell(_, node, _) => node.span,
        }
    }
}

/// What else the program needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finish<'a> {
    Nothing,
    /// A compiler's output keeps the source's line numbers, and must have a `name`.
    Hook,
    Guard(&'a str),
}

/// The program, and then each other file that changed.
pub(crate) fn apply<'a>(
    analysis: &'a Analysis<'a>,
    changes: Vec<Change<'a>>,
    finish: Finish<'_>,
) -> Result<(File, Vec<File>), Box<Finding>> {
    let project = analysis.project;
    let mut program = Draft::new(project.program);
    let mut others: OrderedMap<&std::path::Path, Draft> = OrderedMap::default();
    let mut uses = Vec::with_capacity(changes.len());
    for change in changes {
        match change {
            Change::Use(used, action) => uses.push((used, action)),
            Change::Respell(file, node, value) if file.is(project.program) => {
                program.replace(node, value)
            }
            Change::Respell(file, node, value) => {
                others
                    .entry(&file.source.path)
                    .or_insert_with(|| Draft::new(file))
                    .replace(node, value);
            }
        }
    }
    uses.sort_by_key(|(used, _)| used.mention.span);
    uses.dedup_by_key(|(used, _)| used.mention.span);
    let mut binder = Binder::new(analysis, finish == Finish::Hook);
    for scalar in uses.chunk_by(|(a, _), (b, _)| a.mention.node.span == b.mention.node.span) {
        rewrite_scalar(scalar, &mut binder, &mut program);
    }
    if let Finish::Guard(stack) = finish {
        guard::add(project, stack, &mut binder, &mut program);
    }
    if finish == Finish::Hook && project.section("name").is_none() {
        program.add_to_root("name", Value::string(project.name));
    }
    program.add_under(project.program.root(), "configuration", binder.configuration);
    program.add_under(project.program.root(), "variables", binder.variables);
    Ok((program.finish()?, others.into_values().map(Draft::finish).collect::<Result<_, _>>()?))
}

/// Rewrites all the uses in one scalar.
fn rewrite_scalar(uses: &[(&Use<'_>, Action)], binder: &mut Binder<'_>, draft: &mut Draft<'_>) {
    let (mut pieces, mut witnesses) = (Vec::new(), Vec::new());
    for (used, action) in uses {
        let mention = &used.mention;
        let verbatim = matches!(mention.slot, Slot::Name | Slot::Setting);
        let text = match action {
            Action::Inline(value) if mention.whole => {
                return draft
                    .replace(mention.node, if verbatim { value.clone() } else { escaped(value) });
            }
            Action::Inline(value) => {
                let text = crate::pulumi::host::interpolate(value);
                if verbatim { text } else { escape(&text) }
            }
            Action::Assemble(expression) => return draft.replace(mention.node, expression.clone()),
            Action::Bind(binding) => {
                let reference = binder.reference(&used.address, *binding);
                witnesses.extend(reference.witness);
                reference.text
            }
            Action::Pin(ty) => {
                let placeholder = mention.decoded.of(mention.node.text().unwrap_or_default());
                format!("{}|{ty}>", placeholder.trim_end_matches('>'))
            }
        };
        pieces.push(Piece { decoded: mention.decoded, source: mention.span, text });
    }
    let Some(node) = uses.first().map(|(used, _)| used.mention.node) else { return };
    let edits = pieces.iter().map(|piece| Edit::new(piece.decoded, piece.text.as_str())).collect();
    let Some(text) = splice(node.text().unwrap_or_default(), edits) else { return };
    if witnesses.is_empty() {
        draft.replace_pieces(node, &pieces, text);
    } else {
        draft.replace(node, with_secrecy(Value::string(text), witnesses));
    }
}

/// The literal that the host evaluates to this value.
pub(super) fn escaped(value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains('$') => Value::string(escape(text)),
        Value::List(items) => Value::List(items.iter().map(escaped).collect()),
        Value::Map(entries) => {
            Value::map(entries.iter().map(|(key, it)| (escape(key), escaped(it))))
        }
        _ => value.clone(),
    }
}
