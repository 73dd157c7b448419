//! Reports a `${key}` in a plain project that should be bound although no visible value is wrong.
//!
//! The main case is a secret where a string is expected: we cannot see the secret, and Pulumi would
//! send it as a number if it consists of digits. `Reason` lists all the cases.

use super::lost_digits::unknown_type_help;
use crate::config::{HiddenReason, Lookup, Primitive, Shape, Type, TypeGuessing};
use crate::diagnostic::{Finding, Severity};
use crate::eval::Access;
use crate::infer::{LostSecret, StackUse, Use, UseSite, find_lost_secrets};
use crate::lint::finding_parts::string_declaration_help;
use crate::lint::finding_parts::{
    cannot_bind_help, remove_inner_quotes_help, stack_names, stack_names_of_uses,
};
use crate::lint::similar_names::NameIndex;
use crate::lint::{BindingPolicy, Check, Context, Lint, Pass, Rule, is_intended_as_text};
use crate::plan::{Proposal, Stage};
use crate::text::{Command, help, on_stacks, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "unbound-value",
    severity: Severity::Error,
    pass: Pass::FixedByRendering,
    check: Check::Analysis(check),
    summary: "A value that no file shows, such as a secret, may not arrive as a string.",
    explanation: r#"
In a plain project, a secret or a value from an ESC environment reaches an input that expects a
string. pyamlfix cannot see the value, and Pulumi will guess its type, so a password made of digits
would arrive as `4.8151623e+07`. The safe fix binds the key. A cloud provider's region or zone,
such as `aws:region`, is always text, and is not reported.

The rule also reports:

- A key that no file sets. This is a warning.
- A secret or ESC value that is declared as a string, at an input of unknown type. This is a
  warning, and the fix is unsafe.
- With the default command or `bind-all`, a secret at an input of unknown type. This is a warning.
  The safe fix keeps Pulumi's guess, and makes the deployment fail if the guess changes any digits.
- Each reference that the [`bind-all`](docs/commands.md#settings) setting requires to be bound.
- A value that only the project's oldest Pulumi version would send wrongly, such as `"3"` at an
  integer input on 3.171.

```yaml Pulumi.yaml
outputs:
  url: db://app:${password}@host
```
```yaml Pulumi.dev.yaml
config:
  password: {secure: v1:c2FtcGxl}
```
"#,
};

/// Why a reference should be bound, most serious reason first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    /// The value is a secret or comes from ESC, and a string is expected.
    Hidden,
    /// The oldest Pulumi version that the project supports would send the value wrongly.
    WrongOnOldestRelease,
    /// Like `Hidden`, but the evidence is weak, and the input may expect another type.
    HiddenAtUnknownType,
    /// No file sets the key, and a string is expected.
    Unset,
    /// Today's values arrive intact, but the `BindingPolicy` also guards against future values.
    RequiredByPolicy,
}

/// Decides for each use site whether it should be bound, and why.
struct Classifier<'c, 's, 'a> {
    context: &'c Context<'s, 'a>,
    /// True if the `pulumi:` setting names a version that guesses types differently.
    targets_older_release: bool,
    is_wrong_on_oldest: &'c dyn Fn(&Use<'a>) -> bool,
    /// The names of all keys, variables and resources, indexed when first needed.
    known_names: Option<NameIndex<()>>,
}

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    // In a hooked or rendered project, `compile` or `render` binds the hidden values.
    if context.project.shape != Shape::Plain || context.type_guessing() == TypeGuessing::AsText {
        return Vec::new();
    }
    let releases = context.project.releases;
    let targets_older_release =
        releases.configured.is_some() && releases.oldest.type_guessing != context.type_guessing();
    let needs_oldest_release =
        context.binding_policy > BindingPolicy::HiddenValues || targets_older_release;
    let wrong_on_oldest = context.analysis.wrong_on_oldest_release();
    let is_wrong_on_oldest = &|used: &Use<'a>| needs_oldest_release && wrong_on_oldest(used);
    let mut classifier =
        Classifier { context, targets_older_release, is_wrong_on_oldest, known_names: None };
    let sites = context.analysis.sites().filter(|site| {
        is_guessed(*site) && !context.program.may_be_secret_text(site.first.key_reference)
    });
    let unbound =
        sites.filter_map(|site| report_site(context, site, classifier.reason_to_bind(site)?));
    let unchecked = context.analysis.sites().filter(|site| {
        context.binding_policy > BindingPolicy::HiddenValues
            && site.has_unchecked_secret(context.project)
    });
    unbound
        .chain(unchecked.map(|site| report_unchecked_secret(context, site)))
        .chain(
            find_lost_secrets(context.analysis)
                .iter()
                .map(|lost| report_lost_nested_secret(context, lost)),
        )
        .collect()
}

