//! The widths that venues set figures at, from their style files.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct Venue {
    pub name: &'static str,
    pub title: &'static str,
    pub inches: f64,
}

const fn venue(name: &'static str, title: &'static str, inches: f64) -> Venue {
    Venue { name, title, inches }
}

/// A two-column venue's name alone means one column, and NAME-full means both.
pub const VENUES: &[Venue] = &[
    venue("neurips", "NeurIPS", 5.5),
    venue("iclr", "ICLR", 5.5),
    venue("icml", "ICML, one column", 3.25),
    venue("icml-full", "ICML, both columns", 6.75),
    venue("aistats", "AISTATS, one column", 3.25),
    venue("aistats-full", "AISTATS, both columns", 6.75),
    venue("aaai", "AAAI, one column", 3.3),
    venue("aaai-full", "AAAI, both columns", 6.975),
    venue("tmlr", "TMLR", 6.5),
    venue("jmlr", "JMLR", 6.0),
    venue("acl", "ACL, one column", 3.03),
    venue("acl-full", "ACL, both columns", 6.3),
    venue("acm", "ACM sigconf, one column", 3.34),
    venue("acm-full", "ACM sigconf, both columns", 7.01),
    venue("acmsmall", "ACM acmsmall", 5.48),
    venue("ieee", "IEEEtran, one column", 3.49),
    venue("ieee-full", "IEEEtran, both columns", 7.14),
];

pub const DEFAULT_INCHES: f64 = 5.5;
const NARROWEST: f64 = 2.5;
const WIDEST: f64 = 30.0;

pub fn names() -> String {
    VENUES.iter().map(|venue| venue.name).collect::<Vec<_>>().join(", ")
}

pub fn width_of(name: &str) -> Result<f64, String> {
    let venue = VENUES.iter().find(|venue| venue.name.eq_ignore_ascii_case(name));
    venue.map(|venue| venue.inches).ok_or_else(|| format!("there is no venue {name:?}; the venues are {}", names()))
}

/// Inches from "3.25in", "8.2cm", "82mm", TeX's "241pt" or PDF's "234bp". A bare number is inches.
pub fn parse_width(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let units = [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.27), ("bp", 72.0), ("", 1.0)];
    let inches =
        units.iter().find_map(|(unit, per_inch)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? / per_inch));
    match inches {
        Some(inches) if (NARROWEST..=WIDEST).contains(&inches) => Ok(inches),
        Some(_) => Err(format!(
            "{text} is outside {NARROWEST}in to {WIDEST}in, the widths at which text of 7 pt and more can be laid out"
        )),
        None => Err(format!("{text:?} is not a width; write it as 3.25in, 8.2cm, 82mm or 241pt")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tex_point_is_not_a_pdf_point() {
        assert_eq!(parse_width("361.35pt").map(|inches| (inches * 1e6).round()), Ok(5e6));
        assert_eq!(parse_width("360bp"), Ok(5.0));
        assert_eq!(parse_width(" 12.7 CM"), Ok(5.0));
        assert!(parse_width("NaN").is_err() && parse_width("1in").is_err() && parse_width("wide").is_err());
    }
}
