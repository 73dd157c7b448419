//! What a rule is given, and the parts of a finding that rules share.

use super::Lint;
use crate::bind::{Chooser, Forms, Purpose, Quoting};
use crate::config::{Hidden, Key, Lookup, Project, Stack, Type};
use crate::deliver::{Access, Cause, Stop};
use crate::diagnostic::Finding;
use crate::infer::{Arrival, Evidence, Site, Survey, declared};
use crate::program::Program;
use crate::text::{Location, OrderedMap, shorten};

/// The stacks that findings are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// Those of the survey.
    Surveyed,
    /// Those too that are still to be created, which may set any key.
    Future,
}

pub(crate) struct Context<'s, 'a> {
    pub survey: &'s Survey<'a>,
    pub program: &'a Program<'a>,
    pub project: &'a Project<'a>,
    coverage: Coverage,
}

/// A stop, with the stacks that it happens on.
pub(super) struct Stopped<'s> {
    pub stop: &'s Stop,
    pub stacks: Vec<String>,
}

impl Stopped<'_> {
    pub fn finding(&self, rule: &'static str, message: String, project: &Project<'_>) -> Finding {
        let finding =
            Finding::error(rule, self.stop.place.clone(), message).stacks(self.stacks.clone());
        let key = self.stop.key.as_ref().map(|key| key.short(project.name).to_owned());
        Finding { key, help: self.stop.mend.clone(), ..finding }
    }
}

pub(super) fn names<'s, 'a: 's>(stacks: impl IntoIterator<Item = &'s Stack<'a>>) -> Vec<String> {
    stacks.into_iter().filter_map(|stack| stack.name).map(str::to_owned).collect()
}

pub(super) fn stacks_of(arrivals: &[&Arrival<'_>]) -> Vec<String> {
    names(arrivals.iter().map(|arrival| arrival.stack))
}

impl<'s, 'a> Context<'s, 'a> {
    pub fn new(survey: &'s Survey<'a>, coverage: Coverage) -> Self {
        Self { survey, program: survey.program, project: &survey.program.project, coverage }
    }

    /// Whether some stacks are left out.
    pub fn is_partial(&self) -> bool {
        self.survey.stacks.len() < self.project.stacks.len()
    }

    /// Whether a placeholder has nothing to be replaced with.
    pub(super) fn is_missing(&self, arrival: &Arrival<'_>) -> bool {
        match arrival.lookup {
            Lookup::Missing => true,
            Lookup::Hidden(Hidden::NoStack) => self.coverage == Coverage::Surveyed,
            _ => false,
        }
    }

    /// An alias needs its own copy of a default that only the host applies, and no fix copies a secret.
    fn has_secret_host_default(&self, key: &Key) -> bool {
        self.project.is_declared_secret(key) && self.project.has_host_default(key)
    }

    /// How a fix would read the site's key.
    pub(super) fn choose(&self, site: Site<'_, 'a>) -> Result<Access, String> {
        if self.has_secret_host_default(&site.first.address.key) {
            return Err("an alias would need a copy of its secret default".to_owned());
        }
        let forms = Forms::new(self.project, Purpose::Source);
        Chooser { forms, quoting: Quoting::Mended }.choose(site, Type::String)
    }

    /// The stops of these causes. One that several stacks have comes once.
    pub(super) fn stops(&self, causes: &[Cause]) -> Vec<Stopped<'s>> {
        let mut found: OrderedMap<_, Stopped> = OrderedMap::default();
        for (stack, stop) in self.survey.stops.iter().filter(|(_, it)| causes.contains(&it.cause)) {
            let entry = found.entry((stop.place.order(), &stop.reason));
            entry.or_insert(Stopped { stop, stacks: Vec::new() }).stacks.extend(names([*stack]));
        }
        found.into_values().collect()
    }

    /// The key of a site, as a message spells it.
    pub(super) fn key(&self, site: Site<'_, 'a>) -> String {
        shorten(&site.first.address.text(self.project.name))
    }

    pub(super) fn error(&self, rule: &'static str, site: Site<'_, 'a>, message: String) -> Finding {
        let place = self.program.place(site.reference().span);
        Finding::error(rule, place, message).key(site.first.address.text(self.project.name))
    }

    pub(super) fn lint(&self, site: Site<'_, 'a>, finding: Finding) -> Lint<'a> {
        let blocks_output = site.is_placeholder() && finding.is_error();
        Lint { scalar: site.reference().node.span.start, blocks_output, ..finding.into() }
    }

    /// Says why a site needs its type, and points at the declaration if that is why.
    pub(super) fn with_evidence(&self, site: Site<'_, 'a>, finding: Finding) -> Finding {
        let Some(need) = site.first.position.need() else { return finding };
        let finding = finding.label(need.explain());
        let is_declared =
            matches!(need.evidence, Evidence::Declared | Evidence::DeclaredOnly | Evidence::Pinned);
        match declared(self.project, &site.first.address).filter(|_| is_declared) {
            Some(declared) => {
                finding.related(declared.file.at(declared.node.span), "declared here")
            }
            None => finding,
        }
    }
}

/// Points at a few of the values that a finding is about, each once.
pub(super) fn with_values(
    finding: Finding,
    values: impl Iterator<Item = (Location, String)>,
) -> Finding {
    values.take(3).fold(finding, |finding, (place, label)| {
        let is_known = finding.related.iter().any(|(other, _)| other.order() == place.order());
        if is_known { finding } else { finding.related(place, label) }
    })
}

/// Points at the values, each with what Pulumi alone makes of it.
pub(super) fn with_arrivals(finding: Finding, arrivals: &[&Arrival<'_>]) -> Finding {
    let values = arrivals.iter().filter_map(|arrival| {
        Some((arrival.lookup.written()?.place(), format!("arrives as {}", arrival.sent.describe())))
    });
    with_values(finding, values)
}

/// The value of an arrival as it stands in its file.
pub(super) fn as_written(arrival: &Arrival<'_>) -> String {
    arrival.lookup.written().map(|written| written.show()).unwrap_or_default()
}
