//! Project-wide checks: required fields, the Pulumi version, and programs merged from several
//! files.

use super::plugin::{check_input_defaults, check_plugin_files};
use super::records::RecordChecker;
use super::{StructureError, StructureErrorKind};
use crate::config::{
    File, Host, Layout, MERGED_SECTIONS, Project, Release, Role, Shape, required_minor,
};
use crate::grammar::PulumiReaction;
use crate::text::{Command, Help, Span, help, is_typo_of, shorten};
use crate::yaml::{Entry, Node};
use foldhash::{HashMap, HashSet};

pub(crate) fn check_project<'a>(project: &Project<'a>) -> Vec<StructureError<'a>> {
    let file = &project.files.project;
    if file.role == Role::Project && project.files.is_plugin() {
        return check_plugin_files(file, &project.files.plugin_files);
    }
    let mut errors = Vec::from_iter(check_required_version(project));
    match file.role {
        Role::Project => errors.extend(check_required_fields(file)),
        Role::Component(_) => errors.extend(check_input_defaults(file)),
        _ => {}
    }
    if project.releases.primary.host >= Host::PARSES_DESCRIPTIONS {
        errors.extend(StructureError::in_descriptions(project));
    }
    let option =
        file.root().get("runtime").and_then(|runtime| runtime.get("options")?.field_entry("merge"));
    let Some(option) = option.filter(|_| Layout::read(file).merges_files) else {
        return errors;
    };
    let conflict = |message: String, help: Help| {
        StructureError::new(
            StructureErrorKind::ConflictingFields,
            file,
            option.key.span,
            message,
            help,
        )
    };
    if Layout::read(file).compiler.is_some() {
        errors.push(conflict(
            "Pulumi refuses `merge` beside `compiler`".to_owned(),
            help!["delete `compiler`, and run ", Command::DEFAULT, " before each deployment"],
        ));
    } else if let Some(oldest) =
        configured_release(project).filter(|release| !release.installs_host_apart)
    {
        errors.push(conflict(
            format!("the `pulumi` setting allows Pulumi {oldest}, which cannot merge files"),
            "raise the `pulumi` setting, or put the program in one file".into(),
        ));
    } else if let Some(stack) = find_conflicting_stack_file(project) {
        let message = format!(
            "Pulumi would merge {} into the program, and refuse its keys there",
            stack.source.file_name()
        );
        errors.push(conflict(
            message,
            "move the program to its own folder, and add `main: FOLDER` to the project file".into(),
        ));
    }
    errors.extend(check_merged_files(project.program));
    errors
}

/// Reports a project file without `name` or `runtime`. A misspelt field counts as present, since it
/// is reported separately. A file not named `Pulumi*` needs no `runtime`, as it is not a project.
fn check_required_fields(file: &File) -> Option<StructureError<'_>> {
    let has = |name: &str| file.root().entries().any(|(field, _)| is_typo_of(field, name));
    let missing = |field: &str, help| {
        let (start, message) =
            (Span::at(file.source.content_start()), format!("the project has no `{field}`"));
        StructureError::new(StructureErrorKind::MalformedField, file, start, message, help)
    };
    match (has("name"), has("runtime")) {
        (false, true) => Some(missing("name", "add `name: NAME` at the top level")),
        (true, false) if has("resources") && file.source.file_name().starts_with("Pulumi") => {
            Some(missing("runtime", "add `runtime: yaml`").with_reaction(PulumiReaction::Deletes))
        }
        _ => None,
    }
}

impl<'a> StructureError<'a> {
    /// Returns the errors of the hosts that parse a declaration's `description` as an expression.
    /// They see only the declarations in the program's own files.
    pub(crate) fn in_descriptions(project: &Project<'a>) -> Vec<Self> {
        let is_in_program = |file: &File| {
            file.is_same_file(project.program)
                || project.program.real_files().any(|real| real.is_same_file(file))
        };
        let mut errors = Vec::new();
        for declaration in &project.declarations {
            if project.shape == Shape::Foreign || !is_in_program(declaration.file) {
                continue;
            }
            let with_items =
                std::iter::successors(Some(&declaration.entry.value), |node| node.field("items"));
            for description in with_items.filter_map(|node| node.field_entry("description")) {
                RecordChecker::new(declaration.file, &mut errors).check_literal_text(description);
            }
        }
        for error in &mut errors {
            error.message += &format!(", from language host {}", Host::PARSES_DESCRIPTIONS);
        }
        errors
    }
}

