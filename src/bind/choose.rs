//! Chooses how a reference should read its key (plainly, through an alias, or as text), so that the
//! input receives the intended value on every stack.

use super::{FormSelector, Purpose};
use crate::config::{HiddenReason, Key, KeyPath, Lookup, Primitive, Project, Type};
use crate::eval::{Access, Content, DeliveredValue, Marks, print_as_text, read_delivered_scalar};
use crate::infer::{StackUse, Use, UseSite};
use crate::program::{Program, Slot};
use crate::secrecy::Secrets;

/// Help text for a value that cannot be bound.
pub(crate) const INLINING_HELP: &str = "a hooked project (`compiler: pyamlfix compile`) or a \
    rendered one (Pulumi-src.yaml) can inline it when it is plain text in a stack file";

/// Returns the placeholder type that describes a value. A whole number is an `integer`.
pub(crate) fn type_of(value: &DeliveredValue) -> Option<Type> {
    match value.content() {
        Content::Number(number) if number.fract() == 0.0 => Some(Type::Integer),
        Content::List(_) => Some(Type::Array),
        Content::Map(_) => Some(Type::Object),
        _ => value.primitive().map(Type::from),
    }
}

/// Infers the type of an untyped placeholder from its values, or fails if the stacks disagree. A
/// secret always counts as a string.
pub(crate) fn apparent_type<'s, 'a: 's>(
    stack_uses: impl Iterator<Item = &'s StackUse<'a>>,
) -> Result<Option<Type>, String> {
    let mut types = stack_uses.filter_map(|stack_use| match stack_use.lookup {
        Lookup::Hidden(HiddenReason::Secret) => Some(Type::String),
        _ => type_of(stack_use.intended_value()?),
    });
    types.try_fold(None, |so_far: Option<Type>, ty| match so_far {
        Some(other) if other.primitive() != ty.primitive() => Err(format!(
            "it is {} on one stack and {} on another",
            other.with_article(),
            ty.with_article()
        )),
        Some(Type::Number) => Ok(so_far),
        _ => Ok(Some(ty)),
    })
}

/// Chooses the [`Access`] for the use sites of one program.
#[derive(Clone, Copy)]
pub(crate) struct AccessChooser<'a> {
    project: &'a Project<'a>,
    secrets: &'a Secrets,
    purpose: Purpose,
    forms: FormSelector<'a>,
}

impl<'a> AccessChooser<'a> {
    pub fn new(program: &'a Program<'a>, purpose: Purpose) -> Self {
        let project = &program.project;
        Self {
            project,
            secrets: program.secrets(),
            purpose,
            forms: FormSelector::new(project, purpose),
        }
    }

    /// Returns an access that delivers every visible value correctly, or the reason why none does.
    /// `fallback` is the type for an untyped placeholder whose values are all hidden.
    pub fn choose(self, site: UseSite<'_, '_>, fallback: Type) -> Result<Access, String> {
        let used = site.first;
        let key = &used.key_path.key;
        self.check_default(key)?;
        if !site.reference().accepts_binding() {
            return Err("Pulumi does not allow a reference here".to_owned());
        } else if site.uses.iter().any(|other| other.key_path != used.key_path) {
            return Err("the reference reads different keys on different stacks".to_owned());
        }
        let ty = match used.trusted_type() {
            Some(expected_type) => Some(expected_type.ty),
            None if site.is_placeholder() => apparent_type(site.stack_uses())?.or(Some(fallback)),
            None => None,
        };
        let primitive = ty.and_then(|ty| used.required_primitive(ty));
        let candidates: &[Access] = match (ty, primitive) {
            (Some(Type::Json), _) => return json_access(site),
            (Some(ty), _) if ty.changes_spelling() => {
                return Err(format!("a binding cannot produce {}", ty.with_article()));
            }
            (_, Some(primitive))
                if used.key_path.path.is_empty()
                    && self.forms.prefers_plain_reference(primitive) =>
            {
                &[Access::Native, Access::Alias(primitive)]
            }
            (_, Some(Primitive::String)) if used.key_path.path.is_empty() => {
                &[self.text_access(site)?]
            }
            (_, Some(primitive)) if used.key_path.path.is_empty() => &[Access::Alias(primitive)],
            (_, Some(Primitive::String)) if !used.type_context.is_interpolated() => {
                &[Access::Native, Access::AsText]
            }
            _ => &[Access::Native],
        };
        let mut last_problem = String::new();
        for &access in candidates {
            let mut stack_uses = site
                .uses
                .iter()
                .flat_map(|used| used.stack_uses.iter().map(move |stack_use| (used, stack_use)));
            match stack_uses.find_map(|(used, stack_use)| {
                find_problem(self, access, used, stack_use, primitive)
            }) {
                Some(problem) => last_problem = problem,
                None => return Ok(access),
            }
        }
        Err(last_problem)
    }

    /// Fails if an alias of `key` would need its own copy of a secret default that only the host
    /// applies. A fix must never copy a secret.
    pub fn check_default(self, key: &Key) -> Result<(), String> {
        let copies_secret = self.purpose == Purpose::Source
            && self.project.is_declared_secret(key)
            && self.project.has_host_default(key);
        if copies_secret {
            Err("a binding would need a copy of the key's secret default".to_owned())
        } else {
            Ok(())
        }
    }

