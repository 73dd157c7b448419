//! Finds indentation mistakes that leave the YAML valid but change its meaning, in any kind of
//! file.

use super::{StructureError, StructureErrorKind};
use crate::config::File;
use crate::grammar::{PulumiReaction, Record};
use crate::text::Span;
use crate::yaml::{Node, Style};

/// Reports unread sections and joined list items. `record` is the grammar of the file's top level.
pub(super) fn check_indentation<'a>(
    file: &'a File,
    record: &Record,
    errors: &mut Vec<StructureError<'a>>,
) {
    errors.extend(check_later_documents(file, record));
    check_joined_items(file, file.root(), errors);
}

/// Reports a section after the end of the first YAML document, where Pulumi stops reading. The
/// document ends at a marker such as `---`, or at a line with less indent than the first line.
fn check_later_documents<'a>(file: &'a File, record: &Record) -> Option<StructureError<'a>> {
    let source = &file.source;
    let (mut start, rest) = (file.document.end, source.text.get(file.document.end..)?);
    let mut sections = Vec::new();
    for line in rest.split_inclusive('\n') {
        if let Some((name, _)) = line.split_once(':')
            && record.field(name).is_some()
            && file.root().field(name).is_none()
        {
            sections.push((name, Span::new(start, start + name.len())));
        }
        start += line.len();
    }
    let &(name, span) = sections.first()?;
    let has_resources = sections.iter().any(|(name, _)| *name == "resources");
    let message =
        format!("Pulumi reads no further than the first YAML document, which ends before `{name}`");
    let help = "remove the `---` or `...` above it, or unindent the file's first line";
    let error = StructureError::new(StructureErrorKind::MisplacedField, file, span, message, help);
    Some(error.with_reaction(if has_resources {
        PulumiReaction::Deletes
    } else {
        PulumiReaction::Ignores
    }))
}

/// Reports a list item that has absorbed the next one. If `- b` is indented further than the `- a`
/// above it, YAML reads the single string `a - b`.
fn check_joined_items<'a>(file: &'a File, node: &'a Node, errors: &mut Vec<StructureError<'a>>) {
    for item in node.items() {
        let is_plain = item.scalar().is_some_and(|scalar| scalar.style == Style::Plain);
        if is_plain && continues_with_dash(item.span.slice(&file.source.text)) {
            let message = "the next item is indented under this one, so the two are one text";
            let help = "give both dashes the same indent, or put the text in quotes";
            errors.push(
                StructureError::new(
                    StructureErrorKind::MisplacedField,
                    file,
                    item.span,
                    message,
                    help,
                )
                .with_reaction(PulumiReaction::Ignores),
            );
        }
    }
    node.children().for_each(|child| check_joined_items(file, child, errors));
}

fn continues_with_dash(spelling: &str) -> bool {
    spelling.lines().skip(1).any(|line| line.trim_start().starts_with("- "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dash_that_starts_a_later_line_is_an_item() {
        for (spelling, is_joined) in
            [("a\n  - b", true), ("a - b", false), ("run\n  --force", false)]
        {
            assert_eq!(continues_with_dash(spelling), is_joined, "{spelling}");
        }
    }
}
