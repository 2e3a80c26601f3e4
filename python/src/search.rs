//! Workflows for searches and learners: scoring many placements, and placing tasks step by step.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use gridloom::cli::embedded;
use gridloom::runner::Runner;
use gridloom::runner::workflow::{Evaluator, Simulation, WorkflowRunner};
use gridloom::strategy::workflow::{Decision, Evaluate, Event, Plan, Status, View, Worker};
use gridloom::workload::Work;
use gridloom::workload::workflow::TaskId;
use gridloom::{Diagnostic, Error, Seed, Workload};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{exception, warn, within};
use crate::input::{Input, Platform};
use crate::strategy::input_seconds;
use crate::watch::{ONE_THREAD, Watch};

/// The stable ABI of Python 3.10 has no buffers, so arrays come as the bytes of their `uint32`s.
const NUMBER_BYTES: usize = size_of::<u32>();
/// Setting up an evaluator costs about as much as a few placements.
const LEAST_SHARE: usize = 32;

fn number(row: &[u8], index: usize) -> usize {
    u32::from_ne_bytes(row.as_chunks::<NUMBER_BYTES>().0[index]) as usize
}

/// A workflow that has been checked against a platform.
#[pyclass(frozen, module = "gridloom._native")]
pub struct Search(WorkflowRunner);

#[pymethods]
impl Search {
    #[new]
    fn new(py: Python<'_>, platform: &Platform, workflow: Input, words: Vec<String>) -> PyResult<Self> {
        let platform = Arc::clone(&platform.compiled);
        let (runner, warnings) = Watch::default().supervise(py, ONE_THREAD, || {
            let (_, load, options) = embedded::options(&words)?;
            let Workload { work: Work::Workflow(graph), warnings } = Workload::read(&workflow.open()?, &load)? else {
                return Err(Diagnostic::error("this workload is not a workflow").into());
            };
            if !graph.has_runtimes() {
                return Err(Diagnostic::error("no task of this workflow has a runtime")
                    .help("give `task_seconds`")
                    .into());
            }
            Ok((WorkflowRunner::new(&platform, &graph, &options)?, warnings))
        })?;
        warn(py, &[&warnings, runner.warnings()].concat()).map(|()| Self(runner))
    }

    fn tasks(&self) -> Vec<&str> {
        let workflow = self.0.problem().workflow();
        workflow.ids().map(|task| workflow.name(task)).collect()
    }

    fn hosts(&self) -> Vec<&str> {
        let problem = self.0.problem();
        problem.workers().iter().map(|&worker| problem.name(worker)).collect()
    }

    /// The tasks, parents first.
    fn order(&self) -> Vec<u32> {
        self.0.problem().workflow().order().iter().map(|task| task.0).collect()
    }

    /// The makespan of each row of `placements`. The rows of `orders` repeat if they are fewer. 0 `threads` are all cores.
    fn evaluate(&self, py: Python<'_>, placements: &[u8], orders: &[u8], threads: usize) -> PyResult<Vec<f64>> {
        let (watch, row_bytes) = (Watch::default(), NUMBER_BYTES * self.0.problem().workflow().task_count());
        let is_small = placements.len() < 2 * LEAST_SHARE * row_bytes;
        watch.supervise(py, if is_small { ONE_THREAD } else { threads }, || {
            let rows = placements.par_chunks_exact(row_bytes).enumerate().with_min_len(LEAST_SHARE);
            let score = |evaluator: &mut Evaluator, (row, placement)| {
                watch.progress.check_in(0.0)?;
                self.score(evaluator, placement, &orders[row * row_bytes % orders.len()..])
            };
            rows.map_init(|| self.0.evaluator(), score).collect()
        })
    }

    fn episode(&self, seed: u64) -> Episode {
        let simulation = self.0.simulation(Seed(seed));
        Episode(Mutex::new(Stepper {
            simulation,
            ready: VecDeque::new(),
            offered: None,
            unfinished: Vec::new(),
            rank: 0,
        }))
    }
}

