//! Projects on which Pulumi stops. One test holds `check` to them, and another real Pulumi.

use super::{Dir, HEAD, probe_schema};

pub struct Stop {
    pub body: &'static str,
    /// The entries of the `dev` stack.
    pub config: &'static str,
    pub rule: &'static str,
    /// A part of the finding's message or help.
    pub says: &'static str,
}

const fn stop(
    body: &'static str,
    config: &'static str,
    rule: &'static str,
    says: &'static str,
) -> Stop {
    Stop { body, config, rule, says }
}

pub const STOPS: &[Stop] = &[
    stop("config: {on: {type: boolean}}", "on: 'yes'", "refused-value", "true or false"),
    stop("config: {size: {type: integer}}", "size: ", "refused-value", "an empty value"),
    stop("config: {size: {type: integer}}", "size: '1.5'", "refused-value", "whole number"),
    stop(
        "config: {ids: {type: array, items: {type: string}}}",
        "ids: [7]",
        "refused-value",
        "`ids`",
    ),
    stop("config: {pin: {type: string, secret: true}}", "pin: open", "refused-value", "--secret"),
    stop(
        "configuration: {n: {name: size, type: Number}}",
        "size: big",
        "refused-value",
        "not a number",
    ),
    stop("config: {tier: {type: String}}", "tier: a", "refused-declaration", "write `string`"),
    stop("config: {ratio: {type: number}}", "ratio: 1", "refused-declaration", "`ratio: number`"),
    stop("config: {zones: {type: array}}", "zones: [a]", "refused-declaration", "`items"),
    stop("config: {db: {host: h}}", "", "refused-declaration", "under `value:`"),
    stop("config: {'run:tier': {default: a}}", "", "refused-declaration", "write `value`"),
    stop("config: {ratio: 0.25}", "", "refused-declaration", "{default: VALUE}"),
    stop("outputs: {it: '${reigon}'}", "region: a", "unknown-key", "did you mean `region`?"),
    stop("config: {region: {type: string}}", "", "missing-value", "pulumi config set region"),
    stop("variables: {a: '${b}', b: '${a}'}", "", "reference-cycle", "cycle"),
    stop("outputs: {it: '${zones[2]}'}", "zones: [a, b]", "failing-expression", "no item 2"),
    stop("outputs: {it: '${host.name}'}", "host: h", "failing-expression", "no field `name`"),
    stop("outputs: {it: {fn::fromBase64: '${key}'}}", "key: a-b", "failing-expression", "Base64"),
    stop(
        "outputs: {it: {fn::join: ['', ['${n}']]}}",
        "n: '3'",
        "retyped-reference",
        "the number 3",
    ),
    stop("outputs: {it: 'a ${b'}", "", "failing-expression", "`$${`"),
    stop("variables:", "", "failing-expression", "must be a map"),
    stop(
        "variables: {v: x}\nresources: {it: {type: 'probe:Thing', get: {id: a, state: {text: '${v}'}}}}",
        "",
        "failing-expression",
        "not ready",
    ),
    stop(
        "resources: {it: {type: 'probe:Thing', properties: {count: {fn::select: [0, [1, a]]}}}}",
        "",
        "failing-expression",
        "type check",
    ),
];

impl Stop {
    /// Puts the project in a folder, and keeps what its stack file holds already.
    pub fn write(&self, dir: &Dir) {
        dir.write("Pulumi.yaml", format!("{HEAD}{}\n", self.body));
        dir.write(
            "Pulumi.dev.yaml",
            format!("{}config: {{{}}}\n", dir.read("Pulumi.dev.yaml"), self.config),
        );
        dir.run(&format!("schema --from {}", probe_schema())).ok();
    }
}
