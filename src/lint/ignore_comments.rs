//! Reads `# pyamlfix: ignore[rule]` comments, and matches them with lints.

use super::Lint;
use crate::config::{File, Project, Shape};
use crate::text::{OrderedMap, Span};
use std::path::Path;

/// One rule that an ignore comment names.
pub(crate) struct Ignore<'a> {
    pub file: &'a File,
    pub comment: Span,
    pub is_used: bool,
}

/// Returns the rule names in an ignore comment, or `None` for any other comment. An ignore comment
/// without a list yields one empty name.
fn rules_named_in(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let rest = comment.split_once("pyamlfix:")?.1.trim_start().strip_prefix("ignore")?;
    let list = rest
        .trim_start()
        .strip_prefix('[')
        .and_then(|text| text.split_once(']'))
        .unwrap_or_default()
        .0;
    Some(list.split(',').map(str::trim))
}

/// Returns the line that an ignore comment applies to: its own line, or the next line that is not a
/// comment if it has a line to itself.
fn covered_line(file: &File, comment: Span) -> usize {
    let source = &file.source;
    let line = source.line_of(comment.start);
    let is_comment =
        |line: &usize| source.line_span(*line).slice(&source.text).trim_start().starts_with('#');
    (line..line + 100).find(|line| !is_comment(line)).unwrap_or(line)
}

/// A project's ignore comments, by file, covered line and rule name.
pub(crate) type Ignores<'a> = OrderedMap<(&'a Path, usize, &'a str), Ignore<'a>>;

pub(super) fn read_ignores<'a>(project: &Project<'a>) -> Ignores<'a> {
    let mut ignores = Ignores::default();
    for file in project.files.iter() {
        for &comment in file.document.comments.iter() {
            for rule in rules_named_in(comment.slice(&file.source.text)).into_iter().flatten() {
                let line = covered_line(file, comment);
                let is_used = may_serve_another_part(project, file, comment, line);
                let slot = (file.source.path.as_path(), line, rule);
                ignores.insert(slot, Ignore { file, comment, is_used });
            }
        }
    }
    ignores
}

/// True if the comment, which covers `line`, may be for a part of a plugin that is checked apart
/// from this one. Each component is one part, and the text around the components is another.
fn may_serve_another_part(project: &Project<'_>, file: &File, comment: Span, line: usize) -> bool {
    let contains = |span: Span| (span.start..span.end).contains(&comment.start);
    if project.shape == Shape::Component {
        return !contains(file.role_span());
    } else if !project.files.is_plugin() {
        return false;
    }
    let (components, covered) = (file.components_span(), file.source.line_span(line));
    contains(components) || covered.start < components.end && components.start < covered.end
}

/// Drops the lints that a comment ignores, and marks those comments as used.
pub(super) fn drop_ignored(ignores: &mut Ignores<'_>, lints: &mut Vec<Lint<'_>>) {
    if ignores.is_empty() {
        return;
    }
    lints.retain(|lint| {
        let source = &lint.finding.place.source;
        let index =
            [lint.finding.place.span.start, lint.scalar_start].into_iter().find_map(|offset| {
                ignores.get_index_of(&(
                    source.path.as_path(),
                    source.line_of(offset),
                    lint.finding.rule,
                ))
            });
        let ignore = index.and_then(|index| ignores.get_index_mut(index));
        ignore.map(|(_, ignore)| ignore.is_used = true).is_none()
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Files;

    #[test]
    fn a_comment_names_its_rules_in_brackets() {
        let rules = |comment| rules_named_in(comment).map(Iterator::collect::<Vec<_>>);
        assert_eq!(rules("# why; pyamlfix: ignore[a, b] since"), Some(vec!["a", "b"]));
        assert_eq!(rules("# pyamlfix: ignore"), Some(vec![""]));
        assert_eq!(rules("# pyamlfix keeps these"), None);
    }

    #[test]
    fn a_comment_covers_its_own_line_or_the_next_with_a_value() {
        let files = Files::sample("a: 1 # here\n# below\n# more\nb: 2", "");
        let file = &files.project;
        let covered = file.document.comments.iter().map(|span| covered_line(file, *span));
        assert_eq!(covered.collect::<Vec<_>>(), [2, 5, 5]);
    }
}
