//! Turning one cell into the value that its column holds.

use probe_model::schema::{Field, Kind, Presence};
use serde_json::Value;

use crate::problem::quoted;
use crate::{date, limits};

/// How R, pandas and SQL tools spell an empty cell.
const EMPTY_WORDS: &[&str] = &["na", "n/a", "nan", "nat", "null", "<na>", "#n/a"];
const LARGEST_COUNT: f64 = u32::MAX as f64;

/// `commas_are_decimal` holds for files whose writers may mean 1.5 by "1,5".
pub(crate) fn parse(field: &Field, cell: Value, commas_are_decimal: bool) -> Result<Value, String> {
    limits::check_cell(Some(field.kind), &cell)?;
    let is_typed_number = cell.is_number();
    let text = match cell {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(_) | Value::Object(_) if field.kind != Kind::Prose => {
            return Err(format!("{} is a list or an object, where a single value belongs", quoted(&cell.to_string())));
        }
        // Spreadsheets and pandas store the id 12 as 12.0.
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    };
    if field.kind == Kind::Prose {
        return Ok(if text.is_empty() { Value::Null } else { text.into() });
    }
    let mut text = text.trim();
    if is_empty(field.kind, text) {
        match field.presence {
            Presence::Required => return Err("it is empty, and a value is required".to_owned()),
            Presence::Optional => return Ok(Value::Null),
            Presence::Default(default) => text = default,
        }
    }
    convert(field.kind, text, commas_are_decimal && !is_typed_number)
        .map_err(|cause| format!("{} {cause}", quoted(text)))
}

/// An id or a path may really be one of the words for nothing, and "null" may be a type of bug.
pub(crate) fn is_empty(kind: Kind, text: &str) -> bool {
    let is_word = EMPTY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    let can_be_word = matches!(kind, Kind::Id | Kind::Path) || kind == Kind::Label && text.eq_ignore_ascii_case("null");
    text.is_empty() || is_word && !can_be_word
}

fn convert(kind: Kind, text: &str, commas_are_decimal: bool) -> Result<Value, String> {
    Ok(match kind {
        Kind::Id | Kind::Label | Kind::Prose => text.into(),
        Kind::Level => text.to_lowercase().into(),
        Kind::Path => {
            let path = text.replace('\\', "/");
            Some(path.trim_start_matches("./")).filter(|path| !path.is_empty()).unwrap_or(".").into()
        }
        Kind::Choice(choices) => {
            let word = text.to_lowercase().replace([' ', '-'], "_");
            if !choices.contains(&word.as_str()) {
                return Err(format!("is not one of {}", choices.join(", ")));
            }
            word.into()
        }
        Kind::Flag => match text.to_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => true.into(),
            "false" | "no" | "0" | "0.0" => false.into(),
            _ => return Err("is not true or false (or 1 or 0)".to_owned()),
        },
        Kind::Integer { min } => whole_number(text, min, commas_are_decimal)?.into(),
        Kind::Number { min, max } => match number(text, commas_are_decimal)? {
            value if value < min => return Err(format!("is below {min}")),
            value if value > max => return Err(format!("is above {max}")),
            // Adding zero turns -0 into 0.
            value => (value + 0.0).into(),
        },
        Kind::Date => date::parse(text)?.into(),
    })
}

fn whole_number(text: &str, min: i64, commas_are_decimal: bool) -> Result<i64, String> {
    // In a count, 1,234 can only be a thousand and more. 1.000 could be that, or one.
    let value = match text {
        _ if is_grouped(text, '.') && text.len() <= 7 && text.ends_with(".000") => Err(AMBIGUOUS.to_owned()),
        _ if is_grouped(text, ',') && !(commas_are_decimal && text.ends_with(",000")) => number(text, false),
        _ => number(text, commas_are_decimal),
    }?;
    match value {
        _ if value.fract() != 0.0 => Err("is not a whole number".to_owned()),
        _ if value < min as f64 => Err(format!("is below {min}")),
        _ if value > LARGEST_COUNT => Err(format!("is above {LARGEST_COUNT}")),
        _ => Ok(value as i64),
    }
}

const AMBIGUOUS: &str =
    "could hold decimals or thousands; write it without a thousands separator, with a point for decimals";

fn number(text: &str, commas_are_decimal: bool) -> Result<f64, String> {
    let text = text.trim_matches(['$', ' ']).replace('−', "-").replace(['\u{a0}', '\u{202f}'], "");
    let plain = match (text.rfind(','), text.rfind('.')) {
        (None, _) => text,
        (Some(comma), Some(point)) if comma < point && is_grouped(&text[..point], ',') => text.replace(',', ""),
        (Some(comma), Some(_)) if is_grouped(&text[..comma], '.') => text.replace('.', "").replace(',', "."),
        (Some(_), None) if is_grouped(&text, ',') && commas_are_decimal && text.len() <= 7 => {
            return Err(AMBIGUOUS.to_owned());
        }
        (Some(_), None) if is_grouped(&text, ',') => text.replace(',', ""),
        (Some(_), _) => text.replace(',', "."),
    };
    plain.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| "is not a number".to_owned())
}

/// Whether the text is digits in groups of three, such as 12,345.
fn is_grouped(text: &str, separator: char) -> bool {
    let groups: Vec<&str> = text.split(separator).collect();
    let are_digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    groups.len() > 1 && are_digits && leads && groups[1..].iter().all(|group| group.len() == 3)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(kind: Kind, cell: Value, commas_are_decimal: bool) -> Result<Value, String> {
        parse(&Field { name: "x", kind, presence: Presence::Optional }, cell, commas_are_decimal)
    }

    #[test]
    fn ids_are_never_retyped() {
        for id in ["007", "1e3", "12.0", "NA", "true"] {
            assert_eq!(read(Kind::Id, json!(id), false), Ok(json!(id)));
        }
        assert_eq!(read(Kind::Id, json!(100.0), false), Ok(json!("100")));
    }

    #[test]
    fn numbers_are_read_as_their_writers_meant() {
        let amount = Kind::Number { min: 0.0, max: f64::MAX };
        for (text, value) in
            [("12,5", 12.5), ("0,125", 0.125), ("1.234,5", 1234.5), ("$1,185.50", 1185.5), ("1e-3", 0.001)]
        {
            assert_eq!(read(amount, json!(text), true), Ok(json!(value)), "{text}");
        }
        assert_eq!(read(amount, json!("1,185"), false), Ok(json!(1185.0)));
        assert!(read(amount, json!("1,185"), true).unwrap_err().contains("decimals or thousands"));
        assert!(read(amount, json!("inf"), false).is_err());
    }

    #[test]
    fn counts_may_be_written_as_pandas_writes_them() {
        let count = Kind::Integer { min: 0 };
        assert_eq!(read(count, json!("12.0"), false), Ok(json!(12)));
        assert_eq!(read(count, json!("1,234"), true), Ok(json!(1234)));
        assert_eq!(read(count, json!("NaN"), false), Ok(Value::Null));
        for text in ["12.5", "-1", "1.000", "1e30"] {
            assert!(read(count, json!(text), false).is_err(), "{text}");
        }
    }
}
