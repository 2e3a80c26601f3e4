//! What a strategy sees of the servers and the tasks.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Range;

use rand::distr::{Distribution, Uniform};

use super::SizeLaw;
use super::ranking::Ranking;
use crate::platform::HostId;
use crate::random::Random;

/// The length of a server whose host is off.
pub const DOWN: u32 = u32::MAX;

/// A task that has arrived and not finished. Its id then passes to a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub u32);

/// What is known of a task.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Task {
    /// When its job arrived.
    pub arrival: f64,
    /// Its announced size, per core.
    pub flops: f64,
    /// The size that its owner asked time for. It differs from `flops` only in logs.
    pub requested_flops: f64,
    /// The size of its input.
    pub bytes: f64,
    /// How many cores it holds at once.
    pub cores: u32,
    /// How often it has reached a limit.
    pub cuts: u32,
    /// How often it has been moved.
    pub moves: u32,
    /// Whether it may be moved.
    pub migratable: bool,
}

/// A core with its queue.
#[derive(Clone, Debug, Default)]
pub(crate) struct Server {
    pub host: HostId,
    /// The smallest cluster that holds it.
    pub cluster: u32,
    /// Flop/s, before any profile.
    pub speed: f64,
    /// The task that it runs, or is kept for.
    pub current: Option<TaskId>,
    /// When that is expected to end.
    pub current_end: f64,
    /// Flop/s when that began.
    pub recent_speed: f64,
    pub waiting: VecDeque<TaskId>,
    pub waiting_flops: f64,
    pub waiting_migratable: u32,
    pub is_down: bool,
}

/// All servers and tasks of a run.
#[derive(Debug, Default)]
pub(crate) struct State {
    pub now: f64,
    pub servers: Vec<Server>,
    /// By server; apart from them, so that probing stays in the cache.
    pub lengths: Vec<u32>,
    pub tasks: Vec<Task>,
    pub clusters: Vec<Range<usize>>,
    /// Servers with a waiting task that may move, longest first. It is kept from the first time that it is asked for.
    donors: OnceCell<Ranking>,
}

impl State {
    pub fn new(servers: Vec<Server>, clusters: Vec<Range<usize>>) -> Self {
        Self { lengths: vec![0; servers.len()], servers, clusters, ..Self::default() }
    }

    /// Brings what follows from a server's queue up to date. Returns its length before and after.
    #[inline(always)]
    pub fn recount(&mut self, index: usize) -> (u32, u32) {
        let server = &self.servers[index];
        let length =
            if server.is_down { DOWN } else { server.waiting.len() as u32 + u32::from(server.current.is_some()) };
        if let Some(donors) = self.donors.get_mut() {
            donors.set(index, donor_key(server, length));
        }
        (std::mem::replace(&mut self.lengths[index], length), length)
    }
}

fn donor_key(server: &Server, length: u32) -> f64 {
    if server.waiting_migratable > 0 { -f64::from(length) } else { f64::INFINITY }
}

/// What one dispatcher has to do with.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub servers: Range<usize>,
    pub any_server: Uniform<u32>,
    /// Of its own sources.
    pub tasks_per_second: f64,
    pub load: f64,
    pub sizes: SizeLaw,
    pub has_host: bool,
    pub has_inputs: bool,
}

/// The run as one dispatcher sees it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) state: &'a State,
    pub(crate) scope: &'a Scope,
}

impl<'a> View<'a> {
    /// The date, in seconds.
    #[inline]
    pub fn now(&self) -> f64 {
        self.state.now
    }

    /// The servers to which it may assign tasks. There is at least one.
    #[inline]
    pub fn servers(&self) -> Range<usize> {
        self.scope.servers.clone()
    }

    /// The servers of all clusters.
    pub fn all_servers(&self) -> Range<usize> {
        0..self.state.servers.len()
    }

    /// The servers of the smallest cluster that holds this one.
    pub fn cluster_of(&self, server: usize) -> Range<usize> {
        self.state.clusters[self.state.servers[server].cluster as usize].clone()
    }

    /// One of its servers, each as likely as the others.
    #[inline(always)]
    pub fn any_server(&self, random: &mut Random) -> usize {
        self.scope.any_server.sample(random) as usize
    }

    /// The work that its jobs bring, over the work that its servers can do.
    pub fn load(&self) -> f64 {
        self.scope.load
    }

    /// A task.
    #[inline]
    pub fn task(&self, task: TaskId) -> &'a Task {
        &self.state.tasks[task.0 as usize]
    }

    /// A server's waiting tasks plus the one that it runs or is kept for, or [`DOWN`].
    #[inline]
    pub fn length(&self, server: usize) -> u32 {
        self.state.lengths[server]
    }

    /// A server's waiting tasks, oldest first.
    pub fn waiting(&self, server: usize) -> impl DoubleEndedIterator<Item = TaskId> + use<'a> {
        self.state.servers[server].waiting.iter().copied()
    }

    /// Those of them that may be moved.
    pub fn migratable(&self, server: usize) -> impl DoubleEndedIterator<Item = TaskId> + use<'a> {
        let (view, server) = (*self, &self.state.servers[server]);
        let worth_a_look = if server.waiting_migratable > 0 { server.waiting.len() } else { 0 };
        server.waiting.range(..worth_a_look).copied().filter(move |&task| view.task(task).migratable)
    }

    /// A server's flop/s, before any profile.
    #[inline]
    pub fn speed(&self, server: usize) -> f64 {
        self.state.servers[server].speed
    }

    /// The host of a server.
    pub fn host(&self, server: usize) -> HostId {
        self.state.servers[server].host
    }

    /// When a server will have done all its tasks, by their announced sizes. 0 if it is idle, and infinite if it is down.
    #[inline]
    pub fn free_at(&self, server: usize) -> f64 {
        match &self.state.servers[server] {
            Server { is_down: true, .. } => f64::INFINITY,
            Server { current: None, .. } => 0.0,
            busy => busy.current_end + busy.waiting_flops / busy.recent_speed,
        }
    }

    /// The longest of these servers that has a waiting task which may be moved. Ties are drawn.
    pub fn longest_donor(&self, among: Range<usize>, random: &mut Random) -> Option<usize> {
        let key = |server| donor_key(&self.state.servers[server], self.length(server));
        self.state.donors.get_or_init(|| Ranking::new(self.all_servers(), key)).least_in(&[among], random)
    }

    pub(super) fn speeds(&self) -> impl Iterator<Item = f64> + Clone + use<'a> {
        self.state.servers[self.servers()].iter().map(|server| server.speed)
    }

    pub(super) fn least_speed(&self) -> f64 {
        self.speeds().fold(f64::INFINITY, f64::min)
    }

    /// The load of the slowest server, if each gets the same work.
    pub(super) fn load_if_spread_evenly(&self) -> f64 {
        self.load() * self.speeds().sum::<f64>() / (self.least_speed() * self.servers().len() as f64)
    }

    /// The load, if all servers are equal. A policy that treats them alike then gives each of them that load.
    pub(super) fn load_if_equal(&self) -> Option<f64> {
        let least = self.least_speed();
        self.speeds().all(|speed| speed == least).then_some(self.load())
    }
}
