//! The choice between the two major versions of a provider that a built-in table contains.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Majors {
    Current,
    Previous,
    /// The project pins neither, so whatever one of them takes is taken.
    Either,
    /// For one of Azure's dated types: the inputs of its undated twin that no dated version changes.
    Dated,
}
