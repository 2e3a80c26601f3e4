//! Axes: their units, their ranges and their ticks.

use crate::runner::Measure;
use crate::study::Estimate;
use crate::units::{Dimension, grouped, significant};

/// Positive values that differ by this factor get a logarithmic axis, unless the caller decides.
const LOG_RATIO: f64 = 30.0;
const SI_PREFIXES: [&str; 11] = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];

/// What the numbers on an axis measure. Each [`Measure`] and [`Dimension`] has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Seconds, or parts of one.
    Seconds,
    /// This symbol, with an SI prefix from kilo up.
    Prefixed(&'static str),
    /// A part of a whole, shown in percent.
    Share,
    /// Whole numbers.
    Count,
    /// Any other number.
    Plain,
}

impl From<Measure> for Unit {
    fn from(measure: Measure) -> Self {
        match measure {
            Measure::Time => Self::Seconds,
            Measure::Work => Dimension::Work.into(),
            Measure::Size => Dimension::Size.into(),
            Measure::Energy => Self::Prefixed("J"),
            Measure::Count => Self::Count,
            Measure::Share => Self::Share,
            Measure::Number => Self::Plain,
        }
    }
}

impl From<Dimension> for Unit {
    fn from(dimension: Dimension) -> Self {
        match dimension {
            Dimension::Time => Self::Seconds,
            Dimension::Speed => Self::Prefixed("flop/s"),
            Dimension::Work => Self::Prefixed("flop"),
            Dimension::Bandwidth => Self::Prefixed("B/s"),
            Dimension::Size => Self::Prefixed("B"),
            Dimension::Number => Self::Plain,
        }
    }
}

impl Unit {
    /// The multiple of the unit that suits a value, and its symbol.
    pub(crate) fn multiple(self, value: f64) -> (f64, String) {
        let prefixed = |symbol: &str, least: i32, most: i32| {
            let power = if value == 0.0 { 0 } else { ((value.abs() * 1.00005).log10() / 3.0).floor() as i32 };
            let power = power.clamp(least, most);
            (1000f64.powi(power), format!("{}{symbol}", SI_PREFIXES[(power + 4) as usize]))
        };
        match self {
            Self::Seconds => prefixed("s", -4, 0),
            Self::Prefixed(symbol) => prefixed(symbol, 0, 6),
            Self::Share => (0.01, "%".into()),
            Self::Count | Self::Plain => (1.0, String::new()),
        }
    }

    /// A value, rounded, with its unit.
    pub(crate) fn show(self, value: f64) -> String {
        let (factor, symbol) = self.multiple(value);
        let value = value / factor;
        let number = if (1e4..1e15).contains(&value) { grouped(value.round() as u64) } else { significant(value) };
        if symbol.is_empty() || self == Self::Share { number + &symbol } else { format!("{number} {symbol}") }
    }

    /// A mean with its interval.
    pub(super) fn show_estimate(self, estimate: &Estimate) -> String {
        let mean = estimate.mean.map(|mean| self.show(mean)).unwrap_or_default();
        match estimate.half_width().filter(|half| *half > 0.0) {
            Some(half) => format!("{mean} ± {}", self.show(half)),
            None => mean,
        }
    }
}

/// How values are spread along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Logarithmic where all values are positive and differ by a factor of 30 or more.
    #[default]
    Auto,
    /// Equal differences take equal room.
    Linear,
    /// Equal ratios take equal room. It gives way to a linear one where a value is not positive.
    Log,
}

/// One side of a chart.
#[derive(Clone, Debug)]
pub struct Axis {
    /// What it shows, without the unit.
    pub title: String,
    /// What its numbers measure.
    pub unit: Unit,
    /// How they are spread.
    pub scale: Scale,
}

/// An axis that has been fitted to its values.
#[derive(Clone, Debug)]
pub(crate) struct Ruler {
    /// With the unit, where the ticks lack it.
    pub title: String,
    pub low: f64,
    pub high: f64,
    pub is_log: bool,
    /// Minor ticks have an empty label.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// One that picks its own scale. In the title, `_` becomes a space.
    pub fn new(title: &str, unit: impl Into<Unit>) -> Self {
        Self { title: title.replace('_', " "), unit: unit.into(), scale: Scale::Auto }
    }

