//! Lists every place where a project's files name a symbol. Navigation and rename use this list.

use crate::config::{Declaration, File, Key, Project, inline_config};
use crate::program::{Alias, Item, PLACEHOLDER_PREFIX, ParameterId, Program, Reference, Target};
use crate::text::{Location, Span};
use crate::yaml::Node;
use std::path::Path;

/// Something with a name: a config key, an alias, or an item (a variable or a resource).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Symbol {
    Key(Key),
    Alias(ParameterId),
    Item(Item),
}

impl Symbol {
    /// Returns the symbol's name, without the namespace in the case of a key.
    pub fn name<'s>(&'s self, program: &'s Program<'_>) -> &'s str {
        match self {
            Self::Key(key) => key.name(),
            Self::Alias(id) => program.parameters[*id].declaration.spelling,
            Self::Item(item) => program.item_name(*item).text().unwrap_or_default(),
        }
    }

    /// Returns the binding's alias, if this symbol is the alias or variable of a generated binding.
    pub fn binding_alias<'a>(&self, program: &Program<'a>) -> Option<Alias<'a>> {
        let alias = match self {
            Self::Alias(id) => program.parameter_alias(*id),
            Self::Item(Item::Variable(id)) => program.variable_alias(*id),
            _ => None,
        };
        alias.filter(|alias| alias.declaration.is_generated)
    }

    /// Maps a generated binding to its key (`portText` to `port`), since users think of the two as
    /// one. Returns any other symbol unchanged.
    pub fn resolve_binding(&self, program: &Program<'_>) -> Self {
        self.binding_alias(program).map_or(self.clone(), |alias| Self::Key(alias.key))
    }
}

/// The syntactic role of a mention, with the node or reference that contains the name.
#[derive(Clone, Copy)]
pub(super) enum MentionKind<'a> {
    /// The map key of the entry that declares or sets the symbol.
    Definition(&'a Node),
    /// The map key of any other entry, such as one under `pyamlfix.types`.
    EntryName(&'a Node),
    /// The value of an alias's `name` field.
    AliasTarget(&'a Node),
    Reference(&'a Reference<'a>),
}

/// One occurrence of a symbol's name in a file.
pub(super) struct Mention<'a> {
    pub symbol: Symbol,
    pub file: &'a File,
    pub kind: MentionKind<'a>,
}

impl Mention<'_> {
    pub fn is_definition(&self) -> bool {
        matches!(self.kind, MentionKind::Definition(_))
    }

    /// Returns the location of the whole scalar or reference.
    pub fn place(&self) -> Location {
        self.file.locate(match self.kind {
            MentionKind::Definition(node)
            | MentionKind::EntryName(node)
            | MentionKind::AliasTarget(node) => node.span,
            MentionKind::Reference(reference) => reference.span,
        })
    }

    /// Returns the location of the name alone, such as the `db` in `${db.port}`.
    pub fn name_location(&self, program: &Program<'_>) -> Location {
        let mut place = self.place();
        if let Some(span) =
            find_name(place.span.slice(&place.source.text), self.symbol.name(program))
        {
            place.span = span.shifted(place.span.start);
        }
        place
    }

    pub fn is_at(&self, path: &Path, offset: usize) -> bool {
        let place = self.place();
        place.source.path == path && place.span.touches(offset)
    }
}

/// Returns the span of `name` in text such as `shop:name` or `${name.field}`.
pub(super) fn find_name(spelling: &str, name: &str) -> Option<Span> {
    let skipped =
        if spelling.starts_with(PLACEHOLDER_PREFIX) { PLACEHOLDER_PREFIX.len() } else { 0 };
    let mut spans =
        spelling.match_indices(name).map(|(start, _)| Span::new(start, start + name.len()));
    spans.find(|span| {
        let before = Span::new(0, span.start).slice(spelling).chars().next_back();
        let after = Span::new(span.end, spelling.len()).slice(spelling).chars().next();
        span.start >= skipped
            && before.is_none_or(|ch| "{:\"' ".contains(ch))
            && after.is_none_or(|ch| "}.[|>\"' ".contains(ch))
    })
}

