//! Names and explains the error of a command that can read the files but cannot do its work. The
//! command creates the finding itself.

use crate::diagnostic::{CANNOT_RUN, Severity};
use crate::lint::{Check, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: CANNOT_RUN,
    severity: Severity::Error,
    pass: Pass::CheckOnly,
    check: Check::FatalError,
    summary: "A command cannot do its work on this project.",
    explanation: r#"
The files can be read, but a command cannot do its work on them, and so exits with code 2. It has written
nothing. `check` never reports this. Here `init` is asked to move a program that is not YAML.

```yaml Pulumi.yaml
name: app
runtime: nodejs
```

```sh
pyamlfix init
```
"#,
};
