//! A command that a finding names is run as it is printed, and must fix the finding.

use crate::pulumi::{Pulumi, secret};
use crate::support::{Dir, HEAD, stack, thing};
use serde_json::json;

/// The first command in backticks that starts with these words, with a value in place of `VALUE`.
fn command_in(text: &str, start: &str) -> String {
    let command = text.split('`').find(|part| part.starts_with(start));
    command.unwrap_or_else(|| panic!("no `{start}` in:\n{text}")).replace("VALUE", "sorrel88")
}

#[test]
fn a_missing_secret_is_set_as_a_secret_on_its_own_stack() {
    let dir = Dir::project(&thing("text: ${login}\nanything: ${db.pin}"), "other: x");
    dir.write("Pulumi.qa.yaml", "");
    let pulumi = Pulumi::new("current", dir);
    pulumi.run("config set-all -s dev --path --secret login=a --secret db.pin=b").ok();
    pulumi.run("stack select dev").ok();
    let dev = pulumi.dir.read("Pulumi.dev.yaml");
    for _ in ["login", "db.pin"] {
        pulumi.shell(&command_in(&pulumi.dir.run("check").exits(1).out, "pulumi config set")).ok();
    }
    pulumi.dir.run("check").ok();
    assert_eq!(
        pulumi.up("qa"),
        json!({"text": secret("sorrel88"), "anything": secret("sorrel88")})
    );
    assert_eq!(pulumi.dir.read("Pulumi.dev.yaml"), dev);
}

#[test]
fn commands_work_in_the_folder_where_they_were_printed() {
    let pulumi = Pulumi::new(
        "current",
        Dir::project(&thing("text: v${version}-${zone}"), "version: \"1.10\""),
    );
    pulumi.dir.write(
        "Pulumi.yaml",
        format!("{HEAD}config: {{zone: {{type: string}}}}\n{}", thing("text: v${version}-${zone}")),
    );
    let above = |script: &str| format!("cd .. && {script}");
    let said = pulumi.dir.shell(&above("pyamlfix check work")).exits(1).all();
    pulumi.shell(&above(&command_in(&said, "pulumi config set"))).ok();
    let said = pulumi.dir.shell(&above("pyamlfix check work")).exits(1).all();
    pulumi.dir.shell(&above(&command_in(&said, "pyamlfix fix"))).ok();
    assert_eq!(pulumi.up("dev")["text"], "v1.10-sorrel88");
}

#[test]
fn a_variable_of_a_policy_or_a_script_arrives_as_text_once_its_dollar_is_doubled() {
    for text in ["home/${aws:username}/*", "for name in a b; do echo ${name}; done", "cd ${HOME}"] {
        let program = format!("{HEAD}{}", thing(&format!("text: {text}")));
        let dir = Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", &stack("other: x"))]);
        let pulumi = Pulumi::new("current", dir);
        let advised = command_in(&pulumi.dir.run("check").exits(1).out, "$${");
        pulumi.dir.edit("Pulumi.yaml", &advised[1..], &advised);
        pulumi.dir.run("check").ok();
        assert_eq!(pulumi.up("dev")["text"], text);
    }
}
