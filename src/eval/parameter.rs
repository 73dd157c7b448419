//! Evaluates parameters: the config declarations that the language host handles itself, such as the
//! alias `versionText: {name: version, type: String}`.

use super::config::RawText;
use super::delivered::UnknownSource;
use super::{Config, Content, DeliveredValue, Failure, FailureCause, Marks};
use crate::config::{Declaration, Key, Primitive, Type, go, parse_json};
use crate::text::shorten;
use crate::yaml::Node;

/// Returns the value of a parameter. `default` is the evaluated default of its declaration.
pub(super) fn evaluate(
    config: &Config<'_>,
    declaration: &Declaration<'_>,
    default: Option<DeliveredValue>,
) -> Result<DeliveredValue, Box<Failure>> {
    let place = || declaration.place_of_key();
    let ty = resolve_type(declaration, default.as_ref()).map_err(|(reason, help)| {
        Failure::new(FailureCause::RejectedDeclaration, place(), reason).with_help(help)
    })?;
    let name = declaration.aliased_key().unwrap_or(declaration.spelling);
    let Some(key) = Key::parse(name, config.project.name) else {
        let reason = format!("`{}` is not a valid config key", shorten(name));
        return default.ok_or_else(|| {
            Failure::new(FailureCause::RejectedDeclaration, place(), reason).into()
        });
    };
    if declaration.attribute("secret").is_some()
        && !declaration.is_secret()
        && !name.contains(':')
        && config.host_value(&key).contains_mark(Marks::ENCRYPTED)
    {
        let failure = Failure::new(
            FailureCause::RejectedDeclaration,
            place(),
            "this declaration has `secret: false`, but the value is a secret",
        );
        return Err(failure
            .with_key(&key)
            .with_help("delete `secret`, or write `secret: true`")
            .into());
    }
    let short = shorten(key.short_name(config.project.name));
    let value = match default {
        Some(default)
            if !config.has_value(&key) && !config.project.is_hidden_secret(config.stack, &key) =>
        {
            let mut marks = Marks::empty();
            marks.set(Marks::OVERRIDABLE, config.stack.may_have_esc_values);
            marks.set(Marks::GO_TYPED, ty == Type::Integer);
            default.with_marks(marks)
        }
        None if !config.has_value(&key)
            && config.stack.hidden_reason_for_unset_keys().is_none() =>
        {
            let reason = format!("`{short}` has no value");
            return Err(Failure::new(FailureCause::MissingValue, place(), reason)
                .with_key(&key)
                .into());
        }
        _ if declaration.item_type() == Some(Type::Integer) && ty == Type::Array => {
            let failure = Failure::new(
                FailureCause::RejectedDeclaration,
                place(),
                "the language host crashes on a list of integers",
            );
            return Err(failure.with_key(&key).with_help("write `List<Number>`").into());
        }
        _ => parse_value(config, &key, ty)
            .filter(|value| items_have_type(value, declaration.item_type()))
            .ok_or_else(|| {
                let items = declaration
                    .item_type()
                    .map(|items| format!(" of {items}s"))
                    .unwrap_or_default();
                let reason = format!("the value of `{short}` is not {}{items}", ty.with_article());
                Failure::new(FailureCause::Unparsable, place(), reason)
                    .with_key(&key)
                    .with_help("correct the value, or this declaration's `type`")
            })?,
    };
    // The host looks for `PROJECT:NAME` among the secret keys, even when NAME has a namespace.
    let value = if name.contains(':') { value.without_secrecy() } else { value };
    Ok(if declaration.is_secret() { value.with_marks(Marks::SECRECY) } else { value })
}

/// Determines a parameter's type from its `type` and its default. An error is a failure message and
/// its help.
fn resolve_type(
    declaration: &Declaration<'_>,
    default: Option<&DeliveredValue>,
) -> Result<Type, (String, &'static str)> {
    if let Some(reason) = default_error(declaration, default) {
        return Err((
            reason.to_owned(),
            "correct the default, or delete it and set the key in each stack",
        ));
    }
    let type_name = declaration.attribute("type").and_then(|node| node.text());
    let declared = if type_name != Some("array") { declaration.ty() } else { None };
    let default_type = default.and_then(|default| match default.content() {
        Content::List(_) => Some(Type::Array),
        Content::Map(_) => Some(Type::Object),
        _ => default.primitive().map(Type::from),
    });
    match (type_name, declared, default_type) {
        (Some(type_name), None, _) => Err((
            format!("the language host has no type `{}`", shorten(type_name)),
            "write String, Number, Integer, Boolean, Object or List<String>",
        )),
        (_, Some(Type::Integer), Some(Type::Number)) => Ok(Type::Integer),
        (_, Some(declared), Some(other)) if declared != other => Err((
            format!("the default is {}, not {}", other.with_article(), declared.with_article()),
            "correct the default, or the `type`",
        )),
        (_, Some(ty), _) | (_, None, Some(ty)) => Ok(ty),
        (None, None, None) if default.is_some() || declaration.attribute("default").is_some() => {
            Ok(Type::String)
        }
        (None, None, None) => Err((
            "the language host needs a `type` or a `default` in this declaration".to_owned(),
            "write it as `{default: VALUE}`",
        )),
    }
}

