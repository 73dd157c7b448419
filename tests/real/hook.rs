//! `runtime.options.compiler: pyamlfix compile` under plain `pulumi up`.

use crate::pulumi::{on_each_pair, secret};
use crate::support::{Dir, HOOKED, stack, thing};
use serde_json::json;

fn project(head: &str) -> Dir {
    let body = thing(
        "text: $<config:version|string>\ncount: $<config:replicas>\nlabels:\n  rate: ${run:rate}\n  both: v$<config:version>-${run:rate}",
    );
    Dir::new(&[
        ("Pulumi.yaml", &format!("{head}{body}")),
        ("Pulumi.dev.yaml", &stack("version: 1.10\nreplicas: 1\nrun:rate: \"0.10\"")),
        ("Pulumi.prod.yaml", &stack("version: \"1.1\"\nreplicas: 3\nrun:rate: \"0.50\"")),
    ])
}

fn inputs(version: &str, replicas: u8, rate: &str) -> serde_json::Value {
    json!({"text": version, "count": replicas, "labels": {"rate": rate, "both": format!("v{version}-{rate}")}})
}

#[test]
fn each_stack_gets_its_own_values_whatever_the_environment_says() {
    on_each_pair(
        || project(HOOKED),
        |mut pulumi| {
            pulumi.hooked = true;
            assert_eq!(pulumi.up("dev"), inputs("1.10", 1, "0.10"));
            pulumi.run("preview -s dev").ok().never_says("deprecated");
            assert_eq!(pulumi.up("prod"), inputs("1.1", 3, "0.50"));
            pulumi.variables.push(("PULUMI_STACK", "dev"));
            assert_eq!(pulumi.up("prod"), inputs("1.1", 3, "0.50"));
            pulumi.dir.write(
                "other.yaml",
                pulumi
                    .dir
                    .read("Pulumi.dev.yaml")
                    .replace("1.10", "\"1.1\"")
                    .replace("0.10", "0.90"),
            );
            assert_eq!(pulumi.up("dev --config-file other.yaml"), inputs("1.1", 1, "0.90"));
        },
    );
}

#[test]
fn a_secret_stays_secret_even_when_another_stack_has_it_in_clear() {
    on_each_pair(
        || project(HOOKED),
        |mut pulumi| {
            pulumi.hooked = true;
            pulumi.run("config set-all -s prod --plaintext version=2.0 --plaintext replicas=1 --secret run:rate=0.7310").ok();
            pulumi
                .run("config set-all -s dev --plaintext version=2.0 --plaintext run:rate=0.7310")
                .ok();
            pulumi.dir.edit("Pulumi.yaml", "replicas>", "replicas|integer>");
            pulumi.variables.push(("PULUMI_STACK", "dev"));
            assert_eq!(
                pulumi.up("prod")["labels"],
                json!({"rate": secret("0.7310"), "both": secret("v2.0-0.7310")})
            );
            assert!(!pulumi.state("prod").contains("0.731"));
        },
    );
}

#[test]
fn it_chains_after_another_compiler_and_its_errors_reach_the_user() {
    on_each_pair(
        || project(&HOOKED.replace("compile\n", "compile -- sed s/text:/anything:/ Pulumi.yaml\n")),
        |mut pulumi| {
            pulumi.hooked = true;
            assert_eq!(pulumi.up("dev")["anything"], "1.10");
            pulumi.dir.edit("Pulumi.yaml", "config:replicas", "config:replica");
            assert_ne!(
                pulumi
                    .run("preview -s dev")
                    .says("did you mean `replicas`?")
                    .never_says("panic")
                    .code,
                0
            );
        },
    );
}

