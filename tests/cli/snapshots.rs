//! A snapshot changes with everything that matters, stays with everything else, and holds no
//! secret.

use crate::support::{Dir, HEAD, yaml};
use serde_json::json;

const PROGRAM: &str = r#"config:
  size: {type: integer, default: 2}
variables:
  image: {fn::invoke: {function: "probe:echo", arguments: {text: ubuntu, anything: 1}, return: text}}
  backup: {fn::invoke: {function: "probe:echo", arguments: {text: nightly}}}
  url: "postgres://api:${password}@${host}/api"
  prefix: web-${version}
resources:
  nodes: {type: "aws:iam:Role", properties: {assumeRolePolicy: "{}"}}
  admin: {type: "aws:iam:Role", properties: {assumeRolePolicy: "{}"}}
  api:
    type: probe:Thing
    name: api-blue
    properties:
      text: ${url}
      count: ${size}
      labels:
        version: ${version}
        role: "${nodes.arn}/role/nodes"
        image: ${image}
        pin: ${db.pin}
        owner: ${db.owner}
        joined: {fn::join: ["-", ["${prefix}", "${backup.text}"]]}
      anything:
        policy: {fn::toJSON: {Effect: Allow, Resource: "${nodes.id}"}}
        script: {fn::readFile: run.sh}
        site: {fn::fileArchive: site}
        encoded: {fn::toBase64: "user=${nodes.name}"}
        hidden: {fn::secret: "${nodes.uniqueId}"}
    options:
      protect: true
      dependsOn: ["${nodes}"]
  found: {type: probe:Thing, get: {id: first}}
outputs:
  address: https://${api.text}:8443
"#;

const STACK: &str = r#"environment: [aws/prod]
config:
  aws:region: eu-west-1
  aws:defaultTags: {tags: {team: tills}}
  app:host: db.prod.internal
  app:version: "1.30"
  app:size: 3
  app:password: {secure: "v1:first"}
  app:db: {owner: shop, pin: {secure: "v1:other"}}
"#;

