//! Reports a null that is interpolated into a string, where Pulumi prints it as `<nil>`.

use crate::config::KeyPath;
use crate::diagnostic::Severity;
use crate::eval::PULUMI_FIELDS;
use crate::infer::NullInText;
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{group_by, join_names, on_stacks, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "null-in-text",
    severity: Severity::Error,
    pass: Pass::Values,
    check: Check::Analysis(check),
    summary: "Pulumi prints a null inside a string as `<nil>`.",
    explanation: r#"
A reference inside a longer string is null, so Pulumi would send `web<nil>`. A field that is missing
from a map is null too. Write `""` if you want an empty string.

```yaml Pulumi.yaml
outputs:
  name: web${site.suffix}
```

```yaml Pulumi.dev.yaml
config:
  site:
    suffix:
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let by_place = group_by(&context.analysis.nulls, |null| null.reference.span);
    by_place.values().filter_map(|nulls| check_reference(context, nulls)).collect()
}

/// Reports one reference. `nulls` lists the stacks on which its value is null.
fn check_reference<'a>(context: &Context<'_, 'a>, nulls: &[&NullInText<'a>]) -> Option<Lint<'a>> {
    let reference = nulls.first()?.reference;
    let mut stacks = stack_names(nulls.iter().map(|null| null.stack));
    stacks.dedup();
    let message = format!(
        "`{}` is null{}, and Pulumi would send `<nil>` in its place",
        shorten(reference.text()),
        on_stacks(&stacks)
    );
    let mut finding = RULE
        .finding(context.program.place(reference.span), message)
        .label("a field that is empty or missing is null")
        .help("give it a value, or write \"\" for an empty string")
        .stacks(stacks);
    if reference.name == "pulumi" {
        finding =
            finding.help(format!("the fields of `pulumi` are {}", join_names(&PULUMI_FIELDS)));
    } else if let (Some(key), None) = (reference.candidates.key(), reference.candidates.item()) {
        finding = finding.key(KeyPath::whole(key).join(&reference.path).text(context.project.name));
    }
    Some(Lint::at_reference(reference, finding))
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_null_is_reported_where_it_is_printed_and_reaches_an_input() {
        for (body, config, count) in [
            ("outputs: {it: 'web${site.suffix}'}", "site: {suffix: }", 1),
            ("outputs: {it: 'web${site.sufix}'}", "site: {suffix: a}", 1),
            ("variables: {v: null}\noutputs: {it: 'web${v}'}", "", 1),
            ("variables: {v: {fn::secret: null}}\noutputs: {it: 'web${v}'}", "", 1),
            ("outputs: {it: '${site.suffix}'}", "site: {suffix: }", 0),
            ("outputs: {it: 'web${k}'}", "k: 'null'", 0),
            ("outputs: {it: 'web${k}'}", "k: '<nil>'", 0),
            ("variables: {v: 'web${site.suffix}'}", "site: {suffix: }", 0),
        ] {
            assert_eq!(RULE.sample(body, config).len(), count, "{body} {config}");
        }
    }
}
