//! The config of one stack, as the CLI hands it to the language host.

use super::delivered::UnknownSource;
use super::{Access, Content, DeliveredValue, Marks, cli, delivered_scalar, print};
use crate::config::{
    HiddenReason, Key, KeyPath, Lookup, Placement, Primitive, Project, Release, Stack, Step,
    WrittenValue, is_secret, json_node, literal,
};
use crate::memo::Memo;
use crate::program::Program;
use crate::secrecy::Secrets;
use crate::text::{Table, Text};

/// The text of a key, as an alias sees it.
pub(super) enum RawText {
    Unset,
    Hidden,
    Text(Text),
}

/// A default such as `zones[9]` can ask for a list of any length. Past this gap it counts as unknown.
const MAX_GAP: usize = 1024;

pub(crate) struct Config<'a> {
    pub project: &'a Project<'a>,
    pub secrets: &'a Secrets,
    pub stack: &'a Stack<'a>,
    pub release: Release,
    // Each of these is worked out once, however often the program reads it.
    values: Memo<Key, DeliveredValue>,
    lookups: Memo<KeyPath, Lookup<'a>>,
    json_texts: Memo<KeyPath, Option<WrittenValue<'a>>>,
}

impl<'a> Config<'a> {
    pub fn new(program: &'a Program<'a>, stack: &'a Stack<'a>, release: Release) -> Self {
        let (values, lookups, json_texts) = Default::default();
        Self {
            project: &program.project,
            secrets: program.secrets(),
            stack,
            release,
            values,
            lookups,
            json_texts,
        }
    }

    /// Under the release that findings describe.
    pub fn on_primary_release(program: &'a Program<'a>, stack: &'a Stack<'a>) -> Self {
        Self::new(program, stack, program.project.releases.primary)
    }

    /// Whether the CLI hands the host a value for the key, or else refuses to go on without one.
    pub fn has(&self, key: &Key) -> bool {
        self.stack.settings.contains_key(key)
            || self.stack.hidden.contains_key(key)
            || self.project.declared(key).any(|declaration| declaration.is_read_by_cli())
            || self.project.dotted(key).next().is_some()
    }

    /// Whether the stack's config has a value under exactly this name.
    pub fn shadows(&self, name: &str) -> bool {
        Key::with_short_name(name, self.project.name).is_some_and(|key| self.has(&key))
    }

