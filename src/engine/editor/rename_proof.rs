//! Proves that a rename changes nothing that is deployed. The proof of a fix cannot, since it knows a
//! hidden value by the name of its key. So this one compares snapshots, in which a hole is named.

use crate::config::Files;
use crate::diagnostic::Finding;
use crate::engine::{check, values};
use crate::program::Program;
use crate::text::shorten;
use crate::yaml::Value;

/// `names` are the old name and the new. The error is a sentence for the user.
pub(super) fn prove(before: &Program<'_>, after: &Files, names: [&str; 2]) -> Result<(), String> {
    let project = &before.project;
    for release in project.releases.proven().into_iter().filter(|release| before.runs_on(*release))
    {
        let [old, new] = [project.files, after]
            .map(|files| values::values_for_comparison(files, None, Some(release)));
        let (old, new) =
            (old.map_err(|failure| failure.message)?, new.map_err(|failure| failure.message)?);
        for (old, new) in old.iter().zip(&new) {
            let [was, is] = [old, new]
                .map(|stack| without_names(&with_identities(stack.snapshot(Vec::new())), names));
            if was != is || old.stops.len() != new.stops.len() {
                return Err(format!("it would change what is deployed on {}", shorten(old.name())));
            }
        }
    }
    let [was, is] = [project.files, after].map(errors);
    let count =
        |errors: &[Finding], rule: &str| errors.iter().filter(|error| error.rule == rule).count();
    match is.iter().find(|error| count(&is, error.rule) > count(&was, error.rule)) {
        Some(error) => Err(format!("it would cause an error: {}", error.message)),
        None => Ok(()),
    }
}

/// Any edit makes a rendered file stale, so that is left out.
fn errors(files: &Files) -> Vec<Finding> {
    check(&Files { generated: None, ..files.clone() }, None)
        .findings
        .into_iter()
        .filter(Finding::is_error)
        .collect()
}

/// Takes each resource's `name` out of its entry, and lists the names by which Pulumi knows the resources.
fn with_identities(mut snapshot: Value) -> Deployment {
    let mut identities = Vec::new();
    if let Value::Map(sections) = &mut snapshot
        && let Some(Value::Map(resources)) = sections.get_mut("resources")
    {
        for (entry_name, resource) in resources.iter_mut() {
            let Value::Map(fields) = resource else { continue };
            identities
                .push(fields.shift_remove("name").unwrap_or(Value::string(entry_name.clone())));
        }
    }
    Deployment { identities, rest: snapshot }
}

#[derive(PartialEq)]
struct Deployment {
    identities: Vec<Value>,
    rest: Value,
}

/// Identities keep their names, since they must not change at all.
fn without_names(compared: &Deployment, mut names: [&str; 2]) -> Deployment {
    // One name may be a part of the other.
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    Deployment { identities: compared.identities.clone(), rest: blotted(&compared.rest, names) }
}

fn blotted(value: &Value, names: [&str; 2]) -> Value {
    let blot =
        |text: &str| names.iter().fold(text.to_owned(), |text, name| text.replace(name, "\0"));
    match value {
        Value::String(text) => Value::string(blot(text)),
        Value::List(items) => Value::List(items.iter().map(|item| blotted(item, names)).collect()),
        Value::Map(entries) => {
            Value::map(entries.iter().map(|(name, value)| (blot(name), blotted(value, names))))
        }
        scalar => scalar.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compared(resources: &str) -> Deployment {
        let root = crate::yaml::load(&format!("resources: {resources}"), false).unwrap().root;
        without_names(&with_identities(crate::config::literal(&root)), ["db", "db2"])
    }

    #[test]
    fn a_resource_may_change_its_entry_and_not_its_identity() {
        let before = compared("{db: {}, web: {host: '${db.host}'}}");
        assert!(before == compared("{db2: {name: db}, web: {host: '${db2.host}'}}"));
        assert!(before != compared("{db2: {}, web: {host: '${db2.host}'}}"));
        assert!(before != compared("{db2: {name: db}, web: {host: '[error]'}}"));
    }
}
