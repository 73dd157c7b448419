//! Finds the value of a key on a stack, and says what Pulumi alone would deliver for it.

use super::host::{self, Era, Raw};
use super::{Address, File, Project, Stack, Step, call, cli, is_secret, literal};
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

fn any_node(node: &Node, test: &impl Fn(&Node) -> bool) -> bool {
    test(node) || node.children().any(|child| any_node(child, test))
}

fn is_expression(node: &Node) -> bool {
    call(node).is_some() || node.text().is_some_and(|it| it.contains("${") || it.contains("$$"))
}

impl<'a> Project<'a> {
    /// The stack file wins over an environment, and that over a default.
    pub fn lookup(&self, stack: &Stack<'a>, address: &Address) -> Lookup<'a> {
        let setting = stack.settings.get(&address.key);
        let default = || {
            let mut declared = self.declared(&address.key);
            declared.find_map(|it| Some((it.file, it.default()?, it.host_only)))
        };
        let root = setting.map(|it| (it.file, &it.entry.value, false)).or_else(default);
        if let Some((_, node, host_only)) = root {
            if is_secret(node) || self.is_declared_secret(&address.key) {
                return Lookup::Hidden(Veil::Secret);
            } else if host_only && any_node(node, &is_expression) {
                return Lookup::Hidden(Veil::Computed);
            }
        }
        let own = root.and_then(|(file, node, host_only)| {
            let origin = match address.path.is_empty() {
                _ if host_only => Origin::Host,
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
        let merges = any_node(node, &|it| it.mapping().is_some());
        let veil = match () {
            () if is_secret(node) => return Lookup::Hidden(Veil::Secret),

            () if stack.environment && (merges || file.stack_name().is_none()) => {
                Some(Veil::Environment)
            }
            () if assembled && merges => Some(Veil::Computed),
            () => any_node(node, &is_secret).then_some(Veil::Secret),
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
        let aliases = self.aliases.values().filter(|it| it.is_secret() && it.file.is(file));
        let mut spans: Vec<Span> = aliases.filter_map(|it| Some(it.default()?.span)).collect();
        collect(file.root(), &mut spans);
        let stack = self.stacks.iter().find(|it| it.name.is_some() && it.name == file.stack_name());
        for key in &self.secret_keys {
            let defaults = self.declared(key).filter(|it| it.file.is(file));
            spans.extend(defaults.filter_map(|it| Some(it.default()?.span)));
            let set = stack.and_then(|stack| stack.settings.get(key)).map(|it| &it.entry.value);
            spans.extend(set.filter(|value| !is_secret(value)).map(|value| value.span));
        }
        spans
    }
}

/// Stops at a secret, whose text may hold the rest of the path.
fn descend<'a>(node: &'a Node, path: &[Step]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, step| match step {
        _ if is_secret(node) => Some(node),
        Step::Field(name) => node.get(name),
        Step::Index(index) => node.items().get(*index),
    })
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
