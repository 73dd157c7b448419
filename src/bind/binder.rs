//! Creates bindings. Reuses those that the program already has, and collects the declarations and
//! variables that new ones need.

use super::expression::{
    text_secrecy_reference, untyped_secrecy_reference, with_secrecy_references,
};
use super::names::NameAllocator;
use super::{AliasForm, FormSelector, Purpose, stacks_to_exempt};
use crate::config::{Declaration, Key, KeyPath, Primitive, literal_value};
use crate::eval::Access;
use crate::program::{
    Alias, Binding, Program, RAW_SUFFIX, TypeChoice, checked_expression, preserving_expression,
};
use crate::text::Text;
use crate::yaml::{Node, Value};
use foldhash::{HashMap, HashSet};

/// The name of the variable whose value is `""`, as in `${emptyText}${db.port}`.
pub(crate) const EMPTY_TEXT_VARIABLE: &str = "emptyText";

/// The name of the variable that fails on a language host too old to read `config:`. Pulumi prints
/// the name of a failing variable, so the name is the error message.
pub(crate) const RELEASE_CHECK: &str =
    "pyamlfix compile --no-deprecated needs Pulumi 3.198 or later, so upgrade or remove that flag";

/// Appended to the names of aliases under `config:`. An old host reports only the first name that
/// it cannot find, which may be an alias. The version has no dots, since a dot starts a path.
const NEEDS_NEWER_RELEASE_SUFFIX: &str = "-needs-Pulumi-3-198-or-later";

/// Where to write the secrecy reference that keeps an alias as secret as its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SecrecyReferenceLocation {
    /// In a new variable, which the program reads instead of the alias.
    InVariable,
    /// Around the scalar that reads the alias. This needs no variable, and moves no line.
    InPlace,
}

/// The text to write where the program reads a key.
pub(super) struct BoundReference {
    /// A reference such as `${portText}`.
    pub text: String,
    /// If set, the caller must put this beside `text` in a `fn::select`, to keep the key secret.
    pub secrecy_reference: Option<Value>,
}

/// An entry to add under `config:`, `configuration:` or `variables:`.
pub(super) struct BindingEntry {
    pub block: &'static str,
    pub name: Text,
    pub value: Value,
}

/// Hands out references to bindings, and records the entries that must be added to define them.
pub(crate) struct Binder<'a> {
    program: &'a Program<'a>,
    forms: FormSelector<'a>,
    freed_names: HashSet<&'a str>,
    names: Option<NameAllocator>,
    /// The name of each binding's alias.
    aliases: HashMap<Binding, Text>,
    /// The names of the variables that combine an alias with a secrecy reference.
    secrecy_variables: HashMap<Binding, Text>,
    /// The names of the variables that are text-preserving bindings.
    preserving_variables: HashMap<Binding, Text>,
    /// The names of the variables that are checked bindings.
    checked_variables: HashMap<Key, Text>,
    empty_text_variable: Option<Text>,
    pub(super) entries: Vec<BindingEntry>,
    /// Nodes to replace in existing declarations, to turn those declarations into aliases.
    pub(super) declaration_edits: Vec<(&'a Node, Value)>,
}

