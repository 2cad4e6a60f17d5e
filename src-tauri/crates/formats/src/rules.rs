//! What must hold between cells, rows and tables, and what stands in for a table that is absent.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use probe_model::display::{counted, listed};
use probe_model::{HUMAN, Row};
use serde_json::{Value, json};

use crate::problem::quoted;

/// A column, and what is wrong in it.
pub(crate) type Violation = (&'static str, String);

/// The ids that one table defines, each with what later tables need to know of it.
struct Known<T> {
    ids: IndexMap<String, T>,
    /// The table's file, while its ids are known to be complete.
    file: Option<String>,
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self { ids: IndexMap::new(), file: None }
    }
}

impl<T> Known<T> {
    fn look_up(&self, row: &Row, column: &'static str, violations: &mut Vec<Violation>) -> Option<(usize, &T)> {
        let id = text(row, column)?;
        let found = self.ids.get_full(id).map(|(index, _, value)| (index, value));
        if let (None, Some(file)) = (&found, &self.file) {
            violations.push((column, format!("unknown id {}: it is not in {file}", quoted(id))));
        }
        found
    }

    /// As [`Self::look_up`], but where the table has no file, the id is added to it.
    fn require(&mut self, row: &Row, column: &'static str, violations: &mut Vec<Violation>) -> Option<usize>
    where
        T: Default,
    {
        if let Some(id) = text(row, column).filter(|id| self.file.is_none() && !self.ids.contains_key(*id)) {
            self.ids.insert(id.to_owned(), T::default());
        }
        self.look_up(row, column, violations).map(|(index, _)| index)
    }
}

#[derive(Default)]
pub(crate) struct Rules {
    /// With each repository's number of bug-fixing commits.
    repos: Known<Option<i64>>,
    runs: Known<()>,
    /// With each record's repository.
    bugs: Known<Option<usize>>,
    findings: Known<Option<usize>>,
    requests: Known<()>,
    /// The tables that have a file.
    present: HashSet<String>,
    covered: HashSet<(usize, usize)>,
    uncovered_findings: HashMap<usize, usize>,
    undescribed: usize,
}

impl Rules {
    pub fn new(present: impl IntoIterator<Item = String>) -> Self {
        Self { present: present.into_iter().collect(), ..Self::default() }
    }

    /// From now on, an id that is not in `table` is unknown. A table that could not be read whole
    /// is never closed, so that its fault is not repeated for every row that refers to it.
    pub fn close(&mut self, table: &str, file: &str) {
        let file = Some(file.to_owned());
        match table {
            "repos" => self.repos.file = file,
            "runs" => self.runs.file = file,
            "bugs" => self.bugs.file = file,
            "findings" => self.findings.file = file,
            "requests" => self.requests.file = file,
            _ => {}
        }
    }

    /// Checks a row, and fills the cells whose default depends on other cells or tables.
    pub fn apply(&mut self, table: &str, row: &mut Row) -> Vec<Violation> {
        let mut violations = Vec::new();
        let found = &mut violations;
        match table {
            "repos" => self.repos.ids.extend(owned(row, "repo").map(|repo| (repo, integer(row, "fix_commits")))),
            "runs" => {
                let id = owned(row, "run_id");
                fill(row, "config", id.clone().into());
                self.runs.ids.extend(id.map(|id| (id, ())));
                check_config(row, "config", found);
            }
            "bugs" => {
                let repo = self.check_record(row, found);
                self.check_fix_index(row, repo, found);
                self.bugs.ids.extend(owned(row, "bug_id").map(|id| (id, repo)));
            }
            "findings" => {
                let (repo, run) = (self.check_record(row, found), self.require_run(row, found));
                if let Some(pair) =
                    run.zip(repo).filter(|pair| self.present.contains("coverage") && !self.covered.contains(pair))
                {
                    *self.uncovered_findings.entry(pair.0).or_default() += 1;
                }
                self.findings.ids.extend(owned(row, "finding_id").map(|id| (id, repo)));
            }
            "coverage" => {
                let pair = self.require_run(row, found).zip(self.repos.require(row, "repo", found));
                self.covered.extend(pair);
                self.fill_coverage(row);
                if let Some((passes, failed)) =
                    integer(row, "passes").zip(integer(row, "passes_failed")).filter(|(all, failed)| failed > all)
                {
                    found.push(("passes_failed", format!("{failed} passes failed, of only {passes}")));
                }
            }
            "matches" | "candidates" => self.check_same_repo(row, "finding_id", (&self.bugs, "bug_id"), found),
            "duplicates" => self.check_same_repo(row, "finding_a", (&self.findings, "finding_b"), found),
            "verdicts" | "readings" => drop(self.findings.look_up(row, "finding_id", found)),
            "checkpoints" | "stops" | "rejects" | "filters" | "audits" => {
                self.require_run(row, found);
                self.repos.require(row, "repo", found);
            }
            "sources" | "funnel" | "fixes" | "links" | "passes" | "documents" | "environments" | "fixed_trees" => {
                self.repos.require(row, "repo", found);
            }
            "flags" | "exclusions" | "patches" | "repairs" | "hunks" => drop(self.bugs.look_up(row, "bug_id", found)),
            "requests" => self.requests.ids.extend(owned(row, "request_id").map(|id| (id, ()))),
            "attempts" => drop(self.requests.look_up(row, "request_id", found)),
            "commits" => {
                let repo = self.repos.require(row, "repo", found);
                self.check_fix_index(row, repo, found);
            }
            _ => {}
        }
        violations
    }

