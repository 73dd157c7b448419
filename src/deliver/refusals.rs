//! What the CLI refuses before it starts the language host, and the host before it evaluates.

use super::declared_type::refused_value;
use super::{Cause, Config, Stop, declarations};
use crate::config::{File, Key, Project, Reading, Release, Shape, Stack, read};
use crate::grammar::Reaction;
use crate::program::{Program, Reference, SlipKind, Slot, program_block};
use crate::schema::Token;
use crate::text::shorten;
use crate::yaml::Node;

pub(super) fn by_cli(program: &Program<'_>, stack: &Stack<'_>, release: Release) -> Vec<Stop> {
    let (project, mut stops) = (&program.project, Vec::new());
    if let Some(file) = stack.file {
        unreadable_settings(project, file, release, &mut stops);
    }
    for declaration in
        project.declarations.iter().filter(|declaration| declaration.is_read_by_cli())
    {
        let Some(address) = project.address_of(declaration) else {
            let place = declaration.place_of_key();
            stops
                .push(Stop::new(Cause::Declaration, place, "this is no config key").mend(KEY_MEND));
            continue;
        };
        let refused = declarations::refused(project, declaration, &address.key, release);
        stops.extend(
            refused.or_else(|| refused_value(program, stack, declaration, &address, release)),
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
    let fatal = program
        .slips
        .iter()
        .filter(|slip| matches!(slip.reaction, Reaction::Stops | Reaction::Deletes));
    let mut stops: Vec<Stop> = fatal
        .map(|slip| {
            let cause = if slip.reaction == Reaction::Stops { Cause::Form } else { Cause::Dropped };
            Stop::new(cause, slip.place(), slip.message.as_str())
        })
        .collect();
    stops.extend(no_program(&program.project, config.release));
    stops.extend(program.tokens.iter().filter_map(|token| unknown_type(program, token)));
    stops.extend(key_named_pulumi(config));
    stops.extend(prefix_with_no_name(program));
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
            stops.push(
                Stop::new(Cause::Slip(SlipKind::DuplicateName), program.place(node.span), reason)
                    .mend("rename this one"),
            );
        }
    }
    stops
}

/// A built-in table cannot tell what the plugin that Pulumi runs has.
fn unknown_type(program: &Program<'_>, token: &Token<'_>) -> Option<Stop> {
    let catalogue = program
        .schema
        .catalogue_without(token)
        .filter(|catalogue| !catalogue.authority.is_built_in())?;
    Some(Stop::new(Cause::Mismatch, program.place(token.node.span), catalogue.lack_of(token)))
}

fn key_named_pulumi(config: &Config<'_>) -> Option<Stop> {
    let key = Key::parse("pulumi", config.project.name)?;
    let set = config.stack.settings.get(&key).map(|setting| setting.place_of_key());
    let declared =
        || config.project.declared(&key).next().map(|declaration| declaration.place_of_key());
    let stop = Stop::new(
        Cause::Slip(SlipKind::DuplicateName),
        set.or_else(declared)?,
        "the name `pulumi` is taken by the language",
    );
    (config.project.shape != Shape::Foreign).then(|| stop.mend("rename the key"))
}

/// The references that the host follows when it sorts the program.
fn followed<'p, 'a>(program: &'p Program<'a>) -> impl Iterator<Item = &'p Reference<'a>> {
    let of_variables = program.variables.iter().map(|variable| variable.references);
    let of_resources = program.resources.iter().map(|resource| resource.references);
    let references = of_resources.chain(of_variables).flat_map(|ids| &program.references[ids]);
    references.filter(|reference| {
        reference.slot == Slot::Expression
            && !reference.is_placeholder()
            && !reference.candidates.is_defined_in_program()
    })
}

/// The host learns the project's prefix from the program's own `name`. The hook adds that.
fn prefix_with_no_name(program: &Program<'_>) -> Option<Stop> {
    let project = &program.project;
    if project.shape != Shape::Plain || project.section("name").is_some() {
        return None;
    }
    let has_the_prefix = |reference: &&Reference| {
        reference
            .candidates
            .key()
            .is_some_and(|key| key.is_of(project.name) && key.full() == reference.name)
    };
    let reference = followed(program).find(has_the_prefix)?;
    let reason = format!(
        "the language host finds `{}` only in a program that has the project's `name`",
        shorten(&reference.name)
    );
    let stop =
        Stop::new(Cause::Slip(SlipKind::MalformedReference), program.place(reference.span), reason);
    Some(stop.mend("leave the prefix out, or give this file the project's `name`"))
}

/// While it looks for plugins, an early host has no config, and needs the program's `name` to
/// look further for what a variable or a resource reads.
fn nameless_program(program: &Program<'_>, release: Release) -> Option<Stop> {
    if !release.has_early_host || program.project.section("name").is_some() {
        return None;
    }
    let place = program.place(followed(program).next()?.span);
    let reason = "the language host crashes on an undeclared key in a program with no `name`";
    Some(Stop::new(Cause::Expression, place, reason).mend("give this file the project's `name`"))
}

/// Without a compiler, the host reads only `Main.json`, `Main.yaml` or `Pulumi.yaml`, and of late `Pulumi.yml`.
fn no_program(project: &Project<'_>, release: Release) -> Option<Stop> {
    let (file, name) = (&project.files.project, project.files.project.source.name());
    let is_unread = project.shape == Shape::Plain
        && project.files.main.is_none()
        && (name == "Pulumi.json" || name == "Pulumi.yml" && !release.reads_pulumi_yml);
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
