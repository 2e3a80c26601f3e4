//! Strategies for bags of tasks: which slave gets which task, and when.
//!
//! A strategy runs at the master. It answers [`Event`]s with [`Decisions`], and reads what the master knows in a
//! [`View`]. For one that only picks a slave for each task, [`Place`] is enough.

mod bandwidth_centric;
mod chunks;
mod crew;
mod decisions;
mod dynamic;
mod heap;
mod mapping;
mod pipelined;
mod random;
mod replicate;
mod round_robin;
pub(crate) mod steady;
mod tournament;
mod view;
mod work_stealing;

use std::ops::Range;

pub(crate) use self::crew::{Crew, Crossing};
pub use self::crew::{Slave, SlaveId, Way};
pub(crate) use self::decisions::Decision;
pub use self::decisions::Decisions;
pub use self::view::View;
use super::{Choice, Entry};
use crate::diagnostic::Diagnostic;
pub use crate::workload::bag::TaskId;

/// How a master and its slaves talk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    /// The master sends one message at a time, and waits until its slave is free to take it. Slaves never ask.
    Push,
    /// Like `Push`, but the master sends to all slaves at once. A slave is idle once its last task has reached it.
    Queued,
    /// An idle slave asks. The master takes one request and sends its answer before it takes another.
    Pull {
        /// What the master computes for each request.
        request_flops: f64,
        /// The size of a request.
        request_bytes: f64,
    },
    /// An idle slave asks. The master takes all pending requests before each message that it sends.
    Survey,
    /// Every message leaves at once. Slaves receive while they compute, queue their tasks, and report them when done.
    Overlapped,
}

impl Protocol {
    /// [`Pull`](Self::Pull) with requests that cost nothing but their latency.
    pub const PULL: Self = Self::Pull { request_flops: 0.0, request_bytes: 0.0 };

    /// Whether slaves send messages even if no task has a result.
    pub(crate) fn is_two_way(self) -> bool {
        !matches!(self, Self::Push | Self::Queued)
    }
}

/// What a master learns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The run begins. Every slave counts as up.
    Start,
    /// The master is free to send. It comes after other events, and again for as long as the strategy decides
    /// something, so it is the place for decisions.
    Turn,
    /// These tasks wait for a slave: they were released, or lost.
    Ready(Range<TaskId>),
    /// The slave has joined [`View::idle`].
    Idle(SlaveId),
    /// A message with tasks has reached the slave.
    Delivered(SlaveId),
    /// A slave has reported tasks as done. Only under [`Protocol::Overlapped`].
    Finished {
        /// Who did them.
        slave: SlaveId,
        /// Which they are.
        tasks: Range<TaskId>,
        /// How long it computed them.
        seconds: f64,
    },
    /// [`Decisions::steal`] has had its answer.
    Stolen {
        /// Who was asked.
        victim: SlaveId,
        /// Who gets the tasks.
        thief: SlaveId,
        /// How many they are; perhaps 0.
        count: u32,
    },
    /// The slave has failed or is cut off. The tasks that it held follow as `Ready`.
    Down(SlaveId),
    /// The slave is back, with nothing to do.
    Up(SlaveId),
    /// The date of [`Decisions::wake_at`] has come.
    Timer,
}

/// A policy for a bag of tasks. The runner carries out its decisions, keeps the books and stops the slaves at the end.
pub trait Strategy {
    /// How it talks to its slaves. The answer must not change.
    fn protocol(&self) -> Protocol;

    /// Answers an event. The decisions take effect, and show in the view, once it has returned.
    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions);

    /// Whether it draws from [`Decisions::random`], so that comparisons should repeat it.
    fn is_random(&self) -> bool {
        false
    }
}

/// A strategy in one method. It talks by [`Protocol::Survey`].
pub trait Place {
    /// The slave for `task`, the first that waits. A busy slave gets it when it next asks for work.
    /// With `None` the task is offered again after the next event.
    fn place(&mut self, task: TaskId, view: &View) -> Option<SlaveId>;
}

impl<P: Place> Strategy for P {
    fn protocol(&self) -> Protocol {
        Protocol::Survey
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        if event == Event::Turn
            && let Some(task) = view.first_waiting()
            && let Some(slave) = self.place(task, view)
        {
            decisions.assign(task, slave);
        }
    }
}

/// A strategy of one's own, for a run or a comparison. `make` is called once for each run.
pub fn custom<S: Strategy + 'static>(name: impl Into<String>, make: impl Fn() -> S + Send + Sync + 'static) -> Choice {
    Choice::custom(name, move || Box::new(make()) as Box<dyn Strategy>)
}

/// A strategy that has seen no event yet.
pub(crate) fn make(choice: &Choice) -> Result<Box<dyn Strategy>, Diagnostic> {
    choice.make(|spec| super::build(ENTRIES, "bags of tasks", spec.single()?))
}

/// The built-in strategies.
pub const ENTRIES: &[Entry<Box<dyn Strategy>>] = &[
    round_robin::ENTRY,
    dynamic::ENTRY,
    heap::ENTRY,
    random::ENTRY,
    mapping::weighted::ENTRY,
    mapping::met::ENTRY,
    mapping::mct::ENTRY,
    mapping::batch::MIN_MIN,
    mapping::batch::MAX_MIN,
    mapping::batch::SUFFERAGE,
    chunks::FIXED,
    chunks::GUIDED,
    chunks::FACTORING,
    replicate::ENTRY,
    work_stealing::ENTRY,
    bandwidth_centric::ENTRY,
    pipelined::ENTRY,
];

/// A number that is not negative, as a key that sorts like it.
fn sort_key(value: f64) -> u64 {
    value.to_bits()
}
