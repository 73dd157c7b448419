//! A sample of the generated repositories with shared files, deployed before and after each kind of
//! edit.

use crate::pulumi::Pulumi;
use crate::support::repositories::{EDITS, PROJECTS, Repository};
use crate::support::{Dir, HEAD, seeds};

#[test]
fn no_edit_breaks_what_pulumi_deploys_for_either_project() {
    let (mut changed, mut deployed) = (0, std::cell::Cell::new(0));
    for (index, edit) in (0..).zip(EDITS) {
        for seed in seeds(2).map(|seed| seed + 2 * index) {
            let mut pulumi =
                Pulumi::new("current", Dir::new(&[("Pulumi.yaml", HEAD), ("Pulumi.dev.yaml", "")]));
            pulumi.hooked = true;
            let (dir, salt) = (&pulumi.dir, pulumi.dir.read("Pulumi.dev.yaml"));
            for name in PROJECTS {
                dir.write("Pulumi.yaml", HEAD.replace("app", name));
                pulumi.run("stack init dev").ok();
            }
            dir.shell("rm Pulumi.yaml Pulumi.dev.yaml").ok();
            let deploy = |project: &str| {
                let run = pulumi.run(&format!("-C {project} up --yes --skip-preview -s dev"));
                deployed.set(deployed.get() + usize::from(run.code == 0));
                Some(pulumi.received()).filter(|_| run.code == 0)
            };
            changed += usize::from(
                Repository::generate(dir, seed, edit, &salt).assert_edit_is_safe(deploy),
            );
        }
    }
    assert!(
        changed >= EDITS.len() / 2 && *deployed.get_mut() >= EDITS.len() * 6,
        "{changed} {deployed:?}"
    );
}
