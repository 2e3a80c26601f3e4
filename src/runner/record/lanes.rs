//! Giving each activity lanes of its host in which nothing else is under way. The engine itself numbers no cores.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::{Action, Activity};
use crate::platform::{HostId, Platform};

/// A wider computation shows on this many cores.
const MAX_WIDTH: u32 = 1024;

/// The sets of lanes that a host has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Track {
    /// Computations. There are more lanes than cores where they share cores.
    Cores,
    /// Reads and writes.
    Disks,
    /// The transfers that it receives.
    Network,
}

/// An activity with its lanes.
#[derive(Clone, Debug)]
pub struct Placed {
    /// No other activity of the run has it.
    pub key: u64,
    /// What it is.
    pub activity: Activity,
    /// The lowest that were free at its start, from 0 and rising. Only a computation can have more than one.
    pub lanes: SmallVec<[u32; 2]>,
}

impl Placed {
    /// Where its lanes are.
    pub fn track(&self) -> Track {
        match self.activity.action {
            Action::Compute(_) => Track::Cores,
            Action::Read(_) | Action::Write(_) => Track::Disks,
            Action::Transfer(_) => Track::Network,
        }
    }

    /// Its name, or else its kind.
    pub fn name(&self) -> &str {
        self.activity.name.as_deref().unwrap_or(self.kind())
    }

    /// One of `compute`, `read`, `write` and `transfer`.
    pub fn kind(&self) -> &'static str {
        match self.activity.action {
            Action::Compute(_) => "compute",
            Action::Read(_) => "read",
            Action::Write(_) => "write",
            Action::Transfer(_) => "transfer",
        }
    }

    /// Its lanes, in stretches without a gap.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = &[u32]> {
        self.lanes.chunk_by(|lane, next| lane + 1 == *next)
    }
}

#[derive(Default)]
struct Pool {
    count: u32,
    free: BinaryHeap<Reverse<u32>>,
}

pub(super) struct Lanes {
    platform: Arc<Platform>,
    pools: FxHashMap<(HostId, Track), Pool>,
}

impl Lanes {
    pub fn new(platform: &Arc<Platform>) -> Self {
        Self { platform: Arc::clone(platform), pools: FxHashMap::default() }
    }

    pub fn place(&mut self, key: u64, activity: Activity) -> Placed {
        let width = match activity.action {
            Action::Compute(threads) => threads.min(self.platform.host(activity.host).cores).clamp(1, MAX_WIDTH),
            _ => 1,
        };
        let mut placed = Placed { key, activity, lanes: SmallVec::new() };
        let pool = self.pools.entry((placed.activity.host, placed.track())).or_default();
        for _ in 0..width {
            let lane = pool.free.pop().map_or(pool.count, |Reverse(lane)| lane);
            pool.count = pool.count.max(lane + 1);
            placed.lanes.push(lane);
        }
        placed
    }

    pub fn free(&mut self, placed: &Placed) {
        let pool = self.pools.entry((placed.activity.host, placed.track())).or_default();
        pool.free.extend(placed.lanes.iter().copied().map(Reverse));
    }
}
