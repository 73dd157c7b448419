//! Defines `Sink`, which describes how secret the destination of a value is.
//!
//! A sink starts at a resource's properties and is narrowed one step at a time. For an
//! `aws:rds:Instance`, the step `password` gives a credential, and `identifier` an ordinary input.

use super::names::{
    describes_credential, is_credential_entry, is_credential_name, is_definite_credential_name,
    is_secret_marker, may_misspell,
};
use crate::config::{Key, Step};
use crate::schema::{FieldType, Schema, Token, TokenKind, Typed, TypedRecord};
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

/// The provider's type for the value at a sink, used to look up which nested fields are secret.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum SinkType<'a> {
    /// No secrecy information, so field names decide.
    #[default]
    Unmarked,
    /// An object whose schema marks its secret fields.
    Record(TypedRecord<'a>),
    /// A provider's own config. Many providers mark only some secrets there, so names count too.
    ProviderConfig(TypedRecord<'a>),
    /// A list or map with items of this type.
    Items(Typed<'a>),
}

impl<'a> SinkType<'a> {
    /// Classifies a field's type. A built-in type is always `Unmarked`, because the SDKs that the
    /// built-in tables come from mark only a resource's top-level inputs.
    fn from_typed(typed: Typed<'a>, schema: &'a Schema) -> Self {
        match typed.ty {
            _ if typed.schema_source.is_built_in() => Self::Unmarked,
            FieldType::Array(item) | FieldType::Map(item) => Self::Items(typed.inner(item)),
            _ => schema.fields_of(typed).map_or(Self::Unmarked, Self::Record),
        }
    }
}

/// The destination of a value: a position within an input, and how secret that position is. The
/// default means that the value reaches no input, as for a variable that nothing reads.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sink<'a> {
    /// The sensitivity of everything at or below this position.
    inherited: Sensitivity,
    /// Overrides `inherited` for a scalar at exactly this position, if that scalar is a credential.
    credential: Option<Sensitivity>,
    types: SinkType<'a>,
}

impl<'a> Sink<'a> {
    /// A non-secret input with no provider schema, such as a stack output.
    pub const ORDINARY: Self =
        Self { inherited: Sensitivity::OrdinaryInput, credential: None, types: SinkType::Unmarked };

    /// Returns the sink for a resource's properties, or for a provider function's arguments.
    pub fn for_inputs(token: &Token<'_>, schema: &'a Schema) -> Self {
        let record = schema.inputs_for_secrecy(token.kind, token.text);
        let types = if token.is_provider() { SinkType::ProviderConfig } else { SinkType::Record };
        Self { types: record.map_or(SinkType::Unmarked, types), ..Self::ORDINARY }
    }

    /// Returns the sink for a config key that a provider reads directly, such as `aws:secretKey`.
    pub fn for_provider_setting(key: &Key, schema: &'a Schema) -> Self {
        let token = format!("pulumi:providers:{}", key.namespace());
        let record = schema.inputs_for_secrecy(TokenKind::Resource, &token);
        let settings = Self {
            types: record.map_or(SinkType::Unmarked, SinkType::ProviderConfig),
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
        Some(Sink {
            credential: Some(credential),
            inherited: self.inherited,
            types: SinkType::Unmarked,
        })
    }

    /// True if Pulumi treats values here as secret, due to `fn::secret` or the provider's schema.
    pub fn is_secret_in_pulumi(self) -> bool {
        matches!(self.inherited, Sensitivity::SecretInput | Sensitivity::NextToSecret)
    }

    /// True if the provider's schema marks any field of this object as secret.
    pub fn has_marked_fields(self) -> bool {
        matches!(self.types, SinkType::Record(record) | SinkType::ProviderConfig(record) if record.secret_names().next().is_some())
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
            Step::Index(_) => self.at_item(schema),
        }
    }

    /// Returns the sink for an item of a list. Items inherit the list's credential status, so each
    /// item of a list of tokens is a token.
    pub fn at_item(self, schema: &'a Schema) -> Self {
        match self.types {
            SinkType::Items(item) => Self { types: SinkType::from_typed(item, schema), ..self },
            _ => Self { types: SinkType::Unmarked, ..self },
        }
    }

    /// Returns the sink for the field `name`, combining the schema's marks with
    /// `is_named_credential`, the caller's guess from the name.
    fn at_field(self, name: &str, is_named_credential: bool, schema: &'a Schema) -> Self {
        let by_name = |is_credential: bool| is_credential.then_some(Sensitivity::NamedCredential);
        let unmarked = Self { credential: by_name(is_named_credential), ..self };
        let record = match self.types {
            SinkType::Record(record) | SinkType::ProviderConfig(record) => record,
            SinkType::Items(item) => {
                return Self { types: SinkType::from_typed(item, schema), ..unmarked };
            }
            SinkType::Unmarked => return unmarked,
        };
        let Some(field) = record.field(name) else {
            // A misspelling of a secret input's name still has the secret as its value, and so does
            // a write-only twin such as `passwordWo`, which a newer provider may have added.
            let stem = name.strip_suffix("Wo").unwrap_or(name);
            let is_misspelt =
                record.secret_names().any(|marked| may_misspell(name, marked) || stem == marked);
            let credential = by_name(is_named_credential || is_misspelt);
            return Self { credential, types: SinkType::Unmarked, ..self };
        };
        if record.is_secret(name) {
            let credential = describes_credential(name).then_some(Sensitivity::MarkedCredential);
            return Self {
                inherited: Sensitivity::SecretInput,
                credential,
                types: SinkType::Unmarked,
            };
        }
        let is_credential = is_named_credential
            && (matches!(self.types, SinkType::ProviderConfig(_))
                || is_definite_credential_name(name));
        Self {
            credential: by_name(is_credential),
            types: SinkType::from_typed(field, schema),
            ..self
        }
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
