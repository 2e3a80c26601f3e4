//! What a strategy tells its master to do.

use std::ops::Range;

use super::{SlaveId, TaskId};
use crate::random::Random;

#[derive(Clone, Debug)]
pub(crate) enum Decision {
    /// Sends the first `count` waiting tasks in one message.
    SendFirst {
        count: u32,
        slave: SlaveId,
    },
    /// Adds these to the message in the making.
    Pack {
        tasks: Range<TaskId>,
    },
    /// Closes it.
    Send {
        slave: SlaveId,
    },
    Copy {
        task: TaskId,
        slave: SlaveId,
    },
    Cancel {
        task: TaskId,
        slave: SlaveId,
    },
    Steal {
        victim: SlaveId,
        thief: SlaveId,
    },
    WakeAt {
        date: f64,
    },
}

/// The answer to an event. A decision that cannot be carried out ends the run with an error that says why.
#[derive(Debug)]
pub struct Decisions {
    pub(crate) list: Vec<Decision>,
    random: Random,
}

impl Decisions {
    pub(crate) fn new(random: Random) -> Self {
        Self { list: Vec::new(), random }
    }

    /// Gives a waiting task to a slave that is up. It leaves as soon as the protocol allows.
    #[inline]
    pub fn assign(&mut self, task: TaskId, slave: SlaveId) {
        self.assign_together(std::iter::once(task..task.saturating_add(1)), slave);
    }

    /// Gives waiting tasks to a slave in one message.
    #[inline]
    pub fn assign_together(&mut self, tasks: impl IntoIterator<Item = Range<TaskId>>, slave: SlaveId) {
        self.list.extend(tasks.into_iter().map(|tasks| Decision::Pack { tasks }));
        self.list.push(Decision::Send { slave });
    }

    /// Gives the first `count` waiting tasks, or all if fewer wait, to a slave in one message.
    #[inline]
    pub fn assign_first(&mut self, count: u32, slave: SlaveId) {
        self.list.push(Decision::SendFirst { count, slave });
    }

    /// Gives a slave a task that another has already. The copy that ends first counts.
    /// Only under [`Protocol::Overlapped`](super::Protocol::Overlapped), like `cancel` and `steal`.
    pub fn copy(&mut self, task: TaskId, slave: SlaveId) {
        self.list.push(Decision::Copy { task, slave });
    }

    /// Tells a slave to drop a task that it holds. If it is not done and has no other copy, it waits again.
    pub fn cancel(&mut self, task: TaskId, slave: SlaveId) {
        self.list.push(Decision::Cancel { task, slave });
    }

    /// Tells `victim` to pass the later half of its unfinished tasks, with their inputs, to `thief`.
    pub fn steal(&mut self, victim: SlaveId, thief: SlaveId) {
        self.list.push(Decision::Steal { victim, thief });
    }

    /// Asks for an [`Event::Timer`](super::Event::Timer) at `date`, in place of any earlier wish.
    pub fn wake_at(&mut self, date: f64) {
        self.list.push(Decision::WakeAt { date });
    }

    /// The strategy's own random stream.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }
}
