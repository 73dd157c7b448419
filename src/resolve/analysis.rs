//! Puts it together: each use of config, and what it amounts to on a stack.

use super::convert::Converter;
use super::declared::{self, Declarations, Declared};
use super::flow::{Flow, Site, Variables};
use super::need::Need;
use super::target::Target;
use super::walk::Walk;
use super::{Alias, Mention, Part, Problem, Reason, Type, alias};
use crate::pulumi::host::{self, Era, Raw};
use crate::pulumi::{Address, Found, Key, Lookup, Project, Stack, Veil};
use crate::schema::Schema;
use crate::text::{Location, OrderedMap};
use crate::yaml::{Node, Value};

/// How a program reads a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Placeholder(Option<Type>),
    Native,
    Alias { raw: Option<Raw>, strips_secrecy: bool },
}

#[derive(Clone)]
pub(crate) struct Use<'a> {
    pub mention: Mention<'a>,
    pub address: Address,
    pub route: Route,
    pub target: Target<'a>,
    /// Set for a reference to a variable that needs a type of its own: the variable's use.
    pub follows: Option<usize>,
    /// Another type that the same scalar must have, where no edit can give both.
    pub conflict: Option<Type>,
}

pub(crate) enum Verdict<'a> {
    Missing,
    Hidden(Veil),
    Invalid(Found<'a>, Problem),
    /// A native reference whose value no stated type bears on.
    Untyped(Found<'a>),
    Wanted(Found<'a>, Value),
}

impl<'a> Verdict<'a> {
    pub fn found(&self) -> Option<Found<'a>> {
        match self {
            Self::Missing | Self::Hidden(_) => None,
            Self::Invalid(found, _) | Self::Untyped(found) | Self::Wanted(found, _) => Some(*found),
        }
    }

    pub fn veil(&self) -> Option<Veil> {
        match self {
            Self::Hidden(veil) => Some(*veil),
            other => other.found()?.veil,
        }
    }
}

pub(crate) struct Analysis<'a> {
    pub project: &'a Project<'a>,
    pub schema: &'a Schema,
    pub declarations: Declarations<'a>,
    pub aliases: OrderedMap<&'a str, Alias<'a>>,
    pub uses: Vec<Use<'a>>,
    /// Placeholders that do not parse, with the reason.
    pub malformed: Vec<(Mention<'a>, String)>,
    pub cycles: Vec<Mention<'a>>,
    pub literals: Vec<Literal<'a>>,
}

/// An unquoted number or boolean in the program.
pub(crate) struct Literal<'a> {
    pub node: &'a Node,
    /// The type of each place that it ends up in.
    pub needs: Vec<Option<(Type, Reason)>>,
}

impl<'a> Analysis<'a> {
    /// Knows the declarations, and has not looked at the program.
    pub fn of_config(project: &'a Project<'a>, schema: &'a Schema) -> Self {
        Self {
            project,
            schema,
            declarations: Declarations::read(project),
            aliases: alias::find(project),
            uses: Vec::new(),
            malformed: Vec::new(),
            cycles: Vec::new(),
            literals: Vec::new(),
        }
    }

