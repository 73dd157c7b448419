//! Reports a package's lock file that the language host refuses.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::text::{Command, Location, Source, Span, help};
use crate::yaml::{Node, load};

pub(crate) const RULE: Rule = Rule {
    name: "invalid-package",
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "Pulumi refuses a package's lock file.",
    explanation: r#"
A package's lock file lacks a field that the language host needs.

```yaml Pulumi.yaml
outputs: {}
```
```yaml sdks/web.yaml
packageDeclarationVersion: 1
version: 1.0.0
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.project.files.locks.iter().filter_map(|source| {
        let place = Location { source: source.clone(), span: Span::at(source.content_start()) };
        let finding =
            RULE.finding(place, format!("this lock file has {}", describe_defect(source)?));
        Some(
            finding
                .label("Pulumi fails here")
                .help(help!["regenerate it with ", Command::pulumi("package add")])
                .into(),
        )
    });
    lints.collect()
}

/// Returns the words that complete "this lock file has ...", or `None` if the file is valid or is
/// not a lock file.
fn describe_defect(source: &Source) -> Option<String> {
    let root = load(&source.text, false).ok()?.root;
    let lacks =
        |node: &Node, name: &str| node.get(name).and_then(Node::text).is_none_or(str::is_empty);
    root.get("packageDeclarationVersion").filter(|version| version.text() == Some("1"))?;
    if lacks(&root, "name") {
        return Some("no `name`".to_owned());
    }
    let mut blocks = ["parameterization", "extension"]
        .into_iter()
        .filter_map(|name| Some((name, root.get(name).filter(|block| !block.is_null())?)));
    let (name, block) = blocks.next()?;
    if blocks.next().is_some() {
        return Some("both `parameterization` and `extension`".to_owned());
    }
    let field = ["name", "version"].into_iter().find(|field| lacks(block, field))?;
    Some(format!("no `{field}` under `{name}`"))
}
