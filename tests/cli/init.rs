//! `init`: the six moves between shapes.

use crate::support::programs::{Release, STACKS, generate};
use crate::support::{Dir, HEAD, HOOKED, stack};

const BODY: &str = "# The shop.\nresources:\n  found: {type: 'a:B', get: {id: 'id-${run:k}', state: {labels: {a: '${run:k}'}}}}\noutputs:\n  labels: {a: '${k}', b: '${run:k}', c: '${db.port}', d: '${pin}'} # why\n  count: $<config:n|integer>\n";

fn project() -> Dir {
    let dir =
        Dir::project(BODY, "k: 1.10\nrun:k: \"2.50\"\ndb: {port: 1}\npin: {secure: x}\nn: \"10\"");
    dir.run("fix --bind-all").ok();
    dir
}

fn program(dir: &Dir) -> String {
    dir.read(if dir.path("Pulumi-src.yaml").exists() { "Pulumi-src.yaml" } else { "Pulumi.yaml" })
}

#[test]
fn every_move_keeps_the_values_and_the_comments_and_only_the_bindings_that_are_needed() {
    let dir = project();
    let values = dir.values("dev");
    for shape in ["hooked", "rendered", "plain", "rendered", "hooked", "plain"] {
        let before = program(&dir);
        dir.run(&format!("init --shape {shape} --diff")).exits(1);
        assert_eq!(program(&dir), before);
        dir.run(&format!("init --shape {shape}")).ok().says("Next, run").says("CI");
        dir.run("check --strict").ok();
        dir.run(&format!("init --shape {shape} --diff")).ok();
        assert_eq!(dir.values("dev"), values, "{shape}");
        let program = program(&dir);
        assert_eq!(program.contains("pyamlfix keeps"), shape == "plain", "{program}");
        if shape == "rendered" {
            assert_eq!(
                program.replace(['"', '\''], ""),
                format!("{HEAD}{BODY}").replace("integer", "number").replace('\'', "")
            );
        }
    }
}

#[test]
fn what_the_shape_cannot_express_is_refused_and_nothing_is_written() {
    let dir = Dir::new(&[
        ("Pulumi.yaml", &format!("{HOOKED}outputs:\n  it: $<config:k|float32>\n")),
        ("Pulumi.dev.yaml", &stack("k: 0.10")),
    ]);
    let before = dir.shell("tail -n +1 *").out;
    dir.run("init --shape plain").exits(1).says("Pulumi.yaml:7:7").says("nothing was written");
    assert_eq!(dir.shell("tail -n +1 *").out, before);
    dir.write("Main.yaml", "outputs: {}\n");
    dir.run("init --shape rendered").exits(2).says("whole program");
    Dir::new(&[("Pulumi.yaml", "name: a\nruntime: python\n")]).run("init").exits(2);
}

/// One input reads the variable as text and another as it comes, so that a binding suits only the
/// first.
const SHARED_READERS: &str = "{tags: {a: '${v.a}'}, other: '${v.a}'}";
const THROUGH_A_FUNCTION: &str = "{v: {a: {fn::select: [0, ['${pin}', '${token}']]}}}";

fn hooked_with(variables: &str, outputs: &str) -> Dir {
    Dir::new(&[
        ("Pulumi.yaml", &format!("{HOOKED}variables: {variables}\noutputs: {outputs}\n")),
        ("Pulumi.dev.yaml", &stack("pin: {secure: x}\ntoken: word")),
        ("Pulumi.prod.yaml", &stack("pin: word\ntoken: {secure: y}")),
    ])
}

#[test]
fn a_secret_that_only_the_other_shapes_can_bind_keeps_a_project_from_becoming_plain() {
    for shape in ["hooked", "rendered"] {
        let dir = hooked_with(THROUGH_A_FUNCTION, SHARED_READERS);
        dir.run(&format!("init --shape {shape}")).ok();
        let before = dir.shell("tail -n +1 *").out;
        let run = dir.run("init --shape plain").exits(1).says("error[unbound-value]");
        run.says("a variable of its own").never_says("--bind-all");
        assert_eq!(dir.shell("tail -n +1 *").out, before);
    }
    let advised = hooked_with(THROUGH_A_FUNCTION, "{tags: {a: '${pin}'}, other: '${v.a}'}");
    advised.run("init --shape plain").ok();
}

