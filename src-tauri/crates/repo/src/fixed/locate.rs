//! Finding a hunk in a file by its text. Its stated line number is never used.

use std::ops::Range;

use super::diff::DiffHunk;

/// With some of its context given up, a hunk still needs this many characters to be recognised by.
const LEAST_EVIDENCE: usize = 16;

/// Lines to replace, counted from 0.
#[derive(Clone, Debug)]
pub(super) struct Splice {
    pub old: Range<usize>,
    pub new: Vec<Vec<u8>>,
}

/// One hunk's changes.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub splices: Vec<Splice>,
    /// A line of the file, from 0, and the number that the patch gives it.
    pub claim: Option<(usize, i64)>,
}

fn bare(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// Fails with the reason, which completes "a hunk of FILE …".
pub(super) fn locate(file: &[&[u8]], hunks: &[DiffHunk]) -> Result<Vec<Found>, &'static str> {
    let mut found: Vec<Found> = Vec::new();
    for (index, hunk) in hunks.iter().enumerate() {
        let after = found.last().and_then(|last| last.splices.last()).map_or(0, |splice| splice.old.end);
        let twins = hunks[index..].iter().filter(|other| other.lines == hunk.lines).count();
        found.push(locate_one(file, hunk, after, twins)?);
    }
    let mut ranges: Vec<&Range<usize>> = found.iter().flat_map(|one| &one.splices).map(|splice| &splice.old).collect();
    ranges.sort_by_key(|range| (range.start, range.end));
    if ranges.windows(2).any(|pair| pair[1].start < pair[0].end) {
        return Err("falls on the lines of another");
    }
    Ok(found)
}

/// `twins` counts this hunk and the later ones that equal it.
fn locate_one(file: &[&[u8]], hunk: &DiffHunk, after: usize, twins: usize) -> Result<Found, &'static str> {
    let is_context = |line: &&(char, Vec<u8>)| line.0 == ' ';
    let lead = hunk.lines.iter().take_while(is_context).count();
    let trail = hunk.lines[lead..].iter().rev().take_while(is_context).count();
    // An insertion is known by its neighbours alone, so it keeps one on each side.
    let kept = usize::from(hunk.lines.iter().all(|line| line.0 != '-'));
    for fuzz in 0..=lead.max(trail) {
        let [front, back] = [lead, trail].map(|context| fuzz.min(context.saturating_sub(kept)));
        let lines = &hunk.lines[front..hunk.lines.len() - back];
        let old: Vec<&[u8]> = lines.iter().filter(|line| line.0 != '+').map(|line| bare(&line.1)).collect();
        if old.is_empty() {
            let whole = Found { splices: splices(lines, 0), claim: None };
            return if file.is_empty() { Ok(whole) } else { Err("has no context to be found by") };
        }
        let evidence = old.iter().copied().flatten().filter(|byte| !byte.is_ascii_whitespace()).count();
        if fuzz > 0 && evidence < LEAST_EVIDENCE {
            break;
        }
        let is_match = |window: &[&[u8]]| window.iter().map(|line| bare(line)).eq(old.iter().copied());
        let mut starts: Vec<usize> =
            file.windows(old.len()).enumerate().filter(|(_, window)| is_match(window)).map(|(at, _)| at).collect();
        if fuzz == 0 {
            narrow(&mut starts, |at| at + lead >= after);
            // Context runs short only at the ends of a file.
            narrow(&mut starts, |at| (lead >= trail || at == 0) && (trail >= lead || at + old.len() == file.len()));
            narrow(&mut starts, |at| is_under(&file[..at], &hunk.heading));
        }
        match starts[..] {
            [] => {}
            [start, ..] if starts.len() == 1 || fuzz == 0 && starts.len() == twins => {
                let claim = Some((start, i64::from(hunk.stated) + front as i64));
                return Ok(Found { splices: splices(lines, start), claim });
            }
            _ => return Err("fits in more than one place"),
        }
    }
    Err("is not in it")
}

fn narrow(starts: &mut Vec<usize>, is_likely: impl Fn(usize) -> bool) {
    if starts.iter().any(|&at| is_likely(at)) {
        starts.retain(|&at| is_likely(at));
    }
}

/// By git's default, a heading is the nearest line above that starts with a name.
fn is_under(above: &[&[u8]], heading: &str) -> bool {
    let opens = |line: &&&[u8]| line.first().is_some_and(|first| first.is_ascii_alphabetic() || b"_$".contains(first));
    !heading.is_empty() && above.iter().rfind(opens).is_some_and(|line| line.starts_with(heading.as_bytes()))
}

fn splices(lines: &[(char, Vec<u8>)], mut at: usize) -> Vec<Splice> {
    let mut splices = Vec::new();
    for run in lines.chunk_by(|a, b| (a.0 == ' ') == (b.0 == ' ')) {
        let end = at + run.iter().filter(|line| line.0 != '+').count();
        let new = run.iter().filter(|line| line.0 == '+').map(|line| line.1.clone()).collect();
        splices.extend((run[0].0 != ' ').then_some(Splice { old: at..end, new }));
        at = end;
    }
    splices
}
