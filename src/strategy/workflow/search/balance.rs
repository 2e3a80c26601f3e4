//! Placements that spread the load over hosts and links alike.
//!
//! The busiest host or link of each layer sets that layer's time, and the busiest of all bounds the whole. A move
//! changes only a few of those loads, so thousands of moves cost as much as one simulation.

use rustc_hash::FxHashMap;

use super::Trials;
use super::candidate::Candidate;
use crate::platform::LinkId;
use crate::random::Random;
use crate::strategy::workflow::{Evaluate, Problem, Worker};
use crate::workload::workflow::TaskId;

/// Deeper workflows have several layers in a phase.
const MAX_PHASES: u32 = 64;
/// A sweep offers each task one move. Each outlook gets one for so many evaluations of the budget,
const EVALUATIONS_PER_SWEEP: u64 = 8;
/// up to this many.
const MAX_SWEEPS: u64 = 1000;
/// The first temperature, in the cost's share of one task, and the last one over the first.
const HEAT: f64 = 0.5;
const COOLING: f64 = 0.02;

/// One way to weigh the loads.
#[derive(Clone, Copy)]
struct Outlook {
    /// The weight of the phases, one after the other. The rest goes to the totals, as if all phases overlapped.
    stepwise: f64,
    /// Whether an edge counts in its child's phase, and not its parent's.
    late: bool,
}

const OUTLOOKS: [Outlook; 6] = [
    Outlook { stepwise: 0.6, late: false },
    Outlook { stepwise: 0.6, late: true },
    Outlook { stepwise: 0.15, late: false },
    Outlook { stepwise: 0.15, late: true },
    Outlook { stepwise: 1.0, late: false },
    Outlook { stepwise: 1.0, late: true },
];

/// Busy seconds by resource and phase, with one more phase for the totals.
#[derive(Default)]
struct Loads {
    phases: usize,
    seconds: Vec<f64>,
    /// By phase: the sum of the eighth powers, whose eighth root is a maximum that every resource has a say in.
    powers: Vec<f64>,
    /// Changes that can be undone: a place in `seconds`, and what stood there.
    journal: Vec<(usize, f64)>,
    /// Keeps the powers within the range of floats.
    unit: f64,
}

impl Loads {
    #[inline]
    fn add(&mut self, resource: usize, phase: usize, seconds: f64) {
        let power = |load: f64| (load * load) * (load * load) * ((load * load) * (load * load));
        for phase in [phase, self.phases - 1] {
            let place = resource * self.phases + phase;
            let before = self.seconds[place];
            self.seconds[place] = before + seconds * self.unit;
            self.powers[phase] += power(self.seconds[place]) - power(before);
            self.journal.push((place, before));
        }
    }

    fn cost(&self, stepwise: f64) -> f64 {
        let root = |power: &f64| power.max(0.0).sqrt().sqrt().sqrt();
        let (total, phases) = self.powers.split_last().expect("there is a phase for the totals");
        stepwise * phases.iter().map(root).sum::<f64>() + (1.0 - stepwise) * root(total)
    }
}

pub(super) struct Balance<'a> {
    problem: &'a Problem,
    workers: &'a [Worker],
    order: &'a [TaskId],
    /// By task.
    phases: Vec<usize>,
    /// Hosts come first among the resources, then the links in the order in which they were met.
    links: FxHashMap<LinkId, usize>,
    /// Resources with the seconds that a byte takes of them.
    routes: FxHashMap<(Worker, Worker), Vec<(usize, f64)>>,
    loads: Loads,
    placement: Vec<Worker>,
}

impl<'a> Balance<'a> {
    /// `order` ranks the tasks of the candidates.
    pub fn new(problem: &'a Problem, workers: &'a [Worker], order: &'a [TaskId]) -> Self {
        let layers = problem.workflow().layers();
        let count = layers.iter().max().map_or(1, |deepest| deepest + 1);
        let layers_per_phase = count.div_ceil(MAX_PHASES);
        Self {
            problem,
            workers,
            order,
            phases: layers.into_iter().map(|layer| (layer / layers_per_phase) as usize).collect(),
            links: FxHashMap::default(),
            routes: FxHashMap::default(),
            loads: Loads { phases: count.div_ceil(layers_per_phase) as usize + 1, ..Loads::default() },
            placement: Vec::new(),
        }
    }

    /// A balanced placement for each outlook.
    pub fn candidates(&mut self, start: &Candidate, trials: &mut Trials, random: &mut Random) -> Vec<Candidate> {
        let sweeps = (trials.left / EVALUATIONS_PER_SWEEP).min(MAX_SWEEPS);
        self.loads.unit = 1.0 / trials.least();
        let mut candidates = Vec::new();
        for outlook in OUTLOOKS.into_iter().filter(|_| sweeps > 0) {
            self.placement.clone_from(&start.workers);
            self.anneal(outlook, sweeps, trials.evaluator, random);
            let mut candidate = Candidate { workers: self.placement.clone(), ..start.clone() };
            candidate.rank_as(self.order.iter().copied());
            candidates.push(candidate);
        }
        candidates
    }

