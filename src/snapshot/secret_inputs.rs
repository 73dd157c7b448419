//! Hides, in values that are about to be shown, the inputs that a provider marks secret.

use crate::config::{MASK, Step};
use crate::deliver::{Deliveries, Delivery, print_scalar};
use crate::schema::{Schema, Secrecy};
use crate::yaml::Value;

/// A shorter text is too likely to be part of an ordinary value as well.
const SHORTEST_SOUGHT: usize = 6;

pub(crate) struct SecretInputs<'a> {
    schema: &'a Schema,
    /// The passwords and their like on this stack, which are hidden in every other input too. The longest is first.
    texts: Vec<String>,
}

impl<'a> SecretInputs<'a> {
    pub fn of(deliveries: &Deliveries<'a>) -> Self {
        let program = deliveries.program;
        let mut secrets = Self { schema: &program.schema, texts: Vec::new() };
        for (id, receiver) in program.receivers.with_ids() {
            deliveries.of(id).inspect(|sent| secrets.gather(sent, program.secrecy(receiver)));
        }
        secrets.texts.retain(|text| {
            text.len() >= SHORTEST_SOUGHT
                && ![MASK, Delivery::UNKNOWN_TEXT].contains(&text.as_str())
        });
        secrets.texts.sort_by(|one, other| other.len().cmp(&one.len()).then(one.cmp(other)));
        secrets.texts.dedup();
        secrets
    }

    /// A number is sought as it is printed into text, and as its digits.
    fn gather(&mut self, sent: &Delivery, secrecy: Secrecy<'a>) {
        match secrecy {
            Secrecy::Open | Secrecy::SecretStructure => {}
            Secrecy::SecretScalar => match sent.shown(&mut 1) {
                Value::Number(number) => {
                    self.texts.extend([number.to_string(), print_scalar(&Value::Number(number))])
                }
                Value::String(text) => self.texts.push(text.into()),
                _ => {}
            },
            Secrecy::Record(_) | Secrecy::Items(_) => sent
                .steps()
                .for_each(|(step, part)| self.gather(part, secrecy.at(&step, self.schema))),
        }
    }

    pub fn masked(&self, value: Value, secrecy: Secrecy<'a>) -> Value {
        match value {
            Value::Null => value,
            _ if secrecy.is_secret() => Value::string(MASK),
            _ if self.texts.is_empty() && matches!(secrecy, Secrecy::Open) => value,
            Value::List(items) => {
                let item = secrecy.at(&Step::Index(0), self.schema);
                Value::List(items.into_iter().map(|value| self.masked(value, item)).collect())
            }
            Value::Map(entries) => Value::map(entries.into_iter().map(|(name, value)| {
                let field = secrecy.at(&Step::Field(name.clone()), self.schema);
                (name, self.masked(value, field))
            })),
            Value::String(text) => Value::string(self.around_passwords(&text).join(MASK)),
            Value::Number(_) | Value::Bool(_) => self.number_masked(value),
        }
    }

    pub(super) fn number_masked(&self, value: Value) -> Value {
        match value {
            Value::Number(number)
                if !self.texts.is_empty() && self.texts.contains(&number.to_string()) =>
            {
                Value::string(MASK)
            }
            other => other,
        }
    }

    /// The parts of a text that lie before, between and after the passwords in it.
    pub(super) fn around_passwords<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let split = |parts: Vec<&'t str>, password: &String| {
            parts.into_iter().flat_map(|part| part.split(password.as_str())).collect()
        };
        self.texts.iter().fold(vec![text], split)
    }
}
