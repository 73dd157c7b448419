//! A generated `Pulumi.yaml` that `render` would now write differently.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;
use crate::pulumi::Stack;
use crate::rewrite::{Scope, Stamp, Survey, generate, plan, same_text};
use crate::text::Location;

pub(super) const RULE: Rule =
    Rule { name: "stale-output", summary: "The generated Pulumi.yaml is out of date.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let Some(generated) = &context.project.files.generated else { return };
    let Stamp::Intact(scope) = Stamp::read(&generated.text) else { return };
    let analysis = context.analysis;
    let has = |name: Option<&str>| context.survey.stacks.iter().any(|stack| stack.name == name);
    let fileless = Stack::default();
    let (survey, flag) = match &scope {
        Scope::Portable => (Some(Survey::portable(analysis)), " --portable".to_owned()),
        Scope::Stack(name) if has(Some(name)) => {
            (Some(Survey::new(analysis, Some(name))), format!(" -s {name}"))
        }
        Scope::Stack(name) if !context.is_partial() => {
            (Some(Survey::of(analysis, vec![&fileless])), format!(" -s {name}"))
        }
        Scope::Defaults if has(None) => (Some(Survey::new(analysis, None)), String::new()),
        _ => (None, " -s STACK".to_owned()),
    };
    let fresh = survey
        .map(|survey| generate(analysis, plan(&survey, scope != Scope::Portable).changes, &scope));
    let message = match fresh {
        Some(Ok(fresh)) if same_text(&fresh.text, &generated.text) => return,
        Some(_) => format!("Pulumi.yaml is out of date for {scope}"),
        None => {
            format!("Pulumi.yaml was rendered for {scope}, which is not among the stacks checked")
        }
    };
    let place = Location { source: generated.clone(), span: generated.line(0) };
    let finding =
        Finding::error(RULE.name, place, message).help(format!("run `pyamlfix render{flag}`"));
    let stacks = if let Scope::Stack(name) = scope { vec![name] } else { Vec::new() };
    flags.push(Finding { stacks, ..finding }.into());
}
