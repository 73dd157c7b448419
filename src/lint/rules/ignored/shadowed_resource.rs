//! Reports a resource that has the name of a config key, which makes the language host skip it.

use crate::config::Key;
use crate::diagnostic::Severity;
use crate::eval::Config;
use crate::lint::finding_parts::{stack_names, with_related_places};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{on_stacks, shorten};
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    name: "shadowed-resource",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A config key hides a resource of the same name.",
    explanation: r#"
A config key has the name of a resource. Pulumi then leaves the resource out of the deployment, and
deletes it if it exists.

```yaml Pulumi.yaml
resources:
  db: {type: "random:RandomPet"}
```
```yaml Pulumi.dev.yaml
config:
  db: orders
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    context
        .program
        .resources
        .iter()
        .filter_map(|resource| check_name(context, resource.name))
        .collect()
}

/// Reports the resource name at `node` if a config key shadows it on any stack.
fn check_name<'a>(context: &Context<'_, 'a>, node: &Node) -> Option<Lint<'a>> {
    let (project, name) = (context.project, node.text()?);
    let key = Key::parse(name, project.name)?;
    if !context.is_known_key(&key) {
        return None;
    }
    let mut stacks = context.analysis.stacks.clone();
    stacks.retain(|stack| Config::on_primary_release(context.program, stack).shadows(name));
    stacks.first()?;
    let settings = stacks.iter().filter_map(|stack| stack.entries.get(&key));
    let settings = settings.map(|setting| (setting.place_of_key(), "the key".to_owned()));
    let stacks = stack_names(stacks.iter().copied());
    let message = format!(
        "the config key `{}` has this resource's name{}",
        shorten(name),
        on_stacks(&stacks)
    );
    let finding = RULE
        .finding(context.program.place(node.span), message)
        .label("Pulumi leaves the resource out, and deletes it if it exists")
        .help("rename the key");
    Some(with_related_places(finding, settings).key(name).stacks(stacks).into())
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_key_with_a_resources_name_is_reported() {
        for (body, config, finding) in [
            (
                "resources: {db: {type: 'a:B'}}",
                "db: large",
                Some("error: the config key `db` has this resource's name on dev"),
            ),
            ("resources: {db: {type: 'a:B'}}", "'other:db': large", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
