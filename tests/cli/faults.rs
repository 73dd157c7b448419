//! Bad input and a hostile file system: a clear error, and the user's file whole.

use crate::support::{BINARY, Dir, HEAD, stack};

const TAGS: &str = "outputs:\n  tags: {a: '${k}'}\n";

#[test]
fn input_past_a_limit_is_refused_briefly_in_2_gb() {
    let bomb: String =
        (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let tower: String = (1..300).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    let inputs = [
        format!("a: {}", "[".repeat(1_000_000)),
        format!("a:\n{}x", "- ".repeat(100_000)),
        format!("a0: &a0 x\n{bomb}"),
        format!("a0: &a0 x\n{tower}"),
        format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(5000)),
        "#".repeat((64 << 20) + 1),
    ];
    for input in inputs {
        let dir = Dir::project(TAGS, "");
        dir.write("Pulumi.dev.yaml", input);
        assert!(
            dir.shell("ulimit -v 2000000; pyamlfix check").exits(2).says("limit").all().len() < 500
        );
    }
    let deep = "[".repeat(100_000);
    let dir = Dir::project(TAGS, "");
    let step = |inputs: String| {
        format!(
            r#"{{"steps": [{{"op": "update", "urn": "u", "newState": {{"inputs": {inputs}}}}}]}}"#
        )
    };
    dir.run_with("drift", &[], &deep).exits(2).says("incomplete or invalid JSON");
    dir.run_with("drift", &[], step(deep.clone() + &"]".repeat(100_000))).exits(2).says("limit");
    dir.write("wide.json", step(format!("[{}1]", "1,".repeat(20_000_000))));
    dir.shell("ulimit -v 2000000; pyamlfix drift wide.json").exits(2).says("limit");
    dir.write("deep.yaml", format!("name: a\ntypes: {deep}"));
    dir.run("schema --from deep.yaml").exits(2).says("limit of 200 at line 2");
    dir.write(
        "deep.json",
        format!(
            "{{\"name\": \"a\", \"provider\": {{\"inputProperties\": {{\"a\": {}",
            "{\"items\": ".repeat(100_000)
        ),
    );
    dir.run("schema --from deep.json").exits(2).says("limit");
}

#[test]
fn nesting_up_to_the_limit_works() {
    let nested = |inside: &str| format!("{}{inside}{}", "[".repeat(197), "]".repeat(197));
    let dir = Dir::project(
        &format!("outputs:\n  a: {}\n  b: $<config:deep>\n", nested("$<config:k>")),
        &format!("k: a\ndeep: {}", nested("1")),
    );
    dir.run("render").ok().says(&nested("\"a\"")).says(&nested("1"));
}

#[test]
fn messages_about_very_long_lines_stay_short() {
    let long = "é".repeat(100_000);
    let dir = Dir::project(
        &format!("outputs:\n  a: [{long}, $<config:k|integer>, {long}]\n"),
        &format!("k: {long}"),
    );
    for format in ["full", "concise", "json", "github"] {
        assert!(
            dir.run(&format!("check --output-format {format}")).exits(1).all().len() < 4000,
            "{format}"
        );
    }
}

#[test]
fn invalid_bytes_are_refused_with_their_line() {
    let dir = Dir::project(TAGS, "");
    dir.write("Pulumi.dev.yaml", b"config:\n  k: caf\xe9\n");
    dir.run("fix").exits(2).says("line 2 is not valid UTF-8");
    dir.write(
        "Pulumi.dev.yaml",
        "config: {}".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    );
    dir.run("fix").exits(2).says("byte-order mark");
    dir.write("Pulumi.dev.yaml", "config:\n  k: {secure: 7319\n");
    dir.run("check").exits(2).never_says("7319");
}

