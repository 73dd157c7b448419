//! Follows an output of another stack or of a component to the places that supply its value.

use super::exports::{Export, Exports, Source, provider_type};
use super::{Exporter, StackOutputUse};
use crate::config::{Files, OtherProject, Primitive, Step};
use crate::eval::{Content, DeliveredValue, Marks};
use crate::program::Program;
use crate::text::Text;
use foldhash::HashMap;
use std::sync::Arc;

/// How likely Pulumi is to print a value with an exponent, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exponent {
    /// The value is no number, is a small constant, or nothing is known about it.
    #[default]
    Never,
    /// A small number that config or a caller sets.
    NotYet,
    /// A number that no file shows, or a hidden config value that Pulumi may take for one.
    Possible,
    Certain,
}

/// What is known about an output, over all the stacks that may supply it.
#[derive(Default)]
pub(crate) struct ImportedValue {
    /// The type on each of those stacks, if it is known.
    types: Vec<Option<Primitive>>,
    pub exponent: Exponent,
    /// True if the exported number already has other digits than were written.
    pub has_lost_digits: bool,
    pub may_be_null: bool,
    /// The names that the value has on its way, which hint at its size.
    pub names: Vec<Text>,
}

impl ImportedValue {
    /// Returns the type, if all the stacks agree on it.
    pub fn primitive(&self) -> Option<Primitive> {
        self.types.first().copied()?.filter(|ty| self.types.iter().all(|it| *it == Some(*ty)))
    }

    fn add(&mut self, ty: Option<Primitive>, exponent: Exponent) {
        self.types.push(ty);
        self.exponent = self.exponent.max(exponent);
    }

    fn add_name(&mut self, path: &[Step]) {
        self.names.extend(path.iter().rev().find_map(|step| match step {
            Step::Field(name) => Some(name.clone()),
            Step::Index(_) => None,
        }));
    }

    /// Adds an export that no further stack or component supplies. `inputs` are those that its
    /// component was given.
    fn add_export(&mut self, export: &Export<'_>, inputs: Option<&DeliveredValue>) {
        let Export { value, source, .. } = *export;
        let is_overridable = value.has_mark(Marks::OVERRIDABLE);
        let ty = value.primitive().filter(|_| !is_overridable);
        match source {
            _ if value.has_mark(Marks::FAILED) => self.add(None, Exponent::Never),
            Some(Source::Input { name, is_integer: true }) => {
                let path = [Step::Field(name.clone())];
                let given = inputs.and_then(|inputs| inputs.part(&path[0]));
                self.add_name(&path);
                self.add(Some(Primitive::Number), exponent_of(given.unwrap_or(value), false));
            }
            Some(Source::Key { .. }) if ty.is_none() && may_be_number(value) => {
                self.add(None, Exponent::Possible);
            }
            _ if value.primitive() == Some(Primitive::Number) => {
                self.has_lost_digits |= matches!(
                    source,
                    Some(
                        Source::Literal { has_lost_digits: true }
                            | Source::Key { has_lost_digits: true }
                    )
                );
                self.add(ty, exponent_of(value, !matches!(source, Some(Source::Key { .. }))));
            }
            _ => self.add(ty, Exponent::Never),
        }
    }
}

fn may_be_number(value: &DeliveredValue) -> bool {
    matches!(value.content(), Content::Unknown(None | Some(Primitive::Number)) | Content::Number(_))
}

fn exponent_of(number: &DeliveredValue, is_constant: bool) -> Exponent {
    match *number.content() {
        Content::Number(it) if it != 0.0 && !(1e-4..1e6).contains(&it.abs()) => Exponent::Certain,
        Content::Number(_) if is_constant => Exponent::Never,
        Content::Number(_) => Exponent::NotYet,
        _ => Exponent::Possible,
    }
}

/// Finds the projects and components whose outputs a program reads. It searches the repository only
/// when it is asked for a project.
pub(crate) struct Exporters<'a> {
    program: &'a Program<'a>,
    projects: HashMap<String, Option<Arc<OtherProject>>>,
    component_exports: HashMap<*const Files, Arc<Exports>>,
}

impl<'a> Exporters<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let (projects, component_exports) = Default::default();
        Self { program, projects, component_exports }
    }

    pub fn project(&mut self, name: &str) -> Option<Arc<OtherProject>> {
        let repository = &self.program.project.files.repository;
        let entry = self.projects.entry(name.to_owned());
        entry.or_insert_with(|| repository.other_project_named(name)).clone()
    }

    pub fn project_exports(&mut self, name: &str) -> Option<Arc<Exports>> {
        Exports::of_project(&*self.project(name)?)
    }

    /// Returns the exports of the local component that `token` names in the project `user`.
    fn component(&mut self, user: Option<&str>, token: &str) -> Option<Arc<Exports>> {
        let other = user.and_then(|user| self.project(user));
        let files = other.as_ref().map_or(self.program.project.files, |other| &other.files);
        let files = files.local_component(token)?;
        let evaluate = || Arc::new(Exports::evaluate(&self.program.with_files(files)));
        Some(self.component_exports.entry(files).or_insert_with(evaluate).clone())
    }

    /// Follows the output that `used` reads, through any number of stacks and components.
    pub fn value_of(&mut self, used: &StackOutputUse<'_>) -> ImportedValue {
        let (mut found, mut visited) = (ImportedValue::default(), HashMap::default());
        let mut pending = vec![(used.exporter.clone(), None, used.path.clone())];
        while let Some((exporter, user, path)) = pending.pop() {
            let (exports, stack, user, inputs) = match exporter {
                Exporter::Stack(target) => {
                    let exports = self.project_exports(&target.project);
                    (exports, target.stack, Some(target.project), None)
                }
                Exporter::Component { token, inputs } => {
                    (self.component(user.as_deref(), &token), None, user, inputs)
                }
            };
            let Some(exports) = exports else {
                found.add(None, Exponent::Never);
                continue;
            };
            found.add_name(&path);
            for stack in exports.stacks(stack.as_deref()) {
                // The key leaves out the path into the output, which a cycle may keep lengthening.
                let key = (std::ptr::from_ref(stack), path.first().cloned());
                let export = match visited.insert(key, path.clone()) {
                    Some(earlier) if earlier == path => continue,
                    Some(_) => None,
                    None => stack.find(&path),
                };
                let Some(export) = export else {
                    found.add(None, Exponent::Never);
                    continue;
                };
                let with_rest = |path: &[Step]| [path, &export.rest].concat();
                match export.source {
                    Some(Source::Stack(target, path)) => {
                        pending.push((Exporter::Stack(target.clone()), None, with_rest(path)));
                    }
                    Some(Source::Resource { token, inputs, path })
                        if self.component(user.as_deref(), token).is_some() =>
                    {
                        let (token, inputs) = (token.clone(), inputs.clone());
                        let component = Exporter::Component { token, inputs };
                        pending.push((component, user.clone(), with_rest(path)));
                    }
                    Some(
                        source @ (Source::Resource { path, .. } | Source::Invoke { path, .. }),
                    ) => {
                        let path = with_rest(path);
                        let (ty, is_optional) =
                            provider_type(&exports.schema, source, &path).unzip();
                        let is_number = ty == Some(Primitive::Number);
                        found.may_be_null |= is_optional == Some(true);
                        found.add_name(&path);
                        found.add(ty, if is_number { Exponent::Possible } else { Exponent::Never });
                    }
                    _ => found.add_export(&export, inputs.as_ref()),
                }
            }
        }
        found
    }
}
