//! Defines `Secrets`, the scalars that must be masked, and formats masked values for messages.

use super::Sink;
use crate::config::{File, Files, Key, KeyPath, MASK, SecretPlace, Step, WrittenValue, is_secret};
use crate::memo::get_or_compute;
use crate::text::{Location, OrderedSet, Source, Span, shorten};
use crate::yaml::{Node, Style, quote};
use foldhash::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

/// Identifies a scalar by its span and the address of its loaded source. A file path would be
/// ambiguous, because a compiler's output has the same path as its source.
#[derive(Clone, Debug)]
pub(super) struct ScalarLocation(pub Location);

impl PartialEq for ScalarLocation {
    fn eq(&self, other: &Self) -> bool {
        self.0.span == other.0.span && Arc::ptr_eq(&self.0.source, &other.0.source)
    }
}

impl Eq for ScalarLocation {}

impl std::hash::Hash for ScalarLocation {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.0.source), self.0.span).hash(state);
    }
}

/// A scalar that is secret, as a whole or in part.
#[derive(Default)]
pub(super) struct SecretScalar {
    /// The paths to the secret parts, if the scalar contains JSON. An empty path means all of it.
    pub paths: Vec<Vec<Step>>,
    /// True if the scalar, or a part of its JSON, is the whole value of a field like `password`.
    pub is_credential: bool,
}

/// A credential that is written in plain text, and sent to an input that its provider marks secret.
pub(crate) struct ClearCredential {
    pub place: Location,
    /// The key path of the config value. `None` for a literal in the program.
    pub key_path: Option<KeyPath>,
}

/// The plain-text values in a project's files that must not be shown.
#[derive(Default)]
pub(crate) struct Secrets {
    pub(super) scalars: HashMap<ScalarLocation, SecretScalar>,
    /// The secrets of other projects, if they are yet to be searched for.
    pub(super) deferred: Option<DeferredSecrets>,
    /// References to a key, variable or resource, which stay visible inside a masked string.
    pub(super) visible_references: Vec<Location>,
    /// Values that a structure error kept out of the analysis. Any of them could be a secret.
    pub(super) unanalysed: Vec<Location>,
    /// The keys that reach a secret input, even if another use makes their values public.
    pub(super) keys_at_secret_inputs: HashSet<Key>,
    /// The config values that are the whole of a credential input, each with that input's sink. For
    /// a component they are its inputs, so its callers must mask what they pass there.
    pub credential_reads: OrderedSet<(KeyPath, Sink<'static>)>,
    /// Sorted by file and position.
    pub clear_credentials: Vec<ClearCredential>,
}

impl Secrets {
    fn secret_scalar(&self, file: &File, span: Span) -> Option<&SecretScalar> {
        let may_be_deferred = self.deferred.is_some() && file.stack_name().is_some();
        (may_be_deferred || !self.scalars.is_empty()).then(|| self.scalar_at(file.locate(span)))?
    }

    /// True if the scalar at `span` is secret, or is JSON that contains a secret.
    pub fn is_secret_at(&self, file: &File, span: Span) -> bool {
        file.is_all_secret || self.secret_scalar(file, span).is_some()
    }

    /// True if a config value, or any part of it, is secret.
    pub fn contains_secret(&self, written: &WrittenValue<'_>) -> bool {
        (written.file.is_all_secret || !self.is_empty())
            && written.node.any_node(&|node| self.is_secret_at(written.file, node.span))
    }

    /// True if a config value contains a credential, which a generated program must never hold.
    pub fn contains_credential(&self, written: &WrittenValue<'_>) -> bool {
        let is_credential = |node: &Node| {
            self.secret_scalar(written.file, node.span).is_some_and(|scalar| scalar.is_credential)
        };
        !self.is_empty() && written.node.any_node(&is_credential)
    }

    /// Returns the paths to the secret parts of a scalar that contains JSON. Returns one empty path
    /// if the whole scalar is secret, and no paths if it is public.
    pub fn secret_paths(&self, file: &File, span: Span) -> &[Vec<Step>] {
        const WHOLE: &[Vec<Step>] = &[Vec::new()];
        if file.is_all_secret {
            return WHOLE;
        }
        self.secret_scalar(file, span).map_or(&[], |scalar| &scalar.paths)
    }

    /// Lists the secret scalars by file and path, for other projects that share these files.
    pub fn secret_places(&self, files: &Files) -> Vec<SecretPlace> {
        let mut places = Vec::new();
        for file in files.iter().filter(|_| !self.is_empty()) {
            self.collect_places(file, &file.document.root, &mut Vec::new(), &mut places);
        }
        places
    }

    fn collect_places(
        &self,
        file: &File,
        node: &Node,
        path: &mut Vec<Step>,
        places: &mut Vec<SecretPlace>,
    ) {
        places.extend(self.secret_scalar(file, node.span).filter(|_| node.scalar().is_some()).map(
            |scalar| SecretPlace {
                file: file.source.real_path().to_owned(),
                path: path.clone(),
                parts: scalar.paths.clone(),
                is_credential: scalar.is_credential,
            },
        ));
        let entries = node.entries().map(|(name, entry)| (Step::Field(name.into()), &entry.value));
        let items = node.items().iter().enumerate().map(|(index, item)| (Step::Index(index), item));
        for (step, child) in entries.chain(items) {
            path.push(step);
            self.collect_places(file, child, path, places);
            path.pop();
        }
    }

