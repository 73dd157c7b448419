//! Warns about a Google Cloud project's number where a provider expects the project's id.

use crate::config::{Key, KeyPath, Stack, Step};
use crate::diagnostic::Severity;
use crate::eval::{Content, DeliveredValue, Evaluation, Origin, evaluate};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::ResourceId;
use crate::text::{Location, OrderedMap, on_stacks, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "project-number",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A Google Cloud project is given by its number instead of its id.",
    explanation: r#"
`gcp:project`, or a provider's `project`, is a project's number. Google Cloud reads it back as the
project's id, so every deployment may replace resources.

```yaml Pulumi.yaml
config:
  gcp:project: {value: "480213957716"}
```
"#,
};

/// The packages whose `project` setting takes the id of a Google Cloud project.
const PACKAGES: [&str; 2] = ["gcp", "google-native"];

const SETTING: &str = "project";

/// What has a project's number.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Setting(Key),
    Provider(ResourceId),
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut found: OrderedMap<(Location, Subject), Vec<String>> = OrderedMap::default();
    let resources = context.program.resources.with_ids();
    let providers = resources.filter_map(|(id, resource)| {
        let token = resource.token?;
        (token.is_provider() && PACKAGES.contains(&token.package())).then_some(id)
    });
    let providers: Vec<ResourceId> = providers.collect();
    for &stack in &context.analysis.stacks {
        let mut numbers = numbers_in_settings(context, stack);
        if !providers.is_empty() {
            let evaluation = evaluate(context.program, stack, context.analysis.release);
            numbers.extend(providers.iter().filter_map(|id| number_in_provider(&evaluation, *id)));
        }
        for number in numbers {
            found.entry(number).or_default().extend(stack.name.map(str::to_owned));
        }
    }
    let report = |((place, subject), stacks): ((Location, Subject), Vec<String>)| {
        let (name, key) = match subject {
            Subject::Setting(key) => (format!("`{}`", key.full_name()), Some(key)),
            Subject::Provider(id) => {
                let name = context.program.resources[id].name.text().unwrap_or_default();
                (format!("`{SETTING}` of provider `{}`", shorten(name)), None)
            }
        };
        let message = format!("{name} is a project's number{}", on_stacks(&stacks));
        let mut finding = RULE
            .finding(place, message)
            .label("it is read back as the project's id, so every deployment may replace resources")
            .help("write the project's id, which `gcloud projects list` shows beside the number")
            .stacks(stacks);
        finding.key = key.map(|key| key.full_name().to_owned());
        Lint::from(finding)
    };
    found.into_iter().map(report).collect()
}

fn numbers_in_settings<'a>(
    context: &Context<'_, 'a>,
    stack: &Stack<'a>,
) -> Vec<(Location, Subject)> {
    let numbers = PACKAGES.iter().filter_map(|package| {
        let key = Key::parse(&format!("{package}:{SETTING}"), context.project.name)?;
        let lookup = context.project.lookup_key(stack, &key);
        let written = lookup.written_value()?;
        is_project_number(written.node.text()?).then(|| (written.place(), Subject::Setting(key)))
    });
    numbers.collect()
}

fn number_in_provider(evaluation: &Evaluation<'_>, id: ResourceId) -> Option<(Location, Subject)> {
    let program = evaluation.program;
    let value = evaluation.properties_of(id)?.part(&Step::Field(SETTING.into()))?;
    let is_number = match (key_read_by(evaluation, value), value.content()) {
        // The setting has a finding of its own.
        (Some(KeyPath { key, .. }), _)
            if key.name() == SETTING && PACKAGES.contains(&key.namespace()) =>
        {
            false
        }
        (_, Content::String(text)) => is_project_number(text),
        (_, Content::Number(number)) => is_project_number(&number.to_string()),
        // A placeholder has no value until it is rendered.
        (Some(key_path), _) => {
            is_project_number(evaluation.config.lookup(&key_path).written_value()?.node.text()?)
        }
        _ => false,
    };
    let properties = program.resources[id].node.field("properties")?;
    let place = program.place(properties.get(SETTING).unwrap_or(properties).span);
    is_number.then_some((place, Subject::Provider(id)))
}

/// Returns the config value that `value` is a reference or placeholder for, directly or through a
/// variable.
fn key_read_by(evaluation: &Evaluation<'_>, value: &DeliveredValue) -> Option<KeyPath> {
    let origin = match evaluation.origin_of(value)? {
        Origin::Variable { reference, whole } => {
            let mut path = evaluation.program.references[*reference].path.iter();
            evaluation.origin_of(path.try_fold(whole, DeliveredValue::part)?)?
        }
        origin => origin,
    };
    let Origin::Reference(id) = origin else { return None };
    let reference = &evaluation.program.references[*id];
    Some(KeyPath::whole(reference.candidates.key()?).join(&reference.path))
}

/// True for a positive whole number. A project's id always starts with a letter.
fn is_project_number(text: &str) -> bool {
    text.starts_with(|first| first != '0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digits_make_a_project_number() {
        assert!(is_project_number("480213957716"));
        assert_eq!(["", "0100", "shop-480213", "4802.5"].map(is_project_number), [false; 4]);
    }
}
