//! The config of one stack, as the CLI passes it to the language host.
//!
//! [`Config`] combines the stack's values with the project's defaults, and returns the value that
//! each way of reading a key yields.
//!
//! ```text
//! Pulumi.dev.yaml has `version: "1.30"`
//! host_value(version)                    the number 1.3, as `${version}` reads it
//! read_through_alias(version, String)    the string "1.30"
//! ```

use super::delivered::UnknownSource;
use super::{Access, Content, DeliveredValue, Marks, cli, print, read_delivered_scalar};
use crate::config::{
    HiddenReason, Key, KeyPath, Lookup, Placement, Primitive, Project, Release, Shape, Stack, Step,
    WrittenValue, is_secret, json_node, literal_value,
};
use crate::memo::Memo;
use crate::program::Program;
use crate::secrecy::Secrets;
use crate::text::{Table, Text};
use foldhash::HashSet;
use std::collections::BTreeSet;

/// The text of a key before any type is guessed. An alias parses this text.
pub(super) enum RawText {
    Unset,
    Hidden,
    Text(Text),
}

/// The most nulls that are filled in before a dotted default such as `zones[9]`. The index can be
/// arbitrarily large, so a list with a longer gap is treated as unknown.
const MAX_GAP: usize = 1024;

/// The config values of one stack under one release of Pulumi.
pub(crate) struct Config<'a> {
    pub project: &'a Project<'a>,
    pub secrets: &'a Secrets,
    pub stack: &'a Stack<'a>,
    pub release: Release,
    // Caches, since a program may read one key many times.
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

    /// Returns the stack's config under the primary release, which findings describe.
    pub fn on_primary_release(program: &'a Program<'a>, stack: &'a Stack<'a>) -> Self {
        Self::new(program, stack, program.project.releases.primary)
    }

    /// True if the CLI passes the host a value for the key, or would fail for lack of one.
    pub fn has_value(&self, key: &Key) -> bool {
        self.stack.entries.contains_key(key)
            || self.stack.hidden.contains_key(key)
            || self.project.declarations_of(key).any(|declaration| declaration.is_read_by_cli())
            || self.project.dotted_declarations(key).next().is_some()
    }

    /// Returns the project's keys that have a value on this stack, in the project's order. It does
    /// not visit the keys that only other stacks set, since it is called for each stack.
    pub fn keys_with_values(&self) -> impl Iterator<Item = &'a Key> + use<'a> {
        let (project, stack) = (self.project, self.stack);
        let declared = project.declared_keys().filter(|key| self.has_value(key));
        let keys = stack.entries.keys().chain(stack.hidden.keys()).chain(declared);
        let positions = BTreeSet::from_iter(keys.filter_map(|key| project.keys.get_index_of(key)));
        positions.into_iter().filter_map(|position| project.keys.get_index(position))
    }

    /// True if the config has a key of exactly this name. That key takes precedence over a
    /// variable, resource or parameter of the same name.
    pub fn shadows(&self, name: &str) -> bool {
        Key::from_short_name(name, self.project.name).is_some_and(|key| self.has_value(&key))
    }

    /// True if `release` gives each of `keys` the same value as this config's release does.
    pub fn guesses_like(&self, release: Release, keys: &HashSet<Key>) -> bool {
        let (values, lookups, json_texts) = Default::default();
        let other = Self { release, values, lookups, json_texts, ..*self };
        keys.iter().all(|key| self.host_value(key) == other.host_value(key))
    }

    /// Finds where the value at a key path is written. The path may lead into a string that
    /// contains JSON, as `db.port` does for `db: '{"port": 5432}'`.
    pub fn lookup(&self, key_path: &KeyPath) -> Lookup<'a> {
        self.lookups.get_or_compute(key_path, || match self.project.lookup(self.stack, key_path) {
            other @ (Lookup::Missing | Lookup::Hidden(HiddenReason::Environment)) => {
                self.lookup_in_json_text(key_path).map_or(other, Lookup::Written)
            }
            other => other,
        })
    }

    fn lookup_in_json_text(&self, key_path: &KeyPath) -> Option<WrittenValue<'a>> {
        key_path.path.first()?;
        let whole = KeyPath::whole(&key_path.key);
        let parsed = self.parse_json_text(&whole, self.lookup(&whole).written_value()?)?;
        key_path.path.iter().try_fold(parsed, WrittenValue::descend)
    }

    /// Parses a scalar that contains JSON, such as `'{"port": 5432}'`, into a list or map.
    pub fn parse_json_text(
        &self,
        key_path: &KeyPath,
        written: &WrittenValue<'a>,
    ) -> Option<WrittenValue<'a>> {
        let parse = || {
            let node = json_node(written.node.text()?, written.node.span)?;
            Some(WrittenValue { node, placement: Placement::JsonText, ..written.clone() })
        };
        self.json_texts.get_or_compute(key_path, parse)
    }

    /// Returns the value that the host holds for a key. A nested secret is marked on its own,
    /// without making the enclosing list or map secret.
    pub fn host_value(&self, key: &Key) -> DeliveredValue {
        self.values.get_or_compute(key, || self.compute_host_value(key))
    }

    fn compute_host_value(&self, key: &Key) -> DeliveredValue {
        let mut key_path = KeyPath::whole(key);
        let own = match self.project.lookup_key(self.stack, key) {
            Lookup::Hidden(HiddenReason::Secret) => {
                Some(self.hidden_value(&key_path).with_marks(self.secrecy_marks(key)))
            }
            Lookup::Hidden(_) => Some(self.hidden_value(&key_path)),
            Lookup::Written(written) if written.placement != Placement::Host => {
                Some(self.to_host_value(&written, &mut key_path))
            }
            _ => self.stack.may_have_esc_values.then(|| self.hidden_value(&key_path)),
        };
        match self.with_dotted_defaults(key, own) {
            Some(value) => value,
            // A component that is checked on its own gets this input from some caller.
            None if self.project.shape == Shape::Component && self.stack.name.is_none() => {
                self.hidden_value(&key_path).with_marks(Marks::DEFERRED)
            }
            None if self.stack.hidden_reason_for_unset_keys().is_some() => {
                self.hidden_value(&key_path)
            }
            None => DeliveredValue::failed(("missing", self.project.key_before_rename(key))),
        }
    }

    /// True if the scalar at `key_path` must not be shown. In JSON text, one field can be secret
    /// while its siblings are not.
    pub fn is_masked(&self, written: &WrittenValue<'_>, key_path: &KeyPath) -> bool {
        let mut paths = self.secrets.secret_paths(written.file, written.node.span).iter();
        paths.any(|path| {
            written.placement != Placement::JsonText
                || path.is_empty()
                || key_path.path.ends_with(path)
        })
    }

    /// Converts a written value to the value that `${key}` reads. `key_path` is the value's path:
    /// it is extended during the recursion, and restored afterwards.
    pub fn to_host_value(
        &self,
        written: &WrittenValue<'_>,
        key_path: &mut KeyPath,
    ) -> DeliveredValue {
        let node = &written.node;
        let mut part = |step: Step, node| {
            key_path.path.push(step);
            let part = self.to_host_value(&written.nested(node), key_path);
            key_path.path.pop();
            part
        };
        let value = if is_secret(node) {
            return DeliveredValue::unknown(
                UnknownSource::Key(&self.former_key_path(key_path)),
                Some(Primitive::String),
            )
            .with_marks(Marks::SECRECY);
        } else if node.scalar().is_some() {
            let value = match written.placement {
                Placement::JsonText => Some(
                    DeliveredValue::from(&literal_value(node))
                        .masked_if(self.is_masked(written, key_path)),
                ),
                _ => read_delivered_scalar(
                    written,
                    Access::Native,
                    self.release.type_guessing,
                    self.secrets,
                ),
            };
            value.unwrap_or_else(|| DeliveredValue::failed(("unreadable", written.node.text())))
        } else if node.mapping().is_some() {
            let entries = node.entries().map(|(name, entry)| {
                let respelled =
                    entry.key.scalar().and_then(|key| cli::normalized_text(key, written.file));
                (respelled.unwrap_or(name.into()), part(Step::Field(name.into()), &entry.value))
            });
            DeliveredValue::map(entries.collect())
        } else {
            let items = node.items().iter().enumerate();
            DeliveredValue::list(
                items.map(|(index, item)| part(Step::Index(index), item)).collect(),
            )
        };
        // An ESC environment overrides a default, and its entries are merged into a stack's map.
        let is_overridable =
            self.stack.may_have_esc_values && (written.is_default() || node.mapping().is_some());
        if is_overridable { value.with_marks(Marks::OVERRIDABLE) } else { value }
    }

    /// Adds the defaults that are declared with a path, such as `db.port`, to the value of `key`.
    fn with_dotted_defaults(
        &self,
        key: &Key,
        mut value: Option<DeliveredValue>,
    ) -> Option<DeliveredValue> {
        for (key_path, declaration) in self.project.dotted_declarations(key) {
            let Some(node) = declaration.default().cloned() else { continue };
            let written = WrittenValue {
                file: declaration.file,
                node,
                placement: Placement::Dotted,
                hidden: None,
            };
            let default = self.to_host_value(&written, &mut key_path.clone());
            value = Some(with_default(value.as_ref(), &key_path.path, default));
        }
        if self.project.is_hidden_secret(self.stack, key) {
            return value.map(|_| {
                self.hidden_value(&KeyPath::whole(key)).with_marks(self.secrecy_marks(key))
            });
        }
        value
    }

    /// Returns the marks for a key that is intended to be secret. `secret: true` alone encrypts
    /// nothing, so a value that a file has in plain text is not marked `ENCRYPTED`.
    fn secrecy_marks(&self, key: &Key) -> Marks {
        let set = self.stack.entries.get(key).map(|setting| &setting.entry.value);
        let written = set.or_else(|| {
            self.project.declarations_of(key).find_map(|declaration| declaration.default())
        });
        match written {
            _ if self.stack.hidden.contains_key(key) => Marks::SECRET,
            Some(node) if !node.any_node(&is_secret) => Marks::SECRET,
            _ => Marks::SECRECY,
        }
    }

    /// Returns the key's text before any type is guessed. The text of a list or map is its JSON.
    pub(super) fn raw_text(&self, key: &Key) -> RawText {
        if !self.has_value(key) {
            return if self.stack.may_have_esc_values { RawText::Hidden } else { RawText::Unset };
        }
        if let Lookup::Written(written) = self.project.lookup_key(self.stack, key)
            && let Some(scalar) = written.node.scalar()
            && written.placement == Placement::Top
        {
            return cli::normalized_text(scalar, written.file)
                .map_or(RawText::Hidden, RawText::Text);
        }
        let (stored, mut text) = (self.host_value(key), String::new());
        if stored.contains_mark(Marks::UNKNOWN) || print::write_json(&stored, &mut text).is_none() {
            return RawText::Hidden;
        }
        RawText::Text(text.into())
    }

    /// Returns the size of the key's entry in the JSON of `PULUMI_CONFIG`, in bytes. The size of a
    /// secret is estimated from its Base64 ciphertext.
    pub fn size_in_pulumi_config(&self, key: &Key) -> usize {
        let mut json = String::new();
        let value = match self.raw_text(key) {
            RawText::Text(text) => print::write_json(&DeliveredValue::string(text), &mut json)
                .map_or(0, |()| json.len()),
            _ => self.stack.entries.get(key).map_or(0, |setting| {
                setting.entry.value.span.slice(&setting.file.source.text).len() * 3 / 4
            }),
        };
        key.full_name().len() + r#""":,"#.len() + value
    }

    /// Returns the value that an alias of type `primitive` reads, with the key's secrecy. `None` if
    /// the host cannot parse the key's text as that type.
    pub fn read_through_alias(&self, key: &Key, primitive: Primitive) -> Option<DeliveredValue> {
        let value = match self.raw_text(key) {
            RawText::Text(text) => DeliveredValue::from(&primitive.parse(&text)?),
            RawText::Hidden | RawText::Unset => DeliveredValue::unknown(
                UnknownSource::Alias(self.project.key_before_rename(key), primitive.into()),
                Some(primitive),
            ),
        };
        Some(value.computed_from(&[self.host_value(key)]))
    }

    /// Returns the value that a provider, or a program in another language, reads for a key. They
    /// receive scalars as text, with no guessing.
    pub fn provider_value(&self, key: &Key) -> DeliveredValue {
        let stored = self.host_value(key);
        if stored.is_structure() {
            stored
        } else {
            self.read_through_alias(key, Primitive::String).unwrap_or(stored)
        }
    }

    /// Returns the value of a text-preserving binding: Pulumi's guessed value if that is a string,
    /// and otherwise the key's text.
    pub fn read_preserving_text(&self, key: &Key) -> Option<DeliveredValue> {
        let stored = self.host_value(key);
        match stored.content() {
            Content::String(_) => Some(stored),
            Content::Unknown(_) => {
                let source = UnknownSource::PreservedText(self.project.key_before_rename(key));
                Some(
                    DeliveredValue::unknown(source, Some(Primitive::String))
                        .computed_from(&[stored]),
                )
            }
            _ => self.read_through_alias(key, Primitive::String),
        }
    }

    /// Returns the unknown value that represents a hidden value. It is identified by its key path.
    fn hidden_value(&self, key_path: &KeyPath) -> DeliveredValue {
        DeliveredValue::unknown(UnknownSource::Key(&self.former_key_path(key_path)), None)
    }

    /// Returns the key path from before any rename, so that a hidden value keeps its fingerprint
    /// when an edit renames its key.
    fn former_key_path(&self, key_path: &KeyPath) -> KeyPath {
        KeyPath {
            key: self.project.key_before_rename(&key_path.key).clone(),
            path: key_path.path.clone(),
        }
    }
}

/// Returns `value` with `default` inserted at `path`, unless the path already has a value.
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
