//! A new taxonomy from the study's own records: propose, assign, merge the thin categories, group into families.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use probe_model::UsageError;
use probe_model::display::counted;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::classify::{self, BATCH, Category, Labels, NO_CATEGORY, Record, lines_of};
use super::describe_failures;
use crate::Outcome;
use crate::ask::{Asked, Asker, Question};
use crate::cells::{Cells, abridged};
use crate::stage::Stage;

/// An empty value follows from the number of records, and is the paper's at the paper's size.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Granularity {
    pub fewest_categories: Option<usize>,
    pub most_categories: Option<usize>,
    /// A category with fewer records is thin.
    pub smallest: Option<usize>,
    /// How many records the categories are proposed from.
    pub sample: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    categories: Vec<Proposed>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposed {
    name: String,
    definition: String,
}

#[derive(Deserialize, JsonSchema)]
struct Consolidation {
    merges: Vec<Merge>,
    /// Every thin category that is left standing.
    keep: Vec<Kept>,
}

#[derive(Deserialize, JsonSchema)]
struct Merge {
    /// The id of the category that stays.
    into: usize,
    /// The ids of the categories that it takes over.
    absorb: Vec<usize>,
    /// Its new definition, or null if the old one still covers it.
    definition: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Kept {
    id: usize,
    /// Why no other category covers this kind of mistake.
    reason: String,
}

#[derive(Deserialize, JsonSchema)]
struct Families {
    families: Vec<Family>,
}

#[derive(Deserialize, JsonSchema)]
struct Family {
    name: String,
    category_ids: Vec<usize>,
}

/// Nothing is written before the last answer: half a study on a new taxonomy could not be compared with the rest.
pub(crate) fn induce(stage: &Stage, granularity: &Granularity, outcome: &mut Outcome) -> Result<()> {
    let asker = stage.asker()?;
    let (repos, runs) = {
        let study = stage.writer.read();
        (study.rows("repos", &[])?, study.rows("runs", &[])?)
    };
    let (records, corpus) = (Record::load(stage, &repos, &runs)?, Record::load(stage, &stage.repos, &stage.runs)?);
    if corpus.is_empty() {
        bail!("there are no bugs or findings to induce a taxonomy from");
    }
    let smallest = granularity.smallest.unwrap_or((records.len() as f64 / 108.0).round().clamp(2.0, 1e6) as usize);

    let Some(mut categories) = propose(asker, &corpus, granularity, outcome)? else {
        asker.foresee(records.len().div_ceil(BATCH) as f64 + 2.0, 14_000, 2500);
        return Ok(());
    };
    let Some(labels) = classify::assign(stage, &records, &categories, outcome)?.into_iter().collect::<Option<Vec<_>>>()
    else {
        asker.foresee(2.0, 6000, 2500);
        return Ok(());
    };
    let Some(plan) = consolidate(asker, &categories, &records, &labels, smallest, outcome)? else { return Ok(()) };
    let mut survivor_of: Vec<usize> = (0..categories.len()).collect();
    for Merge { into, absorb, definition } in plan.merges {
        absorb.iter().for_each(|absorbed| survivor_of[absorbed - 1] = into - 1);
        if let Some(definition) = definition.filter(|definition| !definition.trim().is_empty()) {
            categories[into - 1].definition = definition;
        }
    }
    let survivors: Vec<usize> = (0..categories.len()).filter(|&place| survivor_of[place] == place).collect();
    let Some(families) = group(asker, &categories, &survivors, outcome)? else { return Ok(()) };

    stage.writer.edit(|edit| -> Result<()> {
        edit.delete("taxonomy", &[])?;
        for Family { name: family, category_ids } in &families {
            for &id in category_ids {
                let Category { name, definition } = &categories[id - 1];
                let kept = plan.keep.iter().find(|kept| kept.id == id).map(|kept| &kept.reason);
                let row =
                    json!({ "category": name, "family": family, "definition": definition, "kept_though_thin": kept });
                edit.insert("taxonomy", row)?;
            }
        }
        edit.insert("taxonomy", json!({ "category": NO_CATEGORY }))?;
        for (record, labels) in records.iter().zip(&labels) {
            let category = labels.category.map_or(NO_CATEGORY, |place| &categories[survivor_of[place]].name);
            record.label(edit, category, labels, &asker.judge(), true)?;
        }
        Ok(())
    })?;
    outcome.done.push(format!(
        "Induced {}, merged them into {} in {}, and classified {}.",
        counted(categories.len(), "category"),
        survivors.len(),
        counted(families.len(), "family"),
        counted(records.len(), "record")
    ));
    Ok(())
}

fn ask_alone<T: serde::de::DeserializeOwned + JsonSchema + Send>(
    asker: &Asker,
    activity: &str,
    question: Question,
    check: impl Fn(&T) -> Result<(), String> + Sync,
    outcome: &mut Outcome,
) -> Result<Option<T>> {
    let question = Question { likely_output_tokens: 4000, ..question };
    match asker.each(activity, &[question], |question| asker.ask(question, &check))?.remove(0) {
        Asked::Answered(answer, _) => return Ok(Some(answer)),
        unanswered => outcome.left.extend(describe_failures(unanswered.failure(), "question")),
    }
    outcome.left.push(format!("The taxonomy is not finished, and the study keeps its old one. Next step: {activity}."));
    Ok(None)
}

fn propose(
    asker: &Asker,
    corpus: &[Record],
    granularity: &Granularity,
    outcome: &mut Outcome,
) -> Result<Option<Vec<Category>>> {
    let usual = (corpus.len() as f64).sqrt().clamp(3.0, 40.0) as usize;
    let most = granularity.most_categories.unwrap_or(usual.max(granularity.fewest_categories.unwrap_or(0)));
    let fewest = granularity.fewest_categories.unwrap_or((most * 5 / 8).max(2));
    if fewest < 2 || fewest > most || granularity.sample == Some(0) {
        bail!(UsageError(
            "a taxonomy needs a sample, and from 2 categories up to a number that is no smaller".to_owned()
        ));
    }

    // Taking each repository's and each source's records in turn keeps the large ones from crowding out the rest.
    let mut taken: HashMap<(&str, &str), usize> = HashMap::new();
    let mut sample: Vec<(usize, usize)> = Vec::new();
    for (place, record) in corpus.iter().enumerate().filter(|(_, record)| !record.row.flag("excluded")) {
        let turn = taken.entry((record.row.text("repo"), record.table)).or_default();
        sample.push((*turn, place));
        *turn += 1;
    }
    sample.sort_unstable();
    sample.truncate(granularity.sample.unwrap_or(2500));
    let shown = sample.iter().map(|&(_, place)| {
        let text = |column: &str| abridged(corpus[place].row.text(column), 600);
        json!({ "title": text("title"), "description": text("description") })
    });

    let values = json!({ "sample": sample.len(), "corpus": corpus.len(), "fewest": fewest, "most": most, "bugs": lines_of(shown) });
    let check = |proposal: &Proposal| {
        let count = proposal.categories.len();
        if !(fewest..=most).contains(&count) {
            return Err(format!("there are {count} categories, and there have to be {fewest} to {most}"));
        }
        check_names(proposal.categories.iter().map(|one| one.name.as_str()).chain([NO_CATEGORY]))
    };
    let question = Question::new("induce", "a sample of the records".to_owned(), values);
    let category = |one: Proposed| Category { name: one.name.trim().to_owned(), definition: one.definition };
    let proposal = ask_alone(asker, "Proposing categories", question, check, outcome)?;
    Ok(proposal.map(|proposal| proposal.categories.into_iter().map(category).collect()))
}

fn consolidate(
    asker: &Asker,
    categories: &[Category],
    records: &[Record],
    labels: &[Labels],
    smallest: usize,
    outcome: &mut Outcome,
) -> Result<Option<Consolidation>> {
    let mut members = vec![Vec::new(); categories.len()];
    for (record, place) in records.iter().zip(labels).filter_map(|(record, labels)| Some((record, labels.category?))) {
        members[place].push(record.row.get("title").or(record.row.get("description")).and_then(|text| text.as_str()));
    }
    let shown = (1..).zip(categories).zip(&members).map(|((id, one), members): ((usize, _), _)| {
        let examples: Vec<String> = members.iter().flatten().take(5).map(|text| abridged(text, 200)).collect();
        json!({ "id": id, "name": one.name, "definition": one.definition, "count": members.len(), "examples": examples })
    });
    let values = json!({ "corpus": records.len(), "smallest": smallest, "categories": lines_of(shown) });

    let check = |plan: &Consolidation| {
        let merged = plan.merges.iter().flat_map(|merge| merge.absorb.iter().chain([&merge.into]));
        let mut named = check_ids(merged.copied(), |id| (1..=categories.len()).contains(&id))?;
        named.extend(plan.keep.iter().map(|kept| kept.id));
        match (1..=categories.len()).find(|id| members[id - 1].len() < smallest && !named.contains(id)) {
            Some(id) => Err(format!("category {id} is thin, and is neither merged nor kept")),
            None => Ok(()),
        }
    };
    let question = Question::new("consolidate", "the thin categories".to_owned(), values);
    ask_alone(asker, "Merging thin categories", question, check, outcome)
}

fn group(
    asker: &Asker,
    categories: &[Category],
    survivors: &[usize],
    outcome: &mut Outcome,
) -> Result<Option<Vec<Family>>> {
    let shown = survivors.iter().map(
        |&place| json!({ "id": place + 1, "name": categories[place].name, "definition": categories[place].definition }),
    );
    let question = Question::new("families", "the categories".to_owned(), json!({ "categories": lines_of(shown) }));
    let check = |answer: &Families| {
        check_names(answer.families.iter().map(|family| family.name.as_str()))?;
        let ids = answer.families.iter().flat_map(|family| &family.category_ids).copied();
        let named = check_ids(ids, |id| id > 0 && survivors.contains(&(id - 1)))?;
        match survivors.iter().find(|&place| !named.contains(&(place + 1))) {
            Some(place) => Err(format!("category {} is in no family", place + 1)),
            None => Ok(()),
        }
    };
    Ok(ask_alone(asker, "Grouping into families", question, check, outcome)?.map(|answer| answer.families))
}

fn check_names<'a>(names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let mut seen = HashSet::new();
    match names.map(str::trim).find(|name| name.is_empty() || !seen.insert(name.to_lowercase())) {
        Some(name) => Err(format!("the name {name:?} is empty or taken")),
        None => Ok(()),
    }
}

fn check_ids(ids: impl Iterator<Item = usize>, is_listed: impl Fn(usize) -> bool) -> Result<HashSet<usize>, String> {
    let mut seen = HashSet::new();
    for id in ids {
        if !is_listed(id) || !seen.insert(id) {
            return Err(format!("the id {id} is not listed, or is used twice"));
        }
    }
    Ok(seen)
}
