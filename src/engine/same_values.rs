//! Proves that a project sends the same values after a move to another shape.

use crate::config::{Files, Stack};
use crate::deliver::Access;
use crate::infer::{Assumptions, Survey};
use crate::program::Program;
use crate::proof::{Harm, Objection, Proof, Standard};
use crate::render::{Destination, resolve};

/// Whether `after`, once it is resolved, gives each input what `before` does, or what it needs.
pub(super) fn delivers_alike(before: &Program<'_>, after: &Program<'_>) -> bool {
    let survey = Survey::of(before, None);
    let hidden = survey.uses.iter().filter(|used| {
        used.address.path.is_empty()
            && used.arrivals.iter().any(|arrival| arrival.lookup.hidden().is_some())
    });
    let bound =
        hidden.filter_map(|used| Some((used.id, Access::Alias(used.primitive(used.need()?.ty)?))));
    let assumptions = Assumptions { uses: bound.collect(), ..Assumptions::default() };
    before.project.stacks.iter().zip(&after.project.stacks).all(|(old, new)| {
        let Some(files) = resolved(after, new) else { return false };
        let after = after.read_natively(&files);
        let proof = Proof::new(before, &after, &assumptions, Standard::Unharmed);
        proof.objections(&[(old, new)]).is_empty()
    })
}

/// Whether `plain` would change a value that `before`, a hooked or rendered project, delivers.
/// Those shapes bind a hidden value for one stack at a time, so they can do it where a plain project cannot.
pub(super) fn changes_when_plain(before: &Program<'_>, plain: &Program<'_>) -> bool {
    let is_change = |objection: &Objection| matches!(objection.harm, Harm::Changes { .. });
    before.project.stacks.iter().zip(&plain.project.stacks).any(|(old, new)| {
        let Some(files) = resolved(before, old) else { return false };
        let (before, nothing) = (before.read_natively(&files), Assumptions::default());
        let proof =
            Proof::new(&before, plain, &nothing, Standard::Unharmed).on_the_judged_release_only();
        proof.objections(&[(old, new)]).iter().any(is_change)
    })
}

/// The project as Pulumi reads it on one stack. `None` when errors stand in the way.
fn resolved<'a>(program: &'a Program<'a>, stack: &'a Stack<'a>) -> Option<Files> {
    let destination = Destination::for_inspection(program.project.shape);
    Some(destination.files(&program.project, resolve(program, stack, destination).output?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_goes_back_to_the_guess_is_a_change_and_a_bound_one_is_not() {
        let program = |body: &str| Program::sample(body, "pin: {secure: x}");
        let before = program("outputs: {it: 'pin-$<config:pin>'}");
        let bound =
            "configuration: {text: {name: pin, type: String}}\noutputs: {it: 'pin-${text}'}";
        assert!(changes_when_plain(before, program("outputs: {it: 'pin-${pin}'}")));
        assert!(!changes_when_plain(before, program(bound)));
    }
}
