//! Variations of a candidate. Half of them start from the chain that sets its makespan.

use super::candidate::Candidate;
use super::{below, neighbour};
use crate::random::Random;
use crate::strategy::workflow::{Problem, Schedule, Step, Worker};
use crate::workload::workflow::TaskId;

/// A move may find nothing to change, so several are tried.
const ATTEMPTS: usize = 8;

/// What the moves need to know of a candidate's simulation.
#[derive(Clone, Default)]
pub(super) struct Survey {
    /// The tasks on the critical chain, and at the ends of its transfers.
    critical: Vec<TaskId>,
    /// The tasks in order of start, and each task's place in that.
    started: Vec<TaskId>,
    places: Vec<usize>,
}

pub(super) struct Mover<'a> {
    problem: &'a Problem,
    workers: &'a [Worker],
    pub random: Random,
}

impl<'a> Mover<'a> {
    pub fn new(problem: &'a Problem, workers: &'a [Worker], random: Random) -> Self {
        Self { problem, workers, random }
    }

    pub fn survey(&self, schedule: &Schedule, survey: &mut Survey) {
        let tasks = |step| match step {
            Step::Run(run) => [Some(schedule.runs[run as usize].task), None],
            Step::Transfer(number) => schedule.transfers[number as usize].cargo.ends(self.problem.workflow()).into(),
        };
        survey.critical.clear();
        survey.critical.extend(schedule.critical_chain().flat_map(tasks).flatten());
        survey.started.clear();
        survey.started.extend(schedule.runs.iter().map(|run| run.task));
        survey.places.resize(survey.started.len(), 0);
        survey.started.iter().enumerate().for_each(|(place, task)| survey.places[task.index()] = place);
    }

    /// Makes `next` a variation of `before`. Returns whether it found one.
    pub fn vary(&mut self, before: &Candidate, survey: &Survey, next: &mut Candidate) -> bool {
        (0..ATTEMPTS).any(|_| {
            next.copy_from(before);
            let among = if self.toss() { &survey.critical } else { &survey.started };
            let task = self.pick(among);
            match below(32, &mut self.random) {
                0..12 => self.relocate(task, before, next),
                12..24 => self.exchange(task, before, survey, next),
                24..29 => self.reorder(task, survey, next),
                29..31 => self.exchange_hosts(task, survey, next),
                _ => {
                    next.in_turn[task.index()] ^= true;
                    true
                }
            }
        })
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[below(among.len(), &mut self.random)]
    }

    fn toss(&mut self) -> bool {
        self.pick(&[false, true])
    }

    /// A task that started at about the same time.
    fn contemporary(&mut self, task: TaskId, survey: &Survey) -> TaskId {
        let (place, reach) = (survey.places[task.index()], self.workers.len() * self.pick(&[1, 2, 4]));
        self.pick(&survey.started[place.saturating_sub(reach)..(place + reach + 1).min(survey.started.len())])
    }

    /// To the host of a parent or a child, or to any host.
    fn relocate(&mut self, task: TaskId, before: &Candidate, next: &mut Candidate) -> bool {
        let target = super::target(self.problem, self.workers, &before.workers, task, &mut self.random);
        self.shift(task, target, before, next)
    }

    fn exchange(&mut self, task: TaskId, before: &Candidate, survey: &Survey, next: &mut Candidate) -> bool {
        let other = self.contemporary(task, survey);
        self.shift(task, before.workers[other.index()], before, next)
            && self.shift(other, before.workers[task.index()], before, next)
    }

    /// Just past another task of its host.
    fn reorder(&mut self, task: TaskId, survey: &Survey, next: &mut Candidate) -> bool {
        let mut others = std::iter::repeat_with(|| self.contemporary(task, survey)).take(2 * ATTEMPTS);
        let other = others.find(|&it| it != task && next.workers[it.index()] == next.workers[task.index()]);
        let Some(theirs) = other.map(|other| next.ranks[other.index()]) else { return false };
        let mine = &mut next.ranks[task.index()];
        *mine = if *mine < theirs { theirs.saturating_add(1) } else { theirs.saturating_sub(1) };
        true
    }

    /// Two hosts trade all their tasks before this one, or all from it on.
    fn exchange_hosts(&mut self, task: TaskId, survey: &Survey, next: &mut Candidate) -> bool {
        let (home, other) = (next.workers[task.index()], self.pick(self.workers));
        let (earlier, later) = survey.started.split_at(survey.places[task.index()]);
        self.pick(&[earlier, later]).iter().fold(false, |changed, &task| match next.workers[task.index()] {
            worker if worker == home => self.put(task, other, next) | changed,
            worker if worker == other => self.put(task, home, next) | changed,
            _ => changed,
        })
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
        let mut group = vec![task];
        let tries = if self.toss() { 0 } else { self.pick(&[2, 4, 8, 16, 32]) };
        for _ in 0..tries {
            let joined = neighbour(self.problem.workflow(), self.pick(&group), &mut self.random);
            let beside = joined.filter(|joined| before.workers[joined.index()] == before.workers[task.index()]);
            group.extend(beside.filter(|&joined| self.put(joined, target, next)));
        }
        true
    }
}
