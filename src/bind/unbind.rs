//! Turns references to generated bindings back into plain references. `init` uses this when it
//! moves a project to a shape that needs no bindings.

use super::recognise::has_our_secrecy_reference;
use super::{
    Change, Replacement, generated_entries, reference_beside_empty_text, references_by_name,
};
use crate::config::{KeyPath, Primitive, Type, has_generated_style};
use crate::eval::Access;
use crate::infer::{Analysis, TypeContext, TypeResolver, Use, has_inner_quotes};
use crate::program::{Alias, Expr, Input, PLACEHOLDER_PREFIX, Program, Reference, ReferenceId};
use crate::text::{Edit, OrderedMap, splice};
use crate::yaml::Value;
use foldhash::{HashMap, HashSet};

/// Returns the changes that replace `${portText}` with `${port}`, or with `$<config:port|string>`
/// if nothing else implies the type. The unused bindings are left for `outdated-binding` to remove.
pub(crate) fn unbind<'a>(analysis: &Analysis<'a>) -> Vec<Change<'a>> {
    let program = analysis.program;
    let (generated, readers, resolver) = (
        generated_entries(program),
        references_by_name(program),
        TypeResolver::new(&program.project),
    );
    let mut uses: HashMap<ReferenceId, Vec<&Use>> = HashMap::default();
    analysis.uses.iter().for_each(|used| uses.entry(used.key_reference.id).or_default().push(used));
    let inside_bindings: HashSet<ReferenceId> =
        generated.iter().flat_map(|entry| entry.references.iter()).collect();
    let unbinder = Unbinder { program, resolver, uses };
    let mut new_texts = OrderedMap::default();
    for entry in &generated {
        for reader in readers.get(entry.name).into_iter().flatten().filter(|reference| {
            !inside_bindings.contains(&reference.id) && reference.path.is_empty()
        }) {
            let text = match &entry.alias {
                Some(alias) => unbinder.replacement_for_alias(reader, alias),
                None => unbinder.is_redundant_empty_text(reader).then(String::new),
            };
            new_texts.extend(text.map(|text| (reader.id, text)));
        }
    }
    let mut changes = Vec::new();
    for expr in program.expressions() {
        collect_changes(program, expr, &new_texts, &mut changes);
    }
    changes
}

struct Unbinder<'s, 'a> {
    program: &'a Program<'a>,
    resolver: TypeResolver<'a>,
    /// The uses of config keys, grouped by the reference that names the key.
    uses: HashMap<ReferenceId, Vec<&'s Use<'a>>>,
}

impl Unbinder<'_, '_> {
    /// True if every input that the reference reaches would expect `primitive` even without the
    /// binding, and no value would lose its inner quotes.
    fn is_expected_without_binding(&self, reference: ReferenceId, primitive: Primitive) -> bool {
        let uses = self.uses.get(&reference).map_or(&[][..], Vec::as_slice);
        // A plain reference would lose inner quotes, which an alias delivers.
        let keeps_value = |used: &Use<'_>| {
            let mut values =
                used.stack_uses.iter().filter_map(|stack_use| stack_use.lookup.written_value());
            let may_have_quotes = primitive == Primitive::String && used.has_unseen_value()
                || values.any(has_inner_quotes);
            !may_have_quotes || used.access() == Access::PreservedText
        };
        uses.iter().all(|used| {
            keeps_value(used)
                && self.resolver.expected_type_without_binding(used).is_some_and(|expected_type| {
                    !expected_type.ty.changes_spelling()
                        && used.required_primitive(expected_type.ty) == Some(primitive)
                })
        })
    }

    /// Returns the plain reference or typed placeholder that replaces a reference to `alias`.
    fn replacement_for_alias(&self, reader: &Reference<'_>, alias: &Alias<'_>) -> Option<String> {
        let key = KeyPath::whole(&alias.key).text(self.program.project.name);
        if alias.is_checked {
            return Some(format!("${{{key}}}"));
        }
        let primitive = alias.primitive?;
        Some(if self.is_expected_without_binding(reader.id, primitive) {
            format!("${{{key}}}")
        } else {
            format!("{PLACEHOLDER_PREFIX}{key}|{}>", Type::from(primitive))
        })
    }

    /// True if the `${emptyText}` in `${emptyText}${db.port}` can be dropped, because the input
    /// expects a string anyway.
    fn is_redundant_empty_text(&self, reader: &Reference<'_>) -> bool {
        let uses = reference_beside_empty_text(self.program, reader)
            .filter(|reference| reference.candidates.item().is_none())
            .and_then(|reference| self.uses.get(&reference.id));
        uses.is_some_and(|uses| {
            uses.iter()
                .all(|used| used.input.as_ref().is_some_and(|input| self.expects_string(input)))
        })
    }

    fn expects_string(&self, input: &Input) -> bool {
        TypeContext::at_reference_input(self.program, input)
            .is_some_and(|context| context.expected_string().is_some())
    }
}

/// Adds a change for each reference under `expr` that is in `new_texts`. Also removes an in-place
/// `fn::select` wrapper if every alias that needed its secrecy references is being replaced.
fn collect_changes<'a>(
    program: &'a Program<'a>,
    expr: &Expr<'a>,
    new_texts: &OrderedMap<ReferenceId, String>,
    changes: &mut Vec<Change<'a>>,
) {
    let replaced = |expr: &Expr<'a>| -> Vec<(&'a Reference<'a>, String)> {
        let references = program.references_in(expr);
        references
            .filter_map(|reference| Some((reference, new_texts.get(&reference.id)?.clone())))
            .collect()
    };
    if let Some((chosen, keys)) = program.split_secrecy_references(expr)
        && has_generated_style(expr.node)
        && has_our_secrecy_reference(expr.node)
        && replaced(chosen)
            .iter()
            .filter(|(reference, _)| {
                program.alias(reference).is_some_and(|alias| alias.strips_secrecy)
            })
            .count()
            >= keys.len()
    {
        let edits = replaced(chosen)
            .into_iter()
            .map(|(reference, text)| Edit::new(reference.decoded_span, text))
            .collect();
        let text = splice(chosen.node.text().unwrap_or_default(), edits);
        return changes.extend(text.map(|text| {
            Change::ReplaceNode(program.project.program, expr.node.clone(), Value::string(text))
        }));
    }
    changes.extend(
        replaced(expr)
            .into_iter()
            .map(|(reference, text)| Change::Replace(reference, Replacement::Text(text))),
    );
    expr.children().for_each(|child| collect_changes(program, child, new_texts, changes));
}
