//! Adding another study's runs, where both studies have the same reference set.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};
use probe_model::display::{counted, listed};
use probe_model::{Derivation, Row};
use probe_store::{Edit, Study};
use serde_json::json;

use super::{RunName, free_id, total_cost};
use crate::Outcome;
use crate::cells::Cells;
use crate::stage::open;

pub fn combine(study: &Path, other_path: &Path) -> Result<Outcome> {
    let (writer, mut outcome) = (open(study)?, Outcome::default());
    let work = |outcome: &mut Outcome| -> Result<()> {
        if study.canonicalize()? == other_path.canonicalize().unwrap_or_default() {
            bail!("they are one file");
        }
        let other = Study::open(other_path)?;
        other.at_one_moment(|| {
            // New seals must not turn altered records into clean ones.
            if other.stored_seals()? != other.fresh_seals()? {
                return Err(probe_store::Error::Altered.into());
            }
            check_reference_sets(&writer.read(), &other, outcome)?;
            writer.edit(|edit| {
                copy_runs(edit, &other, outcome)?;
                copy_preparations(edit, &other, outcome)?;
                copy_ledger(edit, &other)
            })
        })
    };
    work(&mut outcome)
        .with_context(|| format!("cannot add the runs of {} to {}", other_path.display(), study.display()))?;
    Ok(outcome)
}

fn check_reference_sets(own: &Study, other: &Study, outcome: &mut Outcome) -> Result<()> {
    let abouts = [own.about()?, other.about()?];
    if abouts[0].origin != abouts[1].origin {
        bail!("the runs are {}, and the study is {}", abouts[1].origin.as_str(), abouts[0].origin.as_str());
    }
    let is_redacted =
        abouts.iter().flat_map(|about| &about.parents).any(|parent| parent.change == Derivation::Redacted);
    let columns = ["file", "line_start", "line_end", "fix_commit", "description"];
    let columns = &columns[..columns.len() - usize::from(is_redacted)];

    let mut excluded_differently = 0;
    for repo in other.rows("repos", &[])? {
        let (name, chosen) = (repo.text("repo"), [("repo", repo.text("repo"))]);
        if other.count("coverage", &chosen)? + other.count("findings", &chosen)? == 0 {
            continue;
        }
        let own_repo = own.row("repos", &chosen)?.with_context(|| format!("the study has no repository {name:?}"))?;
        if own_repo.get("snapshot").zip(repo.get("snapshot")).is_some_and(|(own, other)| own != other) {
            bail!("they audit different snapshots of {name}");
        }
        let by_id = |study: &Study| -> Result<BTreeMap<String, Row>> {
            Ok(study.rows("bugs", &chosen)?.into_iter().map(|bug| (bug.text("bug_id").to_owned(), bug)).collect())
        };
        let (ours, theirs) = (by_id(own)?, by_id(other)?);
        for id in ours.keys().chain(theirs.keys()) {
            let Some((our, their)) = ours.get(id).zip(theirs.get(id)) else {
                bail!("their reference sets differ: only one has the bug {id:?} in {name}");
            };
            if let Some(column) = columns.iter().find(|&&column| our.get(column) != their.get(column)) {
                bail!("their reference sets differ: the bug {id:?} has another {column}");
            }
        }
        excluded_differently += ours.iter().filter(|(id, bug)| bug["excluded"] != theirs[*id]["excluded"]).count();
    }
    if excluded_differently > 0 {
        let bugs = counted(excluded_differently, "bug");
        outcome
            .warnings
            .push(format!("only one of the studies excludes {bugs}; this study's choice holds for every run"));
    }
    let types = |study: &Study| -> Result<Vec<_>> {
        Ok(study.rows("taxonomy", &[])?.iter().map(|row| row["category"].clone()).collect())
    };
    if types(own)? != types(other)? {
        outcome
            .warnings
            .push("the taxonomies differ; `probe classify --redo` puts all records on this study's".to_owned());
    }
    Ok(())
}

