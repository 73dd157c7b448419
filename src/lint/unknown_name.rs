//! A reference to a name that no file has, where the name shows what it is meant for. That holds
//! also where ESC, or a stack that is still to be made, could set any key.

use super::unknown_key::MAX_SUGGESTIONS;
use super::{Context, Lint, Rule, structure_error, unused_variable};
use crate::bind::{Change, Replacement};
use crate::config::Step;
use crate::diagnostic::{Finding, Severity};
use crate::program::{Program, Reference, Variable};
use crate::text::{Help, help, is_typo_of, nearest, shorten};

pub(super) const RULE: Rule = Rule {
    name: "unknown-name",
    summary: "A reference is meant for something of another name.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let native = unknown_references(context).filter(|reference| !reference.is_placeholder());
    // On any other stack Pulumi stops at a near name, and `unknown-key` says so.
    let may_be_a_key = context.analysis.stacks.iter().all(|stack| stack.may_set_more().is_some());
    let unused = unused_variable::unused(context.program);
    let lint = |reference: &'a Reference<'a>| {
        let near = || may_be_a_key.then(|| with_a_near_name(context, reference, &unused)).flatten();
        with_more_than_the_name(context, reference).or_else(near)
    };
    native.take(MAX_SUGGESTIONS * 10).filter_map(lint).collect()
}

/// What other languages write before a name, as in `${var.size}`.
const PREFIXES: [&str; 8] =
    ["config", "configuration", "variables", "resources", "var", "vars", "local", "inputs"];

/// The name in `${config.size}` and in `${ size }`.
pub(super) fn inner_name<'r>(reference: &'r Reference<'_>) -> Option<&'r str> {
    match reference.path.first() {
        Some(Step::Field(name)) if PREFIXES.contains(&reference.name.as_str()) => {
            Some(name.trim_end())
        }
        _ => Some(reference.name.trim()).filter(|name| *name != reference.name),
    }
}

fn with_more_than_the_name<'a>(
    context: &Context<'_, 'a>,
    reference: &'a Reference<'a>,
) -> Option<Lint<'a>> {
    if !context.is_defined(&context.program.resolve(inner_name(reference)?)) {
        return None;
    }
    let path = reference.text().strip_prefix("${")?.strip_suffix('}')?.trim();
    let intended =
        format!("${{{}}}", path.strip_prefix(&format!("{}.", reference.name)).unwrap_or(path));
    let message = format!("nothing in the project is named `{}`", shorten(&reference.name));
    let finding = Finding::error(RULE.name, context.program.place(reference.span), message)
        .label("a reference starts with the name itself, with no section or space before it")
        .help(Help::did_you_mean(&intended));
    let change = Change::Replace(reference, Replacement::Text(intended));
    Some(Lint::at(reference, finding).proposing([structure_error::proposal(change)]))
}

pub(super) fn unknown_references<'a>(
    context: &Context<'_, 'a>,
) -> impl Iterator<Item = &'a Reference<'a>> {
    context.program.references.iter().filter(|reference| !context.is_defined(&reference.candidates))
}

fn with_a_near_name<'a>(
    context: &Context<'_, 'a>,
    reference: &'a Reference<'a>,
    unused: &[&Variable<'a>],
) -> Option<Lint<'a>> {
    if reference.name.contains(':') {
        return None;
    }
    let (near, what, severity) = match near_resource(context.program, reference) {
        Some(near) => (near, "resource", Severity::Error),
        None => (
            near_variable(unused, &reference.name)?,
            "variable, which nothing reads,",
            Severity::Warning,
        ),
    };
    let message = format!(
        "nothing in the project is named `{}`, and the {what} `{}` is near",
        shorten(&reference.name),
        shorten(near)
    );
    let finding = Finding::error(RULE.name, context.program.place(reference.span), message)
        .with_severity(severity)
        .label("Pulumi stops here, unless the config has a key of this name")
        .help(help![Help::did_you_mean(near), " If it is a key, declare it under `config:`"])
        .key(reference.name.as_str());
    let renamed = Replacement::Text(reference.text().replacen(reference.name.as_str(), near, 1));
    Some(
        Lint::at(reference, finding)
            .proposing([structure_error::proposal(Change::Replace(reference, renamed))]),
    )
}

/// A bare name could as well be a key.
fn near_resource<'a>(program: &Program<'a>, reference: &Reference<'_>) -> Option<&'a str> {
    reference.path.first()?;
    program
        .resources
        .iter()
        .filter_map(|resource| resource.name.text())
        .find(|name| is_typo_of(&reference.name, name))
}

fn near_variable<'a>(variables: &[&Variable<'a>], name: &str) -> Option<&'a str> {
    variables
        .iter()
        .filter_map(|variable| variable.name.text())
        .find(|other| is_renamed_from(other, name))
}

/// Whether one name is the other with a typo, or with a word more or less.
pub(super) fn is_renamed_from(one: &str, other: &str) -> bool {
    let (mut shorter, mut longer) = (words(one), words(other));
    if shorter.len() > longer.len() {
        std::mem::swap(&mut shorter, &mut longer);
    }
    let mut rest = longer.iter();
    let has_one_word_more = shorter.len() >= 2
        && longer.len() == shorter.len() + 1
        && shorter.iter().all(|word| rest.any(|other| other == word));
    has_one_word_more || one.len() > 3 && nearest(one, [(other, ())]).is_some()
}

fn words(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|letter| {
            letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase())
        })
        .collect();
    spaced.split(['-', '_']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_variable_keeps_most_of_its_name() {
        for (one, other, is_renamed) in [
            ("digest-shop-web", "digest-web", true),
            ("siteUrl", "siteBaseUrl", true),
            ("regoin", "region", true),
            ("url", "siteUrl", false),
            ("a", "b", false),
        ] {
            assert_eq!(is_renamed_from(one, other), is_renamed, "{one}");
        }
    }
}
