//! A `type` under `config:` that the Pulumi CLI refuses.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;
use crate::text::shorten;

pub(super) const RULE: Rule = Rule {
    name: "refused-declaration",
    summary: "The Pulumi CLI refuses a type under `config`.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let project = context.project;
    for (key, declarations) in &project.declarations {
        for declaration in declarations.iter().filter(|it| !it.host_only) {
            let Some(ty) = declaration.attribute("type") else { continue };
            let message = match ty.text() {
                _ if !key.is_of(project.name) => "Pulumi refuses a type on another namespace's key",
                Some("number") => "Pulumi refuses `type: number`",
                _ => continue,
            };
            let short = key.short(project.name);
            let name = shorten(ty.text().unwrap_or_default());
            let finding =
                Finding::warning(RULE.name, declaration.file.at(ty.span), message).help(format!(
                    "declare `{}: {name}` under `pyamlfix:` and `types:` instead",
                    shorten(short)
                ));
            flags.push(Finding { key: Some(short.to_owned()), ..finding }.into());
        }
    }
}
