//! Giving every bug and finding one type and one trigger.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use probe_model::Row;
use probe_model::display::{count, counted};
use probe_store::{Edit, RequestQuery};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::describe_failures;
use crate::Outcome;
use crate::ask::{Asked, Asker, Question, Receipt};
use crate::cells::{Cells, abridged, hash};
use crate::stage::Stage;

pub(super) const BATCH: usize = 50;
const BETWEEN_IDS: &str = " | ";
pub(super) const NO_CATEGORY: &str = "No listed category fits";
/// In the order in which the prompt numbers them, from 1.
pub(crate) const TRIGGERS: [&str; 5] = [
    "Ordinary use",
    "A specific input",
    "A specific environment",
    "Interaction or inspection",
    "Timing, concurrency or load",
];

/// A bug or a finding.
pub(super) struct Record {
    pub table: &'static str,
    id_column: &'static str,
    pub row: Row,
    /// Its first half orders the records and its second is their key, so neither says who reported one.
    hash: String,
}

#[derive(Clone)]
pub(super) struct Category {
    pub name: String,
    pub definition: String,
}

#[derive(Deserialize, JsonSchema)]
struct Assignments {
    /// One entry for every bug that you were given.
    assignments: Vec<Assignment>,
}

#[derive(Deserialize, JsonSchema)]
struct Assignment {
    /// The bug's key, copied exactly.
    key: String,
    /// The id of its category, or 0 if none describes the mistake.
    category_id: usize,
    /// The id of its trigger level, or 0 if the report says too little to decide.
    trigger_id: usize,
}

/// What the model said of one record. `category` is a place in the list that it was given.
pub(super) struct Labels {
    pub category: Option<usize>,
    trigger: Option<&'static str>,
    receipt: Receipt,
}

impl Record {
    /// The bugs of `repos`, and the findings of `runs` there, mixed in an order that no earlier result changes.
    pub fn load(stage: &Stage, repos: &[Row], runs: &[Row]) -> Result<Vec<Self>> {
        let (study, mut records) = (stage.writer.read(), Vec::new());
        let runs: HashSet<&str> = runs.iter().map(|run| run.text("run_id")).collect();
        for repo in repos {
            for (table, id_column) in [("bugs", "bug_id"), ("findings", "finding_id")] {
                let rows = study.rows(table, &[("repo", repo.text("repo"))])?.into_iter();
                records.extend(rows.filter(|row| table == "bugs" || runs.contains(row.text("run_id"))).map(|row| {
                    Self { table, id_column, hash: hash(&format!("{table} {}", row.text(id_column)), 24), row }
                }));
            }
        }
        records.sort_by(|a, b| a.hash.cmp(&b.hash));
        Ok(records)
    }

    fn id(&self) -> &str {
        self.row.text(self.id_column)
    }

    fn key(&self) -> &str {
        &self.hash[12..]
    }

    pub fn label(&self, edit: &mut Edit, category: &str, labels: &Labels, judge: &str, overwrite: bool) -> Result<()> {
        let mut changes = json!({ "classified_by": judge, "classified_with": labels.receipt.prompt });
        for (column, value) in [("category", Some(category)), ("trigger", labels.trigger)] {
            // A label that came from elsewhere could not be made again.
            if !self.row.contains_key("classified_by") {
                changes[format!("earlier_{column}")] = self.row.get(column).cloned().into();
            }
            if overwrite || !self.row.contains_key(column) {
                changes[column] = value.into();
            }
        }
        edit.update(self.table, &[(self.id_column, self.id())], changes)?;
        Ok(())
    }
}

pub(crate) fn classify(stage: &Stage, redo: bool, outcome: &mut Outcome) -> Result<()> {
    let (asker, taxonomy) = (stage.asker()?, stage.writer.read().rows("taxonomy", &[])?);
    let category =
        |row: &Row| Category { name: row.text("category").to_owned(), definition: row.text("definition").to_owned() };
    let categories: Vec<Category> = taxonomy.iter().map(category).filter(|one| one.name != NO_CATEGORY).collect();
    if categories.is_empty() {
        bail!("the study's taxonomy is empty; make one with --induce");
    }

    let mut records = Record::load(stage, &stage.repos, &stage.runs)?;
    let is_foreign = |name: &&str| !["", NO_CATEGORY].contains(name) && !categories.iter().any(|one| one.name == *name);
    let foreign: Vec<&str> = records.iter().map(|record| record.row.text("category")).filter(is_foreign).collect();
    if let Some(example) = foreign.first().filter(|_| !redo) {
        outcome.warnings.push(format!(
            "the type of {} is not in the study's taxonomy, such as {example:?}; --redo puts all on one taxonomy",
            counted(foreign.len(), "record")
        ));
    }
    let has = |record: &Record, column: &str| record.row.contains_key(column);
    records
        .retain(|record| redo || !has(record, "category") || !has(record, "trigger") && !has(record, "classified_by"));

    let labels = assign(stage, &records, &categories, outcome)?;
    stage.writer.edit(|edit| -> Result<()> {
        for (record, labels) in records.iter().zip(&labels) {
            let Some(labels) = labels else { continue };
            let category = labels.category.map_or(NO_CATEGORY, |place| &categories[place].name);
            record.label(edit, category, labels, &asker.judge(), redo)?;
        }
        Ok(())
    })?;
    let labelled = labels.iter().flatten().count();
    outcome.done.push(format!("Classified {} of {}.", count(labelled), counted(records.len(), "record")));
    Ok(())
}

