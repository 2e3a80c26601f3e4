//! Strategies that pick a host for each task when it becomes ready.

use std::collections::{BTreeSet, VecDeque};

use rand::RngExt;

use super::{Decision, Evaluate, Event, Needs, Problem, Room, Strategy, View, Worker};
use crate::diagnostic::Error;
use crate::random::{Purpose, Random, Seed};
use crate::workload::workflow::TaskId;

/// How many of the oldest ready tasks are offered before the rest have to wait behind them.
const WINDOW: usize = 64;

/// Picks hosts for ready tasks, oldest first. [`Online`] makes it a [`Strategy`].
pub trait Place {
    /// The host for a ready task, or `None` to be asked again after the next event.
    fn place(&mut self, task: TaskId, view: &dyn View, random: &mut Random) -> Option<Worker>;

    /// Sees every event, for a policy that keeps books of its own.
    fn notice(&mut self, _event: Event, _view: &dyn View) {}

    /// Whether it would now turn down any task, which saves offering them.
    fn is_full(&self) -> bool {
        false
    }

    /// Whether it draws from `random`.
    fn is_random(&self) -> bool {
        false
    }
}

/// Offers ready tasks to a [`Place`], and offers them again after a failure.
#[derive(Debug)]
pub struct Online<P> {
    policy: P,
    ready: VecDeque<TaskId>,
    placed: u32,
    random: Random,
}

impl<P: Place> Online<P> {
    /// A strategy that asks `policy`.
    pub fn new(policy: P) -> Self {
        Self { policy, ready: VecDeque::new(), placed: 0, random: Seed::default().stream(Purpose::Policy, 0) }
    }

    /// One decision at most, so that the policy sees its effect before the next.
    fn offer(&mut self, view: &dyn View) -> Option<Decision> {
        let mut index = 0;
        while index < self.ready.len().min(WINDOW) && !self.policy.is_full() {
            let task = self.ready[index];
            if !view.is_ready(task) || view.worker(task).is_some() {
                self.ready.remove(index);
            } else if let Some(worker) = self.policy.place(task, view, &mut self.random) {
                self.ready.remove(index);
                self.placed += 1;
                return Some(Decision::Assign { task, worker, rank: self.placed, in_turn: false });
            } else {
                index += 1;
            }
        }
        None
    }
}

impl<P: Place> Strategy for Online<P> {
    fn needs(&self) -> Needs {
        Needs { randomness: self.policy.is_random(), ..Needs::default() }
    }

    fn prepare(&mut self, _: &Problem, _: &mut dyn Evaluate, seed: Seed) -> Result<(), Error> {
        self.random = seed.stream(Purpose::Policy, 0);
        Ok(())
    }

    fn on(&mut self, event: Event, view: &dyn View, decisions: &mut Vec<Decision>) -> Result<(), Error> {
        self.policy.notice(event, view);
        match event {
            Event::Ready(task) => self.ready.push_back(task),
            Event::Lost(task, _) => decisions.push(Decision::Withdraw(task)),
            Event::Settled => decisions.extend(self.offer(view)),
            _ => {}
        }
        Ok(())
    }
}

/// The fastest host that has room for the task now.
#[derive(Default)]
pub(super) struct Dynamic {
    /// Hosts that may have a free core, fastest first.
    idle: BTreeSet<(std::cmp::Reverse<u64>, Worker)>,
}

impl Dynamic {
    fn key(view: &dyn View, worker: Worker) -> (std::cmp::Reverse<u64>, Worker) {
        (std::cmp::Reverse(view.problem().machine(worker).speed.to_bits()), worker)
    }
}

impl Place for Dynamic {
    fn place(&mut self, task: TaskId, view: &dyn View, _: &mut Random) -> Option<Worker> {
        let problem = view.problem();
        let demand = Room::of(problem.workflow().task(task));
        let idle = self.idle.iter().map(|&(_, worker)| worker);
        let mut able = idle.filter(|&worker| view.unclaimed(worker).holds(demand) && view.can_take(task, worker));
        let worker = match problem.workflow().seconds(task) {
            [] => able.next(),
            _ => able.min_by(|&a, &b| problem.seconds(task, a).total_cmp(&problem.seconds(task, b))),
        }?;
        if view.unclaimed(worker).cores == demand.cores {
            self.idle.remove(&Self::key(view, worker));
        }
        Some(worker)
    }

    fn notice(&mut self, event: Event, view: &dyn View) {
        let workers = view.problem().workers();
        match event {
            Event::Start => self.idle = workers.iter().map(|&worker| Self::key(view, worker)).collect(),
            Event::Finished(_, worker) | Event::Lost(_, worker) => drop(self.idle.insert(Self::key(view, worker))),
            _ => {}
        }
    }

    fn is_full(&self) -> bool {
        self.idle.is_empty()
    }
}

/// The index of the first host that can take the task, going round from `start`.
fn next_able(task: TaskId, view: &dyn View, start: usize) -> Option<usize> {
    let workers = view.problem().workers();
    (start..workers.len()).chain(0..start).find(|&index| view.can_take(task, workers[index]))
}

/// Each host in turn.
#[derive(Default)]
pub(super) struct RoundRobin {
    next: usize,
}

impl Place for RoundRobin {
    fn place(&mut self, task: TaskId, view: &dyn View, _: &mut Random) -> Option<Worker> {
        let index = next_able(task, view, self.next)?;
        self.next = index + 1;
        Some(view.problem().workers()[index])
    }
}

/// Any host that can take the task, with equal chances.
pub(super) struct AtRandom;

impl Place for AtRandom {
    fn place(&mut self, task: TaskId, view: &dyn View, random: &mut Random) -> Option<Worker> {
        let mut draw = |among: &[Worker]| among[random.random_range(0..among.len() as u32) as usize];
        let workers = view.problem().workers();
        Some(draw(workers)).filter(|&worker| view.can_take(task, worker)).or_else(|| {
            let able: Vec<Worker> = workers.iter().copied().filter(|&worker| view.can_take(task, worker)).collect();
            (!able.is_empty()).then(|| draw(&able))
        })
    }

    fn is_random(&self) -> bool {
        true
    }
}
