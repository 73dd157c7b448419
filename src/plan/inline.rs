//! What may be written in the place of a reference, in output that is generated.

use crate::bind::{Purpose, Replacement, assemble, outline, unchecked};
use crate::config::{HiddenReason, KeyPath, Step};
use crate::eval::Marks;
use crate::infer::{StackUse, Use, UseSite};
use crate::program::{Owner, Program, Reference, ReferenceId, Slot, function_name, parts};
use crate::secrecy::Secrets;
use crate::yaml::{Node, Value};

/// A config value that stands in the output, which the guard of a rendered file must watch.
#[derive(Clone)]
pub(crate) struct Inlined {
    pub reference: ReferenceId,
    pub key_path: KeyPath,
    /// Whether its spelling matters, and not only the number or boolean that it spells.
    pub is_text: bool,
}

impl Inlined {
    pub(super) fn new(used: &Use<'_>, reference: ReferenceId) -> Self {
        let is_text =
            used.stack_uses.iter().filter_map(StackUse::value).any(|value| value.text().is_some());
        Self { reference, key_path: used.key_path.clone(), is_text }
    }
}

/// The host's type check does not look inside a structure from the config, and would in a literal.
pub(super) fn hide_from_type_check<'a>(
    program: &'a Program<'a>,
    site: UseSite<'_, 'a>,
    replacement: Replacement,
) -> Replacement {
    let may_be_refused = |used: &Use<'a>| {
        let mut values = used.stack_uses.iter().filter_map(|stack_use| stack_use.lookup.written());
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
            Replacement::Expression(unchecked(value))
        }
        other => other,
    }
}

/// A resource's `properties` can be a reference or a map, but no call.
fn is_all_properties(program: &Program<'_>, site: UseSite<'_, '_>) -> bool {
    let input_group =
        site.first.input.as_ref().map(|input| &program.input_groups[input.input_group]);
    input_group.is_some_and(|input_group| input_group.expr.node.span == site.reference().node.span)
}

pub(super) fn keep_secret_if(
    was_secret: bool,
    reference: &Reference<'_>,
    replacement: Replacement,
) -> Replacement {
    if was_secret && reference.slot.is_evaluated() {
        Replacement::SecretLike(Box::new(replacement))
    } else {
        replacement
    }
}

/// Whether output may hold a value that is written in clear and is sent only as a secret. A
/// credential never may. Any other may as a last resort: where the output goes straight to Pulumi,
/// where a placeholder asks for a spelling that no binding can give, or where the key only looks secret.
pub(super) fn may_inline_secret(
    secrets: &Secrets,
    purpose: Purpose,
    site: UseSite<'_, '_>,
    stack_use: &StackUse<'_>,
) -> bool {
    let asks_for_spelling =
        site.first.expected_type().is_some_and(|expected_type| expected_type.ty.respells());
    let only_looks_secret = !secrets.reaches_secret_input(&site.first.key_path.key);
    (purpose == Purpose::Compiled || asks_for_spelling || only_looks_secret)
        && !stack_use.lookup.written().is_some_and(|written| secrets.has_credential_in(written))
}

/// Only what the project's own files show in plain text is inlined. Inside a structure, a secret is
/// read by its own path. `may_hold_secret` allows a secret scalar to be written out.
pub(super) fn inline_value(
    site: UseSite<'_, '_>,
    stack_use: &StackUse<'_>,
    may_inline_secret: bool,
) -> Option<Replacement> {
    let (value, reference) = (stack_use.value()?, site.reference());
    let is_written_out = !value.is_structure() || reference.slot.is_verbatim();
    if is_written_out && value.holds(Marks::MASKED) && !may_inline_secret {
        return None;
    }
    match stack_use.lookup.hidden() {
        None if !value.is_structure() => {
            let value = value.unmasked();
            can_inline(reference, &value).then_some(Replacement::Inline(value))
        }
        None if reference.slot.is_verbatim() => Some(Replacement::Inline(value.unmasked())),
        // Older hosts send `{}` for a secret inside a structure, and the exact text for its own path.
        None | Some(HiddenReason::Secret) if value.is_structure() => {
            let has_evaluated_parts =
                reference.slot.is_evaluated() || reference.slot == Slot::Structure;
            let is_allowed = has_evaluated_parts || !value.holds(Marks::SECRET);
            if is_allowed {
                assemble(value, &mut reference_path(site)).map(Replacement::Expression)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The path of a site's key, as a reference spells it.
fn reference_path(site: UseSite<'_, '_>) -> Vec<Step> {
    let (key_path, origin) = (&site.first.key_path, site.first.origin);
    std::iter::once(Step::Field(origin.name.clone())).chain(key_path.path.iter().cloned()).collect()
}

/// A structure that holds a secret, as a reference to each of its parts. It holds no value.
pub(super) fn reference_each_part(site: UseSite<'_, '_>) -> Option<Value> {
    let written: Vec<_> =
        site.stack_uses().filter_map(|stack_use| stack_use.lookup.written()).collect();
    let may_be_overridden =
        written.iter().any(|written| written.hidden == Some(HiddenReason::Environment));
    if may_be_overridden || site.first.type_context.is_in_text() {
        return None;
    }
    let nodes: Vec<&Node> = written.iter().map(|written| &written.node).collect();
    outline(&nodes, &mut reference_path(site)).filter(Value::is_structure)
}

fn can_inline(reference: &Reference<'_>, value: &Value) -> bool {
    let text = reference.node.text().unwrap_or_default();
    match value {
        Value::String(key) if reference.slot == Slot::Key => {
            function_name(&[text.get(..reference.decoded.start).unwrap_or_default(), key].concat())
                .is_none()
        }
        // Without it, a lone reference would be left, and the host would not make text of that.
        Value::String(empty) if empty.is_empty() && !reference.whole && text.contains("${") => {
            parts(text).map(|(span, _)| span.end - span.start).sum::<usize>() < text.len()
        }
        _ => true,
    }
}
