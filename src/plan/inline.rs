//! Decides what may replace a reference in generated output, without leaking a secret or changing
//! how Pulumi parses the program.

use crate::bind::{
    Purpose, Replacement, expand_around_secrets, expression_for_value, hide_from_type_check,
};
use crate::config::{HiddenReason, KeyPath, Step};
use crate::eval::Marks;
use crate::infer::{StackUse, Use, UseSite};
use crate::program::{Owner, Program, Reference, ReferenceId, Slot, function_name, template_parts};
use crate::secrecy::Secrets;
use crate::yaml::{Node, Value};

/// A config value that is written into the output. A rendered file's guard must check that it has
/// not changed.
#[derive(Clone)]
pub(crate) struct Inlined {
    pub reference: ReferenceId,
    pub key_path: KeyPath,
    /// True if the exact spelling matters, and not only the number or boolean that it denotes.
    pub is_text: bool,
}

impl Inlined {
    pub(super) fn new(used: &Use<'_>, reference: ReferenceId) -> Self {
        let is_text = used
            .stack_uses
            .iter()
            .filter_map(StackUse::intended_value)
            .any(|value| value.text().is_some());
        Self { reference, key_path: used.key_path.clone(), is_text }
    }
}

/// Wraps an inlined structure so that the host's type check cannot see it, if the check might
/// reject it. The check skips a structure that comes from config, but would inspect a literal.
pub(super) fn hide_from_type_check_if_needed<'a>(
    program: &'a Program<'a>,
    site: UseSite<'_, 'a>,
    replacement: Replacement,
) -> Replacement {
    let may_be_refused = |used: &Use<'a>| {
        let mut values =
            used.stack_uses.iter().filter_map(|stack_use| stack_use.lookup.written_value());
        used.input.as_ref().is_some_and(|input| {
            matches!(program.input_groups[input.input_group].owner, Owner::Resource(_))
        }) && values
            .any(|written| used.type_context.may_refuse_as_literal(&written.node, &program.schema))
    };
    match replacement {
        Replacement::Expression(value)
            if !site.is_placeholder()
                && site.reference().slot.is_evaluated()
                && !is_all_properties(program, site)
                && site.uses.iter().any(may_be_refused) =>
        {
            Replacement::Expression(hide_from_type_check(value))
        }
        other => other,
    }
}

/// True if the site is a whole input group, as in `properties: ${props}`. A reference or a map is
/// allowed there, but a function call is not.
fn is_all_properties(program: &Program<'_>, site: UseSite<'_, '_>) -> bool {
    let input_group =
        site.first.input.as_ref().map(|input| &program.input_groups[input.input_group]);
    input_group.is_some_and(|input_group| input_group.expr.node.span == site.reference().node.span)
}

/// Marks `replacement` to stay secret if `was_secret`, provided that Pulumi evaluates functions in
/// the reference's place.
pub(super) fn keep_secret_if(
    was_secret: bool,
    reference: &Reference<'_>,
    replacement: Replacement,
) -> Replacement {
    if was_secret && reference.slot.is_evaluated() {
        Replacement::KeepSecrecy(Box::new(replacement))
    } else {
        replacement
    }
}

/// True if the output may contain a value that is written in plain text but treated as a secret.
///
/// A credential is never inlined. Another value may be, as a last resort, in three cases: the
/// output goes straight to Pulumi, a placeholder asks for a format that no binding can produce, or
/// the key only looks secret and reaches no secret input.
pub(super) fn may_inline_secret(
    secrets: &Secrets,
    purpose: Purpose,
    site: UseSite<'_, '_>,
    stack_use: &StackUse<'_>,
) -> bool {
    let asks_for_spelling =
        site.first.trusted_type().is_some_and(|expected_type| expected_type.ty.changes_spelling());
    let only_looks_secret = !secrets.reaches_secret_input(&site.first.key_path.key);
    (purpose == Purpose::Compiled || asks_for_spelling || only_looks_secret)
        && !stack_use
            .lookup
            .written_value()
            .is_some_and(|written| secrets.contains_credential(written))
}

/// Returns the intended value as a replacement for the site's reference, if it can be inlined.
///
/// Only values that the project's files show in plain text are inlined. A secret inside a structure
/// is read by its own path. `may_inline_secret` allows a masked value to be written out.
pub(super) fn inline_value(
    site: UseSite<'_, '_>,
    stack_use: &StackUse<'_>,
    may_inline_secret: bool,
) -> Option<Replacement> {
    let (value, reference) = (stack_use.intended_value()?, site.reference());
    let is_written_out = !value.is_structure() || reference.slot.is_verbatim();
    if is_written_out && value.contains_mark(Marks::MASKED) && !may_inline_secret {
        return None;
    }
    match stack_use.lookup.hidden_reason() {
        None if !value.is_structure() => {
            let value = value.to_writable_value();
            can_inline(reference, &value).then_some(Replacement::Inline(value))
        }
        None if reference.slot.is_verbatim() => {
            Some(Replacement::Inline(value.to_writable_value()))
        }
        // Older hosts send `{}` for a secret inside a structure, but send the exact text when the
        // secret is read by its own path.
        None | Some(HiddenReason::Secret) if value.is_structure() => {
            let has_evaluated_parts =
                reference.slot.is_evaluated() || reference.slot == Slot::Structure;
            let is_allowed = has_evaluated_parts || !value.contains_mark(Marks::SECRET);
            if is_allowed {
                expression_for_value(value, &mut reference_path(site)).map(Replacement::Expression)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// Returns the path of the site's key as a reference spells it, starting with the origin's name.
fn reference_path(site: UseSite<'_, '_>) -> Vec<Step> {
    let (key_path, origin) = (&site.first.key_path, site.first.key_reference);
    std::iter::once(Step::Field(origin.name.clone())).chain(key_path.path.iter().cloned()).collect()
}

/// Spells out a structure that contains a secret as one reference per part, such as
/// `{host: "${db.host}", pin: "${db.pin}"}`. The result contains no config values.
pub(super) fn reference_each_part(site: UseSite<'_, '_>) -> Option<Value> {
    let written: Vec<_> =
        site.stack_uses().filter_map(|stack_use| stack_use.lookup.written_value()).collect();
    let may_be_overridden =
        written.iter().any(|written| written.hidden == Some(HiddenReason::Environment));
    if may_be_overridden || site.first.type_context.is_interpolated() {
        return None;
    }
    let nodes: Vec<&Node> = written.iter().map(|written| &written.node).collect();
    expand_around_secrets(&nodes, &mut reference_path(site)).filter(Value::is_structure)
}

/// False if inlining `value` would change how Pulumi parses the program, as when a map key would
/// become a function name.
fn can_inline(reference: &Reference<'_>, value: &Value) -> bool {
    let text = reference.node.text().unwrap_or_default();
    match value {
        Value::String(key) if reference.slot == Slot::Key => function_name(
            &[text.get(..reference.decoded_span.start).unwrap_or_default(), key].concat(),
        )
        .is_none(),
        // Inlining "" for `a` in `${a}${b}` would leave a lone reference, which the host does not
        // convert to a string.
        Value::String(empty)
            if empty.is_empty() && !reference.is_whole_scalar && text.contains("${") =>
        {
            template_parts(text).map(|(span, _)| span.end - span.start).sum::<usize>() < text.len()
        }
        _ => true,
    }
}