/// Reports a secret at an input of unknown type. The fix keeps Pulumi's guess, which the input may
/// need, and makes the deployment fail if the guess changes any digits.
fn report_unchecked_secret<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Lint<'a> {
    let stacks = stack_names_of_uses(&site.stack_uses_where(is_hidden_scalar));
    let message = format!(
        "`{}` is a secret{}, and nothing checks that Pulumi's guess keeps its digits",
        context.key_text(site),
        on_stacks(&stacks)
    );
    let finding = context
        .finding_at(&RULE, site, message)
        .label("the type needed here is unknown")
        .help(unknown_type_help(context, site))
        .with_severity(Severity::Warning)
        .stacks(stacks);
    match context.planner.propose_checks(site) {
        Ok(proposals) => context.lint_at(site, finding).with_proposals(proposals),
        Err(why) => context.lint_at(site, finding.with_fix_withheld(&why)),
    }
}

/// Reports a secret inside a list or map, which old Pulumi versions replace with an empty map.
/// There is no fix, because a binding cannot reach inside a list or map.
fn report_lost_nested_secret<'a>(context: &Context<'_, 'a>, lost: &LostSecret<'a>) -> Lint<'a> {
    let (key, stacks) =
        (lost.key.short_name(context.project.name), stack_names(lost.stacks.iter().copied()));
    let message = format!(
        "`{}` contains a secret{}, which Pulumi {} does not send inside a list or map",
        shorten(key),
        on_stacks(&stacks),
        context.project.releases.oldest
    );
    let finding = RULE
        .finding(context.program.place(lost.reference.span), message)
        .label("an empty map arrives in place of the secret")
        .help(help![
            "read the secret by its own path, or run ",
            Command::INIT,
            " to install the hook, which does that for you"
        ])
        .key(key)
        .stacks(stacks);
    Lint::at_reference(lost.reference, finding)
}

/// True for an unbound `${key}` that has an expected type and no known wrong value. Other rules
/// report a reference that is wrong on some stack.
fn is_guessed(site: UseSite<'_, '_>) -> bool {
    site.is_unbound()
        && site.first.type_context.expected_type().is_some()
        && !site
            .stack_uses()
            .any(|stack_use| stack_use.is_wrong() || stack_use.conversion_error().is_some())
}

/// True if the value is a secret or may come from ESC, and is not known to be a list or map.
fn is_hidden_scalar(stack_use: &StackUse<'_>) -> bool {
    matches!(
        stack_use.lookup.hidden_reason(),
        Some(HiddenReason::Secret | HiddenReason::Environment)
    ) && stack_use.lookup.written_value().is_none_or(|written| written.node.scalar().is_some())
}

impl<'a> Classifier<'_, '_, 'a> {
    /// Returns the most serious reason to bind the site, or `None` if it can stay as it is.
    fn reason_to_bind(&mut self, site: UseSite<'_, 'a>) -> Option<Reason> {
        let (used, project) = (site.first, self.context.project);
        if !project.keys.contains(&used.key_path.key) && !self.may_be_a_key(site) {
            return None;
        }
        let is_whole_key = used.key_path.path.is_empty();
        let may_be_retyped = is_whole_key && !site.reads_cloud_location(project);
        let is_hidden = may_be_retyped && site.stack_uses().any(is_hidden_scalar);
        let needs_text =
            is_whole_key && used.expects_string() && !site.may_read_a_structure(project);
        let may_need_text = used.type_context.expected_string().is_some();
        let is_wrong_on_oldest = || {
            !site.stack_uses().any(|stack_use| stack_use.delivered.is_structure())
                && site.uses.iter().any(self.is_wrong_on_oldest)
        };
        // An older language host sends every secret as a string, whatever the input expects.
        let is_typed_secret =
            is_hidden && used.trusted_type().is_some() && !may_need_text && !used.expects_string();
        let is_required_by_policy = match self.context.binding_policy {
            BindingPolicy::HiddenValues => false,
            BindingPolicy::ForDeployment => needs_text || is_typed_secret || is_wrong_on_oldest(),
            BindingPolicy::All => {
                used.trusted_type().is_some() && !site.may_read_a_structure(project)
            }
        };
        if is_hidden && needs_text {
            Some(Reason::Hidden)
        } else if self.targets_older_release && (is_typed_secret || is_wrong_on_oldest()) {
            Some(Reason::WrongOnOldestRelease)
        } else if is_hidden && may_need_text {
            Some(Reason::HiddenAtUnknownType)
        } else if site.may_rely_on_the_guess() {
            None
        } else if needs_text && may_be_retyped && site.stack_uses().all(StackUse::is_unset) {
            Some(Reason::Unset)
        } else {
            is_required_by_policy.then_some(Reason::RequiredByPolicy)
        }
    }

