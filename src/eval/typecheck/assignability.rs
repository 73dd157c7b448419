//! Decides whether a static type can be assigned to the type that a provider's schema expects.

use super::static_type::{StaticType, StaticTypeKind};
use crate::config::{Primitive, Step};
use crate::eval::{Fingerprint, UnknownProperty};
use crate::schema::{FieldType, Schema, TypeCursor, Typed, TypedRecord};
use crate::text::{OrderedMap, Span, shorten};
use crate::yaml::{MAX_DEPTH, Node};
use foldhash::HashMap;

/// The type that the provider's schema expects of an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Expected<'a> {
    /// No schema applies, or the host does not check the expression.
    Anything,
    /// The host checks the expression against a type that pyamlfix does not know.
    Unknown,
    /// An object type.
    Record(TypedRecord<'a>),
    /// Any type but an object type.
    Type(Typed<'a>),
}

impl<'a> Expected<'a> {
    pub fn of(typed: Typed<'a>, schema: &'a Schema) -> Self {
        match typed.ty {
            FieldType::Unknown => Self::Unknown,
            FieldType::Ref(_) => {
                TypeCursor::from(typed).record(schema).map_or(Self::Unknown, Self::Record)
            }
            _ => Self::Type(typed),
        }
    }

    /// Returns the expected type of the item or field at `step`.
    pub fn at(self, step: &Step, schema: &'a Schema) -> Self {
        let part = match self {
            Self::Anything | Self::Unknown => return self,
            Self::Type(typed) => TypeCursor::from(typed).step(step, schema),
            Self::Record(record) => TypeCursor::from(record).step(step, schema),
        };
        part.map_or(Self::Unknown, |part| Self::of(part, schema))
    }

    pub fn is_known(self) -> bool {
        matches!(self, Self::Record(_) | Self::Type(_))
    }

    pub fn field_type(self) -> Option<&'a FieldType> {
        if let Self::Type(typed) = self { Some(typed.ty) } else { None }
    }
}

/// The reasons why a type is not assignable. Empty if it is assignable.
#[derive(Clone, Default)]
pub(super) struct TypeErrors<'a> {
    /// The message if the type itself is wrong, rather than the names of its fields.
    pub wrong_type: Option<String>,
    /// True if the value is of the wrong kind as a whole, and not just in one of its parts.
    is_wrong_kind: bool,
    pub unknown: OrderedMap<Span, UnknownProperty<'a>>,
    pub missing: OrderedMap<Span, MissingFields<'a>>,
}

#[derive(Clone)]
pub(super) struct MissingFields<'a> {
    pub map: &'a Node,
    pub names: Vec<&'a str>,
    pub record: TypedRecord<'a>,
}

impl<'a> TypeErrors<'a> {
    fn from_wrong_type(reason: String) -> Self {
        Self { wrong_type: Some(reason), ..Self::default() }
    }

    fn from_wrong_kind(reason: String) -> Self {
        Self { is_wrong_kind: true, ..Self::from_wrong_type(reason) }
    }

    /// Finds the unknown and missing fields of a map literal whose expected type is `record`. The
    /// values are not checked.
    pub fn in_field_names(
        map: &'a Node,
        record: TypedRecord<'a>,
        outer: Option<TypedRecord<'a>>,
    ) -> Self {
        let unknown =
            map.entries().filter(|(name, _)| record.lacks_without_pin(name) && !name.contains('$'));
        let names: Vec<&str> = record
            .required()
            .iter()
            .map(String::as_str)
            .filter(|name| map.get(name).is_none())
            .collect();
        let is_missing = !names.is_empty() && map.entries().all(|(name, _)| !name.contains('$'));
        Self {
            wrong_type: None,
            is_wrong_kind: false,
            unknown: unknown
                .map(|(_, entry)| {
                    (entry.key.span, UnknownProperty { key: &entry.key, map, record, outer })
                })
                .collect(),
            missing: OrderedMap::from_iter(
                is_missing.then_some((map.span, MissingFields { map, names, record })),
            ),
        }
    }

