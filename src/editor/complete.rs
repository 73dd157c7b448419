//! Completion of what the grammar and the providers' types name.

use super::allowed::{Allowed, listed_values, usual_values};
use super::choice::{Choice, ChoiceKind, Completion};
use super::complete_reference;
use super::cursor::{Cursor, Descent};
use super::key_choice::key_choice;
use crate::config::{File, Files, Key, Role};
use crate::grammar::{self, Field, FieldContent, ReadBy, Record};
use crate::program::{Function, Program, function_name};
use crate::schema::{FieldType, TokenKind, TypedRecord, short_spelling};
use crate::text::{OrderedSet, Source, Span};
use crate::yaml::{Node, Style, Value, quote};

const DECLARED_TYPES: [&str; 5] = ["string", "integer", "boolean", "array", "object"];

/// `buffer` is the file as it is being typed. In `files` it has been made to parse.
pub(crate) fn completions(files: &Files, buffer: &Source, offset: usize) -> Option<Completion> {
    let program = Program::of_files(files);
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
    let completer = Completer { program: &program, file, typed: replace.of(&buffer.text) };
    let after = Span::new(offset, buffer.line(buffer.line_of(offset)).end).of(&buffer.text);
    let choices = match cursor.trail.split_last() {
        Some((last, outer)) if cursor.is_on_a_name => {
            let mut names = completer.names(Allowed::at(&program, file, outer), last.from);
            if start == cursor.node.span.start && !after.contains(':') {
                names.iter_mut().for_each(add_colon);
            }
            // A lone word may as well be the value, as in `- Enabled`.
            if last.from.only_entry().is_some() {
                names.extend(completer.values(outer, cursor.node));
            }
            names
        }
        _ => completer.values(&cursor.trail, cursor.node),
    };
    let is_partial = choices
        .iter()
        .any(|choice| matches!(choice.kind, ChoiceKind::Package | ChoiceKind::Function));
    Some(Completion { replace, choices, is_partial })
}

fn add_colon(name: &mut Choice) {
    if name.kind != ChoiceKind::Package {
        name.text = Some(format!("{}: ", name.label));
    }
}

struct Completer<'a> {
    program: &'a Program<'a>,
    file: &'a File,
    typed: &'a str,
}

