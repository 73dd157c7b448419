//! Checks function calls, and maps that were intended as calls but that the host treats as data.

use super::fields::has_reference;
use super::records::RecordChecker;
use super::{Repair, StructureError, StructureErrorKind};
use crate::config::{File, literal_value};
use crate::grammar::{INVOKE, INVOKE_OPTIONS, PulumiReaction};
use crate::program::template::is_whole_placeholder;
use crate::program::{Function, function_name};
use crate::text::{Help, best_guess, is_typo_of, shorten};
use crate::yaml::{Entry, MoveTarget, Node, Value};

/// These `Fn::` names are data on purpose, in a CloudFormation template that a program passes on.
const CLOUDFORMATION_FUNCTIONS: [&str; 16] = [
    "And",
    "Base64",
    "Cidr",
    "Equals",
    "FindInMap",
    "ForEach",
    "GetAZs",
    "GetAtt",
    "If",
    "ImportValue",
    "Not",
    "Or",
    "Sub",
    "ToJsonString",
    "Transform",
    "Contains",
];

/// Checks the spelling and the argument of a call. `function` is `None` for a provider's function.
pub(crate) fn check_call<'a>(
    file: &'a File,
    function: Option<Function>,
    call: &'a Entry,
    errors: &mut Vec<StructureError<'a>>,
) {
    let (key, argument) = (call.key_text(), &call.value);
    let is_invoke = key.eq_ignore_ascii_case("fn::invoke");
    let name = function.map(Function::name).or(is_invoke.then_some("invoke"));
    if let Some(name) = name
        && key.strip_prefix("fn::") != Some(name)
    {
        let error = StructureError::new(
            StructureErrorKind::LetterCase,
            file,
            call.key.span,
            format!("`{key}` should be spelled `fn::{name}`"),
            format!("write `fn::{name}`"),
        );
        errors.push(
            error
                .with_reaction(PulumiReaction::Accepts)
                .with_repair(Repair::Rename(&call.key, format!("fn::{name}"))),
        );
    }
    if is_whole_placeholder(argument) && !is_invoke {
        return;
    }
    let malformed = |what: &str, help: &'static str| {
        StructureError::at_entry(
            StructureErrorKind::MalformedField,
            file,
            call,
            format!("`{}` takes {what}", shorten(key)),
            help,
        )
    };
    match function {
        Some(function) if function.takes_pair() && argument.items().len() != 2 => {
            errors.push(malformed("a list of two items", "write both items, as `[first, second]`"))
        }
        Some(Function::StackReference)
            if argument.items().first().is_some_and(|stack| {
                has_reference(stack) || !matches!(literal_value(stack), Value::String(_))
            }) =>
        {
            errors.push(malformed(
                "the stack's name as plain text",
                "use a resource of the type `pulumi:pulumi:StackReference`",
            ));
        }
        Some(Function::AssetArchive)
            if argument.mapping().is_none()
                || !argument.entries().all(|(_, entry)| is_literal_asset(entry)) =>
        {
            errors.push(malformed(
                "a map of plain names to assets that are written out",
                "write each as `name: {fn::fileAsset: PATH}`, or with another asset or archive",
            ));
        }
        Some(_) => {}
        None if is_invoke => {
            let mut checker = RecordChecker::new(file, errors);
            checker.check_record(&INVOKE, call);
            checker.check_options_among_inputs(argument, "arguments", &INVOKE_OPTIONS);
            errors.extend(
                argument
                    .field("arguments")
                    .and_then(|arguments| check_argument_names(file, arguments)),
            );
        }
        None if argument.mapping().is_none() && !argument.is_null() => {
            errors.push(
                malformed(
                    "a map of arguments, and Pulumi calls it with none",
                    "write `name: value` lines under it",
                )
                .with_reaction(PulumiReaction::Ignores),
            );
        }
        None => errors.extend(check_argument_names(file, argument)),
    }
}

/// True if an entry of `fn::assetArchive` has a literal name, and directly calls an asset function.
fn is_literal_asset(entry: &Entry) -> bool {
    let function =
        entry.value.only_entry().and_then(|(key, _)| Function::from_name(function_name(key)?));
    !has_reference(&entry.key) && function.is_some_and(Function::returns_asset)
}

/// Reports a provider function's arguments if one has a computed name, or if the whole map is a
/// call.
fn check_argument_names<'a>(file: &'a File, arguments: &'a Node) -> Option<StructureError<'a>> {
    let (key, entry) = arguments.entries().find(|(key, entry)| {
        has_reference(&entry.key)
            || arguments.only_entry().is_some() && function_name(key).is_some()
    })?;
    let message = if function_name(key).is_some() {
        "a function's arguments cannot be computed as a whole"
    } else {
        "the name of an argument cannot hold a reference"
    };
    Some(StructureError::at_entry(
        StructureErrorKind::MalformedField,
        file,
        entry,
        message,
        "write each argument as `name: value`, with a literal name",
    ))
}

