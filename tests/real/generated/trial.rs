//! One generated project on one pair, and the steps that a user takes with it.

use super::predicted::is_predicted;
use super::promise::{Promise, is_uncertain_without_schema};
use super::recorded::Recorded;
use super::tally::{Excuse, Shape, Tally};
use crate::pulumi::{Pulumi, met_the_hosts_race};
use crate::support::programs::{
    Generated, Release, SECRETS, STACKS, Value, generate, names_one_of,
};
use crate::support::{Dir, HEAD, HOOKED, Run, yaml};
use serde_json::Value as Json;

/// A stack file with every secret that the generator knows. All trials share its salt.
pub struct Ciphertexts(Json);

impl Ciphertexts {
    pub fn new(pair: &'static str) -> Self {
        let pulumi = Pulumi::new(pair, Dir::new(&[("Pulumi.yaml", HEAD), ("Pulumi.dev.yaml", "")]));
        for (index, secret) in SECRETS.iter().enumerate() {
            pulumi.run(&format!("config set -s dev --secret s{index} '{}'", secret.text)).ok();
        }
        Self(yaml(&pulumi.dir.read("Pulumi.dev.yaml")))
    }

    fn of(&self, text: &str) -> String {
        let index = SECRETS.iter().position(|it| it.text == text).unwrap();
        self.0["config"][format!("app:s{index}")]["secure"].as_str().unwrap().to_owned()
    }
}

pub struct Trial<'a> {
    seed: u64,
    pulumi: Pulumi,
    ciphertexts: &'a Ciphertexts,
    tally: &'a mut Tally,
    project: Generated,
    shape: Shape,
    /// What Pulumi alone sent to `dev`, until the user edits the project.
    alone: Option<Recorded>,
    /// The commands so far, for the report of a failure.
    history: Vec<String>,
}

/// The hook gets a run right in spite of these errors, but `check` would still report them.
const LATENT_RULES: [&str; 3] =
    ["[unpinned-placeholder]", "[unquoted-scalar]", "[unquoted-literal]"];

fn release_of(pair: &str) -> Release {
    match pair {
        "current" | "newest" => Release::Current,
        "typed" => Release::Older("3.171"),
        _ => Release::Older("3.125"),
    }
}

fn index_of(stack: &str) -> usize {
    STACKS.iter().position(|it| *it == stack).unwrap()
}

/// The first line of each error that pyamlfix printed.
fn errors(output: &str) -> Vec<&str> {
    output.lines().filter(|line| line.contains("error[")).collect()
}

fn assert_holds_no_secret(text: &str) {
    for secret in SECRETS {
        assert!(
            !text.contains(secret.text.trim_matches('"')),
            "{} is in clear in:\n{text}",
            secret.text
        );
    }
}

impl<'a> Trial<'a> {
    pub fn new(
        seed: u64,
        pair: &'static str,
        ciphertexts: &'a Ciphertexts,
        tally: &'a mut Tally,
    ) -> Self {
        let project = generate(seed, release_of(pair));
        let dir = project.dir();
        dir.write("Pulumi.yaml", HEAD);
        let mut pulumi = Pulumi::new(pair, dir);
        pulumi.hooked = true;
        Self {
            seed,
            pulumi,
            ciphertexts,
            tally,
            project,
            shape: Shape::Plain,
            alone: None,
            history: Vec::new(),
        }
    }

    pub fn start_plain(&mut self) {
        let dir = &self.pulumi.dir;
        _ = std::fs::remove_file(dir.path("Pulumi-src.yaml"));
        dir.write("Pulumi.yaml", self.project.program());
        let salt = &self.ciphertexts.0["encryptionsalt"];
        for (index, stack) in STACKS.iter().enumerate() {
            let config = self.project.stack_file(index, &|text| self.ciphertexts.of(text));
            dir.write(format!("Pulumi.{stack}.yaml"), format!("encryptionsalt: {salt}\n{config}"));
        }
        self.shape = Shape::Plain;
    }

    pub fn start_rendered(&mut self) {
        self.start_plain();
        self.pulumi.dir.write("Pulumi-src.yaml", self.project.program());
        self.shape = Shape::Rendered;
    }

    pub fn start_hooked(&mut self) {
        self.start_plain();
        self.pulumi.dir.edit("Pulumi.yaml", HEAD, HOOKED);
        self.shape = Shape::Hooked;
    }

