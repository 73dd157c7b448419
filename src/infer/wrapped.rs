//! The plain values that a program makes secret, by reading them only under `fn::secret`.

use crate::config::{Address, File, Key, Lookup, Project, Step, Written};
use crate::program::{Cover, Function, Program, Reach};
use crate::schema::Secrecy;
use crate::text::{Location, Span};
use foldhash::{HashMap, HashSet};

/// What a program sends only as a secret: inside `fn::secret`, or to an input that its provider marks
/// secret. A password counts even where it is sent in clear too, and so does a provider's secret setting.
#[derive(Default)]
pub(crate) struct Wrapped {
    /// The paths inside each key.
    addresses: HashMap<Key, Vec<Address>>,
    /// The scalars of the program.
    literals: Vec<Span>,
}

impl Wrapped {
    pub fn of<'a>(program: &'a Program<'a>) -> Self {
        let mut wrapped = Self::default();
        for key in program.project.keys.iter().filter(|key| !key.is_of(program.project.name)) {
            let settings = program.schema.secrecy_of_settings(key.namespace());
            if settings.at(&Step::Field(key.name().into()), &program.schema).is_secret() {
                wrapped.addresses.insert(key.clone(), vec![Address::whole(key)]);
            }
        }
        let is_open = |receiver| matches!(program.secrecy(receiver), Secrecy::Open);
        if !program.functions.contains(&Function::Secret) && program.receivers.iter().all(is_open) {
            return wrapped;
        }
        let Reach { keys, literals } = Reach::with_secret_inputs(program);
        let is_clear = |cover: Cover| matches!(cover, Cover::Clear | Cover::Json);
        let clear_keys: HashSet<&Address> = keys
            .iter()
            .filter(|reached| is_clear(reached.cover))
            .map(|reached| &reached.address)
            .collect();
        let clear_literals: HashSet<Span> =
            literals.iter().filter(|(_, cover)| is_clear(*cover)).map(|(span, _)| *span).collect();
        let secret_keys: HashSet<&Address> = keys
            .iter()
            .filter(|reached| {
                reached.cover == Cover::Password
                    || reached.cover == Cover::Secret && !clear_keys.contains(&reached.address)
            })
            .map(|reached| &reached.address)
            .collect();
        for address in secret_keys {
            wrapped.addresses.entry(address.key.clone()).or_default().push(Address::clone(address));
        }
        for (span, cover) in literals {
            if cover == Cover::Password || cover == Cover::Secret && !clear_literals.contains(&span)
            {
                wrapped.literals.push(span);
            }
        }
        wrapped
    }

    /// Where such values are written in one of the project's files.
    pub fn spans_in(&self, project: &Project<'_>, file: &File) -> Vec<Span> {
        let mut places: Vec<Location> =
            self.literals.iter().map(|span| project.program.at(*span)).collect();
        let is_in_file = |other: &File| other.source.path == file.source.path;
        let stack = project.stacks.iter().find(|stack| stack.file.is_some_and(is_in_file));
        let stack = stack.unwrap_or(&project.defaults);
        for address in self.addresses.values().flatten() {
            // A path into JSON text has no place of its own.
            let lookups = [address, &Address::whole(&address.key)]
                .map(|address| project.lookup(stack, address));
            let [own, whole] = lookups.each_ref().map(Lookup::written);
            let written = own.or(whole.filter(|written| written.node.scalar().is_some()));
            places.extend(written.map(Written::place));
        }
        places
            .iter()
            .filter(|place| place.source.path == file.source.path)
            .map(|place| place.span)
            .collect()
    }

    /// Whether the value at an address is wrapped, or holds a part that is.
    pub fn covers(&self, address: &Address) -> bool {
        let mut inside = self.addresses.get(&address.key).into_iter().flatten();
        inside.any(|other| {
            other.path.starts_with(&address.path) || address.path.starts_with(&other.path)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_also_sent_in_clear_is_not_wrapped() {
        let body = "outputs: {a: {fn::secret: '${db.pin}:${port}'}, b: '${port}'}";
        let wrapped = Wrapped::of(Program::sample(body, ""));
        let covers = |spelling| wrapped.covers(&Address::parse(spelling, "app").unwrap());
        assert_eq!(["db", "db.pin", "db.host", "port"].map(covers), [true, true, false, false]);
    }
}