impl<'a> Binder<'a> {
    /// Indexes the program's reusable bindings, except `freed_names`, which are being removed.
    pub(super) fn new(
        program: &'a Program<'a>,
        purpose: Purpose,
        freed_names: HashSet<&'a str>,
    ) -> Self {
        let (aliases, secrecy_variables, preserving_variables, entries, declaration_edits) =
            Default::default();
        let forms = FormSelector::new(&program.project, purpose);
        let mut binder = Self {
            program,
            forms,
            freed_names,
            names: None,
            aliases,
            secrecy_variables,
            preserving_variables,
            checked_variables: HashMap::default(),
            empty_text_variable: None,
            entries,
            declaration_edits,
        };
        for alias in program.aliases() {
            let name = alias.declaration.spelling;
            let has_usual_spelling = alias
                .declaration
                .aliased_key()
                .is_none_or(|text| text == alias.key.short_name(program.project.name));
            if let Some(binding) = binder.reusable_binding(name, &alias)
                && has_usual_spelling
            {
                binder.aliases.entry(binding).or_insert(name.into());
            }
        }
        for (index, variable) in program.variables.with_ids() {
            let name = variable.name.text().unwrap_or_default();
            let Some(alias) = program.variable_alias(index) else { continue };
            if alias.is_checked {
                let inner = Alias { primitive: Some(Primitive::String), ..alias };
                if binder.reusable_binding(name, &inner).is_some() {
                    binder.checked_variables.entry(inner.key).or_insert(name.into());
                }
            } else if let Some(binding) = binder.reusable_binding(name, &alias) {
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

    /// Returns the binding that an existing alias implements, if the alias is equivalent to one
    /// that we would generate and is not being removed.
    fn reusable_binding(&self, name: &str, alias: &Alias<'_>) -> Option<Binding> {
        let (declaration, binding) = (&alias.declaration, Binding::from_alias(alias)?);
        let best_form = self.forms.best_form(&binding.key, binding.primitive);
        let project = &self.program.project;
        let is_equivalent = match AliasForm::of_alias(alias) {
            AliasForm::Prefixed => best_form == AliasForm::Prefixed,
            form => {
                (form == AliasForm::Deprecated || best_form == form)
                    && declaration.aliased_key().is_some()
                    && declaration.is_secret() == binding.is_always_secret(project)
                    && binding.default_matches(declaration, project)
            }
        };
        (is_equivalent && !self.freed_names.contains(name)).then_some(binding)
    }

    /// Returns a reference that reads `key_path` by the given access, creating a binding if needed.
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
            Access::PreservedText | Access::Checked => {
                // If a variable or resource has the same name, the namespace disambiguates the key.
                let is_shadowing = self.program.resolve(key_path.key.name()).item().is_some();
                let native = if is_shadowing {
                    format!("${{{}}}", key_path.key.full_name())
                } else {
                    native
                };
                let binding = Binding::by_expected_type(&key_path.key, Primitive::String);
                let name = match access {
                    Access::Checked => self.ensure_checked_variable(binding, &native),
                    _ => self.ensure_preserving_variable(binding, &native),
                };
                BoundReference { text: format!("${{{name}}}"), secrecy_reference: None }
            }
            Access::Alias(primitive) => self.reference_for_binding(
                &Binding::by_expected_type(&key_path.key, primitive),
                location,
            ),
        }
    }

    /// Returns a reference to the key's exact text as the CLI stores it, with no type guessing.
    pub fn exact_text_reference(&mut self, key: &Key) -> String {
        self.reference_for_key(
            &KeyPath::whole(key),
            Access::Alias(Primitive::String),
            SecrecyReferenceLocation::InVariable,
        )
        .text
    }

    /// Returns a reference to `binding`, creating its alias and variable if needed.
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

    /// Returns the form in which the binding's alias is, or will be, declared.
    fn form_for(&self, binding: &Binding) -> AliasForm {
        match self.forms.best_form(&binding.key, binding.primitive) {
            // A prefixed alias must be named after its key, so its name cannot record that a
            // placeholder chose the type (as `portAsText` does).
            AliasForm::Prefixed
                if binding.choice == TypeChoice::Explicit
                    || self
                        .aliases
                        .get(binding)
                        .is_some_and(|text| text != binding.key.full_name()) =>
            {
                AliasForm::Deprecated
            }
            form => form,
        }
    }

    /// Returns the secrecy reference that the binding needs, if any. The host sees that a key is
    /// secret only when an alias names it without a namespace.
    fn secrecy_reference_for(&self, binding: &Binding) -> Option<Value> {
        let (key, project) = (&binding.key, &self.program.project);
        let strips_secrecy = match self.form_for(binding) {
            AliasForm::Prefixed => !project.declarations_of(key).any(Declaration::is_secret),
            _ => !key.is_in_project(project.name) && !binding.is_always_secret(project),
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

    /// Returns the name of the variable that restores the alias's secrecy, adding it if needed.
    fn ensure_secrecy_variable(&mut self, binding: &Binding, secrecy_reference: Value) -> Text {
        if let Some(name) = self.secrecy_variables.get(binding) {
            return name.clone();
        }
        let name = self.claim_name(binding, "");
        let alias = Value::string(format!("${{{}}}", self.ensure_alias(binding, RAW_SUFFIX)));
        self.entries.push(BindingEntry {
            block: "variables",
            name: name.clone(),
            value: with_secrecy_references(alias, vec![secrecy_reference]),
        });
        self.secrecy_variables.insert(binding.clone(), name.clone());
        name
    }

    /// Returns the name of the key's text-preserving variable, adding it if needed. `native` is a
    /// plain reference to the key.
    fn ensure_preserving_variable(&mut self, binding: Binding, native: &str) -> Text {
        if let Some(name) = self.preserving_variables.get(&binding) {
            return name.clone();
        }
        let name = self.claim_name(&binding, "");
        let value = preserving_expression(
            &format!("${{{}}}", self.ensure_alias(&binding, RAW_SUFFIX)),
            native,
        );
        self.entries.push(BindingEntry { block: "variables", name: name.clone(), value });
        self.preserving_variables.insert(binding, name.clone());
        name
    }

    /// Returns the name of the key's checked variable, adding it if needed. `native` is a plain
    /// reference to the key.
    fn ensure_checked_variable(&mut self, binding: Binding, native: &str) -> Text {
        if let Some(name) = self.checked_variables.get(&binding.key) {
            return name.clone();
        }
        let stored = format!("${{{}}}", self.ensure_alias(&binding, RAW_SUFFIX));
        let key = binding.key.short_name(self.program.project.name);
        let exempt_stacks = stacks_to_exempt(&self.program.project, &binding.key);
        let value = checked_expression([&stored, native], key, &exempt_stacks);
        let name = self.add_variable(&Binding::checked_name(key), value);
        self.checked_variables.insert(binding.key, name.clone());
        name
    }

    /// Returns the name of the binding's alias, adding it if needed. A new name ends in `suffix`.
    fn ensure_alias(&mut self, binding: &Binding, suffix: &str) -> Text {
        if let Some(name) = self.aliases.get(binding) {
            return name.clone();
        }
        let name = match self.form_for(binding) {
            AliasForm::Prefixed => self.declare_prefixed(&binding.key),
            form => {
                let may_be_unread =
                    form == AliasForm::Named && self.program.project.settings.no_deprecated;
                let suffix =
                    [suffix, if may_be_unread { NEEDS_NEWER_RELEASE_SUFFIX } else { "" }].concat();
                let (name, value) =
                    (self.claim_name(binding, &suffix), binding.alias_entry(&self.program.project));
                self.entries.push(BindingEntry { block: form.block(), name: name.clone(), value });
                name
            }
        };
        self.aliases.insert(binding.clone(), name.clone());
        name
    }

    /// Declares `PROJECT:KEY` under `config:`, or converts the key's existing declaration to that
    /// form. Returns the declared name.
    fn declare_prefixed(&mut self, key: &Key) -> Text {
        let name = Text::new(key.full_name());
        match self
            .program
            .project
            .declarations_of(key)
            .find(|declaration| !self.freed_names.contains(declaration.spelling))
        {
            None => {
                let value = Value::map([("type", Value::string("string"))]);
                self.entries.push(BindingEntry { block: "config", name: name.clone(), value });
            }
            Some(Declaration { entry, spelling, .. }) => {
                self.declaration_edits
                    .extend((*spelling != name).then(|| (&entry.key, Value::String(name.clone()))));
                // The host rejects the shorthand `key: value`. It infers the type from `default`.
                self.declaration_edits.extend(entry.value.scalar().map(|_| {
                    (&entry.value, Value::map([("default", literal_value(&entry.value))]))
                }));
            }
        }
        name
    }

    /// Returns `${emptyText}` followed by `reference`, which makes the host convert the value to a
    /// string. Adds the `emptyText` variable if needed.
    ///
    /// The empty text must come first. The host resolves anything that follows a secret in a string
    /// on another thread, without a lock, and sometimes crashes as a result.
    pub(super) fn prepend_empty_text(&mut self, reference: &str) -> String {
        let existing = || {
            let mut variables = self.program.project.section("variables")?.entries();
            let is_empty = |name: &str, node: &Node| {
                name.starts_with(EMPTY_TEXT_VARIABLE) && literal_value(node) == Value::string("")
            };
            variables
                .find(|(name, entry)| {
                    is_empty(name, &entry.value) && !self.freed_names.contains(name)
                })
                .map(|(name, _)| Text::new(name))
        };
        let known = self.empty_text_variable.clone().or_else(existing);
        let name =
            known.unwrap_or_else(|| self.add_variable(EMPTY_TEXT_VARIABLE, Value::string("")));
        format!("${{{}}}{reference}", self.empty_text_variable.insert(name))
    }

    /// True if a new alias is declared under `config:`, which older hosts do not read.
    pub fn uses_config_block(&self) -> bool {
        self.entries.iter().any(|entry| entry.block == AliasForm::Named.block())
    }

    /// Makes an older host fail with an explanation before it deploys anything. Adds a variable
    /// that reads an entry of `config:`, which an older host cannot find.
    pub fn add_release_check(&mut self) {
        if self.entries.iter().any(|entry| entry.name == RELEASE_CHECK) {
            return;
        }
        let name = self.names().claim("newerPulumi");
        let value = Value::map([("default", Value::Bool(true))]);
        self.add_variable(RELEASE_CHECK, Value::string(format!("${{{name}}}")));
        self.entries.push(BindingEntry { block: AliasForm::Named.block(), name, value });
    }

    /// Adds a variable and returns its name: `preferred`, with a number appended if that is taken.
    pub fn add_variable(&mut self, preferred: &str, value: Value) -> Text {
        let name = self.names().claim(preferred);
        self.entries.push(BindingEntry { block: "variables", name: name.clone(), value });
        name
    }

    /// Reserves a name built from the key and type, such as `portText`. Includes the key's
    /// namespace if the shorter name is taken.
    fn claim_name(&mut self, binding: &Binding, suffix: &str) -> Text {
        let short = binding.name(binding.key.name()) + suffix;
        let long = binding.name(binding.key.short_name(self.program.project.name)) + suffix;
        let names = self.names();
        names.claim(if names.is_taken(&short) { &long } else { &short })
    }

    fn names(&mut self) -> &mut NameAllocator {
        self.names.get_or_insert_with(|| NameAllocator::new(self.program, &self.freed_names))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Binds the key as text twice, and returns the reference and the entries that were added.
    fn bind_twice(body: &str, key: &str) -> (String, Vec<String>) {
        let program = Program::sample(body, "k: '1', 'aws:k': '1'");
        let (mut binder, key) = (
            Binder::new(program, Purpose::Compiled, HashSet::default()),
            Key::parse(key, "app").unwrap(),
        );
        let text = binder.exact_text_reference(&key);
        assert_eq!(binder.exact_text_reference(&key), text);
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
