//! The cluster-wide lock as the client keeps it: re-entrant, and granted in the order of asking.

use std::collections::VecDeque;

use crate::actor::{Actor, ProcessId};

#[derive(Default)]
pub struct Lock {
    /// With the number of its entries.
    holder: Option<(ProcessId, usize)>,
    queue: VecDeque<ProcessId>,
    /// Of the shared data: the number of sections that have been left.
    pub version: u64,
}

impl Lock {
    pub fn is_held_by(&self, thread: ProcessId) -> bool {
        self.holder.is_some_and(|(holder, _)| holder == thread)
    }

    /// Gives the lock to a thread, once more if it has it, or else queues the thread.
    pub fn ask(&mut self, thread: ProcessId) {
        match &mut self.holder {
            None => self.holder = Some((thread, 1)),
            Some((holder, entries)) if *holder == thread => *entries += 1,
            Some(_) => self.queue.push_back(thread),
        }
    }

    /// Undoes an entry of the holder, unless it is the outermost. Returns whether it did.
    pub fn leave_inner(&mut self) -> bool {
        self.holder.as_mut().filter(|(_, entries)| *entries > 1).map(|(_, entries)| *entries -= 1).is_some()
    }

    /// Passes the lock to the next thread that still runs, and wakes that.
    pub fn pass_on(&mut self, me: &impl Actor) {
        self.holder =
            std::iter::from_fn(|| self.queue.pop_front()).find(|&next| me.is_running(next)).map(|next| (next, 1));
        self.holder.iter().for_each(|&(next, _)| me.tell(next, 0));
    }
}
