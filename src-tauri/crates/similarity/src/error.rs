use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error(
        "the embedding model could not be downloaded from {url}: {cause}. Try again, or put tokenizer.json and \
         onnx/model.onnx of Xenova/all-MiniLM-L6-v2 in a folder and name it as model_folder in the settings"
    )]
    Download { url: String, cause: String },
    #[error(
        "the embedding model in {} cannot be used: {cause}. A model_folder needs tokenizer.json and \
         onnx/model.onnx of Xenova/all-MiniLM-L6-v2",
        .folder.display()
    )]
    Model { folder: PathBuf, cause: String },
    #[error("a record was compared before it was embedded")]
    NotEmbedded,
    #[error("there is no pair of record {left} and record {right}")]
    NoSuchPair { left: usize, right: usize },
}
