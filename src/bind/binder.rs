//! Reuses the bindings that a program has, and collects the entries that new ones need.

use super::expression::{
    text_secrecy_reference, untyped_secrecy_reference, with_secrecy_references,
};
use super::names::Names;
use super::{Form, Forms, Purpose};
use crate::config::{Declaration, Key, KeyPath, Primitive, literal};
use crate::eval::Access;
use crate::program::{Alias, Binding, Program, RAW, TypeChoice, preserving_expression};
use crate::text::Text;
use crate::yaml::{Node, Value};
use foldhash::{HashMap, HashSet};

/// The name of the variable that holds empty text.
pub(crate) const EMPTY_TEXT_VARIABLE: &str = "emptyText";

/// The name of the variable that fails on a host which does not read `config:`.
pub(crate) const RELEASE_CHECK: &str =
    "pyamlfix compile --no-deprecated needs Pulumi 3.198 or later, so upgrade or remove that flag";

/// Such a host names only the first thing that it cannot find, which may be an alias. A dot would start a path.
const NEEDS_NEWER_RELEASE_SUFFIX: &str = "-needs-Pulumi-3-198-or-later";

/// Where the witness goes that keeps an alias as secret as its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SecrecyReferenceLocation {
    InVariable,
    /// In the scalar that reads the alias. This needs no variable, and moves no line.
    InPlace,
}

/// What is written where a key is read.
pub(super) struct BoundReference {
    /// `${...}`
    pub text: String,
    /// Must stand beside it in a `fn::select`, to keep the key's secrecy.
    pub secrecy_reference: Option<Value>,
}

/// An entry for one of the program's top-level blocks.
pub(super) struct NewEntry {
    pub block: &'static str,
    pub name: Text,
    pub value: Value,
}

pub(crate) struct Binder<'a> {
    program: &'a Program<'a>,
    forms: Forms<'a>,
    freed_names: HashSet<&'a str>,
    names: Option<Names>,
    /// The parameters that are aliases, and the variables that add a witness to one.
    aliases: HashMap<Binding, Text>,
    secrecy_variables: HashMap<Binding, Text>,
    /// The variables that are text-preserving bindings.
    preserving_variables: HashMap<Binding, Text>,
    empty_text_variable: Option<Text>,
    pub(super) entries: Vec<NewEntry>,
    /// Scalars of declarations that were there, and now serve as aliases.
    pub(super) declaration_edits: Vec<(&'a Node, Value)>,
}

impl<'a> Binder<'a> {
    /// `freed` are the names of bindings that are being removed, which cannot be reused.
    pub(super) fn new(
        program: &'a Program<'a>,
        purpose: Purpose,
        freed_names: HashSet<&'a str>,
    ) -> Self {
        let (aliases, secrecy_variables, preserving_variables, entries, declaration_edits) =
            Default::default();
        let forms = Forms::new(&program.project, purpose);
        let mut binder = Self {
            program,
            forms,
            freed_names,
            names: None,
            aliases,
            secrecy_variables,
            preserving_variables,
            empty_text_variable: None,
            entries,
            declaration_edits,
        };
        for alias in program.aliases() {
            let name = alias.declaration.spelling;
            let has_usual_spelling = alias
                .declaration
                .alias_of()
                .is_none_or(|text| text == alias.key.short(program.project.name));
            if let Some(binding) = binder.reusable_binding(name, &alias)
                && has_usual_spelling
            {
                binder.aliases.entry(binding).or_insert(name.into());
            }
        }
        for (index, variable) in program.variables.with_ids() {
            let name = variable.name.text().unwrap_or_default();
            if let Some(alias) = program.variable_alias(index)
                && let Some(binding) = binder.reusable_binding(name, &alias)
            {
                let variables = if alias.preserves_text {
                    &mut binder.preserving_variables
                } else {
                    &mut binder.secrecy_variables
                };
                variables.entry(binding).or_insert(name.into());
            }
        }
        binder
    }

    /// An alias serves another reader only if it is one that we would write.
    fn reusable_binding(&self, name: &str, alias: &Alias<'_>) -> Option<Binding> {
        let (declaration, binding) = (&alias.declaration, Binding::of(alias)?);
        let best_form = self.forms.of(&binding.key, binding.primitive);
        let project = &self.program.project;
        let is_equivalent = match Form::of_alias(alias) {
            Form::Prefixed => best_form == Form::Prefixed,
            form => {
                (form == Form::Deprecated || best_form == form)
                    && declaration.alias_of().is_some()
                    && declaration.is_secret() == binding.is_always_secret(project)
                    && binding.has_its_default_in(declaration, project)
            }
        };
        (is_equivalent && !self.freed_names.contains(name)).then_some(binding)
    }

