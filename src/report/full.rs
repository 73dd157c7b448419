//! The `full` output format: findings with source snippets, in the style of rustc.

use super::Paths;
use crate::diagnostic::{Excerpt, Finding, Safety};
use crate::parallel;
use crate::secrecy::mask_values;
use crate::text::{Command, Location, Span, help};
use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use std::borrow::Cow;

/// How many bytes of a long line are shown on each side of the underlined span.
const MARGIN: usize = 100;

/// Formats each finding with its source lines, notes and help. The later lines of a help, such as
/// YAML to paste, are aligned under its first line and keep their indentation.
pub(crate) fn full(findings: &[Finding], paths: &Paths, styled: bool) -> String {
    let renderer = if styled { Renderer::styled() } else { Renderer::plain() }.term_width(120);
    let rendered = parallel::map(findings, 4, |finding| {
        let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
        let primary = (&finding.place, finding.label.as_str(), AnnotationKind::Primary);
        let related = finding
            .related
            .iter()
            .map(|(place, label)| (place, label.as_str(), AnnotationKind::Context));
        let places = std::iter::once(primary)
            .chain(related)
            .flat_map(|annotation| snippet(annotation, paths, finding.excerpt));
        let unsafe_fix_note = (finding.fix == Some(Safety::Unsafe)).then(|| {
            let note =
                help![Command::pyamlfix("fix --unsafe-fixes"), " ", finding.assumption.describe()];
            Level::NOTE.message(
                paths
                    .adjust_commands(note, finding.folder.as_deref().unwrap_or(&paths.0))
                    .to_string(),
            )
        });
        let group = (level.primary_title(&finding.message).id(finding.rule).elements(places))
            .elements(finding.duplicates_note().map(|lines| Level::NOTE.message(lines)))
            .elements(finding.withheld.iter().map(|why| Level::NOTE.message(why)))
            .elements(finding.help.iter().map(|help| Level::HELP.message(help.to_string())))
            .elements(unsafe_fix_note);
        renderer.render(&[group]) + "\n\n"
    });
    rendered.concat()
}

/// Builds the snippet for a location: its first line, cut to a window around the span. `excerpt`
/// says how much of the line is safe to show.
fn snippet<'a>(
    (place, label, kind): (&'a Location, &'a str, AnnotationKind),
    paths: &Paths,
    excerpt: Excerpt,
) -> Vec<Element<'a>> {
    let (source, (number, column)) = (&place.source, place.position());
    let path = paths.display(&source.path);
    let origin = Origin::path(path.clone()).line(number).char_column(column);
    if excerpt == Excerpt::None {
        return vec![origin.into()];
    }
    let line = source.line_span(number - 1);
    let boundary =
        |at: usize| (0..=at).rev().find(|&at| source.text.is_char_boundary(at)).unwrap_or_default();
    let start = boundary(place.span.start.clamp(line.start, line.end));
    let end = boundary(place.span.end.min(line.end).min(start + MARGIN).max(start));
    let window = Span::new(
        boundary(start.saturating_sub(MARGIN).max(line.start)),
        boundary((end + MARGIN).min(line.end)),
    );
    let mark = kind
        .span(start - window.start..end - window.start)
        .label(Some(label).filter(|text| !text.is_empty()));
    let text: Cow<'_, str> = match excerpt {
        Excerpt::Whole => window.slice(&source.text).into(),
        _ => Span::new(window.start - line.start, window.end - line.start)
            .slice(&mask_values(line.slice(&source.text)))
            .to_owned()
            .into(),
    };
    let snippet = Snippet::source(text).line_start(number).annotation(mark);
    if window.start == line.start {
        vec![snippet.path(path).into()]
    } else {
        vec![origin.into(), snippet.into()]
    }
}
