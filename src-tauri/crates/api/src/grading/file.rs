//! The person's file: rows of the exchange table `verdicts`, with two more columns that say which sample they are of.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use probe_model::RecordKind;
use probe_store::Staged;

use super::{Grade, Sample};

pub(super) type Grades = BTreeMap<String, Grade>;

const PERSON: &str = "person";

fn header(kind: RecordKind) -> [&'static str; 7] {
    let id = if kind == RecordKind::Bug { "bug_id" } else { "finding_id" };
    [id, "judge", "verdict", "tier", "source", "sample_size", "sample_seed"]
}

/// A file that is absent or empty has no sample. Any other kind of file is an error, so that it is not written over.
pub(super) fn read(path: &Path) -> Result<(Option<Sample>, Grades)> {
    let read = || -> Result<_> {
        let (mut sample, mut grades) = (None::<Sample>, Grades::new());
        ensure!(!path.exists() || path.is_file(), "it is not an ordinary file");
        let mut reader = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((sample, grades)),
            file => csv::Reader::from_reader(file?),
        };
        let found = reader.headers()?.clone();
        let Some(kind) = [RecordKind::Finding, RecordKind::Bug].into_iter().find(|&kind| found.iter().eq(header(kind)))
        else {
            ensure!(found.is_empty(), "it is not a file of grades; choose another name");
            return Ok((sample, grades));
        };
        for row in reader.deserialize() {
            let (id, grader, grade, _tier, source, size, seed): (String, String, Grade, u32, String, usize, u32) = row?;
            let own = Sample { kind, size, seed, grader };
            if source != PERSON || *sample.get_or_insert_with(|| own.clone()) != own {
                bail!("the grade of {id:?} is of another grader or sample than the first");
            }
            ensure!(grades.insert(id.clone(), grade).is_none(), "it grades {id:?} twice");
        }
        Ok((sample, grades))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn write(path: &Path, sample: &Sample, grades: &Grades) -> Result<()> {
    let write = || -> Result<()> {
        let staged = Staged::new(path, true)?;
        let mut writer = csv::Writer::from_path(staged.path())?;
        writer.write_record(header(sample.kind))?;
        for (id, grade) in grades {
            writer.serialize((id, &sample.grader, grade, 1, PERSON, sample.size, sample.seed))?;
        }
        // Hours of a person's work cannot be made again, so they reach the disk before they replace the last file.
        writer.into_inner().map_err(csv::IntoInnerError::into_error)?.sync_all()?;
        Ok(staged.commit_unsynced()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
