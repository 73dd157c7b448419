//! Completes field names, properties, resource types, functions, enum values and config keys.
//! Completion inside `${...}` is in `complete_reference`.

use super::allowed::{Allowed, listed_values, suggested_values};
use super::choice::{Choice, ChoiceKind, Completion};
use super::complete_reference;
use super::cursor::{Ancestor, Cursor};
use super::key_choice::key_choice;
use crate::config::{File, Files, Key, Role, Settings, TYPE_NAMES};
use crate::grammar::{self, Field, FieldContent, ReadBy, Record};
use crate::lint::RULES;
use crate::program::{Function, Program, function_name};
use crate::schema::{FieldType, TokenKind, TypedRecord, short_spelling};
use crate::text::{OrderedSet, Source, Span};
use crate::yaml::{Node, Style, Value, quote};

const DECLARED_TYPES: [&str; 5] = ["string", "integer", "boolean", "array", "object"];

/// Returns the completions at `offset`. `buffer` is the text in the editor, which may not parse.
/// `files` contains the copy of that text that `make_parseable` repaired.
pub(crate) fn completions(files: &Files, buffer: &Source, offset: usize) -> Option<Completion> {
    let program = Program::from_files(files);
    let file = files.find(&buffer.path)?;
    if file.stack_name().is_none()
        && let Some(completion) = complete_reference::completions(&program, buffer, offset)
    {
        return Some(completion);
    }
    let cursor = Cursor::find(&file.document.root, offset)?;
    let start = match cursor.node.scalar()?.style {
        Style::Plain => cursor.node.span.start,
        Style::Single | Style::Double => cursor.node.span.start + 1,
        Style::Block => return None,
    };
    let replace = Span::new(start.min(offset), offset);
    let completer = Completer { program: &program, file, prefix: replace.slice(&buffer.text) };
    let rest_of_line =
        Span::new(offset, buffer.line_span(buffer.line_of(offset)).end).slice(&buffer.text);
    let choices = match cursor.ancestors.split_last() {
        Some((last, outer)) if cursor.is_on_map_key => {
            let mut names =
                completer.map_key_choices(Allowed::at(&program, file, outer), last.node);
            if start == cursor.node.span.start && !rest_of_line.contains(':') {
                names.iter_mut().for_each(add_colon);
            }
            // A lone word was parsed as a map key, but may be a value, as in `- Enabled`.
            if last.node.only_entry().is_some() {
                names.extend(completer.value_choices(outer, cursor.node));
            }
            names
        }
        _ => completer.value_choices(&cursor.ancestors, cursor.node),
    };
    let is_incomplete = choices
        .iter()
        .any(|choice| matches!(choice.kind, ChoiceKind::Package | ChoiceKind::Function));
    Some(Completion { replace, choices, is_incomplete })
}

/// Makes a choice insert `name: `. A package name is only the start of a key, and is left alone.
fn add_colon(name: &mut Choice) {
    if name.kind != ChoiceKind::Package {
        name.insert_text = Some(format!("{}: ", name.label));
    }
}

struct Completer<'a> {
    program: &'a Program<'a>,
    file: &'a File,
    /// The part of the current word that is before the cursor.
    prefix: &'a str,
}

