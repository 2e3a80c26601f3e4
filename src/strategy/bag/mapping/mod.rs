//! Strategies that map tasks to slaves by estimates alone. Each slave then works through its own queue.

pub(super) mod batch;
mod estimates;
pub(super) mod mct;
pub(super) mod met;
pub(super) mod weighted;

use std::ops::Range;

use super::{Decisions, Event, Protocol, SlaveId, Strategy, TaskId, View};

/// The most tasks that are mapped ahead of their sending, which keeps the queues of a huge bag small.
const LOOKAHEAD: u64 = 1 << 18;

/// The rule of such a strategy.
trait Mapping {
    fn start(&mut self, view: &View);

    /// Hears of tasks that now wait.
    fn add(&mut self, _tasks: Range<TaskId>, _view: &View) {}

    /// Hears that a slave has failed or is back.
    fn change(&mut self, slave: SlaveId, view: &View);

    /// The next task to map, and its slave. Asked only while a task waits and a slave is up.
    fn next(&mut self, view: &View) -> Option<(TaskId, SlaveId)>;
}

/// Maps only while some slave has nothing queued. The mapping is the one that would be made all at once,
/// but tasks are left for a slave that restarts.
struct Mapped<M>(M);

impl<M: Mapping> Strategy for Mapped<M> {
    fn protocol(&self) -> Protocol {
        Protocol::Queued
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        match event {
            Event::Start => self.0.start(view),
            Event::Ready(tasks) => self.0.add(tasks, view),
            Event::Down(slave) | Event::Up(slave) => self.0.change(slave, view),
            Event::Turn if view.waiting_count() > 0 && view.idle_count() > 0 => {
                if view.held_count < LOOKAHEAD + 2 * view.slaves().len() as u64
                    && let Some((task, slave)) = self.0.next(view)
                {
                    decisions.assign(task, slave);
                }
            }
            _ => {}
        }
    }
}
