pub(crate) mod calibrate;
pub(crate) mod classify;
pub(crate) mod induce;
pub(crate) mod matching;
pub(crate) mod merge;
mod pairing;

use probe_model::display::{counted, shortened};

use crate::ask::Failure;

/// Whether a result may stand with these of its questions unanswered: one, or a tenth, and none through an outage.
pub(crate) fn can_stand(failures: &[&Failure], questions: usize) -> bool {
    let are_few = failures.len() <= (questions / 10).max(1) && failures.len() < questions;
    failures.is_empty() || are_few && failures.iter().all(|failure| failure.is_lasting)
}

/// A sentence on the questions that got no answer, where `noun` is what one of them is about.
pub(crate) fn describe_failures<'a>(failures: impl IntoIterator<Item = &'a Failure>, noun: &str) -> Option<String> {
    let failures: Vec<&Failure> = failures.into_iter().collect();
    let remedy = if failures.iter().any(|failure| failure.is_lasting) { "with --retry-failed " } else { "" };
    Some(format!(
        "No answer on {}; the first cause: {}. Run it again {remedy}to ask once more.",
        counted(failures.len(), noun),
        shortened(failures.first()?.cause.trim_end_matches('.'), 300)
    ))
}
