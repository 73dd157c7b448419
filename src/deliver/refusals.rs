//! What the CLI refuses before it starts the language host, and the host before it evaluates.

use super::declared_type::refused_value;
use super::{Cause, Config, Stop, declarations};
use crate::config::{File, Key, Project, Reading, Release, Shape, Stack, read};
use crate::program::{Program, Reference, Slot, program_block};
use crate::text::shorten;
use crate::yaml::Node;

pub(super) fn by_cli(project: &Project<'_>, stack: &Stack<'_>, release: Release) -> Vec<Stop> {
    let mut stops = Vec::new();
    if let Some(file) = stack.file {
        unreadable_settings(project, file, release, &mut stops);
    }
    for declaration in
        project.declarations.iter().filter(|declaration| declaration.is_read_by_cli())
    {
        let Some(address) = project.address_of(declaration) else {
            let place = declaration.file.at(declaration.entry.key.span);
            stops
                .push(Stop::new(Cause::Declaration, place, "this is no config key").mend(KEY_MEND));
            continue;
        };
        let refused = declarations::refused(project, declaration, &address.key, release);
        stops.extend(
            refused.or_else(|| refused_value(project, stack, declaration, &address, release)),
        );
    }
    stops
}

const KEY_MEND: &str = "write `name` or `namespace:name`";

fn unreadable_settings(
    project: &Project<'_>,
    file: &File,
    release: Release,
    stops: &mut Vec<Stop>,
) {
    for (spelling, entry) in file.root().get("config").into_iter().flat_map(Node::entries) {
        let key = || Key::parse(spelling, project.name);
        if spelling.matches(':').count() > 1 && key().is_none() {
            let reason = format!("`{}` is no config key", shorten(spelling));
            stops.push(
                Stop::new(Cause::Declaration, file.at(entry.key.span), reason).mend(KEY_MEND),
            );
        }
        if let Some(node) = unreadable(&entry.value, release)
            && let Some(key) = key()
        {
            let reason =
                format!("the Pulumi CLI cannot read this value of `{}`", shorten(spelling));
            let stop = Stop::new(Cause::Value, file.at(node.span), reason).about(&key);
            stops.push(stop.mend("put it in quotes, with no tag"));
        }
    }
}

fn unreadable(node: &Node, release: Release) -> Option<&Node> {
    let is_unreadable = match node.scalar().map(read) {
        None => return node.children().find_map(|child| unreadable(child, release)),
        Some(Reading::Int(number)) => {
            i64::try_from(number).is_err() && !release.reads_unsigned_integers
        }
        Some(Reading::Float(number)) => !number.is_finite(),
        Some(reading) => reading == Reading::Invalid,
    };
    is_unreadable.then_some(node)
}

pub(super) fn by_host(program: &Program<'_>, config: &Config<'_>) -> Vec<Stop> {
    let stop = |span, reason: &str| Stop::new(Cause::Expression, program.place(span), reason);
    let mut stops: Vec<Stop> =
        program.refused.iter().map(|mistake| stop(mistake.span, &mistake.why)).collect();
    stops.extend(no_program(&program.project));
    stops.extend(nameless_program(program, config.release));
    let parameters = program.parameters.with_ids();
    let parameters: foldhash::HashSet<&str> = parameters
        .filter(|(id, _)| config.evaluates(program, *id))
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
            stops.push(stop(node.span, &reason).mend("rename this one"));
        }
    }
    stops
}

/// While it looks for plugins, an early host has no config, and needs the program's `name` to
/// look further for what a variable or a resource reads.
fn nameless_program(program: &Program<'_>, release: Release) -> Option<Stop> {
    if !release.has_early_host || program.project.section("name").is_some() {
        return None;
    }
    let of_variables = program.variables.iter().map(|variable| &variable.references);
    let of_resources = program.resources.iter().map(|resource| &resource.references);
    let is_undeclared = |reference: &&Reference| {
        reference.slot == Slot::Expression
            && !reference.is_placeholder()
            && reference.item.is_none()
            && reference.parameter.is_none()
            && reference.name != "pulumi"
    };
    let mut references = of_resources.chain(of_variables).flat_map(|ids| &program.references[*ids]);
    let place = program.place(references.find(is_undeclared)?.span);
    let reason = "the language host crashes on an undeclared key in a program with no `name`";
    Some(Stop::new(Cause::Expression, place, reason).mend("give this file the project's `name`"))
}

/// Without a compiler, the host reads only `Main.json`, `Main.yaml` or `Pulumi.yaml`.
fn no_program(project: &Project<'_>) -> Option<Stop> {
    let (file, name) = (&project.files.project, project.files.project.source.name());
    let is_unread = project.shape == Shape::Plain
        && project.files.main.is_none()
        && matches!(&*name, "Pulumi.yml" | "Pulumi.json");
    if !is_unread {
        return None;
    }
    let place = file.at(program_block(file.root())?.key.span);
    let stop = Stop::new(
        Cause::NoProgram,
        place,
        format!("the language host reads no program from {name}"),
    );
    Some(stop.mend(
        "move the program to Main.yaml, or give the project and stack files the extension .yaml",
    ))
}
