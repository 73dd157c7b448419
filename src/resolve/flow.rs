//! Follows values through `variables:` to the places that use them.

use super::need::Need;
use super::walk::{Place, descend};
use super::{Mention, Part};
use crate::pulumi::{Step, call};
use crate::schema::Schema;
use crate::text::OrderedMap;
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};

/// A place that a scalar in a variable ends up in.
#[derive(Clone)]
pub(super) struct Site<'a> {
    pub need: Need<'a>,
    /// The mention that reads just this scalar, as opposed to a structure or call around it.
    pub reader: Option<usize>,
    /// The path that the reader takes into the scalar's value.
    pub rest: Vec<Step>,
}

pub(super) type Variables<'a> = OrderedMap<&'a str, &'a Node>;

pub(super) struct Flow<'a, 'b> {
    pub mentions: &'b [Mention<'a>],
    pub variables: &'b Variables<'a>,
    pub schema: &'a Schema,
}

impl<'a> Flow<'a, '_> {
    fn variable<'m>(&self, mention: &'m Mention<'a>) -> Option<(usize, &'a Node, &'m [Step])> {
        let Part::Reference { root, path } = &mention.part else { return None };
        let (index, _, node) = self.variables.get_full(root.as_str())?;
        Some((index, node, path))
    }

    /// One mention for each set of variables that are defined by each other.
    pub fn cycles(&self) -> Vec<usize> {
        let nodes: Vec<&Node> = self.variables.values().copied().collect();
        let mut edges = vec![Vec::new(); nodes.len()];
        for (index, mention) in self.mentions.iter().enumerate() {
            let owner = nodes.partition_point(|node| node.span.end <= mention.span.start);
            let inside = nodes.get(owner).is_some_and(|node| node.span.start <= mention.span.start);
            if let (Some(edges), Some((to, ..)), true) =
                (edges.get_mut(owner), self.variable(mention), inside)
            {
                edges.push((to, index));
            }
        }
        let (mut open, mut seen) = (HashSet::default(), HashSet::default());
        let mut cycles = Vec::new();
        for start in 0..nodes.len() {
            let mut trail = Vec::from_iter(seen.insert(start).then_some(start));
            while let Some(&at) = trail.last() {
                open.insert(at);
                match edges.get_mut(at).and_then(Vec::pop) {
                    Some((to, mention)) if open.contains(&to) => cycles.push(mention),
                    Some((to, _)) => trail.extend(seen.insert(to).then_some(to)),
                    None => _ = (open.remove(&at), trail.pop()),
                }
            }
        }
        cycles
    }

    /// The sites of each scalar in a variable, by its offset. There must be no cycle.
    pub fn sites(&self) -> HashMap<usize, Vec<Site<'a>>> {
        let in_variable = |mention: &&Mention| mention.place.inherits;
        let mut links: Links = (self.mentions.iter().filter(in_variable))
            .filter_map(|mention| {
                let (_, node, path) = self.variable(mention)?;
                Some((mention.node.span.start, (node, path)))
            })
            .collect();
        skip_renamings(&mut links);
        let readers = self.mentions.iter().enumerate().filter(|(_, it)| !in_variable(it));
        let mut work: Vec<(&Node, Site)> = readers
            .filter_map(|(index, mention)| {
                let (_, node, path) = self.variable(mention)?;
                Some((
                    node,
                    Site { need: mention.place.need, reader: Some(index), rest: path.to_vec() },
                ))
            })
            .collect();
        work.reverse();
        let mut sites: HashMap<usize, Vec<Site>> = HashMap::default();
        let mut walked = HashSet::default();
        while let Some((node, mut site)) = work.pop() {
            if node.scalar().is_some() {
                match links.get(&node.span.start) {
                    Some((variable, path)) => {
                        site.rest.splice(..0, path.iter().cloned());
                        work.push((variable, site));
                    }
                    None => sites.entry(node.span.start).or_default().push(site),
                }
            } else if !site.rest.is_empty() {
                let child = site.rest.remove(0).child(node).filter(|_| call(node).is_none());
                work.extend(child.map(|child| (child, site)));
            } else if walked.insert((node.span, site.need.identity())) {
                let place = Place { need: site.need, inherits: true, ..Place::default() };
                descend(node, place, self.schema, &mut |child, place| {
                    let site = Site { need: place.need, reader: None, rest: Vec::new() };
                    work.extend(place.inherits.then_some((child, site)));
                });
            }
        }
        sites
    }
}

/// The variable and path that a scalar in a variable reads, by the scalar's offset.
type Links<'a, 'm> = HashMap<usize, (&'a Node, &'m [Step])>;

/// Points each link past variables that only rename another, so that a chain is walked once.
fn skip_renamings(links: &mut Links<'_, '_>) {
    let starts: Vec<usize> = links.keys().copied().collect();
    for start in starts {
        let Some(&(mut end, _)) = links.get(&start) else { continue };
        let mut trail = vec![start];
        while let Some(&(next, [])) = end.scalar().and(links.get(&end.span.start)) {
            trail.push(end.span.start);
            end = next;
        }
        for at in trail {
            links.entry(at).and_modify(|link| link.0 = end);
        }
    }
}
