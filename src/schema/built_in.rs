//! The providers whose types are embedded in the binary. A type is decoded on first use, and then
//! cached for all projects until the process ends.

use super::fields::{Fields, Member};
use super::majors::Majors;
use super::table::{ProviderTable, TableRow};
use super::{StringCoercion, TokenKind, token};
use crate::text::escape_uri_path;
use foldhash::HashMap;
use smol_str::SmolStr;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, OnceLock, RwLock};

pub(super) static PROVIDERS: LazyLock<Vec<BuiltIn>> =
    LazyLock::new(|| include!("../../tables/index.rs").into());

/// One built-in provider: its compressed table, and the types decoded from it so far.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    /// The current and the previous major version. They are equal if there has been only one.
    majors: [u16; 2],
    pub(super) at_strings: StringCoercion,
    bytes: &'static [u8],
    table: OnceLock<Option<ProviderTable>>,
    members: Cache<(TokenKind, Majors), DecodedMember>,
    objects: Cache<Majors, Fields>,
}

pub(super) struct DecodedMember {
    /// The token in the provider's own spelling.
    pub token: &'static str,
    pub member: Member,
    /// The only major version that has this member, or `None` if both have it.
    pub only_in: Option<Majors>,
}

/// Decoded values, by variant (such as the major version) and name. Values are leaked, so that they
/// can be borrowed without holding the lock.
/// A name that the table lacks is cached as `None`.
struct Cache<Variant, T: 'static>(RwLock<HashMap<Variant, HashMap<SmolStr, Option<&'static T>>>>);

impl<Variant: Eq + Hash, T> Cache<Variant, T> {
    fn get_or_decode(
        &self,
        variant: Variant,
        name: &str,
        decode: impl FnOnce() -> Option<T>,
    ) -> Option<&'static T> {
        if let Some(known) = self.0.read().ok()?.get(&variant).and_then(|by_name| by_name.get(name))
        {
            return *known;
        }
        let decoded = decode();
        let mut cache = self.0.write().ok()?;
        let slot = cache.entry(variant).or_default().entry(name.into());
        *slot.or_insert_with(|| decoded.map(|value| &*Box::leak(Box::new(value))))
    }
}

impl BuiltIn {
    fn new(
        name: &'static str,
        majors: [u16; 2],
        at_strings: StringCoercion,
        bytes: &'static [u8],
    ) -> Self {
        let (members, objects) = (Cache(RwLock::default()), Cache(RwLock::default()));
        Self { name, majors, at_strings, bytes, table: OnceLock::new(), members, objects }
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.name == name)
    }

    pub(super) fn major(&self, majors: Majors) -> u16 {
        let [current, previous] = self.majors;
        if majors == Majors::Previous { previous } else { current }
    }

    /// Returns the full provider version that the table was made from, such as `7.51.1`.
    pub(super) fn version(&self, majors: Majors) -> &'static str {
        let versions = self.table().map_or(&[][..], |table| &table.versions);
        let version = if majors == Majors::Previous { versions.last() } else { versions.first() };
        version.copied().unwrap_or_default()
    }

    pub(super) fn table(&self) -> Option<&ProviderTable> {
        self.table.get_or_init(|| ProviderTable::open(self.bytes)).as_ref()
    }

    /// Returns a resource type or function. `spelling` is its token in any form that the language
    /// host accepts.
    pub(super) fn member(
        &'static self,
        kind: TokenKind,
        spelling: &str,
        majors: Majors,
    ) -> Option<&'static DecodedMember> {
        self.members.get_or_decode((kind, majors), spelling, || {
            let rows = self.find_rows(kind, spelling);
            let decode = |row: &TableRow<'_>| serde_json::from_str(row.text).unwrap_or_default();
            let decoded: Vec<Vec<Option<Member>>> = rows.iter().map(decode).collect();
            // Two major versions may resolve one spelling to different tokens.
            let found = || rows.iter().map(|row| row.key).zip(&decoded);
            let current = found().find_map(|(key, both)| Some((key, both.first()?.as_ref()?)));
            let previous = found().find_map(|(key, both)| Some((key, both.last()?.as_ref()?)));
            let (current, previous, only_in) = match (current, previous) {
                (Some(current), Some(previous)) => (current, previous, None),
                (Some(current), None) => (current, current, Some(Majors::Current)),
                (None, previous) => (previous?, previous?, Some(Majors::Previous)),
            };
            let (key, _) = if majors == Majors::Previous { previous } else { current };
            let member = majors.merge_member(current.1, previous.1);
            Some(DecodedMember { token: key.get(2..)?, member, only_in })
        })
    }

    /// Returns the rows that a spelling may name, in the order in which the host tries them. The
    /// last is found through an alias row (`a KEY`), which names the real key.
    fn find_rows(&self, kind: TokenKind, spelling: &str) -> Vec<TableRow<'_>> {
        let (Some(table), Some(forms)) = (self.table(), token::candidates(spelling)) else {
            return Vec::new();
        };
        let keys = forms.map(|form| format!("{} {form}", row_prefix(kind)));
        let mut rows = Vec::from_iter(keys.iter().flat_map(|key| table.find_all(key)));
        let [short, _] = &keys;
        rows.extend(table.find(&format!("a {short}")).and_then(|alias| table.find(alias.text)));
        rows
    }

    /// Returns the fields of an object type, by the number in a `FieldType::Ref`.
    pub(super) fn object(&self, number: &str, majors: Majors) -> Option<&'static Fields> {
        self.objects.get_or_decode(majors, number, || {
            let row = self.table()?.find(&format!("t {number}"))?;
            let by_release: Vec<Fields> = serde_json::from_str(row.text).ok()?;
            Some(majors.merge_fields(by_release.first()?, by_release.last()?))
        })
    }

    /// Returns the values of an open enum, by its number.
    pub(super) fn open_enum(&self, number: &str) -> Option<Vec<String>> {
        serde_json::from_str(self.table()?.find(&format!("e {number}"))?.text).ok()
    }

    /// Returns all tokens of one kind, from both major versions.
    pub(super) fn tokens(&self, kind: TokenKind) -> Vec<&str> {
        let row = self.table().and_then(|table| table.find(&format!("i {}", row_prefix(kind))));
        row.map(|row| row.text.split_whitespace().collect()).unwrap_or_default()
    }
}