/// Reports a map that looks like a call but is sent as data, because the function's name is unknown
/// or the map has other keys.
pub(crate) fn check_data_map<'a>(file: &'a File, map: &'a Node) -> Option<StructureError<'a>> {
    let (key, entry) = map.entries().find(|(key, _)| {
        key.contains(':') && !is_intended_as_data(key) && looks_like_a_call(key)
    })?;
    let (short_key, name) = (shorten(key), function_name(key));
    if name.is_some_and(is_callable) {
        return Some(call_with_siblings_error(file, map, entry));
    }
    let bare = key.split_once(':').map_or(key, |(_, rest)| rest.trim_start_matches(':'));
    let names = Function::ALL.map(Function::name).into_iter().chain(["invoke"]);
    let intended = best_guess(bare, names.map(|name| (name, name)))
        .or(Some(bare).filter(|bare| is_callable(bare)));
    let message = format!("`{short_key}` is not a function, so Pulumi sends this map unchanged");
    let error = StructureError::at_entry(
        StructureErrorKind::UnknownFunction,
        file,
        entry,
        message,
        "use a built-in function, or call a provider's function as `fn::package:module:function`",
    )
    .with_reaction(PulumiReaction::Ignores);
    // Do not suggest the opposite function, such as `fn::toJSON` for `fn::fromJSON`.
    Some(
        match intended.filter(|intended| bare.starts_with("from") == intended.starts_with("from")) {
            Some(intended) => {
                StructureError { help: Help::did_you_mean(&format!("fn::{intended}")), ..error }
                    .with_repair(Repair::Rename(&entry.key, format!("fn::{intended}")))
            }
            None => error,
        },
    )
}

/// Reports an `fn::` key or `<<` directly under `properties:`. The host never treats that map as a
/// call, and no resource has a property with such a name.
pub(crate) fn check_property_names<'a>(
    file: &'a File,
    properties: &'a Node,
) -> Option<StructureError<'a>> {
    let (key, entry) = properties
        .entries()
        .find(|(key, entry)| function_name(key).is_some() || entry.has_merge_key())?;
    let message = format!("Pulumi reads `{}` as the name of a property here", shorten(key));
    let help = "indent it under a property, or make it a variable and write `properties: ${NAME}`";
    Some(StructureError::at_entry(StructureErrorKind::MisplacedField, file, entry, message, help))
}

/// True if the host treats `fn::NAME` as a call: of a built-in, of `invoke` or of a provider
/// function.
pub(crate) fn is_callable(name: &str) -> bool {
    let is_token =
        (2..=3).contains(&name.split(':').count()) && name.split(':').all(|part| !part.is_empty());
    is_token || name.eq_ignore_ascii_case("invoke") || Function::from_name(name).is_some()
}

fn is_intended_as_data(key: &str) -> bool {
    let is_cloudformation = key
        .strip_prefix("Fn::")
        .is_some_and(|rest| CLOUDFORMATION_FUNCTIONS.iter().any(|name| rest.starts_with(name)));
    // `fn::open` and `fn::rotate` are ESC functions, used in the definition of an environment.
    is_cloudformation || key.starts_with("fn::open") || key.starts_with("fn::rotate")
}

/// True if the key starts with `fn::` or with a typo of it, as in `fn:join` and `fm::join`.
fn looks_like_a_call(key: &str) -> bool {
    let Some((prefix, rest)) = key.split_once(':') else { return false };
    let is_built_in = |name: &str| name == "invoke" || Function::from_name(name).is_some();
    function_name(key).is_some()
        || prefix == "fn" && is_callable(rest)
        || rest.strip_prefix(':').is_some_and(is_built_in)
            && is_typo_of(&format!("{prefix}::"), "fn::")
}

/// Builds the error for a call that is not the only key of its map.
fn call_with_siblings_error<'a>(
    file: &'a File,
    map: &'a Node,
    call: &'a Entry,
) -> StructureError<'a> {
    let key = call.key_text();
    let others: Vec<&Entry> = map
        .entries()
        .map(|(_, entry)| entry)
        .filter(|entry| entry.key.span != call.key.span)
        .collect();
    let is_asset = function_name(key)
        .and_then(Function::from_name)
        .is_some_and(|function| function.returns_asset() && function != Function::AssetArchive);
    let message = format!("`{}` is a call only where it is the one key of its map", shorten(key));
    let error = StructureError::at_entry(
        StructureErrorKind::MisplacedField,
        file,
        call,
        message,
        "give it a map of its own, or indent the other keys under it",
    );
    let error = StructureError {
        misread_entries: map.entries().map(|(_, entry)| entry).collect(),
        ..error
    }
    .with_reaction(if is_asset { PulumiReaction::Fails } else { PulumiReaction::Ignores });
    let are_invoke_fields = key == "fn::invoke"
        && others
            .iter()
            .all(|entry| entry.key.text().is_some_and(|name| INVOKE.field(name).is_some()));
    if are_invoke_fields {
        error.with_repair(Repair::Move {
            from: map,
            entries: others,
            to: MoveTarget::under(map, "fn::invoke"),
        })
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_prefix_makes_a_key_look_like_a_call() {
        for (key, expected) in [
            ("fn::anything", true),
            ("fn:join", true),
            ("fn:aws:ec2:getAmi", true),
            ("fm::join", true),
            ("aws:SourceArn", false),
            ("fn:name", false),
            ("std::join", false),
        ] {
            assert_eq!(looks_like_a_call(key), expected, "{key}");
        }
    }
}