    /// Adds a resource, deletes one, and gives a key another value.
    pub fn edit_as_a_user(&mut self) {
        let (dir, edits) = (&self.pulumi.dir, &self.project.edits);
        let without = |file: &str, name: &str| -> String {
            let text = dir.read(file);
            text.split_inclusive('\n')
                .filter(|line| !line.starts_with(&format!("  {name}: ")))
                .collect()
        };
        let added = format!("\nresources:\n{}", edits.added.line);
        dir.write(
            "Pulumi.yaml",
            without("Pulumi.yaml", edits.removed).replace("\nresources:\n", &added),
        );
        let (key, value) = &edits.setting;
        let setting = format!("  {key}: {}\n", value.yaml(&|text| self.ciphertexts.of(text)));
        dir.write("Pulumi.dev.yaml", without("Pulumi.dev.yaml", key) + &setting);
        self.project = self.project.edited();
        self.alone = None;
        self.history.push("the user's edits".to_owned());
    }

    /// Whether the project took the shape. `init` answers for every stack, and for latent errors
    /// too. The plain shape cannot hold every project, so any error is a reason to refuse that one.
    pub fn init(&mut self, shape: &str) -> bool {
        let run = self.pyamlfix(&format!("init --shape {shape}"));
        if run.code == 0 {
            self.shape = if shape == "hooked" { Shape::Hooked } else { Shape::Plain };
            return true;
        }
        let hazards = (0..STACKS.len()).flat_map(|stack| self.project.hazards(stack)).collect();
        let is_latent = |error: &str| LATENT_RULES.iter().any(|rule| error.contains(rule));
        let output = run.exits(1).says("error[").all();
        for error in errors(&output) {
            assert!(
                shape == "plain"
                    || is_uncertain_without_schema(&self.project, error)
                    || is_latent(error)
                    || names_one_of(error, &hazards),
                "a false refusal, with the hazards {hazards:?}: {error}"
            );
        }
        self.tally.refused_by_init += 1;
        false
    }

    /// Checks `values` on the project as it was written, and keeps what is sent for comparison.
    pub fn deploy_with_pulumi_alone(&mut self) {
        self.start_plain();
        let predicted = self.predicted("dev");
        match self.up("dev", "") {
            Ok(sent) => {
                sent.assert_is_predicted(&predicted);
                self.alone = Some(sent).filter(|_| !self.project.program().contains("$<"));
            }
            Err(run) if is_predicted(&run, &predicted["stops"]) => {}
            Err(run) if self.is_failure_on_a_secret(&run) => {
                self.tally.excuse(Excuse::SecretGuessedByPulumiAlone)
            }
            Err(run) => self.excuse_failure(&run),
        }
    }

    /// What `values` predicts. It masks a plain key that another stack encrypts, which Pulumi sends
    /// in clear, so such an input counts as unknown.
    fn predicted(&self, stack: &str) -> Json {
        let (mut predicted, configs) = (self.pulumi.predicted(stack), &self.project.configs);
        let is_encrypted = |key: &String| {
            configs.iter().any(|config| config.get(key).is_some_and(Value::holds_secret))
        };
        for input in &self.project.inputs {
            let notes = self.project.expectation(input, &configs[index_of(stack)]).notes;
            if let Some(value) = predicted.pointer_mut(&input.pointer)
                && !notes.is_secret
                && notes.ingredients.iter().any(is_encrypted)
            {
                *value = serde_json::from_str(&value.to_string().replace("[secret]", "[unknown]"))
                    .unwrap();
            }
        }
        predicted
    }

    fn is_failure_on_a_secret(&self, run: &Run) -> bool {
        let is_about_a_type = run.code == 0
            || ["runtime error", " must be ", " to be a string"]
                .iter()
                .any(|it| run.all().contains(it));
        is_about_a_type && self.project.configs[0].values().any(Value::holds_secret)
    }

    /// Whether the command let the run through.
    pub fn check_and_deploy(&mut self, command: &str, stack: &str) -> bool {
        let run = self.pyamlfix(command);
        if run.code == 0 {
            self.deploy(stack);
            return true;
        }
        let output = run.exits(1).all();
        self.tally.runs(self.shape).blocked += 1;
        let project = self.project.clone();
        let promise = Promise {
            project: &project,
            stack: index_of(stack),
            shape: self.shape,
            later_key: None,
        };
        if self.shape != Shape::Plain {
            promise.assert_that_each_names_a_hazard(&errors(&output), self.tally);
        } else if let Ok(sent) = self.up(stack, "") {
            // A plain project can be deployed all the same. If Pulumi fails, blocking it was right
            // too.
            promise.assert_that_wrong_inputs_are_named(&sent, &errors(&output), self.tally);
        }
        false
    }

    pub fn deploy(&mut self, stack: &str) {
        let project = self.project.clone();
        self.deploy_and_verify(
            &Promise {
                project: &project,
                stack: index_of(stack),
                shape: self.shape,
                later_key: None,
            },
            "",
        );
    }