    /// The same, with this scale.
    #[must_use]
    pub fn scaled(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Fits it to values, which decide the scale, and to the ends of their intervals. It has about `steps` steps.
    pub(crate) fn fit(&self, values: &[f64], ends: &[f64], steps: f64) -> Ruler {
        let (least, most) = range(values.iter().copied());
        let is_log =
            least > 0.0 && (self.scale == Scale::Log || self.scale == Scale::Auto && most >= LOG_RATIO * least);
        let (least, most) = range(values.iter().chain(ends.iter().filter(|end| !is_log || **end > 0.0)).copied());
        if is_log {
            return self.logarithmic(least, most, steps);
        }
        // An axis that starts near 0 might as well show it, which keeps ratios honest.
        let (least, most) = (if least > 0.6 * most && least < most { least } else { least.min(0.0) }, most.max(0.0));
        let most = if most - least > 1e-9 * most.abs() { most } else { least + least.abs().max(1.0) };
        let step = self.step(most - least, steps);
        self.linear((least / step + 1e-9).floor() * step, (most / step - 1e-9).ceil() * step, step)
    }

    /// A linear one from 0 to exactly `end`.
    pub(crate) fn span(&self, end: f64, steps: f64) -> Ruler {
        self.linear(0.0, end, self.step(end, steps))
    }

    fn step(&self, span: f64, steps: f64) -> f64 {
        let rough = if self.unit == Unit::Count { (span / steps).max(1.0) } else { span / steps };
        let power = 10f64.powf(rough.log10().floor());
        power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= 0.8 * rough).unwrap_or(10.0)
    }

    fn linear(&self, low: f64, high: f64, step: f64) -> Ruler {
        let (factor, symbol) = self.unit.multiple(high.abs().max(low.abs()));
        let decimals = (-(step / factor * 1.001).log10().floor()).max(0.0) as usize;
        let label = |value: f64| match value / factor + 0.0 {
            shown if decimals > 12 || shown.abs() >= 1e12 => significant(shown),
            shown if decimals == 0 && high / factor >= 1e4 && shown >= 0.0 => grouped(shown.round() as u64),
            shown => format!("{shown:.decimals$}"),
        };
        let numbers = (low / step).round() as i64..=(high / step + 1e-6).floor() as i64;
        let ticks = numbers.map(|number| number as f64 * step).map(|value| (value, label(value))).collect();
        let title = if symbol.is_empty() { self.title.clone() } else { format!("{} ({symbol})", self.title) };
        Ruler { title, low, high, is_log: false, ticks }
    }

    fn logarithmic(&self, least: f64, most: f64, steps: f64) -> Ruler {
        let decades = (most / least).log10();
        let margin = 10f64.powf(if decades < 0.1 { 0.4 } else { 0.03 * decades });
        let (low, high) = (least / margin, most * margin);
        let stride = (decades / steps).ceil().max(1.0) as i32;
        let mut ticks = Vec::new();
        for power in (low.log10().floor() as i32..=high.log10().floor() as i32).filter(|power| power % stride == 0) {
            for digit in 1..if decades <= 5.0 { 10 } else { 2 } {
                let value = f64::from(digit) * 10f64.powi(power);
                let is_named = digit == 1 || decades < 0.7 || decades <= 2.3 && matches!(digit, 2 | 5);
                if (low..=high).contains(&value) {
                    ticks.push((value, if is_named { self.unit.show(value) } else { String::new() }));
                }
            }
        }
        Ruler { title: self.title.clone(), low, high, is_log: true, ticks }
    }
}

impl Ruler {
    /// Where a value is, from 0 at the low end to 1 at the high one.
    pub fn place(&self, value: f64) -> f64 {
        let value = value.clamp(self.low, self.high);
        if self.is_log {
            (value / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        }
    }
}

/// The least and the greatest of the finite values; both 0 if there is none.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    // Within these magnitudes, neither the difference nor the ratio of two values overflows.
    let tamed = |value: f64| if value == 0.0 { 0.0 } else { value.abs().clamp(1e-100, 1e100).copysign(value) };
    let ranges = values.filter(|value| value.is_finite()).map(|value| (tamed(value), tamed(value)));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}
