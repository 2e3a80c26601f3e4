//! Queues, and the start and end of tasks.

use std::cmp::Reverse;

use super::{RUN, Simulation, data};
use crate::engine::Token;
use crate::strategy::workflow::{Event, Room, Run, Status, Step, View, Worker};
use crate::workload::workflow::TaskId;

fn queue_entry(rank: u32, task: TaskId) -> Reverse<u64> {
    Reverse(u64::from(rank) << 32 | u64::from(task.0))
}

impl Simulation {
    #[inline]
    pub(super) fn demand(&self, task: TaskId) -> Room {
        Room::of(self.problem.workflow().task(task))
    }

    #[inline]
    pub(super) fn true_flops(&self, task: TaskId, worker: Worker) -> f64 {
        self.problem.flops(task, worker) * self.noise.get(task.index()).unwrap_or(&1.0)
    }

    #[inline]
    pub(super) fn stir(&mut self, worker: Worker) {
        if !std::mem::replace(&mut self.hosts[worker.index()].stirred, true) {
            self.stirred.push(worker);
        }
    }

    #[inline]
    pub(super) fn assign(&mut self, task: TaskId, worker: Worker, rank: u32, in_turn: bool) {
        let moves = self.worker(task) != Some(worker);
        if moves {
            self.release(task);
            let (demand, host) = (self.demand(task), &mut self.hosts[worker.index()]);
            host.unclaimed.add(-1, demand);
            host.residents.extend(self.changes.then_some(task));
        }
        let state = &mut self.tasks[task.index()];
        (state.worker, state.rank, state.in_turn) = (Some(worker), rank, in_turn);
        self.enqueue(task, worker);
        self.stir(worker);
        if moves {
            self.fetch_inputs(task);
        }
    }

    pub(super) fn withdraw(&mut self, task: TaskId) {
        self.release(task);
        self.events.push_back(Event::Ready(task));
    }

    /// Takes a task off its host, and with it whatever has been brought there for it.
    #[inline]
    fn release(&mut self, task: TaskId) {
        if let Some(worker) = self.tasks[task.index()].worker.take() {
            let demand = self.demand(task);
            self.hosts[worker.index()].unclaimed.add(1, demand);
            self.stir(worker);
            self.start_over(task);
        }
    }

    /// Puts a task in its host's queue, unless it can be overtaken and still lacks an input.
    #[inline]
    pub(super) fn enqueue(&mut self, task: TaskId, worker: Worker) {
        let state = &self.tasks[task.index()];
        if state.in_turn || state.missing == 0 {
            self.hosts[worker.index()].queue.push(queue_entry(state.rank, task));
        }
    }

    pub(super) fn start_tasks(&mut self) {
        let mut stirred = std::mem::take(&mut self.stirred);
        for worker in stirred.drain(..) {
            self.hosts[worker.index()].stirred = false;
            while let Some(task) = self.next_to_start(worker) {
                self.start(task, worker);
            }
        }
        self.stirred = stirred;
    }

    #[inline]
    fn next_to_start(&mut self, worker: Worker) -> Option<TaskId> {
        while self.hosts[worker.index()].free.cores > 0 {
            let entry = *self.hosts[worker.index()].queue.peek()?;
            let task = TaskId(entry.0 as u32);
            let state = self.tasks[task.index()];
            let holds = state.status == Status::Waiting
                && state.worker == Some(worker)
                && queue_entry(state.rank, task) == entry
                && (state.in_turn || state.missing == 0);
            let fits = || self.hosts[worker.index()].free.holds(self.demand(task)) && self.is_up(worker);
            if holds && !(state.missing == 0 && fits()) {
                return None;
            }
            self.hosts[worker.index()].queue.pop();
            if holds {
                return Some(task);
            }
        }
        None
    }

    fn start(&mut self, task: TaskId, worker: Worker) {
        let (now, run, demand) = (self.now(), self.schedule.runs.len() as u32, self.demand(task));
        let after = self.later(self.tasks[task.index()].supplied_by, self.hosts[worker.index()].latest);
        let (state, host) = (&mut self.tasks[task.index()], &mut self.hosts[worker.index()]);
        (state.status, state.run, state.starts) = (Status::Running, run, state.starts.saturating_add(1));
        self.patience.began(state.starts);
        host.free.add(-1, demand);
        host.latest = after;
        self.schedule.runs.push(Run { task, worker, start: now, end: now, completed: false, after });
        let (host, flops, cores) =
            (self.problem.machine(worker).host, self.true_flops(task, worker), demand.cores as u32);
        self.engine.name_next(|| self.problem.workflow().name(task).into());
        self.run_activities.push(match self.shares_cores {
            true => self.engine.compute_parallel(host, flops, cores, RUN | Token::from(run)),
            false => self.engine.compute_alone(host, flops, cores, RUN | Token::from(run)),
        });
        self.events.push_back(Event::Started(task, worker));
    }

    /// The step that ended later; the first on a tie.
    #[inline]
    pub(super) fn later(&self, first: Option<Step>, second: Option<Step>) -> Option<Step> {
        let end = |step: Option<Step>| step.map(|step| self.schedule.span(step).1);
        if end(second) > end(first) { second } else { first }
    }

    /// Closes a run, and frees its cores.
    #[inline]
    pub(super) fn stop(&mut self, number: u32, completed: bool) -> (TaskId, Worker) {
        let run = &mut self.schedule.runs[number as usize];
        (run.end, run.completed) = (self.engine.now(), completed);
        let (task, worker) = (run.task, run.worker);
        let (demand, host) = (self.demand(task), &mut self.hosts[worker.index()]);
        host.free.add(1, demand);
        host.latest = Some(Step::Run(number));
        self.patience.ended(self.engine.now());
        (task, worker)
    }

    pub(super) fn finish(&mut self, run: u32) {
        let (task, worker) = self.stop(run, true);
        let demand = self.demand(task);
        self.hosts[worker.index()].unclaimed.add(1, demand);
        self.stir(worker);
        let state = &mut self.tasks[task.index()];
        state.status = Status::Done;
        if !std::mem::replace(&mut state.ended, true) {
            self.patience.renew();
        }
        self.advance_makespan(Step::Run(run));
        self.events.push_back(Event::Finished(task, worker));
        let children = self.problem.workflow().outputs(task).len();
        for nth in 0..children {
            let edge = self.problem.workflow().output_index(task, nth);
            let child = self.problem.workflow().edges()[edge].to;
            let state = &mut self.tasks[child.index()];
            state.awaited -= 1;
            match state.worker {
                Some(_) => self.send(edge),
                None if state.awaited == 0 => self.events.push_back(Event::Ready(child)),
                None => {}
            }
        }
        if let Some(output) = data::output_of(&self.problem, task) {
            self.send(output);
        }
    }
}