/// Returns the oldest Pulumi version in use, from the `pulumi:` setting.
fn configured_release(project: &Project<'_>) -> Option<Release> {
    Release::parse(&project.settings.pulumi.as_ref()?.text).ok()
}

/// Reports a `requiredVersion` that excludes the version in the `pulumi:` setting.
fn check_required_version<'a>(project: &Project<'a>) -> Option<StructureError<'a>> {
    let range = project.section("pulumi")?.field("requiredVersion")?;
    let (oldest, required) = (configured_release(project)?, required_minor(project)?);
    let message =
        format!("the `pulumi` setting says that {oldest} is in use, which is older than this");
    (oldest.minor < required).then(|| {
        StructureError::new(
            StructureErrorKind::ConflictingFields,
            project.program,
            range.span,
            message,
            "raise the `pulumi` setting, or lower `requiredVersion`",
        )
    })
}

/// Returns a stack file next to the program that `merge` would fail on. Merging turns its keys into
/// declarations, and the host refuses a key that has a namespace or is in two files.
fn find_conflicting_stack_file<'a>(project: &Project<'a>) -> Option<&'a File> {
    let folder = project.program.source.path.parent();
    let declared = project.program.real_files().filter_map(|file| file.root().field("config"));
    let mut names: HashSet<&str> = declared.flat_map(Node::entries).map(|(name, _)| name).collect();
    let mut beside =
        project.files.stacks.iter().filter(|stack| stack.source.path.parent() == folder);
    beside.find(|stack| {
        stack
            .root()
            .get("config")
            .into_iter()
            .flat_map(Node::entries)
            .any(|(name, _)| name.contains(':') || !names.insert(name))
    })
}

/// Reports names defined in two of the merged files, and sections that Pulumi reads only in the
/// first.
fn check_merged_files(program: &File) -> Vec<StructureError<'_>> {
    let (mut first_file, mut errors) = (HashMap::<(String, &str), &File>::default(), Vec::new());
    for (index, file) in program.members.iter().map(|member| &member.file).enumerate() {
        for (section, block) in file.root().entries() {
            let section = section.to_ascii_lowercase();
            let entries: Vec<(&str, &Entry)> = match section.as_str() {
                "name" | "description" => vec![("", block)],
                "configuration" | "pulumi" if index > 0 => {
                    errors.push(ignored_section_error(file, block));
                    continue;
                }
                name if MERGED_SECTIONS.contains(&name) => block.value.entries().collect(),
                _ => continue,
            };
            for (name, entry) in entries {
                let first = *first_file.entry((section.clone(), name)).or_insert(file);
                if !first.is_same_file(file) {
                    let message = format!(
                        "`{}` is also in {}",
                        shorten(entry.key_text()),
                        first.source.file_name()
                    );
                    errors.push(StructureError::new(
                        StructureErrorKind::DuplicateName,
                        file,
                        entry.key.span,
                        message,
                        "keep it in one of the two files",
                    ));
                }
            }
        }
    }
    errors
}

fn ignored_section_error<'a>(file: &'a File, block: &'a Entry) -> StructureError<'a> {
    let name = block.key_text();
    let message = format!("Pulumi reads `{name}` only in the first of the files that it merges");
    let help = if name == "configuration" && file.role == Role::Main {
        "rename it to `config`"
    } else {
        "move it to the file whose name sorts first"
    };
    StructureError::at_entry(StructureErrorKind::MisplacedField, file, block, message, help)
        .with_reaction(PulumiReaction::Ignores)
}
