//! Decides on which stacks a checked binding must not check its key.

use crate::config::{Key, Primitive, Project, Stack};
use crate::eval::{Access, read_scalar};
use crate::yaml::{Value, number_text};

/// Returns the stacks whose plain value of `key` would fail the check, as `0.50` would. Such a
/// value deploys today, and the rules judge it, since they can see it.
pub(crate) fn stacks_to_exempt<'a>(project: &Project<'a>, key: &Key) -> Vec<&'a str> {
    let releases = project.releases.proof_releases();
    let would_fail = |stack: &&Stack<'a>| {
        let lookup = project.lookup_key(stack, key);
        let Some(written) = lookup.written_value() else { return false };
        releases.iter().any(|release| {
            let read = |access| read_scalar(written, access, release.type_guessing);
            match (read(Access::Native), read(Access::Alias(Primitive::String))) {
                (Some(Value::Number(guessed)), Some(Value::String(stored))) => {
                    stored != number_text(guessed)
                }
                _ => false,
            }
        })
    };
    let names = project.stacks.iter().filter(would_fail).filter_map(|stack| stack.name);
    // Pulumi allows none of these characters in a stack's name, and they would break the list.
    names.filter(|name| !name.contains(['(', ')', '$'])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Files;

    #[test]
    fn only_a_number_that_the_guess_respells_makes_a_stack_exempt() {
        for (value, is_exempt) in [
            ("'0.50'", true),
            ("'1e3'", true),
            ("'0.5'", false),
            ("123456789012", false),
            ("'True'", false),
            ("juniper", false),
            ("{secure: x}", false),
        ] {
            let files = Files::sample("", &format!("k: {value}"));
            let (project, key) = (Project::read(&files, None), Key::parse("k", "app").unwrap());
            assert_eq!(stacks_to_exempt(&project, &key) == ["dev"], is_exempt, "{value}");
        }
    }
}
