//! What crosses the network: inputs, moved tasks and probes.

use super::dispatcher::Fault;
use super::records::Errand;
use super::simulation::Simulation;
use crate::diagnostic::Error;
use crate::engine::{ActivityId, Cause};
use crate::platform::HostId;
use crate::strategy::stream::{DOWN, Event, TaskId, Travel};

/// Whether a task's input has yet to reach its server.
#[derive(Clone, Copy, Debug, Default)]
pub enum Transit {
    #[default]
    None,
    Moving(ActivityId),
    /// A link or the sender is off.
    Parked,
}

/// The probes of one decision.
#[derive(Debug, Default)]
pub struct Survey {
    dispatcher: usize,
    tag: u64,
    host: HostId,
    bytes: f64,
    lengths: Vec<(usize, u32)>,
    /// Whether each probe has reached its server.
    is_returning: Vec<bool>,
    unanswered: usize,
}

impl Simulation<'_> {
    /// Sends the input of a task that has been assigned. Without a dispatcher's host, it is there already.
    #[inline]
    pub fn send_input(&mut self, task: TaskId) {
        let record = &mut self.records[task.0];
        match self.layout.feeds[usize::from(record.feed)].host {
            Some(host) => {
                record.data = host;
                self.transfer(task);
            }
            None => record.data = self.state.servers[record.server as usize].host,
        }
    }

    pub fn send_after_move(&mut self, task: TaskId, travel: Travel) {
        let record = &self.records[task.0];
        let is_still_at_dispatcher = !matches!(record.transit, Transit::None)
            && self.layout.feeds[usize::from(record.feed)].host == Some(record.data);
        self.stop_transit(task);
        match travel {
            Travel::Takes(seconds) if !is_still_at_dispatcher && seconds > 0.0 => {
                self.records[task.0].transit =
                    Transit::Moving(self.engine.sleep(seconds, Errand::Travel(task).token()));
            }
            Travel::Takes(_) if !is_still_at_dispatcher => self.landed(task),
            _ => self.transfer(task),
        }
    }

    fn transfer(&mut self, task: TaskId) {
        let record = &mut self.records[task.0];
        let (to, bytes) = (self.state.servers[record.server as usize].host, self.state.tasks[task.0 as usize].bytes);
        if record.data == to {
            self.landed(task);
        } else {
            record.transit =
                Transit::Moving(self.engine.transfer(record.data, to, bytes, Errand::Travel(task).token()));
        }
    }

    pub fn stop_transit(&mut self, task: TaskId) {
        if let Transit::Moving(activity) = std::mem::take(&mut self.records[task.0].transit) {
            self.engine.cancel(activity);
        }
    }

    /// The destination is on, or the task would have been given back.
    pub fn transfer_failed(&mut self, task: TaskId, cause: Cause) -> Result<(), Error> {
        let record = &mut self.records[task.0];
        let has_lost_its_donor = self.layout.feeds[usize::from(record.feed)].host != Some(record.data);
        match cause {
            Cause::NoRoute => {
                return Err(self
                    .layout
                    .platform
                    .no_route(record.data, self.state.servers[record.server as usize].host)
                    .into());
            }
            Cause::HostDown if has_lost_its_donor => {
                record.transit = Transit::None;
                self.send_input(task);
                self.pending.starting.push(task);
            }
            _ => {
                record.transit = Transit::Parked;
                self.parked.push(task);
            }
        }
        Ok(())
    }

    pub fn resend_parked(&mut self) {
        for task in std::mem::take(&mut self.parked) {
            if matches!(self.records[task.0].transit, Transit::Parked) {
                self.transfer(task);
            }
        }
    }

    pub fn survey(
        &mut self,
        dispatcher: usize,
        tag: u64,
        from: Option<usize>,
        servers: &[usize],
        bytes: f64,
    ) -> Result<(), Fault> {
        let all = &self.state.servers;
        if !(0.0..f64::INFINITY).contains(&bytes) || servers.iter().chain(&from).any(|&server| server >= all.len()) {
            return Err("probes a server that does not exist, or with a size that is negative or not finite");
        }
        let own_host = self.layout.feeds[self.dispatchers[dispatcher].feeds[0]].host;
        let host =
            from.map(|server| all[server].host).or(own_host).ok_or("probes from a source that has no `dispatcher`")?;
        if servers.is_empty() {
            return Ok(());
        }
        let (lengths, is_returning) =
            (servers.iter().map(|&server| (server, DOWN)).collect(), vec![false; servers.len()]);
        let survey = self.surveys.insert(Survey {
            dispatcher,
            tag,
            host,
            bytes,
            lengths,
            is_returning,
            unanswered: servers.len(),
        });
        (0..servers.len() as u32).for_each(|slot| self.send_probe(survey, slot));
        Ok(())
    }

    fn probe_ends(&self, survey: u32, slot: u32) -> (HostId, HostId) {
        let survey = &self.surveys[survey];
        let asked = self.state.servers[survey.lengths[slot as usize].0].host;
        if survey.is_returning[slot as usize] { (asked, survey.host) } else { (survey.host, asked) }
    }

    fn send_probe(&mut self, survey: u32, slot: u32) {
        let ((from, to), token) = (self.probe_ends(survey, slot), Errand::Probe(survey, slot).token());
        if from == to {
            self.engine.sleep(0.0, token);
        } else {
            self.engine.transfer(from, to, self.surveys[survey].bytes, token);
        }
    }

    pub fn probe_landed(&mut self, index: u32, slot: u32) -> Result<(), Error> {
        let survey = &mut self.surveys[index];
        if std::mem::replace(&mut survey.is_returning[slot as usize], true) {
            return self.probe_answered(index);
        }
        let (server, length) = &mut survey.lengths[slot as usize];
        *length = self.state.lengths[*server];
        self.send_probe(index, slot);
        Ok(())
    }

    pub fn probe_failed(&mut self, survey: u32, slot: u32, cause: Cause) -> Result<(), Error> {
        if cause == Cause::NoRoute {
            let (from, to) = self.probe_ends(survey, slot);
            return Err(self.layout.platform.no_route(from, to).into());
        }
        self.surveys[survey].lengths[slot as usize].1 = DOWN;
        self.probe_answered(survey)
    }

    fn probe_answered(&mut self, index: u32) -> Result<(), Error> {
        self.surveys[index].unanswered -= 1;
        if self.surveys[index].unanswered > 0 {
            return Ok(());
        }
        let Survey { dispatcher, tag, lengths, .. } = std::mem::take(&mut self.surveys[index]);
        self.surveys.free(index);
        self.tell(dispatcher, Event::Replies { tag, lengths: &lengths })
    }
}
