//! The queries over every record.

use std::collections::BTreeMap;

use polars::prelude::*;
use probe_model::Facts;
use probe_model::facts::{LabelId, Labels, MatchVerdict};

/// Stands for a label that is not set, so that no key column holds a null.
pub(crate) const UNSET: u32 = u32::MAX;

/// Counts by a pair of keys, in key order.
pub(crate) type Counts = BTreeMap<(u32, u32), usize>;

pub(crate) struct Frames {
    /// finding, run, repo, severity, category, trigger
    findings: DataFrame,
    /// The same, for the findings that match a bug.
    matched: DataFrame,
    /// bug, repo, severity, category, trigger, for the bugs that are not excluded.
    bugs: DataFrame,
    /// run, bug, repo, severity: each bug that a run finds, once.
    hits: DataFrame,
    /// finding, bug, run, repo: the pairs whose deciding verdict is a match, and those where it failed.
    links: DataFrame,
    failed: DataFrame,
}

fn numbers(name: &str, values: impl Iterator<Item = u32>) -> Column {
    Column::new(name.into(), values.collect::<Vec<u32>>())
}

fn label_columns(labels: impl Iterator<Item = Labels> + Clone) -> [Column; 3] {
    let column =
        |name, pick: fn(Labels) -> Option<LabelId>| numbers(name, labels.clone().map(|all| pick(all).unwrap_or(UNSET)));
    [
        column("severity", |all| all.severity),
        column("category", |all| all.category),
        column("trigger", |all| all.trigger),
    ]
}

fn frame(columns: impl IntoIterator<Item = Column>) -> PolarsResult<DataFrame> {
    DataFrame::new_infer_height(columns.into_iter().collect())
}

fn lazy(frame: &DataFrame) -> LazyFrame {
    frame.clone().lazy()
}

fn join(left: LazyFrame, right: LazyFrame, keys: &[&str], how: JoinType) -> LazyFrame {
    let keys: Vec<Expr> = keys.iter().map(|key| col(*key)).collect();
    left.join(right, keys.clone(), keys, JoinArgs::new(how))
}

fn pairs(frame: &DataFrame, [a, b]: [&str; 2]) -> PolarsResult<Vec<(u32, u32)>> {
    Ok(frame.column(a)?.u32()?.into_no_null_iter().zip(frame.column(b)?.u32()?.into_no_null_iter()).collect())
}

impl Frames {
    pub fn new(facts: &Facts) -> PolarsResult<Self> {
        let findings = facts.findings.iter();
        let keys = [
            numbers("finding", 0..findings.len() as u32),
            numbers("run", findings.clone().map(|finding| finding.run)),
            numbers("repo", findings.clone().map(|finding| finding.repo)),
        ];
        let findings = frame(keys.into_iter().chain(label_columns(findings.map(|finding| finding.labels))))?;

        let bugs = (0..).zip(&facts.bugs).filter(|(_, bug)| !bug.excluded);
        let keys = [
            numbers("bug", bugs.clone().map(|(index, _)| index)),
            numbers("repo", bugs.clone().map(|(_, bug)| bug.repo)),
        ];
        let bugs = frame(keys.into_iter().chain(label_columns(bugs.map(|(_, bug)| bug.labels))))?;

        let scored = facts.coverage.iter().filter(|covered| covered.scored);
        let scored =
            frame([numbers("run", scored.clone().map(|on| on.run)), numbers("repo", scored.map(|on| on.repo))])?;

        // People's rows go after the models', so that for each pair the last row decides.
        let mut judgements: Vec<_> = facts.judgements.iter().collect();
        judgements.sort_by_key(|judgement| judgement.by_person);
        let judgements = frame([
            numbers("finding", judgements.iter().map(|judgement| judgement.finding)),
            numbers("bug", judgements.iter().map(|judgement| judgement.bug)),
            numbers("verdict", judgements.iter().map(|judgement| judgement.verdict as u32)),
        ])?;
        let decided = judgements.lazy().group_by([col("finding"), col("bug")]).agg([col("verdict").last()]);
        let decided = decided.filter(col("verdict").neq(lit(MatchVerdict::NoMatch as u32)));
        let decided =
            join(decided, lazy(&bugs).select([col("bug"), col("repo"), col("severity")]), &["bug"], JoinType::Inner);
        let decided =
            join(decided, lazy(&findings).select([col("finding"), col("run")]), &["finding"], JoinType::Inner);
        let decided = join(decided, scored.lazy(), &["run", "repo"], JoinType::Semi).collect()?;

        let with = |verdict: MatchVerdict| lazy(&decided).filter(col("verdict").eq(lit(verdict as u32))).collect();
        let links = with(MatchVerdict::Match)?;
        Ok(Self {
            matched: join(lazy(&findings), lazy(&links), &["finding"], JoinType::Semi).collect()?,
            hits: lazy(&links)
                .group_by([col("run"), col("bug")])
                .agg([col("repo").first(), col("severity").first()])
                .collect()?,
            failed: with(MatchVerdict::Failed)?,
            links,
            findings,
            bugs,
        })
    }

    /// Each matching finding and bug, in that order.
    pub fn links(&self) -> PolarsResult<Vec<(u32, u32)>> {
        let mut links = pairs(&self.links, ["finding", "bug"])?;
        links.sort_unstable();
        Ok(links)
    }

    pub fn query(&self, source: Source) -> Query {
        Query(lazy(match source {
            Source::Findings => &self.findings,
            Source::MatchedFindings => &self.matched,
            Source::Bugs => &self.bugs,
            Source::FoundBugs => &self.hits,
            Source::FailedJudgements => &self.failed,
        }))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Findings,
    MatchedFindings,
    Bugs,
    FoundBugs,
    FailedJudgements,
}

pub(crate) struct Query(LazyFrame);

impl Query {
    /// Keeps the rows whose `column` is one of `values`, or every row where none are given.
    pub fn among(self, column: &str, values: Option<&[u32]>) -> PolarsResult<Self> {
        let Some(values) = values else { return Ok(self) };
        let wanted = frame([numbers(column, values.iter().copied())])?;
        Ok(Self(join(self.0, wanted.lazy(), &[column], JoinType::Semi)))
    }

    pub fn count_by(self, keys: [&str; 2]) -> PolarsResult<Counts> {
        let counts = self.0.group_by(keys.map(col)).agg([len().alias("count")]).collect()?;
        let sizes = counts.column("count")?.u32()?.into_no_null_iter().map(|count| count as usize);
        Ok(pairs(&counts, keys)?.into_iter().zip(sizes).collect())
    }
}
