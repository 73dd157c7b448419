//! What the CLI refuses before it starts the language host, and the host before it evaluates.

use super::{Cause, Config, Release, Stop, cli};
use crate::config::{
    Address, Declaration, File, Key, Project, Reading, Stack, Step, is_secret, read,
};
use crate::program::Program;
use crate::text::{list, shorten};
use crate::yaml::{Node, quote};

const ATTRIBUTES: [&str; 6] = ["type", "items", "description", "secret", "default", "value"];

pub(super) fn by_cli(project: &Project<'_>, stack: &Stack<'_>, release: Release) -> Vec<Stop> {
    let mut stops = Vec::new();
    if let Some(file) = stack.file {
        unreadable_settings(project, file, release, &mut stops);
    }
    for declaration in project.declarations.iter().filter(|it| it.is_read_by_cli()) {
        let Some(address) = project.address_of(declaration) else {
            let why = ("this is no config key".to_owned(), KEY_MEND.to_owned());
            stops.push(refuse(declaration, &declaration.entry.key, why));
            continue;
        };
        let refused = refused_declaration(project, declaration, &address.key, release);
        stops.extend(
            refused.or_else(|| refused_value(project, stack, declaration, &address, release)),
        );
    }
    stops
}

const KEY_MEND: &str = "write `name` or `namespace:name`";

fn unreadable_settings(
    project: &Project<'_>,
    file: &File,
    release: Release,
    stops: &mut Vec<Stop>,
) {
    for (spelling, entry) in file.root().get("config").into_iter().flat_map(Node::entries) {
        let key = || Key::parse(spelling, project.name);
        if spelling.matches(':').count() > 1 && key().is_none() {
            let reason = format!("`{}` is no config key", shorten(spelling));
            stops.push(
                Stop::new(Cause::Declaration, file.at(entry.key.span), reason).mend(KEY_MEND),
            );
        }
        if let (Some(node), Some(key)) = (unreadable(&entry.value, release), key()) {
            let reason =
                format!("the Pulumi CLI cannot read this value of `{}`", shorten(spelling));
            let stop = Stop::new(Cause::Value, file.at(node.span), reason).about(&key);
            stops.push(stop.mend("put it in quotes, with no tag"));
        }
    }
}

fn unreadable(node: &Node, release: Release) -> Option<&Node> {
    let is_unreadable = match node.scalar().map(read) {
        None => return node.children().find_map(|child| unreadable(child, release)),
        Some(Reading::Int(number)) => {
            i64::try_from(number).is_err() && !release.reads_unsigned_integers()
        }
        Some(Reading::Float(number)) => !number.is_finite(),
        Some(reading) => reading == Reading::Invalid,
    };
    is_unreadable.then_some(node)
}

/// A reason and its mend.
type Why = (String, String);

fn refuse(declaration: &Declaration<'_>, node: &Node, (reason, mend): Why) -> Stop {
    Stop::new(Cause::Declaration, declaration.file.at(node.span), reason).mend(mend)
}

fn why(reason: &str, mend: &str) -> Why {
    (format!("Pulumi refuses {reason}"), mend.to_owned())
}

fn refused_declaration(
    project: &Project<'_>,
    declaration: &Declaration<'_>,
    key: &Key,
    release: Release,
) -> Option<Stop> {
    let node = &declaration.entry.value;
    let is_own = key.is_of(project.name);
    let (place, why) = match node.mapping() {
        None => (node, short_form(node, is_own)?),
        Some(_) => attributes(node).or_else(|| {
            if is_own { own_key(declaration, release) } else { other_key(declaration) }
        })?,
    };
    Some(refuse(declaration, place, why).about(key))
}

fn short_form(node: &Node, is_own: bool) -> Option<Why> {
    let what = match read(node.scalar()?) {
        Reading::Float(_) => "a fraction",
        Reading::Timestamp(_) => "a date",
        Reading::Null => {
            return Some(why("a declaration with nothing in it", "give it a value, or delete it"));
        }
        _ => return None,
    };
    let attribute = if is_own { "default" } else { "value" };
    let mend = format!("write it as `{{{attribute}: VALUE}}`, and put quotes around text");
    Some(why(&format!("{what} in the short form of a declaration"), &mend))
}

