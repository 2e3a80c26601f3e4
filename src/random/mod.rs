//! Seeded random streams, and the distributions that users can write.

mod distribution;
mod tail;

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

pub use self::distribution::Distribution;

/// A random stream. Its algorithm is fixed, so a seed gives the same draws in every release and on every system.
pub type Random = ChaCha8Rng;

/// Where all the randomness of a run comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Seed(pub u64);

/// What a stream is for. Each purpose has streams of its own, so that strategies are compared on the same work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Sizes and arrivals of tasks.
    Workload,
    /// The gap between announced and true sizes.
    Noise,
    /// Stochastic profiles of the platform.
    Profile,
    /// The choices of a strategy.
    Policy,
    /// Generated platforms and workloads.
    Generator,
    /// The seeds of later replications.
    Replication,
}

impl Seed {
    /// Stream number `index` for a purpose.
    pub fn stream(self, purpose: Purpose, index: u32) -> Random {
        let mut stream = Random::seed_from_u64(self.0);
        stream.set_stream((purpose as u64) << 32 | u64::from(index));
        stream
    }

    /// The seed of a replication, counted from 0. Running once with that seed repeats the replication.
    #[must_use]
    pub fn replication(self, index: u32) -> Self {
        match index {
            0 => self,
            // 48 bits survive JSON readers and spreadsheets.
            _ => Self(self.stream(Purpose::Replication, index).next_u64() >> 16),
        }
    }
}
