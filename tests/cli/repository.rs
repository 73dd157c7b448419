//! Stacks side by side, and commands at the root of many projects.

use crate::support::{Dir, HEAD};
use serde_json::json;

fn shop(shape: &str) -> Dir {
    let program = r#"config:
  replicas: {type: integer, default: 2}
variables:
  image: {fn::invoke: {function: "probe:echo", arguments: {text: "${release}"}}}
resources:
  web:
    type: probe:Thing
    properties:
      count: ${replicas}
      text: ${image.text}
      anything: ${limits.memory}
      labels: {team: "${team}", token: "${token}"}
  db: {type: "aws:rds:Instance", properties: {instanceClass: small, password: "${password}"}}
"#;
    let dir = Dir::new(&[
        ("Pulumi.yaml", &format!("{HEAD}{program}")),
        (
            "Pulumi.staging.yaml",
            "config:\n  release: r42\n  team: tills\n  token: open\n  limits: {memory: 512}\n  password: juniper-1\n",
        ),
        (
            "Pulumi.prod.yaml",
            "config:\n  release: r41\n  team: tills\n  token: {secure: eA==}\n  limits: {memory: large}\n  password: juniper-2\n  replicas: 6\n  aws:region: north\n",
        ),
    ]);
    dir.run(&format!("init --shape {shape}")).ok();
    dir
}

#[test]
fn diff_lists_each_input_that_differs_with_its_key_in_every_shape() {
    let dir = shop("hooked");
    snapshot!(
        "stack-diff",
        dir.run("diff staging prod").exits(1).never_says("juniper").never_says("tills").out
    );
    dir.run("diff prod prod").ok().says("No differences");
    dir.run("diff staging prdo").exits(2).says("the stacks are: prod, staging");
    let without_places = |dir: &Dir| {
        let report = dir.run("diff staging prod --output-format json").exits(1).json();
        let differences = report["differences"].as_array().unwrap().iter();
        json!(Vec::from_iter(differences.map(|it| json!([
            it["path"],
            it["values"],
            it["keys"][0]["key"],
            it["keys"][0]["sources"][0]["kind"]
        ]))))
    };
    let hooked = without_places(&dir);
    assert!(
        hooked.as_array().unwrap().contains(&json!([
            "resources.web.properties.count",
            [2, 6],
            "replicas",
            "default"
        ])),
        "{hooked}"
    );
    for shape in ["plain", "rendered"] {
        assert_eq!(without_places(&shop(shape)), hooked, "{shape}");
    }
}

#[test]
fn diff_marks_a_key_that_one_stack_lacks() {
    for reference in ["${region}", "$<config:region>"] {
        let dir = Dir::project(&format!("outputs: {{it: '{reference}'}}\n"), "region: north");
        dir.write("Pulumi.prod.yaml", "");
        if reference.starts_with("$<") {
            dir.edit("Pulumi.yaml", "yaml", "{name: yaml, options: {compiler: pyamlfix compile}}");
        }
        dir.run("diff dev prod")
            .exits(1)
            .says("`region`: dev sets it at Pulumi.dev.yaml:2, prod lacks it");
    }
}

fn two_projects() -> Dir {
    let program = |name: &str| {
        format!("name: {name}\nruntime: yaml\noutputs: {{image: '{name}:${{release}}'}}\n")
    };
    Dir::new(&[
        ("web/Pulumi.yaml", &program("web")),
        ("web/Pulumi.dev.yaml", "config: {release: \"1.10\"}\n"),
        ("web/Pulumi.prod.yaml", "config: {release: \"1.20\"}\n"),
        ("jobs/Pulumi.yaml", &program("jobs")),
        ("jobs/Pulumi.dev.yaml", "config: {release: \"2.20\"}\n"),
        ("tools/Pulumi.yaml", "name: tools\nruntime: go\n"),
    ])
}

#[test]
fn commands_at_the_root_serve_every_project_that_has_the_stack() {
    let dir = two_projects();
    dir.run("explain release").ok().says("==> jobs <==").says("\"1.10\"").never_says("tools");
    dir.run("explain ./web").ok().never_says("2.20");
    dir.run("explain relase").exits(2).says("the keys are: release");
    dir.run("init").ok().says("2 projects converted");
    let projects = dir.run("values -s dev --output-format json").ok().json()["projects"].clone();
    assert_eq!(
        ["web", "jobs"].map(|name| projects[name]["stacks"]["dev"]["outputs"]["image"].clone()),
        ["web:1.10", "jobs:2.20"]
    );
    assert_eq!(
        dir.run("values").ok().yaml()["projects"]["web"]["stacks"]["prod"]["outputs"]["image"],
        "web:1.20"
    );
    dir.run("diff dev prod").exits(1).says("web:1.20").never_says("jobs");
    dir.run("values -s test").exits(2).says("no project has a stack file for `test`");
}

#[test]
fn one_project_that_cannot_be_moved_holds_back_no_other() {
    let dir = two_projects();
    dir.edit("jobs/Pulumi.yaml", "${release}", "${relase}");
    dir.write("broken/Pulumi.yaml", "name: [");
    let unmoved = dir.read("jobs/Pulumi.yaml");
    dir.run("init")
        .exits(2)
        .says("Wrote web/Pulumi.yaml")
        .says("jobs/Pulumi.yaml:3")
        .says("so they were left unchanged");
    assert!(
        dir.read("web/Pulumi.yaml").contains("pyamlfix compile")
            && dir.read("jobs/Pulumi.yaml") == unmoved
    );
    dir.run("values").exits(2).says("web:1.10");
}

#[test]
fn a_long_run_has_its_errors_first_then_a_count_for_each_rule_and_then_what_to_do() {
    let program =
        format!("{HEAD}variables: {{idle: a}}\noutputs: {{tags: {{v: 1.10, w: '${{pin}}'}}}}\n");
    let dir = Dir::new(&[]);
    for number in 0..11 {
        dir.write(format!("p{number:02}/Pulumi.yaml"), &program);
        dir.write(format!("p{number:02}/Pulumi.dev.yaml"), "config: {pin: {secure: eA==}}\n");
    }
    let out = dir.run("check").exits(1).out;
    assert!(out.rfind("error[unbound-value] ").unwrap() < out.find("warning[").unwrap(), "{out}");
    let ending = "\n   11  error[unbound-value]\n   11  error[unquoted-literal]\n   11  warning[unused-variable]\n\n\
        In 11 projects, not checked: 11 values (secret). \
        Run `pyamlfix init p00` to check at deployment, and likewise in 10 other projects.\n\
        22 errors, 11 warnings in 11 projects. `pyamlfix fix` can fix 22.\n";
    assert!(out.ends_with(ending), "{out}");
    assert_eq!(
        [
            out.matches("-->").count(),
            dir.run("check --output-format full").out.matches("-->").count()
        ],
        [10, 33]
    );
}

#[test]
fn a_settings_file_stands_for_the_projects_below_it() {
    let dir = two_projects();
    dir.write(".pyamlfix.yaml", "ignore: [retyped-reference]\n");
    dir.run("check .pyamlfix.yaml").ok().says("in 3 projects");
}
