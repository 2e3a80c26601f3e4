//! What one scheduler believes. It changes only by the news that reaches it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use crate::strategy::workflow::{Problem, Status, Worker};
use crate::workload::workflow::TaskId;

/// The state of a task at some time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub worker: Worker,
    pub status: Status,
    pub rank: u32,
    /// How often it has changed hosts.
    pub moves: u32,
    /// When it was given to its host.
    pub since: f64,
    /// When it ended, or is expected to.
    pub end: f64,
    /// Orders the facts about a task, which may travel different ways.
    pub stamp: u64,
}

impl Belief {
    pub fn planned(baseline: &Baseline, task: TaskId) -> Self {
        let (slot, rank) = (baseline.slots[task.index()], baseline.places[task.index()]);
        Self { worker: slot.worker, status: Status::Waiting, rank, moves: 0, since: 0.0, end: slot.end, stamp: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum News {
    Task(TaskId, Belief),
    /// A host's speed over its nominal one; 0 if it is off.
    Pace(Worker, f64),
    /// The run has left its plan.
    Disturbance,
}

#[derive(Default)]
pub(super) struct Picture {
    /// The site in its charge; all of them if none.
    site: Option<usize>,
    /// Those that differ from the plan.
    beliefs: FxHashMap<TaskId, Belief>,
    paces: FxHashMap<Worker, f64>,
    /// The places in the plan of the tasks in its charge that have not started.
    pub waiting: BTreeSet<u32>,
    pub running: BTreeSet<TaskId>,
    pub disturbed: bool,
}

impl Picture {
    /// `waiting` holds the places of the tasks that the plan puts in its charge.
    pub fn new(site: Option<usize>, waiting: impl IntoIterator<Item = u32>) -> Self {
        Self { site, waiting: waiting.into_iter().collect(), ..Self::default() }
    }

    #[inline]
    pub fn belief(&self, baseline: &Baseline, task: TaskId) -> Belief {
        self.beliefs.get(&task).copied().unwrap_or_else(|| Belief::planned(baseline, task))
    }

    pub fn pace(&self, worker: Worker) -> f64 {
        self.paces.get(&worker).copied().unwrap_or(1.0)
    }

    /// Takes in the latest on a task, unless it knows better. Returns the status that it had believed.
    pub fn learn(&mut self, problem: &Problem, baseline: &Baseline, task: TaskId, belief: Belief) -> Option<Status> {
        let known = self.beliefs.entry(task).or_insert_with(|| Belief::planned(baseline, task));
        if belief.stamp < known.stamp {
            return None;
        }
        let earlier = std::mem::replace(known, belief);
        let charge =
            |it: Belief| self.site.is_none_or(|site| problem.machine(it.worker).site == site).then_some(it.status);
        let (place, before, after) = (baseline.places[task.index()], charge(earlier), charge(belief));
        if before != after {
            match before {
                Some(Status::Waiting) => self.waiting.remove(&place),
                Some(Status::Running) => self.running.remove(&task),
                _ => false,
            };
            match after {
                Some(Status::Waiting) => self.waiting.insert(place),
                Some(Status::Running) => self.running.insert(task),
                _ => false,
            };
        }
        Some(earlier.status)
    }

    pub fn set_pace(&mut self, worker: Worker, pace: f64) {
        self.paces.insert(worker, pace);
    }
}