/// Each record's labels, where its batch has been answered.
pub(super) fn assign(
    stage: &Stage,
    records: &[Record],
    categories: &[Category],
    outcome: &mut Outcome,
) -> Result<Vec<Option<Labels>>> {
    let asker = stage.asker()?;
    let numbered =
        (1..).zip(categories).map(|(id, one)| json!({ "id": id, "name": one.name, "definition": one.definition }));
    let (numbered, batches): (Vec<Value>, _) = (numbered.collect(), batches(stage, asker, records)?);
    let answers = asker.each("Classifying", &batches, |batch| {
        let shown = batch.iter().map(|record| {
            let text = |column: &str, most: usize| abridged(record.row.text(column), most);
            let (title, description) = (text("title", 400), text("description", 4000));
            json!({ "key": record.key(), "title": title, "description": description, "code_snippet": text("code_snippet", 1000) })
        });
        let values = json!({ "categories": numbered, "bugs": lines_of(shown) });
        let about = batch.iter().map(|record| record.id()).collect::<Vec<_>>().join(BETWEEN_IDS);
        let question = Question { likely_output_tokens: 1000 + 30 * batch.len() as u64, ..Question::new("classify", about, values) };
        asker.ask(&question, |answer: &Assignments| check(answer, batch, categories.len()))
    })?;

    let mut given = HashMap::new();
    for answer in &answers {
        let Asked::Answered(answer, receipt) = answer else { continue };
        given.extend(answer.assignments.iter().map(|one| {
            let trigger = one.trigger_id.checked_sub(1).map(|place| TRIGGERS[place]);
            (one.key.as_str(), Labels { category: one.category_id.checked_sub(1), trigger, receipt: receipt.clone() })
        }));
    }
    let labels: Vec<Option<Labels>> = records.iter().map(|record| given.remove(record.key())).collect();
    outcome.left.extend(describe_failures(answers.iter().filter_map(Asked::failure), "batch"));
    let missing = labels.iter().filter(|labels| labels.is_none()).count();
    outcome.left.extend((missing > 0).then(|| format!("Not classified yet: {}.", counted(missing, "record"))));
    Ok(labels)
}

/// A batch that was asked before is formed again, whatever records have come since, so that its answer is not lost.
fn batches<'r>(stage: &Stage, asker: &Asker, records: &'r [Record]) -> Result<Vec<Vec<&'r Record>>> {
    let mut free: HashMap<&str, &Record> = records.iter().map(|record| (record.id(), record)).collect();
    let query = RequestQuery { stage: Some("classify".to_owned()), ..RequestQuery::default() };
    let (earlier, mut batches) = (stage.writer.read().requests(&query, 0, u32::MAX)?, Vec::new());
    for request in earlier.iter().rev().filter(|request| asker.model().is_some_and(|model| model.name == request.model))
    {
        let ids = request.about.as_deref().unwrap_or_default().split(BETWEEN_IDS);
        if ids.clone().all(|id| free.contains_key(id)) {
            batches.push(ids.filter_map(|id| free.remove(id)).collect());
        }
    }
    let batched: HashSet<&str> = batches.iter().flatten().map(|record: &&Record| record.key()).collect();
    let rest: Vec<&Record> = records.iter().filter(|record| !batched.contains(record.key())).collect();
    batches.extend(rest.chunks(BATCH).map(<[_]>::to_vec));
    Ok(batches)
}

/// JSON, an object to a line.
pub(super) fn lines_of(objects: impl Iterator<Item = Value>) -> String {
    objects.map(|object| object.to_string()).collect::<Vec<_>>().join("\n")
}

fn check(answer: &Assignments, batch: &[&Record], categories: usize) -> Result<(), String> {
    let mut seen = HashSet::new();
    for Assignment { key, category_id, trigger_id } in &answer.assignments {
        let fault = match () {
            () if !batch.iter().any(|record| record.key() == key) => "is not one of the keys".to_owned(),
            () if !seen.insert(key.as_str()) => "appears twice".to_owned(),
            () if *category_id > categories => format!("has the category_id {category_id}, which is not listed"),
            () if *trigger_id > TRIGGERS.len() => format!("has the trigger_id {trigger_id}, which is not listed"),
            () => continue,
        };
        return Err(format!("{key:?} {fault}"));
    }
    let missing: Vec<&str> = batch.iter().map(|record| record.key()).filter(|key| !seen.contains(key)).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("these keys have no entry: {}", missing.join(", "))) }
}
