//! What the project file says about the other files, and the shape that this gives a project.

use super::{File, Files, Role, literal};
use crate::yaml::{Node, Value};
use std::path::Path;

pub(crate) const HOOK: &str = "pyamlfix compile";
/// The hook's flag for bindings that bring no deprecation warning, and need Pulumi 3.198.
pub(crate) const NO_DEPRECATED: &str = "--no-deprecated";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Plain,
    Hooked,
    Rendered,
    /// One component of a plugin that is written in YAML. Its callers give it its values.
    Component,
    /// Another language, or the output of another compiler: we cannot see the program.
    Foreign,
}

impl Shape {
    /// Whether `render` or the hook stands between the program and Pulumi.
    pub fn is_resolved(self) -> bool {
        matches!(self, Self::Hooked | Self::Rendered)
    }
}

/// What the project file says about where the other files are.
pub(crate) struct Layout<'a> {
    pub name: &'a str,
    pub is_yaml: bool,
    pub compiler: Option<&'a str>,
    /// Whether the program is every YAML file in the folder `main`.
    pub merges: bool,
    pub main: &'a str,
    pub stack_folder: &'a str,
}

impl<'a> Layout<'a> {
    pub fn read(project: &'a File) -> Self {
        let root = project.root();
        let text = |key: &str| root.get(key).and_then(Node::text);
        let runtime = root.get("runtime");
        let language = super::file::runtime(root).and_then(Node::text);
        let option = |name: &str| runtime?.get("options")?.get(name);
        Self {
            merges: option("merge").map(literal) == Some(Value::Bool(true)),
            name: text("name").unwrap_or_default(),
            is_yaml: language.is_none_or(|language| language.eq_ignore_ascii_case("yaml")),
            compiler: option("compiler").and_then(Node::text),
            main: text("main").unwrap_or_default(),
            stack_folder: text("stackConfigDir")
                .or_else(|| text("config").filter(|text| !matches!(*text, "null" | "~")))
                .unwrap_or_default(),
        }
    }

    pub fn shape(&self, files: &Files) -> Shape {
        match self.compiler {
            _ if matches!(files.project.role, Role::Component(_)) => Shape::Component,
            _ if !self.is_yaml || files.is_plugin() => Shape::Foreign,
            _ if files.is_rendered() => Shape::Rendered,
            Some(_) if self.is_hooked() => Shape::Hooked,
            Some(_) => Shape::Foreign,
            None => Shape::Plain,
        }
    }

    fn compiler_words(&self) -> impl Iterator<Item = &str> {
        self.compiler.unwrap_or_default().split([' ', '"', '\'', '\\'])
    }

    fn is_hooked(&self) -> bool {
        let is_pyamlfix =
            |word: &&str| Path::new(word).file_stem().is_some_and(|name| name == "pyamlfix");
        self.compiler_words().skip_while(|word| !is_pyamlfix(word)).any(|word| word == "compile")
    }

    pub fn has_no_deprecated_flag(&self) -> bool {
        let mut hook_words = self.compiler_words().take_while(|word| *word != "--");
        self.is_hooked() && hook_words.any(|word| word == NO_DEPRECATED)
    }

    /// Whether the program is in another language, or is made by another compiler.
    pub fn has_unseen_program(&self, files: &Files) -> bool {
        self.shape(files) == Shape::Foreign || !self.has_program_file()
    }

    /// Whether the program stands in a file that we can read.
    pub fn has_program_file(&self) -> bool {
        let chained =
            self.compiler_words().skip_while(|text| *text != "compile").any(|text| text == "--");
        self.is_yaml && (self.compiler.is_none() || self.is_hooked() && !chained)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    fn project(compiler: &str) -> File {
        let text =
            format!("name: app\nruntime: {{name: yaml, options: {{compiler: '{compiler}'}}}}");
        File::parse(Role::Project, Source::new("Pulumi.yaml", text)).unwrap()
    }

    #[test]
    fn the_compiler_decides_the_shape_and_whether_we_can_read_the_program() {
        for (compiler, shape, has_program_file) in [
            ("pyamlfix compile", Shape::Hooked, true),
            (r#""C:\Program Files\pyamlfix.exe" compile"#, Shape::Hooked, true),
            ("pyamlfix compile -- cue export", Shape::Hooked, false),
            ("cue export", Shape::Foreign, false),
            ("my-pyamlfix compile", Shape::Foreign, false),
        ] {
            let files = Files::new(project(compiler));
            let layout = Layout::read(&files.project);
            assert_eq!(layout.shape(&files), shape, "{compiler}");
            assert_eq!(layout.has_program_file(), has_program_file, "{compiler}");
        }
    }
}
