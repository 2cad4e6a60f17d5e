use super::History;

/// An answer that takes whole lines until it is full.
#[derive(Default)]
pub(super) struct Page(String);

impl Page {
    /// Tells whether there was room for the line.
    pub fn push(&mut self, line: &str) -> bool {
        let fits = self.0.len() + line.len() < History::MAX_BYTES;
        if fits {
            self.0 += line;
            self.0.push('\n');
        }
        fits
    }

    pub fn cut(self, advice: &str) -> String {
        format!("{}[cut: {advice}]\n", self.0)
    }

    /// The lines, or a sentence if there are none.
    pub fn or(self, empty: &str) -> String {
        if self.0.is_empty() { format!("{empty}\n") } else { self.0 }
    }
}