#[test]
fn a_reader_is_bound_and_stays_as_secret_as_its_variable() {
    let dir = hooked_with("{v: {a: '${pin}', b: '${token}'}}", SHARED_READERS);
    dir.run("init --shape plain").ok();
    dir.run("check --strict").ok();
    assert!(
        dir.read("Pulumi.yaml")
            .contains("[\"${pinChecked}\", {fn::toBase64: \"secret if ${v.a} is\"}]")
    );
    assert_eq!(dir.values("prod")["outputs"]["tags"], "[secret]");
}

#[test]
fn a_second_run_finishes_a_move_that_was_cut_short() {
    for (from, to, first_file) in [
        ("plain", "rendered", "Pulumi-src.yaml"),
        ("rendered", "plain", "Pulumi.yaml"),
        ("rendered", "hooked", "Pulumi.yaml"),
    ] {
        let [cut, whole] = [project(), project()];
        [&cut, &whole].iter().for_each(|dir| _ = dir.run(&format!("init --shape {from}")).ok());
        whole.run(&format!("init --shape {to}")).ok();
        cut.write(first_file, whole.read(first_file));
        cut.run(&format!("init --shape {to}")).ok();
        assert_eq!(
            cut.shell("tail -n +1 *").out,
            whole.shell("tail -n +1 *").out,
            "{from} to {to}"
        );
    }
}

#[test]
fn a_generated_file_that_was_edited_is_not_replaced() {
    let dir = project();
    dir.run("init --shape rendered").ok();
    dir.edit("Pulumi.yaml", "# why", "# by hand");
    dir.run("init --shape plain").exits(1).says("edited-output");
    assert!(dir.read("Pulumi.yaml").contains("by hand"));
}

#[test]
fn generated_projects_go_round_all_shapes_with_the_same_values() {
    let mut rounds = 0;
    for seed in 2000..2060 {
        let dir = generate(seed, Release::Current).dir();
        if dir.run("fix --unsafe-fixes").code != 0 {
            continue;
        }
        let values = STACKS.map(|stack| dir.values(stack));
        for shape in ["hooked", "rendered", "plain"] {
            dir.run(&format!("init --shape {shape}")).ok();
            assert_eq!(
                STACKS.map(|stack| dir.values(stack)),
                values,
                "seed {seed} in the {shape} shape"
            );
        }
        rounds += 1;
    }
    assert!(rounds >= 15, "{rounds}");
}

#[test]
fn the_hook_is_chained_once_after_another_compiler_and_can_be_removed_again() {
    let own =
        "name: app\nruntime:\n  name: yaml\n  options:\n    compiler: sh -c 'cat a | cat' # why\n";
    let dir = Dir::new(&[("app/Pulumi.yaml", own), ("app/Pulumi.dev.yaml", &stack("k: word"))]);
    dir.run("init app --shape rendered").exits(2).says("another compiler");
    dir.run("init").ok().says("not checked");
    dir.run("init app").ok().never_says("Wrote");
    let chained = own.replace("sh -c", "pyamlfix compile --no-deprecated -- sh -c");
    assert_eq!(dir.read("app/Pulumi.yaml"), chained);
    dir.run("check --strict").ok();
    dir.run("init app --shape plain").ok().says("Without the hook");
    dir.run("init app --shape plain").ok().never_says("Wrote");
    assert_eq!(dir.read("app/Pulumi.yaml"), own);
    dir.write("app/Pulumi.yaml", format!("{chained}outputs: {{it: $<config:k>}}\n"));
    dir.run("init app --shape plain").exits(2).says("placeholders");
}

#[test]
fn a_compiler_that_templates_the_project_file_is_chained_and_its_program_is_not_checked() {
    // As it is written, this program has an unknown name and a number that loses a digit.
    let own = "name: app\nruntime:\n  name: yaml\n  options:\n    compiler: sed s/KEY/k/ Pulumi.yaml\n\
               outputs:\n  labels: {a: '${KEY}', b: 1.10}\n";
    let dir = Dir::new(&[("Pulumi.yaml", own), ("Pulumi.dev.yaml", &stack("k: '1.30'"))]);
    let assert_unchecked_and_unchanged = |text: &str| {
        dir.run("check --strict").ok().says("1 program not checked").says("another compiler");
        dir.run("fix --unsafe-fixes").ok();
        assert_eq!(dir.read("Pulumi.yaml"), text);
    };
    assert_unchecked_and_unchanged(own);
    dir.run("init").ok().says("not checked");
    assert_unchecked_and_unchanged(&own.replace("sed", "pyamlfix compile --no-deprecated -- sed"));
    dir.run("init --shape plain").ok();
    assert_eq!(dir.read("Pulumi.yaml"), own);
}
