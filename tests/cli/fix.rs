//! `fix`, in place and as a filter.

use crate::support::{Dir, HEAD, stack, yaml};

const TAGS: &str = "outputs:\n  tags:\n    a: ${version}\n";

#[test]
fn it_holds_for_every_stack_shows_each_change_and_settles() {
    let dir = Dir::project(TAGS, "version: 1.10 # keep");
    dir.write("Pulumi.prod.yaml", stack("version: \"2.50\""));
    dir.run("fix --diff").exits(1).says("+  version: \"1.10\" # keep");
    assert_eq!(dir.read("Pulumi.dev.yaml"), stack("version: 1.10 # keep"));
    dir.run("fix")
        .ok()
        .says("dev: 1.1 -> \"1.10\"")
        .says("prod: 2.5 -> \"2.50\"")
        .says("pulumi preview");
    let bound = "outputs:\n  tags:\n    a: ${versionText}\nconfiguration:\n  # pyamlfix keeps these bindings, which stop Pulumi from guessing a key's type.\n  # To read more, run `pyamlfix rule retyped-reference`.\n  versionText: {name: \"version\", type: \"String\"}\n";
    assert_eq!(dir.read("Pulumi.yaml"), format!("{HEAD}{bound}"));
    assert_eq!(dir.run("fix --diff").ok().out, "");
    // A later stack with a damaged value is known to need a string through the binding.
    dir.write("Pulumi.qa.yaml", stack("version: 3.0"));
    dir.run("").ok();
    assert_eq!(dir.read("Pulumi.qa.yaml"), stack("version: \"3.0\""));
}

#[test]
fn bindings_are_reused_and_never_collide() {
    let body = "variables:\n  versionText: mine\nresources:\n  versionText2: {type: 'a:B'}\noutputs:\n  tags: {a: '${version}', b: 'v${version}', c: '${x:version}', d: '${y:version}'}\n";
    let dir = Dir::project(
        body,
        "version: \"1.10\"\nversionText3: taken\nx:version: \"1\"\ny:version: \"2\"",
    );
    dir.run("fix").ok();
    dir.edit("Pulumi.yaml", "tags: {", "tags: {e: '${version}', f: '${x:version}', ");
    dir.run("fix").ok();
    let program = yaml(&dir.read("Pulumi.yaml"));
    let tags = &program["outputs"]["tags"];
    assert_eq!(
        ["a", "b", "c", "d", "e", "f"].map(|it| tags[it].as_str().unwrap()),
        [
            "${versionText4}",
            "v${versionText4}",
            "${xVersionText}",
            "${yVersionText}",
            "${versionText4}",
            "${xVersionText}"
        ]
    );
    assert_eq!(program["configuration"].as_object().unwrap().len(), 3);
}

#[test]
fn what_cannot_be_bound_is_left_with_the_other_shapes_named() {
    let dir = Dir::project(
        "pyamlfix: {types: {r: decimal(1)}}\noutputs:\n  a: ${r}\n  b: $<config:r|float32>\n",
        "r: 0",
    );
    let before = dir.read("Pulumi.yaml");
    dir.run("").exits(1).says("2 errors").says("hooked").says("rendered");
    assert_eq!(dir.read("Pulumi.yaml"), before);
}

#[test]
fn the_filter_prints_only_its_buffer_and_always_succeeds() {
    let dir = Dir::project(TAGS, "version: saved");
    let filter = |name: &str, buffer: &[u8]| {
        dir.run_with(&format!("fix - --stdin-filename {name}"), &[], buffer).ok()
    };
    assert_eq!(
        filter("Pulumi.dev.yaml", b"config:\r\n  version: 1.10").all(),
        "config:\r\n  version: \"1.10\""
    );
    assert_eq!(
        filter("Pulumi.new.yaml", b"config: {version: 2.0}").all(),
        "config: {version: \"2.0\"}"
    );
    for (name, buffer) in [
        ("Pulumi.dev.yaml", &b"config: {version: 1.10"[..]),
        ("Pulumi.dev.yaml", b"\xff1.10"),
        ("other.yaml", b"tags: {a: 1.10}"),
        ("no/Pulumi.yaml", b"a: 1.10"),
        ("Pulumi.yaml", b""),
    ] {
        assert_eq!(filter(name, buffer).bytes, buffer);
    }
    assert_eq!(dir.read("Pulumi.dev.yaml"), stack("version: saved"));
    // Alone, the binding would send "1.1", so it waits until the stack file has its quotes.
    let program = dir.read("Pulumi.yaml");
    dir.write("Pulumi.dev.yaml", stack("version: 1.10"));
    assert_eq!(filter("Pulumi.yaml", program.as_bytes()).out, program);
    dir.write("Pulumi.dev.yaml", stack("version: \"1.10\""));
    filter("Pulumi.yaml", program.as_bytes()).says("${versionText}").never_says("1.1");
    dir.run("fix -").exits(2).says("--stdin-filename");
}
