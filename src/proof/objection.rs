//! What a proof finds against a set of edits, and how that is told to the user.

use crate::config::{Address, Key, Release, Stack};
use crate::deliver::{Delivery, Marks, Stop};
use crate::program::{Input, Program};
use crate::text::shorten;

pub(crate) enum Harm {
    Stops(Stop),
    Changes {
        input: Input,
        before: Option<Delivery>,
        wanted: Delivery,
        after: Delivery,
    },
    LosesSecrecy(Input),
    /// Pulumi would no longer reach it.
    Vanishes(Input),
    /// The host's type check sees other types there than before, and we have no schema.
    MayBeRefused(Input),
    /// An alias would strip the key's secrecy if it became a secret.
    Strips(Key),
    /// A provider would get another value for one of its settings. `None` stands for no value.
    ChangesSetting {
        address: Address,
        before: Option<Delivery>,
        after: Option<Delivery>,
    },
    /// A harm that belongs to no input, as a clause.
    Other(String),
}

pub(crate) struct Objection<'a> {
    pub stack: &'a Stack<'a>,
    pub release: Release,
    pub harm: Harm,
}

impl Objection<'_> {
    pub fn input(&self) -> Option<&Input> {
        match &self.harm {
            Harm::Stops(stop) => stop.input.as_ref(),
            Harm::Changes { input, .. }
            | Harm::LosesSecrecy(input)
            | Harm::Vanishes(input)
            | Harm::MayBeRefused(input) => Some(input),
            Harm::Strips(_) | Harm::ChangesSetting { .. } | Harm::Other(_) => None,
        }
    }

    /// What the edits would do, as a clause that names the input that would suffer.
    pub fn explain(&self, program: &Program<'_>) -> String {
        let mut on = self.stack.name.map_or(String::new(), |name| format!(" on {}", shorten(name)));
        if self.release != program.project.releases.judged {
            on += &format!(" under Pulumi {}", self.release);
        }
        let input = self.input().map(|input| program.describe(input)).unwrap_or_default();
        match &self.harm {
            Harm::Stops(stop) if stop.reason.contains(&input) => {
                format!("Pulumi would stop{on}: {}", stop.reason)
            }
            Harm::Stops(stop) => format!("Pulumi would stop at {input}{on}: {}", stop.reason),
            Harm::Changes { before: Some(before), wanted, after, .. } if before == wanted => {
                let change = match (before.show(), after.show()) {
                    (before, after) if before == after => {
                        "in a way that cannot be checked".to_owned()
                    }
                    (before, after) => format!("from {before} to {after}"),
                };
                format!("{input} would change {change}{on}")
            }
            Harm::Changes { wanted, .. }
                if wanted.is(Marks::SECRET | Marks::MASKED | Marks::UNKNOWN) =>
            {
                format!("{input} would not receive its value as it is written{on}")
            }
            Harm::Changes { wanted, after, .. } => {
                format!(
                    "{input} would receive {}{on}, and it needs {}",
                    after.describe(),
                    wanted.show()
                )
            }
            Harm::LosesSecrecy(_) => format!("{input} would no longer be secret{on}"),
            Harm::Vanishes(_) => format!("{input} would no longer be sent{on}"),
            Harm::MayBeRefused(_) => {
                format!(
                    "Pulumi's type check may then refuse {input}{on}, since it looks at every item of the list"
                )
            }
            Harm::ChangesSetting { address, before, after } => {
                let [before, after] = [before, after]
                    .map(|value| value.as_ref().map_or("nothing".to_owned(), Delivery::show));
                let name = shorten(&address.text(program.project.name));
                format!("the provider's setting `{name}` would change from {before} to {after}{on}")
            }
            Harm::Other(what) => format!("{what}{on}"),
            Harm::Strips(key) => {
                format!(
                    "`{}` would lose its secrecy if it became a secret",
                    shorten(key.short(program.project.name))
                )
            }
        }
    }
}
