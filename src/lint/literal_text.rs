//! Recognises a `${...}` that is intended for an AWS policy or a shell script, and not for Pulumi.

use crate::program::{Program, Reference};
use crate::text::shorten;

/// The prefixes of AWS policy variables, as in `${aws:username}`.
const POLICY_PREFIXES: [&str; 12] = [
    "aws", "s3", "ec2", "iam", "sts", "saml", "kms", "ssm", "iot", "transfer", "redshift",
    "dynamodb",
];
/// The operators of shell parameter expansion, as in `${TAG:-latest}`.
const SHELL_OPERATORS: [&str; 9] = [":-", ":=", ":?", ":+", "%", "#", "^", "!", "@"];

/// True if a reference names no known key, and looks like a policy variable or a shell variable.
pub(crate) fn is_intended_as_text(program: &Program<'_>, reference: &Reference<'_>) -> bool {
    let inside = reference.text().trim_start_matches("${").trim_end_matches('}');
    let is_known = reference.candidates.key().is_some_and(|key| {
        let is_setting = || {
            program
                .schema
                .provider(key.namespace())
                .is_some_and(|provider| provider.inputs().field(key.name()).is_some())
        };
        program.project.keys.contains(key) || is_setting()
    });
    let scalar = reference.node.text().unwrap_or_default();
    !is_known
        && (is_policy_variable(inside)
            || !reference.is_whole_scalar && is_script_variable(inside, scalar))
}

fn is_policy_variable(inside: &str) -> bool {
    inside.split_once(':').is_some_and(|(prefix, _)| {
        POLICY_PREFIXES.contains(&prefix) || prefix.ends_with(".amazonaws.com")
    })
}

/// True if the text `inside` the braces looks like a shell variable. `script` is the whole scalar.
/// `PORT=${PORT}` does not count as an assignment, since that is how a script reads a config key.
fn is_script_variable(inside: &str, script: &str) -> bool {
    let is_assigned = || {
        let mut words = script.split(|letter: char| letter.is_whitespace() || letter == ';');
        words.any(|word| {
            word.strip_prefix(inside).is_some_and(|rest| {
                rest.starts_with('=') && !rest.starts_with(&format!("=${{{inside}}}"))
            })
        }) || script.contains(&format!("for {inside} in"))
    };
    let is_shell_variable = ["HOME", "PATH", "USER", "PWD", "HOSTNAME", "SHELL"].contains(&inside);
    is_shell_variable
        || inside.bytes().all(|byte| byte.is_ascii_digit())
        || SHELL_OPERATORS.iter().any(|operator| inside.contains(operator))
        || is_assigned()
}

/// Returns the advice to escape a reference as `$${...}`.
pub(super) fn escape_help(reference: &Reference<'_>) -> String {
    format!("write `${}`, so that Pulumi sends it as literal text", shorten(reference.text()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn policies_and_scripts_have_variables_of_their_own() {
        for (text, is_text) in [
            ("${aws:username}", true),
            ("a/${cognito-identity.amazonaws.com:sub}", true),
            ("n=1; echo ${n}", true),
            ("for f in *; do cat ${f}; done", true),
            ("echo ${TAG:-latest}", true),
            ("cd ${HOME}", true),
            ("in ${aws:region}", false),
            ("PORT=${PORT}", false),
            ("echo ${tag}", false),
        ] {
            let program = Program::sample(&format!("outputs: {{it: '{text}'}}"), "");
            assert_eq!(
                is_intended_as_text(program, program.references.iter().next().unwrap()),
                is_text,
                "{text}"
            );
        }
    }
}
