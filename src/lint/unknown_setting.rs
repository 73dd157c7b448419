//! The part of `unknown-property` that looks at the keys in a provider's namespace, such as `aws:regoin`.

use super::parts::names;
use super::provider_name::{Lack, MOST_FINDINGS, judged, near_name};
use super::{Context, Lint, structure_error, unknown_property};
use crate::bind::Change;
use crate::config::{Key, Setting, Stack};
use crate::diagnostic::{Finding, Severity};
use crate::program::Repair;
use crate::schema::TypedMember;
use crate::text::{Help, shorten};
use std::cell::LazyCell;

/// The engine reads these for any provider.
const OF_THE_ENGINE: [&str; 2] = ["version", "pluginDownloadURL"];

pub(super) fn lints<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let (program, mut lints) = (context.program, Vec::new());
    let read = LazyCell::new(|| program.keys_read());
    for &stack in &context.analysis.stacks {
        for (key, setting) in
            stack.settings.iter().filter(|(key, _)| !key.is_of(context.project.name))
        {
            if let Some(provider) = program.schema.provider(key.namespace())
                && provider.inputs().lacks(key.name())
                && !provider.has_other_setting(key.name())
                && !OF_THE_ENGINE.contains(&key.name())
                && !read.contains(key)
                && lints.len() < MOST_FINDINGS
            {
                lints.extend(lint(context, stack, key, setting, provider));
            }
        }
    }
    lints
}

/// A program that we cannot see may read any key, so there only a near name tells.
fn lint<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    key: &Key,
    setting: &Setting<'a>,
    provider: TypedMember<'a>,
) -> Option<Lint<'a>> {
    let is_unset = |name: &&str| {
        Key::parse(name, key.namespace()).is_none_or(|other| !stack.settings.contains_key(&other))
    };
    let intended = near_name(key.name(), provider.inputs().names().filter(is_unset))
        .map(|near| format!("{}:{near}", key.namespace()));
    let is_in_use = context.program.tokens.iter().any(|token| token.package() == key.namespace());
    if intended.is_none() && !(is_in_use && context.sees_all_readers()) {
        return None;
    }
    let message =
        format!("{} has no setting `{}`", provider.schema_source.name(), shorten(key.name()));
    let finding = Finding::error(unknown_property::RULE.name, setting.place_of_key(), message)
        .label("Pulumi sends it to the provider all the same")
        .key(key.full())
        .stacks(names([stack]));
    let mut lint = judged(
        finding,
        provider.schema_source,
        intended.as_deref().map(Help::did_you_mean).map_or(Lack::Unexplained, Lack::Explained),
    );
    lint.finding.allows_deployment = true;
    if intended.is_none() || !context.sees_all_readers() {
        lint.finding.severity = Severity::Warning;
    }
    let rename = intended
        .map(|intended| Change::Repair(setting.file, Repair::Rename(&setting.entry.key, intended)));
    Some(lint.proposing(rename.map(structure_error::proposal)))
}
