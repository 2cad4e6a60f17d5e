//! Finding the file of each table.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use probe_model::display::listed;
use probe_model::schema::{self, RESULTS_PREFIX};

use crate::problem::Problems;
use crate::read::FileFormat;

/// The files of a folder and of its `results` folder, by their relative names.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    pub(crate) name: String,
    files: BTreeMap<String, Contents>,
}

#[derive(Clone, Debug)]
enum Contents {
    OnDisk(PathBuf),
    Embedded(&'static [u8]),
}

#[derive(Clone, Debug)]
pub(crate) struct TableFile {
    pub name: String,
    pub format: FileFormat,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        if !path.is_dir() {
            let cause = if path.exists() {
                "it is a file; give the folder that holds the tables"
            } else {
                "there is no such folder"
            };
            return Err(io::Error::other(cause));
        }
        let mut files = BTreeMap::new();
        for (folder, prefix) in [(path.to_owned(), ""), (path.join(RESULTS_PREFIX), RESULTS_PREFIX)] {
            for entry in folder.is_dir().then(|| folder.read_dir()).transpose()?.into_iter().flatten() {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                // Hidden files and Excel's lock files are nobody's tables.
                // A folder with a table's ending is a partitioned Parquet file, which must not pass unseen.
                if (!entry.path().is_dir() || FileFormat::of(&name).is_some()) && !name.starts_with(['.', '~']) {
                    files.insert(format!("{prefix}{name}"), Contents::OnDisk(entry.path()));
                }
            }
        }
        let name = path.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, files })
    }

    pub fn embedded(files: impl IntoIterator<Item = (String, &'static [u8])>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name, Contents::Embedded(bytes))).collect();
        Self { name: String::new(), files }
    }

    pub(crate) fn find(&self, name: &str) -> Option<&str> {
        self.files.keys().map(String::as_str).find(|file| file.eq_ignore_ascii_case(name))
    }

    pub(crate) fn bytes(&self, name: &str) -> io::Result<Cow<'static, [u8]>> {
        match &self.files[name] {
            Contents::OnDisk(path) if path.is_dir() => {
                Err(io::Error::other("it is a folder; write the table as one file"))
            }
            // A pipe or a device would be waited on, or read for ever.
            Contents::OnDisk(path) if path.exists() && !path.is_file() => {
                Err(io::Error::other("it is not an ordinary file"))
            }
            Contents::OnDisk(path) => crate::read_file(path).map(Cow::Owned),
            Contents::Embedded(bytes) => Ok(Cow::Borrowed(bytes)),
        }
    }

    /// The files that an import would read.
    pub(crate) fn study_files(&self) -> Vec<&str> {
        let names = self.files.keys().map(String::as_str);
        let tables = names.filter(|name| FileFormat::of(name).is_some() && table_of(name).is_some());
        tables.chain(self.find(crate::ABOUT_FILE)).collect()
    }

    /// Each table's file. A misnamed file would silently change the scores, so every stray is reported.
    pub(crate) fn tables(&self, problems: &mut Problems) -> BTreeMap<String, TableFile> {
        let mut tables: BTreeMap<String, TableFile> = BTreeMap::new();
        let mut unreadable = Vec::new();
        for name in self.files.keys().filter(|name| !name.eq_ignore_ascii_case(crate::ABOUT_FILE)) {
            match (table_of(name), FileFormat::of(name)) {
                (Some(table), Some(format)) => {
                    if let Some(other) = tables.insert(table.clone(), TableFile { name: name.clone(), format }) {
                        problems.add(
                            name,
                            None,
                            None,
                            format!("{} holds the table {table} too; keep one of them", other.name),
                        );
                    }
                }
                (Some(table), None) => unreadable.push((table, name)),
                (None, Some(_)) => {
                    let names = schema::tables().map(|spec| spec.name).collect::<Vec<_>>().join(", ");
                    problems.warn(name, format!("not read, as it is not named after a table ({names})"));
                }
                (None, None) => {}
            }
        }
        for (table, name) in unreadable {
            if !tables.contains_key(&table) && !table.starts_with(RESULTS_PREFIX) && !name.ends_with(".md") {
                let formats = listed(["CSV", "TSV", "JSON", "JSON Lines", "Parquet", "xlsx"]);
                problems.add(name, None, None, format!("this kind of file cannot be read; the formats are {formats}"));
            }
        }
        tables
    }
}

/// The table that a file is named after: `bugs` for `Bugs.CSV`, and for `bugs.csv.gz` too.
pub(crate) fn table_of(file: &str) -> Option<String> {
    let name = file.to_lowercase();
    let stem = if FileFormat::of(file).is_some() { name.rsplit_once('.') } else { name.split_once('.') }?.0;
    let is_result = stem.strip_prefix(RESULTS_PREFIX).is_some_and(is_plain_name);
    (is_result || schema::table(stem).is_some()).then(|| stem.to_owned())
}

/// Whether a name can be a file's on any system, without leading anywhere else.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}
