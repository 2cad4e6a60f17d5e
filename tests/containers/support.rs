use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use probe_model::Job;
use probe_sandbox::{Built, Command, Config, Container, Ending, Engine, Error, Output};

use crate::podman::Podman;

/// Longer than anything that works takes, even on a busy machine.
pub const LONG: Duration = Duration::from_secs(300);

pub fn config() -> Config {
    Config { engine: Some(Podman::shared().url()), ..Config::default() }
}

pub fn engine() -> &'static Engine {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    ENGINE.get_or_init(|| Engine::connect(&config()).unwrap())
}

/// Digits that no other test and no earlier run has used.
pub fn unique() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("{}{}", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros(), COUNT.fetch_add(1, Relaxed))
}

pub fn start() -> Container {
    start_for(&unique())
}

pub fn start_for(owner: &str) -> Container {
    engine().start(&Podman::shared().busybox(), owner, LONG).unwrap()
}

pub fn run(container: &Container, script: &str) -> Output {
    container.run(&Command::shell(script, LONG), &Job::default()).unwrap()
}

/// What a script that must succeed prints, trimmed.
pub fn printed(container: &Container, script: &str) -> String {
    let output = run(container, script);
    assert_eq!(output.ending, Ending::Exited(0), "{script}: {}", text(&output.stderr));
    text(&output.stdout).trim().to_owned()
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Bytes of every value, in an order that shows a lost or repeated piece.
pub fn noise(length: usize) -> Vec<u8> {
    (0..length as u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8).collect()
}

/// A tar of files that only user 1000 may read, with no entries for their folders.
pub fn tar_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_uid(1000);
        header.set_gid(1000);
        header.set_mode(if path.ends_with(".sh") { 0o500 } else { 0o400 });
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

/// Builds `steps` on top of BusyBox.
pub fn build(name: &str, steps: &str, timeout: Duration, job: &Job) -> Result<Built, Error> {
    let dockerfile = format!("FROM {}\n{steps}\n", Podman::shared().busybox());
    let context = tar_of(&[("env/Dockerfile", dockerfile.as_bytes()), ("greeting", b"hello")]);
    engine().build(&context, "env/Dockerfile", &format!("localhost/probe-test-{name}"), timeout, job)
}

pub fn start_built(name: &str, steps: &str, owner: &str) -> Container {
    engine().start(&build(name, steps, LONG, &Job::default()).unwrap().id, owner, LONG).unwrap()
}

/// A command line that sleeps, and that can be told from every other process.
pub fn sleeper() -> String {
    format!("sleep 200.{}", unique())
}

/// Whether the host has a process with exactly this command line.
pub fn is_alive(command_line: &str) -> bool {
    let wanted = format!("{}\0", command_line.replace(' ', "\0"));
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    processes.any(|process| fs::read(process.path().join("cmdline")).is_ok_and(|line| line == wanted.as_bytes()))
}

/// Podman's own account of `owner`'s containers, a line for each.
pub fn listed(owner: &str, format: &str) -> String {
    let filter = format!("label=probe-workbench.owner={owner}");
    Podman::shared().podman(&["ps", "--all", "--filter", &filter, "--format", format])
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(90), "it never came to pass");
        thread::sleep(Duration::from_millis(100));
    }
}
