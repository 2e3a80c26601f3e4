//! What happened in a run.

use super::Worker;
use crate::workload::workflow::{TaskId, Workflow};

/// Every attempt at a task or a transfer, in order of start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// One for each task, and more after failures.
    pub runs: Vec<Run>,
    /// One for each edge between hosts, and more after moves, failures and relays.
    pub transfers: Vec<Transfer>,
    /// When the last task ended, or the last output reached the data host.
    pub makespan: f64,
    /// What ended then.
    pub last: Option<Step>,
}

/// A place in one of the lists of a [`Schedule`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// In `runs`.
    Run(u32),
    /// In `transfers`.
    Transfer(u32),
}

/// One attempt at a task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    /// The task.
    pub task: TaskId,
    /// Its host.
    pub worker: Worker,
    /// When it began to compute.
    pub start: f64,
    /// When it ended or failed.
    pub end: f64,
    /// Whether it came to its end.
    pub completed: bool,
    /// The last of the inputs and cores that it waited for.
    pub after: Option<Step>,
}

/// What a transfer carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cargo {
    /// The edge at this place in [`Workflow::edges`].
    Edge(u32),
    /// What a task reads from the data host.
    Input(TaskId),
    /// What a task leaves on the data host.
    Output(TaskId),
}

impl Cargo {
    /// What charts and traces call it: `a -> b`.
    pub(crate) fn name(self, workflow: &Workflow) -> String {
        <[_; 2]>::from(self.ends(workflow)).map(|task| task.map_or("data", |task| workflow.name(task))).join(" -> ")
    }

    /// The task that made it and the task that needs it. `None` stands for the data host.
    pub fn ends(self, workflow: &Workflow) -> (Option<TaskId>, Option<TaskId>) {
        match self {
            Self::Edge(edge) => (Some(workflow.edges()[edge as usize].from), Some(workflow.edges()[edge as usize].to)),
            Self::Input(task) => (None, Some(task)),
            Self::Output(task) => (Some(task), None),
        }
    }
}

/// One attempt to move data from a host to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer {
    /// What it carries.
    pub cargo: Cargo,
    /// The sender.
    pub from: Worker,
    /// The receiver.
    pub to: Worker,
    /// The cargo's bytes. If it was called off, those that had crossed; if it failed, 0.
    pub bytes: f64,
    /// When it set out.
    pub start: f64,
    /// When it arrived, failed or was called off.
    pub end: f64,
    /// Whether it arrived.
    pub completed: bool,
    /// The task or the earlier hop that it waited for.
    pub after: Option<Step>,
}

impl Schedule {
    /// When a step began and ended.
    #[inline]
    pub fn span(&self, step: Step) -> (f64, f64) {
        match step {
            Step::Run(run) => (self.runs[run as usize].start, self.runs[run as usize].end),
            Step::Transfer(it) => (self.transfers[it as usize].start, self.transfers[it as usize].end),
        }
    }

    /// What set the makespan, from last to first: each step waited for the next.
    pub fn critical_chain(&self) -> impl Iterator<Item = Step> {
        std::iter::successors(self.last, |&step| match step {
            Step::Run(run) => self.runs[run as usize].after,
            Step::Transfer(transfer) => self.transfers[transfer as usize].after,
        })
    }

    /// For each of `tasks` tasks, its first attempt that came to its end. Later ones only remade a lost output.
    pub fn first_runs(&self, tasks: usize) -> Vec<&Run> {
        let mut first = vec![None; tasks];
        for run in self.runs.iter().filter(|run| run.completed) {
            first[run.task.index()].get_or_insert(run);
        }
        first.into_iter().flatten().collect()
    }
}
