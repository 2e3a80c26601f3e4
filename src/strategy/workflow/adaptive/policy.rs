//! Placing a block of tasks again, from what a scheduler believes.

use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use super::picture::Picture;
use crate::strategy::workflow::arrivals::Arrivals;
use crate::strategy::workflow::list::Slot;
use crate::strategy::workflow::{Problem, Status, Worker};
use crate::workload::workflow::{Edge, TaskId};

/// How many of a block's next tasks compete for each turn under `min-min`.
const RIVALS: usize = 16;
/// The threshold applies to the time until a task would end, up to this many of its running times.
const HORIZON: f64 = 4.0;
/// Forecasts follow no more cores than this on one host.
const MOST_CORES: usize = 4096;

/// The order in which the tasks of a block get their pick of the hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::strategy::workflow) enum Policy {
    /// The plan's.
    EarliestFinish,
    /// The task that can end soonest first.
    MinMin,
    /// The task with the longest path to an exit first.
    CriticalPath,
    /// Tasks leave only hosts that are off.
    Keep,
}

impl Policy {
    pub const NAMES: [(&str, Self); 4] = [
        ("earliest-finish", Self::EarliestFinish),
        ("min-min", Self::MinMin),
        ("critical-path", Self::CriticalPath),
        ("keep", Self::Keep),
    ];
}

/// A new host or rank for a task.
#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    pub task: TaskId,
    pub from: Worker,
    pub to: Worker,
    pub rank: u32,
}

/// What stays the same for a scheduler from event to event.
pub(super) struct Rules {
    pub policy: Policy,
    pub threshold: f64,
    pub block: usize,
    /// In rising order.
    pub workers: Vec<Worker>,
    /// For the global scheduler of a hierarchy: by site, the policy that moves tasks within it. Otherwise empty.
    pub local_policies: Vec<Policy>,
}

struct Host {
    worker: Worker,
    site: usize,
    /// Its times over the nominal ones. Infinite if it is off.
    slowness: f64,
    /// When each core is free, earliest first.
    cores: Vec<f64>,
}

/// One scheduling event.
pub(super) struct Round<'a> {
    problem: &'a Problem,
    baseline: &'a Baseline,
    picture: &'a Picture,
    rules: &'a Rules,
    arrivals: &'a mut Arrivals,
    now: f64,
    hosts: Vec<Host>,
    /// The block's tasks that have had their turn.
    pub forecast: FxHashMap<TaskId, Slot>,
}

impl<'a> Round<'a> {
    pub fn new(
        (problem, baseline): (&'a Problem, &'a Baseline),
        picture: &'a Picture,
        rules: &'a Rules,
        arrivals: &'a mut Arrivals,
        now: f64,
    ) -> Self {
        let host = |&worker: &Worker| {
            let machine = problem.machine(worker);
            let cores = vec![now; (machine.room.cores as usize).min(MOST_CORES)];
            Host { worker, site: machine.site, slowness: 1.0 / picture.pace(worker), cores }
        };
        let hosts = rules.workers.iter().map(host).collect();
        let mut round =
            Self { problem, baseline, picture, rules, arrivals, now, hosts, forecast: FxHashMap::default() };
        for &task in &picture.running {
            let belief = picture.belief(baseline, task);
            round.book(task, belief.worker, belief.end.max(now));
        }
        round
    }

    /// Places the next block. Gives its tasks, and the orders that follow.
    pub fn decide(&mut self) -> (Vec<TaskId>, Vec<Order>) {
        let places = self.picture.waiting.iter().take(self.rules.block);
        let mut block: Vec<TaskId> = places.map(|&place| self.baseline.plan.steps[place as usize].0).collect();
        // The block's tasks share out their places in the plan as ranks, so that all other tasks stay behind them.
        let ranks: Vec<u32> = block.iter().map(|task| self.baseline.places[task.index()]).collect();
        if self.rules.policy == Policy::CriticalPath {
            block.sort_by(|a, b| self.baseline.upward[b.index()].total_cmp(&self.baseline.upward[a.index()]));
        }
        let mut orders = Vec::new();
        for (turn, rank) in ranks.into_iter().enumerate() {
            if self.rules.policy == Policy::MinMin {
                self.bring_soonest_forward(&mut block[turn..]);
            }
            let (task, slot) = (block[turn], self.choose(block[turn]));
            self.book(task, slot.worker, slot.end);
            self.forecast.insert(task, slot);
            let belief = self.picture.belief(self.baseline, task);
            let wanted = match self.rules.local_policies.is_empty() {
                true => slot.worker != belief.worker || (rank != belief.rank && self.rules.policy != Policy::Keep),
                false => self.problem.machine(slot.worker).site != self.problem.machine(belief.worker).site,
            };
            orders.extend(wanted.then_some(Order { task, from: belief.worker, to: slot.worker, rank }));
        }
        (block, orders)
    }

    /// `rest` is in the plan's order, and stays so behind its first task.
    fn bring_soonest_forward(&mut self, rest: &mut [TaskId]) {
        let mut soonest = (0, f64::INFINITY);
        for (index, &task) in rest.iter().enumerate().take(RIVALS) {
            if !self.problem.workflow().inputs(task).iter().any(|edge| rest[..index].contains(&edge.from)) {
                let end = self.choose(task).end;
                soonest = if end < soonest.1 { (index, end) } else { soonest };
            }
        }
        rest[..=soonest.0].rotate_right(1);
    }

