//! One run: the loop over arrivals and events, and the exchange with the strategies.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::arrivals::Arrivals;
use super::layout::{Layout, holds};
use super::overload::{Backlog, Overload};
use super::servers::Gang;
use super::statistics::{Batch, Statistics};
use super::transport::{Survey, Transit};
use crate::diagnostic::{Diagnostic, Error};
use crate::engine::pool::Pool;
use crate::engine::{self, Engine, Token};
use crate::platform::HostId;
use crate::progress::Progress;
use crate::random::Purpose;
use crate::runner::Run;
use crate::strategy::stream::{Decision, Decisions, Event, Needs, Scope, State, Strategy, TaskId, View};

/// Arrivals or events between two reports of progress.
const CHECK_IN: u64 = 4096;
/// Once no more jobs come, the run is given up after this many events in which no task ends.
const MAX_FRUITLESS_EVENTS: u64 = 5_000_000;

/// A strategy at work.
pub struct Dispatcher {
    pub name: String,
    pub strategy: Box<dyn Strategy>,
    pub needs: Needs,
    pub scope: Scope,
    pub feeds: Vec<usize>,
    /// How many of its servers are on.
    pub servers_up: usize,
    /// Its ready tasks, while none is.
    pub stranded: Vec<TaskId>,
}

impl Dispatcher {
    pub fn new(name: String, strategy: Box<dyn Strategy>, index: usize, layout: &Layout) -> Self {
        let (needs, sizes) = (strategy.needs(), layout.feeds[index].sizes());
        let servers = layout.reach(index, &needs);
        let servers_up = servers.len();
        let scope = Scope { servers, tasks_per_second: 0.0, load: 0.0, sizes, has_host: true, has_inputs: false };
        let mut dispatcher = Self { name, strategy, needs, scope, feeds: Vec::new(), servers_up, stranded: Vec::new() };
        dispatcher.add_feed(index, layout);
        dispatcher
    }

    pub fn add_feed(&mut self, index: usize, layout: &Layout) {
        let feed = &layout.feeds[index];
        self.feeds.push(index);
        self.scope.tasks_per_second += feed.rate * feed.tasks;
        self.scope.load += feed.flops_per_second() / layout.capacity(&self.scope.servers);
        self.scope.has_host &= feed.host.is_some();
        self.scope.has_inputs |= feed.host.is_some() || feed.source.bytes.is_some();
    }
}

/// What the run keeps for the servers that have the same dispatchers.
#[derive(Default)]
pub struct Cluster {
    /// The dispatchers that hear of their changes, and of their completions.
    pub hearing_changes: Vec<usize>,
    pub hearing_finishes: Vec<usize>,
    pub idle: usize,
}

/// Where a task is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Over,
    /// At its dispatcher.
    Ready,
    Waiting,
    /// Its server is kept for it.
    Next,
    Running,
}

