//! A number or boolean in the program where a string is needed. Pulumi sends it unconverted.

use super::{Context, Effect, Flag, Repair, Rule};
use crate::diagnostic::{Finding, Safety};
use crate::pulumi::{cli, host, literal};
use crate::resolve::{Literal, Reason, Type};
use crate::rewrite::Change;
use crate::yaml::{EmitStyle, Value, flow};

pub(super) const RULE: Rule = Rule {
    name: "unquoted-literal",
    summary: "A number or boolean literal stands where a string is needed.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let program = context.project.program;
    let secrets = std::cell::LazyCell::new(|| context.project.secret_spans(program));
    for Literal { node, needs } in &context.analysis.literals {
        let (text, value) = (node.text().unwrap_or_default(), literal(node));
        let fault = |reason: Reason| match reason {
            Reason::Text => (host::interpolate(&value) != text).then_some(true),
            Reason::Convention(_) => Some(flow(&value, EmitStyle::Compact) != text),
            _ => Some(true),
        };
        let strings = needs.iter().flatten().filter(|(ty, _)| *ty == Type::String);
        let faults = strings.clone().filter_map(|(_, reason)| Some((fault(*reason)?, *reason)));
        let Some((grave, reason)) = faults.max_by_key(|(grave, _)| *grave) else { continue };
        let sent =
            if reason == Reason::Text { Value::string(host::interpolate(&value)) } else { value };
        let quoted = Value::string(text);
        let secret = secrets.iter().any(|span| span.touches(node.span.start));
        let shown = |text: String| if secret { cli::MASK.to_owned() } else { text };
        let message = format!(
            "unquoted {} is sent as {}",
            shown(crate::text::shorten(text)),
            shown(sent.describe())
        );
        let finding = Finding::error(RULE.name, program.at(node.span), message)
            .warning_if(!grave)
            .label(reason.explain(Type::String))
            .help(format!("write {}", shown(quoted.show())));
        let effect = Effect {
            stacks: "every stack".to_owned(),
            before: shown(sent.show()),
            after: shown(quoted.show()),
        };
        let repair =
            Repair { changes: vec![Change::Respell(program, node, quoted)], effects: vec![effect] };
        flags
            .push(Flag::from(finding).repair(Safety::when(strings.count() == needs.len()), repair));
    }
}
