//! Definitions outside the project's own files: in a local component, in a referenced project, and
//! in a file that a function reads.

use super::analysed::Analysed;
use super::mention::{Mention, MentionKind, Symbol};
use crate::config::{File, Files, Project, Step, component_name};
use crate::infer::ReferencedStack;
use crate::program::{Expr, ExprKind, Item, Program, Resource};
use crate::text::{Location, Named, OrderedSet, Source, Span};
use crate::yaml::Node;
use std::path::Path;
use std::sync::Arc;

/// Returns the definitions in other files of what is under the cursor. Empty if there are none.
pub(super) fn definitions<'a>(part: &'a Analysed<'a>, path: &Path, offset: usize) -> Vec<Location> {
    let find = || {
        let program = part.program()?;
        match part.mention_at(path, offset) {
            Some(mention) if offset > mention.name_location(program).span.end => {
                output_definitions(part, mention)
            }
            Some(_) => None,
            None => {
                let offset = program.project.program.offset_of(path, offset)?;
                let file = program.expressions().find_map(|expr| file_at(program, expr, offset));
                file.map(|file| vec![file]).or_else(|| resource_definitions(part, offset))
            }
        }
    };
    OrderedSet::from_iter(find().unwrap_or_default()).into_iter().collect()
}

/// Finds the output that a reference such as `${home.url}` or `${net.outputs["vpcId"]}` reads.
fn output_definitions<'a>(part: &'a Analysed<'a>, mention: &Mention<'_>) -> Option<Vec<Location>> {
    let (Symbol::Item(Item::Resource(id)), MentionKind::Reference(reference)) =
        (&mention.symbol, mention.kind)
    else {
        return None;
    };
    let resource = &part.program()?.resources[*id];
    match &reference.path[..] {
        [Step::Field(field), Step::Field(name), ..]
            if resource.is_stack_reference() && field == "outputs" =>
        {
            let names = referenced_stacks(part, resource).map(|target| target.project);
            let export = |project: String| {
                let files = part.files.repository.project_named(&project)?;
                entry_in(Project::read(&files, None).program, "outputs", name)
            };
            Some(OrderedSet::from_iter(names).into_iter().filter_map(export).collect())
        }
        [Step::Field(name), ..] => {
            Some(vec![entry_in(&component_of(&part.files, resource)?, "outputs", name)?])
        }
        _ => None,
    }
}

/// Finds what a resource's type, one of its property names or a stack reference's `name` stands for.
fn resource_definitions<'a>(part: &'a Analysed<'a>, offset: usize) -> Option<Vec<Location>> {
    let has_cursor = |node: &Node| node.span.touches(offset);
    let resource = part.program()?.resources.iter().find(|resource| has_cursor(resource.node))?;
    let mut properties = resource.node.field("properties").into_iter().flat_map(Node::entries);
    if resource.is_stack_reference() {
        let (_, name) = properties.find(|(name, _)| *name == "name")?;
        let stack_file = |target: ReferencedStack| {
            let files = part.files.repository.project_named(&target.project)?;
            let file =
                files.stacks.iter().find(|file| file.stack_name() == target.stack.as_deref());
            Some(file.unwrap_or(&files.project).locate(Span::at(0)))
        };
        return (has_cursor(&name.key) || has_cursor(&name.value))
            .then(|| referenced_stacks(part, resource).filter_map(stack_file).collect());
    }
    let component = component_of(&part.files, resource)?;
    Some(vec![if resource.node.field("type").is_some_and(has_cursor) {
        component.locate(component.component_entry()?.key.span)
    } else {
        let (name, _) = properties.find(|(_, entry)| has_cursor(&entry.key))?;
        entry_in(&component, "inputs", name)?
    }])
}

/// Returns the target of a stack reference on each stack where it is known.
fn referenced_stacks<'a>(
    part: &'a Analysed<'a>,
    resource: &'a Resource<'a>,
) -> impl Iterator<Item = ReferencedStack> {
    let evaluations = part.evaluations().iter();
    evaluations.filter_map(move |evaluation| ReferencedStack::from_resource(evaluation, resource))
}

/// Returns the local component that is the resource's type. In a plugin, that may be its own.
fn component_of(files: &Files, resource: &Resource<'_>) -> Option<File> {
    let (package, name) = component_name(resource.token?.text)?;
    let plugins = files.plugins.iter().map(|plugin| &plugin.files).chain([files]);
    let named = |file: &File| {
        file.component_entry().is_some_and(|entry| entry.name().eq_ignore_ascii_case(name))
    };
    let candidates = plugins
        .filter(|plugin| plugin.plugin_name() == package)
        .flat_map(|plugin| plugin.component_files().filter(named));
    // Prefer the exact spelling to one that differs in case.
    candidates.min_by_key(|file| file.component_entry().is_none_or(|entry| entry.name() != name))
}

/// Returns the location of the key `name` in a section such as `outputs`.
fn entry_in(file: &File, section: &str, name: &str) -> Option<Location> {
    Some(file.locate(file.root().field(section)?.mapping()?.get(name)?.key.span))
}

/// Returns the start of the file that a call at `offset` in `expr` reads, if that file exists.
fn file_at(program: &Program<'_>, expr: &Expr<'_>, offset: usize) -> Option<Location> {
    if let ExprKind::Call(function, arguments) = &expr.kind
        && function.reads_file()
        && expr.node.span.touches(offset)
        && let [argument] = &arguments[..]
        && let Some(written) = argument.node.text()
    {
        let (files, place) = (program.project.files, program.place(argument.node.span));
        let (beside, relative) = match written.split_once("}/") {
            Some(("${pulumi.cwd", rest)) => (&place.source, rest),
            Some(("${pulumi.rootDirectory", rest)) => (&files.project.source, rest),
            _ => (&place.source, argument.literal_text()?.as_str()),
        };
        let path = beside.path.parent()?.join(relative);
        let exists = files.disk.exists(&path);
        return exists
            .then(|| Location { source: Arc::new(Source::new(path, "")), span: Span::at(0) });
    }
    expr.children().find_map(|child| file_at(program, child, offset))
}
