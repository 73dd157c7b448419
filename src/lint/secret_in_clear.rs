//! A password, or another credential, that is written in a file without encryption.

use super::{Context, Lint, Rule};
use crate::config::{Key, KeyPath, Storage};
use crate::diagnostic::Finding;
use crate::secrecy::ClearCredential;
use crate::text::{help, on_stacks, shorten};

pub(super) const RULE: Rule = Rule {
    name: "secret-in-clear",
    summary: "A credential is written in a file without encryption.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let credentials = context.program.secrets().clear_credentials.iter();
    credentials.filter_map(|credential| finding(context, credential)).map(Lint::from).collect()
}

/// `None` for a value of a stack that is not being checked.
fn finding(context: &Context<'_, '_>, credential: &ClearCredential) -> Option<Finding> {
    let (project, place) = (context.project, &credential.place);
    let stack = project.files.find(&place.source.path).and_then(|file| file.stack_name());
    if stack.is_some() && context.analysis.stacks.iter().all(|checked| checked.name != stack) {
        return None;
    }
    let encrypt =
        |key_path: &KeyPath| key_path.set_command(project.name, stack, Storage::Encrypted);
    let warning = |message: String| {
        let finding = Finding::warning(RULE.name, place.clone(), message).worded_for_secrets();
        finding.label(
            "the provider marks the input secret, but anyone who reads this file has the value",
        )
    };
    let Some(key_path) = &credential.key_path else {
        let command = encrypt(&KeyPath::whole(&Key::parse("NAME", project.name)?));
        let help =
            help!["write `${NAME}` in its place, and give that key the value with ", command];
        return Some(warning("a credential is written in clear".to_owned()).help(help));
    };
    let (key, stacks) = (key_path.text(project.name), Vec::from_iter(stack.map(str::to_owned)));
    let message =
        format!("the credential `{}` is written in clear{}", shorten(&key), on_stacks(&stacks));
    let first = if stack.is_some() {
        "encrypt it with "
    } else {
        "delete this default, and set it on each stack with "
    };
    Some(warning(message).help(help![first, encrypt(key_path)]).key(key).stacks(stacks))
}
