//! Combines the two major versions in a built-in table into the types that apply to a project.
//!
//! If `port` is an integer in version 6 and a string in version 7, a project that pins neither
//! version may pass both.

use super::fields::{Fields, Member};
use super::majors::Majors;
use super::{Choices, FieldType};

impl Majors {
    /// Returns a resource type or function as it is under this choice of versions.
    pub(super) fn merge_member(self, current: &Member, previous: &Member) -> Member {
        let selected = if self == Self::Previous { previous } else { current };
        let outputs = match self {
            Self::Dated => Fields::default(),
            _ => self.merge_fields(&current.outputs, &previous.outputs),
        };
        let returns = match (self, &current.returns, &previous.returns) {
            (Self::Either, current, previous) if current != previous => Some(FieldType::Unknown),
            _ => selected.returns.clone(),
        };
        Member {
            inputs: self.merge_fields(&current.inputs, &previous.inputs),
            outputs,
            is_component: selected.is_component && (self != Self::Either || previous.is_component),
            returns,
            other_settings: [&current.other_settings[..], &previous.other_settings].concat(),
        }
    }

    /// Returns the fields under this choice of versions, and records which only one version has.
    pub(super) fn merge_fields(self, current: &Fields, previous: &Fields) -> Fields {
        let mut fields = match self {
            Self::Current => current.clone(),
            Self::Previous => previous.clone(),
            Self::Either | Self::Dated => union_of_fields(current, previous),
        };
        for (own, other, majors) in
            [(current, previous, Self::Current), (previous, current, Self::Previous)]
        {
            let exclusive = own.types.keys().filter(|name| !other.types.contains_key(*name));
            fields.only_in.extend(exclusive.map(|name| (name.clone(), majors)));
        }
        // A field that either version marks secret is masked under both.
        fields.secret = [&current.secret[..], &previous.secret].concat();
        if self == Self::Dated {
            let varies =
                |name| current.undated_only.contains(name) || previous.undated_only.contains(name);
            fields.types = fields
                .types
                .iter()
                .filter(|(name, _)| !varies(*name))
                .map(|(name, ty)| (name.clone(), ty.clone()))
                .collect();
        }
        fields
    }
}

/// Returns fields that accept whatever either version accepts, and require only what both require.
fn union_of_fields(current: &Fields, previous: &Fields) -> Fields {
    let mut fields = current.clone();
    for (name, old) in &previous.types {
        match fields.types.get_mut(name) {
            Some(new) if new == old => {}
            Some(new) => *new = union_of_types(new, old),
            None => _ = fields.types.insert(name.clone(), old.clone()),
        }
    }
    for (name, old) in &previous.open_enums {
        fields.open_enums.entry(name.clone()).or_insert_with(|| old.clone());
    }
    fields.required.retain(|name| previous.required.contains(name));
    fields.constants.retain(|name, value| previous.constants.get(name) == Some(value));
    fields
}

/// Returns a type that accepts the values of both types.
fn union_of_types(new: &FieldType, old: &FieldType) -> FieldType {
    match (new, old) {
        _ if new == old => new.clone(),
        (FieldType::Enum(new), FieldType::Enum(old)) if new.base == old.base => {
            let removed = old.values.iter().filter(|value| !new.values.contains(value));
            let values = new.values.iter().chain(removed).cloned().collect();
            FieldType::Enum(Box::new(Choices { base: new.base.clone(), values }))
        }
        _ if new.base() == old.base() => new.base().clone(),
        (FieldType::Array(new), FieldType::Array(old)) => {
            FieldType::Array(Box::new(union_of_types(new, old)))
        }
        _ => FieldType::PerMajor(vec![new.clone(), old.clone()]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn merged_for(majors: Majors) -> Fields {
        let [current, previous] = [
            json!({"fields": {"port": "string", "new": "string", "size": {"enum": {"type": "string", "values": ["S"]}}},
                "required": ["port", "size"], "undatedOnly": ["new"]}),
            json!({"fields": {"port": "integer", "old": "string", "size": {"enum": {"type": "string", "values": ["M"]}}},
                "required": ["size"]}),
        ]
        .map(|fields| serde_json::from_value(fields).unwrap());
        majors.merge_fields(&current, &previous)
    }

    #[test]
    fn with_no_pin_what_either_version_accepts_is_accepted() {
        let fields = merged_for(Majors::Either);
        assert_eq!(fields.types["port"].describe(), "a string or an integer");
        assert!(
            matches!(&fields.types["size"], FieldType::Enum(choices) if choices.values == ["S", "M"])
        );
        assert_eq!((fields.types.len(), fields.required), (4, vec!["size".to_owned()]));
    }

    #[test]
    fn a_pinned_version_has_its_own_types_and_records_the_other_versions_names() {
        let fields = merged_for(Majors::Previous);
        assert_eq!((&fields.types["port"], fields.types.get("new")), (&FieldType::Integer, None));
        assert_eq!(fields.only_in["new"], Majors::Current);
    }

    #[test]
    fn a_dated_type_lacks_the_fields_that_vary() {
        assert_eq!(Vec::from_iter(merged_for(Majors::Dated).types.keys()), ["port", "size", "old"]);
    }
}
