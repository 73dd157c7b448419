//! Reports a config value that cannot be converted to its expected type, or is ambiguous in it.
//! That includes the type under `pyamlfix.types`, and a placeholder whose `|TYPE` the provider does
//! not take.

use crate::config::{KeyPath, Primitive, Stack, Type};
use crate::diagnostic::Severity;
use crate::eval::{Config, Content, Marks};
use crate::infer::{
    ConversionError, Evidence, ExpectedType, IntendedValue, StackUse, Uncertainty, Use, UseSite,
};
use crate::lint::finding_parts::{stack_names, stack_names_of_uses, with_delivered_values};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{PLACEHOLDER_PREFIX, Syntax};
use crate::schema::StringCoercion;
use crate::text::{Location, OrderedMap, group_by, on_stacks, shorten};
use foldhash::HashSet;

pub(crate) const RULE: Rule = Rule {
    name: "unconvertible-value",
    severity: Severity::Error,
    pass: Pass::Values,
    check: Check::Analysis(check),
    summary: "A value cannot be converted to its expected type.",
    explanation: r#"
A value cannot be converted to its [expected type](docs/types.md#the-expected-type), as with `0,5` here.
The rule also reports a value that could be read in two ways when no type says which, and `"010"`
for a key that is declared as an integer, which Pulumi sends as a string.

A value must fit its type under `pyamlfix.types` however it is read, also inside text. The hook
checks secrets and `--config` values too. A placeholder's `|TYPE` must suit the provider's type, so
`|number` is an error where the provider takes only a string.

```yaml Pulumi-src.yaml
pyamlfix:
  types:
    ratio: number
outputs:
  ratio: ${ratio}
```

```yaml Pulumi.dev.yaml
config:
  ratio: 0,5
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for site in context.analysis.sites() {
        let failing = site.stack_uses_where(|stack_use| stack_use.conversion_error().is_some());
        let by_message =
            group_by(failing, |it| it.conversion_error().map(|problem| &problem.message));
        lints.extend(
            by_message
                .values()
                .filter_map(|stack_uses| report_conversion_error(context, site, stack_uses)),
        );
        lints.extend(
            check_declared_type(context, site).or_else(|| check_leading_zero(context, site)),
        );
        lints.extend(check_placeholder_type(context, site));
    }
    lints.extend(check_pinned_types(context));
    lints
}

/// Reports the values that do not fit `pyamlfix.types`, unless a use reports them already.
fn check_pinned_types<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let Context { analysis, program, project, .. } = context;
    if project.pinned.types.is_empty() {
        return Vec::new();
    }
    let stack_uses = analysis.uses.iter().flat_map(|used| &used.stack_uses);
    let reported: HashSet<Location> = stack_uses
        .filter_map(|stack_use| {
            Some(stack_use.lookup.written_value()?.file.locate(stack_use.conversion_error()?.span))
        })
        .collect();
    let placeholders = analysis.uses.iter().filter(|used| used.key_reference.is_placeholder());
    let in_placeholders: HashSet<&KeyPath> = placeholders.map(|used| &used.key_path).collect();
    let config_of = |&stack| Config::new(program, stack, analysis.release);
    let configs: Vec<Config> = analysis.stacks.iter().map(config_of).collect();
    let mut lints = Vec::new();
    for (key_path, pin) in &project.pinned.types {
        let is_placeholder = in_placeholders.contains(key_path);
        let syntax = if is_placeholder { Syntax::Placeholder(None) } else { Syntax::Native };
        let error_on = |config: &Config<'a>| {
            let schema = &program.schema;
            let error =
                ConversionError::against_declared_type(config, schema, key_path, pin.ty, syntax)?;
            let place = config.lookup(key_path).written_value()?.file.locate(error.span);
            (!reported.contains(&place)).then_some((error, place, config.stack))
        };
        let mut by_message: OrderedMap<_, (_, _, Vec<&Stack>)> = OrderedMap::default();
        for (error, place, stack) in configs.iter().filter_map(error_on) {
            let (.., stacks) =
                by_message.entry(error.message).or_insert((error.help, place, Vec::new()));
            stacks.push(stack);
        }
        for (problem, (help, place, stacks)) in by_message {
            let (key, stacks) = (key_path.text(project.name), stack_names(stacks));
            let message = format!("`{}`{}: {problem}", shorten(&key), on_stacks(&stacks));
            let finding = RULE
                .finding(pin.file.locate(pin.node.span), message)
                .label(ExpectedType { ty: pin.ty, evidence: Evidence::Pinned }.explain())
                .related(place, "written here");
            lints.push(finding.help(help).key(key).stacks(stacks).into());
        }
    }
    lints
}

/// Reports a placeholder whose `|TYPE` does not suit the provider's type for its input.
fn check_placeholder_type<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
) -> Option<Lint<'a>> {
    let Syntax::Placeholder(Some(ty)) = site.first.key_reference.syntax else { return None };
    let conflicts = site.uses.iter().filter_map(|used| {
        let required = used.type_context.own_expected_type()?;
        Some((severity_of_conflict(used, ty, required)?, required))
    });
    let (severity, required) = conflicts.min_by_key(|(severity, _)| *severity)?;
    // Any finding stops the hook's audit of hidden values, which a warning must not do.
    if severity == Severity::Warning && context.is_producing_output {
        return None;
    }
    let (key, explanation) = (context.key_text(site), required.explain());
    let message = format!("`{key}` is read as {}, but {explanation}", ty.with_article());
    let help = format!("write `{PLACEHOLDER_PREFIX}{key}|{}>`", required.ty);
    let finding = context.finding_at(&RULE, site, message).with_severity(severity).help(help);
    Some(Lint::at_reference(site.reference(), finding))
}

/// Returns how much it matters that `used` sends a scalar of type `ty` where `required` is
/// expected, or `None` if the provider gets the value as it is written.
fn severity_of_conflict(used: &Use<'_>, ty: Type, required: ExpectedType) -> Option<Severity> {
    let Evidence::Schema(schema_source) = required.evidence else { return None };
    let mut numbers = used.stack_uses.iter().filter_map(|stack_use| {
        let Content::Number(number) = stack_use.intended_value()?.content() else { return None };
        Some((*number, stack_use.lookup.written_value()?.node.text()?))
    });
    if ty.primitive() == required.ty.primitive() {
        let has_fraction =
            required.ty == Type::Integer && numbers.any(|(number, _)| number.fract() != 0.0);
        return has_fraction.then_some(Severity::Error);
    }
    if required.ty != Type::String || numbers.any(|(number, text)| number.to_string() != text) {
        return Some(Severity::Error);
    }
    match schema_source.at_strings {
        StringCoercion::Converts => None,
        StringCoercion::PassesOn if matches!(ty, Type::Integer | Type::Boolean) => {
            Some(Severity::Warning)
        }
        StringCoercion::PassesOn | StringCoercion::Refuses => Some(Severity::Error),
    }
}

/// True if the key is declared as a number or boolean, but Pulumi would send a non-empty string.
pub(crate) fn arrives_as_text(site: UseSite<'_, '_>, stack_use: &StackUse<'_>) -> bool {
    let is_declared_non_string = |expected_type: ExpectedType| {
        expected_type.evidence == Evidence::DeclaredOnly
            && expected_type.ty.primitive().is_some_and(|primitive| primitive != Primitive::String)
    };
    site.first.type_context.expected_type().is_some_and(is_declared_non_string)
        && stack_use.delivered.text().is_some_and(|text| !text.is_empty())
}

/// Reports a value that arrives as a string although its key is declared as a number or boolean.
/// There is no fix, because either the declaration or the value could be the mistake.
fn check_declared_type<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let stack_uses = site.stack_uses_where(|stack_use| arrives_as_text(site, stack_use));
    let (first, stacks) = (stack_uses.first()?, stack_names_of_uses(&stack_uses));
    if context.has_refused_value(&site.first.key_path.key) {
        return None;
    }
    let message = format!(
        "`{}` is written {}{}, and Pulumi would send it as a string",
        context.key_text(site),
        context.show_written_value(first),
        on_stacks(&stacks)
    );
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    let ty = site.first.type_context.expected_type()?.ty.with_article();
    let help = format!("write it as {ty} with no leading zero, or declare the key as a string");
    Some(context.lint_at(site, with_delivered_values(finding, &stack_uses).help(help)))
}

/// Reports a number such as `0644`, which could be octal or decimal.
///
/// Skips plain projects, where `retyped-reference` reports it, and placeholders with a `|TYPE`,
/// which settles the question.
fn check_leading_zero<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>) -> Option<Lint<'a>> {
    let has_explicit_type = matches!(site.first.key_reference.syntax, Syntax::Placeholder(Some(_)));
    if !context.is_preprocessed() || has_explicit_type {
        return None;
    }
    let stack_uses = site.stack_uses_where(|stack_use| stack_use.is_ambiguous_octal());
    let (help, stacks) =
        (leading_zero_help(context, &stack_uses)?, stack_names_of_uses(&stack_uses));
    let message = format!(
        "`{}`{} has a leading zero, so it could be octal or decimal",
        context.key_text(site),
        on_stacks(&stacks)
    );
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    Some(context.lint_at(site, with_delivered_values(finding, &stack_uses).help(help)))
}

/// Returns the help for the first value in `stack_uses` that could be octal or decimal, if any.
pub(crate) fn leading_zero_help(
    context: &Context<'_, '_>,
    stack_uses: &[&StackUse<'_>],
) -> Option<String> {
    stack_uses.iter().find_map(|stack_use| match &stack_use.intended {
        IntendedValue::Uncertain(decimal, Uncertainty::MaybeOctal { .. })
            if decimal.is_structure() || decimal.has_mark(Marks::MASKED) =>
        {
            Some("write each number in it in decimal, with no leading zero".to_owned())
        }
        IntendedValue::Uncertain(decimal, Uncertainty::MaybeOctal { octal }) => Some(format!(
            "{} is ambiguous: write {octal} if it is octal, like a file mode, or {} if it is decimal",
            context.show_written_value(stack_use),
            decimal.to_short_text()
        )),
        _ => None,
    })
}

/// Reports one conversion error, which all of `stack_uses` share.
fn report_conversion_error<'a>(
    context: &Context<'_, 'a>,
    site: UseSite<'_, 'a>,
    stack_uses: &[&StackUse<'a>],
) -> Option<Lint<'a>> {
    let (first, stacks) = (stack_uses.first()?, stack_names_of_uses(stack_uses));
    let (problem, file) = (first.conversion_error()?, first.lookup.written_value()?.file);
    let message =
        format!("`{}`{}: {}", context.key_text(site), on_stacks(&stacks), problem.message);
    let finding = context.with_evidence(site, context.finding_at(&RULE, site, message));
    let finding =
        finding.related(file.locate(problem.span), "written here").help(problem.help.clone());
    Some(context.lint_at(site, finding.stacks(stacks)))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_value_must_convert_to_the_placeholders_type() {
        for (body, config, finding) in [
            (
                "outputs: {it: '$<config:k|integer>'}",
                "k: '1.5'",
                Some(r#"error: `k` on dev: "1.5" is not an integer"#),
            ),
            ("outputs: {it: '$<config:k|integer>'}", "k: '15'", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
