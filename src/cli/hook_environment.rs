//! What the compiler hook's environment says about the Pulumi run that has called it.
//!
//! The language host sets `PULUMI_CONFIG` for the hook, unless it has inherited one itself, as it
//! does when one Pulumi program runs another. Only the host's own environment tells the two apart.

use crate::engine::Call;
use crate::render::Hook;
use crate::workspace;
use anyhow::{Result, anyhow};
use std::env;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// Wrappers such as shells and launchers may stand between the host and the hook.
const MAX_WRAPPERS: usize = 8;

pub(super) fn detect_call() -> Result<Call> {
    let Some(config) = env::var_os("PULUMI_CONFIG") else { return Ok(Call::First) };
    if host_may_have_inherited_config() {
        return Ok(Call::Unknown);
    } else if config.is_empty() {
        return Ok(Call::First);
    }
    // The parser's own message could quote a secret.
    let config: Option<_> = serde_json::from_slice(config.as_encoded_bytes())
        .map_err(|_| anyhow!("PULUMI_CONFIG is not a JSON object of strings"))?;
    let stack =
        env::var("PULUMI_STACK").ok().map(|name| workspace::short_stack_name(&name).to_owned());
    Ok(Call::Run(Hook { stack, config: config.unwrap_or_default() }))
}

/// With no host among our ancestors, a person or a script has set the variable for us.
fn host_may_have_inherited_config() -> bool {
    let (mut system, own_pid) = (System::new(), Pid::from_u32(std::process::id()));
    let refresh_kind =
        ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let mut pid = own_pid;
    for _ in 0..MAX_WRAPPERS {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, refresh_kind);
        // If not even our own process can be seen, nothing can be proven.
        let Some(process) = system.process(pid) else { return pid == own_pid };
        if process.name().as_encoded_bytes().starts_with(b"pulumi-language") {
            let mut variables = process.environ().iter();
            return process.environ().is_empty()
                || variables
                    .any(|variable| variable.as_encoded_bytes().starts_with(b"PULUMI_CONFIG="));
        }
        let Some(parent) = process.parent() else { break };
        pid = parent;
    }
    false
}
