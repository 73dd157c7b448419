//! A component written in YAML, run by the real language host from a local path.

use crate::pulumi::{Pulumi, met_the_hosts_race, pairs_or, secret};
use crate::support::component_projects::generate;
use crate::support::editor::Editor;
use crate::support::{Dir, seeds};
use serde_json::{Value as Json, json};

const PLUGIN: &str = "\
runtime: yaml
name: web
components:
  Site:
    inputs:
      release: {type: string, default: 1.10}
      account: {type: string}
      port: {type: integer}
    resources:
      it:
        type: probe:Thing
        properties:
          labels:
            tier: 2.50
            release: ${release}
            account: ${account}
            port: ${port}
";

const PROGRAM: &str = "\
plugins:
  providers: [{name: web, path: ./web}]
resources:
  site:
    type: web:Site
    properties:
      account: ${account}
      port: 8080
";

#[test]
fn a_component_and_the_program_that_uses_it_are_fixed() {
    let dir = Dir::project(PROGRAM, "account: \"1.30\"");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    let pulumi = Pulumi::new("current", dir);
    pulumi.run("up --yes --skip-preview -s dev").exits(1).says("default");

    pulumi.dir.edit("web/PulumiPlugin.yaml", "1.10", "\"1.10\"");
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let labels = json!({"tier": 2.5, "release": "1.10", "account": 1.3, "port": 8080});
    assert_eq!(pulumi.received()["site-it"]["labels"], labels);

    pulumi.dir.write("web/PulumiPlugin.yaml", PLUGIN);
    pulumi.dir.run("fix").ok();
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let labels = json!({"tier": "2.50", "release": "1.10", "account": "1.30", "port": "8080"});
    assert_eq!(pulumi.received()["site-it"]["labels"], labels);
}

#[test]
fn pulumi_sees_no_change_after_a_resource_of_a_component_is_renamed() {
    let dir = Dir::project(PROGRAM, "account: main");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    let pulumi = Pulumi::new("current", dir);
    pulumi.dir.run("fix").ok();
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let mut editor = Editor::start(&pulumi.dir);
    let edit = editor.ask_at("rename", "web/PulumiPlugin.yaml", "it:", json!({"newName": "page"}));
    editor.save(&edit);
    assert!(pulumi.dir.read("web/PulumiPlugin.yaml").contains("page:"));
    pulumi.run("preview --expect-no-changes -s dev").ok();
}

#[test]
fn a_component_gets_the_default_provider_only_if_it_is_passed() {
    let program = "packages: {web: ./web}
resources:
  north: {type: 'pulumi:providers:probe', defaultProvider: true}
  home: {type: 'web:Site'}
";
    let dir = Dir::project(program, "");
    let site = "components: {Site: {resources: {page: {type: 'probe:Thing'}}}}";
    dir.write("web/PulumiPlugin.yaml", format!("name: web\nruntime: yaml\n{site}"));
    let pulumi = Pulumi::new("current", dir);
    let uses_north = || {
        pulumi.run("up --yes --skip-preview -s dev").ok();
        let state = pulumi.run("stack export -s dev").ok().json();
        let mut resources = state["deployment"]["resources"].as_array().unwrap().iter();
        let page = resources.find(|it| it["urn"].as_str().unwrap().ends_with("home-page")).unwrap();
        page["provider"].as_str().unwrap().contains("::north::")
    };
    assert!(!uses_north());
    pulumi.dir.run("check").exits(1).says("missed-provider").says("providers: [\"${north}\"]");

    pulumi.dir.edit("Pulumi.yaml", "Site'}", "Site', options: {providers: ['${north}']}}");
    assert!(uses_north());
    pulumi.dir.run("check").ok();
}