/// A run that both studies have is extended, so that its repositories can be audited on different machines.
fn copy_runs(edit: &mut Edit, other: &Study, outcome: &mut Outcome) -> Result<()> {
    let (own_runs, own_coverage) = (edit.rows("runs", &[])?, edit.rows("coverage", &[])?);
    let (mut finding_ids, mut added, mut known) = (HashMap::new(), Vec::new(), Vec::new());
    for mut run in other.rows("runs", &[])? {
        let (their_id, config) = (run.text("run_id").to_owned(), run.text("config").to_owned());
        RunName::of(&run, &config).check(edit)?;
        let twin = own_runs.iter().find(|own| ["config", "repeat", "tree"].iter().all(|&cell| own[cell] == run[cell]));
        let run_id = match twin {
            Some(twin) => twin.text("run_id").to_owned(),
            None => free_id(edit, "runs", "run_id", &their_id)?,
        };
        if twin.is_none() {
            run["run_id"] = run_id.as_str().into();
            edit.insert("runs", run)?;
        }

        let mut is_extended = false;
        for repo in other.rows("repos", &[])?.iter().map(|repo| repo.text("repo")) {
            let (ours, theirs) =
                ([("run_id", run_id.as_str()), ("repo", repo)], [("run_id", their_id.as_str()), ("repo", repo)]);
            let findings = other.rows("findings", &theirs)?;
            if findings.is_empty() && other.count("coverage", &theirs)? == 0 {
                continue;
            }
            if edit.count("coverage", &ours)? + edit.count("findings", &ours)? > 0 {
                let said = |rows: &[Row]| rows.iter().map(|row| row.text("description").to_owned()).collect::<Vec<_>>();
                if said(&edit.rows("findings", &ours)?) != said(&findings) {
                    bail!(
                        "both have a run of {config} with this repeat number on {repo}, with different findings; rename one configuration"
                    );
                }
                known.push(format!("{their_id} on {repo}"));
                continue;
            }
            // Passes that were begun here, and made nothing yet, give way to the finished ones.
            edit.delete("audits", &ours)?;
            for table in ["coverage", "checkpoints", "stops", "rejects", "filters", "audits"] {
                for mut row in other.rows(table, &theirs)? {
                    row["run_id"] = run_id.as_str().into();
                    edit.insert(table, row)?;
                }
            }
            let is_repeat = |covered: &Row| {
                own_runs.iter().any(|own| own["run_id"] == covered["run_id"] && own["config"] == config)
            };
            if own_coverage.iter().any(|covered| covered["repo"] == repo && is_repeat(covered)) {
                // It has yet to be merged with the repeats that are here.
                edit.update("coverage", &ours, json!({ "merged": false }))?;
            }
            for mut finding in findings {
                let id = free_id(edit, "findings", "finding_id", finding.text("finding_id"))?;
                finding_ids.insert(finding.text("finding_id").to_owned(), id.clone());
                (finding["finding_id"], finding["run_id"]) = (id.into(), run_id.as_str().into());
                edit.insert("findings", finding)?;
            }
            is_extended = true;
        }
        if twin.is_some() && is_extended {
            outcome.warnings.extend(total_cost(edit, &run_id)?);
        }
        added.extend((is_extended || twin.is_none()).then_some(run_id));
    }

    for table in ["matches", "candidates", "verdicts", "readings", "duplicates"] {
        let columns: &[&str] = if table == "duplicates" { &["finding_a", "finding_b"] } else { &["finding_id"] };
        for mut row in other.rows(table, &[])? {
            let ids: Option<Vec<&String>> = columns.iter().map(|column| finding_ids.get(row.text(column))).collect();
            let Some(ids) = ids else { continue };
            columns.iter().zip(ids).for_each(|(&column, id)| row[column] = id.as_str().into());
            edit.insert(table, row)?;
        }
    }
    outcome.done.push(format!("Added {} with {}.", counted(added.len(), "run"), counted(finding_ids.len(), "finding")));
    if !known.is_empty() {
        outcome
            .warnings
            .push(format!("left out, with their verdicts, as the study has them already: {}", listed(known)));
    }
    Ok(())
}

/// Later repeats need the plan, the context document and the image that the added runs had.
fn copy_preparations(edit: &mut Edit, other: &Study, outcome: &mut Outcome) -> Result<()> {
    for repo in edit.rows("repos", &[])? {
        let name = ("repo", repo.text("repo"));
        copy_fixed_tree(edit, other, name.1)?;
        for (table, chosen, column, noun) in [
            ("passes", &[name][..], "files", "plans"),
            ("documents", &[name, ("kind", "audit")], "text", "context documents"),
            ("documents", &[name, ("kind", "panel")], "text", "context documents for the panel"),
            ("environments", &[name], "digest", "images"),
        ] {
            let (ours, theirs) = (edit.rows(table, chosen)?, other.rows(table, chosen)?);
            if ours.is_empty() {
                theirs.into_iter().try_for_each(|row| edit.insert(table, row))?;
            } else if !theirs.is_empty()
                && !ours.iter().map(|row| row.get(column)).eq(theirs.iter().map(|row| row.get(column)))
            {
                outcome.warnings.push(format!(
                    "the studies have different {noun} for {}, so their runs are not like for like",
                    name.1
                ));
            }
        }
    }
    Ok(())
}

fn copy_fixed_tree(edit: &mut Edit, other: &Study, repo: &str) -> Result<()> {
    let chosen = [("repo", repo)];
    let is_audited = |run: &Row| {
        other.count("coverage", &[("run_id", run.text("run_id")), chosen[0]]).is_ok_and(|audits| audits > 0)
    };
    let theirs = other
        .row("fixed_trees", &chosen)?
        .filter(|_| other.rows("runs", &[("tree", "fixed")]).is_ok_and(|runs| runs.iter().any(is_audited)));
    match (edit.row("fixed_trees", &chosen)?, theirs) {
        (Some(ours), Some(theirs)) if ours["commit"] != theirs["commit"] => bail!("their fixed trees of {repo} differ"),
        (None, Some(_)) => {
            for table in ["fixed_trees", "repairs", "hunks"] {
                edit.delete(table, &chosen)?;
                other.rows(table, &chosen)?.into_iter().try_for_each(|row| edit.insert(table, row))?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn copy_ledger(edit: &mut Edit, other: &Study) -> Result<()> {
    for request in other.rows("requests", &[])? {
        let id = request.text("request_id").to_owned();
        let chosen = [("request_id", id.as_str())];
        if edit.row("requests", &chosen)?.is_none_or(|own| !own.contains_key("reply") && request.contains_key("reply"))
        {
            let mut cells = request;
            cells.entry("fault").or_insert(serde_json::Value::Null);
            edit.upsert("requests", &chosen, cells)?;
        }
        let own_attempts = edit.rows("attempts", &chosen)?;
        for attempt in other.rows("attempts", &chosen)?.into_iter().filter(|attempt| !own_attempts.contains(attempt)) {
            edit.insert("attempts", attempt)?;
        }
    }
    Ok(())
}