#[cfg(unix)]
#[test]
fn a_write_keeps_mode_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let dir =
        Dir::new(&[("Pulumi.yaml", &format!("{HEAD}{TAGS}")), ("real.yaml", &stack("k: 007"))]);
    symlink("real.yaml", dir.path("Pulumi.dev.yaml")).unwrap();
    std::fs::set_permissions(dir.path("real.yaml"), PermissionsExt::from_mode(0o640)).unwrap();
    dir.run("fix").ok();
    assert!(dir.path("Pulumi.dev.yaml").is_symlink());
    assert_eq!(dir.read("real.yaml"), stack("k: \"007\""));
    assert_eq!(dir.path("real.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_or_killed_write_leaves_every_file_whole() {
    // The program is small enough to be written; the stack file is not.
    let config = format!("k: 1.10\npadding: {}", "x".repeat(8000));
    // Root ignores permissions, so it runs the binary as `nobody`.
    let unprivileged = format!(
        "cp {BINARY} ../bin; chmod 755 ..; chmod 555 .; as=; [ $(id -u) = 0 ] && as='setpriv --reuid=65534 --regid=65534 --clear-groups'; $as ../bin fix; code=$?; chmod 755 .; exit $code"
    );
    for (script, cause) in [
        ("trap '' XFSZ; ulimit -f 4; pyamlfix fix", "cannot write"),
        ("ulimit -c 0 -f 4; pyamlfix fix; code=$?; kill -l $code; exit $code", "XFSZ"),
        ("chmod 444 Pulumi.dev.yaml; pyamlfix fix", "read-only"),
        (&unprivileged, "cannot write"),
    ] {
        let dir = Dir::project(TAGS, &config);
        assert_ne!(dir.shell(script).says(cause).code, 0, "{script}");
        assert_eq!(
            (dir.read("Pulumi.yaml"), dir.read("Pulumi.dev.yaml")),
            (format!("{HEAD}{TAGS}"), stack(&config))
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_an_error() {
    let dir = Dir::project(&format!("description: {}\n", "x".repeat(1 << 20)), "");
    assert_eq!(dir.shell("set -o pipefail; pyamlfix render | true").ok().err, "");
    dir.shell("pyamlfix render > /dev/full").exits(2).says("cannot write");
}

#[test]
fn runs_at_once_give_the_result_of_one() {
    let dirs = [Dir::project(TAGS, "k: 1.10"), Dir::project(TAGS, "k: 1.10")];
    dirs[0].run("fix").ok();
    std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| dirs[1].run("fix").ok())));
    for name in ["Pulumi.yaml", "Pulumi.dev.yaml"] {
        assert_eq!(dirs[0].read(name), dirs[1].read(name));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_changes_after_it_was_read_is_not_overwritten() {
    let dir = Dir::project(TAGS, "k: 1.10");
    let lock = std::fs::File::open(dir.path("")).unwrap();
    lock.lock().unwrap();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| dir.run("fix"));
        // It has read the files once it is waiting for the folder's lock.
        let inode = format!(":{} ", std::os::unix::fs::MetadataExt::ino(&lock.metadata().unwrap()));
        let waiting = || {
            std::fs::read_to_string("/proc/locks")
                .unwrap()
                .lines()
                .any(|it| it.contains("->") && it.contains(&inode))
        };
        while !waiting() && !run.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        dir.write("Pulumi.dev.yaml", stack("k: newer"));
        lock.unlock().unwrap();
        run.join().unwrap().exits(2).says("changed while");
    });
    assert_eq!(
        (dir.read("Pulumi.yaml"), dir.read("Pulumi.dev.yaml")),
        (format!("{HEAD}{TAGS}"), stack("k: newer"))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn many_stacks_are_written_with_few_open_files_and_all_or_not_at_all() {
    let dir = Dir::project(TAGS, "k: 1.10");
    (0..300).for_each(|index| dir.write(format!("Pulumi.s{index}.yaml"), stack("k: 1.10")));
    let quoted = || dir.shell("grep -l '\"1.10\"' Pulumi.*.yaml | wc -l; ls -A | wc -l").out;
    dir.shell("chmod 444 Pulumi.s99.yaml; ulimit -n 64; pyamlfix fix").exits(2).says("read-only");
    assert_eq!(quoted(), "0\n302\n");
    dir.shell("chmod 644 Pulumi.s99.yaml; ulimit -n 64; pyamlfix fix").ok();
    assert_eq!(quoted(), "301\n302\n");
}
