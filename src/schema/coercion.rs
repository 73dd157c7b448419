//! Whether a provider converts a number or boolean that is sent to a string input.

/// What a provider does when a string input receives a number or a boolean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum StringCoercion {
    /// Pulumi's Terraform bridge converts the value to a string, without an exponent.
    Converts,
    /// The value is forwarded to another provider or a service, which may convert it.
    PassesOn,
    #[default]
    Refuses,
}
