use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Error;

/// Where the container engine is, and what each container may use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A `unix://`, `tcp://`, `https://`, `ssh://` or `npipe://` address, or `none` to turn containers off.
    /// Without it, `DOCKER_HOST` and `CONTAINER_HOST` count, or else the usual sockets of Docker and Podman.
    pub engine: Option<String>,
    pub memory_mb: u32,
    /// Threads count as processes.
    pub processes: u32,
    pub cpus: Option<f64>,
}

impl Default for Config {
    fn default() -> Self {
        Config { engine: None, memory_mb: 4096, processes: 512, cpus: None }
    }
}

const SCHEMES: [&str; 6] = ["unix://", "tcp://", "http://", "https://", "ssh://", "npipe://"];

/// A runtime needs about this many megabytes and threads to start a command at all. Zero would mean no limit.
const LEAST: u32 = 16;

impl Config {
    pub fn validate(&self) -> Result<(), Error> {
        let is_known = |engine: &str| engine == "none" || SCHEMES.iter().any(|scheme| engine.starts_with(scheme));
        let problem = if let Some(engine) = self.engine.as_deref().filter(|engine| !is_known(engine)) {
            format!("engine \"{engine}\" must be \"none\" or begin with one of {}", SCHEMES.join(", "))
        } else if self.memory_mb < LEAST {
            format!("memory_mb must be at least {LEAST}")
        } else if self.processes < LEAST {
            format!("processes must be at least {LEAST}")
        } else if self.cpus.is_some_and(|cpus| !(0.01..=4096.0).contains(&cpus)) {
            "cpus must be between 0.01 and 4096".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("container settings: {problem}")))
    }

    /// The addresses to try, in order, given a way to read environment variables. There are none when containers
    /// are off. A named engine that is down is not replaced by a local one, which would hold other images.
    pub fn addresses(&self, variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
        if let Some(engine) = &self.engine {
            return if engine == "none" { Vec::new() } else { vec![engine.clone()] };
        }
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
        let named: Vec<String> = ["DOCKER_HOST", "CONTAINER_HOST"].into_iter().filter_map(variable).collect();
        if !named.is_empty() {
            return named;
        }
        if cfg!(windows) {
            return ["docker_engine", "podman-machine-default"].map(|pipe| format!("npipe:////./pipe/{pipe}")).into();
        }
        let under = |name: &str, path: &str| Some(format!("unix://{}/{path}", variable(name)?.trim_end_matches('/')));
        let sockets = [
            Some("unix:///var/run/docker.sock".to_owned()),
            under("XDG_RUNTIME_DIR", "docker.sock"),
            under("HOME", ".docker/run/docker.sock"),
            under("HOME", ".docker/desktop/docker.sock"),
            under("HOME", ".colima/default/docker.sock"),
            under("XDG_RUNTIME_DIR", "podman/podman.sock"),
            under("TMPDIR", "podman/podman-machine-default-api.sock"),
            Some("unix:///run/podman/podman.sock".to_owned()),
        ];
        sockets.into_iter().flatten().collect()
    }
}