    pub(super) fn reference_for_key(
        &mut self,
        key_path: &KeyPath,
        access: Access,
        location: SecrecyReferenceLocation,
    ) -> BoundReference {
        let native = format!("${{{}}}", key_path.text(self.program.project.name));
        match access {
            Access::Native => BoundReference { text: native, secrecy_reference: None },
            Access::AsText => {
                BoundReference { text: self.prepend_empty_text(&native), secrecy_reference: None }
            }
            Access::PreservedText => {
                // With its prefix, the name cannot be taken for a variable's.
                let is_shadowing = self.program.resolve(key_path.key.name()).item().is_some();
                let native =
                    if is_shadowing { format!("${{{}}}", key_path.key.full()) } else { native };
                let name = self.ensure_preserving_variable(
                    Binding::by_expected_type(&key_path.key, Primitive::String),
                    &native,
                );
                BoundReference { text: format!("${{{name}}}"), secrecy_reference: None }
            }
            Access::Alias(primitive) => self.reference_for_binding(
                &Binding::by_expected_type(&key_path.key, primitive),
                location,
            ),
        }
    }

    /// A reference that gives a key's text, as the CLI keeps it.
    pub fn exact_text(&mut self, key: &Key) -> String {
        self.reference_for_key(
            &KeyPath::whole(key),
            Access::Alias(Primitive::String),
            SecrecyReferenceLocation::InVariable,
        )
        .text
    }

    pub(super) fn reference_for_binding(
        &mut self,
        binding: &Binding,
        location: SecrecyReferenceLocation,
    ) -> BoundReference {
        let (name, secrecy_reference) = match self.secrecy_reference_for(binding) {
            Some(secrecy_reference) if location == SecrecyReferenceLocation::InVariable => {
                (self.ensure_secrecy_variable(binding, secrecy_reference), None)
            }
            secrecy_reference => (self.ensure_alias(binding, ""), secrecy_reference),
        };
        BoundReference { text: format!("${{{name}}}"), secrecy_reference }
    }

    fn form_for(&self, binding: &Binding) -> Form {
        match self.forms.of(&binding.key, binding.primitive) {
            // This form has no name that could say who chose its type.
            Form::Prefixed
                if binding.choice == TypeChoice::Asked
                    || self.aliases.get(binding).is_some_and(|text| text != binding.key.full()) =>
            {
                Form::Deprecated
            }
            form => form,
        }
    }

    /// The host sees that a key is secret only when an alias names it without a namespace.
    fn secrecy_reference_for(&self, binding: &Binding) -> Option<Value> {
        let (key, project) = (&binding.key, &self.program.project);
        let strips_secrecy = match self.form_for(binding) {
            Form::Prefixed => !project.declared(key).any(Declaration::is_secret),
            _ => !key.is_of(project.name) && !binding.is_always_secret(project),
        };
        let native = format!("${{{}}}", KeyPath::whole(key).text(project.name));
        strips_secrecy.then(|| {
            if binding.primitive == Primitive::String {
                text_secrecy_reference(&native)
            } else {
                untyped_secrecy_reference(&native)
            }
        })
    }

    fn ensure_secrecy_variable(&mut self, binding: &Binding, secrecy_reference: Value) -> Text {
        if let Some(name) = self.secrecy_variables.get(binding) {
            return name.clone();
        }
        let name = self.claim_name(binding, "");
        let alias = Value::string(format!("${{{}}}", self.ensure_alias(binding, RAW)));
        self.entries.push(NewEntry {
            block: "variables",
            name: name.clone(),
            value: with_secrecy_references(alias, vec![secrecy_reference]),
        });
        self.secrecy_variables.insert(binding.clone(), name.clone());
        name
    }

    /// The name of the variable that is the key's text-preserving binding. `native` is a reference to the key.
    fn ensure_preserving_variable(&mut self, binding: Binding, native: &str) -> Text {
        if let Some(name) = self.preserving_variables.get(&binding) {
            return name.clone();
        }
        let name = self.claim_name(&binding, "");
        let value =
            preserving_expression(&format!("${{{}}}", self.ensure_alias(&binding, RAW)), native);
        self.entries.push(NewEntry { block: "variables", name: name.clone(), value });
        self.preserving_variables.insert(binding, name.clone());
        name
    }

    fn ensure_alias(&mut self, binding: &Binding, suffix: &str) -> Text {
        if let Some(name) = self.aliases.get(binding) {
            return name.clone();
        }
        let name = match self.form_for(binding) {
            Form::Prefixed => self.declare_prefixed(&binding.key),
            form => {
                let may_be_unread =
                    form == Form::Named && self.program.project.settings.no_deprecated;
                let suffix =
                    [suffix, if may_be_unread { NEEDS_NEWER_RELEASE_SUFFIX } else { "" }].concat();
                let (name, value) =
                    (self.claim_name(binding, &suffix), binding.entry(&self.program.project));
                self.entries.push(NewEntry { block: form.block(), name: name.clone(), value });
                name
            }
        };
        self.aliases.insert(binding.clone(), name.clone());
        name
    }

