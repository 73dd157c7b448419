//! Checks and fixes a plugin, by treating each of its components as a program.
//!
//! Proving a fix parses its file again, and printing a finding masks its file. So that this does
//! not cost a whole file for each component, a component is read from a copy of its file that
//! lacks the other components. Its findings and edits are then moved back, and the projects that
//! use the plugin are proven once, for all edits together.

use super::deployed::failures_by_stack;
use super::{Outcome, read};
use crate::config::{File, Files, Layout, Role, components, literal_value};
use crate::diagnostic::{Excerpt, FatalError, Finding};
use crate::infer::Assumptions;
use crate::plan::Stage;
use crate::proof::{EditProof, ProofGoal};
use crate::schema::Schema;
use crate::text::{Edit, Location, Source, Span, splice};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// A plugin that is split into its components.
pub(super) struct Plugin<'f> {
    files: &'f Files,
    /// The types that all components share.
    pub schema: Schema,
    pub components: Vec<Component>,
    /// Computed only once there is a fix, since it takes a search of the repository.
    has_generated_user: OnceCell<bool>,
}

pub(super) struct Component {
    /// The component in its real file.
    in_place: Files,
    /// The component in a copy of its file without the other components, and with no link to the
    /// projects that use it.
    pub alone: Files,
    /// The component's text in the real file.
    span: Span,
    /// The part of the real file that the copy replaces with `span`.
    replaced: Span,
}

/// A component and its copy after some fixes.
type EditedComponent<'p> = (&'p Component, File);

impl Component {
    fn new(in_place: Files) -> Self {
        let file = &in_place.project;
        let (span, all) = (file.role_span(), file.components_span());
        let (project, replaced) =
            copy_with_only(file, span, all).map_or((file.clone(), span), |copy| (copy, all));
        let alone = Files { project, ..in_place.clone() }.without_other_readers();
        Self { in_place, alone, span, replaced }
    }

    fn source(&self) -> &Arc<Source> {
        &self.in_place.project.source
    }

    /// Converts a span in the copy to a span in the real file.
    fn real_span(&self, span: Span) -> Span {
        let start = self.replaced.start;
        let end = start + self.span.end - self.span.start;
        let real = |offset: usize| match offset {
            _ if offset < start => offset,
            _ if offset <= end => offset - start + self.span.start,
            _ => offset - end + self.replaced.end,
        };
        if span.start == end && span.end > end {
            return Span::new(self.replaced.end, real(span.end));
        }
        Span::new(real(span.start), real(span.end))
    }

    /// Moves the locations that `is_copy` selects to the real file.
    fn move_back<'p>(
        &self,
        places: impl Iterator<Item = &'p mut Location>,
        is_copy: impl Fn(&Source) -> bool,
    ) {
        let source = self.source();
        for place in places.filter(|it| it.source.path == source.path && is_copy(&it.source)) {
            let Span { start, end } = self.real_span(place.span);
            // A fix of a later round has its offsets in an edited copy, so they may be a little off.
            let boundary = |at| (0..=at).rfind(|at| source.text.is_char_boundary(*at));
            let [start, end] = [start, end].map(|at| boundary(at).unwrap_or_default());
            *place = Location { source: source.clone(), span: Span::new(start, end) };
        }
    }

    /// Converts an edited copy to an edit of the real file. `None` if it changes any text outside
    /// the component.
    fn edit_from(&self, edited: &File) -> Option<Edit> {
        let text = &self.source().text;
        let (before, after) = (text.get(..self.replaced.start)?, text.get(self.replaced.end..)?);
        let own = edited.source.text.strip_prefix(before)?.strip_suffix(after)?;
        Some(Edit { span: self.span, text: own.to_owned() })
    }
}

/// Returns a copy of a component's file in which its own text replaces that of `all` components.
/// `None` if that changes nothing, or if the component would read differently there.
fn copy_with_only(file: &File, own: Span, all: Span) -> Option<File> {
    if own == all || file.document.first_alias.is_some() {
        return None;
    }
    let text = &file.source.text;
    let copy = [text.get(..all.start)?, own.slice(text), text.get(all.end..)?].concat();
    let copy = File::parse(Role::Component(0), file.source.with_text(copy)).ok()?;
    is_same_component(file, &copy).then_some(copy)
}

fn is_same_component(a: &File, b: &File) -> bool {
    let content = |file: &File| {
        file.component_entry().map(|entry| [&entry.key, &entry.value].map(literal_value))
    };
    content(a) == content(b)
}

fn places_of(finding: &mut Finding) -> impl Iterator<Item = &mut Location> {
    let related = finding.related.iter_mut().map(|(place, _)| place);
    related.chain(&mut finding.duplicates).chain([&mut finding.place])
}