    pub fn reaches_secret_input(&self, key: &Key) -> bool {
        self.keys_at_secret_inputs.contains(key)
    }

    /// Formats a config value for a message as its file spells it, shortened and with secrets
    /// masked. `1.30` stays `1.30`, although Pulumi would send `1.3`.
    pub fn display_as_written(&self, written: &WrittenValue<'_>) -> String {
        self.display_node_as_written(written.file, &written.node)
    }

    /// Formats any YAML node of `file` like `display_as_written`.
    pub fn display_node_as_written(&self, file: &File, node: &Node) -> String {
        let mut spelling = String::new();
        self.write_masked(file, node, &mut spelling);
        if spelling.is_empty() { "nothing".to_owned() } else { shorten(&spelling) }
    }

    /// Appends `node` to `out` in flow style with secrets masked. Stops early once `out` is longer
    /// than a message would show.
    fn write_masked(&self, file: &File, node: &Node, out: &mut String) {
        const MAX_LENGTH: usize = 400;
        if is_secret(node) || self.is_secret_at(file, node.span) {
            return out.push_str(MASK);
        }
        match node.scalar() {
            Some(scalar) if scalar.style == Style::Plain => out.push_str(&shorten(&scalar.text)),
            Some(scalar) => {
                out.push_str(&quote(&scalar.text.chars().take(MAX_LENGTH).collect::<String>()))
            }
            None => {
                let (open, close) = if node.mapping().is_some() { ('{', '}') } else { ('[', ']') };
                let mut names = node.entries().map(|(name, _)| name);
                out.push(open);
                for (index, child) in node.children().enumerate() {
                    if out.len() > MAX_LENGTH {
                        break;
                    }
                    out.push_str(if index == 0 { "" } else { ", " });
                    out.extend(names.next().map(|name| format!("{name}: ")));
                    self.write_masked(file, child, out);
                }
                out.push(close);
            }
        }
    }
}

type Scalars = HashMap<ScalarLocation, SecretScalar>;

/// Secrets that only a search of the repository can find, and that are looked up on first need.
pub(crate) struct DeferredSecrets {
    /// The values in stack files that another project may hold secret, sorted by `position`.
    values: Vec<Location>,
    search: Box<dyn Fn() -> Secrets + Send + Sync>,
    /// The result of `search`, together with the project's own secrets.
    all: OnceLock<Scalars>,
}

fn position(place: &Location) -> (*const Source, usize) {
    (Arc::as_ptr(&place.source), place.span.start)
}

impl DeferredSecrets {
    pub fn new(
        mut values: Vec<Location>,
        search: impl Fn() -> Secrets + Send + Sync + 'static,
    ) -> Self {
        values.sort_by_key(position);
        Self { values, search: Box::new(search), all: OnceLock::new() }
    }

    pub(super) fn covers(&self, place: &Location) -> bool {
        let after = self.values.partition_point(|value| position(value) <= position(place));
        after.checked_sub(1).and_then(|index| self.values.get(index)).is_some_and(|value| {
            Arc::ptr_eq(&value.source, &place.source) && place.span.start < value.span.end
        })
    }

    fn all(&self, own: &Scalars) -> &Scalars {
        get_or_compute(&self.all, || {
            let mut all = (self.search)().scalars;
            for (place, scalar) in own {
                let merged = all.entry(place.clone()).or_default();
                merged.is_credential |= scalar.is_credential;
                merged.paths.extend(scalar.paths.iter().cloned());
            }
            all
        })
    }
}

impl Secrets {
    pub fn with_deferred(mut self, deferred: DeferredSecrets) -> Self {
        self.deferred = Some(deferred);
        self
    }

    /// True if no scalar is secret, and no search could find one.
    pub(super) fn is_empty(&self) -> bool {
        self.scalars.is_empty() && self.deferred.is_none()
    }

    /// Returns the secret at `place`, searching the repository if another project may hold it.
    pub(super) fn scalar_at(&self, place: Location) -> Option<&SecretScalar> {
        let deferred = self.deferred.as_ref().filter(|deferred| deferred.covers(&place));
        deferred
            .map_or(&self.scalars, |deferred| deferred.all(&self.scalars))
            .get(&ScalarLocation(place))
    }

    /// Returns the places that must be masked in `source` besides the project's own secrets. This
    /// searches the repository if the file has a value that another project may hold secret.
    pub(super) fn deferred_in(&self, source: &Arc<Source>) -> impl Iterator<Item = &Location> {
        let is_in_file = move |place: &&Location| Arc::ptr_eq(&place.source, source);
        let deferred =
            self.deferred.iter().filter(move |it| it.values.iter().any(|value| is_in_file(&value)));
        let places = deferred.flat_map(|deferred| deferred.all(&self.scalars).keys());
        places.map(|place| &place.0).filter(is_in_file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Project;

    #[test]
    fn a_ciphertext_is_masked_inside_a_structure() {
        let files = Files::sample("", "db: {pin: {secure: x}, port: 1}");
        let project = Project::read(&files, None);
        let lookup = project.lookup(&project.stacks[0], &project.parse_key_path("db").unwrap());
        assert_eq!(
            Secrets::default().display_as_written(lookup.written_value().unwrap()),
            "{pin: [secret], port: 1}"
        );
    }
}
