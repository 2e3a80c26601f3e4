//! Simulated annealing, with moves aimed at the chain that sets the makespan.

use rand::RngExt;

use super::Trials;
use super::candidate::Candidate;
use crate::diagnostic::Error;
use crate::random::Random;
use crate::strategy::workflow::{Cargo, Problem, Schedule, Step, Worker};
use crate::workload::workflow::TaskId;

/// A candidate, and what its simulation showed.
#[derive(Clone, Default)]
struct State {
    candidate: Candidate,
    makespan: f64,
    /// What annealing lowers: mostly the makespan.
    energy: f64,
    /// The tasks on the critical chain, and at the ends of its transfers.
    critical: Vec<TaskId>,
    /// The tasks in order of start, and each task's place in that.
    started: Vec<TaskId>,
    places: Vec<usize>,
}

pub(super) struct Annealer<'a> {
    problem: &'a Problem,
    workers: &'a [Worker],
    random: Random,
    group: Vec<TaskId>,
}

impl State {
    fn study(&mut self, problem: &Problem, schedule: &Schedule) {
        self.critical.clear();
        for step in schedule.critical_chain() {
            match step {
                Step::Run(run) => self.critical.push(schedule.runs[run as usize].task),
                Step::Transfer(transfer) => {
                    if let Cargo::Edge(edge) = schedule.transfers[transfer as usize].cargo {
                        let edge = problem.workflow().edges()[edge as usize];
                        self.critical.extend([edge.from, edge.to]);
                    }
                }
            }
        }
        self.started.clear();
        self.started.extend(schedule.runs.iter().map(|run| run.task));
        self.places.resize(self.started.len(), 0);
        self.started.iter().enumerate().for_each(|(place, task)| self.places[task.index()] = place);
    }
}

/// Most moves leave the makespan as it is. The ends of all tasks tell which of those lead somewhere.
fn energy(schedule: &Schedule, weight: f64) -> f64 {
    let squares = schedule.runs.iter().map(|run| run.end * run.end).sum::<f64>();
    schedule.makespan + weight * (squares / schedule.runs.len() as f64).sqrt()
}

impl<'a> Annealer<'a> {
    pub fn new(problem: &'a Problem, workers: &'a [Worker], random: Random) -> Self {
        Self { problem, workers, random, group: Vec::new() }
    }

    /// Gives each start a short run, and the best of them the rest of the budget.
    pub fn improve(&mut self, starts: Vec<Candidate>, trials: &mut Trials) -> Result<(), Error> {
        let mut states = Vec::new();
        for candidate in starts {
            let mut state = State { candidate, ..State::default() };
            if trials.left > 2
                && let Some(schedule) = trials.run(&mut state.candidate)?
            {
                (state.makespan, state.energy) = (schedule.makespan, energy(schedule, 0.2));
                state.study(self.problem, schedule);
                states.push(state);
            }
        }
        states.sort_by(|a, b| a.makespan.total_cmp(&b.makespan));
        states.truncate(3);
        let steps = (trials.left as f64 * 0.3) as u64 / states.len().max(1) as u64;
        let mut raced = Vec::new();
        for state in states {
            raced.push(self.anneal(state, steps, trials)?);
        }
        let Some(best) = raced.into_iter().min_by(|a, b| a.makespan.total_cmp(&b.makespan)) else { return Ok(()) };
        let mut best = self.anneal(best, trials.left.saturating_sub(2), trials)?;
        trials.submit_as_plan(&mut best.candidate)
    }

