//! Defines `Sink`, which describes how secret the destination of a value is.
//!
//! A sink starts at a resource's properties and is narrowed one step at a time. For an
//! `aws:rds:Instance`, the step `password` gives a credential, and `identifier` an ordinary input.

use super::names::{
    describes_credential, is_credential_entry, is_credential_name, is_definite_credential_name,
    is_secret_marker,
};
use crate::config::{Key, Step};
use crate::schema::{Schema, Token, TokenKind, TypeCursor, Typed};
use crate::yaml::Node;

/// What one use of a value implies about its secrecy. The use with the highest variant decides. The
/// order is one of precedence and not of secrecy: `OrdinaryInput` overrides `SecretInput`, so a
/// value with both uses is public.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sensitivity {
    /// Public: the value reaches no input.
    #[default]
    Unused,
    /// Secret: the value passes through `fn::secret`, or is part of an input that is marked secret.
    SecretInput,
    /// Public: the value shares a string with an encrypted value, like the host in a database URL.
    NextToSecret,
    /// Secret: the key or variable is named like a credential, or another stack encrypts the key.
    Suspected,
    /// Public: the value is sent in plain text, so Pulumi prints it too.
    OrdinaryInput,
    /// Secret: the whole value of a field that is named like a credential.
    NamedCredential,
    /// Secret: like `NamedCredential`, and the provider also marks the input secret.
    MarkedCredential,
}

impl Sensitivity {
    pub fn is_secret(self) -> bool {
        !matches!(self, Self::Unused | Self::NextToSecret | Self::OrdinaryInput)
    }

    pub fn is_credential(self) -> bool {
        self >= Self::NamedCredential
    }
}

/// Returns the cursor for a field or item, if the schema marks the secrets inside it. Built-in types
/// do not, because the SDKs that they come from mark only a resource's top-level inputs.
fn with_marks(typed: Option<Typed<'_>>) -> Option<TypeCursor<'_>> {
    let typed = typed.filter(|typed| !typed.schema_source.is_built_in())?;
    let is_structure = typed.ty.ty().is_some_and(|ty| ty.primitive().is_none());
    (is_structure || typed.ty.is_union()).then_some(typed.into())
}

/// The destination of a value: a position within an input, and how secret that position is. The
/// default means that the value reaches no input, as for a variable that nothing reads.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sink<'a> {
    /// The sensitivity of everything at or below this position.
    inherited: Sensitivity,
    /// Overrides `inherited` for a scalar at exactly this position, if that scalar is a credential.
    credential: Option<Sensitivity>,
    /// The provider's type here, which says what is secret below. Without it, field names decide.
    types: Option<TypeCursor<'a>>,
    /// True at a provider's own config. Many mark only some secrets there, so names count too.
    is_provider_config: bool,
}

impl<'a> Sink<'a> {
    /// A non-secret input with no provider schema, such as a stack output.
    pub const ORDINARY: Self = Self {
        inherited: Sensitivity::OrdinaryInput,
        credential: None,
        types: None,
        is_provider_config: false,
    };

    /// Returns the sink for a resource's properties, or for a provider function's arguments.
    pub fn for_inputs(token: &Token<'_>, schema: &'a Schema) -> Self {
        let record = schema.inputs_for_secrecy(token.kind, token.text);
        let is_provider_config = token.is_provider() && record.is_some();
        Self { types: record.map(TypeCursor::from), is_provider_config, ..Self::ORDINARY }
    }

    /// Returns the sink for a config key that a provider reads directly, such as `aws:secretKey`.
    pub fn for_provider_setting(key: &Key, schema: &'a Schema) -> Self {
        let token = format!("pulumi:providers:{}", key.namespace());
        let record = schema.inputs_for_secrecy(TokenKind::Resource, &token);
        let settings = Self {
            types: record.map(TypeCursor::from),
            is_provider_config: true,
            ..Self::ORDINARY
        };
        settings.at_field(key.name(), is_credential_name(key.name()), schema)
    }

    /// Returns the sink that a key or variable gets from its name alone, whatever reads it.
    pub fn for_definition(name: &str) -> Self {
        if is_credential_name(name) { Self::SUSPECTED } else { Self::default() }
    }

    /// The sink for a value that may be secret, although no secret input is known to receive it.
    pub const SUSPECTED: Self = Self { inherited: Sensitivity::Suspected, ..Self::ORDINARY };

