//! How long transfers take when they have the network to themselves.

use std::hash::Hash;

use indexmap::IndexMap;

use super::Worker;
use crate::diagnostic::Diagnostic;
use crate::platform::{Factors, Model};
use crate::units::grouped;

/// The table takes 16 bytes for each pair of positions.
const MAX_POSITIONS: usize = 8192;

/// A lone transfer between two hosts, before the model's factors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Lone {
    /// Infinite where there is no route.
    pub latency: f64,
    pub seconds_per_byte: f64,
}

impl Lone {
    pub const NO_ROUTE: Self = Self { latency: f64::INFINITY, seconds_per_byte: 0.0 };

    /// This transfer, and once it has arrived, the next.
    pub fn then(self, next: Self) -> Self {
        Self { latency: self.latency + next.latency, seconds_per_byte: self.seconds_per_byte + next.seconds_per_byte }
    }

    #[inline]
    pub fn seconds(self, size: Size) -> f64 {
        self.latency * size.latencies + self.seconds_per_byte * size.bytes
    }
}

/// A message with the model's factors for its size worked in.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    latencies: f64,
    bytes: f64,
}

/// A [`Lone`] for each pair of hosts. Hosts that the network treats alike, as in a cluster, share a position in it.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    /// By host.
    positions: Vec<u32>,
    /// By position.
    members: Vec<Vec<Worker>>,
    /// Row by row. The diagonal holds the path between two hosts of one position.
    table: Vec<Lone>,
    latency_factor: Factors,
    bandwidth_factor: Factors,
}

impl Paths {
    /// `keys` has one for each host, and equal keys stand for one position.
    pub fn new<K: Hash + Eq>(
        model: &Model,
        keys: impl Iterator<Item = K>,
        measure: impl FnMut(Worker, Worker) -> Lone,
    ) -> Result<Self, Diagnostic> {
        let (latency_factor, bandwidth_factor) = (model.latency_factor.clone(), model.bandwidth_factor.clone());
        Self { positions: Vec::new(), members: Vec::new(), table: Vec::new(), latency_factor, bandwidth_factor }
            .remeasured(keys, measure)
    }

    /// Other paths under the same model.
    pub fn remeasured<K: Hash + Eq>(
        &self,
        keys: impl Iterator<Item = K>,
        mut measure: impl FnMut(Worker, Worker) -> Lone,
    ) -> Result<Self, Diagnostic> {
        let (mut groups, mut positions) = (IndexMap::<K, Vec<Worker>>::new(), Vec::new());
        for (worker, key) in (0..).map(Worker).zip(keys) {
            let group = groups.entry(key);
            positions.push(group.index() as u32);
            group.or_default().push(worker);
        }
        if groups.len() > MAX_POSITIONS {
            let limit = grouped(MAX_POSITIONS as u64);
            return Err(Diagnostic::error(format!(
                "a workflow can use at most {limit} hosts with routes of their own"
            ))
            .help("choose some with `--hosts`; all the hosts of a flat <cluster> count as one"));
        }
        let members: Vec<Vec<Worker>> = groups.into_values().collect();
        let pairs = members.iter().flat_map(|from| members.iter().map(|to| (from[0], to[to.len() - 1])));
        let table = pairs.map(|(from, to)| if from == to { Lone::default() } else { measure(from, to) }).collect();
        let (latency_factor, bandwidth_factor) = (self.latency_factor.clone(), self.bandwidth_factor.clone());
        Ok(Self { positions, members, table, latency_factor, bandwidth_factor })
    }

    pub fn position_count(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn position(&self, worker: Worker) -> usize {
        self.positions[worker.index()] as usize
    }

    /// The paths from a host to other hosts, by their position.
    #[inline]
    pub fn row(&self, from: Worker) -> &[Lone] {
        &self.table[self.position(from) * self.members.len()..][..self.members.len()]
    }

    #[inline]
    pub fn between(&self, from: Worker, to: Worker) -> Lone {
        if from == to { Lone::default() } else { self.row(from)[self.position(to)] }
    }

    #[inline]
    pub fn size(&self, bytes: f64) -> Size {
        // A factor of 0 must not turn a missing route into NaN.
        let latencies = self.latency_factor.at(bytes).max(f64::MIN_POSITIVE);
        Size { latencies, bytes: bytes / self.bandwidth_factor.at(bytes) }
    }

    /// How many of `workers` each position holds.
    pub fn census(&self, workers: &[Worker]) -> Vec<f64> {
        let mut counts = vec![0.0; self.members.len()];
        workers.iter().for_each(|&worker| counts[self.position(worker)] += 1.0);
        counts
    }

    /// The mean latency and the mean bandwidth over the pairs of distinct `workers` that have a route.
    pub fn mean(&self, workers: &[Worker]) -> Lone {
        let counts = self.census(workers);
        let (mut pairs, mut latency, mut bandwidth) = (0.0, 0.0, 0.0);
        for (index, path) in self.table.iter().enumerate().filter(|(_, path)| path.latency.is_finite()) {
            let (from, to) = (index / counts.len(), index % counts.len());
            let weight = counts[from] * (counts[to] - f64::from(from == to));
            if weight > 0.0 {
                pairs += weight;
                latency += weight * path.latency;
                bandwidth += weight / path.seconds_per_byte;
            }
        }
        if pairs == 0.0 {
            Lone::default()
        } else {
            Lone { latency: latency / pairs, seconds_per_byte: pairs / bandwidth }
        }
    }

    /// For each position, how many other `workers` one of its hosts has a route to and back.
    pub fn neighbours(&self, workers: &[Worker]) -> Vec<f64> {
        let counts = self.census(workers);
        let routed = |from: usize, to: usize| self.table[from * counts.len() + to].latency.is_finite();
        let of = |here: usize| {
            let joined = (0..counts.len()).filter(|&there| routed(here, there) && routed(there, here));
            joined.map(|there| counts[there] - f64::from(here == there)).sum()
        };
        (0..counts.len()).map(of).collect()
    }
}
