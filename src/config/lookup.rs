//! Finds where the value of a key is written for a stack.

use super::{
    File, HiddenReason, Key, KeyPath, Project, ResolvedScalar, Stack, Step, is_secret,
    resolve_scalar,
};
use crate::text::Location;
use crate::yaml::{Kind, Node, Style};

/// Where a value is written, which determines how Pulumi converts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// The whole value of a key, which passes through the CLI.
    Top,
    /// A value inside a structure.
    Nested,
    /// A default with a dotted key, such as `db.port: 5432`.
    Dotted,
    /// A default that only the language host applies.
    Host,
    /// A value inside JSON text. Its span covers the whole JSON string.
    JsonText,
}

/// A config value as it is written in a file.
#[derive(Clone)]
pub(crate) struct WrittenValue<'a> {
    pub file: &'a File,
    pub node: Node,
    pub placement: Placement,
    /// Set if the value contains a secret, or may be partly or wholly overridden.
    pub hidden: Option<HiddenReason>,
}

/// The result of looking up a config value on a stack.
#[derive(Clone)]
pub(crate) enum Lookup<'a> {
    Missing,
    /// The key has or may have a value, but no file shows it.
    Hidden(HiddenReason),
    Written(WrittenValue<'a>),
}

impl<'a> Lookup<'a> {
    pub fn written_value(&self) -> Option<&WrittenValue<'a>> {
        match self {
            Self::Written(written) => Some(written),
            _ => None,
        }
    }

    /// True if a file shows the value, and it is not a list or a map.
    pub fn is_written_scalar(&self) -> bool {
        self.written_value().is_some_and(|written| written.node.scalar().is_some())
    }

    /// Returns why all or part of the value is hidden, if it is.
    pub fn hidden_reason(&self) -> Option<HiddenReason> {
        match self {
            Self::Missing => None,
            Self::Hidden(hidden) => Some(*hidden),
            Self::Written(written) => written.hidden,
        }
    }
}

impl<'a> Project<'a> {
    /// True if the key is declared secret, and the hook has not revealed its value on this stack.
    pub fn is_hidden_secret(&self, stack: &Stack<'_>, key: &Key) -> bool {
        self.is_declared_secret(key) && !stack.revealed.contains(key)
    }

    /// Returns the stack file's value for a key, or else the key's default. Ignores dotted
    /// defaults.
    pub fn lookup_key(&self, stack: &Stack<'a>, key: &Key) -> Lookup<'a> {
        if let Some(hidden) = stack.hidden.get(key) {
            return Lookup::Hidden(*hidden);
        }
        let (file, node, placement) = match stack.entries.get(key) {
            Some(setting) => (setting.file, &setting.entry.value, Placement::Top),
            None => match self
                .declarations_of(key)
                .find_map(|declaration| Some((declaration, declaration.default()?)))
            {
                None => return Lookup::Missing,
                Some((declaration, _))
                    if declaration.has_computed_default() && !self.is_hidden_secret(stack, key) =>
                {
                    return Lookup::Hidden(HiddenReason::Computed);
                }
                Some((declaration, node)) if declaration.is_read_by_cli() => {
                    (declaration.file, node, Placement::Top)
                }
                Some((declaration, node)) => (declaration.file, node, Placement::Host),
            },
        };
        if is_secret(node) || self.is_hidden_secret(stack, key) {
            return Lookup::Hidden(HiddenReason::Secret);
        }
        Lookup::Written(WrittenValue { file, node: node.clone(), placement, hidden: None })
    }

    /// Looks up the value at a key path. The stack file overrides an ESC environment, which
    /// overrides a default. The cost grows with the value's size, so `eval::Config` caches results.
    pub fn lookup(&self, stack: &Stack<'a>, key_path: &KeyPath) -> Lookup<'a> {
        let found = match self.lookup_key(stack, &key_path.key) {
            Lookup::Hidden(hidden) => return Lookup::Hidden(hidden),
            Lookup::Missing => None,
            Lookup::Written(whole) => key_path.path.iter().try_fold(whole, WrittenValue::descend),
        };
        let has_dotted_defaults = self.dotted_declarations(&key_path.key).next().is_some();
        let Some(written) = found.or_else(|| self.dotted_default(key_path)) else {
            let contains_default =
                |(inner, _): (&KeyPath, _)| inner.path.starts_with(&key_path.path);
            let computed = self
                .dotted_declarations(&key_path.key)
                .any(contains_default)
                .then_some(HiddenReason::Computed);
            let uses_default = stack.name.is_none()
                && self
                    .declarations_of(&key_path.key)
                    .any(|declaration| declaration.default().is_some());
            let elsewhere = if !uses_default { stack.hidden_reason_for_unset_keys() } else { None };
            return computed.or(elsewhere).map_or(Lookup::Missing, Lookup::Hidden);
        };
        let can_merge = || written.node.any_node(&|node| node.mapping().is_some());
        let hidden = if is_secret(&written.node) || self.is_hidden_secret(stack, &key_path.key) {
            return Lookup::Hidden(HiddenReason::Secret);
        } else if has_dotted_defaults && can_merge() {
            return Lookup::Hidden(HiddenReason::Computed);
        } else if stack.may_have_esc_values && (written.is_default() || can_merge()) {
            Some(HiddenReason::Environment)
        } else {
            written.node.any_node(&is_secret).then_some(HiddenReason::Secret)
        };
        Lookup::Written(WrittenValue { hidden, ..written })
    }

    /// Returns the default that is declared for exactly this path, as in `db.port: 5432`.
    fn dotted_default(&self, key_path: &KeyPath) -> Option<WrittenValue<'a>> {
        if key_path.path.is_empty() {
            return None;
        }
        let declaration = self.declarations_at(key_path).next()?;
        let node = declaration.default()?.clone();
        Some(WrittenValue {
            file: declaration.file,
            node,
            placement: Placement::Dotted,
            hidden: None,
        })
    }
}

impl WrittenValue<'_> {
    /// Returns the field or item that `step` selects. A secret is returned unchanged, because the
    /// rest of the path may be inside the encrypted text.
    pub fn descend(self, step: &Step) -> Option<Self> {
        if is_secret(&self.node) {
            Some(self)
        } else {
            Some(self.nested(step.select_node(&self.node)?))
        }
    }

