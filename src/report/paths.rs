//! Prints paths, and the commands in help texts, relative to the user's working directory.

use crate::diagnostic::Finding;
use crate::text::{Help, Location};
use std::path::{Path, PathBuf};

/// Formats paths relative to the folder that it contains, usually the working directory.
#[derive(Default)]
pub(crate) struct Paths(pub PathBuf);

impl Paths {
    /// Returns the relative path, with `/` as the separator. A path that shares only the file
    /// system's root with the base folder stays absolute.
    pub fn display(&self, path: &Path) -> String {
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

    /// Formats a location as `file:line:column`.
    pub(super) fn place(&self, place: &Location) -> String {
        let (line, column) = place.position();
        format!("{}:{line}:{column}", self.display(&place.source.path))
    }

    /// Adds the project's folder to the commands in `advice`, as in `pyamlfix fix app`. Pulumi and
    /// pyamlfix both search upwards for a project, so this is not needed inside its folder.
    pub fn adjust_commands(&self, advice: Help, project: &Path) -> Help {
        if self.0.starts_with(project) || !project.is_absolute() {
            return advice;
        }
        advice.in_folder(&self.display(project))
    }

    /// Makes the commands in a finding's help work from the working directory.
    pub fn adjust_help(&self, finding: &mut Finding) {
        if let Some(folder) = &finding.folder {
            finding.help = finding.help.take().map(|help| self.adjust_commands(help, folder));
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::text::Command;

    #[test]
    fn a_path_is_relative_unless_it_shares_only_the_root() {
        let show = |path| Paths("/repo/app".into()).display(Path::new(path));
        assert_eq!(
            ["/repo/app/a.yaml", "/repo/web/a.yaml", "/etc/a.yaml"].map(show),
            ["a.yaml", "../web/a.yaml", "/etc/a.yaml"]
        );
    }

    #[test]
    fn a_command_names_the_folder_only_of_a_project_that_is_elsewhere() {
        let from = |here: &str| {
            Paths(here.into())
                .adjust_commands(Command::FIX.into(), Path::new("/repo/app"))
                .to_string()
        };
        assert_eq!(from("/repo/app/docs"), "`pyamlfix fix`");
        assert_eq!(from("/repo"), "`pyamlfix fix app`");
    }
}