    pub fn new(project: &'a Project<'a>, schema: &'a Schema) -> Self {
        let mut analysis = Self::of_config(project, schema);
        let walk =
            Walk::program(project.program, schema, &|name| analysis.aliases.contains_key(name));
        let variables: Variables = (project
            .section("variables")
            .into_iter()
            .flat_map(Node::entries))
        .filter(|(name, _)| !analysis.aliases.contains_key(name) && !analysis.is_config(name))
        .map(|(name, entry)| (name, &entry.value))
        .collect();
        let flow = Flow { mentions: &walk.mentions, variables: &variables, schema };
        analysis.cycles =
            flow.cycles().iter().filter_map(|&at| walk.mentions.get(at).cloned()).collect();
        let sites = if analysis.cycles.is_empty() { flow.sites() } else { Default::default() };
        let sites_of = |node: &Node, inherits: bool| {
            sites.get(&node.span.start).filter(|_| inherits).map_or(&[][..], Vec::as_slice)
        };
        analysis.uses.reserve(walk.mentions.len());
        for mention in &walk.mentions {
            match analysis.subject(mention, &variables) {
                Ok(Some((address, route))) => {
                    let sites = sites_of(mention.node, mention.place.inherits);
                    analysis.add(mention, address, route, sites, &walk.mentions);
                }
                Ok(None) => {}
                Err(why) => analysis.malformed.push((mention.clone(), why)),
            }
        }
        for (node, place) in walk.literals {
            let needs = match sites_of(node, place.inherits) {
                [] => vec![place.need.ty()],
                sites => sites.iter().map(|site| site.need.ty()).collect(),
            };
            analysis.literals.push(Literal { node, needs });
        }
        analysis
    }

    /// Whether `${name}` reads config, which wins over a variable of the same name.
    pub fn is_config(&self, name: &str) -> bool {
        Key::parse(name, self.project.name).is_some_and(|key| self.project.keys.contains(&key))
    }

    /// Whether a variable has this key's name, and so stands in on stacks that lack the key.
    pub fn is_shadowing(&self, key: &Key) -> bool {
        self.project
            .section("variables")
            .is_some_and(|it| it.get(key.short(self.project.name)).is_some())
    }

    fn subject(
        &self,
        mention: &Mention<'a>,
        variables: &Variables<'a>,
    ) -> Result<Option<(Address, Route)>, String> {
        let project = self.project;
        let (root, path) = match &mention.part {
            Part::Malformed(why) => return Err(why.clone()),
            Part::Placeholder { key, ty } => {
                let wrong = "a key is `name` or `namespace:name`, with an optional path such as `.port` or `[0]`";
                let address = self.address(key).ok_or(wrong)?;
                return Ok(Some((address, Route::Placeholder(*ty))));
            }
            Part::Reference { root, path } => (root.as_str(), path.clone()),
        };
        if let Some(alias) = self.aliases.get(root) {
            let route = Route::Alias { raw: alias.raw, strips_secrecy: alias.strips_secrecy };
            return Ok(Some((Address { key: alias.key.clone(), path }, route)));
        }
        let is_resource = project.section("resources").is_some_and(|it| it.get(root).is_some());
        let other = root == "pulumi"
            || is_resource
            || variables.contains_key(root)
            || root.contains(":config:");
        let key = Key::parse(root, project.name).filter(|_| !other);
        Ok(key.map(|key| (Address { key, path }, Route::Native)))
    }

