//! Finds secrets that Pulumi would lose, or would store unencrypted in its state.

use super::{Analysis, StackUse};
use crate::config::{Key, Lookup, Stack, Step, has_secret_inside, is_secret};
use crate::eval::{Marks, evaluate};
use crate::program::{DataFlow, Function, KeyFlow, Program, Protection, Reference, ReferenceId};
use crate::text::{OrderedMap, Span};
use foldhash::{HashMap, HashSet};

/// Why a secret ends up unencrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    /// The key is declared secret but set in plain text. A declaration does not encrypt a value.
    NotEncrypted,
    /// `fn::toJSON` reads a structure with a nested secret, which an older host writes out.
    ThroughJson,
}

/// A reference that puts a secret in the state unencrypted.
pub(crate) struct ExposedSecret<'a> {
    pub reference: &'a Reference<'a>,
    pub key: Key,
    pub exposure: Exposure,
    pub stacks: Vec<&'a Stack<'a>>,
}

/// Returns the references that expose a secret, in source order.
pub(crate) fn find_exposed_secrets<'a>(analysis: &Analysis<'a>) -> Vec<ExposedSecret<'a>> {
    let program = analysis.program;
    let mut not_encrypted: HashMap<ReferenceId, Vec<&Stack>> = HashMap::default();
    for used in &analysis.uses {
        for stack_use in used.stack_uses.iter().filter(|stack_use| is_not_encrypted(stack_use)) {
            not_encrypted.entry(used.key_reference.id).or_default().push(stack_use.stack);
        }
    }
    let may_use_json =
        program.functions.contains(&Function::ToJson) && runs_on_an_older_host(program);
    if not_encrypted.is_empty() && !may_use_json {
        return Vec::new();
    }
    let mut found: OrderedMap<Span, ExposedSecret> = OrderedMap::default();
    for reached in DataFlow::trace_program(program).keys {
        let (exposure, mut stacks) =
            match (reached.protection, not_encrypted.get(&reached.reference.id)) {
                (Protection::Clear | Protection::Json, Some(stacks)) => {
                    (Exposure::NotEncrypted, stacks.clone())
                }
                (Protection::Json, None) if may_use_json => {
                    (Exposure::ThroughJson, stacks_with_nested_secret(analysis, &reached))
                }
                _ => continue,
            };
        stacks.sort_by_key(|stack| stack.name);
        stacks.dedup_by_key(|stack| stack.name);
        if !stacks.is_empty() {
            let KeyFlow { reference, key_path, .. } = reached;
            found.insert(
                reference.span,
                ExposedSecret { reference, key: key_path.key, exposure, stacks },
            );
        }
    }
    found.sort_unstable_keys();
    found.into_values().collect()
}

/// A reference to a structure whose nested secret is lost on the project's oldest release.
pub(crate) struct LostSecret<'a> {
    pub reference: &'a Reference<'a>,
    pub key: Key,
    pub stacks: Vec<&'a Stack<'a>>,
}

/// Returns the references that lose a nested secret, in source order. Only projects that set an
/// oldest Pulumi version are checked.
pub(crate) fn find_lost_secrets<'a>(analysis: &Analysis<'a>) -> Vec<LostSecret<'a>> {
    let program = analysis.program;
    if program.project.releases.configured.is_none() || !runs_on_an_older_host(program) {
        return Vec::new();
    }
    let loses_a_secret = |stack: &&&Stack<'a>| {
        let evaluation = evaluate(program, stack, program.project.releases.oldest);
        evaluation.delivered.iter().flatten().any(|value| value.contains_mark(Marks::LOST_SECRET))
    };
    let affected: HashSet<Option<&str>> =
        analysis.stacks.iter().filter(loses_a_secret).map(|stack| stack.name).collect();
    let mut found: OrderedMap<Span, LostSecret> = OrderedMap::default();
    for reached in DataFlow::trace_program(program)
        .keys
        .into_iter()
        .filter(|reached| reached.protection != Protection::Irrelevant)
    {
        let mut stacks = stacks_with_nested_secret(analysis, &reached);
        stacks.retain(|stack| affected.contains(&stack.name));
        if !stacks.is_empty() {
            let KeyFlow { reference, key_path, .. } = reached;
            found.insert(reference.span, LostSecret { reference, key: key_path.key, stacks });
        }
    }
    found.sort_unstable_keys();
    found.into_values().collect()
}

fn is_not_encrypted(stack_use: &StackUse<'_>) -> bool {
    matches!(stack_use.lookup, Lookup::Hidden(_)) && stack_use.delivered.is_unencrypted_secret()
}

/// True if the program can run on a supported release that loses nested secrets.
fn runs_on_an_older_host(program: &Program<'_>) -> bool {
    let oldest = program.project.releases.oldest;
    oldest.loses_nested_secrets && program.runs_on(oldest)
}

/// Returns the stacks on which the reference yields a structure with a nested secret, and the part
/// that reaches the input includes a secret.
fn stacks_with_nested_secret<'a>(
    analysis: &Analysis<'a>,
    reached: &KeyFlow<'a>,
) -> Vec<&'a Stack<'a>> {
    let reference = reached.reference;
    if analysis.program.alias(reference).is_some() {
        return Vec::new();
    }
    let has_nested_secret = |stack: &&Stack<'a>| {
        let Some(setting) = stack.entries.get(&reached.key_path.key) else { return false };
        let at = |path: &[Step]| {
            path.iter().try_fold(&setting.entry.value, |node, step| step.select_node(node))
        };
        at(&reference.path).is_some_and(has_secret_inside)
            && at(&reached.key_path.path).is_some_and(|node| node.any_node(&is_secret))
    };

    analysis.stacks.iter().copied().filter(has_nested_secret).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exposures(body: &str, config: &str) -> Vec<Exposure> {
        find_exposed_secrets(&Analysis::sample(body, config))
            .iter()
            .map(|exposed| exposed.exposure)
            .collect()
    }

    #[test]
    fn a_declared_secret_in_plain_text_is_exposed_unless_it_is_wrapped() {
        let body = |read: &str| format!("config: {{k: {{secret: true}}}}\noutputs: {{it: {read}}}");
        assert_eq!(exposures(&body("'${k}'"), "k: open"), [Exposure::NotEncrypted]);
        assert_eq!(exposures(&body("'${k}'"), "k: {secure: x}"), []);
        assert_eq!(exposures(&body("{fn::secret: '${k}'}"), "k: open"), []);
    }

    #[test]
    fn json_exposes_a_secret_that_is_not_read_by_its_own_path() {
        let config = "db: {host: h, pin: {secure: x}}";
        for (read, is_exposed) in
            [("${db}", true), ("${v.pin}", true), ("${v.host}", false), ("${db.pin}", false)]
        {
            let body =
                format!("variables: {{v: '${{db}}'}}\noutputs: {{it: {{fn::toJSON: ['{read}']}}}}");
            assert_eq!(exposures(&body, config) == [Exposure::ThroughJson], is_exposed, "{read}");
            assert_eq!(exposures(&format!("pyamlfix: {{pulumi: '3.174'}}\n{body}"), config), []);
        }
    }
}