    /// Returns the access that reads the site's key as a string: an alias, or a text-preserving
    /// binding if a value may have inner quotes. Fails if no binding can keep the values unchanged.
    pub fn text_access(self, site: UseSite<'_, '_>) -> Result<Access, String> {
        let exact = Access::Alias(Primitive::String);
        if site.uses.iter().all(|used| used.text_access() == exact) {
            return Ok(exact);
        }
        // A text-preserving binding is a variable that interpolates the key into a string.
        let obstacle = if site.reference().slot == Slot::Untracked {
            "Pulumi does not wait for variables to be ready here"
        } else if KeyPath::whole(&site.first.key_path.key).text(self.project.name).starts_with('[')
        {
            "Pulumi cannot read a key with a dot in its name inside a string"
        } else {
            return Ok(Access::PreservedText);
        };
        match self.purpose {
            // The hook sees the real value when it runs, and skips one with inner quotes. A
            // rendered project must keep deploying, so it gets an alias; `init` refuses to create a
            // project in this situation.
            Purpose::Compiled | Purpose::Generated => Ok(exact),
            Purpose::Source => Err(format!(
                "its value may have inner quotes, which a binding can remove only through a variable, but {obstacle}"
            )),
        }
    }
}

/// Returns the access for a `json` placeholder. The CLI stores a hidden list or map as JSON text,
/// so a string alias delivers it. `fn::toJSON` is unsafe: older hosts leak nested secrets through
/// it.
fn json_access(site: UseSite<'_, '_>) -> Result<Access, String> {
    let is_text = |stack_use: &StackUse| stack_use.lookup.is_written_scalar();
    if site.stack_uses().all(|stack_use| stack_use.lookup.hidden_reason().is_none())
        || site.stack_uses().any(is_text)
    {
        Err("a binding cannot convert a plain value to JSON".to_owned())
    } else if !site.first.key_path.path.is_empty() {
        Err("a binding cannot convert part of a key's value to JSON".to_owned())
    } else {
        Ok(Access::Alias(Primitive::String))
    }
}

/// Explains why `access` would deliver the wrong value on one stack, or returns `None` if it works.
fn find_problem(
    chooser: AccessChooser<'_>,
    access: Access,
    used: &Use<'_>,
    stack_use: &StackUse<'_>,
    primitive: Option<Primitive>,
) -> Option<String> {
    if stack_use.has_inner_quotes && !matches!(access, Access::Native | Access::PreservedText) {
        return Some(format!(
            "its value on {} has inner quotes, which a binding would send as part of the value",
            stack_use.stack.label()
        ));
    }
    let is_nested_secret = matches!(stack_use.lookup, Lookup::Hidden(HiddenReason::Secret))
        && access == Access::Native;
    if is_nested_secret && primitive.is_some_and(|primitive| primitive != Primitive::String) {
        return Some("a secret inside a structure is always a string".to_owned());
    }
    let (written, intended) = (stack_use.lookup.written_value()?, stack_use.intended_value()?);
    // In source files, treat a scalar such as `1.10` as quoted, since `fix` is about to quote it.
    let will_be_quoted =
        chooser.purpose == Purpose::Source && access.alias_type() == Some(Primitive::String);
    let show_value = || chooser.secrets.display_as_written(written);
    let read = read_delivered_scalar(
        &if will_be_quoted { written.quoted() } else { written.clone() },
        access,
        chooser.project.releases.primary.type_guessing,
        chooser.secrets,
    );
    let delivered = match read {
        Some(value) if used.type_context.is_interpolated() => print_as_text(&value),
        Some(value) => value,
        None if access == Access::Native && written.node.scalar().is_none() => {
            stack_use.delivered.clone()
        }
        None if written.node.scalar().is_none() => {
            return Some(format!("{} is a list or map, not a single value", show_value()));
        }
        None => return Some(format!("Pulumi cannot read {}", show_value())),
    };
    let is_bare = written.node.scalar().is_some_and(|scalar| scalar.is_bare())
        && primitive == Some(Primitive::String);
    if is_bare && delivered != *intended && intended.has_mark(Marks::MASKED) {
        return Some(
            "it is a secret, which is never inlined, and Pulumi changes its spelling unless it is quoted"
                .to_owned(),
        );
    }
    let until = if is_bare { ", until it is quoted" } else { "" };
    (delivered != *intended)
        .then(|| format!("{} would arrive as {}{until}", show_value(), delivered.describe()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chosen_access_suits_the_value() {
        let string = Ok(Access::Alias(Primitive::String));
        for (placeholder, config, chosen) in [
            ("k|string", "k: '1.30'", string),
            ("k|integer", "k: '3'", Ok(Access::Alias(Primitive::Number))),
            ("k.a|string", "k: {a: word}", Ok(Access::Native)),
            ("k.a|string", "k: {a: 3}", Ok(Access::AsText)),
            (
                "k|string",
                "k: 1.30",
                Err("1.30 would arrive as the string \"1.3\", until it is quoted"),
            ),
            ("k|decimal(1)", "k: 1", Err("a binding cannot produce a decimal(1)")),
            (
                "k.a|integer",
                "k: {a: {secure: x}}",
                Err("a secret inside a structure is always a string"),
            ),
        ] {
            let analysis = crate::infer::Analysis::sample(
                &format!("outputs: {{it: $<config:{placeholder}>}}"),
                config,
            );
            let site = analysis.sites().next().unwrap();

            assert_eq!(
                AccessChooser::new(analysis.program, Purpose::Generated).choose(site, Type::String),
                chosen.map_err(str::to_owned)
            );
        }
    }
}
