//! A placeholder for a key that no file names.

use super::flag::names;
use super::{Context, Flag, Rule};
use crate::pulumi::{Key, Project};
use crate::resolve::Verdict;
use crate::text::shorten;

pub(super) const RULE: Rule =
    Rule { name: "unknown-key", summary: "A placeholder names a key that no file has.", check };

/// Each suggestion compares every key, so only the first findings get one.
const MAX_SUGGESTIONS: usize = 20;

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let project = context.project;
    let unknown = context.survey.cases().filter(|case| {
        case.used.is_placeholder()
            && case.used.follows.is_none()
            && case.verdicts.iter().any(|verdict| matches!(verdict, Verdict::Missing))
            && !project.keys.contains(&case.used.address.key)
    });
    for (index, case) in unknown.enumerate() {
        let key = &case.used.address.key;
        let short = shorten(key.short(project.name));
        let mend = match (index < MAX_SUGGESTIONS).then(|| nearest(project, key)).flatten() {
            Some(near) => format!("did you mean `{}`?", shorten(near.short(project.name))),
            None => format!("set it with `pulumi config set {short} VALUE`"),
        };
        let message = format!("no stack file or default has the key `{short}`");
        let finding = context.error(RULE.name, case.used, message).help(mend);
        flags.push(context.flag(case.used, names(context.survey.stacks.iter().copied()), finding));
    }
}

/// The same name in another namespace or letter case, or one a few typos away.
fn nearest<'a>(project: &'a Project<'_>, key: &Key) -> Option<&'a Key> {
    let name = key.name().to_lowercase();
    let most = (name.len() / 3).max(1);
    let alike = project.keys.iter().filter(|other| other.name().len().abs_diff(name.len()) <= most);
    let scored =
        alike.map(|other| (strsim::osa_distance(&other.name().to_lowercase(), &name), other));
    scored.filter(|(distance, _)| *distance <= most).min().map(|(_, other)| other)
}
