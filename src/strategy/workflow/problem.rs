//! A workflow on a platform, as a strategy may know it beforehand.

use std::sync::Arc;

use super::paths::Paths;
use super::sites::{self, Site};
use crate::diagnostic::Diagnostic;
use crate::platform::HostId;
use crate::units::{Bytes, counted, grouped};
use crate::workload::workflow::{Task, TaskId, Workflow};

/// The most entries, of 8 bytes each, in a table with a row per task and a column per host or kind of host.
const MAX_TABLE: usize = 1 << 28;

/// A host's number among those of a [`Problem`], which keep the platform's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Worker(pub u32);

impl Worker {
    /// Its place in [`Problem::machines`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Cores and memory, offered or asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    /// Whole cores.
    pub cores: i64,
    /// Whole bytes, so that sums are exact. Infinite on a host that states none.
    pub memory: f64,
}

impl Room {
    /// What a task holds while it runs.
    #[inline]
    pub fn of(task: &Task) -> Self {
        Self { cores: task.cores.into(), memory: if task.memory > 0.0 { task.memory.ceil() } else { 0.0 } }
    }

    /// Whether `demand` fits in it.
    #[inline]
    pub fn holds(self, demand: Self) -> bool {
        self.cores >= demand.cores && self.memory >= demand.memory
    }

    /// Adds `times` times `other`.
    #[inline]
    pub fn add(&mut self, times: i8, other: Self) {
        self.cores += i64::from(times) * other.cores;
        self.memory += f64::from(times) * other.memory;
    }
}

/// The nominal figures of a host.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    /// Its id on the platform.
    pub host: HostId,
    /// Flop/s of one core.
    pub speed: f64,
    /// All its cores and memory.
    pub room: Room,
    /// Its place in [`Problem::sites`].
    pub site: usize,
    /// Whether it is on when the run begins. Planners leave out the others.
    pub starts_up: bool,
    /// Whether it was chosen to run tasks. The data host may not be.
    pub(crate) works: bool,
    pub(crate) is_gateway: bool,
    /// Its place in `Workflow::timed_hosts`.
    pub(crate) column: Option<u32>,
}

/// The platform's side of a [`Problem`].
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// In the platform's order.
    pub machines: Vec<Machine>,
    pub names: Vec<String>,
    pub site_names: Vec<String>,
    pub data_host: Option<Worker>,
    pub paths: Paths,
}

/// A workflow, the hosts that it may use, and what tasks and transfers take when nothing disturbs them.
#[derive(Clone, Debug)]
pub struct Problem {
    workflow: Arc<Workflow>,
    machines: Vec<Machine>,
    names: Vec<String>,
    workers: Vec<Worker>,
    data_host: Option<Worker>,
    sites: Vec<Site>,
    /// Where gateways relay data: the paths that control messages still take.
    direct: Option<Paths>,
    paths: Paths,
    /// The stated times, a row per task; NaN where there is none.
    times: Vec<f64>,
    /// By task: its flops, or infinity where it runs only on the hosts that it states a time for.
    flops: Vec<f64>,
}

impl Problem {
    pub(crate) fn new(workflow: Arc<Workflow>, setting: Setting, relays: bool) -> Result<Self, Diagnostic> {
        let Setting { machines, names, site_names, data_host, paths } = setting;
        let sites = sites::group(site_names, &machines, &paths);
        let (paths, direct) =
            if relays { (sites::relayed(&sites, &machines, &paths)?, Some(paths)) } else { (paths, None) };
        let columns = workflow.timed_hosts().len();
        let mut times = table(workflow.task_count(), columns, f64::NAN)?;
        for timing in workflow.ids().flat_map(|task| workflow.seconds(task)) {
            times[timing.task.index() * columns + timing.host as usize] = timing.seconds;
        }
        let unstated = |task| if workflow.seconds(task).is_empty() { 0.0 } else { f64::INFINITY };
        let flops = workflow.ids().map(|task| workflow.task(task).flops.unwrap_or_else(|| unstated(task))).collect();
        let workers = (0..).map(Worker).zip(&machines).filter(|(_, it)| it.works).map(|(worker, _)| worker).collect();
        let mut problem = Self { workflow, machines, names, workers, data_host, sites, direct, paths, times, flops };
        problem.check_fit()?;
        problem.keep_connected();
        Ok(problem)
    }

