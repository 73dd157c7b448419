//! Types as the host's type check sees them.

use super::Fingerprint;
use crate::config::{Primitive, Step, Type};
use crate::text::{Table, Text, nearest, shorten};
use crate::yaml::MAX_DEPTH;
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum CheckedForm {
    /// Fits everywhere.
    Any,
    Scalar(Primitive),
    List(Arc<Checked>),
    Object(Arc<Table<(Text, Checked)>>),
    /// An object from the config, whose fields the check does not know.
    ConfigObject,
    Either(Arc<[Checked]>),
}

/// A type as the check sees it.
#[derive(Clone)]
pub(super) struct Checked {
    pub form: CheckedForm,
    pub fingerprint: Fingerprint,
    depth: usize,
    /// Whether it, or a field of it, is one of several types.
    pub is_mixed: bool,
}

impl Checked {
    pub fn new(form: CheckedForm) -> Self {
        let (label, parts): (_, Vec<(&str, &Self)>) = match &form {
            CheckedForm::Any => (Fingerprint::of("any"), vec![]),
            CheckedForm::Scalar(primitive) => (Fingerprint::of(primitive), vec![]),
            CheckedForm::ConfigObject => (Fingerprint::of("config"), vec![]),
            CheckedForm::List(item) => (Fingerprint::of("list"), vec![("", item)]),
            CheckedForm::Object(fields) => (
                Fingerprint::of("object"),
                fields.iter().map(|(n, checked)| (n.as_str(), checked)).collect(),
            ),
            CheckedForm::Either(types) => {
                (Fingerprint::of("either"), types.iter().map(|checked| ("", checked)).collect())
            }
        };
        let fingerprint = parts
            .iter()
            .fold(label, |all, (name, part)| all.beside(Fingerprint::of((name, part.fingerprint))));
        let depth = parts.iter().map(|(_, part)| part.depth + 1).max().unwrap_or(0);
        let is_mixed = match form {
            CheckedForm::Either(_) => true,
            CheckedForm::Object(_) => parts.iter().any(|(_, part)| part.is_mixed),
            _ => false,
        };
        if depth > MAX_DEPTH { Self::any() } else { Self { form, fingerprint, depth, is_mixed } }
    }

    pub fn any() -> Self {
        Self::new(CheckedForm::Any)
    }

    pub fn scalar(primitive: Option<Primitive>) -> Self {
        Self::new(primitive.map_or(CheckedForm::Any, CheckedForm::Scalar))
    }

    pub fn list(item: Self) -> Self {
        Self::new(CheckedForm::List(Arc::new(item)))
    }

    pub fn either(types: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = foldhash::HashSet::default();
        let flat = types.into_iter().flat_map(|checked| checked.choices().to_vec());
        let mut distinct: Vec<Self> = flat
            .filter(|checked| {
                !matches!(checked.form, CheckedForm::Any) && seen.insert(checked.fingerprint)
            })
            .collect();
        match distinct.len() {
            0 | 1 => distinct.pop().unwrap_or_else(Self::any),
            _ => Self::new(CheckedForm::Either(distinct.into())),
        }
    }

    pub fn choices(&self) -> &[Self] {
        if let CheckedForm::Either(types) = &self.form { types } else { std::slice::from_ref(self) }
    }

    pub fn describe(&self) -> String {
        match self.form {
            CheckedForm::Scalar(primitive) => Type::from(primitive).with_article(),
            CheckedForm::List(_) => "an array".to_owned(),
            _ => "an object".to_owned(),
        }
    }

    /// The type at one step inside, or why the check refuses the step.
    pub fn step(&self, step: &Step, is_bracketed: bool) -> Result<Self, String> {
        match (&self.form, step) {
            (CheckedForm::Any, _) | (CheckedForm::ConfigObject, Step::Field(_)) => Ok(Self::any()),
            (CheckedForm::Either(types), _) => {
                let parts: Result<Vec<Self>, _> =
                    types.iter().map(|checked| checked.step(step, is_bracketed)).collect();
                parts
                    .map(Self::either)
                    .map_err(|why| format!("for another item of the list, {why}"))
            }
            (CheckedForm::List(item), Step::Index(_)) => Ok(Self::clone(item)),
            (CheckedForm::Object(_), Step::Field(_)) if is_bracketed => {
                Err("a map that is written in the program takes no `[\"name\"]`".to_owned())
            }
            (CheckedForm::Object(fields), Step::Field(name)) => {
                fields.get(name).map(|(_, checked)| checked.clone()).ok_or_else(|| {
                    let near =
                        nearest(name, fields.iter().map(|(field, _)| (field.as_str(), field)));
                    let hint = near
                        .map(|near| format!("; did you mean `{}`?", shorten(near)))
                        .unwrap_or_default();
                    format!("the map has no field `{}`{hint}", shorten(name))
                })
            }
            (_, Step::Field(name)) => {
                Err(format!("{} has no field `{}`", self.describe(), shorten(name)))
            }
            (_, Step::Index(index)) => Err(format!("{} has no item {index}", self.describe())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scalar(primitive: Primitive) -> Checked {
        Checked::scalar(Some(primitive))
    }

    #[test]
    fn a_list_is_mixed_only_when_its_known_types_differ() {
        let (string, number) = (scalar(Primitive::String), scalar(Primitive::Number));
        assert!(!Checked::either([string.clone(), Checked::any(), string.clone()]).is_mixed);
        assert!(Checked::either([string, number]).is_mixed);
    }

    #[test]
    fn a_step_must_fit_every_choice() {
        let list = Checked::list(scalar(Primitive::String));
        assert_eq!(list.step(&Step::Index(9), false).unwrap().describe(), "a string");
        let mixed = Checked::either([list, scalar(Primitive::Number)]);
        assert_eq!(
            mixed.step(&Step::Index(0), false).err().unwrap(),
            "for another item of the list, a number has no item 0"
        );
    }
}
