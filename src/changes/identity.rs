//! Decides which resources of an old snapshot Pulumi recognises in the new one, and what it does
//! with the others.
//!
//! Pulumi knows a resource by its URN, which holds its name, its type and the types of its
//! ancestors. The key under `resources:` is only the default name. An alias gives a resource another
//! URN to be looked up by, and the resource's children inherit it.

use super::align::hash_value;
use super::change::{Deletion, Effect, IdentityPart, Successor};
use super::references::{entries_of, referenced_names};
use crate::schema::short_spelling;
use crate::text::{OrderedMap, OrderedSet, Text};
use crate::yaml::Value;
use foldhash::{HashMap, HashSet};

/// What is needed to read a stack's aliases, apart from its snapshots.
#[derive(Clone, Copy)]
pub(crate) struct StackContext<'c> {
    pub stack: &'c str,
    /// Returns a type as a URN spells it, such as `aws:s3/bucket:Bucket` for `aws:s3:Bucket`, if the
    /// provider's types are known.
    pub full_type: &'c (dyn Fn(&str) -> Option<String> + Sync),
}

/// A type together with the types of its ancestors, as an index into [`Types`].
type QualifiedType = usize;

/// Each qualified type once, as its parent's qualified type and its own short spelling.
#[derive(Default)]
struct Types(OrderedSet<(Option<QualifiedType>, String)>);

impl Types {
    fn child(&mut self, parent: Option<QualifiedType>, token: &str) -> QualifiedType {
        self.0.insert_full((parent, short_spelling(token))).0
    }

    fn own_type(&self, qualified: QualifiedType) -> String {
        self.0.get_index(qualified).map(|(_, own)| own.clone()).unwrap_or_default()
    }
}

/// The part of a URN that tells one stack's resources apart.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Urn {
    ty: QualifiedType,
    name: String,
}

/// The value of a boolean option.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Flag {
    #[default]
    Off,
    Unknown,
    On,
}

struct Resource<'v> {
    body: &'v Value,
    parent: Option<&'v str>,
    urn: Urn,
    /// `protect` and `retainOnDelete`, from the resource itself or else from its parent.
    protect: Flag,
    retain: Flag,
}

type Resources<'v> = OrderedMap<&'v str, Resource<'v>>;

fn text<'v>(map: &'v Value, field: &str) -> Option<&'v str> {
    if let Value::String(text) = map.get(field)? { Some(text) } else { None }
}

/// Looks up an option in any letter case, as the language host does.
fn option<'v>(body: &'v Value, name: &str) -> Option<&'v Value> {
    entries_of(body, "options").find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, it)| it)
}

fn own_flag(body: &Value, name: &str) -> Option<Flag> {
    Some(match option(body, name)? {
        Value::Bool(true) => Flag::On,
        Value::Bool(false) => Flag::Off,
        _ => Flag::Unknown,
    })
}

fn referenced_key(value: &Value) -> Option<&str> {
    let Value::String(text) = value else { return None };
    referenced_names(text).first().filter(|_| text.starts_with("${")).map(|(name, _)| *name)
}

fn parent_key(body: &Value) -> Option<&str> {
    option(body, "parent").and_then(referenced_key).or_else(|| text(body, "component"))
}

/// Reads a snapshot's resources, and lists each parent before its children.
fn read_resources<'v>(snapshot: &'v Value, types: &mut Types) -> Resources<'v> {
    let (mut resources, mut seen) = (Resources::default(), HashSet::default());
    let body_of = |key: &str| snapshot.get("resources")?.get(key);
    for (key, _) in entries_of(snapshot, "resources") {
        let ancestry = std::iter::successors(Some(key.as_str()), |key| parent_key(body_of(key)?));
        for key in Vec::from_iter(ancestry.take_while(|key| seen.insert(*key))).into_iter().rev() {
            let Some(body) = body_of(key) else { continue };
            let parent = parent_key(body).and_then(|parent| resources.get(parent));
            let ty =
                types.child(parent.map(|it| it.urn.ty), text(body, "type").unwrap_or_default());
            // Inside a component the key is the name, with a suffix in brackets if that is taken.
            let default_name = body.get("component").and(key.split(" (").next()).unwrap_or(key);
            let resource = Resource {
                body,
                parent: parent.and(parent_key(body)),
                urn: Urn { ty, name: text(body, "name").unwrap_or(default_name).to_owned() },
                protect: own_flag(body, "protect")
                    .or(parent.map(|it| it.protect))
                    .unwrap_or_default(),
                retain: own_flag(body, "retainOnDelete")
                    .or(parent.map(|it| it.retain))
                    .unwrap_or_default(),
            };
            resources.insert(key, resource);
        }
    }
    resources
}

