//! Infers types from field names, such as `labels` or `env`, where no schema gives a type.

use crate::config::{Key, KeyPath, Step};

/// Maps and lists that contain strings in every cloud.
const STRING_COLLECTIONS: [&str; 4] = ["tags", "labels", "matchLabels", "annotations"];
/// Collections of environment variables. As lists of name/value pairs, they count even inside
/// free-form properties.
const ENVIRONMENTS: [&str; 5] = ["env", "envs", "envVars", "environment", "environmentVariables"];
/// The maps in a Helm chart's values that always end up as Kubernetes strings.
const HELM_MAPS: [&str; 7] = [
    "podAnnotations",
    "podLabels",
    "nodeSelector",
    "commonAnnotations",
    "commonLabels",
    "matchLabels",
    "selectorLabels",
];
const HELM_ENVIRONMENTS: [&str; 3] = ["extraEnv", "extraEnvs", "extraEnvVars"];
/// The parts of a chart's values, or of a manifest, that describe one Kubernetes object.
const KUBERNETES_OBJECTS: [&str; 4] = ["metadata", "ingress", "service", "serviceAccount"];

/// Providers whose regions and zones all have names such as `eu-west-1`.
const CLOUDS: [&str; 13] = [
    "alicloud",
    "aws",
    "aws-native",
    "azure",
    "azure-native",
    "azurerm",
    "civo",
    "gcp",
    "google",
    "google-native",
    "ibm",
    "oci",
    "scaleway",
];

/// True for a cloud provider's region or zone, which Pulumi's guess always leaves a string.
pub(super) fn is_cloud_location(key: &Key) -> bool {
    CLOUDS.contains(&key.namespace()) && matches!(key.name(), "region" | "zone" | "location")
}

/// True for a name such as `imageTag` or `gitSha`, whose value is text even if it has only digits.
pub(super) fn names_a_revision(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let endings = [
        "tag", "version", "commit", "commitid", "sha", "hash", "rev", "revision", "build",
        "release",
    ];
    endings.iter().any(|ending| name.ends_with(ending))
}

/// What a field's name implies about its content. The string is the name, for use in messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NameHint {
    /// A map or list of strings, or a list of name/value pairs.
    Strings(&'static str),
    /// A list of name/value pairs. Nothing is implied if the field is a map.
    Pairs(&'static str),
    /// A map whose `annotations` and `labels` contain strings.
    KubernetesObject,
    /// A container image in a chart's values, whose `tag` is a string.
    Image,
}

/// The name in the evidence for an image's tag.
pub(super) const IMAGE_TAG: &str = "image.tag";

fn find_name(names: &[&'static str], name: &str) -> Option<&'static str> {
    names.iter().copied().find(|text| *text == name)
}

/// Returns the hint for a field outside free-form properties, or for a stack output's name.
pub(super) fn default_hint(name: &str) -> Option<NameHint> {
    find_name(&STRING_COLLECTIONS, name).or(find_name(&ENVIRONMENTS, name)).map(NameHint::Strings)
}

/// Returns the hint for a field inside a free-form property. Different names count there: those of
/// Helm and Kubernetes do, but not `tags` or `labels`, by which a chart may mean anything.
pub(super) fn free_form_hint(name: &str) -> Option<NameHint> {
    let environment = find_name(&ENVIRONMENTS, name).or(find_name(&HELM_ENVIRONMENTS, name));
    (find_name(&HELM_MAPS, name).map(NameHint::Strings))
        .or(environment.map(NameHint::Pairs))
        .or(KUBERNETES_OBJECTS.contains(&name).then_some(NameHint::KubernetesObject))
}

/// True for `image`, and for a name such as `initImage`.
pub(super) fn names_an_image(name: &str) -> bool {
    name == "image" || name.ends_with("Image")
}

pub(super) fn kubernetes_object_hint(name: &str) -> Option<NameHint> {
    find_name(&["annotations", "labels"], name).map(NameHint::Strings).or(free_form_hint(name))
}

/// What a number stands for, going by its field's name. This decides whether its spelling matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum NumberMeaning {
    #[default]
    Unknown,
    /// Permissions, which are written in octal.
    FileMode,
    /// A version or image tag, where `1.0` differs from `1`.
    Version,
}

impl NumberMeaning {
    pub(super) fn from_name(name: &str) -> Self {
        let ends_with = |ending: &&str| {
            let tail = name.len().checked_sub(ending.len()).and_then(|start| name.get(start..));
            tail.is_some_and(|tail| tail.eq_ignore_ascii_case(ending))
        };
        if ["mode", "umask", "permission", "permissions"].iter().any(ends_with) {
            Self::FileMode
        } else if ["version", "tag"].iter().any(ends_with) {
            Self::Version
        } else {
            Self::Unknown
        }
    }

    /// Returns `self` if it is known, and otherwise the meaning of the last name in `key_path`.
    pub fn or_from_key(self, key_path: &KeyPath) -> Self {
        let name = match key_path.path.last() {
            Some(Step::Field(name)) => name,
            _ => key_path.key.name(),
        };
        if self == Self::Unknown { Self::from_name(name) } else { self }
    }

    /// Parses `text` as octal permissions, such as `0644`, if this is a file mode.
    /// The text needs a leading `0` or `0o`, so `644` gives `None`.
    pub fn parse_file_mode(self, text: &str) -> Option<u16> {
        let digits = text.strip_prefix("0o").or(text.strip_prefix('0'))?;
        u16::from_str_radix(digits, 8).ok().filter(|_| self == Self::FileMode && digits.len() <= 4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_name_gives_its_meaning() {
        assert_eq!(
            ["defaultMode", "file_mode", "umask"].map(NumberMeaning::from_name),
            [NumberMeaning::FileMode; 3]
        );
        assert_eq!(
            ["tag", "appVersion"].map(NumberMeaning::from_name),
            [NumberMeaning::Version; 2]
        );
        assert_eq!(
            ["model", "tags", "é", ""].map(NumberMeaning::from_name),
            [NumberMeaning::Unknown; 4]
        );
    }
}
