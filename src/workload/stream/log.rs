//! The jobs that a real machine was given.

/// The most jobs in a log.
pub const MAX_LOGGED_JOBS: usize = 50_000_000;

/// One job of a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoggedJob {
    /// When it was submitted, in seconds.
    pub date: f64,
    /// How long it ran.
    pub seconds: f64,
    /// How long its owner said that it might run.
    pub requested_seconds: f64,
    /// How many cores it held at once.
    pub cores: u32,
}

/// At least one job, in order of date.
#[derive(Clone, Debug, PartialEq)]
pub struct Log(Vec<LoggedJob>);

impl Log {
    /// Puts jobs in order; those of one date keep theirs. `None` if there are none.
    pub fn new(mut jobs: Vec<LoggedJob>) -> Option<Self> {
        jobs.sort_by(|a, b| a.date.total_cmp(&b.date));
        (!jobs.is_empty()).then_some(Self(jobs))
    }

    /// The jobs.
    pub fn jobs(&self) -> &[LoggedJob] {
        &self.0
    }

    /// The time from the first arrival to the last.
    pub fn seconds(&self) -> f64 {
        self.0[self.0.len() - 1].date - self.0[0].date
    }
}
