//! Test images with Node, and with the vendors' agents. It needs `tempfile`, and `containers/podman.rs` as
//! `crate::podman`.

#![allow(dead_code, reason = "each test binary uses a part of this module")]

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use crate::podman::Podman;

const NODE: &str = "COPY node /usr/local/bin/node\n";
/// Claude Code's install script puts its program in place.
const AGENTS: &str = "COPY agents /opt/agents
RUN node /opt/agents/node_modules/@anthropic-ai/claude-code/install.cjs \
    && ln -s /opt/agents/node_modules/.bin/* /usr/local/bin/
";

/// Debian with this system's Node, because its own is too old for the agents.
pub fn with_node(podman: &Podman) -> String {
    let node = printed_by(Command::new("node").args(["--print", "process.execPath"]));
    let version = printed_by(Command::new(&node).arg("--version"));
    build(podman, "node", &format!("FROM {}\n{NODE}", podman.debian()), &[&version], |context| {
        fs::copy(&node, context.join("node")).unwrap();
    })
}

/// The same, with these packages from npm: those of all three vendors. None of their code runs outside a container.
pub fn with_agents(podman: &Podman, packages: &[&str]) -> String {
    build(podman, "agents", &format!("FROM {}\n{AGENTS}", with_node(podman)), packages, |context| {
        let flags = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"];
        printed_by(Command::new("npm").args(flags).arg(context.join("agents")).args(packages).current_dir(context));
    })
}

/// Builds with no network, unless the image is there from an earlier run.
fn build(podman: &Podman, name: &str, recipe: &str, versions: &[&str], fill: impl FnOnce(&Path)) -> String {
    let mut hasher = DefaultHasher::new();
    (recipe, versions).hash(&mut hasher);
    let image = format!("localhost/probe-test-{name}:{:016x}", hasher.finish());
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let lock = File::create(scratch.join(format!("{name}-image.lock"))).unwrap();
    lock.lock().unwrap();
    if podman.podman(&["images", "--quiet", "--filter", &format!("reference={image}")]).is_empty() {
        let context = tempfile::tempdir_in(scratch).unwrap();
        fill(context.path());
        fs::write(context.path().join("Containerfile"), recipe).unwrap();
        let context = context.path().to_str().unwrap();
        podman.podman(&["build", "--network=none", "--layers=false", "--tag", &image, context]);
    }
    image
}

fn printed_by(command: &mut Command) -> String {
    let output = command.output().expect("the tests need Node 20 or later, and npm");
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