    /// The workflow.
    #[inline]
    pub fn workflow(&self) -> &Workflow {
        &self.workflow
    }

    /// The hosts that strategies give tasks to, in the platform's order.
    #[inline]
    pub fn workers(&self) -> &[Worker] {
        &self.workers
    }

    /// Every host that takes part, be it only to hold the data.
    pub fn machines(&self) -> &[Machine] {
        &self.machines
    }

    /// A host's figures.
    #[inline]
    pub fn machine(&self, worker: Worker) -> &Machine {
        &self.machines[worker.index()]
    }

    /// A host's number here, if it takes part.
    pub fn worker_of(&self, host: HostId) -> Option<Worker> {
        self.machines.binary_search_by_key(&host, |machine| machine.host).ok().map(|index| Worker(index as u32))
    }

    /// Whether data between sites passes through their gateways.
    #[inline]
    pub fn relays(&self) -> bool {
        self.direct.is_some()
    }

    /// A host's name.
    pub fn name(&self, worker: Worker) -> &str {
        &self.names[worker.index()]
    }

    /// The host that holds the files that no task writes, and collects those that no task reads.
    #[inline]
    pub fn data_host(&self) -> Option<Worker> {
        self.data_host
    }

    /// The sites, in the order of their first hosts.
    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// A task's time at a host's nominal speed. Infinite where it cannot run.
    #[inline]
    pub fn seconds(&self, task: TaskId, worker: Worker) -> f64 {
        let machine = self.machine(worker);
        let needs = self.workflow.task(task);
        if i64::from(needs.cores) > machine.room.cores || needs.memory > machine.room.memory {
            return f64::INFINITY;
        }
        self.stated_seconds(task, machine).unwrap_or_else(|| self.flops[task.index()] / machine.speed)
    }

    /// A task's announced flops per core on a host where it can run.
    #[inline]
    pub fn flops(&self, task: TaskId, worker: Worker) -> f64 {
        let machine = self.machine(worker);
        self.stated_seconds(task, machine).map_or(self.flops[task.index()], |seconds| seconds * machine.speed)
    }

    #[inline]
    fn stated_seconds(&self, task: TaskId, machine: &Machine) -> Option<f64> {
        let column = machine.column? as usize;
        Some(self.times[task.index() * self.workflow.timed_hosts().len() + column]).filter(|time| !time.is_nan())
    }

    /// The time of a transfer that has the network to itself: 0 within a host, and infinite without a route.
    #[inline]
    pub fn transfer_seconds(&self, from: Worker, to: Worker, bytes: f64) -> f64 {
        self.paths.between(from, to).seconds(self.paths.size(bytes))
    }

    /// Whether data can go from one host to the other.
    #[inline]
    pub fn has_route(&self, from: Worker, to: Worker) -> bool {
        self.paths.between(from, to).latency.is_finite()
    }

    /// Whether the platform has a route between two hosts, whatever gateways could relay.
    pub(super) fn has_direct_route(&self, from: Worker, to: Worker) -> bool {
        self.direct.as_ref().unwrap_or(&self.paths).between(from, to).latency.is_finite()
    }

    /// The host after `at` on the way to `to`: `to` itself, unless gateways relay data.
    #[inline]
    pub(crate) fn next_hop(&self, at: Worker, to: Worker) -> Worker {
        if self.relays() { sites::next_hop(&self.sites, &self.machines, at, to) } else { to }
    }

    #[inline]
    pub(super) fn paths(&self) -> &Paths {
        &self.paths
    }

    /// The workers that are on at the start, or all of them where some task suits none of those.
    pub(crate) fn starting_workers(&self) -> Vec<Worker> {
        let up: Vec<Worker> = self.workers.iter().copied().filter(|&worker| self.machine(worker).starts_up).collect();
        if self.misfit(&up).is_none() { up } else { self.workers.clone() }
    }

