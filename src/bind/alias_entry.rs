//! The entry of an alias. It is derived from its key's declaration, for a new binding and to see
//! whether an old one still agrees with that.

use crate::config::{Key, Primitive, Project, literal};
use crate::deliver::parse_primitive;
use crate::program::{Alias, escape};
use crate::yaml::Value;

pub(crate) fn alias_entry(project: &Project<'_>, key: &Key, primitive: Primitive) -> Value {
    let ty = match primitive {
        Primitive::String => "String",
        Primitive::Number => "Number",
        Primitive::Boolean => "Boolean",
    };
    let name = escape(key.short(project.name));
    let mut fields = vec![("name", Value::string(name)), ("type", Value::string(ty))];
    fields.extend(own_default(project, key, primitive).map(|default| ("default", default)));
    if is_always_secret(project, key) {
        fields.push(("secret", Value::Bool(true)));
    }
    Value::map(fields)
}

/// Whether the alias gives what the key's declaration does, on a stack that does not set the key.
pub(crate) fn follows_the_default(project: &Project<'_>, alias: &Alias<'_>) -> bool {
    let Some(primitive) = alias.primitive else { return true };
    let default = own_default(project, &alias.key, primitive);
    let strips_secrecy = default.is_some()
        && project.is_declared_secret(&alias.key)
        && !alias.declaration.is_secret();
    alias.declaration.default().map(literal) == default && !strips_secrecy
}

/// Some hosts do not see that a structure with a secret inside is secret.
pub(super) fn is_always_secret(project: &Project<'_>, key: &Key) -> bool {
    project.is_declared_secret(key) || project.is_set_with_secret_inside(key)
}

/// A default that only the host applies does not reach an alias, which needs its own copy.
fn own_default(project: &Project<'_>, key: &Key, primitive: Primitive) -> Option<Value> {
    let declaration = project.declared(key).find(|it| it.default().is_some())?;
    if declaration.is_read_by_cli() {
        return None;
    }
    let default = declaration.default()?;
    let typed = default.text().and_then(|text| parse_primitive(text, primitive));
    Some(typed.unwrap_or_else(|| literal(default)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Program;

    #[test]
    fn an_alias_follows_its_key_only_with_the_same_default_and_secrecy() {
        for (declaration, follows) in [
            ("{type: String, default: '1.10'}", true),
            ("{type: String, default: '2.10'}", false),
            ("{type: String, default: '1.10', secret: true}", false),
            ("{type: String}", false),
        ] {
            let alias = "kText: {name: k, type: String, default: '1.10'}";
            let program =
                Program::sample(&format!("configuration: {{k: {declaration}, {alias}}}"), "");
            let alias = program.parameter_alias(1).unwrap();
            assert_eq!(follows_the_default(&program.project, &alias), follows, "{declaration}");
        }
    }
}
