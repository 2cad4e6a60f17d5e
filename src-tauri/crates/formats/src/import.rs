//! Reading a folder into a sink, table by table, with every problem found in one go.

use std::collections::HashMap;
use std::io;

use probe_model::display::{counted, listed, shortened};
use probe_model::schema::{self, Field, Kind, Presence, RESULTS_PREFIX, TableSpec};
use probe_model::{About, Column, Format, Job, Origin, Row, Sink};
use serde_json::Value;

use crate::folder::{Folder, TableFile};
use crate::problem::{Error, Place, Problems, quoted};
use crate::read::{self, Event, FileFormat};
use crate::rules::Rules;
use crate::{ABOUT_FILE, DIGEST_KEY, GUARD_KEY, cell, formula_guard, header, limits};

const BUILT_IN_TAXONOMY: &[u8] = include_bytes!("../../../../datasets/taxonomy.csv");

/// The name and columns of a result table that a published study may hold.
pub type ResultSpec = (&'static str, Vec<Column>);

pub struct Imported {
    pub about: About,
    /// The digest that the folder was exported with, if it says.
    pub exported_digest: Option<String>,
    pub warnings: Vec<String>,
}

/// After an error, whatever reached `sink` is incomplete and has to be thrown away.
pub fn import(folder: &Folder, results: &[ResultSpec], sink: &mut dyn Sink, job: &Job) -> Result<Imported, Error> {
    let mut problems = Problems::default();
    let files = folder.tables(&mut problems);
    let mut about = read_about(folder, &mut problems);
    let exported_digest = about.extra.shift_remove(DIGEST_KEY).and_then(|digest| digest.as_str().map(str::to_owned));
    let unguard = about.extra.shift_remove(GUARD_KEY) == Some(Value::Bool(true));
    let mut import = Import { problems, rules: Rules::new(files.keys().cloned()), sink, unguard, job, failure: None };

    job.start(schema::tables().count() + 1);
    for spec in schema::tables() {
        match files.get(spec.name) {
            Some(file) => import.table(folder, file, spec)?,
            None if spec.name == "taxonomy" => send_built_in_taxonomy(import.sink)?,
            None if spec.name == "bugs" && about.origin != Origin::Published => {
                let cause = "the table is missing: the folder needs bugs.csv, or bugs in another format";
                import.problems.add("bugs", None, None, cause);
            }
            None if matches!(spec.name, "findings" | "requests") => {
                import.rules.close(spec.name, &format!("{}, as that table is missing", spec.name))
            }
            None => {}
        }
        job.advance(1);
    }
    for (table, file) in &files {
        let Some(name) = table.strip_prefix(RESULTS_PREFIX) else { continue };
        if about.origin == Origin::Published {
            let columns = results.iter().filter(|spec| spec.0 == name).flat_map(|spec| &spec.1);
            let fields: Vec<Field> = columns.map(result_field).collect();
            import.table(folder, file, &TableSpec { name: table, fields: &fields, key: &[] })?;
        } else {
            import.problems.warn(&file.name, "not read: only a study of published origin holds result tables");
        }
    }

    let Import { mut problems, rules, sink, .. } = import;
    rules.warnings().into_iter().for_each(|(subject, warning)| problems.warn(subject, warning));
    let warnings = problems.finish()?;
    for (table, row) in rules.derived_rows() {
        sink.push(table, row)?;
    }
    Ok(Imported { about, exported_digest, warnings })
}

pub fn send_built_in_taxonomy(sink: &mut dyn Sink) -> io::Result<()> {
    let mut reader = csv::Reader::from_reader(BUILT_IN_TAXONOMY);
    let headings = reader.headers()?.clone();
    for record in reader.records() {
        let record = record?;
        let cells = headings.iter().zip(&record).filter(|(_, cell)| !cell.is_empty());
        sink.push("taxonomy", cells.map(|(name, cell)| (name.to_owned(), cell.into())).collect())?;
    }
    Ok(())
}

fn result_field(column: &Column) -> Field {
    let kind = match column.format {
        Format::Text => Kind::Id,
        Format::Flag => Kind::Flag,
        Format::Count | Format::Thousands => Kind::Integer { min: 0 },
        // The bound catches percentages where shares belong. Only an error can be a negative share.
        Format::Share | Format::Points | Format::Spread | Format::PValue => Kind::Number { min: -1.0, max: 1.0 },
        _ => Kind::Number { min: -1e15, max: 1e15 },
    };
    Field { name: column.name, kind, presence: if column.optional { Presence::Optional } else { Presence::Required } }
}

fn read_about(folder: &Folder, problems: &mut Problems) -> About {
    let parse = |name: &str| {
        let bytes = folder.bytes(name).map_err(|error| error.to_string())?;
        let mut keys: Row = serde_json::from_str(&read::text::decode(&bytes)?.0)
            .map_err(|error| format!("it is not a JSON object: {error}"))?;
        keys.retain(|_, value| !value.is_null());
        if let Some(Value::String(origin)) = keys.get_mut("origin") {
            *origin = origin.trim().to_lowercase();
        }
        if let Some(licence) = keys.get("license").cloned().filter(|_| !keys.contains_key("licence")) {
            keys.shift_remove("license");
            keys.insert("licence".to_owned(), licence);
        }
        // Read alone, a key that is wrong can be named.
        for (key, value) in &keys {
            limits::check_cell(None, value).map_err(|cause| format!("key {key}: {cause}"))?;
            let alone = Value::Object(Row::from_iter([(key.clone(), value.clone())]));
            serde_json::from_value::<About>(alone).map_err(|error| format!("key {key}: {error}"))?;
        }
        serde_json::from_value(Value::Object(keys)).map_err(|error| error.to_string())
    };
    let read = |name: &str| parse(name).map_err(|cause: String| problems.add(name, None, None, cause)).ok();
    let mut about: About = folder.find(ABOUT_FILE).and_then(read).unwrap_or_default();
    if about.title.trim().is_empty() {
        about.title.clone_from(&folder.name);
    }
    about
}

struct Import<'a> {
    problems: Problems,
    rules: Rules,
    sink: &'a mut dyn Sink,
    unguard: bool,
    job: &'a Job,
    failure: Option<io::Error>,
}

