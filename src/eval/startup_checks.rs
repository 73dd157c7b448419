//! The checks that Pulumi makes before it evaluates anything: first in the CLI, and then in the
//! language host.

use super::declared_type::check_value;
use super::{Config, Failure, FailureCause, declaration_checks};
use crate::config::{
    File, Host, Key, Layout, Project, Release, ResolvedScalar, Shape, Stack, resolve_scalar,
};
use crate::grammar::PulumiReaction;
use crate::program::{Program, Reference, Slot, StructureErrorKind, find_program_section};
use crate::schema::Token;
use crate::text::shorten;
use crate::yaml::Node;

/// Returns the failures that the CLI finds in the stack file and the config declarations.
pub(super) fn check_as_cli(
    program: &Program<'_>,
    stack: &Stack<'_>,
    release: Release,
) -> Vec<Failure> {
    let (project, mut failures) = (&program.project, Vec::new());
    if let Some(file) = stack.file {
        check_stack_file(project, file, release, &mut failures);
    }
    for declaration in
        project.declarations.iter().filter(|declaration| declaration.is_read_by_cli())
    {
        let Some(key_path) = project.key_path_of(declaration) else {
            let place = declaration.place_of_key();
            failures.push(
                Failure::new(
                    FailureCause::RejectedDeclaration,
                    place,
                    "this is not a valid config key",
                )
                .with_help(KEY_HELP),
            );
            continue;
        };
        let failure =
            declaration_checks::check_declaration(project, declaration, &key_path.key, release);
        failures.extend(
            failure.or_else(|| check_value(program, stack, declaration, &key_path, release)),
        );
    }
    failures
}

const KEY_HELP: &str = "write `name` or `namespace:name`";

/// Reports the keys and values in a stack file that the CLI cannot parse.
fn check_stack_file(
    project: &Project<'_>,
    file: &File,
    release: Release,
    failures: &mut Vec<Failure>,
) {
    for (spelling, entry) in file.root().get("config").into_iter().flat_map(Node::entries) {
        let key = || Key::parse(spelling, project.name);
        if spelling.matches(':').count() > 1 && key().is_none() {
            let reason = format!("`{}` is not a valid config key", shorten(spelling));
            failures.push(
                Failure::new(
                    FailureCause::RejectedDeclaration,
                    file.locate(entry.key.span),
                    reason,
                )
                .with_help(KEY_HELP),
            );
        }
        if let Some(node) = find_unreadable_scalar(&entry.value, release)
            && let Some(key) = key()
        {
            let reason =
                format!("the Pulumi CLI cannot read this value of `{}`", shorten(spelling));
            let failure = Failure::new(FailureCause::RejectedValue, file.locate(node.span), reason)
                .with_key(&key);
            failures.push(failure.with_help("put it in quotes, with no tag"));
        }
    }
}

/// Finds the first scalar that the CLI cannot parse, such as `.inf`.
fn find_unreadable_scalar(node: &Node, release: Release) -> Option<&Node> {
    let is_unreadable = match node.scalar().map(resolve_scalar) {
        None => return node.children().find_map(|child| find_unreadable_scalar(child, release)),
        Some(ResolvedScalar::Int(number)) => {
            i64::try_from(number).is_err() && !release.reads_unsigned_integers
        }
        Some(ResolvedScalar::Float(number)) => !number.is_finite(),
        Some(resolved) => resolved == ResolvedScalar::Invalid,
    };
    is_unreadable.then_some(node)
}

/// Returns the failures that the host finds while loading the program, such as structure errors and
/// duplicate names.
pub(super) fn check_as_host(program: &Program<'_>, config: &Config<'_>) -> Vec<Failure> {
    let fatal = program
        .structure_errors
        .iter()
        .filter(|error| matches!(error.reaction, PulumiReaction::Fails | PulumiReaction::Deletes));
    let mut failures: Vec<Failure> = fatal
        .map(|error| {
            let cause = if error.reaction == PulumiReaction::Fails {
                FailureCause::ProgramStructure
            } else {
                FailureCause::DroppedResource
            };
            Failure::new(cause, error.place(), error.message.as_str())
        })
        .collect();
    failures.extend(check_program_file_name(&program.project, config.release));
    failures.extend(check_merged_stack_files(&program.project, config.stack));
    failures.extend(program.tokens.iter().filter_map(|token| check_type_token(program, token)));
    failures.extend(check_key_named_pulumi(config));
    failures.extend(check_prefix_without_name(program));
    failures.extend(check_nameless_program(program, config.release));
    let parameters = program.parameters.with_ids();
    let parameters: foldhash::HashSet<&str> = parameters
        .filter(|(id, _)| config.evaluates_parameter(program, *id))
        .map(|(_, parameter)| parameter.declaration.spelling)
        .collect();
    let resources = program.project.section("resources");
    let variables = program.variables.iter().map(|variable| (variable.name, resources));
    for (node, others) in
        variables.chain(program.resources.iter().map(|resource| (resource.name, None)))
    {
        let name = node.text().unwrap_or_default();
        let is_resource = others.is_some_and(|node| node.get(name).is_some());
        if name == "pulumi" || parameters.contains(name) || is_resource {
            let reason = format!("the name `{}` is taken", shorten(name));
            failures.push(
                Failure::new(
                    FailureCause::StructureError(StructureErrorKind::DuplicateName),
                    program.place(node.span),
                    reason,
                )
                .with_help("rename this one"),
            );
        }
    }
    failures
}

