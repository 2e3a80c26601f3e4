//! Hosts that go off and come back, and runs that cannot end.

use rand::distr::Distribution;

use super::records::{Errand, Stage};
use super::simulation::Simulation;
use super::transport::Transit;
use crate::diagnostic::{Error, Stuck};
use crate::engine::Cause;
use crate::platform::HostId;
use crate::strategy::stream::TaskId;
use crate::units::{Seconds, counted};

/// A task that has lost its host this often is taken to be longer than any host stays on.
const MAX_RESTARTS: u16 = 10_000;

impl Simulation<'_> {
    /// Dispatchers learn of it at once. They get back all tasks of a host that went off.
    #[cold]
    pub fn host_changed(&mut self, host: HostId, is_on: bool) {
        let first = self.state.servers.partition_point(|server| server.host < host);
        let cores = first..self.state.servers.partition_point(|server| server.host <= host);
        for server in cores.clone() {
            self.switch(server, is_on);
            while !is_on && let Some(task) = self.leave_queue(server, 0) {
                self.give_back(task);
            }
            self.touch(server);
        }
        if is_on {
            let served = self.dispatchers.iter_mut().filter(|dispatcher| dispatcher.servers_up > 0);
            served.for_each(|dispatcher| self.pending.ready.extend(dispatcher.stranded.drain(..)));
            return self.resend_parked();
        }
        // The engine tells of running tasks itself, since one may have ended at this very date.
        for server in cores {
            if let Some(task) =
                self.state.servers[server].current.filter(|task| self.records[task.0].stage == Stage::Next)
            {
                self.give_back(task);
            }
        }
    }

    pub fn switch(&mut self, server: usize, is_on: bool) {
        self.state.servers[server].is_down = !is_on;
        self.touch(server);
        for dispatcher in self.dispatchers.iter_mut().filter(|dispatcher| dispatcher.scope.servers.contains(&server)) {
            dispatcher.servers_up = if is_on { dispatcher.servers_up + 1 } else { dispatcher.servers_up - 1 };
        }
    }

    /// A server that is on, in place of one that is off. If there is none, the task waits for one.
    #[cold]
    pub fn stand_in(&mut self, dispatcher: usize, task: TaskId) -> Option<usize> {
        let dispatcher = &mut self.dispatchers[dispatcher];
        if dispatcher.servers_up == 0 {
            dispatcher.stranded.push(task);
            return None;
        }
        let mut draws = dispatcher.scope.any_server.sample_iter(&mut self.decisions.random);
        draws.find(|&server| !self.state.servers[server as usize].is_down).map(|server| server as usize)
    }

    #[cold]
    pub fn failed(&mut self, errand: Errand, cause: Cause) -> Result<(), Error> {
        match errand {
            Errand::Work(task) if self.records[task.0].restarts == MAX_RESTARTS => {
                let restarts = counted(MAX_RESTARTS.into(), "time");
                Err(self
                    .stuck_with(vec![format!("a task has lost its host {restarts}: none stays on for long enough")]))
            }
            Errand::Work(task) => {
                self.records[task.0].restarts += 1;
                self.statistics.restarts += 1;
                self.give_back(task);
                Ok(())
            }
            Errand::Travel(task) => self.transfer_failed(task, cause),
            Errand::Probe(survey, slot) => self.probe_failed(survey, slot, cause),
            Errand::Timer(_) => Ok(()),
        }
    }

    /// Says who waits for what.
    pub fn stuck(&self) -> Error {
        let mut waits = Vec::new();
        for (index, dispatcher) in self.dispatchers.iter().enumerate() {
            let is_held = |task: &u32| {
                self.records[*task].stage == Stage::Ready
                    && self.dispatcher_of[usize::from(self.records[*task].feed)] == index
            };
            let (held, name) = (self.records.indices().filter(is_held).count(), &dispatcher.name);
            let (up, all) = (dispatcher.servers_up, counted(dispatcher.scope.servers.len(), "server"));
            waits.extend(
                (held > 0).then(|| {
                    format!("`{name}` has yet to assign {}, with {up} of its {all} on", counted(held, "task"))
                }),
            );
        }
        for (server, length) in self.state.servers.iter().zip(&self.state.lengths) {
            let Some(task) = server.current else { continue };
            let cause = match self.records[task.0].transit {
                Transit::None => "its speed is 0",
                _ => "an input cannot reach it",
            };
            let host = self.layout.platform.host_name(server.host);
            waits.push(format!("a core of `{host}` holds {}, and {cause}", counted(*length as usize, "task")));
        }
        self.stuck_with(waits)
    }

    fn stuck_with(&self, waits: Vec<String>) -> Error {
        let summary = format!("{} cannot finish", counted(self.records.len(), "task"));
        Error::Stuck(Stuck { date: Seconds(self.state.now), summary, waits })
    }
}
