//! `drift`: traces a change back to the program and its config key, and says what settles it.

use super::read;
use crate::config::{Address, Files, Shape, Step, Type};
use crate::deliver::Release;
use crate::drift::{Change, Kind};
use crate::infer::{Decimal, Survey, Use};
use crate::program::{Expr, ExprKind, Item, Program, ReceiverPart, Resource};
use crate::text::{Location, shorten};
use crate::yaml::{MAX_DEPTH, Node};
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
    // A project that does not load leaves the general advice.
    if let Some(Ok(program)) = files.map(|files| read::program(files, None)) {
        let survey = Survey::new(&program, program.project.selected(None), Release::CURRENT);
        let index = Index::new(&survey);
        advised.iter_mut().for_each(|it| _ = index.trace(it));
    }
    advised
}

fn old(change: &Change) -> String {
    shorten(&change.old.to_string())
}

struct Index<'s, 'a> {
    program: &'a Program<'a>,
    resources: foldhash::HashMap<&'a str, Vec<&'a Resource<'a>>>,
    /// By the offset of the scalar that their origin stands in.
    uses: foldhash::HashMap<usize, &'s Use<'a>>,
}

impl<'s, 'a> Index<'s, 'a> {
    fn new(survey: &'s Survey<'a>) -> Self {
        let mut resources: foldhash::HashMap<_, Vec<_>> = Default::default();
        for resource in &survey.program.resources {
            let name = resource.node.field("name").unwrap_or(resource.name);
            resources.entry(name.text().unwrap_or_default()).or_default().push(resource);
        }
        let uses = survey.uses.iter().rev().map(|used| (used.origin.node.span.start, used));
        Self { program: survey.program, resources, uses: uses.collect() }
    }

    /// `urn:pulumi:STACK::PROJECT::TYPE::NAME`
    fn resource(&self, urn: &str) -> Option<&'a Resource<'a>> {
        let [_, project, token, name] = urn.splitn(4, "::").collect::<Vec<_>>()[..] else {
            return None;
        };
        let last = |token: &str| token.rsplit(':').next().map(str::to_lowercase);
        let named = self.resources.get(name).filter(|_| project == self.program.project.name)?;
        named.iter().copied().find(|it| it.token.is_some_and(|it| last(it.text) == last(token)))
    }

    /// The deepest expression on the path, through variables, and the steps that are left.
    fn follow(&self, mut expr: &'a Expr<'a>, path: &[Step]) -> (&'a Node, Vec<Step>) {
        let mut rest = path.to_vec();
        for _ in 0..MAX_DEPTH * 2 {
            if let Some(part) = rest.first().and_then(|step| expr.part(step)) {
                rest.remove(0);
                expr = part;
            } else if let ExprKind::Reference(id) = expr.kind
                && !self.uses.contains_key(&expr.node.span.start)
                && let Some(reference) = self.program.references.get(id)
                && let Some(Item::Variable(index)) = reference.item
                && let Some(variable) = self.program.variables.get(index)
            {
                rest.splice(..0, reference.path.iter().cloned());
                expr = &variable.value;
            } else {
                break;
            }
        }
        (expr.node, rest)
    }

    fn trace(&self, advised: &mut Advised) -> Option<()> {
        let (project, change) = (&self.program.project, &advised.change);
        let resource = self.resource(&change.resource)?;
        let receivers = self.program.receivers.get(resource.receivers.clone())?;
        let (node, rest) = match receivers.iter().find(|it| it.part == ReceiverPart::Value) {
            Some(properties) => self.follow(&properties.expr, &change.path),
            None => (resource.node, change.path.clone()),
        };
        advised.place = Some(project.program.at(node.span));
        let used = self.uses.get(&node.span.start);
        advised.key = used.map(|used| {
            Address::whole(&used.address.key).join(&used.origin.path).join(&rest).text(project.name)
        });
        let old = (change.kind != Kind::Real).then(|| old(change))?;
        let placeholder =
            |used: &Use<'_>| used.origin.whole && rest.is_empty() && project.shape != Shape::Plain;
        match (used, &advised.key, settling_type(change)) {
            (Some(used), Some(key), Some(ty)) if placeholder(used) => {
                advised.edit = Some(format!("$<config:{key}|{ty}>"))
            }
            (Some(used), Some(key), ty) if used.origin.whole => {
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