    /// A scalar in a variable takes the type of the places it ends up in. Where they differ, the
    /// references that read it directly become uses of their own.
    fn add(
        &mut self,
        mention: &Mention<'a>,
        address: Address,
        route: Route,
        sites: &[Site<'a>],
        all: &[Mention<'a>],
    ) {
        let declared = self.declared(&address);
        let choose = |need| Target::choose(route, need, declared);
        let class = |target: Target| target.ty().map(Type::raw);
        let whole = || sites.iter().filter(|site| site.rest.is_empty());
        let speaks = |site: &&Site<'a>| site.need.is_known() || choose(site.need).ty.is_some();
        let mut enclosed: Vec<&Site> =
            whole().filter(|site| site.reader.is_none()).filter(speaks).collect();
        enclosed.sort_by_key(|site| !site.need.is_known());
        let first = whole().find(|site| site.need.is_known()).or(whole().next());
        let agree = first
            .filter(|it| whole().all(|site| class(choose(site.need)) == class(choose(it.need))));
        let need = match (enclosed.first().copied().or(agree), first) {
            (Some(site), _) => site.need,
            (None, None) => mention.place.need,
            (None, Some(first)) if matches!(route, Route::Placeholder(_)) => {
                whole().find(|site| !site.need.is_known()).unwrap_or(first).need
            }
            (None, Some(_)) => Need::UNTOUCHED,
        };
        let target = choose(need);
        let known =
            enclosed.iter().filter(|site| site.need.is_known()).map(|site| choose(site.need));
        let conflict =
            known.filter(|other| class(*other) != class(target)).find_map(|other| other.ty());
        let index = self.uses.len();
        let follower = |site: &Site<'a>| {
            let mention = all.get(site.reader?)?.clone();
            let path = address.path.iter().chain(&site.rest).cloned().collect();
            let address = Address { key: address.key.clone(), path };
            let target_here = Target::choose(route, site.need, self.declared(&address));
            let pinned = matches!(route, Route::Placeholder(Some(_)));
            let differs = !pinned && (!site.rest.is_empty() || class(target_here) != class(target));
            differs.then_some(Use {
                mention,
                address,
                route,
                target: target_here,
                follows: Some(index),
                conflict: None,
            })
        };
        let followers: Vec<Use> = sites.iter().filter_map(follower).collect();
        self.uses.push(Use {
            mention: mention.clone(),
            address,
            route,
            target,
            follows: None,
            conflict,
        });
        self.uses.extend(followers);
    }

    /// Reads a key with an optional path, as a placeholder spells it.
    pub fn address(&self, spelling: &str) -> Option<Address> {
        declared::address(self.project, spelling)
    }

    pub fn declared(&self, address: &Address) -> Option<Declared<'a>> {
        self.declarations.get(self.project, address)
    }

    pub fn place(&self, used: &Use<'a>) -> Location {
        self.project.program.at(used.mention.span)
    }

    pub fn verdict(&self, used: &Use<'a>, stack: &Stack<'a>) -> Verdict<'a> {
        let found = match self.project.lookup(stack, &used.address) {
            Lookup::Missing => return Verdict::Missing,
            Lookup::Hidden(veil) => return Verdict::Hidden(veil),
            Lookup::Found(found) => found,
        };
        let converter = Converter { schema: self.schema, found, native: !used.is_placeholder() };
        match converter.convert(&used.target) {
            Err(problem) => Verdict::Invalid(found, problem),
            Ok(None) => Verdict::Untyped(found),
            Ok(Some(value)) if used.mention.whole => Verdict::Wanted(found, value),
            Ok(Some(Value::Number(number))) => {
                Verdict::Wanted(found, Value::string(number.to_string()))
            }
            Ok(Some(value)) if !value.is_structure() => {
                Verdict::Wanted(found, used.in_place(value))
            }
            Ok(Some(_)) => {
                let message =
                    format!("{} is a structure, and cannot stand inside text", found.written());
                let mend = "use the type `json`, or name one value in it".to_owned();
                Verdict::Invalid(found, Problem { span: found.node.span, message, mend })
            }
        }
    }

    /// One verdict for each of the project's stacks, in their order.
    pub fn verdicts(&self, used: &Use<'a>) -> Vec<Verdict<'a>> {
        self.project.stacks.iter().map(|stack| self.verdict(used, stack)).collect()
    }
}

impl Use<'_> {
    pub fn is_placeholder(&self) -> bool {
        matches!(self.route, Route::Placeholder(_))
    }

    /// A value as it comes out here: inside a longer string, the host prints it.
    pub fn in_place(&self, value: Value) -> Value {
        match value {
            Value::String(_) => value,
            _ if self.mention.whole => value,
            _ => Value::string(host::interpolate(&value)),
        }
    }

    /// What Pulumi alone delivers here, or `None` when it fails.
    pub fn delivered(&self, found: &Found<'_>, era: Era) -> Option<Value> {
        let value = match self.route {
            Route::Alias { raw: Some(raw), .. } => found.aliased(raw),
            _ => found.guessed(era),
        };
        value.map(|value| self.in_place(value))
    }
}
