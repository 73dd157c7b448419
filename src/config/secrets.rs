//! The parts of a project's files that no output may show.

use super::plugin::components;
use super::{File, Project, Reading, Step, literal, read};
use crate::text::Span;
use crate::yaml::{Node, Tag, Value};

/// Stands for a secret wherever a value is shown, as it does in Pulumi's own output.
pub(crate) const MASK: &str = "[secret]";

/// `{secure: CIPHERTEXT}`, at any depth. With anything but a string, and inside JSON text, it is
/// ordinary data.
pub(crate) fn is_secret(node: &Node) -> bool {
    node.only_entry().is_some_and(|(key, entry)| {
        key == "secure"
            && entry.value.scalar().map(read) == Some(Reading::Text)
            && entry.key.scalar().is_some_and(|scalar| scalar.tag != Tag::Json)
    })
}

/// The part of a value at a path, or else the secret on the way, whose text may hold the rest.
pub(crate) fn part_or_secret<'n>(value: &'n Node, path: &[Step]) -> Option<&'n Node> {
    path.iter()
        .try_fold(value, |node, step| if is_secret(node) { Some(node) } else { step.child(node) })
}

pub(crate) fn has_secret_inside(node: &Node) -> bool {
    !is_secret(node) && node.holds(&is_secret)
}

impl Project<'_> {
    /// Ciphertexts, all that stands under `fn::secret`, and the values of keys declared secret.
    pub fn secret_nodes<'f>(&'f self, file: &'f File) -> Vec<&'f Node> {
        let mut nodes = Vec::new();
        collect_marked(&file.document.root, &mut nodes);
        nodes.extend(secret_input_defaults(file));
        let of_stack = self
            .stacks
            .iter()
            .filter(|stack| stack.file.is_some_and(|own| own.source.path == file.source.path));
        let declared_secret = of_stack
            .flat_map(|stack| &stack.settings)
            .filter(|(key, _)| self.is_declared_secret(key));
        nodes.extend(
            declared_secret
                .map(|(_, setting)| &setting.entry.value)
                .filter(|value| !is_secret(value)),
        );
        let blocks =
            ["config", "configuration"].into_iter().filter_map(|name| file.root().field(name));
        for (spelling, entry) in blocks.flat_map(Node::entries) {
            let value = &entry.value;
            let key = entry
                .value
                .field("name")
                .and_then(Node::text)
                .filter(|_| file.stack_name().is_none())
                .unwrap_or(spelling);
            if !self.address(key).is_some_and(|address| self.is_declared_secret(&address.key))
                || is_secret(value)
            {
                continue;
            }
            if file.stack_name().is_some() || value.mapping().is_none() {
                nodes.push(value)
            } else {
                nodes.extend(["default", "value"].into_iter().filter_map(|name| value.field(name)))
            }
        }
        nodes
    }

    /// Their places, added to those that are given. They are sorted, with none inside another.
    pub fn secret_spans(&self, file: &File, mut spans: Vec<Span>) -> Vec<Span> {
        spans.extend(self.secret_nodes(file).iter().map(|node| node.span));
        spans.sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        spans.dedup_by(|inner, outer| inner.end <= outer.end);
        spans
    }
}

/// For all the components of a plugin, since the lines of one may be shown beside another's.
fn secret_input_defaults(file: &File) -> impl Iterator<Item = &Node> {
    let inputs = components(&file.document.root).filter_map(|entry| entry.value.field("inputs"));
    let is_secret = |input: &&Node| input.field("secret").map(literal) == Some(Value::Bool(true));
    inputs.flat_map(Node::children).filter(is_secret).filter_map(|input| input.field("default"))
}

/// A `fn::secret` beside other keys is no call to Pulumi, but its author meant one.
fn collect_marked<'f>(node: &'f Node, nodes: &mut Vec<&'f Node>) {
    for (key, entry) in node.entries() {
        if is_secret(node) || key.eq_ignore_ascii_case("fn::secret") {
            nodes.push(&entry.value)
        } else {
            collect_marked(&entry.value, nodes)
        }
    }
    node.items().iter().for_each(|item| collect_marked(item, nodes));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Files;

    #[test]
    fn a_secret_is_one_entry_named_secure_that_holds_text() {
        for (yaml, expected) in [
            ("secure: v1:abc", true),
            ("secure: true", false),
            ("{secure: a, other: b}", false),
            ("inner: {secure: a}", false),
        ] {
            assert_eq!(
                is_secret(&crate::yaml::load(yaml, false).unwrap().root),
                expected,
                "{yaml}"
            );
        }
    }

    #[test]
    fn ciphertexts_declared_secrets_and_marked_values_are_found() {
        let body = "config: {pin: {secret: true, default: one}}\nvariables: {v: {fn::secret: two}}";
        let files = Files::sample(body, "pin: three, db: {password: {secure: four}}, open: five");
        let project = Project::read(&files, None);
        let secrets = files.iter().flat_map(|file| {
            project
                .secret_spans(file, Vec::new())
                .into_iter()
                .map(|span| span.of(&file.source.text))
        });
        assert_eq!(secrets.collect::<Vec<_>>(), ["one", "two", "three", "four"]);
    }
}
