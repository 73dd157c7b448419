//! Warns about a password or other credential that is written in a file without encryption.

use crate::config::{Key, KeyPath, Storage};
use crate::diagnostic::{Finding, Severity};
use crate::lint::{Check, Context, Lint, Pass, Rule};
use crate::secrecy::ClearCredential;
use crate::text::{help, on_stacks, shorten};
use foldhash::{HashMap, HashSet};
use std::cell::LazyCell;

pub(crate) const RULE: Rule = Rule {
    name: "secret-in-clear",
    severity: Severity::Warning,
    pass: Pass::FullRunOnly,
    check: Check::Analysis(check),
    summary: "A credential is written in a file without encryption.",
    explanation: r#"
A credential is written in a stack file or the program without encryption, and goes to an input that
its provider marks as secret. Anyone who can read the file has the value. The finding shows the
`pulumi config set --secret` command that encrypts it. There is no fix, because only Pulumi can
encrypt.

```yaml Pulumi.yaml
resources:
  db:
    type: aws:rds:Instance
    properties: {instanceClass: db.t4g.micro, password: "${word}"}
```

```yaml Pulumi.dev.yaml
config:
  word: written-in-clear
```
"#,
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let credentials = context.program.secrets().clear_credentials.iter();
    let stacks = LazyCell::new(|| {
        let files = context.project.files.stacks.iter();
        HashMap::from_iter(files.map(|file| (&file.source.path, file.stack_name())))
    });
    let checked =
        LazyCell::new(|| HashSet::from_iter(context.analysis.stacks.iter().map(|it| it.name)));
    let findings = credentials.filter_map(|credential| {
        let stack = stacks.get(&credential.place.source.path).copied().flatten();
        let is_checked = stack.is_none() || checked.contains(&stack);
        is_checked.then(|| report_credential(context, credential, stack))?
    });
    findings.map(Lint::from).collect()
}

/// Reports one credential. `stack` is the stack in whose file it is written, if any.
fn report_credential(
    context: &Context<'_, '_>,
    credential: &ClearCredential,
    stack: Option<&str>,
) -> Option<Finding> {
    let (project, place) = (context.project, &credential.place);
    let encrypt =
        |key_path: &KeyPath| key_path.set_command(project.name, stack, Storage::Encrypted);
    let warning = |message: String| {
        let finding = RULE.finding(place.clone(), message).masking_own_secrets();
        finding.label(
            "the provider marks the input secret, but anyone who reads this file has the value",
        )
    };
    let Some(key_path) = &credential.key_path else {
        let command = encrypt(&KeyPath::whole(&Key::parse("NAME", project.name)?));
        let help = help!["replace it with `${NAME}`, and set that key with ", command];
        return Some(warning("a credential is written in plain text".to_owned()).help(help));
    };
    let (key, stacks) = (key_path.text(project.name), Vec::from_iter(stack.map(str::to_owned)));
    let message = format!(
        "the credential `{}` is written in plain text{}",
        shorten(&key),
        on_stacks(&stacks)
    );
    let instruction = if stack.is_some() {
        "encrypt it with "
    } else {
        "delete this default, and set it on each stack with "
    };
    Some(warning(message).help(help![instruction, encrypt(key_path)]).key(key).stacks(stacks))
}
