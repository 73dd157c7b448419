//! Decides what may be shown. Every command, output format, snapshot and editor answer asks here.
//!
//! A value is masked because of where it came from, and never by searching output for its text.
//! The first row that fits decides:
//!
//! | A value that is | Is |
//! |---|---|
//! | Encrypted, declared `secret: true`, seen only by the hook, or computed from a secret | secret |
//! | Written in clear, and the whole value of a credential input such as `password` | secret |
//! | Written in clear, and also sent to an ordinary input | public |
//! | In one text with an encrypted key or a secret output | public |
//! | Written in clear, and sent only through `fn::secret` or to inputs that are marked secret | secret |
//!
//! Take `password: ${word}` at a database, and a stack file that has `word: hunter2`.
//!
//! 1. `program::Reach` walks from each input back to the keys and literals that it is made of. It
//!    carries a [`Sink`], which says what kind of input the walk started from.
//! 2. The [`Classifier`] is told that `word` reaches a credential. It finds `hunter2` in the stack
//!    file, and records its place in the project's [`Secrets`].
//! 3. The evaluator marks the value that it reads from that place, and the mark passes to all that is
//!    computed from it. So a message, or `fn::toBase64: ${word}` in a snapshot, shows `[secret]`.
//! 4. [`Excerpts`] blots the same place out of each source line that a finding or a diff prints.

mod classifier;
mod excerpts;
mod names;
mod secrets;
mod sink;
mod unparsed;

pub(crate) use classifier::Classifier;
pub(crate) use excerpts::Excerpts;
pub(crate) use names::{is_credential_field, is_credential_name, is_secret_output};
pub(crate) use secrets::{ClearCredential, Secrets};
pub(crate) use sink::Sink;
pub(crate) use unparsed::without_values;
