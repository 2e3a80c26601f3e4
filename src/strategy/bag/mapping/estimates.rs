//! When each slave would end a task, if it receives, computes and returns one task after another, alone on the network.

use std::cmp::Reverse;

use crate::strategy::bag::tournament::Tournament;
use crate::strategy::bag::{SlaveId, View, sort_key};
use crate::workload::bag::Task;

#[derive(Default)]
pub(super) struct Estimates {
    /// A slave is ready when it has ended all that was mapped to it.
    slaves: Tournament,
    /// The date of the last news, before which nothing starts.
    earliest: f64,
}

impl Estimates {
    pub fn new(view: &View) -> Self {
        let (slaves, mean) = (view.slaves(), view.tasks().mean());
        let mut order: Vec<SlaveId> = (0..slaves.len()).collect();
        order.sort_by_cached_key(|&slave| {
            (sort_key(slaves[slave].seconds(&mean)), Reverse(sort_key(slaves[slave].speed)))
        });
        Self { slaves: Tournament::new(slaves, order), earliest: view.now() }
    }

    pub fn advance(&mut self, view: &View) {
        self.earliest = view.now();
    }

    pub fn change(&mut self, slave: SlaveId, view: &View) {
        self.slaves.set_ready(slave, if view.is_up(slave) { view.now() } else { f64::INFINITY });
        self.advance(view);
    }

    /// The `N` earliest ends of the task, with their slaves.
    #[inline]
    pub fn best<const N: usize>(&self, task: &Task) -> [Option<(f64, SlaveId)>; N] {
        let start = |ready: f64| if ready > self.earliest { ready } else { self.earliest };
        self.slaves.best(|_, terms| start(terms.ready) + terms.input_seconds(task) + terms.later_seconds(task))
    }

    pub fn occupy(&mut self, slave: SlaveId, until: f64) {
        self.slaves.set_ready(slave, until);
    }
}
