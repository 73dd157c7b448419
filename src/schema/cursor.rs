//! [`TypeCursor`]: a position in a provider's types, and the one way to step further in.
//!
//! A step into a union, or into a type on which two major versions disagree, considers only the
//! members that can take it. So in `string | Rule[]`, the step `[0]` gives `Rule`. If several
//! members take the step and give different types, the first is returned and marked as disputed.

use super::majors::Majors;
use super::{FieldType, Schema, SchemaSource, Typed, TypedRecord};
use crate::config::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeCursor<'a> {
    /// The inputs or outputs of a resource or function, or a resolved object type.
    Record(TypedRecord<'a>),
    Type(Typed<'a>),
}

impl<'a> From<Typed<'a>> for TypeCursor<'a> {
    fn from(typed: Typed<'a>) -> Self {
        Self::Type(typed)
    }
}

impl<'a> From<TypedRecord<'a>> for TypeCursor<'a> {
    fn from(record: TypedRecord<'a>) -> Self {
        Self::Record(record)
    }
}

impl<'a> TypeCursor<'a> {
    pub fn schema_source(self) -> SchemaSource {
        match self {
            Self::Record(record) => record.schema_source,
            Self::Type(typed) => typed.schema_source,
        }
    }

    pub fn typed(self) -> Option<Typed<'a>> {
        if let Self::Type(typed) = self { Some(typed) } else { None }
    }

    /// Returns the type of the item or field that `step` selects.
    pub fn step(self, step: &Step, schema: &'a Schema) -> Option<Typed<'a>> {
        match step {
            Step::Index(_) => self.item(),
            Step::Field(name) => self.field(name, schema),
        }
    }

    pub fn at_path(self, path: &[Step], schema: &'a Schema) -> Option<Self> {
        path.iter().try_fold(self, |cursor, step| cursor.step(step, schema).map(Self::Type))
    }

    /// Returns the type of the items of a list.
    pub fn item(self) -> Option<Typed<'a>> {
        self.typed()?.step_into_members(&|member| match member.ty {
            FieldType::Array(item) => Some(member.inner(item)),
            _ => None,
        })
    }

    /// Returns the type of a field of an object, or of the values of a map.
    pub fn field(self, name: &str, schema: &'a Schema) -> Option<Typed<'a>> {
        match self {
            Self::Record(record) => record.field(name),
            Self::Type(typed) => typed.step_into_members(&|member| match member.ty {
                FieldType::Map(value) => Some(member.inner(value)),
                _ => schema.object(member)?.field(name),
            }),
        }
    }

    /// Returns the object type that a map in this place must have, if there is exactly one.
    pub fn record(self, schema: &'a Schema) -> Option<TypedRecord<'a>> {
        let typed = match self {
            Self::Record(record) => return Some(record),
            Self::Type(typed) => typed.step_into_members(&|member| {
                matches!(member.ty, FieldType::Ref(_) | FieldType::Map(_)).then_some(member)
            }),
        };
        schema.object(typed.filter(|typed| !typed.schema_source.is_disputed)?)
    }

    /// Returns every object type that a map in this place may have.
    pub fn records(self, schema: &'a Schema) -> Vec<TypedRecord<'a>> {
        match self {
            Self::Record(record) => vec![record],
            Self::Type(typed) if typed.ty.is_union() => {
                typed.members().flat_map(|member| Self::Type(member).records(schema)).collect()
            }
            Self::Type(typed) => schema.object(typed).into_iter().collect(),
        }
    }
}

impl<'a> Typed<'a> {
    /// Returns the members of a union, or each major version's type. Other types have none.
    pub fn members(self) -> impl Iterator<Item = Self> {
        let (members, is_per_major) = match self.ty {
            FieldType::Union(members) => (&members[..], false),
            FieldType::PerMajor(members) => (&members[..], true),
            _ => (&[][..], false),
        };
        members.iter().enumerate().map(move |(index, ty)| {
            let majors = if index == 0 { Majors::Current } else { Majors::Previous };
            let source = self.schema_source;
            Self {
                ty,
                schema_source: if is_per_major { source.narrowed_to(majors) } else { source },
            }
        })
    }

    /// Applies `step` to this type or, in a union, to each member.
    fn step_into_members(self, step: &dyn Fn(Self) -> Option<Self>) -> Option<Self> {
        if !self.ty.is_union() {
            return step(self);
        }
        let mut parts = self.members().filter_map(|member| member.step_into_members(step));
        let mut first = parts.next()?;
        let takes_anything = self.members().any(|member| *member.ty == FieldType::Unknown);
        match parts.map(|other| other.ty == first.ty).reduce(|all, next| all && next) {
            None if !takes_anything => {}
            // Both major versions take the step, so neither is singled out.
            Some(true) if !takes_anything => first.schema_source.kind = self.schema_source.kind,
            _ => first.schema_source = first.schema_source.disputed(),
        }
        Some(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_step_into_a_union_considers_the_members_that_can_take_it() {
        let (strings, numbers) = (json!({"array": "string"}), json!({"array": "number"}));
        for (members, expected) in [
            (json!(["string", strings]), Some(("a string", false))),
            (json!([strings, {"map": "number"}, strings]), Some(("a string", false))),
            (json!([strings, numbers]), Some(("a string", true))),
            (json!([strings, "unknown"]), Some(("a string", true))),
            (json!(["string", {"map": "string"}]), None),
        ] {
            let ty = serde_json::from_value(json!({"union": members})).unwrap();
            let item =
                TypeCursor::Type(Typed { ty: &ty, schema_source: SchemaSource::NONE }).item();
            assert_eq!(
                item.map(|item| (item.ty.describe(), item.schema_source.is_disputed)),
                expected.map(|(ty, is_disputed)| (ty.to_owned(), is_disputed)),
                "{members}"
            );
        }
    }
}