/// Returns the address of a resource type's page in Pulumi's registry. Only a built-in provider is
/// known to be listed there.
pub(crate) fn registry_page(token: &str) -> Option<String> {
    let package = BuiltIn::named(token::package_of(token))?.name;
    let short = token::short_spelling(token);
    let page = match token::token_parts(&short)? {
        ["pulumi", ..] => "provider".to_owned(),
        [_, "index", name] => name.to_owned(),
        [_, module, name] => match module.split_once('/') {
            // Kubernetes groups lose their domains: `networking.k8s.io/v1` is `networking/v1`.
            Some((group, version)) => format!("{}/{version}/{name}", group.split('.').next()?),
            None => format!("{module}/{name}"),
        },
    };
    let page = escape_uri_path(&page.to_lowercase());
    Some(format!("https://www.pulumi.com/registry/packages/{package}/api-docs/{page}/"))
}

fn row_prefix(kind: TokenKind) -> char {
    match kind {
        TokenKind::Resource => 'r',
        TokenKind::Function => 'f',
    }
}

impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for BuiltIn {}

impl Hash for BuiltIn {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl std::fmt::Debug for BuiltIn {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_types_page_is_named_after_its_module() {
        for (token, page) in [
            ("aws:s3/bucket:Bucket", "aws/api-docs/s3/bucket/"),
            ("random:index/randomPet:RandomPet", "random/api-docs/randompet/"),
            (
                "kubernetes:networking.k8s.io/v1:Ingress",
                "kubernetes/api-docs/networking/v1/ingress/",
            ),
            ("pulumi:providers:gcp", "gcp/api-docs/provider/"),
        ] {
            assert!(
                registry_page(token).unwrap().ends_with(&format!("/packages/{page}")),
                "{token}"
            );
        }
        assert_eq!(registry_page("acme:index:Thing"), None);
    }

    #[test]
    fn every_spelling_of_a_token_finds_the_same_type() {
        for (spellings, token) in [
            (["aws:s3:Bucket", "aws:s3/bucket:Bucket", "aws:S3:bucket"], "aws:s3/bucket:Bucket"),
            (["docker:Image", "docker:index:Image", "docker:image"], "docker:index/image:Image"),
        ] {
            for spelling in spellings {
                let provider = BuiltIn::named(token::package_of(spelling)).unwrap();
                assert_eq!(
                    provider.member(TokenKind::Resource, spelling, Majors::Either).unwrap().token,
                    token
                );
            }
        }
    }
}
