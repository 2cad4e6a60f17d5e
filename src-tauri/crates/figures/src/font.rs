//! The one typeface. Text is measured from the same files that the window, PDF and PNG draw it with.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use probe_model::display::one_line;
use rustybuzz::{Face, UnicodeBuffer};

pub(crate) const FAMILY: &str = "Source Sans 3";
pub(crate) const TRUETYPE: [&[u8]; 2] =
    [include_bytes!("../fonts/SourceSans3-Regular.ttf"), include_bytes!("../fonts/SourceSans3-Semibold.ttf")];
const WOFF2: [&[u8]; 2] =
    [include_bytes!("../fonts/SourceSans3-Regular.woff2"), include_bytes!("../fonts/SourceSans3-Semibold.woff2")];

static FACES: LazyLock<[(Face<'static>, rustybuzz::ShapePlan); 2]> = LazyLock::new(|| {
    TRUETYPE.map(|bytes| {
        let face = Face::from_slice(bytes, 0).expect("the bundled font is valid");
        let plan = rustybuzz::ShapePlan::new(
            &face,
            rustybuzz::Direction::LeftToRight,
            Some(rustybuzz::script::LATIN),
            None,
            &[],
        );
        (face, plan)
    })
});

/// CSS that carries the typeface with it, for an SVG or a page that has to stand alone.
pub fn font_faces() -> String {
    let face = |(weight, bytes): (u32, &[u8])| {
        let data = STANDARD.encode(bytes);
        format!("@font-face{{font-family:\"{FAMILY}\";font-weight:{weight};src:url(data:font/woff2;base64,{data})}}\n")
    };
    [400, 700].into_iter().zip(WOFF2).map(face).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Font {
    /// In points. No figure sets text below 7.
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub const TITLE: Self = Self { size: 8.5, bold: false };
    pub const LABEL: Self = Self { size: 8.0, bold: false };
    pub const SMALL: Self = Self { size: 7.0, bold: false };

    pub const fn bold_if(self, bold: bool) -> Self {
        Self { bold, ..self }
    }

    pub fn line_height(self) -> f64 {
        1.15 * self.size
    }

    pub fn width(self, text: &str) -> f64 {
        let (face, plan) = &FACES[usize::from(self.bold)];
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(rustybuzz::Direction::LeftToRight);
        buffer.set_script(rustybuzz::script::LATIN);
        let shaped = rustybuzz::shape_with_plan(face, plan, buffer);
        // Where the font has no glyph, a viewer's stand-in can be a full em wide.
        let advances = shaped.glyph_infos().iter().zip(shaped.glyph_positions());
        let units: i32 =
            advances.map(|(glyph, at)| if glyph.glyph_id == 0 { face.units_per_em() } else { at.x_advance }).sum();
        self.size * f64::from(units) / f64::from(face.units_per_em())
    }

    pub fn widest<S: AsRef<str>>(self, texts: impl IntoIterator<Item = S>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// Breaks text into lines no wider than `width`. What does not fit in `most_lines` loses its
    /// middle, since names that are alike tend to differ at their ends.
    pub fn wrap(self, text: &str, width: f64, most_lines: usize) -> Vec<String> {
        let (text, mut lines) = (one_line(text), Vec::new());
        let mut rest = text.trim();
        while !rest.is_empty() {
            let fitting = self.fitting_prefix(rest, width);
            if fitting < rest.len() && lines.len() + 1 == most_lines {
                lines.push(self.elide(rest, width));
                break;
            }
            let after_break =
                rest.match_indices([' ', '-', '/', '_']).map(|(at, mark)| if mark == " " { at } else { at + 1 });
            let end = if fitting == rest.len() {
                fitting
            } else {
                after_break.take_while(|&at| at <= fitting).last().unwrap_or(fitting)
            };
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        lines
    }

    /// The bytes of `text` that fit in `width`: always at least one character.
    fn fitting_prefix(self, text: &str, width: f64) -> usize {
        let ends: Vec<usize> = text.char_indices().map(|(at, letter)| at + letter.len_utf8()).take(1000).collect();
        let fits = |end: &usize| self.width(&text[..*end]) <= width + 1e-6;
        if ends.last().is_some_and(fits) { ends[ends.len() - 1] } else { ends[ends.partition_point(fits).max(1) - 1] }
    }

    fn elide(self, text: &str, width: f64) -> String {
        let backwards: String = text.chars().rev().take(200).collect();
        let tail = &text[text.len() - self.fitting_prefix(&backwards, 0.4 * width)..];
        format!("{}…{tail}", &text[..self.fitting_prefix(text, width - self.width(tail) - 1.1 * self.width("…"))])
    }
}

pub(crate) fn has_glyph(letter: char) -> bool {
    FACES[0].0.glyph_index(letter).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_breaks_between_words_and_keeps_its_end() {
        let font = Font::LABEL;
        assert_eq!(
            font.wrap("Missing cache invalidation", font.width("Missing cache"), 3),
            ["Missing cache", "invalidation"]
        );

        let cut = font.wrap(&format!("{}-run-17", "x".repeat(300)), 80.0, 2);
        assert!(cut.len() == 2 && cut[1].contains('…') && cut[1].ends_with("run-17"), "{cut:?}");
        assert!(font.widest(&cut) <= 80.0);
    }
}
