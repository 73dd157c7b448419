//! Generated projects, as `values` shows them. `tests/real` compares `values` with Pulumi, and
//! checks the secrets too.

use crate::support::programs::{
    Expectation, Generated, Release, STACKS, Value, generate, names_one_of,
};
use crate::support::{Dir, HEAD, HOOKED};
use serde_json::{Value as Json, json};

const SEEDS: std::ops::Range<u64> = 1000..1060;

fn is_hidden(value: &Json) -> bool {
    ["[secret]", "[unknown]"].iter().any(|mark| value.to_string().contains(mark))
}

/// Returns the number of inputs that `values` shows.
fn assert_that_all_arrive_as_intended(
    project: &Generated,
    dir: &Dir,
    stack: usize,
    seed: u64,
) -> usize {
    let values = dir.values(STACKS[stack]);
    assert_eq!(values["stops"], json!([]), "seed {seed}");
    let mut shown = 0;
    for input in &project.inputs {
        let Expectation { intended, .. } = project.expectation(input, &project.configs[stack]);
        let mut around = input.pointer.match_indices('/').map(|(end, _)| &input.pointer[..end]);
        let sent = values.pointer(&input.pointer).unwrap_or(&Json::Null);
        if !is_hidden(sent) && !around.any(|it| values.pointer(it).is_some_and(Json::is_string)) {
            assert!(
                intended.is_met_by(sent),
                "seed {seed}: {} is {sent}, not {intended:?}",
                input.pointer
            );
            shown += 1;
        }
    }
    shown
}

#[test]
fn the_default_command_lets_a_run_through_only_if_every_input_is_right() {
    let mut shown = 0;
    for seed in SEEDS {
        let project = generate(seed, Release::Current);
        let dir = project.dir();
        for (index, stack) in STACKS.iter().enumerate() {
            if dir.run(&format!("-s {stack}")).code == 0 {
                shown += assert_that_all_arrive_as_intended(&project, &dir, index, seed);
            }
        }
    }
    assert!(shown > SEEDS.count() * 8, "{shown}");
}

#[test]
fn render_gets_every_input_right_or_names_what_no_file_can_tell() {
    let (mut shown, mut false_failures) = (0, Vec::new());
    for seed in SEEDS {
        let project = generate(seed, Release::Current);
        let dir = project.dir();
        dir.edit("Pulumi.yaml", HEAD, HOOKED);
        for (index, stack) in STACKS.iter().enumerate() {
            let mut run = dir.run(&format!("render -s {stack}"));
            // A secret is never inlined, so one that Pulumi respells needs its quotes first.
            let fixed = run
                .err
                .contains("a secret, which is never inlined")
                .then(|| Dir::copy_of(&dir.path("")));
            if let Some(fixed) = &fixed {
                fixed.run("fix");
                run = fixed.run(&format!("render -s {stack}"));
            }
            if run.code == 0 {
                shown += assert_that_all_arrive_as_intended(
                    &project,
                    fixed.as_ref().unwrap_or(&dir),
                    index,
                    seed,
                );
            }
            for error in run.err.lines().filter(|line| line.starts_with("error")) {
                if !names_one_of(error, &project.hazards(index)) {
                    false_failures.push(format!("seed {seed}, {stack}: {error}"));
                }
            }
        }
    }
    assert!(false_failures.is_empty(), "{false_failures:#?}");
    assert!(shown > SEEDS.count() * 10, "{shown}");
}

#[test]
fn fix_settles_adds_no_failure_and_spares_inputs_with_no_expected_type() {
    for seed in SEEDS {
        let project = generate(seed, Release::Current);
        let dir = project.dir();
        let has_nested_secret =
            project.configs.iter().flat_map(|it| it.values()).any(Value::holds_nested_secret);
        let before = STACKS.map(|stack| dir.values(stack));
        assert!(dir.run("fix").code < 2, "seed {seed}");
        dir.run("fix --diff").never_says("@@");
        for (index, before) in before.iter().enumerate().filter(|(_, it)| it["stops"] == json!([]))
        {
            let after = dir.values(STACKS[index]);
            assert_eq!(after["stops"], json!([]), "seed {seed}");
            for input in &project.inputs {
                let Expectation { intended, notes } =
                    project.expectation(input, &project.configs[index]);
                let [old, new] =
                    [before, &after].map(|it| it.pointer(&input.pointer).unwrap_or(&Json::Null));
                // JSON text that holds a secret on one stack is made secret on all.
                let is_made_secret = has_nested_secret && new == "[secret]";
                if !notes.has_expected_type
                    && !notes.has_placeholder
                    && intended.is_met_by(old)
                    && !is_made_secret
                {
                    assert_eq!(old, new, "seed {seed}: {}", input.pointer);
                }
            }
        }
    }
}
