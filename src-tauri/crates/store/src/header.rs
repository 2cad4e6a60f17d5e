use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::migrations::{APPLICATION_ID, FORMAT_VERSION};
use crate::study::sibling;
use crate::{Error, Result, lock};

pub(crate) struct Header {
    pub version: usize,
    pub has_log: bool,
}

impl Header {
    /// Reads SQLite's file header directly, so that a stranger's file never reaches SQLite.
    pub fn read(path: &Path) -> Result<Self> {
        let metadata = match path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(Error::Missing),
            metadata => metadata?,
        };
        if metadata.is_dir() {
            return Err(Error::Folder);
        }
        if metadata.len() == 0 {
            return Err(Error::NotAStudy("the file is empty"));
        }
        let mut bytes = Vec::new();
        lock::outside_transactions(|| File::open(path)?.take(100).read_to_end(&mut bytes))?;
        if !bytes.starts_with(b"SQLite format 3\0") {
            return Err(Error::NotAStudy("it is not an SQLite file"));
        }
        let cut_short = || Error::Damaged("the file is cut short".to_owned());
        if bytes.len() < 100 {
            return Err(cut_short());
        }
        let field = |at: usize| u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        if field(68) != APPLICATION_ID as u32 || field(60) == 0 {
            return Err(Error::NotAStudy("it is some other program's SQLite database"));
        }
        let header = Self { version: field(60) as usize, has_log: bytes[18] == 2 };
        check_version(header.version)?;
        let (page_size, pages) = (u64::from(field(16) >> 16), u64::from(field(28)));
        // In the middle of a commit, the header can be ahead of the file's length.
        let is_committing = sibling(&path.canonicalize()?, "-journal").exists();
        if !is_committing && path.metadata()?.len() < page_size * pages { Err(cut_short()) } else { Ok(header) }
    }
}

pub(crate) fn check_version(found: usize) -> Result<()> {
    if found > FORMAT_VERSION { Err(Error::Newer { found, known: FORMAT_VERSION }) } else { Ok(()) }
}
