//! What a proof finds against a set of edits, and how that is told to the user.

use crate::config::{Key, KeyPath, Release, Stack};
use crate::eval::{DeliveredValue, Failure, Marks};
use crate::program::{Input, Program};
use crate::text::shorten;

pub(crate) enum ViolationKind {
    Stops(Failure),
    Changes {
        input: Input,
        before: Option<DeliveredValue>,
        intended: DeliveredValue,
        after: DeliveredValue,
    },
    LosesSecrecy(Input),
    /// Pulumi would no longer reach it.
    InputLost(Input),
    /// The host's type check sees other types there than before, and we have no schema.
    MayFailTypeCheck(Input),
    /// An alias would strip the key's secrecy if it became a secret.
    Strips(Key),
    /// A provider would get another value for one of its settings. `None` stands for no value.
    ChangesSetting {
        key_path: KeyPath,
        before: Option<DeliveredValue>,
        after: Option<DeliveredValue>,
    },
    /// A harm that belongs to no input, as a clause.
    Other(String),
}

pub(crate) struct Violation<'a> {
    pub stack: &'a Stack<'a>,
    pub release: Release,
    pub kind: ViolationKind,
}

impl Violation<'_> {
    pub fn input(&self) -> Option<&Input> {
        match &self.kind {
            ViolationKind::Stops(failure) => failure.input.as_ref(),
            ViolationKind::Changes { input, .. }
            | ViolationKind::LosesSecrecy(input)
            | ViolationKind::InputLost(input)
            | ViolationKind::MayFailTypeCheck(input) => Some(input),
            ViolationKind::Strips(_)
            | ViolationKind::ChangesSetting { .. }
            | ViolationKind::Other(_) => None,
        }
    }

    /// What the edits would do, as a clause that names the input that would suffer.
    pub fn explain(&self, program: &Program<'_>) -> String {
        let mut on = self.stack.name.map_or(String::new(), |name| format!(" on {}", shorten(name)));
        if self.release != program.project.releases.primary {
            on += &format!(" under Pulumi {}", self.release);
        }
        let input = self.input().map(|input| program.describe(input)).unwrap_or_default();
        match &self.kind {
            ViolationKind::Stops(failure) if failure.message.contains(&input) => {
                format!("Pulumi would stop{on}: {}", failure.message)
            }
            ViolationKind::Stops(failure) => {
                format!("Pulumi would stop at {input}{on}: {}", failure.message)
            }
            ViolationKind::Changes { before: Some(before), intended, after, .. }
                if before == intended =>
            {
                let change = match (before.show(), after.show()) {
                    (before, after) if before == after => {
                        "in a way that cannot be checked".to_owned()
                    }
                    (before, after) => format!("from {before} to {after}"),
                };
                format!("{input} would change {change}{on}")
            }
            ViolationKind::Changes { intended, .. }
                if intended.is(Marks::SECRET | Marks::MASKED | Marks::UNKNOWN) =>
            {
                format!("{input} would not receive its value as it is written{on}")
            }
            ViolationKind::Changes { intended, after, .. } => {
                format!(
                    "{input} would receive {}{on}, and it needs {}",
                    after.describe(),
                    intended.show()
                )
            }
            ViolationKind::LosesSecrecy(_) => format!("{input} would no longer be secret{on}"),
            ViolationKind::InputLost(_) => format!("{input} would no longer be sent{on}"),
            ViolationKind::MayFailTypeCheck(_) => {
                format!(
                    "Pulumi's type check may then refuse {input}{on}, since it looks at every item of the list"
                )
            }
            ViolationKind::ChangesSetting { key_path, before, after } => {
                let [before, after] = [before, after]
                    .map(|value| value.as_ref().map_or("nothing".to_owned(), DeliveredValue::show));
                let name = shorten(&key_path.text(program.project.name));
                format!("the provider's setting `{name}` would change from {before} to {after}{on}")
            }
            ViolationKind::Other(what) => format!("{what}{on}"),
            ViolationKind::Strips(key) => {
                format!(
                    "`{}` would lose its secrecy if it became a secret",
                    shorten(key.short(program.project.name))
                )
            }
        }
    }
}
