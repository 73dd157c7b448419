//! Reports a name that the provider does not have: a property or function argument in the program,
//! a field of a config value that reaches the provider, or a provider setting such as `aws:regoin`.

use crate::bind::Change;
use crate::config::{ConfigEntry, Key, Shape, Stack};
use crate::diagnostic::Severity;
use crate::eval::{Mismatch, MismatchKind, UnknownProperty};
use crate::grammar::PulumiReaction;
use crate::lint::finding_parts::stack_names;
use crate::lint::provider_name::{Diagnosis, Subject, for_each_mismatch, with_help};
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::Repair;
use crate::schema::{
    Document, FieldType, Schema, StringCoercion, TypeCursor, TypedMember, TypedRecord,
};
use crate::text::{Help, closest_name, shorten};
use std::cell::LazyCell;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-property",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "The provider has no such property, argument or setting.",
    explanation: r#"
The provider has no such property, at any depth. Pulumi fails on an unknown property that is written
in a resource. It passes other unknown names on to the provider: an argument of a function, a field
inside a config value, and a provider setting such as `aws:regoin`.

```yaml Pulumi.yaml
resources:
  db:
    type: aws:rds:Instance
    properties:
      instanceClass: db.t4g.micro
      deletionProtecton: true
```
"#,
};

/// What the user probably intended by an unknown property.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IntendedProperty<'a> {
    /// The name is a typo of this property.
    Named(&'a str),
    /// The property is indented too little, and belongs under this field.
    Under(&'a str),
    /// The property is indented too much, and belongs in the enclosing map.
    Outside,
}

/// Where an unknown name is written.
#[derive(Clone, Copy, Debug)]
enum WrittenIn {
    Program,
    /// A field of a config value that reaches the provider.
    ConfigValue,
    /// A key in a provider's namespace, such as `aws:regoin`. A program that we cannot read in
    /// full may use such a key for its own purposes.
    ProviderSetting {
        sees_all_readers: bool,
    },
}

/// Decides the severity of every finding of this rule: an error only if the name is surely wrong.
///
/// `has_suggestion` is true if we found the intended name or depth. `may_be_new_name` is true if a
/// plugin that is newer than our built-in types may have the name.
fn severity(written_in: WrittenIn, has_suggestion: bool, may_be_new_name: bool) -> Severity {
    let is_surely_wrong = match written_in {
        WrittenIn::Program => !may_be_new_name,
        WrittenIn::ConfigValue => has_suggestion,
        WrittenIn::ProviderSetting { sees_all_readers } => has_suggestion && sees_all_readers,
    };
    if is_surely_wrong { RULE.severity } else { Severity::Warning }
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = check_provider_settings(context);
    lints.extend(for_each_mismatch(context, |mismatch, subject| {
        let MismatchKind::UnknownProperty(unknown) = &mismatch.kind else { return None };
        let (subject, written_in) = match subject {
            Subject::Input(..) => (subject.describe(), WrittenIn::Program),
            Subject::Config(key) => {
                (format!("this map in `{}`", shorten(key)), WrittenIn::ConfigValue)
            }
        };
        Some(property_lint(context, mismatch, unknown, &subject, written_in))
    }));
    lints
}

/// Builds the lint for one unknown property. `subject` names the enclosing map in the message.
fn property_lint<'a>(
    context: &Context<'_, 'a>,
    mismatch: &Mismatch<'a>,
    unknown: &UnknownProperty<'a>,
    subject: &str,
    written_in: WrittenIn,
) -> Lint<'a> {
    let (schema_source, name) =
        (unknown.record.schema_source, unknown.key.text().unwrap_or_default());
    let label = match mismatch.reaction {
        PulumiReaction::Fails => format!("{} lacks it, so Pulumi fails here", schema_source.name()),
        _ if schema_source.inside == Some(Document::Containers) => {
            "ECS lacks it, and the provider silently drops it".to_owned()
        }
        _ => format!("{} lacks it, and Pulumi sends it anyway", schema_source.name()),
    };
    let finding = RULE
        .finding(mismatch.place(), mismatch.message(subject, context.program.secrets()))
        .label(label);
    let intended = intended_property(unknown, &context.program.schema);
    let intended = intended.filter(|_| !unknown.record.needs_pin(name));
    let is_renamed = matches!(intended, Some(IntendedProperty::Named(_)));
    // Providers often repeat a name at another depth. Kubernetes and documents hardly ever do, nor
    // does a wrapper such as `defaultTags`, and a valid program leaves out no required property.
    let misplaced = |help: String, field: &str| {
        let is_missing = |name: &str| {
            let input_group = mismatch.input.as_ref().map(|input| input.input_group);
            input_group.is_some_and(|group| context.missing_fields().contains(&(group, name)))
        };
        let is_stable = schema_source.inside.is_some() || schema_source.is_of("kubernetes");
        let is_only_field = unknown.record.names().eq([field]) && field != name;
        if is_stable || is_only_field || is_missing(name) || is_missing(field) {
            Diagnosis::Explained(help.into())
        } else {
            Diagnosis::KnownElsewhere(help.into())
        }
    };
    let diagnosis = Diagnosis::for_major(unknown.record, name)
        .filter(|_| !is_renamed)
        .unwrap_or_else(|| match intended {
            Some(IntendedProperty::Named(near)) => Diagnosis::Explained(Help::did_you_mean(near)),
            Some(IntendedProperty::Under(field)) => {
                misplaced(format!("it belongs under `{}`", shorten(field)), field)
            }
            Some(IntendedProperty::Outside) => {
                misplaced("it belongs one level up; indent it less".to_owned(), name)
            }
            None => Diagnosis::Unexplained,
        });
    let rename = match (&diagnosis, intended) {
        (Diagnosis::Explained(_), Some(IntendedProperty::Named(near))) => {
            Some(Repair::Rename(unknown.key, near.to_owned()))
        }
        _ => None,
    };
    let may_be_valid = diagnosis.may_be_valid(schema_source);
    let severity = severity(written_in, intended.is_some() && !may_be_valid, may_be_valid);
    let finding = with_help(finding.with_severity(severity), schema_source, diagnosis);
    Lint::from(finding).with_proposals(
        rename.map(|rename| structure_error::typo_fix(Change::Repair(mismatch.file, rename))),
    )
}

