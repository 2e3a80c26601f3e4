//! Our own planner: it starts from the best of many plans, and improves that by simulating variations of it.

mod anneal;
mod balance;
mod candidate;
mod moves;

use rand::RngExt;

use self::balance::Balance;
use self::candidate::Candidate;
use self::moves::Mover;
use super::list::{List, Ranks, by_rank};
use super::online::{Dynamic, RoundRobin};
use super::{Evaluate, Online, Plan, Planner, Problem, Schedule, Strategy, Worker};
use crate::diagnostic::Error;
use crate::random::{Purpose, Random, Seed};
use crate::workload::workflow::{TaskId, Workflow};

/// The default budget simulates about this many tasks and edges,
const DEFAULT_WORK: f64 = 8e6;
/// within these numbers of evaluations.
const DEFAULT_BUDGETS: (f64, f64) = (30.0, 40_000.0);
/// Simulating a task or an edge takes about as long as weighing this many hosts.
const EFFORT_PER_ITEM: f64 = 100.0;
/// HEFT is also tried as if transfers took so many times as long, which keeps tasks nearer to their data.
const INFLATIONS: [f64; 6] = [1.0, 2.0, 4.0, 8.0, 24.0, 100.0];
/// HEFT is also tried on each of this many sites alone, the strongest first.
const SITES_TRIED: usize = 3;

pub(super) struct Search {
    /// Evaluations, after those of the classic plans.
    pub budget: Option<u64>,
    pub seed: Seed,
}

/// Evaluates candidates within a budget, and remembers the best.
struct Trials<'a> {
    evaluator: &'a mut dyn Evaluate,
    left: u64,
    best: Option<Plan>,
}

impl Trials<'_> {
    fn least(&self) -> f64 {
        self.best.as_ref().and_then(|plan| plan.makespan).unwrap_or(f64::INFINITY)
    }

    fn run(&mut self, strategy: &mut dyn Strategy) -> Result<Option<&Schedule>, Error> {
        self.left = self.left.saturating_sub(1);
        self.evaluator.evaluate(strategy)
    }

    /// Keeps a plan if it beats the best so far. Gives its simulated makespan.
    fn submit(&mut self, mut plan: Plan) -> Result<f64, Error> {
        let makespan = self.run(&mut plan)?.map_or(f64::INFINITY, |schedule| schedule.makespan);
        if makespan < self.least() {
            self.best = Some(Plan { makespan: Some(makespan), ..plan });
        }
        Ok(makespan)
    }

    /// Submits the plan that repeats what a strategy does.
    fn submit_as_plan(&mut self, strategy: &mut dyn Strategy) -> Result<(), Error> {
        self.run(strategy)?.map(Plan::of).map_or(Ok(()), |plan| self.submit(plan).map(drop))
    }
}

/// A number below `count`, drawn the same way on every system.
fn below(count: usize, random: &mut Random) -> usize {
    random.random_range(0..count as u32) as usize
}

/// One of a task's parents and children.
fn neighbour(workflow: &Workflow, task: TaskId, random: &mut Random) -> Option<TaskId> {
    let (inputs, outputs) = (workflow.inputs(task), workflow.outputs(task).len());
    let nth = below((inputs.len() + outputs).max(1), random);
    match inputs.get(nth) {
        Some(edge) => Some(edge.from),
        None => (outputs > 0).then(|| workflow.edges()[workflow.output_index(task, nth - inputs.len())].to),
    }
}

/// A host to try for a task: half of the time that of a parent or a child in `placement`, and else any of `workers`.
fn target(problem: &Problem, workers: &[Worker], placement: &[Worker], task: TaskId, random: &mut Random) -> Worker {
    let neighbour = random.random::<bool>().then(|| neighbour(problem.workflow(), task, random)).flatten();
    neighbour.map_or_else(|| workers[below(workers.len(), random)], |neighbour| placement[neighbour.index()])
}

/// How much worse a move may be and still be taken, by the rule of Metropolis.
fn leeway(temperature: f64, random: &mut Random) -> f64 {
    -temperature * libm::log(1.0 - random.random::<f64>())
}

