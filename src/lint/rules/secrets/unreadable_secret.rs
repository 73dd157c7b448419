//! Reports a ciphertext that was copied from another stack, or that has lost its `secure:`.

use crate::config::{File, Key, KeyPath, Stack, Storage, is_secret};
use crate::diagnostic::{Excerpt, Finding, Severity};
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{help, shorten};
use crate::yaml::Node;
use foldhash::HashMap;

pub(crate) const RULE: Rule = Rule {
    name: "unreadable-secret",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "Pulumi cannot decrypt a secret, or does not recognise it as one.",
    explanation: r#"
A ciphertext was copied between stacks that have different salts or keys, so one of the stacks
cannot decrypt it. The rule also reports a ciphertext that has lost its `secure:`, which Pulumi
would send as ordinary text. pyamlfix finds both without decrypting anything.

```yaml Pulumi.yaml
outputs:
  password: ${password}
```
```yaml Pulumi.dev.yaml
encryptionsalt: v1:ZGV2:v1:ZGV2:ZGV2
config:
  password: {secure: v1:c2FtcGxl}
```
```yaml Pulumi.prod.yaml
encryptionsalt: v1:cHJvZA==:v1:cHJvZA==:cHJvZA==
config:
  password: {secure: v1:c2FtcGxl}
```
"#,
};

/// An encrypted value in a stack file.
struct Ciphertext<'a> {
    stack: &'a Stack<'a>,
    key: &'a Key,
    file: &'a File,
    node: &'a Node,
    /// True if it is written as `{secure: ...}`, so that Pulumi will decrypt it.
    is_under_secure: bool,
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut ciphertexts = Vec::new();
    for stack in &context.project.stacks {
        for (key, setting) in &stack.entries {
            visit_ciphertexts(&setting.entry.value, &mut |node, is_under_secure| {
                ciphertexts.push(Ciphertext {
                    stack,
                    key,
                    file: setting.file,
                    node,
                    is_under_secure,
                })
            });
        }
    }
    let is_analysed = |text: &Ciphertext| {
        context.analysis.stacks.iter().any(|stack| stack.name == text.stack.name)
    };
    let (mut first_occurrence, mut lints) = (HashMap::default(), Vec::new());
    for text in &ciphertexts {
        let first = *first_occurrence.entry(text.node.text()).or_insert(text);
        if !text.is_under_secure && is_analysed(text) {
            lints.push(report_missing_secure(context, text).into());
        } else if text.is_under_secure
            && have_different_keys(first.file, text.file)
            && (is_analysed(first) || is_analysed(text))
        {
            lints.push(report_copied(context, first, text).into());
        }
    }
    lints
}

/// Calls `visit` for each ciphertext in `node`, passing whether it is under `secure:`.
fn visit_ciphertexts<'a>(node: &'a Node, visit: &mut impl FnMut(&'a Node, bool)) {
    if is_secret(node) {
        node.children().for_each(|text| visit(text, true));
    } else if node.text().is_some_and(is_ciphertext) {
        visit(node, false);
    } else {
        node.children().for_each(|child| visit_ciphertexts(child, visit));
    }
}

/// True if `text` looks like the output of passphrase or cloud-key encryption: `v1:`, a 12-byte
/// nonce and the encrypted text, both in Base64. Allows a leading `secure:`, which becomes part of
/// the scalar when no ordinary space follows the colon.
fn is_ciphertext(text: &str) -> bool {
    let text = text.strip_prefix("secure:").map_or(text, str::trim_start);
    let is_base64 = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    let parts = text.strip_prefix("v1:").and_then(|rest| rest.split_once(':'));
    parts.is_some_and(|(nonce, rest)| {
        nonce.len() == 16 && rest.len() >= 24 && is_base64(nonce) && is_base64(rest)
    })
}

/// True if both stack files name an encryption salt or key, and the two differ. A file with neither
/// is encrypted by its backend, whose key we do not know.
fn have_different_keys(one: &File, other: &File) -> bool {
    let encryption_key = |file: &File| {
        ["encryptionsalt", "encryptedkey"]
            .iter()
            .find_map(|name| Some(file.root().get(name)?.scalar()?.text.clone()))
    };
    matches!((encryption_key(one), encryption_key(other)), (Some(one), Some(other)) if one != other)
}

fn report_missing_secure(context: &Context<'_, '_>, text: &Ciphertext<'_>) -> Finding {
    let key = text.key.short_name(context.project.name);
    let message =
        format!("`{}` contains a ciphertext that Pulumi treats as plain text", shorten(key));
    let finding = RULE
        .finding(text.file.locate(text.node.span), message)
        .label("the provider would get the ciphertext itself")
        .help("write it as `{secure: CIPHERTEXT}`, with an ordinary space after the colon")
        .key(key)
        .masking_own_secrets()
        .stacks(stack_names([text.stack]));
    Finding { excerpt: Excerpt::None, ..finding }
}

/// Reports a ciphertext that two stacks share. The finding allows deployment, because we cannot
/// tell which stack has the copy, and Pulumi itself fails on that stack.
fn report_copied(
    context: &Context<'_, '_>,
    first: &Ciphertext<'_>,
    second: &Ciphertext<'_>,
) -> Finding {
    let key = second.key.short_name(context.project.name);
    let message = format!(
        "`{}` has the same ciphertext on {} and {}, which have different encryption keys",
        shorten(key),
        first.stack.label(),
        second.stack.label()
    );
    let command = KeyPath::whole(second.key).set_command(
        context.project.name,
        Some("STACK"),
        Storage::Encrypted,
    );
    RULE.finding(second.file.locate(second.node.span), message)
        .label("only one of the two can decrypt it")
        .related(first.file.locate(first.node.span), "the same ciphertext")
        .help(help!["on the stack that it was copied to, set it again with ", command])
        .key(key)
        .masking_own_secrets()
        .stacks(stack_names([first.stack, second.stack]))
        .allowing_deployment_if(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ciphertext_is_recognised_by_its_form() {
        let text = "v1:AAAAAAAAAAAAAAAA:BBBBBBBBBBBBBBBBBBBBBBBB";
        assert!(is_ciphertext(text) && is_ciphertext(&format!("secure:\u{a0}{text}")));
        assert!(!is_ciphertext("v1:Deployment:web"));
    }
}
