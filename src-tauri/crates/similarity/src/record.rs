/// How much of a snippet is embedded, in characters.
const SNIPPET_START: usize = 1000;

/// A finding or a reference bug. What it lacks is empty or 0, and a signal that lacks its input is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record<'a> {
    pub file: &'a str,
    pub line_start: u32,
    pub line_end: u32,
    pub title: &'a str,
    pub description: &'a str,
    pub code_snippet: &'a str,
}

impl Record<'_> {
    /// What is embedded for the signals `description` and `full_text`, in that order.
    pub(crate) fn texts(&self) -> [String; 2] {
        let short = format!("{}\n{}", self.title, self.description).trim().to_owned();
        let code: String = self.code_snippet.chars().take(SNIPPET_START).collect();
        let full = format!("{short}\n{code}").trim().to_owned();
        [short, full]
    }

    pub(crate) fn line_overlap(&self, other: &Record) -> f64 {
        let (first, last) = (self.line_start.max(other.line_start), self.line_end.min(other.line_end));
        let start = self.line_start.min(other.line_start);
        if start == 0 || last < first || self.file.is_empty() || self.file != other.file {
            return 0.0;
        }
        f64::from(last - first + 1) / f64::from(self.line_end.max(other.line_end) - start + 1)
    }
}