fn attributes(node: &Node) -> Option<(&Node, Why)> {
    if let Some((name, entry)) = node.entries().find(|(name, _)| !ATTRIBUTES.contains(name)) {
        let reason =
            format!("`{}` in a declaration, which takes {}", shorten(name), list(&ATTRIBUTES));
        return Some((
            &entry.key,
            why(&reason, "to give the key an object, put that under `value:`"),
        ));
    }
    let reads_as = |name: &str, fits: fn(&Reading) -> bool| {
        node.get(name).filter(|it| !it.scalar().map(read).is_some_and(|it| fits(&it)))
    };
    if let Some(secret) = reads_as("secret", |it| matches!(it, Reading::Bool(_))) {
        return Some((secret, why("a `secret` that is no boolean", "write true or false")));
    }
    let description = reads_as("description", |it| *it == Reading::Text)?;
    Some((description, why("a `description` that is no string", "put it in quotes")))
}

fn other_key<'a>(declaration: &Declaration<'a>) -> Option<(&'a Node, Why)> {
    if let Some(ty) = declaration.attribute("type") {
        let mend = format!("delete it, and {}", pin_instead(declaration));
        Some((ty, why("a type on another namespace's key", &mend)))
    } else if declaration.attribute("default").is_some() {
        let key = &declaration.entry.value.field_entry("default")?.key;
        Some((
            key,
            why("a default on another namespace's key", "write `value` in place of `default`"),
        ))
    } else if declaration.attribute("value").is_none() {
        let mend = "give it a `value`, or delete the declaration";
        Some((&declaration.entry.key, why("another namespace's key with no `value`", mend)))
    } else {
        None
    }
}

fn pin_instead(declaration: &Declaration<'_>) -> String {
    let ty = declaration.ty().map_or("TYPE".to_owned(), |ty| ty.to_string());
    format!(
        "declare `{}: {ty}` under `pyamlfix:` and `types:` instead",
        shorten(declaration.spelling)
    )
}

fn own_key<'a>(declaration: &Declaration<'a>, release: Release) -> Option<(&'a Node, Why)> {
    let (node, default) = (&declaration.entry.value, declaration.attribute("default"));
    if let (Some(_), Some(value)) = (default, declaration.attribute("value")) {
        return Some((value, why("both a `default` and a `value`", "delete one of the two")));
    }
    node.get("type")?;
    if let Some(refused) = type_name(declaration, node, release) {
        return Some(refused);
    }
    let default = default.filter(|it| !fits(node, it, declaration.file, Typing::Yaml))?;
    let ty = node.get("type")?.text()?;
    Some((
        default,
        why(&format!("a default that is not of the type `{ty}`"), &value_mend(ty, default)),
    ))
}

/// `node` is a declaration, or its `items`.
fn type_name<'a>(
    declaration: &Declaration<'_>,
    node: &'a Node,
    release: Release,
) -> Option<(&'a Node, Why)> {
    let Some(ty) = node.get("type") else {
        return Some((node, why("`items` with no `type`", "write `items: {type: string}`")));
    };
    let name = ty.text()?;
    let mend = match name {
        "string" | "integer" | "boolean" => return None,
        "object" if release.has_object_type() => return None,
        "array" => {
            let missing =
                why("an array with no `items`", "add `items: {type: string}`, or another type");
            return node
                .get("items")
                .map_or(Some((ty, missing)), |it| type_name(declaration, it, release));
        }
        _ => match crate::config::Type::of_pulumi(name).map(|ty| ty.to_string()).as_deref() {
            Some(known @ ("string" | "integer" | "boolean")) => format!("write `{known}`"),
            Some("array") => {
                "write `array`, with `items: {type: string}` or another type".to_owned()
            }
            Some(_) => format!("delete it, and {}", pin_instead(declaration)),
            None => "write string, integer, boolean, array or object".to_owned(),
        },
    };
    Some((ty, why(&format!("`type: {}`", shorten(name)), &mend)))
}

/// How the CLI sees a scalar when it checks its type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    /// A top-level value of a stack: text, whatever it was in the file.
    Text,
    /// A default, or a value inside a structure.
    Yaml,
}

