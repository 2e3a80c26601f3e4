//! What masters, forwarders and slaves say to each other.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::strategy::bag::{SlaveId, TaskId};
use crate::workload::bag::Task;

/// Consecutive tasks of one size, which is the true one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub tasks: Range<TaskId>,
    pub flops: f64,
    pub bytes: f64,
    pub result_bytes: f64,
}

pub(super) type Jobs = SmallVec<[Job; 1]>;

impl Job {
    pub fn new(tasks: Range<TaskId>, size: Task) -> Self {
        Self { tasks, flops: size.flops, bytes: size.bytes, result_bytes: size.result_bytes }
    }
}

pub(super) fn input_bytes(jobs: &[Job]) -> f64 {
    jobs.iter().map(|job| job.bytes * f64::from(job.tasks.end - job.tasks.start)).sum()
}

/// A message to a slave.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub slave: SlaveId,
    /// When it was offered, so that the slave can tell waiting from receiving.
    pub date: f64,
    pub command: Command,
}

// With a narrow tag, every move of an order is a series of unaligned copies that stall the processor.
#[derive(Debug, Serialize, Deserialize)]
#[repr(u64)]
pub(super) enum Command {
    Work(Jobs),
    Cancel(TaskId),
    /// Give up the later half of what is unfinished: straight to the thief, or else to the master.
    Yield {
        thief: Thief,
        directly: bool,
    },
    Stop,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Thief {
    pub slave: SlaveId,
    /// How often it had failed when it asked. If it fails again, what it was given is lost.
    pub failures: u32,
}

impl Order {
    #[inline]
    pub fn bytes(&self) -> f64 {
        if let Command::Work(jobs) = &self.command { input_bytes(jobs) } else { 0.0 }
    }
}

/// A message to the master.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Report {
    pub slave: SlaveId,
    pub bytes: f64,
    pub news: News,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum News {
    Request,
    Done(Feats),
    /// The answer to [`Command::Yield`].
    Yielded {
        jobs: Vec<Job>,
        thief: Thief,
        directly: bool,
    },
}

/// Consecutive tasks that were computed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Feat {
    pub tasks: Range<TaskId>,
    pub seconds: f64,
    /// If so, they end when the master has this.
    pub has_results: bool,
}

pub(super) type Feats = SmallVec<[Feat; 1]>;

/// What a slave has computed and not yet reported.
#[derive(Default)]
pub(super) struct Harvest {
    feats: Feats,
    pub bytes: f64,
}

impl Harvest {
    pub fn add(&mut self, task: TaskId, seconds: f64, result_bytes: f64) {
        let has_results = result_bytes > 0.0;
        self.bytes += result_bytes;
        match self.feats.last_mut().filter(|last| last.tasks.end == task && last.has_results == has_results) {
            Some(last) => (last.tasks.end, last.seconds) = (task + 1, last.seconds + seconds),
            None => self.feats.push(Feat { tasks: task..task + 1, seconds, has_results }),
        }
    }

    /// All of it as a report, unless there is nothing.
    #[inline]
    pub fn take(&mut self, slave: SlaveId) -> Option<Report> {
        (!self.feats.is_empty()).then(|| {
            let Self { feats, bytes } = std::mem::take(self);
            Report { slave, bytes, news: News::Done(feats) }
        })
    }
}

/// News of a failure, which travels at once and at no cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    /// This member has lost a message and dropped all that it held; or, to a forwarder, it is down for any reason.
    Cut(usize),
    /// It can be reached again.
    Back(usize),
    /// Whoever is told this is to drop all that it holds.
    Reset,
}

impl From<Signal> for u64 {
    fn from(signal: Signal) -> Self {
        match signal {
            Signal::Cut(member) => 3 * member as u64,
            Signal::Back(member) => 3 * member as u64 + 1,
            Signal::Reset => 2,
        }
    }
}

impl From<u64> for Signal {
    fn from(word: u64) -> Self {
        [Self::Cut, Self::Back, |_| Self::Reset][(word % 3) as usize]((word / 3) as usize)
    }
}
