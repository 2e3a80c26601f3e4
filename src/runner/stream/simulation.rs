//! One run: the loop over arrivals and events.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::arrivals::Arrivals;
use super::dispatcher::Dispatcher;
use super::layout::{Layout, holds};
use super::overload::{Backlog, Overload};
use super::records::{Errand, Job, Record, Stage};
use super::servers::Gang;
use super::statistics::Statistics;
use super::transport::Survey;
use crate::diagnostic::Error;
use crate::engine::pool::Pool;
use crate::engine::{self, Engine};
use crate::progress::Progress;
use crate::random::Purpose;
use crate::runner::Run;
use crate::strategy::stream::{Decisions, Event, Needs, State, TaskId, View};

/// Arrivals or events between two reports of progress.
const CHECK_IN: u64 = 4096;
/// Once no more jobs come, the run is given up after this many events in which no task ends.
const MAX_FRUITLESS_EVENTS: u64 = 5_000_000;

/// What the run keeps for the servers that have the same dispatchers.
#[derive(Default)]
pub struct Cluster {
    /// The dispatchers that hear of their changes, and of their completions.
    pub hearing_changes: Vec<usize>,
    pub hearing_finishes: Vec<usize>,
    pub idle: usize,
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
    #[inline(always)]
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
        let job = (!arrival.is_single())
            .then(|| self.jobs.insert(Job { unfinished: arrival.tasks as u32, ..Job::default() }));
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

    #[inline(always)]
    pub fn settle(&mut self) -> Result<(), Error> {
        self.announce()?;
        self.start_tasks();
        Ok(())
    }
}
