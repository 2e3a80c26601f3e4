//! What a master knows as the run goes on.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Crew, Slave, SlaveId, TaskId};
use crate::prefetch::prefetch;
use crate::workload::bag::{TaskSet, Tasks};

/// What a master knows: announced sizes, declared speeds, and what its messages have told it. Never the future.
#[derive(Debug)]
pub struct View {
    pub(crate) now: f64,
    pub(crate) crew: Arc<Crew>,
    tasks: Tasks,
    released: u32,
    /// Those that were ever given out.
    taken: TaskSet,
    /// Those of them that wait again.
    returned: BTreeSet<TaskId>,
    waiting_count: u32,
    /// The tasks that slaves hold or are promised, copies included.
    pub(crate) held_count: u64,
    /// One for each slave, and a last one that closes the ring of idle slaves.
    standings: Vec<Standing>,
    up_count: usize,
    idle_count: usize,
}

#[derive(Clone, Copy, Debug)]
struct Standing {
    up: bool,
    idle: bool,
    /// Its neighbours in the ring of idle slaves.
    earlier: u32,
    later: u32,
    /// When it should be done with all that it was given.
    free_at: f64,
}

impl View {
    /// The date.
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The tasks at their announced sizes. A fair strategy looks only at those that were [`Ready`](super::Event::Ready).
    #[inline]
    pub fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    /// The first of the tasks that wait for a slave.
    #[inline]
    pub fn first_waiting(&self) -> Option<TaskId> {
        self.returned.first().copied().or_else(|| Some(self.taken.first_missing()).filter(|task| *task < self.released))
    }

    /// How many tasks wait for a slave.
    #[inline]
    pub fn waiting_count(&self) -> u32 {
        self.waiting_count
    }

    /// Whether the task waits for a slave.
    #[inline]
    pub fn is_waiting(&self, task: TaskId) -> bool {
        task < self.released && (!self.taken.contains(task) || self.returned.contains(&task))
    }

    /// The figures of all slaves, by [`SlaveId`].
    #[inline]
    pub fn slaves(&self) -> &[Slave] {
        &self.crew.slaves
    }

    /// Whether the slave can be given tasks.
    #[inline]
    pub fn is_up(&self, slave: SlaveId) -> bool {
        self.standings.get(slave).is_some_and(|standing| standing.up)
    }

    /// The slaves that can be given tasks, in list order.
    pub fn up(&self) -> impl Iterator<Item = SlaveId> + Clone + '_ {
        (0..self.crew.slaves.len()).filter(|slave| self.is_up(*slave))
    }

    /// How many they are.
    #[inline]
    pub fn up_count(&self) -> usize {
        self.up_count
    }

    /// Whether the slave is known to need work.
    #[inline]
    pub fn is_idle(&self, slave: SlaveId) -> bool {
        self.standings.get(slave).is_some_and(|standing| standing.idle)
    }

    /// The slaves that are known to need work, the one that has waited longest first.
    #[inline]
    pub fn idle(&self) -> impl Iterator<Item = SlaveId> + '_ {
        let mut at = self.crew.slaves.len();
        (0..self.idle_count).map(move |_| {
            at = self.standings[at].later as usize;
            at
        })
    }

    /// When `slave` would end `task` after all that it has been given, if nothing overlaps and nothing interferes.
    pub fn finish_estimate(&self, task: TaskId, slave: SlaveId) -> f64 {
        self.standings[slave].free_at.max(self.now) + self.crew.slaves[slave].seconds(&self.tasks.get(task))
    }
}

/// The runner's side.
impl View {
    pub(crate) fn new(tasks: Tasks, crew: Arc<Crew>) -> Self {
        let count = crew.slaves.len();
        let standing = Standing { up: true, idle: false, earlier: count as u32, later: count as u32, free_at: 0.0 };
        let mut standings = vec![standing; count + 1];
        standings[count].up = false;
        Self {
            now: 0.0,
            crew,
            tasks,
            released: 0,
            taken: TaskSet::default(),
            returned: BTreeSet::new(),
            waiting_count: 0,
            held_count: 0,
            standings,
            up_count: count,
            idle_count: 0,
        }
    }

    pub(crate) fn released(&self) -> u32 {
        self.released
    }

    pub(crate) fn idle_count(&self) -> usize {
        self.idle_count
    }

    pub(crate) fn release_until(&mut self, end: TaskId) {
        self.waiting_count += end - self.released;
        self.released = end;
    }

    /// Returns whether the task was waiting.
    #[inline]
    pub(crate) fn take(&mut self, task: TaskId) -> bool {
        let was_waiting = task < self.released && (self.taken.insert(task) || self.returned.remove(&task));
        self.waiting_count -= u32::from(was_waiting);
        was_waiting
    }

    /// Returns whether the task was not waiting yet.
    pub(crate) fn put_back(&mut self, task: TaskId) -> bool {
        let is_new = self.returned.insert(task);
        self.waiting_count += u32::from(is_new);
        is_new
    }

    /// The slave has been given these tasks, which are of one size.
    #[inline(always)]
    pub(crate) fn occupy(&mut self, slave: SlaveId, tasks: Range<TaskId>) {
        self.set_idle(slave, false);
        let seconds = tasks.len() as f64 * self.crew.slaves[slave].seconds(&self.tasks.get(tasks.start));
        self.standings[slave].free_at = self.standings[slave].free_at.max(self.now) + seconds;
    }

    #[inline]
    pub(crate) fn prefetch(&self, slave: SlaveId) {
        prefetch(&self.standings[slave]);
        prefetch(&self.crew.slaves[slave]);
    }

    pub(crate) fn set_up(&mut self, slave: SlaveId, up: bool) {
        self.set_idle(slave, false);
        self.up_count = self.up_count + usize::from(up) - usize::from(self.standings[slave].up);
        (self.standings[slave].up, self.standings[slave].free_at) = (up, 0.0);
    }

    #[inline]
    pub(crate) fn set_idle(&mut self, slave: SlaveId, idle: bool) {
        let Standing { idle: was_idle, earlier, later, .. } = self.standings[slave];
        if idle && !was_idle {
            let ring = self.crew.slaves.len();
            let last = std::mem::replace(&mut self.standings[ring].earlier, slave as u32);
            self.standings[last as usize].later = slave as u32;
            self.standings[slave] = Standing { up: true, idle, earlier: last, later: ring as u32, free_at: 0.0 };
            self.idle_count += 1;
        } else if was_idle && !idle {
            self.standings[earlier as usize].later = later;
            self.standings[later as usize].earlier = earlier;
            self.standings[slave].idle = false;
            self.idle_count -= 1;
        }
    }
}
