//! Makes the commands in a piece of advice work from the folder that the user is in.

use super::Paths;
use crate::diagnostic::Finding;
use crate::text::Help;
use std::path::Path;

impl Paths {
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
    fn a_command_names_the_folder_only_of_a_project_that_is_elsewhere() {
        let from = |here: &str| {
            Paths(here.into()).advice(Command::FIX.into(), Path::new("/repo/app")).to_string()
        };
        assert_eq!(from("/repo/app/docs"), "`pyamlfix fix`");
        assert_eq!(from("/repo"), "`pyamlfix fix app`");
    }
}
