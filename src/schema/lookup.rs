//! One project's view of every source of types. A saved schema wins over the built-in types.

use super::pin::Pins;
use super::saved::SavedResource;
use super::table::PREVIOUS_ONLY;
use super::{
    Fields, InputType, Lock, Provider, Saved, Token, TokenKind, built_in, component, token,
};
use crate::config::Files;
use crate::diagnostic::Failure;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

/// Who says that an input has a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Authority {
    #[default]
    Saved,
    BuiltIn {
        provider: Provider,
        major: u16,
    },
    Component,
    /// For one of Pulumi's own resources.
    Pulumi,
}

impl Authority {
    /// Such as `aws 7 takes`, to be followed by a type.
    pub fn takes(self) -> String {
        match self {
            Self::Saved => "the provider's schema needs".to_owned(),
            Self::BuiltIn { provider, major } => format!("{} {major} takes", provider.name()),
            Self::Component => "the component takes".to_owned(),
            Self::Pulumi => "Pulumi needs".to_owned(),
        }
    }

    /// Whether a place that it calls a string may take a structure too. An SDK shows an IAM policy
    /// as a string, where the provider's schema has a union.
    pub fn omits_structures(self) -> bool {
        matches!(self, Self::BuiltIn { .. })
    }
}

/// The part of a resource or function whose fields are asked for.
#[derive(Clone, Copy)]
pub(crate) enum Member {
    Inputs,
    /// What `get` takes.
    State,
    Arguments,
}

/// The fields of a resource, a function or an object type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedRecord<'a> {
    fields: &'a Fields,
    pub authority: Authority,
}

/// A schema holds each record once, so its address names it.
impl PartialEq for TypedRecord<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.fields, other.fields)
    }
}

impl Eq for TypedRecord<'_> {}

impl Hash for TypedRecord<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.fields, state);
    }
}

impl<'a> TypedRecord<'a> {
    /// A field's shape, and who gives it.
    pub fn field(self, name: &str) -> Option<(&'a InputType, Authority)> {
        if let Some(shape) = self.fields.get(name) {
            return Some((shape, self.authority));
        }
        let Authority::BuiltIn { provider, .. } = self.authority else { return None };
        let shape = self.fields.get(&format!("{PREVIOUS_ONLY}{name}"))?;
        let [_, previous] = provider.table().majors()?;
        Some((shape, Authority::BuiltIn { provider, major: previous }))
    }
}

const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";
static STACK_REFERENCE_FIELDS: LazyLock<Fields> =
    LazyLock::new(|| Fields::from_iter([("name".to_owned(), InputType::String)]));

#[derive(Debug, Default)]
pub(crate) struct Schema {
    saved: Saved,
    components: BTreeMap<String, SavedResource>,
    /// The built-in providers whose types apply, each with the major release in use.
    built_in: Vec<(Provider, u16)>,
}

impl Schema {
    /// `tokens` are those of the project's program, which may pin releases.
    pub fn read(files: &Files, tokens: &[Token<'_>]) -> Result<Self, Failure> {
        let saved = files.schema.as_ref().map(Saved::read).transpose()?.unwrap_or_default();
        let (project_file, locks) = (&files.project.document.root, &Lock::read_all(files));
        let pins = Pins { project_file, tokens, locks, saved: &saved };
        let built_in = Provider::ALL
            .iter()
            .filter_map(|provider| Some((*provider, pins.major(*provider)?)))
            .collect();
        let plugins = files.plugins.iter().chain(files.is_plugin().then_some(&files.project));
        let components =
            plugins.flat_map(|file| component::resources(&file.document.root)).collect();
        Ok(Self { saved, components, built_in })
    }

    /// The inputs of a resource, or the arguments of a function.
    pub fn inputs(&self, token: &Token<'_>) -> Option<TypedRecord<'_>> {
        let member =
            if token.kind == TokenKind::Resource { Member::Inputs } else { Member::Arguments };
        self.record(member, token.text)
    }

    /// What a provider takes from the stack's config, in its own namespace.
    pub fn settings(&self, package: &str) -> Option<TypedRecord<'_>> {
        self.record(Member::Inputs, &format!("pulumi:providers:{package}"))
    }

    pub fn record(&self, member: Member, spelling: &str) -> Option<TypedRecord<'_>> {
        Some(self.find(member, spelling)?.1)
    }

    /// A resource type as the provider spells it.
    pub fn full_token(&self, token: &Token<'_>) -> Option<&str> {
        Some(self.find(Member::Inputs, token.text)?.0)
    }

    /// The object type that a `Shape::Ref` names.
    pub fn object(&self, name: &str, authority: Authority) -> Option<TypedRecord<'_>> {
        let fields = match authority {
            Authority::BuiltIn { .. } => built_in::object(name),
            _ => self.saved.types.get(name),
        };
        Some(TypedRecord { fields: fields?, authority })
    }

    fn find(&self, member: Member, spelling: &str) -> Option<(&str, TypedRecord<'_>)> {
        let by = |authority| move |(token, fields)| (token, TypedRecord { fields, authority });
        if spelling == STACK_REFERENCE {
            return Some(by(Authority::Pulumi)((STACK_REFERENCE, &*STACK_REFERENCE_FIELDS)));
        }
        let saved = match member {
            Member::Arguments => {
                token::find(&self.saved.functions, spelling).map(|(text, fields)| (&**text, fields))
            }
            _ => in_resources(&self.saved.resources, member, spelling),
        };
        (saved.map(by(Authority::Saved)))
            .or_else(|| {
                in_resources(&self.components, member, spelling).map(by(Authority::Component))
            })
            .or_else(|| self.find_built_in(member, spelling))
    }

    fn find_built_in(&self, member: Member, spelling: &str) -> Option<(&str, TypedRecord<'_>)> {
        let package = token::package_of(spelling);
        let &(provider, major) =
            self.built_in.iter().find(|(provider, _)| provider.name() == package)?;
        let decoded = provider.member(member, spelling)?;
        let authority = Authority::BuiltIn { provider, major };
        Some((decoded.token, TypedRecord { fields: &decoded.fields, authority }))
    }
}

fn in_resources<'a>(
    resources: &'a BTreeMap<String, SavedResource>,
    member: Member,
    spelling: &str,
) -> Option<(&'a str, &'a Fields)> {
    let (token, resource) = token::find(resources, spelling)?;
    match member {
        Member::Inputs => Some((token, &resource.inputs)),
        Member::State => Some((token, &resource.state)),
        Member::Arguments => None,
    }
}