    /// Where a value is written. A path leads into JSON text too.
    pub fn lookup(&self, key_path: &KeyPath) -> Lookup<'a> {
        self.lookups.get_or(key_path, || match self.project.lookup(self.stack, key_path) {
            other @ (Lookup::Missing | Lookup::Hidden(HiddenReason::Environment)) => {
                self.lookup_in_json_text(key_path).map_or(other, Lookup::Written)
            }
            other => other,
        })
    }

    fn lookup_in_json_text(&self, key_path: &KeyPath) -> Option<WrittenValue<'a>> {
        key_path.path.first()?;
        let whole = KeyPath::whole(&key_path.key);
        let parsed = self.json_text(&whole, self.lookup(&whole).written()?)?;
        key_path.path.iter().try_fold(parsed, WrittenValue::step)
    }

    /// The structure that a scalar spells in JSON.
    pub fn json_text(
        &self,
        key_path: &KeyPath,
        written: &WrittenValue<'a>,
    ) -> Option<WrittenValue<'a>> {
        let parse = || {
            let node = json_node(written.node.text()?, written.node.span)?;
            Some(WrittenValue { node, placement: Placement::JsonText, ..written.clone() })
        };
        self.json_texts.get_or(key_path, parse)
    }

    /// The value of a key, in which each secret stands on its own.
    pub fn stored(&self, key: &Key) -> DeliveredValue {
        self.values.get_or(key, || self.compute_host_value(key))
    }

    fn compute_host_value(&self, key: &Key) -> DeliveredValue {
        let mut key_path = KeyPath::whole(key);
        let own = match self.project.whole_value(self.stack, key) {
            Lookup::Hidden(HiddenReason::Secret) => {
                Some(self.hidden_value(&key_path).marked(self.secrecy_marks(key)))
            }
            Lookup::Hidden(_) => Some(self.hidden_value(&key_path)),
            Lookup::Written(written) if written.placement != Placement::Host => {
                Some(self.convert(&written, &mut key_path))
            }
            _ => self.stack.environment.then(|| self.hidden_value(&key_path)),
        };
        match self.with_dotted_defaults(key, own) {
            Some(value) => value,
            None if self.stack.may_set_more().is_some() => self.hidden_value(&key_path),
            None => DeliveredValue::failure(("missing", self.project.former_key(key))),
        }
    }

    /// Whether the scalar at an address is secret. Inside JSON text, its neighbours need not be.
    pub fn masks(&self, written: &WrittenValue<'_>, key_path: &KeyPath) -> bool {
        let mut paths = self.secrets.hidden_paths(written.file, written.node.span).iter();
        paths.any(|path| {
            written.placement != Placement::JsonText
                || path.is_empty()
                || key_path.path.ends_with(path)
        })
    }

    /// What the host holds for a written value, when the program reads it natively.
    pub fn convert(&self, written: &WrittenValue<'_>, key_path: &mut KeyPath) -> DeliveredValue {
        let node = &written.node;
        let mut part = |step: Step, node| {
            key_path.path.push(step);
            let part = self.convert(&written.part(node), key_path);
            key_path.path.pop();
            part
        };
        let value = if is_secret(node) {
            return DeliveredValue::unknown(
                UnknownSource::Key(&self.former_key_path(key_path)),
                Some(Primitive::String),
            )
            .marked(Marks::SECRECY);
        } else if node.scalar().is_some() {
            let value = match written.placement {
                Placement::JsonText => Some(
                    DeliveredValue::from(&literal(node)).masked_if(self.masks(written, key_path)),
                ),
                _ => delivered_scalar(written, Access::Native, self.release.typing, self.secrets),
            };
            value.unwrap_or_else(|| DeliveredValue::failure(("unreadable", written.node.text())))
        } else if node.mapping().is_some() {
            let entries = node.entries().map(|(name, entry)| {
                let respelled = entry.key.scalar().and_then(|key| cli::text(key, written.file));
                (respelled.unwrap_or(name.into()), part(Step::Field(name.into()), &entry.value))
            });
            DeliveredValue::map(entries.collect())
        } else {
            let items = node.items().iter().enumerate();
            DeliveredValue::list(
                items.map(|(index, item)| part(Step::Index(index), item)).collect(),
            )
        };
        // An environment overrides a default, and its entries are merged into a stack's map.
        let is_overridable =
            self.stack.environment && (written.is_default() || node.mapping().is_some());
        if is_overridable { value.marked(Marks::TENTATIVE) } else { value }
    }

    fn with_dotted_defaults(
        &self,
        key: &Key,
        mut value: Option<DeliveredValue>,
    ) -> Option<DeliveredValue> {
        for (key_path, declaration) in self.project.dotted(key) {
            let Some(node) = declaration.default().cloned() else { continue };
            let written = WrittenValue {
                file: declaration.file,
                node,
                placement: Placement::Dotted,
                hidden: None,
            };
            let default = self.convert(&written, &mut key_path.clone());
            value = Some(with_default(value.as_ref(), &key_path.path, default));
        }
        if self.project.hides(self.stack, key) {
            return value
                .map(|_| self.hidden_value(&KeyPath::whole(key)).marked(self.secrecy_marks(key)));
        }
        value
    }

    /// For a key that is meant to be secret. `secret: true` alone encrypts nothing, so the value is
    /// in clear wherever a file holds it as plain text.
    fn secrecy_marks(&self, key: &Key) -> Marks {
        let set = self.stack.settings.get(key).map(|setting| &setting.entry.value);
        let written = set
            .or_else(|| self.project.declared(key).find_map(|declaration| declaration.default()));
        match written {
            _ if self.stack.hidden.contains_key(key) => Marks::SECRET,
            Some(node) if !node.holds(&is_secret) => Marks::SECRET,
            _ => Marks::SECRECY,
        }
    }

    pub(super) fn raw_text(&self, key: &Key) -> RawText {
        if !self.has(key) {
            return if self.stack.environment { RawText::Hidden } else { RawText::Unset };
        }
        if let Lookup::Written(written) = self.project.whole_value(self.stack, key)
            && let Some(scalar) = written.node.scalar()
            && written.placement == Placement::Top
        {
            return cli::text(scalar, written.file).map_or(RawText::Hidden, RawText::Text);
        }
        let (stored, mut text) = (self.stored(key), String::new());
        if stored.holds(Marks::UNKNOWN) || print::write_json(&stored, &mut text).is_none() {
            return RawText::Hidden;
        }
        RawText::Text(text.into())
    }

    /// The bytes that a key takes up in the JSON of `PULUMI_CONFIG`. For a secret, that is estimated
    /// from its Base64 ciphertext.
    pub fn size_for_hook(&self, key: &Key) -> usize {
        let mut json = String::new();
        let value = match self.raw_text(key) {
            RawText::Text(text) => print::write_json(&DeliveredValue::string(text), &mut json)
                .map_or(0, |()| json.len()),
            _ => self.stack.settings.get(key).map_or(0, |setting| {
                setting.entry.value.span.of(&setting.file.source.text).len() * 3 / 4
            }),
        };
        key.full().len() + r#""":,"#.len() + value
    }

    /// What an alias that keeps secrecy gives for a key. `None` when the host cannot parse it.
    pub fn aliased(&self, key: &Key, primitive: Primitive) -> Option<DeliveredValue> {
        let value = match self.raw_text(key) {
            RawText::Text(text) => DeliveredValue::from(&primitive.parse(&text)?),
            RawText::Hidden | RawText::Unset => DeliveredValue::unknown(
                UnknownSource::Alias(self.project.former_key(key), primitive.into()),
                Some(primitive),
            ),
        };
        Some(value.computed_from(&[self.stored(key)]))
    }

    /// What a provider, or a program in another language, gets for a key. A scalar reaches them as text.
    pub fn setting(&self, key: &Key) -> DeliveredValue {
        let stored = self.stored(key);
        if stored.is_structure() {
            stored
        } else {
            self.aliased(key, Primitive::String).unwrap_or(stored)
        }
    }

    /// What a text-preserving binding gives: Pulumi's own value if that is a string, and else the
    /// key's text.
    pub fn preserved_text(&self, key: &Key) -> Option<DeliveredValue> {
        let stored = self.stored(key);
        match stored.content() {
            Content::String(_) => Some(stored),
            Content::Unknown(_) => {
                let source = UnknownSource::PreservedText(self.project.former_key(key));
                Some(
                    DeliveredValue::unknown(source, Some(Primitive::String))
                        .computed_from(&[stored]),
                )
            }
            _ => self.aliased(key, Primitive::String),
        }
    }

    /// A value that no file shows. It is known by its key, and a key keeps that identity when it is renamed.
    fn hidden_value(&self, key_path: &KeyPath) -> DeliveredValue {
        DeliveredValue::unknown(UnknownSource::Key(&self.former_key_path(key_path)), None)
    }

    fn former_key_path(&self, key_path: &KeyPath) -> KeyPath {
        KeyPath { key: self.project.former_key(&key_path.key).clone(), path: key_path.path.clone() }
    }
}

