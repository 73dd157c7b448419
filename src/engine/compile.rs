//! `compile`: Pulumi's compiler hook.
//!
//! `PULUMI_CONFIG` is the truth about the values, but holds secrets unmarked, so it is only ever
//! compared. `PULUMI_STACK` may be inherited, and `--config-file` may name a file we never see.

use super::render::resolve;
use super::session::{Reach, analyse};
use super::{Failure, Outcome, Rendered};
use crate::pulumi::host::{self, Raw};
use crate::pulumi::{Address, Files, Found, Key, Lookup, Origin, Project, Stack, Veil, cli};
use crate::resolve::{Analysis, Slot, Use, Verdict};
use crate::rewrite::{self, Action, Change, Finish, Survey};
use crate::rules::Context;
use crate::yaml::Value;
use foldhash::HashMap;

/// The hook's environment on the call that runs the program.
pub(crate) struct Hook {
    pub stack: Option<String>,
    pub config: HashMap<String, String>,
}

/// With no `hook`, this is Pulumi's first call, which only looks for plugins and must succeed.
pub(crate) fn compile(files: &Files, hook: Option<&Hook>) -> Rendered {
    let rendered = analyse(files, None, Reach::Always, |analysis| match hook {
        None => first_call(analysis),
        Some(hook) => {
            let unnamed = Stack { name: hook.stack.as_deref(), ..Stack::default() };
            run(analysis, hook, &unnamed)
        }
    });
    rendered.unwrap_or_else(Rendered::from)
}

/// Binds what it can. Where no reference may stand, any stack's value keeps the program readable.
fn first_call<'a>(analysis: &'a Analysis<'a>) -> Result<Rendered, Failure> {
    let plan = rewrite::plan(&Survey::portable(analysis), false);
    let literals = analysis
        .uses
        .iter()
        .filter(|used| used.is_placeholder() && used.mention.slot != Slot::Expression);
    let inlined = literals.filter_map(|used| {
        analysis.verdicts(used).into_iter().find_map(|verdict| match verdict {
            Verdict::Wanted(found, value) if found.veil.is_none() => {
                Some(Change::Use(used, Action::Inline(value)))
            }
            _ => None,
        })
    });
    let changes = plan.changes.into_iter().chain(inlined).collect();
    let program =
        rewrite::apply(analysis, changes, Finish::Hook).map(|(program, _)| program.source);
    let output = program.unwrap_or_else(|_| analysis.project.program.source.clone());
    Ok(Rendered { output: Some(output), outcome: Outcome::default() })
}

fn run<'a>(
    analysis: &'a Analysis<'a>,
    hook: &Hook,
    unnamed: &'a Stack<'a>,
) -> Result<Rendered, Failure> {
    let project = analysis.project;
    let sent: HashMap<Key, &str> = hook
        .config
        .iter()
        .filter_map(|(key, text)| Some((Key::parse(key, project.name)?, text.as_str())))
        .collect();
    let named = project.stacks.iter().find(|stack| stack.name == unnamed.name).unwrap_or(unnamed);
    let others = project.stacks.iter().filter(|stack| !std::ptr::eq(*stack, named));
    let matching: Vec<&Stack> =
        std::iter::once(named).chain(others).filter(|it| is_source(project, it, &sent)).collect();
    let stack = matching.first().copied().unwrap_or(named);
    let judge = |used: &Use<'a>, stack: &'a Stack<'a>| {
        let verdict = analysis.verdict(used, stack);
        let Some(text) = sent.get(&used.address.key) else {
            let by_host = verdict.found().is_some_and(|it| it.origin == Origin::Host)
                || verdict.veil().is_some();
            return if by_host { verdict } else { Verdict::Missing };
        };
        let trusted = match verdict.found() {
            None => !matching.is_empty() || verdict.veil().is_some(),
            // Files that differ only in quotes or secrecy look alike from here.
            Some(found) if !matching.is_empty() => {
                let same =
                    |other: &&Stack<'a>| is_same(&found, project.lookup(other, &used.address));
                matching.iter().skip(1).all(same)
            }
            Some(found) => {
                let verbatim = found.origin == Origin::Top && found.node.text() == Some(text);
                let secret = |other: &Stack<'a>| {
                    project.lookup(other, &used.address).veil() == Some(Veil::Secret)
                };
                verbatim && !project.stacks.iter().any(secret)
            }
        };
        if trusted { verdict } else { Verdict::Hidden(Veil::Computed) }
    };
    let context = Context::new(Survey::judged(analysis, vec![stack], judge));
    resolve(&context, true, |changes| Ok(rewrite::apply(analysis, changes, Finish::Hook)?.0.source))
}

fn is_same(found: &Found<'_>, other: Lookup<'_>) -> bool {
    fn alike(a: &crate::yaml::Node, b: &crate::yaml::Node) -> bool {
        a.scalar() == b.scalar()
            && a.entries().map(|(name, _)| name).eq(b.entries().map(|(name, _)| name))
            && a.children().zip(b.children()).all(|(a, b)| alike(a, b))
    }
    matches!(other, Lookup::Found(other) if other.veil == found.veil && alike(found.node, other.node))
}

/// Whether this stack's files would give exactly the config that Pulumi sent.
fn is_source<'a>(project: &Project<'a>, stack: &Stack<'a>, sent: &HashMap<Key, &str>) -> bool {
    let agrees = |(key, text): (&Key, &&str)| match project.lookup(stack, &Address::whole(key)) {
        Lookup::Missing => false,
        Lookup::Hidden(_) => true,
        Lookup::Found(found) if stack.environment && found.file.stack_name().is_none() => true,
        Lookup::Found(found) if found.origin == Origin::Host => false,
        Lookup::Found(found) if found.node.scalar().is_some() => {
            found.aliased(Raw::String) == Some(Value::string(*text))
        }
        Lookup::Found(found) => {
            let open = matches!(found.veil, Some(Veil::Environment | Veil::Computed));
            cli::nested(found.node, found.file.json)
                .zip(host::parse_json(text))
                .is_some_and(|(ours, sent)| matches(&ours, &sent, open))
        }
    };
    stack.settings.keys().all(|key| sent.contains_key(key)) && sent.iter().all(agrees)
}

/// A secret matches anything. With `open`, Pulumi may have merged more entries in.
fn matches(ours: &Value, sent: &Value, open: bool) -> bool {
    match (ours, sent) {
        (Value::List(ours), Value::List(sent)) => {
            ours.len() == sent.len() && ours.iter().zip(sent).all(|(a, b)| matches(a, b, open))
        }
        (Value::Map(ours), Value::Map(sent)) => {
            (open || ours.len() == sent.len())
                && ours.iter().all(|(name, a)| sent.get(name).is_some_and(|b| matches(a, b, open)))
        }
        _ => ours == sent || *ours == Value::string(cli::MASK),
    }
}
