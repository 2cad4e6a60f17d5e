use crate::lines::Hunk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A line of the snapshot: the file's position in the lineage, and the line's index from 0.
    Snapshot {
        file: u32,
        line: u32,
    },
    /// Written before the snapshot and gone from it, but still there on a branch that forked earlier.
    Older,
    /// Written or merged by the commit at this position in the window.
    Window(u32),
    Unknown,
}

impl Origin {
    /// The origin of the line that lies `lines` further down in the same run.
    pub fn plus(self, lines: u32) -> Origin {
        match self {
            Origin::Snapshot { file, line } => Origin::Snapshot { file, line: line + lines },
            other => other,
        }
    }

    pub fn is_snapshot(self) -> bool {
        matches!(self, Origin::Snapshot { .. })
    }
}

/// The origins of a file's lines, held as runs because most lines follow on from the one above.
#[derive(Debug)]
pub(super) struct Version {
    /// The file of the snapshot that this one continues, through renames.
    pub home: Option<u32>,
    runs: Box<[(Origin, u32)]>,
}

impl Version {
    /// A file of the snapshot. Its one run is endless, which spares reading the file.
    pub fn original(file: u32) -> Version {
        Version { home: Some(file), runs: Box::new([(Origin::Snapshot { file, line: 0 }, u32::MAX)]) }
    }

    pub fn new(home: Option<u32>, origins: &[Origin]) -> Version {
        let runs = origins.chunk_by(|above, next| above.plus(1) == *next).map(|run| (run[0], run.len() as u32));
        Version { home, runs: runs.collect() }
    }

    /// The origins of the first `lines` lines.
    pub fn origins(&self, lines: u32) -> Vec<Origin> {
        let mut origins = Vec::with_capacity(lines as usize);
        for &(origin, length) in &self.runs {
            let length = length.min(lines - origins.len() as u32);
            origins.extend((0..length).map(|offset| origin.plus(offset)));
        }
        origins.resize(lines as usize, Origin::Unknown);
        origins
    }

    /// The index of the line that continues a line of the snapshot, if one does.
    pub fn heir_of(&self, wanted_file: u32, wanted_line: u32) -> Option<u32> {
        let mut start = 0u32;
        for &(origin, length) in &self.runs {
            if let Origin::Snapshot { file, line } = origin
                && file == wanted_file
                && let Some(offset) = wanted_line.checked_sub(line).filter(|&offset| offset < length)
            {
                return Some(start + offset);
            }
            start = start.saturating_add(length);
        }
        None
    }
}

/// Carries the old side's origins across a diff. A line that the diff adds has none.
pub(super) fn inherit(old: &[Origin], hunks: &[Hunk]) -> Vec<Option<Origin>> {
    let mut new = Vec::with_capacity(old.len());
    let mut done = 0;
    for hunk in hunks {
        new.extend(old.get(done..hunk.before().start).unwrap_or_default().iter().copied().map(Some));
        new.resize(hunk.after().end, None);
        done = hunk.before().end;
    }
    new.extend(old.get(done..).unwrap_or_default().iter().copied().map(Some));
    new
}
