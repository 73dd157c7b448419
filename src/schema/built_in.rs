//! The providers whose types are in the binary. A type is decoded when a program first uses it.

use super::table::ProviderTable;
use super::{Fields, Member, token};
use foldhash::HashMap;
use std::sync::{LazyLock, RwLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Provider {
    Aws,
    AzureNative,
    Docker,
    Gcp,
    Kubernetes,
    Random,
}

/// The types of one resource, function or object.
pub(super) struct Decoded {
    /// As the provider spells it.
    pub token: &'static str,
    pub fields: Fields,
}

/// What has been decoded so far. It is kept until the process ends, for all projects to share.
struct Cache(LazyLock<RwLock<HashMap<String, &'static Decoded>>>);

static INPUTS: Cache = Cache::new();
static STATES: Cache = Cache::new();
static ARGUMENTS: Cache = Cache::new();
static OBJECTS: Cache = Cache::new();

impl Cache {
    const fn new() -> Self {
        Self(LazyLock::new(RwLock::default))
    }

    fn get(
        &self,
        name: &str,
        decode: impl FnOnce() -> Option<Decoded>,
    ) -> Option<&'static Decoded> {
        if let Some(known) = self.0.read().ok()?.get(name) {
            return Some(known);
        }
        let decoded = decode()?;
        let mut cache = self.0.write().ok()?;
        Some(cache.entry(name.to_owned()).or_insert_with(|| Box::leak(Box::new(decoded))))
    }
}

impl Provider {
    pub const ALL: [Self; 6] =
        [Self::Aws, Self::AzureNative, Self::Docker, Self::Gcp, Self::Kubernetes, Self::Random];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.table().provider
    }

    /// Such a provider takes `protocol: -1` for `"-1"`, and Pulumi's own templates rely on that.
    pub fn wraps_terraform(self) -> bool {
        !matches!(self, Self::AzureNative | Self::Kubernetes)
    }

    pub(super) fn table(self) -> ProviderTable {
        let (provider, text) = match self {
            Self::Aws => ("aws", include_str!("tables/aws.tsv")),
            Self::AzureNative => ("azure-native", include_str!("tables/azure-native.tsv")),
            Self::Docker => ("docker", include_str!("tables/docker.tsv")),
            Self::Gcp => ("gcp", include_str!("tables/gcp.tsv")),
            Self::Kubernetes => ("kubernetes", include_str!("tables/kubernetes.tsv")),
            Self::Random => ("random", include_str!("tables/random.tsv")),
        };
        ProviderTable { provider, text }
    }

    /// `spelling` is a token in any form that the language host accepts.
    pub(super) fn member(self, member: Member, spelling: &str) -> Option<&'static Decoded> {
        match member {
            Member::Inputs => INPUTS.get(spelling, || self.decode('r', spelling)),
            Member::Arguments => ARGUMENTS.get(spelling, || self.decode('f', spelling)),
            Member::State => STATES.get(spelling, || {
                // The table has only what the state adds to the inputs.
                let mut state = self.decode('r', spelling)?;
                state.fields.extend(self.decode('s', state.token)?.fields);
                Some(state)
            }),
        }
    }

    fn decode(self, kind: char, spelling: &str) -> Option<Decoded> {
        let table = self.table();
        let row = token::forms(spelling)?
            .iter()
            .find_map(|text| table.find(&format!("{kind} {text}")))?;
        Some(Decoded { token: row.key.get(2..)?, fields: table.decode(&row) })
    }
}

/// The fields of an object type, by a name such as `aws#12` from a `Shape::Ref`.
pub(super) fn object(name: &str) -> Option<&'static Fields> {
    let decode = || {
        let (provider, number) = name.split_once('#')?;
        let table = Provider::named(provider)?.table();
        let row = table.find(&format!("t {number}"))?;
        Some(Decoded { token: row.key, fields: table.decode(&row) })
    };
    OBJECTS.get(name, decode).map(|decoded| &decoded.fields)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::InputType;

    #[test]
    fn every_row_of_every_table_can_be_found_and_so_can_each_type_that_it_names() {
        for table in Provider::ALL.map(Provider::table) {
            assert!(table.text.is_ascii() && table.text.starts_with("# 1 "));
            let keys: Vec<&str> =
                table.text.lines().map(|row| row.split('\t').next().unwrap()).collect();
            for key in &keys[1..] {
                assert_eq!(table.find(key).map(|row| row.key), Some(*key));
            }
            let objects = keys.iter().filter(|key| key.starts_with("t ")).count();
            let numbers = table.text.split('#').skip(2).map(|text| text.split([' ', '\n']).next());
            assert!(numbers.flatten().all(|text| text.parse::<usize>().unwrap() < objects));
        }
    }

    #[test]
    fn every_spelling_of_a_token_finds_the_same_type() {
        for (spellings, token) in [
            (["aws:s3:Bucket", "aws:s3/bucket:Bucket", "aws:S3:bucket"], "aws:s3/bucket:Bucket"),
            (["docker:Image", "docker:index:Image", "docker:image"], "docker:index/image:Image"),
        ] {
            for spelling in spellings {
                let provider = Provider::named(token::package_of(spelling)).unwrap();
                assert_eq!(provider.member(Member::Inputs, spelling).unwrap().token, token);
            }
        }
    }

    #[test]
    fn a_state_has_the_inputs_too() {
        let state = &Provider::Random.member(Member::State, "random:RandomId").unwrap().fields;
        assert_eq!([&state["prefix"], &state["hex"]], [&InputType::String; 2]);
    }
}
