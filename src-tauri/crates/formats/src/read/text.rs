//! Text in the encodings that editors and spreadsheets save.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text, with a warning where its encoding had to be guessed.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Option<&'static str>), String> {
    let marked = Encoding::for_bom(bytes).or(match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=255, 0, 1..=255, ..] => Some((UTF_16BE, 0)),
        _ => None,
    });
    if let Some((encoding, mark)) = marked {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
        return Ok((text.ok_or_else(|| format!("it starts as {} but does not go on so", encoding.name()))?, None));
    }
    if [&b"PK\x03\x04"[..], b"PAR1", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"].iter().any(|magic| bytes.starts_with(magic)) {
        return Err(
            "it is a workbook, a Parquet file or an archive, not text; give it the ending of its format".to_owned()
        );
    }
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok((text.into(), None)),
        // Read as Windows-1252, the parts that are UTF-8 would turn to nonsense unnoticed.
        Err(error) if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => {
            let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            Err(format!("line {line} is not UTF-8, although other parts are; save the whole file as UTF-8"))
        }
        Err(_) => {
            Ok((WINDOWS_1252.decode_without_bom_handling(bytes).0, Some("not UTF-8, so it was read as Windows-1252")))
        }
    }
}

/// Gives the line numbers of byte offsets that never go backwards.
pub(crate) struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn at(&mut self, offset: usize) -> usize {
        self.line += breaks(&self.text[self.offset..offset]);
        self.offset = offset;
        self.line
    }
}

pub(crate) fn breaks(text: &[u8]) -> usize {
    let count = |wanted: u8| text.iter().filter(|&&byte| byte == wanted).count();
    // A lone carriage return ends a line only in files that have nothing else.
    Some(count(b'\n')).filter(|&feeds| feeds > 0).unwrap_or_else(|| count(b'\r'))
}
