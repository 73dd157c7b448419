//! Makes the commands in a piece of advice work in the folder that the user is in.

use super::Paths;
use crate::diagnostic::Finding;
use crate::text::shell_word;
use std::path::Path;

impl Paths {
    /// Pulumi and pyamlfix both look upwards for a project, so inside its folder nothing changes.
    pub fn advice(&self, advice: &str, project: &Path) -> String {
        if self.0.starts_with(project) || !project.is_absolute() {
            return advice.to_owned();
        }
        let folder = shell_word(&self.show(project));
        let parts = advice.split('`').enumerate().map(|(index, part)| {
            if index % 2 == 0 {
                return part.to_owned();
            }
            let commands: Vec<String> =
                part.split(" && ").map(|text| in_folder(text, &folder)).collect();
            commands.join(" && ")
        });
        parts.collect::<Vec<String>>().join("`")
    }

    pub fn localise(&self, finding: &mut Finding) {
        if let (Some(help), Some(folder)) = (&mut finding.help, &finding.folder) {
            *help = self.advice(help, folder);
        }
    }
}

/// Text that is no command for a project stays as it is.
fn in_folder(command: &str, folder: &str) -> String {
    match command.split(' ').collect::<Vec<&str>>()[..] {
        ["pyamlfix", "rule" | "compile", ..] | ["pulumi", "config", "set"] => command.to_owned(),
        ["pyamlfix", ..] => format!("{command} {folder}"),
        ["pulumi", _, ..] => format!("{command} --cwd {folder}"),
        _ => command.to_owned(),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn commands_name_the_folder_of_a_project_that_is_elsewhere() {
        let advice = "put `pulumi` under `pyamlfix:`, and run `pyamlfix -s dev && pulumi up`";
        let from = |here: &str| Paths(here.into()).advice(advice, Path::new("/repo/my app"));
        assert_eq!(from("/repo/my app/docs"), advice);
        assert_eq!(
            from("/repo"),
            "put `pulumi` under `pyamlfix:`, and run `pyamlfix -s dev 'my app' && pulumi up --cwd 'my app'`"
        );
    }
}
