//! The exchange with the strategies: events go out, and decisions are checked and applied.

use rand::distr::Uniform;

use super::layout::Layout;
use super::records::{Errand, Stage};
use super::simulation::{Cluster, Pending, Simulation};
use crate::diagnostic::{Diagnostic, Error};
use crate::strategy::stream::{Decision, Event, Needs, Scope, Strategy, TaskId, View};

/// What a strategy did wrong, to follow its name.
pub type Fault = &'static str;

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
        let any_server = Uniform::new(servers.start as u32, servers.end as u32).expect("every source has a server");
        let scope =
            Scope { servers, any_server, tasks_per_second: 0.0, load: 0.0, sizes, has_host: true, has_inputs: false };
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

impl Simulation<'_> {
    /// Tells the strategies what has happened, and what follows from their answers.
    #[inline(always)]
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

    #[inline(always)]
    pub fn offer(&mut self, task: TaskId) -> Result<(), Error> {
        let dispatcher = self.dispatcher_of[usize::from(self.records[task.0].feed)];
        if self.dispatchers[dispatcher].servers_up == 0 {
            self.dispatchers[dispatcher].stranded.push(task);
            return Ok(());
        }
        self.tell(dispatcher, Event::Ready(task))
    }

    /// Tells an event about a server to those of its dispatchers that hear such.
    #[inline(always)]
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
        match self.decisions.list[..] {
            [] => Ok(()),
            // By far the most usual answer.
            [Decision::Assign { task, server, limit }] => {
                self.decisions.list.pop();
                self.assign(dispatcher, task, server, limit).map_err(|fault| self.blame(dispatcher, fault).into())
            }
            _ => Ok(self.apply_all(dispatcher)?),
        }
    }

    fn apply_all(&mut self, dispatcher: usize) -> Result<(), Diagnostic> {
        let mut list = std::mem::take(&mut self.decisions.list);
        list.drain(..).try_for_each(|decision| self.apply(dispatcher, decision))?;
        self.decisions.list = list;
        Ok(())
    }

    #[cold]
    fn blame(&self, dispatcher: usize, fault: Fault) -> Diagnostic {
        Diagnostic::error(format!("the strategy `{}` {fault}", self.dispatchers[dispatcher].name))
    }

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
        applied.map_err(|fault| self.blame(dispatcher, fault))
    }
}
