//! The figures by which list schedulers order tasks.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::diagnostic::Diagnostic;
use crate::strategy::workflow::paths::Lone;
use crate::strategy::workflow::problem::table;
use crate::strategy::workflow::{Problem, Worker};
use crate::workload::workflow::{Edge, TaskId, Workflow};

/// Ranks this close, relatively, are a tie, which goes to the task that comes first.
const TIE: f64 = 1e-9;

/// Mean costs over some hosts, and what follows from them.
pub(in crate::strategy::workflow) struct Ranks<'p> {
    problem: &'p Problem,
    kinds: Vec<Vec<Worker>>,
    mean_path: Lone,
    inflation: f64,
    mean_seconds: OnceCell<Vec<f64>>,
}

/// PEFT's optimistic cost table: the least time from a task's end on a host to the end of the workflow.
pub(super) struct Optimistic {
    kind_of: Vec<usize>,
    kinds: usize,
    costs: Vec<f64>,
    /// By task: the mean of its row.
    pub ranks: Vec<f64>,
}

impl Optimistic {
    #[inline]
    pub fn cost(&self, task: TaskId, worker: Worker) -> f64 {
        self.costs[task.index() * self.kinds + self.kind_of[worker.index()]]
    }
}

impl<'p> Ranks<'p> {
    pub fn new(problem: &'p Problem, workers: &[Worker], inflation: f64) -> Self {
        let (kinds, mean_path) = (problem.kinds(workers), problem.paths().mean(workers));
        Self { problem, kinds, mean_path, inflation, mean_seconds: OnceCell::new() }
    }

    /// A task's time on each kind of host that can run it, with the number of such hosts.
    fn times(&self, task: TaskId) -> impl Iterator<Item = (f64, usize)> {
        let times = self.kinds.iter().map(move |kind| (self.problem.seconds(task, kind[0]), kind.len()));
        times.filter(|(seconds, _)| seconds.is_finite())
    }

    fn mean_seconds(&self, task: TaskId) -> f64 {
        let of = |task| weighted_mean(self.times(task));
        self.mean_seconds.get_or_init(|| self.problem.workflow().ids().map(of).collect())[task.index()]
    }

    pub fn median_seconds(&self) -> Vec<f64> {
        let median = |task| {
            let mut times: Vec<(f64, usize)> = self.times(task).collect();
            times.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let hosts: usize = times.iter().map(|time| time.1).sum();
            let nth = |n| times.iter().flat_map(|&(seconds, count)| std::iter::repeat_n(seconds, count)).nth(n);
            [(hosts - 1) / 2, hosts / 2].into_iter().filter_map(nth).sum::<f64>() / 2.0
        };
        self.problem.workflow().ids().map(median).collect()
    }

    fn mean_transfer(&self, edge: &Edge) -> f64 {
        self.inflation * self.mean_path.seconds(self.problem.paths().size(edge.bytes))
    }

    pub fn upward(&self) -> Vec<f64> {
        self.problem.workflow().heights(|task| self.mean_seconds(task), |edge| self.mean_transfer(edge))
    }

    /// The length of the longest path through each task.
    pub fn upward_and_downward(&self) -> Vec<f64> {
        let down = self.problem.workflow().depths(|task| self.mean_seconds(task), |edge| self.mean_transfer(edge));
        self.upward().into_iter().zip(down).map(|(up, down)| up + down).collect()
    }

    /// The longest path to an exit in median times, without transfers.
    pub fn static_levels(&self) -> Vec<f64> {
        let medians = self.median_seconds();
        self.problem.workflow().heights(|task| medians[task.index()], |_| 0.0)
    }

