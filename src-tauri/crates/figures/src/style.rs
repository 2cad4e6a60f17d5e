//! Colours and markers. A model keeps one colour everywhere, and effort sets its marker.

use indexmap::{IndexMap, IndexSet};
use plotters::style::RGBColor;
use probe_model::facts::Run;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) type Colour = RGBColor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

const fn hex(code: u32) -> Colour {
    RGBColor((code >> 16) as u8, (code >> 8) as u8, code as u8)
}

/// From Paul Tol's vibrant and muted schemes, which hold up under colour blindness.
const SERIES: [u32; 12] = [
    0x0077bb, 0xee7733, 0x009988, 0xcc3311, 0xaa4499, 0x999933, 0x332288, 0x33bbee, 0x117733, 0xee3377, 0x882255,
    0x777777,
];

/// `share` of the way from one colour to another.
pub(crate) fn blend(from: Colour, to: Colour, share: f64) -> Colour {
    let channel = |from: u8, to: u8| (f64::from(from) + share * (f64::from(to) - f64::from(from))).round() as u8;
    RGBColor(channel(from.0, to.0), channel(from.1, to.1), channel(from.2, to.2))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette {
    theme: Theme,
    pub paper: Colour,
    pub ink: Colour,
    pub muted: Colour,
    pub grid: Colour,
    pub band: Colour,
    pub warning: Colour,
}

impl Palette {
    pub fn new(theme: Theme) -> Self {
        let [paper, ink, muted, grid, band, warning] = match theme {
            Theme::Light => [0xffffff, 0x1c2127, 0x5f6b78, 0xdfe3e8, 0xf1f3f5, 0xa84300],
            Theme::Dark => [0x171b21, 0xe4e8ed, 0x9aa5b1, 0x323943, 0x222830, 0xf2a65a],
        }
        .map(hex);
        Self { theme, paper, ink, muted, grid, band, warning }
    }

    pub fn series(self, index: usize) -> Colour {
        let colour = hex(SERIES[index % SERIES.len()]);
        // The darker a colour is, the more it has to be lifted off a dark ground.
        if self.theme == Theme::Dark {
            blend(colour, hex(0xffffff), (0.5 - 1.3 * luminance(colour)).max(0.12))
        } else {
            colour
        }
    }

    pub fn faint(self, colour: Colour) -> Colour {
        blend(colour, self.paper, 0.58)
    }

    /// The heatmap's fill at 0 to 1, and the ink that reads on it. Lightness alone carries the order.
    pub fn heat(self, level: f64) -> (Colour, Colour) {
        let level = level.clamp(0.0, 1.0);
        let fill = match self.theme {
            Theme::Light => colorous::YELLOW_GREEN_BLUE.eval_continuous(0.02 + 0.9 * level),
            Theme::Dark => colorous::CIVIDIS.eval_continuous(level),
        };
        let fill = RGBColor(fill.r, fill.g, fill.b);
        (fill, hex(if luminance(fill) > 0.27 { 0x10141a } else { 0xffffff }))
    }
}

fn luminance(colour: Colour) -> f64 {
    let linear = |channel: u8| (f64::from(channel) / 255.0).powf(2.2);
    0.2126 * linear(colour.0) + 0.7152 * linear(colour.1) + 0.0722 * linear(colour.2)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Circle,
    Square,
    Diamond,
    Up,
    Down,
    Star,
    /// A short upright stroke.
    Tick,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Marker {
    pub shape: Shape,
    pub colour: Colour,
    pub radius: f64,
    pub hollow: bool,
}

impl Marker {
    pub fn new(shape: Shape, colour: Colour) -> Self {
        Self { shape, colour, radius: 2.5, hollow: false }
    }

    pub fn hollow(self) -> Self {
        Self { hollow: true, ..self }
    }

    pub fn sized(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of a dash and of the gap after it.
    pub dash: Option<(f64, f64)>,
}

impl Stroke {
    pub fn new(colour: Colour, width: f64) -> Self {
        Self { colour, width, dash: None }
    }

    pub fn dashed(self) -> Self {
        Self { dash: Some((3.5, 2.0)), ..self }
    }

    pub fn dotted(self) -> Self {
        Self { dash: Some((1.0, 1.6)), ..self }
    }
}

/// Efforts from least to most, each with its marker.
pub(crate) const EFFORTS: [(&str, Shape); 7] = [
    ("none", Shape::Square),
    ("minimal", Shape::Square),
    ("low", Shape::Down),
    ("medium", Shape::Circle),
    ("high", Shape::Up),
    ("xhigh", Shape::Diamond),
    ("max", Shape::Star),
];

/// Every configuration of a study. It ignores the filter, so that colours stay put when that changes.
#[derive(Clone, Debug, Default)]
pub struct Cast {
    roles: IndexMap<String, Role>,
}

#[derive(Clone, Debug)]
pub(crate) struct Role {
    pub model: String,
    pub effort: Option<String>,
    pub harness: Option<String>,
    colour: usize,
}

impl Role {
    /// Its place among [`EFFORTS`].
    pub fn effort_rank(&self) -> Option<usize> {
        EFFORTS.iter().position(|(name, _)| self.effort.as_deref() == Some(name))
    }
}

impl Cast {
    pub fn new(runs: &[Run]) -> Self {
        // Models with several runs are drawn most, so they get the first and most distinct colours.
        let mut models: Vec<&str> =
            runs.iter().map(Run::model_or_config).collect::<IndexSet<_>>().into_iter().collect();
        models.sort_by_cached_key(|model| {
            std::cmp::Reverse(runs.iter().filter(|run| run.model_or_config() == *model).count())
        });
        let mut roles = IndexMap::new();
        for run in runs {
            roles.entry(run.config.clone()).or_insert_with(|| Role {
                model: run.model_or_config().to_owned(),
                effort: run.effort.clone(),
                harness: run.harness.clone(),
                colour: models.iter().position(|model| *model == run.model_or_config()).unwrap_or(0),
            });
        }
        Self { roles }
    }

    pub(crate) fn role(&self, config: &str) -> Option<&Role> {
        self.roles.get(config)
    }

    /// Each of the configurations once, in the study's order.
    pub(crate) fn in_order<'c>(&self, configs: impl Iterator<Item = &'c str>) -> Vec<&'c str> {
        let mut configs: Vec<&str> = configs.collect::<IndexSet<_>>().into_iter().collect();
        configs.sort_by_key(|config| self.roles.get_index_of(*config).unwrap_or(usize::MAX));
        configs
    }

    pub(crate) fn marker(&self, config: &str, palette: Palette) -> Marker {
        let Some(role) = self.role(config) else { return Marker::new(Shape::Circle, palette.muted) };
        let unknown = if role.effort.is_some() { Shape::Square } else { Shape::Circle };
        Marker::new(role.effort_rank().map_or(unknown, |rank| EFFORTS[rank].1), palette.series(role.colour))
    }
}