    /// True if a name that appears in no file is plausibly a config key. Binding a typo, or a shell
    /// script's `${VAR}`, would hide the real mistake.
    fn may_be_a_key(&mut self, site: UseSite<'_, 'a>) -> bool {
        if site.stack_uses().any(is_hidden_scalar) {
            return true;
        } else if is_intended_as_text(self.context.program, site.first.key_reference) {
            return false;
        } else if !site.stack_uses().all(|stack_use| matches!(stack_use.lookup, Lookup::Missing)) {
            return true;
        }
        let (context, key) = (self.context, &site.first.key_path.key);
        let index = || {
            let keys = context.project.keys.iter().map(|other| other.name());
            NameIndex::new(keys.chain(context.program.item_names()).map(|name| (name, ())))
        };
        context.binding_policy > BindingPolicy::HiddenValues
            && self.known_names.get_or_insert_with(index).find(key.name()).is_none()
    }
}

/// Reports the site and proposes a binding. If no binding would help, only a `Hidden` or
/// `WrongOnOldestRelease` site is still reported.
fn report_site<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    reason: Reason,
) -> Option<Lint<'a>> {
    let finding = make_finding(context, site, reason);
    let must_report = matches!(reason, Reason::Hidden | Reason::WrongOnOldestRelease);
    let access = match (choose_access(context, site, reason), must_report) {
        (Ok(access), _) => access,
        (Err(_), true) if site.stack_uses().any(|stack_use| stack_use.has_inner_quotes) => {
            return Some(context.lint_at(site, finding.help(remove_inner_quotes_help())));
        }
        (Err(why), true) => {
            return Some(context.lint_at(site, finding.help(cannot_bind_help(&why))));
        }
        (Err(_), false) => return None,
    };
    if site.first.has_namesake() {
        let why = "a stack that does not set the key reads the variable of that name, and Pulumi would fail there";
        return Some(
            context.lint_at(site, finding.help("rename the variable").with_fix_withheld(why)),
        );
    }
    let proposals = match context.planner.propose_bindings(site, access) {
        Ok(proposals) => proposals,
        Err(why) => return Some(context.lint_at(site, finding.with_fix_withheld(&why))),
    };
    let needs_flag =
        reason == Reason::RequiredByPolicy && context.project.files.flags.bind_all == Some(true);
    let flag = if needs_flag { " --bind-all" } else { "" };
    let proposals = proposals.into_iter().map(|proposal| {
        let proposal = Proposal { stage: Stage::Precautions, ..proposal };
        match reason {
            Reason::HiddenAtUnknownType => proposal.into_guess(),
            _ => proposal.with_advice(help![Command::pyamlfix(format!("fix{flag}")), " binds it"]),
        }
    });
    Some(context.lint_at(site, finding).with_proposals(proposals))
}

/// Chooses how a binding would read the key. The error says why no binding would help.
fn choose_access<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    reason: Reason,
) -> Result<Access, String> {
    let used = site.first;
    if reason == Reason::HiddenAtUnknownType {
        return context.planner.choose_text_access(site);
    }
    // A string inside a list or map arrives intact today, but a number set there later would not.
    let is_nested_string = !used.key_path.path.is_empty()
        && !used.type_context.is_interpolated()
        && used.trusted_type().is_some_and(|expected_type| expected_type.ty == Type::String)
        && reason == Reason::RequiredByPolicy
        && context.binding_policy == BindingPolicy::All
        && site
            .stack_uses()
            .all(|stack_use| stack_use.delivered.primitive() == Some(Primitive::String));
    match context.planner.choose_access(site)? {
        Access::Native if is_nested_string => Ok(Access::AsText),
        Access::Native => Err("a binding cannot read a value inside a list or map".to_owned()),
        access => Ok(access),
    }
}

