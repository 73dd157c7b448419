//! A repository of many projects: snapshots, settings, and what is left out or said once.

use crate::support::{Dir, HEAD, repo, thing};

const WRONG: &str = "name: app\nruntime: yaml\noutputs: {tags: {v: 1.10}}\n";

#[test]
fn a_snapshot_shows_each_input_that_a_value_changes() {
    let dir = Dir::project(
        &thing("text: v${tier}\nlabels: {tier: '${tier}', pin: '${pin}'}"),
        "tier: gold\npin: \"open-7319\"",
    );
    dir.run("test").exits(1).says("snapshots/dev.yaml is missing").says("--update");
    dir.run("test --update").ok();

    dir.edit("Pulumi.yaml", "resources:", "# Lines move.\nresources:");
    dir.write("snapshots/dev.yaml", dir.read("snapshots/dev.yaml").replace('\n', "\r\n"));
    dir.run("test").ok();
    dir.edit("Pulumi.dev.yaml", "gold", "\"1.10\"");
    snapshot!("snapshot-diff", dir.run("test").exits(1).out);
    dir.edit("Pulumi.dev.yaml", "\"open-7319\"", "{secure: c2VhbGVk}");
    dir.run("test").exits(1).never_says("7319").never_says("c2VhbGVk");
}

#[test]
fn update_removes_what_a_deleted_stack_left_and_touches_no_other_file() {
    let dir = Dir::project("outputs: {a: b}\n", "");
    dir.write("Pulumi.prod.yaml", "");
    dir.write("snapshots/notes.yaml", "mine: true\n");
    dir.run("test --update").ok();
    std::fs::remove_file(dir.path("Pulumi.prod.yaml")).unwrap();
    dir.run("test").exits(1).says("snapshots/prod.yaml belongs to a stack");
    dir.write("snapshots/dev.yaml", "mine: true\n");
    dir.run("test --update").exits(2).says("did not write snapshots/dev.yaml");
    assert!(!dir.path("snapshots/prod.yaml").exists());
    assert_eq!(
        ["snapshots/dev.yaml", "snapshots/notes.yaml"].map(|it| dir.read(it)),
        ["mine: true\n"; 2]
    );
}

#[test]
fn the_samples_match_their_snapshots() {
    Dir::copy_of(&repo("samples")).run("test").ok().says("8 snapshots unchanged");
}

#[test]
fn an_excluded_project_is_left_alone_however_it_is_reached() {
    let dir = Dir::new(&[
        (".pyamlfix.yaml", "exclude: [vendor]\n"),
        ("vendor/a/Pulumi.yaml", WRONG),
        ("vendor/a/.pyamlfix.yaml", "ignore: [guessed-type]\n"),
        ("vendor/b/Pulumi.yaml", "name: ["),
        ("app/Pulumi.yaml", HEAD),
    ]);
    dir.run("check").ok().says("in 1 project");
    for command in ["check vendor/a/Pulumi.yaml", "fix", "fix vendor", "vendor/a", "test vendor"] {
        dir.run(command).ok();
    }
    assert_eq!(dir.run_with("fix - --stdin-filename vendor/a/Pulumi.yaml", &[], WRONG).out, WRONG);
    assert_eq!(dir.read("vendor/a/Pulumi.yaml"), WRONG);
    dir.run("check --exclude ./vendor/b --exclude app").exits(1).says("1 error in 1 project");
    dir.run("check --exclude [").exits(2);
}

#[test]
fn an_excluded_stack_file_is_neither_reported_nor_edited() {
    let dir = Dir::project("outputs: {tags: {v: '${v}'}}\n", "v: 1.10");
    let stack = dir.read("Pulumi.dev.yaml");
    dir.run("fix --exclude *.dev.yaml").never_says("error[unquoted-scalar]");
    assert_eq!(dir.read("Pulumi.dev.yaml"), stack);
}

#[test]
fn rules_are_chosen_alike_in_every_command() {
    let dir = Dir::new(&[("Pulumi.yaml", WRONG)]);
    for command in ["check", "fix", "", "values", "render", "test --update"] {
        dir.run(&format!("{command} --ignore unquoted-literal")).ok();
        dir.run(&format!("--select guessed-type,unknown-key {command}")).ok();
        dir.run(&format!("{command} --select unquoted-litteral"))
            .exits(2)
            .says("did you mean `unquoted-literal`");
    }
    assert_eq!(dir.read("Pulumi.yaml"), WRONG);
}

