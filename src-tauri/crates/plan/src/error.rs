use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the snapshot has no source file to audit under {0:?}; check the source root and the exclude patterns")]
    NothingToAudit(String),
    #[error("cannot pack {path}: {reason}")]
    Pack { path: String, reason: String },
    #[error("cannot unpack to {}: {reason}", path.display())]
    Unpack { path: PathBuf, reason: String },
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Repository(#[from] probe_repo::Error),
}
