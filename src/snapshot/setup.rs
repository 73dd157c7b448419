//! Describes where a stack is deployed and with what: its backend, its secrets provider, and the
//! releases of its packages and plugins.

use crate::config::{MASK, Project, Stack, literal_value};
use crate::schema::PackageLock;
use crate::secrecy::is_credential_name;
use crate::text::Text;
use crate::yaml::{Node, Value};

pub(super) const BACKEND: &str = "backend";
pub(super) const SECRETS_PROVIDER: &str = "secretsProvider";
pub(super) const PLUGINS: &str = "plugins";
/// The fields of the project file that tell Pulumi's CLI how to run, such as `options.refresh`.
pub(super) const CLI_FIELDS: [&str; 2] = ["options", "requiredPulumiVersion"];

/// Returns the sections about the state and its encryption that the files set.
pub(super) fn storage(project: &Project<'_>, stack: &Stack<'_>) -> Vec<(&'static str, Value)> {
    let backend = project.files.project.root().get("backend").and_then(|node| node.get("url"));
    let secrets_provider = stack.file.and_then(|file| file.root().get("secretsprovider"));
    let urls = [(BACKEND, backend), (SECRETS_PROVIDER, secrets_provider)].into_iter();
    urls.filter_map(|(name, url)| Some((name, Value::string(mask_credentials(url?.text()?)))))
        .collect()
}

/// Returns a section for each of [`CLI_FIELDS`] that the project file has.
pub(super) fn cli_settings(project: &Project<'_>) -> Vec<(&'static str, Value)> {
    let section = |name| Some((name, literal_value(project.files.project.root().get(name)?)));
    CLI_FIELDS.into_iter().filter_map(section).collect()
}

/// Returns the sections with the releases that the project file and the lock files request.
pub(super) fn releases(project: &Project<'_>) -> [(&'static str, Value); 2] {
    let (files, entries) = (project.files, |name| project.files.project.root().get(name));
    let written = |name| {
        let entries = entries(name).into_iter().flat_map(Node::entries);
        entries.map(|(name, entry)| (Text::new(name), literal_value(&entry.value)))
    };
    let locked = PackageLock::read_all(files)
        .into_iter()
        .filter_map(|lock| Some((Text::new(lock.package()), Value::string(lock.version_label()?))));
    [
        ("packages", Value::map(locked.chain(written("packages")))),
        (PLUGINS, Value::map(written(PLUGINS))),
    ]
}

/// Masks the password in a URL, and each query parameter that may be a credential.
fn mask_credentials(url: &str) -> String {
    let (address, query) = url.split_once('?').map_or((url, None), |(it, query)| (it, Some(query)));
    let mut masked = match address.split_once("://").zip(address.rsplit_once('@')) {
        Some(((scheme, rest), (_, host))) => {
            let user = rest.strip_suffix(host).and_then(|it| it.split_once(':'));
            let user = user.map(|(user, _)| format!("{user}:")).unwrap_or_default();
            format!("{scheme}://{user}{MASK}@{host}")
        }
        None => address.to_owned(),
    };
    for (index, parameter) in query.into_iter().flat_map(|query| query.split('&')).enumerate() {
        masked.push(if index == 0 { '?' } else { '&' });
        masked += &match parameter.split_once('=') {
            Some((name, _)) if is_credential_name(name) || name.starts_with("sig") => {
                format!("{name}={MASK}")
            }
            _ => parameter.to_owned(),
        };
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_keeps_all_but_its_credentials() {
        for (url, masked) in [
            ("s3://state?region=eu-west-1", "s3://state?region=eu-west-1"),
            ("postgres://app:p@ss/word@db:5432/state", "postgres://app:[secret]@db:5432/state"),
            ("https://abc123@state.example.com", "https://[secret]@state.example.com"),
            (
                "azblob://state?sig=abc&password=abc",
                "azblob://state?sig=[secret]&password=[secret]",
            ),
        ] {
            assert_eq!(mask_credentials(url), masked);
        }
    }
}