fn size(problem: &Problem) -> f64 {
    (problem.workflow().task_count() + problem.workflow().edges().len()) as f64
}

/// The classic planners that take less than minutes, and HEFT in any case.
fn classics(problem: &Problem) -> impl Iterator<Item = List> {
    List::CLASSICS.into_iter().filter(|list| *list == List::HEFT || list.effort(problem) <= super::MINUTES_OF_EFFORT)
}

/// All the hosts, the strongest sites, and the strongest host, as far as each can run every task.
fn subsets(problem: &Problem, workers: &[Worker]) -> Vec<Vec<Worker>> {
    let power = |worker: &Worker| problem.machine(*worker).speed * problem.machine(*worker).room.cores as f64;
    let mut sites = vec![Vec::new(); problem.sites().len()];
    workers.iter().for_each(|&worker| sites[problem.machine(worker).site].push(worker));
    sites.sort_by_cached_key(|site| std::cmp::Reverse(site.iter().map(power).fold(0.0, |sum, it| sum + it).to_bits()));
    sites.truncate(SITES_TRIED);
    let strongest = workers.iter().copied().min_by(|a, b| power(b).total_cmp(&power(a)));
    sites.push(Vec::from_iter(strongest));
    sites.retain(|site| site.len() < workers.len() && problem.misfit(site).is_none());
    [vec![workers.to_vec()], sites].concat()
}

impl Search {
    fn budget(&self, problem: &Problem) -> u64 {
        self.budget.unwrap_or_else(|| (DEFAULT_WORK / size(problem)).clamp(DEFAULT_BUDGETS.0, DEFAULT_BUDGETS.1) as u64)
    }

    fn try_other_lists(problem: &Problem, workers: &[Worker], trials: &mut Trials) -> Result<(), Error> {
        let subsets = subsets(problem, workers);
        for (inflation, subset) in
            INFLATIONS.iter().flat_map(|&inflation| subsets.iter().map(move |it| (inflation, it)))
        {
            let is_new = if inflation == 1.0 { subset.len() < workers.len() } else { subset.len() > 1 };
            if is_new
                && trials.left > 0
                && let Ok(plan) = List::HEFT.plan_on(problem, subset, inflation)
            {
                trials.submit(plan)?;
            }
        }
        Ok(())
    }
}

impl Planner for Search {
    fn plan(&self, problem: &Problem, evaluator: &mut dyn Evaluate) -> Result<Plan, Error> {
        let mut trials = Trials { evaluator, left: 0, best: None };
        for list in classics(problem) {
            match list.plan(problem, trials.evaluator) {
                Err(Error::Input(_)) => {}
                plan => drop(trials.submit(plan?)?),
            }
        }
        trials.submit_as_plan(&mut Online::new(Dynamic::default()))?;
        trials.submit_as_plan(&mut Online::new(RoundRobin::default()))?;
        trials.left = self.budget(problem);
        let workers = problem.starting_workers();
        Self::try_other_lists(problem, &workers, &mut trials)?;
        let Some(start) = trials.best.clone() else { return List::HEFT.plan(problem, trials.evaluator) };
        if workers.len() > 1 && trials.least() > 0.0 {
            let mut random = self.seed.stream(Purpose::Policy, 0);
            let order = by_rank(problem.workflow(), &Ranks::new(problem, &workers, 1.0).upward());
            let start = Candidate::of(&start);
            let mut starts = Balance::new(problem, &workers, &order).candidates(&start, &mut trials, &mut random);
            starts.push(start);
            anneal::improve(Mover::new(problem, &workers, random), starts, &mut trials)?;
        }
        Ok(trials.best.unwrap_or(start))
    }

    fn effort(&self, problem: &Problem) -> f64 {
        let lists = classics(problem).map(|list| list.effort(problem)).sum::<f64>();
        let budget = self.budget(problem) as f64;
        lists + INFLATIONS.len() as f64 * 2.0 * List::HEFT.effort(problem) + budget * size(problem) * EFFORT_PER_ITEM
    }
}
