//! Keeping text from running as a formula when a CSV file is opened in a spreadsheet.
//!
//! Text that already looks guarded is guarded again, so that removing one apostrophe is always exact.

use std::borrow::Cow;

fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let is_number = bare.parse::<f64>().is_ok_and(f64::is_finite);
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number
}

pub fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

pub(crate) fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guarding_is_undone_exactly() {
        for text in ["=1+1", "'=1+1", "''@x", "'quoted'", "-5", "'-5", "- item", "plain", "'", ""] {
            assert_eq!(unguard(&guard(text)), text);
        }
        assert_eq!([guard("=1+1"), guard("-5")], ["'=1+1", "-5"]);
    }
}
