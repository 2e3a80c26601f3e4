//! Telling a wait from a dead end, and saying who waits for what.

use super::Simulation;
use super::data::{self, Whereabouts};
use crate::diagnostic::Stuck;
use crate::strategy::workflow::{Status, View, Worker};
use crate::units::{Seconds, counted, grouped};
use crate::workload::workflow::TaskId;

/// Profiles can repeat for ever, so a run is given up after so many starts of one task,
const MAX_STARTS: u16 = 1000;
/// or, with no new task done, after so many dates at which a failure cut work short,
const MAX_SETBACKS: u32 = 10_000;
/// or after so many dates at which nothing was under way.
const MAX_IDLE_DATES: u32 = 100_000;

#[derive(Default)]
pub(super) struct Patience {
    /// Runs and transfers under way.
    active: usize,
    /// When one last ended.
    last_work: f64,
    most_starts: u16,
    last_setback: f64,
    setbacks: u32,
    idle_dates: u32,
}

impl Patience {
    /// `starts` counts those of the task, if it is one that began.
    #[inline]
    pub fn began(&mut self, starts: u16) {
        self.active += 1;
        self.most_starts = self.most_starts.max(starts);
    }

    #[inline]
    pub fn ended(&mut self, now: f64) {
        (self.active, self.last_work) = (self.active - 1, now);
    }

    pub fn set_back(&mut self) {
        self.setbacks += u32::from(std::mem::replace(&mut self.last_setback, self.last_work) != self.last_work);
    }

    #[inline]
    pub fn renew(&mut self) {
        (self.setbacks, self.idle_dates) = (0, 0);
    }

    /// Whether to go on to another date.
    #[inline]
    pub fn lasts(&mut self) -> bool {
        self.idle_dates += u32::from(self.active == 0);
        self.idle_dates <= MAX_IDLE_DATES && !self.is_worn_out()
    }

    #[inline]
    fn is_worn_out(&self) -> bool {
        self.most_starts > MAX_STARTS || self.setbacks > MAX_SETBACKS
    }
}

impl Simulation {
    /// With nothing under way, moves on to the next change of the platform, if a host or link may yet come back.
    #[cold]
    pub(super) fn wait_for_repair(&mut self) -> bool {
        let returns = |(worker, machine): (Worker, &crate::strategy::workflow::Machine)| {
            !self.is_up(worker) && self.engine.will_be_up(machine.host)
        };
        let hopeful = self.changes
            && ((0..).map(Worker).zip(self.problem.machines()).any(returns)
                || (0..self.parked.len()).any(|nth| self.will_pass(self.parked[nth] as usize)));
        hopeful && self.engine.advance_to_change()
    }

    fn will_pass(&mut self, cargo: usize) -> bool {
        let trip = self.trip(cargo).filter(|_| self.cargo[cargo] == Whereabouts::Parked);
        let trip = trip.filter(|trip| self.is_up(trip.from) && self.is_up(trip.to));
        trip.is_some_and(|trip| self.all_hops(&trip, |simulation, from, to| simulation.engine.will_connect(from, to)))
    }

    #[cold]
    pub(super) fn stuck(&self) -> Stuck {
        let workflow = self.problem.workflow();
        let left = workflow.ids().filter(|&task| self.status(task) != Status::Done).count();
        let mut summary = match left {
            0 => format!("the data host lacks {}", counted(self.undone, "output")),
            _ => format!("{} of {} cannot finish", grouped(left as u64), counted(workflow.task_count(), "task")),
        };
        if self.patience.is_worn_out() {
            summary += ", as failures keep undoing the work";
        }
        let line = |task| Some(format!("task `{}` {}", workflow.name(task), self.obstacle(task)?));
        Stuck { date: Seconds(self.patience.last_work), summary, waits: workflow.ids().filter_map(line).collect() }
    }

    /// What holds a task up, unless that is just another task.
    fn obstacle(&self, task: TaskId) -> Option<String> {
        let state = self.tasks[task.index()];
        let Some(worker) = state.worker else {
            return self.is_ready(task).then(|| "is ready, and the strategy gives it no host".to_owned());
        };
        let host = self.problem.name(worker);
        match state.status {
            Status::Done => data::output_of(&self.problem, task).and_then(|output| self.blockage(output)),
            _ if state.starts >= MAX_STARTS => Some(format!("has started {} times", grouped(state.starts.into()))),
            Status::Running => (self.pace(worker) == 0.0).then(|| format!("runs on `{host}`, whose speed is 0")),
            Status::Waiting if !self.is_up(worker) => (state.awaited == 0).then(|| {
                let hint = if state.in_turn { "; `hybrid` and `dynamic` would move it" } else { "" };
                format!("waits for host `{host}`, which is off{hint}")
            }),
            Status::Waiting if state.missing == 0 => Some(format!("waits for its turn on `{host}`")),
            Status::Waiting => data::inputs_of(&self.problem, task).find_map(|input| self.blockage(input)),
        }
    }

    fn blockage(&self, cargo: usize) -> Option<String> {
        let trip = self.trip(cargo)?;
        let cause = match self.cargo[cargo] {
            Whereabouts::Unsent | Whereabouts::Delivered => return None,
            Whereabouts::Moving(_) => "a link on the way has no bandwidth, or keeps failing",
            Whereabouts::Parked if !self.problem.has_route(trip.from, trip.to) => "there is no route",
            Whereabouts::Parked if self.is_up(trip.from) && self.is_up(trip.to) => "a link on the way is off",
            Whereabouts::Parked => "one of the two is off",
        };
        Some(format!(
            "waits for data from `{}` to `{}`: {cause}",
            self.problem.name(trip.from),
            self.problem.name(trip.to)
        ))
    }
}