/// Builds the finding, with the message and severity that belong to `reason`.
fn make_finding<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>, reason: Reason) -> Finding {
    let hidden = site.stack_uses_where(is_hidden_scalar);
    let (key, stacks) = (context.key_text(site), stack_names_of_uses(&hidden));
    let source = match hidden.first().and_then(|stack_use| stack_use.lookup.hidden_reason()) {
        Some(HiddenReason::Secret) => "is a secret",
        _ => "may come from an ESC environment",
    };
    let guessed =
        format!("`{key}` {source}{}, and Pulumi would guess its type", on_stacks(&stacks));
    let is_required = context.binding_policy == BindingPolicy::All;
    let policy_severity = if is_required { Severity::Error } else { Severity::Warning };
    let (message, severity) = match reason {
        Reason::Hidden => (guessed, Severity::Error),
        Reason::HiddenAtUnknownType => (guessed, Severity::Warning),
        Reason::WrongOnOldestRelease => {
            let release = context.project.releases.oldest;
            (format!("Pulumi {release} would not send `{key}` as it is written"), Severity::Error)
        }
        Reason::Unset => (
            format!("no file sets `{key}`, and Pulumi would guess the type of its value"),
            policy_severity,
        ),
        Reason::RequiredByPolicy => {
            (format!("`{key}` is not bound, so Pulumi still guesses its type"), policy_severity)
        }
    };
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    let finding = match reason {
        Reason::HiddenAtUnknownType => {
            finding.label("the input may expect something other than a string").help(help![
                "run ",
                Command::INIT,
                " to install the hook, which sees the value; or, if it is a string, ",
                string_declaration_help(context.project, &site.first.key_path)
            ])
        }
        _ => finding.help("give this input a variable of its own, or read the key directly"),
    };
    let allows_deployment = matches!(reason, Reason::Unset | Reason::RequiredByPolicy);
    finding.with_severity(severity).allowing_deployment_if(allows_deployment).stacks(stacks)
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_hidden_value_is_an_error_only_where_text_is_surely_needed() {
        let thing = "resources: {it: {type: 'x:Thing', properties: {a: '${k}'}}}";
        for (body, config, severity) in [
            ("outputs: {it: 'v${k}'}", "k: {secure: x}", Some("error")),
            ("outputs: {it: '${k}'}", "k: {secure: x}", None),
            ("outputs: {it: {fn::length: '${k}'}}", "k: {secure: x}", Some("warning")),
            ("outputs: {env: ['${k}']}", "k: {secure: x}", Some("warning")),
            (
                &format!("config: {{k: {{type: string}}}}\n{thing}"),
                "k: {secure: x}",
                Some("warning"),
            ),
            ("config: {k: {type: string}}\noutputs: {it: 'v${k}'}", "", Some("warning")),
            ("outputs: {it: 'v${k}'}", "", None),
            ("outputs: {it: 'v${k}'}", "k: a", None),
            ("outputs: {it: '${k}'}", "k: [a, {secure: x}]", None),
            (
                "pyamlfix: {pulumi: '3.125'}\noutputs: {it: '${k}'}",
                "k: [a, {secure: x}]",
                Some("error"),
            ),
            ("pyamlfix: {pulumi: '3.125'}\noutputs: {it: '${k[1]}'}", "k: [a, {secure: x}]", None),
            (
                "pyamlfix: {pulumi: '3.125'}\noutputs: {it: {fn::select: [0, '${k}']}}",
                "k: [a, {secure: x}]",
                None,
            ),
            ("pyamlfix: {bind-all: true}\noutputs: {it: 'v${k}'}", "k: a", Some("error")),
        ] {
            let found = RULE.sample(body, config);
            assert_eq!(
                found.first().and_then(|text| text.split(':').next()),
                severity,
                "{body} {config}"
            );
        }
    }
}
