//! Local components inside their callers: nesting, snapshots and `diff`.

use crate::support::component_projects::generate;
use crate::support::{Dir, seeds};

const CALLER: &str = "packages: {web: ./web}\nresources:\n  home: {type: 'web:C0'}\n";

/// A project whose component `C0` uses others. `uses` gives the numbers of those that one uses.
fn nested(count: usize, uses: impl Fn(usize) -> Vec<usize>) -> Dir {
    let component = |index: usize| {
        let inner = uses(index).into_iter().enumerate();
        let inner: String =
            inner.map(|(at, used)| format!("r{at}: {{type: 'web:C{used}'}}, ")).collect();
        format!("  C{index}:\n    resources: {{{inner}it: {{type: 'probe:Thing'}}}}\n")
    };
    let dir = Dir::project(CALLER, "");
    let components: String = (0..count).map(component).collect();
    dir.write(
        "web/PulumiPlugin.yaml",
        format!("name: web\nruntime: yaml\ncomponents:\n{components}"),
    );
    dir
}

#[test]
fn a_cycle_of_components_is_an_error_for_the_plugin_and_its_callers() {
    let dir = nested(3, |index| vec![[1, 2, 1][index]]);
    for command in ["check Pulumi.yaml", "check web", "check", "values", "render", "test"] {
        let run = dir.run(command).exits(1).says("`web:C1` contains itself, through `web:C2`");
        assert_eq!(run.all().matches("error[reference-cycle]").count(), 1, "{command}");
    }
    nested(1, |_| vec![0]).run("values").exits(1).says("`web:C0` contains itself\n");
}

#[test]
fn components_that_nest_too_deep_or_multiply_too_far_are_refused() {
    let chain =
        |count: usize| nested(count, |index| Vec::from_iter(index + 1..count.min(index + 2)));
    chain(32).run("values").ok().says(&format!("home-{}it", "r0-".repeat(31)));
    chain(33).run("values").exits(2).says("more than 32 deep");
    let doubling = nested(30, |index| vec![index + 1; if index < 29 { 2 } else { 0 }]);
    doubling.run("values").exits(2).says("more than 64 MiB");
}

const PLUGIN: &str = "\
name: web
runtime: yaml
components:
  C0:
    inputs: {release: {type: string}, tier: {type: string, default: gold}}
    variables:
      found: {fn::probe:lookUp: {text: '${release}'}}
    resources:
      page: {type: 'probe:Thing', properties: {text: 'web:${release}', labels: {tier: '${tier}'}, count: 30}}
";

fn site() -> Dir {
    let caller = CALLER.replace("'}", "', properties: {release: '${version}'}}");
    let dir = Dir::project(&caller, "version: one");
    dir.write("Pulumi.prod.yaml", "config: {version: two, tier: lead}");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    dir
}

#[test]
fn diff_traces_a_resource_inside_a_component_to_the_stacks_keys() {
    let report = site().run("diff dev prod --output-format json").json();
    let differences = report["differences"].as_array().unwrap();
    let keys_at = |path: &str| {
        let difference = differences.iter().find(|it| it["path"] == path).expect(path);
        Vec::from_iter(difference["keys"].as_array().unwrap().iter().map(|it| it["key"].clone()))
    };
    assert_eq!(keys_at("resources.home-page.properties.text"), ["version"]);
    assert_eq!(keys_at("resources.home-page.properties.labels.tier"), ["tier"]);
}

#[test]
fn a_snapshot_of_format_2_is_compared_on_what_it_holds_until_it_is_updated() {
    let dir = site();
    std::fs::remove_file(dir.path("Pulumi.prod.yaml")).unwrap();
    let snapshot = "snapshots/dev.yaml";
    dir.write(snapshot, include_str!("../data/snapshot-2-of-a-caller.yaml"));
    dir.run("test").ok().says("components");
    dir.edit("Pulumi.dev.yaml", "one", "three");
    dir.run("test").exits(1).says("three");
    dir.edit("Pulumi.dev.yaml", "three", "one");

    dir.run("test --update").ok();
    assert!(dir.read(snapshot).contains("Snapshot format 3."));
    dir.run("test").ok().never_says("components");
    dir.edit("web/PulumiPlugin.yaml", "count: 30", "count: 60");
    dir.run("test").exits(1).says("count (dev)\n- 30\n+ 60\n");
}

#[test]
fn no_command_shows_a_secret_input_of_a_generated_component() {
    for seed in seeds(20) {
        let dir = generate(seed);
        for command in ["check", "values", "values --output-format json", "test", "fix --diff"] {
            assert!(
                dir.run(command).never_says("hush").never_says("aHVza").code < 2,
                "seed {seed}"
            );
        }
    }
}
