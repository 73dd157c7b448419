//! `schema`: the provider packages that a program uses.

use crate::config::{Files, Project};
use crate::program::{Dialect, Program};
use crate::schema::Token;
use crate::text::OrderedMap;
use crate::yaml::Node;

pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    /// What `pulumi package get-schema` takes: the source, then any parameters.
    pub arguments: Vec<String>,
    pub tokens: Vec<Token<'a>>,
}

/// One entry for each package and version.
pub(crate) fn packages(files: &Files) -> Vec<Wanted<'_>> {
    let all = Program::read(Project::read(files, None), Default::default(), Dialect::Native).tokens;
    let literal = |token: &Token<'_>| {
        token.version.filter(|version| !version.contains('$')).map(str::to_owned)
    };
    let mut versions: foldhash::HashMap<&str, String> = Default::default();
    for (package, version) in
        all.iter().filter_map(|token| Some((token.package(), literal(token)?)))
    {
        versions.entry(package).or_insert(version);
    }
    let mut wanted: OrderedMap<(&str, Option<String>), Vec<Token>> = OrderedMap::default();
    for token in all {
        let version = literal(&token).or_else(|| versions.get(token.package()).cloned());
        wanted.entry((token.package(), version)).or_default().push(token);
    }
    let declared = files.project.root().get("packages");
    let arguments =
        |name: &str, version| arguments(name, version, declared.and_then(|it| it.get(name)));
    wanted
        .into_iter()
        .map(|((name, version), tokens)| Wanted {
            name,
            arguments: arguments(name, version),
            tokens,
        })
        .collect()
}

/// `declared` is the package's entry under `packages:`, which is a source or a record.
fn arguments(name: &str, version: Option<String>, declared: Option<&Node>) -> Vec<String> {
    let field = |name: &str| declared?.get(name);
    let source = declared.and_then(Node::text).or_else(|| field("source")?.text()).unwrap_or(name);
    let version = field("version")
        .and_then(Node::text)
        .or(version.as_deref())
        .filter(|_| !source.contains('@'));
    let source = version.map_or(source.to_owned(), |version| format!("{source}@{version}"));
    let parameters = field("parameters").into_iter().flat_map(Node::items).filter_map(Node::text);
    std::iter::once(source).chain(parameters.map(str::to_owned)).collect()
}
