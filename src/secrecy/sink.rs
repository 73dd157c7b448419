//! Sinks: the kind of input that a value ends up in, followed step by step into structures.

use super::names::{
    describes_credential, is_credential_entry, is_credential_name, is_definite_credential_name,
    is_secret_marker,
};
use crate::config::{Key, Step};
use crate::schema::{FieldType, Schema, Token, TokenKind, Typed, TypedRecord};
use crate::yaml::Node;

/// What one use of a value says about it. Of all the uses of a value, the highest one decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sensitivity {
    /// It reaches no input.
    #[default]
    Unused,
    /// It passes through `fn::secret`, or is a part of an input that is marked secret.
    SecretInput,
    /// It stands in one text with an encrypted value, as the host in a database's URL does.
    NextToSecret,
    /// Its key or variable is named like a credential, or its key is encrypted on another stack.
    Suspected,
    /// It is sent in clear, so Pulumi prints it too.
    OrdinaryInput,
    /// It is the whole value of a field that is named like a credential.
    NamedCredential,
    /// It is the whole value of an input that is named so, and that its provider marks secret.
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

/// What a provider's types say about the fields further in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum SinkType<'a> {
    /// Nothing, so names decide.
    #[default]
    Unmarked,
    Record(TypedRecord<'a>),
    /// A provider's settings, of which many providers mark only some.
    ProviderConfig(TypedRecord<'a>),
    /// A list or map with items of this type.
    Items(Typed<'a>),
}

impl<'a> SinkType<'a> {
    /// The SDKs, and so the built-in tables, mark only the top level of a resource.
    fn from_typed(typed: Typed<'a>, schema: &'a Schema) -> Self {
        match typed.ty {
            _ if typed.schema_source.is_built_in() => Self::Unmarked,
            FieldType::Array(item) | FieldType::Map(item) => Self::Items(typed.inner(item)),
            _ => schema.fields_of(typed).map_or(Self::Unmarked, Self::Record),
        }
    }
}

/// A place in an input. The default stands for no input at all, as in a variable that nothing reads.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sink<'a> {
    /// The level of everything at or inside the place.
    inherited: Sensitivity,
    /// Set where a scalar at exactly this place is a credential.
    credential: Option<Sensitivity>,
    types: SinkType<'a>,
}

impl<'a> Sink<'a> {
    /// An input of which no provider's types speak, such as an output of the stack.
    pub const ORDINARY: Self =
        Self { inherited: Sensitivity::OrdinaryInput, credential: None, types: SinkType::Unmarked };

    /// The properties of a resource, or the arguments of a provider's function.
    pub fn of_inputs(token: &Token<'_>, schema: &'a Schema) -> Self {
        let record = schema.marked_inputs(token.kind, token.text);
        let types = if token.is_a_provider() { SinkType::ProviderConfig } else { SinkType::Record };
        Self { types: record.map_or(SinkType::Unmarked, types), ..Self::ORDINARY }
    }

    /// A key that a provider reads by itself, such as `aws:secretKey`.
    pub fn of_setting(key: &Key, schema: &'a Schema) -> Self {
        let token = format!("pulumi:providers:{}", key.namespace());
        let record = schema.marked_inputs(TokenKind::Resource, &token);
        let settings = Self {
            types: record.map_or(SinkType::Unmarked, SinkType::ProviderConfig),
            ..Self::ORDINARY
        };
        settings.field(key.name(), is_credential_name(key.name()), schema)
    }

    /// The value of a key or a variable, apart from any input that reads it.
    pub fn of_definition(name: &str) -> Self {
        if is_credential_name(name) { Self::SUSPECTED } else { Self::default() }
    }

    /// A place that may be secret, for all that can be seen.
    pub const SUSPECTED: Self = Self { inherited: Sensitivity::Suspected, ..Self::ORDINARY };

    /// Whether Pulumi keeps what arrives here secret, by `fn::secret` or by a provider's mark.
    pub fn is_kept_secret(self) -> bool {
        matches!(self.inherited, Sensitivity::SecretInput | Sensitivity::NextToSecret)
    }

    /// Whether the provider's types mark any field here as secret.
    pub fn has_marked_fields(self) -> bool {
        matches!(self.types, SinkType::Record(record) | SinkType::ProviderConfig(record) if record.secret_names().next().is_some())
    }

    /// Whether it cannot make anything secret that a name does not.
    pub fn is_plain(self) -> bool {
        self == Self::ORDINARY || self == Self::default()
    }

    /// Whether a scalar that reaches only this place is secret.
    pub fn hides_scalar(self) -> bool {
        self.credential.unwrap_or(self.inherited).is_secret()
    }

    /// The level of a scalar that arrives here. A name alone makes no secret of `true` or `false`.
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

    /// The sink of an entry in a map that stands here.
    pub fn entry(self, map: &Node, name: &str, schema: &'a Schema) -> Self {
        if is_secret_marker(name) {
            return self.inside_fn_secret();
        }
        self.field(name, is_credential_entry(map, name), schema)
    }

    /// The sink one step further in, where the structure is not written out.
    pub fn at(self, step: &Step, schema: &'a Schema) -> Self {
        match step {
            Step::Field(name) => self.field(name, is_credential_name(name), schema),
            Step::Index(_) => self.item(schema),
        }
    }

    /// The sink of an item in a list that stands here. In a list of tokens, each item is a token.
    pub fn item(self, schema: &'a Schema) -> Self {
        match self.types {
            SinkType::Items(item) => Self { types: SinkType::from_typed(item, schema), ..self },
            _ => Self { types: SinkType::Unmarked, ..self },
        }
    }

    fn field(self, name: &str, is_named_credential: bool, schema: &'a Schema) -> Self {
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
            // A typo of a marked input still holds the secret.
            let is_misspelt =
                record.secret_names().any(|marked| crate::text::is_typo_of(name, marked));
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

    /// The sink of the argument of an `fn::secret` that stands here.
    pub fn inside_fn_secret(self) -> Self {
        Self { inherited: Sensitivity::SecretInput, ..self }
    }

    /// The sink of a value from which a text or a function's result at this place is computed.
    /// It is no longer the whole value of a credential.
    pub fn ingredient(self) -> Self {
        let inherited =
            if self.credential.is_some() { Sensitivity::SecretInput } else { self.inherited };
        Self { inherited, ..Self::default() }
    }

    /// The same, for the parts of a text that also holds an encrypted value. That value is the
    /// secret, and the rest of the text is public.
    pub fn beside_secret(self) -> Self {
        match self.ingredient() {
            Self { inherited: Sensitivity::SecretInput | Sensitivity::Suspected, .. } => {
                Self { inherited: Sensitivity::NextToSecret, ..Self::default() }
            }
            other => other,
        }
    }

    /// The sink of a value that does not arrive here in full, such as an item that `fn::select`
    /// passes over, or the text behind a digest. That makes no value public, but the other items in a
    /// list of passwords are secret too.
    pub fn not_revealing(self) -> Self {
        Some(self.ingredient()).filter(|sink| sink.hides_scalar()).unwrap_or_default()
    }

    /// The sink of the arguments of a provider's function whose result goes here.
    pub fn arguments_of(self, token: Option<&Token<'_>>, schema: &'a Schema) -> Self {
        let arguments = token.map_or(Self::ORDINARY, |token| Self::of_inputs(token, schema));
        Self { inherited: self.ingredient().inherited, ..arguments }
    }
}
