//! The local YAML components that a program uses, each parsed once as a program of its own.

use super::{ExprKind, InputGroup, Program, ResourceId, check_nesting};
use crate::config::{Declaration, Files, Key, Step};
use crate::schema::Schema;
use crate::text::OrderedMap;
use crate::yaml::Value;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The components that have been parsed so far, by the address of their files.
type Parsed<'a> = HashMap<*const Files, Arc<Program<'a>>>;

/// A component's input that a caller may leave out. The host then reads the stack's key of the same
/// name, and takes the input's default only if the stack does not set that key.
pub(crate) struct OmittedInput<'a> {
    /// The type of a resource that omits the input, such as `web:Site`.
    pub token: &'a str,
    pub component: Arc<Program<'a>>,
    pub declaration: Declaration<'a>,
}

impl<'a> Program<'a> {
    /// Links each resource whose type is a local component to that component's program. A component
    /// that is checked on its own gets no links, and neither does a program that fails
    /// `check_nesting`.
    pub(super) fn with_components(self) -> Self {
        let files = self.project.files;
        let can_expand =
            !files.plugins.is_empty() && !files.is_plugin() && check_nesting(&self.project).is_ok();
        if !can_expand {
            return self;
        }
        let linked = self.link_components(files, &mut Parsed::default());
        Self { omitted_inputs: linked.find_omitted_inputs(), ..linked }
    }

    /// `caller` has the files of the project that is deployed, whose plugins serve every level.
    fn link_components(mut self, caller: &'a Files, parsed: &mut Parsed<'a>) -> Self {
        let schema = self.schema.clone();
        let used = self.resources.with_ids().filter_map(|(id, resource)| {
            let files = caller.local_component(resource.token?.text)?;
            Some((id, parse_component(files, &schema, caller, parsed)))
        });
        self.components = used.collect();
        let mut seen = HashSet::default();
        for (_, component) in self.components.iter().filter(|(_, it)| seen.insert(Arc::as_ptr(it)))
        {
            self.packages.extend(&component.packages);
        }
        self
    }

    /// Returns the components that the program uses at any depth, each once.
    pub fn used_components(&self) -> Vec<&Program<'a>> {
        let (mut found, mut seen, mut next) = (vec![self], HashSet::default(), 0);
        while let Some(&program) = found.get(next) {
            let inner = program.components.iter().map(|(_, component)| component);
            found.extend(inner.filter(|it| seen.insert(Arc::as_ptr(it))).map(Arc::as_ref));
            next += 1;
        }
        found.split_off(1)
    }

    /// Returns the input group of a resource's `properties`.
    pub fn properties_of(&self, resource: ResourceId) -> Option<&InputGroup<'a>> {
        self.input_groups[self.resources[resource].input_groups]
            .iter()
            .find(|it| it.is_properties())
    }

    fn find_omitted_inputs(&self) -> OrderedMap<Key, Vec<OmittedInput<'a>>> {
        let (mut omitted, mut seen) = (OrderedMap::<_, Vec<_>>::default(), HashSet::default());
        for caller in [self].into_iter().chain(self.used_components()) {
            for (resource, component) in &caller.components {
                let properties = caller.properties_of(*resource);
                for declaration in component.parameters.iter().map(|it| &it.declaration) {
                    let step = Step::Field(declaration.spelling.into());
                    let given = properties.and_then(|group| group.expr.child_at(&step));
                    let is_given =
                        given.is_some_and(|it| !matches!(it.kind, ExprKind::Literal(Value::Null)));
                    if !is_given
                        && seen.insert(std::ptr::from_ref(declaration))
                        && let Some(key) = Key::parse(declaration.spelling, self.project.name)
                    {
                        let token = caller.resources[*resource].token.map_or("", |it| it.text);
                        let (component, declaration) = (component.clone(), *declaration);
                        omitted.entry(key).or_default().push(OmittedInput {
                            token,
                            component,
                            declaration,
                        });
                    }
                }
            }
        }
        omitted
    }
}

fn parse_component<'a>(
    files: &'a Files,
    callers_schema: &Schema,
    caller: &'a Files,
    parsed: &mut Parsed<'a>,
) -> Arc<Program<'a>> {
    if let Some(known) = parsed.get(&std::ptr::from_ref(files)) {
        return known.clone();
    }
    let untyped = Program::untyped(files);
    let schema = callers_schema.for_component(&untyped.tokens);
    let program = Arc::new(untyped.with_schema(schema).link_components(caller, parsed));
    parsed.insert(files, program.clone());
    program
}
