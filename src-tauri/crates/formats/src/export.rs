//! Writing a study as a folder of exchange tables.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use polars::prelude::{Column, DataFrame, ParquetWriter};
use probe_model::display::listed;
use probe_model::schema::{self, Kind, RESULTS_PREFIX};
use probe_model::{About, Row, Sink};
use serde_json::Value;
use tempfile::TempDir;

use crate::folder::{Folder, is_plain_name, table_of};
use crate::{ABOUT_FILE, DIGEST_KEY, GUARD_KEY, formula_guard};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Csv,
    Jsonl,
    Parquet,
}

impl ExportFormat {
    fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
            Self::Parquet => "parquet",
        }
    }
}

/// Takes each table whole, its columns first. The files reach the target only when all are written.
pub struct Exporter {
    current: Option<(Vec<String>, Writer)>,
    staging: TempDir,
    target: PathBuf,
    format: ExportFormat,
    written: Vec<String>,
    has_guarded: bool,
    /// Whether the target holds an earlier export.
    was_exported: bool,
}

enum Writer {
    Csv(Box<csv::Writer<File>>),
    Jsonl(BufWriter<File>),
    /// A column's type is known only once all its values are.
    Parquet {
        file: File,
        table: String,
        columns: Vec<Vec<Value>>,
    },
}

impl Exporter {
    pub fn create(target: &Path, format: ExportFormat, overwrite: bool) -> io::Result<Self> {
        fs::create_dir_all(target)?;
        let folder = Folder::open(target)?;
        let present = folder.study_files();
        if !present.is_empty() && !overwrite {
            let names = listed(&present);
            return Err(io::Error::other(format!(
                "it already holds {names}; choose another folder, or replace its tables with --force"
            )));
        }
        let about =
            folder.find(ABOUT_FILE).and_then(|name| serde_json::from_slice::<Row>(&folder.bytes(name).ok()?).ok());
        let was_exported = about.is_some_and(|about| about.contains_key(DIGEST_KEY));
        let staging = tempfile::Builder::new().prefix(".probe-").tempdir_in(target)?;
        fs::create_dir(staging.path().join(RESULTS_PREFIX))?;
        Ok(Self {
            current: None,
            staging,
            target: target.to_owned(),
            format,
            written: Vec::new(),
            has_guarded: false,
            was_exported,
        })
    }

    /// Writes `study.json`, moves everything into place, and names the files.
    pub fn finish(mut self, about: &About, digest: &str) -> io::Result<Vec<String>> {
        self.close_table()?;
        let mut about = about.clone();
        about.extra.insert(DIGEST_KEY.to_owned(), digest.into());
        about.extra.extend(self.has_guarded.then(|| (GUARD_KEY.to_owned(), true.into())));
        fs::write(self.staging.path().join(ABOUT_FILE), serde_json::to_string_pretty(&about)? + "\n")?;
        self.written.push(ABOUT_FILE.to_owned());

        // A table's file in another format would be read along with the new one. Only one that an
        // export wrote may be removed.
        let folder = Folder::open(&self.target)?;
        let is_rival = |file: &&str| {
            self.written.iter().any(|name| name != file && table_of(name).is_some() && table_of(name) == table_of(file))
        };
        let rivals: Vec<&str> = folder.study_files().into_iter().filter(is_rival).collect();
        let is_ours = |file: &str| {
            self.was_exported && [".csv", ".jsonl", ".parquet"].iter().any(|ending| file.ends_with(ending))
        };
        if let Some(file) = rivals.iter().find(|file| !is_ours(file)) {
            return Err(io::Error::other(format!(
                "it holds {file}, which no export wrote; move it, or choose another folder"
            )));
        }
        rivals.iter().try_for_each(|file| fs::remove_file(self.target.join(file)))?;
        for name in &self.written {
            let target = self.target.join(name);
            fs::create_dir_all(target.parent().unwrap_or(&self.target))?;
            fs::rename(self.staging.path().join(name), target)?;
        }
        Ok(self.written)
    }

