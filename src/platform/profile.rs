//! Profiles: how a speed, bandwidth, latency or state changes over time.

use std::sync::Arc;

use super::{HostId, LinkId};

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

/// A profile tied to what it changes.
#[derive(Clone, Debug)]
pub struct Binding {
    /// What changes.
    pub target: Target,
    /// How. The halves of a split-duplex link share one `Arc`, and so one series of random draws.
    pub profile: Arc<Profile>,
    /// Whether `trace_connect` made the tie. Its events at date 0 then come after the actors' first turn.
    pub connected: bool,
}

/// What a profile can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The ratio that scales a host's speed.
    Speed(HostId),
    /// Whether a host is on: above 0 it is.
    HostState(HostId),
    /// A link's byte/s.
    Bandwidth(LinkId),
    /// A link's seconds.
    Latency(LinkId),
    /// Whether a link is on: above 0 it is.
    LinkState(LinkId),
}
