//! Reading typed cells, each of which goes into the checksum.

use indexmap::IndexSet;
use probe_model::facts::{LabelId, Labels};
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::{Error, Result};

pub(super) struct Reader<'a> {
    pub connection: &'a Connection,
    pub checksum: crc32fast::Hasher,
}

impl Reader<'_> {
    pub fn table<T>(
        &mut self,
        table: &str,
        columns: &str,
        parse: impl FnMut(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.rows(&format!("SELECT {columns} FROM {table} ORDER BY rowid"), parse)
    }

    pub fn rows<T>(&mut self, query: &str, mut parse: impl FnMut(&mut Cells) -> Result<T>) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare(query)?;
        let (mut rows, mut parsed, mut seen) = (statement.query([])?, Vec::new(), Vec::new());
        while let Some(row) = rows.next()? {
            parsed.push(parse(&mut Cells { row, next: 0, seen: &mut seen })?);
            if seen.len() > 1 << 16 {
                self.checksum.update(&seen);
                seen.clear();
            }
        }
        self.checksum.update(&seen);
        Ok(parsed)
    }
}

/// The cells of one row, taken from left to right. Each is noted for the checksum.
pub(super) struct Cells<'a> {
    row: &'a rusqlite::Row<'a>,
    next: usize,
    seen: &'a mut Vec<u8>,
}

impl<'a> Cells<'a> {
    pub fn take(&mut self) -> Result<ValueRef<'a>> {
        let value = self.row.get_ref(self.next)?;
        self.next += 1;
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(whole) => self.seen.extend_from_slice(&whole.to_le_bytes()),
            ValueRef::Real(number) => self.seen.extend_from_slice(&number.to_le_bytes()),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => self.seen.extend_from_slice(bytes),
        }
        self.seen.push(0xff);
        Ok(value)
    }

    pub fn text(&mut self) -> Result<&'a str> {
        Ok(self.take()?.as_str()?)
    }

    pub fn string(&mut self) -> Result<Option<String>> {
        Ok(self.take()?.as_str_or_null()?.map(str::to_owned))
    }

    pub fn number(&mut self) -> Result<Option<f64>> {
        Ok(self.take()?.as_f64_or_null()?.filter(|number| number.is_finite()))
    }

    pub fn count(&mut self) -> Result<Option<usize>> {
        Ok(self.take()?.as_i64_or_null()?.map(narrow).transpose()?.map(|count| count as usize))
    }

    pub fn signed(&mut self) -> Result<Option<i64>> {
        Ok(self.take()?.as_i64_or_null()?)
    }

    pub fn key(&mut self) -> Result<u32> {
        narrow(self.take()?.as_i64()?)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.take()?.as_i64()? != 0)
    }

    pub fn label(&mut self, names: &mut IndexSet<String>) -> Result<Option<LabelId>> {
        let intern = |name: &str| names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.to_owned()).0);
        Ok(self.take()?.as_str_or_null()?.map(intern).map(|index| index as LabelId))
    }

    pub fn labels(&mut self, names: &mut IndexSet<String>) -> Result<Labels> {
        Ok(Labels { severity: self.label(names)?, category: self.label(names)?, trigger: self.label(names)? })
    }
}

fn narrow(number: i64) -> Result<u32> {
    u32::try_from(number).map_err(|_| Error::Damaged(format!("{number} is out of range")))
}

/// The ids of one table, in its order.
pub(super) struct Ids {
    noun: &'static str,
    pub ids: IndexSet<Box<str>>,
}

impl Ids {
    pub fn new(noun: &'static str) -> Self {
        Self { noun, ids: IndexSet::new() }
    }

    pub fn add<'a>(&mut self, id: &'a str) -> &'a str {
        self.ids.insert(id.into());
        id
    }

    pub fn find(&self, id: &str) -> Result<u32> {
        let missing = || Error::Damaged(format!("a row refers to the missing {} {id:?}", self.noun));
        self.ids.get_index_of(id).map(|index| index as u32).ok_or_else(missing)
    }
}
