//! Reports a number or boolean output of a resource or function, such as `${db.port}`, where a
//! string is expected. Pulumi does not convert it, or inside text may print it with an exponent.

use crate::bind::{Replacement, keeps_all_digits};
use crate::config::Type;
use crate::diagnostic::Severity;
use crate::eval::Access;
use crate::infer::{Evidence, Exponent, Exporters, ImportedValue, OutputUse, StackOutputUse};
use crate::lint::rules::missing_values::stack_output::{as_text, uses_by_site};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::plan::Proposal;
use crate::program::Reference;
use crate::schema::StringCoercion;
use crate::text::{Command, group_by, help, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "retyped-output",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "A number or boolean output is used where a string is expected.",
    explanation: r#"
An output such as `${db.port}` is a number or boolean, but is used where a string is expected. The
fix wraps it in `fn::toJSON`. String interpolation would not do, because Pulumi prints a million
there as `1e+06`. For an optional output the fix is unsafe, because a null would become `"null"`.

A number output inside a longer string is reported for that exponent, in a plain project: as an
error if its name says that it is large, as an ID is, and otherwise as a warning. One that is always
small, such as a port, is accepted. `render` and the hook convert each of them in their output.

The same holds for an output of a local YAML component, and of a referenced stack whose project is
in the repository. It is an error if their files show a number that gets an exponent. A secret or
ESC value that Pulumi may take for a number is judged by its name. The fix adds variables that
keep a number's digits and leave a string unchanged, in case the output becomes one.

```yaml Pulumi.yaml
resources:
  db: {type: "aws:rds:Instance", properties: {instanceClass: db.t4g.micro}}
  settings:
    type: kubernetes:core/v1:ConfigMap
    properties:
      data:
        DB_PORT: ${db.port}
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let by_place = group_by(&context.analysis.outputs, |used| used.span);
    let mut exporters = Exporters::new(context.program);
    let imported = uses_by_site(context)
        .into_iter()
        .filter_map(|(site, uses)| check_imported(context, &mut exporters, site, &uses));
    by_place.values().filter_map(|uses| check_output(context, uses)).chain(imported).collect()
}

/// The last words of the names of numbers that stay below a million.
const SMALL_NUMBERS: [&str; 24] = [
    "port",
    "ports",
    "revision",
    "version",
    "generation",
    "priority",
    "weight",
    "percent",
    "percentage",
    "replicas",
    "nodes",
    "instances",
    "cpu",
    "cpus",
    "cores",
    "index",
    "code",
    "length",
    "days",
    "hours",
    "minutes",
    "gb",
    "gib",
    "storage",
];
/// The last words of the names of numbers that often reach a million.
const LARGE_NUMBERS: [&str; 10] =
    ["id", "ids", "account", "number", "serial", "bytes", "timestamp", "time", "at", "unix"];

/// Returns the last word of a name in lower case: `id` for `repoId`, `repoID` or `repo_id`.
fn last_word(name: &str) -> String {
    let stem = name.trim_end_matches(char::is_lowercase).trim_end_matches(char::is_uppercase);
    name[stem.len()..].to_lowercase()
}

/// Returns how serious it is to interpolate the number called `name`. `None` if it is always small.
fn exponent_severity(name: &str) -> Option<Severity> {
    let last = last_word(name);
    let is_port_number = name.strip_suffix("Number").is_some_and(|rest| last_word(rest) == "port");
    if SMALL_NUMBERS.contains(&last.as_str()) || is_port_number {
        None
    } else if LARGE_NUMBERS.contains(&last.as_str()) {
        Some(Severity::Error)
    } else {
        Some(Severity::Warning)
    }
}

/// Reports a number inside a longer string, where Pulumi prints a million as `1e+06`.
fn check_interpolated<'a>(context: &Context<'_, 'a>, uses: &[&OutputUse<'a>]) -> Option<Lint<'a>> {
    let used = uses.iter().find(|used| used.output.is_scalar())?;
    let (site, names) =
        (used.site?, uses.iter().map(|used| used.name.as_deref().unwrap_or_default()));
    let severity = names.filter_map(exponent_severity).min();
    report_exponent(context, site, "is", severity, as_json(site, uses))
}

/// Returns how serious it is to interpolate an output of another stack or a component.
fn imported_severity(value: &ImportedValue) -> Option<Severity> {
    // The name nearest to the value's source says most about it.
    let mut by_name = value.names.iter().rev().map(|name| exponent_severity(name));
    let unclear = Some(Severity::Warning);
    match value.exponent {
        Exponent::Certain => Some(Severity::Error),
        Exponent::Possible => by_name.find(|severity| *severity != unclear).unwrap_or(unclear),
        Exponent::NotYet | Exponent::Never => None,
    }
}

/// Reports an output of another stack or a component that is inside text, and may be a number.
fn check_imported<'a>(
    context: &Context<'_, 'a>,
    exporters: &mut Exporters<'_>,
    site: &'a Reference<'a>,
    uses: &[&StackOutputUse<'a>],
) -> Option<Lint<'a>> {
    if site.is_whole_scalar || keeps_all_digits(context.program, site) {
        return None;
    }
    let values = uses.iter().map(|used| exporters.value_of(used));
    let values = Vec::from_iter(values.filter(|value| value.exponent != Exponent::Never));
    let severity = values.iter().filter_map(imported_severity).min();
    let worst = values.iter().max_by_key(|value| value.exponent)?;
    let is_number = worst.exponent == Exponent::Certain || worst.primitive().is_some();
    report_exponent(
        context,
        site,
        if is_number { "is" } else { "may be" },
        severity,
        as_text(site, uses),
    )
}

/// Builds the finding for a number inside text. `severity` is `None` if it should be small.
fn report_exponent<'a>(
    context: &Context<'_, 'a>,
    site: &'a Reference<'a>,
    verb: &str,
    severity: Option<Severity>,
    proposal: Proposal<'a>,
) -> Option<Lint<'a>> {
    let is_fixable = site.slot.is_evaluated();
    // A name is only a hint, so generated output converts even a number that should be small.
    let severity = match (is_fixable && context.is_preprocessed(), context.is_producing_output) {
        (true, true) => severity.unwrap_or(Severity::Warning),
        (true, false) => return None,
        (false, _) => severity?,
    };
    let text = shorten(site.text());
    let message =
        format!("`{text}` {verb} a number, and Pulumi prints a million or more as `1e+06`");
    let finding = RULE
        .finding(context.program.place(site.span), message)
        .with_severity(severity)
        .label("inside a longer string it may get an exponent")
        .help("put it inside `fn::toJSON` in a variable, and read that variable here");
    let proposal = is_fixable.then(|| {
        proposal.with_advice(help![
            Command::FIX,
            " reads it through `fn::toJSON`, which writes every digit"
        ])
    });
    let lint = Lint::at_reference(site, finding).with_proposals(proposal.clone());
    Some(lint.with_output_fix(context, proposal))
}

fn as_json<'a>(site: &'a Reference<'a>, uses: &[&OutputUse<'a>]) -> Proposal<'a> {
    let proposal = Proposal::replace(site, Replacement::AsJson);
    proposal.fixing(uses.iter().map(|used| used.id), Access::AsText)
}

/// Returns the severity of one use. An output has no spelling to lose, so the result is `None` if
/// the provider converts numbers to strings itself.
fn severity_for(used: &OutputUse<'_>) -> Option<Severity> {
    match used.expected_type.evidence {
        Evidence::Schema(schema_source) => match schema_source.at_strings {
            StringCoercion::Converts => None,
            StringCoercion::PassesOn => Some(Severity::Warning),
            StringCoercion::Refuses => Some(Severity::Error),
        },
        Evidence::Name(_) => Some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}

/// Reports one reference or call, with the highest severity among its `uses`.
fn check_output<'a>(context: &Context<'_, 'a>, uses: &[&OutputUse<'a>]) -> Option<Lint<'a>> {
    if uses.iter().all(|used| used.expected_type.evidence == Evidence::Text) {
        return check_interpolated(context, uses);
    }
    let severities = uses.iter().filter_map(|used| Some((severity_for(used)?, *used)));
    let (severity, used) = severities.min_by_key(|(severity, _)| *severity)?;
    let ty = Type::from(used.primitive).with_article();
    let subject =
        used.site.map_or("this call".to_owned(), |site| format!("`{}`", shorten(site.text())));
    let (verb, help) = match used.site {
        _ if !used.output.is_scalar() => {
            ("contains", "list the items one by one, each inside `fn::toJSON`")
        }
        Some(_) => ("is", "put it inside `fn::toJSON` where a string is needed"),
        None => ("returns", "put the call inside `fn::toJSON`"),
    };
    let message = format!("{subject} {verb} {ty}, and Pulumi does not convert it to a string");
    let finding = RULE
        .finding(context.program.place(used.span), message)
        .with_severity(severity)
        .label(used.expected_type.explain())
        .help(help);
    let Some(site) = used
        .site
        .filter(|site| used.output.is_scalar() && site.is_whole_scalar && site.slot.is_evaluated())
    else {
        return Some(finding.into());
    };
    let proposal = as_json(site, uses);
    if used.output.is_optional {
        let advice = format!(
            "if it always has a value, write `fn::toJSON: {}`; a null would become the string \"null\"",
            shorten(site.text())
        );
        return Some(
            Lint::at_reference(site, finding)
                .with_proposals([proposal.with_advice(advice).into_guess()]),
        );
    }
    let proposal = proposal.with_advice(help![
        Command::FIX,
        " puts it inside `fn::toJSON`, which converts it to a string"
    ]);
    Some(
        Lint::at_reference(site, finding)
            .with_proposals([proposal.clone()])
            .with_output_fix(context, Some(proposal)),
    )
}
