//! Builds the window's pages before they are embedded, so that Cargo alone builds the app.

use std::path::Path;
use std::process::Command;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for input in ["ui/src", "ui/index.html", "ui/vite.config.ts", "package-lock.json", "icons"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let modified = |file: &str| root.join(file).metadata().and_then(|metadata| metadata.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&root, &["ci", "--no-audit", "--no-fund"]);
    }
    npm(&root, &["run", "build"]);
    tauri_build::build();
}

fn npm(root: &Path, arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    // Standard output is Cargo's, for this script's instructions.
    let status = Command::new(program).args(arguments).current_dir(root).stdout(std::io::stderr()).status();
    let status =
        status.unwrap_or_else(|error| panic!("building the window needs npm, from Node.js 20.19 or later: {error}"));
    assert!(status.success(), "npm {} failed", arguments.join(" "));
}