#[test]
fn a_marker_file_is_no_project_unless_it_has_stacks() {
    let dir = Dir::new(&[("docs/Pulumi.yaml", "# marker\n"), ("app/Pulumi.yaml", HEAD)]);
    dir.run("check --strict").ok().says("in 1 project");
    dir.run("check docs/Pulumi.yaml").ok();
    dir.write("docs/Pulumi.dev.yaml", "");
    dir.run("check").exits(2).says("the project file is empty");
}

#[test]
fn a_program_under_main_belongs_to_its_project() {
    for (project, main) in [("Pulumi.yaml", "app"), ("infra/Pulumi.yaml", "../app")] {
        let dir =
            Dir::new(&[(project, &format!("{HEAD}main: {main}\n")), ("app/Pulumi.yaml", WRONG)]);
        dir.run("check").exits(1).says("1 error in 1 project");
    }
    let dir = Dir::project("main: app\n", "v: \"1.10\"");
    dir.write("app/Pulumi.yaml", "outputs: {tags: {v: '${v}'}}\n");
    for path in ["app", "app/Pulumi.yaml"] {
        dir.run(&format!("check {path}")).exits(1).says("on dev");
    }
}

#[test]
fn a_file_that_is_no_project_is_refused() {
    let dir =
        Dir::new(&[("prod.yaml", "values: {pulumiConfig: {a: 1.10}}\n"), ("other.yaml", WRONG)]);
    dir.run("check prod.yaml").exits(2).says("not a Pulumi project");
    dir.run("check other.yaml").exits(1);
}

#[test]
fn one_broken_project_hides_nothing_of_the_others() {
    let dir = Dir::new(&[
        ("a/Pulumi.yaml", "name: ["),
        ("b/Pulumi.yaml", WRONG),
        ("c/Pulumi.yaml", WRONG),
    ]);
    dir.shell("chmod a-w b/Pulumi.yaml");
    dir.run("check").exits(2).says("c/Pulumi.yaml:3");
    dir.run("fix").exits(2).says("read-only");
    assert!(dir.read("c/Pulumi.yaml").contains("\"1.10\""));
    dir.write(".pyamlfix.yaml", "ignroe: []\n");
    dir.run("check").exits(2).says("1 error in");
}

#[test]
fn one_cause_is_one_finding_and_hidden_values_are_summed_up_by_project() {
    let program = format!("{HEAD}outputs:\n  t: ${{t}}\n  tags:\n    a: ${{v}}\n    b: ${{v}}\n");
    let stack = "config: {v: \"1.30\", t: {secure: eA==}}\n";
    let dir = Dir::new(&[
        ("a/Pulumi.yaml", &program),
        ("a/Pulumi.dev.yaml", stack),
        ("a/Pulumi.prod.yaml", stack),
        ("b/Pulumi.yaml", &program),
    ]);
    snapshot!("one-cause", dir.run("check").exits(1).out);
    let findings = dir.run("check --output-format json").json()["findings"].clone();
    assert_eq!([&findings[0]["line"], &findings[0]["also"][0]["line"]], [6, 7]);
}

#[test]
fn quiet_prints_findings_alone_and_the_colour_flag_wins() {
    let dir = Dir::new(&[("Pulumi.yaml", WRONG)]);
    dir.run("check -q").exits(1).says("unquoted-literal").never_says("1 error");
    dir.run_with("check --color always", &[("NO_COLOR", "1")], "").says("\u{1b}[");
    dir.run_with("check --color never", &[("FORCE_COLOR", "1")], "").never_says("\u{1b}[");
    dir.run_with("check", &[("FORCE_COLOR", "1")], "").says("\u{1b}[");
    for command in ["fix -q", "-q", "check --quiet", "test --update -q"] {
        assert_eq!(dir.run(command).ok().all(), "");
    }
}

#[test]
fn a_mistyped_command_suggests_the_nearest() {
    let dir = Dir::new(&[("Pulumi.yaml", HEAD)]);
    for arguments in ["chekc", "chekc --strict", "chekc ."] {
        dir.run(arguments).exits(2).says("did you mean `check`");
    }
    dir.run("-s dev check").exits(2).says("after the command");
}
