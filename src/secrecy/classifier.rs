//! Collects every use of each plain-text value, and decides which values are secret.
//!
//! The `add_*` methods record which sinks the program's keys and literals reach. `finish` then
//! visits each key's value in every stack file and default, and keeps the highest `Sensitivity`
//! that any use gives each scalar.

use super::excerpts::collect_value_spans;
use super::names::is_single_reference;
use super::secrets::{ClearCredential, ScalarLocation, SecretScalar, Secrets};
use super::sink::{Sensitivity, Sink};
use crate::config::{
    Declaration, File, Key, KeyPath, Project, SecretPlace, Stack, Step, esc_references,
    inline_config, is_secret, json_node, literal_value,
};
use crate::schema::Schema;
use crate::text::{Location, OrderedMap, OrderedSet, is_typo_of};
use crate::yaml::{MAX_DEPTH, Node, Value};
use foldhash::{HashMap, HashSet};

/// Identifies a scalar, or with a non-empty path, one leaf inside a scalar that contains JSON.
type LeafId = (ScalarLocation, Vec<Step>);

/// The reads of one config key: each a path into its value, and the sink that this part reaches.
type KeyReads<'a> = OrderedSet<(Vec<Step>, Sink<'a>)>;

/// Builds a project's [`Secrets`] from the sinks that its keys and literals reach.
pub(crate) struct Classifier<'a> {
    project: &'a Project<'a>,
    schema: &'a Schema,
    reads: OrderedMap<Key, KeyReads<'a>>,
    /// The highest sensitivity found so far for each leaf.
    sensitivities: HashMap<LeafId, Sensitivity>,
    /// The references already followed in inline ESC environments, which prevents endless loops.
    /// Each has the address of the `values` node, the path into it, and the sink.
    visited_esc_values: HashSet<(*const Node, Vec<Step>, Sink<'a>)>,
    secrets: Secrets,
}

/// The current position while visiting one written value.
struct ValueWalk<'a> {
    file: &'a File,
    /// The key path reached so far. `None` for a program literal, or an ESC value outside any key.
    key_path: Option<KeyPath>,
    /// Inside a stack's `environment:` block, the `values` node that references resolve against.
    esc_values: Option<&'a Node>,
    /// Inside a JSON string, the path from the root of that JSON.
    json_path: Option<Vec<Step>>,
    depth: usize,
}

impl<'a> ValueWalk<'a> {
    fn new(file: &'a File, key_path: Option<KeyPath>, esc_values: Option<&'a Node>) -> Self {
        Self { file, key_path, esc_values, json_path: None, depth: 0 }
    }

    /// Runs `action` with `step` appended to the current paths.
    fn with_step(&mut self, step: Step, action: impl FnOnce(&mut Self)) {
        self.paths().for_each(|path| path.push(step.clone()));
        self.depth += 1;
        action(self);
        self.depth -= 1;
        self.paths().for_each(|path| _ = path.pop());
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut Vec<Step>> {
        self.key_path.iter_mut().map(|key_path| &mut key_path.path).chain(&mut self.json_path)
    }
}

impl<'a> Classifier<'a> {
    pub fn new(project: &'a Project<'a>, schema: &'a Schema) -> Self {
        let (reads, sensitivities, visited_esc_values, secrets) = Default::default();
        Self { project, schema, reads, sensitivities, visited_esc_values, secrets }
    }

    /// Records that a config value reaches `sink`.
    pub fn add_key_use(&mut self, KeyPath { key, path }: KeyPath, sink: Sink<'a>) {
        if sink.is_secret_in_pulumi() || sink.masks_scalar() {
            self.secrets.keys_at_secret_inputs.insert(key.clone());
        }
        if let Some(sink) = sink.as_credential() {
            let key_path = KeyPath { key: key.clone(), path: path.clone() };
            self.secrets.credential_reads.insert((key_path, sink));
        }
        self.reads.entry(key).or_default().insert((path, sink));
    }

