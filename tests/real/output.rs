//! What `render`, the hook and `fix` write passes the language host's own checks.

use crate::pulumi::{Pulumi, on_each_pair};
use crate::support::{Dir, HEAD, thing};
use serde_json::json;

/// Runs a test on a project once it is hooked, and once it is rendered.
fn in_both_shapes(body: &str, config: &str, test: impl Fn(&Pulumi)) {
    on_each_pair(
        || Dir::project("", config),
        |mut pulumi| {
            pulumi.hooked = true;
            pulumi.dir.write("Pulumi.yaml", format!("{}{body}", crate::support::HOOKED));
            test(&pulumi);
            pulumi.dir.write("Pulumi-src.yaml", format!("{HEAD}{body}"));
            pulumi.dir.run("render --force").ok();
            test(&pulumi);
        },
    );
}

#[test]
fn a_key_with_a_dot_in_its_name_gets_through_the_first_call() {
    in_both_shapes(
        &thing("labels: {a: '${[\"run:log.level\"]}'}"),
        "run:log.level: debug",
        |pulumi| {
            assert_eq!(pulumi.up("dev")["labels"]["a"], "debug");
        },
    );
}

#[test]
fn a_secret_with_a_dot_in_its_name_is_bound_by_render_and_stays_secret() {
    let dir = || Dir::project(&thing("labels: {a: '${[\"run:db.pin\"]}'}"), "");
    on_each_pair(dir, |pulumi| {
        pulumi.run("config set -s dev --secret run:db.pin 7300.10").ok();
        // Its only binding would add any inner quotes, so a project that deploys today is left
        // alone.
        pulumi.dir.run("fix").exits(1).says("may have inner quotes");
        pulumi.dir.shell("mv Pulumi.yaml Pulumi-src.yaml; pyamlfix render -s dev").ok();
        assert_eq!(pulumi.up("dev")["labels"]["a"], crate::pulumi::secret("7300.10"));
    });
}

#[test]
fn a_long_integer_with_no_quotes_keeps_its_digits_on_the_releases_that_round_it() {
    let pulumi =
        Pulumi::new("typed", Dir::project(&thing("text: id-${k}"), "k: 1234567890123456789"));
    pulumi.dir.write(".pyamlfix.yaml", "pulumi: \"3.171\"\n");
    pulumi.dir.run("fix").ok();
    assert_eq!(pulumi.up("dev")["text"], "id-1234567890123456789");
}

#[test]
fn one_placeholder_stands_for_all_arguments() {
    let properties = "text: {fn::invoke: {function: 'probe:index:echo', arguments: '$<config:query>', return: text}}
anything: {fn::join: '$<config:pair>'}";
    in_both_shapes(&thing(properties), "query: {text: hello}\npair: ['-', [a, b]]", |pulumi| {
        assert_eq!(pulumi.up("dev"), json!({"text": "hello", "anything": "a-b"}));
    });
}

#[test]
fn a_structure_with_a_spare_field_is_as_welcome_inlined_as_it_was_in_the_config() {
    in_both_shapes(
        &thing("envs: ${envs}"),
        "envs: [{name: PORT, value: 8080, note: spare}]",
        |pulumi| {
            assert_eq!(
                pulumi.up("dev")["envs"],
                json!([{"name": "PORT", "value": "8080", "note": "spare"}])
            );
        },
    );
}

#[test]
fn a_program_with_no_name_still_runs_on_an_early_host_once_it_is_bound() {
    let main = format!(
        "configuration:\n  rate: {{name: 'run:rate', type: String}}\n{}",
        thing("text: ${rate}")
    );
    let dir = Dir::project("", "run:rate: \"0.10\"");
    dir.write("Main.yaml", &main);
    let pulumi = Pulumi::new("older", dir);
    pulumi.dir.run("fix").ok().says("Applied 1 fix");
    assert_eq!(pulumi.up("dev")["text"], "0.10");

    pulumi.dir.edit("Main.yaml", "name: \"app\"\n", "");
    assert_ne!(pulumi.predicted("dev")["stops"], json!([]));
    assert_ne!(pulumi.run("preview -s dev").code, 0);
}

#[test]
fn values_is_right_about_state_with_no_id_a_gap_in_a_default_and_a_default_provider() {
    let body = "config:
  zones[2]: {default: north}
resources:
  boot: {type: 'pulumi:providers:probe'}
  role: {type: 'probe:Thing', get: {state: {text: kept}}, options: {provider: '${boot}'}}
  main: {type: 'pulumi:providers:probe', defaultProvider: true, properties: {zone: 'in-${role.id}'}}
  it: {type: 'probe:Thing', properties: {anything: '${zones}'}}
";
    let pulumi = Pulumi::new("current", Dir::project(body, "other: x"));
    let predicted = pulumi.predicted("dev");
    assert_eq!(predicted["stops"], json!([]));
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let received = pulumi.received();
    for (name, sent) in [("role", json!({})), ("it", json!({"anything": [null, null, "north"]}))] {
        assert_eq!([&received[name], &predicted["resources"][name]], [&sent; 2], "{name}");
    }
}

#[test]
fn each_resource_and_call_gets_the_provider_that_missed_provider_expects() {
    let body = "variables:
  whole: {fn::probe:echo: {text: a}}
resources:
  east: {type: 'pulumi:providers:probe', defaultProvider: true}
  west: {type: 'pulumi:providers:probe'}
  last: {type: 'pulumi:providers:probe', defaultProvider: true}
  named: {type: 'probe:Thing', options: {provider: '${west}'}}
  child: {type: 'probe:Thing', options: {parent: '${named}'}}
  listed: {type: 'probe:Thing', options: {providers: ['${west}']}}
outputs:
  inherited: {fn::invoke: {function: 'probe:echo', arguments: {text: a}, options: {parent: '${child}'}}}
";
    let deploy = |body: &str| {
        let pulumi = Pulumi::new("current", Dir::project(body, "other: x"));
        pulumi.run("up --yes --skip-preview -s dev").ok();
        pulumi.run("stack export -s dev").ok().out.clone()
    };
    let state = deploy(body);
    let json: serde_json::Value = serde_json::from_str(&state).unwrap();
    let resources = json["deployment"]["resources"].as_array().unwrap();
    for (name, provider) in
        [("::named", "::west::"), ("::child", "::last::"), ("::listed", "::last::")]
    {
        let resource = resources.iter().find(|it| it["urn"].as_str().unwrap().ends_with(name));
        assert!(resource.unwrap()["provider"].as_str().unwrap().contains(provider), "{name}");
    }
    let ambient = "pulumi:providers:probe::default";
    assert!(!state.contains(ambient));
    let resources = "resources:
  east: {type: 'pulumi:providers:probe', defaultProvider: true}
";
    for rest in [
        "outputs: {it: {fn::probe:echo: {text: a}}}",
        "  foreign: {type: 'pulumi:providers:pulumi'}
  it: {type: 'probe:Thing', options: {provider: '${foreign}'}}",
    ] {
        assert!(deploy(&format!("{resources}{rest}\n")).contains(ambient), "{rest}");
    }
}