/// Resolves the aliases of the new snapshot's resources, as Pulumi's engine does.
struct Aliases<'a, 'v> {
    types: &'a mut Types,
    resources: &'a Resources<'v>,
    context: StackContext<'a>,
    project: &'a str,
    /// The old URN of each resource that was found through an alias.
    followed: HashMap<&'v str, Urn>,
}

impl Aliases<'_, '_> {
    /// Returns the URNs that a resource's own aliases and its parent's stand for.
    fn of(&mut self, resource: &Resource<'_>) -> Vec<Urn> {
        let written = match option(resource.body, "aliases") {
            Some(Value::List(aliases)) => &aliases[..],
            _ => &[],
        };
        let mut urns = Vec::from_iter(written.iter().filter_map(|it| self.resolve(it, resource)));
        if let Some(key) = resource.parent
            && let (Some(parent), Some(former)) = (self.resources.get(key), self.followed.get(key))
        {
            for Urn { ty, name } in [std::slice::from_ref(&resource.urn), &urns].concat() {
                // A child that is named after its parent is taken to have been so before.
                let suffix = name.strip_prefix(&parent.urn.name);
                let name = suffix.map_or(name.clone(), |it| format!("{}{it}", former.name));
                urns.push(Urn {
                    ty: self.types.child(Some(former.ty), &self.types.own_type(ty)),
                    name,
                });
            }
        }
        urns
    }

    fn resolve(&mut self, alias: &Value, resource: &Resource<'_>) -> Option<Urn> {
        if let Value::String(urn) = alias.get("urn").unwrap_or(alias) {
            return self.parse_urn(urn);
        }
        let field = |name| text(alias, name).filter(|it| !it.is_empty());
        if field("stack").is_some_and(|it| it != self.context.stack)
            || field("project").is_some_and(|it| it != self.project)
            || field("type").is_some_and(|it| !self.is_full_type(it))
        {
            return None;
        }
        let parent = match alias.get("parent") {
            _ if alias.get("noParent") == Some(&Value::Bool(true)) => None,
            Some(parent) => match (referenced_key(parent), field("parent")?) {
                (Some(key), _) => {
                    Some(self.followed.get(key).or(self.resources.get(key).map(|it| &it.urn))?.ty)
                }
                (None, urn) if urn.contains("::pulumi:pulumi:Stack::") => None,
                (None, urn) => Some(self.parse_urn(urn)?.ty),
            },
            None => resource.parent.and_then(|key| self.resources.get(key)).map(|it| it.urn.ty),
        };
        let ty = self.types.child(parent, field("type").or(text(resource.body, "type"))?);
        Some(Urn { ty, name: field("name").unwrap_or(&resource.urn.name).to_owned() })
    }

    /// Reads `urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME`, if it can name a resource of this stack.
    fn parse_urn(&mut self, urn: &str) -> Option<Urn> {
        let mut parts = urn.strip_prefix("urn:pulumi:")?.splitn(4, "::");
        if parts.next()? != self.context.stack || parts.next()? != self.project {
            return None;
        }
        let mut ty = None;
        // A snapshot doubles each `$`.
        for token in parts.next()?.split("$$") {
            if !self.is_full_type(token) {
                return None;
            }
            ty = Some(self.types.child(ty, token));
        }
        Some(Urn { ty: ty?, name: parts.next()?.replace("$$", "$") })
    }

    /// False for a short spelling such as `aws:s3:Bucket`, which Pulumi does not expand in an alias.
    fn is_full_type(&self, token: &str) -> bool {
        let full = (self.context.full_type)(token);
        let full = full.filter(|full| short_spelling(full) == short_spelling(token));
        token.split(':').count() == 3 && full.is_none_or(|full| full == token)
    }
}

