//! The distribution of task sizes as a table of partial moments, from which cutoffs are worked out.

use std::sync::Arc;

use libm::pow;

use crate::random::Distribution;
use crate::workload::stream::Log;

/// With this many, the moments of a smooth distribution are right to about one part in a million.
const CELLS: usize = 8192;
/// The probabilities below and above the cells.
const LOW_TAIL: f64 = 1e-9;
const HIGH_TAIL: f64 = 1e-15;

/// Where the sizes of a dispatcher's tasks come from.
#[derive(Clone, Debug)]
pub(crate) enum SizeLaw {
    Drawn(Distribution),
    /// Each job of the log stands for a task per core, whose flops are its seconds at this speed.
    Logged(Arc<Log>, f64),
}

/// `E[X^k; X <= size]` for `k` from -1 to 2.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub inverse: f64,
    pub chance: f64,
    pub mean: f64,
    pub square: f64,
}

impl Moments {
    fn of(size: f64, chance: f64) -> Self {
        let inverse = if size > 0.0 { chance / size } else { 0.0 };
        Self { inverse, chance, mean: chance * size, square: chance * size * size }
    }

    /// These plus `other` times `factor`.
    pub fn plus(self, factor: f64, other: Self) -> Self {
        Self {
            inverse: self.inverse + factor * other.inverse,
            chance: self.chance + factor * other.chance,
            mean: self.mean + factor * other.mean,
            square: self.square + factor * other.square,
        }
    }
}

/// Sizes in rising order with the moments up to each, between which both are linear. A size that has a probability of its
/// own stands twice.
#[derive(Clone, Debug, Default)]
pub struct Sizes(Vec<(f64, Moments)>);

impl Sizes {
    pub fn new(law: &SizeLaw) -> Self {
        match *law {
            SizeLaw::Drawn(Distribution::Integers { low, high }) if high - low < CELLS as u64 => {
                Self::of_values((low..=high).map(|size| (size as f64, 1.0)).collect())
            }
            SizeLaw::Drawn(distribution) => Self::of_distribution(&distribution),
            SizeLaw::Logged(ref log, speed) => {
                Self::of_values(log.jobs().iter().map(|job| (job.seconds * speed, f64::from(job.cores))).collect())
            }
        }
    }

    fn of_values(mut weighted: Vec<(f64, f64)>) -> Self {
        weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        let (mut points, mut below) = (Vec::new(), Moments::default());
        for equals in weighted.chunk_by(|a, b| a.0 == b.0) {
            let (size, weight) = (equals[0].0, equals.iter().map(|(_, weight)| weight).sum::<f64>());
            points.push((size, below));
            below = below.plus(1.0, Moments::of(size, weight / total));
            points.push((size, below));
        }
        Self(points)
    }

    fn of_distribution(distribution: &Distribution) -> Self {
        let high = distribution.exceeded_with(HIGH_TAIL);
        let low = distribution.exceeded_with(1.0 - LOW_TAIL).max(high * 1e-60);
        if low >= high {
            return Self::of_values(vec![(high, 1.0)]);
        }
        let (mut points, mut above) = (vec![(low, Moments::default())], 1.0);
        for cell in 1..=CELLS {
            let (start, below) = points[cell - 1];
            let end = low * pow(high / low, cell as f64 / CELLS as f64);
            let rest = if cell == CELLS { 0.0 } else { distribution.survival(end) };
            points.push((end, below.plus(1.0, Moments::of(start.midpoint(end), above - rest))));
            above = rest;
        }
        Self(points)
    }

    pub fn least(&self) -> f64 {
        self.0[0].0
    }

    pub fn most(&self) -> f64 {
        self.0[self.0.len() - 1].0
    }

    /// The moments of all sizes.
    pub fn all(&self) -> Moments {
        self.0[self.0.len() - 1].1
    }

    /// The moments of the sizes up to this one.
    pub fn up_to(&self, size: f64) -> Moments {
        match self.0.partition_point(|point| point.0 <= size) {
            0 => Moments::default(),
            after if after == self.0.len() => self.all(),
            after => {
                let ((start, below), (end, through)) = (self.0[after - 1], self.0[after]);
                below.plus((size - start) / (end - start), through.plus(-1.0, below))
            }
        }
    }

    /// The least size up to which tasks bring this share of all work.
    pub fn bringing(&self, share: f64) -> f64 {
        let work = share * self.all().mean;
        match self.0.partition_point(|point| point.1.mean < work) {
            0 => self.least(),
            after if after == self.0.len() => self.most(),
            after => {
                let ((start, below), (end, through)) = (self.0[after - 1], self.0[after]);
                start + (end - start) * (work - below.mean) / (through.mean - below.mean)
            }
        }
    }
}
