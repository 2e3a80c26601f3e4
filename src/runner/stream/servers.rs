//! The life of a task on the servers: assigned, queued, moved, started, and finished or cut short.

use super::dispatcher::Fault;
use super::records::{Errand, Stage};
use super::simulation::Simulation;
use super::transport::Transit;
use crate::diagnostic::Error;
use crate::engine::ActivityId;
use crate::strategy::stream::{Event, Server, TaskId, Travel};

/// A strategy that moves a task, or cuts it short, more often than this is going round in circles.
const MAX_MOVES: u32 = 100_000;

/// A task on several servers.
#[derive(Debug, Default)]
pub struct Gang {
    pub servers: Vec<usize>,
    /// One for each host.
    pub activities: Vec<ActivityId>,
    unfinished: usize,
}

impl Simulation<'_> {
    #[inline(always)]
    pub fn assign(&mut self, dispatcher: usize, task: TaskId, server: usize, limit: f64) -> Result<(), Fault> {
        self.check_assignment(dispatcher, task, &[server])?;
        if limit.is_nan() || limit < 0.0 || self.state.tasks[task.0 as usize].cuts > MAX_MOVES {
            return Err("gives a task limits within which it can never finish");
        }
        let server = if self.state.servers[server].is_down { self.stand_in(dispatcher, task) } else { Some(server) };
        let Some(server) = server else { return Ok(()) };
        self.records[task.0].limit = limit;
        self.place(dispatcher, task, server);
        self.join(task, server);
        self.send_input(task);
        self.tell_queued(task);
        Ok(())
    }

    pub fn assign_gang(&mut self, dispatcher: usize, task: TaskId, servers: Vec<usize>) -> Result<(), Fault> {
        self.check_assignment(dispatcher, task, &servers)?;
        self.records[task.0].limit = f64::INFINITY;
        self.reserve(task, servers[0]);
        for &server in &servers {
            if self.state.lengths[server] != 0 {
                return Err("starts a task on a server that is not idle");
            }
            self.place(dispatcher, task, server);
            self.keep_for(task, server);
            self.touch(server);
        }
        if servers.len() > 1 {
            self.gangs.insert(task, Gang { servers, ..Gang::default() });
        }
        self.send_input(task);
        Ok(())
    }

    #[inline(always)]
    fn check_assignment(&self, dispatcher: usize, task: TaskId, servers: &[usize]) -> Result<(), Fault> {
        let is_its_own = |feed| self.dispatcher_of[usize::from(feed)] == dispatcher;
        if self.stage(task) != Stage::Ready || !is_its_own(self.records[task.0].feed) {
            Err("assigns a task that is not ready")
        } else if servers.len() != self.state.tasks[task.0 as usize].cores as usize {
            Err("gives a task another number of servers than it needs cores")
        } else if !servers.iter().all(|server| self.dispatchers[dispatcher].scope.servers.contains(server)) {
            Err("assigns a task to a server that is not its own")
        } else {
            Ok(())
        }
    }

    /// Also for an id that a strategy has made up.
    #[inline(always)]
    fn stage(&self, task: TaskId) -> Stage {
        if self.records.indices().contains(&task.0) { self.records[task.0].stage } else { Stage::Over }
    }

    /// Notes which clusters a co-allocated job has landed in.
    #[inline(always)]
    fn place(&mut self, dispatcher: usize, task: TaskId, server: usize) {
        if self.dispatchers[dispatcher].needs.co_allocation.is_some()
            && let Some(job) = self.records[task.0].job
        {
            let (job, cluster) = (&mut self.jobs[job], self.state.servers[server].cluster);
            job.is_spread |= *job.cluster.get_or_insert(cluster) != cluster;
        }
    }

    pub fn relocate(&mut self, task: TaskId, to: usize, travel: Travel) -> Result<(), Fault> {
        let destination = self.state.servers.get(to).ok_or("moves a task to a server that does not exist")?;
        if matches!(travel, Travel::Takes(seconds) if !(0.0..f64::INFINITY).contains(&seconds)) {
            return Err("gives a move a time that is negative or not finite");
        }
        if self.stage(task) != Stage::Waiting || destination.is_down || !self.state.tasks[task.0 as usize].migratable {
            return Ok(());
        }
        let (record, moves) = (&mut self.records[task.0], &mut self.state.tasks[task.0 as usize].moves);
        let from = record.server as usize;
        *moves += 1;
        if *moves > MAX_MOVES {
            return Err("moves a task without end");
        }
        record.has_moved[usize::from(self.state.servers[from].cluster != destination.cluster)] = true;
        let queue = &mut self.state.servers[from].waiting;
        let place = if queue.front() == Some(&task) { Some(0) } else { queue.iter().rposition(|&other| other == task) };
        self.leave_queue(from, place.unwrap_or_default());
        self.touch(from);
        self.join(task, to);
        self.send_after_move(task, travel);
        Ok(())
    }

    #[inline(always)]
    pub fn tell_queued(&mut self, task: TaskId) {
        let record = &self.records[task.0];
        if self.dispatchers[self.dispatcher_of[usize::from(record.feed)]].needs.queueing
            && record.stage == Stage::Waiting
        {
            self.pending.queued.push(task);
        }
    }

    #[inline(always)]
    fn join(&mut self, task: TaskId, index: usize) {
        let server = &mut self.state.servers[index];
        if server.current.is_none() {
            self.reserve(task, index);
            self.keep_for(task, index);
        } else {
            let (seen, record) = (&self.state.tasks[task.0 as usize], &mut self.records[task.0]);
            server.waiting.push_back(task);
            server.waiting_flops += seen.flops;
            server.waiting_migratable += u32::from(seen.migratable);
            (record.stage, record.server) = (Stage::Waiting, index as u32);
        }
        self.touch(index);
    }

    #[inline(always)]
    pub fn leave_queue(&mut self, index: usize, place: usize) -> Option<TaskId> {
        let server = &mut self.state.servers[index];
        let task = if place == 0 { server.waiting.pop_front() } else { server.waiting.remove(place) }?;
        let seen = &self.state.tasks[task.0 as usize];
        // Starting again from 0 keeps rounding from adding up.
        server.waiting_flops = if server.waiting.is_empty() { 0.0 } else { server.waiting_flops - seen.flops };
        server.waiting_migratable -= u32::from(seen.migratable);
        Some(task)
    }

    /// Makes a task the next to start on a server, which it does once its input is there.
    #[inline(always)]
    fn reserve(&mut self, task: TaskId, server: usize) {
        let record = &mut self.records[task.0];
        record.has_queued |= self.state.now > record.since;
        (record.stage, record.server, record.since) = (Stage::Next, server as u32, self.state.now);
        self.pending.starting.push(task);
    }

    #[inline(always)]
    fn keep_for(&mut self, task: TaskId, index: usize) {
        let server = &mut self.state.servers[index];
        if self.has_profiles {
            server.recent_speed =
                Some(self.engine.speed(server.host)).filter(|speed| *speed > 0.0).unwrap_or(server.speed);
        }
        server.current = Some(task);
        server.current_end = self.state.now + self.state.tasks[task.0 as usize].flops / server.recent_speed;
    }

    /// Brings up to date all that depends on a server's queue.
    #[inline(always)]
    pub fn touch(&mut self, server: usize) {
        let (before, after) = self.state.recount(server);
        let cluster = &mut self.clusters[self.state.servers[server].cluster as usize];
        cluster.idle = cluster.idle + usize::from(after == 0) - usize::from(before == 0);
        if !cluster.hearing_changes.is_empty() {
            self.pending.changed.push_back(server);
        }
    }

    /// The task's input is where it waits.
    pub fn landed(&mut self, task: TaskId) {
        let record = &mut self.records[task.0];
        let server = record.server as usize;
        (record.transit, record.data) = (Transit::None, self.state.servers[server].host);
        if record.stage == Stage::Next {
            self.keep_for(task, server);
            self.touch(server);
            self.pending.starting.push(task);
        } else if self.state.tasks[task.0 as usize].moves > 0 {
            self.tell_queued(task);
        }
    }

    #[inline(always)]
    pub fn start_tasks(&mut self) {
        while let Some(task) = self.pending.starting.pop() {
            if matches!((self.records[task.0].stage, self.records[task.0].transit), (Stage::Next, Transit::None)) {
                self.start(task);
            }
        }
    }

    #[inline]
    fn start(&mut self, task: TaskId) {
        let (now, seen, record) = (self.state.now, &self.state.tasks[task.0 as usize], &mut self.records[task.0]);
        self.statistics.task_started(seen, record, now);
        (record.stage, record.since, record.has_started) = (Stage::Running, now, true);
        let mut flops = if record.limit < record.flops { record.limit } else { record.flops };
        if record.job.is_some_and(|job| self.jobs[job].is_spread) {
            flops *=
                1.0 + self.dispatchers[self.dispatcher_of[usize::from(record.feed)]].needs.co_allocation.unwrap_or(0.0);
        }
        if seen.cores > 1 {
            return self.start_gang(task, flops);
        }
        let server = record.server as usize;
        self.engine.compute_alone(self.state.servers[server].host, flops.min(f64::MAX), 1, Errand::Work(task).token());
    }

    /// A gang ends with its slowest host, which is known from the start unless there are profiles.
    fn start_gang(&mut self, task: TaskId, flops: f64) {
        let (Some(gang), all) = (self.gangs.get_mut(&task), &self.state.servers) else { return };

        let mut compute = |server: &Server, cores: usize| {
            self.engine.compute_alone(server.host, flops.min(f64::MAX), cores as u32, Errand::Work(task).token())
        };
        if self.is_detailed {
            let hosts = gang.servers.chunk_by(|&a, &b| all[a].host == all[b].host);
            gang.activities.extend(hosts.map(|cores| compute(&all[cores[0]], cores.len())));
        } else {
            let slowest = gang.servers.iter().map(|&server| &all[server]).min_by(|a, b| a.speed.total_cmp(&b.speed));
            gang.activities.extend(slowest.map(|server| compute(server, 1)));
        }
        gang.unfinished = gang.activities.len();
    }

    #[inline]
    pub fn work_done(&mut self, task: TaskId) -> Result<(), Error> {
        if self.state.tasks[task.0 as usize].cores > 1
            && let Some(gang) = self.gangs.get_mut(&task)
        {
            gang.unfinished -= 1;
            if gang.unfinished > 0 {
                return Ok(());
            }
        }
        let record = &self.records[task.0];
        if record.limit < record.flops {
            self.state.tasks[task.0 as usize].cuts += 1;
            self.give_back(task);
            return Ok(());
        }
        let server = record.server as usize;
        self.release(task);
        self.count(task);
        self.announce()?;
        self.tell_all(server, |cluster| &cluster.hearing_finishes, Event::Finished { task, server })?;
        self.records.free(task.0);
        Ok(())
    }

    #[inline(always)]
    fn count(&mut self, task: TaskId) {
        let (now, seen, record) = (self.state.now, &self.state.tasks[task.0 as usize], &mut self.records[task.0]);
        record.stage = Stage::Over;
        self.statistics.task_ended(seen, record, now);
        let Some(index) = record.job else { return self.statistics.job_ended(record, now - seen.arrival, 0.0, false) };
        let job = &mut self.jobs[index];
        let first_end = *job.first_end.get_or_insert(now);
        job.unfinished -= 1;
        if job.unfinished == 0 {
            self.statistics.job_ended(record, now - seen.arrival, now - first_end, job.is_spread);
            self.jobs.free(index);
        }
    }

    /// Returns a task that is in no queue to its dispatcher. What it has computed is lost.
    pub fn give_back(&mut self, task: TaskId) {
        let record = self.records[task.0];
        if record.stage == Stage::Running {
            let cores = f64::from(self.state.tasks[task.0 as usize].cores);
            self.statistics.run_lost(record.batch, (self.state.now - record.since) * cores);
        }
        if record.stage != Stage::Waiting {
            self.release(task);
            self.records[task.0].since = self.state.now;
        }
        self.stop_transit(task);
        self.records[task.0].stage = Stage::Ready;
        self.pending.ready.push_back(task);
    }

    #[inline(always)]
    fn release(&mut self, task: TaskId) {
        if self.state.tasks[task.0 as usize].cores == 1 {
            self.take_next(self.records[task.0].server as usize, task);
        } else {
            self.release_gang(task);
        }
    }

    fn release_gang(&mut self, task: TaskId) {
        if let Some(gang) = self.gangs.remove(&task) {
            gang.activities.into_iter().for_each(|activity| self.engine.cancel(activity));
            gang.servers.into_iter().for_each(|server| self.take_next(server, task));
        }
    }

    #[inline(always)]
    fn take_next(&mut self, server: usize, task: TaskId) {
        if self.records[task.0].stage == Stage::Running {
            self.statistics.ran(server, self.records[task.0].since, self.state.now);
        }
        self.state.servers[server].current = None;
        if let Some(next) = self.leave_queue(server, 0) {
            let has_idle_neighbour = self.clusters[self.state.servers[server].cluster as usize].idle > 0;
            self.statistics.dequeued(self.records[next.0].batch, has_idle_neighbour);
            self.reserve(next, server);
            self.keep_for(next, server);
        }
        self.touch(server);
    }
}