/// Whether a value has the `type` and `items` of a declaration.
fn fits(declared: &Node, value: &Node, file: &File, typing: Typing) -> bool {
    let Some(ty) = declared.get("type").and_then(Node::text) else { return true };
    let Some(scalar) = value.scalar() else {
        let item_fits =
            |item| declared.get("items").is_some_and(|it| fits(it, item, file, Typing::Yaml));
        return match ty {
            _ if is_secret(value) => true,
            "object" => value.mapping().is_some(),
            "array" => value.mapping().is_none() && value.items().iter().all(item_fits),
            _ => false,
        };
    };
    let text = cli::text(scalar, file).unwrap_or_default();
    match (ty, read(scalar)) {
        ("string", Reading::Timestamp(_)) => file.stack_name().is_some(),
        ("string", reading) => {
            typing == Typing::Text || matches!(reading, Reading::Text | Reading::Binary(_))
        }
        ("integer", Reading::Float(number)) if typing == Typing::Yaml => number.fract() == 0.0,
        ("integer", _) => text.parse::<i64>().is_ok(),
        ("boolean", _) => text == "true" || text == "false",
        _ => false,
    }
}

fn value_mend(ty: &str, value: &Node) -> String {
    match (ty, value.text()) {
        ("string", Some(_)) => "put it in quotes".to_owned(),
        ("boolean", _) => "write true or false, in lower case".to_owned(),
        ("integer", _) => "write a whole number, in digits alone".to_owned(),
        _ => "correct the value, or the declared `type`".to_owned(),
    }
}

fn refused_value(
    project: &Project<'_>,
    stack: &Stack<'_>,
    declaration: &Declaration<'_>,
    address: &Address,
    release: Release,
) -> Option<Stop> {
    let (key, declared) = (&address.key, &declaration.entry.value);
    let short = shorten(declaration.spelling);
    let set = stack.settings.get(key).and_then(|setting| {
        let step = |node, step: &Step| if is_secret(node) { Some(node) } else { step.child(node) };
        Some((setting.file, address.path.iter().try_fold(&setting.entry.value, step)?))
    });
    let (file, value) = match (set, declaration.default()) {
        _ if stack.hidden.contains_key(key) => return None,
        (Some(set), _) => set,
        (None, _) if stack.may_set_more().is_some() => return None,
        (None, Some(_)) if release.has_early_host() => return None,
        (None, Some(default)) => (declaration.file, default),
        (None, None) => {
            let place = declaration.file.at(declaration.entry.key.span);
            return Some(
                Stop::new(Cause::Missing, place, format!("`{short}` has no value")).about(key),
            );
        }
    };
    let ty = declared.get("type")?.text()?;
    let stop = |reason: String| Stop::new(Cause::Value, file.at(value.span), reason).about(key);
    if declaration.is_secret() && !value.holds(&is_secret) {
        let stop = stop(format!(
            "`{short}` is declared secret, and Pulumi refuses a value that is not encrypted"
        ));
        return Some(stop.mend(format!("set it with `pulumi config set --secret {short}`")));
    }
    let is_text = address.path.is_empty() && set.is_some()
        || !matches!(value.scalar().map(read), Some(Reading::Float(_)));
    if fits(declared, value, file, if is_text { Typing::Text } else { Typing::Yaml }) {
        return None;
    }
    let written = match value.text() {
        _ if project.is_declared_secret(key) => "its value".to_owned(),
        Some("") => "an empty value".to_owned(),
        Some(text) => shorten(&quote(text)),
        None => "this value".to_owned(),
    };
    Some(
        stop(format!("`{short}` is declared `{ty}`, and Pulumi refuses {written}"))
            .mend(value_mend(ty, value)),
    )
}

pub(super) fn by_host(program: &Program<'_>, config: &Config<'_>) -> Vec<Stop> {
    let stop = |span, reason: &str| Stop::new(Cause::Expression, program.place(span), reason);
    let mut stops: Vec<Stop> = program.refused.iter().map(|it| stop(it.span, &it.why)).collect();
    let parameters = program.parameters.iter().enumerate();
    let parameters: foldhash::HashSet<&str> = parameters
        .filter(|(index, _)| config.evaluates(program, *index))
        .map(|(_, it)| it.declaration.spelling)
        .collect();
    let resources = program.project.section("resources");
    let variables = program.variables.iter().map(|it| (it.name, resources));
    for (node, others) in variables.chain(program.resources.iter().map(|it| (it.name, None))) {
        let name = node.text().unwrap_or_default();
        let is_resource = others.is_some_and(|it| it.get(name).is_some());
        if name == "pulumi" || parameters.contains(name) || is_resource {
            let reason = format!("the name `{}` is taken", shorten(name));
            stops.push(stop(node.span, &reason).mend("rename this one"));
        }
    }
    stops
}
