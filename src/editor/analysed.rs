//! One state of a project's files, with everything that the editor's features derive from it.
//!
//! Each result is computed on first use, and borrows from the ones before it. That is why the
//! methods take `&'a self`: a value stays where it is from its first use until it is dropped.

use super::mention::{Mention, mentions};
use crate::config::{Files, Shape};
use crate::diagnostic::{FatalError, Finding};
use crate::engine::{read, redact, run_lints, values};
use crate::eval::{Evaluation, evaluate};
use crate::infer::Analysis;
use crate::lint::{BindingPolicy, Lint};
use crate::program::Program;
use crate::text::Command;
use crate::yaml::Value;
use std::cell::OnceCell;
use std::path::Path;

pub(crate) struct AnalysedProject<'a> {
    whole: Analysed<'a>,
    /// Empty unless the project is a plugin.
    components: Vec<Analysed<'a>>,
}

impl<'a> AnalysedProject<'a> {
    pub fn new(files: Files) -> Self {
        let components = files.components().map(Analysed::new).collect();
        Self { whole: Analysed::new(files), components }
    }

    pub fn files(&self) -> &Files {
        &self.whole.files
    }

    /// Returns each component of a plugin, or else the one program.
    pub fn parts(&self) -> &[Analysed<'a>] {
        if self.components.is_empty() {
            std::slice::from_ref(&self.whole)
        } else {
            &self.components
        }
    }

    /// Returns what the rules run on: each component, and the whole for what lies outside them.
    pub fn checked_parts(&self) -> impl Iterator<Item = &Analysed<'a>> {
        self.components.iter().chain([&self.whole])
    }

    /// Returns the component at an offset, or else the whole project.
    pub fn part_at(&self, path: &Path, offset: usize) -> &Analysed<'a> {
        let is_there = |part: &&Analysed<'_>| part.files.project.is_component_at(path, offset);
        self.components.iter().find(is_there).unwrap_or(&self.whole)
    }

    /// Returns the findings, sorted and with secrets masked. No fix is proven or advised.
    pub fn findings(&'a self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for part in self.checked_parts() {
            match part.read() {
                Ok(_) => findings.extend_from_slice(part.findings()),
                Err(error) => findings.push(Finding::clone(error)),
            }
        }
        findings.sort_by(|one, other| one.place.sort_key().cmp(&other.place.sort_key()));
        findings
    }

    /// True if a rule proposes any fix, whether or not it would pass the proof.
    pub fn has_proposals(&'a self) -> bool {
        self.checked_parts().flat_map(Analysed::lints).any(|lint| !lint.proposals.is_empty())
    }

    /// True if the project uses no plugin, no stack reference and no file outside its folder.
    pub fn is_self_contained(&'a self) -> bool {
        let files = self.files();
        let reads_no_stack = |program: &Program<'_>| {
            !program.resources.iter().any(|resource| resource.is_stack_reference())
        };
        !files.is_plugin()
            && !files.has_external_files()
            && crate::schema::component_paths(files.project.root()).next().is_none()
            && self.whole.program().is_some_and(reads_no_stack)
    }
}

/// A program, or one component of a plugin.
pub(crate) struct Analysed<'a> {
    pub(super) files: Files,
    program: OnceCell<Result<Program<'a>, FatalError>>,
    mentions: OnceCell<Vec<Mention<'a>>>,
    analysis: OnceCell<Analysis<'a>>,
    display_analysis: OnceCell<Analysis<'a>>,
    lints: OnceCell<Vec<Lint<'a>>>,
    findings: OnceCell<Vec<Finding>>,
    evaluations: OnceCell<Vec<Evaluation<'a>>>,
    snapshots: OnceCell<Vec<(String, Value)>>,
}

impl<'a> Analysed<'a> {
    fn new(files: Files) -> Self {
        Self {
            files,
            program: OnceCell::new(),
            mentions: OnceCell::new(),
            analysis: OnceCell::new(),
            display_analysis: OnceCell::new(),
            lints: OnceCell::new(),
            findings: OnceCell::new(),
            evaluations: OnceCell::new(),
            snapshots: OnceCell::new(),
        }
    }

    fn read(&'a self) -> &'a Result<Program<'a>, FatalError> {
        self.program.get_or_init(|| read::program(&self.files, None))
    }

    pub(super) fn program(&'a self) -> Option<&'a Program<'a>> {
        self.read().as_ref().ok()
    }

    pub(super) fn mentions(&'a self) -> &'a [Mention<'a>] {
        self.mentions.get_or_init(|| self.program().map(mentions).unwrap_or_default())
    }

    pub(super) fn mention_at(&'a self, path: &Path, offset: usize) -> Option<&'a Mention<'a>> {
        self.mentions().iter().find(|mention| mention.is_at(path, offset))
    }

    pub(super) fn analysis(&'a self) -> Option<&'a Analysis<'a>> {
        let program = self.program()?;
        Some(self.analysis.get_or_init(|| Analysis::for_named_or_all_stacks(program, None)))
    }

    /// Returns the analysis on the release whose values are shown to the user.
    pub(super) fn display_analysis(&'a self) -> Option<&'a Analysis<'a>> {
        let program = self.program()?;
        let (project, release) = (&program.project, program.display_release());
        if release == project.releases.primary {
            return self.analysis();
        }
        let analyse = || Analysis::for_release(program, project.select_stacks(None), release);
        Some(self.display_analysis.get_or_init(analyse))
    }

    pub(super) fn lints(&'a self) -> &'a [Lint<'a>] {
        let run = |analysis| run_lints(analysis, BindingPolicy::HiddenValues);
        self.lints.get_or_init(|| self.analysis().map(run).unwrap_or_default())
    }

    /// Returns the finding of each of `lints`, in the same order, as it may be shown.
    pub(super) fn findings(&'a self) -> &'a [Finding] {
        self.findings.get_or_init(|| {
            let Some(program) = self.program().filter(|_| !self.lints().is_empty()) else {
                return Vec::new();
            };
            let (mut excerpts, fix_command) = (program.excerpts(), Command::FIX.to_string());
            let shown = |lint: &Lint<'_>| {
                let mut finding = lint.finding.clone();
                // The proof has not run, and may withhold the fix.
                finding.help.take_if(|help| {
                    !lint.proposals.is_empty() && help.to_string().contains(&fix_command)
                });
                redact(&mut excerpts, &mut finding);
                finding
            };
            self.lints().iter().map(shown).collect()
        })
    }

    /// Returns the program's evaluation on each stack.
    pub(super) fn evaluations(&'a self) -> &'a [Evaluation<'a>] {
        let on_each_stack = |program: &'a Program<'a>| {
            let stacks = program.project.select_stacks(None).into_iter();
            stacks.map(|stack| evaluate(program, stack, program.display_release())).collect()
        };
        self.evaluations.get_or_init(|| self.program().map(on_each_stack).unwrap_or_default())
    }

    /// Returns each stack's name and snapshot. A component has none: its callers give its values.
    pub(super) fn snapshots(&'a self) -> &'a [(String, Value)] {
        self.snapshots.get_or_init(|| {
            if self.program().is_none_or(|program| program.project.shape == Shape::Component) {
                return Vec::new();
            }
            let stacks = values::values_for_comparison(&self.files, None, None).unwrap_or_default();
            let named = stacks.iter();
            named
                .map(|stack| (stack.name().to_owned(), stack.snapshot_without_locations()))
                .collect()
        })
    }
}
