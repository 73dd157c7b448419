//! Counts what the trials on one CLI and host pair checked, and what they excused.

use std::collections::BTreeMap;

/// With fewer, chance alone can leave a count at zero.
pub const FEWEST_SEEDS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Plain,
    Hooked,
    Rendered,
}

/// The only reasons for which a wrong input, a failed run or a needless refusal is excused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    /// The host crashed on a data race of its own, and the run was repeated.
    HostRace,
    /// The host's type check refused the program, by a schema that the project has not saved.
    TypeCheckWithoutSchema,
    /// With no schema saved, a run was blocked since the host's type check might refuse the fixed
    /// program.
    MayBeRefusedWithoutSchema,
    /// Pulumi alone fails on the program too, and `values` foresees that it still does. The hook
    /// leaves such a failure to Pulumi, and `render` looks for it only on the current release.
    PulumiFailsAnyway,
    /// With Pulumi alone, its guess at a secret made a function fail, which `values` cannot
    /// foresee.
    SecretGuessedByPulumiAlone,
    /// A plain project was blocked for a secret that could not be bound, and whose text survives
    /// the guess.
    UnboundSecretSurvives,
    /// A plain project was blocked for a placeholder that could not be bound, and that this run
    /// does not read.
    UnreadPlaceholder,
    /// Outside the hook, nothing shows that a secret is a number's look-alike, nor that its input
    /// takes text.
    SecretAtUnknownType,
    /// A key that was bound while it was plain has become a secret with inner quotes, which its
    /// binding delivers.
    InnerQuotesUnderAnOlderBinding,
    /// Under `get.state` no variable can be read, so `render` binds a secret with any inner quotes
    /// that it has.
    InnerQuotesInRenderedState,

    /// Outside the hook, `--config` gave a value to an input of which nothing says that it takes
    /// text.
    LaterValueAtUnknownType,
    /// Outside the hook, it gave a value to a key that has inner quotes in a file, and so has no
    /// binding.
    LaterValueOverInnerQuotes,
    /// Outside the hook, it gave a value to a key whose variable also serves an input of unknown
    /// type.
    LaterValueInSharedVariable,
    /// Outside the hook, it gave a value to a key that cannot be bound until another stack has it
    /// in quotes.
    LaterValueBesideAnUnquotedOne,
    /// A plain project was blocked on an older release, for a reference that is wrong on the
    /// current one.
    WrongOnTheCurrentRelease,
}

#[derive(Debug, Default)]
pub struct Runs {
    pub deployed: usize,
    /// By pyamlfix, for a cause that the generator confirms.
    pub blocked: usize,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub runs: BTreeMap<Shape, Runs>,
    /// A rendered file refused a value that came after it.
    pub blocked_by_guard: usize,
    /// The binding of a placeholder refused a later value of another type.
    pub blocked_by_binding: usize,
    pub refused_by_init: usize,
    pub right_inputs: usize,
    /// Those of the right inputs that Pulumi alone got wrong.
    pub fixed_inputs: usize,
    /// Inputs that have no expected type, and arrived as they did with Pulumi alone.
    pub spared_inputs: usize,
    pub secret_inputs: usize,
    pub excuses: BTreeMap<Excuse, usize>,
}

impl Tally {
    pub fn runs(&mut self, shape: Shape) -> &mut Runs {
        self.runs.entry(shape).or_default()
    }

    pub fn excuse(&mut self, excuse: Excuse) {
        *self.excuses.entry(excuse).or_default() += 1;
    }

    pub fn assert_that_pulumi_alone_was_compared(&self) {
        assert!(self.fixed_inputs > 0 && self.spared_inputs > 0);
    }

    /// So that neither blocking every run nor excusing every input can pass.
    pub fn assert_that_enough_was_checked(&mut self) {
        // Generated keys often serve two expected types, which a plain project cannot always
        // satisfy.
        for (shape, least_percent) in
            [(Shape::Plain, 30), (Shape::Hooked, 70), (Shape::Rendered, 60)]
        {
            let Runs { deployed, blocked } = *self.runs(shape);
            assert!(
                deployed > 0 && deployed * 100 >= (deployed + blocked) * least_percent,
                "{shape:?}"
            );
        }
        assert!(self.secret_inputs > 0);
        assert!(self.excuses.values().sum::<usize>() * 20 < self.right_inputs);
    }
}
