//! Finds the value of a key on a stack, and says what Pulumi alone would deliver for it.

use super::config::is_expression;
use super::host::{self, Era, Raw};
use super::{Address, File, Key, Project, Stack, Step, cli, is_secret, literal};
use crate::text::{Location, Span, shorten};
use crate::yaml::{Node, Style, Value, quote};

/// Why we cannot know all of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Veil {
    Secret,
    /// An ESC environment may supply or change it.
    Environment,
    /// Pulumi puts it together: from an expression, dotted defaults or another config file.
    Computed,
}

impl Veil {
    pub fn name(self) -> &'static str {
        match self {
            Self::Secret => "secret",
            Self::Environment => "ESC",
            Self::Computed => "computed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A top-level value that passes through the CLI.
    Top,
    /// A value inside a structure.
    Nested,
    /// A default with a dotted key.
    Dotted,
    /// A default that only the language host applies.
    Host,
}

#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub file: &'a File,
    pub node: &'a Node,
    pub origin: Origin,
    /// Set when the value holds a secret, or may be overridden in part or whole.
    pub veil: Option<Veil>,
}

#[derive(Clone, Copy)]
pub(crate) enum Lookup<'a> {
    Missing,
    Hidden(Veil),
    Found(Found<'a>),
}

impl Lookup<'_> {
    pub fn veil(&self) -> Option<Veil> {
        match self {
            Self::Missing => None,
            Self::Hidden(veil) => Some(*veil),
            Self::Found(found) => found.veil,
        }
    }
}

impl<'a> Project<'a> {
    /// The stack file wins over an environment, and that over a default.
    pub fn lookup(&self, stack: &Stack<'a>, address: &Address) -> Lookup<'a> {
        let setting = stack.settings.get(&address.key);
        let default = || {
            let mut declared = self.declared(&address.key);
            declared.find_map(|it| Some((it.file, it.default()?, Some(it))))
        };
        let root = setting.map(|it| (it.file, &it.entry.value, None)).or_else(default);
        if let Some((_, node, declaration)) = root {
            if is_secret(node) || self.is_declared_secret(&address.key) {
                return Lookup::Hidden(Veil::Secret);
            } else if declaration.is_some_and(|it| it.computed) {
                return Lookup::Hidden(Veil::Computed);
            }
        }
        let own = root.and_then(|(file, node, declaration)| {
            let origin = match address.path.is_empty() {
                _ if declaration.is_some_and(|it| it.host_only) => Origin::Host,
                true => Origin::Top,
                false => Origin::Nested,
            };
            Some((file, descend(node, &address.path)?, origin))
        });
        let inner = || {
            let declaration = self.inner_defaults.get(address)?;
            Some((declaration.file, declaration.default()?, Origin::Dotted))
        };
        let assembled = self.assembled.contains(&address.key);
        let Some((file, node, origin)) = own.or_else(inner) else {
            return match () {
                () if stack.environment => Lookup::Hidden(Veil::Environment),
                () if assembled && address.path.is_empty() => Lookup::Hidden(Veil::Computed),
                () => Lookup::Missing,
            };
        };
        let merges = || node.holds(&|it| it.mapping().is_some());
        let veil = match () {
            () if is_secret(node) => return Lookup::Hidden(Veil::Secret),
            () if stack.environment && (merges() || file.stack_name().is_none()) => {
                Some(Veil::Environment)
            }
            () if assembled && merges() => Some(Veil::Computed),
            () => node.holds(&is_secret).then_some(Veil::Secret),
        };
        Lookup::Found(Found { file, node, origin, veil })
    }

    /// Everything in a file that no output may show.
    pub fn secret_spans(&self, file: &File) -> Vec<Span> {
        fn collect(node: &Node, spans: &mut Vec<Span>) {
            match node.only_entry() {
                Some((key, entry)) if is_secret(node) || key.eq_ignore_ascii_case("fn::secret") => {
                    spans.extend((!is_expression(&entry.value)).then_some(entry.value.span));
                }
                _ => node.children().for_each(|child| collect(child, spans)),
            }
        }
        let aliases = self.aliases.values().filter(|it| it.is_secret());
        let whole = self.secret_keys.iter().flat_map(|key| self.declared(key));
        let dotted = self.inner_defaults.iter().filter(|(it, _)| self.is_declared_secret(&it.key));
        let declarations = aliases.chain(whole).chain(dotted.map(|(_, it)| it));
        let defaults = declarations.filter(|it| it.file.is(file)).filter_map(|it| it.default());
        let mut spans: Vec<Span> = defaults.map(|it| it.span).collect();
        collect(file.root(), &mut spans);
        let config = file.stack_name().and(file.root().get("config"));
        for (spelling, entry) in config.into_iter().flat_map(Node::entries) {
            let key = Key::parse(spelling, self.name);
            if key.is_some_and(|key| self.is_declared_secret(&key)) && !is_secret(&entry.value) {
                spans.push(entry.value.span);
            }
        }
        spans
    }
}

/// Stops at a secret, whose text may hold the rest of the path.
fn descend<'a>(node: &'a Node, path: &[Step]) -> Option<&'a Node> {
    path.iter()
        .try_fold(node, |node, step| if is_secret(node) { Some(node) } else { step.child(node) })
}

impl Found<'_> {
    pub fn place(&self) -> Location {
        self.file.at(self.node.span)
    }

    /// The value as the user wrote it, for messages. Secrets inside it are masked.
    pub fn written(&self) -> String {
        fn spell(node: &Node) -> String {
            match node.scalar() {
                Some(scalar) if scalar.style == Style::Plain => scalar.text.to_string(),
                Some(scalar) => quote(&scalar.text),
                None if is_secret(node) => cli::MASK.to_owned(),
                None if node.mapping().is_some() => {
                    let entries =
                        node.entries().map(|(key, it)| format!("{key}: {}", spell(&it.value)));
                    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
                }
                None => format!("[{}]", node.children().map(spell).collect::<Vec<_>>().join(", ")),
            }
        }
        Some(shorten(&spell(self.node)))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| "nothing".into())
    }

    /// The value of a native reference, or `None` when Pulumi refuses it.
    pub fn guessed(&self, era: Era) -> Option<Value> {
        let json = self.file.json;
        match (self.origin, self.node.scalar()) {
            (Origin::Host, _) => Some(literal(self.node)),
            (Origin::Top, Some(scalar)) => Some(host::guess(&cli::text(scalar, json)?, era)),
            (Origin::Dotted, Some(scalar)) => {
                Some(host::guess(&cli::text(scalar, json)?, Era::Older))
            }
            _ => cli::nested(self.node, json),
        }
    }

    /// The value of an alias to a top-level scalar.
    pub fn aliased(&self, raw: Raw) -> Option<Value> {
        let scalar = self.node.scalar()?;
        match self.origin {
            Origin::Host => raw.parse(&scalar.text),
            _ => raw.parse(&cli::text(scalar, self.file.json)?),
        }
    }

    /// Asks a question about the value as it would be once `fix` has quoted it.
    pub fn quoted<T>(&self, ask: impl FnOnce(&Found<'_>) -> T) -> T {
        let mut node = self.node.clone();
        if let crate::yaml::Kind::Scalar(scalar) = &mut node.kind
            && scalar.is_bare()
            && super::read(scalar) != super::Reading::Null
        {
            scalar.style = Style::Double;
        }
        ask(&Found { node: &node, ..*self })
    }
}
