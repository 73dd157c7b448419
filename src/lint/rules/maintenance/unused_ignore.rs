//! Reports an ignore comment that silences nothing.

use crate::diagnostic::{Finding, Severity};
use crate::lint::ignore_comments::Ignores;
use crate::lint::{Check, Pass, Rule};
use crate::text::{Location, shorten};

pub(crate) const RULE: Rule = Rule {
    name: "unused-ignore",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::IgnoreComments(check),
    summary: "An ignore comment silences nothing.",
    explanation: r#"
An ignore comment silences nothing. This is not reported when `-s` selects stacks, since another
stack may need the comment.

```yaml Pulumi.yaml
outputs:
  region: north # pyamlfix: ignore[unquoted-literal]
```
"#,
};

fn check(ignores: &Ignores<'_>, rule_names: &[&str]) -> Vec<Finding> {
    let unused = ignores.iter().filter(|(_, ignore)| !ignore.is_used);
    unused
        .map(|((.., rule), ignore)| finding(rule, ignore.file.locate(ignore.comment), rule_names))
        .collect()
}

fn finding(rule: &str, comment: Location, rule_names: &[&str]) -> Finding {
    let (message, help) = if rule_names.contains(&rule) {
        (format!("there is no `{rule}` finding here to ignore"), "delete the comment")
    } else if rule.is_empty() {
        ("this comment names no rule".to_owned(), "write `# pyamlfix: ignore[rule]`")
    } else {
        (
            format!("there is no rule `{}`", shorten(rule)),
            "use the rule name that the finding shows in brackets",
        )
    };
    RULE.finding(comment, message).help(help)
}
