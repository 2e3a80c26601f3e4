//! A queue of tasks in which the oldest that is narrow enough and short enough is found without a scan.

use std::collections::BTreeMap;

use super::TaskId;

/// A task's place in the queue, valid until the next change.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub cores: u32,
    pub task: TaskId,
    turn: u64,
    slot: usize,
}

/// A lane for each number of cores.
#[derive(Debug, Default)]
pub struct Lanes {
    lanes: BTreeMap<u32, Lane>,
    turns: u64,
}

#[derive(Debug, Default)]
struct Lane {
    /// With their turns, which rise. Those that have left stay until the lane is full.
    tasks: Vec<(u64, TaskId)>,
    /// A tree of the least seconds below each node. The second half are the tasks; infinity marks a gap.
    seconds: Vec<f64>,
}

impl Lanes {
    pub fn push(&mut self, task: TaskId, cores: u32, seconds: f64) {
        self.turns += 1;
        self.lanes.entry(cores).or_default().push((self.turns, task), seconds.min(f64::MAX));
    }

    pub fn oldest(&self) -> Option<Place> {
        self.oldest_within(u32::MAX, |_| f64::MAX)
    }

    /// The oldest task of at most `cores` that takes no longer than what `seconds` allows for its cores.
    pub fn oldest_within(&self, cores: u32, seconds: impl Fn(u32) -> f64) -> Option<Place> {
        let firsts = self.lanes.range(..=cores).filter_map(|(&cores, lane)| {
            let slot = lane.first_within(seconds(cores).min(f64::MAX))?;
            Some(Place { cores, task: lane.tasks[slot].1, turn: lane.tasks[slot].0, slot })
        });
        firsts.min_by_key(|place| place.turn)
    }

    pub fn remove(&mut self, place: Place) {
        if let Some(lane) = self.lanes.get_mut(&place.cores) {
            lane.set(place.slot, f64::INFINITY);
            if lane.seconds[1] == f64::INFINITY {
                self.lanes.remove(&place.cores);
            }
        }
    }
}

impl Lane {
    fn room(&self) -> usize {
        self.seconds.len() / 2
    }

    fn push(&mut self, task: (u64, TaskId), seconds: f64) {
        if self.tasks.len() == self.room() {
            let slots = self.tasks.iter().copied().zip(self.seconds[self.room()..].iter().copied());
            let kept: Vec<_> = slots.filter(|(_, seconds)| seconds.is_finite()).collect();
            self.tasks.clear();
            self.seconds = vec![f64::INFINITY; 4 * (kept.len() + 1).next_power_of_two()];
            kept.into_iter().for_each(|(task, seconds)| self.push(task, seconds));
        }
        self.tasks.push(task);
        self.set(self.tasks.len() - 1, seconds);
    }

    fn set(&mut self, slot: usize, seconds: f64) {
        let mut node = self.room() + slot;
        self.seconds[node] = seconds;
        while node > 1 {
            self.seconds[node / 2] = self.seconds[node].min(self.seconds[node ^ 1]);
            node /= 2;
        }
    }

    fn first_within(&self, seconds: f64) -> Option<usize> {
        let mut node = (self.seconds[1] <= seconds).then_some(1)?;
        while node < self.room() {
            node = 2 * node + usize::from(self.seconds[2 * node] > seconds);
        }
        Some(node - self.room())
    }
}