/// Reports a resource type or function that the project's own schema lacks. A built-in table is not
/// enough for a failure, since the plugin that Pulumi runs may be newer.
fn check_type_token(program: &Program<'_>, token: &Token<'_>) -> Option<Failure> {
    let catalogue = program
        .schema
        .catalogue_if_missing(token)
        .filter(|catalogue| !catalogue.schema_source.is_built_in())?;
    Some(Failure::new(
        FailureCause::SchemaMismatch,
        program.place(token.node.span),
        catalogue.schema_source.missing_token_message(token),
    ))
}

fn check_key_named_pulumi(config: &Config<'_>) -> Option<Failure> {
    let key = Key::parse("pulumi", config.project.name)?;
    let set = config.stack.entries.get(&key).map(|setting| setting.place_of_key());
    let declared = || {
        config.project.declarations_of(&key).next().map(|declaration| declaration.place_of_key())
    };
    let failure = Failure::new(
        FailureCause::StructureError(StructureErrorKind::DuplicateName),
        set.or_else(declared)?,
        "the name `pulumi` is taken by the language",
    );
    (config.project.shape != Shape::Foreign).then(|| failure.with_help("rename the key"))
}

/// Returns the references that the host follows when it sorts the program, and that name nothing
/// defined in the program.
fn tracked_config_references<'p, 'a>(
    program: &'p Program<'a>,
) -> impl Iterator<Item = &'p Reference<'a>> {
    let of_variables = program.variables.iter().map(|variable| variable.references);
    let of_resources = program.resources.iter().map(|resource| resource.references);
    let references = of_resources.chain(of_variables).flat_map(|ids| &program.references[ids]);
    references.filter(|reference| {
        reference.slot == Slot::Expression
            && !reference.is_placeholder()
            && !reference.candidates.is_defined_in_program()
    })
}

/// Reports `${project:key}` in a program with no `name`, which is where the host gets the project
/// prefix from. Only plain projects are affected, since the hook adds the `name`.
fn check_prefix_without_name(program: &Program<'_>) -> Option<Failure> {
    let project = &program.project;
    if project.shape != Shape::Plain || project.section("name").is_some() {
        return None;
    }
    let has_the_prefix = |reference: &&Reference| {
        reference
            .candidates
            .key()
            .is_some_and(|key| key.is_in_project(project.name) && key.full_name() == reference.name)
    };
    let reference = tracked_config_references(program).find(has_the_prefix)?;
    let reason = format!(
        "the language host finds `{}` only in a program that has the project's `name`",
        shorten(&reference.name)
    );
    let failure = Failure::new(
        FailureCause::StructureError(StructureErrorKind::MalformedReference),
        program.place(reference.span),
        reason,
    );
    Some(failure.with_help("leave the prefix out, or give this file the project's `name`"))
}

/// Reports a crash of early hosts. They have no config while they look for plugins, and need the
/// program's `name` to look further for a key that a variable or resource reads.
fn check_nameless_program(program: &Program<'_>, release: Release) -> Option<Failure> {
    if !release.has_early_host || program.project.section("name").is_some() {
        return None;
    }
    let place = program.place(tracked_config_references(program).next()?.span);
    let reason = "the language host crashes on an undeclared key in a program with no `name`";
    Some(
        Failure::new(FailureCause::Expression, place, reason)
            .with_help("give this file the project's `name`"),
    )
}

/// Reports a program in a file that the host does not read. Without a compiler, it reads only
/// `Main.json`, `Main.yaml`, `Pulumi.yaml` and, in recent releases, `Pulumi.yml`.
fn check_program_file_name(project: &Project<'_>, release: Release) -> Option<Failure> {
    let file = project.files.main.as_ref().unwrap_or(&project.files.project);
    let name = file.source.file_name();
    let needs_newer_host = name == "Pulumi.yml" && release.host < Host::READS_PULUMI_YML;
    let is_unread = project.shape == Shape::Plain && (name == "Pulumi.json" || needs_newer_host);
    if !is_unread {
        return None;
    }
    let place = file.locate(find_program_section(file.root())?.key.span);
    let mut reason = format!("the language host reads no program from {name}");
    let mut help = if project.files.main.is_some() {
        "rename this file to Main.yaml"
    } else {
        "move the program to Main.yaml, or give the project and stack files the extension .yaml"
    }
    .to_owned();
    if needs_newer_host {
        reason += &format!(" before its version {}", Host::READS_PULUMI_YML);
        help += "; or, if everyone uses Pulumi 3.278 or later, say so with the `pulumi` setting";
    }
    Some(Failure::new(FailureCause::NoProgram, place, reason).with_help(help))
}

/// Reports a key that only another stack sets, if `merge` makes that stack's file part of the
/// program. The host takes the key for a declaration, and requires a value for it on every stack.
fn check_merged_stack_files(project: &Project<'_>, stack: &Stack<'_>) -> Option<Failure> {
    let layout = Layout::read(&project.files.project);
    let is_fully_known = stack.name.is_some() && stack.hidden_reason_for_unset_keys().is_none();
    if !layout.merges_files || layout.compiler.is_some() || !is_fully_known {
        return None;
    }
    let folder = project.program.source.path.parent();
    let is_merged =
        |other: &&Stack<'_>| other.file.is_some_and(|file| file.source.path.parent() == folder);
    let mut entries = project.stacks.iter().filter(is_merged).flat_map(|other| &other.entries);
    let (key, entry) = entries.find(|(key, _)| {
        !stack.entries.contains_key(*key) && !project.defaults.entries.contains_key(*key)
    })?;
    let reason = format!(
        "Pulumi merges {} into the program, so every stack needs a value for `{}`",
        entry.file.source.file_name(),
        shorten(key.short_name(project.name))
    );
    let cause = FailureCause::StructureError(StructureErrorKind::ConflictingFields);
    Some(Failure::new(cause, entry.place_of_key(), reason).with_help(
        "move the program to its own folder, and add `main: FOLDER` to the project file",
    ))
}