/// True if `sent` is what `predicted` says, which may leave a part unknown or secret.
fn is_as_predicted(sent: &Json, predicted: &Json) -> bool {
    let is_secret = *sent == secret(sent["value"].clone());
    match (sent, predicted) {
        _ if predicted == "[unknown]" => true,
        _ if predicted == "[secret]" || is_secret => {
            // The provider gets a whole list or map as a secret, or each secret in it.
            is_secret && (predicted == "[secret]" || predicted.to_string().contains("[secret]"))
        }
        (Json::Object(sent), Json::Object(predicted)) => {
            sent.len() == predicted.len()
                && sent
                    .iter()
                    .all(|(name, it)| predicted.get(name).is_some_and(|p| is_as_predicted(it, p)))
        }
        (Json::Array(sent), Json::Array(predicted)) => {
            sent.len() == predicted.len()
                && sent.iter().zip(predicted).all(|(it, p)| is_as_predicted(it, p))
        }
        _ => sent == predicted || sent.as_f64().is_some_and(|it| Some(it) == predicted.as_f64()),
    }
}

/// Deploys from an empty state, and requires what `values` predicts. Returns what was sent.
fn deploy_as_predicted(pulumi: &Pulumi) -> Option<Json> {
    let predicted = pulumi.predicted("dev");
    let up = || {
        pulumi.received();
        pulumi.run("up --yes --skip-preview -s dev")
    };
    let run = Some(up()).filter(|run| !met_the_hosts_race(run)).unwrap_or_else(up);
    assert_eq!(
        run.code != 0,
        predicted["stops"] != json!([]),
        "{}\n{}",
        predicted["stops"],
        run.all()
    );
    if run.code != 0 {
        return None;
    }
    let (sent, resources) =
        (pulumi.received(), predicted["snapshot"]["resources"].as_object().unwrap());
    let things = resources.iter().filter(|(_, resource)| resource["type"] == "probe:Thing");
    let things = things.map(|(name, _)| (name.clone(), predicted["resources"][name].clone()));
    let things = Json::Object(things.collect());
    assert!(is_as_predicted(&sent, &things), "sent {sent}\npredicted {things}");
    Some(sent)
}

#[test]
fn generated_components_send_what_is_predicted_and_keep_their_digits_once_fixed() {
    for pair in pairs_or(&["current"]) {
        for seed in seeds(8) {
            println!("seed {seed} on the {pair} pair");
            let mut pulumi = Pulumi::new(pair, generate(seed));
            let before = deploy_as_predicted(&pulumi);
            if seed % 2 == 1 {
                pulumi.hooked = pulumi.dir.run("init").code == 0;
            }
            let passes = pulumi.dir.run("fix").code == 0;
            let after = deploy_as_predicted(&pulumi);
            assert!(after.is_some() || !passes && (before.is_none() || pulumi.hooked));
            if let Some(sent) = after.filter(|_| passes).map(|sent| sent.to_string()) {
                let garbled = ["e+", "1.1\"", "1.1-", "1.1,", "1.2\"", "1.2,", "2.5}"];
                assert!(!garbled.iter().any(|text| sent.contains(text)), "{sent}");
            }
        }
    }
}

#[test]
fn check_fails_on_the_plugins_that_the_host_cannot_load() {
    let input = |input: &str| format!("components: {{Blog: {{inputs: {{a: {input}}}}}}}");
    let dir = Dir::project(PROGRAM, "account: main");
    dir.write("web/PulumiPlugin.yaml", "description: Sites\nnamespace: acme\n".to_owned() + PLUGIN);
    let pulumi = Pulumi::new("current", dir);
    pulumi.dir.run("fix").ok();
    for (text, loads) in [
        (input("{type: string, default: '$${a}'}"), true),
        (input("{type: array, items: {type: string}, default: [a]}"), false),
        (input("{type: string, default: '${pulumi.stack}'}"), false),
        (input("{type: string, default: null}"), false),
        (input("{default: a}"), false),
        (input("{type: array}"), false),
        ("components: {}".to_owned(), true),
        (String::new(), false),
        ("# components: {}".to_owned(), false),
        ("name: web".to_owned(), false),
        ("description: Sites".to_owned(), false),
        ("namespace: acme".to_owned(), false),
        ("components: a: b".to_owned(), false),
    ] {
        pulumi.dir.write("web/blog.yaml", &text);
        let runs = [pulumi.run("preview -s dev"), pulumi.dir.run("check web")];
        assert_eq!(runs.map(|run| run.code == 0), [loads; 2], "{text}");
    }
}
