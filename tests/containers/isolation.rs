use probe_sandbox::{Config, Container, Ending, Engine};

use crate::podman::Podman;
use crate::support::*;

#[test]
fn there_is_no_interface_but_loopback_and_no_route() {
    let container = start();
    assert_eq!(printed(&container, "tail -n +3 /proc/net/dev | cut -d : -f 1"), "lo");
    assert_eq!(printed(&container, "tail -n +2 /proc/net/route"), "");
    assert_eq!(printed(&container, "cat /proc/net/ipv6_route | grep -v ' lo$' || true"), "");
    assert!(printed(&container, "ip link show lo").contains("UP"));
}

#[test]
fn no_process_has_a_capability_or_can_gain_one() {
    let container = start();
    for process in ["self", "1"] {
        let capabilities = printed(&container, &format!("grep ^Cap /proc/{process}/status | cut -f 2 | sort -u"));
        assert_eq!(capabilities, "0000000000000000");
        assert_eq!(printed(&container, &format!("grep ^NoNewPrivs /proc/{process}/status | cut -f 2")), "1");
    }
}

#[test]
fn nothing_of_the_host_is_mounted() {
    let mounts = printed(&start(), "cut -d ' ' -f 2 /proc/mounts");
    let made_by_the_engine = ["/", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/run/.containerenv"];
    for mount in mounts.lines() {
        let is_the_kernels = ["/proc", "/sys", "/dev"].iter().any(|folder| mount.starts_with(folder));
        assert!(is_the_kernels || made_by_the_engine.contains(&mount), "{mount}");
    }
}

#[test]
fn no_variable_is_inherited_from_this_process_or_the_engine() {
    let container = start();
    let expected = ["HOME", "HOSTNAME", "PATH", "PWD", "SHLVL", "TERM", "container"];
    for name in printed(&container, "env | cut -d = -f 1").lines() {
        assert!(expected.contains(&name), "{name}");
    }
    assert_eq!(printed(&container, r"tr '\0' '\n' </proc/1/environ | grep -i '_proxy=.' || true"), "");
}

/// A container with `config`'s limits, unless the engine warns that it cannot enforce `limit`.
fn limited(limit: &str, config: Config) -> Option<Container> {
    let engine = Engine::connect(&config).unwrap();
    if let Some(warning) = engine.warnings().iter().find(|warning| warning.contains(limit)) {
        eprintln!("Not tested. {warning}");
        return None;
    }
    Some(engine.start(&Podman::shared().busybox(), &unique(), LONG).unwrap())
}

#[test]
fn a_command_that_takes_too_much_memory_is_killed_and_the_container_lives_on() {
    let Some(container) = limited("memory", Config { memory_mb: 48, ..config() }) else { return };
    assert_eq!(run(&container, "dd if=/dev/zero of=/dev/null bs=8M count=1").ending, Ending::Exited(0));
    assert_eq!(run(&container, "dd if=/dev/zero of=/dev/null bs=200M count=1").ending, Ending::OutOfMemory);
    assert_eq!(run(&container, "kill -9 $$").ending, Ending::Exited(137));
}

#[test]
fn processes_are_limited() {
    let Some(container) = limited("processes", Config { processes: 32, ..config() }) else { return };
    let output = run(&container, "for count in $(seq 64); do sleep 200 & echo $count; done");
    assert!((20..32).contains(&text(&output.stdout).lines().count()), "{output:?}");
    assert!(text(&output.stderr).contains("can't fork"), "{output:?}");
}

#[test]
fn the_kernel_is_given_the_share_of_cpu_time() {
    let Some(container) = limited("CPU", Config { cpus: Some(0.5), ..config() }) else { return };
    let quota =
        printed(&container, "cd /sys/fs/cgroup; cat cpu.max || echo $(cat cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us)");
    assert_eq!(quota, "50000 100000");
}
