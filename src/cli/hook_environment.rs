//! Reads the stack and config of the current Pulumi run from the compiler hook's environment.
//!
//! The language host sets `PULUMI_CONFIG` for the hook, unless the host inherited that variable, as
//! happens when one Pulumi program runs another. The config then belongs to the outer run. The only
//! way to detect this is to inspect the host process's own environment.

use crate::engine::HookCall;
use crate::render::HookEnvironment;
use crate::workspace;
use anyhow::{Result, anyhow};
use std::env;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// How many processes to inspect when looking for the host. Shells and launchers may sit between
/// the host and the hook.
const MAX_WRAPPERS: usize = 8;

/// Works out how Pulumi has called the hook: on its first call, which has no stack; for a run, with
/// that run's stack and config; or with config that may belong to another run.
pub(super) fn detect_call() -> Result<HookCall> {
    let Some(config) = env::var_os("PULUMI_CONFIG") else { return Ok(HookCall::First) };
    if host_may_have_inherited_config() {
        return Ok(HookCall::Unknown);
    } else if config.is_empty() {
        return Ok(HookCall::First);
    }
    // The JSON parser's error is dropped, because it could quote a secret.
    let config: Option<_> = serde_json::from_slice(config.as_encoded_bytes())
        .map_err(|_| anyhow!("PULUMI_CONFIG is not a JSON object of strings"))?;
    let stack =
        env::var("PULUMI_STACK").ok().map(|name| workspace::short_stack_name(&name).to_owned());
    Ok(HookCall::Run(HookEnvironment { stack, config: config.unwrap_or_default() }))
}

/// True if `PULUMI_CONFIG` may have been set before the language host started. False if no ancestor
/// process is a host, since a person or script then set the variable on purpose.
fn host_may_have_inherited_config() -> bool {
    let (mut system, own_pid) = (System::new(), Pid::from_u32(std::process::id()));
    let refresh_kind =
        ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let mut pid = own_pid;
    for _ in 0..MAX_WRAPPERS {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, refresh_kind);
        // If even this process cannot be inspected, assume that the config was inherited.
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