    fn declare_prefixed(&mut self, key: &Key) -> Text {
        let name = Text::new(key.full());
        match self
            .program
            .project
            .declared(key)
            .find(|declaration| !self.freed_names.contains(declaration.spelling))
        {
            None => {
                let value = Value::map([("type", Value::string("string"))]);
                self.entries.push(NewEntry { block: "config", name: name.clone(), value });
            }
            Some(Declaration { entry, spelling, .. }) => {
                self.declaration_edits
                    .extend((*spelling != name).then(|| (&entry.key, Value::String(name.clone()))));
                // The host takes no short form, and finds the type from the default.
                self.declaration_edits.extend(
                    entry
                        .value
                        .scalar()
                        .map(|_| (&entry.value, Value::map([("default", literal(&entry.value))]))),
                );
            }
        }
        name
    }

    /// A reference with empty text before it, which the host prints into a string.
    ///
    /// The empty text must come first. The host looks up whatever follows a secret in a text on
    /// another thread, without a lock, and now and then crashes on that.
    pub(super) fn prepend_empty_text(&mut self, reference: &str) -> String {
        let existing = || {
            let mut variables = self.program.project.section("variables")?.entries();
            let is_empty = |name: &str, node: &Node| {
                name.starts_with(EMPTY_TEXT_VARIABLE) && literal(node) == Value::string("")
            };
            variables
                .find(|(name, entry)| {
                    is_empty(name, &entry.value) && !self.freed_names.contains(name)
                })
                .map(|(name, _)| Text::new(name))
        };
        let known = self.empty_text_variable.clone().or_else(existing);
        let name = known.unwrap_or_else(|| self.variable(EMPTY_TEXT_VARIABLE, Value::string("")));
        format!("${{{}}}{reference}", self.empty_text_variable.insert(name))
    }

    /// Whether a new alias stands under `config:`, which an older host does not read.
    pub fn uses_config_block(&self) -> bool {
        self.entries.iter().any(|entry| entry.block == Form::Named.block())
    }

    /// Makes an older host stop before it sends anything, with a line that says why. The variable
    /// reads an entry of `config:`, which such a host cannot find.
    pub fn add_release_check(&mut self) {
        if self.entries.iter().any(|entry| entry.name == RELEASE_CHECK) {
            return;
        }
        let name = self.names().claim("newerPulumi");
        let value = Value::map([("default", Value::Bool(true))]);
        self.variable(RELEASE_CHECK, Value::string(format!("${{{name}}}")));
        self.entries.push(NewEntry { block: Form::Named.block(), name, value });
    }

    /// Adds a variable, and gives the name that it got.
    pub fn variable(&mut self, preferred: &str, value: Value) -> Text {
        let name = self.names().claim(preferred);
        self.entries.push(NewEntry { block: "variables", name: name.clone(), value });
        name
    }

    /// Shows the key and the type. The key's namespace is added where the name would else be taken.
    fn claim_name(&mut self, binding: &Binding, suffix: &str) -> Text {
        let short = binding.name(binding.key.name()) + suffix;
        let long = binding.name(binding.key.short(self.program.project.name)) + suffix;
        let names = self.names();
        names.claim(if names.is_taken(&short) { &long } else { &short })
    }

    fn names(&mut self) -> &mut Names {
        self.names.get_or_insert_with(|| Names::of(self.program, &self.freed_names))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is written to read the key as text twice, and the entries that this adds.
    fn bind_twice(body: &str, key: &str) -> (String, Vec<String>) {
        let program = Program::sample(body, "k: '1', 'aws:k': '1'");
        let (mut binder, key) = (
            Binder::new(program, Purpose::Compiled, HashSet::default()),
            Key::parse(key, "app").unwrap(),
        );
        let text = binder.exact_text(&key);
        assert_eq!(binder.exact_text(&key), text);
        (
            text,
            binder.entries.iter().map(|entry| format!("{}.{}", entry.block, entry.name)).collect(),
        )
    }

    #[test]
    fn a_key_gets_one_alias_unless_it_has_one() {
        assert_eq!(bind_twice("", "k"), ("${kText}".into(), vec!["configuration.kText".into()]));
        assert_eq!(
            bind_twice("configuration: {mine: {name: k, type: String}}", "k"),
            ("${mine}".into(), vec![])
        );
    }

    #[test]
    fn a_key_of_another_namespace_gets_a_secrecy_variable() {
        let (text, entries) = bind_twice("", "aws:k");
        assert_eq!(text, "${kText}");
        assert_eq!(entries, ["configuration.kTextRaw", "variables.kText"]);
    }
}
