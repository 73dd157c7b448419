//! Tokens, which name resource types and functions (`aws:s3/bucket:Bucket`), and the rules by which
//! the language host finds them in a schema.

use crate::yaml::Node;
use std::cell::LazyCell;
use std::collections::BTreeMap;

pub(super) const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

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
    /// The `version` option if it is a literal, or else that of the provider resource in use.
    pub version: Option<&'a str>,
    /// The `pluginDownloadURL` option, if it is a literal.
    pub download_url: Option<&'a str>,
    /// For a Helm resource, the `chart` if it may be the path of a local folder.
    pub chart: Option<&'a str>,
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
            chart: None,
        })
    }

    /// Reads the type of the resource that `resource` defines.
    pub fn of_resource(resource: &'a Node) -> Option<Self> {
        let token =
            Self::new(TokenKind::Resource, resource.field("type")?, resource.field("options"))?;
        let is_helm = token.text.starts_with("kubernetes:helm.sh/");
        let chart = is_helm.then(|| local_chart_path(resource.field("properties")?)).flatten();
        Some(Self { chart, ..token })
    }

    pub fn is_provider(&self) -> bool {
        self.text.starts_with("pulumi:providers:")
    }

    pub fn is_stack_reference(&self) -> bool {
        self.text == STACK_REFERENCE
    }

    pub fn package(&self) -> &'a str {
        package_of(self.text)
    }
}

fn local_chart_path(properties: &Node) -> Option<&str> {
    let has_repository = properties.get("repositoryOpts").is_some();
    let written = properties.get("chart").filter(|_| !has_repository)?.text()?;
    let path = written.strip_prefix("${pulumi.cwd}/").unwrap_or(written);
    (!path.contains('$') && !path.contains("://")).then_some(path)
}

pub(super) fn provider_token(package: &str) -> String {
    format!("pulumi:providers:{package}")
}

/// Returns the shortest spelling that is sure to resolve to a token, such as `aws:s3:Bucket` or
/// `random:RandomPet`.
pub(crate) fn short_spelling(token: &str) -> String {
    let Some([package, module, name]) = token_parts(token) else { return token.to_owned() };
    match module
        .rsplit_once('/')
        .filter(|(_, last)| last.eq_ignore_ascii_case(name))
        .map_or(module, |(start, _)| start)
    {
        "index" => format!("{package}:{name}"),
        module => format!("{package}:{module}:{name}"),
    }
}

/// Strips the API version date from an Azure token: `azure-native:web/v20240101:WebApp` becomes
/// `azure-native:web:WebApp`. Returns `None` if the token has no date.
pub(super) fn undated_token(spelling: &str) -> Option<String> {
    let [package, module, name] = token_parts(spelling)?;
    let (module, date) = module.split_once("/v20")?;
    date.starts_with(|letter: char| letter.is_ascii_digit())
        .then(|| format!("{package}:{module}:{name}"))
}

/// Returns a token's package: `aws` for both `aws:s3:Bucket` and `pulumi:providers:aws`.
pub(super) fn package_of(token: &str) -> &str {
    let provided = token.strip_prefix("pulumi:providers:");
    provided.or_else(|| token.split(':').next()).unwrap_or_default()
}

/// Returns the tokens that the host tries for a spelling, ignoring case: `aws:s3:Bucket` finds
/// `aws:s3/bucket:Bucket`, and `docker:Image` finds `docker:index/image:Image`.
pub(super) fn candidates(spelling: &str) -> Option<[String; 2]> {
    let [package, module, name] = token_parts(spelling)?;
    Some([format!("{package}:{module}:{name}"), format!("{package}:{module}/{name}:{name}")])
}

/// Finds the entry that a spelling resolves to in a map keyed by token.
pub(super) fn find<'a, T>(
    table: &'a BTreeMap<String, T>,
    spelling: &str,
) -> Option<(&'a String, &'a T)> {
    if table.is_empty() {
        return None;
    }
    candidates(spelling)?.iter().find_map(|form| {
        let any_case = || table.iter().find(|(token, _)| token.eq_ignore_ascii_case(form));
        table.get_key_value(form).or_else(any_case)
    })
}

/// Finds the token that a spelling resolves to in a list, falling back to the `moduleFormat`.
pub(super) fn find_among<'a>(
    tokens: &'a [String],
    spelling: &str,
    module_format: Option<&str>,
) -> Option<&'a str> {
    let by_form = candidates(spelling)?.iter().find_map(|form| {
        tokens
            .iter()
            .filter(|token| token.eq_ignore_ascii_case(form))
            .min_by_key(|token| *token != form)
    });
    by_form.map(String::as_str).or_else(|| find_by_module(tokens.iter(), spelling, module_format?))
}

/// Finds a token whose module matches the spelling after the schema's `moduleFormat` regex is
/// applied to it.
pub(super) fn find_by_module<'a>(
    tokens: impl Iterator<Item = &'a String>,
    spelling: &str,
    format: &str,
) -> Option<&'a str> {
    let [package, module, name] = token_parts(spelling)?;
    let same_named = tokens.filter_map(|token| match token_parts(token)? {
        [token_package, token_module, token_name]
            if (token_package, token_name) == (package, name) =>
        {
            Some((token, token_module))
        }
        _ => None,
    });
    let format = LazyCell::new(|| regex_lite::Regex::new(format).ok());
    let shortened =
        |token_module: &'a str| Some(format.as_ref()?.captures(token_module)?.get(1)?.as_str());
    same_named
        .filter(|(_, token_module)| shortened(token_module) == Some(module))
        .map(|(token, _)| token.as_str())
        .next()
}

/// Splits a token into package, module and name. The module defaults to `index`.
pub(crate) fn token_parts(token: &str) -> Option<[&str; 3]> {
    let (package, rest) = token.split_once(':')?;
    let (module, name) = rest.split_once(':').unwrap_or(("index", rest));
    (!name.contains(':')).then_some([package, module, name])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_providers_own_token_belongs_to_its_package() {
        assert_eq!(["aws:s3:Bucket", "pulumi:providers:aws", "aws"].map(package_of), ["aws"; 3]);
    }

    #[test]
    fn a_shortened_token_still_resolves_in_the_host() {
        let tokens = ["aws:s3/bucket:Bucket", "tls:index/key:Key", "kubernetes:core/v1:Pod"];
        assert_eq!(
            tokens.map(short_spelling),
            ["aws:s3:Bucket", "tls:Key", "kubernetes:core/v1:Pod"]
        );
    }

    #[test]
    fn only_a_date_makes_a_dated_type() {
        assert_eq!(undated_token("a:web/v20240101preview:App").as_deref(), Some("a:web:App"));
        assert_eq!(undated_token("kubernetes:autoscaling/v2:Scale"), None);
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
