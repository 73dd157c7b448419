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

/// A rendered project with two stacks, a plain one with only `dev`, one with no stack, and a plugin.
fn mixed_repository() -> Dir {
    let project = |name| format!("name: {name}\nruntime: yaml\noutputs: {{image: 'v${{v}}'}}\n");
    let component = "components:\n  Site:\n    inputs: {port: {type: integer}}\n    outputs: {port: '${port}', tags: {a: 1.10}}\n";
    Dir::new(&[
        ("web/Pulumi-src.yaml", &project("web")),
        ("web/Pulumi.dev.yaml", "config: {'web:v': '1.10'}\n"),
        ("web/Pulumi.prod.yaml", "config: {'web:v': '1.20'}\n"),
        ("jobs/Pulumi.yaml", &project("jobs")),
        ("jobs/Pulumi.dev.yaml", "config: {'jobs:v': '2.10'}\n"),
        ("new/Pulumi.yaml", "name: new\nruntime: yaml\n"),
        ("site/PulumiPlugin.yaml", &format!("name: site\nruntime: yaml\n{component}")),
    ])
}

#[test]
fn the_default_command_prepares_every_project_and_guesses_no_stack() {
    let dir = mixed_repository();
    let (plugin, jobs) = (dir.read("site/PulumiPlugin.yaml"), dir.read("jobs/Pulumi.yaml"));
    dir.run("-s prd").exits(2).says("no project has a stack file for `prd`");
    assert_eq!(dir.read("site/PulumiPlugin.yaml"), plugin);
    dir.run("-s prod").ok().says("Skipped 2 projects without the stack `prod`.\nNo errors in 2");
    assert!(dir.read("web/Pulumi.yaml").contains("v1.20"));
    assert_ne!(dir.read("site/PulumiPlugin.yaml"), plugin);
    assert_eq!(dir.read("jobs/Pulumi.yaml"), jobs);
    dir.shell("pyamlfix").exits(2).says("web/Pulumi-src.yaml: choose a stack");
    assert_ne!(dir.read("jobs/Pulumi.yaml"), jobs);
}

#[test]
fn render_check_takes_the_stack_from_each_stamp() {
    let dir = mixed_repository();
    dir.run("render --check").exits(2).says("choose a stack");
    dir.run("render web -s prod").ok();
    dir.run("render --check").ok().says("1 of 1 rendered project up to date");
    dir.run("render --check -s dev").exits(1).says("is stale");
    dir.edit("web/Pulumi.prod.yaml", "1.20", "1.30");
    dir.run("render --check").exits(1).says("for stack prod is stale");
}

#[test]
fn every_command_skips_and_counts_the_projects_without_the_stack() {
    let dir = mixed_repository();
    dir.run("-s prod").ok();
    for command in ["check", "test --update", "values", "explain", "render --check"] {
        dir.run(&format!("{command} -s prod")).ok().says("Skipped 2 projects");
        dir.run(&format!("{command} -s prd")).exits(2).says("no project has a stack file");
    }
    dir.run("test --update").ok();
    std::fs::remove_file(dir.path("web/Pulumi.dev.yaml")).unwrap();
    dir.run("test --update -s prod").ok().says("1 snapshot unchanged.");
    assert!(dir.path("web/snapshots/dev.yaml").exists());
}

#[test]
fn an_excluded_stack_is_checked_only_when_it_is_deployed() {
    let dir = Dir::project("config: {host: {type: string}}\noutputs: {a: '${host}'}\n", "host: a");
    dir.write("Pulumi.example.yaml", "config: {hots: b}\n");
    dir.write(".pyamlfix.yaml", "exclude: [Pulumi.example.yaml]\n");
    dir.run("check --strict").ok();
    dir.shell("pyamlfix && pyamlfix render && pyamlfix test --update").ok();
    assert!(!dir.path("snapshots/example.yaml").exists());
    dir.run("check -s example").exits(2).says("excluded");
    dir.run("test -s example").exits(2).says("excluded");
    dir.run("-s example").exits(1).says("hots");
    dir.run("render -s example").exits(1).says("hots");
    let config = r#"{"app:hots": "b"}"#;
    dir.run_with("compile", &[("PULUMI_STACK", "example"), ("PULUMI_CONFIG", config)], "").exits(1);
}

#[test]
fn an_unread_key_that_another_project_holds_secret_is_masked() {
    let other = "name: db\nruntime: yaml\nstackConfigDir: ../app\noutputs: {a: {fn::secret: '${word}'}, b: {fn::secret: '${both}'}}\n";
    let dir = Dir::new(&[
        (".git/HEAD", ""),
        ("app/Pulumi.yaml", "name: app\nruntime: yaml\noutputs: {a: '${both}'}\n"),
        ("app/Pulumi.dev.yaml", "config: {'db:word': juniper, both: larch, 'app:old': oak}\n"),
        ("db/Pulumi.yaml", other),
    ]);
    for command in ["check app", "explain ./app", "values app"] {
        dir.run(command).ok().never_says("juniper").never_says("larch");
    }
}

#[test]
fn a_key_in_a_shared_stack_file_is_checked_by_the_projects_that_may_read_it() {
    let project = |name: &str, key: &str| {
        format!(
            "name: {name}\nruntime: yaml\nstackConfigDir: ../stacks\noutputs: {{a: 'v${{{key}}}'}}\n"
        )
    };
    let dir = Dir::new(&[
        (".git/HEAD", ""),
        ("a/Pulumi.yaml", &project("a", "v")),
        ("b/Pulumi.yaml", &project("b", "v")),
        ("c/Pulumi.yaml", &project("c", "b:v")),
        ("stacks/Pulumi.dev.yaml", "config: {'a:v': x, 'b:v': 1.10, 'b:dbPassword': juniper}\n"),
    ]);
    dir.run("check a").ok();
    for name in ["b", "c"] {
        dir.run(&format!("check {name}")).exits(1).says("unquoted-scalar").never_says("juniper");
    }
    dir.shell("pyamlfix").ok();
    assert_eq!(dir.run("values c").ok().yaml()["stacks"]["dev"]["outputs"]["a"], "v1.10");
    dir.edit("stacks/Pulumi.dev.yaml", "'a:v': x", "'a:v': x, 'gone:v': 1.10");
    dir.run("check a").exits(1).says("gone:v");
}
