//! Tokens by class, and what they cost.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Billed tokens. The classes are disjoint: each token stands in exactly one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Usage {
    #[ts(type = "number")]
    pub input: u64,
    #[ts(type = "number")]
    pub cache_read: u64,
    #[ts(type = "number")]
    pub cache_write: u64,
    #[ts(type = "number")]
    pub cache_write_hour: u64,
    #[ts(type = "number")]
    pub output: u64,
    #[ts(type = "number")]
    pub reasoning: u64,
}

impl Usage {
    pub fn all_input(&self) -> u64 {
        [self.cache_read, self.cache_write, self.cache_write_hour].into_iter().fold(self.input, u64::saturating_add)
    }

    pub fn all_output(&self) -> u64 {
        self.output.saturating_add(self.reasoning)
    }
}

impl Add for Usage {
    type Output = Usage;

    fn add(self, other: Usage) -> Usage {
        Usage {
            input: self.input.saturating_add(other.input),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            cache_write_hour: self.cache_write_hour.saturating_add(other.cache_write_hour),
            output: self.output.saturating_add(other.output),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Usage>>(usages: I) -> Usage {
        usages.fold(Usage::default(), Add::add)
    }
}

/// US dollars per million tokens. Reasoning costs `output`, and a cache class without a price costs `input`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub cache_write_hour: Option<f64>,
    /// The share of the price that a batch costs: a half unless given.
    pub batch_factor: Option<f64>,
}

const MILLION: f64 = 1e6;

impl Prices {
    pub fn cost(&self, usage: &Usage) -> f64 {
        let [read, write, write_hour] = self.cache_prices();
        let classes = [
            (usage.input, self.input),
            (usage.cache_read, read),
            (usage.cache_write, write),
            (usage.cache_write_hour, write_hour),
            (usage.all_output(), self.output),
        ];
        classes.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / MILLION
    }

    pub fn batch_cost(&self, usage: &Usage) -> f64 {
        self.cost(usage) * self.batch_factor.unwrap_or(0.5)
    }

    /// The most that these tokens can cost, whichever class the provider puts the input in.
    pub fn most(&self, input_tokens: u64, output_tokens: u64) -> f64 {
        let dearest = self.cache_prices().into_iter().fold(self.input, f64::max);
        (input_tokens as f64 * dearest + output_tokens as f64 * self.output) / MILLION
    }

    pub fn check(&self) -> Result<(), String> {
        let [read, write, write_hour] = self.cache_prices();
        let prices = [
            ("input", self.input),
            ("output", self.output),
            ("cache_read", read),
            ("cache_write", write),
            ("cache_write_hour", write_hour),
        ];
        if let Some((class, price)) = prices.iter().find(|(_, price)| !price.is_finite() || *price < 0.0) {
            return Err(format!("the {class} price has to be zero or more, not {price}"));
        }
        match self.batch_factor {
            Some(factor) if !(0.0..=1.0).contains(&factor) => {
                Err(format!("batch_factor has to be between 0 and 1, not {factor}"))
            }
            _ => Ok(()),
        }
    }

    fn cache_prices(&self) -> [f64; 3] {
        [self.cache_read, self.cache_write, self.cache_write_hour].map(|price| price.unwrap_or(self.input))
    }
}
