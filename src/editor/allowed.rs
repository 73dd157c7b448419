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

use super::cursor::Ancestor;
use crate::config::{File, Key, Role, Step};
use crate::grammar::{self, FieldContent, Record};
use crate::program::{Function, Program, function_name};
use crate::schema::{FieldType, Schema, Token, TokenKind, Typed, TypedMember, TypedRecord};
use crate::yaml::Node;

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
        ancestors
            .iter()
            .fold(Self::Record(root, None), |outer, ancestor| outer.descend(program, ancestor))
    }

    /// True if a function call or a reference may be written here.
    pub fn is_expression(self) -> bool {
        matches!(self, Self::Typed(_) | Self::Expression)
    }

    /// Returns the properties that the provider accepts here, if this position is an object.
    pub fn fields(self, schema: &'a Schema) -> Option<TypedRecord<'a>> {
        match self {
            Self::Inputs(record) => Some(record),
            Self::Typed(typed) => schema.fields_of(typed),
            _ => None,
        }
    }

    /// Returns what is allowed one step further down, in a child of `node`.
    fn descend(self, program: &'a Program<'_>, Ancestor { node, step }: &Ancestor<'_>) -> Self {
        let schema = &program.schema;
        if let Step::Field(name) = step
            && let Some(function) = function_name(name).filter(|_| self.is_expression())
        {
            return self.descend_into_call(schema, function);
        }
        let typed_or_expression =
            |typed: Option<Typed<'a>>| typed.map_or(Self::Expression, Self::Typed);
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
            (Self::Inputs(record), Step::Field(name)) => typed_or_expression(record.field(name)),
            (Self::Typed(typed), step) => typed_or_expression(schema.child_type(typed, step)),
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
    schema.member(&Token::new(token_kind(record), node.field(field.name)?, node.field("options"))?)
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
    match (parent, parent.fields(schema), &last.step) {
        (_, Some(record), Step::Field(name)) => schema.open_enum_values(record, name),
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
