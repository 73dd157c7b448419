//! The choice between the two major versions of a provider that a built-in table contains.

/// Which of a built-in provider's major versions apply to a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Majors {
    Current,
    Previous,
    /// The project pins neither version, so anything that either one accepts is accepted.
    Either,
    /// For a type in a dated Azure API version: use the inputs of the undated type, except those
    /// that differ in some dated version.
    Dated,
}