/// The value with `default` at the path, unless something is there already.
fn with_default(
    value: Option<&DeliveredValue>,
    path: &[Step],
    default: DeliveredValue,
) -> DeliveredValue {
    let Some((step, rest)) = path.split_first() else { return value.cloned().unwrap_or(default) };
    if let Some(scalar) = value.filter(|value| !value.is_structure()) {
        return scalar.clone();
    }
    let is_gap =
        |part: &&DeliveredValue| matches!((step, part.content()), (Step::Index(_), Content::Null));
    let inner = with_default(
        value.and_then(|value| value.part(step)).filter(|value| !is_gap(value)),
        rest,
        default,
    );
    match step {
        Step::Field(name) => {
            let mut entries: Table<(Text, DeliveredValue)> =
                value.into_iter().flat_map(DeliveredValue::entries).cloned().collect();
            entries.insert((name.clone(), inner));
            DeliveredValue::map(entries)
        }
        Step::Index(index) => {
            let mut items = value.map_or(Vec::new(), |value| value.items().to_vec());
            if index.saturating_sub(items.len()) > MAX_GAP {
                let parts = [
                    DeliveredValue::list(items.into()),
                    DeliveredValue::number(*index as f64),
                    inner,
                ];
                return DeliveredValue::unknown(
                    UnknownSource::Structure(DeliveredValue::list(parts.into()).fingerprint()),
                    None,
                );
            }
            // The CLI fills a gap with nulls.
            items.resize(items.len().max(*index), DeliveredValue::null());
            match items.get_mut(*index) {
                Some(item) => *item = inner,
                None => items.push(inner),
            }
            DeliveredValue::list(items.into())
        }
    }
}
