//! The types of a plugin's components. Providers' types are in `tests/fixtures/built-in-types.txt`.

use crate::support::Dir;

fn resource(ty: &str, properties: &str) -> String {
    format!("resources:\n  it:\n    type: {ty}\n    properties: {properties}\n")
}

const PLUGIN: &str = "\
runtime: yaml
name: web
components:
  Site:
    inputs:
      release: {type: string, default: 8}
      pin: {type: string, secret: true, default: hunter-7319}
    outputs: {tags: {a: 1.10}} # pyamlfix: ignore[unquoted-literal]
  Page:
    outputs: {tags: {a: 1.20}}
    inputs:
      port: {type: integer, default: 80}
    resources:
      it: {type: 'kubernetes:core/v1:ConfigMap', properties: {data: {PORT: '${port}'}}}
";

#[test]
fn each_component_of_a_plugin_is_fixed_and_types_its_users() {
    let user = resource("web:Site", "{release: 1.10}") + "packages: {web: ./web}\n";
    let dir = Dir::project(&user, "");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    assert_eq!(
        dir.rules(),
        ["unquoted-literal", "refused-declaration", "unquoted-literal", "mistyped-input"]
    );
    dir.run("check").says("the component takes a string here");
    dir.run("fix --diff").exits(1).never_says("7319");
    dir.run("fix").ok();
    snapshot!("mended-plugin", dir.read("web/PulumiPlugin.yaml"));
    dir.run("check --strict").ok();
    dir.run("fix --diff --bind-all web").ok();
    for command in ["init web", "values web", "render web"] {
        dir.run(command).exits(2);
    }
    dir.edit("web/PulumiPlugin.yaml", "${emptyText}${port}", "$<config:port>");
    dir.run("fix").exits(1).says("a component has no config");
}
