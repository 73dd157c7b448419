//! Whether a type that the host's check sees fits the place that it is sent to.

use super::static_type::{StaticType, StaticTypeKind};
use crate::config::{Primitive, Step};
use crate::eval::{Fingerprint, UnknownProperty};
use crate::schema::{FieldType, Schema, Typed, TypedRecord};
use crate::text::shorten;
use crate::yaml::{MAX_DEPTH, Node};
use foldhash::HashMap;

/// Variables can repeat one map very many times.
const MOST_NAMES: usize = 32;

/// What a provider's types say of a place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Expected<'a> {
    /// No provider's schema applies, or the host does not check it.
    Anything,
    /// The host checks it against a type that we do not know.
    Unknown,
    Record(TypedRecord<'a>),
    /// Any type but an object type.
    Type(Typed<'a>),
}

impl<'a> Expected<'a> {
    pub fn of(typed: Typed<'a>, schema: &'a Schema) -> Self {
        match typed.ty {
            FieldType::Unknown => Self::Unknown,
            FieldType::Ref(_) => schema.object(typed).map_or(Self::Unknown, Self::Record),
            _ => Self::Type(typed),
        }
    }

    pub fn at(self, step: &Step, schema: &'a Schema) -> Self {
        let part = match (self, step) {
            (Self::Anything, _) => return self,
            (
                Self::Type(
                    typed @ Typed { ty: FieldType::Array(inner) | FieldType::Map(inner), .. },
                ),
                _,
            ) => Some(typed.inner(inner)),
            (Self::Record(record), Step::Field(name)) => record.field(name),
            _ => None,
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

/// What keeps a type from fitting. It is empty for one that fits.
#[derive(Clone, Default)]
pub(super) struct Misfits<'a> {
    /// Why the type itself is wrong.
    pub refusal: Option<String>,
    pub unknown: Vec<UnknownProperty<'a>>,
    pub missing: Vec<MissingFields<'a>>,
}

#[derive(Clone)]
pub(super) struct MissingFields<'a> {
    pub map: &'a Node,
    pub names: Vec<&'a str>,
    pub record: TypedRecord<'a>,
}

impl<'a> Misfits<'a> {
    fn refused(why: String) -> Self {
        Self { refusal: Some(why), ..Self::default() }
    }

    /// Those of the names in a map, which fills a record. What the names hold is not looked at.
    pub fn of_names(
        map: &'a Node,
        record: TypedRecord<'a>,
        outer: Option<TypedRecord<'a>>,
    ) -> Self {
        let unknown = map.entries().filter(|(name, _)| record.lacks(name) && !name.contains('$'));
        let names: Vec<&str> = record
            .required()
            .iter()
            .map(String::as_str)
            .filter(|name| map.get(name).is_none())
            .collect();
        let is_missing = !names.is_empty() && map.entries().all(|(name, _)| !name.contains('$'));
        Self {
            refusal: None,
            unknown: unknown
                .map(|(_, entry)| UnknownProperty { key: &entry.key, map, record, outer })
                .collect(),
            missing: Vec::from_iter(is_missing.then_some(MissingFields { map, names, record })),
        }
    }

    fn add(&mut self, other: Self, explain: impl FnOnce(String) -> String) {
        self.refusal = self.refusal.take().or_else(|| other.refusal.map(explain));
        self.unknown
            .extend(other.unknown.into_iter().take(MOST_NAMES.saturating_sub(self.unknown.len())));
        self.missing
            .extend(other.missing.into_iter().take(MOST_NAMES.saturating_sub(self.missing.len())));
    }

    /// Lower is nearer to fitting.
    fn distance(&self) -> usize {
        usize::from(self.refusal.is_some()) * 4 * MOST_NAMES
            + self.unknown.len()
            + self.missing.len()
    }
}

pub(super) struct Fitter<'a> {
    schema: &'a Schema,
    /// By the type, where it is written if it is a map, and the place.
    known: HashMap<(Fingerprint, usize, Expected<'a>), Misfits<'a>>,
    depth: usize,
}

impl<'a> Fitter<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, known: HashMap::default(), depth: 0 }
    }

    pub fn fit(&mut self, checked: &StaticType<'a>, expected: Expected<'a>) -> Misfits<'a> {
        if !expected.is_known() || self.depth > 2 * MAX_DEPTH {
            return Misfits::default();
        } else if matches!(checked.form, StaticTypeKind::Any | StaticTypeKind::Scalar(_)) {
            return self.compare(checked, expected);
        }
        let written_at =
            if let StaticTypeKind::Object(map, _) = checked.form { map.span.start } else { 0 };
        let key = (checked.fingerprint, written_at, expected);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        // An object type that holds itself fits, unless something else in it does not.
        self.known.insert(key, Misfits::default());
        self.depth += 1;
        let misfits = self.compare(checked, expected);
        self.depth -= 1;
        self.known.insert(key, misfits.clone());
        misfits
    }

    fn compare(&mut self, checked: &StaticType<'a>, expected: Expected<'a>) -> Misfits<'a> {
        let mut misfits = Misfits::default();
        match (&checked.form, expected) {
            (StaticTypeKind::Any, _) | (_, Expected::Anything | Expected::Unknown) => {}
            (StaticTypeKind::Either(types), _) => {
                for one in types.iter() {
                    misfits.add(self.fit(one, expected), |why| {
                        format!("{why}, which it sees among the items of the list")
                    });
                }
            }
            (_, Expected::Record(record)) => return self.fit_to_record(checked, record),
            (_, Expected::Type(typed)) => return self.fit_to_type(checked, typed),
        }
        misfits
    }

    fn fit_to_type(&mut self, checked: &StaticType<'a>, typed: Typed<'a>) -> Misfits<'a> {
        let inner = |ty| Expected::of(typed.inner(ty), self.schema);
        let fits = match (&checked.form, typed.ty.base()) {
            (_, FieldType::Union(members) | FieldType::Disputed(members)) => {
                let members: Vec<Expected> = members.iter().map(inner).collect();
                let nearest = members
                    .into_iter()
                    .map(|member| self.fit(checked, member))
                    .min_by_key(Misfits::distance);
                match nearest.filter(|misfits| misfits.refusal.is_none()) {
                    Some(misfits) => return misfits,
                    None => false,
                }
            }
            (StaticTypeKind::List(item), FieldType::Array(wanted))
            | (StaticTypeKind::Map(item), FieldType::Map(wanted)) => {
                return self.fit(item, inner(wanted));
            }
            (StaticTypeKind::Object(..) | StaticTypeKind::Record(_), FieldType::Map(_)) => {
                return self.fit_fields(checked, Expected::Type(typed));
            }
            (StaticTypeKind::Object(..) | StaticTypeKind::Map(_), FieldType::String) => {
                typed.schema_source.omits_structures()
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
        if fits {
            return Misfits::default();
        }
        Misfits::refused(format!(
            "{} {}, not {}",
            typed.schema_source.takes(),
            typed.ty.describe(),
            checked.describe()
        ))
    }

    fn fit_to_record(&mut self, checked: &StaticType<'a>, record: TypedRecord<'a>) -> Misfits<'a> {
        let mut misfits = match &checked.form {
            StaticTypeKind::Object(map, _) if map.mapping().is_some() => {
                Misfits::of_names(map, record, None)
            }
            StaticTypeKind::Record(outputs) => {
                differing_names(*outputs, record).map(Misfits::refused).unwrap_or_default()
            }
            StaticTypeKind::Object(..) | StaticTypeKind::Map(_) => Misfits::default(),
            _ => {
                return Misfits::refused(format!(
                    "{} an object, not {}",
                    record.schema_source.takes(),
                    checked.describe()
                ));
            }
        };
        misfits.add(self.fit_fields(checked, Expected::Record(record)), |why| why);
        misfits
    }

    fn fit_fields(&mut self, checked: &StaticType<'a>, expected: Expected<'a>) -> Misfits<'a> {
        let fields: Vec<(&str, StaticType)> = match (&checked.form, expected) {
            (StaticTypeKind::Object(_, fields), _) => {
                fields.iter().map(|(name, field)| (name.as_str(), field.clone())).collect()
            }
            (StaticTypeKind::Record(outputs), _) => {
                let names = outputs.names().filter(|name| !outputs.is_in_one_major(name));
                names
                    .filter_map(|name| {
                        Some((name, StaticType::provided(outputs.field(name)?, self.schema)))
                    })
                    .collect()
            }
            // The values of a map must fit every field.
            (StaticTypeKind::Map(value), Expected::Record(record))
                if !matches!(value.form, StaticTypeKind::Any) =>
            {
                let names = record.names().filter(|name| !record.is_in_one_major(name));
                names.map(|name| (name, StaticType::clone(value))).collect()
            }
            _ => Vec::new(),
        };
        let mut misfits = Misfits::default();
        for (name, field) in fields {
            let of_field = self.fit(&field, expected.at(&Step::Field(name.into()), self.schema));
            misfits.add(of_field, |why| format!("at `{}` {why}", shorten(name)));
        }
        misfits
    }
}

/// Why an object among a provider's outputs is none of the kind that an input takes.
fn differing_names(outputs: TypedRecord<'_>, record: TypedRecord<'_>) -> Option<String> {
    let takes = record.schema_source.takes();
    let extra = outputs.names().find(|name| record.lacks(name) && !outputs.is_in_one_major(name));
    let missing = || record.required().iter().find(|name| outputs.lacks(name));
    match extra {
        Some(name) => Some(format!("{takes} an object with no `{}`", shorten(name))),
        None => missing().map(|name| format!("{takes} an object with `{}`", shorten(name))),
    }
}