/// How a resource of the old snapshot relates to one of the new.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    SameUrn,
    Alias,
    /// Pulumi sees two resources, and the user probably sees one.
    Guess,
}

/// For each key of the old snapshot that has a counterpart, that one's key.
type Links<'v> = HashMap<&'v str, (&'v str, Link)>;

fn link_by_urn<'v>(old: &Resources<'v>, mut aliases: Aliases<'_, 'v>) -> Links<'v> {
    let (new, mut links) = (aliases.resources, Links::default());
    let mut unclaimed: HashMap<&Urn, &str> = old.iter().map(|(key, it)| (&it.urn, *key)).collect();
    let mut others = Vec::new();
    for (key, resource) in new {
        // A broken program can have one URN twice, so a resource is first compared with itself.
        let claimed = unclaimed.remove(&resource.urn);
        match old.get(key).filter(|it| it.urn == resource.urn).map(|_| *key).or(claimed) {
            Some(old_key) => _ = links.insert(old_key, (*key, Link::SameUrn)),
            None => others.push((*key, resource)),
        }
    }
    for (key, resource) in others {
        let mut urns = aliases.of(resource).into_iter();
        if let Some((old_key, urn)) = urns.find_map(|urn| Some((unclaimed.remove(&urn)?, urn))) {
            links.insert(old_key, (key, Link::Alias));
            aliases.followed.insert(key, urn);
        }
    }
    links
}

/// Links a deleted and a created resource if they are the only two with the same key, or else with
/// the same content, or else with the same type.
fn link_by_guess<'v>(sides: [&Resources<'v>; 2], links: &mut Links<'v>) {
    let traits: [fn(&str, &Value) -> u64; 3] = [
        |key, _| hash_value(&Value::string(key)),
        |_, body| hash_value(body),
        |_, body| body.get("type").map_or(0, hash_value),
    ];
    for trait_of in traits {
        let linked: [HashSet<&str>; 2] =
            [links.keys().copied().collect(), links.values().map(|(key, _)| *key).collect()];
        let mut groups: HashMap<u64, [Vec<&str>; 2]> = HashMap::default();
        for (side, resources) in sides.into_iter().enumerate() {
            for (key, it) in resources.iter().filter(|(key, _)| !linked[side].contains(*key)) {
                groups.entry(trait_of(key, it.body)).or_default()[side].push(*key);
            }
        }
        for [deleted, created] in groups.values() {
            if let ([deleted], [created]) = (&deleted[..], &created[..]) {
                links.insert(deleted, (created, Link::Guess));
            }
        }
    }
}

/// What becomes of one resource of the old snapshot.
pub(super) struct Fate {
    pub old_key: Text,
    /// The key of the resource to compare it with, if there is one.
    pub new_key: Option<Text>,
    /// True if Pulumi takes the two for one resource.
    pub is_kept: bool,
    pub effects: Vec<Effect>,
}

pub(super) fn fates(old: &Value, new: &Value, context: StackContext<'_>) -> Vec<Fate> {
    let (mut types, project) = (Types::default(), text(new, "project").unwrap_or_default());
    let [old, new] = [old, new].map(|snapshot| read_resources(snapshot, &mut types));
    let followed = HashMap::default();
    let aliases = Aliases { types: &mut types, resources: &new, context, project, followed };
    let mut links = link_by_urn(&old, aliases);
    link_by_guess([&old, &new], &mut links);
    let fates = old.iter().map(|(old_key, before)| {
        let link = links.get(old_key).and_then(|(key, link)| Some((*key, new.get(key)?, *link)));
        let effects = match link {
            None if is_in_unseen_component(before, &new) => Vec::new(),
            None => vec![Effect::Deleted(before.deletion(), None)],
            Some((key, after, Link::Guess)) => {
                let successor = if key == *old_key {
                    Successor::SameKey(before.changed_part(after))
                } else {
                    Successor::OtherKey(key.into())
                };
                vec![Effect::Deleted(before.deletion(), Some(successor))]
            }
            Some((key, after, link)) => {
                let (old_key, by_alias) =
                    ((key != *old_key).then(|| Text::new(old_key)), link == Link::Alias);
                let kept =
                    (old_key.is_some() || by_alias).then_some(Effect::Kept { old_key, by_alias });
                kept.into_iter().chain(before.lost_protection(after)).collect()
            }
        };
        Fate {
            old_key: Text::new(old_key),
            new_key: link.map(|(key, ..)| key.into()),
            is_kept: link.is_some_and(|(.., link)| link != Link::Guess),
            effects,
        }
    });
    fates.collect()
}

