//! A repository's fixed tree. The study holds what became of each fix, and the tree is made again whenever it is needed.

use anyhow::{Context, Result, bail};
use probe_model::Row;
use probe_model::display::{count, counted, listed};
use probe_repo::{Fix, FixedTree, Repository, Scope, Tests};
use probe_store::{Edit, Study, Writer};
use serde_json::{Value, json};

use crate::audit::Subject;
use crate::cells::{Cells, abridged};
use crate::mine::LONGEST_DIFF;
use crate::{Outcome, clones};

/// A bug that has a fix, with its row of `patches` if it was given as one.
pub(super) struct Fixable {
    pub bug: Row,
    pub given: Option<Row>,
}

impl Fixable {
    pub fn all(study: &Study, repo: &str) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for bug in study.rows("bugs", &[("repo", repo)])? {
            let given = study.row("patches", &[("bug_id", bug.text("bug_id"))])?;
            if given.as_ref().is_some_and(|given| !given.contains_key("patch")) {
                bail!("this copy of the study lacks the patches, as it is anonymous or without code");
            }
            all.extend((given.is_some() || bug.contains_key("fix_commit")).then_some(Self { bug, given }));
        }
        Ok(all)
    }

    pub fn chosen(&self) -> [(&'static str, &str); 1] {
        [("bug_id", self.bug.text("bug_id"))]
    }

    fn fix(&self) -> Fix<'_> {
        self.given.as_ref().map_or(Fix::Commit(self.bug.text("fix_commit")), |given| Fix::Patch(given.text("patch")))
    }

    pub fn tests(&self) -> Tests<'_> {
        let own = self.given.as_ref().map(|given| given.text("test_patch")).filter(|patch| !patch.is_empty());
        own.map_or(Tests::Of(self.fix()), Tests::Patch)
    }
}