    /// Records that a scalar in the program reaches `sink`. `is_pure_literal` is false for a string
    /// that contains references. It is then masked like a credential, but not reported as a
    /// [`ClearCredential`].
    pub fn add_literal_use(&mut self, node: &Node, sink: Sink<'a>, is_pure_literal: bool) {
        let limit = if is_pure_literal {
            Sensitivity::MarkedCredential
        } else {
            Sensitivity::NamedCredential
        };
        let walk = ValueWalk::new(self.project.program, None, None);
        self.record_use(&walk, node, sink.sensitivity_of(node).min(limit));
    }

    /// Records a `${name}` that stays visible even if the string around it is masked.
    pub fn add_visible_reference(&mut self, place: Location) {
        self.secrets.visible_references.push(place);
    }

    /// Masks every value under `value` in source excerpts. This is for YAML that a structure error
    /// such as `propertes:` has kept out of the analysis.
    pub fn add_unanalysed(&mut self, file: &File, value: &Node) {
        let mut spans = Vec::new();
        collect_value_spans(value, &mut spans);
        self.secrets.unanalysed.extend(spans.into_iter().map(|span| file.locate(span)));
    }

    /// True if any use recorded so far could make a value secret.
    pub fn has_secret_sinks(&self) -> bool {
        !self.secrets.keys_at_secret_inputs.is_empty()
            || self.sensitivities.values().any(|sensitivity| sensitivity.is_secret())
    }

    /// True if a use of `key` has been recorded.
    pub fn is_read(&self, key: &Key) -> bool {
        self.reads.contains_key(key)
    }

    /// Imports the secrets that other projects found in files shared with this project.
    pub fn import_secrets<'s>(&mut self, places: impl Iterator<Item = &'s SecretPlace>) {
        let own_files: HashMap<_, _> =
            self.project.files.iter().map(|file| (file.source.real_path(), file)).collect();
        for SecretPlace { file, path, parts, is_credential } in places {
            let Some(file) = own_files.get(file.as_path()) else { continue };
            let Some(node) =
                path.iter().try_fold(&file.document.root, |node, step| step.select_node(node))
            else {
                continue;
            };
            let sensitivity =
                if *is_credential { Sensitivity::NamedCredential } else { Sensitivity::Suspected };
            parts.iter().for_each(|part| {
                self.raise_sensitivity(
                    (ScalarLocation(file.locate(node.span)), part.clone()),
                    sensitivity,
                )
            });
        }
    }

    /// Applies the recorded reads to every stack's values and every default.
    pub fn finish(mut self) -> Secrets {
        let project = self.project;
        let suspected = self.keys_encrypted_on_any_stack();
        for key in &project.keys {
            let sink = if suspected.contains(key) {
                Sink::SUSPECTED
            } else {
                Sink::for_definition(key.name())
            };
            self.reads.entry(key.clone()).or_default().insert((Vec::new(), sink));
        }
        let reads = std::mem::take(&mut self.reads);
        project.stacks.iter().for_each(|stack| self.visit_stack(stack, &reads));
        project.declarations.iter().for_each(|declaration| self.visit_default(declaration, &reads));
        self.finish_imported()
    }

    /// Returns the secrets recorded so far, without applying any reads.
    pub fn finish_imported(self) -> Secrets {
        let mut secrets = self.secrets;
        for ((place, path), sensitivity) in
            self.sensitivities.into_iter().filter(|(_, sensitivity)| sensitivity.is_secret())
        {
            let scalar: &mut SecretScalar = secrets.scalars.entry(place).or_default();
            scalar.paths.push(path);
            scalar.is_credential |= sensitivity.is_credential();
        }
        secrets.clear_credentials.sort_by(|a, b| {
            (a.place.sort_key(), a.key_path.is_none())
                .cmp(&(b.place.sort_key(), b.key_path.is_none()))
        });
        secrets.clear_credentials.dedup_by(|a, b| a.place == b.place);
        secrets
    }

