//! Config that a stack file sets in an inline ESC environment.
//!
//! ```yaml
//! environment:
//!   values:
//!     db: {port: 5432}
//!     pulumiConfig:
//!       port: ${db.port}  # resolved to 5432
//! ```
//!
//! ESC evaluates the block. For a key that is also under `config:`, the CLI prefers `config:`.

use super::{ResolvedScalar, Step, is_secret, parse_path, resolve_scalar};
use crate::yaml::{Entry, Node};

/// Limits a chain of references, which may be cyclic.
const MAX_HOPS: usize = 16;

/// Returns the unevaluated entries of `values.pulumiConfig` in an `environment:` block.
pub(crate) fn inline_config(environment: &Node) -> impl Iterator<Item = (&str, &Entry)> {
    environment
        .get("values")
        .and_then(|values| values.get("pulumiConfig"))
        .into_iter()
        .flat_map(Node::entries)
}

/// True if the block may set keys that `inline_config` does not list, for example by an import.
pub(super) fn may_set_other_keys(environment: &Node) -> bool {
    if environment.mapping().is_none() {
        return environment.scalar().map_or(!environment.items().is_empty(), |scalar| {
            resolve_scalar(scalar) != ResolvedScalar::Null
        });
    }
    let config = environment.get("values").and_then(|values| values.get("pulumiConfig"));
    let is_dynamic =
        |config: &Node| config.mapping().is_none() && !config.is_null() || is_call(config);
    let is_known_field = |name: &str, entry: &Entry| {
        name == "values" || name == "imports" && entry.value.children().next().is_none()
    };
    config.is_some_and(is_dynamic)
        || environment.entries().any(|(name, entry)| !is_known_field(name, entry))
}

/// Returns the entry that contains an inline key's literal value, following plain references such
/// as `${db.port}`. Returns `None` if ESC computes the value, or reads it differently from how the
/// CLI reads `config:`.
pub(super) fn literal_entry<'a>(environment: &'a Node, mut entry: &'a Entry) -> Option<&'a Entry> {
    for _ in 0..MAX_HOPS {
        match entry.value.text().and_then(|text| text.strip_prefix("${")) {
            Some(reference) => entry = resolve_reference(environment.get("values")?, reference)?,
            None => return (!entry.value.any_node(&is_computed)).then_some(entry),
        }
    }
    None
}

/// Returns the path of each `${...}` in a string of an ESC environment.
pub(crate) fn esc_references(text: &str) -> impl Iterator<Item = Vec<Step>> {
    text.split("${").skip(1).filter_map(|reference| Some(parse_path(reference)?.0.into_steps()))
}

/// Returns the entry under `values` that a reference names. `reference` is the text after `${`.
fn resolve_reference<'a>(values: &'a Node, reference: &str) -> Option<&'a Entry> {
    let (path, "}") = parse_path(reference)? else { return None };
    let steps = path.into_steps();
    let (Step::Field(name), outer) = steps.split_last()? else { return None };
    let map = outer
        .iter()
        .try_fold(values, |node, step| step.select_node(node).filter(|inner| !is_call(inner)))?;
    map.mapping()?.get(name)
}

fn is_call(node: &Node) -> bool {
    node.entries().any(|(name, _)| name.starts_with("fn::"))
}

/// True if ESC evaluates this node, or reads it differently from the same text under `config:`.
fn is_computed(node: &Node) -> bool {
    match node.scalar().map(|scalar| (resolve_scalar(scalar), scalar.text.as_str())) {
        Some((ResolvedScalar::Text, text)) => {
            text.contains("${") || text.contains("$$") || text.starts_with('\n')
        }
        Some((ResolvedScalar::Int(number), _)) => i64::try_from(number).is_err(),
        Some((ResolvedScalar::Float(number), _)) => !number.is_finite(),
        Some((ResolvedScalar::Bool(_), _)) => false,
        Some((
            ResolvedScalar::Null
            | ResolvedScalar::Timestamp(_)
            | ResolvedScalar::Binary(_)
            | ResolvedScalar::Invalid,
            _,
        )) => true,
        None => is_call(node) || is_secret(node),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::load;

    #[test]
    fn only_literals_and_plain_references_to_literals_are_known() {
        let block = "values: {db: {port: 5432}, pin: {fn::secret: x}, loop: '${loop}', pulumiConfig: \
            {a: 1.10, b: '${db.port}', c: 'port ${db.port}', d: '${pin}', e: '${loop}', f: '${imported}'}}";
        let environment = load(block, false).unwrap().root;
        let texts = inline_config(&environment)
            .map(|(_, entry)| literal_entry(&environment, entry)?.value.text());
        assert_eq!(Vec::from_iter(texts), [Some("1.10"), Some("5432"), None, None, None, None]);
    }

    #[test]
    fn only_imports_and_a_computed_block_can_set_other_keys() {
        for (block, may) in [
            ("[a/b]", true),
            ("[]", false),
            ("imports: [a]", true),
            ("values: {pulumiConfig: {a: b}}", false),
            ("values: {pulumiConfig: '${all}'}", true),
        ] {
            assert_eq!(may_set_other_keys(&load(block, false).unwrap().root), may, "{block}");
        }
    }
}
