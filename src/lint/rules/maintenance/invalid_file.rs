//! Names and explains the error for a file that cannot be read. The loader creates the finding.

use crate::diagnostic::{INVALID_FILE, Severity};
use crate::lint::{Check, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: INVALID_FILE,
    severity: Severity::Error,
    pass: Pass::FullRunOnly,
    check: Check::FatalError,
    summary: "A file cannot be read.",
    explanation: r#"
A file cannot be read or does not parse, so the command exits with code 2. The [limits](docs/limits.md) say
what is refused.

```yaml Pulumi.yaml
outputs: {region: north
```
"#,
};
