//! What a user sees on a terminal, which Python's `pty` module provides.

use crate::support::{Dir, Run, repo};

fn on_terminal(dir: &Dir, command: &str) -> Run {
    let python = repo("target/tools/bin/python");
    let spawn = "import pty, sys; pty.spawn(sys.argv[1:])";
    dir.shell(&format!(
        "TERM=xterm PATH=$PWD/bin:$PATH '{}' -c '{spawn}' {command}",
        python.display()
    ))
}

#[test]
fn progress_is_shown_only_on_a_terminal_and_not_when_quiet() {
    const PROGRESS: &str = "Waiting for the schema of cloud";
    let dir = Dir::project("resources: {it: {type: 'cloud:Thing'}}\n", "");
    dir.write("bin/pulumi", "#!/bin/sh\nsleep 1; echo '{\"name\": \"cloud\"}'\n");
    dir.shell("chmod +x bin/pulumi; PATH=$PWD/bin:$PATH pyamlfix schema").ok().never_says(PROGRESS);
    on_terminal(&dir, "pyamlfix schema").says(PROGRESS);
    on_terminal(&dir, "pyamlfix schema -q").never_says(PROGRESS);
}

#[test]
fn a_terminal_gets_colour_unless_the_user_declines_it() {
    const STYLE: &str = "\u{1b}[";
    let dir = Dir::project("outputs: {tags: {version: '${k}'}}\n", "k: \"1.10\"");
    on_terminal(&dir, "pyamlfix check").says(STYLE);
    for command in ["env NO_COLOR=1 pyamlfix check", "pyamlfix check --color never"] {
        on_terminal(&dir, command).says("retyped-reference").never_says(STYLE);
    }
}
