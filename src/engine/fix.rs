//! `fix`: applies the rules' repairs until none is left. The CLI and the server share it.

use super::session::{Reach, analyse};
use super::{Failure, Outcome};
use crate::diagnostic::{Finding, INVALID_FILE, Safety};
use crate::pulumi::{File, Files};
use crate::resolve::Analysis;
use crate::rewrite::{self, Change, Finish, Survey};
use crate::rules::{self, Context, Effect, Flag, Repair};
use crate::text::{Source, Span};
use std::path::Path;
use std::sync::Arc;

/// A repair can uncover another, as a variable's does for its readers. No chain is this long.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct FixOptions<'a> {
    pub allow: Safety,
    /// Leaves out repairs that touch any other file.
    pub only: Option<&'a Path>,
}

pub(crate) struct Applied {
    pub finding: Finding,
    pub effects: Vec<Effect>,
}

pub(crate) struct Fixed {
    pub files: Files,
    pub applied: Vec<Applied>,
    /// What is still wrong afterwards.
    pub outcome: Outcome,
}

pub(crate) fn fix(files: &Files, options: FixOptions<'_>) -> Result<Fixed, Failure> {
    let (mut files, mut applied) = (files.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        let round = analyse(&files, None, Reach::KnownPrograms, |analysis| {
            round(analysis, options, &mut applied)
        })?;
        match round {
            Round::Settled(outcome) => return Ok(Fixed { files, applied, outcome }),
            Round::Edited(edited) => {
                let mut edited: foldhash::HashMap<_, _> =
                    edited.into_iter().map(|new| (new.role.clone(), new)).collect();
                for old in files.iter_mut() {
                    if let Some(new) = edited.remove(&old.role) {
                        *old = new;
                    }
                }
            }
        }
    }
    let finding =
        Finding::error(INVALID_FILE, files.project.at(Span::at(0)), "the fixes do not settle");
    Err(Box::new(
        finding.help("nothing was written; mend the findings of `pyamlfix check` by hand"),
    ))
}

enum Round {
    Edited(Vec<File>),
    Settled(Outcome),
}

fn round<'a>(
    analysis: &'a Analysis<'a>,
    options: FixOptions<'_>,
    applied: &mut Vec<Applied>,
) -> Result<Round, Failure> {
    let context = Context::new(Survey::new(analysis, None));
    let flags = rules::check(&context);
    let unseen =
        if options.allow == Safety::Unsafe { rules::bind_unseen(&context) } else { Vec::new() };
    let (mut changes, mut left) = (Vec::new(), Vec::new());
    let mut touched = foldhash::HashSet::default();
    for Flag { finding, repair, .. } in
        flags.into_iter().chain(rules::silence(&context, unseen, false))
    {
        let place =
            |change: &Change<'a>| (change.file(analysis).source.path.as_path(), change.span());
        let permitted = |repair: &Repair<'a>| {
            let free = |place: (&Path, Span)| {
                options.only.is_none_or(|only| only == place.0) && !touched.contains(&place)
            };
            finding.fix.is_some_and(|safety| safety <= options.allow)
                && repair.changes.iter().map(place).all(free)
        };
        match repair.filter(permitted) {
            Some(repair) => {
                touched.extend(repair.changes.iter().map(place));
                changes.extend(repair.changes);
                applied.push(Applied { finding, effects: repair.effects });
            }
            None => left.extend(Some(finding).filter(|it| !it.message.is_empty())),
        }
    }
    if changes.is_empty() {
        return Ok(Round::Settled(Outcome::new(
            analysis.project,
            left,
            rules::unchecked(&context, true),
        )));
    }
    let (program, mut edited) = rewrite::apply(analysis, changes, Finish::Nothing)?;
    edited.push(program);
    Ok(Round::Edited(edited))
}

/// Each finding on the given part of a file that has a repair, with the files as it would leave them.
pub(crate) fn quick_fixes(
    files: &Files,
    path: &Path,
    within: Span,
) -> Vec<(Finding, Vec<Arc<Source>>)> {
    const MOST: usize = 16;
    let fixes = analyse(files, None, Reach::KnownPrograms, |analysis| {
        let flags =
            rules::check(&Context::new(Survey::new(analysis, None))).into_iter().filter(|flag| {
                let place = &flag.finding.place;
                place.source.path == path
                    && place.span.start <= within.end
                    && within.start <= place.span.end
            });
        let fixes = flags.filter_map(|flag| {
            let (program, others) =
                rewrite::apply(analysis, flag.repair?.changes, Finish::Nothing).ok()?;
            let program = Some(program).filter(|it| !it.is(analysis.project.program));
            Some((
                flag.finding,
                program.into_iter().chain(others).map(|file| file.source).collect(),
            ))
        });
        Ok(fixes.take(MOST).collect())
    });
    fixes.unwrap_or_default()
}

impl Fixed {
    /// Each changed file, before and after, in the order in which they must be written.
    pub fn changed<'a>(
        &'a self,
        original: &'a Files,
    ) -> impl Iterator<Item = (&'a File, &'a File)> {
        original.iter().zip(self.files.iter()).filter(|(old, new)| !old.is(new))
    }
}

/// Gives the parts of any of a project's files that a diff must not show.
pub(crate) fn secret_spans(files: &Files) -> impl Fn(&File) -> Vec<Span> {
    let project = crate::pulumi::Project::read(files, None);
    move |file| project.secret_spans(file)
}

/// One file with the fixes that need no other file, as an editor saves it.
pub(crate) fn fix_one(files: &Files, path: &Path, allow: Safety) -> Option<Arc<Source>> {
    files.find(path)?;
    let fixed = fix(files, FixOptions { allow, only: Some(path) }).ok()?;
    Some(fixed.files.find(path)?.source.clone())
}
