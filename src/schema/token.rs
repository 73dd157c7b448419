//! The names of resource types and functions, and how the language host finds them in a schema.

use crate::yaml::Node;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TokenKind {
    Resource,
    Function,
}

/// A resource type or function, as the program spells it.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub node: &'a Node,
    pub text: &'a str,
    /// These two are its options, where they are literals.
    pub version: Option<&'a str>,
    pub download_url: Option<&'a str>,
}

impl<'a> Token<'a> {
    pub fn new(kind: TokenKind, node: &'a Node, options: Option<&'a Node>) -> Option<Self> {
        let text = node.text()?;
        let option = |name: &str| options?.field(name)?.text().filter(|text| !text.contains('$'));
        let (version, download_url) = (option("version"), option("pluginDownloadURL"));
        Some(Self {
            kind,
            node,
            text: text.strip_prefix("fn::").unwrap_or(text),
            version,
            download_url,
        })
    }

    pub fn is_a_provider(&self) -> bool {
        self.text.starts_with("pulumi:providers:")
    }

    pub fn package(&self) -> &'a str {
        package_of(self.text)
    }
}

pub(super) fn package_of(token: &str) -> &str {
    let provided = token.strip_prefix("pulumi:providers:");
    provided.or_else(|| token.split(':').next()).unwrap_or_default()
}

/// The tokens that the host looks for, in any letter case: `aws:s3:Bucket` finds
/// `aws:s3/bucket:Bucket`, and `docker:Image` finds `docker:index/image:Image`.
pub(super) fn forms(spelling: &str) -> Option<[String; 2]> {
    let [package, module, name] = parts(spelling)?;
    Some([format!("{package}:{module}:{name}"), format!("{package}:{module}/{name}:{name}")])
}

pub(super) fn find<'a, T>(
    table: &'a BTreeMap<String, T>,
    spelling: &str,
) -> Option<(&'a String, &'a T)> {
    if table.is_empty() {
        return None;
    }
    forms(spelling)?.iter().find_map(|form| {
        let any_case = || table.iter().find(|(token, _)| token.eq_ignore_ascii_case(form));
        table.get_key_value(form).or_else(any_case)
    })
}

/// Finds a token whose module is the spelled one once the schema's `moduleFormat` is applied to it.
pub(super) fn find_by_module<'a, T>(
    table: &'a BTreeMap<String, T>,
    spelling: &str,
    format: &regex_lite::Regex,
) -> Option<&'a T> {
    let wanted = parts(spelling)?;
    let is_wanted = |token: &str| {
        let [package, module, name] = parts(token)?;
        Some([package, format.captures(module)?.get(1)?.as_str(), name] == wanted)
    };
    table.iter().find(|(token, _)| is_wanted(token) == Some(true)).map(|(_, item)| item)
}

/// Package, module and name. A token with no module is in `index`.
pub(super) fn parts(token: &str) -> Option<[&str; 3]> {
    match token.split(':').collect::<Vec<_>>()[..] {
        [package, name] => Some([package, "index", name]),
        [package, module, name] => Some([package, module, name]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_providers_own_token_belongs_to_its_package() {
        assert_eq!(["aws:s3:Bucket", "pulumi:providers:aws", "aws"].map(package_of), ["aws"; 3]);
    }

    #[test]
    fn a_short_spelling_finds_the_schemas_token() {
        let table = BTreeMap::from(
            ["p:index/image:Image", "p:s3/bucket:Bucket"].map(|text| (text.to_owned(), ())),
        );
        let found = |spelling| find(&table, spelling).map(|(token, ())| token.as_str());
        assert_eq!(found("p:Image"), Some("p:index/image:Image"));
        assert_eq!(found("p:s3:Bucket"), Some("p:s3/bucket:Bucket"));
        assert_eq!(["p:Bucket", "p", "p:s3:bucket:Bucket"].map(found), [None; 3]);
    }
}