/// What strategies do not see of a task.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    /// Its true size.
    pub flops: f64,
    pub limit: f64,
    /// When it last became ready, next or running.
    pub since: f64,
    pub job: u32,
    pub server: u32,
    /// Where its input is, or comes from.
    pub data: HostId,
    pub transit: Transit,
    pub feed: u16,
    pub restarts: u16,
    pub batch: Batch,
    pub stage: Stage,
    pub has_started: bool,
    pub has_queued: bool,
    /// Whether it has moved within a cluster, and between clusters.
    pub has_moved: [bool; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Job {
    pub unfinished: u32,
    /// That of the first task to be placed, where jobs are co-allocated.
    pub cluster: Option<u32>,
    pub is_spread: bool,
    pub first_end: Option<f64>,
}

/// What an activity of the engine is for.
#[derive(Clone, Copy)]
pub enum Errand {
    Work(TaskId),
    Travel(TaskId),
    Timer(u32),
    /// A survey, and one of the servers that it asks.
    Probe(u32, u32),
}

impl Errand {
    #[inline]
    pub fn token(self) -> Token {
        let (kind, index, slot) = match self {
            Self::Work(task) => (0, task.0, 0),
            Self::Travel(task) => (1, task.0, 0),
            Self::Timer(timer) => (2, timer, 0),
            Self::Probe(survey, slot) => (3, survey, slot),
        };
        kind << 62 | u64::from(slot) << 32 | u64::from(index)
    }

    #[inline]
    fn of(token: Token) -> Self {
        match (token >> 62, token as u32) {
            (0, task) => Self::Work(TaskId(task)),
            (1, task) => Self::Travel(TaskId(task)),
            (2, timer) => Self::Timer(timer),
            (_, survey) => Self::Probe(survey, (token << 2 >> 34) as u32),
        }
    }
}

/// What has yet to be told or done at this date, in order of urgency.
#[derive(Default)]
pub struct Pending {
    pub queued: Vec<TaskId>,
    pub changed: VecDeque<usize>,
    pub ready: VecDeque<TaskId>,
    /// Tasks start last, since a job's size can depend on where all its tasks are placed.
    pub starting: Vec<TaskId>,
}

pub struct Simulation<'a> {
    pub layout: &'a Layout,
    pub engine: Engine,
    pub state: State,
    pub arrivals: Arrivals<'a>,
    pub dispatchers: Vec<Dispatcher>,
    /// By source.
    pub dispatcher_of: Vec<usize>,
    pub clusters: Vec<Cluster>,
    pub decisions: Decisions,
    pub pending: Pending,
    /// Under the same indices as the state's tasks.
    pub records: Pool<Record>,
    pub jobs: Pool<Job>,
    pub gangs: FxHashMap<TaskId, Gang>,
    /// Each with its dispatcher and tag.
    pub timers: Pool<(usize, u64)>,
    pub surveys: Pool<Survey>,
    /// Tasks whose input waits for a link or a host to come on.
    pub parked: Vec<TaskId>,
    pub statistics: Statistics,
    pub backlog: Backlog,
    pub overload: Option<Overload>,
    pub has_profiles: bool,
    /// Whether each host's part in a task must be an activity of its own, to be metered, observed or interrupted.
    pub is_detailed: bool,
}

impl<'a> Simulation<'a> {
    pub fn new(layout: &'a Layout, engine: Engine, dispatchers: Vec<Dispatcher>, run: &Run) -> Result<Self, Error> {
        let mut dispatcher_of = vec![0; layout.feeds.len()];
        for (index, dispatcher) in dispatchers.iter().enumerate() {
            dispatcher.feeds.iter().for_each(|&feed| dispatcher_of[feed] = index);
        }
        let hearing = |cluster, wants: fn(&Needs) -> bool| {
            let hears =
                |index: &usize| wants(&dispatchers[*index].needs) && holds(&dispatchers[*index].scope.servers, cluster);
            (0..dispatchers.len()).filter(hears).collect()
        };
        let clusters = layout.clusters.iter().map(|cluster| Cluster {
            hearing_changes: hearing(cluster, |needs| needs.changes),
            hearing_finishes: hearing(cluster, |needs| needs.finishes),
            idle: 0,
        });
        let has_profiles = !layout.platform.bindings().is_empty();
        let has_tariffs =
            || layout.servers.iter().any(|server| !layout.platform.host(server.host).properties.is_empty());
        let mut simulation = Self {
            layout,
            engine,
            state: State::new(layout.servers.clone(), layout.clusters.clone()),
            arrivals: Arrivals::new(layout, run.seed, |feed| dispatchers[dispatcher_of[feed]].needs.pinned),
            clusters: clusters.collect(),
            dispatchers,
            dispatcher_of,
            decisions: Decisions { list: Vec::new(), random: run.seed.stream(Purpose::Policy, 0) },
            pending: Pending::default(),
            records: Pool::default(),
            jobs: Pool::default(),
            gangs: FxHashMap::default(),
            timers: Pool::default(),
            surveys: Pool::default(),
            parked: Vec::new(),
            statistics: Statistics::new(layout),
            backlog: Backlog::new(layout),
            overload: None,
            has_profiles,
            is_detailed: has_profiles || run.observer.is_some() || has_tariffs(),
        };
        simulation.begin()?;
        Ok(simulation)
    }