    /// Wraps a node nested in this value, keeping the file and the hidden reason.
    pub fn nested(&self, node: &Node) -> Self {
        let placement = match self.placement {
            Placement::Host | Placement::JsonText => self.placement,
            _ => Placement::Nested,
        };
        Self { file: self.file, node: node.clone(), placement, hidden: self.hidden }
    }

    /// True if the value comes from a declaration rather than a stack file.
    pub fn is_default(&self) -> bool {
        self.file.stack_name().is_none()
    }

    pub fn place(&self) -> Location {
        self.file.locate(self.node.span)
    }

    /// Returns the value as it would be after `fix` has quoted it.
    pub fn quoted(&self) -> Self {
        let mut quoted = self.clone();
        if let Kind::Scalar(scalar) = &mut quoted.node.kind
            && scalar.is_bare()
            && resolve_scalar(scalar) != ResolvedScalar::Null
        {
            scalar.style = Style::Double;
        }
        quoted
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Files;

    /// Returns the text written for a key path, or the reason why there is none.
    fn describe_lookup(declarations: &str, config: &str, key_path: &str) -> String {
        let files = Files::sample(&format!("config: {{{declarations}}}"), config);
        let project = Project::read(&files, None);
        match project.lookup(&project.stacks[0], &KeyPath::parse(key_path, "app").unwrap()) {
            Lookup::Written(written) => written.node.text().unwrap_or("a structure").to_owned(),
            Lookup::Hidden(hidden) => hidden.name().to_owned(),
            Lookup::Missing => "missing".to_owned(),
        }
    }

    #[test]
    fn the_stack_wins_over_a_default() {
        assert_eq!(describe_lookup("k: {default: a}", "k: b", "k"), "b");
        assert_eq!(describe_lookup("k: {default: a}", "", "k"), "a");
        assert_eq!(describe_lookup("k: {type: string}", "", "k"), "missing");
    }

    #[test]
    fn a_dotted_default_fills_a_gap_in_a_map() {
        assert_eq!(describe_lookup("db.port: 1", "db: {host: h}", "db.port"), "1");
        assert_eq!(describe_lookup("db.port: 1", "db: {port: 2}", "db.port"), "2");
        assert_eq!(describe_lookup("db.port: 1", "db: {host: h}", "db"), "computed");
    }

    #[test]
    fn a_secret_is_hidden_and_the_structure_around_it_is_not() {
        assert_eq!(describe_lookup("k: {secret: true}", "k: plain", "k"), "secret");
        assert_eq!(describe_lookup("", "db: {pin: {secure: x}}", "db.pin.deeper"), "secret");
        assert_eq!(describe_lookup("", "db: {pin: {secure: x}, port: 1}", "db"), "a structure");
    }
}
