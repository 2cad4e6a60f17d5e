//! Paging through a study's model requests. Each call opens the file anew, to see what a running stage has added.

use std::path::Path;

use anyhow::Result;
use probe_pipeline::Transcript;
pub use probe_store::{RequestQuery, RequestSummary};
use serde::Serialize;
use ts_rs::TS;

use crate::session::open_study;

#[derive(Clone, Debug, Serialize, TS)]
pub struct RequestPage {
    pub total: usize,
    pub requests: Vec<RequestSummary>,
}

pub fn requests(study: &Path, query: &RequestQuery, offset: u32, limit: u32) -> Result<RequestPage> {
    let study = open_study(study)?;
    study.at_one_moment(|| {
        Ok(RequestPage { total: study.count_requests(query)?, requests: study.requests(query, offset, limit)? })
    })
}

pub fn transcript(study: &Path, request_id: &str) -> Result<Transcript> {
    probe_pipeline::transcript(&open_study(study)?, request_id)
}