    fn begin(&mut self) -> Result<(), Error> {
        for server in 0..self.state.servers.len() {
            self.clusters[self.state.servers[server].cluster as usize].idle += 1;
            if !self.engine.is_up(self.state.servers[server].host) {
                self.switch(server, false);
            }
        }
        self.pending.changed.clear();
        for Dispatcher { strategy, scope, .. } in &mut self.dispatchers {
            strategy.begin(&View { state: &self.state, scope })?;
        }
        self.overload = self.predicted_overload();
        Ok(())
    }

    /// Runs until every measured job has ended.
    pub fn run(&mut self, progress: &Progress) -> Result<(), Error> {
        progress.set_total(self.layout.warmup + self.layout.jobs);
        while let Some(date) = self.arrivals.next_date() {
            while self.engine.advance_until(date) {
                if self.take_events(progress)? {
                    return Ok(());
                }
            }
            self.arrive()?;
            if self.statistics.arrived.is_multiple_of(CHECK_IN) {
                progress.set_done(self.statistics.arrived.min(self.layout.warmup + self.layout.jobs));
                progress.check_in(date)?;
            }
        }
        self.drain(progress)
    }

    /// Goes on without arrivals.
    fn drain(&mut self, progress: &Progress) -> Result<(), Error> {
        let (mut fruitless, mut unfinished) = (0, self.records.len());
        while !self.statistics.is_complete() {
            fruitless = if self.records.len() < unfinished { 0 } else { fruitless + 1 };
            unfinished = self.records.len();
            if fruitless > MAX_FRUITLESS_EVENTS || !(self.engine.advance() || self.engine.advance_to_change()) {
                return Err(self.stuck());
            }
            self.take_events(progress)?;
        }
        Ok(())
    }

    /// Answers the events of this date. Returns whether the run is over.
    #[inline]
    fn take_events(&mut self, progress: &Progress) -> Result<bool, Error> {
        self.state.now = self.engine.now();
        while let Some(event) = self.engine.pop_event() {
            match event {
                engine::Event::Done(token) => self.done(Errand::of(token))?,
                engine::Event::Failed(token, cause) => self.failed(Errand::of(token), cause)?,
                engine::Event::HostDown(host) => self.host_changed(host, false),
                engine::Event::HostUp(host) => self.host_changed(host, true),
                engine::Event::LinkUp(_) => self.resend_parked(),
            }
            self.settle()?;
            self.statistics.events += 1;
            if self.statistics.events.is_multiple_of(CHECK_IN) {
                progress.check_in(self.state.now)?;
            }
        }
        Ok(self.statistics.is_complete())
    }

    #[inline]
    fn done(&mut self, errand: Errand) -> Result<(), Error> {
        match errand {
            Errand::Work(task) => self.work_done(task),
            Errand::Travel(task) => {
                self.landed(task);
                Ok(())
            }
            Errand::Timer(timer) => {
                let (dispatcher, tag) = self.timers[timer];
                self.timers.free(timer);
                self.tell(dispatcher, Event::Timer(tag))
            }
            Errand::Probe(survey, slot) => self.probe_landed(survey, slot),
        }
    }

    #[inline]
    fn arrive(&mut self) -> Result<(), Error> {
        let Some(arrival) = self.arrivals.take() else { return Ok(()) };
        self.state.now = self.engine.now();
        if !self.admits(arrival.tasks)? {
            return Ok(());
        }
        let batch = self.statistics.admit(self.state.now);
        let job = self.jobs.insert(Job { unfinished: arrival.tasks as u32, ..Job::default() });
        let (since, feed) = (self.state.now, arrival.feed as u16);
        for _ in 0..arrival.tasks {
            let (task, flops) = self.arrivals.task(&arrival);
            let index = self.records.insert(Record {
                flops,
                since,
                job,
                feed,
                batch,
                stage: Stage::Ready,
                ..Record::default()
            });
            match self.state.tasks.get_mut(index as usize) {
                Some(reused) => *reused = task,
                None => self.state.tasks.push(task),
            }
            self.offer(TaskId(index))?;
            self.announce()?;
        }
        self.start_tasks();
        Ok(())
    }

