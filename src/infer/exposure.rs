//! Secrets that Pulumi would lose or put in the state in clear, and plain values that the program makes secret.

use super::{Arrival, Survey};
use crate::config::{
    Address, File, Key, Lookup, Project, Stack, Step, Written, has_secret_inside, is_secret,
};
use crate::deliver::{Marks, deliver};
use crate::program::{Cover, Function, Program, Reach, Reached, Reference, ReferenceId};
use crate::schema::Secrecy;
use crate::text::{Location, OrderedMap, Span};
use foldhash::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    /// The key is declared secret, and its value is plain text, which no declaration encrypts.
    NotEncrypted,
    /// An older host writes out a secret inside a structure when `fn::toJSON` reads that.
    ThroughJson,
}

/// A reference that puts a secret in the state in clear.
pub(crate) struct Exposed<'a> {
    pub reference: &'a Reference<'a>,
    pub key: Key,
    pub exposure: Exposure,
    pub stacks: Vec<&'a Stack<'a>>,
}

/// In the order of the file.
pub(crate) fn exposed<'a>(survey: &Survey<'a>) -> Vec<Exposed<'a>> {
    let program = survey.program;
    let mut not_encrypted: HashMap<ReferenceId, Vec<&Stack>> = HashMap::default();
    for used in &survey.uses {
        for arrival in used.arrivals.iter().filter(|arrival| is_not_encrypted(arrival)) {
            not_encrypted.entry(used.origin.id).or_default().push(arrival.stack);
        }
    }
    let may_use_json =
        program.functions.contains(&Function::ToJson) && runs_on_an_older_host(program);
    if not_encrypted.is_empty() && !may_use_json {
        return Vec::new();
    }
    let mut found: OrderedMap<Span, Exposed> = OrderedMap::default();
    for reached in Reach::of(program).keys {
        let (exposure, mut stacks) = match (reached.cover, not_encrypted.get(&reached.reference.id))
        {
            (Cover::Clear | Cover::Json, Some(stacks)) => (Exposure::NotEncrypted, stacks.clone()),
            (Cover::Json, None) if may_use_json => {
                (Exposure::ThroughJson, written_out_on(survey, &reached))
            }
            _ => continue,
        };
        stacks.sort_by_key(|stack| stack.name);
        stacks.dedup_by_key(|stack| stack.name);
        if !stacks.is_empty() {
            let Reached { reference, address, .. } = reached;
            found.insert(reference.span, Exposed { reference, key: address.key, exposure, stacks });
        }
    }
    found.sort_unstable_keys();
    found.into_values().collect()
}

/// A reference to a structure whose secret the release that the project states does not send.
pub(crate) struct Garbled<'a> {
    pub reference: &'a Reference<'a>,
    pub key: Key,
    pub stacks: Vec<&'a Stack<'a>>,
}

/// In the order of the file.
pub(crate) fn garbled<'a>(survey: &Survey<'a>) -> Vec<Garbled<'a>> {
    let program = survey.program;
    if program.project.releases.stated.is_none() || !runs_on_an_older_host(program) {
        return Vec::new();
    }
    let loses_a_secret = |stack: &&&Stack<'a>| {
        let deliveries = deliver(program, stack, program.project.releases.oldest);
        deliveries.received.iter().flatten().any(|value| value.holds(Marks::GARBLED))
    };
    let losing: HashSet<Option<&str>> =
        survey.stacks.iter().filter(loses_a_secret).map(|stack| stack.name).collect();
    let mut found: OrderedMap<Span, Garbled> = OrderedMap::default();
    for reached in
        Reach::of(program).keys.into_iter().filter(|reached| reached.cover != Cover::Irrelevant)
    {
        let mut stacks = written_out_on(survey, &reached);
        stacks.retain(|stack| losing.contains(&stack.name));
        if !stacks.is_empty() {
            let Reached { reference, address, .. } = reached;
            found.insert(reference.span, Garbled { reference, key: address.key, stacks });
        }
    }
    found.sort_unstable_keys();
    found.into_values().collect()
}

fn is_not_encrypted(arrival: &Arrival<'_>) -> bool {
    matches!(arrival.lookup, Lookup::Hidden(_)) && arrival.sent.is_exposed()
}

fn runs_on_an_older_host(program: &Program<'_>) -> bool {
    let oldest = program.project.releases.oldest;
    oldest.loses_nested_secrets && program.runs_on(oldest)
}

/// The stacks on which the reference gives a structure with a secret inside, and that secret is read.
fn written_out_on<'a>(survey: &Survey<'a>, reached: &Reached<'a>) -> Vec<&'a Stack<'a>> {
    let reference = reached.reference;
    if survey.program.alias(reference).is_some() {
        return Vec::new();
    }
    let writes_it_out = |stack: &&Stack<'a>| {
        let Some(setting) = stack.settings.get(&reached.address.key) else { return false };
        let at = |path: &[Step]| {
            path.iter().try_fold(&setting.entry.value, |node, step| step.child(node))
        };
        at(&reference.path).is_some_and(has_secret_inside)
            && at(&reached.address.path).is_some_and(|node| node.holds(&is_secret))
    };

    survey.stacks.iter().copied().filter(writes_it_out).collect()
}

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

    fn exposures(body: &str, config: &str) -> Vec<Exposure> {
        exposed(&Survey::sample(body, config)).iter().map(|exposed| exposed.exposure).collect()
    }

    #[test]
    fn a_declared_secret_in_plain_text_is_exposed_unless_it_is_wrapped() {
        let body = |read: &str| format!("config: {{k: {{secret: true}}}}\noutputs: {{it: {read}}}");
        assert_eq!(exposures(&body("'${k}'"), "k: open"), [Exposure::NotEncrypted]);
        assert_eq!(exposures(&body("'${k}'"), "k: {secure: x}"), []);
        assert_eq!(exposures(&body("{fn::secret: '${k}'}"), "k: open"), []);
    }

    #[test]
    fn json_exposes_a_secret_that_is_not_read_by_its_own_path() {
        let config = "db: {host: h, pin: {secure: x}}";
        for (read, is_exposed) in
            [("${db}", true), ("${v.pin}", true), ("${v.host}", false), ("${db.pin}", false)]
        {
            let body =
                format!("variables: {{v: '${{db}}'}}\noutputs: {{it: {{fn::toJSON: ['{read}']}}}}");
            assert_eq!(exposures(&body, config) == [Exposure::ThroughJson], is_exposed, "{read}");
            assert_eq!(exposures(&format!("pyamlfix: {{pulumi: '3.174'}}\n{body}"), config), []);
        }
    }

    #[test]
    fn a_key_that_is_also_sent_in_clear_is_not_wrapped() {
        let body = "outputs: {a: {fn::secret: '${db.pin}:${port}'}, b: '${port}'}";
        let wrapped = Wrapped::of(Program::sample(body, ""));
        let covers = |spelling| wrapped.covers(&Address::parse(spelling, "app").unwrap());
        assert_eq!(["db", "db.pin", "db.host", "port"].map(covers), [true, true, false, false]);
    }
}