/// How one file's columns map onto its table.
struct Mapping<'a> {
    /// Each column's name in the study, with its field unless it is an extra one.
    columns: Vec<(String, Option<&'a Field>)>,
    headings: Vec<String>,
    commas_are_decimal: bool,
    first_places: HashMap<String, Place>,
    announced: Vec<bool>,
    unsaid_verdicts: usize,
}

impl Import<'_> {
    fn table(&mut self, folder: &Folder, file: &TableFile, spec: &TableSpec) -> io::Result<()> {
        let (name, unguard) = (file.name.as_str(), self.unguard);
        let (mut mapping, mut is_whole) = (None, true);
        let mut handle = |event| match event {
            _ if self.failure.is_some() => {}
            _ if self.job.is_cancelled() => {
                self.failure = Some(io::Error::new(io::ErrorKind::Interrupted, "cancelled"))
            }
            Event::Headings { mut names, place, commas_are_decimal } => {
                if unguard {
                    names = names.iter().map(|name| formula_guard::unguard(name).to_owned()).collect();
                }
                let mapped = self.map_columns(name, spec, names, place, commas_are_decimal);
                is_whole &= spec.key.iter().all(|key| mapped.columns.iter().any(|(name, _)| name == key));
                mapping = Some(mapped);
            }
            Event::Row(place, mut cells) => {
                for cell in cells.iter_mut().filter(|cell| unguard && cell.is_string()) {
                    *cell = cell.as_str().map(formula_guard::unguard).into();
                }
                if let Some(mapping) = &mut mapping {
                    self.row(name, spec, mapping, place, cells);
                }
            }
            Event::BadRow(place, cause) => {
                is_whole = false;
                self.problems.add(name, Some(place), None, cause);
            }
            Event::Warning(warning) => self.problems.warn(name, warning),
        };
        let bytes = folder.bytes(name).map_err(|error| format!("it cannot be read: {error}"));
        match bytes.and_then(|bytes| read::read(file.format, &bytes, spec, &mut handle)) {
            Err(cause) => self.problems.add(name, None, None, cause),
            // An empty list says "no rows". A sheet with no header is more likely a failed download.
            Ok(()) if mapping.is_none() && file.format != FileFormat::Json && !spec.fields.is_empty() => {
                self.problems.add(name, None, None, "the file is empty: it needs at least a header row");
            }
            Ok(()) if is_whole => self.rules.close(spec.name, name),
            Ok(()) => {}
        }
        if let Some(rows) = mapping.map(|mapping| mapping.unsaid_verdicts).filter(|&rows| rows > 0) {
            self.problems.warn(
                name,
                format!("the verdict is empty in {}, and an empty verdict means match", counted(rows, "row")),
            );
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    fn map_columns<'a>(
        &mut self,
        file: &str,
        spec: &TableSpec<'a>,
        headings: Vec<String>,
        place: Option<Place>,
        commas_are_decimal: bool,
    ) -> Mapping<'a> {
        let mut columns: Vec<(String, Option<&Field>)> = Vec::new();
        for (index, heading) in headings.iter().enumerate() {
            let field = header::field(spec, heading);
            let name = match (field, heading.trim()) {
                (Some(field), _) => field.name.to_owned(),
                (None, "") => format!("column_{}", index + 1),
                (None, heading) => heading.to_owned(),
            };
            if let Some(first) = columns.iter().position(|column| column.0 == name) {
                let cause = format!("it appears twice, as {} and {}", quoted(&headings[first]), quoted(heading));
                self.problems.add(file, place, Some(&name), cause);
            }
            columns.push((name, field));
        }
        for field in spec.fields.iter().filter(|field| field.presence == Presence::Required) {
            if !columns.iter().any(|column| column.0 == field.name) {
                let found = listed(headings.iter().map(|heading| quoted(heading)));
                self.problems.add(
                    file,
                    place,
                    Some(field.name),
                    format!("this required column is missing; the file has {found}"),
                );
            }
        }
        // A default that stands in for a misnamed column would change the scores unnoticed.
        for field in spec.fields.iter().filter(|field| !columns.iter().any(|column| column.0 == field.name)) {
            let mut extras = columns.iter().filter(|column| column.1.is_none()).map(|column| &column.0);
            if let Some(extra) = extras.find(|extra| header::may_mean(spec, extra, field)) {
                self.problems.warn(
                    file,
                    format!("there is no column {}, and {} was not read as one", field.name, quoted(extra)),
                );
            }
        }
        // A column with no heading is kept only if it turns out to hold something.
        let announced: Vec<bool> = headings.iter().map(|heading| !heading.trim().is_empty()).collect();
        let names: Vec<String> =
            columns.iter().zip(&announced).filter(|pair| *pair.1).map(|pair| pair.0.0.clone()).collect();
        self.send(|sink| sink.columns(spec.name, &names));
        Mapping { columns, headings, commas_are_decimal, first_places: HashMap::new(), announced, unsaid_verdicts: 0 }
    }

    fn row(&mut self, file: &str, spec: &TableSpec, mapping: &mut Mapping, place: Place, cells: Vec<Value>) {
        let is_blank = |cell: &Value| cell.is_null() || cell.as_str().is_some_and(|text| text.trim().is_empty());
        // Files that were joined end to end repeat their header.
        let repeats_header =
            cells.len() > 1 && cells.iter().zip(&mapping.headings).all(|(cell, heading)| cell == heading);
        if repeats_header || cells.iter().all(is_blank) {
            return;
        }

        let mut row = Row::with_capacity(spec.fields.len());
        for (((name, field), announced), mut cell) in mapping.columns.iter().zip(&mut mapping.announced).zip(cells) {
            let is_unsaid = cell.as_str().map_or(cell.is_null(), |text| cell::is_empty(Kind::Flag, text.trim()));
            mapping.unsaid_verdicts += usize::from(is_unsaid && spec.name == "matches" && name == "verdict");
            match field.map(|field| cell::parse(field, cell.take(), mapping.commas_are_decimal)) {
                Some(Ok(value)) => drop(row.insert(name.clone(), value)),
                Some(Err(cause)) => self.problems.add(file, Some(place), Some(name), cause),
                None if cell.is_null() || cell == "" => {}
                None => {
                    if let Err(cause) = limits::check_cell(None, &cell) {
                        self.problems.add(file, Some(place), Some(name), cause);
                    }
                    if !std::mem::replace(announced, true) {
                        self.send(|sink| sink.columns(spec.name, std::slice::from_ref(name)));
                    }
                    row.insert(name.clone(), cell);
                }
            }
        }
        for field in spec.fields.iter().filter(|field| matches!(field.presence, Presence::Default(_))) {
            row.entry(field.name)
                .or_insert_with(|| cell::parse(field, Value::Null, false).expect("a default is valid"));
        }

        let key: Option<Vec<String>> = spec.key.iter().map(|column| row.get(*column).map(Value::to_string)).collect();
        if let Some(key) = key.filter(|key| !key.is_empty()).map(|key| key.join(", ")) {
            let first = *mapping.first_places.entry(key.clone()).or_insert(place);
            if first != place {
                let key = shortened(&key, 120);
                let cause = format!("{key} is repeated: it first appears in {first}");
                self.problems.add(file, Some(place), Some(&spec.key.join(" + ")), cause);
            }
        }
        for (column, cause) in self.rules.apply(spec.name, &mut row) {
            self.problems.add(file, Some(place), Some(column), cause);
        }
        self.send(|sink| sink.push(spec.name, row));
    }

    /// Once there is a problem the sink is spared, and reading goes on only to find the others.
    fn send(&mut self, deliver: impl FnOnce(&mut dyn Sink) -> io::Result<()>) {
        if self.problems.is_empty() && self.failure.is_none() {
            self.failure = deliver(self.sink).err();
        }
    }
}
