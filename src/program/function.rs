//! The built-in `fn::` functions, and the table of their signatures.

use crate::config::Release;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Join,
    Split,
    Select,
    ToJson,
    ToBase64,
    FromBase64,
    Sha1,
    Length,
    SingleOrNone,
    Secret,
    Unsecret,
    ResourceName,
    ResourceType,
    StackReference,
    AssetArchive,
    StringAsset,
    FileAsset,
    RemoteAsset,
    FileArchive,
    RemoteArchive,
    ReadFile,
    FileBase64,
    FileBase64Sha256,
}

/// The expected type of an argument of a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArgumentType {
    Text,
    /// A list of strings.
    Texts,
    Integer,
    /// The type expected of the call's result, because the argument is passed through.
    Result,
    /// A list whose items have the type expected of the call's result.
    Results,
    /// Any value, which becomes JSON text.
    Data,
    /// Text, a list or a map.
    Countable,
    Anything,
}

/// The type that the host's type check assigns to the result of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReturnType {
    Text,
    Texts,
    /// The type of the last argument.
    Argument,
    /// The item type of the last argument.
    Item,
    Asset,
    Archive,
    /// No static type, so the result is accepted anywhere.
    Unchecked,
}

pub(crate) struct Signature {
    /// The name without its `fn::` prefix.
    pub name: &'static str,
    /// The minor version of the first release that has the function.
    pub since_minor: u32,
    /// The argument types. Two arguments are written as a list, as in `fn::split: [",", "a,b"]`.
    pub argument_types: &'static [ArgumentType],
    pub return_type: ReturnType,
}

/// The `since_minor` of a function that every supported release has.
const ALWAYS: u32 = 0;

const fn row(
    name: &'static str,
    since_minor: u32,
    takes: &'static [ArgumentType],
    gives: ReturnType,
) -> Signature {
    Signature { name, since_minor, argument_types: takes, return_type: gives }
}

impl Function {
    /// Every function. If a variant is missing here, the compiler warns that it is never
    /// constructed.
    pub const ALL: [Self; 23] = [
        Self::Join,
        Self::Split,
        Self::Select,
        Self::ToJson,
        Self::ToBase64,
        Self::FromBase64,
        Self::Sha1,
        Self::Length,
        Self::SingleOrNone,
        Self::Secret,
        Self::Unsecret,
        Self::ResourceName,
        Self::ResourceType,
        Self::StackReference,
        Self::AssetArchive,
        Self::StringAsset,
        Self::FileAsset,
        Self::RemoteAsset,
        Self::FileArchive,
        Self::RemoteArchive,
        Self::ReadFile,
        Self::FileBase64,
        Self::FileBase64Sha256,
    ];

    pub const fn signature(self) -> Signature {
        use ArgumentType::{Anything, Countable, Data, Integer, Result, Results, Text, Texts};
        match self {
            Self::Join => row("join", ALWAYS, &[Text, Texts], ReturnType::Text),
            Self::Split => row("split", ALWAYS, &[Text, Text], ReturnType::Texts),
            Self::Select => row("select", ALWAYS, &[Integer, Results], ReturnType::Item),
            Self::ToJson => row("toJSON", ALWAYS, &[Data], ReturnType::Text),
            Self::ToBase64 => row("toBase64", ALWAYS, &[Text], ReturnType::Unchecked),
            Self::FromBase64 => row("fromBase64", ALWAYS, &[Text], ReturnType::Unchecked),
            Self::Sha1 => row("sha1", 235, &[Text], ReturnType::Unchecked),
            Self::Length => row("length", 235, &[Countable], ReturnType::Unchecked),
            Self::SingleOrNone => row("singleOrNone", 235, &[Results], ReturnType::Unchecked),
            Self::Secret => row("secret", ALWAYS, &[Result], ReturnType::Argument),
            Self::Unsecret => row("unsecret", 238, &[Result], ReturnType::Argument),
            Self::ResourceName => {
                row("pulumiResourceName", 235, &[Anything], ReturnType::Unchecked)
            }
            Self::ResourceType => {
                row("pulumiResourceType", 235, &[Anything], ReturnType::Unchecked)
            }
            Self::StackReference => {
                row("stackReference", ALWAYS, &[Text, Text], ReturnType::Unchecked)
            }
            Self::AssetArchive => row("assetArchive", ALWAYS, &[Anything], ReturnType::Archive),
            Self::StringAsset => row("stringAsset", ALWAYS, &[Text], ReturnType::Asset),
            Self::FileAsset => row("fileAsset", ALWAYS, &[Text], ReturnType::Asset),
            Self::RemoteAsset => row("remoteAsset", ALWAYS, &[Text], ReturnType::Asset),
            Self::FileArchive => row("fileArchive", ALWAYS, &[Text], ReturnType::Archive),
            Self::RemoteArchive => row("remoteArchive", ALWAYS, &[Text], ReturnType::Archive),
            Self::ReadFile => row("readFile", ALWAYS, &[Text], ReturnType::Unchecked),
            Self::FileBase64 => row("filebase64", 235, &[Text], ReturnType::Unchecked),
            Self::FileBase64Sha256 => row("filebase64sha256", 235, &[Text], ReturnType::Unchecked),
        }
    }

    /// Looks up a function by its name without `fn::`, ignoring letter case as the host does.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    /// True if the release has this function. An older host treats the call as an ordinary map.
    pub fn is_available_in(self, release: Release) -> bool {
        release.minor >= self.signature().since_minor
    }

    pub fn name(self) -> &'static str {
        self.signature().name
    }

    pub fn reads_file(self) -> bool {
        matches!(
            self,
            Self::ReadFile
                | Self::FileBase64
                | Self::FileBase64Sha256
                | Self::FileAsset
                | Self::FileArchive
        )
    }

    pub fn returns_asset(self) -> bool {
        matches!(self.signature().return_type, ReturnType::Asset | ReturnType::Archive)
    }

    /// True if the function has two arguments, which are written as a list.
    pub fn takes_pair(self) -> bool {
        self.signature().argument_types.len() == 2
    }
}

/// Strips the prefix `fn::`, in any letter case, from a map key. `None` if there is no such prefix.
pub(crate) fn function_name(key: &str) -> Option<&str> {
    let (prefix, name) = key.split_at_checked(4)?;
    prefix.eq_ignore_ascii_case("fn::").then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_is_found_by_name_in_any_letter_case() {
        for function in Function::ALL {
            assert_eq!(Function::from_name(&function.name().to_uppercase()), Some(function));
        }
    }
}
