//! The key under a cursor: at a site in the program, or as an entry of a stack file.

use crate::config::{Address, File};
use crate::infer::{Site, Survey};
use crate::text::Span;
use crate::yaml::Entry;
use std::path::Path;

pub(super) struct KeyAt<'s, 'a> {
    pub address: Address,
    pub site: Option<Site<'s, 'a>>,
    pub span: Span,
}

pub(super) fn key_at<'s, 'a>(
    survey: &'s Survey<'a>,
    path: &Path,
    offset: usize,
) -> Option<KeyAt<'s, 'a>> {
    let project = &survey.program.project;
    if let Some(offset) = project.program.offset_of(path, offset) {
        for site in survey.sites() {
            if let Some(span) = [site.reference().span, site.first.origin.span]
                .into_iter()
                .find(|span| span.touches(offset))
            {
                return Some(KeyAt {
                    address: site.first.address.clone(),
                    site: Some(site),
                    span: project.program.at(span).span,
                });
            }
        }
    }
    let settings = project.stacks.iter().flat_map(|stack| &stack.settings);
    let settings =
        settings.map(|(key, setting)| (Address::whole(key), setting.file, setting.entry));
    let declared = project.declarations.iter().filter_map(|declaration| {
        Some((project.address_of(declaration)?, declaration.file, declaration.entry))
    });
    let is_under_cursor = |(_, file, entry): &(Address, &File, &Entry)| {
        file.offset_of(path, offset).is_some_and(|offset| {
            entry.key.span.touches(offset) || entry.value.span.touches(offset)
        })
    };
    let (address, file, entry) = settings.chain(declared).find(is_under_cursor)?;
    let site = survey.sites().find(|site| site.first.address == address);
    Some(KeyAt { address, site, span: file.at(entry.key.span).span })
}
