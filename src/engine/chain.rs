//! Puts the hook in front of a project's own compiler, and takes it away again.
//!
//! Pulumi splits `compiler` into words and runs them without a shell, and the hook runs the words
//! after `--` in the same way. So the user's command is never split or quoted again: only a prefix
//! is added or removed.

use crate::config::{File, Layout, NO_DEPRECATED_FLAG, Role};
use crate::text::{Edit, Span};
use crate::yaml::{self, Style};
use std::path::Path;

/// Returns the project file with `hook` in front of its compiler. `None` if that names no command.
pub(super) fn chain(project: &File, hook: &str) -> Option<File> {
    let command = Layout::read(project).compiler?;
    // Pulumi reads a word that starts with `#` as a comment.
    command.split_whitespace().next().filter(|word| !word.starts_with('#'))?;
    replace_prefix(project, "", &format!("{hook} -- "))
}

/// Returns the project file with only its own compiler. `None` unless Pulumi runs the hook
/// directly, since a wrapper such as `sh -c` may matter to the other compiler too.
pub(super) fn unchain(project: &File) -> Option<File> {
    replace_prefix(project, hook_prefix(Layout::read(project).compiler?)?, "")
}

/// Returns the `pyamlfix compile -- ` with which a chained command starts.
fn hook_prefix(command: &str) -> Option<&str> {
    let (hook, rest) = command.split_once(" -- ")?;
    let mut words = hook.split_whitespace();
    let is_hook = Path::new(words.next()?).file_stem()? == "pyamlfix"
        && words.next()? == "compile"
        && words.all(|word| word == NO_DEPRECATED_FLAG);
    command.strip_suffix(rest).filter(|_| is_hook && !rest.trim().is_empty())
}

/// Replaces the start of the `compiler` command. The rest keeps its bytes if its YAML style allows
/// that, and is otherwise put in double quotes.
fn replace_prefix(project: &File, old: &str, new: &str) -> Option<File> {
    let (source, node) =
        (&project.source, project.root().get("runtime")?.get("options")?.get("compiler")?);
    let command = format!("{new}{}", node.text()?.strip_prefix(old)?);
    let written = node.span.slice(&source.text);
    let content = match node.scalar()?.style {
        Style::Block => written.split_once(['\n', '\r']).map_or("", |(_, rest)| rest.trim_start()),
        _ => written.strip_prefix(['"', '\'']).unwrap_or(written),
    };
    let start = node.span.end - content.len();
    let in_place = content
        .starts_with(old)
        .then(|| Edit::new(Span::new(start, start + old.len()), new.to_owned()));
    let quoted = yaml::replace_scalar(source, node, yaml::quote(&command));
    in_place.into_iter().chain([quoted]).find_map(|edit| {
        let (before, after) =
            (source.text.get(..edit.span.start)?, source.text.get(edit.span.end..)?);
        let edited = source.with_text([before, &edit.text, after].concat());
        let file = File::parse(Role::Project, edited).ok()?;
        (Layout::read(&file).compiler == Some(&command)).then_some(file)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::HOOK_COMMAND;
    use crate::text::Source;

    fn project(compiler: &str) -> File {
        let text =
            format!("runtime:\n  name: yaml\n  options:\n    compiler: {compiler}\nname: a\n");
        File::parse(Role::Project, Source::new("Pulumi.yaml", text)).unwrap()
    }

    #[test]
    fn chaining_then_unchaining_restores_the_file() {
        for compiler in [
            "cue export # why",
            "gen -- a\n      b",
            r#"'"my tool" ''a b'''"#,
            r#""sh -c \"a | b\"""#,
            ">- # why\n      cue\n      export",
            "|\r\n      cue\r\n      export\r",
        ] {
            let own = project(compiler);
            let chained = chain(&own, HOOK_COMMAND).unwrap();
            assert_eq!(chained.source.text.replace("pyamlfix compile -- ", ""), own.source.text);
            assert_eq!(unchain(&chained).unwrap().source.text, own.source.text);
        }
    }

    #[test]
    fn a_command_that_cannot_stand_unquoted_gets_quotes() {
        let own = unchain(&project("pyamlfix compile -- 'my tool' x")).unwrap();
        assert_eq!(Layout::read(&own).compiler, Some("'my tool' x"));
    }

    #[test]
    fn a_wrapped_hook_and_an_empty_command_are_left_alone() {
        for compiler in ["env A=1 pyamlfix compile -- x", "sh -c 'pyamlfix compile -- x'"] {
            assert!(unchain(&project(compiler)).is_none(), "{compiler}");
        }
        for compiler in ["''", "'# cue export'"] {
            assert!(chain(&project(compiler), HOOK_COMMAND).is_none(), "{compiler}");
        }
    }
}
