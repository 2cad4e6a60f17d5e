//! What a judge makes of reports by reading, against what running them shows.

use probe_model::control::Reading;
use probe_model::display::counted;
use probe_model::results::ReadingCounts;
use probe_model::schema;

use crate::analysis::Notes;
use crate::{Analysis, Error, Result, Scope};

pub static READINGS: Analysis<ReadingCounts> = Analysis::new("readings", "The judge against execution", readings);

/// On either tree.
pub(crate) fn in_view(scope: &Scope) -> Vec<Reading> {
    let is_shown = |reading: &Reading| {
        let finding = &scope.facts.findings[reading.finding as usize];
        scope.shows_repo(finding.repo)
            && scope.shows_config(&scope.run(finding.run).config)
            && scope.shows_severity(finding.labels)
    };
    scope.facts.control.readings.iter().copied().filter(is_shown).collect()
}

fn readings(scope: &Scope, notes: &mut Notes) -> Result<Vec<ReadingCounts>> {
    let (read, unread): (Vec<Reading>, Vec<Reading>) =
        in_view(scope).into_iter().partition(|one| one.reading.is_some());
    if read.is_empty() {
        return Err(Error::missing(
            "No report in view has been read by a judge and run.",
            "Examine the reports with probe examine, or with that stage of the Pipeline screen.",
        ));
    }
    notes.extend(
        (!unread.is_empty()).then(|| format!("Left out, as run but not read: {}.", counted(unread.len(), "report"))),
    );
    let row = |(place, judge): (usize, &&str)| {
        let own = || read.iter().filter(move |one| one.reading == Some(place));
        let with = |execution: Option<usize>| own().filter(|one| one.execution == execution).count();
        ReadingCounts {
            judge: (*judge).to_owned(),
            reproduced: with(Some(0)),
            contradicted: with(Some(1)),
            script_failed: with(Some(2)),
            not_run: Some(with(None)),
            cited_tests: Some(own().filter(|one| one.cited_test_passes.is_some()).count()),
            cited_tests_passing: Some(own().filter(|one| one.cited_test_passes == Some(true)).count()),
        }
    };
    Ok(schema::READINGS.iter().enumerate().map(row).collect())
}
