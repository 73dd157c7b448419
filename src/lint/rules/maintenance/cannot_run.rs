//! Names and explains the error of a command that can read the files but cannot do its work. The
//! command creates the finding itself.

use crate::diagnostic::{CANNOT_RUN, Severity};
use crate::lint::{Check, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: CANNOT_RUN,
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::FatalError,
    summary: "A command cannot do its work on this project.",
    explanation: r#"
The files can be read, but a command cannot do its work on them. It writes nothing, and exits with
code 2. `check` never reports this. In this example, `init` is run on a program that is not YAML.

```yaml Pulumi.yaml
name: app
runtime: nodejs
```

```sh
pyamlfix init
```
"#,
};