    /// Returns a sink with no types for which a scalar is a credential, if it is one for this sink.
    pub(super) fn as_credential(self) -> Option<Sink<'static>> {
        let credential = self.credential?;
        Some(Sink { credential: Some(credential), inherited: self.inherited, ..Sink::ORDINARY })
    }

    /// True if Pulumi treats values here as secret, due to `fn::secret` or the provider's schema.
    pub fn is_secret_in_pulumi(self) -> bool {
        matches!(self.inherited, Sensitivity::SecretInput | Sensitivity::NextToSecret)
    }

    /// True if the provider's schema marks any field of this object as secret.
    pub fn has_marked_fields(self, schema: &'a Schema) -> bool {
        let records = self.types.map(|types| types.records(schema)).unwrap_or_default();
        records.iter().any(|record| record.secret_names().next().is_some())
    }

    /// True if the sink is public and has no schema, so only names can make a nested value secret.
    pub fn is_plain(self) -> bool {
        self == Self::ORDINARY || self == Self::default()
    }

    /// True if a scalar whose only use is this sink must be masked.
    pub fn masks_scalar(self) -> bool {
        self.credential.unwrap_or(self.inherited).is_secret()
    }

    /// Returns the sensitivity of `scalar` at this sink. A credential-like name alone does not make
    /// `true` or `false` secret.
    pub(super) fn sensitivity_of(self, scalar: &Node) -> Sensitivity {
        let is_boolean = || matches!(scalar.text(), Some("true" | "false"));
        match (self.credential, self.inherited) {
            (None | Some(Sensitivity::NamedCredential), Sensitivity::Suspected) if is_boolean() => {
                Sensitivity::Unused
            }
            (Some(Sensitivity::NamedCredential), inherited) if is_boolean() => inherited,
            (credential, inherited) => credential.unwrap_or(inherited),
        }
    }

    /// Returns the sink for the entry `name` of the YAML map `map`. Unlike `at_step`, this also
    /// considers sibling entries and secret markers such as `fn::secret`.
    pub fn at_entry(self, map: &Node, name: &str, schema: &'a Schema) -> Self {
        if is_secret_marker(name) {
            return self.inside_fn_secret();
        }
        self.at_field(name, is_credential_entry(map, name), schema)
    }

    /// Returns the sink for a field or list item, when there is no YAML node to inspect.
    pub fn at_step(self, step: &Step, schema: &'a Schema) -> Self {
        match step {
            Step::Field(name) => self.at_field(name, is_credential_name(name), schema),
            Step::Index(_) => self.at_item(),
        }
    }

    /// Returns the sink for an item of a list. Items inherit the list's credential status, so each
    /// item of a list of tokens is a token.
    pub fn at_item(self) -> Self {
        Self { types: with_marks(self.types.and_then(TypeCursor::item)), ..self }
    }

    /// Returns the sink for the field `name`, combining the schema's marks with
    /// `is_named_credential`, the caller's guess from the name.
    fn at_field(self, name: &str, is_named_credential: bool, schema: &'a Schema) -> Self {
        let by_name = |is_credential: bool| is_credential.then_some(Sensitivity::NamedCredential);
        let records = self.types.map(|types| types.records(schema)).unwrap_or_default();
        let field = self.types.and_then(|types| types.field(name, schema));
        if records.iter().any(|record| record.is_secret(name) && record.field(name).is_some()) {
            let credential = describes_credential(name).then_some(Sensitivity::MarkedCredential);
            return Self { inherited: Sensitivity::SecretInput, credential, ..Self::ORDINARY };
        }
        let is_credential = if records.is_empty() {
            is_named_credential
        } else if field.is_none() {
            // A misspelling of a secret input's name still has the secret as its value.
            let mut marked = records.iter().flat_map(|record| record.secret_names());
            is_named_credential || marked.any(|marked| crate::text::is_typo_of(name, marked))
        } else {
            is_named_credential && (self.is_provider_config || is_definite_credential_name(name))
        };
        let (credential, types) = (by_name(is_credential), with_marks(field));
        Self { credential, types, is_provider_config: false, ..self }
    }

    /// Returns the sink for the argument of an `fn::secret` at this position.
    pub fn inside_fn_secret(self) -> Self {
        Self { inherited: Sensitivity::SecretInput, ..self }
    }

    /// Returns the sink for an operand of a string interpolation or function call at this position.
    /// In `password: a${b}`, `b` is part of a secret input, but is not itself a whole credential.
    pub fn for_operand(self) -> Self {
        let inherited =
            if self.credential.is_some() { Sensitivity::SecretInput } else { self.inherited };
        Self { inherited, ..Self::default() }
    }

    /// Like `for_operand`, for a string that also contains an encrypted value. The encrypted value
    /// is taken to be the secret, which leaves the rest of the string public.
    pub fn for_operand_next_to_secret(self) -> Self {
        match self.for_operand() {
            Self { inherited: Sensitivity::SecretInput | Sensitivity::Suspected, .. } => {
                Self { inherited: Sensitivity::NextToSecret, ..Self::default() }
            }
            other => other,
        }
    }

    /// Returns the sink for an operand that the result does not reveal, such as the argument of
    /// `fn::sha1` or an item that `fn::select` skips. This use never makes a value public, but can
    /// make it secret: the other items in a list of passwords are passwords too.
    pub fn for_unrevealed_operand(self) -> Self {
        Some(self.for_operand()).filter(|sink| sink.masks_scalar()).unwrap_or_default()
    }

    /// Returns the sink for the arguments of the provider function `token`, whose result goes here.
    pub fn for_invoke_arguments(self, token: Option<&Token<'_>>, schema: &'a Schema) -> Self {
        let arguments = token.map_or(Self::ORDINARY, |token| Self::for_inputs(token, schema));
        Self { inherited: self.for_operand().inherited, ..arguments }
    }
}
