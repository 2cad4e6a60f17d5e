use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use bollard::Docker;
use bollard::models::{ContainerState, ImageInspect};
use bollard::query_parameters::{ListContainersOptions, RemoveContainerOptions};
use tokio::runtime::Runtime;

use crate::error::{cause_of, failed_to, is_missing};
use crate::isolation::{self, OWNER_LABEL};
use crate::waiting::{TICK, runtime, settled};
use crate::{Config, Container, Error};

const HOW_TO_GET_ONE: &str = "Install and start Docker or Podman, or name a remote engine in the settings or in \
    DOCKER_HOST. Podman's socket needs `systemctl --user enable --now podman.socket` on Linux, and \
    `podman machine start` elsewhere.";

/// How long an engine may take to answer a greeting, or to be rid of a container.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// A connection to Docker or Podman.
#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) docker: Docker,
    pub(crate) runtime: &'static Runtime,
    facts: Arc<Facts>,
}

#[derive(Debug)]
struct Facts {
    config: Config,
    description: String,
    warnings: Vec<String>,
}

impl Engine {
    pub fn connect(config: &Config) -> Result<Engine, Error> {
        config.validate()?;
        let addresses = config.addresses(|name| std::env::var(name).ok());
        if addresses.is_empty() {
            return Err(Error::NoEngine("containers are turned off, because the engine is set to \"none\"".into()));
        }
        let runtime = runtime()?;
        let mut tried = String::new();
        for address in addresses {
            let greeting = runtime.block_on(async { tokio::time::timeout(PATIENCE, greet(&address, config)).await });
            match greeting.unwrap_or_else(|_| Err(format!("no answer in {} seconds", PATIENCE.as_secs()))) {
                Ok((docker, facts)) => return Ok(Engine { docker, runtime, facts: Arc::new(facts) }),
                Err(cause) => tried += &format!("  {address}: {cause}\n"),
            }
        }
        Err(Error::NoEngine(format!("no container engine answers at:\n{tried}{HOW_TO_GET_ONE}")))
    }

    /// Such as "Podman 4.3.1 at unix:///run/podman/podman.sock".
    pub fn describe(&self) -> String {
        self.facts.description.clone()
    }

    /// A sentence for each limit that this engine cannot enforce.
    pub fn warnings(&self) -> Vec<String> {
        self.facts.warnings.clone()
    }

    /// The `sha256:` id of an image that the engine already has. It never pulls.
    pub fn image_id(&self, image: &str) -> Result<Option<String>, Error> {
        Ok(self.inspect_image(image)?.and_then(|image| image.id))
    }

    /// Starts an idle, isolated container, which ends by itself after `lifetime` even if this process has died.
    pub fn start(&self, image: &str, owner: &str, lifetime: Duration) -> Result<Container, Error> {
        let Some(ImageInspect { id: Some(image_id), config, .. }) = self.inspect_image(image)? else {
            return Err(Error::NoImage(image.to_owned()));
        };
        let body = isolation::container(&self.facts.config, image_id, owner, lifetime);
        let created = self.runtime.block_on(self.docker.create_container(None, body));
        let id = created.map_err(failed_to("create a container"))?.id;
        let folder = config.and_then(|config| config.working_dir).unwrap_or_default();
        // From here on, a failure drops the container and so removes it.
        let container = Container::new(self.clone(), id, folder, lifetime);
        let started = self.runtime.block_on(self.docker.start_container(&container.id, None));
        started.map_err(failed_to("start a container"))?;
        Ok(container)
    }

    /// Removes all of `owner`'s containers, running or not, and counts them. One failure does not spare the rest.
    pub fn sweep(&self, owner: &str) -> Result<usize, Error> {
        let owned = self.labelled()?.into_iter().filter(|(_, its_owner)| its_owner == owner);
        let removals: Vec<_> = owned.map(|(id, _)| self.remove(&id)).collect();
        removals.into_iter().try_fold(0, |count, removal| removal.map(|()| count + 1))
    }

