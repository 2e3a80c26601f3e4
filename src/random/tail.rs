//! How much of a distribution lies above a value.

use std::f64::consts::SQRT_2;

use libm::{erfc, exp, log, pow};

use super::Distribution;

impl Distribution {
    /// The probability that a draw is above `value`, which is not negative.
    pub fn survival(&self, value: f64) -> f64 {
        let chance = match *self {
            Self::Constant(only) | Self::Normal { mean: only, sd: 0.0 } => f64::from(value < only),
            Self::Uniform { high, .. } if value >= high => 0.0,
            Self::Uniform { low, high } => (high - value) / (high - low),
            Self::Integers { low, high } => (high as f64 - value.floor()) / ((high - low) as f64 + 1.0),
            Self::Exponential { mean: 0.0 } | Self::HyperExponential { mean: 0.0, .. } => 0.0,
            Self::Weibull { scale: 0.0, .. } => 0.0,
            Self::Exponential { mean } => exp(-value / mean),
            Self::Normal { mean, sd } => erfc((value - mean) / (sd * SQRT_2)) / erfc(-mean / (sd * SQRT_2)),
            Self::LogNormal { mu, sigma: 0.0 } => f64::from(value < exp(mu)),
            Self::LogNormal { mu, sigma } => erfc((log(value) - mu) / (sigma * SQRT_2)) / 2.0,
            Self::Pareto { alpha, low, high } => {
                let cut = pow(low / high, alpha);
                (pow(low / value, alpha) - cut) / (1.0 - cut)
            }
            Self::HyperExponential { mean, p } => {
                [p, 1.0 - p].iter().map(|chance| chance * exp(-2.0 * chance * value / mean)).sum()
            }
            Self::Weibull { shape, scale } => exp(-pow(value / scale, shape)),
        };
        chance.clamp(0.0, 1.0)
    }

    /// The least value that draws exceed with at most this probability.
    pub fn exceeded_with(&self, probability: f64) -> f64 {
        // The bits of numbers that are not negative order as the numbers do.
        let (mut low, mut high) = (0, f64::MAX.to_bits());
        while low < high {
            let middle = low.midpoint(high);
            if self.survival(f64::from_bits(middle)) <= probability { high = middle } else { low = middle + 1 }
        }
        f64::from_bits(low)
    }

    /// Whether draws come so close to 0 that the mean of their inverses is infinite.
    pub(crate) fn crowds_zero(&self) -> bool {
        match *self {
            Self::Exponential { .. } | Self::HyperExponential { .. } | Self::Uniform { low: 0.0, .. } => true,
            // Beyond this, no run draws a value near 0.
            Self::Normal { mean, sd } => mean < 6.0 * sd,
            Self::Weibull { shape, .. } => shape <= 1.0,
            _ => false,
        }
    }
}