    /// Adds all loads up afresh, which also clears the rounding errors of many moves.
    fn recount(&mut self, outlook: Outlook, evaluator: &mut dyn Evaluate) {
        self.loads.seconds.clear();
        self.loads.seconds.resize((self.problem.machines().len() + self.links.len()) * self.loads.phases, 0.0);
        self.loads.powers = vec![0.0; self.loads.phases];
        for task in self.problem.workflow().ids() {
            self.count_task(task, 1.0, evaluator);
            self.problem.workflow().input_indices(task).for_each(|edge| self.count_edge(edge, 1.0, outlook, evaluator));
            self.loads.journal.clear();
        }
    }

    fn count_task(&mut self, task: TaskId, sign: f64, evaluator: &mut dyn Evaluate) {
        let (worker, needs, phase) =
            (self.placement[task.index()], self.problem.workflow().task(task), self.phases[task.index()]);
        let share = f64::from(needs.cores) / self.problem.machine(worker).room.cores as f64;
        self.loads.add(worker.index(), phase, sign * share * self.problem.seconds(task, worker));
        if let Some(data_host) = self.problem.data_host() {
            self.count_transfer((data_host, worker), 0, sign * needs.input_bytes, evaluator);
            self.count_transfer((worker, data_host), phase, sign * needs.output_bytes, evaluator);
        }
    }

    #[inline]
    fn count_edge(&mut self, edge: usize, sign: f64, outlook: Outlook, evaluator: &mut dyn Evaluate) {
        let edge = self.problem.workflow().edges()[edge];
        let phase = self.phases[if outlook.late { edge.to } else { edge.from }.index()];
        let ends = (self.placement[edge.from.index()], self.placement[edge.to.index()]);
        self.count_transfer(ends, phase, sign * edge.bytes, evaluator);
    }

    #[inline]
    fn count_transfer(&mut self, (from, to): (Worker, Worker), phase: usize, bytes: f64, evaluator: &mut dyn Evaluate) {
        if from == to || bytes == 0.0 {
            return;
        }
        let route = self.routes.entry((from, to)).or_insert_with(|| {
            let mut resource = |link| {
                *self.links.entry(link).or_insert_with(|| {
                    self.loads.seconds.extend(std::iter::repeat_n(0.0, self.loads.phases));
                    self.loads.seconds.len() / self.loads.phases - 1
                })
            };
            evaluator.loads(from, to).into_iter().map(|(link, per_byte)| (resource(link), per_byte)).collect()
        });
        route.iter().for_each(|&(resource, per_byte)| self.loads.add(resource, phase, bytes * per_byte));
    }

    fn relocate(&mut self, task: TaskId, worker: Worker, outlook: Outlook, evaluator: &mut dyn Evaluate) {
        let workflow = self.problem.workflow();
        for sign in [-1.0, 1.0] {
            self.count_task(task, sign, evaluator);
            let edges = workflow.input_indices(task).chain(workflow.output_indices(task));
            edges.for_each(|edge| self.count_edge(edge, sign, outlook, evaluator));
            self.placement[task.index()] = worker;
        }
    }

    fn allows(&self, task: TaskId, worker: Worker) -> bool {
        let (problem, at) = (self.problem, |task: TaskId| self.placement[task.index()]);
        at(task) != worker
            && problem.seconds(task, worker).is_finite()
            && problem.workflow().inputs(task).iter().all(|edge| problem.has_route(at(edge.from), worker))
            && problem.workflow().outputs(task).all(|edge| problem.has_route(worker, at(edge.to)))
    }

    fn anneal(&mut self, outlook: Outlook, sweeps: u64, evaluator: &mut dyn Evaluate, random: &mut Random) {
        let mut powers = Vec::new();
        for sweep in 0..sweeps {
            if sweep % 8 == 0 {
                self.recount(outlook, evaluator);
            }
            let mut cost = self.loads.cost(outlook.stepwise);
            let temperature = HEAT * cost / self.order.len() as f64 * libm::pow(COOLING, sweep as f64 / sweeps as f64);
            for &task in self.order {
                let (home, target) = (
                    self.placement[task.index()],
                    super::target(self.problem, self.workers, &self.placement, task, random),
                );
                if !self.allows(task, target) {
                    continue;
                }
                powers.clone_from(&self.loads.powers);
                self.relocate(task, target, outlook, evaluator);
                let after = self.loads.cost(outlook.stepwise);
                if after <= cost || after <= cost + super::leeway(temperature, random) {
                    cost = after;
                    self.loads.journal.clear();
                } else {
                    self.placement[task.index()] = home;
                    std::mem::swap(&mut self.loads.powers, &mut powers);
                    self.loads.journal.drain(..).rev().for_each(|(place, before)| self.loads.seconds[place] = before);
                }
            }
        }
    }
}
