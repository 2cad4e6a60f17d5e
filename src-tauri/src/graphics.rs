//! Workarounds for WebKitGTK's blank windows (tauri-apps/tauri#9304).

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, io};

/// Starts the program anew with the variables that it lacks, as the graphics libraries read them only from there.
pub fn apply_workarounds(is_safe_mode: bool) -> io::Result<()> {
    let is_nvidia_on_wayland = env::var_os("WAYLAND_DISPLAY").is_some() && Path::new("/sys/module/nvidia").exists();
    let wanted = [
        ("__NV_DISABLE_EXPLICIT_SYNC", is_nvidia_on_wayland),
        ("WEBKIT_DISABLE_DMABUF_RENDERER", is_safe_mode),
        ("WEBKIT_DISABLE_COMPOSITING_MODE", is_safe_mode),
    ];
    let lacking: Vec<_> =
        wanted.into_iter().filter(|(name, is_wanted)| *is_wanted && env::var_os(name).is_none()).collect();
    if lacking.is_empty() {
        return Ok(());
    }
    Err(Command::new(env::current_exe()?)
        .args(env::args_os().skip(1))
        .envs(lacking.iter().map(|(name, _)| (name, "1")))
        .exec())
}
