//! The names and values in the config that a provider's types do not have. The host checks none of them.

use super::{Position, Survey};
use crate::config::{Address, File, is_secret};
use crate::deliver::{Mismatch, MismatchKind, UnknownProperty};
use crate::grammar::Reaction;
use crate::schema::{Schema, TypedRecord};
use crate::yaml::Node;
use foldhash::HashSet;

/// A mismatch inside the value of a key.
pub(crate) struct ConfigMismatch<'a> {
    pub mismatch: Mismatch<'a>,
    pub address: Address,
    pub stack: Option<&'a str>,
}

/// In the values that references take to a provider, and in the settings that providers read themselves.
pub(crate) fn config_mismatches<'a>(survey: &Survey<'a>) -> Vec<ConfigMismatch<'a>> {
    let (program, mut found, mut seen) = (survey.program, Vec::new(), HashSet::default());
    let mut search = |file: &'a File,
                      node: &'a Node,
                      position: Position<'a>,
                      address: &Address,
                      stack: Option<&'a str>| {
        if seen.insert((&file.source.path, node.span, position)) {
            let mut search = Search { schema: &program.schema, file, found: Vec::new() };
            search.value(node, position, None);
            found.extend(search.found.into_iter().map(|mismatch| ConfigMismatch {
                mismatch,
                address: address.clone(),
                stack,
            }));
        }
    };
    for used in survey.uses.iter().filter(|used| used.position.may_have_names()) {
        for stack in used
            .arrivals
            .iter()
            .filter(|arrival| arrival.lookup.hidden().is_none())
            .map(|arrival| arrival.stack)
        {
            let (file, whole) = match stack.settings.get(&used.address.key) {
                Some(setting) => (setting.file, Some(&setting.entry.value)),
                None => match program.project.declared(&used.address.key).next() {
                    Some(declaration) => (declaration.file, declaration.default()),
                    None => continue,
                },
            };
            if let Some(node) = used.address.path.iter().fold(whole, |node, step| step.child(node?))
            {
                search(file, node, used.position, &used.address, stack.name);
            }
        }
    }
    for &stack in &survey.stacks {
        for (key, setting) in
            stack.settings.iter().filter(|(_, setting)| setting.entry.value.scalar().is_none())
        {
            let address = Address::whole(key);
            search(
                setting.file,
                &setting.entry.value,
                Position::of_setting(program, &address),
                &address,
                stack.name,
            );
        }
    }
    found
}

struct Search<'a> {
    schema: &'a Schema,
    file: &'a File,
    found: Vec<Mismatch<'a>>,
}

impl<'a> Search<'a> {
    fn value(&mut self, node: &'a Node, position: Position<'a>, outer: Option<TypedRecord<'a>>) {
        if !position.may_have_names() || is_secret(node) {
            return;
        }
        if let Some((choices, authority)) = position.choices_without(node) {
            self.note(MismatchKind::Choice { node, choices, authority }, node);
        }
        for (_, item) in
            node.items().iter().enumerate().filter(|(index, _)| !position.passes_over(*index))
        {
            self.value(item, position.item(), outer);
        }
        let record = position.record(self.schema);
        for (name, entry) in node.entries() {
            match record {
                Some(record) if record.lacks(name) => self.note(
                    MismatchKind::Property(UnknownProperty {
                        key: &entry.key,
                        map: node,
                        record,
                        outer,
                    }),
                    &entry.key,
                ),
                _ => self.value(&entry.value, position.field(name, self.schema), record.or(outer)),
            }
        }
    }

    fn note(&mut self, kind: MismatchKind<'a>, node: &Node) {
        self.found.push(Mismatch {
            kind,
            file: self.file,
            span: node.span,
            reaction: Reaction::Ignores,
            input: None,
        });
    }
}
