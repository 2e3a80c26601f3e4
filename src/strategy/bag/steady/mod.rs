//! The steady state: how fast the slaves can work through a bag if tasks may be cut at will.
//!
//! Sharing out the links in proportion to speed sorts the slaves into [`Tiers`], by the bytes that each can be fed per
//! flop. The tasks are sorted into [`Grade`]s by the bytes that they need per flop. Now price a flop at `t` bytes. A task
//! is worth `min(t × flops, bytes)`, and in a second a tier can do a worth of at most `min(t × speed, bandwidth)`. So
//! each `t` gives a least time for the bag, and where the routes form a tree the largest of those can be reached.

mod bound;
mod tiers;

pub(super) use self::bound::tightest_weights;
pub(crate) use self::bound::{Bound, Limit, lower_bound};
pub(super) use self::tiers::Tiers;
use crate::workload::bag::Task;

/// How the input and the result of a task add up to its volume.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weights {
    input: f64,
    result: f64,
}

impl Weights {
    /// As a link may carry them: both alike, or one with the acknowledgements of the other, or one alone.
    const CHOICES: [Self; 5] =
        [Self::new(1.0, 1.0), Self::new(1.0, 0.05), Self::new(0.05, 1.0), Self::new(1.0, 0.0), Self::new(0.0, 1.0)];

    const fn new(input: f64, result: f64) -> Self {
        Self { input, result }
    }

    pub fn volume(&self, task: &Task) -> f64 {
        self.input * task.bytes + self.result * task.result_bytes
    }

    pub fn times(self, factor: f64) -> Self {
        Self::new(factor * self.input, factor * self.result)
    }
}

/// Tasks with about the same bytes per flop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grade {
    pub flops: f64,
    pub volume: f64,
    /// The least and the most bytes per flop of any of them.
    pub range: [f64; 2],
}

/// Bytes per flop, kept away from 0 and infinity.
pub(super) fn intensity(flops: f64, volume: f64) -> f64 {
    if volume > 0.0 { (volume / flops).clamp(1e-30, 1e30) } else { 1e-30 }
}

/// Numbers the grades from 0 to `256 << bits`, with `1 << bits` of them to each doubling of the intensity.
pub(super) fn grade_number(intensity: f64, bits: u32) -> usize {
    ((intensity as f32).to_bits() >> (f32::MANTISSA_DIGITS - 1 - bits)) as usize
}

/// The prices of a flop that are worth trying, each with the worth of all tasks. `grades` are by rising intensity.
pub(super) fn worths(grades: &[Grade]) -> Vec<(f64, f64)> {
    let mut later_flops = vec![0.0; grades.len() + 1];
    for (at, grade) in grades.iter().enumerate().rev() {
        later_flops[at] = later_flops[at + 1] + grade.flops;
    }
    let (mut worths, mut earlier_volume) = (Vec::new(), 0.0);
    for (at, Grade { volume, range: [low, high], .. }) in grades.iter().copied().enumerate() {
        worths.push((low, earlier_volume + low * later_flops[at]));
        earlier_volume += volume;
        if high > low {
            worths.push((high, earlier_volume + high * later_flops[at + 1]));
        }
    }
    worths
}