/// Guesses whether an unknown property is misspelt or at the wrong depth.
pub(crate) fn intended_property<'a>(
    unknown: &UnknownProperty<'a>,
    schema: &'a Schema,
) -> Option<IntendedProperty<'a>> {
    let UnknownProperty { key, map, record, outer } = *unknown;
    let name = key.text()?;
    let has_name = |record: TypedRecord<'_>| record.field(name).is_some();
    let can_contain_name = |field: &&str| {
        record.field(field).is_some_and(|typed| match typed.ty {
            // If a map is the only field, any unknown name must belong in that map.
            FieldType::Map(_) => record.names().nth(1).is_none(),
            _ => {
                let object = TypeCursor::from(TypeCursor::from(typed).item().unwrap_or(typed));
                object.record(schema).is_some_and(has_name)
            }
        })
    };
    // Of the fields that could contain the name, prefer one that the user has written.
    let container =
        || record.names().filter(can_contain_name).min_by_key(|field| map.get(field).is_none());
    let near = closest_name(name, record.names().filter(|field| map.get(field).is_none()));
    (near.map(IntendedProperty::Named))
        .or_else(|| outer.is_some_and(has_name).then_some(IntendedProperty::Outside))
        .or_else(|| container().map(IntendedProperty::Under))
}

/// The settings that Pulumi's engine reads for every provider.
const ENGINE_SETTINGS: [&str; 2] = ["version", "pluginDownloadURL"];

