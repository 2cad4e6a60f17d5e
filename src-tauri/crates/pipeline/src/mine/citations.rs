//! The evidence behind a verdict, and its recheck against the repository. A verdict that cites a line
//! which is not there, or misreports an ancestry, goes back to the model.

use std::sync::LazyLock;

use probe_repo::{History, Repository};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tools::HistoryTools;

/// So much of a fix's diff is searched for a quotation.
const LONGEST_DIFF: usize = 4_000_000;
const MOST_CITED_LINES: u32 = 200;
/// Fewer letters than this are found in any text, unless they are a whole line of it.
const SHORTEST_QUOTE: usize = 6;
/// What [`History::grep`] begins with when it finds nothing.
const NO_MATCH: &str = "No line matches.";

static LOCATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.+?):(\d+)(?:\s*[-–]\s*(\d+))?$").expect("the pattern is valid"));
/// A hit that places no code: in a document, or on a line of comment.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[^:]*(?:\.(?:md|mdx|rst|txt|adoc)|CHANGE\w*|NEWS):\d+:|[^:]*:\d+:\s*(?:# |//|/\*|\* ))")
        .expect("the pattern is valid")
});
/// What the tools put before a line: its path, its numbers, or a diff's sign.
static GUTTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:[^\s:]+:\d+:|\d+[\t:]|(?:\d+\s+){0,2}[-+]|(?:\d+\s+){1,2})").expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Check {
    FixDiff,
    FixShape,
    SnapshotFile,
    TemporalAncestry,
    SymbolSites,
    UpstreamText,
    Location,
    Description,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    FixDiff,
    SnapshotLine,
    SymbolSite,
    SymbolAbsent,
    IntroducingCommit,
    Ancestry,
    Execution,
    UpstreamText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub(super) enum Ancestry {
    #[serde(rename = "ANCESTOR")]
    Ancestor,
    #[serde(rename = "NOT-ANCESTOR")]
    NotAncestor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum DropGround {
    PreconditionPostdates,
    DeliberateRejection,
    CapabilityAbsent,
    CodeAbsent,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct Citation {
    /// The required check that this answers.
    pub check: Check,
    pub kind: Kind,
    /// PATH:LINE for a line of the snapshot, the name for an absent symbol, or the id for a commit.
    pub locator: String,
    /// The words that you saw, copied exactly. For an ancestry, ANCESTOR or NOT-ANCESTOR.
    pub quote: String,
}

/// The part of a verdict that the presence check and the auditor share.
pub(super) struct Claims<'a> {
    pub citations: &'a [Citation],
    pub decisive_check: Check,
    pub introducing_commit: Option<&'a str>,
    pub ancestry_answer: Option<Ancestry>,
    pub drop_ground: Option<DropGround>,
}

pub(super) struct Evidence<'a> {
    pub clone: &'a Repository,
    pub history: &'a History,
    pub tools: &'a HistoryTools<'a>,
    pub fix: &'a str,
    pub required: &'a [Check],
    /// The commit's message and what is linked to it. `None` where citing those is not allowed.
    pub upstream: Option<String>,
    /// The list of changed files, as the prompt shows it.
    pub stat: &'a str,
}

impl Check {
    fn takes(self, kind: Kind) -> bool {
        let is_of_snapshot = matches!(kind, Kind::SnapshotLine | Kind::SymbolSite | Kind::SymbolAbsent);
        match self {
            Self::FixDiff => kind == Kind::FixDiff,
            Self::FixShape => kind == Kind::FixDiff || is_of_snapshot,
            Self::TemporalAncestry => matches!(kind, Kind::Ancestry | Kind::IntroducingCommit) || is_of_snapshot,
            Self::UpstreamText => kind == Kind::UpstreamText,
            Self::SnapshotFile | Self::SymbolSites | Self::Location => is_of_snapshot,
            Self::Description => is_of_snapshot || kind == Kind::Execution,
        }
    }
}