    /// Adds the errors in `other`. Only the first wrong type is kept, and `add_context` extends its
    /// message if it comes from `other`.
    fn merge(&mut self, other: Self, add_context: impl FnOnce(String) -> String) {
        self.wrong_type = self.wrong_type.take().or_else(|| other.wrong_type.map(add_context));
        // Variables can repeat a map many times, and each place is reported once.
        self.unknown.extend(other.unknown);
        self.missing.extend(other.missing);
    }

    /// Scores the errors, to find the closest member of a union. Lower is closer.
    fn distance(&self) -> (bool, bool, usize) {
        (self.is_wrong_kind, self.wrong_type.is_some(), self.unknown.len() + self.missing.len())
    }
}

pub(super) struct AssignabilityChecker<'a> {
    schema: &'a Schema,
    /// Results by actual type, file offset (for a map literal) and expected type.
    cache: HashMap<(Fingerprint, usize, Expected<'a>), TypeErrors<'a>>,
    depth: usize,
}

impl<'a> AssignabilityChecker<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, cache: HashMap::default(), depth: 0 }
    }

    /// Returns the reasons why `actual` cannot be assigned to `expected`.
    pub fn check(&mut self, actual: &StaticType<'a>, expected: Expected<'a>) -> TypeErrors<'a> {
        if !expected.is_known() || self.depth > 2 * MAX_DEPTH {
            return TypeErrors::default();
        } else if matches!(actual.kind, StaticTypeKind::Any | StaticTypeKind::Scalar(_)) {
            return self.check_uncached(actual, expected);
        }
        let written_at =
            if let StaticTypeKind::Object(map, _) = actual.kind { map.span.start } else { 0 };
        let key = (actual.fingerprint, written_at, expected);
        if let Some(cached) = self.cache.get(&key) {
            return cached.clone();
        }
        // Assume success while recursing, so that a recursive object type terminates.
        self.cache.insert(key, TypeErrors::default());
        self.depth += 1;
        let errors = self.check_uncached(actual, expected);
        self.depth -= 1;
        self.cache.insert(key, errors.clone());
        errors
    }

    fn check_uncached(
        &mut self,
        actual: &StaticType<'a>,
        expected: Expected<'a>,
    ) -> TypeErrors<'a> {
        let mut errors = TypeErrors::default();
        match (&actual.kind, expected) {
            (StaticTypeKind::Any, _) | (_, Expected::Anything | Expected::Unknown) => {}
            (StaticTypeKind::Union(types), _) => {
                for member in types.iter() {
                    errors.merge(self.check(member, expected), |reason| {
                        format!("{reason}, which it sees among the items of the list")
                    });
                }
            }
            (_, Expected::Record(record)) => return self.check_against_record(actual, record),
            (_, Expected::Type(typed)) => return self.check_against_type(actual, typed),
        }
        errors
    }

    fn check_against_type(&mut self, actual: &StaticType<'a>, typed: Typed<'a>) -> TypeErrors<'a> {
        let inner = |ty| Expected::of(typed.inner(ty), self.schema);
        let is_assignable = match (&actual.kind, typed.ty.base()) {
            (_, FieldType::Union(members) | FieldType::PerMajor(members)) => {
                let members: Vec<Expected> = members.iter().map(inner).collect();
                let nearest = members
                    .into_iter()
                    .map(|member| self.check(actual, member))
                    .min_by_key(TypeErrors::distance);
                match nearest.filter(|errors| !errors.is_wrong_kind) {
                    Some(errors) => return errors,
                    None => false,
                }
            }
            (StaticTypeKind::List(item), FieldType::Array(item_type))
            | (StaticTypeKind::Map(item), FieldType::Map(item_type)) => {
                return TypeErrors { is_wrong_kind: false, ..self.check(item, inner(item_type)) };
            }
            (StaticTypeKind::Object(..) | StaticTypeKind::Record(_), FieldType::Map(_)) => {
                return self.check_fields(actual, Expected::Type(typed));
            }
            (StaticTypeKind::Object(..) | StaticTypeKind::Map(_), FieldType::String) => {
                typed.schema_source.string_may_accept_map()
            }
            (StaticTypeKind::Resource(member), FieldType::Resource(token)) => member
                .is_none_or(|member| member.token == token || !member.schema_source.is_complete),
            (StaticTypeKind::Scalar(_) | StaticTypeKind::Resource(_), FieldType::String)
            | (StaticTypeKind::Scalar(Primitive::Number), FieldType::Number | FieldType::Integer)
            | (StaticTypeKind::Scalar(Primitive::Boolean), FieldType::Boolean)
            | (StaticTypeKind::Asset | StaticTypeKind::Archive, FieldType::Asset)
            | (StaticTypeKind::Archive, FieldType::Archive)
            | (_, FieldType::Unknown) => true,
            _ => false,
        };
        if is_assignable {
            return TypeErrors::default();
        }
        TypeErrors::from_wrong_kind(format!(
            "{} {}, not {}",
            typed.schema_source.expectation_prefix(),
            typed.ty.describe(),
            actual.describe()
        ))
    }

    fn check_against_record(
        &mut self,
        actual: &StaticType<'a>,
        record: TypedRecord<'a>,
    ) -> TypeErrors<'a> {
        let mut errors = match &actual.kind {
            StaticTypeKind::Object(map, _) if map.mapping().is_some() => {
                TypeErrors::in_field_names(map, record, None)
            }
            StaticTypeKind::Record(outputs) => field_name_difference(*outputs, record)
                .map(TypeErrors::from_wrong_type)
                .unwrap_or_default(),
            StaticTypeKind::Object(..) | StaticTypeKind::Map(_) => TypeErrors::default(),
            _ => {
                return TypeErrors::from_wrong_kind(format!(
                    "{} an object, not {}",
                    record.schema_source.expectation_prefix(),
                    actual.describe()
                ));
            }
        };
        errors.merge(self.check_fields(actual, Expected::Record(record)), |reason| reason);
        errors
    }

    /// Checks the type of each field of `actual` against the type expected for that field.
    fn check_fields(&mut self, actual: &StaticType<'a>, expected: Expected<'a>) -> TypeErrors<'a> {
        let fields: Vec<(&str, StaticType)> = match (&actual.kind, expected) {
            (StaticTypeKind::Object(_, fields), _) => {
                fields.iter().map(|(name, field)| (name.as_str(), field.clone())).collect()
            }
            (StaticTypeKind::Record(outputs), _) => {
                let names = outputs.names().filter(|name| !outputs.is_in_one_major(name));
                names
                    .filter_map(|name| {
                        Some((name, StaticType::from_schema(outputs.field(name)?, self.schema)))
                    })
                    .collect()
            }
            // A map can have any key, so its value type must be assignable to every field.
            (StaticTypeKind::Map(value), Expected::Record(record))
                if !matches!(value.kind, StaticTypeKind::Any) =>
            {
                let names = record.names().filter(|name| !record.is_in_one_major(name));
                names.map(|name| (name, StaticType::clone(value))).collect()
            }
            _ => Vec::new(),
        };
        let mut errors = TypeErrors::default();
        for (name, field) in fields {
            let field_errors =
                self.check(&field, expected.at(&Step::Field(name.into()), self.schema));
            errors.merge(field_errors, |reason| format!("at `{}` {reason}", shorten(name)));
        }
        errors
    }
}

/// Returns a message if an output object has a field that the expected `record` lacks, or lacks a
/// field that `record` requires.
fn field_name_difference(outputs: TypedRecord<'_>, record: TypedRecord<'_>) -> Option<String> {
    let takes = record.schema_source.expectation_prefix();
    let extra = outputs.names().find(|name| record.lacks(name) && !outputs.is_in_one_major(name));
    let missing = || record.required().iter().find(|name| outputs.lacks(name));
    match extra {
        Some(name) => Some(format!("{takes} an object with no `{}`", shorten(name))),
        None => missing().map(|name| format!("{takes} an object with `{}`", shorten(name))),
    }
}