impl<'f> Plugin<'f> {
    /// Returns `None` for a project that has no components, and for a plugin whose saved schema is
    /// broken, which reading it as one program reports.
    pub fn split(files: &'f Files) -> Option<Self> {
        let components = Vec::from_iter(files.components().map(Component::new));
        components.first()?;
        Some(Self {
            files,
            schema: Schema::read(files, &[]).ok()?,
            components,
            has_generated_user: OnceCell::new(),
        })
    }

    /// Returns a component's copy, linked to the plugin's users if one of them is generated by
    /// another compiler. The proof refuses every edit then, and learns that as well from the copy.
    fn linked_if_refused(&self, component: &Component) -> Option<Files> {
        let is_generated = |files: &Files| {
            let layout = Layout::read(&files.project);
            layout.is_yaml && !layout.has_program_file()
        };
        let repository = &self.files.repository;
        let mut users = repository.other_readers().iter();
        let is_refused =
            self.has_generated_user.get_or_init(|| users.any(|it| is_generated(&it.files)));
        is_refused.then(|| Files { repository: repository.clone(), ..component.alone.clone() })
    }

    /// Checks each component, and then what lies outside them. `propose` returns a component with
    /// all the fixes of a stage applied.
    pub fn check(
        &self,
        check: impl Fn(&Files, &Schema) -> Outcome,
        propose: impl Fn(&Files, &Schema, Stage) -> Option<Files>,
    ) -> Outcome {
        let has_fix = |outcome: &Outcome| outcome.findings.iter().any(|it| it.fix.is_some());
        let mut outcomes = Vec::from_iter(self.components.iter().map(|component| {
            let mut outcome = check(&component.alone, &self.schema);
            if has_fix(&outcome)
                && let Some(linked) = self.linked_if_refused(component)
            {
                outcome = check(&linked, &self.schema);
            }
            let places = outcome.findings.iter_mut().flat_map(places_of);
            let places = places
                .chain(outcome.not_checked.iter_mut().map(|value| &mut value.place))
                .chain(outcome.unchecked_parts.iter_mut().map(|part| &mut part.place));
            let length = component.alone.project.source.text.len();
            component.move_back(places, |source| source.text.len() == length);
            (component, outcome)
        }));
        if outcomes.iter().any(|(_, outcome)| has_fix(outcome))
            && !self.files.repository.other_readers().is_empty()
        {
            for stage in Stage::ALL {
                let fixable = outcomes.iter().enumerate().filter(|(_, (_, found))| has_fix(found));
                let (indexes, edits): (Vec<usize>, Vec<_>) = fixable
                    .filter_map(|(index, (component, _))| {
                        let edited = propose(&component.alone, &self.schema, stage)?;
                        Some((index, (*component, edited.project)))
                    })
                    .unzip();
                for index in self.apply_most(&edits).1.iter().filter_map(|at| indexes.get(*at)) {
                    if let Some((component, outcome)) = outcomes.get_mut(*index) {
                        *outcome = check(&component.in_place, &self.schema);
                    }
                }
            }
        }
        let mut all = check(self.files, &self.schema);
        outcomes.into_iter().for_each(|(_, outcome)| all.merge(outcome));
        // Every component sees the text around the components, and reports a mistake there.
        let mut seen = HashSet::default();
        all.findings.retain(|Finding { rule, place, message, .. }| {
            seen.insert((*rule, place.source.path.clone(), place.span, message.clone()))
        });
        all.findings.sort_by(|a, b| a.place.sort_key().cmp(&b.place.sort_key()));
        self.mask(&mut all.findings);
        all
    }

    /// Fixes each component, and then what lies outside them. Returns the fixed files and findings.
    pub fn fix(
        &self,
        fix: impl Fn(&Files, &Schema) -> Result<(Files, Vec<Finding>), FatalError>,
    ) -> Result<(Files, Vec<Finding>), FatalError> {
        let (mut edits, mut fixed) = (Vec::new(), Vec::new());
        for (index, component) in self.components.iter().enumerate() {
            let mut result = fix(&component.alone, &self.schema);
            if result.as_ref().is_ok_and(|(_, findings)| !findings.is_empty())
                && let Some(linked) = self.linked_if_refused(component)
            {
                result = fix(&linked, &self.schema);
            }
            let (files, mut findings) = result.map_err(|mut error| {
                component.move_back(places_of(&mut error), |_| true);
                self.mask(std::slice::from_mut(&mut error));
                error
            })?;
            if !findings.is_empty() {
                component.move_back(findings.iter_mut().flat_map(places_of), |_| true);
                edits.push((component, files.project));
                fixed.push((index, findings));
            }
        }
        let (mut files, rejected) = self.apply_most(&edits);
        let mut applied = Vec::new();
        for (at, (index, findings)) in fixed.into_iter().enumerate() {
            if !rejected.contains(&at) {
                applied.extend(findings);
                continue;
            }
            // In its real file, each of the component's fixes is proven for the plugin's users.
            let Some(component) = files.components().nth(index) else { continue };
            let (edited, findings) = fix(&component, &self.schema)?;
            files = files.with_edited(vec![edited.project]);
            applied.extend(findings);
        }
        let (files, outside) = fix(&files, &self.schema)?;
        applied.extend(outside);
        // The list of fixes shows no source lines, so the files are not masked for it.
        applied.iter_mut().for_each(|finding| finding.excerpt = Excerpt::None);
        Ok((files, applied))
    }

