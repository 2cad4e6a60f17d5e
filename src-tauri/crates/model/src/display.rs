//! How numbers and text are spelled for people, the same in figures, tables and sentences.

/// Stands for a value that is unknown or undefined.
pub const DASH: &str = "–";
const MINUS: char = '−';

/// A number with fixed decimals, grouped thousands and a true minus sign.
pub fn fixed(value: f64, decimals: usize) -> String {
    // Halves round away from zero, as readers expect: 6.25 is 6.3. The nudge absorbs binary error.
    let digits = format!("{:.decimals$}", value.abs() * (1.0 + 4.0 * f64::EPSILON));
    let whole = digits.find('.').unwrap_or(digits.len());
    let mut text = String::new();
    if value < 0.0 && digits.bytes().any(|digit| matches!(digit, b'1'..=b'9')) {
        text.push(MINUS);
    }
    for (at, digit) in digits.char_indices() {
        if at > 0 && at < whole && (whole - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub fn count(value: usize) -> String {
    fixed(value as f64, 0)
}

/// A count that may be a mean over runs.
pub fn mean_count(value: f64) -> String {
    fixed(value, usize::from(value.fract() != 0.0 && value < 1000.0))
}

/// A share as a percentage, without the sign.
pub fn percent(share: f64) -> String {
    fixed(100.0 * share, 1)
}

/// A share as a percentage with its sign, or a dash.
pub fn share(value: Option<f64>) -> String {
    or_dash(value, |share| format!("{}%", percent(share)))
}

/// A difference of shares, in signed percentage points.
pub fn points(difference: f64) -> String {
    let text = percent(difference);
    if difference > 0.0 && text != "0.0" { format!("+{text}") } else { text }
}

pub fn money(usd: f64) -> String {
    let decimals = match usd {
        _ if usd >= 10.0 || usd.fract() == 0.0 => 0,
        _ if usd >= 0.01 => 2,
        _ => 4,
    };
    format!("${}", fixed(usd, decimals))
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { fixed(p, 3) }
}

pub fn or_dash<T>(value: Option<T>, spell: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| DASH.to_owned(), spell)
}

/// "1 run", "2 runs", "3 repositories".
pub fn counted(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ies", count(number)),
        None if noun.ends_with('s') || noun.ends_with("ch") => format!("{} {noun}es", count(number)),
        None => format!("{} {noun}s", count(number)),
    }
}

/// "a, b and c", cut short after six names.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 6;
    let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    if names.len() > MOST {
        let more = names.split_off(MOST - 1).len();
        names.push(format!("{more} more"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Untrusted text as one line, with nothing that a terminal or an XML parser would act on.
pub fn one_line(text: &str) -> String {
    text.chars()
        .map(|character| match character {
            _ if character.is_whitespace() => ' ',
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
            _ if character.is_control() => '\u{fffd}',
            _ => character,
        })
        .collect()
}

/// The first `most` characters, with an ellipsis where more followed.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_halves_round_up() {
        assert_eq!(fixed(1_234_567.891, 2), "1,234,567.89");
        assert_eq!(fixed(-999.96, 1), "−1,000.0");
        assert_eq!(percent(1.0 / 16.0), "6.3");
        assert_eq!(percent(0.1235), "12.4");
        assert_eq!(fixed(122.85, 1), "122.9");
    }

    #[test]
    fn a_difference_that_rounds_to_zero_has_no_sign() {
        assert_eq!([-0.0004, 0.0004, 0.086, -0.103].map(points), ["0.0", "0.0", "+8.6", "−10.3"]);
    }

    #[test]
    fn nouns_and_lists_read_as_english() {
        assert_eq!(counted(1, "repository"), "1 repository");
        assert_eq!(counted(2_000, "repository"), "2,000 repositories");
        assert_eq!(counted(0, "pass"), "0 passes");
        assert_eq!(listed(["a", "b", "c"]), "a, b and c");
        assert_eq!(listed(["a", "b", "c", "d", "e", "f", "g"]), "a, b, c, d, e and 2 more");
    }

    #[test]
    fn terminal_escapes_do_not_survive() {
        assert_eq!(one_line("a\u{1b}[2J\nb"), "a\u{fffd}[2J b");
    }
}
