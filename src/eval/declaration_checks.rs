//! Finds the declarations under `config:` that the CLI rejects on every stack, such as
//! `port: {type: number}`.

use super::declared_type::{CheckedAs, matches_declared_type, type_mismatch_help};
use super::{Failure, FailureCause};
use crate::config::{Declaration, Key, Project, Release, ResolvedScalar, Type, resolve_scalar};
use crate::text::{Help, is_typo_of, join_names, shorten};
use crate::yaml::{Node, Value, nest_under, yaml_snippet};

const ATTRIBUTES: [&str; 6] = ["type", "items", "description", "secret", "default", "value"];

/// A problem in a declaration, with advice on how to fix it.
struct DeclarationError<'a> {
    node: &'a Node,
    /// The words that follow "Pulumi refuses" in the message.
    subject: String,
    help: Help,
}

impl<'a> DeclarationError<'a> {
    fn new(node: &'a Node, subject: impl Into<String>, help: impl Into<Help>) -> Self {
        Self { node, subject: subject.into(), help: help.into() }
    }
}

/// Returns the failure if the CLI rejects the declaration of `key`.
pub(super) fn check_declaration(
    project: &Project<'_>,
    declaration: &Declaration<'_>,
    key: &Key,
    release: Release,
) -> Option<Failure> {
    let (node, is_own) = (&declaration.entry.value, key.is_in_project(project.name));
    let DeclarationError { node, subject, help } = match node.mapping() {
        None => check_short_form(node, if is_own { "default" } else { "value" })?,
        Some(_) if is_own => {
            check_attributes(node).or_else(|| check_own_key(declaration, release))?
        }
        Some(_) => check_attributes(node).or_else(|| check_foreign_key(declaration))?,
    };
    let failure = Failure::new(
        FailureCause::RejectedDeclaration,
        declaration.file.locate(node.span),
        format!("Pulumi refuses {subject}"),
    );
    Some(failure.with_help(help).with_key(key))
}

/// Checks a declaration of the form `key: VALUE`. `attribute` is the attribute that would contain
/// the value in the long form, for use in the help.
fn check_short_form<'a>(node: &'a Node, attribute: &str) -> Option<DeclarationError<'a>> {
    let subject = match resolve_scalar(node.scalar()?) {
        ResolvedScalar::Float(_) => "a fraction",
        ResolvedScalar::Timestamp(_) => "a date",
        ResolvedScalar::Null => {
            return Some(DeclarationError::new(
                node,
                "a declaration with nothing in it",
                "give it a value, or delete it",
            ));
        }
        _ => return None,
    };
    let help = format!("write it as `{{{attribute}: VALUE}}`, and put quotes around text");
    Some(DeclarationError::new(node, format!("{subject} in the short form of a declaration"), help))
}

/// Checks the attribute names of a long-form declaration, and its `secret` and `description`.
fn check_attributes(node: &Node) -> Option<DeclarationError<'_>> {
    if let Some((name, entry)) = node.entries().find(|(name, _)| !ATTRIBUTES.contains(name)) {
        let subject = format!(
            "`{}` in a declaration, which takes {}",
            shorten(name),
            join_names(&ATTRIBUTES)
        );
        let help = match ATTRIBUTES.iter().find(|attribute| is_typo_of(name, attribute)) {
            Some(near) => Help::did_you_mean(near),
            None => "to give the key an object, put that under `value:`".into(),
        };
        return Some(DeclarationError::new(&entry.key, subject, help));
    }
    let is_boolean =
        |node: &Node| matches!(node.scalar().map(resolve_scalar), Some(ResolvedScalar::Bool(_)));
    if let Some(secret) = node.get("secret").filter(|node| !is_boolean(node)) {
        return Some(DeclarationError::new(
            secret,
            "a `secret` that is not a boolean",
            "write true or false",
        ));
    }
    let description = node
        .get("description")
        .filter(|node| node.scalar().map(resolve_scalar) != Some(ResolvedScalar::Text))?;
    Some(DeclarationError::new(
        description,
        "a `description` that is not a string",
        "put it in quotes",
    ))
}

/// Checks the declaration of a key in another namespace, such as `aws:region`. It must have a
/// `value`, and no `type` or `default`.
fn check_foreign_key<'a>(declaration: &Declaration<'a>) -> Option<DeclarationError<'a>> {
    if let Some(ty) = declaration.attribute("type") {
        Some(DeclarationError::new(
            ty,
            "a type on another namespace's key",
            pyamlfix_types_help(declaration),
        ))
    } else if declaration.attribute("default").is_some() {
        let key = &declaration.entry.value.field_entry("default")?.key;
        Some(DeclarationError::new(
            key,
            "a default on another namespace's key",
            "write `value` in place of `default`",
        ))
    } else if declaration.attribute("value").is_none() {
        let help = "give it a `value`, or delete the declaration";
        Some(DeclarationError::new(
            &declaration.entry.key,
            "another namespace's key with no `value`",
            help,
        ))
    } else {
        None
    }
}

