//! Lists a program's evaluation together with those of the components inside it, and names their
//! resources as Pulumi does.

use crate::eval::Evaluation;
use crate::ids::IdList;
use crate::program::{Resource, ResourceId, Resources};
use crate::text::Text;
use foldhash::HashSet;

/// The program itself, or one use of a component at any depth.
pub(crate) struct Scope<'e, 'a> {
    pub evaluation: &'e Evaluation<'a>,
    /// For a component, the index of the scope that uses it, and the resource there that does.
    pub caller: Option<(usize, ResourceId)>,
    /// A name for each resource that no other scope has. The program's own resources have their
    /// keys, and `page` inside the component `home` is `home-page`.
    pub names: IdList<Resources, Text>,
}

impl<'a> Evaluation<'a> {
    /// Returns this evaluation's scope first, and each component's scope after that of its caller.
    pub fn scopes(&self) -> Vec<Scope<'_, 'a>> {
        let names = self.program.resources.map(|it| Text::new(it.name.text().unwrap_or_default()));
        let mut scopes = vec![Scope { evaluation: self, caller: None, names }];
        if !self.instances.is_empty() {
            let mut taken = scopes.iter().flat_map(|scope| &scope.names).cloned().collect();
            self.add_instance_scopes((0, ""), &mut scopes, &mut taken);
        }
        scopes
    }

    /// `prefix` is what Pulumi puts before the names of this evaluation's resources.
    fn add_instance_scopes<'e>(
        &'e self,
        (index, prefix): (usize, &str),
        scopes: &mut Vec<Scope<'e, 'a>>,
        taken: &mut HashSet<Text>,
    ) {
        let urn_name = |resource: &Resource<'a>| resource.urn_name().text().unwrap_or_default();
        for (id, evaluation) in &self.instances {
            let prefix = format!("{prefix}{}-", urn_name(&self.program.resources[*id]));
            let names = evaluation.program.resources.map(|resource| {
                // Resources of different types, or with parents of different types, can share a name.
                let mut name = Text::from(format!("{prefix}{}", urn_name(resource)));
                if !taken.insert(name.clone()) {
                    let caller = scopes.get(index).map_or("", |scope| &scope.names[*id]);
                    let key = resource.name.text().unwrap_or_default();
                    name = format!("{name} ({key} in {caller})").into();
                }
                name
            });
            scopes.push(Scope { evaluation, caller: Some((index, *id)), names });
            evaluation.add_instance_scopes((scopes.len() - 1, &prefix), scopes, taken);
        }
    }
}
