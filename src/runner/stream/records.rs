//! What a run keeps of each task, job and activity.

use super::statistics::Batch;
use super::transport::Transit;
use crate::engine::Token;
use crate::platform::HostId;
use crate::strategy::stream::TaskId;

/// Where a task is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Over,
    /// At its dispatcher.
    Ready,
    Waiting,
    /// Its server is kept for it.
    Next,
    Running,
}

/// What strategies do not see of a task.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    /// Its true size.
    pub flops: f64,
    pub limit: f64,
    /// When it last became ready, next or running.
    pub since: f64,
    /// `None` if it is all of its job, and holds one core.
    pub job: Option<u32>,
    pub server: u32,
    /// Where its input is, or comes from.
    pub data: HostId,
    pub transit: Transit,
    pub feed: u16,
    pub restarts: u16,
    pub batch: Batch,
    pub stage: Stage,
    pub has_started: bool,
    pub has_queued: bool,
    /// Whether it has moved within a cluster, and between clusters.
    pub has_moved: [bool; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Job {
    pub unfinished: u32,
    /// That of the first task to be placed, where jobs are co-allocated.
    pub cluster: Option<u32>,
    pub is_spread: bool,
    pub first_end: Option<f64>,
}

/// What an activity of the engine is for.
#[derive(Clone, Copy)]
pub enum Errand {
    Work(TaskId),
    Travel(TaskId),
    Timer(u32),
    /// A survey, and one of the servers that it asks.
    Probe(u32, u32),
}

impl Errand {
    #[inline]
    pub fn token(self) -> Token {
        let (kind, index, slot) = match self {
            Self::Work(task) => (0, task.0, 0),
            Self::Travel(task) => (1, task.0, 0),
            Self::Timer(timer) => (2, timer, 0),
            Self::Probe(survey, slot) => (3, survey, slot),
        };
        kind << 62 | u64::from(slot) << 32 | u64::from(index)
    }

    #[inline]
    pub fn of(token: Token) -> Self {
        match (token >> 62, token as u32) {
            (0, task) => Self::Work(TaskId(task)),
            (1, task) => Self::Travel(TaskId(task)),
            (2, timer) => Self::Timer(timer),
            (_, survey) => Self::Probe(survey, (token << 2 >> 34) as u32),
        }
    }
}