    /// Which tasks are on the critical path, and the host that runs all of those fastest.
    pub fn critical_path(&self) -> (Vec<bool>, Worker) {
        let workflow = self.problem.workflow();
        let path = workflow.critical_path(|task| self.mean_seconds(task), |edge| self.mean_transfer(edge));
        let total = |worker| (path.iter().map(|&task| self.problem.seconds(task, worker)).sum::<f64>(), worker);
        let fastest = self.kinds.iter().map(|kind| total(kind[0])).min_by(|a, b| a.0.total_cmp(&b.0));
        let mut on_path = vec![false; workflow.task_count()];
        path.iter().for_each(|task| on_path[task.index()] = true);
        (on_path, fastest.expect("there is a host").1)
    }

    pub(super) fn optimistic(&self) -> Result<Optimistic, Diagnostic> {
        let (workflow, kinds) = (self.problem.workflow(), self.kinds.len());
        let mut costs = table(workflow.task_count(), kinds, 0.0)?;
        let (mut ranks, mut through) = (vec![0.0; workflow.task_count()], Vec::new());
        for &task in workflow.order().iter().rev() {
            let row = costs[task.index() * kinds..][..kinds].iter().zip(&self.kinds);
            ranks[task.index()] = weighted_mean(row.clone().map(|(&cost, kind)| (cost, kind.len())));
            through.clear();
            through.extend(row.map(|(cost, kind)| cost + self.problem.seconds(task, kind[0])));
            let least = through.iter().copied().fold(f64::INFINITY, f64::min);
            for edge in workflow.inputs(task) {
                let elsewhere = least + self.mean_transfer(edge);
                for (cost, &here) in costs[edge.from.index() * kinds..][..kinds].iter_mut().zip(&through) {
                    *cost = cost.max(here.min(elsewhere));
                }
            }
        }
        let mut kind_of = vec![0; self.problem.machines().len()];
        for (index, kind) in self.kinds.iter().enumerate() {
            kind.iter().for_each(|worker| kind_of[worker.index()] = index);
        }
        Ok(Optimistic { kind_of, kinds, costs, ranks })
    }
}

fn weighted_mean(values: impl Iterator<Item = (f64, usize)>) -> f64 {
    let (sum, count) =
        values.fold((0.0, 0), |(sum, count), (value, times)| (sum + value * times as f64, count + times));
    sum / count as f64
}

/// All tasks, where the next is always the one of highest rank among those whose parents have been taken.
pub(in crate::strategy::workflow) fn by_rank(workflow: &Workflow, ranks: &[f64]) -> Vec<TaskId> {
    let mut sorted: Vec<(f64, TaskId)> = ranks.iter().copied().zip(workflow.ids()).collect();
    sorted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut tiers, mut tier, mut top) = (vec![0_u32; ranks.len()], 0, f64::INFINITY);
    for (rank, task) in sorted {
        if rank < top * (1.0 - TIE) {
            (tier, top) = (tier + 1, rank);
        }
        tiers[task.index()] = tier;
    }
    let mut frontier = Frontier::new(workflow);
    let key = |task: TaskId| Reverse((tiers[task.index()], task));
    let (mut ready, mut order): (BinaryHeap<_>, _) = (frontier.entries().map(key).collect(), Vec::new());
    while let Some(Reverse((_, task))) = ready.pop() {
        order.push(task);
        frontier.take(task, |child| ready.push(key(child)));
    }
    order
}

/// Counts the parents that each task still waits for.
pub(super) struct Frontier<'w> {
    workflow: &'w Workflow,
    waits: Vec<u32>,
}

impl<'w> Frontier<'w> {
    pub fn new(workflow: &'w Workflow) -> Self {
        Self { workflow, waits: workflow.ids().map(|task| workflow.inputs(task).len() as u32).collect() }
    }

    pub fn entries(&self) -> impl Iterator<Item = TaskId> {
        self.workflow.ids().filter(|&task| self.workflow.inputs(task).is_empty())
    }

    /// Calls `ready` with each child for which `task` was the last parent.
    pub fn take(&mut self, task: TaskId, mut ready: impl FnMut(TaskId)) {
        for edge in self.workflow.outputs(task) {
            self.waits[edge.to.index()] -= 1;
            if self.waits[edge.to.index()] == 0 {
                ready(edge.to);
            }
        }
    }
}
