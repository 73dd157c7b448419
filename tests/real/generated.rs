//! Generated projects on real Pulumi, as they are written, after `render`, after `fix`, and in each shape.
//!
//! `PYAMLFIX_SEEDS=0..300` runs more of them, and `PYAMLFIX_SEEDS=17..18` one.

use crate::pulumi::{Pulumi, met_the_hosts_race, pairs};
use crate::support::programs::{Generated, SECRET, STACKS, generate, with_literals_respelled};
use crate::support::{Run, yaml};
use serde_json::{Value as Json, json};
use std::ops::Range;

const SECRET_MARK: &str = "4dabf18193072939515e22adb298388d";

#[derive(Debug, Default)]
struct Tally {
    deployments: usize,
    stops: usize,
    inputs: usize,
    mended: usize,
    without_need: usize,
    round_trips: usize,
}

fn seeds() -> Range<u64> {
    let range = std::env::var("PYAMLFIX_SEEDS").unwrap_or("0..10".to_owned());
    let (start, end) = range.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

fn set_up(project: &Generated, pair: &'static str) -> Pulumi {
    let dir = project.dir();
    STACKS.iter().for_each(|stack| dir.write(format!("Pulumi.{stack}.yaml"), ""));
    dir.write("Pulumi.yaml", crate::support::HEAD);
    let pulumi = Pulumi::new(pair, dir);
    for ((stack, config), secrets) in STACKS.iter().zip(&project.config).zip(&project.secrets) {
        let file = format!("Pulumi.{stack}.yaml");
        let flags: String = secrets.iter().map(|key| format!(" --secret {key}={SECRET}")).collect();
        if secrets.is_empty() {
            pulumi.dir.write(&file, pulumi.dir.read(&file) + "config:\n");
        } else {
            pulumi.run(&format!("config set-all -s {stack}{flags}")).ok();
        }
        pulumi.dir.write(&file, pulumi.dir.read(&file) + config);
    }
    pulumi.dir.write("Pulumi.yaml", &project.program);
    pulumi
}

/// The host has a data race on any text in which a reference follows a secret, and the generator
/// writes such texts. A crash that comes back every time is no such accident.
fn up(pulumi: &Pulumi, stack: &str) -> Run {
    for _ in 0..3 {
        let run = pulumi.run(&format!("up --yes --skip-preview -s {stack}"));
        if !met_the_hosts_race(&run) {
            return run;
        }
        println!("the host crashed on {stack}");
        _ = (pulumi.received(), pulumi.calls());
    }
    panic!("the host crashed three times in a row on {stack}");
}

/// What the provider recorded, in the form of `pyamlfix values`, or else how Pulumi failed.
fn deploy(pulumi: &Pulumi, stack: &str) -> Result<Json, Run> {
    let run = up(pulumi, stack);
    let (mut resources, calls) = (pulumi.received(), pulumi.calls());
    // The host swallows a failure in a secret argument of a function, and never makes the call.
    if run.code != 0 || calls["probe:index:echo"].is_null() {
        return Err(run);
    }
    resources["found"] = calls["found"].clone();
    let state = yaml(&pulumi.run(&format!("stack export --show-secrets -s {stack}")).ok().out);
    let mut saved = state["deployment"]["resources"].as_array().unwrap().iter();
    let outputs = &saved.find(|it| it["type"] == "pulumi:pulumi:Stack").unwrap()["outputs"];
    let functions =
        json!([{"function": "probe:index:echo", "arguments": calls["probe:index:echo"]}]);
    Ok(json!({"resources": resources, "functions": functions, "outputs": outputs}))
}

/// The value inside Pulumi's wrapper for a secret.
fn unwrapped(value: &Json) -> Option<Json> {
    value.get(SECRET_MARK)?;
    value.get("value").cloned().or_else(|| serde_json::from_str(value["plaintext"].as_str()?).ok())
}

fn in_clear(value: &Json) -> Json {
    match (unwrapped(value), value) {
        (Some(inner), _) => in_clear(&inner),
        (_, Json::Array(items)) => items.iter().map(in_clear).collect(),
        (_, Json::Object(entries)) => {
            entries.iter().map(|(name, it)| (name.clone(), in_clear(it))).collect()
        }
        (_, Json::Number(number)) => json!(number.as_f64()),
        _ => value.clone(),
    }
}

/// `fn::secret` makes no secret of a null, which the model leaves out on purpose (`docs/limits.md`).
fn prints_a_null(recorded: &Json) -> bool {
    recorded.as_str().is_some_and(|text| text.contains("<nil>"))
}

/// `hides` is set where the provider is not told which values are secret.
fn agrees(predicted: &Json, recorded: &Json, hides: bool) -> bool {
    match (predicted, recorded) {
        _ if predicted == "[unknown]" => true,
        _ if predicted == "[secret]" => {
            hides || unwrapped(recorded).is_some() || prints_a_null(recorded)
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b, hides))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| agrees(a, b, hides)))
        }
        _ => unwrapped(recorded).is_none() && in_clear(predicted) == in_clear(recorded),
    }
}

