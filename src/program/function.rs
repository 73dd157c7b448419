//! The built-in functions, and one table of what each takes and gives.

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
    /// Makes an asset or an archive of one string. Holds the function's name.
    Asset(&'static str),
    /// Reads the file at a path. Holds the function's name.
    File(&'static str),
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
    /// None, so that it fits everywhere.
    Unchecked,
}

pub(crate) struct Signature {
    pub function: Function,
    /// What follows `fn::`.
    pub name: &'static str,
    /// The minor version of the first release that has it. An older host takes its call for a map.
    pub since: u32,
    /// With two, they are written as a list.
    pub takes: &'static [Takes],
    pub gives: Gives,
}

const ALWAYS: u32 = 0;

const fn row(
    function: Function,
    name: &'static str,
    since: u32,
    takes: &'static [Takes],
    gives: Gives,
) -> Signature {
    Signature { function, name, since, takes, gives }
}

const fn asset(name: &'static str) -> Signature {
    row(Function::Asset(name), name, ALWAYS, &[Takes::Text], Gives::Unchecked)
}

const fn file(name: &'static str, since: u32) -> Signature {
    row(Function::File(name), name, since, &[Takes::Text], Gives::Unchecked)
}

static SIGNATURES: [Signature; 23] = [
    row(Function::Join, "join", ALWAYS, &[Takes::Text, Takes::Texts], Gives::Text),
    row(Function::Split, "split", ALWAYS, &[Takes::Text, Takes::Text], Gives::Texts),
    row(Function::Select, "select", ALWAYS, &[Takes::Integer, Takes::Results], Gives::Item),
    row(Function::ToJson, "toJSON", ALWAYS, &[Takes::Data], Gives::Text),
    row(Function::ToBase64, "toBase64", ALWAYS, &[Takes::Text], Gives::Unchecked),
    row(Function::FromBase64, "fromBase64", ALWAYS, &[Takes::Text], Gives::Unchecked),
    row(Function::Sha1, "sha1", 235, &[Takes::Text], Gives::Unchecked),
    row(Function::Length, "length", 235, &[Takes::Countable], Gives::Unchecked),
    row(Function::SingleOrNone, "singleOrNone", 235, &[Takes::Results], Gives::Unchecked),
    row(Function::Secret, "secret", ALWAYS, &[Takes::Result], Gives::Argument),
    row(Function::Unsecret, "unsecret", 238, &[Takes::Result], Gives::Argument),
    row(Function::ResourceName, "pulumiResourceName", 235, &[Takes::Anything], Gives::Unchecked),
    row(Function::ResourceType, "pulumiResourceType", 235, &[Takes::Anything], Gives::Unchecked),
    row(Function::StackReference, "stackReference", ALWAYS, &[Takes::Text; 2], Gives::Unchecked),
    row(Function::AssetArchive, "assetArchive", ALWAYS, &[Takes::Anything], Gives::Unchecked),
    asset("stringAsset"),
    asset("fileAsset"),
    asset("remoteAsset"),
    asset("fileArchive"),
    asset("remoteArchive"),
    file("readFile", ALWAYS),
    file("filebase64", 235),
    file("filebase64sha256", 235),
];

impl Function {
    /// The host matches names in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        SIGNATURES.iter().find(|row| row.name.eq_ignore_ascii_case(name)).map(|row| row.function)
    }

    pub fn signature(self) -> &'static Signature {
        static UNKNOWN: Signature = file("", ALWAYS);
        let found = SIGNATURES.iter().find(|row| row.function == self);
        debug_assert!(found.is_some(), "{self:?} has no row");
        found.unwrap_or(&UNKNOWN)
    }

    pub fn name(self) -> &'static str {
        self.signature().name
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
    fn each_name_leads_to_its_own_row_in_any_letter_case() {
        for row in &SIGNATURES {
            assert_eq!(
                Function::named(&row.name.to_uppercase()).map(Function::name),
                Some(row.name)
            );
        }
    }
}