/// Advises moving a type that Pulumi rejects to pyamlfix's own `types:` setting.
fn pyamlfix_types_help(declaration: &Declaration<'_>) -> String {
    let ty = declaration.ty().map_or("TYPE".to_owned(), |ty| ty.to_string());
    let lines = nest_under(&["pyamlfix", "types", &shorten(declaration.spelling)], Value::Null);
    format!("delete it, and declare the type like this instead:{}", yaml_snippet(&lines, &ty))
}

/// Checks the `type`, `default` and `value` of a key in the project's own namespace.
fn check_own_key<'a>(
    declaration: &Declaration<'a>,
    release: Release,
) -> Option<DeclarationError<'a>> {
    let (node, default) = (&declaration.entry.value, declaration.attribute("default"));
    if let (Some(_), Some(value)) = (default, declaration.attribute("value")) {
        return Some(DeclarationError::new(
            value,
            "both a `default` and a `value`",
            "delete one of the two",
        ));
    }
    let ty = node.get("type")?.text()?;
    check_type_name(declaration, node, release).or_else(|| {
        let default = default.filter(|child| {
            !matches_declared_type(node, child, declaration.file, CheckedAs::Yaml)
        })?;
        let subject = format!("a default that is not of the type `{ty}`");
        Some(DeclarationError::new(default, subject, type_mismatch_help(ty, default)))
    })
}

/// Checks that the CLI supports the `type` in `node`, which is a declaration or its `items`.
fn check_type_name<'a>(
    declaration: &Declaration<'_>,
    node: &'a Node,
    release: Release,
) -> Option<DeclarationError<'a>> {
    let Some(ty) = node.get("type") else {
        return Some(DeclarationError::new(
            node,
            "`items` with no `type`",
            "write `items: {type: string}`",
        ));
    };
    let name = ty.text()?;
    let help = match (name, Type::from_pulumi_name(name), node.get("items")) {
        ("string" | "integer" | "boolean", ..) => return None,
        ("object", ..) if release.has_object_type => return None,
        ("array", _, Some(items)) => return check_type_name(declaration, items, release),
        ("array", _, None) => {
            let help = "add `items: {type: string}`, or another type";
            return Some(DeclarationError::new(ty, "an array with no `items`", help));
        }
        (_, Some(known @ (Type::String | Type::Integer | Type::Boolean)), _) => {
            format!("write `{known}`")
        }
        (_, Some(Type::Array), _) => {
            "write `array`, with `items: {type: string}` or another type".to_owned()
        }
        (_, Some(_), _) => pyamlfix_types_help(declaration),
        (_, None, _) => "write string, integer, boolean, array or object".to_owned(),
    };
    Some(DeclarationError::new(ty, format!("`type: {}`", shorten(name)), help))
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::eval::Evaluation;

    #[test]
    fn the_cli_refuses_these_declarations_and_no_others() {
        for (declaration, rejected) in [
            ("k: {type: String}", "`type: String`"),
            ("k: {type: number}", "`type: number`"),
            ("k: {type: array}", "an array with no `items`"),
            ("k: {type: array, items: {}}", "`items` with no `type`"),
            ("k: {host: h}", "`host` in a declaration"),
            ("k: 0.5", "a fraction in the short form"),
            ("k: 2024-01-15", "a date in the short form"),
            ("k: {default: a, value: b}", "both a `default` and a `value`"),
            ("k: {type: string, default: 1}", "a default that is not of the type `string`"),
            ("k: {secret: 'true'}", "a `secret` that is not a boolean"),
            ("run:k: {default: a}", "a default on another namespace's key"),
            ("run:k: {type: string, value: a}", "a type on another namespace's key"),
        ] {
            let outcome =
                Evaluation::sample(&format!("config: {{{declaration}}}"), "k: a", Release::CURRENT)
                    .outcome();
            assert!(outcome.starts_with(&format!("Pulumi refuses {rejected}")), "{outcome}");
        }
        for declaration in
            ["k: 1", "k: {default: 0.5}", "k: {value: {host: h}}", "run:k: {value: a}"]
        {
            assert_eq!(
                Evaluation::sample(&format!("config: {{{declaration}}}"), "", Release::CURRENT)
                    .outcome(),
                ""
            );
        }
    }
}
