//! What a rule is given, and the parts of a finding that rules share.

use super::unknown_key::MAX_SUGGESTIONS;
use super::unknown_name::{inner_name, is_renamed_from, unknown_references};
use super::{Lint, slip};
use crate::bind::{OTHER_SHAPES, Purpose, written_by_us};
use crate::config::{Hidden, Key, Lookup, Project, Shape, Stack, Typing};
use crate::deliver::{Cause, Stop};
use crate::diagnostic::Finding;
use crate::grammar::Reaction;
use crate::infer::{Arrival, ConfigMismatch, Evidence, Site, Survey, config_mismatches, declared};
use crate::plan::Planner;
use crate::program::{Program, Slip, program_block};
use crate::text::{Location, OrderedMap, Span, shorten};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;

/// Which references of a plain project must be bound although nothing shows them to be wrong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precaution {
    /// Those that take a value which no file shows to where text is needed.
    Hidden,
    /// All that `render` would bind, so that no later value can break the program.
    ForDeployment,
    /// All that have a known need.
    All,
}

pub(crate) struct Context<'s, 'a> {
    pub survey: &'s Survey<'a>,
    pub program: &'a Program<'a>,
    pub project: &'a Project<'a>,
    /// Proposes fixes for the files that people keep.
    pub planner: Planner<'s, 'a>,
    pub precaution: Precaution,
    /// Whether `render` or the hook is at work on the program now.
    pub is_resolving: bool,
    /// Whether findings are also about the stacks that are still to be created, which may set any key.
    covers_future_stacks: bool,
    slips: OnceCell<Vec<(Slip<'a>, Vec<String>)>>,
    unknown_names: OnceCell<Vec<&'a str>>,
    config_mismatches: OnceCell<Vec<ConfigMismatch<'a>>>,
}

/// A stop, with the stacks that it happens on.
pub(super) struct Stopped<'s> {
    pub stop: &'s Stop,
    pub place: Location,
    pub stacks: Vec<String>,
}

