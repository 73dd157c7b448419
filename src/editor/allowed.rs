//! Works out what may be written at a position, by walking from the root of the file through the
//! language's grammar and the provider schemas.
//!
//! ```yaml
//! resources:              # Records(RESOURCE)
//!   site:                 # Record(RESOURCE)
//!     type: aws:s3:Bucket # Token(Resource)
//!     properties:         # Inputs(the bucket's inputs)
//!       bucket: logs      # Typed(string)
//! ```

use super::cursor::{Ancestor, Cursor};
use crate::config::{File, Key, Role, Step};
use crate::grammar::{self, FieldContent, Record};
use crate::program::{Function, Program, function_name};
use crate::schema::{
    FieldType, Schema, Token, TokenKind, TypeCursor, Typed, TypedMember, TypedRecord,
};
use crate::yaml::Node;

/// The longest chain of variables that passes a type on. The limit also ends a cycle.
const MAX_VARIABLES_FOLLOWED: usize = 8;

/// The kind of content that is allowed at a position.
#[derive(Clone, Copy)]
pub(super) enum Allowed<'a> {
    /// A map with fixed field names, and the schema of the enclosing resource or function, if
    /// known.
    Record(&'static Record, Option<TypedMember<'a>>),
    /// A map or list whose elements are all records of this kind.
    Records(&'static Record),
    /// The value of a record's field, described only by the grammar.
    Field(FieldContent),
    /// The name of a resource type or function, such as `aws:s3:Bucket`.
    Token(TokenKind),
    /// The `type` of a config declaration.
    DeclaredType,
    /// The name of one of these inputs or outputs.
    PropertyName(TypedRecord<'a>),
    /// A list of input or output names, as in `ignoreChanges`.
    PropertyNames(TypedRecord<'a>),
    /// A resource's properties or a function's arguments.
    Inputs(TypedRecord<'a>),
    /// A value whose type a provider schema gives.
    Typed(Typed<'a>),
    /// Any value or function call.
    Expression,
    /// The `config` map of a stack file.
    Config,
    /// The `pyamlfix:` block.
    Settings,
    /// The map `pyamlfix.types`.
    PinnedTypes,
    /// One of pyamlfix's type names.
    PinnedType,
    /// A list of rules, as in `ignore`.
    RuleNames,
    RuleName,
    Unknown,
}

impl<'a> Allowed<'a> {
    /// Returns what is allowed at the node that `ancestors` lead to.
    pub fn at(program: &'a Program<'_>, file: &File, ancestors: &[Ancestor<'_>]) -> Self {
        let root = match file.role {
            Role::Stack(_) => &grammar::STACK_FILE,
            _ => &grammar::PROJECT,
        };
        Self::below(program, Self::Record(root, None), ancestors, MAX_VARIABLES_FOLLOWED)
    }

    /// Descends from `root`. A variable takes the type of the first input that reads all of it.
    fn below(
        program: &'a Program<'_>,
        root: Self,
        ancestors: &[Ancestor<'_>],
        variables_left: usize,
    ) -> Self {
        let as_read = |name: &str| {
            let file = program.project.program;
            let mut readers = program.references.iter().filter(|reference| {
                reference.name == name && reference.is_whole_scalar && reference.path.is_empty()
            });
            let cursor = Cursor::find(&file.document.root, readers.next()?.span.start)?;
            Some(Self::below(program, root, &cursor.ancestors, variables_left.checked_sub(1)?))
                .filter(|allowed| allowed.cursor().is_some())
        };
        let (start, rest) = match ancestors {
            [
                Ancestor { step: Step::Field(section), .. },
                Ancestor { step: Step::Field(name), .. },
                rest @ ..,
            ] if section == "variables" => {
                as_read(name).map_or((root, ancestors), |allowed| (allowed, rest))
            }
            _ => (root, ancestors),
        };
        rest.iter().fold(start, |outer, ancestor| outer.descend(program, ancestor))
    }

    /// True if a function call or a reference may be written here.
    pub fn is_expression(self) -> bool {
        matches!(self, Self::Typed(_) | Self::Expression)
    }

    fn cursor(self) -> Option<TypeCursor<'a>> {
        match self {
            Self::Inputs(record) => Some(record.into()),
            Self::Typed(typed) => Some(typed.into()),
            _ => None,
        }
    }

    /// Returns the position in the provider's types of `node`, a list or map in this place.
    fn cursor_in(self, node: &Node) -> Option<TypeCursor<'a>> {
        let cursor = self.cursor()?;
        let cursor = cursor.for_structure().map_or(cursor, TypeCursor::from);
        Some(cursor.for_kind(|name| node.get(name)?.text()).map_or(cursor, TypeCursor::from))
    }

    /// Returns the object types that the provider accepts for `map` in this place.
    pub fn records(self, map: &Node, schema: &'a Schema) -> Vec<TypedRecord<'a>> {
        self.cursor_in(map).map(|cursor| cursor.records(schema)).unwrap_or_default()
    }

    /// Returns what is allowed one step further down, in a child of `node`.
    fn descend(self, program: &'a Program<'_>, Ancestor { node, step }: &Ancestor<'_>) -> Self {
        let schema = &program.schema;
        if let Step::Field(name) = step
            && let Some(function) = function_name(name).filter(|_| self.is_expression())
        {
            return self.descend_into_call(schema, function);
        }
        match (self, step) {
            (Self::Record(record, outer), Step::Field(name)) => {
                allowed_in_field(record, name, schema_member(record, node, schema).or(outer))
            }
            (Self::Settings, Step::Field(name)) => match name.as_str() {
                "types" => Self::PinnedTypes,
                "ignore" | "select" => Self::RuleNames,
                "bind-all" | "strict" => Self::Field(FieldContent::Boolean),
                _ => Self::Unknown,
            },
            (Self::PinnedTypes, Step::Field(_)) => Self::PinnedType,
            (Self::RuleNames, Step::Index(_)) => Self::RuleName,
            (Self::Records(record), _) => Self::Record(record, None),
            (Self::PropertyNames(record), Step::Index(_)) => Self::PropertyName(record),
            (Self::Field(FieldContent::Resources), _) => Self::Field(FieldContent::Resource),
            (Self::Field(FieldContent::Providers), _) => Self::Field(FieldContent::Provider),
            (Self::Field(FieldContent::Map | FieldContent::Properties) | Self::Expression, _) => {
                Self::Expression
            }
            (Self::Inputs(_) | Self::Typed(_), step) => {
                let part = self.cursor_in(node).and_then(|cursor| cursor.step(step, schema));
                part.map_or(Self::Expression, Self::Typed)
            }
            (Self::Config, Step::Field(name)) => provider_settings(program, name)
                .and_then(|(settings, key)| settings.field(key.name()))
                .map_or(Self::Unknown, Self::Typed),
            _ => Self::Unknown,
        }
    }

    /// Returns what is allowed in the argument of `fn::<function>`.
    fn descend_into_call(self, schema: &'a Schema, function: &str) -> Self {
        match Function::from_name(function) {
            Some(Function::Secret | Function::Unsecret) => self,
            Some(Function::ToJson) => self
                .cursor()
                .and_then(TypeCursor::for_json_text)
                .map_or(Self::Expression, Self::Typed),
            None if function.eq_ignore_ascii_case("invoke") => Self::Record(&grammar::INVOKE, None),
            _ => schema
                .function(function)
                .map_or(Self::Expression, |member| Self::Inputs(member.inputs())),
        }
    }
}

fn token_kind(record: &Record) -> TokenKind {
    if std::ptr::eq(record, &grammar::INVOKE) { TokenKind::Function } else { TokenKind::Resource }
}

/// Looks up the schema for the `type` of a resource, or for the `function` of an invoke.
fn schema_member<'a>(record: &Record, node: &Node, schema: &'a Schema) -> Option<TypedMember<'a>> {
    let field = record.fields.iter().find(|field| matches!(field.content, FieldContent::Token))?;
    schema.member(&match token_kind(record) {
        TokenKind::Resource => Token::of_resource(node)?,
        kind => Token::new(kind, node.field(field.name)?, node.field("options"))?,
    })
}

/// Returns what is allowed in the field `name` of a record. `member` is the schema of the enclosing
/// resource or function.
fn allowed_in_field<'a>(
    record: &Record,
    name: &str,
    member: Option<TypedMember<'a>>,
) -> Allowed<'a> {
    let Some(field) = record.field(name) else { return Allowed::Unknown };
    match (field.content, field.name, member) {
        (FieldContent::Record(inner), ..) => Allowed::Record(inner, member),
        (FieldContent::ResourceMap, ..) => Allowed::Records(&grammar::RESOURCE),
        (FieldContent::Declarations, ..) => Allowed::Records(&grammar::DECLARATION),
        (FieldContent::OnlyInPlugins, "components", _) => Allowed::Records(&grammar::COMPONENT),
        (FieldContent::Aliases, ..) => Allowed::Records(&grammar::ALIAS),
        (FieldContent::Token, ..) => Allowed::Token(token_kind(record)),
        (_, "properties" | "arguments", Some(member)) => Allowed::Inputs(member.inputs()),
        (_, "state", Some(member)) => Allowed::Inputs(member.outputs()),
        (_, "return", Some(member)) => Allowed::PropertyName(member.outputs()),
        (_, "additionalSecretOutputs", Some(member)) => Allowed::PropertyNames(member.outputs()),
        (FieldContent::TextList, _, Some(member)) => Allowed::PropertyNames(member.inputs()),
        (_, "pyamlfix", _) => Allowed::Settings,
        (_, "config", _) => Allowed::Config,
        (FieldContent::Text, "type", _) => Allowed::DeclaredType,
        (content, ..) => Allowed::Field(content),
    }
}

/// Returns the values of an open enum (one that also accepts other values) for the property at the
/// cursor. For an item of a list, the property is the list.
pub(super) fn suggested_values(
    program: &Program<'_>,
    file: &File,
    ancestors: &[Ancestor<'_>],
) -> Option<Vec<String>> {
    let (last, outer) = ancestors.split_last()?;
    let (schema, parent) = (&program.schema, Allowed::at(program, file, outer));
    match (parent, &parent.records(last.node, schema)[..], &last.step) {
        (_, records @ [_, ..], Step::Field(name)) => {
            records.iter().find_map(|record| schema.open_enum_values(*record, name))
        }
        (Allowed::Config, _, Step::Field(name)) => {
            let (settings, key) = provider_settings(program, name)?;
            schema.open_enum_values(settings, key.name())
        }
        (Allowed::Typed(_), ..) => suggested_values(program, file, outer),
        _ => None,
    }
}

/// Parses a key such as `aws:region`, and returns it with all the settings of its provider.
fn provider_settings<'a>(
    program: &'a Program<'_>,
    spelling: &str,
) -> Option<(TypedRecord<'a>, Key)> {
    let key = Key::parse(spelling, program.project.name)
        .filter(|key| program.is_provider_setting(key))?;
    Some((program.schema.provider(key.namespace())?.inputs(), key))
}

/// Returns the values that a type enumerates: the members of an enum, or `true` and `false`.
pub(super) fn listed_values(ty: &FieldType) -> Vec<&str> {
    match ty {
        FieldType::Boolean => vec!["true", "false"],
        FieldType::Enum(choices) => choices.values.iter().map(String::as_str).collect(),
        FieldType::Union(members) | FieldType::PerMajor(members) => {
            members.iter().flat_map(listed_values).collect()
        }
        _ => Vec::new(),
    }
}
