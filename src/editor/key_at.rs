//! Finds the config key under the cursor: in a reference, a stack file or a declaration.

use crate::config::{File, KeyPath};
use crate::infer::{Analysis, UseSite};
use crate::text::Span;
use crate::yaml::Entry;
use std::path::Path;

/// The config key that the cursor is on.
pub(super) struct KeyAt<'s, 'a> {
    pub key_path: KeyPath,
    /// The use under the cursor, or else the key's first use, if it has any.
    pub site: Option<UseSite<'s, 'a>>,
    pub span: Span,
}

pub(super) fn key_at<'s, 'a>(
    analysis: &'s Analysis<'a>,
    path: &Path,
    offset: usize,
) -> Option<KeyAt<'s, 'a>> {
    let project = &analysis.program.project;
    if let Some(offset) = project.program.offset_of(path, offset) {
        for site in analysis.sites() {
            if let Some(span) = [site.reference().span, site.first.key_reference.span]
                .into_iter()
                .find(|span| span.touches(offset))
            {
                return Some(KeyAt {
                    key_path: site.first.key_path.clone(),
                    site: Some(site),
                    span: project.program.locate(span).span,
                });
            }
        }
    }
    let settings = project.stacks.iter().flat_map(|stack| &stack.entries);
    let settings =
        settings.map(|(key, setting)| (KeyPath::whole(key), setting.file, setting.entry));
    let declared = project.declarations.iter().filter_map(|declaration| {
        Some((project.key_path_of(declaration)?, declaration.file, declaration.entry))
    });
    let is_under_cursor = |(_, file, entry): &(KeyPath, &File, &Entry)| {
        file.offset_of(path, offset).is_some_and(|offset| {
            entry.key.span.touches(offset) || entry.value.span.touches(offset)
        })
    };
    let (key_path, file, entry) = settings.chain(declared).find(is_under_cursor)?;
    let site = analysis.sites().find(|site| site.first.key_path == key_path);
    Some(KeyAt { key_path, site, span: file.locate(entry.key.span).span })
}
