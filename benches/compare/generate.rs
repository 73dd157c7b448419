//! Writes the projects and the schema that are measured.

use anyhow::Result;
use serde_json::json;
use std::fmt::Write;
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Size {
    /// The number of config references. Each adds about 200 bytes to the program.
    pub values: usize,
    pub keys: usize,
    pub stacks: usize,
    /// A hooked project has placeholders and no findings. A plain one has a finding for each value.
    pub hooked: bool,
}

/// Returns a config value that Pulumi would retype: a decimal, a boolean or an integer.
fn value(key: usize) -> String {
    [format!("1.{key}0"), "false".to_owned(), format!("{}", 1_000_000 + key)][key % 3].clone()
}

/// Writes a project, and `peer.yaml`: the same program in the syntax of envsubst and yq. Returns
/// the environment variables that those tools need.
pub fn project(folder: &Path, size: Size) -> Result<Vec<(String, String)>> {
    std::fs::create_dir_all(folder)?;
    let program = |placeholders: bool| -> Result<String> {
        let hook = if size.hooked { ", options: {compiler: pyamlfix compile}" } else { "" };
        let mut text = format!("name: app\nruntime: {{name: yaml{hook}}}\nresources:\n");
        for index in 0..size.values {
            let key = index % size.keys;
            let used = if placeholders && index % 2 == 0 {
                format!("$<config:KEY_{key}>")
            } else {
                format!("${{KEY_{key}}}")
            };
            write!(
                text,
                "  service{index}:\n    type: aws:lambda:Function\n    properties:\n      role: arn:aws:iam::1:role/app # assumed as it runs\n"
            )?;
            write!(
                text,
                "      environment:\n        variables:\n          SETTING_{index}: {used}\n"
            )?;
        }
        Ok(text)
    };
    std::fs::write(folder.join("Pulumi.yaml"), program(size.hooked)?)?;
    std::fs::write(folder.join("peer.yaml"), program(false)?)?;
    let variables: Vec<_> = (0..size.keys).map(|key| (format!("KEY_{key}"), value(key))).collect();
    let config: String =
        variables.iter().map(|(key, value)| format!("  app:{key}: \"{value}\"\n")).collect();
    for stack in 0..size.stacks {
        std::fs::write(folder.join(format!("Pulumi.s{stack}.yaml")), format!("config:\n{config}"))?;
    }
    Ok(variables)
}

/// Writes a plain project with `count` resources of the test provider, each reading its own key.
pub fn things(folder: &Path, count: usize) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let (mut program, mut stack) =
        ("name: app\nruntime: yaml\nresources:\n".to_owned(), "config:\n".to_owned());
    for index in 0..count {
        let properties = format!("{{text: thing, labels: {{setting: \"${{KEY_{index}}}\"}}}}");
        writeln!(program, "  thing{index}:\n    type: probe:Thing\n    properties: {properties}")?;
        writeln!(stack, "  app:KEY_{index}: \"{}\"", value(index))?;
    }
    std::fs::write(folder.join("Pulumi.yaml"), program)?;
    Ok(std::fs::write(folder.join("Pulumi.s0.yaml"), stack)?)
}

/// Writes a schema of about `bytes` bytes to `big.json`, and a program that uses it. Descriptions
/// are short, so that the schema is dense in types.
pub fn schema(folder: &Path, bytes: usize) -> Result<()> {
    let properties = |next: usize| {
        let property = |index: usize| match index % 4 {
            0 => {
                json!({"$ref": format!("#/types/big:index:Type{next}"), "description": "A nested block."})
            }
            1 => {
                json!({"type": "array", "items": {"type": "integer"}, "description": "Some numbers."})
            }
            _ => {
                json!({"type": "string", "description": "The name of a thing, which is unique in its region."})
            }
        };
        (0..20)
            .map(|index| (format!("property{index}"), property(index)))
            .collect::<serde_json::Map<_, _>>()
    };
    let (mut types, mut resources) = (String::new(), String::new());
    for index in 0.. {
        let (comma, fields) = (if index == 0 { "" } else { "," }, properties(index / 2));
        write!(
            types,
            r#"{comma}"big:index:Type{index}":{}"#,
            json!({"type": "object", "properties": fields})
        )?;
        write!(
            resources,
            r#"{comma}"big:index:Thing{index}":{}"#,
            json!({"inputProperties": fields})
        )?;
        if types.len() + resources.len() >= bytes {
            break;
        }
    }
    std::fs::create_dir_all(folder)?;
    std::fs::write(
        folder.join("big.json"),
        format!(r#"{{"name":"big","types":{{{types}}},"resources":{{{resources}}}}}"#),
    )?;
    Ok(std::fs::write(
        folder.join("Pulumi.yaml"),
        "name: app\nruntime: yaml\nresources:\n  it: {type: 'big:Thing9000'}\n",
    )?)
}

/// How one large config value is written.
#[derive(Clone, Copy)]
pub enum Large {
    Structure,
    JsonText,
}

/// Writes a project in which 1,000 outputs read one config value with `entries` entries.
pub fn shared(folder: &Path, large: Large, entries: usize) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let outputs: String =
        (0..1000).map(|index| format!("  o{index}: {{labels: \"${{big}}\"}}\n")).collect();
    std::fs::write(
        folder.join("Pulumi.yaml"),
        format!("name: app\nruntime: yaml\noutputs:\n{outputs}"),
    )?;
    let value: serde_json::Value =
        (0..entries).map(|index| (format!("k{index}"), format!("v{index}"))).collect();
    let quote = if matches!(large, Large::JsonText) { "'" } else { "" };
    Ok(std::fs::write(
        folder.join("Pulumi.s0.yaml"),
        format!("config:\n  big: {quote}{value}{quote}\n"),
    )?)
}

