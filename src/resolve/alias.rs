//! The typed aliases that a program already has.

use super::{Part, Type, parts};
use crate::pulumi::host::Raw;
use crate::pulumi::{Call, Declaration, Key, Project, call};
use crate::text::OrderedMap;
use crate::yaml::Node;

#[derive(Clone)]
pub(crate) struct Alias<'a> {
    pub key: Key,
    /// `None` for the types that we never write.
    pub raw: Option<Raw>,
    /// Pulumi sees that a key is secret only when the alias names it without a namespace.
    pub strips_secrecy: bool,
    pub declaration: Declaration<'a>,
}

/// By the name that a reference uses: an alias, or a variable that restores an alias's secrecy.
pub(super) fn find<'a>(project: &Project<'a>) -> OrderedMap<&'a str, Alias<'a>> {
    let read = |declaration: &Declaration<'a>| {
        let spelling = declaration.alias_of()?;
        let ty = declaration.attribute("type").and_then(Node::text).and_then(Type::of_pulumi);
        Some(Alias {
            key: Key::parse(spelling, project.name)?,
            raw: ty.and_then(|(ty, _)| ty.raw().filter(|_| ty != Type::Integer)),
            strips_secrecy: spelling.contains(':') && !declaration.is_secret(),
            declaration: *declaration,
        })
    };
    let mut aliases: OrderedMap<&str, Alias> =
        project.aliases.iter().filter_map(|(name, it)| Some((*name, read(it)?))).collect();
    for (name, variable) in project.section("variables").into_iter().flat_map(Node::entries) {
        if let Some(alias) = guarded(&variable.value, &aliases, project.name) {
            aliases.insert(name, alias);
        }
    }
    aliases
}

/// `fn::select: [0, [alias, something made of the key itself]]`
fn guarded<'a>(
    node: &Node,
    aliases: &OrderedMap<&str, Alias<'a>>,
    project: &str,
) -> Option<Alias<'a>> {
    let (Call::Select, argument) = call(node)? else { return None };
    let [index, choices] = argument.items() else { return None };
    let [chosen, witness] = choices.items() else { return None };
    let name = chosen.text()?.strip_prefix("${")?.strip_suffix('}')?;
    let alias = aliases.get(name).filter(|_| index.text() == Some("0"))?;
    let witness = call(witness).map_or(witness, |(_, argument)| argument).text()?;
    let names_key = |(_, part): (_, Part)| match part {
        Part::Reference { root, .. } => Key::parse(&root, project).as_ref() == Some(&alias.key),
        _ => false,
    };
    parts(witness).any(names_key).then(|| Alias { strips_secrecy: false, ..alias.clone() })
}
