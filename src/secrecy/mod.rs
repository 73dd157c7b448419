//! Decides which values must be masked, for every command, output format, snapshot and editor
//! feature.
//!
//! A value is masked because of where it is written and where it goes, never by searching the
//! output for its text. The first matching row applies:
//!
//! | The value is | Result |
//! |---|---|
//! | Encrypted, declared `secret: true`, seen only by the hook, or computed from a secret | secret |
//! | Plain text, and the whole value of a credential input such as `password` | secret |
//! | Plain text, and also sent to an ordinary input | public |
//! | In the same string as an encrypted key or a secret output | public |
//! | Plain text, and sent only through `fn::secret` or to inputs marked secret | secret |
//!
//! # Example
//!
//! ```yaml
//! # Pulumi.yaml
//! resources:
//!   db:
//!     type: aws:rds:Instance
//!     properties: {identifier: "${id}", password: "${word}"}
//!
//! # Pulumi.dev.yaml
//! config: {id: main, word: hunter2}
//! ```
//!
//! 1. `program::DataFlow` traces each input back to the keys and literals that it is built from.
//!    Each gets a [`Sink`], which describes the input: `word` reaches a credential, and `id` an
//!    ordinary input.
//! 2. The [`Classifier`] looks those keys up in every stack file, and records the location of
//!    `hunter2` in the project's [`Secrets`]. `main` stays public.
//! 3. The evaluator marks the value that it reads from that location, and everything computed from
//!    it. So a message or snapshot shows `[secret]`, even for `fn::toBase64: ${word}`.
//! 4. [`Excerpts`] masks the same location in source lines that a finding or diff prints:
//!    `config: {id: main, word: *******}`.

mod classifier;
mod excerpts;
mod names;
mod secrets;
mod sink;
mod unparsed;

pub(crate) use classifier::Classifier;
pub(crate) use excerpts::Excerpts;
pub(crate) use names::{is_credential_field, is_credential_name, is_secret_output};
pub(crate) use secrets::DeferredSecrets;
pub(crate) use secrets::{ClearCredential, Secrets};
pub(crate) use sink::Sink;
pub(crate) use unparsed::mask_values;
