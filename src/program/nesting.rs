//! Checks that local components, which may use other components, nest to a finite size.

use crate::config::{File, Files, LocalPlugin, Project, Shape};
use crate::diagnostic::{FatalError, Finding, REFERENCE_CYCLE};
use crate::text::shorten;
use crate::yaml::Node;
use foldhash::HashMap;
use std::sync::Arc;

const MAX_DEPTH: usize = 32;
/// The most bytes that a program's components may have in all, if each counts once for every use.
const MAX_EXPANDED_SIZE: usize = 64 << 20;

/// Fails if the components that a program or a whole plugin uses form a cycle, or are too deep or
/// large to evaluate.
pub(crate) fn check_nesting(project: &Project<'_>) -> Result<(), FatalError> {
    let files = project.files;
    if project.shape == Shape::Component {
        Ok(())
    } else if files.is_plugin() {
        let mut with_itself = files.clone();
        with_itself.plugins.insert(0, Arc::new(LocalPlugin::new(files.clone())));
        expand_all(&with_itself, &Vec::from_iter(files.component_files()))
    } else {
        expand_all(files, std::slice::from_ref(project.program))
    }
}

/// `files` has the plugins in which the components of `programs` are looked up.
fn expand_all(files: &Files, programs: &[File]) -> Result<(), FatalError> {
    let mut search = Search { files, path: Vec::new(), finished: HashMap::default() };
    let mut programs = programs.iter().filter(|_| !files.plugins.is_empty());
    programs.try_for_each(|program| search.expand(program).map(drop))
}

/// What the components inside one program add up to.
#[derive(Clone, Copy, Default)]
struct Expansion {
    size: usize,
    depth: usize,
}

struct Search<'a> {
    files: &'a Files,
    /// The components that are being expanded, outermost first, each with the type that names it.
    path: Vec<(&'a Files, &'a str)>,
    finished: HashMap<*const Files, Expansion>,
}

impl<'a> Search<'a> {
    fn expand(&mut self, program: &'a File) -> Result<Expansion, FatalError> {
        let resources = program.root().field("resources").into_iter().flat_map(Node::children);
        let mut total = Expansion::default();
        for ty in resources.filter_map(|resource| resource.field("type")) {
            let token = ty.text().unwrap_or_default();
            let Some(component) = self.files.local_component(token) else { continue };
            let refuse =
                |message: &str| Box::new(Finding::cannot_run(program.locate(ty.span), message));
            let too_deep = || refuse(&format!("components are nested more than {MAX_DEPTH} deep"));
            if let Some(cycle) = self.describe_cycle(component, token) {
                let finding = Finding::error(REFERENCE_CYCLE, program.locate(ty.span), cycle)
                    .label("Pulumi would create components without end")
                    .help("remove one of these uses");
                return Err(Box::new(finding));
            } else if self.path.len() >= MAX_DEPTH {
                return Err(too_deep());
            }
            let inner = self.expand_component(component, token)?;
            let span = component.project.root().span;
            total.size += inner.size + (span.end - span.start);
            total.depth = total.depth.max(inner.depth + 1);
            if total.depth > MAX_DEPTH {
                return Err(too_deep());
            } else if total.size > MAX_EXPANDED_SIZE {
                let limit = MAX_EXPANDED_SIZE >> 20;
                return Err(refuse(&format!("the components expand to more than {limit} MiB")));
            }
        }
        Ok(total)
    }

    fn expand_component(
        &mut self,
        component: &'a Files,
        token: &'a str,
    ) -> Result<Expansion, FatalError> {
        if let Some(known) = self.finished.get(&std::ptr::from_ref(component)) {
            return Ok(*known);
        }
        self.path.push((component, token));
        let expansion = self.expand(&component.project)?;
        self.path.pop();
        self.finished.insert(component, expansion);
        Ok(expansion)
    }

    /// Describes the cycle that a use of `component` closes, if it is being expanded already.
    fn describe_cycle(&self, component: &Files, token: &str) -> Option<String> {
        let start = self.path.iter().position(|(outer, _)| std::ptr::eq(*outer, component))?;
        let through =
            self.path.iter().skip(start + 1).map(|(_, token)| format!("`{}`", shorten(token)));
        let through = Vec::from_iter(through).join(", then ");
        let through = if through.is_empty() { through } else { format!(", through {through}") };
        Some(format!("the component `{}` contains itself{through}", shorten(token)))
    }
}