impl Search {
    fn score(&self, evaluator: &mut Evaluator, placement: &[u8], order: &[u8]) -> Result<f64, Error> {
        let problem = self.0.problem();
        let tasks = (0..problem.workflow().task_count()).map(|position| number(order, position));
        let rows: Vec<_> =
            tasks.map(|task| (TaskId(task as u32), problem.workers()[number(placement, task)])).collect();
        let Ok(mut plan) = Plan::checked(problem, &rows) else { return Ok(f64::INFINITY) };
        Ok(evaluator.evaluate(&mut plan)?.map_or(f64::INFINITY, |schedule| schedule.makespan))
    }
}

/// A run that waits for its caller to place each ready task.
#[pyclass(module = "gridloom._native")]
pub struct Episode(Mutex<Stepper>);

struct Stepper {
    simulation: Simulation,
    ready: VecDeque<TaskId>,
    offered: Option<TaskId>,
    /// The tasks that have a host, and may not have ended yet.
    unfinished: Vec<TaskId>,
    rank: u32,
}

#[pymethods]
impl Episode {
    /// Runs until a task can be placed, and returns the date and that task; none at the end.
    fn advance(&mut self) -> PyResult<(f64, Option<u32>)> {
        let stepper = self.stepper();
        stepper.offered = stepper.advance().map_err(exception)?;
        Ok((stepper.simulation.now(), stepper.offered.map(|task| task.0)))
    }

    /// For each host: 1 if it can take the task; the seconds of the task and of its inputs there; and its backlog.
    fn observe(&mut self) -> Vec<[f64; 4]> {
        let stepper = self.stepper();
        let (backlogs, view) = (stepper.backlogs(), &stepper.simulation);
        let row = |&worker: &Worker| match stepper.offered.filter(|&task| view.can_take(task, worker)) {
            Some(task) => {
                [1.0, view.problem().seconds(task, worker), input_seconds(view, task, worker), backlogs[worker.index()]]
            }
            None => [0.0, 0.0, 0.0, backlogs[worker.index()]],
        };
        view.problem().workers().iter().map(row).collect()
    }

    fn place(&mut self, host: usize) -> PyResult<()> {
        let stepper = self.stepper();
        let workers = stepper.simulation.problem().workers();
        let worker = workers[within(host, workers.len(), "host")?];
        let task = stepper.offered.take().ok_or_else(|| PyRuntimeError::new_err("the episode is over; reset it"))?;
        stepper.rank += 1;
        stepper.unfinished.push(task);
        stepper
            .simulation
            .apply(Decision::Assign { task, worker, rank: stepper.rank, in_turn: false })
            .map_err(exception)
    }
}

impl Episode {
    fn stepper(&mut self) -> &mut Stepper {
        self.0.get_mut().expect("the lock is never taken")
    }
}

impl Stepper {
    fn advance(&mut self) -> Result<Option<TaskId>, Error> {
        while let Some(event) = self.simulation.advance()? {
            match event {
                Event::Ready(task) => self.ready.push_back(task),
                Event::Lost(task, _) => {
                    self.unfinished.retain(|&other| other != task);
                    self.simulation.apply(Decision::Withdraw(task))?;
                }
                Event::Settled => {
                    let view = &self.simulation;
                    let can_place = |&task: &TaskId| {
                        let has_host = || view.problem().workers().iter().any(|&worker| view.can_take(task, worker));
                        view.is_ready(task) && view.worker(task).is_none() && has_host()
                    };
                    if let Some(position) = self.ready.iter().position(can_place) {
                        return Ok(self.ready.remove(position));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// By worker, the seconds that its unfinished tasks need if they keep all its cores busy.
    fn backlogs(&mut self) -> Vec<f64> {
        let (view, problem) = (&self.simulation, self.simulation.problem());
        self.unfinished.retain(|&task| view.status(task) != Status::Done);
        let mut backlogs = vec![0.0; problem.machines().len()];
        for (task, worker) in self.unfinished.iter().filter_map(|&task| Some((task, view.worker(task)?))) {
            let left = if view.status(task) == Status::Running { view.share_left(task) } else { 1.0 };
            let width = f64::from(problem.workflow().task(task).cores) / problem.machine(worker).room.cores as f64;
            backlogs[worker.index()] += left * width * problem.seconds(task, worker);
        }
        backlogs
    }
}
