//! The built-in functions of a program, and the provider types that it names.

use crate::yaml::{Entry, Node};

/// A one-key map that the host takes for a function call, by what its argument must be.
pub(crate) enum Call<'a> {
    Invoke {
        function: Option<&'a Node>,
        arguments: Option<&'a Node>,
        options: Option<&'a Node>,
    },
    Join,
    Select,
    Split,
    ToJson,
    /// Gives its argument back, with its secrecy changed.
    Secret,
    /// Takes one string.
    OfText,
    Other,
}

/// What follows `fn::`, in a key that the host may take for a call.
pub(crate) fn function_name(key: &str) -> Option<&str> {
    let (prefix, name) = key.split_at_checked(4)?;
    prefix.eq_ignore_ascii_case("fn::").then_some(name)
}

/// A block that makes a file a program.
pub(crate) fn program_block(root: &Node) -> Option<&Entry> {
    ["resources", "variables", "outputs"].iter().find_map(|name| root.field_entry(name))
}

/// The call that a node is, with its argument.
pub(crate) fn call(node: &Node) -> Option<(Call<'_>, &Node)> {
    let (key, entry) = node.only_entry()?;
    let name = function_name(key)?;
    let argument = &entry.value;
    let call = match name.to_ascii_lowercase().as_str() {
        "invoke" => Call::Invoke {
            function: argument.field("function"),
            arguments: argument.field("arguments"),
            options: argument.field("options"),
        },
        "join" => Call::Join,
        "select" => Call::Select,
        "split" => Call::Split,
        "tojson" => Call::ToJson,
        "secret" | "unsecret" => Call::Secret,
        "tobase64" | "frombase64" | "readfile" | "filebase64" | "filebase64sha256" | "sha1"
        | "stringasset" | "fileasset" | "remoteasset" | "filearchive" | "remotearchive" => {
            Call::OfText
        }
        _ if name.contains(':') => {
            Call::Invoke { function: Some(&entry.key), arguments: Some(argument), options: None }
        }
        _ => Call::Other,
    };
    Some((call, argument))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TokenKind {
    Resource,
    Function,
}

/// A resource type or function, as the program spells it.
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub node: &'a Node,
    pub text: &'a str,
    pub version: Option<&'a str>,
}

impl<'a> Token<'a> {
    pub fn new(kind: TokenKind, node: &'a Node, options: Option<&'a Node>) -> Option<Self> {
        let text = node.text()?;
        let version = options.and_then(|options| options.field("version")?.text());
        Some(Self { kind, node, text: text.strip_prefix("fn::").unwrap_or(text), version })
    }

    pub fn package(&self) -> &'a str {
        package_of(self.text)
    }
}

pub(crate) fn package_of(token: &str) -> &str {
    let provided = token.strip_prefix("pulumi:providers:");
    provided.or_else(|| token.split(':').next()).unwrap_or_default()
}

/// Every provider type in a program. Pulumi's own, and ones with placeholders, are left out.
pub(crate) fn tokens(program: &Node) -> Vec<Token<'_>> {
    fn functions<'a>(node: &'a Node, found: &mut Vec<Token<'a>>) {
        if let Some((Call::Invoke { function: Some(function), options, .. }, _)) = call(node) {
            found.extend(Token::new(TokenKind::Function, function, options));
        }
        node.children().for_each(|child| functions(child, found));
    }
    let resources = program.field("resources").into_iter().flat_map(Node::children);
    let mut found: Vec<Token> = resources
        .filter_map(|it| Token::new(TokenKind::Resource, it.field("type")?, it.field("options")))
        .collect();
    for section in ["variables", "resources", "outputs"] {
        program.field(section).into_iter().for_each(|node| functions(node, &mut found));
    }
    found.retain(|token| token.package() != "pulumi" && !token.text.contains('$'));
    found
}