    fn keys_encrypted_on_any_stack(&self) -> HashSet<&'a Key> {
        let settings = self.project.stacks.iter().flat_map(|stack| &stack.entries);
        settings
            .filter(|(_, setting)| is_secret(&setting.entry.value))
            .map(|(key, _)| key)
            .collect()
    }

    /// Visits every config value in a stack file, including those in its inline ESC environment.
    fn visit_stack(&mut self, stack: &'a Stack<'a>, reads: &OrderedMap<Key, KeyReads<'a>>) {
        let Some(file) = stack.file else { return };
        let environment = file.root().get("environment");
        let repeats = stack.duplicates.iter().map(|(key, setting)| (key, setting));
        for (key, setting) in stack.entries.iter().chain(repeats) {
            let mut walk = ValueWalk::new(file, Some(KeyPath::whole(key)), None);
            // With an inline environment, ordinary uses must be recorded too, because several
            // values may share one scalar.
            self.visit_key_value(
                &mut walk,
                &setting.entry.value,
                reads.get(key),
                environment.is_some(),
            );
        }
        let Some((environment, values)) =
            environment.and_then(|block| Some((block, block.get("values")?)))
        else {
            return;
        };
        self.visit(&mut ValueWalk::new(file, None, Some(values)), values, &[], Sink::default());
        for (spelling, entry) in inline_config(environment) {
            let Some(key) = Key::parse(spelling, self.project.name) else { continue };
            let mut walk = ValueWalk::new(file, Some(KeyPath::whole(&key)), Some(values));
            self.visit_key_value(&mut walk, &entry.value, reads.get(&key), true);
        }
    }

    /// Visits a declaration's default. The whole default is secret if the declaration has a
    /// `secret:` field, even a misspelt one, that is not `false`.
    fn visit_default(
        &mut self,
        declaration: &Declaration<'a>,
        reads: &OrderedMap<Key, KeyReads<'a>>,
    ) {
        let (Some(default), Some(key_path)) =
            (declaration.default(), self.project.key_path_of(declaration))
        else {
            return;
        };
        let is_secret_flag = |(name, entry): (&str, &crate::yaml::Entry)| {
            is_typo_of(name, "secret") && literal_value(&entry.value) != Value::Bool(false)
        };
        let mut walk = ValueWalk::new(declaration.file, Some(key_path.clone()), None);
        if declaration.entry.value.entries().any(is_secret_flag) {
            self.mark_all_as_credentials(&walk, default);
        } else if !declaration.has_computed_default()
            || self.project.is_declared_secret(&key_path.key)
        {
            // A dotted declaration such as `db.password` covers only part of its key, so rebase
            // each read of the key onto that part.
            let relative_to_declaration = |(path, sink): &(Vec<Step>, Sink<'a>)| match key_path
                .path
                .strip_prefix(&path[..])
            {
                Some(steps) => Some((
                    Vec::new(),
                    steps.iter().fold(*sink, |sink, step| sink.at_step(step, self.schema)),
                )),
                None => Some((path.strip_prefix(&key_path.path[..])?.to_vec(), *sink)),
            };
            let default_reads: KeyReads = reads
                .get(&key_path.key)
                .into_iter()
                .flatten()
                .filter_map(relative_to_declaration)
                .collect();
            self.visit_key_value(&mut walk, default, Some(&default_reads), true);
        }
    }

    /// Applies each read of a key to one of the key's written values. As a shortcut for the common
    /// case, skips a scalar that has only ordinary uses, unless `records_plain_uses` is set.
    fn visit_key_value(
        &mut self,
        walk: &mut ValueWalk<'a>,
        value: &Node,
        reads: Option<&KeyReads<'a>>,
        records_plain_uses: bool,
    ) {
        if walk
            .key_path
            .as_ref()
            .is_some_and(|key_path| self.project.is_declared_secret(&key_path.key))
        {
            self.mark_all_as_credentials(walk, value);
            return self.visit(walk, value, &[], Sink::default().inside_fn_secret());
        }
        let reads = reads.into_iter().flatten();
        let is_plain_scalar = value.text().is_some_and(|text| !may_be_json(text));
        if records_plain_uses || !is_plain_scalar || reads.clone().any(|(_, sink)| !sink.is_plain())
        {
            reads.for_each(|(path, sink)| self.visit(walk, value, path, *sink));
        }
    }

    fn mark_all_as_credentials(&mut self, walk: &ValueWalk<'a>, node: &Node) {
        if node.scalar().is_some() {
            self.record_use(walk, node, Sensitivity::NamedCredential);
        }
        node.children().for_each(|child| self.mark_all_as_credentials(walk, child));
    }

    /// Records that the part of `node` at the path `rest` reaches `sink`.
    fn visit(&mut self, walk: &mut ValueWalk<'a>, node: &Node, rest: &[Step], sink: Sink<'a>) {
        if is_secret(node) || walk.depth > 2 * MAX_DEPTH {
            return;
        } else if let Some(text) = node.text() {
            return self.visit_scalar(walk, node, text, rest, sink);
        }
        let is_esc_call =
            walk.esc_values.is_some() && node.entries().any(|(name, _)| name.starts_with("fn::"));
        if let Some((step, rest)) = rest.split_first().filter(|_| !is_esc_call) {
            if let Some(child) = step.select_node(node) {
                walk.with_step(step.clone(), |walk| self.visit(walk, child, rest, sink));
            }
            return;
        }
        for (index, item) in node.items().iter().enumerate() {
            walk.with_step(Step::Index(index), |walk| self.visit(walk, item, &[], sink.at_item()));
        }
        for (name, entry) in node.entries() {
            let inner = match name {
                "fn::secret" => sink.inside_fn_secret(),
                _ if is_esc_call => sink.for_operand(),
                _ => sink.at_entry(node, name, self.schema),
            };
            walk.with_step(Step::Field(name.into()), |walk| {
                self.visit(walk, &entry.value, &[], inner)
            });
        }
    }

    /// Records a use of a scalar. Descends into it if it contains ESC references or JSON.
    fn visit_scalar(
        &mut self,
        walk: &mut ValueWalk<'a>,
        node: &Node,
        text: &str,
        rest: &[Step],
        sink: Sink<'a>,
    ) {
        if walk.esc_values.is_some() && text.contains("${") {
            return self.visit_esc_interpolation(walk, node, text, rest, sink);
        }
        let sensitivity = sink.sensitivity_of(node);
        let is_whole_credential = rest.is_empty() && sensitivity.is_credential();
        let may_parse = walk.json_path.is_none() && !is_whole_credential && may_be_json(text);
        match may_parse.then(|| json_node(text, node.span)).flatten() {
            Some(parsed) => {
                walk.json_path = Some(Vec::new());
                self.visit(walk, &parsed, rest, sink);
                walk.json_path = None;
            }
            None => self.record_use(walk, node, sensitivity),
        }
    }

    /// Follows each `${...}` in a string of an inline ESC environment to the value that it reads.
    fn visit_esc_interpolation(
        &mut self,
        walk: &mut ValueWalk<'a>,
        node: &Node,
        text: &str,
        rest: &[Step],
        sink: Sink<'a>,
    ) {
        let Some(values) = walk.esc_values else { return };
        let is_whole = is_single_reference(text);
        if !is_whole {
            self.record_use(
                walk,
                node,
                sink.sensitivity_of(node).min(Sensitivity::NamedCredential),
            );
        }
        for mut path in esc_references(text) {
            let sink = if is_whole { sink } else { sink.for_operand() };
            path.extend(rest.iter().filter(|_| is_whole).cloned());
            if self.visited_esc_values.insert((values, path.clone(), sink)) {
                let mut target_walk = ValueWalk {
                    depth: walk.depth + 1,
                    ..ValueWalk::new(walk.file, None, Some(values))
                };
                self.visit(&mut target_walk, values, &path, sink);
            }
        }
    }

    /// Records one use of a non-empty scalar, and lists it if it is a [`ClearCredential`].
    fn record_use(&mut self, walk: &ValueWalk<'a>, scalar: &Node, sensitivity: Sensitivity) {
        if sensitivity == Sensitivity::Unused || scalar.is_null() || scalar.text() == Some("") {
            return;
        }
        let place = walk.file.locate(scalar.span);
        if sensitivity == Sensitivity::MarkedCredential {
            let key_path = walk.key_path.clone();
            self.secrets.clear_credentials.push(ClearCredential { place: place.clone(), key_path });
        }
        self.raise_sensitivity(
            (ScalarLocation(place), walk.json_path.clone().unwrap_or_default()),
            sensitivity,
        );
    }

    fn raise_sensitivity(&mut self, leaf: LeafId, sensitivity: Sensitivity) {
        let known = self.sensitivities.entry(leaf).or_default();
        *known = sensitivity.max(*known);
    }
}

fn may_be_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}
