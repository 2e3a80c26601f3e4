//! What a host takes with it when it goes off, and what then has to be done again.
//!
//! One rule holds between events: no waiting task lacks an input whose only copy is gone.

use super::Simulation;
use super::data::{self, Whereabouts};
use crate::platform::HostId;
use crate::strategy::workflow::{Event, Status, View, Worker};
use crate::workload::workflow::TaskId;

impl Simulation {
    #[cold]
    pub(super) fn host_up(&mut self, host: HostId) {
        if let Some(worker) = self.problem.worker_of(host) {
            self.events.push_back(Event::Up(worker));
            self.stir(worker);
            self.retry_parked();
        }
    }

    #[cold]
    pub(super) fn host_down(&mut self, host: HostId) {
        let Some(worker) = self.problem.worker_of(host) else { return };
        self.events.push_back(Event::Down(worker));
        let mut residents = std::mem::take(&mut self.hosts[worker.index()].residents);
        residents.retain(|&task| self.worker(task) == Some(worker) && !self.tasks[task.index()].gone);
        residents.sort_unstable();
        residents.dedup();
        let (done, unfinished): (Vec<_>, Vec<_>) =
            residents.into_iter().partition(|&it| self.status(it) == Status::Done);
        done.iter().for_each(|&task| self.tasks[task.index()].gone = true);
        self.hosts[worker.index()].residents.extend(&unfinished);
        for task in unfinished {
            if self.status(task) == Status::Running {
                let run = self.tasks[task.index()].run;
                self.engine.cancel(self.run_activities[run as usize]);
                self.stop(run, false);
                self.patience.set_back();
                self.tasks[task.index()].status = Status::Waiting;
            }
            self.events.push_back(Event::Lost(task, worker));
            self.requeue(task, worker);
        }
        for task in done {
            if self.tasks[task.index()].gone && self.outputs_of(task).any(|it| self.cargo[it] != Whereabouts::Delivered)
            {
                self.reopen(task);
                self.requeue(task, worker);
            }
        }
    }

    fn outputs_of(&self, task: TaskId) -> impl Iterator<Item = usize> {
        self.problem.workflow().output_indices(task).chain(data::output_of(&self.problem, task))
    }

    fn requeue(&mut self, task: TaskId, worker: Worker) {
        self.start_over(task);
        self.enqueue(task, worker);
        self.fetch_inputs(task);
    }

    /// Drops a task's inputs, and has those that are gone made again, along with theirs.
    pub(super) fn start_over(&mut self, task: TaskId) {
        let (mut reopened, mut next) = (Vec::new(), 0);
        self.drop_inputs(task, &mut reopened);
        while let Some(&parent) = reopened.get(next) {
            self.drop_inputs(parent, &mut reopened);
            next += 1;
        }
        for parent in reopened {
            let worker = self.worker(parent).expect("a task that has run has a host");
            self.enqueue(parent, worker);
            self.stir(worker);
            self.fetch_inputs(parent);
        }
    }

    fn drop_inputs(&mut self, task: TaskId, reopened: &mut Vec<TaskId>) {
        data::inputs_of(&self.problem, task).for_each(|input| self.recall(input));
        let state = &mut self.tasks[task.index()];
        (state.missing, state.supplied_by) = (self.fresh[task.index()].missing, None);
        for edge in self.problem.workflow().input_indices(task) {
            let parent = self.problem.workflow().edges()[edge].from;
            if self.tasks[parent.index()].gone {
                self.reopen(parent);
                reopened.push(parent);
            }
        }
    }

    /// Makes a task whose output is gone wait again, on the host that it had.
    fn reopen(&mut self, task: TaskId) {
        let (demand, state) = (self.demand(task), &mut self.tasks[task.index()]);
        (state.status, state.gone) = (Status::Waiting, false);
        let worker = state.worker.expect("a task that has run has a host");
        self.hosts[worker.index()].unclaimed.add(-1, demand);
        self.hosts[worker.index()].residents.push(task);
        self.undone += 1;
        self.events.push_back(Event::Lost(task, worker));
        for output in self.outputs_of(task).collect::<Vec<_>>() {
            let child = self.problem.workflow().edges().get(output).map(|edge| edge.to);
            child.into_iter().for_each(|child| self.tasks[child.index()].awaited += 1);
            if self.cargo[output] != Whereabouts::Delivered {
                self.recall(output);
                self.events.extend(child.and_then(|child| Some(Event::Lost(child, self.worker(child)?))));
            }
        }
    }
}
