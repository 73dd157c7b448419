//! Reports an unknown reference that was evidently intended for another name, such as
//! `${config.size}` for `${size}`, or `${bucekt.id}` for `${bucket.id}`.
//!
//! Unlike `unknown-key`, this rule also applies when ESC or a future stack could set any key.

use super::unused_variable;
use crate::bind::{Change, Replacement};
use crate::config::Key;
use crate::diagnostic::Severity;
use crate::lint::similar_names::{
    MAX_SUGGESTIONS, NameIndex, is_typo_or_rename, name_without_prefix,
};
use crate::lint::{Check, Context, Lint, Pass, Rule, structure_error};
use crate::program::{PLACEHOLDER_PREFIX, Program, Reference};
use crate::text::{Help, help, shorten};
use crate::yaml::Value;
use crate::yaml::{nest_under, yaml_snippet};
use foldhash::HashMap;
use std::cell::LazyCell;

pub(crate) const RULE: Rule = Rule {
    name: "unknown-name",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A reference is misspelt, or has a needless prefix.",
    explanation: r#"
A reference names nothing, and was clearly intended for another name, as `${config.size}` is for
`${size}`. It is only a warning if the name resembles that of a variable or a config key, and an ESC
environment or a future stack could still set it. If one does, declare the key.

```yaml Pulumi.yaml
resources:
  bucket: {type: "random:RandomPet"}
outputs:
  id: ${bucekt.id}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // If some stack cannot have further keys, `unknown-key` reports the typo for that stack.
    let may_be_a_key =
        context.analysis.stacks.iter().all(|stack| stack.hidden_reason_for_unset_keys().is_some());
    let names = LazyCell::new(|| KnownNames::new(context.program));
    let lint = |(index, reference): (usize, &'a Reference<'a>)| {
        let near = || {
            let names = may_be_a_key.then(|| &*names)?;
            if let Some(near) = names.resource_for(reference) {
                return Some(report_similar(context, reference, near, Severity::Error));
            } else if context.is_producing_output {
                return None;
            }
            // Past the limit, the unused name gets its own warning in place of this one.
            let loosely = || (index < MAX_SUGGESTIONS).then(|| names.unused_for(reference))?;
            let near = names.value_for(reference).or_else(loosely)?;
            Some(report_similar(context, reference, near, Severity::Warning))
        };
        check_prefix(context, reference).or_else(near)
    };
    context.unknown_references().enumerate().filter_map(lint).collect()
}

/// A name that a reference may have been intended for.
#[derive(Clone, Copy)]
struct Known<'a> {
    name: &'a str,
    /// What has the name, for a message.
    kind: &'static str,
}

struct KnownNames<'a> {
    project: &'a str,
    resources: NameIndex<Known<'a>>,
    variables: NameIndex<Known<'a>>,
    keys_by_namespace: HashMap<&'a str, NameIndex<Known<'a>>>,
    unused_variables: Vec<Known<'a>>,
    unread_keys: Vec<Known<'a>>,
}

impl<'a> KnownNames<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        let project = program.project.name;
        let known = |kind| move |name| Known { name, kind };
        let indexed = |known: Known<'a>| (known.name, known);
        let resources = program.resources.iter().filter_map(|resource| resource.name.text());
        let variables = program.variables.iter().filter_map(|variable| variable.name.text());
        let unused = unused_variable::unused_variables(program);
        let unused = unused.iter().filter_map(|variable| variable.name.text());
        let mut keys: Vec<&Key> = program.project.keys.iter().collect();
        keys.sort_by_key(|key| (key.namespace(), key.name()));
        let known_key = |key: &'a Key| Known { name: key.short_name(project), kind: "key" };
        let namespaces = keys.chunk_by(|one, other| one.namespace() == other.namespace());
        let namespaces = namespaces.filter_map(|keys| {
            let names = keys.iter().map(|&key| (key.name(), known_key(key)));
            Some((keys.first()?.namespace(), NameIndex::new(names)))
        });
        let read = program.keys_read();
        let unread = keys.iter().filter(|key| key.is_in_project(project) && !read.contains(**key));
        Self {
            project,
            resources: NameIndex::new(resources.map(known("resource")).map(indexed)),
            variables: NameIndex::new(variables.map(known("variable")).map(indexed)),
            keys_by_namespace: namespaces.collect(),
            unused_variables: unused.map(known("unused variable")).collect(),
            unread_keys: unread.map(|&key| known_key(key)).collect(),
        }
    }

    /// Returns the resource whose name the reference misspells. Only a reference with a path counts,
    /// since a name alone is as likely to be a config key.
    fn resource_for(&self, reference: &Reference<'_>) -> Option<Known<'a>> {
        reference.path.first().filter(|_| may_name_an_item(reference))?;
        self.resources.find(&reference.name)
    }

    /// Returns the config key or the variable whose name the reference misspells.
    fn value_for(&self, reference: &Reference<'_>) -> Option<Known<'a>> {
        let key = reference.candidates.key()?;
        let near = self.keys_by_namespace.get(key.namespace());
        near.and_then(|keys| keys.find(key.name())).or_else(|| {
            may_name_an_item(reference).then(|| self.variables.find(&reference.name))?
        })
    }

    /// Returns a variable or key that nothing reads, and whose name is at all like the reference's.
    fn unused_for(&self, reference: &Reference<'_>) -> Option<Known<'a>> {
        let key = reference.candidates.key().filter(|key| key.is_in_project(self.project))?;
        let variables = self.unused_variables.iter().filter(|_| may_name_an_item(reference));
        let mut unused = variables.chain(&self.unread_keys);
        unused.find(|known| is_typo_or_rename(known.name, key.name())).copied()
    }
}

/// True if the reference has a form that can name a variable or a resource.
fn may_name_an_item(reference: &Reference<'_>) -> bool {
    !reference.is_placeholder() && !reference.name.contains(':')
}

/// Reports a reference that would be valid without its prefix or spaces, such as `${var.size}`.
fn check_prefix<'a>(context: &Context<'_, 'a>, reference: &'a Reference<'a>) -> Option<Lint<'a>> {
    if reference.is_placeholder()
        || !context.is_defined(&context.program.resolve(name_without_prefix(reference)?))
    {
        return None;
    }
    let path = reference.text().strip_prefix("${")?.strip_suffix('}')?.trim();
    let intended =
        format!("${{{}}}", path.strip_prefix(&format!("{}.", reference.name)).unwrap_or(path));
    let message = format!("nothing in the project is named `{}`", shorten(&reference.name));
    let finding = RULE
        .finding(context.program.place(reference.span), message)
        .label("a reference must start with the name itself, with no prefix or space before it")
        .help(Help::did_you_mean(&intended));
    let change = Change::Replace(reference, Replacement::Text(intended));
    Some(Lint::at_reference(reference, finding).with_proposals([structure_error::typo_fix(change)]))
}

/// Reports a reference whose name is similar to a known one.
fn report_similar<'a>(
    context: &Context<'_, 'a>,
    reference: &'a Reference<'a>,
    Known { name: near, kind }: Known<'_>,
    severity: Severity,
) -> Lint<'a> {
    let message = format!(
        "nothing in the project is named `{}`, but the {kind} `{}` has a similar name",
        shorten(&reference.name),
        shorten(near)
    );
    let declaration = yaml_snippet(
        &nest_under(&["config", &reference.name, "type"], Value::Null),
        if reference.path.is_empty() { "string" } else { "TYPE" },
    );
    let finding = RULE
        .finding(context.program.place(reference.span), message)
        .with_severity(severity)
        .label("Pulumi fails here, unless the config has a key of this name")
        .help(help![Help::did_you_mean(near), " If it is a config key, declare it:", declaration])
        .key(reference.name.as_str());
    let opening = if reference.is_placeholder() { PLACEHOLDER_PREFIX } else { "${" };
    let rest = reference.text().strip_prefix(opening).unwrap_or_default();
    let renamed = format!("{opening}{}", rest.replacen(reference.name.as_str(), near, 1));
    let change = Change::Replace(reference, Replacement::Text(renamed));
    Lint::at_reference(reference, finding).with_proposals([structure_error::typo_fix(change)])
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn an_error_is_found_after_thousands_of_other_unknown_names() {
        let outputs = Vec::from_iter((0..3000).map(|n| format!("o{n}: '${{other{n}}}'"))).join(",");
        let body = format!("variables: {{size: 1}}\noutputs: {{{outputs}, last: '${{var.size}}'}}");
        assert_eq!(RULE.sample(&body, ""), ["error: nothing in the project is named `var`"]);
    }
}
