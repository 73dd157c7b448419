//! `# pyamlfix: ignore[rule]`: silences findings, and is reported when it silences none.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;
use crate::pulumi::File;
use crate::text::{OrderedMap, Span, shorten};
use std::path::Path;

/// It needs the findings of every other rule, so `silence` does its work.
pub(super) const RULE: Rule = Rule {
    name: "unused-ignore",
    summary: "An ignore comment silences nothing.",
    check: |_, _| {},
};

struct Ignore<'a> {
    file: &'a File,
    comment: Span,
}

/// The rules that a comment names. A comment with no list names the empty rule.
fn named(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let rest = comment.split_once("pyamlfix:")?.1.trim_start().strip_prefix("ignore")?;
    let list =
        rest.trim_start().strip_prefix('[').and_then(|it| it.split_once(']')).unwrap_or_default().0;
    Some(list.split(',').map(str::trim))
}

/// A comment covers its own line or, when it stands alone, the next line that is no comment.
fn covered_line(file: &File, comment: Span) -> usize {
    let source = &file.source;
    let line = source.line_of(comment.start);
    let is_comment =
        |line: &usize| source.line(*line).of(&source.text).trim_start().starts_with('#');
    (line..line + 100).find(|line| !is_comment(line)).unwrap_or(line)
}

/// Drops the flags that comments silence. With `report`, adds one for each idle comment.
pub(crate) fn silence<'a>(
    context: &Context<'a>,
    mut flags: Vec<Flag<'a>>,
    report: bool,
) -> Vec<Flag<'a>> {
    if flags.is_empty() && !report {
        return flags;
    }
    let mut ignores: OrderedMap<(&Path, usize, &str), Ignore> = OrderedMap::default();
    for file in context.project.files.iter() {
        for &comment in &file.document.comments {
            for rule in named(comment.of(&file.source.text)).into_iter().flatten() {
                let slot = (file.source.path.as_path(), covered_line(file, comment), rule);
                ignores.insert(slot, Ignore { file, comment });
            }
        }
    }
    if ignores.is_empty() {
        return flags;
    }
    let mut used = foldhash::HashSet::default();
    flags.retain(|flag| {
        let source = &flag.finding.place.source;
        [flag.finding.place.span.start, flag.scalar].into_iter().all(|offset| {
            let slot = (source.path.as_path(), source.line_of(offset), flag.finding.rule);
            ignores.get_index_of(&slot).map(|index| used.insert(index)).is_none()
        })
    });
    let idle = ignores.iter().enumerate().filter(|(index, _)| report && !used.contains(index));
    for (_, ((.., rule), ignore)) in idle {
        let (message, mend) = match super::all().any(|known| known.name == *rule) {
            true => (format!("no `{rule}` finding is here to ignore"), "delete the comment"),
            false if rule.is_empty() => {
                ("this comment names no rule".to_owned(), "write `# pyamlfix: ignore[rule]`")
            }
            false => (
                format!("there is no rule `{}`", shorten(rule)),
                "use the name in the finding's brackets",
            ),
        };
        flags.push(
            Finding::warning(RULE.name, ignore.file.at(ignore.comment), message).help(mend).into(),
        );
    }
    flags
}