/// A variant's name, as answers spell it.
pub(super) fn slug(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

impl Evidence<'_> {
    /// Names every fault at once, the caller's `own_fault` too, since each repair is paid for.
    pub fn recheck(&self, claims: &Claims, own_fault: Option<&str>) -> Result<(), String> {
        let is_cited = |check: Check| {
            claims.citations.iter().any(|citation| citation.check == check && check.takes(citation.kind))
        };
        let uncited = self.required.iter().filter(|&&check| !is_cited(check));
        let mut faults: Vec<String> = uncited
            .map(|check| format!("the required check {} has no citation of a kind that fits it", slug(check)))
            .collect();
        faults.extend(own_fault.map(str::to_owned));
        if !is_cited(claims.decisive_check) || claims.decisive_check == Check::UpstreamText {
            faults.push("decisive_check has to be a check that you cited, and cannot be upstream_text".to_owned());
        }
        for citation in claims.citations {
            faults.extend(
                self.verify(citation)
                    .err()
                    .map(|fault| format!("the citation of {:?} is false: {fault}", citation.locator)),
            );
        }
        faults.extend(self.verify_ancestry(claims).err());
        faults.extend(claims.drop_ground.and_then(|ground| self.unsupported(ground, claims)));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }

    fn verify(&self, Citation { kind, locator, quote, .. }: &Citation) -> Result<(), String> {
        let (history, locator, fault) = (self.history, locator.trim(), |error: probe_repo::Error| error.to_string());
        match kind {
            Kind::SnapshotLine | Kind::SymbolSite => self.verify_lines(locator, quote),
            Kind::SymbolAbsent => match self.site_of(locator, "snapshot")? {
                Some(site) => Err(format!("the snapshot has it, at {site}")),
                // Any invented name, or a whole command, is absent from the snapshot too.
                None if self.site_of(locator, self.fix)?.is_none() && !self.precedes_fix(locator) => {
                    Err("the code around the fix has no such name either; the locator has to be just the name"
                        .to_owned())
                }
                None => Ok(()),
            },
            Kind::Ancestry => {
                let is_ancestor = history.is_ancestor(locator, "snapshot").map_err(fault)?;
                let answer = if is_ancestor { "ANCESTOR" } else { "NOT-ANCESTOR" };
                if quote.trim() == answer { Ok(()) } else { Err(format!("the answer is {answer}")) }
            }
            Kind::FixDiff | Kind::IntroducingCommit => {
                let (commit, noun) = if *kind == Kind::FixDiff { (self.fix, "fix") } else { (locator, "commit") };
                let diff =
                    self.clone.patch(&history.resolve(commit).map_err(fault)?, None, LONGEST_DIFF).map_err(fault)?;
                let shown = history.show_commit(commit, None).map_err(fault)?;
                let all = [diff.as_str(), &shown, self.stat].join("\n");
                missing_line(quote, &all).map_or(Ok(()), |line| Err(format!("the {noun} has no {line:?}")))
            }
            Kind::Execution => missing_line(quote, &self.tools.printed())
                .map_or(Ok(()), |line| Err(format!("no command of yours printed {line:?}"))),
            Kind::UpstreamText => match &self.upstream {
                None => Err("commit messages, issues and pull requests are not evidence here".to_owned()),
                Some(text) => {
                    missing_line(quote, text).map_or(Ok(()), |line| Err(format!("none of those texts says {line:?}")))
                }
            },
        }
    }

    /// The first place where a revision's code has the name.
    fn site_of(&self, name: &str, revision: &str) -> Result<Option<String>, String> {
        let edge = |letter: Option<char>| {
            if letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_') { r"\b" } else { "" }
        };
        let word = format!("{}{}{}", edge(name.chars().next()), regex::escape(name), edge(name.chars().last()));
        let hits = self.history.grep(revision, &word, None).map_err(|error| error.to_string())?;
        let is_hit = |line: &&str| !hits.starts_with(NO_MATCH) && !line.starts_with('[') && !MENTION.is_match(line);
        Ok(hits.lines().find(is_hit).map(str::to_owned))
    }

    fn precedes_fix(&self, name: &str) -> bool {
        self.site_of(name.trim(), &format!("{}^", self.fix)).is_ok_and(|site| site.is_some())
    }

    fn verify_lines(&self, locator: &str, quote: &str) -> Result<(), String> {
        let parts = LOCATOR.captures(locator).ok_or("the locator has to be PATH:LINE or PATH:FIRST-LAST")?;
        let number = |group: usize| parts.get(group).and_then(|digits| digits.as_str().parse::<u32>().ok());
        let (path, start) = (&parts[1], number(2).filter(|&start| start > 0).ok_or("lines count from 1")?);
        let end = number(3).unwrap_or(0).max(start.saturating_add(quote.trim().lines().count().max(1) as u32 - 1));
        if end - start >= MOST_CITED_LINES {
            return Err(format!("a citation may span {MOST_CITED_LINES} lines"));
        }
        let snapshot = self.history.resolve("snapshot").and_then(|commit| self.clone.snapshot(&commit));
        let lines = snapshot.and_then(|tree| tree.lines(path, start, end)).map_err(|error| error.to_string())?;
        let lines = lines.ok_or("the snapshot has no such file or line")?;
        match missing_line(quote, &lines) {
            Some(line) => Err(format!(
                "{line:?} is not there; the line reads {:?}",
                lines.lines().next().unwrap_or_default().trim()
            )),
            None => Ok(()),
        }
    }

    fn verify_ancestry(&self, claims: &Claims) -> Result<(), String> {
        let (commit, answer) =
            match (claims.introducing_commit.filter(|commit| !commit.trim().is_empty()), claims.ancestry_answer) {
                (None, None) => return Ok(()),
                (Some(commit), Some(answer)) => (commit, answer),
                _ => return Err("give both introducing_commit and ancestry_answer, or neither".to_owned()),
            };
        let fault = |error: probe_repo::Error| format!("introducing_commit: {error}");
        let is_ancestor = self.history.is_ancestor(commit, "snapshot").map_err(fault)?;
        if is_ancestor != (answer == Ancestry::Ancestor) {
            return Err(format!(
                "ancestry_answer is false: {commit} is {}an ancestor of the snapshot",
                if is_ancestor { "" } else { "not " }
            ));
        }
        // The fix itself, and whatever follows it, is no ancestor of the snapshot whatever the truth about the bug.
        if !is_ancestor && !self.history.is_ancestor(commit, &format!("{}^", self.fix)).map_err(fault)? {
            return Err(format!(
                "{commit} does not come before the fix, so it cannot have introduced what the fix repairs"
            ));
        }
        Ok(())
    }

    /// What a ground lacks of the evidence that establishes it.
    fn unsupported(&self, ground: DropGround, claims: &Claims) -> Option<String> {
        // A name that the fix itself adds is bound to be absent.
        let counts = |citation: &&Citation| citation.kind != Kind::SymbolAbsent || self.precedes_fix(&citation.locator);
        let has =
            |kinds: &[Kind]| claims.citations.iter().filter(counts).any(|citation| kinds.contains(&citation.kind));
        let (is_established, need) = match ground {
            DropGround::PreconditionPostdates => (
                match claims.ancestry_answer {
                    Some(Ancestry::Ancestor) => false,
                    Some(Ancestry::NotAncestor) => has(&[Kind::Ancestry, Kind::SymbolAbsent]),
                    None => has(&[Kind::SymbolAbsent]),
                },
                "a cited introducing commit that is NOT-ANCESTOR, or an absent name that the fix does not itself add; \
                 and the answer ANCESTOR rules it out",
            ),
            DropGround::DeliberateRejection => {
                (has(&[Kind::SnapshotLine]), "a snapshot_line citation of the validation")
            }
            DropGround::CapabilityAbsent | DropGround::CodeAbsent => {
                (has(&[Kind::SnapshotLine, Kind::SymbolSite, Kind::SymbolAbsent]), "a citation of the snapshot's code")
            }
        };
        (!is_established).then(|| format!("the ground {} needs {need}", slug(ground)))
    }
}