/// True if the resource's component is still used, but the new snapshot does not show its inside.
fn is_in_unseen_component(resource: &Resource<'_>, new: &Resources<'_>) -> bool {
    let component = text(resource.body, "component").and_then(|key| new.get(key));
    component.is_some_and(|component| component.body.get("outputs").is_none())
}

impl Resource<'_> {
    /// The options that count are the old ones, since Pulumi reads them from its state.
    fn deletion(&self) -> Deletion {
        let inherits = |name| own_flag(self.body, name).is_none();
        match (self.protect, self.retain) {
            _ if self.body.get("get").is_some() => Deletion::Forgets,
            (Flag::On, _) => Deletion::Refuses { is_inherited: inherits("protect") },
            (Flag::Unknown, _) => Deletion::MayRefuse,
            (_, Flag::On) => Deletion::Retains { is_inherited: inherits("retainOnDelete") },
            _ => Deletion::Deletes,
        }
    }

    fn changed_part(&self, new: &Self) -> IdentityPart {
        if self.body.get("type") != new.body.get("type") {
            IdentityPart::Type
        } else if self.urn.name != new.urn.name {
            IdentityPart::Name
        } else {
            IdentityPart::Parent
        }
    }

    fn lost_protection(&self, new: &Self) -> Option<Effect> {
        (new.protect < self.protect).then(|| Effect::Unprotected {
            was_inherited: [self, new].iter().all(|it| own_flag(it.body, "protect").is_none()),
            is_certain: (self.protect, new.protect) == (Flag::On, Flag::Off),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::parse;

    fn is_kept(old: &str, new: &str) -> bool {
        let [old, new] = [old, new].map(|it| parse(&format!("project: app\nresources: {{{it}}}")));
        let full_type = |token: &str| token.starts_with("aws:s3").then(|| "aws:s3/b:B".to_owned());
        let context = StackContext { stack: "dev", full_type: &full_type };
        fates(&old, &new, context).iter().all(|fate| fate.is_kept)
    }

    #[test]
    fn an_alias_counts_only_if_it_spells_the_old_urn() {
        for (alias, expected) in [
            ("{name: a}", true),
            ("{name: a, type: 'aws:s3/b:B', stack: dev}", true),
            ("'urn:pulumi:dev::app::aws:s3/b:B::a'", true),
            ("{urn: 'urn:pulumi:dev::app::aws:s3/b:B::a'}", true),
            ("{name: c}", false),
            ("{name: a, project: other}", false),
            ("{name: a, type: 'aws:s3:B'}", false),
            ("'urn:pulumi:prod::app::aws:s3/b:B::a'", false),
            ("a", false),
        ] {
            let new = format!("b: {{type: 'aws:s3:B', options: {{aliases: [{alias}]}}}}");
            assert_eq!(is_kept("a: {type: 'aws:s3:B'}", &new), expected, "{alias}");
        }
    }

    #[test]
    fn a_components_resources_inherit_its_alias() {
        let old = "a: {type: 'w:S', outputs: {}}, a-page: {type: 'p:T', component: a}";
        let new = "b-page: {type: 'p:T', component: b}, b: {type: 'w:S', outputs: {}";
        assert!(is_kept(old, &format!("{new}, options: {{aliases: [{{name: a}}]}}}}")));
        assert!(!is_kept(old, &format!("{new}}}")));
    }

    #[test]
    fn a_cycle_of_parents_terminates() {
        let cycle = "a: {options: {parent: '${b}'}}, b: {options: {parent: '${a}'}}";
        assert!(is_kept(cycle, cycle));
    }
}
