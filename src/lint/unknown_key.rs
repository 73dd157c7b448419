//! A reference or placeholder for a key that no file names.

use super::context::names;
use super::{Context, Lint, Rule};
use crate::config::Key;
use crate::deliver::Cause;
use crate::text::{nearest, shorten};

pub(super) const RULE: Rule = Rule {
    name: "unknown-key",
    summary: "A reference or placeholder names a key that no file has.",
    check: Some(check),
};

/// Each suggestion compares every key, so only the first findings get one.
const MAX_SUGGESTIONS: usize = 20;

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let message = |key: &Key| {
        format!("no stack file or default has the key `{}`", shorten(key.short(project.name)))
    };
    let mut lints: Vec<(&Key, Lint)> = Vec::new();
    for site in context.survey.sites().filter(|it| it.is_placeholder() && it.is_at_origin()) {
        let key = &site.first.address.key;
        if !project.keys.contains(key) && site.arrivals().any(|it| context.is_missing(it)) {
            let finding = context.error(RULE.name, site, message(key));
            lints.push((
                key,
                context.lint(site, finding.stacks(names(context.survey.stacks.iter().copied()))),
            ));
        }
    }
    for stopped in context.stops(&[Cause::Missing]) {
        if let Some(key) = stopped.stop.key.as_ref().filter(|key| !project.keys.contains(*key)) {
            lints.push((
                key,
                stopped.finding(RULE.name, message(key), project).label("Pulumi stops here").into(),
            ));
        }
    }
    let with_help = lints.into_iter().enumerate().map(|(index, (key, mut lint))| {
        let near = (index < MAX_SUGGESTIONS).then(|| suggestion(context, key, &lint)).flatten();
        lint.finding.help = Some(match near {
            Some(near) => format!("did you mean `{}`?", shorten(near)),
            None => format!(
                "set it with `pulumi config set {} VALUE`",
                shorten(key.short(project.name))
            ),
        });
        lint
    });
    with_help.collect()
}

/// The nearest key in any namespace. A native reference may also mean a variable or a resource.
fn suggestion<'a>(context: &Context<'_, 'a>, key: &Key, lint: &Lint<'_>) -> Option<&'a str> {
    let (project, program) = (context.project, context.program);
    let keys = project.keys.iter().map(|other| (other.name(), other.short(project.name)));
    let items = program
        .variables
        .iter()
        .map(|it| it.name)
        .chain(program.resources.iter().map(|it| it.name));
    let items = items
        .filter(|_| !lint.blocks_output)
        .filter_map(|name| name.text())
        .map(|name| (name, name));
    nearest(key.name(), keys.chain(items))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_name_that_no_file_knows_is_reported() {
        for (body, config, finding) in [
            (
                "outputs: {it: '$<config:regoin>'}",
                "region: a",
                Some("error: no stack file or default has the key `regoin`"),
            ),
            ("outputs: {it: '$<config:region>'}", "region: a", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
