use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use probe_model::display::fixed;

use crate::font::Font;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Plain,
    /// Ticks fall on whole numbers only.
    Count,
    /// A share, labelled as a percentage.
    Percent,
    Dollars,
}

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub title: String,
    unit: Unit,
    logarithmic: bool,
    includes_zero: bool,
    low: f64,
    high: f64,
}

impl Axis {
    /// An axis that spans just its data.
    pub fn new(title: impl Into<String>, unit: Unit) -> Self {
        Self {
            title: title.into(),
            unit,
            logarithmic: false,
            includes_zero: false,
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
        }
    }

    pub fn with_zero(self) -> Self {
        Self { includes_zero: true, ..self }
    }

    pub fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    pub fn spanning(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().for_each(|value| self.include(value));
        self
    }

    pub fn include(&mut self, value: f64) {
        if self.can_show(value) {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
    }

    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.logarithmic)
    }

    /// Lays the axis from `start` to `end`, with `margin` points kept clear of the data at each open end.
    pub fn scale(&self, start: f64, end: f64, margin: f64) -> Scale {
        let (mut low, mut high) = match self.low <= self.high {
            true if self.logarithmic => (self.low.log10(), self.high.log10()),
            true => (self.low, self.high),
            false => (0.0, 0.0),
        };
        if self.includes_zero {
            (low, high) = (low.min(0.0), high.max(0.0));
        }
        let is_anchored = self.includes_zero && low == 0.0;
        let least = if self.logarithmic {
            0.7
        } else if self.unit == Unit::Count {
            1.0
        } else {
            0.01
        };
        if high - low < least {
            let missing = least - (high - low);
            let below = if is_anchored { 0.0 } else { missing / 2.0 };
            (low, high) = (low - below, high + missing - below);
        }
        let padding = (high - low) * margin / ((end - start).abs() - 2.0 * margin).max(1.0);
        let can_be_negative = self.logarithmic || self.low < 0.0;
        let (low, high) = (if is_anchored { low } else { low - padding }, high + padding);
        Scale { low, high, start, end, unit: self.unit, logarithmic: self.logarithmic, can_be_negative }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    /// In logarithms, on a logarithmic axis.
    low: f64,
    high: f64,
    pub start: f64,
    end: f64,
    unit: Unit,
    logarithmic: bool,
    can_be_negative: bool,
}

pub(crate) struct Tick {
    pub at: f64,
    pub label: String,
}

impl Scale {
    pub fn at(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.max(f64::MIN_POSITIVE).log10() } else { value };
        self.start + (self.end - self.start) * ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// As many round values as can be labelled, side by side or one above another.
    pub fn ticks(&self, side_by_side: bool) -> Vec<Tick> {
        let room = |tick: &Tick| if side_by_side { Font::SMALL.width(&tick.label) + 6.0 } else { 14.0 };
        let fit = |ticks: &Vec<Tick>| {
            ticks.windows(2).all(|pair| (pair[1].at - pair[0].at).abs() >= (room(&pair[0]) + room(&pair[1])) / 2.0)
        };
        let most = (((self.end - self.start).abs() / 17.0) as usize).clamp(5, 11);
        let candidates = (1..=most).rev().map(|count| self.label(&self.round_values(count)));
        candidates.filter(|ticks| !ticks.is_empty()).find(fit).unwrap_or_default()
    }

    fn round_values(&self, most: usize) -> Vec<f64> {
        if !self.logarithmic {
            // Shares are rounded as the percentages that they are labelled with.
            let factor = if self.unit == Unit::Percent { 100.0 } else { 1.0 };
            let mut values = RangedCoordf64::from(self.low * factor..self.high * factor).key_points(most);
            values.retain(|value| {
                (self.unit != Unit::Count || (value - value.round()).abs() < 1e-9)
                    && (self.can_be_negative || *value > -1e-9)
            });
            values.retain(|value| self.unit != Unit::Percent || *value < 100.0 + 1e-9);
            return values.into_iter().map(|value| value / factor).collect();
        }
        let with = |steps: &[f64], stride: usize| -> Vec<f64> {
            let decades =
                (self.low.floor() as i32..=self.high.ceil() as i32).filter(|decade| decade % stride as i32 == 0);
            let values = decades.flat_map(|decade| steps.iter().map(move |step| step * 10_f64.powi(decade)));
            values.filter(|value| (self.low..=self.high).contains(&value.log10())).collect()
        };
        let mut choices = [with(&[1.0, 2.0, 5.0], 1), with(&[1.0, 3.0], 1)]
            .into_iter()
            .chain((1..40).map(|stride| with(&[1.0], stride)));
        choices.find(|values| values.len() <= most).unwrap_or_default()
    }

    fn label(&self, values: &[f64]) -> Vec<Tick> {
        let shown = |value: f64| if self.unit == Unit::Percent { 100.0 * value } else { value };
        let is_whole = |number: f64| (number - number.round()).abs() < 1e-6 * number.abs().clamp(1e-3, 1.0);
        let decimals =
            |value: f64| (0..8).find(|&places| is_whole(shown(value) * 10_f64.powi(places))).unwrap_or(8) as usize;
        let shared = values.iter().map(|&value| decimals(value)).max().unwrap_or(0);
        let tick = |&value: &f64| {
            let number = fixed(shown(value), if self.logarithmic { decimals(value) } else { shared });
            Tick { at: self.at(value), label: if self.unit == Unit::Dollars { format!("${number}") } else { number } }
        };
        values.iter().map(tick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, length: f64) -> Vec<String> {
        axis.scale(0.0, length, 4.0).ticks(true).into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round_and_spelled_alike() {
        assert_eq!(labels(Axis::new("", Unit::Count).with_zero().spanning([1.0]), 500.0), ["0", "1"]);
        assert_eq!(
            labels(Axis::new("", Unit::Percent).with_zero().spanning([0.208]), 120.0),
            ["0", "5", "10", "15", "20"]
        );
        assert_eq!(
            labels(Axis::new("", Unit::Plain).spanning([-0.21, 0.21]), 120.0),
            ["−0.2", "−0.1", "0.0", "0.1", "0.2"]
        );
        assert_eq!(
            labels(Axis::new("", Unit::Dollars).logarithmic().spanning([0.08, 1185.0]), 150.0),
            ["$0.1", "$1", "$10", "$100", "$1,000"]
        );
    }

    #[test]
    fn one_value_or_none_still_gives_a_scale() {
        for values in [vec![], vec![0.0], vec![0.3, 0.3], vec![f64::NAN]] {
            for axis in [
                Axis::new("", Unit::Percent),
                Axis::new("", Unit::Count).with_zero(),
                Axis::new("", Unit::Dollars).logarithmic(),
            ] {
                let scale = axis.spanning(values.clone()).scale(0.0, 100.0, 4.0);
                assert!(scale.at(0.3).is_finite() && !scale.ticks(true).is_empty(), "{scale:?}");
            }
        }
    }
}