/// Reports the keys in a provider's namespace that are not among its settings, and are unread.
fn check_provider_settings<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let (program, mut lints) = (context.program, Vec::new());
    let read = LazyCell::new(|| program.keys_read());
    for &stack in &context.analysis.stacks {
        for (key, setting) in
            stack.entries.iter().filter(|(key, _)| !key.is_in_project(context.project.name))
        {
            if let Some(provider) = program.schema.provider(key.namespace())
                && provider.inputs().lacks(key.name())
                && !provider.reads_extra_config_key(key.name())
                && !ENGINE_SETTINGS.contains(&key.name())
                && !read.contains(key)
            {
                lints.extend(setting_lint(context, stack, key, setting, provider));
            }
        }
    }
    lints
}

/// Builds the lint for an unknown provider setting. Without a similar name to suggest, it is
/// reported only if the program uses the provider and we see every reference that could read the
/// key. In a program that we cannot see, it is reported for a provider that wraps Terraform's, which
/// refuses the key whoever else reads it.
fn setting_lint<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    key: &Key,
    setting: &ConfigEntry<'a>,
    provider: TypedMember<'a>,
) -> Option<Lint<'a>> {
    let is_unset = |name: &&str| {
        Key::parse(name, key.namespace()).is_none_or(|other| !stack.entries.contains_key(&other))
    };
    let intended = closest_name(key.name(), provider.inputs().names().filter(is_unset))
        .map(|near| format!("{}:{near}", key.namespace()));
    let is_in_use = context.program.tokens.iter().any(|token| token.package() == key.namespace());
    let is_refused = context.project.shape == Shape::Foreign
        && provider.schema_source.at_strings == StringCoercion::Converts;
    if intended.is_none() && !is_refused && !(is_in_use && context.sees_all_readers()) {
        return None;
    }
    let message =
        format!("{} has no setting `{}`", provider.schema_source.name(), shorten(key.name()));
    let schema_source = provider.schema_source;
    let diagnosis = intended
        .as_deref()
        .map(Help::did_you_mean)
        .map_or(Diagnosis::Unexplained, Diagnosis::Explained);
    let written_in = WrittenIn::ProviderSetting { sees_all_readers: context.sees_all_readers() };
    let severity = severity(written_in, intended.is_some(), diagnosis.may_be_valid(schema_source));
    let finding = RULE
        .finding(setting.place_of_key(), message)
        .with_severity(severity)
        .label("Pulumi sends it to the provider anyway")
        .key(key.full_name())
        .stacks(stack_names([stack]));
    let finding = with_help(finding, schema_source, diagnosis);
    let rename = intended
        .map(|intended| Change::Repair(setting.file, Repair::Rename(&setting.entry.key, intended)));
    Some(Lint::from(finding).with_proposals(rename.map(structure_error::typo_fix)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::Analysis;

    #[test]
    fn a_name_is_an_error_only_if_it_is_surely_wrong() {
        let setting = |sees_all_readers| WrittenIn::ProviderSetting { sees_all_readers };
        for case @ (written_in, has_suggestion, may_be_new_name, expected) in [
            (WrittenIn::Program, true, false, Severity::Error),
            (WrittenIn::Program, false, false, Severity::Error),
            (WrittenIn::Program, false, true, Severity::Warning),
            (WrittenIn::ConfigValue, true, false, Severity::Error),
            (WrittenIn::ConfigValue, false, false, Severity::Warning),
            (WrittenIn::ConfigValue, false, true, Severity::Warning),
            (setting(true), true, false, Severity::Error),
            (setting(true), false, false, Severity::Warning),
            (setting(false), true, false, Severity::Warning),
        ] {
            assert_eq!(severity(written_in, has_suggestion, may_be_new_name), expected, "{case:?}");
        }
    }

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
            let [Mismatch { kind: MismatchKind::UnknownProperty(unknown), .. }] =
                &analysis.mismatches[..]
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