#[test]
fn init_chains_a_compiler_that_still_gets_the_same_words() {
    // There is no shell, so `|` and `$HOME` are ordinary words. Quotes and `#` are Pulumi's own.
    let head = r#"name: app
runtime:
  name: yaml
  options:
    compiler: >-
      sh -c 'sed "s/WORDS/$*/" "$0"' "my program.txt" a\ b | $HOME -- --help # note
"#;
    let dir = || {
        Dir::new(&[
            ("Pulumi.yaml", head),
            ("my program.txt", &format!("name: app\n{}", thing("text: 'WORDS'"))),
            ("Pulumi.dev.yaml", &stack("version: \"1.10\"")),
        ])
    };
    on_each_pair(dir, |mut pulumi| {
        let words = json!({"text": "a b | $HOME -- --help"});
        assert_eq!(pulumi.up("dev"), words);
        pulumi.dir.run("init").ok();
        pulumi.hooked = true;
        assert_eq!(pulumi.up("dev"), words);
        pulumi.dir.edit("my program.txt", "'WORDS'", "$<config:version|string>");
        assert_eq!(pulumi.up("dev"), json!({"text": "1.10"}));
        pulumi.dir.run("init --shape plain").ok();
        assert_eq!(pulumi.dir.read("Pulumi.yaml"), head);
    });
}

#[test]
fn a_program_in_another_folder_needs_no_name() {
    let dir = || {
        let dir = project(HOOKED);
        dir.write("program/Main.yaml", dir.read("Pulumi.yaml").replace(HOOKED, ""));
        dir.write("Pulumi.yaml", format!("{HOOKED}main: program\n"));
        dir
    };
    on_each_pair(dir, |mut pulumi| {
        pulumi.hooked = true;
        assert_eq!(pulumi.up("dev"), inputs("1.10", 1, "0.10"));
    });
}

#[test]
fn a_run_that_another_run_has_started_gets_its_own_project_and_values() {
    let dir = || {
        let dir = project(HOOKED);
        dir.edit("Pulumi.dev.yaml", "version: 1.10", "version: \"1.10\"");
        // The outer project has the same name and keys, and its compiler deploys the inner one.
        dir.write(
            "outer/Pulumi.yaml",
            HOOKED.replace("pyamlfix compile", "bash nest") + "outputs: {a: b}\n",
        );
        let nested = "pulumi -C .. --non-interactive up --yes --skip-preview -s prod >&2 || exit";
        dir.write(
            "outer/nest",
            format!("[ -z \"$PULUMI_CONFIG\" ] || {{ {nested}; }}\ncat Pulumi.yaml\n"),
        );
        dir
    };
    on_each_pair(dir, |mut pulumi| {
        pulumi.hooked = true;
        pulumi.dir.write("outer/Pulumi.dev.yaml", pulumi.dir.read("Pulumi.dev.yaml"));
        pulumi.run("-C outer preview -s dev").ok();
        assert_eq!(pulumi.received()["it"], inputs("1.1", 3, "0.50"));

        // A value that cannot be bound is never guessed.
        pulumi.dir.edit("Pulumi.yaml", "version|string", "version|decimal(2)");
        assert_ne!(pulumi.run("-C outer preview -s dev").says("Unset PULUMI_CONFIG").code, 0);
        assert_eq!(pulumi.received(), json!({}));
    });
}

#[test]
fn config_past_the_limit_keeps_the_hook_from_starting() {
    let mut pulumi = crate::pulumi::Pulumi::new("current", project(HOOKED));
    pulumi.hooked = true;
    let before = pulumi.dir.read("Pulumi.dev.yaml");
    // Go writes each `<` as six bytes.
    for (count, is_too_large) in [(21_700, false), (21_900, true)] {
        pulumi.dir.write("Pulumi.dev.yaml", format!("{before}  page: \"{}\"\n", "<".repeat(count)));
        assert_eq!(pulumi.run("preview -s dev").code != 0, is_too_large);
        assert_eq!(pulumi.dir.rules().contains(&"oversized-config".to_owned()), is_too_large);
    }
}

#[test]
fn init_chains_a_compiler_that_templates_the_project_file() {
    let head = HOOKED.replace("pyamlfix compile", "sed s/KEY/version/ Pulumi.yaml");
    let dir = || {
        Dir::new(&[
            ("Pulumi.yaml", &format!("{head}{}", thing("labels: {v: 'v${KEY}'}"))),
            ("Pulumi.dev.yaml", &stack("version: \"1.10\"")),
        ])
    };
    on_each_pair(dir, |mut pulumi| {
        pulumi.dir.run("check --strict").ok().says("1 program not checked");
        pulumi.dir.run("init").ok();
        pulumi.dir.run("check --strict").ok().says("1 program not checked");
        pulumi.hooked = true;
        assert_eq!(pulumi.up("dev"), json!({"labels": {"v": "v1.10"}}));
    });
}
