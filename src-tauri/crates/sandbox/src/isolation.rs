//! Everything that decides what a container may do.

use std::time::Duration;

use bollard::models::{ContainerCreateBody, HealthConfig, HostConfig, SystemInfo};

use crate::Config;

pub(crate) const OWNER_LABEL: &str = "probe-workbench.owner";

/// Podman hands these on from its own environment, and they can hold passwords. They can be emptied but not unset.
pub(crate) const PROXY_VARIABLES: &str =
    "http_proxy https_proxy ftp_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY";

/// The first process, which ends after `$1` seconds and takes the container with it. A waiting shell reaps orphans,
/// and the loop survives a command that kills every `sleep`. An engine's own init is not always installed.
const IDLE: &str = r#"
tell_time() { read -r now _ </proc/uptime; now=${now%.*}; }
tell_time; end=$((now + $1))
while [ "$now" -lt "$end" ]; do
    sleep $((end - now)) & wait $!
    [ $? != 127 ] || exit 127
    tell_time
done"#;

const CPU_PERIOD_MICROSECONDS: i64 = 100_000;

pub(crate) fn container(config: &Config, image: String, owner: &str, lifetime: Duration) -> ContainerCreateBody {
    let seconds = lifetime.as_secs_f64().ceil() as i32;
    let memory = i64::from(config.memory_mb) << 20;
    let host_config = HostConfig {
        network_mode: Some("none".into()),
        cap_drop: Some(vec!["ALL".into()]),
        security_opt: Some(vec!["no-new-privileges".into()]),
        memory: Some(memory),
        memory_swap: Some(memory),
        pids_limit: Some(config.processes.into()),
        // Unlike `NanoCpus`, a quota may exceed the cores that the engine has.
        cpu_period: config.cpus.map(|_| CPU_PERIOD_MICROSECONDS),
        cpu_quota: config.cpus.map(|cpus| (cpus * CPU_PERIOD_MICROSECONDS as f64).round() as i64),
        ..Default::default()
    };
    ContainerCreateBody {
        image: Some(image),
        entrypoint: Some(vec!["/bin/sh".into()]),
        cmd: Some(vec!["-c".into(), IDLE.into(), "idle".into(), seconds.to_string()]),
        env: Some(PROXY_VARIABLES.split(' ').map(|name| format!("{name}=")).collect()),
        labels: Some([(OWNER_LABEL.to_owned(), owner.to_owned())].into()),
        healthcheck: Some(HealthConfig { test: Some(vec!["NONE".into()]), ..Default::default() }),
        // The first process ignores gentler signals, and Podman would wait ten seconds for it.
        stop_signal: Some("SIGKILL".into()),
        host_config: Some(host_config),
        ..Default::default()
    }
}

/// The limits are asked for even so, since an engine may do more than it reports.
pub(crate) fn unenforced(config: &Config, info: &SystemInfo) -> Vec<String> {
    let limits = [
        ("memory", info.memory_limit),
        ("swap", info.swap_limit),
        ("processes", info.pids_limit),
        ("CPU time", config.cpus.and(info.cpu_cfs_quota)),
    ];
    let lacking = limits.into_iter().filter(|(_, is_enforced)| *is_enforced == Some(false));
    lacking.map(|(limit, _)| format!("The container engine reports that it cannot limit {limit}.")).collect()
}
