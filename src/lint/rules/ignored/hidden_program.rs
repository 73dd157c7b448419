//! Reports a program in the project file that Pulumi never runs, because another file takes
//! precedence or the language host does not read a file of that name.

use crate::config::Layout;
use crate::diagnostic::Severity;
use crate::eval::FailureCause;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::find_program_section;

pub(crate) const RULE: Rule = Rule {
    name: "hidden-program",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "Pulumi never runs the program in the project file.",
    explanation: r#"
Pulumi never runs the program in the project file. Either a `Main.yaml` or `Main.json` takes
precedence, or the project file is named `Pulumi.json`, from which the language host reads no
program. The same applies to `Pulumi.yml` before language host 1.39, as the project file or in the
folder that `main` names. So it is reported unless the project's
[oldest Pulumi version](docs/commands.md#settings) is 3.278 or later.

```yaml Pulumi.yaml
outputs:
  where: project
```

```yaml Main.yaml
outputs:
  where: main
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let files = context.project.files;
    // A third-party compiler may read the project file, so it is not reported then.
    let main = if Layout::read(&files.project).has_program_file() {
        files.separate_program()
    } else {
        None
    };
    let (Some(main), Some(hidden)) = (main, find_program_section(files.project.root())) else {
        let failures = context.failures(&[FailureCause::NoProgram]).into_iter();
        return failures.map(|reported| reported.finding(&RULE, context.project).into()).collect();
    };
    let (name, place) = (main.source.file_name(), files.project.locate(hidden.key.span));
    let finding = RULE.finding(place, format!("Pulumi runs {name} instead of this program"));
    vec![finding.help(format!("move this part into {name}, or delete {name}")).into()]
}
