//! The parts of a project's files that no output may show.

use super::{File, Key, Project, Reading, read};
use crate::text::Span;
use crate::yaml::{Node, Tag};

/// Stands for a secret wherever a value is shown, as it does in Pulumi's own output.
pub(crate) const MASK: &str = "[secret]";

/// `{secure: CIPHERTEXT}`, at any depth. With anything but a string, and inside JSON text, it is
/// ordinary data.
pub(crate) fn is_secret(node: &Node) -> bool {
    node.only_entry().is_some_and(|(key, entry)| {
        key == "secure"
            && entry.value.scalar().map(read) == Some(Reading::Text)
            && entry.key.scalar().is_some_and(|it| it.tag != Tag::Json)
    })
}

impl Project<'_> {
    /// Ciphertexts, all that stands under `fn::secret`, and the values of keys declared secret.
    pub fn secret_spans(&self, file: &File) -> Vec<Span> {
        let mut spans = Vec::new();
        collect_marked(file.root(), &mut spans);
        if file.stack_name().is_some() {
            for (spelling, entry) in file.root().get("config").into_iter().flat_map(Node::entries) {
                let key = Key::parse(spelling, self.name);
                if key.is_some_and(|key| self.is_declared_secret(&key)) && !is_secret(&entry.value)
                {
                    spans.push(entry.value.span);
                }
            }
        } else {
            for declaration in self.declarations.iter().filter(|it| it.file.is(file)) {
                if self.address_of(declaration).is_some_and(|it| self.is_declared_secret(&it.key)) {
                    spans.extend(declaration.default().map(|it| it.span));
                }
            }
        }
        spans.sort_unstable();
        spans
    }
}

fn collect_marked(node: &Node, spans: &mut Vec<Span>) {
    match node.only_entry() {
        Some((key, entry)) if is_secret(node) || key.eq_ignore_ascii_case("fn::secret") => {
            spans.push(entry.value.span);
        }
        _ => node.children().for_each(|child| collect_marked(child, spans)),
    }
}
