//! Reports a missing file that a function such as `fn::readFile` reads.
//!
//! This is only a warning, since a build step may create the file before Pulumi runs.

use crate::config::Step;
use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Expr, ExprKind, Function, Piece, Program};
use crate::text::shorten;
use std::path::PathBuf;

pub(crate) const RULE: Rule = Rule {
    name: "missing-file",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A function reads a file that does not exist.",
    explanation: r#"
A function such as `fn::readFile` names a file that does not exist. Pulumi fails, unless a build
step creates the file first.

```yaml Pulumi.yaml
outputs:
  readme: {fn::readFile: ./README.md}
```
"#,
};

const FILE_FUNCTIONS: [Function; 3] =
    [Function::ReadFile, Function::FileBase64, Function::FileBase64Sha256];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    if context.program.functions.iter().any(|function| FILE_FUNCTIONS.contains(function)) {
        context.program.expressions().for_each(|expr| check_expression(context, expr, &mut lints));
    }
    lints
}

/// Returns the path that a file function's argument names, as written and on disk. It must be a
/// literal, or one that follows `${pulumi.cwd}`.
pub(super) fn named_file<'e>(
    program: &Program<'_>,
    argument: &'e Expr<'_>,
) -> Option<(&'e str, PathBuf)> {
    let path = if let ExprKind::Text(pieces) = &argument.kind
        && let [start @ .., Piece::Reference(id), Piece::Text(rest)] = &pieces[..]
        && start.iter().all(|piece| matches!(piece, Piece::Text(text) if text.is_empty()))
        && program.references[*id].name.as_str() == "pulumi"
        && program.references[*id].path == [Step::Field("cwd".into())]
    {
        rest.strip_prefix('/')?
    } else {
        argument.literal_text()?.as_str()
    };
    Some((path, program.place(argument.node.span).source.path.parent()?.join(path)))
}

/// Reports each call in `expr`, at any depth, whose path names no file.
fn check_expression<'a>(context: &Context<'_, 'a>, expr: &Expr<'a>, lints: &mut Vec<Lint<'a>>) {
    if let ExprKind::Call(function, arguments) = &expr.kind
        && FILE_FUNCTIONS.contains(function)
        && let [argument] = &arguments[..]
        && let Some((path, on_disk)) = named_file(context.program, argument)
        && !context.project.files.disk.exists(&on_disk)
    {
        let place = context.program.place(argument.node.span);
        let finding = RULE.finding(place, format!("there is no file `{}`", shorten(path)));
        lints.push(
            finding
                .label("Pulumi fails here, unless the file is created first")
                .help("the path is relative to the program's folder")
                .into(),
        );
    }
    expr.children().for_each(|child| check_expression(context, child, lints));
}