    /// Groups `workers` so that every task takes the same time on all hosts of a group.
    pub(crate) fn kinds(&self, workers: &[Worker]) -> Vec<Vec<Worker>> {
        let mut kinds = indexmap::IndexMap::<_, Vec<Worker>>::new();
        for &worker in workers {
            let Machine { speed, room, column, .. } = self.machine(worker);
            kinds.entry((speed.to_bits(), room.cores, room.memory.to_bits(), *column)).or_default().push(worker);
        }
        kinds.into_values().collect()
    }

    /// The first task that suits none of `workers`.
    pub(super) fn misfit(&self, workers: &[Worker]) -> Option<TaskId> {
        let kinds = self.kinds(workers);
        self.workflow.ids().find(|&task| kinds.iter().all(|kind| self.seconds(task, kind[0]).is_infinite()))
    }

    fn check_fit(&self) -> Result<(), Diagnostic> {
        let Some(id) = self.misfit(&self.workers) else { return Ok(()) };
        let (name, task) = (self.workflow.name(id), self.workflow.task(id));
        let rooms = || self.workers.iter().map(|&worker| self.machine(worker).room);
        let widest = rooms().map(|room| room.cores).max().unwrap_or(0);
        let needs = format!("task `{name}` needs {}", counted(task.cores as usize, "core"));
        Err(if i64::from(task.cores) > widest {
            Diagnostic::error(format!("{needs}, and no host has more than {widest}"))
                .help(format!("add `--max-cores {widest}`, which narrows such tasks and lengthens them in proportion"))
        } else if !rooms().any(|room| room.holds(Room::of(task))) {
            Diagnostic::error(format!("{needs} and {} of memory, and no host has both", Bytes(task.memory)))
                .help("raise the property `memory` of a host, or lower the task's")
        } else {
            Diagnostic::error(format!("task `{name}` has no time for any host that could run it"))
                .help("name the platform's hosts in its `seconds`, or give it `flops`")
        })
    }

    /// Where some pairs lack a route, keeps the best-connected host that suits every task, and those with a route to it
    /// and back. Wherever a task's parents are, that host can then take it.
    fn keep_connected(&mut self) {
        let staged = |worker| self.data_host.is_none_or(|data| self.is_joined(worker, data));
        let reached: Vec<Worker> = self.workers.iter().copied().filter(|&worker| staged(worker)).collect();
        if reached.len() < self.workers.len() && self.misfit(&reached).is_none() {
            self.workers = reached;
        }
        let neighbours = self.paths.neighbours(&self.workers);
        let degree = |worker| neighbours[self.paths.position(worker)] as usize;
        if self.workflow.edges().is_empty() || self.workers.iter().all(|&it| degree(it) + 1 == self.workers.len()) {
            return;
        }
        let kinds = self.kinds(&self.workers);
        let versatile = kinds.iter().filter(|kind| self.misfit(&kind[..1]).is_none()).flatten().copied();
        if let Some(hub) = versatile.min_by_key(|&worker| (std::cmp::Reverse(degree(worker)), worker)) {
            self.workers = self.workers.iter().copied().filter(|&worker| self.is_joined(worker, hub)).collect();
        }
    }

    fn is_joined(&self, one: Worker, other: Worker) -> bool {
        self.has_route(one, other) && self.has_route(other, one)
    }

    /// The error for a task that no host can take, given where its parents are.
    pub(super) fn dead_end(&self, task: TaskId) -> Diagnostic {
        Diagnostic::error(format!(
            "no host that suits task `{}` has a route from all its inputs",
            self.workflow.name(task)
        ))
        .help("add the missing routes, or choose hosts that reach each other with `--hosts`")
    }
}

/// A table with a row for each of `tasks` tasks.
pub(super) fn table(tasks: usize, columns: usize, fill: f64) -> Result<Vec<f64>, Diagnostic> {
    if tasks.saturating_mul(columns) > MAX_TABLE {
        let size = format!("{} on {} that differ", counted(tasks, "task"), counted(columns, "host"));
        return Err(Diagnostic::error(format!("{size} need a table of more than {} times", grouped(MAX_TABLE as u64)))
            .help("choose fewer hosts with `--hosts`"));
    }
    Ok(vec![fill; tasks * columns])
}
