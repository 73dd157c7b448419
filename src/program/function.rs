//! The built-in functions, and one table of what each takes and gives.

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

/// What an argument needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Text,
    Texts,
    Integer,
    /// What the result needs.
    Result,
    /// A list of that.
    Results,
    /// Any value, which becomes JSON text.
    Data,
    /// Text, a list or a map.
    Countable,
    Anything,
}

/// The type that the host's type check sees in the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gives {
    Text,
    Texts,
    /// That of the last argument.
    Argument,
    /// That of an item of the last argument.
    Item,
    Asset,
    Archive,
    /// None, so that it fits everywhere.
    Unchecked,
}

pub(crate) struct Signature {
    /// What follows `fn::`.
    pub name: &'static str,
    /// The minor version of the first release that has it. An older host takes its call for a map.
    pub since_minor: u32,
    /// With two, they are written as a list.
    pub takes: &'static [Takes],
    pub gives: Gives,
}

const ALWAYS: u32 = 0;

const fn row(
    name: &'static str,
    since_minor: u32,
    takes: &'static [Takes],
    gives: Gives,
) -> Signature {
    Signature { name, since_minor, takes, gives }
}

impl Function {
    /// A variant that is left out here is never constructed, which the compiler reports.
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
        use Takes::{Anything, Countable, Data, Integer, Result, Results, Text, Texts};
        match self {
            Self::Join => row("join", ALWAYS, &[Text, Texts], Gives::Text),
            Self::Split => row("split", ALWAYS, &[Text, Text], Gives::Texts),
            Self::Select => row("select", ALWAYS, &[Integer, Results], Gives::Item),
            Self::ToJson => row("toJSON", ALWAYS, &[Data], Gives::Text),
            Self::ToBase64 => row("toBase64", ALWAYS, &[Text], Gives::Unchecked),
            Self::FromBase64 => row("fromBase64", ALWAYS, &[Text], Gives::Unchecked),
            Self::Sha1 => row("sha1", 235, &[Text], Gives::Unchecked),
            Self::Length => row("length", 235, &[Countable], Gives::Unchecked),
            Self::SingleOrNone => row("singleOrNone", 235, &[Results], Gives::Unchecked),
            Self::Secret => row("secret", ALWAYS, &[Result], Gives::Argument),
            Self::Unsecret => row("unsecret", 238, &[Result], Gives::Argument),
            Self::ResourceName => row("pulumiResourceName", 235, &[Anything], Gives::Unchecked),
            Self::ResourceType => row("pulumiResourceType", 235, &[Anything], Gives::Unchecked),
            Self::StackReference => row("stackReference", ALWAYS, &[Text, Text], Gives::Unchecked),
            Self::AssetArchive => row("assetArchive", ALWAYS, &[Anything], Gives::Archive),
            Self::StringAsset => row("stringAsset", ALWAYS, &[Text], Gives::Asset),
            Self::FileAsset => row("fileAsset", ALWAYS, &[Text], Gives::Asset),
            Self::RemoteAsset => row("remoteAsset", ALWAYS, &[Text], Gives::Asset),
            Self::FileArchive => row("fileArchive", ALWAYS, &[Text], Gives::Archive),
            Self::RemoteArchive => row("remoteArchive", ALWAYS, &[Text], Gives::Archive),
            Self::ReadFile => row("readFile", ALWAYS, &[Text], Gives::Unchecked),
            Self::FileBase64 => row("filebase64", 235, &[Text], Gives::Unchecked),
            Self::FileBase64Sha256 => row("filebase64sha256", 235, &[Text], Gives::Unchecked),
        }
    }

    /// The host matches names in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    /// A host that lacks a function takes its call for an ordinary map.
    pub fn is_in(self, release: Release) -> bool {
        release.minor >= self.signature().since_minor
    }

    pub fn name(self) -> &'static str {
        self.signature().name
    }

    pub fn reads_a_file(self) -> bool {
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
        matches!(self.signature().gives, Gives::Asset | Gives::Archive)
    }

    /// Whether its argument is a list of two.
    pub fn takes_pair(self) -> bool {
        self.signature().takes.len() == 2
    }
}

/// What follows `fn::`, in a key that the host may take for a call.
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
            assert_eq!(Function::named(&function.name().to_uppercase()), Some(function));
        }
    }
}