    fn host_index(&self, worker: Worker) -> Option<usize> {
        self.rules.workers.binary_search(&worker).ok()
    }

    fn width(&self, task: TaskId) -> usize {
        (self.problem.workflow().task(task).cores as usize).min(MOST_CORES)
    }

    fn book(&mut self, task: TaskId, worker: Worker, end: f64) {
        let width = self.width(task);
        if let Some(index) = self.host_index(worker).filter(|_| end.is_finite()) {
            let cores = &mut self.hosts[index].cores;
            let place = width + cores[width..].partition_point(|&free| free < end);
            cores[..width].fill(end);
            cores[..place].rotate_left(width);
        }
    }

    /// Where and when a parent ends.
    fn source(
        picture: &Picture,
        baseline: &Baseline,
        forecast: &FxHashMap<TaskId, Slot>,
        now: f64,
        parent: TaskId,
    ) -> (Worker, f64) {
        match (forecast.get(&parent), picture.belief(baseline, parent)) {
            (Some(slot), _) if slot.end.is_finite() => (slot.worker, slot.end),
            (_, belief) if belief.status == Status::Done => (belief.worker, belief.end),
            (_, belief) => (belief.worker, belief.end.max(now)),
        }
    }

    /// The task's slot if it stays, where its inputs may be under way already.
    fn staying(&self, task: TaskId) -> Slot {
        let (problem, belief) = (self.problem, self.picture.belief(self.baseline, task));
        let arrival = |(from, date): (Worker, f64), bytes| {
            date.max(belief.since) + self.baseline.inflation * problem.transfer_seconds(from, belief.worker, bytes)
        };
        let source = |edge: &Edge| Self::source(self.picture, self.baseline, &self.forecast, self.now, edge.from);
        let bytes = problem.workflow().task(task).input_bytes;
        let staged = problem.data_host().filter(|_| bytes > 0.0).map_or(0.0, |from| arrival((from, 0.0), bytes));
        let ready =
            problem.workflow().inputs(task).iter().map(|it| arrival(source(it), it.bytes)).fold(staged, f64::max);
        let slot = self.host_index(belief.worker).and_then(|index| self.slot(task, &self.hosts[index], ready));
        slot.unwrap_or(Slot { worker: belief.worker, start: f64::INFINITY, end: f64::INFINITY })
    }

    #[inline]
    fn slot(&self, task: TaskId, host: &Host, ready: f64) -> Option<Slot> {
        let start = host.cores.get(self.width(task) - 1)?.max(ready);
        let end = start + self.problem.seconds(task, host.worker) * host.slowness;
        (end < f64::INFINITY).then_some(Slot { worker: host.worker, start, end })
    }

    /// The gain that a move must beat. It is higher for a task that starts later, since forecasts blur, and for one
    /// that has moved before, or tasks would chase each other and their inputs would fill the network.
    fn hurdle(&self, task: TaskId, slot: Slot) -> f64 {
        let span = (slot.end - self.now).min(HORIZON * (slot.end - slot.start));
        self.rules.threshold * span * f64::from(1 + self.picture.belief(self.baseline, task).moves)
    }

    /// The delay that a task's transfers would cause to others if it went from `home` to `worker`. Where transfers
    /// take k times as long as they would alone, each second of one costs its rivals k - 1 seconds.
    fn toll(&self, task: TaskId, home: Worker, worker: Worker) -> f64 {
        let (problem, believed) = (self.problem, |task| self.picture.belief(self.baseline, task));
        let seconds = |from, to, bytes| Some(problem.transfer_seconds(from, to, bytes)).filter(|it| it.is_finite());
        let input = |edge: &Edge| match believed(edge.from) {
            parent if parent.status == Status::Done && worker == home => None,
            parent => seconds(parent.worker, worker, edge.bytes),
        };
        let output = |edge: &Edge| seconds(worker, believed(edge.to).worker, edge.bytes);
        let inputs = problem.workflow().inputs(task).iter().filter_map(input);
        (self.baseline.inflation - 1.0) * inputs.chain(problem.workflow().outputs(task).filter_map(output)).sum::<f64>()
    }

    fn choose(&mut self, task: TaskId) -> Slot {
        let stay = self.staying(task);
        let Self { problem, picture, baseline, now, .. } = *self;
        let source = |edge: &Edge| Some(Self::source(picture, baseline, &self.forecast, now, edge.from));
        self.arrivals.gather(problem, task, now, |edge| source(edge).map(|(from, date)| (from, date.max(now))));
        let site = problem.machine(stay.worker).site;
        let (mut near, mut far) = (stay, stay);
        for host in &self.hosts {
            let best = if host.site == site { &mut near } else { &mut far };
            if host.cores[0] < best.end
                && let Some(slot) = self.slot(task, host, self.arrivals.on(problem, host.worker))
                && slot.end < best.end
            {
                *best = slot;
            }
        }
        let prefer = |policy: Policy, old: Slot, new: Slot| {
            let toll = || self.toll(task, stay.worker, new.worker) - self.toll(task, stay.worker, old.worker);
            let gains =
                policy != Policy::Keep && new.end < old.end && old.end - new.end - toll() > self.hurdle(task, new);
            if gains || old.end.is_infinite() { new } else { old }
        };
        match self.rules.local_policies.get(site) {
            Some(&local) => prefer(self.rules.policy, prefer(local, stay, near), far),
            None => prefer(self.rules.policy, stay, if far.end < near.end { far } else { near }),
        }
    }
}