/// The reason why a fix for one input would wrongly change another.
#[derive(Clone, Copy)]
pub enum Conflict {
    /// One input reads a field of a structured value, and another reads the whole value.
    LeafAndWhole,
    /// Two inputs read the value through the same variable.
    TwoReaders,
    /// The structured value also contains a secret.
    BesideASecret,
}

/// Writes a project with `count` resources, each with a fix that the proof rejects.
pub fn withheld(folder: &Path, conflict: Conflict, count: usize) -> Result<()> {
    let (labels, anything, value) = match conflict {
        Conflict::LeafAndWhole => ("{v: '${k#.v}'}", "'${k#}'", "{v: 1.10}"),
        Conflict::TwoReaders => ("'${v#}'", "'${v#}'", "'3'"),
        Conflict::BesideASecret => ("'${k#}'", "'${k#}'", "{v: 80, w: {secure: x}}"),
    };
    let lines = |line: &str| -> String {
        (0..count).map(|index| line.replace('#', &index.to_string())).collect()
    };
    let mut program = "name: app\nruntime: yaml\nresources:\n".to_owned();
    program += &lines(&format!(
        "  r#: {{type: 'probe:Thing', properties: {{labels: {labels}, anything: {anything}}}}}\n"
    ));
    if matches!(conflict, Conflict::TwoReaders) {
        program += &format!("variables:\n{}", lines("  v#: {a: '${k#}'}\n"));
    }
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("Pulumi.yaml"), program)?;
    let config = lines(&format!("  k#: {value}\n"));
    Ok(std::fs::write(folder.join("Pulumi.s0.yaml"), format!("config:\n{config}"))?)
}

/// Writes a Terraform plan to `plan.json`. Every tenth resource changes only in the formatting of a
/// duration and of a policy.
pub fn plan(folder: &Path, bytes: usize) -> Result<()> {
    let side = |ttl: &str, indent: &str| {
        let tags: serde_json::Value =
            (0..20).map(|it| (format!("tag{it}"), format!("value{it}"))).collect();
        let policy = format!(r#"{{{indent}"Statement": [{{"Action": "s3:GetObject"}}]}}"#);
        json!({"ttl": ttl, "policy": policy, "tags": tags, "ports": [80, 443]})
    };
    let same = json!({"actions": ["no-op"], "before": side("6h", ""), "after": side("6h", "")});
    let changed =
        json!({"actions": ["update"], "before": side("6h0m0s", ""), "after": side("6h", " ")});
    let mut text = r#"{"format_version":"1.2","resource_changes":["#.to_owned();
    for index in 0.. {
        let change = if index % 10 == 0 { &changed } else { &same };
        write!(text, r#"{{"address":"thing.it[{index}]","change":{change}}}"#)?;
        if text.len() >= bytes {
            break;
        }
        text.push(',');
    }
    std::fs::create_dir_all(folder)?;
    Ok(std::fs::write(folder.join("plan.json"), text + "]}")?)
}

/// Writes a project with `count` databases, each with a different plaintext password.
pub fn passwords(folder: &Path, count: usize) -> Result<()> {
    let database = |index| {
        format!(
            "  r{index}: {{type: 'aws:rds:Instance', properties: {{instanceClass: c{index}, password: word-{index}}}}}\n"
        )
    };
    std::fs::create_dir_all(folder)?;
    let resources = String::from_iter((0..count).map(database));
    Ok(std::fs::write(
        folder.join("Pulumi.yaml"),
        format!("name: app\nruntime: yaml\nresources:\n{resources}"),
    )?)
}
