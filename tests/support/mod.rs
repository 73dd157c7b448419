//! A scratch folder in which tests write files and run the real binary.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod component_projects;
pub mod drift;
pub mod editor;
pub mod fixtures;
pub mod programs;
pub mod released;
pub mod repositories;
pub mod routes;
pub mod sent_config;
pub mod strings;

use serde_json::Value as Json;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_pyamlfix");
pub const HEAD: &str = "name: app\nruntime: yaml\n";
pub const HOOKED: &str =
    "name: app\nruntime:\n  name: yaml\n  options:\n    compiler: pyamlfix compile\n";

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
    pub bytes: Vec<u8>,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or_else(|| {
                panic!("{command:?} was ended by {}:\n{}", output.status, text(&output.stderr))
            }),
            out: text(&output.stdout),
            err: text(&output.stderr),
            bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.all());
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no {text:?} in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "{text:?} in:\n{}", self.all());
        self
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.out, self.err)
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}:\n{}", self.all()))
    }

    #[track_caller]
    pub fn yaml(&self) -> Json {
        yaml(&self.out)
    }
}

/// Read by `serde_yaml`, which shares no code with our loader.
#[track_caller]
pub fn yaml(text: &str) -> Json {
    let value: serde_yaml::Value =
        serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error}:\n{text}"));
    serde_json::to_value(value).unwrap()
}

pub struct Dir {
    _guard: tempfile::TempDir,
    root: PathBuf,
}

impl Dir {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let dir = Self { root: guard.path().canonicalize().unwrap().join("work"), _guard: guard };
        std::fs::create_dir(&dir.root).unwrap();
        files.iter().for_each(|(name, text)| dir.write(name, text));
        dir
    }

    /// A plain project with this body, and a `dev` stack with these lines under `config:`.
    pub fn project(body: &str, config: &str) -> Self {
        Self::new(&[("Pulumi.yaml", &format!("{HEAD}{body}")), ("Pulumi.dev.yaml", &stack(config))])
    }

    pub fn copy_of(folder: &Path) -> Self {
        fn copy(from: &Path, to: &Path, dir: &Dir) {
            for entry in std::fs::read_dir(from)
                .unwrap_or_else(|error| panic!("{}: {error}", from.display()))
            {
                let (path, name) = entry.map(|it| (it.path(), to.join(it.file_name()))).unwrap();
                if path.is_dir() {
                    copy(&path, &name, dir)
                } else {
                    dir.write(&name, std::fs::read(path).unwrap())
                }
            }
        }
        let dir = Self::new(&[]);
        copy(folder, Path::new(""), &dir);
        dir
    }

    pub fn sample(name: &str) -> Self {
        Self::copy_of(&repo("samples").join(name))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    /// A place beside the working folder.
    pub fn aside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "no {from:?} in:\n{text}");
        self.write(name, text.replace(from, to));
    }

    /// A command in this folder, cut off from the user's own Pulumi.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars()
            .filter(|(name, _)| name.starts_with("PULUMI_") || name.contains("COLOR"))
        {
            command.env_remove(name);
        }
        command
            .current_dir(&self.root)
            .env("PWD", &self.root)
            .env("PULUMI_HOME", self.aside("home"));
        command
    }

    /// Runs pyamlfix with arguments that are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.run_with(arguments, &[], "")
    }

    pub fn run_with(
        &self,
        arguments: &str,
        variables: &[(&str, &str)],
        input: impl AsRef<[u8]>,
    ) -> Run {
        Run::of(
            self.command(BINARY).args(arguments.split_whitespace()).envs(variables.iter().copied()),
            input.as_ref(),
        )
    }

    /// Runs a shell script with pyamlfix on the PATH.
    pub fn shell(&self, script: &str) -> Run {
        Run::of(
            self.command("bash").args(["-c", script]).env("PATH", path_with(&[binary_folder()])),
            b"",
        )
    }

    /// What `pyamlfix values` prints for one stack.
    pub fn values(&self, stack: &str) -> Json {
        self.run(&format!("values -s {stack} --output-format json")).ok().json()["stacks"][stack]
            .clone()
    }

    /// `rule` of each finding, in order.
    pub fn rules(&self) -> Vec<String> {
        let report = self.run("check --output-format json").json();
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["rule"].as_str().unwrap().to_owned())
            .collect()
    }
}

pub fn binary_folder() -> PathBuf {
    Path::new(BINARY).parent().unwrap().to_owned()
}

pub fn path_with(first: &[PathBuf]) -> std::ffi::OsString {
    let rest = std::env::var_os("PATH").unwrap();
    std::env::join_paths(first.iter().cloned().chain(std::env::split_paths(&rest))).unwrap()
}

pub fn stack(config: &str) -> String {
    config.lines().fold("config:\n".to_owned(), |text, line| format!("{text}  {line}\n"))
}

/// One resource of the test provider, with these lines under `properties:`.
pub fn thing(properties: &str) -> String {
    let head = "resources:\n  it:\n    type: probe:Thing\n    properties:\n".to_owned();
    properties.lines().fold(head, |text, line| format!("{text}      {line}\n"))
}

pub fn probe_schema() -> String {
    repo("tests/pulumi/current/provider/schema.json").display().to_string()
}

/// The fenced blocks of a Markdown text: the words after the fence, and the body.
pub fn blocks(markdown: &str) -> Vec<(&str, &str)> {
    markdown.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// The seeds of a property test. `PYAMLFIX_SEEDS=0..300` tries more, and `PYAMLFIX_SEEDS=17..18`
/// one.
pub fn seeds(usual_count: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("PYAMLFIX_SEEDS") else { return 0..usual_count };
    let (start, end) = range.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}
