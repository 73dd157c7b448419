//! Each way of getting pyamlfix, from outside the checkout. The git ones take what is committed.

use crate::support::{Dir, Run, binary_folder, repo, yaml};

/// The builds share one folder and are not optimised, since only the packaging is under test.
fn shell(dir: &Dir, script: &str) -> Run {
    let mut command = dir.command("bash");
    command
        .args(["-ec", script])
        .env("REPO", repo(""))
        .env("LLVM_PROFDATA", repo("target/llvm/bin/llvm-profdata"))
        .env("CARGO_TARGET_DIR", repo("target/install"));
    command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off");
    Run::of(
        command
            .env("PRE_COMMIT_HOME", dir.aside("pre-commit"))
            .env("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
        b"",
    )
}

#[test]
fn each_way_installs_a_working_program_with_address_randomisation_and_the_release_and_wheel_are_static()
 {
    for install in [
        "mkdir -p ../root/bin; cp $($REPO/scripts/release) ../root/bin",
        "mkdir -p ../root/bin; cp $($REPO/scripts/release --tuned) ../root/bin",
        "cargo package --allow-dirty --no-verify --manifest-path $REPO/Cargo.toml; tar -xzf $CARGO_TARGET_DIR/package/pyamlfix-*.crate -C ..; cargo install --locked --path ../pyamlfix-* --root ../root",
        "maturin build --release --manifest-path $REPO/Cargo.toml --out ..; python3 -m venv ../root; ../root/bin/pip install --no-index ../pyamlfix-*.whl",
        "git clone -q $REPO ../clone; cargo install --locked --git file://$(realpath ../clone) --root ../root pyamlfix",
    ] {
        let dir = Dir::sample("cloud-run");
        shell(&dir, install).ok();
        shell(&dir, "../root/bin/pyamlfix render")
            .ok()
            .says("value: \"false\"")
            .says("value: \"0.01\"");
        let is_static =
            !shell(&dir, "readelf --dynamic ../root/bin/pyamlfix").ok().out.contains("NEEDED");
        assert_eq!(is_static, !install.contains("cargo install"), "{install}");
        // Only a position-independent program is loaded at a random address.
        shell(&dir, "readelf --file-header ../root/bin/pyamlfix").ok().says("DYN (");
    }
}

#[test]
fn pre_commit_runs_each_hook_on_a_changed_or_deleted_stack_file() {
    let dir = Dir::sample("cloud-run");
    shell(&dir, "git init -q .; git add .; git clone -q $REPO ../clone").ok();
    let hook = |id: &str| {
        shell(&dir, &format!("pre-commit try-repo ../clone {id} --files Pulumi.develop.yaml"))
    };
    hook("pyamlfix-check").exits(1).says("Pulumi.yaml:16");
    hook("pyamlfix-fix").exits(1).says("files were modified");
    dir.run("check --strict").ok();
    hook("pyamlfix-test").exits(1).says(".value (develop)\n- false\n+ \"false\"");
    let commit = "git add .; git -c user.name=test -c user.email=test@example.com commit -qm one";
    shell(
        &dir,
        &format!(
            "{}/pyamlfix test --update; {commit}; git rm -q Pulumi.develop.yaml",
            binary_folder().display()
        ),
    )
    .ok();
    shell(&dir, "pre-commit try-repo ../clone pyamlfix-test")
        .exits(1)
        .says("belongs to a stack that no longer exists");
}

#[test]
fn the_actions_cache_key_follows_its_source() {
    let action = yaml(&std::fs::read_to_string(repo("action.yml")).unwrap());
    let sources = ["Cargo.toml", "Cargo.lock", "src/main.rs", "tables/aws.bin"];
    let dir = Dir::new(&sources.map(|name| (name, "one")));
    dir.write("step.sh", action["runs"]["steps"][0]["run"].as_str().unwrap());
    let step = "GITHUB_ACTION_PATH=. GITHUB_OUTPUT=/dev/stdout GITHUB_PATH=/dev/null bash -eo pipefail step.sh";
    let key = dir.shell(step).ok().says("key=pyamlfix-").out;
    dir.write("README.md", "two");
    assert_eq!(dir.shell(step).out, key);
    dir.write("tables/aws.bin", "two");
    assert_ne!(dir.shell(step).out, key);
}

#[test]
fn the_actions_script_annotates_and_takes_its_inputs_as_text() {
    let action = yaml(&std::fs::read_to_string(repo("action.yml")).unwrap());
    let dir = Dir::copy_of(&repo("samples"));
    dir.write("step.sh", action["runs"]["steps"][4]["run"].as_str().unwrap());
    dir.shell("shellcheck --shell bash step.sh && mv cloud-run 'a $(b)'").ok();
    let step = dir.shell(
        "INPUT_PATHS=$'shop\\na $(b)\\n' INPUT_STACK= INPUT_STRICT=true bash -eo pipefail step.sh",
    );
    step.exits(1).says("::error file=a $(b)/Pulumi.yaml,line=16").says("2 projects");
    let with_snapshots = "INPUT_PATHS=shop INPUT_STACK= INPUT_STRICT= INPUT_SNAPSHOTS=true bash -eo pipefail step.sh";
    dir.shell(with_snapshots).ok().says("3 snapshots unchanged");
    let with_summary = format!("GITHUB_STEP_SUMMARY=summary.md {with_snapshots}");
    dir.edit("shop/snapshots/prod.yaml", "replicas: 3", "replicas: 4");
    dir.shell(&with_summary).exits(1).says("replicas (prod)\n- 4\n+ 3\n");
    assert!(dir.read("summary.md").contains("replicas` (`prod`)\n\n```diff\n- 4\n+ 3\n```"));
}
