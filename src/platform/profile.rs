//! Profiles: how a speed, bandwidth, latency or state changes over time.

/// Dated values.
#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    /// Values at given dates.
    Listed {
        /// Dates, which never decrease, and values, which are never negative.
        points: Vec<(f64, f64)>,
        /// The list starts again this long after it last did. At least the last date, and above 0.
        period: Option<f64>,
    },
    /// Values at random dates.
    Stochastic {
        /// The laws of the delay since the previous event, and of the value.
        steps: Vec<(Law, Law)>,
        /// Whether the steps repeat.
        looping: bool,
    },
}

/// A law of a stochastic profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    /// `DET value`.
    Fixed(f64),
    /// `UNIF low high`.
    Uniform(f64, f64),
    /// `EXP rate`.
    Exponential(f64),
    /// `NORM mean sd`.
    Normal(f64, f64),
}
