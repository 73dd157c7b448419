//! Writes the projects and the schema that are measured.

use crate::measure::Job;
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

/// A project like a real one, with up to 100 keys and five secrets in each stack.
#[derive(Clone, Copy)]
pub struct Shop {
    /// A multiple of five.
    pub resources: usize,
    pub stacks: usize,
    pub hooked: bool,
    /// True if a hooked project reads its images through placeholders.
    pub placeholders: bool,
    /// True if Pulumi would retype a fifth of the keys. One key is then also left over, which makes
    /// pyamlfix look for other projects that may read it.
    pub fixable: bool,
}

impl Shop {
    pub const LARGE: Self =
        Self { resources: 300, stacks: 10, hooked: false, placeholders: false, fixable: false };
    pub const SMALL: Self = Self { resources: 10, stacks: 2, ..Self::LARGE };

    /// Returns the keys of a stack with their values, of which the passwords are secret.
    pub fn config(self, stack: usize) -> Vec<(String, String)> {
        let release = if self.fixable { format!("1.{stack}0") } else { format!("v1.{stack}.0") };
        let of_team = |team| {
            [
                (format!("shop:team{team}"), format!("team-s{stack}-{team}")),
                (format!("shop:image{team}"), format!("registry.example/app{team}:v{stack}")),
                (format!("shop:replicas{team}"), (stack + 1).to_string()),
                (format!("shop:days{team}"), "30".to_owned()),
                (format!("shop:release{team}"), release.clone()),
            ]
        };
        let password = |index| (format!("shop:password{index}"), format!("word{stack}x{index}"));
        let region = ("aws:region".to_owned(), "eu-west-1".to_owned());
        let teams = (0..self.teams()).flat_map(of_team);
        teams.chain((0..self.teams().min(5)).map(password)).chain([region]).collect()
    }

    fn teams(self) -> usize {
        (self.resources / 5).min(20)
    }

    /// Writes the project. `pyamlfix` is the binary whose `fix` binds the secrets.
    pub fn write(self, folder: &Path, pyamlfix: &str) -> Result<()> {
        let path = folder.join("Pulumi.yaml");
        std::fs::create_dir_all(folder)?;
        std::fs::write(&path, self.plain_program()?)?;
        Self { fixable: false, ..self }.write_stacks(folder)?;
        Job::new(folder, &[pyamlfix, "fix"]).run(&[])?;
        if self.hooked {
            let hook = "runtime: {name: yaml, options: {compiler: pyamlfix compile}}";
            let mut text = std::fs::read_to_string(&path)?.replacen("runtime: yaml", hook, 1);
            for team in (0..self.teams()).filter(|_| self.placeholders) {
                text =
                    text.replace(&format!("${{image{team}}}"), &format!("$<config:image{team}>"));
            }
            std::fs::write(path, text)?;
        }
        self.write_stacks(folder)
    }

    fn plain_program(self) -> Result<String> {
        let mut text = "name: shop\nruntime: yaml\nvariables:\n".to_owned();
        text += "  prefix: shop-${pulumi.stack}\n";
        for team in 0..self.teams() {
            writeln!(text, "  tags{team}:\n    team: ${{team{team}}}")?;
            writeln!(text, "    stack: ${{pulumi.stack}}\n    release: ${{release{team}}}")?;
        }
        text += "resources:\n";
        for service in 0..self.resources / 5 {
            text += &include_str!("service.txt")
                .replace("@team", &(service % 20).to_string())
                .replace("@secret", &(service % 5).to_string())
                .replace("@service", &service.to_string());
        }
        text += "outputs:\n";
        for service in (0..self.resources / 5).step_by(6) {
            writeln!(text, "  bucketName{service}: ${{bucket{service}.bucket}}")?;
        }
        Ok(text)
    }

    fn write_stacks(self, folder: &Path) -> Result<()> {
        for stack in 0..self.stacks {
            let left_over = if self.fixable { "  shop:retired: x\n" } else { "" };
            let mut text = format!("config:\n{left_over}");
            for (key, value) in self.config(stack) {
                if key.contains("password") {
                    writeln!(text, "  {key}:\n    secure: v1:AAAAAAAAAAAAAAAA:{value:A>32}")?;
                } else if key.contains("release") {
                    writeln!(text, "  {key}: \"{value}\"")?;
                } else {
                    writeln!(text, "  {key}: {value}")?;
                }
            }
            std::fs::write(folder.join(format!("Pulumi.s{stack}.yaml")), text)?;
        }
        Ok(())
    }
}

/// Makes `folder` a git repository that has `others` folders of source code and no project.
pub fn repository(folder: &Path, others: usize) -> Result<()> {
    std::fs::create_dir_all(folder.join(".git"))?;
    for index in 0..others {
        let other = folder.join(format!("packages/group{}/package{index}", index / 50));
        std::fs::create_dir_all(&other)?;
        std::fs::write(other.join("index.js"), "export {};\n")?;
    }
    Ok(())
}
