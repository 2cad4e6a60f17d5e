use probe_agents::Protocol;

use crate::Vendor;

/// What keeps a finder from starting. How one that started has ended is a [`Finish`](crate::Finish).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Provider(#[from] probe_agents::Error),
    #[error(transparent)]
    Sandbox(#[from] probe_sandbox::Error),
    #[error(
        "{} speaks only the protocol {}, and the provider \"{provider}\" does not; choose a model whose provider has \
         protocol = {1}",
        .vendor.name(), protocol_name(.vendor.protocol())
    )]
    WrongProtocol { vendor: Vendor, provider: String },
    #[error(
        "{} does not start in the image ({cause}); give the image Node 20 or later, and add \
         `RUN npm install --global {}` to its Dockerfile",
        .vendor.name(), .vendor.package()
    )]
    NotInstalled { vendor: Vendor, cause: String },
    #[error("the relay needs node, python3 or perl in the image ({0}); install one of them")]
    NoBridge(String),
    #[error("{step} failed in the container: {cause}")]
    Preparation { step: &'static str, cause: String },
}

/// As the settings spell it, in quotes.
fn protocol_name(protocol: Protocol) -> String {
    serde_json::json!(protocol).to_string()
}
