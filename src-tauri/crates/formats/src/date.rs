//! Dates in their usual spellings, brought to ISO 8601 at the precision that they came with.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat};

const WITH_ZONE: &[&str] =
    &["%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f %#z", "%Y-%m-%dT%H:%M:%S%.f%#z", "%a %b %e %H:%M:%S %Y %z"];
const DAYS: &[&str] =
    &["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y", "%B %d %Y"];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y"];
const TIMES: &[&str] = &["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

pub(crate) fn parse(text: &str) -> Result<String, &'static str> {
    let zoned = (DateTime::parse_from_rfc3339(text).ok())
        .or_else(|| DateTime::parse_from_rfc2822(text).ok())
        .or_else(|| WITH_ZONE.iter().find_map(|format| DateTime::parse_from_str(text, format).ok()));
    if let Some(moment) = zoned.filter(|moment| is_plausible(moment.date_naive())) {
        return Ok(moment.to_rfc3339_opts(SecondsFormat::AutoSi, true));
    }
    if let Some(month) = month(text) {
        return Ok(month.format("%Y-%m").to_string());
    }
    let text = text.strip_suffix(" UTC").unwrap_or(text);
    match (local(text, DAYS).or_else(|| from_digits(text)), local(text, DAY_FIRST), local(text, MONTH_FIRST)) {
        (None, Some(one), Some(other)) if one != other => Err("could be day or month first; write it as YYYY-MM-DD"),
        (Some(moment), ..) | (_, Some(moment), _) | (.., Some(moment)) => Ok(spell(moment)),
        _ => Err("is not a date; write it as YYYY-MM-DD, with a time if you like"),
    }
}

/// Spreadsheets and pandas give every plain date a midnight, which says nothing.
pub(crate) fn spell(moment: NaiveDateTime) -> String {
    moment.format(if moment.time() == NaiveTime::MIN { "%Y-%m-%d" } else { "%Y-%m-%dT%H:%M:%S%.f" }).to_string()
}

/// Rules out two-digit years, which would be read as the first century's.
fn is_plausible(date: NaiveDate) -> bool {
    (1900..=2200).contains(&date.year())
}

fn month(text: &str) -> Option<NaiveDate> {
    let first_of = |format: &&str| NaiveDate::parse_from_str(&format!("{text}|1"), &format!("{format}|%d")).ok();
    ["%Y-%m", "%Y/%m", "%m/%Y", "%B %Y"].iter().filter_map(first_of).find(|date| is_plausible(*date))
}

fn local(text: &str, day_formats: &[&str]) -> Option<NaiveDateTime> {
    day_formats.iter().find_map(|format| {
        let (day, rest) = NaiveDate::parse_and_remainder(text, format).ok().filter(|(day, _)| is_plausible(*day))?;
        let time = rest.trim_start_matches(['T', ' ', ',']);
        let time = if time.is_empty() {
            NaiveTime::MIN
        } else {
            TIMES.iter().find_map(|format| NaiveTime::parse_from_str(time, format).ok())?
        };
        Some(day.and_time(time))
    })
}

/// 20250131, or the Unix time in seconds as git writes it or in milliseconds as pandas does.
fn from_digits(text: &str) -> Option<NaiveDateTime> {
    let digits = text.strip_suffix(".0").unwrap_or(text);
    let number: u64 = digits.parse().ok()?;
    match digits.len() {
        8 => local(digits, &["%Y%m%d"]),
        9 | 10 => DateTime::from_timestamp(number as i64, 0).map(|moment| moment.naive_utc()),
        12 | 13 => DateTime::from_timestamp_millis(number as i64).map(|moment| moment.naive_utc()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn usual_spellings_give_one_date() {
        let spellings = [
            "2025-03-14",
            "2025/3/14",
            "14.03.2025",
            "14/03/2025",
            "3/14/2025",
            "14 March 2025",
            "Mar 14, 2025",
            "20250314",
        ];
        for text in spellings.into_iter().chain(["2025-03-14 00:00:00", "1741910400", "1741910400000"]) {
            assert_eq!(parse(text).as_deref(), Ok("2025-03-14"), "{text}");
        }
    }

    #[test]
    fn zones_and_precision_are_kept_and_parsing_again_changes_nothing() {
        for (text, iso) in [
            ("2025-03-14 09:30:00 +0100", "2025-03-14T09:30:00+01:00"),
            ("Fri Mar 14 09:30:00 2025 +0000", "2025-03-14T09:30:00Z"),
            ("2025-03-14 9:30 PM", "2025-03-14T21:30:00"),
            ("January 2026", "2026-01"),
        ] {
            assert_eq!(parse(text).as_deref(), Ok(iso));
            assert_eq!(parse(iso).as_deref(), Ok(iso));
        }
    }

    #[test]
    fn an_ambiguous_date_is_not_guessed() {
        assert!(parse("03/04/2025").unwrap_err().contains("day or month first"));
        assert!(parse("14/03/25").is_err());
        assert!(parse("2025-02-30").is_err());
    }
}
