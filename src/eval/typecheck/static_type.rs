//! The types that the host's type check assigns to expressions.

use crate::config::{Primitive, Step, Type};
use crate::eval::Fingerprint;
use crate::schema::{FieldType, Schema, TypeCursor, Typed, TypedMember, TypedRecord};
use crate::text::{Help, Table, Text, closest_match, shorten};
use crate::yaml::{MAX_DEPTH, Node};
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum StaticTypeKind<'a> {
    /// Assignable to every type.
    Any,
    Scalar(Primitive),
    Asset,
    Archive,
    List(Arc<StaticType<'a>>),
    /// A map literal in the program, with the type of each field.
    Object(&'a Node, Arc<Table<(Text, StaticType<'a>)>>),
    /// A map with any keys, such as an object from the config.
    Map(Arc<StaticType<'a>>),
    /// A function's result, or an object among a provider's outputs.
    Record(TypedRecord<'a>),
    /// A resource, with its schema if that is known.
    Resource(Option<TypedMember<'a>>),
    /// One of several types, such as the item type of `[1, a]`.
    Union(Arc<[StaticType<'a>]>),
}

/// The type of an expression, with a fingerprint for cheap comparison.
#[derive(Clone)]
pub(super) struct StaticType<'a> {
    pub kind: StaticTypeKind<'a>,
    pub fingerprint: Fingerprint,
    depth: usize,
    /// True for a union, or for a map literal that has a union among its fields.
    pub is_mixed: bool,
}

/// Why a step of a reference's path is invalid.
pub(super) enum StepError<'a> {
    /// The name is not among these outputs. Also has the resource, if they are a resource's.
    NoOutput(TypedRecord<'a>, Option<TypedMember<'a>>),
    /// A message, and a suggestion if the name looks like a typo.
    Other(String, Option<Help>),
}

impl<'a> StaticType<'a> {
    pub fn new(kind: StaticTypeKind<'a>) -> Self {
        let (label, parts): (_, Vec<(&str, &Self)>) = match &kind {
            StaticTypeKind::Any => (Fingerprint::of("any"), vec![]),
            StaticTypeKind::Scalar(primitive) => (Fingerprint::of(primitive), vec![]),
            StaticTypeKind::Asset => (Fingerprint::of("asset"), vec![]),
            StaticTypeKind::Archive => (Fingerprint::of("archive"), vec![]),
            StaticTypeKind::Record(record) => (Fingerprint::of(("record", record)), vec![]),
            StaticTypeKind::Resource(member) => {
                (Fingerprint::of(("resource", member.map(|member| member.token))), vec![])
            }
            StaticTypeKind::List(item) => (Fingerprint::of("list"), vec![("", item)]),
            StaticTypeKind::Map(value) => (Fingerprint::of("map"), vec![("", value)]),
            StaticTypeKind::Object(_, fields) => (
                Fingerprint::of("object"),
                fields.iter().map(|(name, ty)| (name.as_str(), ty)).collect(),
            ),
            StaticTypeKind::Union(types) => {
                (Fingerprint::of("either"), types.iter().map(|ty| ("", ty)).collect())
            }
        };
        let fingerprint = parts.iter().fold(label, |all, (name, part)| {
            all.combine_unordered(Fingerprint::of((name, part.fingerprint)))
        });
        let depth = parts.iter().map(|(_, part)| part.depth + 1).max().unwrap_or(0);
        let is_mixed = match kind {
            StaticTypeKind::Union(_) => true,
            StaticTypeKind::Object(..) => parts.iter().any(|(_, part)| part.is_mixed),
            _ => false,
        };
        if depth > MAX_DEPTH { Self::any() } else { Self { kind, fingerprint, depth, is_mixed } }
    }

    pub fn any() -> Self {
        Self::new(StaticTypeKind::Any)
    }

    pub fn scalar(primitive: Option<Primitive>) -> Self {
        Self::new(primitive.map_or(StaticTypeKind::Any, StaticTypeKind::Scalar))
    }

    pub fn string() -> Self {
        Self::scalar(Some(Primitive::String))
    }

    pub fn list(item: Self) -> Self {
        Self::new(StaticTypeKind::List(Arc::new(item)))
    }

    pub fn map(value: Self) -> Self {
        Self::new(StaticTypeKind::Map(Arc::new(value)))
    }

    /// Returns the union of the types, flattened and without duplicates or `Any`.
    pub fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = foldhash::HashSet::default();
        let flat = types.into_iter().flat_map(|ty| ty.members().to_vec());
        let mut distinct: Vec<Self> = flat
            .filter(|ty| !matches!(ty.kind, StaticTypeKind::Any) && seen.insert(ty.fingerprint))
            .collect();
        match distinct.len() {
            0 | 1 => distinct.pop().unwrap_or_else(Self::any),
            _ => Self::new(StaticTypeKind::Union(distinct.into())),
        }
    }

    /// Converts the schema type of an output or a function result.
    pub fn from_schema(typed: Typed<'a>, schema: &'a Schema) -> Self {
        let inner = |ty| Self::from_schema(typed.inner(ty), schema);
        match typed.ty {
            FieldType::Array(item) => Self::list(inner(item)),
            FieldType::Map(value) => Self::map(inner(value)),
            FieldType::Ref(_) => {
                let record = TypeCursor::from(typed).record(schema);
                Self::new(record.map_or(StaticTypeKind::Any, StaticTypeKind::Record))
            }
            FieldType::Resource(token) => {
                Self::new(StaticTypeKind::Resource(schema.resource(token)))
            }
            FieldType::Archive => Self::new(StaticTypeKind::Archive),
            FieldType::Asset => Self::new(StaticTypeKind::Asset),
            FieldType::Union(members) if !typed.schema_source.is_built_in() => {
                Self::union(members.iter().map(inner))
            }
            other => Self::scalar(other.ty().and_then(Type::primitive)),
        }
    }

    /// Returns the members of a union, or else the type itself.
    pub fn members(&self) -> &[Self] {
        if let StaticTypeKind::Union(types) = &self.kind {
            types
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn describe(&self) -> String {
        match self.kind {
            StaticTypeKind::Scalar(primitive) => Type::from(primitive).with_article(),
            StaticTypeKind::Asset => "an asset".to_owned(),
            StaticTypeKind::Archive => "an archive".to_owned(),
            StaticTypeKind::List(_) => "an array".to_owned(),
            StaticTypeKind::Resource(Some(member)) => {
                format!("a resource of the type `{}`", shorten(member.token))
            }
            StaticTypeKind::Resource(None) => "a resource".to_owned(),
            _ => "an object".to_owned(),
        }
    }

    /// Returns the type of the item or field at `step`. `is_bracketed` is true if a field is
    /// written `["name"]` rather than `.name`.
    pub fn step(
        &self,
        step: &Step,
        is_bracketed: bool,
        schema: &'a Schema,
    ) -> Result<Self, StepError<'a>> {
        let error = |reason: String| Err(StepError::Other(reason, None));
        match (&self.kind, step) {
            (StaticTypeKind::Any, _) => Ok(Self::any()),
            (StaticTypeKind::Union(types), _) => {
                let parts: Result<Vec<Self>, _> =
                    types.iter().map(|ty| ty.step(step, is_bracketed, schema)).collect();
                parts.map(Self::union).map_err(|error| match error {
                    StepError::Other(reason, help) => {
                        StepError::Other(format!("for another item of the list, {reason}"), help)
                    }
                    no_output => no_output,
                })
            }
            (StaticTypeKind::List(inner), Step::Index(_))
            | (StaticTypeKind::Map(inner), Step::Field(_)) => Ok(Self::clone(inner)),
            (StaticTypeKind::Object(..), Step::Field(_)) if is_bracketed => error(
                "a map that is written in the program cannot be indexed with `[\"name\"]`"
                    .to_owned(),
            ),
            (StaticTypeKind::Record(_) | StaticTypeKind::Resource(_), Step::Field(name))
                if is_bracketed =>
            {
                error(format!(
                    "{} takes `.{}`, and no `[\"name\"]`",
                    self.describe(),
                    shorten(name)
                ))
            }
            (StaticTypeKind::Object(_, fields), Step::Field(name)) => {
                object_field_type(fields, name)
            }
            (StaticTypeKind::Record(outputs), Step::Field(name)) => {
                Self::output_type(*outputs, None, name, schema)
            }
            (StaticTypeKind::Resource(member), Step::Field(name)) => match member {
                _ if name == "urn"
                    || name == "id" && !member.is_some_and(TypedMember::is_component) =>
                {
                    Ok(Self::string())
                }
                Some(member) => Self::output_type(member.outputs(), Some(*member), name, schema),
                None => Ok(Self::any()),
            },
            (_, Step::Field(name)) => {
                error(format!("{} has no field `{}`", self.describe(), shorten(name)))
            }
            (_, Step::Index(index)) => error(format!("{} has no item {index}", self.describe())),
        }
    }

    fn output_type(
        outputs: TypedRecord<'a>,
        resource: Option<TypedMember<'a>>,
        name: &str,
        schema: &'a Schema,
    ) -> Result<Self, StepError<'a>> {
        match outputs.field(name) {
            Some(typed) => Ok(Self::from_schema(typed, schema)),
            None if outputs.lacks(name) => Err(StepError::NoOutput(outputs, resource)),
            None => Ok(Self::any()),
        }
    }
}

fn object_field_type<'a>(
    fields: &Table<(Text, StaticType<'a>)>,
    name: &str,
) -> Result<StaticType<'a>, StepError<'a>> {
    fields.get(name).map(|(_, ty)| ty.clone()).ok_or_else(|| {
        let near = closest_match(name, fields.iter().map(|(field, _)| (field.as_str(), field)));
        StepError::Other(
            format!("the map has no field `{}`", shorten(name)),
            near.map(|near| Help::did_you_mean(near)),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number() -> StaticType<'static> {
        StaticType::scalar(Some(Primitive::Number))
    }

    fn outcome(ty: &StaticType<'static>, step: Step) -> String {
        match ty.step(&step, false, Box::leak(Box::default())) {
            Ok(part) => part.describe(),
            Err(StepError::Other(reason, None)) => reason,
            Err(StepError::Other(reason, Some(help))) => format!("{reason}; {help}"),
            Err(StepError::NoOutput(..)) => "no output".to_owned(),
        }
    }

    #[test]
    fn a_list_is_mixed_only_when_its_known_types_differ() {
        assert!(
            !StaticType::union([StaticType::string(), StaticType::any(), StaticType::string()])
                .is_mixed
        );
        assert!(StaticType::union([StaticType::string(), number()]).is_mixed);
    }

    #[test]
    fn a_step_must_be_valid_for_every_member_of_a_union() {
        let list = StaticType::list(StaticType::string());
        assert_eq!(outcome(&list, Step::Index(9)), "a string");
        assert_eq!(
            outcome(&StaticType::union([list, number()]), Step::Index(0)),
            "for another item of the list, a number has no item 0"
        );
    }

    #[test]
    fn a_resource_has_its_outputs_and_an_id_unless_it_is_a_component() {
        let schema: &Schema = Box::leak(Box::default());
        for (token, name, expected) in [
            ("aws:rds:Instance", "port", "a number"),
            ("aws:rds:Instance", "id", "a string"),
            ("aws:rds:Instance", "prot", "no output"),
            ("eks:Cluster", "id", "no output"),
            ("other:Thing", "id", "a string"),
        ] {
            let resource = StaticType::new(StaticTypeKind::Resource(schema.resource(token)));
            assert_eq!(outcome(&resource, Step::Field(name.into())), expected, "{token} {name}");
        }
    }
}
