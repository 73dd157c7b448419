//! Reports a missing file that a function such as `fn::readFile` reads.
//!
//! This is only a warning, since a build step may create the file before Pulumi runs.

use crate::config::{MASK, Shape, Step};
use crate::diagnostic::{Finding, Severity};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::program::{Expr, ExprKind, Function, Piece, Program};
use crate::text::{Location, Span, shorten};
use foldhash::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) const RULE: Rule = Rule {
    name: "missing-file",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A function reads a file that does not exist.",
    explanation: r#"
A function such as `fn::readFile` names a file that does not exist. Pulumi fails, unless a build
step creates the file first. A path in a component starts at the folder of the program that uses it.

```yaml Pulumi.yaml
outputs:
  readme: {fn::readFile: ./README.md}
```
"#,
};

const FILE_FUNCTIONS: [Function; 3] =
    [Function::ReadFile, Function::FileBase64, Function::FileBase64Sha256];

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let (program, mut findings) = (context.program, Vec::new());
    for (path, span) in missing_files(program, program) {
        let finding =
            RULE.finding(program.place(span), format!("there is no file `{}`", shorten(path)));
        findings.push(finding.help("the path is relative to the program's folder"));
    }
    let mut seen = HashSet::default();
    for (resource, outermost) in &program.components {
        if !seen.insert(Arc::as_ptr(outermost)) {
            continue;
        }
        let place = program.place(program.resources[*resource].name.span);
        for component in [&**outermost].into_iter().chain(outermost.used_components()) {
            findings.extend(report_in_component(program, component, &place));
        }
    }
    let label = "Pulumi fails here, unless the file is created first";
    findings.into_iter().map(|finding| finding.label(label).into()).collect()
}

/// Reports the files that a component lacks. `place` is the resource in `deployed` that uses it.
fn report_in_component(
    deployed: &Program<'_>,
    component: &Program<'_>,
    place: &Location,
) -> Vec<Finding> {
    let report = |(path, span): (&str, Span)| {
        let (mut excerpts, inner) = (component.excerpts(), component.place(span));
        let path = if excerpts.is_in_secret(&inner) { MASK.to_owned() } else { shorten(path) };
        let message = format!("there is no file `{path}`, which this component reads");
        let mut finding = RULE.finding(place.clone(), message);
        finding.related.extend(excerpts.masked_location(&inner).map(|it| (it, "here".to_owned())));
        finding.help("the path is relative to this program's folder, and not to the plugin's")
    };
    missing_files(deployed, component).into_iter().map(report).collect()
}

/// Returns the path that a file function's argument names, as written and on disk. It must be a
/// literal, or one that follows `${pulumi.cwd}`.
///
/// `argument` is in `program`, which is `deployed` or a component inside it. A path starts at the
/// folder of the deployed program, so a component that is checked on its own names no file.
pub(super) fn named_file<'e>(
    deployed: &Program<'_>,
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
    let folder = deployed.project.program.source.path.parent()?;
    (deployed.project.shape != Shape::Component).then(|| (path, folder.join(path)))
}

/// Returns each path in `program` that a file function reads and that names no file, with its span.
fn missing_files<'p>(deployed: &Program<'_>, program: &'p Program<'_>) -> Vec<(&'p str, Span)> {
    if !program.functions.iter().any(|function| FILE_FUNCTIONS.contains(function)) {
        return Vec::new();
    }
    let (mut missing, mut pending) = (Vec::new(), Vec::from_iter(program.expressions()));
    while let Some(expr) = pending.pop() {
        if let ExprKind::Call(function, arguments) = &expr.kind
            && FILE_FUNCTIONS.contains(function)
            && let [argument] = &arguments[..]
            && let Some((path, on_disk)) = named_file(deployed, program, argument)
            && !deployed.project.files.disk.exists(&on_disk)
        {
            missing.push((path, argument.node.span));
        }
        pending.extend(expr.children());
    }
    missing
}