/// The first piece of `quote` that `text` lacks. White space, gutters and ellipses do not count.
fn missing_line(quote: &str, text: &str) -> Option<String> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let bare: String = text.lines().map(|line| squeezed(&GUTTER.replace(line, ""))).collect();
    let (whole, mut quoted) = (squeezed(text), String::new());
    for line in quote.lines() {
        let is_there = |line: &str| {
            line.split('…')
                .flat_map(|piece| piece.split("..."))
                .map(squeezed)
                .all(|piece| whole.contains(&piece) || bare.contains(&piece))
        };
        let without_gutter = GUTTER.replace(line, "");
        if !is_there(line) && !is_there(&without_gutter) {
            return Some(probe_model::display::shortened(line.trim(), 120));
        }
        quoted += &squeezed(&without_gutter).replace("...", "").replace('…', "");
    }
    let is_whole_line = !quoted.is_empty() && text.lines().any(|line| squeezed(&GUTTER.replace(line, "")) == quoted);
    (quoted.len() < SHORTEST_QUOTE && !is_whole_line).then(|| "a quotation that is long enough to check".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_may_differ_from_the_text_only_in_its_layout() {
        let (code, diff) = (
            "    if size > limit:\n        raise Full(size)",
            "   12       -  if size > limit:\n         12 +  if size >= limit:",
        );
        for (quote, text) in [
            ("if size  >  limit:", code),
            ("12\t    if size > limit:\n13\t        raise Full(size)", code),
            ("src/box.py:12:    if size > limit:", code),
            ("if size ... raise Full(size)", code),
            ("-  if size > limit:\n+  if size >= limit:", diff),
            ("if size > limit: if size >= limit:", diff),
        ] {
            assert_eq!(missing_line(quote, text), None, "{quote}");
        }
        assert_eq!(missing_line("if size >= limit:", code).as_deref(), Some("if size >= limit:"));
        assert_eq!(missing_line("if size > limit:\nreturn None", code).as_deref(), Some("return None"));
        for quote in ["", " ... ", "12\t", "e"] {
            assert!(missing_line(quote, code).is_some(), "{quote:?}");
        }
    }
}
