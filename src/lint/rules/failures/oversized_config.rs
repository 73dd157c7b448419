//! Reports a stack whose config is so large that Linux cannot start the hook.

use crate::config::{Key, Shape, Stack};
use crate::diagnostic::Severity;
use crate::eval::Config;
use crate::lint::finding_parts::stack_names;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::Program;
use crate::text::{Command, Span, help, on_stacks};

pub(crate) const RULE: Rule = Rule {
    name: "oversized-config",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A stack's config is too large for the compiler hook to start.",
    explanation: r#"
Pulumi passes all of a stack's config to the compiler hook in one environment variable, and Linux
refuses to start a program with a variable of more than 128 KiB. Move the large value to a file that the
program reads with `fn::readFile`, or use the rendered shape.

```yaml Pulumi.yaml
name: app
runtime: {name: yaml, options: {compiler: pyamlfix compile}}
```
```sh
echo "config: {bundle: $(printf '%0140000d' 0)x}" > Pulumi.dev.yaml
```
"#,
};

/// Linux's limit on the size of one environment variable, including its name.
const MAX_VARIABLE_BYTES: usize = 128 << 10;

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    if context.project.shape != Shape::Hooked {
        return Vec::new();
    }
    context.analysis.stacks.iter().filter_map(|stack| check_stack(context.program, stack)).collect()
}

fn check_stack<'a>(program: &'a Program<'a>, stack: &'a Stack<'a>) -> Option<Lint<'a>> {
    let project = &program.project;
    let file = stack.file.unwrap_or(&project.files.project);
    // Skip the exact count for small files. Encoding makes a byte at most eight times as long, and
    // only a YAML alias can repeat text.
    let source_bytes = file.source.text.len()
        + project
            .declarations
            .iter()
            .map(|declaration| declaration.entry.value.span.end - declaration.entry.key.span.start)
            .sum::<usize>();
    if source_bytes * 8 < MAX_VARIABLE_BYTES && file.document.first_alias.is_none() {
        return None;
    }
    let config = Config::on_primary_release(program, stack);
    let sizes: Vec<(usize, &Key)> =
        config.keys_with_values().map(|key| (config.size_in_pulumi_config(key), key)).collect();
    let total = "PULUMI_CONFIG={}".len() + sizes.iter().map(|(size, _)| size).sum::<usize>();
    if total < MAX_VARIABLE_BYTES {
        return None;
    }
    let (_, largest) = sizes.into_iter().max()?;
    let place = stack
        .entries
        .get(largest)
        .map_or(file.locate(Span::at(0)), |setting| setting.place_of_key());
    let stacks = stack_names([stack]);
    let message = format!(
        "the config is {} KiB{}, and Linux cannot start the hook with more than 128 KiB",
        total >> 10,
        on_stacks(&stacks)
    );
    let finding = RULE.finding(place, message).label("this is the largest value").help(help![
        "move the value to a file and read it with `{fn::readFile: ./FILE}`, or run ",
        Command::pyamlfix("init --shape rendered")
    ]);
    Some(finding.key(largest.short_name(project.name)).stacks(stacks).into())
}