    /// Gives the state of least makespan that it met.
    fn anneal(&mut self, mut state: State, steps: u64, trials: &mut Trials) -> Result<State, Error> {
        let (mut best, mut next) = (state.clone(), Candidate::default());
        let tasks = self.problem.workflow().task_count() as f64;
        let hottest = 0.3 * state.makespan / tasks * (steps as f64 / tasks / 300.0).min(1.0).sqrt();
        for step in 0..steps {
            next.copy_from(&state.candidate);
            if !(0..8).any(|_| self.vary(&state, &mut next)) {
                continue;
            }
            let temperature = hottest * libm::pow(0.03, step as f64 / steps as f64);
            let allowed = state.energy - temperature * libm::log(1.0 - self.random.random::<f64>());
            let Some(schedule) = trials.run(&mut next)? else { continue };
            let energy = energy(schedule, 0.2);
            if energy <= allowed || schedule.makespan < best.makespan {
                std::mem::swap(&mut state.candidate, &mut next);
                (state.makespan, state.energy) = (schedule.makespan, energy);
                state.study(self.problem, schedule);
                if state.makespan < best.makespan {
                    best.clone_from(&state);
                }
            }
        }
        Ok(best)
    }

    fn below(&mut self, count: usize) -> usize {
        super::below(count, &mut self.random)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random::<f64>() < probability
    }

    /// A task that started at about the same time.
    fn contemporary(&mut self, state: &State, task: TaskId) -> TaskId {
        let (place, reach) = (state.places[task.index()], self.workers.len() << self.below(3));
        let near = &state.started[place.saturating_sub(reach)..(place + reach + 1).min(state.started.len())];
        near[self.below(near.len())]
    }

    /// Makes one move. Returns whether it changed anything.
    fn vary(&mut self, state: &State, next: &mut Candidate) -> bool {
        let among = if self.chance(0.5) { &state.critical } else { &state.started };
        let task = among[self.below(among.len())];
        let home = next.workers[task.index()];
        if self.chance(0.03) {
            next.in_turn[task.index()] ^= true;
            return true;
        }
        match self.below(20) {
            0..8 => {
                let target = match super::neighbour(self.problem.workflow(), task, &mut self.random)
                    .filter(|_| self.chance(0.5))
                {
                    Some(neighbour) => next.workers[neighbour.index()],
                    None => self.workers[self.below(self.workers.len())],
                };
                self.shift(task, target, &state.candidate, next)
            }
            8..16 => {
                let other = self.contemporary(state, task);
                self.shift(task, next.workers[other.index()], &state.candidate, next)
                    && self.shift(other, home, &state.candidate, next)
            }
            16..19 => {
                let mut others = std::iter::repeat_with(|| self.contemporary(state, task)).take(16);
                let Some(other) = others.find(|&it| it != task && next.workers[it.index()] == home) else {
                    return false;
                };
                let (mine, theirs) = (next.ranks[task.index()], next.ranks[other.index()]);
                next.ranks[task.index()] =
                    if mine < theirs { theirs.saturating_add(1) } else { theirs.saturating_sub(1) };
                true
            }
            _ => {
                let other = self.workers[self.below(self.workers.len())];
                let (earlier, later) = state.started.split_at(state.places[task.index()]);
                let tasks = if self.chance(0.5) { earlier } else { later };
                tasks.iter().fold(false, |changed, &task| match next.workers[task.index()] {
                    worker if worker == home => self.put(task, other, next) | changed,
                    worker if worker == other => self.put(task, home, next) | changed,
                    _ => changed,
                })
            }
        }
    }

    fn put(&self, task: TaskId, worker: Worker, next: &mut Candidate) -> bool {
        self.problem.seconds(task, worker).is_finite()
            && std::mem::replace(&mut next.workers[task.index()], worker) != worker
    }

    /// Moves a task and, half of the time, some of the tasks that are joined to it on its host.
    fn shift(&mut self, task: TaskId, target: Worker, before: &Candidate, next: &mut Candidate) -> bool {
        if !self.put(task, target, next) {
            return false;
        }
        self.group.clear();
        self.group.push(task);
        let tries = if self.chance(0.5) { 0 } else { 2 << self.below(5) };
        for _ in 0..tries {
            let member = self.below(self.group.len());
            let joined = super::neighbour(self.problem.workflow(), self.group[member], &mut self.random);
            let joined = joined.filter(|it| before.workers[it.index()] == before.workers[task.index()]);
            self.group.extend(joined.filter(|&joined| {
                self.problem.seconds(joined, target).is_finite()
                    && std::mem::replace(&mut next.workers[joined.index()], target) != target
            }));
        }
        true
    }
}
