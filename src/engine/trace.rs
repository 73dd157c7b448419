//! `drift`: traces a change back to the program and its config key, and says what settles it.

use super::session::{Reach, analyse};
use crate::drift::{Change, Kind};
use crate::pulumi::{Address, Files, Shape, Step, call, parse_path};
use crate::resolve::{Analysis, Decimal, Type, Use};
use crate::text::{Location, shorten};
use crate::yaml::Node;
use serde_json::Value as Json;

pub(crate) struct Advised {
    pub change: Change,
    pub place: Option<Location>,
    pub key: Option<String>,
    /// What to write at `place`.
    pub edit: Option<String>,
    pub advice: Option<String>,
}

/// With no project, or for a resource that is not in it, the advice is general.
pub(crate) fn advise(files: Option<&Files>, changes: Vec<Change>) -> Vec<Advised> {
    let general = |change: Change| {
        let advice = (change.kind != Kind::Real)
            .then(|| format!("write {}, as the provider reads it back", old(&change)));
        Advised { change, place: None, key: None, edit: None, advice }
    };
    let mut advised: Vec<Advised> = changes.into_iter().map(general).collect();
    if let Some(files) = files {
        // A project that does not load leaves the general advice.
        _ = analyse(files, None, Reach::KnownPrograms, |analysis| {
            let index = Index::new(analysis);
            advised.iter_mut().for_each(|it| _ = index.trace(it));
            Ok(())
        });
    }
    advised
}

fn old(change: &Change) -> String {
    shorten(&change.old.to_string())
}

struct Index<'a> {
    analysis: &'a Analysis<'a>,
    resources: foldhash::HashMap<&'a str, Vec<&'a Node>>,
    /// By the offset of their scalar.
    uses: foldhash::HashMap<usize, &'a Use<'a>>,
}

impl<'a> Index<'a> {
    fn new(analysis: &'a Analysis<'a>) -> Self {
        let mut resources: foldhash::HashMap<_, Vec<_>> = Default::default();
        for (key, entry) in
            analysis.project.section("resources").into_iter().flat_map(Node::entries)
        {
            let name = entry.value.field("name").and_then(Node::text).unwrap_or(key);
            resources.entry(name).or_default().push(&entry.value);
        }
        let uses =
            analysis.uses.iter().rev().map(|used| (used.mention.node.span.start, used)).collect();
        Self { analysis, resources, uses }
    }

    /// `urn:pulumi:STACK::PROJECT::TYPE::NAME`
    fn resource(&self, urn: &str) -> Option<&'a Node> {
        let [_, project, token, name] = urn.splitn(4, "::").collect::<Vec<_>>()[..] else {
            return None;
        };
        let last = |token: &str| token.rsplit(':').next().map(str::to_lowercase);
        let fits = |it: &&&Node| {
            it.field("type").and_then(Node::text).is_some_and(|it| last(it) == last(token))
        };
        self.resources
            .get(name)
            .filter(|_| project == self.analysis.project.name)?
            .iter()
            .find(fits)
            .copied()
    }

    /// The deepest node on the path, through variables, and the steps that are left.
    fn follow(&self, mut node: &'a Node, path: &[Step]) -> (&'a Node, Vec<Step>) {
        let mut rest: Vec<Step> = path.iter().rev().cloned().collect();
        for _ in 0..crate::yaml::MAX_DEPTH * 2 {
            let variable = || {
                let (root, steps, end) = parse_path(node.text()?.strip_prefix("${")?)?;
                let own = end == "}" && !self.uses.contains_key(&node.span.start);
                Some((
                    self.analysis.project.section("variables")?.get(&root).filter(|_| own)?,
                    steps,
                ))
            };
            let child = rest.last().filter(|_| call(node).is_none()).and_then(|it| it.child(node));
            match (child, variable()) {
                (Some(child), _) => (node, _) = (child, rest.pop()),
                (None, Some((value, steps))) => {
                    (node, ()) = (value, rest.extend(steps.into_iter().rev()))
                }
                (None, None) => break,
            }
        }
        rest.reverse();
        (node, rest)
    }

    fn trace(&self, advised: &mut Advised) -> Option<()> {
        let (project, change) = (self.analysis.project, &advised.change);
        let resource = self.resource(&change.resource)?;
        let (node, rest) =
            self.follow(resource.field("properties").unwrap_or(resource), &change.path);
        advised.place = Some(project.program.at(node.span));
        let used = self.uses.get(&node.span.start);
        advised.key = used.map(|used| {
            let path = used.address.path.iter().chain(&rest).cloned().collect();
            Address { key: used.address.key.clone(), path }.text(project.name)
        });
        let old = (change.kind != Kind::Real).then(|| old(change))?;
        let placeholder =
            |used: &Use<'_>| used.mention.whole && rest.is_empty() && project.shape != Shape::Plain;
        match (used, &advised.key, settling_type(change)) {
            (Some(used), Some(key), Some(ty)) if placeholder(used) => {
                advised.edit = Some(format!("$<config:{key}|{ty}>"))
            }
            (Some(used), Some(key), ty) if used.mention.whole => {
                let or = match ty {
                    Some(ty) if ty.respells() => {
                        format!(", or in a hooked or rendered project use `$<config:{key}|{ty}>`")
                    }
                    _ => String::new(),
                };
                let ty = if change.old.is_string() {
                    "string"
                } else if change.old.is_number() {
                    "number"
                } else {
                    "boolean"
                };
                advised.advice = Some(format!(
                    "set `{key}` to {old} in the stack file, declare it `{ty}` and run `pyamlfix`{or}"
                ));
            }
            (None, ..)
                if rest.is_empty() && node.text().is_some_and(|text| !text.contains("${")) =>
            {
                advised.edit = Some(change.old.to_string());
            }
            _ => {}
        }
        advised.advice = advised
            .edit
            .as_ref()
            .map(|edit| format!("write {}", shorten(edit)))
            .or(advised.advice.take());
        Some(())
    }
}

/// The placeholder type that gives the value as the provider reads it back.
fn settling_type(change: &Change) -> Option<Type> {
    let length = |json: &Json| json.to_string().len();
    match &change.old {
        Json::Number(_) if change.kind == Kind::Float32 => {
            (length(&change.old) > length(&change.new)).then_some(Type::Float32)
        }
        Json::Number(_) => Some(Type::Number),
        Json::Bool(flag) => change
            .new
            .as_str()
            .is_some_and(|it| it.eq_ignore_ascii_case(&flag.to_string()))
            .then_some(Type::Boolean),
        Json::String(text) if change.kind == Kind::Type && !text.contains('.') => {
            let printed = change.new.to_string();
            (printed == *text).then_some(Type::String)
        }
        Json::String(text) if change.kind != Kind::Float32 => {
            let places =
                u8::try_from(text.split_once('.').map_or(0, |(_, fraction)| fraction.len()))
                    .ok()?;
            let new = change.new.as_str().map_or(change.new.to_string(), str::to_owned);
            (Decimal::parse(&new)?.fixed(places)? == *text).then_some(Type::Decimal(places))
        }
        _ => None,
    }
}
