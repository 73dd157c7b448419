//! The reasons why a proof fails, and their wording for the user.

use crate::config::{Key, KeyPath, Release, Stack};
use crate::eval::{DeliveredValue, Failure, Marks};
use crate::program::{Input, Program};
use crate::text::shorten;

/// One way in which an edit breaks the goal of its proof.
pub(crate) enum ViolationKind {
    /// Pulumi would fail in a way that it did not before.
    Fails(Failure),
    /// An input would receive a value that the goal does not allow.
    Changes {
        input: Input,
        before: Option<DeliveredValue>,
        intended: DeliveredValue,
        after: DeliveredValue,
    },
    LosesSecrecy(Input),
    /// Pulumi would no longer send the input at all.
    InputLost(Input),
    /// The language host's type check would see different types at the input, and there is no
    /// schema to show whether it accepts them.
    MayFailTypeCheck(Input),
    /// The key would be read through an alias that drops secrecy, so it would leak if it were later
    /// made a secret.
    StripsSecrecy(Key),
    /// A provider setting, such as `aws:region`, would change. `None` means that it is not set.
    ChangesSetting {
        key_path: KeyPath,
        before: Option<DeliveredValue>,
        after: Option<DeliveredValue>,
    },
    /// A violation that is not about one input. The text is a clause, as `explain` returns.
    Other(String),
}

/// A violation, with the stack and release on which it occurs.
pub(crate) struct Violation<'a> {
    pub stack: &'a Stack<'a>,
    pub release: Release,
    pub kind: ViolationKind,
}

impl Violation<'_> {
    pub fn input(&self) -> Option<&Input> {
        match &self.kind {
            ViolationKind::Fails(failure) => failure.input.as_ref(),
            ViolationKind::Changes { input, .. }
            | ViolationKind::LosesSecrecy(input)
            | ViolationKind::InputLost(input)
            | ViolationKind::MayFailTypeCheck(input) => Some(input),
            ViolationKind::StripsSecrecy(_)
            | ViolationKind::ChangesSetting { .. }
            | ViolationKind::Other(_) => None,
        }
    }

    /// Describes the violation in a clause that completes "the fix is withheld, since ...".
    ///
    /// The errors of `render` quote this text and snapshots store those errors, so rewording it
    /// changes users' snapshots.
    pub fn explain(&self, program: &Program<'_>) -> String {
        let mut on = self.stack.name.map_or(String::new(), |name| format!(" on {}", shorten(name)));
        if self.release != program.project.releases.primary {
            on += &format!(" under Pulumi {}", self.release);
        }
        let input = self.input().map(|input| program.describe(input)).unwrap_or_default();
        match &self.kind {
            ViolationKind::Fails(failure) if failure.message.contains(&input) => {
                format!("Pulumi would fail{on}: {}", failure.message)
            }
            ViolationKind::Fails(failure) => {
                format!("Pulumi would fail at {input}{on}: {}", failure.message)
            }
            ViolationKind::Changes { before: Some(before), intended, after, .. }
                if before == intended =>
            {
                let change = match (before.to_short_text(), after.to_short_text()) {
                    (before, after) if before == after => {
                        "in a way that cannot be checked".to_owned()
                    }
                    (before, after) => format!("from {before} to {after}"),
                };
                format!("{input} would change {change}{on}")
            }
            ViolationKind::Changes { intended, .. }
                if intended.has_mark(Marks::SECRET | Marks::MASKED | Marks::UNKNOWN) =>
            {
                format!("{input} would not receive its value as it is written{on}")
            }
            ViolationKind::Changes { intended, after, .. } => {
                format!(
                    "{input} would receive {}{on}, and it needs {}",
                    after.describe(),
                    intended.to_short_text()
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
                let [before, after] = [before, after].map(|value| {
                    value.as_ref().map_or("nothing".to_owned(), DeliveredValue::to_short_text)
                });
                let name = shorten(&key_path.text(program.project.name));
                format!("the provider's setting `{name}` would change from {before} to {after}{on}")
            }
            ViolationKind::Other(what) => format!("{what}{on}"),
            ViolationKind::StripsSecrecy(key) => {
                format!(
                    "`{}` would lose its secrecy if it became a secret",
                    shorten(key.short_name(program.project.name))
                )
            }
        }
    }
}
