//! Sets up a project for real Pulumi, with a file backend and the test provider.

use crate::measure::Job;
use anyhow::{Result, ensure};
use std::path::Path;

/// Creates the stack `s0` for the project in `folder`, and returns a job that previews it.
pub fn preview(folder: &Path) -> Result<Job> {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/pulumi");
    let (provider, pulumi) = ("pulumi-resource-probe", installed.join("current/pulumi"));
    ensure!(pulumi.exists(), "no Pulumi; run tests/pulumi/install");
    let plugin = folder.join("home/plugins/resource-probe-v1.0.0");
    std::fs::create_dir_all(&plugin)?;
    std::fs::copy(installed.join(provider), plugin.join(provider))?;
    let path = |name: &str| folder.join(name).display().to_string();
    let variables = [
        ("PULUMI_HOME", path("home")),
        ("PULUMI_BACKEND_URL", format!("file://{}", path(""))),
        ("PULUMI_CONFIG_PASSPHRASE", "benchmark".to_owned()),
        ("PULUMI_SKIP_UPDATE_CHECK", "true".to_owned()),
        ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true".to_owned()),
        ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true".to_owned()),
        ("PROBE_LOG", path("log")),
        ("USER", "benchmark".to_owned()),
    ];
    let variables = variables.map(|(name, value)| (name.to_owned(), value));
    let program = pulumi.display().to_string();
    Job::new(folder, &[&program, "stack", "init", "s0"]).variables(&variables).run(&[])?;
    Ok(Job::new(folder, &[&program, "preview", "--json"]).variables(&variables))
}