impl Completer<'_> {
    /// Returns the keys that can be added to `map`.
    fn map_key_choices(&self, allowed: Allowed<'_>, map: &Node) -> Vec<Choice> {
        let mut names = match (allowed, &allowed.records(map, &self.program.schema)[..]) {
            (_, records @ [_, ..]) => {
                let mut seen = OrderedSet::default();
                let choices = records.iter().flat_map(|record| property_choices(*record, map));
                choices.filter(|choice| seen.insert(choice.label.clone())).collect()
            }
            (Allowed::Record(record, _), _) => self.field_choices(record, map),
            (Allowed::Config, _) => self.config_key_choices(),
            (Allowed::Settings, _) => {
                let names = ["types"].into_iter().chain(Settings::NAMES);
                let missing = names.filter(|name| map.get(name).is_none());
                missing.map(|name| Choice::new(ChoiceKind::Field, name)).collect()
            }
            (Allowed::PinnedTypes, _) => self.unpinned_key_choices(map),
            _ => Vec::new(),
        };
        let may_be_a_call = allowed.is_expression() && map.only_entry().is_some();
        if may_be_a_call && self.file.stack_name().is_none() {
            names.extend(self.function_choices());
        }
        // `:` triggers completion. Filter here, so that the colon after a finished key does not
        // open a list.
        if self.prefix.contains(':') {
            names.retain(|name| fuzzy_matches(&name.label, self.prefix));
        }
        names
    }

    /// Returns the fields of `record` that `map` lacks and that are valid in this kind of file.
    fn field_choices(&self, record: &Record, map: &Node) -> Vec<Choice> {
        let is_plugin = self.program.project.files.is_plugin();
        let is_top_of_plugin = is_plugin && std::ptr::eq(record, &grammar::PROJECT);
        let is_offered = |field: &&Field| match field.content {
            FieldContent::OnlyInPlugins => is_plugin,
            // `name` declares an alias, which the CLI rejects and only `fix` should write.
            _ if field.name == "name" && std::ptr::eq(record, &grammar::DECLARATION) => false,
            FieldContent::Declarations | FieldContent::Map | FieldContent::ResourceMap
                if is_top_of_plugin =>
            {
                false
            }
            _ => field.read_by != ReadBy::Cli || self.file.role != Role::Main,
        };
        let missing = record.fields.iter().filter(|field| map.field(field.name).is_none());
        missing.filter(is_offered).map(|field| Choice::new(ChoiceKind::Field, field.name)).collect()
    }

    /// Returns the config keys that the program reads or that the project's files mention.
    fn known_keys(&self) -> OrderedSet<&Key> {
        let referenced = self
            .program
            .references
            .iter()
            .filter(|reference| !reference.candidates.is_defined_in_program())
            .filter_map(|reference| reference.candidates.key());
        referenced.chain(&self.program.project.keys).collect()
    }

    /// Returns the config keys that `types`, the map `pyamlfix.types`, lacks.
    fn unpinned_key_choices(&self, types: &Node) -> Vec<Choice> {
        let project = self.program.project.name;
        let pinned: OrderedSet<Key> =
            types.entries().filter_map(|(name, _)| Key::parse(name, project)).collect();
        let missing = self.known_keys().into_iter().filter(|key| !pinned.contains(*key));
        missing.map(|key| key_choice(self.program, key, key.short_name(project))).collect()
    }

    /// Returns the config keys that this stack does not set: first the keys that the project uses,
    /// then the providers' settings.
    fn config_key_choices(&self) -> Vec<Choice> {
        let Program { project, schema, tokens, .. } = self.program;
        let name = self.file.stack_name();
        let Some(stack) = project.stacks.iter().find(|stack| stack.name == name) else {
            return Vec::new();
        };
        let is_missing = |key: &Key| !stack.entries.contains_key(key);
        let known = self.known_keys();

        let mut choices: Vec<Choice> = known
            .iter()
            .filter(|key| is_missing(key))
            .map(|key| key_choice(self.program, key, key.full_name()))
            .collect();
        let typed_package = self.prefix.split_once(':').map(|(package, _)| package);
        let packages = tokens.iter().map(|token| token.package()).chain(typed_package);
        for package in OrderedSet::from_iter(packages) {
            let Some(inputs) = schema.provider(package).map(|provider| provider.inputs()) else {
                continue;
            };
            for name in inputs.names() {
                let label = format!("{package}:{name}");
                if Key::parse(&label, project.name)
                    .is_some_and(|key| is_missing(&key) && !known.contains(&key))
                {
                    choices.push(Choice { label, ..Choice::provider_field(inputs, name) });
                }
            }
        }
        choices
    }

    /// Returns the built-in functions and, once `fn::` is typed, the providers' functions.
    fn function_choices(&self) -> Vec<Choice> {
        let built_in = Function::ALL.map(Function::name).into_iter().chain(["invoke"]);
        let built_in = built_in.map(|name| Choice::new(ChoiceKind::Function, name));
        let provider_functions =
            function_name(self.prefix).map(|typed| self.token_choices(TokenKind::Function, typed));
        let all = built_in.chain(provider_functions.into_iter().flatten());
        all.map(|choice| Choice { label: format!("fn::{}", choice.label), ..choice }).collect()
    }

    /// Returns the possible values for `node`, the scalar that is being typed.
    fn value_choices(&self, ancestors: &[Ancestor<'_>], node: &Node) -> Vec<Choice> {
        let words = |words: &[&str]| {
            Vec::from_iter(words.iter().map(|word| Choice::new(ChoiceKind::Value, *word)))
        };
        let is_bare = node.scalar().is_some_and(|scalar| scalar.is_bare());
        match Allowed::at(self.program, self.file, ancestors) {
            Allowed::Token(kind) => self.token_choices(kind, self.prefix),
            Allowed::DeclaredType => words(&DECLARED_TYPES),
            Allowed::PinnedType => words(&TYPE_NAMES),
            Allowed::RuleName => RULES
                .iter()
                .map(|rule| Choice::new(ChoiceKind::Value, rule.name).with_detail(rule.summary))
                .collect(),
            Allowed::Field(FieldContent::Boolean | FieldContent::ComputedBoolean) => {
                words(&["true", "false"])
            }
            Allowed::Field(content @ (FieldContent::Resource | FieldContent::Provider)) => {
                self.resource_choices(content, is_bare && node.flow)
            }
            Allowed::PropertyName(record) => {
                record.names().map(|name| Choice::provider_field(record, name)).collect()
            }
            Allowed::Typed(typed) => {
                let is_text = is_bare && *typed.ty.base() == FieldType::String;
                let choice = |value: &str| Choice {
                    insert_text: (is_text && needs_quotes(value)).then(|| quote(value)),
                    ..Choice::new(ChoiceKind::Value, value)
                };
                let is_collection = matches!(typed.ty, FieldType::Array(_) | FieldType::Map(_));
                let suggested =
                    suggested_values(self.program, self.file, ancestors).filter(|_| !is_collection);
                let mut values = OrderedSet::from_iter(listed_values(typed.ty));
                values.extend(suggested.iter().flatten().map(String::as_str));
                values.into_iter().map(choice).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns a `${name}` for each resource, or only for providers if `content` requires one.
    fn resource_choices(&self, content: FieldContent, needs_quotes: bool) -> Vec<Choice> {
        let candidates = self.program.resources.iter().filter(|resource| {
            matches!(content, FieldContent::Resource)
                || resource.token.is_some_and(|token| token.is_provider())
        });
        let choice = |name: &str| {
            let label = format!("${{{name}}}");
            Choice {
                insert_text: needs_quotes.then(|| quote(&label)),
                ..Choice::new(ChoiceKind::Resource, label)
            }
        };
        candidates.filter_map(|resource| resource.name.text()).map(choice).collect()
    }

    /// Returns package names until `typed` contains one (`aws:`), and then that package's resource
    /// types or functions.
    fn token_choices(&self, kind: TokenKind, typed: &str) -> Vec<Choice> {
        let schema = &self.program.schema;
        let Some((package, _)) = typed.split_once(':') else {
            let packages = schema.packages().into_iter();
            return packages
                .map(|name| Choice::new(ChoiceKind::Package, format!("{name}:")))
                .collect();
        };
        let spelling = |token: &String| {
            let short = short_spelling(token);
            if !short.starts_with(typed) && token.starts_with(typed) {
                token.clone()
            } else {
                short
            }
        };
        let spellings: OrderedSet<String> =
            schema.tokens(kind, package).iter().map(spelling).collect();
        let matching = spellings.into_iter().filter(|token| fuzzy_matches(token, typed));
        let kind =
            if kind == TokenKind::Resource { ChoiceKind::Type } else { ChoiceKind::Function };
        matching.map(|token| Choice::new(kind, token)).collect()
    }
}

/// Returns the properties of `record` that `map` lacks, with the required ones first.
fn property_choices(record: TypedRecord<'_>, map: &Node) -> Vec<Choice> {
    let is_required = |name: &&str| record.required().iter().any(|required| required == name);
    let missing = record.names().filter(|name| map.get(name).is_none());
    let (required, optional): (Vec<&str>, Vec<&str>) = missing.partition(is_required);
    let required = required.into_iter().map(|name| {
        let choice = Choice::provider_field(record, name);
        Choice { detail: choice.detail.map(|ty| format!("{ty}, required")), ..choice }
    });
    required.chain(optional.into_iter().map(|name| Choice::provider_field(record, name))).collect()
}

/// True if YAML would not read the unquoted word as that same string, as with `1.10` or `true`.
fn needs_quotes(word: &str) -> bool {
    let read = crate::yaml::load(&format!("[{word}]"), false)
        .map(|document| crate::config::literal_value(&document.root));
    read.ok() != Some(Value::List(vec![Value::string(word)]))
}

/// True if `word` contains the characters of `typed` in order, ignoring case, as editors match.
fn fuzzy_matches(word: &str, typed: &str) -> bool {
    let mut chars = word.chars();
    typed.chars().all(|typed_char| chars.any(|ch| ch.eq_ignore_ascii_case(&typed_char)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_quoted_only_where_yaml_would_retype_it() {
        assert_eq!(
            ["Enabled", "1.10", "true", "a, b", "*"].map(needs_quotes),
            [false, true, true, true, true]
        );
    }

    #[test]
    fn a_token_matches_a_subsequence_of_its_letters() {
        assert!(fuzzy_matches("aws:s3:Bucket", "aws:bucket"));
        assert!(!fuzzy_matches("aws:s3:Bucket", "aws:ec2"));
    }
}