    /// Applies as many of the edits as pass `apply` together. Also returns the indexes of the rest.
    fn apply_most(&self, edits: &[EditedComponent<'_>]) -> (Files, BTreeSet<usize>) {
        let (mut files, mut rejected) = (self.files.clone(), BTreeSet::new());
        let (mut accepted, mut ranges) = (Vec::new(), Vec::from_iter(Some(0..edits.len())));
        while let Some(range) = ranges.pop().filter(|range| !range.is_empty()) {
            let count = accepted.len();
            accepted.extend(edits.get(range.clone()).unwrap_or_default());
            if let Some(edited) = self.apply(&accepted) {
                files = edited;
                continue;
            }
            accepted.truncate(count);
            if range.len() == 1 {
                rejected.insert(range.start);
            } else {
                let middle = range.start.midpoint(range.end);
                ranges.extend([middle..range.end, range.start..middle]);
            }
        }
        (files, rejected)
    }

    /// Makes the edits in the real files. `None` if a component would read differently there than
    /// in its copy, or if the proof fails for a project that uses the plugin.
    fn apply(&self, edits: &[&EditedComponent<'_>]) -> Option<Files> {
        let by_file = edits.chunk_by(|(a, _), (b, _)| Arc::ptr_eq(a.source(), b.source()));
        let edited = by_file.map(|edits| {
            let old = &edits.first()?.0.in_place.project;
            let changes = edits.iter().map(|(component, copy)| component.edit_from(copy));
            let text = splice(&old.source.text, changes.collect::<Option<_>>()?)?;
            let is_project = old.is_same_file(&self.files.project);
            let role = if is_project { Role::Project } else { Role::Main };
            let new = File::parse(role, old.source.with_text(text)).ok()?;
            let copies: HashMap<&Role, &File> =
                edits.iter().map(|(it, copy)| (&it.in_place.project.role, copy)).collect();
            let count = components(&old.document.root).count();
            let is_as_intended = (0..=count).map(Role::Component).all(|role| {
                let unedited = old.with_role(role.clone());
                let intended = copies.get(&role).copied().unwrap_or(&unedited);
                is_same_component(intended, &new.with_role(role))
            });
            is_as_intended.then_some(new)
        });
        let files = self.files.with_edited(edited.collect::<Option<_>>()?);
        let assumptions = Assumptions::default();
        let proof = EditProof::new(ProofGoal::StillDeploys, &assumptions, failures_by_stack);
        proof.prove_for_other_readers(self.files, &files, |_, _, _| ()).ok()?;
        Some(files)
    }

    /// Returns the spans of the secrets in each of these files, as all its components see them.
    pub fn secret_spans(&self, paths: &HashSet<&Path>) -> HashMap<&Path, Vec<Span>> {
        let mut spans: HashMap<&Path, Vec<Span>> = HashMap::default();
        for component in self.components.iter().filter(|it| paths.contains(&*it.source().path)) {
            let (copy, repository) = (&component.alone, self.files.repository.clone());
            let files = Files { repository, ..copy.clone() };
            let program = read::component(&files, &self.schema);
            let mut excerpts = program.excerpts();
            let own = excerpts.secret_spans(&copy.project.source);
            let in_file = spans.entry(&component.source().path).or_default();
            in_file.extend(own.iter().map(|span| component.real_span(*span)));
        }
        spans
    }

    /// Points the findings at copies of their files in which every component's secrets are masked.
    fn mask(&self, findings: &mut [Finding]) {
        let mut places = Vec::from_iter(findings.iter_mut().flat_map(places_of));
        let spans = self.secret_spans(&places.iter().map(|it| &*it.source.path).collect());
        let masked: HashMap<&Path, Arc<Source>> = self
            .files
            .iter()
            .filter_map(|File { source, .. }| {
                let (path, spans) = spans.get_key_value(&*source.path)?;
                Some((*path, Arc::new(source.masked(spans))))
            })
            .collect();
        for place in &mut places {
            if let Some(source) = masked.get(&*place.source.path) {
                place.source = source.clone();
            }
        }
    }
}