/// Once a run has seen the tree, it keeps the fixes that it had, whatever becomes of the reference set.
fn is_audited(study: &Study, repo: &str) -> Result<bool> {
    for run in study.rows("runs", &[("tree", "fixed")])? {
        let chosen = [("run_id", run.text("run_id")), ("repo", repo)];
        let begun = study.rows("audits", &chosen)?.iter().any(|pass| pass.contains_key("method"));
        if begun || study.count("coverage", &chosen)? > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

fn build(
    study: &Study,
    repo: &Row,
    clone: &Repository,
    scope: &Scope,
    as_stored: bool,
) -> Result<(Vec<Fixable>, FixedTree)> {
    let (name, mut fixes) = (repo.text("repo"), Vec::new());
    let (bugs, stored) =
        (Fixable::all(study, name)?, study.row("fixed_trees", &[("repo", name)])?.filter(|_| as_stored));
    for one in &bugs {
        let was_applied = study.row("repairs", &one.chosen())?.is_some_and(|repair| repair.flag("applied"));
        fixes.push((one.fix(), if stored.is_some() { was_applied } else { !one.bug.flag("excluded") }));
    }
    let tree = clone.fixed_tree(repo.text("snapshot"), scope, &fixes)?;
    if stored.is_some_and(|stored| stored.text("commit") != tree.commit) {
        bail!(
            "its fixes no longer give the fixed tree that was audited; remove the runs on that tree, and run `probe control`"
        );
    }
    Ok((bugs, tree))
}

/// The tree that `probe control` made, without changing the study.
pub(crate) fn stored_tree(study: &Study, repo: &Row, buggy: &Subject) -> Result<FixedTree> {
    study
        .row("fixed_trees", &[("repo", &buggy.name)])?
        .context("it has no fixed tree yet; `probe control` makes one")?;
    refuse_unchanged(build(study, repo, &clones::open(repo)?, &buggy.scope, true)?.1)
}

/// The fixed tree to audit, brought up to date with the reference set.
pub(crate) fn subject(writer: &Writer, repo: &Row, buggy: &Subject, outcome: &mut Outcome) -> Result<Subject> {
    let clone = clones::open(repo)?;
    buggy.control(refuse_unchanged(writer.edit(|edit| renew(edit, repo, &clone, &buggy.scope, outcome))?)?)
}

fn refuse_unchanged(tree: FixedTree) -> Result<FixedTree> {
    match tree.repairs.len() {
        0 => bail!("it has no reference bug with a fix; mine it, or add patches"),
        _ if tree.repairs.iter().any(|repair| repair.is_applied) => Ok(tree),
        _ => bail!("no fix applies, so its fixed tree would be the snapshot itself"),
    }
}

/// Builds the tree, and stores `fixed_trees`, `repairs` and `hunks`.
pub(super) fn renew(
    edit: &mut Edit,
    repo: &Row,
    clone: &Repository,
    scope: &Scope,
    outcome: &mut Outcome,
) -> Result<FixedTree> {
    let (name, chosen) = (repo.text("repo"), [("repo", repo.text("repo"))]);
    let (stored, is_audited) = (edit.row("fixed_trees", &chosen)?, is_audited(edit, name)?);
    let (bugs, tree) = build(edit, repo, clone, scope, is_audited)?;
    if bugs.is_empty() {
        return Ok(tree);
    }
    let is_same = stored.is_some_and(|stored| stored.text("commit") == tree.commit);
    edit.upsert("fixed_trees", &chosen, json!({ "commit": tree.commit }))?;
    let (mut applied, mut failed) = (0, Vec::new());
    for (one, repair) in bugs.iter().zip(&tree.repairs) {
        let (id, is_excluded) = (one.bug.text("bug_id"), one.bug.flag("excluded"));
        let earlier = edit.row("repairs", &one.chosen())?.filter(|_| is_same);
        let unasked =
            if is_excluded { "it was excluded when the tree was made" } else { "it came after the tree was audited" };
        let earlier_reason = earlier.as_ref().filter(|_| is_audited).map(|earlier| earlier.text("reason"));
        let reason = (!repair.is_applied).then(|| repair.fault.as_deref().or(earlier_reason).unwrap_or(unasked));
        applied += usize::from(repair.is_applied && !is_excluded);
        failed.extend(reason.filter(|_| !is_excluded).map(|reason| format!("{id} ({reason})")));
        if earlier
            .as_ref()
            .is_some_and(|earlier| earlier.flag("applied") == repair.is_applied && earlier.contains_key("diff"))
        {
            continue;
        }
        let tests = clone.hidden_tests(repo.text("snapshot"), scope, one.tests()).ok().flatten();
        let mut cells = json!({
            "applied": repair.is_applied, "fix_hash": repair.fingerprint, "tests_hash": tests.map(|tests| tests.fingerprint),
            "reason": reason, "diff": abridged(&repair.diff, LONGEST_DIFF),
        });
        for checked in ["on_buggy", "on_fixed", "log"].into_iter().filter(|_| !is_same) {
            cells[checked] = Value::Null;
        }
        edit.upsert("repairs", &one.chosen(), cells)?;
        edit.delete("hunks", &one.chosen())?;
        for hunk in &repair.hunks {
            let mut row = json!({ "bug_id": id, "offset": hunk.offset });
            let sides = [
                (&hunk.buggy, ["file", "line_start", "line_end"]),
                (&hunk.fixed, ["fixed_file", "fixed_start", "fixed_end"]),
            ];
            for (lines, [file, start, end]) in
                sides.into_iter().filter_map(|(side, columns)| Some((side.as_ref()?, columns)))
            {
                (row[file], row[start], row[end]) = (lines.file.as_str().into(), lines.start.into(), lines.end.into());
            }
            edit.insert("hunks", row)?;
        }
    }
    outcome.done.push(format!(
        "{name}: the fixed tree has the fixes of {} of {}.",
        count(applied),
        counted(applied + failed.len(), "bug")
    ));
    if !failed.is_empty() && !is_same {
        outcome.warnings.push(format!("{name}: still present, as their fixes do not apply: {}", listed(failed)));
    }
    Ok(tree)
}
