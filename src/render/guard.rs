//! Makes a rendered program fail on any stack but its own.
//!
//! The host goes on after a variable fails, and registers every resource that does not use it.
//! So each resource takes the guard, an empty list, as an option that a list leaves unchanged.

use crate::bind::{Rewrite, call, select};
use crate::program::escape;
use crate::yaml::{Node, Value};

pub(super) fn add(rewrite: &mut Rewrite<'_>, stack: &str) {
    let Rewrite { program, binder, draft, .. } = rewrite;
    let project = &program.project;
    let between = |name: &str| Value::string(format!("/{name}/"));
    // Two pieces when the names are equal, and otherwise one, so that index 1 is out of bounds.
    let pieces =
        call("split", Value::List(vec![between(&escape(stack)), between("${pulumi.stack}")]));
    let empty_list = select(0, Value::List(vec![Value::List(Vec::new()), select(1, pieces)]));
    let wish =
        format!("pyamlfix-rendered-for-{}", stack.replace(|it: char| !it.is_alphanumeric(), "-"));
    let guard = Value::string(format!("${{{}}}", binder.variable(&wish, empty_list)));
    for resource in project.section("resources").into_iter().flat_map(Node::children) {
        let options = resource.field("options");
        // With both options taken, it waits for another resource, which is guarded.
        let mut free = ["dependsOn", "providers"]
            .into_iter()
            .filter(|name| options.is_none_or(|it| it.field(name).is_none()));
        if let (Some(option), Some(_)) = (free.next(), resource.mapping()) {
            draft.add_under(resource, "options", vec![(option.into(), guard.clone())]);
        }
    }
}