    fn close_table(&mut self) -> io::Result<()> {
        match self.current.take() {
            None => Ok(()),
            Some((_, Writer::Csv(mut writer))) => writer.flush(),
            Some((_, Writer::Jsonl(mut writer))) => writer.flush(),
            Some((names, Writer::Parquet { file, table, columns })) => {
                let kind = |name: &str| schema::table(&table)?.field(name).map(|field| field.kind);
                let columns = names.iter().zip(columns).map(|(name, values)| typed_column(name, kind(name), &values));
                let mut frame = DataFrame::new_infer_height(columns.collect()).map_err(io::Error::other)?;
                ParquetWriter::new(file).finish(&mut frame).map(drop).map_err(io::Error::other)
            }
        }
    }
}

impl Sink for Exporter {
    fn columns(&mut self, table: &str, names: &[String]) -> io::Result<()> {
        self.close_table()?;
        // The name of a result table comes from the study, which must not choose where files go.
        if schema::table(table).is_none() && !table.strip_prefix(RESULTS_PREFIX).is_some_and(is_plain_name) {
            return Err(io::Error::other(format!("the study names a table {table:?}, which cannot be a file's name")));
        }
        let name = format!("{table}.{}", self.format.extension());
        let file = File::create(self.staging.path().join(&name))?;
        self.written.push(name);
        let writer = match self.format {
            ExportFormat::Csv => {
                let mut writer = csv::Writer::from_writer(file);
                write_guarded(&mut writer, names.iter().map(|name| name.as_str().into()), &mut self.has_guarded)?;
                Writer::Csv(Box::new(writer))
            }
            ExportFormat::Jsonl => Writer::Jsonl(BufWriter::new(file)),
            ExportFormat::Parquet => {
                Writer::Parquet { file, table: table.to_owned(), columns: vec![Vec::new(); names.len()] }
            }
        };
        self.current = Some((names.to_vec(), writer));
        Ok(())
    }

    fn push(&mut self, _table: &str, mut row: Row) -> io::Result<()> {
        let (names, writer) = self.current.as_mut().ok_or_else(|| io::Error::other("a row came before its columns"))?;
        let values = names.iter().map(|name| row.swap_remove(name).unwrap_or_default());
        match writer {
            Writer::Csv(writer) => write_guarded(writer, values, &mut self.has_guarded),
            Writer::Jsonl(writer) => {
                serde_json::to_writer(&mut *writer, &names.iter().cloned().zip(values).collect::<Row>())?;
                writer.write_all(b"\n")
            }
            Writer::Parquet { columns, .. } => {
                columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
                Ok(())
            }
        }
    }
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        _ => Some(value.to_string()),
    }
}

fn write_guarded(
    writer: &mut csv::Writer<File>,
    values: impl Iterator<Item = Value>,
    has_guarded: &mut bool,
) -> io::Result<()> {
    for value in values {
        let text = as_text(&value).unwrap_or_default();
        let guarded = formula_guard::guard(&text);
        *has_guarded |= guarded.len() != text.len();
        writer.write_field(guarded.as_bytes())?;
    }
    Ok(writer.write_record(None::<&[u8]>)?)
}

/// An extra column keeps its type where all its values share one, and is text otherwise.
fn typed_column(name: &str, kind: Option<Kind>, values: &[Value]) -> Column {
    let given = || values.iter().filter(|value| !value.is_null());
    let all_are = |test: fn(&Value) -> bool| kind.is_none() && given().next().is_some() && given().all(test);
    if kind == Some(Kind::Flag) || all_are(Value::is_boolean) {
        Column::new(name.into(), values.iter().map(Value::as_bool).collect::<Vec<_>>())
    } else if matches!(kind, Some(Kind::Integer { .. })) || all_are(Value::is_i64) {
        Column::new(name.into(), values.iter().map(Value::as_i64).collect::<Vec<_>>())
    } else if matches!(kind, Some(Kind::Number { .. })) || all_are(Value::is_f64) {
        Column::new(name.into(), values.iter().map(Value::as_f64).collect::<Vec<_>>())
    } else {
        Column::new(name.into(), values.iter().map(as_text).collect::<Vec<_>>())
    }
}
