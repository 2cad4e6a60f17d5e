//! The Method tab shows the manual's own page, so that the two cannot drift apart.

const PAGE: &str = include_str!("../../../../docs/methods.md");

/// The list items of one section, each as a paragraph.
pub(crate) fn section(heading: &str) -> Vec<String> {
    let lines = PAGE.lines().skip_while(|line| line.strip_prefix("## ") != Some(heading)).skip(1);
    let mut paragraphs: Vec<String> = Vec::new();
    for line in lines.take_while(|line| !line.starts_with("## ")).filter(|line| !line.trim().is_empty()) {
        match (line.strip_prefix("- "), paragraphs.last_mut()) {
            (None, Some(paragraph)) => paragraph.extend([" ", line.trim()]),
            (item, _) => paragraphs.push(item.unwrap_or(line).to_owned()),
        }
    }
    paragraphs
}
