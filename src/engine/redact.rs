//! The one place where secrets are taken out of what is shown. Every finding, stop, change and diff
//! passes through here on its way out of the engine. Values need not: a secret delivery never shows.

use crate::config::{Address, File, MASK, Project};
use crate::diagnostic::Finding;
use crate::infer::Wrapped;
use crate::lint::{self};
use crate::plan::Effect;
use crate::program::Program;
use crate::text::{Location, Source, Span};
use crate::yaml::Node;
use foldhash::HashMap;
use std::path::Path;
use std::sync::Arc;

/// A shorter text is too likely to be an ordinary word of a message as well.
const SHORTEST_SCRUBBED: usize = 6;
const WITHHELD_TEXT: &str = "it stands in a secret, so its text is not shown";

const WRAPPED_VALUE: &str = "this value is sent as a secret, so it is not shown";

struct Secrets {
    /// Sorted, and none inside another.
    spans: Vec<Span>,
    masked: Arc<Source>,
}

pub(super) struct Redactor<'a> {
    project: &'a Project<'a>,
    wrapped: Wrapped,
    files: HashMap<&'a Path, &'a File>,
    secrets: HashMap<&'a Path, Secrets>,
    /// The secret scalars of the program.
    texts: Vec<&'a str>,
}

impl<'a> Redactor<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let project = &program.project;
        // A compiler's output has the path of its source, and stands for it here.
        let files = project
            .files
            .iter()
            .chain([project.program])
            .map(|file| (file.source.path.as_path(), file))
            .collect();
        let mut texts = Vec::new();
        for node in project.secret_nodes(project.program) {
            collect_texts(node, &mut texts);
        }
        Self { project, wrapped: Wrapped::of(program), files, secrets: HashMap::default(), texts }
    }

    fn secrets(&mut self, path: &Path) -> Option<&Secrets> {
        let (path, file) = self.files.get_key_value(path)?;
        Some(self.secrets.entry(path).or_insert_with(|| {
            let spans = self.project.secret_spans(file, self.wrapped.spans_in(self.project, file));
            let masked = if spans.is_empty() {
                file.source.clone()
            } else {
                Arc::new(file.source.masked(&spans))
            };
            Secrets { spans, masked }
        }))
    }

    /// A copy with the same offsets in which the secrets are blotted out. `None` if there are none.
    pub fn source(&mut self, path: &Path) -> Option<Arc<Source>> {
        self.secrets(path)
            .filter(|secrets| !secrets.spans.is_empty())
            .map(|secrets| secrets.masked.clone())
    }

    fn is_secret(&mut self, place: &Location) -> bool {
        let Some(Secrets { spans, .. }) = self.secrets(&place.source.path) else { return false };
        let before = spans.partition_point(|secret| secret.start <= place.span.start);
        before
            .checked_sub(1)
            .and_then(|index| spans.get(index))
            .is_some_and(|span| place.span.start < span.end)
    }

    fn scrub(&self, message: &mut String) {
        for text in &self.texts {
            if message.contains(text) {
                *message = message.replace(text, MASK);
            }
        }
    }

    /// Inside a secret, what looks like a reference to no key of the project is more of the secret.
    pub fn is_secret_text(&mut self, place: &Location, key: Option<&str>) -> bool {
        let address = key.and_then(|key| self.project.address(key));
        self.is_secret(place)
            && !address.is_some_and(|address| self.project.keys.contains(&address.key))
    }

    /// Whether the program reads this value only inside `fn::secret`.
    pub fn is_wrapped(&self, address: &Address) -> bool {
        self.wrapped.covers(address)
    }

    fn is_about_wrapped_value(&self, finding: &Finding) -> bool {
        let address = finding.key.as_deref().and_then(|key| self.project.address(key));
        address.is_some_and(|address| self.is_wrapped(&address))
    }

    pub fn finding(&mut self, finding: &mut Finding) {
        if self.is_secret_text(&finding.place, finding.key.as_deref()) {
            finding.key = None;
            lint::leave_values_out(finding, WITHHELD_TEXT);
        } else if self.is_about_wrapped_value(finding) && !finding.is_value_free {
            lint::leave_values_out(finding, WRAPPED_VALUE);
        }
        let Finding { message, label, withheld, place, related, .. } = finding;
        [message, label].into_iter().chain(withheld).for_each(|text| self.scrub(text));
        for place in related.iter_mut().map(|(place, _)| place).chain([place]) {
            if let Some(masked) = self.source(&place.source.path) {
                place.source = masked;
            }
        }
    }

    /// A fix that was applied.
    pub fn change(&mut self, finding: &mut Finding, effects: &mut [Effect]) {
        let hides_values = self.is_about_wrapped_value(finding) && !finding.is_value_free;
        if hides_values || self.is_secret_text(&finding.place, finding.key.as_deref()) {
            effects.iter_mut().for_each(|effect| {
                (effect.before, effect.after) = (MASK.to_owned(), MASK.to_owned())
            });
        }
        self.finding(finding);
    }

    pub fn stop(&mut self, place: &Location, reason: &mut String) {
        if self.is_secret(place) {
            *reason = format!("Pulumi stops here; {WITHHELD_TEXT}");
        }
        self.scrub(reason);
    }
}

fn collect_texts<'a>(node: &'a Node, texts: &mut Vec<&'a str>) {
    texts.extend(
        node.text().filter(|text| text.len() >= SHORTEST_SCRUBBED && !text.starts_with('$')),
    );
    node.children().for_each(|child| collect_texts(child, texts));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_shows_neither_at_its_place_nor_in_another_message() {
        let program = Program::sample("variables: {v: {fn::secret: hunter2}}", "");
        let file = program.project.program;
        let at = |word| file.at(Span::at(file.source.text.find(word).unwrap()));
        let mut redactor = Redactor::new(program);
        let [mut inside, mut outside] = ["`hunt` is short", "`hunter2` is short"].map(String::from);
        redactor.stop(&at("hunter2"), &mut inside);
        redactor.stop(&at("variables"), &mut outside);
        assert_eq!(inside, format!("Pulumi stops here; {WITHHELD_TEXT}"));
        assert_eq!(outside, "`[secret]` is short");
        assert!(redactor.source(&file.source.path).unwrap().text.contains("{fn::secret: *******}"));
    }
}
