//! Whether a provider converts a number or boolean that is sent to a string input.

/// What a provider does with a number or a boolean at an input that takes a string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum AtStrings {
    /// It wraps a Terraform provider, and Pulumi's bridge makes text of the value, with no exponent.
    Converts,
    /// It hands the value to another provider or to a service, which may convert it.
    PassesOn,
    #[default]
    Refuses,
}
