//! Distinguishes bindings that any version of pyamlfix generated from those that people wrote or
//! edited.

use super::AliasForm;
use super::binder::EMPTY_TEXT_VARIABLE;
use super::expression::{BRACKETED_PREFIX, text_secrecy_reference};
use crate::config::{Declaration, File, has_generated_style};
use crate::ids::IdRange;
use crate::program::{Alias, Binding, Program, Reference, References, is_guessed_value_reference};
use crate::yaml::{Entry, Node, Value};
use foldhash::HashMap;

/// An alias or variable of a binding that is still exactly as pyamlfix writes it.
pub(crate) struct GeneratedEntry<'a> {
    pub name: &'a str,
    pub entry: &'a Entry,
    /// `None` for the `emptyText` variable.
    pub alias: Option<Alias<'a>>,
    /// The references in the entry itself.
    pub references: IdRange<References>,
}

/// Returns the program's generated binding entries. Variables come first, since they read aliases.
pub(crate) fn generated_entries<'a>(program: &'a Program<'a>) -> Vec<GeneratedEntry<'a>> {
    let entries = program.project.section("variables").into_iter().flat_map(Node::entries);
    let variables =
        entries.zip(program.variables.with_ids()).filter_map(|((name, entry), (id, variable))| {
            let alias = program.variable_alias(id);
            let is_ours = match &alias {
                Some(alias) if alias.is_checked => {
                    let key = alias.key.short_name(program.project.name);
                    name.trim_end_matches(|ch: char| ch.is_ascii_digit())
                        == Binding::checked_name(key)
                }
                Some(alias) => {
                    is_our_name(name, alias)
                        && (alias.preserves_text || has_our_secrecy_reference(&entry.value))
                }
                None => {
                    name.trim_end_matches(|ch: char| ch.is_ascii_digit()) == EMPTY_TEXT_VARIABLE
                        && entry.value.text() == Some("")
                }
            };
            is_ours.then_some(GeneratedEntry {
                name,
                entry,
                alias,
                references: variable.references,
            })
        });
    let aliases = program.aliases().filter(|alias| is_our_alias(program, alias)).map(|alias| {
        let Declaration { spelling, entry, .. } = alias.declaration;
        GeneratedEntry { name: spelling, entry, alias: Some(alias), references: IdRange::NONE }
    });
    let file = program.project.program;
    variables
        .chain(aliases)
        .filter(|generated| {
            has_generated_style(&generated.entry.value) && !has_comment(file, generated.entry)
        })
        .collect()
}

fn is_our_name(name: &str, alias: &Alias<'_>) -> bool {
    Binding::from_generated_name(name, alias).is_some()
}

/// True if the alias has only the name and fields that pyamlfix would give it.
fn is_our_alias(program: &Program<'_>, alias: &Alias<'_>) -> bool {
    let declaration = &alias.declaration;
    let mut attributes = declaration.entry.value.entries().map(|(name, _)| name);
    match AliasForm::of_alias(alias) {
        AliasForm::Prefixed => declaration.is_generated && attributes.eq(["type"]),
        AliasForm::Deprecated | AliasForm::Named => {
            // Accept a copied `default` even if the key's own declaration no longer has one.
            let has_host_declaration = program
                .project
                .declarations_of(&alias.key)
                .any(|declaration| !declaration.is_read_by_cli());
            is_our_name(declaration.spelling, alias)
                && attributes.all(|name| {
                    matches!(name, "name" | "type" | "secret")
                        || name == "default" && has_host_declaration
                })
        }
    }
}

/// True if `reference` is a binding's own read of its key: the `${k}` in `secret if ${k} is`, or
/// its counterpart in a text-preserving binding.
pub(crate) fn is_secrecy_reference(reference: &Reference<'_>) -> bool {
    reference.node.text().map(Value::string) == Some(text_secrecy_reference(reference.text()))
        || is_guessed_value_reference(reference)
}

/// True if a `fn::select` node contains a secrecy reference in the form that pyamlfix writes.
pub(super) fn has_our_secrecy_reference(select: &Node) -> bool {
    let is_our_text = |text: &str| {
        text.starts_with("secret if ${") && text.ends_with("} is")
            || text.starts_with(BRACKETED_PREFIX)
    };
    select.any_node(&|node| node.text().is_some_and(is_our_text))
}

/// Given the `${emptyText}` in `${emptyText}${db.port}`, returns the other reference. Returns
/// `None` if the scalar contains anything more. Older versions of pyamlfix wrote the reverse order.
pub(crate) fn reference_beside_empty_text<'a>(
    program: &'a Program<'a>,
    empty: &Reference<'_>,
) -> Option<&'a Reference<'a>> {
    let length = empty.node.text()?.len();
    let mut neighbours = program.references.neighbours(empty.id).into_iter().flatten();
    neighbours.find(|other| {
        other.node.span == empty.node.span && other.text().len() + empty.text().len() == length
    })
}

/// True if there is a comment on the entry's own lines, which means that a person has annotated it.
fn has_comment(file: &File, entry: &Entry) -> bool {
    let (comments, source) = (&file.document.comments, &file.source);
    let next = comments.get(comments.partition_point(|span| span.start < entry.key.span.start));
    next.is_some_and(|span| source.line_of(span.start) <= source.line_of(entry.value.span.end))
}

/// Groups the program's references by the name that they read. Placeholders are left out.
pub(crate) fn references_by_name<'a>(
    program: &'a Program<'a>,
) -> HashMap<&'a str, Vec<&'a Reference<'a>>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for reference in program.references.iter().filter(|reference| !reference.is_placeholder()) {
        by_name.entry(reference.name.as_str()).or_default().push(reference);
    }
    by_name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binding_that_someone_has_touched_is_no_longer_ours() {
        for (entry, is_ours) in [
            (r#"kText: {name: "k", type: "String"}"#, true),
            (r#"kText: {name: "k", type: "String"} # mine"#, false),
            (r#"kText: {name: k, type: String}"#, false),
            (r#"kText: {name: "k", type: "String", default: "1"}"#, false),
            (r#"version: {name: "k", type: "String"}"#, false),
        ] {
            let program = Program::sample(&format!("configuration:\n  {entry}"), "k: '1'");
            assert_eq!(generated_entries(program).len(), usize::from(is_ours), "{entry}");
        }
    }

    #[test]
    fn finds_the_only_reference_beside_the_empty_text() {
        for (text, made_text) in [
            ("${emptyText}${k.a}", Some("${k.a}")),
            ("${k.a}${emptyText}", Some("${k.a}")),
            ("${emptyText}:${k.a}", None),
            ("${k.a}${emptyText}${k.a}", None),
            ("${emptyText}", None),
        ] {
            let body =
                format!("variables: {{emptyText: ''}}\noutputs: {{a: '{text}', b: '${{k}}'}}");
            let program = Program::sample(&body, "k: {a: 1}");
            let empty = references_by_name(program)["emptyText"][0];
            assert_eq!(
                reference_beside_empty_text(program, empty).map(Reference::text),
                made_text,
                "{text}"
            );
        }
    }
}
