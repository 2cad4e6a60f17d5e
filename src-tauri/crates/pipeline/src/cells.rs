//! Reading a row's cells, where an empty one is empty text, zero or false.

use probe_model::Row;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub(crate) trait Cells {
    fn text(&self, column: &str) -> &str;
    fn count(&self, column: &str) -> u32;
    fn flag(&self, column: &str) -> bool;
    fn amount(&self, column: &str) -> Option<f64>;
}

impl Cells for Row {
    fn text(&self, column: &str) -> &str {
        self.get(column).and_then(Value::as_str).unwrap_or_default()
    }

    fn count(&self, column: &str) -> u32 {
        self.get(column).and_then(Value::as_u64).and_then(|count| count.try_into().ok()).unwrap_or(0)
    }

    fn flag(&self, column: &str) -> bool {
        self.get(column) == Some(&Value::Bool(true))
    }

    fn amount(&self, column: &str) -> Option<f64> {
        self.get(column).and_then(Value::as_f64)
    }
}

/// The first `digits` hexadecimal digits of a SHA-256.
pub(crate) fn hash(text: &str, digits: usize) -> String {
    format!("{:x}", Sha256::digest(text))[..digits].to_owned()
}

/// Text of at most `most` bytes and a marker: the beginning and the end of a longer one.
pub(crate) fn abridged(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(most * 3 / 4), text.ceil_char_boundary(text.len() - most / 4));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}
