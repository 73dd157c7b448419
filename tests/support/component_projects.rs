//! Generates projects that use local YAML components, which use each other in turn.

use super::{Dir, HEAD};
use fastrand::Rng;

const COMPONENTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Integer,
    Flag,
    List,
}

struct Input {
    name: &'static str,
    kind: Kind,
    has_default: bool,
    is_secret: bool,
}

struct Generator {
    rng: Rng,
    /// The inputs of each component. One may use only those after it, so there is no cycle.
    inputs: Vec<Vec<Input>>,
}

/// Returns a plain project with a stack `dev`. Even components are in the plugin `web`, and odd ones
/// in `db`, each in a file of its own.
pub fn generate(seed: u64) -> Dir {
    let mut generator = Generator { rng: Rng::with_seed(seed), inputs: Vec::new() };
    generator.inputs = (0..COMPONENTS).map(|_| generator.declare_inputs()).collect();
    let uses = ["home", "shop"].map(|name| generator.component_use(name, None)).concat();
    let program = format!(
        "{HEAD}packages: {{web: ./web, db: ./db}}\nresources:\n  base: {{type: 'probe:Thing'}}\n{uses}"
    );
    let dir = Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", &generator.stack())]);
    for plugin in ["web", "db"] {
        dir.write(
            format!("{plugin}/PulumiPlugin.yaml"),
            format!("name: {plugin}\nruntime: yaml\n"),
        );
    }
    for index in 0..COMPONENTS {
        dir.write(format!("{}/part{index}.yaml", package(index)), generator.component(index));
    }
    dir
}

fn package(component: usize) -> &'static str {
    ["web", "db"][component % 2]
}

impl Generator {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn declare_inputs(&mut self) -> Vec<Input> {
        let all = [
            ("tag", Kind::Text),
            ("size", Kind::Integer),
            ("lit", Kind::Flag),
            ("zones", Kind::List),
        ];
        let declare = |(name, kind)| Input {
            name,
            kind,
            has_default: kind != Kind::List && self.rng.bool(),
            is_secret: kind == Kind::Text && self.rng.u8(..5) == 0,
        };
        all.into_iter().map(declare).collect()
    }

    /// Sets the keys that the program reads, and at times those that an omitted input reads.
    fn stack(&mut self) -> String {
        let release = self.pick(&["'1.10'", "stable", "'2024'"]);
        let count = self.pick(&["3", "8080", "123456789012"]);
        let overrides =
            self.pick(&["", "", ", app:tag: '2.50'", ", app:size: 12345678, app:lit: true"]);
        format!(
            "config: {{app:release: {release}, app:count: {count}, app:names: [a, b]{overrides}}}\n"
        )
    }

    fn component(&mut self, index: usize) -> String {
        let declarations = self.inputs[index].iter().map(|input| {
            let (ty, default) = match input.kind {
                Kind::Text => ("string", "plain"),
                Kind::Integer => ("integer", "4000000"),
                Kind::Flag => ("boolean", "false"),
                Kind::List => ("array, items: {type: string}", ""),
            };
            let default =
                if input.has_default { format!(", default: {default}") } else { String::new() };
            let secret = if input.is_secret { ", secret: true" } else { "" };
            format!("  {}: {{type: {ty}{default}{secret}}}\n", input.name)
        });
        let mut body = format!("inputs:\n{}", declarations.collect::<String>());
        body += "variables:\n  all: {tag: '${tag}', size: '${size}'}\nresources:\n";
        body += "  base: {type: 'probe:Thing'}\n";
        let values = ["a", "b", "c"].map(|field| format!("{field}: {}", self.leaf())).join(", ");
        let label = self.pick(&["'${tag}'", "'${lit}'", "'${size}'", "2.50", "'${zones[0]}'"]);
        let name = self.pick(&["", "", "name: front, "]);
        body += &format!(
            "  page: {{type: 'probe:Thing', {name}properties: {{anything: {{{values}}}, labels: {{a: {label}}}}}}}\n"
        );
        if index + 1 < COMPONENTS && self.rng.bool() {
            body += &self.component_use("inner", Some(index));
        }
        let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
        format!("components:\n  Part{index}:\n{body}")
    }

    fn leaf(&mut self) -> String {
        let kind =
            [Kind::Text, Kind::Text, Kind::Integer, Kind::Flag, Kind::List][self.rng.usize(..5)];
        self.value(kind, true)
    }

    /// Returns a resource that uses a component, from the program or from the component `caller`.
    fn component_use(&mut self, key: &str, caller: Option<usize>) -> String {
        let used = self.rng.usize(caller.map_or(0, |index| index + 1)..COMPONENTS);
        let mut properties = Vec::new();
        for index in 0..self.inputs[used].len() {
            let Input { name, kind, has_default, .. } = self.inputs[used][index];
            if !has_default || self.rng.bool() {
                properties.push(format!("{name}: {}", self.value(kind, caller.is_some())));
            }
        }
        let module = self.pick(&["", "index:"]);
        let name = if self.rng.u8(..4) == 0 { format!("name: my-{key}, ") } else { String::new() };
        let (package, properties) = (package(used), properties.join(", "));
        format!(
            "  {key}: {{type: '{package}:{module}Part{used}', {name}properties: {{{properties}}}}}\n"
        )
    }

    fn value(&mut self, kind: Kind, is_in_component: bool) -> String {
        self.pick(match (kind, is_in_component) {
            (Kind::Text, false) => {
                &["'${release}'", "'v${release}'", "1.20", "'${base.id}'", "{fn::secret: hush}"][..]
            }
            (Kind::Integer, false) => &["'${count}'", "7"],
            (Kind::Flag, false) => &["true", "false"],
            (Kind::List, false) => &["'${names}'", "[x, {fn::secret: y}]"],
            (Kind::Text, true) => &[
                "'${tag}'",
                "'${all.tag}'",
                "'${tag}-${lit}'",
                "'n${size}'",
                "'${pulumi.project}/${pulumi.stack}${pulumi.rootDirectory}'",
                "'${base.id}'",
                "{fn::toJSON: '${all}'}",
                "{fn::join: ['+', '${zones}']}",
                "{fn::toBase64: 'x${tag}'}",
            ],
            (Kind::Integer, true) => &["'${size}'", "'${all.size}'", "2"],
            (Kind::Flag, true) => &["'${lit}'", "true"],
            (Kind::List, true) => &["'${zones}'", "['x${tag}', z]"],
        })
    }
}
