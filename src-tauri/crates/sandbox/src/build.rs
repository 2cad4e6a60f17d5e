use std::time::Duration;

use bollard::errors::Error as ClientError;
use bollard::query_parameters::BuildImageOptions;
use bytes::Bytes;
use futures_util::StreamExt;
use probe_model::Job;

use crate::engine::check_image_name;
use crate::error::failed_to;
use crate::excerpt::Excerpt;
use crate::waiting::{interruption, wait};
use crate::{Ending, Engine, Error};

const MOST_LOG_BYTES: usize = 32 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {
    /// `sha256:` and the image's id.
    pub id: String,
    /// The head and the tail of the build's log.
    pub log: String,
}

impl Engine {
    /// Builds an image from the Dockerfile at path `dockerfile` in the tar. Its steps may use the network.
    /// A timeout or a cancel returns at once, but Podman 4.3 lets the step that is under way run to its end.
    pub fn build(
        &self,
        context_tar: &[u8],
        dockerfile: &str,
        tag: &str,
        timeout: Duration,
        job: &Job,
    ) -> Result<Built, Error> {
        check_image_name(tag)?;
        let interrupted = interruption(job, timeout);
        let (dockerfile, t) = (dockerfile.to_owned(), Some(tag.to_owned()));
        let options = BuildImageOptions { dockerfile, t, forcerm: true, ..Default::default() };
        // Sending a large context can outlast the client's usual limit, and `timeout` covers it anyway.
        let docker = self.docker.clone().with_timeout(Duration::from_secs(u32::MAX.into()));
        let mut events =
            docker.build_image(options, None, Some(bollard::body_full(Bytes::copy_from_slice(context_tar))));

        let mut log = Excerpt::new(MOST_LOG_BYTES);
        let mut id = None;
        // Dropping the events closes the connection, which is how an engine is told to give up.
        let outcome = loop {
            match wait(self.runtime, events.next(), interrupted) {
                Ok(Some(Ok(event))) => {
                    log.push(event.stream.unwrap_or_default().as_bytes());
                    id = event.aux.and_then(|image| image.id).or(id);
                }
                // The tag cannot tell success, since it may still name an earlier build.
                Ok(None) => break id.ok_or_else(|| "The engine ended the build without an image.".to_owned()),
                Ok(Some(Err(ClientError::DockerStreamError { error }))) => break Err(error),
                Ok(Some(Err(ClientError::DockerResponseServerError { message, .. }))) => break Err(message),
                Ok(Some(Err(error))) => return Err(failed_to("build an image")(error)),
                Err(Ending::Cancelled) => return Err(Error::Cancelled),
                Err(_) => break Err(format!("The build timed out after {} seconds.", timeout.as_secs_f64())),
            }
        };
        if let Err(cause) = &outcome {
            log.push(format!("\n{}", cause.trim()).as_bytes());
        }
        let log = String::from_utf8_lossy(&log.into_bytes()).trim().to_owned();
        match outcome {
            Ok(id) => Ok(Built { id: self.image_id(&id)?.ok_or(Error::NoImage(id))?, log }),
            Err(_) => Err(Error::Build { log }),
        }
    }
}
