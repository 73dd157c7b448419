//! Drives a real Pulumi CLI and language host, with a file backend and the recording provider.

use crate::servers::Cluster;
use crate::support::{Dir, HEAD, Run, binary_folder, path_with, repo};
use serde_json::{Value as Json, json};
use std::path::PathBuf;
use std::sync::OnceLock;

/// The pairs that `tests/data/scalars.tsv` records.
pub const RECORDED_PAIRS: [&str; 2] = ["current", "older"];

/// The pairs that most tests run on. `PYAMLFIX_PAIRS=earliest,typed` names others.
pub fn pairs() -> Vec<&'static str> {
    pairs_or(&RECORDED_PAIRS)
}

pub fn pairs_or(usual: &[&'static str]) -> Vec<&'static str> {
    std::env::var("PYAMLFIX_PAIRS")
        .map_or(usual.to_vec(), |names| names.leak().split(',').collect())
}

pub struct Pulumi {
    pub dir: Dir,
    pub pair: &'static str,
    /// Whether pyamlfix is on Pulumi's PATH.
    pub hooked: bool,
    pub variables: Vec<(&'static str, &'static str)>,
    kubeconfig: Option<PathBuf>,
    version: OnceLock<String>,
}

/// Runs a test on each pair, in a fresh folder.
pub fn on_each_pair(dir: impl Fn() -> Dir, test: impl Fn(Pulumi)) {
    for pair in pairs() {
        println!("on the {pair} pair");
        test(Pulumi::new(pair, dir()));
    }
}

pub fn secret(value: impl Into<Json>) -> Json {
    json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "value": value.into()})
}

/// Whether the language host crashed because two of its threads used one map.
pub fn met_the_hosts_race(run: &Run) -> bool {
    run.all().contains("fatal error: concurrent map")
}

impl Pulumi {
    /// Creates a stack for each stack file. The CLI would respell the files, so they are put back
    /// as they were, with only its salt added.
    pub fn new(pair: &'static str, dir: Dir) -> Self {
        let pulumi = Self {
            dir,
            pair,
            hooked: false,
            variables: Vec::new(),
            kubeconfig: None,
            version: OnceLock::new(),
        };
        let dir = &pulumi.dir;
        std::fs::create_dir(dir.aside("state")).unwrap();
        let plugin = dir.aside("home/plugins/resource-probe-v1.0.0");
        std::fs::create_dir_all(&plugin).unwrap();
        let provider = "pulumi-resource-probe";
        std::os::unix::fs::symlink(repo("target/pulumi").join(provider), plugin.join(provider))
            .unwrap();
        let names = std::fs::read_dir(dir.path(""))
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap());
        let names: Vec<String> = names.collect();
        let generated = !names.iter().any(|name| name == "Pulumi.yaml");
        if generated {
            dir.write("Pulumi.yaml", dir.read("Pulumi-src.yaml"));
        }
        for file in &names {
            let Some(name) = file.strip_prefix("Pulumi.").and_then(|it| it.strip_suffix(".yaml"))
            else {
                continue;
            };
            let text = dir.read(file);
            std::fs::remove_file(dir.path(file)).unwrap();
            pulumi.run(&format!("stack init {name}")).ok();
            dir.write(file, dir.read(file) + &text);
        }
        if generated {
            std::fs::remove_file(dir.path("Pulumi.yaml")).unwrap();
        }
        pulumi
    }

    /// The same for a project that Pulumi may refuse. Its stacks are created beside a harmless one.
    pub fn around(pair: &'static str, dir: Dir) -> Self {
        let project = dir.read("Pulumi.yaml");
        dir.write("Pulumi.yaml", HEAD);
        let pulumi = Self::new(pair, dir);
        pulumi.dir.write("Pulumi.yaml", project);
        pulumi
    }

    /// Installs the real Kubernetes provider, and points it at the cluster.
    pub fn with_cluster(self, cluster: &Cluster) -> Self {
        let plugin = self.dir.aside("home/plugins/resource-kubernetes-v4.24.0");
        std::fs::create_dir(&plugin).unwrap();
        let provider = "pulumi-resource-kubernetes";
        std::os::unix::fs::symlink(
            repo("target/pulumi/kubernetes").join(provider),
            plugin.join(provider),
        )
        .unwrap();
        Self { kubeconfig: Some(cluster.kubeconfig()), ..self }
    }

    /// What `pyamlfix values` predicts for this pair.
    pub fn predicted(&self, stack: &str) -> Json {
        let version = self.version.get_or_init(|| self.run("version").ok().out);
        let command = format!("values -s {stack} --pulumi {version} --output-format json");
        self.dir.run(&command).ok().json()["stacks"][stack].clone()
    }

    pub fn shell(&self, script: &str) -> Run {
        let tools = repo("target/pulumi").join(self.pair);
        assert!(tools.join("pulumi").exists(), "run tests/pulumi/install first");
        let folders: Vec<_> = [tools].into_iter().chain(self.hooked.then(binary_folder)).collect();
        let mut command = self.dir.command("bash");
        command
            .args(["-c", script])
            .env("PATH", path_with(&folders))
            .envs(self.variables.iter().copied())
            .envs(self.kubeconfig.iter().map(|path| ("KUBECONFIG", path)));
        command
            .env("PULUMI_BACKEND_URL", format!("file://{}", self.dir.aside("state").display()))
            .env("PULUMI_CONFIG_PASSPHRASE", "test")
            .env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true")
            .env("PULUMI_DISABLE_REGISTRY_RESOLVE", "true")
            .env("PROBE_LOG", self.dir.aside("log"))
            .env("PROBE_CALLS", self.dir.aside("calls"));
        Run::of(&mut command, b"")
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.shell(&format!("pulumi --non-interactive --color never {arguments}"))
    }

    /// What the provider was sent since the last call, by resource name.
    pub fn received(&self) -> Json {
        self.take_log("log")
    }

    /// The same for function calls, by token, and for resources that were read.
    pub fn calls(&self) -> Json {
        self.take_log("calls")
    }

    fn take_log(&self, name: &str) -> Json {
        let log = std::fs::read_to_string(self.dir.aside(name)).unwrap_or_default();
        _ = std::fs::remove_file(self.dir.aside(name));
        let entry = |line: &str| {
            let line: Json = serde_json::from_str(line).unwrap();
            (
                line["urn"].as_str().unwrap().rsplit("::").next().unwrap().to_owned(),
                line["inputs"].clone(),
            )
        };
        Json::Object(log.lines().map(entry).collect())
    }

    /// Deploys, and returns the inputs of the resource `it`.
    #[track_caller]
    pub fn up(&self, stack: &str) -> Json {
        self.run(&format!("up --yes --skip-preview -s {stack}")).ok();
        self.received()["it"].clone()
    }

    /// The state as the backend stores it, for a project named `app`. It is quicker than an export.
    pub fn state_file(&self, stack: &str) -> String {
        std::fs::read_to_string(self.dir.aside(&format!("state/.pulumi/stacks/app/{stack}.json")))
            .unwrap()
    }

    pub fn state(&self, stack: &str) -> String {
        self.run(&format!("stack export -s {stack}")).ok().out
    }
}
