//! Static schedules.

use super::{Decision, Evaluate, Event, Problem, Schedule, Strategy, View, Worker};
use crate::diagnostic::{Diagnostic, Error};
use crate::random::Seed;
use crate::workload::workflow::TaskId;

/// What is wrong with some rows, and the row at fault if there is one.
type Fault = (Option<usize>, Diagnostic);

/// A host for every task, and the order in which each host starts its tasks. As a strategy it never changes its mind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// Every task once, parents before their children.
    pub steps: Vec<(TaskId, Worker)>,
    /// The makespan that its planner expects.
    pub makespan: Option<f64>,
}

impl Plan {
    /// The plan in which each host starts its tasks in the order of `rows`, which need not put parents first.
    ///
    /// It is an error unless every task stands once, on a host that can run it, and the orders can be kept.
    /// With the error comes the row at fault, if there is one.
    pub fn checked(problem: &Problem, rows: &[(TaskId, Worker)]) -> Result<Self, Fault> {
        let workflow = problem.workflow();
        let mut row_of = vec![usize::MAX; workflow.task_count()];
        for (row, &(task, _)) in rows.iter().enumerate() {
            if std::mem::replace(&mut row_of[task.index()], row) != usize::MAX {
                let twice = Diagnostic::error(format!("task `{}` is placed twice", workflow.name(task)));
                return Err((Some(row), twice.help("keep one of its rows")));
            }
        }
        if let Some(task) = workflow.ids().find(|task| row_of[task.index()] == usize::MAX) {
            let missing = Diagnostic::error(format!("task `{}` is not placed", workflow.name(task)));
            return Err((None, missing.help("give every task a row")));
        }
        for (row, &(task, worker)) in rows.iter().enumerate() {
            check_host(problem, task, worker, |parent| rows[row_of[parent.index()]].1).map_err(|it| (Some(row), it))?;
        }
        Ok(Self { steps: merged(problem, rows, &row_of)?, makespan: None })
    }

    /// The plan that repeats a run without failures.
    pub fn of(schedule: &Schedule) -> Self {
        Self {
            steps: schedule.runs.iter().map(|run| (run.task, run.worker)).collect(),
            makespan: Some(schedule.makespan),
        }
    }
}

fn check_host(
    problem: &Problem,
    task: TaskId,
    worker: Worker,
    host_of: impl Fn(TaskId) -> Worker,
) -> Result<(), Diagnostic> {
    let workflow = problem.workflow();
    let (name, host) = (workflow.name(task), problem.name(worker));
    if problem.seconds(task, worker).is_infinite() {
        return Err(Diagnostic::error(format!("task `{name}` cannot run on `{host}`"))
            .help("the host has too few cores or too little memory, or the task states no time for it"));
    }
    match workflow.inputs(task).iter().map(|edge| host_of(edge.from)).find(|&from| !problem.has_route(from, worker)) {
        Some(from) => Err(Diagnostic::error(format!("there is no route from `{}` to `{host}`", problem.name(from)))
            .help(format!("`{name}` has a parent there; move one of them, or add the route"))),
        None => Ok(()),
    }
}

/// One order that respects both the edges and each host's order.
fn merged(problem: &Problem, rows: &[(TaskId, Worker)], row_of: &[usize]) -> Result<Vec<(TaskId, Worker)>, Fault> {
    let workflow = problem.workflow();
    let mut waits: Vec<usize> = rows.iter().map(|&(task, _)| workflow.inputs(task).len()).collect();
    let (mut next_on_host, mut last_on_host) = (vec![None; rows.len()], vec![None; problem.machines().len()]);
    for (row, &(_, worker)) in rows.iter().enumerate() {
        if let Some(previous) = last_on_host[worker.index()].replace(row) {
            next_on_host[previous] = Some(row);
            waits[row] += 1;
        }
    }
    let (mut free, mut steps): (Vec<usize>, _) = ((0..rows.len()).filter(|&row| waits[row] == 0).collect(), Vec::new());
    while let Some(row) = free.pop() {
        steps.push(rows[row]);
        for later in workflow.outputs(rows[row].0).map(|edge| row_of[edge.to.index()]).chain(next_on_host[row]) {
            waits[later] -= 1;
            free.extend((waits[later] == 0).then_some(later));
        }
    }
    let Some(row) = waits.iter().position(|&count| count > 0) else { return Ok(steps) };
    let (task, worker) = rows[row];
    let parent =
        workflow.inputs(task).iter().find(|edge| waits[row_of[edge.from.index()]] > 0).map_or(task, |it| it.from);
    let (task, host, parent) = (workflow.name(task), problem.name(worker), workflow.name(parent));
    let error = format!(
        "this order cannot be kept: `{task}` holds up `{host}` while it waits for `{parent}`, which cannot start"
    );
    Err((Some(row), Diagnostic::error(error).help("list each host's tasks in the order in which they start")))
}

impl Strategy for Plan {
    fn on(&mut self, event: Event, _: &dyn View, decisions: &mut Vec<Decision>) -> Result<(), Error> {
        if event == Event::Start {
            let assign = |(&(task, worker), rank)| Decision::Assign { task, worker, rank, in_turn: true };
            decisions.extend(self.steps.iter().zip(0..).map(assign));
        }
        Ok(())
    }

    fn planned_makespan(&self) -> Option<f64> {
        self.makespan
    }
}

/// Places every task before the run. [`Static`] makes it a [`Strategy`].
pub trait Planner {
    /// The plan. `evaluator` simulates candidates, for planners that try some out.
    fn plan(&self, problem: &Problem, evaluator: &mut dyn Evaluate) -> Result<Plan, Error>;

    /// See [`Strategy::effort`].
    fn effort(&self, problem: &Problem) -> f64 {
        problem.workflow().task_count() as f64 * problem.workers().len() as f64
    }
}

/// Follows the plan of a [`Planner`].
#[derive(Clone, Debug)]
pub struct Static<P> {
    planner: P,
    plan: Plan,
}

impl<P: Planner> Static<P> {
    /// A strategy that will ask `planner` for its plan.
    pub fn new(planner: P) -> Self {
        Self { planner, plan: Plan::default() }
    }
}

impl<P: Planner> Strategy for Static<P> {
    fn effort(&self, problem: &Problem) -> f64 {
        self.planner.effort(problem)
    }

    fn prepare(&mut self, problem: &Problem, evaluator: &mut dyn Evaluate, _: Seed) -> Result<(), Error> {
        self.plan = self.planner.plan(problem, evaluator)?;
        Ok(())
    }

    fn on(&mut self, event: Event, view: &dyn View, decisions: &mut Vec<Decision>) -> Result<(), Error> {
        self.plan.on(event, view, decisions)
    }

    fn planned_makespan(&self) -> Option<f64> {
        self.plan.makespan
    }
}