/// Returns every mention of every symbol in the project, starting with the stack files.
pub(super) fn mentions<'a>(program: &'a Program<'a>) -> Vec<Mention<'a>> {
    let (project, file) = (&program.project, program.project.program);
    let mut all: Vec<Mention> = project
        .files
        .stacks
        .iter()
        .flat_map(|file| mentions_in_stack_file(project, file))
        .collect();
    all.extend(
        project
            .declarations
            .iter()
            .flat_map(|declaration| mentions_in_declaration(project, declaration)),
    );
    all.extend(mentions_in_types_and_template(project));
    let aliases = program
        .parameters
        .with_ids()
        .filter(|(_, parameter)| parameter.declaration.aliased_key().is_some());
    let aliases =
        aliases.map(|(id, parameter)| (Symbol::Alias(id), &parameter.declaration.entry.key));
    let variables = program
        .variables
        .with_ids()
        .map(|(id, variable)| (Symbol::Item(Item::Variable(id)), variable.name));
    let resources = program
        .resources
        .with_ids()
        .map(|(id, resource)| (Symbol::Item(Item::Resource(id)), resource.name));
    for (symbol, name) in aliases.chain(variables).chain(resources) {
        all.push(Mention { symbol, file, kind: MentionKind::Definition(name) });
    }
    all.extend(program.references.iter().filter_map(|reference| {
        Some(Mention {
            symbol: referenced_symbol(program, reference)?,
            file,
            kind: MentionKind::Reference(reference),
        })
    }));
    all
}

fn mentions_in_stack_file<'a>(project: &Project<'_>, file: &'a File) -> Vec<Mention<'a>> {
    let own = file.root().get("config").into_iter().flat_map(Node::entries);
    let inline = file.root().get("environment").into_iter().flat_map(inline_config);
    let mentions = own.chain(inline).filter_map(|(spelling, entry)| {
        let symbol = Symbol::Key(Key::parse(spelling, project.name)?);
        Some(Mention { symbol, file, kind: MentionKind::Definition(&entry.key) })
    });
    mentions.collect()
}

/// Returns the mentions of a config key in a declaration: its map key (unless it declares an alias)
/// and its `name` field. A declaration that is not an alias may have a `name` too.
fn mentions_in_declaration<'a>(
    project: &Project<'_>,
    declaration: &Declaration<'a>,
) -> Vec<Mention<'a>> {
    let Some(key_path) = project.key_path_of(declaration) else { return Vec::new() };
    let definition = declaration
        .aliased_key()
        .is_none()
        .then_some(MentionKind::Definition(&declaration.entry.key));
    let target = declaration.attribute("name").filter(|_| !declaration.is_read_by_cli());
    let kinds = definition.into_iter().chain(target.map(MentionKind::AliasTarget));
    let mention =
        |kind| Mention { symbol: Symbol::Key(key_path.key.clone()), file: declaration.file, kind };
    kinds.map(mention).collect()
}

/// Returns the keys under `pyamlfix.types`, and under `template.config` (`pulumi new`'s prompts).
fn mentions_in_types_and_template<'a>(project: &Project<'a>) -> Vec<Mention<'a>> {
    let project_file = &project.files.project;
    let pinned = project.pyamlfix_blocks().map(|(file, block)| (file, block.get("types")));
    let template =
        project_file.root().get("template").map(|block| (project_file, block.get("config")));
    let mut found = Vec::new();
    for (file, map) in pinned.chain(template) {
        found.extend(map.into_iter().flat_map(Node::entries).filter_map(|(spelling, entry)| {
            let symbol = Symbol::Key(project.parse_key_path(spelling)?.key);
            Some(Mention { symbol, file, kind: MentionKind::EntryName(&entry.key) })
        }));
    }
    found
}

/// Returns the symbol that a reference resolves to, assuming that the stack sets every key.
fn referenced_symbol(program: &Program<'_>, reference: &Reference<'_>) -> Option<Symbol> {
    match program.targets(&reference.candidates).next()? {
        Target::Key(key) => Some(Symbol::Key(key.clone())),
        Target::Parameter(id) if program.parameters[id].declaration.aliased_key().is_some() => {
            Some(Symbol::Alias(id))
        }
        Target::Parameter(_) => reference.candidates.key().cloned().map(Symbol::Key),
        Target::Item(item) => Some(Symbol::Item(item)),
        Target::Pulumi => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_after_its_namespace_and_before_its_path() {
        for (spelling, name, start) in [
            ("db:db", "db", 3),
            ("${db.db}", "db", 2),
            ("'shop:config:db'", "db", 13),
            ("$<config:config|string>", "config", 9),
            ("${[\"mydb:db\"]}", "db", 9),
        ] {
            assert_eq!(find_name(spelling, name).map(|span| span.start), Some(start), "{spelling}");
        }
    }
}