/// Each is a file, and an edit of it.
type Edit = (&'static str, &'static str, &'static str);

const MATTER: [Edit; 27] = [
    ("Pulumi.dev.yaml", "db.prod.internal", "db.dev.internal"),
    ("Pulumi.dev.yaml", "eu-west-1", "us-east-1"),
    ("Pulumi.dev.yaml", "team: tills", "team: stock"),
    ("Pulumi.dev.yaml", "aws/prod", "aws/dev"),
    ("Pulumi.dev.yaml", "v1:first", "v1:rotated"),
    ("Pulumi.dev.yaml", "v1:other", "v1:turned"),
    ("Pulumi.dev.yaml", "owner: shop", "owner: root"),
    ("Pulumi.dev.yaml", "size: 3", "size: 4"),
    ("Pulumi.dev.yaml", "1.30", "1.31"),
    ("Pulumi.yaml", "role/nodes", "role/admin"),
    ("Pulumi.yaml", "${nodes.arn}", "${admin.arn}"),
    ("Pulumi.yaml", "${nodes.id}", "${nodes.arn}"),
    ("Pulumi.yaml", "${nodes.uniqueId}", "${admin.uniqueId}"),
    ("Pulumi.yaml", "[\"${nodes}\"]", "[\"${admin}\"]"),
    ("Pulumi.yaml", "Effect: Allow", "Effect: Deny"),
    ("Pulumi.yaml", "user=", "owner="),
    ("Pulumi.yaml", "text: ubuntu", "text: debian"),
    ("Pulumi.yaml", "${backup.text}", "${backup.anything}"),
    ("Pulumi.yaml", "postgres://api", "postgres://root"),
    ("Pulumi.yaml", "api-blue", "api-green"),
    ("Pulumi.yaml", "found: {type: probe:Thing", "found: {type: probe:Service"),
    ("Pulumi.yaml", "id: first", "id: second"),
    ("Pulumi.yaml", "protect: true", "protect: false"),
    ("Pulumi.yaml", "8443", "443"),
    ("Pulumi.yaml", "outputs:", "packages: {aws: aws@7.1.0}\noutputs:"),
    ("run.sh", "start", "stop"),
    ("site/index.html", "open", "closed"),
];

const DO_NOT_MATTER: [Edit; 9] = [
    ("Pulumi.yaml", "resources:\n", "\n# What is deployed.\nresources:\n"),
    ("Pulumi.yaml", "    options:\n", "    options: # how\n\n"),
    ("Pulumi.yaml", "admin: {type: \"aws:iam:Role\"", "admin: {type: 'aws:iam/role:Role'"),
    ("Pulumi.yaml", "      count: ${size}\n", "      count: \"${size}\"\n"),
    (
        "Pulumi.yaml",
        "\n  backup: {fn::invoke: {function: \"probe:echo\",",
        "\n  backup: {fn::invoke: {function: \"probe:index:echo\",",
    ),
    ("Pulumi.dev.yaml", "app:host", "host"),
    ("Pulumi.dev.yaml", "config:\n", "config:\n  app:unread: value\n"),
    ("run.sh", "\n", "\r\n"),
    ("site/built.log", "one", "two"),
];

fn project() -> Dir {
    let dir = Dir::new(&[
        ("Pulumi.yaml", &format!("{HEAD}{PROGRAM}")),
        ("Pulumi.dev.yaml", STACK),
        ("run.sh", "start\n"),
        ("site/index.html", "open"),
        ("site/built.log", "one"),
        (".gitignore", "*.log\n"),
    ]);
    dir.run("fix").ok();
    dir
}

fn shuffle_variables(dir: &Dir, random: &mut fastrand::Rng) {
    let program = dir.read("Pulumi.yaml");
    let mut lines: Vec<&str> = program.lines().collect();
    let first = lines.iter().position(|line| *line == "variables:").unwrap() + 1;
    random.shuffle(&mut lines[first..first + 4]);
    dir.write("Pulumi.yaml", lines.join("\n") + "\n");
}

#[test]
fn each_change_that_matters_shows_and_no_other_does() {
    for seed in 0..3 {
        let (dir, mut random) = (project(), fastrand::Rng::with_seed(seed));
        let (mut matter, mut others) = (MATTER, DO_NOT_MATTER);
        random.shuffle(&mut matter);
        random.shuffle(&mut others);
        dir.run("test --update").ok();
        for (file, from, to) in matter {
            dir.edit(file, from, to);
            assert_eq!(dir.run("test").code, 1, "seed {seed}: {from} to {to}");
            dir.run("test --update").ok();
        }
        for (file, from, to) in others {
            dir.edit(file, from, to);
            shuffle_variables(&dir, &mut random);
            dir.run("test").ok();
        }
        let mut shapes = ["hooked", "rendered", "plain"];
        random.shuffle(&mut shapes);
        for shape in shapes {
            dir.run(&format!("init --shape {shape}")).ok();
            dir.run("test").ok();
        }
    }
}

#[test]
fn a_released_snapshot_of_format_2_passes_until_the_project_changes() {
    let dir = project();
    dir.write("snapshots/dev.yaml", include_str!("../data/snapshot-format-2.yaml"));
    dir.run("test").ok().says("1 snapshot unchanged.");
    dir.edit("Pulumi.dev.yaml", "db.prod.internal", "db.dev.internal");
    dir.run("test").exits(1).says("db.dev.internal");
}

#[test]
fn format_3_is_written_as_it_is_documented_and_read_as_data() {
    let dir = project();
    dir.run("test --update").ok();
    let written = dir.read("snapshots/dev.yaml");
    assert_eq!(written, include_str!("../data/snapshot-format-3.yaml"));
    let (mark, _) = written.split_once('\n').unwrap();
    let formatted = format!(
        "---\n{mark}\n{}",
        serde_yaml::to_string(&serde_yaml::from_str::<serde_yaml::Value>(&written).unwrap())
            .unwrap()
    );
    dir.write("snapshots/dev.yaml", &formatted);
    dir.run("test --update snapshots/dev.yaml").ok().says("1 snapshot unchanged.");
    assert_eq!(dir.read("snapshots/dev.yaml"), formatted);
    dir.edit("Pulumi.dev.yaml", "db.prod.internal", "db.dev.internal");
    let changed: Vec<String> = dir
        .run("test")
        .exits(1)
        .out
        .lines()
        .filter(|line| line.starts_with(['-', '+']))
        .map(str::to_owned)
        .collect();
    assert!(
        changed.len() == 2
            && changed[0].contains("@db.prod.internal")
            && changed[1].contains("@db.dev.internal"),
        "{changed:?}"
    );
}

#[test]
fn format_1_needs_one_update() {
    let dir = Dir::project("outputs: {a: b}\n", "");
    dir.write("snapshots/dev.yaml", include_str!("../data/snapshot-format-1.yaml"));
    let said = dir.run("test").exits(1).out;
    assert_eq!(
        said,
        "1 snapshot of format 1 cannot be compared; run `pyamlfix test --update` once to migrate.\n"
    );
    dir.run("test --update").ok();
    dir.run("test").ok();
}

#[test]
fn nothing_from_which_a_secret_could_be_guessed_enters_a_snapshot() {
    let body = r#"config: {declared: {secret: true}}
variables: {pin: {fn::secret: SECRET}}
resources:
  db: {type: "aws:rds:Instance", properties: {instanceClass: small, password: "${plain}"}}
  login: {type: "kubernetes:core/v1:Secret", properties: {stringData: {a: SECRET, b: {fn::readFile: pin.txt}}}}
outputs:
  named: {fn::secret: {SECRET: [a]}}
  hashed: {fn::sha1: "${pin}"}
  length: {fn::length: "${pin}"}
  encoded: {fn::toBase64: "${plain}"}
  text: "a-${declared}-${plain}"
  call: {fn::invoke: {function: "probe:echo", arguments: {text: "${pin}"}}}
  ignored: {fn::readFile: key.pem}
  wrapped: {fn::secret: {fn::readFile: pin.txt}}
"#;
    let stack = "environment: {values: {environmentVariables: {API_TOKEN: SECRET, PIN: {fn::secret: SECRET}}}}\n\
        config: {plain: SECRET, declared: SECRET, 'aws:secretKey': SECRET, 'kubernetes:kubeconfig': SECRET}\n";
    let [one, other] = ["juniper-7319", "tamarind"].map(|secret| {
        let dir = Dir::new(&[(".gitignore", "*.pem\n"), ("key.pem", secret), ("pin.txt", secret)]);
        dir.write("Pulumi.yaml", format!("{HEAD}{body}").replace("SECRET", secret));
        dir.write("Pulumi.dev.yaml", stack.replace("SECRET", secret));
        dir.run("test --update").ok();
        dir.read("snapshots/dev.yaml")
    });
    assert_eq!(one, other);
    assert_eq!(yaml(&one)["outputs"]["text"], json!("a-[secret declared]-[secret plain]"));
}

#[test]
fn literal_text_is_not_taken_for_an_unknown_part() {
    let shown = |value: &str| {
        let dir = Dir::project(
            &format!("resources: {{a: {{type: 'probe:Thing'}}}}\noutputs: {{it: {value}}}\n"),
            "",
        );
        dir.values("dev")["snapshot"]["outputs"]["it"].clone()
    };
    assert_eq!(
        ["'${a.text}'", "'$${a.text}'", "{fn::secret: x}", "'[secret]'"].map(shown),
        ["${a.text}", "$${a.text}", "[secret]", "[[secret]"]
    );
}

#[test]
fn an_unknown_part_that_doubles_at_every_step_is_refused() {
    let links = (0..60)
        .map(|step| format!("  v{}: {{fn::toJSON: ['${{v{step}}}', '${{v{step}}}']}}\n", step + 1));
    let body = format!(
        "variables:\n  v0: ${{pulumi.cwd}}\n{}outputs: {{it: '${{v60}}'}}\n",
        links.collect::<String>()
    );
    Dir::project(&body, "").run("values").exits(2).says("larger than the limit");
}