    /// The owners that have containers, in use or not, sorted and each named once.
    pub fn leftovers(&self) -> Result<Vec<String>, Error> {
        let owners: BTreeSet<String> = self.labelled()?.into_iter().map(|(_, owner)| owner).collect();
        Ok(owners.into_iter().collect())
    }

    /// Ids with their owners. Owners are compared here, because Podman's filters treat some characters as patterns.
    fn labelled(&self) -> Result<Vec<(String, String)>, Error> {
        let filters = Some([("label".to_owned(), vec![OWNER_LABEL.to_owned()])].into());
        let options = ListContainersOptions { all: true, filters, ..Default::default() };
        let list = || settled(|| self.runtime.block_on(self.docker.list_containers(Some(options.clone()))));
        // Podman fails the whole listing if a container goes away meanwhile.
        let listed = (0..4).fold(list(), |listed, _| listed.or_else(|_| list()));
        let containers = listed.map_err(failed_to("list its containers"))?.into_iter();
        Ok(containers.filter_map(|found| Some((found.id?, found.labels?.remove(OWNER_LABEL)?))).collect())
    }

    fn inspect_image(&self, image: &str) -> Result<Option<ImageInspect>, Error> {
        check_image_name(image)?;
        match self.runtime.block_on(self.docker.inspect_image(image)) {
            Err(error) if is_missing(&error) => Ok(None),
            answer => answer.map(Some).map_err(failed_to("inspect an image")),
        }
    }

    /// `None` once the container has been removed.
    pub(crate) fn state(&self, id: &str) -> Result<Option<ContainerState>, Error> {
        match settled(|| self.runtime.block_on(self.docker.inspect_container(id, None))) {
            Ok(container) => Ok(Some(container.state.unwrap_or_default())),
            Err(error) if is_missing(&error) => Ok(None),
            Err(error) => Err(failed_to("inspect a container")(error)),
        }
    }

    /// Kills a container, and returns once it is gone with its volumes.
    pub(crate) fn remove(&self, id: &str) -> Result<(), Error> {
        let began = Instant::now();
        loop {
            let options = RemoveContainerOptions { force: true, v: true, link: false };
            match self.runtime.block_on(self.docker.remove_container(id, Some(options))) {
                Err(error) if is_missing(&error) => return Ok(()),
                // An engine refuses while it is itself cleaning up after the container.
                Err(bollard::errors::Error::DockerResponseServerError { .. }) if began.elapsed() < PATIENCE => {
                    sleep(TICK * 4);
                }
                answer => return answer.map_err(failed_to("remove a container")),
            }
        }
    }
}

async fn greet(address: &str, config: &Config) -> Result<(Docker, Facts), String> {
    let explain = |error| cause_of(&error);
    let docker = Docker::connect_with_host(address).map_err(explain)?.negotiate_version().await.map_err(explain)?;
    let version = docker.version().await.map_err(explain)?;
    if version.os.as_deref() == Some("windows") {
        return Err("it runs Windows containers; switch it to Linux containers".into());
    }
    let is_podman = version.components.iter().flatten().any(|component| component.name.contains("Podman"));
    let name = if is_podman { "Podman" } else { "Docker" };
    let description = format!("{name} {} at {address}", version.version.unwrap_or_default());
    let warnings = match docker.info().await {
        Ok(info) => isolation::unenforced(config, &info),
        Err(error) => vec![format!("The container engine did not say which limits it enforces: {}", explain(error))],
    };
    Ok((docker, Facts { config: config.clone(), description, warnings }))
}

/// The client puts the name into a URL's path as it is.
pub(crate) fn check_image_name(image: &str) -> Result<(), Error> {
    let is_valid_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:@".contains(letter))
    };
    if image.split('/').all(is_valid_part) {
        return Ok(());
    }
    Err(Error::Invalid(format!("\"{image}\" is not the name of an image")))
}