    /// The rows of `repos`, `runs` and `coverage`, for those of them that have no file.
    pub fn derived_rows(&self) -> Vec<(&'static str, Row)> {
        let (repos, runs) = (self.repos.ids.keys(), self.runs.ids.keys());
        let is_absent = |table: &str| !self.present.contains(table);
        let mut rows = Vec::new();
        if is_absent("repos") {
            rows.extend(repos.clone().map(|repo| ("repos", json!({ "repo": repo }))));
        }
        if is_absent("runs") {
            rows.extend(
                runs.clone().map(|run| ("runs", json!({ "run_id": run, "config": run, "repeat": 1, "tree": "buggy" }))),
            );
        }
        if is_absent("coverage") {
            rows.extend(
                runs.flat_map(|run| {
                    repos.clone().map(move |repo| ("coverage", json!({ "run_id": run, "repo": repo })))
                }),
            );
        }
        let finish = |(table, row): (&'static str, Value)| {
            let Value::Object(mut row) = row else { unreachable!("each row is an object") };
            if table == "coverage" {
                self.fill_coverage(&mut row);
            }
            (table, row)
        };
        rows.into_iter().map(finish).collect()
    }

    /// What is allowed, but is likely to surprise whoever reads the scores.
    pub fn warnings(&self) -> Vec<(&'static str, String)> {
        let mut warnings = Vec::new();
        if !self.uncovered_findings.is_empty() {
            let runs: BTreeSet<&String> =
                self.uncovered_findings.keys().filter_map(|&run| self.runs.ids.keys().nth(run)).collect();
            let findings = counted(self.uncovered_findings.values().sum(), "finding");
            warnings.push((
                "coverage",
                format!(
                    "{findings} of {} will count in no score: their repository is not listed for their run",
                    listed(runs)
                ),
            ));
        }
        if !self.findings.ids.is_empty() && !self.present.contains("matches") {
            warnings.push(("matches", "there is no such table, so no finding is matched yet".to_owned()));
        }
        for (table, names) in
            [("repos", self.repos.ids.keys().collect::<Vec<_>>()), ("runs", self.runs.ids.keys().collect())]
        {
            let mut seen = HashMap::new();
            for name in names {
                if let Some(twin) = seen.insert(name.to_lowercase(), name) {
                    warnings.push((
                        table,
                        format!("{} and {} differ only in case, and count as two", quoted(twin), quoted(name)),
                    ));
                } else if ["total", "sum", "mean", "average"].contains(&name.to_lowercase().as_str()) {
                    warnings.push((
                        table,
                        format!("{} counts as one of them; remove its row if it is a summary", quoted(name)),
                    ));
                }
            }
        }
        if self.undescribed > 0 {
            warnings.push(("description", format!("empty in {}", counted(self.undescribed, "record"))));
        }
        warnings
    }

    fn fill_coverage(&self, row: &mut Row) {
        fill(row, "scored", self.present.contains("matches").into());
        fill(row, "merged", self.present.contains("duplicates").into());
    }

    fn require_run(&mut self, row: &Row, violations: &mut Vec<Violation>) -> Option<usize> {
        if !self.present.contains("runs") {
            check_config(row, "run_id", violations);
        }
        self.runs.require(row, "run_id", violations)
    }

    fn check_record(&mut self, row: &Row, violations: &mut Vec<Violation>) -> Option<usize> {
        self.undescribed += usize::from(text(row, "description").is_none());
        if let Some((start, end)) =
            integer(row, "line_start").zip(integer(row, "line_end")).filter(|(start, end)| end < start)
        {
            violations
                .push(("line_end", format!("the line range is reversed: it ends at {end}, before line_start {start}")));
        }
        self.repos.require(row, "repo", violations)
    }

    fn check_fix_index(&self, row: &Row, repo: Option<usize>, violations: &mut Vec<Violation>) {
        let commits = repo.and_then(|repo| self.repos.ids[repo]);
        if let Some((index, commits)) =
            integer(row, "fix_index").zip(commits).filter(|(index, commits)| index > commits)
        {
            violations.push(("fix_index", format!("{index} is beyond the repository's {commits} fix_commits")));
        }
    }

    fn check_same_repo(
        &self,
        row: &Row,
        finding_column: &'static str,
        (others, other_column): (&Known<Option<usize>>, &'static str),
        violations: &mut Vec<Violation>,
    ) {
        let one = self.findings.look_up(row, finding_column, violations).and_then(|(_, repo)| *repo);
        let other = others.look_up(row, other_column, violations).and_then(|(_, repo)| *repo);
        if let Some((one, other)) = one.zip(other).filter(|(one, other)| one != other) {
            let side = |column: &str, repo: usize| {
                let (name, _) = self.repos.ids.get_index(repo).expect("the index came from this map");
                format!("{} is in {name}", quoted(text(row, column).unwrap_or_default()))
            };
            let sides = format!("{} and {}", side(finding_column, one), side(other_column, other));
            violations.push((other_column, format!("the pair crosses repositories: {sides}")));
        }
    }
}

fn check_config(row: &Row, column: &'static str, violations: &mut Vec<Violation>) {
    if text(row, column) == Some(HUMAN) {
        violations
            .push((column, format!("\"{HUMAN}\" stands for the reference set; give the configuration another name")));
    }
}

fn fill(row: &mut Row, column: &str, value: Value) {
    if row.get(column).is_none_or(Value::is_null) {
        row.insert(column.to_owned(), value);
    }
}

fn text<'a>(row: &'a Row, column: &str) -> Option<&'a str> {
    row.get(column)?.as_str()
}

fn owned(row: &Row, column: &str) -> Option<String> {
    text(row, column).map(str::to_owned)
}

fn integer(row: &Row, column: &str) -> Option<i64> {
    row.get(column)?.as_i64()
}
