//! A property, an argument or a field of either that the provider does not have. It is written in
//! the program, or in a config value on its way to the provider.

use super::provider_name::{Lack, MOST_FINDINGS, judged, near_name};
use super::{Context, Lint, Rule, structure_error};
use crate::bind::Change;
use crate::diagnostic::{Finding, Severity};
use crate::eval::{Mismatch, MismatchKind, UnknownProperty};
use crate::grammar::PulumiReaction;
use crate::program::Repair;
use crate::schema::{FieldType, Schema, TypedRecord};
use crate::text::{Help, shorten};

pub(super) const RULE: Rule = Rule {
    name: "unknown-property",
    summary: "The provider has no such property, argument or setting.",
    check: Some(check),
};

/// What an unknown property is likely to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum IntendedProperty<'a> {
    Named(&'a str),
    /// It lacks an indent, and belongs under this field.
    Under(&'a str),
    /// It has an indent too many.
    Outside,
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = super::unknown_setting::lints(context);
    for mismatch in context.analysis.mismatches.iter().take(MOST_FINDINGS) {
        if let (MismatchKind::Property(unknown), Some(input)) = (&mismatch.kind, &mismatch.input) {
            lints.push(lint(context, mismatch, unknown, &context.program.describe(input)));
        }
    }
    for found in context.config_mismatches().iter().take(MOST_FINDINGS) {
        if let MismatchKind::Property(unknown) = &found.mismatch.kind {
            let key = found.key_path.text(context.project.name);
            let mut lint = lint(
                context,
                &found.mismatch,
                unknown,
                &format!("this map in `{}`", shorten(&key)),
            );
            if intended_property(unknown, &context.program.schema).is_none() {
                lint.finding.severity = Severity::Warning;
            }
            lint.finding =
                lint.finding.key(key).stacks(Vec::from_iter(found.stack.map(str::to_owned)));
            lints.push(lint);
        }
    }
    lints
}

fn lint<'a>(
    context: &Context<'_, 'a>,
    mismatch: &Mismatch<'a>,
    unknown: &UnknownProperty<'a>,
    subject: &str,
) -> Lint<'a> {
    let (schema_source, name) =
        (unknown.record.schema_source, unknown.key.text().unwrap_or_default());
    let label = match mismatch.reaction {
        PulumiReaction::Fails => format!("{} lacks it, so Pulumi stops here", schema_source.name()),
        _ => format!("{} lacks it, and Pulumi sends it all the same", schema_source.name()),
    };
    let finding = Finding::error(
        RULE.name,
        mismatch.place(),
        mismatch.message(subject, context.program.secrets()),
    )
    .label(label);
    let intended = intended_property(unknown, &context.program.schema);
    let lack = match intended {
        _ if unknown.record.is_in_one_major(name) => Lack::InOtherMajor,
        Some(IntendedProperty::Named(near)) => Lack::Explained(Help::did_you_mean(near)),
        Some(IntendedProperty::Under(field)) => {
            Lack::Explained(format!("it belongs under `{}`", shorten(field)).into())
        }
        Some(IntendedProperty::Outside) => {
            Lack::Explained("it belongs one level further out".into())
        }
        None => Lack::Unexplained,
    };
    let rename = match (&lack, intended) {
        (Lack::Explained(_), Some(IntendedProperty::Named(near))) => {
            Some(Repair::Rename(unknown.key, near.to_owned()))
        }
        _ => None,
    };
    let mut lint = judged(finding, schema_source, lack);
    lint.finding.allows_deployment |= mismatch.reaction != PulumiReaction::Fails;
    lint.proposing(
        rename.map(|rename| structure_error::proposal(Change::Repair(mismatch.file, rename))),
    )
}

pub(super) fn intended_property<'a>(
    unknown: &UnknownProperty<'a>,
    schema: &'a Schema,
) -> Option<IntendedProperty<'a>> {
    let UnknownProperty { key, map, record, outer } = *unknown;
    let name = key.text()?;
    let has_it = |record: TypedRecord<'_>| record.field(name).is_some();
    let holds_it = |field: &&str| {
        record.field(field).is_some_and(|typed| match typed.ty {
            FieldType::Array(item) => schema.object(typed.inner(item)).is_some_and(has_it),
            // A record that only wraps a map has no other place for a name.
            FieldType::Map(_) => record.names().nth(1).is_none(),
            _ => schema.object(typed).is_some_and(has_it),
        })
    };
    // Of the fields that could hold it, one that is written is the likeliest.
    let holder = || record.names().filter(holds_it).min_by_key(|field| map.get(field).is_none());
    let near = near_name(name, record.names().filter(|field| map.get(field).is_none()));
    (near.map(IntendedProperty::Named))
        .or_else(|| outer.is_some_and(has_it).then_some(IntendedProperty::Outside))
        .or_else(|| holder().map(IntendedProperty::Under))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::Analysis;

    #[test]
    fn a_property_is_misspelt_or_at_the_wrong_depth() {
        for (properties, intended) in [
            ("{metadta: {}}", Some(IntendedProperty::Named("metadata"))),
            ("{metadata: {}, labels: {}}", Some(IntendedProperty::Under("metadata"))),
            ("{metadata: {data: {}}}", Some(IntendedProperty::Outside)),
            ("{colour: red}", None),
        ] {
            let body = format!(
                "resources: {{it: {{type: 'kubernetes:core/v1:ConfigMap', properties: {properties}}}}}"
            );
            let analysis = Analysis::sample(&body, "");
            let [Mismatch { kind: MismatchKind::Property(unknown), .. }] = &analysis.mismatches[..]
            else {
                unreachable!()
            };
            assert_eq!(
                intended_property(unknown, &analysis.program.schema),
                intended,
                "{properties}"
            );
        }
    }
}