impl Stopped<'_> {
    pub fn finding(&self, rule: &'static str, message: String, project: &Project<'_>) -> Finding {
        let finding = Finding::error(rule, self.place.clone(), message).stacks(self.stacks.clone());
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
    pub fn new(survey: &'s Survey<'a>) -> Self {
        let (program, project) = (survey.program, &survey.program.project);
        let planner = Planner::new(survey, Purpose::Source);
        let precaution = if project.settings.bind_all == Some(true) {
            Precaution::All
        } else {
            Precaution::Hidden
        };
        Self {
            survey,
            program,
            project,
            planner,
            precaution,
            is_resolving: false,
            covers_future_stacks: false,
            slips: OnceCell::new(),
            unknown_names: OnceCell::new(),
            config_mismatches: OnceCell::new(),
        }
    }

    pub fn resolving(self) -> Self {
        Self { is_resolving: true, ..self }
    }

    pub fn for_future_stacks_too(self) -> Self {
        Self { covers_future_stacks: true, ..self }
    }

    /// Who finds the type of a config value, on the release that findings describe.
    pub(super) fn typing(&self) -> Typing {
        self.survey.release.typing
    }

    pub fn with_at_least(self, precaution: Precaution) -> Self {
        Self { precaution: precaution.max(self.precaution), ..self }
    }

    /// Whether `render` or the hook stands between the program and Pulumi.
    pub(super) fn is_resolved(&self) -> bool {
        self.is_resolving || self.project.shape.is_resolved()
    }

    /// The slips in the program and in the surveyed stacks' files, each with the stacks that it is on.
    pub(super) fn slips(&self) -> &[(Slip<'a>, Vec<String>)] {
        self.slips.get_or_init(|| slip::written(self))
    }

    pub(super) fn config_mismatches(&self) -> &[ConfigMismatch<'a>] {
        self.config_mismatches.get_or_init(|| config_mismatches(self.survey))
    }

    /// Whether a slip may hide a reference from us.
    pub(super) fn has_lost_text(&self) -> bool {
        !self.program.malformed.is_empty()
            || self.program.slips.iter().any(|slip| slip.reaction != Reaction::Accepts)
    }

    /// Whether we see every reference that Pulumi will evaluate. A component has no config.
    pub(super) fn sees_all_readers(&self) -> bool {
        let is_hidden = self.project.files.other_program().is_some()
            && program_block(self.project.files.project.root()).is_some();
        !matches!(self.project.shape, Shape::Foreign | Shape::Component)
            && program_block(self.project.program.root()).is_some()
            && !is_hidden
            && !self.has_lost_text()
    }

    /// Whether a reference to a name that nothing has is meant for this one.
    pub(super) fn is_misread(&self, name: &str) -> bool {
        let unknown = self.unknown_names.get_or_init(|| {
            unknown_references(self)
                .take(MAX_SUGGESTIONS)
                .map(|reference| inner_name(reference).unwrap_or(&reference.name))
                .collect()
        });
        unknown.iter().any(|other| *other == name || is_renamed_from(other, name))
    }

    /// Whether some stacks are left out.
    pub fn is_partial(&self) -> bool {
        self.survey.stacks.len() < self.project.stacks.len()
    }

    /// Whether a placeholder has nothing to be replaced with.
    pub(super) fn is_missing(&self, arrival: &Arrival<'_>) -> bool {
        match arrival.lookup {
            Lookup::Missing => true,
            Lookup::Hidden(Hidden::NoStack) => !self.covers_future_stacks,
            _ => false,
        }
    }

    /// The stops of these causes. One that several stacks have comes once.
    pub(super) fn stops(&self, causes: &[Cause]) -> Vec<Stopped<'s>> {
        let mut found: OrderedMap<_, Stopped> = OrderedMap::default();
        for (stack, stop) in
            self.survey.stops.iter().filter(|(_, stop)| causes.contains(&stop.cause))
        {
            let entry = found.entry((stop.place.order(), &stop.reason));
            let new = || Stopped { stop, place: stop.place.clone(), stacks: Vec::new() };
            entry.or_insert_with(new).stacks.extend(names([*stack]));
        }
        found.into_values().collect()
    }

    /// The stops for a key with no value. One inside a binding of ours is told at the reference that
    /// reads the binding, unless the key has a stop at a place that the user wrote.
    pub(super) fn missing_keys(&self) -> Vec<Stopped<'s>> {
        let stops = self.stops(&[Cause::Missing]);
        if stops.is_empty() {
            return stops;
        }
        let kept = written_by_us(self.program);
        let references = kept.iter().flat_map(|kept| &self.program.references[kept.references]);
        let spans = references
            .map(|reference| reference.span)
            .chain(kept.iter().map(|kept| kept.entry.key.span));
        let ours: HashSet<Location> = spans.map(|span| self.program.place(span)).collect();
        let (in_bindings, mut told): (Vec<Stopped>, Vec<Stopped>) =
            stops.into_iter().partition(|stopped| ours.contains(&stopped.place));
        let mut keys: HashSet<_> = told.iter().map(|stopped| stopped.stop.key.as_ref()).collect();
        let bound = self.survey.uses.iter().rev().filter(|used| used.alias.is_some());
        let readers: HashMap<&Key, Span> =
            bound.map(|used| (&used.address.key, used.origin.span)).collect();
        for mut stopped in
            in_bindings.into_iter().filter(|stopped| keys.insert(stopped.stop.key.as_ref()))
        {
            if let Some(span) = stopped.stop.key.as_ref().and_then(|key| readers.get(key)) {
                stopped.place = self.program.place(*span);
            }
            told.push(stopped);
        }
        told
    }

    /// Whether the CLI refuses the key's value on some stack, which is a finding of its own.
    pub(super) fn is_refused(&self, key: &Key) -> bool {
        let mut stops = self.survey.stops.iter();
        stops.any(|(_, stop)| stop.cause == Cause::Value && stop.key.as_ref() == Some(key))
    }

    /// Whether a file has the key, or a surveyed stack has a value for it that no file shows.
    pub fn is_known_key(&self, key: &Key) -> bool {
        self.project.keys.contains(key)
            || self.survey.stacks.iter().any(|stack| stack.hidden.contains_key(key))
    }

    /// Whether a provider, or a program that we cannot see, reads the key without any reference.
    pub(super) fn is_read_elsewhere(&self, key: &Key) -> bool {
        self.project.shape == Shape::Foreign || self.program.is_providers_setting(key)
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
        Lint { blocks_output, ..Lint::at(site.reference(), finding) }
    }

    /// Says why a site needs its type, and points at the declaration if that is why.
    pub(super) fn with_evidence(&self, site: Site<'_, 'a>, finding: Finding) -> Finding {
        let Some(need) = site.first.position.need() else { return finding };
        let finding = finding.label(need.explain());
        let is_declared =
            matches!(need.evidence, Evidence::Declared | Evidence::DeclaredOnly | Evidence::Pinned);
        match declared(self.project, &site.first.address) {
            Some(declared) if is_declared => {
                finding.related(declared.file.at(declared.node.span), "declared here")
            }
            _ => finding,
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

pub(super) const WITHOUT_INNER_QUOTES: &str =
    "take the inner quotes off this key's value on every stack, then run `pyamlfix fix`";

pub(super) fn cannot_bind(why: &str) -> String {
    format!("it cannot be bound, since {why}; {OTHER_SHAPES}")
}

/// The value of an arrival as it stands in its file.
pub(super) fn as_written(arrival: &Arrival<'_>) -> String {
    arrival.lookup.written().map(|written| written.show()).unwrap_or_default()
}
