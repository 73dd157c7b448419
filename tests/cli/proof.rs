//! What `fix` may and may not do, as `values` shows it. `tests/real` compares `values` with Pulumi.

use crate::support::{Dir, stack};

#[test]
fn a_fix_for_one_stack_must_hold_on_the_others_also_under_the_flag() {
    let dir = Dir::project("outputs: {labels: {a: '${k}'}}\n", "k: \"1.30\"");
    dir.write("Pulumi.prod.yaml", stack("k: [a, b]"));
    let before = dir.read("Pulumi.yaml");
    dir.run("-s dev").exits(1).never_says("Applied");
    assert_eq!(dir.read("Pulumi.yaml"), before);
}

#[test]
fn a_fix_may_not_break_a_project_that_shares_the_stack_file() {
    let picker = "name: picker\nruntime: yaml\noutputs:\n  it: {fn::select: ['${all:db.slot}', [a, b]]}\n  tag: v${all:db.tag}\n";
    let joiner =
        "name: joiner\nruntime: yaml\noutputs:\n  it: {fn::join: ['-', [a, '${all:db.slot}']]}\n";
    for (picker_at, joiner_at, stacks_at) in
        [("a", "b", "a"), ("a", "b", "b"), ("a", "b", "config"), ("b/a", "b", "b")]
    {
        let dir = Dir::new(&[(".git/HEAD", "")]);
        for (folder, program) in [(picker_at, picker), (joiner_at, joiner)] {
            let up = "../".repeat(folder.split('/').count());
            dir.write(
                format!("{folder}/Pulumi.yaml"),
                format!("{program}stackConfigDir: {up}{stacks_at}\n"),
            );
        }
        let file = format!("{stacks_at}/Pulumi.dev.yaml");
        dir.write(&file, stack("all:db: {slot: \"1\", tag: 1.10}"));
        dir.shell(&format!("cd {picker_at} && pyamlfix fix"))
            .exits(1)
            .says("could change what the project `joiner` deploys");
        assert_eq!(dir.read(&file), stack("all:db: {slot: \"1\", tag: \"1.10\"}"));
    }
}
