//! `runtime.options.compiler: pyamlfix compile` under plain `pulumi up`.

use crate::pulumi::{on_both, secret};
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
    on_both(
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
    on_both(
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
    on_both(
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
fn a_program_in_another_folder_needs_no_name() {
    let dir = || {
        let dir = project(HOOKED);
        dir.write("program/Main.yaml", dir.read("Pulumi.yaml").replace(HOOKED, ""));
        dir.write("Pulumi.yaml", format!("{HOOKED}main: program\n"));
        dir
    };
    on_both(dir, |mut pulumi| {
        pulumi.hooked = true;
        assert_eq!(pulumi.up("dev"), inputs("1.10", 1, "0.10"));
    });
}