    #[inline]
    pub fn settle(&mut self) -> Result<(), Error> {
        self.announce()?;
        self.start_tasks();
        Ok(())
    }

    /// Tells the strategies what has happened, and what follows from their answers.
    #[inline]
    pub fn announce(&mut self) -> Result<(), Error> {
        let Pending { queued, changed, ready, .. } = &self.pending;
        if queued.is_empty() && changed.is_empty() && ready.is_empty() { Ok(()) } else { self.announce_pending() }
    }

    fn announce_pending(&mut self) -> Result<(), Error> {
        loop {
            if let Some(task) = self.pending.queued.pop() {
                let record = &self.records[task.0];
                if record.stage == Stage::Waiting {
                    let event = Event::Queued { task, server: record.server as usize };
                    self.tell(self.dispatcher_of[usize::from(record.feed)], event)?;
                }
            } else if let Some(server) = self.pending.changed.pop_front() {
                self.tell_all(server, |cluster| &cluster.hearing_changes, Event::Changed(server))?;
            } else if let Some(task) = self.pending.ready.pop_front() {
                self.offer(task)?;
            } else {
                return Ok(());
            }
        }
    }

    #[inline]
    fn offer(&mut self, task: TaskId) -> Result<(), Error> {
        let dispatcher = self.dispatcher_of[usize::from(self.records[task.0].feed)];
        if self.dispatchers[dispatcher].servers_up == 0 {
            self.dispatchers[dispatcher].stranded.push(task);
            return Ok(());
        }
        self.tell(dispatcher, Event::Ready(task))
    }

    /// Tells an event about a server to those of its dispatchers that hear such.
    #[inline]
    pub fn tell_all(
        &mut self,
        server: usize,
        hearing: impl Fn(&Cluster) -> &Vec<usize>,
        event: Event,
    ) -> Result<(), Error> {
        let cluster = self.state.servers[server].cluster as usize;
        for index in 0..hearing(&self.clusters[cluster]).len() {
            self.tell(hearing(&self.clusters[cluster])[index], event)?;
        }
        Ok(())
    }

    #[inline]
    pub fn tell(&mut self, dispatcher: usize, event: Event) -> Result<(), Error> {
        let Dispatcher { strategy, scope, .. } = &mut self.dispatchers[dispatcher];
        strategy.on(event, &View { state: &self.state, scope }, &mut self.decisions);
        self.decisions.list.reverse();
        while let Some(decision) = self.decisions.list.pop() {
            self.apply(dispatcher, decision)?;
        }
        Ok(())
    }

    #[inline]
    fn apply(&mut self, dispatcher: usize, decision: Decision) -> Result<(), Diagnostic> {
        let applied = match decision {
            Decision::Assign { task, server, limit } => self.assign(dispatcher, task, server, limit),
            Decision::Gang { task, servers } => self.assign_gang(dispatcher, task, servers),
            Decision::Move { task, to, travel } => self.relocate(task, to, travel),
            Decision::Probe { tag, from, servers, bytes } => self.survey(dispatcher, tag, from, &servers, bytes),
            Decision::Wake { date, .. } if !date.is_finite() => Err("sets a timer for a date that is not finite"),
            Decision::Wake { tag, date } => {
                let timer = self.timers.insert((dispatcher, tag));
                self.engine.wake_at(date, Errand::Timer(timer).token());
                Ok(())
            }
            Decision::Fail(diagnostic) => return Err(diagnostic),
        };
        applied
            .map_err(|fault| Diagnostic::error(format!("the strategy `{}` {fault}", self.dispatchers[dispatcher].name)))
    }
}

/// What a strategy did wrong, to follow its name.
pub type Fault = &'static str;