    /// `pulumi up --config` saves the value too, so the stack file is put back afterwards.
    pub fn deploy_with_a_later_value(&mut self) {
        let saved = self.pulumi.dir.read("Pulumi.dev.yaml");
        let project = self.project.with_setting(&self.project.later);
        let (key, value) = &project.later;
        let promise =
            Promise { project: &project, stack: 0, shape: self.shape, later_key: Some(key) };
        self.deploy_and_verify(&promise, &format!("--config {key}={}", value.yaml(&str::to_owned)));
        self.pulumi.dir.write("Pulumi.dev.yaml", saved);
    }

    fn deploy_and_verify(&mut self, promise: &Promise, flags: &str) {
        let stack = STACKS[promise.stack];
        let is_later = promise.later_key.is_some();
        match self.up(stack, flags) {
            Ok(sent) => {
                let alone = self.alone.as_ref().filter(|_| stack == "dev" && !is_later);
                // Bindings that a plain project got, and that `init` had to keep, are not the
                // hook's.
                let has_bindings = self.pulumi.dir.read("Pulumi.yaml").contains("# pyamlfix keeps");
                let shape = if has_bindings { Shape::Plain } else { promise.shape };
                Promise { shape, ..*promise }.assert_is_kept(&sent, alone, self.tally);
                if !is_later {
                    sent.assert_is_predicted(&self.predicted(stack));
                }
                if !self.project.program().contains("fn::unsecret") {
                    assert_holds_no_secret(&self.pulumi.state_file(stack));
                }
                self.tally.runs(self.shape).deployed += 1;
            }
            Err(run) if self.shape == Shape::Hooked && !errors(&run.all()).is_empty() => {
                assert_holds_no_secret(&run.all());
                promise.assert_that_each_names_a_hazard(&errors(&run.all()), self.tally);
                self.tally.runs(self.shape).blocked += 1;
            }
            Err(run) if is_later && run.all().contains("the config has changed since") => {
                self.tally.blocked_by_guard += 1;
            }
            Err(run) if self.is_refused_by_its_binding(promise, &run) => {
                self.tally.blocked_by_binding += 1
            }
            Err(_)
                if self.shape != Shape::Hooked
                    && promise
                        .later_key
                        .is_some_and(|key| promise.project.relays_untyped(key, 0)) =>
            {
                self.tally.excuse(Excuse::LaterValueInSharedVariable);
            }
            Err(run) if self.fails_anyway(stack, &run) => {
                self.tally.excuse(Excuse::PulumiFailsAnyway)
            }
            Err(run) => self.excuse_failure(&run),
        }
    }

    fn fails_anyway(&self, stack: &str, run: &Run) -> bool {
        (self.shape == Shape::Hooked || !self.project.release.is_current())
            && self.alone.is_none()
            && is_predicted(run, &self.pulumi.predicted(stack)["stops"])
    }

    fn is_refused_by_its_binding(&self, promise: &Promise, run: &Run) -> bool {
        let has_placeholder = |key| self.project.program().contains(&format!("$<config:{key}>"));
        promise.later_key.is_some_and(has_placeholder) && run.all().contains("strconv.Parse")
    }

    /// A project that Pulumi alone deploys has no excuse for failing once pyamlfix has run.
    fn excuse_failure(&mut self, run: &Run) {
        let is_type_check =
            !self.project.has_schema && run.all().contains("is not assignable from");
        assert!(is_type_check && self.alone.is_none(), "Pulumi failed:\n{}", run.all());
        self.tally.excuse(Excuse::TypeCheckWithoutSchema);
    }

    fn pyamlfix(&mut self, command: &str) -> Run {
        let run = self.pulumi.dir.run(command);
        self.history.push(format!("pyamlfix {command}, which exits {}", run.code));
        run
    }

    /// The host has a data race on any text in which a reference follows a secret, and the
    /// generator writes such texts. A crash that comes back every time is no such accident.
    fn up(&mut self, stack: &str, flags: &str) -> Result<Recorded, Run> {
        self.history.push(format!("pulumi up -s {stack} {flags} ({:?})", self.shape));
        for _ in 0..3 {
            _ = (self.pulumi.received(), self.pulumi.calls());
            let run = self.pulumi.run(&format!("up --yes --skip-preview -s {stack} {flags}"));
            if met_the_hosts_race(&run) {
                self.tally.excuse(Excuse::HostRace);
            } else if run.code == 0 {
                return Recorded::take(&self.pulumi, stack).ok_or(run);
            } else {
                return Err(run);
            }
        }
        panic!("the host crashed three times in a row");
    }
}

/// Prints the project when its test fails.
impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let files = self.pulumi.shell("tail -n +1 Pulumi*.yaml").out;
            let (seed, pair, history) = (self.seed, self.pulumi.pair, &self.history);
            println!("seed {seed} on the {pair} pair, after {history:#?}\n{files}");
        }
    }
}