/// Returns the failure message if the host cannot infer a single type from the default.
fn default_error(
    declaration: &Declaration<'_>,
    default: Option<&DeliveredValue>,
) -> Option<&'static str> {
    if declaration.entry.value.field("default").is_some_and(Node::is_null) {
        return Some("the language host refuses a default that is null");
    }
    if declaration.has_computed_default() && default?.has_mark(Marks::ENCRYPTED) {
        return Some("the language host refuses a default that is computed from a secret");
    }
    let Content::List(items) = default?.content() else { return None };
    if declaration.item_type() == Some(Type::Integer) {
        return Some("the language host refuses every default for a list of integers");
    }
    let has_same_type = |item: &DeliveredValue| {
        item.has_mark(Marks::UNKNOWN)
            || items.first().is_some_and(|first| first.type_name() == item.type_name())
    };
    if items.is_empty() {
        Some("the language host refuses a default that is an empty list")
    } else if !items.iter().all(has_same_type) {
        Some("the language host refuses a default whose items differ in type")
    } else {
        None
    }
}

/// True if every item has the type `ty`. A null passes, as Go decodes it to the zero value.
fn items_have_type(list: &DeliveredValue, ty: Option<Type>) -> bool {
    let fits = |item: &DeliveredValue| {
        matches!(item.content(), Content::Null)
            || ty.is_none_or(|ty| item.primitive() == ty.primitive())
    };
    list.items().iter().all(fits)
}

/// Parses the key's text as `ty`, as the host does. `None` if the text is invalid for that type.
fn parse_value(config: &Config<'_>, key: &Key, ty: Type) -> Option<DeliveredValue> {
    if let Some(primitive) = ty.primitive()
        && ty != Type::Integer
    {
        return config.read_through_alias(key, primitive);
    }
    let value = match config.raw_text(key) {
        RawText::Text(text) if ty == Type::Integer => {
            DeliveredValue::number(go::parse_any_base(&text)? as f64).with_marks(Marks::GO_TYPED)
        }
        RawText::Text(text) => {
            let value = DeliveredValue::from(&parse_json(&text)?);
            match (value.content(), ty) {
                (Content::List(_), Type::Array) => value.with_marks(Marks::GO_TYPED),
                (Content::Map(_), Type::Object) => value,
                _ => return None,
            }
        }
        RawText::Hidden | RawText::Unset => DeliveredValue::unknown(
            UnknownSource::Alias(config.project.key_before_rename(key), ty),
            (ty == Type::Integer).then_some(Primitive::Number),
        ),
    };
    Some(value.computed_from(&[config.host_value(key)]))
}

#[cfg(test)]
mod tests {
    use crate::config::Release;
    use crate::eval::Evaluation;

    #[test]
    fn an_alias_parses_the_text_of_its_key() {
        for (declaration, config, outcome) in [
            ("name: k, type: Number", "k: '010'", "10"),
            ("name: k, type: Boolean", "k: t", "true"),
            ("name: k, type: Number", "k: ten", "the value of `k` is not a number"),
            ("name: k, default: none", "", "\"none\""),
            ("name: k, type: String", "", "`k` has no value"),
            ("name: k, type: String", "k: {secure: x}", "[secret]"),
            ("name: 'app:k', type: String", "k: {secure: x}", "\"[unknown]\""),
            ("name: k, type: Text", "k: a", "the language host has no type `Text`"),
        ] {
            let body =
                format!("configuration: {{a: {{{declaration}}}}}\noutputs: {{it: '${{a}}'}}");
            assert_eq!(Evaluation::sample(&body, config, Release::CURRENT).outcome(), outcome);
        }
    }
}