impl Completer<'_> {
    /// The names that a map does not have yet.
    fn names(&self, allowed: Allowed<'_>, map: &Node) -> Vec<Choice> {
        let mut names = match (allowed, allowed.fields(&self.program.schema)) {
            (_, Some(record)) => properties(record, map),
            (Allowed::Record(record, _), _) => self.fields(record, map),
            (Allowed::Config, _) => self.keys(),
            _ => Vec::new(),
        };
        let may_be_a_call = allowed.is_expression() && map.only_entry().is_some();
        if may_be_a_call && self.file.stack_name().is_none() {
            names.extend(self.calls());
        }
        // Editors ask at every colon, and the one that ends a name must bring no list.
        if self.typed.contains(':') {
            names.retain(|name| has_letters_of(&name.label, self.typed));
        }
        names
    }

    fn fields(&self, record: &Record, map: &Node) -> Vec<Choice> {
        let is_plugin = self.program.project.files.is_plugin();
        let is_top_of_plugin = is_plugin && std::ptr::eq(record, &grammar::PROJECT);
        let is_read_here = |field: &&Field| match field.holds {
            FieldContent::OnlyInPlugins => is_plugin,
            // It makes an alias, which the CLI refuses and only `fix` should write.
            _ if field.name == "name" && std::ptr::eq(record, &grammar::DECLARATION) => false,
            FieldContent::Declarations | FieldContent::Map | FieldContent::ResourceMap
                if is_top_of_plugin =>
            {
                false
            }
            _ => field.read_by != ReadBy::Cli || self.file.role != Role::Main,
        };
        let missing = record.fields.iter().filter(|field| map.field(field.name).is_none());
        missing
            .filter(is_read_here)
            .map(|field| Choice::new(ChoiceKind::Field, field.name))
            .collect()
    }

    /// The keys that the project names and this stack does not set, and then the providers' settings.
    fn keys(&self) -> Vec<Choice> {
        let Program { project, schema, tokens, references, .. } = self.program;
        let name = self.file.stack_name();
        let Some(stack) = project.stacks.iter().find(|stack| stack.name == name) else {
            return Vec::new();
        };
        let is_missing = |key: &Key| !stack.settings.contains_key(key);
        let read = references
            .iter()
            .filter(|reference| !reference.candidates.is_defined_in_program())
            .filter_map(|reference| reference.candidates.key());
        let named: OrderedSet<&Key> = read.chain(&project.keys).collect();

        let mut choices: Vec<Choice> = named
            .iter()
            .filter(|key| is_missing(key))
            .map(|key| key_choice(self.program, key, key.full()))
            .collect();
        let typed_package = self.typed.split_once(':').map(|(package, _)| package);
        let packages = tokens.iter().map(|token| token.package()).chain(typed_package);
        for package in OrderedSet::from_iter(packages) {
            let Some(inputs) = schema.provider(package).map(|provider| provider.inputs()) else {
                continue;
            };
            for name in inputs.names() {
                let label = format!("{package}:{name}");
                if Key::parse(&label, project.name)
                    .is_some_and(|key| is_missing(&key) && !named.contains(&key))
                {
                    choices.push(Choice { label, ..Choice::field_of(inputs, name) });
                }
            }
        }
        choices
    }

    fn calls(&self) -> Vec<Choice> {
        let built_in = Function::ALL.map(Function::name).into_iter().chain(["invoke"]);
        let built_in = built_in.map(|name| Choice::new(ChoiceKind::Function, name));
        let of_providers =
            function_name(self.typed).map(|typed| self.tokens(TokenKind::Function, typed));
        let all = built_in.chain(of_providers.into_iter().flatten());
        all.map(|choice| Choice { label: format!("fn::{}", choice.label), ..choice }).collect()
    }

    /// `node` is the scalar that is being typed.
    fn values(&self, trail: &[Descent<'_>], node: &Node) -> Vec<Choice> {
        let words = |words: &[&str]| {
            Vec::from_iter(words.iter().map(|word| Choice::new(ChoiceKind::Value, *word)))
        };
        let is_bare = node.scalar().is_some_and(|scalar| scalar.is_bare());
        match Allowed::at(self.program, self.file, trail) {
            Allowed::Token(kind) => self.tokens(kind, self.typed),
            Allowed::DeclaredType => words(&DECLARED_TYPES),
            Allowed::Field(FieldContent::Boolean | FieldContent::ComputedBoolean) => {
                words(&["true", "false"])
            }
            Allowed::Field(holds @ (FieldContent::Resource | FieldContent::Provider)) => {
                self.resources(holds, is_bare && node.flow)
            }
            Allowed::NameIn(record) => {
                record.names().map(|name| Choice::field_of(record, name)).collect()
            }
            Allowed::Typed(typed) => {
                let is_text = is_bare && *typed.ty.base() == FieldType::String;
                let choice = |value: &str| Choice {
                    text: (is_text && needs_quotes(value)).then(|| quote(value)),
                    ..Choice::new(ChoiceKind::Value, value)
                };
                let is_collection = matches!(typed.ty, FieldType::Array(_) | FieldType::Map(_));
                let usual = usual_values(self.program, self.file, trail).filter(|_| !is_collection);
                let mut values = OrderedSet::from_iter(listed_values(typed.ty));
                values.extend(usual.iter().flatten().map(String::as_str));
                values.into_iter().map(choice).collect()
            }
            _ => Vec::new(),
        }
    }

    fn resources(&self, holds: FieldContent, needs_quotes: bool) -> Vec<Choice> {
        let fitting = self.program.resources.iter().filter(|resource| {
            matches!(holds, FieldContent::Resource)
                || resource.token.is_some_and(|token| token.is_a_provider())
        });
        let choice = |name: &str| {
            let label = format!("${{{name}}}");
            Choice {
                text: needs_quotes.then(|| quote(&label)),
                ..Choice::new(ChoiceKind::Resource, label)
            }
        };
        fitting.filter_map(|resource| resource.name.text()).map(choice).collect()
    }

    /// The packages until one has been typed, and then its tokens.
    fn tokens(&self, kind: TokenKind, typed: &str) -> Vec<Choice> {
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
        let matching = spellings.into_iter().filter(|token| has_letters_of(token, typed));
        let kind =
            if kind == TokenKind::Resource { ChoiceKind::Type } else { ChoiceKind::Function };
        matching.map(|token| Choice::new(kind, token)).collect()
    }
}

/// Those that are required come first.
fn properties(record: TypedRecord<'_>, map: &Node) -> Vec<Choice> {
    let is_required = |name: &&str| record.required().iter().any(|own| own == name);
    let missing = record.names().filter(|name| map.get(name).is_none());
    let (required, optional): (Vec<&str>, Vec<&str>) = missing.partition(is_required);
    let required = required.into_iter().map(|name| {
        let choice = Choice::field_of(record, name);
        Choice { detail: choice.detail.map(|ty| format!("{ty}, required")), ..choice }
    });
    required.chain(optional.into_iter().map(|name| Choice::field_of(record, name))).collect()
}

/// Whether YAML would read the bare word as something else than that text.
fn needs_quotes(word: &str) -> bool {
    let read = crate::yaml::load(&format!("[{word}]"), false)
        .map(|document| crate::config::literal(&document.root));
    read.ok() != Some(Value::List(vec![Value::string(word)]))
}

/// In their order and in any letter case, as editors match.
fn has_letters_of(word: &str, typed: &str) -> bool {
    let mut letters = word.chars();
    typed.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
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
    fn a_token_is_found_by_some_of_its_letters() {
        assert!(has_letters_of("aws:s3:Bucket", "aws:bucket"));
        assert!(!has_letters_of("aws:s3:Bucket", "aws:ec2"));
    }
}
