use std::thread;
use std::time::Duration;

use probe_model::Job;
use probe_sandbox::{Command, Container, Ending, Error};

use crate::podman::Podman;
use crate::support::*;

/// Interrupts a command in a container that also holds a process which ignores polite signals.
fn interrupted(timeout: Duration, interrupt: impl Fn(&Container, &Job) + Sync) -> Ending {
    let (container, job, stubborn, command) = (start(), Job::default(), sleeper(), sleeper());
    printed(&container, &format!("trap '' TERM HUP; setsid {stubborn} &"));
    eventually(|| is_alive(&stubborn));
    let output = thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| is_alive(&command));
            interrupt(&container, &job);
        });
        container.run(&Command::shell(&format!("echo begun; {command}"), timeout), &job).unwrap()
    });
    assert!(!is_alive(&stubborn) && !is_alive(&command));
    assert!(matches!(container.run(&Command::shell("true", LONG), &Job::default()), Err(Error::Stopped)));
    if output.ending == Ending::TimedOut {
        assert_eq!(text(&output.stdout), "begun\n");
    }
    output.ending
}

#[test]
fn a_timeout_leaves_no_process() {
    assert_eq!(interrupted(Duration::from_secs(8), |_, _| {}), Ending::TimedOut);
}

#[test]
fn a_cancel_leaves_no_process() {
    assert_eq!(interrupted(LONG, |_, job| job.cancel()), Ending::Cancelled);
}

#[test]
fn a_kill_from_another_thread_leaves_no_process() {
    assert_eq!(interrupted(Duration::MAX, |container, _| container.kill()), Ending::Cancelled);
}

#[test]
fn endless_output_does_not_put_off_the_timeout() {
    let output = start().run(&Command::shell("yes", Duration::from_secs(3)), &Job::default()).unwrap();
    assert_eq!(output.ending, Ending::TimedOut);
}

#[test]
fn a_container_ends_by_itself() {
    let start = |owner: &str, seconds| engine().start(&Podman::shared().busybox(), owner, Duration::from_secs(seconds));
    let owner = unique();
    let unattended = start(&owner, 1).unwrap();
    eventually(|| listed(&owner, "{{.State}}").to_lowercase().starts_with("exited"));
    assert!(matches!(unattended.run(&Command::shell("true", LONG), &Job::default()), Err(Error::Stopped)));
    assert_eq!(run(&start(&owner, 10).unwrap(), "sleep 200").ending, Ending::TimedOut);
}

#[test]
fn orphans_are_reaped_and_killing_every_process_spares_the_container() {
    let container = start();
    printed(&container, "for count in 1 2 3; do (sleep 0.1 &); done; sleep 1");
    eventually(|| !printed(&container, "ps -o stat").contains('Z'));
    printed(&container, "killall sleep; sleep 1");
    assert_eq!(printed(&container, "echo alive"), "alive");
}

#[test]
fn dropping_removes_the_container_and_its_volumes_whatever_the_image_would_run() {
    let (owner, podman, child) = (unique(), Podman::shared(), sleeper());
    let container = start_built("volume", "VOLUME /data\nENTRYPOINT [\"false\"]\nCMD [\"false\"]", &owner);
    printed(&container, &format!("{child} &"));
    eventually(|| is_alive(&child));
    let volume = podman.podman(&["inspect", "--format", "{{(index .Mounts 0).Name}}", &listed(&owner, "{{.ID}}")]);
    assert!(podman.podman(&["volume", "ls", "--quiet"]).contains(&volume));
    drop(container);
    assert!(!is_alive(&child));
    assert_eq!(listed(&owner, "{{.ID}}"), "");
    assert!(!podman.podman(&["volume", "ls", "--quiet"]).contains(&volume));
}

#[test]
fn a_sweep_removes_only_its_owners_containers() {
    let owner = format!("/studies/{}, a=b *.probe", unique());
    let other = format!("{owner}2");
    let (running, stopped, spared) = (start_for(&owner), start_for(&owner), start_for(&other));
    stopped.kill();
    let owners = || engine().leftovers().unwrap().into_iter().filter(|found| found.starts_with(&owner));
    assert_eq!(owners().collect::<Vec<_>>(), [owner.as_str(), other.as_str()]);

    assert_eq!(engine().sweep(&owner).unwrap(), 2);
    assert_eq!(engine().sweep(&owner).unwrap(), 0);
    assert_eq!(owners().collect::<Vec<_>>(), [other.as_str()]);
    assert_eq!(printed(&spared, "echo alive"), "alive");
    assert!(matches!(running.run(&Command::shell("true", LONG), &Job::default()), Err(Error::Stopped)));
    assert!(matches!(running.read("/etc/passwd", 100), Err(Error::Stopped)));
}
