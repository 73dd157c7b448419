//! Makes the commands in a piece of advice work from the folder that the user is in.

use crate::diagnostic::Finding;
use crate::text::{Help, Location};
use std::path::{Path, PathBuf};

/// Spells paths relative to the folder that the user is in.
#[derive(Default)]
pub(crate) struct Paths(pub PathBuf);

impl Paths {
    /// A path that shares only the root with that folder stays absolute.
    pub fn show(&self, path: &Path) -> String {
        let related = path.components().zip(self.0.components()).take(2).all(|(a, b)| a == b);
        let relative = if related && self.0.is_absolute() {
            pathdiff::diff_paths(path, &self.0)
        } else {
            None
        };
        relative
            .as_deref()
            .unwrap_or(path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// `file:line:column`
    pub(super) fn place(&self, place: &Location) -> String {
        let (line, column) = place.position();
        format!("{}:{line}:{column}", self.show(&place.source.path))
    }

    /// Pulumi and pyamlfix both look upwards for a project, so inside its folder nothing changes.
    pub fn advice(&self, advice: Help, project: &Path) -> Help {
        if self.0.starts_with(project) || !project.is_absolute() {
            return advice;
        }
        advice.in_folder(&self.show(project))
    }

    pub fn localise(&self, finding: &mut Finding) {
        if let Some(folder) = &finding.folder {
            finding.help = finding.help.take().map(|help| self.advice(help, folder));
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::text::Command;

    #[test]
    fn a_path_is_relative_unless_it_shares_only_the_root() {
        let show = |path| Paths("/repo/app".into()).show(Path::new(path));
        assert_eq!(
            ["/repo/app/a.yaml", "/repo/web/a.yaml", "/etc/a.yaml"].map(show),
            ["a.yaml", "../web/a.yaml", "/etc/a.yaml"]
        );
    }

    #[test]
    fn a_command_names_the_folder_only_of_a_project_that_is_elsewhere() {
        let from = |here: &str| {
            Paths(here.into()).advice(Command::FIX.into(), Path::new("/repo/app")).to_string()
        };
        assert_eq!(from("/repo/app/docs"), "`pyamlfix fix`");
        assert_eq!(from("/repo"), "`pyamlfix fix app`");
    }
}