/// Deploys, and holds `pyamlfix values` to the result.
fn deploy_as_predicted(
    pulumi: &Pulumi,
    project: &Generated,
    stack: &str,
    tally: &mut Tally,
) -> Option<Json> {
    let predicted = &pulumi.predicted(stack);
    tally.deployments += 1;
    let recorded = match deploy(pulumi, stack) {
        Ok(recorded) => recorded,
        Err(run) => {
            // No schema tells us of the type check, and no file of what a secret will be taken for.
            let says = |text: &str| run.all().contains(text);
            let has_secrets = STACKS
                .iter()
                .zip(&project.secrets)
                .any(|(it, keys)| *it == stack && !keys.is_empty());
            let is_unknowable = !project.has_schema && says("assignable")
                || has_secrets && (run.code == 0 || says("runtime error") || says(" must be "));
            assert!(
                predicted["stops"] != json!([]) || is_unknowable,
                "{stack} stopped:\n{}",
                run.all()
            );
            tally.stops += 1;
            return None;
        }
    };
    assert_eq!(predicted["stops"], json!([]), "{stack} did not stop");
    for part in ["resources", "functions", "outputs"] {
        let (predicted, recorded) = (&predicted[part], &recorded[part]);
        assert!(
            agrees(predicted, recorded, part == "functions"),
            "{stack}:\n{predicted}\nbut Pulumi sent\n{recorded}"
        );
    }
    Some(recorded)
}

/// A text may be mended in part: a literal in it may stay respelled, if `check` still reports one.
fn is_mended(dir: &crate::support::Dir, sent: &str, meant: &str) -> bool {
    sent == meant
        || with_literals_respelled(sent) == with_literals_respelled(meant)
            && dir.rules().contains(&"unquoted-literal".to_owned())
}

fn assert_unharmed(
    dir: &crate::support::Dir,
    project: &Generated,
    stack: usize,
    before: &Json,
    after: Option<&Json>,
    tally: &mut Tally,
) {
    let after = after.unwrap_or_else(|| panic!("{} now stops", STACKS[stack]));
    for input in &project.inputs {
        let [old, new] = [before, after].map(|all| in_clear(all).pointer(&input.pointer).cloned());
        let is_secret = |all: &Json| {
            all.pointer(&input.pointer).is_some_and(|it| it.to_string().contains(SECRET_MARK))
        };
        assert!(!is_secret(before) || is_secret(after), "{} lost its secrecy", input.pointer);
        tally.inputs += 1;
        tally.without_need += usize::from(!input.has_need);
        if old != new {
            assert!(
                input.has_need,
                "{} has no need, and went from {old:?} to {new:?}",
                input.pointer
            );
            let is_right = input.meant[stack].as_deref().is_none_or(|meant| {
                new.as_ref().and_then(Json::as_str).is_some_and(|sent| is_mended(dir, sent, meant))
            });
            assert!(is_right, "{} went from {old:?} to {new:?}", input.pointer);
            tally.mended += 1;
        }
    }
}

/// Prints the project when its test fails.
struct Witness<'a>(&'a Pulumi, u64);

impl Drop for Witness<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let files = self.0.shell("tail -n +1 Pulumi*.yaml").out;
            println!("seed {} on the {} pair:\n{files}", self.1, self.0.pair);
        }
    }
}

fn try_out(seed: u64, pair: &'static str, tally: &mut Tally) {
    let project = generate(seed);
    let mut pulumi = set_up(&project, pair);
    pulumi.hooked = true;
    let (dir, _witness) = (&pulumi.dir, Witness(&pulumi, seed));
    let before = STACKS.map(|stack| deploy_as_predicted(&pulumi, &project, stack, tally));
    // An older host takes a function that it lacks for a map, so nobody deploys such a program there.
    if project.is_modern && pair != "current" {
        return;
    }
    let mut compare = |stack: usize| {
        let after = deploy_as_predicted(&pulumi, &project, STACKS[stack], tally);
        before[stack].iter().for_each(|before| {
            assert_unharmed(dir, &project, stack, before, after.as_ref(), tally)
        });
    };
    dir.write("Pulumi-src.yaml", &project.program);
    if dir.run("render -s dev --force").never_says("cannot be resolved").code == 0 {
        compare(0);
    }
    std::fs::remove_file(dir.path("Pulumi-src.yaml")).unwrap();
    dir.write("Pulumi.yaml", &project.program);
    assert!(dir.run("fix").code < 2);
    (0..STACKS.len()).for_each(compare);
    round_trip(&pulumi, &project, tally);
}

/// A project with no error left sends the same in every shape that it can take.
fn round_trip(pulumi: &Pulumi, project: &Generated, tally: &mut Tally) {
    if pulumi.dir.run("fix --unsafe-fixes").code != 0 {
        return;
    }
    let is_left_unbound = pulumi.dir.rules().contains(&"unbound-value".to_owned());
    let mut sent = Vec::new();
    for shape in ["hooked", "rendered", "plain"] {
        let moved = pulumi.dir.run(&format!("init --shape {shape}"));
        if shape == "plain" && is_left_unbound && moved.all().contains("error[unbound-value]") {
            break;
        }
        moved.ok();
        pulumi.dir.run("-s dev").ok();
        sent.push(deploy_as_predicted(pulumi, project, "dev", tally).as_ref().map(in_clear));
    }
    assert!(sent.iter().all(|it| *it == sent[0]), "{sent:#?}");
    tally.round_trips += 1;
}

#[test]
fn values_is_what_pulumi_sends_and_no_fix_does_harm() {
    let on_pair = |pair| {
        let (mut tally, mut failed) = (Tally::default(), Vec::new());
        for seed in seeds() {
            let attempt = std::panic::AssertUnwindSafe(|| try_out(seed, pair, &mut tally));
            failed.extend(std::panic::catch_unwind(attempt).err().map(|_| seed));
        }
        println!("{pair}: {tally:?}");
        assert!(failed.is_empty(), "on the {pair} pair, these seeds failed: {failed:?}");
        assert!(tally.mended > 0 && tally.without_need > 0 && tally.round_trips > 0);
    };
    std::thread::scope(|scope| {
        pairs().into_iter().for_each(|pair| _ = scope.spawn(move || on_pair(pair)))
    });
}
